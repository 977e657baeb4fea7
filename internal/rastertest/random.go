package rastertest

import (
	"image"
	"image/color"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
)

// An RNG generates seeded test data that is the same on every architecture.
type RNG struct{ *rand.Rand }

// NewRNG returns the generator for seed.
func NewRNG(seed int) RNG { return RNG{rand.New(rand.NewPCG(uint64(seed), 1))} }

// FloatIn returns a value from lo to hi.
func (rng RNG) FloatIn(lo, hi float32) float32 { return lo + float32((hi-lo)*float32(rng.Float32())) }

// OneIn returns true with probability 1/n.
func (rng RNG) OneIn(n int) bool { return rng.Uint32N(uint32(n)) == 0 }

// IntBelow returns a value in [0, n).
func (rng RNG) IntBelow(n int) int { return int(rng.Uint32N(uint32(n))) }

// Color returns a valid premultiplied color with alpha.
func (rng RNG) Color(alpha uint8) color.RGBA {
	c := func() uint8 { return uint8(rng.IntBelow(int(alpha) + 1)) }
	return color.RGBA{c(), c(), c(), alpha}
}

// Triangle returns a triangle in or near r: tiny, thin, large, or with vertices on samples.
func (rng RNG) Triangle(r image.Rectangle, z float32, c color.RGBA) (t raster.Triangle) {
	size := []float32{0.7, 3, 12, 60, 300, 15000}[rng.IntBelow(6)]
	x, y := rng.FloatIn(float32(r.Min.X), float32(r.Max.X)), rng.FloatIn(float32(r.Min.Y), float32(r.Max.Y))
	grid := []float32{0, 0, 2, 16, 512}[rng.IntBelow(5)]
	for k := range t {
		t[k] = NewVertex(x+rng.FloatIn(-size, size), y+rng.FloatIn(-size, size), z, c)
		if k == 2 && rng.OneIn(4) {
			t[k].Position = t[1].Position.Add(mgl32.Vec3{rng.FloatIn(-1, 1), rng.FloatIn(-1, 1)})
		}
		for axis := 0; axis < 2 && grid != 0; axis++ {
			t[k].Position[axis] = float32(int(t[k].Position[axis]*grid)) / grid
		}
	}
	return t
}

// Texture returns a texture of w×h random texels.
func (rng RNG) Texture(w, h int, opaque bool) *raster.Texture {
	m := image.NewNRGBA(image.Rect(0, 0, w, h))
	rng.FillBytes(m.Pix)
	for i := 3; i < len(m.Pix) && opaque; i += 4 {
		m.Pix[i] = 255
	}
	return Must(raster.NewTexture(m))
}

// TriangleBatch returns from 1 to 4 triangles in or near r, for one call of Fill.
func (rng RNG) TriangleBatch(r image.Rectangle) (list []raster.Triangle) {
	hasEqualDepths, opaque, z := rng.OneIn(2), rng.OneIn(2), -float32(rng.IntBelow(2))
	color := func() color.RGBA {
		if opaque {
			return rng.Color(255)
		}
		return color.RGBA{uint8(rng.IntBelow(256)), 9, 0, []uint8{0, 1, 100, 254, 255}[rng.IntBelow(5)]}
	}
	for range max(rng.IntBelow(9)-4, 1) {
		t, varied := rng.Triangle(r, z, color()), rng.OneIn(2)
		for k := range t {
			if varied {
				t[k].Color = color()
			}
			if !hasEqualDepths {
				t[k].Position[2] = rng.FloatIn(-2, 1)
			}
		}
		list = append(list, t)
	}
	return list
}

// FillBytes sets pix to random bytes.
func (rng RNG) FillBytes(pix []byte) {
	for i := range pix {
		pix[i] = byte(rng.Uint32())
	}
}

// FlatScene returns a scene in r whose triangles have constant color and depth, so that the
// oracle can draw it. Each object has up to triangles of them.
func (rng RNG) FlatScene(r image.Rectangle, triangles int) *raster.Scene {
	s := &raster.Scene{Samples: SampleCounts[rng.IntBelow(5)], Supersample: rng.OneIn(5)}
	depths, options := []int{1, 3, 1000}[rng.IntBelow(3)], rng.OneIn(2)
	for range 1 + rng.IntBelow(6) {
		var list []raster.Triangle
		alphaMode, cutout := rng.IntBelow(3), options && rng.OneIn(4)
		for range 1 + rng.IntBelow(triangles) {
			alpha := uint8(255)
			if alphaMode == 1 || alphaMode == 2 && rng.OneIn(2) {
				alpha = uint8(rng.IntBelow(255))
			}
			if cutout {
				alpha |= 1 // so that no division is a rounding tie
			}
			list = append(list, rng.Triangle(r, float32(rng.IntBelow(depths)-1), rng.Color(alpha)))
		}
		o := raster.Object{Mesh: NewMesh(list...)}
		o.Shader = []raster.Shader{raster.VertexColors, CustomVertexColors, raster.Multiply(nil, raster.Solid(White))}[rng.IntBelow(3)]
		if options {
			o.NoDepthTest, o.NoDepthWrite, o.DepthBias = rng.OneIn(5), rng.OneIn(4), float32(rng.IntBelow(2))
			o.Blend = []raster.Blend{raster.BlendSrc, raster.BlendAdd, raster.BlendMultiply, raster.BlendScreen, 7: raster.BlendOver}[rng.IntBelow(8)]
		}
		if rng.OneIn(4) { // It may be empty, or inverted.
			corner := r.Min.Add(image.Pt(rng.IntBelow(r.Dx()+9)-9, rng.IntBelow(r.Dy()+9)-9))
			o.Clip = &image.Rectangle{Min: corner, Max: corner.Add(image.Pt(rng.IntBelow(99)-9, rng.IntBelow(99)-9))}
		}
		o.Conservative = rng.OneIn(5)
		if cutout {
			o.Cutout = 0.31
		}
		s.Objects = append(s.Objects, o)
	}
	return s
}

