package pointcloud

import (
	"context"
	"image"
	"math"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/parallel"
	"github.com/raster/raster/preview/internal/depthpass"
	"github.com/raster/raster/preview/internal/framing"
)

const (
	// maxMapSize is the largest width or height of an EyeDome. A larger image magnifies it.
	maxMapSize = 2048
	// maxGradient limits the effect of a neighbor that is far in front, and emptyGradient is that
	// of a neighbor with no point, which outlines a light cloud on a light background.
	maxGradient, emptyGradient = 4, 0.8
	// The brightness is maxBrightness divided by 1 + strength times the weighted gradients. It
	// falls by depthAttenuation over the depth range, which shows the shape of a sparse cloud.
	maxBrightness, strength, depthAttenuation = 1.25, 0.75, 0.3
	// unitBrightness is the texel of a brightness of 1.
	unitBrightness = 192
	rowsPerTask    = 32
)

// taps are the directions of a texel's neighbors, with weights that sum to 1. The weights favor
// the upper left, so that the light comes from there, as the studio's key light does.
var taps = [...]struct {
	x, y   int
	weight float32
}{{-1, -1, 0.24}, {0, -1, 0.21}, {-1, 0, 0.17}, {1, -1, 0.12}, {-1, 1, 0.08}, {1, 0, 0.07}, {0, 1, 0.06}, {1, 1, 0.05}}

// An EyeDome holds the eye-dome lighting of a view: a pixel is darker by how far its neighbors
// are in front of it, which needs no normals. It must be updated before its shaders are drawn.
type EyeDome struct {
	// Position is the image's top left corner in the target.
	Position image.Point

	imageSize, size image.Point
	texels          []uint8
}

// ComputePassSize returns the size of the depth pass for an image.
func ComputePassSize(imageSize image.Point) image.Point {
	longest := max(imageSize.X, imageSize.Y)
	scaled := min(longest, maxMapSize)
	return image.Pt(max(1, imageSize.X*scaled/longest), max(1, imageSize.Y*scaled/longest))
}

// EstimateBytes returns an upper bound of what EyeDome.Update allocates for an image, apart from its draw.
func EstimateBytes(imageSize image.Point) int64 {
	const texelBytes = 4 + 4 + 1       // the depth buffer, its row-major copy and the map
	size := ComputePassSize(imageSize) // A depth buffer is allocated in tiles.
	return texelBytes * int64(size.X+layout.TileSize) * int64(size.Y+layout.TileSize)
}

// Update computes the lighting of clouds in v. It modifies their Width.
func (e *EyeDome) Update(ctx context.Context, clouds []raster.Object, v framing.View) error {
	e.imageSize, e.size = v.Size, ComputePassSize(v.Size)
	v.Size, v.DepthRange = e.size, 1
	var maxWidth float32
	for i := range clouds {
		width := &clouds[i].Width
		*width = max(1, *width*float32(e.size.Y)/float32(e.imageSize.Y))
		maxWidth = max(maxWidth, *width)
	}
	depths, err := depthpass.DrawDepths(ctx, v.BuildScene(clouds), image.Rectangle{Max: e.size})
	if err != nil {
		return err
	}
	// A nearer tap would often be in the same point, and a farther one would blur the shape.
	radius := int(math.Ceil(float64(maxWidth)))
	if len(e.texels) != len(depths) {
		e.texels = make([]uint8, len(depths))
	}
	gradientPerDepth := v.TexelsPerDepth() / float32(radius)
	parallel.ForEachTask((e.size.Y+rowsPerTask-1)/rowsPerTask, 2, func(task int) {
		for y := task * rowsPerTask; y < min((task+1)*rowsPerTask, e.size.Y) && ctx.Err() == nil; y++ {
			e.computeRow(depths, y, radius, gradientPerDepth)
		}
	})
	return ctx.Err()
}

func (e *EyeDome) computeRow(depths []float32, y, radius int, gradientPerDepth float32) {
	width := e.size.X
	var tapRows [len(taps)][]float32
	for i, tap := range taps {
		tapRows[i] = depths[min(max(y+tap.y*radius, 0), e.size.Y-1)*width:][:width]
	}
	texels := e.texels[y*width:][:width]
	for x, depth := range depths[y*width:][:width] {
		// A point may cover some samples of a pixel and not its center.
		if !(depth < 1) {
			texels[x] = unitBrightness * 2 / 3
			continue
		}
		var sum float32
		for i := range taps {
			gradient := float32(emptyGradient)
			if neighbor := tapRows[i][min(max(x+taps[i].x*radius, 0), width-1)]; neighbor < 1 {
				if gradient = (depth - neighbor) * gradientPerDepth; !(gradient > 0) {
					continue
				}
			}
			sum += float32(min(gradient, maxGradient) * taps[i].weight)
		}
		texels[x] = uint8(unitBrightness * maxBrightness * (1 - float32(depthAttenuation*depth)) / (1 + float32(strength*sum)))
	}
}

// NewShader returns a shader that multiplies the color of source by the lighting. isOpaque says
// that the alpha of source is 1 for all points, so that a draw need not sort them.
func (e *EyeDome) NewShader(source raster.Shader, isOpaque bool) raster.Shader {
	return &litShader{source, e, isOpaque}
}

type litShader struct {
	source   raster.Shader
	eyeDome  *EyeDome
	isOpaque bool
}

func (s *litShader) Inputs() raster.Inputs { return s.source.Inputs() | raster.InputPixel }
func (s *litShader) Opaque() bool          { return s.isOpaque }

func (s *litShader) Shade(f *raster.Fragments) {
	s.source.Shade(f)
	e := s.eyeDome
	for i := range f.Len {
		x := min(max(int(f.X[i])-e.Position.X, 0), e.imageSize.X-1)
		y := min(max(int(f.Y[i])-e.Position.Y, 0), e.imageSize.Y-1)
		if e.size != e.imageSize {
			x, y = x*e.size.X/e.imageSize.X, y*e.size.Y/e.imageSize.Y
		}
		brightness := float32(e.texels[y*e.size.X+x]) / unitBrightness
		for k := range 3 {
			f.Color[k][i] = min(f.Color[k][i]*brightness, f.Color[3][i])
		}
	}
}
