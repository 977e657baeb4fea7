package raster_test

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

import . "github.com/raster/raster/internal/rastertest"

func TestDepthBufferAlone(t *testing.T) {
	depth := Must(raster.NewDepthBuffer(image.Rect(-10, -10, 100, 100)))
	if near, far := depth.Range(); near != 0 || far != 0 || depth.At(3, 3) != Inf || depth.At(500, 0) != Inf {
		t.Fatalf("a new buffer has the range %v to %v and the depths %v and %v, expected 0 to 0 and +Inf", near, far, depth.At(3, 3), depth.At(500, 0))
	}
	for _, c := range []struct {
		z      float32
		passes bool
	}{{5, true}, {6, false}, {5, true}, {NaN, false}, {2, true}} {
		if depth.TestAndSet(3, 3, c.z) != c.passes {
			t.Errorf("TestAndSet(%v) = %v, expected %v", c.z, !c.passes, c.passes)
		}
	}
	depth.TestAndSet(40, 50, 10)
	depth.TestAndSet(99, 99, 4)
	if near, far := depth.Range(); near != 2 || far != 10 || depth.At(20, 20) != Inf || depth.TestAndSet(100, 0, 0) {
		t.Errorf("the range is %v to %v, expected 2 to 10", near, far)
	}
	ascending, descending := depth.Gray16(2, 10), depth.Gray16(10, 2)
	for p, expected := range map[image.Point]uint16{{3, 3}: 0, {99, 99}: 0x4000, {40, 50}: 0xffff, {-10, 80}: 0xffff, {20, 20}: 0xffff} {
		if a, b := ascending.Gray16At(p.X, p.Y).Y, descending.Gray16At(p.X, p.Y).Y; a != expected || b != 0xffff-expected {
			t.Errorf("%v is %#x, and reversed %#x; expected %#x", p, a, b, expected)
		}
	}
	if depth.Clear(); depth.At(3, 3) != Inf {
		t.Errorf("the depth after Clear is %v, expected +Inf", depth.At(3, 3))
	}
}

// Translucent triangles are drawn without the DepthBuffer's memory while a tile is clear. A
// tile with more than layout.SlotCount triangles may have to start using it partway.
func TestDepthWritesAmongTranslucentObjects(t *testing.T) {
	translucent := raster.Object{Mesh: NewMesh(slices.Repeat(NewRectangle(0, 0, 12, 12, 9, HalfRed), layout.SlotCount)...)}
	nearlyOpaque := NewQuad(8, 2, White)
	nearlyOpaque.Shader = raster.Solid(color.RGBA64{B: 0xfff0, A: 0xfff0})
	mixed := raster.Object{Mesh: NewMesh(slices.Concat(NewRectangle(0, 0, 12, 12, 5, HalfRed), NewRectangle(0, 0, 8, 8, 2, Blue))...)}
	ForEachBackend(t, func(t *testing.T, r raster.Rasterizer) {
		for name, objects := range map[string][]raster.Object{
			"after translucent":  {translucent, NewQuad(8, 2, Blue)},
			"before translucent": {NewQuad(8, 2, Blue), translucent},
			"in its mesh":        {mixed},
			"by rounding":        {nearlyOpaque},
		} {
			m := NewImage(12, 12, Black)
			fb := Must(raster.NewFramebuffer(m, 4))
			MustDrawWith(t, r, fb, NewScene(objects...))
			MustDrawWith(t, r, fb, NewScene(translucent))
			if in, out := fb.Depth().At(4, 4), fb.Depth().At(10, 10); in != 2 || out != Inf {
				t.Errorf("opaque %s: the depths are %v and %v, expected 2 and +Inf", name, in, out)
			}
			AssertPixel(t, m, 4, 4, Blue, 0)
		}
	})
}

func TestDepthIsLinearOnScreen(t *testing.T) {
	// The position's z is w. NDC z is 0 at w = 1 and 0.8 at w = 5.
	projection := mgl32.Mat4{0: 1, 5: 1, 10: 1, 11: 1, 14: -1}
	a, b, c, d := NewVertex(-1, -1, 1, Red), NewVertex(-1, 1, 1, Red), NewVertex(5, 5, 5, Red), NewVertex(5, -5, 5, Red)
	fb := Must(raster.NewFramebuffer(NewImage(9, 9, Black), 1))
	MustDraw(t, fb, &raster.Scene{Projection: projection, Objects: []raster.Object{{Mesh: NewMesh(raster.Triangle{a, b, c}, raster.Triangle{a, c, d})}}})
	if ndc := 2*fb.Depth().At(4, 4) - 1; math.Abs(float64(ndc)-0.4) > 1e-6 {
		t.Errorf("NDC z in the middle is %v, expected 0.4", ndc)
	}
}

