package raster

import (
	"cmp"
	"errors"
	"image"
	"image/color"
	"image/draw"

	"github.com/raster/raster/internal/surface"
)

// A Framebuffer is a draw.RGBA64Image that wraps an image, and retains depth and samples from one
// call of Fill or Draw to the next. Triangles drawn in separate calls then occlude each
// other correctly and meet without a seam. Create one with [NewFramebuffer]: the zero value
// is not usable.
//
// The wrapped image always holds the resolved colors, and may be written between calls. A
// pixel whose color is changed that way passes it to all its samples. Such writes never
// change depth.
//
// Only one goroutine may draw into a Framebuffer at a time.
type Framebuffer struct {
	dst         draw.Image
	depth       DepthBuffer
	sampleStore surface.SampleStore
}

// NewFramebuffer wraps dst, and does not modify its pixels. samples is the count for each
// pixel: 1, 2, 4, 8 or 16, and zero means 1. The limit is 2³¹ in total. Memory is allocated as
// parts of the image are drawn on.
func NewFramebuffer(dst draw.Image, samples int) (*Framebuffer, error) {
	samples = cmp.Or(samples, 1)
	if err := checkSamples(samples); err != nil {
		return nil, err
	}
	f := new(Framebuffer)
	f.depth.depths().Samples = samples
	if err := f.Reset(dst); err != nil {
		return nil, err
	}
	return f, nil
}

// Reset reinitializes f for another image of any size, and reuses its memory. After an
// error f is unchanged.
func (f *Framebuffer) Reset(dst draw.Image) error {
	if _, ok := dst.(*Framebuffer); ok {
		return errors.New("raster: a Framebuffer cannot wrap a Framebuffer")
	}
	var m surface.Image
	if err := checkImage(&m, dst); err != nil {
		return err
	}
	if err := f.depth.reset(m.Bounds); err != nil {
		return err
	}
	f.dst = dst
	f.sampleStore.Reset(m.Bounds)
	return nil
}

// Clear sets every pixel to c and every depth to +Inf. Nil is transparent.
func (f *Framebuffer) Clear(c color.Color) {
	if c == nil {
		c = color.Transparent
	}
	f.depth.Clear()
	f.sampleStore.Clear()
	var m surface.Image
	if checkImage(&m, f.dst) == nil { // The next draw reports an image that has become invalid.
		m.Clear(c)
	}
}

// Depth returns the Framebuffer's depth. It is not a copy.
func (f *Framebuffer) Depth() *DepthBuffer { return &f.depth }

// Bounds returns the bounds of the wrapped image.
func (f *Framebuffer) Bounds() image.Rectangle { return f.depth.Bounds() }

// ColorModel returns the color model of the wrapped image.
func (f *Framebuffer) ColorModel() color.Model { return f.dst.ColorModel() }

// At returns a pixel of the wrapped image.
func (f *Framebuffer) At(x, y int) color.Color { return f.dst.At(x, y) }

// Set sets a pixel of the wrapped image, and all its samples.
func (f *Framebuffer) Set(x, y int, c color.Color) {
	f.dst.Set(x, y, c)
	f.sampleStore.InvalidatePixel(x, y)
}

// RGBA64At is At without an allocation, if the wrapped image is an image.RGBA64Image.
func (f *Framebuffer) RGBA64At(x, y int) color.RGBA64 {
	if m, ok := f.dst.(image.RGBA64Image); ok {
		return m.RGBA64At(x, y)
	}
	return color.RGBA64Model.Convert(f.dst.At(x, y)).(color.RGBA64)
}

// SetRGBA64 is Set without an allocation, if the wrapped image is a draw.RGBA64Image.
func (f *Framebuffer) SetRGBA64(x, y int, c color.RGBA64) {
	if m, ok := f.dst.(draw.RGBA64Image); ok {
		m.SetRGBA64(x, y, c)
	} else {
		f.dst.Set(x, y, c)
	}
	f.sampleStore.InvalidatePixel(x, y)
}
