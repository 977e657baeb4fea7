package pbr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/shade"
)

// A Backdrop is the image that transmissive materials refract and blur: a scene without its
// nearest transmissive surfaces. Set it as [Lighting.Backdrop], and call Draw before each
// frame. The shaders need not be rebuilt. The zero value is transparent. It must not be
// copied.
//
// Where a backdrop is transparent, the materials are translucent, and their color includes
// all that is behind them. Draw such an object with raster.BlendSrc, unless its AlphaMode
// blends, so that what is behind it does not also appear without refraction.
type Backdrop struct {
	// MaxSize limits the width and the height of the backdrop, which is reduced by an integer
	// factor to fit. Zero means 2,048, and the maximum is 16,384.
	MaxSize int

	initOnce sync.Once
	// The shaders read the remaining fields at each draw.
	texture raster.Texture // premultiplied sRGB
	toImage mgl32.Mat4     // from world space to homogeneous pixel coordinates
	bounds  mgl32.Vec4     // the pixels that texture spans: the minimum x and y, and the size
	// haze is 0 until texture is drawn, so that the layers within it veil nothing.
	haze float32
}

const (
	defaultBackdropSize, maxBackdropSize = 2048, 16384
	// maxImageSize is the maximum width and height of a draw's target.
	maxImageSize = 1 << 15
	// backdropHaze is the opacity that clear glass gains where the background is transparent.
	backdropHaze = 0.35
	// bandPixels is the target size of the bands in which a backdrop is drawn.
	bandPixels = 1 << 20
)

var transparentTexture, blackTexture = newLazyTexture(image.Transparent), newLazyTexture(image.Black)

func newLazyTexture(img *image.Uniform) func() raster.Texture {
	return sync.OnceValue(func() raster.Texture {
		texture, _ := raster.NewTexture(img) // A uniform image is always valid.
		return *texture
	})
}

func (b *Backdrop) clear() {
	b.texture, b.toImage, b.bounds = transparentTexture(), mgl32.Ident4(), mgl32.Vec4{0, 0, 1, 1}
	b.haze = 0
}

// maxHaze returns that argument of compositeTransmission. b may be nil.
func (b *Backdrop) maxHaze() shade.Float {
	if b == nil {
		return zero
	}
	return shade.Uniform(&b.haze)
}

// Draw renders the backdrop of a frame: the scenes in order, over background, which may be
// nil for transparent. bounds are those of the whole image, also if the frame is then drawn
// in bands. Rays are refracted in the view of the last scene.
//
// It omits the nearest transmissive surface at each pixel. Those behind it tint and
// reflect, but do not refract, and their back faces have a quarter of their tint. An object
// is transmissive if its Shader is that of a lit [Material] that transmits.
//
// Draw must not run concurrently with a draw that uses b. After an error, b is transparent.
func (b *Backdrop) Draw(ctx context.Context, bounds image.Rectangle, background color.Color, scenes ...*raster.Scene) error {
	b.initOnce.Do(func() {})
	b.clear()
	err := b.drawTexture(ctx, bounds, background, scenes)
	if err != nil {
		b.clear()
	}
	return err
}

func (b *Backdrop) drawTexture(ctx context.Context, bounds image.Rectangle, background color.Color, scenes []*raster.Scene) error {
	if err := b.validate(bounds, scenes); err != nil {
		return err
	}
	factor, size, bandHeight := b.computeLayout(bounds.Size())
	copies := make([]*raster.Scene, len(scenes))
	for i, scene := range scenes {
		copies[i] = new(*scene)
		copies[i].Viewport = cmp.Or(scene.Viewport, bounds)
		// An empty target validates the shaders, which a draw cannot inspect after peeling.
		if _, err := raster.Draw(ctx, &image.RGBA{}, copies[i]); err != nil {
			return err
		}
		if factor > 1 { // The reduction antialiases the edges.
			copies[i].Samples, copies[i].Supersample = 1, false
		}
	}
	last := copies[len(copies)-1]
	peeler, err := newDepthPeeler(ctx, last, b)
	if err != nil {
		return err
	}

	reduced, band := image.NewRGBA(image.Rectangle{Max: size}), image.NewRGBA(image.Rect(0, 0, bounds.Dx(), bandHeight))
	for y := 0; y < bounds.Dy(); y += bandHeight {
		band.Rect = image.Rect(0, y, bounds.Dx(), min(y+bandHeight, bounds.Dy())).Add(bounds.Min)
		draw.Draw(band, band.Rect, image.NewUniform(cmp.Or[color.Color](background, color.Transparent)), image.Point{}, draw.Src)
		b.texture = transparentTexture()
		for _, scene := range copies {
			if scene == last {
				b.texture = blackTexture() // Over black, a transmissive material outputs only its own light.
				if err := peeler.drawNearestDepths(ctx, band.Rect); err != nil {
					return err
				}
			}
			if _, err := raster.Draw(ctx, band, scene); err != nil {
				return err
			}
		}
		reduceBand(reduced, y/factor, band, factor)
	}
	texture, err := raster.NewTexture(reduced)
	if err != nil {
		return err
	}
	texture.WrapU, texture.WrapV = raster.Clamp, raster.Clamp
	b.texture, b.toImage, b.haze = *texture, computeImageMatrix(last), backdropHaze
	b.bounds = mgl32.Vec4{float32(bounds.Min.X), float32(bounds.Min.Y), float32(size.X * factor), float32(size.Y * factor)}
	return nil
}