func TestFloorThroughTheNearPlane(t *testing.T) {
	floor := NewMesh(raster.Triangle{NewVertex(-1, -1, -3, Red), NewVertex(1, -1, -3, Red), NewVertex(0, -1, 3, Red)})
	m := NewImage(64, 64, Black)
	MustDraw(t, m, &raster.Scene{Projection: mgl32.Perspective(math.Pi/2, 1, 0.1, 10), Objects: []raster.Object{{Mesh: floor}}})
	AssertPixel(t, m, 32, 63, Red, 0)
	AssertPixel(t, m, 32, 30, Black, 0)

	m = NewImage(64, 64, Black) // The far plane, at 2, is at row 48.
	MustDraw(t, m, &raster.Scene{Projection: mgl32.Perspective(math.Pi/2, 1, 0.1, 2), Objects: []raster.Object{{Mesh: floor}}})
	AssertPixel(t, m, 32, 48, Red, 0)
	AssertPixel(t, m, 32, 47, Black, 0)
}

func TestDepthOnlyMatchesColorDraw(t *testing.T) {
	s := NewFeatureScene(1)
	s.Objects = s.Objects[:OpaqueFeatureCount]
	fb := Must(raster.NewFramebuffer(image.NewRGBA(s.Viewport), 1))
	MustDraw(t, fb, s)
	s.Objects[0].Shader = raster.ShaderFunc(0, func(raster.Fragment) mgl32.Vec4 { panic("shaded") })
	depth := Must(raster.NewDepthBuffer(s.Viewport))
	Must(depth.Draw(t.Context(), s))
	if near, far := depth.Range(); near >= far {
		t.Fatalf("the depth range is %v to %v, expected near < far", near, far)
	}
	ForEachPixel(s.Viewport, func(x, y int) {
		if actual, expected := depth.At(x, y), fb.Depth().At(x, y); actual != expected {
			t.Fatalf("at (%d,%d) actual %v, expected %v", x, y, actual, expected)
		}
	})
}

// The buffer has enough tiles to be read on several goroutines, and ends within a block.
func TestRangeAndGray16AgreeWithAt(t *testing.T) {
	s, r := NewFeatureScene(4), image.Rect(-7, 3, 522, 330)
	s.Viewport = r
	fb := Must(raster.NewFramebuffer(image.NewRGBA(r), 4))
	MustDraw(t, fb, s)
	depth := fb.Depth()
	m, minDepth, maxDepth := depth.Gray16(0, 1), Inf, -Inf
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			z := depth.At(x, y)
			if z < Inf {
				minDepth, maxDepth = min(minDepth, z), max(maxDepth, z)
			}
			if actual, expected := m.Gray16At(x, y).Y, uint16(float64(min(z, 1))*0xffff+0.5); actual != expected {
				t.Fatalf("(%d, %d) is %d, expected %d", x, y, actual, expected)
			}
		}
	}
	if near, far := depth.Range(); near != minDepth || far != maxDepth || near >= far {
		t.Errorf("the range is %v to %v, expected %v to %v", near, far, minDepth, maxDepth)
	}
}

func TestDepthBufferOmitsDiscardedFragments(t *testing.T) {
	bounds, isLeft := image.Rect(0, 0, 80, 8), shade.UV.X().Less(shade.F(0.5))
	discardsLeft := shade.Discard(isLeft, raster.Solid(Red))
	leftMask := newRowTexture(color.Transparent, White)
	leftMask.Filter = raster.Nearest
	for name, c := range map[string]struct {
		shader   raster.Shader
		isOpaque bool // where it does not discard
	}{
		"shade.Discard":   {discardsLeft, true},
		"pbr.AlphaMask":   {pbr.Material{ColorMap: pbr.Map{Texture: leftMask}, Alpha: pbr.AlphaMask}.Shader(nil), true},
		"custom":          {CustomShader{Shader: discardsLeft}, true},
		"Phong.Base":      {&raster.Phong{Base: CustomShader{Shader: discardsLeft}}, true},
		"Multiply":        {raster.Multiply(nil, discardsLeft), true},
		"shade.Of":        {shade.Opaque(shade.Of(&raster.Phong{Base: discardsLeft}).RGB()), true},
		"translucent":     {shade.Discard(isLeft, raster.Solid(HalfRed)), false},
		"alpha 0 remains": {shade.Discard(isLeft, raster.Solid(nil)), false},
	} {
		front := raster.Object{Mesh: NewMesh(NewRectangle(0, 0, 80, 8, 1, White)...), Shader: c.shader}
		for _, scene := range []*raster.Scene{NewScene(front, NewQuad(80, 2, Blue)), PrepareScene(NewScene(NewQuad(80, 2, Blue), front))} {
			depth, fb := Must(raster.NewDepthBuffer(bounds)), Must(raster.NewFramebuffer(image.NewRGBA(bounds), 1))
			Must(depth.Draw(t.Context(), scene))
			MustDraw(t, fb, scene)
			z := raster.NewPlane(bounds)
			Must(raster.Measure(t.Context(), scene, raster.Output{Shader: shade.Raw(shade.Position.Z()), Planes: []*raster.Plane{z}}))
			ForEachPixel(bounds, func(x, y int) {
				expected := []float32{2, 1}[x/40]
				if actual := depth.At(x, y); actual != expected {
					t.Fatalf("%s: depth at (%d,%d) = %v, expected %v", name, x, y, actual, expected)
				}
				if c.isOpaque && (fb.Depth().At(x, y) != expected || z.At(x, y) != expected) {
					t.Fatalf("%s: at (%d,%d), the Framebuffer has %v and Measure %v, expected %v", name, x, y, fb.Depth().At(x, y), z.At(x, y), expected)
				}
			})
		}
	}
}