// OcclusionScene returns solids that occlude each other, with a background, translucent and
// alpha-tested objects, lines and an overlay. Some solids are duplicated, so that all their
// depths are ties.
func (rng RNG) OcclusionScene() *raster.Scene {
	meshes := []*raster.Mesh{shapes.NewKnot(110, 10), shapes.NewSphere(20, 10), shapes.NewCube()}
	shaders := []raster.Shader{nil, raster.Solid(Green), &raster.Phong{}, &raster.Phong{Base: rng.Texture(8, 8, false)}}
	s := &raster.Scene{Samples: SampleCounts[rng.IntBelow(3)], Projection: mgl32.Perspective(1, 1.5, 0.3, rng.FloatIn(8, 40))}
	if rng.OneIn(4) {
		s.Projection = mgl32.Ortho(-6, 6, -4, 4, 0, 20)
	}
	if rng.OneIn(2) {
		s.Objects = append(s.Objects, raster.Object{Mesh: meshes[1], Shader: raster.Solid(Blue), NoDepthWrite: true, NoDepthTest: rng.OneIn(2)})
	}
	for range 40 {
		size := rng.FloatIn(0.2, 3)
		o := raster.Object{
			Mesh: meshes[rng.IntBelow(3)], Shader: shaders[rng.IntBelow(4)], Cull: raster.Cull(rng.IntBelow(2)), Cutout: float32(rng.IntBelow(2)) / 2,
			Model: ScaleTranslate(size, size*float32(2*rng.IntBelow(2)-1), size, rng.FloatIn(-9, 9), rng.FloatIn(-4, 4), rng.FloatIn(-20, 2)),
		}
		switch rng.IntBelow(60) {
		case 0:
			o.Mesh = &raster.Mesh{Vertices: o.Mesh.Vertices[:24], Primitive: raster.Lines}
		case 1:
			o.Wireframe, o.Width = true, 3
		case 2:
			o.NoDepthTest = true
		case 5:
			o.Conservative = true
		case 3, 4:
			o.DepthBias, o.Clip = -0.05, &image.Rectangle{Max: image.Pt(rng.IntBelow(200), rng.IntBelow(200))}
		}
		s.Objects = append(s.Objects, o)
		if rng.OneIn(4) {
			o.Shader = raster.Solid(rng.Color([]uint8{255, 128}[rng.IntBelow(2)]))
			s.Objects = append(s.Objects, o)
		}
	}
	return s
}

// SceneOfKind returns a FlatScene for the kinds 0 and 3, and an OcclusionScene for 1 and 2.
// The meshes of the kinds 2 and 3 are prepared.
func (rng RNG) SceneOfKind(kind int, r image.Rectangle, triangles int) (s *raster.Scene) {
	if kind == 1 || kind == 2 {
		s = rng.OcclusionScene()
	} else {
		s = rng.FlatScene(r, triangles)
	}
	if kind >= 2 {
		return PrepareScene(s)
	}
	return s
}

// JitteredGrid returns a mesh that tiles the plane from -2 to n*cell-2 on each axis.
func (rng RNG) JitteredGrid(n int, cell float32, c color.RGBA) *raster.Mesh {
	m := new(raster.Mesh)
	for y := range n + 1 {
		for x := range n + 1 {
			jitter := func(i int) float32 { return float32((float32(i)+rng.FloatIn(-0.2, 0.2))*cell) - 2 }
			m.Vertices = append(m.Vertices, NewVertex(jitter(x), jitter(y), 0, c))
			if i, below := uint32(y*(n+1)+x), uint32(n+1); x < n && y < n {
				m.Indices = append(m.Indices, i, i+below, i+1, i+1, i+below, i+below+1)
			}
		}
	}
	return m
}

// NRGBAImage returns an image of random pixels.
func (rng RNG) NRGBAImage(r image.Rectangle, opaque bool) *image.NRGBA {
	m := image.NewNRGBA(r)
	for i := range m.Pix {
		m.Pix[i] = byte(rng.IntBelow(256))
		if opaque && i%4 == 3 {
			m.Pix[i] = 255
		}
	}
	return m
}
