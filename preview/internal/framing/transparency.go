package framing

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/preview/internal/depthpass"
)

// Only a shader knows where an object is transparent, so a prober draws the object alone
// into a small image, and inspects the pixels.
const (
	// minVisibleValue is the smallest 8-bit channel value that counts as visible: 4%.
	minVisibleValue = 10
	// quickProbeSize and quickProbePrimitives limit the first probe, which finds most
	// visible objects. fullProbeSize is the image size of the other probes.
	quickProbeSize, quickProbePrimitives, fullProbeSize = 8, 64, 128
	// probeBudget limits the probes of a model. Each costs 1, and 1 more for every
	// objectsPerCost objects before the probed one.
	probeBudget, objectsPerCost = 256, 1024

	// A shadow plane is a horizontal mesh under the other objects. Its thickness, and its
	// height above their lowest point, are at most maxPlaneThickness of its extent.
	maxPlaneThickness = 0.02
	// Its mean alpha is at most maxPlaneAlpha, and it has no alpha of solidAlpha or more
	// beyond the other objects, where that would be an opaque feature instead of a shadow.
	maxPlaneAlpha, solidAlpha = 64, 230
)

// A prober draws single objects of a model. An object that it has no budget for is visible.
type prober struct {
	budget  int
	objects []raster.Object // all without a Mesh, between probes
}

// excludeTransparent excludes the objects that are transparent, and the shadow planes. If
// every object is transparent it excludes none.
func (g *Geometry) excludeTransparent(ctx context.Context) error {
	if len(g.instances) < 2 {
		return nil
	}
	p, all := prober{budget: probeBudget}, g.uniteBounds(nil)
	var transparent, visible []int
	// The objects that determine the bounds come first, in case the budget runs out.
	for _, isOnBoundary := range []bool{true, false} {
		for i := 0; i < len(g.instances) && p.budget > 0; i++ {
			n := &g.instances[i]
			if n.isExcluded || n.object.Shader == depthpass.Opaque || n.object.Blend != raster.BlendOver ||
				all.touchesBoundary(&n.bounds) != isOnBoundary {
				continue
			}
			p.budget -= 1 + i/objectsPerCost
			isVisible, err := p.isVisible(ctx, n, i)
			if err != nil {
				return err
			}
			if isVisible {
				visible = append(visible, i)
			} else {
				transparent, n.isExcluded = append(transparent, i), true
			}
		}
	}
	if remaining := g.uniteBounds(nil); remaining.isEmpty() {
		for _, i := range transparent {
			g.instances[i].isExcluded = false
		}
		return nil
	}
	return g.excludeShadowPlanes(ctx, &p, visible)
}

// isVisible reports whether any fragment of n, the object at index, is visible.
func (p *prober) isVisible(ctx context.Context, n *instance, index int) (bool, error) {
	full := *n.object
	if full.Shader.Inputs()&(raster.InputPixel|raster.InputDepth) != 0 {
		return true, nil // Its alpha may depend on the view.
	}
	full.Conservative = full.Mesh.Primitive == raster.Triangles && !full.Wireframe
	quick := full
	quick.Mesh, full.Shader = truncateMesh(full.Mesh, quickProbePrimitives), depthpass.WithoutMipmaps(full.Shader)
	for _, probe := range []struct {
		object raster.Object
		from   mgl32.Vec3
		size   int
	}{{quick, mgl32.Vec3{2, 3, 5}, quickProbeSize}, {full, mgl32.Vec3{2, 3, 5}, fullProbeSize}, {full, mgl32.Vec3{-5, -3, 2}, fullProbeSize}} {
		img, _, err := p.draw(ctx, probe.object, index, &n.bounds, probe.from, probe.size)
		if err != nil || slices.Max(img.Pix) >= minVisibleValue {
			return true, err
		}
	}
	return false, nil
}

// truncateMesh returns a mesh with the vertices of m, and at most count of its primitives.
func truncateMesh(m *raster.Mesh, count int) *raster.Mesh {
	if m.Len() <= count {
		return m
	}
	truncated := &raster.Mesh{Vertices: m.Vertices, Primitive: m.Primitive, Indices: make([]uint32, count*countCorners(m))}
	if m.Indices != nil {
		copy(truncated.Indices, m.Indices)
		return truncated
	}
	for i := range truncated.Indices {
		truncated.Indices[i] = uint32(i)
	}
	return truncated
}

