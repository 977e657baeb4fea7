// Package hdr decodes Radiance RGBE images (.hdr and .pic), the usual format of
// high dynamic range panoramas.
//
// It reads flat scanlines and both run-length encodings, in all eight orientations.
// Importing it registers the format "hdr" with package image.
package hdr

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// MaxSide is the maximum width and height of an image, in pixels.
const MaxSide = 1<<15 - 1

const (
	pixelBytes = 4
	// exponentBias is the exponent byte for which a mantissa is an integer.
	exponentBias = 128 + 8
)

// An Image holds linear radiance, with one exponent for the three channels of each pixel.
type Image struct {
	// Pix holds the pixels in row-major order, without padding. Each is a red, a green and
	// a blue mantissa, and an exponent.
	Pix  []byte
	Rect image.Rectangle
	// Scale multiplies the stored values. It is the reciprocal of the EXPOSURE and COLORCORR
	// factors that a file says were applied to them.
	Scale mgl32.Vec3
}

// Bounds implements [image.Image].
func (m *Image) Bounds() image.Rectangle { return m.Rect }

// ColorModel implements [image.Image].
func (m *Image) ColorModel() color.Model { return color.RGBAModel }

// At returns the radiance at (x, y), clamped to 1 and encoded as sRGB.
func (m *Image) At(x, y int) color.Color {
	if !image.Pt(x, y).In(m.Rect) {
		return color.RGBA{}
	}
	radiance := m.RadianceAt(x, y)
	return color.RGBA{encodeSRGB(radiance[0]), encodeSRGB(radiance[1]), encodeSRGB(radiance[2]), 0xff}
}

// encodeSRGB computes the power 1/2.4 with square roots and a cube root by Newton's method.
// Unlike math.Pow, those give the same result on every machine.
func encodeSRGB(linear float32) uint8 {
	x := min(float64(linear), 1)
	if !(x > 0.0031308) {
		return uint8(math.Round(max(x, 0) * (12.92 * 255)))
	}
	cubeRoot := math.Sqrt(x)
	for range 6 {
		cubeRoot = (cubeRoot + cubeRoot + x/(cubeRoot*cubeRoot)) / 3
	}
	return uint8(float64(cubeRoot*math.Sqrt(math.Sqrt(cubeRoot))*(1.055*255)) + (0.5 - 0.055*255))
}

// RadianceAt returns the linear red, green and blue at (x, y), or zero outside the bounds.
// The values are at most [math.MaxFloat32].
func (m *Image) RadianceAt(x, y int) (radiance mgl32.Vec3) {
	if !image.Pt(x, y).In(m.Rect) {
		return radiance
	}
	for k, value := range decodePixel(m.Pix[pixelBytes*((y-m.Rect.Min.Y)*m.Rect.Dx()+x-m.Rect.Min.X):]) {
		radiance[k] = float32(min(value*float64(m.Scale[k]), math.MaxFloat32))
	}
	return radiance
}

// decodePixel returns the center of the range of values that are encoded as p.
func decodePixel(p []byte) [3]float64 {
	if p[3] == 0 {
		return [3]float64{}
	}
	const float64Bias, mantissaBits = 1023, 52
	unit := math.Float64frombits((uint64(p[3]) + (float64Bias - exponentBias)) << mantissaBits)
	return [3]float64{(float64(p[0]) + 0.5) * unit, (float64(p[1]) + 0.5) * unit, (float64(p[2]) + 0.5) * unit}
}

// encodePixel is the inverse of decodePixel, for values that are at most those it returns.
func encodePixel(c [3]float64) (p [pixelBytes]byte) {
	peak := max(c[0], c[1], c[2])
	_, exponent := math.Frexp(peak)
	if peak == 0 || exponent <= -128 {
		return p
	}
	for k, value := range c {
		p[k] = byte(math.Ldexp(value, 8-exponent))
	}
	p[3] = byte(exponent + 128)
	return p
}

// Resize returns a copy of m with the given size. It filters the linear values with a tent
// that is at least one pixel of either image wide, so a small bright source keeps its energy.
// It stops with the context's error when ctx is done.
func (m *Image) Resize(ctx context.Context, size image.Point) (*Image, error) {
	source := m.Rect.Size()
	for _, s := range []image.Point{source, size} {
		if err := validateSize(s); err != nil {
			return nil, err
		}
	}
	if len(m.Pix) < pixelBytes*source.X*source.Y {
		return nil, fmt.Errorf("hdr: invalid Image.Pix length %d: too short for %d×%d pixels", len(m.Pix), source.X, source.Y)
	}
	resized := &Image{make([]byte, 0, pixelBytes*size.X*size.Y), image.Rectangle{Max: size}, m.Scale}
	columnFilters, rowSum := newTentFilters(source.X, size.X), make([][3]float64, source.X)
	for _, rowFilter := range newTentFilters(source.Y, size.Y) {
		clear(rowSum)
		for i, weight := range rowFilter.weights {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			row := m.Pix[pixelBytes*(rowFilter.first+i)*source.X:]
			for x := range rowSum {
				addWeighted(&rowSum[x], decodePixel(row[pixelBytes*x:]), weight)
			}
		}
		for _, columnFilter := range columnFilters {
			var sum [3]float64
			for i, weight := range columnFilter.weights {
				addWeighted(&sum, rowSum[columnFilter.first+i], weight)
			}
			pixel := encodePixel(sum)
			resized.Pix = append(resized.Pix, pixel[:]...)
		}
	}
	return resized, nil
}

func validateSize(size image.Point) error {
	if min(size.X, size.Y) < 1 || max(size.X, size.Y) > MaxSide || size.X*size.Y > math.MaxInt32/pixelBytes {
		return fmt.Errorf("hdr: invalid size %d×%d: width and height must be from 1 to %d, with at most %d pixels",
			size.X, size.Y, MaxSide, math.MaxInt32/pixelBytes)
	}
	return nil
}

func addWeighted(sum *[3]float64, c [3]float64, weight float64) {
	sum[0] += float64(c[0] * weight)
	sum[1] += float64(c[1] * weight)
	sum[2] += float64(c[2] * weight)
}

// A filter holds the weights of consecutive source pixels, which sum to 1.
type filter struct {
	first   int
	weights []float64
}

// newTentFilters returns the filter of each of count pixels, along an axis of sourceCount pixels.
func newTentFilters(sourceCount, count int) []filter {
	filters, ratio := make([]filter, count), float64(sourceCount)/float64(count)
	radius := max(ratio, 1)
	for i := range filters {
		f, center, total := &filters[i], float64((float64(i)+0.5)*ratio)-0.5, 0.0
		f.first = max(int(math.Floor(center-radius))+1, 0)
		for j := f.first; j < sourceCount && float64(j) < center+radius; j++ {
			weight := max(radius-math.Abs(float64(j)-center), 0)
			f.weights, total = append(f.weights, weight), total+weight
		}
		for j := range f.weights {
			f.weights[j] /= total
		}
	}
	return filters
}
