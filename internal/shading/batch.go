package shading

import (
	"image"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/texture"
)

// A Batch holds the shader inputs of up to layout.BatchSize fragments.
type Batch struct {
	Len int
	// Only the rows for the shader's Attributes are valid.
	Color            *layout.ColorRows
	Weight           *[3]layout.Row
	Coordinates      *layout.Coordinates
	Normal, Position *[3]layout.Row
	// Geometry is the object, Object is its index in the scene, and Tile computes the
	// remaining inputs. A batch is guaranteed to belong to one object only if its Material
	// has HasCustomShader or PerObject.
	Geometry *geometry.Object
	Object   int
	Tile     Tile
	// UnusedChannelCount is the number of last channels that the caller does not read. It must be
	// zero unless the shader is a program whose result goes directly to Color.
	UnusedChannelCount int

	stage       *Stage
	mem         *layout.Shading
	lighting    *layout.Lighting
	filtering   *layout.Filtering
	scratch     []*layout.ColorRows
	filled      *layout.ColorRows // its first filledCount fragments are fillColor
	filledCount int
	fillColor   [4]float32
	phong       Phong // phong and light are the parameters that lighting.Light was computed from
	light       Light

	interpreters []*interpreter // one for each call depth
	callDepth    int            // the number of programs that are running
	scope        callScope
	results      []programResult

	ids        []layout.SampleID
	positions  []layout.XY
	serial     int32
	tileOrigin image.Point
	discarded  bool
	// isFixedPoint is set if all colors are fixed-point: see layout.FixedOne. Only Fill, Copy,
	// Multiply and Sample support that.
	isFixedPoint bool
}

// A Tile computes the per-fragment inputs that depend on the rasterized primitives.
type Tile interface {
	// Depths sets dst[i] to the depth of fragment i.
	Depths(dst []float32)
	// Primitives sets dst[i] to the index in its mesh of fragment i's primitive.
	Primitives(dst []int32)
}

func (b *Batch) init(s *Stage) {
	mem := s.mem
	b.stage, b.mem, b.lighting, b.filtering = s, mem, new(layout.Lighting), new(layout.Filtering)
	b.Color, b.Weight, b.Coordinates = &mem.Color, &mem.Weight, &mem.Coordinates
	b.Normal, b.Position, b.filled = &mem.Normal, &mem.Position, new(layout.ColorRows)
}

// Pixels sets x[i] and y[i] to the image coordinates of fragment i.
func (b *Batch) Pixels(x, y []int32) {
	for i, position := range b.positions[:b.Len] {
		x[i] = int32(b.tileOrigin.X + position.X()>>layout.SubpixelBits)
		y[i] = int32(b.tileOrigin.Y + position.Y()>>layout.SubpixelBits)
	}
}

// FrontFacing sets dst[i] to whether fragment i belongs to a front face.
func (b *Batch) FrontFacing(dst []bool) {
	for i, id := range b.ids[:b.Len] {
		dst[i] = b.mem.FrontFacing[id.Serial()-b.serial] != 0
	}
}

// Discard discards fragment i.
func (b *Batch) Discard(i int) {
	b.mem.Discard[:b.Len][i] = -1
	b.discarded = true
}

// AcquireRows returns scratch rows, which the caller must pass to ReleaseRows.
func (b *Batch) AcquireRows() *layout.ColorRows {
	if len(b.scratch) == 0 {
		return new(layout.ColorRows)
	}
	rows := b.scratch[len(b.scratch)-1]
	b.scratch = b.scratch[:len(b.scratch)-1]
	return rows
}

// ReleaseRows returns rows from AcquireRows to the free list.
func (b *Batch) ReleaseRows(rows *layout.ColorRows) { b.scratch = append(b.scratch, rows) }

// Fill sets dst to one color.
func (b *Batch) Fill(dst *layout.ColorRows, color *[4]float32) {
	if !b.isFixedPoint {
		kernel.FillColor(dst, color, b.Len)
		return
	}
	quantize := func(k int) int32 { return int32(float32(min(max(color[k], 0), 1)*layout.FixedOne) + 0.5) }
	kernel.FillFixedColor(dst, quantize(0)|quantize(2)<<16, quantize(1)|quantize(3)<<16, b.Len)
}

// ConstantRows returns read-only rows of one color, which are valid until the next call.
// Consecutive calls with the same color reuse them.
func (b *Batch) ConstantRows(color *[4]float32) *layout.ColorRows {
	if b.fillColor != *color || b.filledCount < b.Len {
		b.fillColor, b.filledCount = *color, b.Len
		b.Fill(b.filled, color)
	}
	return b.filled
}

// Copy sets dst to src.
func (b *Batch) Copy(dst, src *layout.ColorRows) {
	for k := 0; k < len(dst) && dst != src; k++ {
		copy(dst[k][:b.Len], src[k][:])
	}
}

// Multiply sets dst to x times y. dst may alias either.
func (b *Batch) Multiply(dst, x, y *layout.ColorRows) {
	if b.isFixedPoint {
		kernel.MultiplyFixedColors(dst, x, y, b.Len)
	} else {
		kernel.MultiplyColors(dst, x, y, b.Len)
	}
}

// Sample sets dst to the colors of s at the coordinates at.
func (b *Batch) Sample(dst *layout.ColorRows, s texture.Sampler, at *layout.Coordinates) {
	if b.isFixedPoint {
		s.SampleFixed(b.filtering, dst, at, b.Len)
	} else {
		s.Sample(b.filtering, dst, at, b.Len)
	}
}