func TestShadowMapOmitsDiscardedFragments(t *testing.T) {
	caster, shadows := NewQuad(64, 1, White), &shade.ShadowMap{Size: 64}
	caster.Shader = &raster.Phong{Base: CustomShader{Shader: shade.Discard(shade.UV.X().Less(shade.F(0.5)), nil)}}
	if err := shadows.Draw(t.Context(), NewScene(caster)); err != nil {
		t.Fatal(err)
	}
	receiver, m := NewQuad(64, 50, White), NewImage(64, 64, Blue)
	receiver.Shader = shade.Opaque(shadows.Lit(0).Vec3())
	MustDraw(t, m, NewScene(receiver))
	AssertPixel(t, m, 16, 32, White, 0)
	AssertPixel(t, m, 48, 32, Black, 0)
}

func TestReadAgreesWithAt(t *testing.T) {
	for seed := range IterationCount(30) {
		rng := NewRNG(seed)
		unit := []int{1, 4}[seed%2] // Half of the sizes are multiples of a block.
		r := image.Rect(0, 0, unit*(1+rng.IntBelow(400/unit)), unit*(1+rng.IntBelow(400/unit))).Add(image.Pt(-77, 13))
		scene := rng.FlatScene(r, 3)
		fb := Must(raster.NewFramebuffer(NewImageIn(r, Black), scene.Samples))
		MustDraw(t, fb, scene)
		ForEachISA(func(isa kernel.ISA) {
			actual := raster.NewPlane(r)
			if err := fb.Depth().Read(actual); err != nil {
				t.Fatal(err)
			}
			ForEachPixel(r, func(x, y int) {
				if expected := fb.Depth().At(x, y); actual.At(x, y) != expected {
					t.Fatalf("seed %d, %v: (%d,%d) is %v, expected %v", seed, isa, x, y, actual.At(x, y), expected)
				}
			})
		})
		if err := fb.Depth().Read(raster.NewPlane(r.Inset(-1))); err == nil {
			t.Fatal("error = nil for a plane with different bounds, expected an error")
		}
	}
}

// A tile that receives depths with and without perspective initializes all its blocks, including
// those outside the buffer's bounds.
func TestReadsWriteOnlyWithinPlane(t *testing.T) {
	const sentinel, padding = -7, 2 * layout.TileSize
	perspective := NewScene(NewQuad(0.5, -2, Red))
	perspective.Projection = mgl32.Frustum(-0.1, 0.1, -0.1, 0.1, 1, 9)
	for _, size := range []image.Point{{8, 8}, {72, 68}, {70, 67}} {
		r := image.Rectangle{Max: size}
		depth := Must(raster.NewDepthBuffer(r))
		Must(depth.Draw(t.Context(), NewScene(NewQuad(99, 0.9, Red))))
		Must(depth.Draw(t.Context(), perspective))
		for name, read := range map[string]func(*raster.Plane) error{
			"Read":         depth.Read,
			"ReadDistance": func(p *raster.Plane) error { return depth.ReadDistance(p, perspective) },
		} {
			for _, stride := range []int{size.X, size.X + padding} {
				parent := slices.Repeat([]float32{sentinel}, stride*size.Y+padding)
				plane := &raster.Plane{Pix: parent[:stride*(size.Y-1)+size.X], Stride: stride, Rect: r}
				Must(0, read(plane))
				for i, actual := range parent {
					p := image.Pt(i%stride, i/stride)
					if !p.In(r) && actual != sentinel {
						t.Fatalf("%s, size %v, stride %d: %v is %v, expected the sentinel %v", name, size, stride, p, actual, sentinel)
					}
					if expected := depth.At(p.X, p.Y); name == "Read" && p.In(r) && actual != expected {
						t.Fatalf("Read, size %v, stride %d: %v is %v, expected %v", size, stride, p, actual, expected)
					}
				}
			}
		}
	}
}
