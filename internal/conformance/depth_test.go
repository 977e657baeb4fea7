package conformance

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/shade"
)

import . "github.com/raster/raster/internal/rastertest"

var (
	depthBounds = image.Rect(-7, 3, 76, 73)
	nearPlanes  = []float32{1e-20, 1e-9, 1e-5, 1e-3, 0.1, 100}
)

// newWall returns a square of the given half size that faces an eye at the origin.
func newWall(halfSize, distance float32, c color.RGBA) raster.Object {
	return raster.Object{Mesh: NewMesh(NewRectangle(-halfSize, -halfSize, halfSize, halfSize, -distance, c)...)}
}

// newWallScene returns objects under an oblique View. Their Model is the camera's pose.
func newWallScene(near float32, objects ...raster.Object) *raster.Scene {
	view := mgl32.LookAtV(mgl32.Vec3{30, 20, -10}, mgl32.Vec3{}, mgl32.Vec3{0, 1, 0})
	s := &raster.Scene{View: view, Projection: mgl32.Perspective(0.8, 1, near, 1e4)}
	for _, o := range objects {
		o.Model = view.Inv()
		s.Objects = append(s.Objects, o)
	}
	return s
}

func TestDistantWallsDoNotFight(t *testing.T) {
	for _, near := range nearPlanes {
		for _, halfSize := range []float32{200, 1e7} { // The larger walls are clipped.
			for _, samples := range []int{1, 4} {
				front, back := newWall(halfSize, 300, Red), newWall(1.1*halfSize, 300.03, Blue)
				for _, s := range []*raster.Scene{newWallScene(near, front, back), newWallScene(near, back, front)} {
					if s.Samples = samples; halfSize > 1000 { // Rounding in a rotation would tilt them.
						s.View, s.Objects[0].Model, s.Objects[1].Model = mgl32.Mat4{}, mgl32.Mat4{}, mgl32.Mat4{}
					}
					for _, scene := range []*raster.Scene{s, PrepareScene(s)} {
						m := NewImageIn(depthBounds, Black)
						MustDraw(t, m, scene)
						AssertEqualImages(t, fmt.Sprint("near ", near, ", size ", halfSize), m, NewImageIn(depthBounds, Red))
					}
				}
			}
		}
	}
}

// A line in a wall is visible, and one just behind it is not.
func TestPolygonOffsetWithAnyNearPlane(t *testing.T) {
	for _, near := range nearPlanes {
		for distance, expected := range map[float32]color.RGBA{300: Green, 300.03: Red} {
			line := raster.Object{Width: 200, Mesh: &raster.Mesh{
				Primitive: raster.Lines, Vertices: []raster.Vertex{NewVertex(-190, 7, -distance, Green), NewVertex(170, -3, -distance, Green)},
			}}
			m := NewImageIn(depthBounds, Black)
			MustDraw(t, m, newWallScene(near, line, newWall(200, 300, Red)))
			AssertEqualImages(t, fmt.Sprint("near ", near, ", line at ", distance), m, NewImageIn(depthBounds, expected))
		}
	}
}

