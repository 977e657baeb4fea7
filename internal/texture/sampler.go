// Package texture builds mipmaps from images, and samples them for batches of texture
// coordinates.
//
// Invariants: texels and samples are bit-identical on every architecture. Sampling only
// reads a Mipmap, so any number of goroutines may sample one that is not being updated. Any
// coordinates, including NaN and infinities, read only within its texels.
package texture

import (
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// A Filter is a raster.Filter.
type Filter uint8

// The filters.
const (
	Trilinear Filter = iota
	Bilinear
	Nearest
	NearestUpClose
)

// A Wrap is a raster.Wrap.
type Wrap uint8

// The wrap modes.
const (
	Repeat Wrap = iota
	Clamp
	Mirror
)

// A Sampler is a mipmap with its filter and wrap modes.
type Sampler struct {
	Mipmap     *Mipmap
	Filter     Filter
	Wrap       [2]Wrap // along u and v
	Anisotropy uint8   // the maximum number of taps
}

// NeedsUVRange reports whether the sampler reads layout.Coordinates.Range.
func (s Sampler) NeedsUVRange() bool { return s.Filter == Nearest || s.Filter == NearestUpClose }

func (s Sampler) isMipmapped() bool { return s.Filter == Trilinear || s.Filter == NearestUpClose }

func (s Sampler) isAnisotropic() bool { return s.isMipmapped() && s.Anisotropy > 1 }

// RequiredAttributes returns the fields of layout.Coordinates that the sampler reads, and
// layout.FloatColors unless SampleFixed yields premultiplied sRGB for it.
func (s Sampler) RequiredAttributes() layout.Attributes {
	a := layout.UV
	if s.NeedsUVRange() {
		a |= layout.UVRange
	}
	switch size := s.Mipmap.Size; {
	case s.Filter == Trilinear && !s.isAnisotropic() && size.X == size.Y:
		a |= layout.UVStep
	case s.isMipmapped():
		a |= layout.UVDerivative
	}
	if s.isAnisotropic() || s.Mipmap.Encoding != 0 {
		a |= layout.FloatColors
	}
	return a
}

// ClearUVRange sets at.Range to a range that does not clamp, for coordinates that are not
// interpolated across a triangle.
func ClearUVRange(at *layout.Coordinates) {
	for k := range at.Range {
		for i := range at.Range[k][0] {
			at.Range[k][0][i], at.Range[k][1][i] = -1, 1
		}
	}
}

// Sample sets the first n colors of dst to the texture's samples at the coordinates at, in
// the Mipmap's Encoding. mem is scratch memory.
func (s Sampler) Sample(mem *layout.Filtering, dst *layout.ColorRows, at *layout.Coordinates, n int) {
	if s.isAnisotropic() {
		s.sampleAnisotropic(mem, dst, s.prepareLookup(mem, at, n), n)
		return
	}
	s.SampleFixed(mem, dst, at, n)
	kernel.ConvertFixedColors(dst, n)
}

// SampleFixed is Sample with fixed-point colors, and without anisotropy.
func (s Sampler) SampleFixed(mem *layout.Filtering, dst *layout.ColorRows, at *layout.Coordinates, n int) {
	if s.Filter == Nearest && !s.Mipmap.isWide() {
		s.setParameters(mem)
		kernel.SampleNearest(mem, dst, at, s.Mipmap.Texels, n)
		return
	}
	s.Mipmap.filterTexels(mem, dst, s.prepareLookup(mem, at, n), n)
}

// setParameters describes s in mem.
func (s Sampler) setParameters(mem *layout.Filtering) {
	m := s.Mipmap
	mem.Levels, mem.MaxStepSquared = m.layout, 256*256
	if s.isMipmapped() {
		mem.MaxStepSquared *= float32(uint32(1) << (2 * (m.levelCount - 1)))
	}
	mem.Axis = [2]layout.Axis{makeAxis(m.Size.X, s.Wrap[0]), makeAxis(m.Size.Y, s.Wrap[1])}
	width := float32(m.Size.X)
	mem.Aspect, mem.SquaredWidth = float32(m.Size.Y)/width, width*width*(256*256)
}

// prepareLookup calls setParameters, and returns the coordinates at which to filter linearly.
func (s Sampler) prepareLookup(mem *layout.Filtering, at *layout.Coordinates, n int) *layout.Coordinates {
	s.setParameters(mem)
	if !s.NeedsUVRange() {
		return at
	}
	kernel.SnapToTexels(mem, at, n)
	return &mem.Tap
}

// sampleAnisotropic applies anisotropic filtering. The tap count varies per fragment, and
// taps beyond a fragment's count have zero weight.
func (s Sampler) sampleAnisotropic(mem *layout.Filtering, dst *layout.ColorRows, at *layout.Coordinates, n int) {
	taps := kernel.ComputeFootprints(mem, at, float32(s.Anisotropy), n)
	kernel.FillColor(dst, new([4]float32), n)
	for tap := range taps {
		kernel.ComputeTapCoordinates(mem, float32(tap), n)
		s.Mipmap.filterTexels(mem, &mem.Footprint.Color, &mem.Tap, n)
		kernel.ConvertFixedColors(&mem.Footprint.Color, n)
		kernel.AddTap(mem, dst, float32(tap), n)
	}
}

func (t *Mipmap) filterTexels(mem *layout.Filtering, dst *layout.ColorRows, at *layout.Coordinates, n int) {
	if t.isWide() {
		kernel.SampleWide(mem, dst, at, t.Texels, n)
	} else {
		kernel.SampleLinear(mem, dst, at, t.Texels, n)
	}
}

// ToDisplay converts the first n colors from the encoding e to premultiplied sRGB, as
// image.RGBA stores it.
func (e Encoding) ToDisplay(colors *layout.ColorRows, n int) {
	if e != 0 {
		kernel.ConvertToDisplay(colors, e&Straight != 0, e&SRGB != 0, n)
	}
}

func makeAxis(size int, w Wrap) layout.Axis {
	a := layout.Axis{Size: int32(size), Period: [...]float32{Repeat: 1, Clamp: 0, Mirror: 2}[w]}
	if w != Repeat {
		a.Margin = 128 // half a texel, so that the border is never sampled
	}
	return a
}
