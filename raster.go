package raster

import (
	"context"
	"image/draw"
	"math"

	"github.com/raster/raster/internal/surface"
	"github.com/raster/raster/internal/tile"
)

// A Rasterizer draws triangles. All of this package's give the same bytes, and
// differ only in speed. They are safe for concurrent use on different targets,
// or on parts of one image that do not overlap. Each is also a fmt.Stringer that
// returns its name.
type Rasterizer interface {
	// Fill draws triangles that are in dst's pixel coordinates, in their vertex
	// colors. It is Draw for a scene of one object, shaded by VertexColors.
	Fill(dst draw.Image, triangles ...Triangle) error

	// Draw draws a scene over the contents of dst. When it returns, the image is complete
	// and nothing of the scene is still referenced.
	//
	// Invalid input is an error before any pixel changes. Three errors occur later and
	// leave the image partly drawn: that of ctx, a shader whose Opaque method is wrong, and
	// too many translucent layers in one block of pixels.
	Draw(ctx context.Context, dst draw.Image, scene *Scene) (Stats, error)
}

var (
	// Scanline finds where each row enters and leaves a triangle. It is the
	// faster for large triangles and for long, thin ones.
	Scanline Rasterizer = rasterizer{scanlineThreshold: 0}
	// BoundingBox tests every pixel of a triangle's bounding box. It is the
	// faster for small triangles.
	BoundingBox Rasterizer = rasterizer{scanlineThreshold: math.MaxInt32}
	// Auto switches between the two at a fixed triangle size, so it does not always match
	// the faster one. It processes triangles in runs, so a few small ones among large ones
	// also use Scanline.
	Auto Rasterizer = autoRasterizer
)

var autoRasterizer = rasterizer{scanlineThreshold: tile.AutoScanlineThreshold}

// Fill is [Rasterizer.Fill] with [Auto].
func Fill(dst draw.Image, triangles ...Triangle) error { return autoRasterizer.Fill(dst, triangles...) }

// Draw is [Rasterizer.Draw] with [Auto].
func Draw(ctx context.Context, dst draw.Image, scene *Scene) (Stats, error) {
	return autoRasterizer.Draw(ctx, dst, scene)
}

type rasterizer struct {
	scanlineThreshold int // as in tile.Scene
}

// String returns the name of the variable that holds r.
func (r rasterizer) String() string {
	switch r {
	case Scanline:
		return "Scanline"
	case BoundingBox:
		return "BoundingBox"
	}
	return "Auto"
}

func (r rasterizer) Fill(dst draw.Image, triangles ...Triangle) error {
	var target surface.Target
	if err := setImageTarget(&target, dst, 0); err != nil {
		return err
	}
	if r.fillDirect(&target, triangles) {
		return nil
	}
	return r.fillTiles(&target, triangles)
}

func (r rasterizer) Draw(ctx context.Context, dst draw.Image, scene *Scene) (Stats, error) {
	return r.drawScene(ctx, scene, func(t *surface.Target) error { return setImageTarget(t, dst, scene.Samples) })
}
