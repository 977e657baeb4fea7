package raster

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/raster/raster/internal/surface"
)

// An Output is up to four values for each pixel, and the planes where [Measure] stores
// them.
type Output struct {
	// Shader returns the values as the channels of its color, which are neither
	// clamped nor rounded. shade.Raw makes one of any expression. Nil means each
	// object's own Shader.
	Shader Shader
	// Planes receive the channels, starting with red.
	Planes []*Plane
}

func (o Output) appendPlanes(dst []surface.Plane) []surface.Plane {
	for _, p := range o.Planes {
		dst = append(dst, p.toInternal())
	}
	return dst
}

// Measure is [Pick], and also fills planes with values of the visible fragment at each
// pixel: a height, a distance, a normal or a custom attribute. All planes must have the
// same bounds, which serve as those of the target.
//
// The objects' shaders determine visibility, as in Pick. The values are those of the picked
// triangle, and are never blended. They are NaN where nothing is visible, and where an
// Output's shader discards.
func Measure(ctx context.Context, scene *Scene, outputs ...Output) (*Picks, error) {
	bounds, err := checkOutputs(outputs)
	if err != nil {
		return nil, err
	}
	return drawPicks(ctx, bounds, scene, outputs)
}

// checkOutputs validates the planes of outputs, and returns their bounds.
func checkOutputs(outputs []Output) (bounds image.Rectangle, err error) {
	if len(outputs) == 0 {
		return bounds, errors.New("raster: Measure has no Output")
	}
	for i, o := range outputs {
		if len(o.Planes) < 1 || len(o.Planes) > 4 {
			return bounds, fmt.Errorf("raster: output %d has %d Planes: must have from 1 to 4", i, len(o.Planes))
		}
		if i == 0 && o.Planes[0] != nil {
			bounds = o.Planes[0].Rect
			if err := checkBounds(bounds); err != nil {
				return bounds, err
			}
		}
		for _, p := range o.Planes {
			if err := p.validate(bounds); err != nil {
				return bounds, fmt.Errorf("raster: output %d: %w", i, err)
			}
		}
	}
	return bounds, nil
}

// A Plane holds a float32 for each pixel, laid out as the images of package image are.
type Plane struct {
	// Pix holds the values. That of (x, y) is
	// Pix[(y-Rect.Min.Y)*Stride + (x-Rect.Min.X)].
	Pix []float32
	// Stride is the step in Pix from a pixel to the one below.
	Stride int
	// Rect is the plane's bounds.
	Rect image.Rectangle
}

// NewPlane returns a plane of zeros. Like image.NewRGBA, it panics if r is too large.
func NewPlane(r image.Rectangle) *Plane {
	if r.Empty() {
		return &Plane{Rect: r}
	}
	if err := checkBounds(r); err != nil {
		panic(err)
	}
	return &Plane{Pix: make([]float32, r.Dx()*r.Dy()), Stride: r.Dx(), Rect: r}
}

// Bounds returns p.Rect.
func (p *Plane) Bounds() image.Rectangle { return p.Rect }

// At returns the value of a pixel. It is NaN out of bounds.
func (p *Plane) At(x, y int) float32 {
	if !image.Pt(x, y).In(p.Rect) {
		return surface.NaN
	}
	return p.Pix[(y-p.Rect.Min.Y)*p.Stride+x-p.Rect.Min.X]
}

// validate checks that p.Rect equals bounds, and that p.Pix is long enough.
func (p *Plane) validate(bounds image.Rectangle) error {
	switch r := bounds; {
	case p == nil:
		return errors.New("the Plane is nil")
	case !p.Rect.Eq(r):
		return fmt.Errorf("invalid Plane.Rect %v: must be %v", p.Rect, r)
	case r.Empty():
		return nil
	case p.Stride < r.Dx() || len(p.Pix) < r.Dx() || (len(p.Pix)-r.Dx())/p.Stride < r.Dy()-1:
		return fmt.Errorf("the %d values of Plane.Pix, with a Stride of %d, do not fill %v", len(p.Pix), p.Stride, r)
	}
	return nil
}

func (p *Plane) toInternal() surface.Plane { return surface.Plane{Pix: p.Pix, Stride: p.Stride} }
