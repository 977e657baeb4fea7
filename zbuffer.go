package raster

import (
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"slices"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/sealed"
	"github.com/raster/raster/internal/surface"
)

// A DepthBuffer is a z-buffer: the minimum depth drawn at each sample. A fragment passes
// the depth test only if its depth is not greater, so triangles can be drawn in any order.
//
// Smaller is nearer, and +Inf means that nothing was drawn. With a Projection, depth runs
// from 0 at the near plane to 1 at the far plane; [DepthBuffer.ReadMetricDepth] and
// [DepthBuffer.ReadDistance] convert it to world units. In pixel coordinates it is the
// vertices' z.
//
// Perspective depths are stored with more precision than a float32 near 1 has, so the depth
// test separates surfaces at any distance from any near plane. At, Read, Range and Gray16
// round them, and may give two such surfaces the same depth.
//
// Any number of goroutines may read a DepthBuffer while none modifies it.
type DepthBuffer struct{ depthsField }

type depthsField = sealed.Field[surface.DepthStore]

func (d *DepthBuffer) depths() *surface.DepthStore { return sealed.FieldValue(&d.depthsField) }

// NewDepthBuffer returns a cleared buffer with one sample in each pixel of r.
func NewDepthBuffer(r image.Rectangle) (*DepthBuffer, error) {
	d := new(DepthBuffer)
	if err := d.reset(r); err != nil {
		return nil, err
	}
	return d, nil
}

const maxSamples = 1 << 31

func (d *DepthBuffer) reset(r image.Rectangle) error {
	if err := checkBounds(r); err != nil {
		return err
	}
	samples := max(d.depths().Samples, 1)
	if !r.Empty() && int64(r.Dx())*int64(r.Dy())*int64(samples) > maxSamples {
		return fmt.Errorf("raster: %d×%d pixels of %d samples exceed the limit of 2³¹ samples", r.Dx(), r.Dy(), samples)
	}
	d.depths().Samples = samples
	d.depths().Reset(r)
	return nil
}

// Bounds returns the bounds of the buffer.
func (d *DepthBuffer) Bounds() image.Rectangle { return d.depths().Bounds }

// Clear sets every depth to +Inf.
func (d *DepthBuffer) Clear() { d.depths().Clear() }

// At returns the depth of a pixel's nearest sample. It is +Inf out of bounds.
func (d *DepthBuffer) At(x, y int) float32 {
	if !image.Pt(x, y).In(d.depths().Bounds) {
		return surface.Infinity
	}
	return d.depths().At(x, y)
}

// TestAndSet is the depth test. It writes z to the samples of a pixel whose depth is >= z,
// and reports whether there were any.
func (d *DepthBuffer) TestAndSet(x, y int, z float32) (changed bool) {
	if !image.Pt(x, y).In(d.depths().Bounds) {
		return false
	}
	samples := d.depths().Pixel(x, y)
	for i := 0; i < len(samples); i += layout.Lanes {
		if z <= samples[i] {
			samples[i], changed = z, true
		}
	}
	return changed
}

// Read sets every pixel of dst to its depth, as At gives it, at about the speed
// of a copy. dst must have the buffer's bounds.
func (d *DepthBuffer) Read(dst *Plane) error {
	if err := dst.validate(d.Bounds()); err != nil {
		return fmt.Errorf("raster: %w", err)
	}
	d.depths().Read(dst.toInternal())
	return nil
}

// ReadMetricDepth sets every pixel of dst to the distance of its nearest sample along the
// camera's axis, in world units, as a depth camera reports it. It is +Inf where nothing was
// drawn. scene must have the View, Projection and Viewport that the depths were drawn with,
// and dst the buffer's bounds.
//
// In a perspective view, a plane that faces the camera is accurate to 1 part in 100,000,
// with any near plane. In a parallel view, the result is that of [Projector.Distance].
func (d *DepthBuffer) ReadMetricDepth(dst *Plane, scene *Scene) error {
	return d.readDistances(dst, scene, geometry.Axial)
}

// ReadDistance is like [DepthBuffer.ReadMetricDepth], for the distance from the eye along
// the ray through each pixel's center: the range that a lidar reports.
func (d *DepthBuffer) ReadDistance(dst *Plane, scene *Scene) error {
	return d.readDistances(dst, scene, geometry.Radial)
}

func (d *DepthBuffer) readDistances(dst *Plane, scene *Scene, kind geometry.DistanceKind) error {
	if scene == nil {
		return errNilScene
	}
	if err := dst.validate(d.Bounds()); err != nil {
		return fmt.Errorf("raster: %w", err)
	}
	var view geometry.View
	if err := scene.setView(&view, d.Bounds()); err != nil || d.Bounds().Empty() {
		return err
	}
	distances, origin, ok := view.NewDistanceMap(kind, scene.eyeMatrix().Row(2))
	if !ok {
		return scene.newSingularError(&view)
	}
	d.depths().ReadDistances(dst.toInternal(), view.DepthOrigin, &distances, d.Bounds().Min.Sub(origin))
	return nil
}

// Range returns the minimum and the maximum finite depth of any pixel. Both are
// zero if there is none.
func (d *DepthBuffer) Range() (near, far float32) {
	infinity := surface.Infinity
	ranges := slices.Repeat([][2]float32{{infinity, -infinity}}, d.depths().BandCount())
	d.depths().ForEachRow(func(band, _, _ int, row []float32) {
		lo, hi := ranges[band][0], ranges[band][1]
		for _, z := range row {
			if z < lo && z > -infinity {
				lo = z
			}
			if z > hi && z < infinity {
				hi = z
			}
		}
		ranges[band] = [2]float32{lo, hi}
	})
	near, far = infinity, -infinity
	for _, r := range ranges {
		near, far = min(near, r[0]), max(far, r[1])
	}
	if near > far {
		return 0, 0
	}
	return near, far
}

// Gray16 returns an image of the depths, from black at the depth black to white
// at the depth white. Either may be the greater. Depths beyond them are
// clamped, so pixels where nothing was drawn have the color of the greater one.
func (d *DepthBuffer) Gray16(black, white float32) *image.Gray16 {
	m := image.NewGray16(d.Bounds().Intersect(d.Bounds()))
	scale := 0xffff / (float64(white) - float64(black))
	toGray := func(z float32) uint16 {
		v := float64((float64(z)-float64(black))*scale) + 0.5
		if !(v > 0) {
			return 0
		}
		return uint16(min(v, 0xffff))
	}
	if empty := toGray(surface.Infinity); empty != 0 && len(m.Pix) > 0 {
		m.Pix[0] = byte(empty)
		surface.RepeatPrefix(m.Pix, 1)
	}
	d.depths().ForEachRow(func(_, x, y int, row []float32) {
		pix := m.Pix[y*m.Stride+2*x:]
		for i, z := range row {
			binary.BigEndian.PutUint16(pix[2*i:], toGray(z))
		}
	})
	return m
}

// Draw draws only the depth of a scene, with the buffer's own sample count. Every
// object counts as opaque, except where its shader discards or its Cutout drops a
// fragment. A shader runs only if it may do either. Otherwise it is like
// [Rasterizer.Draw].
func (d *DepthBuffer) Draw(ctx context.Context, scene *Scene) (Stats, error) {
	return autoRasterizer.drawScene(ctx, scene, func(t *surface.Target) error {
		if err := setSamples(t, scene.Samples); err != nil {
			return err
		}
		t.Bounds, t.Depths = d.Bounds(), d.depths()
		return setSamples(t, d.depths().Samples)
	})
}