func TestPerspectiveDepthHasDocumentedValues(t *testing.T) {
	r := image.Rect(0, 0, 8, 8)
	// Depth is 2 - 2/distance, plus the bias.
	for _, c := range []struct{ distance, bias, expected float32 }{{1, 0, 0}, {2, 0, 1}, {1.6, 0, 0.75}, {1.6, -0.25, 0.5}, {0.999, 0, Inf}, {2.001, 0, Inf}} {
		wall := newWall(9, c.distance, Red)
		wall.DepthBias = c.bias
		s := &raster.Scene{Projection: mgl32.Frustum(-1, 1, -1, 1, 1, 2), Objects: []raster.Object{wall}}
		d, read, measured := Must(raster.NewDepthBuffer(r)), raster.NewPlane(r), raster.NewPlane(r)
		Must(d.Draw(t.Context(), s))
		if err := d.Read(read); err != nil {
			t.Fatal(err)
		}
		actual := map[string]float32{"At": d.At(3, 3), "Read": read.At(3, 3)}
		if c.expected != Inf {
			shader := raster.ShaderFunc(raster.InputDepth, func(f raster.Fragment) mgl32.Vec4 { return mgl32.Vec4{f.Depth} })
			Must(raster.Measure(t.Context(), s, raster.Output{Shader: shader, Planes: []*raster.Plane{measured}}))
			actual["Measure"], actual["Project"] = measured.At(3, 3), Must(s.Projector(r)).Project(mgl32.Vec3{0, 0, -c.distance})[2]+c.bias
			actual["Range"], _ = d.Range()
		}
		for name, z := range actual {
			if z != c.expected && !(mgl32.Abs(z-c.expected) < 2e-7) {
				t.Errorf("%+v: %s gives %v, expected the case's depth", c, name, z)
			}
		}
	}
}

// Draws in pixel coordinates and in perspective alternate, and neither loses precision.
func TestFramebufferMixesProjections(t *testing.T) {
	const tinyZ = 1e-12 // It rounds to the near plane in a perspective draw.
	for _, samples := range []int{1, 4, 16} {
		ForEachISA(func(isa kernel.ISA) {
			m := NewImageIn(depthBounds, Black)
			fb, plane := Must(raster.NewFramebuffer(m, samples)), raster.NewPlane(depthBounds)
			front, back := newWallScene(1e-5, newWall(200, 300, Red)), newWallScene(1e-5, newWall(200, 300.03, Blue))
			for range 2 { // The second iteration reuses the memory.
				fb.Clear(Black)
				MustFill(t, fb, NewRectangle(-99, -99, 99, 99, 2, White)...) // behind the far plane
				MustFill(t, fb, NewRectangle(0, 10, 9, 20, tinyZ, Green)...)
				MustDraw(t, fb, front)
				expected := NewImageIn(depthBounds, Red)
				MustFill(t, expected, NewRectangle(0, 10, 9, 20, 0, Green)...)
				for step, draw := range []func(){
					func() { MustFill(t, fb, NewRectangle(0, 10, 9, 20, 2*tinyZ, Blue)...) },
					func() { MustDraw(t, fb, back) },
					func() { MustDraw(t, fb, NewScene(NewQuad(99, 1.5, Blue))) },
					func() { fb.Depth().TestAndSet(30, 30, 3) },
					func() { MustDraw(t, fb, back) },
				} {
					draw()
					label := fmt.Sprintf("%v, %d samples, step %d", isa, samples, step)
					AssertEqualImages(t, label, m, expected)
					if err := fb.Depth().Read(plane); err != nil || plane.At(4, 15) != tinyZ || fb.Depth().At(4, 15) != tinyZ {
						t.Fatalf("%s: Read gives %v and At %v, expected %v; error %v", label, plane.At(4, 15), fb.Depth().At(4, 15), tinyZ, err)
					}
					if err := fb.Depth().ReadMetricDepth(plane, front); err != nil || mgl32.Abs(plane.At(30, 30)-300) > 0.003 {
						t.Fatalf("%s: metric depth %v, expected 300; error %v", label, plane.At(30, 30), err)
					}
				}
				if z := fb.Depth().At(40, 40); !fb.Depth().TestAndSet(40, 40, z) {
					t.Errorf("TestAndSet = false for the depth %v that At returned, expected true", z)
				}
			}
		})
	}
}

