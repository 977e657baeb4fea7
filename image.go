package raster

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"math/bits"
	"reflect"
	"slices"

	"github.com/raster/raster/internal/surface"
)

// Any draw.Image can be a target. The kernels read and write an *image.RGBA or an
// *image.NRGBA in place, and other images are accessed through their methods, so each image
// is validated here before any access.

var errNilImage = errors.New("raster: the image is nil")

// setImageTarget makes t describe dst, which may be a Framebuffer. samples may be zero.
func setImageTarget(t *surface.Target, dst draw.Image, samples int) error {
	if f, ok := dst.(*Framebuffer); ok {
		if f == nil || f.dst == nil {
			return errors.New("raster: the Framebuffer is not from NewFramebuffer")
		}
		t.Depths, t.SampleStore, dst = f.depth.depths(), &f.sampleStore, f.dst
		if samples != 0 && samples != t.Depths.Samples {
			return fmt.Errorf("raster: invalid Scene.Samples %d: must be 0 or the Framebuffer's sample count %d", samples, t.Depths.Samples)
		}
		samples = t.Depths.Samples
	}
	if err := checkImage(&t.Image, dst); err != nil {
		return err
	}
	t.Bounds = t.Image.Bounds
	if t.Depths != nil && t.Bounds != t.Depths.Bounds {
		return fmt.Errorf("raster: the bounds of the Framebuffer's image changed from %v to %v: call Reset", t.Depths.Bounds, t.Bounds)
	}
	return setSamples(t, samples)
}

// checkImage validates dst as a target, and makes the zero Image m describe it.
func checkImage(m *surface.Image, dst draw.Image) error {
	var err error
	if m.SetDirect(dst) {
		err = checkLayout(&m.Layout, "Pix", m.Bounds)
	} else if err = findLayout(&m.Layout, dst); err == nil {
		m.Set(dst)
	}
	if err != nil {
		return err
	}
	return checkBounds(m.Bounds)
}

// Limits on rectangles.
const (
	maxDimension  = 32768
	maxCoordinate = 1 << 30 // a power of two, which is required by isInCoordinateRange
)

func isInCoordinateRange(r image.Rectangle) bool {
	shifted := func(v int) uint { return uint(v + maxCoordinate) }
	return shifted(r.Min.X)|shifted(r.Min.Y)|shifted(r.Max.X)|shifted(r.Max.Y) < 2*maxCoordinate
}

// isValidTargetBounds reports whether a target may have the bounds r.
func isValidTargetBounds(r image.Rectangle) bool {
	return isInCoordinateRange(r) && r.Dx() <= maxDimension && r.Dy() <= maxDimension
}

func checkCoordinates(name string, r image.Rectangle) error {
	if !isInCoordinateRange(r) {
		return fmt.Errorf("raster: invalid %s %v: coordinates must be within ±%d", name, r, maxCoordinate)
	}
	return nil
}

func checkBounds(r image.Rectangle) error {
	if isValidTargetBounds(r) {
		return nil
	}
	return cmp.Or(checkCoordinates("target bounds", r), fmt.Errorf("raster: invalid target size %d×%d: must be at most %d in each dimension", r.Dx(), r.Dy(), maxDimension))
}

// findLayout sets l to the memory layout of a standard image. It checks that the pixel
// slices are long enough, so that neither the image's methods nor the kernels can access
// memory outside them.
func findLayout(l *surface.Layout, m image.Image) error {
	if v := reflect.ValueOf(m); m == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return errNilImage
	}
	switch m := m.(type) {
	case *image.RGBA:
		l.Pix, l.Stride, l.PixelSize = m.Pix, m.Stride, 4
	case *image.NRGBA:
		l.Pix, l.Stride, l.PixelSize = m.Pix, m.Stride, 4
	case *image.RGBA64:
		l.Pix, l.Stride, l.PixelSize = m.Pix, m.Stride, 8
	case *image.NRGBA64:
		l.Pix, l.Stride, l.PixelSize = m.Pix, m.Stride, 8
	case *image.Gray:
		l.Pix, l.Stride, l.PixelSize = m.Pix, m.Stride, 1
	case *image.Gray16:
		l.Pix, l.Stride, l.PixelSize = m.Pix, m.Stride, 2
	case *image.Alpha:
		l.Pix, l.Stride, l.PixelSize = m.Pix, m.Stride, 1
	case *image.Alpha16:
		l.Pix, l.Stride, l.PixelSize = m.Pix, m.Stride, 2
	case *image.CMYK:
		l.Pix, l.Stride, l.PixelSize = m.Pix, m.Stride, 4
	case *image.Paletted:
		if len(m.Palette) == 0 || slices.Contains(m.Palette, nil) {
			return fmt.Errorf("raster: invalid Palette of %d colors: must not be empty or have a nil color", len(m.Palette))
		}
		l.Pix, l.Stride, l.PixelSize = m.Pix, m.Stride, 1
	case *image.YCbCr:
		return checkYCbCr(m)
	case *image.NYCbCrA:
		return cmp.Or(checkYCbCr(&m.YCbCr), checkLayout(&surface.Layout{Pix: m.A, Stride: m.AStride, PixelSize: 1}, "A", m.Rect))
	default:
		return nil
	}
	return checkLayout(l, "Pix", m.Bounds())
}

// checkLayout returns an error unless l, the layout of the slice named field, holds the
// pixels of r.
func checkLayout(l *surface.Layout, field string, r image.Rectangle) error {
	if r.Empty() {
		return nil
	}
	rowOverflow, row := bits.Mul(uint(r.Dx()), uint(l.PixelSize))
	overflow, lastRow := bits.Mul(uint(r.Dy()-1), uint(l.Stride))
	size := uint(len(l.Pix))
	if rowOverflow|overflow != 0 || row > size || lastRow > size-row || r.Dy() != 1 && l.Stride < int(row) {
		return fmt.Errorf("raster: the image's %s, of %d bytes with a stride of %d, does not hold the pixels %v", field, len(l.Pix), l.Stride, r)
	}
	return nil
}

func checkYCbCr(m *image.YCbCr) error {
	if m.Rect.Empty() {
		return nil
	}
	// The offset of the last pixel's chroma gives its column, and then its row.
	probe, last := *m, m.Rect.Max.Sub(image.Pt(1, 1))
	probe.CStride = 0
	column := probe.COffset(last.X, last.Y)
	probe.CStride = 1
	chroma := image.Rect(0, 0, column+1, probe.COffset(last.X, last.Y)-column+1)
	return cmp.Or(
		checkLayout(&surface.Layout{Pix: m.Y, Stride: m.YStride, PixelSize: 1}, "Y", m.Rect),
		checkLayout(&surface.Layout{Pix: m.Cb, Stride: m.CStride, PixelSize: 1}, "Cb", chroma),
		checkLayout(&surface.Layout{Pix: m.Cr, Stride: m.CStride, PixelSize: 1}, "Cr", chroma))
}
