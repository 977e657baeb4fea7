package raster

import (
	"context"
	"image"
	"sort"

	"github.com/raster/raster/internal/surface"
)

// Picks records the visible triangle and object at each pixel.
type Picks struct {
	bounds image.Rectangle
	picks  []surface.Pick // for each pixel
	ends   []uint32       // for each object, the scene index after its last primitive
}

// Pick finds the primitives that Draw would make visible in the pixels of r. To query one
// pixel of a larger image, pass only that pixel and set Scene.Viewport.
//
// The pick of a pixel is that of its nearest sample; indices are never blended. Translucent
// objects are picked like opaque ones. Occluded fragments are not picked, nor are those
// that a shader discards, that a Cutout drops, or that are fully transparent.
func Pick(ctx context.Context, r image.Rectangle, scene *Scene) (*Picks, error) {
	if err := checkBounds(r); err != nil {
		return nil, err
	}
	return drawPicks(ctx, r, scene, nil)
}

func drawPicks(ctx context.Context, r image.Rectangle, scene *Scene, outputs []Output) (*Picks, error) {
	p := &Picks{bounds: r, picks: make([]surface.Pick, max(r.Dx(), 0)*max(r.Dy(), 0))}
	_, err := autoRasterizer.drawScene(ctx, scene, func(t *surface.Target) error {
		t.Bounds, t.Picks = r, p.picks
		return setSamples(t, scene.Samples)
	}, outputs...)
	if err != nil {
		return nil, err
	}
	p.ends = make([]uint32, len(scene.Objects))
	var end uint32
	for i := range scene.Objects {
		if m := scene.Objects[i].effectiveMesh(); m != nil {
			end += uint32(m.Len())
		}
		p.ends[i] = end
	}
	return p, nil
}

// At returns the index in Scene.Objects of the object at a pixel, and the index in its mesh
// of the triangle, line or point. If nothing is visible there, ok is false and both are -1.
func (p *Picks) At(x, y int) (object, triangle int, ok bool) {
	if !image.Pt(x, y).In(p.bounds) {
		return -1, -1, false
	}
	pick := p.picks[(y-p.bounds.Min.Y)*p.bounds.Dx()+x-p.bounds.Min.X]
	if pick == surface.NoPick {
		return -1, -1, false
	}
	n := pick.Ref().Primitive()
	object = sort.Search(len(p.ends), func(i int) bool { return n < p.ends[i] })
	if object > 0 {
		n -= p.ends[object-1]
	}
	return object, int(n), true
}