func TestMetricDepthOfFacingPlane(t *testing.T) {
	d, axial, radial := Must(raster.NewDepthBuffer(depthBounds)), raster.NewPlane(depthBounds), raster.NewPlane(depthBounds)
	for _, near := range nearPlanes {
		for _, distance := range []float32{101, 300, 7777} {
			s := newWallScene(near, newWall(distance, distance, Red))
			s.Objects[0].Clip = new(image.Rect(-2, 9, 76, 70))
			ForEachISA(func(isa kernel.ISA) {
				d.Clear()
				Must(d.Draw(t.Context(), s))
				if err := d.ReadMetricDepth(axial, s); err != nil {
					t.Fatal(err)
				}
				if err := d.ReadDistance(radial, s); err != nil {
					t.Fatal(err)
				}
				ForEachPixel(depthBounds, func(x, y int) {
					u := (2*(float64(x-depthBounds.Min.X)+0.5)/float64(depthBounds.Dx()) - 1) * math.Tan(0.4)
					v := (2*(float64(y-depthBounds.Min.Y)+0.5)/float64(depthBounds.Dy()) - 1) * math.Tan(0.4)
					z := float64(distance)
					if !image.Pt(x, y).In(*s.Objects[0].Clip) {
						z = math.Inf(1)
					}
					for plane, expected := range map[*raster.Plane]float64{axial: z, radial: z * math.Sqrt(1+u*u+v*v)} {
						if actual := float64(plane.At(x, y)); actual != expected && !(math.Abs(actual/expected-1) < 1e-5) {
							t.Fatalf("%v, near %v: pixel (%d,%d) is %v, expected %v", isa, near, x, y, actual, expected)
						}
					}
				})
			})
		}
	}
}

func TestReadDistanceAgreesWithProjector(t *testing.T) {
	oblique := mgl32.Frustum(-0.2, 0.9, -0.5, 0.3, 1, 9)
	oblique[2], oblique[4], oblique[6] = 0.1, 0.2, -0.15
	view := mgl32.LookAtV(mgl32.Vec3{1, 2, 4}, mgl32.Vec3{}, mgl32.Vec3{0, 1, 0})
	for name, s := range map[string]*raster.Scene{
		"oblique":      {View: view, Projection: oblique, Viewport: depthBounds.Inset(-20)},
		"scaled":       {View: mgl32.Scale3D(0.5, 0.5, 0.5).Mul4(view), Projection: oblique},
		"combined":     {Projection: oblique.Mul4(view)},
		"orthographic": {View: view, Projection: mgl32.Ortho(-2, 1, -1, 2, -3, 9)},
		"pixels":       {Objects: []raster.Object{NewQuad(40, -3, Red)}},
	} {
		s.Objects = append(s.Objects, raster.Object{Mesh: shapes.NewSphere(12, 6)})
		d, plane, projector := Must(raster.NewDepthBuffer(depthBounds)), raster.NewPlane(depthBounds), Must(s.Projector(depthBounds))
		Must(d.Draw(t.Context(), s))
		if err := d.ReadDistance(plane, s); err != nil {
			t.Fatal(err)
		}
		drawnCount := 0
		ForEachPixel(depthBounds, func(x, y int) {
			actual, expected := plane.At(x, y), projector.Distance(mgl32.Vec3{float32(x) + 0.5, float32(y) + 0.5, d.At(x, y)})
			if actual != expected && !(mgl32.Abs(actual/expected-1) < 1e-5) {
				t.Fatalf("%s: pixel (%d,%d) is %v, expected %v", name, x, y, actual, expected)
			}
			if expected != Inf {
				drawnCount++
			}
		})
		if drawnCount < 100 {
			t.Errorf("%s: %d pixels were drawn, expected at least 100", name, drawnCount)
		}
	}
}

func TestReadMetricDepthRejectsInvalidArguments(t *testing.T) {
	d, plane := Must(raster.NewDepthBuffer(depthBounds)), raster.NewPlane(depthBounds)
	singular := mgl32.Scale3D(1, 0, 1)
	AssertErrorContains(t, d.ReadMetricDepth(plane, nil), "scene is nil")
	AssertErrorContains(t, d.ReadMetricDepth(nil, NewScene()), "Plane is nil")
	AssertErrorContains(t, d.ReadMetricDepth(raster.NewPlane(image.Rect(0, 0, 1, 1)), NewScene()), "Plane.Rect (0,0)-(1,1)")
	AssertErrorContains(t, d.ReadMetricDepth(plane, &raster.Scene{Projection: singular}), "Scene.Projection matrix [1 0")
	AssertErrorContains(t, d.ReadDistance(plane, &raster.Scene{View: singular, Projection: mgl32.Ident4()}), "Scene.View matrix [1 0")
}