// countCorners returns the number of vertices in each primitive of m.
func countCorners(m *raster.Mesh) int {
	switch m.Primitive {
	case raster.Triangles:
		return 3
	case raster.Lines:
		return 2
	}
	return 1
}

// draw returns an image of object without a depth test, in an orthographic view of bounds from a
// direction. The object has the given index in the returned scene, because a shader may read that.
func (p *prober) draw(ctx context.Context, object raster.Object, index int, bounds *box, from mgl32.Vec3, size int) (*image.RGBA, *raster.Scene, error) {
	for len(p.objects) <= index {
		p.objects = append(p.objects, raster.Object{Shader: depthpass.Opaque})
	}
	object.NoDepthTest, object.Cull, object.Clip, object.DepthBias = true, raster.CullNone, nil, 0
	p.objects[index] = object
	defer func() { p.objects[index] = raster.Object{Shader: depthpass.Opaque} }()

	img, scene := image.NewRGBA(image.Rect(0, 0, size, size)), &raster.Scene{Objects: p.objects[:index+1], Workers: 1}
	scene.View, scene.Projection = raster.Camera{From: from, Orthographic: true}.Fit(bounds.narrow(), img.Rect.Size())
	_, err := raster.Draw(ctx, img, scene)
	return img, scene, err
}

// excludeShadowPlanes excludes the shadow planes among the objects at the given indices.
// Many exporters add such a plane, far larger than the model, with a baked shadow in its alpha.
func (g *Geometry) excludeShadowPlanes(ctx context.Context, p *prober, indices []int) error {
	isHorizontal := func(n *instance) bool {
		if !depthpass.IsBlended(n.object) || n.object.Mesh.Primitive != raster.Triangles {
			return false
		}
		_, size := g.Upright.Measure(n.bounds.narrow())
		return size[1] <= maxPlaneThickness*min(size[0], size[2])
	}
	indices = slices.DeleteFunc(indices, func(i int) bool { return !isHorizontal(&g.instances[i]) })
	if len(indices) == 0 {
		return nil
	}
	others := g.uniteBounds(func(n *instance) bool { return !isHorizontal(n) })
	if others.isEmpty() {
		return nil
	}
	for _, i := range indices {
		n := &g.instances[i]
		if g.measureBottom(&n.bounds) > g.measureBottom(&others)+float64(maxPlaneThickness*n.bounds.extent()) {
			continue
		}
		isShadow, err := p.isShadow(ctx, n, i, &others, exact.NarrowVec(g.Upright[1]))
		if err != nil {
			return err
		}
		if isShadow {
			n.isExcluded, g.exceedsBounds = true, true
		}
	}
	return nil
}

// measureBottom returns the lowest coordinate of b along the up axis.
func (g *Geometry) measureBottom(b *box) float64 {
	center, size := g.Upright.Measure(b.narrow())
	return exact.Dot(center, g.Upright[1]) - float64(size[1]/2)
}

// isShadow reports whether the alpha of n, the horizontal object at index, is that of a
// shadow which the objects within casters cast.
func (p *prober) isShadow(ctx context.Context, n *instance, index int, casters *box, up mgl32.Vec3) (bool, error) {
	img, scene, err := p.draw(ctx, *n.object, index, &n.bounds, up, fullProbeSize)
	if err != nil {
		return false, err
	}
	view, projection := exact.WidenMat(&scene.View), exact.WidenMat(&scene.Projection)
	toClip := exact.MulMat(&projection, &view)
	project := func(b *box) image.Rectangle {
		clip := b.transform(&toClip)
		var r ndcRect
		for k := range r.min {
			r.min[k], r.max[k] = max(clip.min[k], -1), min(clip.max[k], 1)
		}
		return r.toPixels(img.Rect.Size())
	}
	plane, footprint := project(&n.bounds), project(casters)
	footprint = footprint.Inset(-int(math.Ceil(float64(max(footprint.Dx(), footprint.Dy())) / 8)))
	alphaSum := 0
	for y := plane.Min.Y; y < plane.Max.Y; y++ {
		for x := plane.Min.X; x < plane.Max.X; x++ {
			alpha := int(img.RGBAAt(x, y).A)
			if alpha >= solidAlpha && !image.Pt(x, y).In(footprint) {
				return false, nil
			}
			alphaSum += alpha
		}
	}
	return alphaSum <= maxPlaneAlpha*plane.Dx()*plane.Dy(), nil
}
