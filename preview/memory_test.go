package preview_test

import (
	"image"
	"image/color"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/model"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview"
	"github.com/raster/raster/shade"
)

// measureAllocation returns all the bytes that Image allocates with empty pools, which is
// at least its peak.
func measureAllocation(t *testing.T, m *model.Model, o preview.Options) int64 {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("with the race detector, a sync.Pool drops items at random")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // A collection would empty the pools between draws.
	var before, after runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&before)
	renderImage(t, m, o)
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}

// newGrid returns count objects in rows of 32. newObject need not set their Model matrices.
func newGrid(count int, newObject func(index int) raster.Object) *model.Model {
	m := newModel()
	for i := range count {
		object := newObject(i)
		object.Model = mgl32.Translate3D(float32(i%32*3), float32(i/32%32*3), float32(i/1024*3))
		m.Objects = append(m.Objects, object)
	}
	return m
}

// newCone returns count triangles that meet at one apex.
func newCone(count int) *raster.Mesh {
	cone := &raster.Mesh{Vertices: []raster.Vertex{{Position: mgl32.Vec3{0, 1, 0}}}}
	for i := range count {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(count))
		cone.Vertices = append(cone.Vertices, raster.Vertex{Position: mgl32.Vec3{float32(cos), 0, float32(sin)}})
		cone.Indices = append(cone.Indices, 0, uint32(1+(i+1)%count), uint32(1+i))
	}
	return cone
}

// newSharedVerticesModel returns 200 meshes of one triangle each, in slices of one array of
// 10,000 vertices. If hasAttributes, their shaders read a value for each vertex.
func newSharedVerticesModel(hasAttributes bool) *model.Model {
	vertices := slices.Repeat(newQuad().Vertices, 2500)
	colors := slices.Repeat([]mgl32.Vec4{{1, 0, 0, 1}}, len(vertices))
	return newGrid(200, func(i int) raster.Object {
		start, end, first := i%3*4, len(vertices)-i%5, uint32(4*i)
		object := raster.Object{Mesh: &raster.Mesh{Vertices: vertices[start:end], Indices: []uint32{first, first + 1, first + 2}}}
		if hasAttributes {
			object.Shader = pbr.Material{Color: shade.Attribute4(colors[start:end]), Alpha: pbr.AlphaOpaque}.Shader(nil)
		}
		return object
	})
}

func TestBytesBoundsAllocation(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	quad, knot, cone := newQuad(), shapes.NewKnot(400, 30), newCone(4000)
	texture, err := raster.NewTexture(image.NewGray(image.Rect(0, 0, 2, 2)))
	requireNoError(t, err)
	translucent := &raster.Phong{Base: raster.Solid(color.NRGBA{0, 90, 255, 80})}
	transmissive := pbr.Material{Transmission: shade.F(1)}.Shader(nil)
	small := image.Pt(64, 64)
	for _, c := range []struct {
		name     string
		model    *model.Model
		options  preview.Options
		maxBound int64 // in MiB
	}{
		{"empty", newModel(), preview.Options{Size: image.Pt(1, 1)}, 32},
		{"large image", loadEngraved(t), preview.Options{Size: image.Pt(1200, 900), Samples: 1}, 80},
		{"smooth normals", newModel(raster.Object{Mesh: knot}), preview.Options{Size: small, Normals: preview.SmoothNormals}, 64},
		{"wireframe", newModel(raster.Object{Mesh: knot}), preview.Options{Size: small, Mode: preview.Wireframe}, 80},
		{"edges", newModel(raster.Object{Mesh: knot}), preview.Options{Size: small, Edges: true}, 128},
		{"edges of a cone", newModel(raster.Object{Mesh: cone}), preview.Options{Size: small, Mode: preview.LineDrawing}, 64},
		{"point cloud", newModel(newSphereCloud(20_000)), preview.Options{Size: image.Pt(1200, 900), Samples: 1}, 96},
		{"flat normals of a cone", newModel(raster.Object{Mesh: cone}), preview.Options{Size: small, Normals: preview.FlatNormals}, 48},
		{"translucent cone", newModel(raster.Object{Mesh: newCone(500), Shader: translucent}, newSphere()), preview.Options{Size: small}, 128},
		{"transparent cone", newModel(raster.Object{Mesh: cone, Shader: raster.Solid(nil), Cutout: 0.5}, newSphere()), preview.Options{Size: small}, 48},
		{"transmissive instances", newGrid(300, func(int) raster.Object { return raster.Object{Mesh: quad, Shader: transmissive} }), preview.Options{Size: small}, 256},
		{"instances", newGrid(20_000, func(int) raster.Object { return raster.Object{Mesh: quad} }), preview.Options{Size: small}, 128},
		{"Phong materials", newGrid(3000, func(i int) raster.Object {
			return raster.Object{Mesh: newQuad(), Shader: &raster.Phong{Base: raster.Solid(color.Gray16{Y: uint16(i)})}}
		}), preview.Options{Size: small, Normals: preview.FlatNormals}, 80},
		{"PBR materials", newGrid(3000, func(i int) raster.Object {
			m := pbr.Material{Roughness: shade.F(float32(i) / 3000), Alpha: pbr.AlphaOpaque}
			if i%2 == 0 {
				m.ColorMap.Texture = texture
			}
			return raster.Object{Mesh: quad, Shader: m.Shader(nil)}
		}), preview.Options{Size: small}, 96},
	} {
		actual, bound := measureAllocation(t, c.model, c.options), c.options.Bytes(c.model)
		if actual > bound || bound > c.maxBound<<20 {
			t.Errorf("%s: allocated %d bytes; Bytes is %d, expected at least that and at most %d MiB", c.name, actual, bound, c.maxBound)
		}
	}
}

func TestSharedVerticesAreCopiedOnce(t *testing.T) {
	for _, hasAttributes := range []bool{false, true} {
		m, o := newSharedVerticesModel(hasAttributes), preview.Options{Size: image.Pt(64, 64)}
		baseImage, baseBytes, baseBound := renderImage(t, m, o), measureAllocation(t, m, o), o.Bytes(m)
		for _, o.Normals = range []preview.Normals{preview.SmoothNormals, preview.FlatNormals} {
			const limit = 8 << 20 // A copy for each mesh would take 72 MB.
			if extra, extraBound := measureAllocation(t, m, o)-baseBytes, o.Bytes(m)-baseBound; max(extra, extraBound) > limit {
				t.Errorf("attributes %v, Normals %d: %d more bytes are allocated, and %d more estimated, expected at most %d", hasAttributes, o.Normals, extra, extraBound, limit)
			}
			if count := countDifferences(renderImage(t, m, o), baseImage, 1); count > 0 {
				t.Errorf("attributes %v, Normals %d: %d pixels of flat triangles change, expected 0", hasAttributes, o.Normals, count)
			}
		}
	}
}