func (b *Backdrop) validate(bounds image.Rectangle, scenes []*raster.Scene) error {
	switch size := bounds.Size(); {
	case b.MaxSize < 0 || b.MaxSize > maxBackdropSize:
		return fmt.Errorf("pbr: invalid Backdrop.MaxSize %d: must be from 0 to %d", b.MaxSize, maxBackdropSize)
	case bounds.Empty() || min(size.X, size.Y) < 1 || max(size.X, size.Y) > maxImageSize:
		return fmt.Errorf("pbr: invalid bounds %v for a Backdrop: width and height must be from 1 to %d", bounds, maxImageSize)
	case len(scenes) == 0 || slices.Contains(scenes, nil):
		return errors.New("pbr: Backdrop.Draw: scenes must not be empty or contain nil")
	}
	return nil
}

// computeLayout returns the reduction factor for an image of imageSize, the size of its
// backdrop, and the height of a band in the image, which is a multiple of factor.
func (b *Backdrop) computeLayout(imageSize image.Point) (factor int, size image.Point, bandHeight int) {
	divideUp := func(a, b int) int { return (a + b - 1) / b }
	factor = divideUp(max(imageSize.X, imageSize.Y), min(max(cmp.Or(b.MaxSize, defaultBackdropSize), 1), maxBackdropSize))
	size = image.Pt(divideUp(imageSize.X, factor), divideUp(imageSize.Y, factor))
	return factor, size, min(max(bandPixels/imageSize.X/factor, 1)*factor, imageSize.Y)
}

// Bytes returns an upper bound of the memory that Draw allocates for an image of the given
// size, apart from that of raster.Draw itself, three copies of the last scene's objects, and
// a second shader for each transmissive material.
func (b *Backdrop) Bytes(size image.Point) int64 {
	const (
		texelBytes     = 4 + 8                           // the reduced image, and the texture
		bandPixelBytes = 4 + 1 + 4*maxPeelingSamples + 4 // the band, and the peeler's Framebuffer and Plane
		padding        = 66                              // the tiles of a DepthBuffer, and the margin of a band
	)
	size = image.Pt(min(max(size.X, 1), maxImageSize), min(max(size.Y, 1), maxImageSize))
	_, reduced, bandHeight := b.computeLayout(size)
	countPixels := func(width, height int) int64 { return int64(width+padding) * int64(height+padding) }
	// The depths of one band are garbage while those of the next are drawn.
	return texelBytes*countPixels(reduced.X, reduced.Y) + 2*bandPixelBytes*countPixels(size.X, bandHeight)
}

// reduceBand sets the rows of dst from firstRow on to the means of the blocks of
// factor×factor pixels in band. The blocks at its right and bottom edges may be smaller.
func reduceBand(dst *image.RGBA, firstRow int, band *image.RGBA, factor int) {
	size := band.Rect.Size()
	if factor == 1 {
		copy(dst.Pix[firstRow*dst.Stride:], band.Pix[:size.Y*band.Stride])
		return
	}
	for top := 0; top < size.Y; top += factor {
		row, height := dst.Pix[(firstRow+top/factor)*dst.Stride:], min(factor, size.Y-top)
		for left := 0; left < size.X; left += factor {
			var sums [4]uint64
			width := min(factor, size.X-left)
			for y := top; y < top+height; y++ {
				for i, value := range band.Pix[y*band.Stride+4*left:][:4*width] {
					sums[i%4] += uint64(value)
				}
			}
			count := uint64(width * height)
			for k, sum := range sums {
				row[4*(left/factor)+k] = uint8((sum + count/2) / count)
			}
		}
	}
}

// computeImageMatrix returns the matrix from world space to the pixel coordinates of s, which
// is valid and has a Viewport.
func computeImageMatrix(s *raster.Scene) mgl32.Mat4 {
	var view geometry.View
	if s.Projection == (mgl32.Mat4{}) {
		view.SetPixels(s.Viewport)
	} else {
		view.SetCamera(s.Viewport, &s.View, &s.Projection)
	}
	return exact.NarrowMat(new(view.PixelMatrix()))
}