// The floors extend behind the eye, so both the near plane and the guard band clip them.
func TestClippedFloorsDoNotFight(t *testing.T) {
	newFloor := func(halfSize, y float32, c color.RGBA) raster.Object {
		o := newWall(halfSize, 0, c)
		o.Model = mgl32.Mat4{0: 1, 6: 1, 9: 1, 13: y, 15: 1}
		return o
	}
	r := image.Rect(0, 0, 64, 64)
	for _, near := range nearPlanes[:5] {
		m := NewImageIn(r, Black)
		MustDraw(t, m, &raster.Scene{
			View: mgl32.HomogRotate3DZ(0.01), Projection: mgl32.Perspective(0.8, 1, near, 1e4),
			Objects: []raster.Object{newFloor(900, -2, Red), newFloor(800, -2.01, Blue)},
		})
		belowHorizon := m.SubImage(image.Rect(0, 34, 64, 64)).(*image.RGBA)
		AssertEqualImages(t, fmt.Sprint("near ", near), belowHorizon, NewImageIn(belowHorizon.Rect, Red))
	}
}

func TestShadowMapWithAnyNearPlane(t *testing.T) {
	for _, near := range nearPlanes {
		shadows := &shade.ShadowMap{Size: 512}
		blocker := newWall(200, 298, Red)
		blocker.Clip = new(image.Rect(0, 0, 256, 512))
		if err := shadows.Draw(t.Context(), newWallScene(near, blocker)); err != nil {
			t.Fatal(err)
		}
		wall, m := newWall(200, 300, Red), NewImage(16, 16, Red)
		wall.Shader = shade.Opaque(shadows.Lit(1).Vec3())
		MustDraw(t, m, newWallScene(near, wall))
		AssertPixel(t, m, 6, 8, Black, 0)
		AssertPixel(t, m, 9, 8, White, 0)
	}
}

// Every fragment that these shaders do not discard is opaque.
func TestDepthOnlyDrawMatchesFramebufferWithDiscards(t *testing.T) {
	white := shade.Opaque(shade.RGB(1, 1, 1))
	isInStripe := shade.Fract(shade.Position.X().Add(shade.Object.Mul(shade.F(0.3)))).Less(shade.F(0.4))
	striped := shade.Discard(isInStripe, white)
	shaders := []raster.Shader{
		white, striped, CustomShader{Shader: striped}, &raster.Phong{Base: striped}, raster.Multiply(nil, striped),
		shade.Discard(isInStripe, shade.Raw(shade.Vec4{})), shade.Discard(shade.Front, nil),
		shade.Discard(shade.Fract(shade.Depth.Mul(shade.F(50))).Less(shade.F(0.5)), white),
	}
	for seed := range IterationCount(6) {
		rng := NewRNG(seed)
		scene := rng.OcclusionScene()
		scene.Samples = 1
		for i := range scene.Objects {
			scene.Objects[i].Shader = shaders[rng.IntBelow(len(shaders))]
		}
		fb := Must(raster.NewFramebuffer(image.NewRGBA(depthBounds), 1))
		MustDraw(t, fb, scene)
		for _, s := range []*raster.Scene{scene, PrepareScene(scene)} {
			depth := Must(raster.NewDepthBuffer(depthBounds))
			Must(depth.Draw(t.Context(), s))
			AssertEqualSlices(t, fmt.Sprint("seed ", seed), readDepthBits(depth), readDepthBits(fb.Depth()))
		}
	}
}
