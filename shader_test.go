package raster_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/shade"
)

import . "github.com/raster/raster/internal/rastertest"

// recordFragments draws s with a shader on every object that records its fragments.
func recordFragments(t *testing.T, fb *raster.Framebuffer, s *raster.Scene, alpha float32) (all []raster.Fragment) {
	var mu sync.Mutex
	for i := range s.Objects {
		s.Objects[i].Shader = raster.ShaderFunc(AllInputs, func(f raster.Fragment) mgl32.Vec4 {
			mu.Lock()
			defer mu.Unlock()
			all = append(all, f)
			return mgl32.Vec4{0, 0, 0, alpha}
		})
	}
	MustDraw(t, fb, s)
	return all
}

func TestInputsOfAClippedTriangle(t *testing.T) {
	tri := raster.Triangle{
		{Position: mgl32.Vec3{-2, -1, -6}, Normal: mgl32.Vec3{0, 1, 0}, UV: mgl32.Vec2{0, 3}, Color: Red},
		{Position: mgl32.Vec3{0, -1, 3}, Normal: mgl32.Vec3{1, 1, 0}, UV: mgl32.Vec2{1, 0}, Color: Green},
		{Position: mgl32.Vec3{3, -0.5, -4}, Normal: mgl32.Vec3{0, 1, 1}, UV: mgl32.Vec2{-2, 1}, Color: Blue},
	}
	for _, front := range []bool{true, false} {
		s := &raster.Scene{Projection: mgl32.Perspective(1.5, 1, 0.1, 5), Objects: []raster.Object{
			{}, {Mesh: NewMesh(raster.Triangle{}, tri), Model: mgl32.Translate3D(0, 0.25, 0)},
		}}
		fb := Must(raster.NewFramebuffer(image.NewRGBA(image.Rect(-30, 10, 60, 100)), 1))
		p, fragments := Must(s.Projector(fb.Bounds())), recordFragments(t, fb, s, 1)
		if len(fragments) < 1000 {
			t.Fatalf("only %d fragments, expected at least 1000", len(fragments))
		}
		for _, f := range fragments {
			var expected raster.Fragment
			for k, w := range f.Barycentric {
				v := tri[k]
				expected.Position, expected.Normal = expected.Position.Add(v.Position.Mul(w)), expected.Normal.Add(v.Normal.Mul(w))
				expected.UV = expected.UV.Add(v.UV.Mul(w))
				expected.Color = expected.Color.Add(mgl32.Vec4{float32(v.Color.R), float32(v.Color.G), float32(v.Color.B), 255}.Mul(w / 255))
			}
			if expected.Position[1] += 0.25; !front {
				expected.Normal = expected.Normal.Mul(-1)
			}
			deviation := f.Position.Sub(expected.Position).Len() + f.Normal.Sub(expected.Normal.Normalize()).Len() + f.UV.Sub(expected.UV).Len() + f.Color.Sub(expected.Color).Len()
			pixelError := p.Project(f.Position).Sub(mgl32.Vec3{float32(f.X) + 0.5, float32(f.Y) + 0.5, f.Depth}).Len()
			// A clipped corner's color has 16 bits.
			if !(deviation < 3e-5 && pixelError < 0.02) || f.Object != 1 || f.Triangle != 1 || f.Front != front || f.Depth != fb.Depth().At(f.X, f.Y) {
				t.Fatalf("%+v has an attribute error of %v and a position error of %v pixels, expected under 3e-5 and 0.02, object 1, triangle 1, Front %v and the depth %v", f, deviation, pixelError, front, fb.Depth().At(f.X, f.Y))
			}
		}
		tri[0], tri[1] = tri[1], tri[0]
	}
}

func TestShadedOncePerPixel(t *testing.T) {
	for _, supersample := range []bool{false, true} {
		s := &raster.Scene{Supersample: supersample, Objects: []raster.Object{NewQuad(8, 0, Red), NewQuad(8, 1, Red)}}
		seen := map[[4]int]int{}
		fragments := recordFragments(t, Must(raster.NewFramebuffer(NewImage(8, 8, Black), 4)), s, 0.5)
		for _, f := range fragments {
			if seen[[4]int{f.Object, f.Triangle, f.X, f.Y}]++; !supersample && f.X != f.Y && math.Abs(float64(f.Position[0])-float64(f.X)-0.5) > 1e-5 {
				t.Fatalf("a fully covered pixel has the fragment %+v, expected its Position at the pixel's center", f)
			}
		}
		if expected := map[bool]int{false: len(seen), true: 2 * 64 * 4}[supersample]; len(fragments) != expected || len(seen) != 2*(64+8) {
			t.Errorf("%d fragments at %d positions, expected %d", len(fragments), len(seen), expected)
		}
	}
}

func TestEdgePixelIsShadedAtFirstCoveredSample(t *testing.T) {
	right := raster.Triangle{NewVertex(0.5, -9, 0, Red), NewVertex(0.5, 9, 0, Red), NewVertex(9, 0, 0, Red)}
	actual := recordFragments(t, Must(raster.NewFramebuffer(NewImage(1, 1, Black), 4)), NewScene(raster.Object{Mesh: NewMesh(right)}), 1)
	if len(actual) != 1 || actual[0].Position.Sub(mgl32.Vec3{14.0 / 16, 6.0 / 16}).Len() > 1e-5 {
		t.Errorf("fragments = %+v, expected one at (14/16, 6/16)", actual)
	}
}

// stripeShader discards odd columns, and requests only InputPixel.
type stripeShader struct{ t *testing.T }

func (stripeShader) Inputs() raster.Inputs { return raster.InputPixel }

func (s stripeShader) Shade(f *raster.Fragments) {
	if f.Depth != nil || f.UV[0] != nil || f.Normal[0] != nil || f.Len > raster.MaxFragments || len(f.X) != f.Len || f.Color[3][0] != 0 {
		s.t.Errorf("the batch is %+v, expected only InputPixel, zero colors and at most MaxFragments", f)
	}
	for i, x := range f.X {
		if f.Color[0][i], f.Color[1][i], f.Color[2][i], f.Color[3][i] = 7, NaN, -1, 1; x%2 == 1 {
			f.Discard(i)
		}
	}
}

func TestDiscard(t *testing.T) {
	for _, blend := range []raster.Blend{raster.BlendOver, raster.BlendSrc, raster.BlendAdd} {
		m, o := NewImage(40, 40, Black), NewQuad(40, 0, White)
		o.Shader, o.Blend = stripeShader{t}, blend
		fb := Must(raster.NewFramebuffer(m, 2))
		MustDraw(t, fb, NewScene(o))
		ForEachPixel(m.Rect, func(x, y int) {
			AssertPixel(t, m, x, y, []color.RGBA{Red, Black}[x%2], 0)
			if z := fb.Depth().At(x, y); (z == 0) != (x%2 == 0 && blend != raster.BlendAdd) {
				t.Fatalf("blend %d: the depth at (%d,%d) is %v, expected 0 only in even columns and without BlendAdd", blend, x, y, z)
			}
		})
	}
}

func TestPhongFollowsItsFormula(t *testing.T) {
	eye, base := mgl32.Vec3{0.5, 1, 4}, mgl32.Vec4{0.6, 0.4, 0.2, 0.8}
	lights := []raster.Light{{Toward: mgl32.Vec3{4, 7, 6}}, {Color: color.RGBA{0, 102, 102, 255}}}
	for _, shininess := range []float32{0, 0.5, 7.5, 500} {
		s := &raster.Scene{View: mgl32.LookAtV(eye, mgl32.Vec3{}, mgl32.Vec3{0, 1, 0}), Projection: mgl32.Perspective(0.6, 1, 1, 9)}
		s.Objects = []raster.Object{{Mesh: shapes.NewSphere(24, 12), Cull: raster.CullBack}}
		m := image.NewRGBA64(image.Rect(0, 0, 64, 64))
		fragments := recordFragments(t, Must(raster.NewFramebuffer(m, 1)), s, 0)
		s.Objects[0].Shader = &raster.Phong{Base: raster.Solid(color.RGBA{153, 102, 51, 204}), Lights: lights, Specular: 0.5, Shininess: shininess}
		MustDraw(t, m, s)
		if shininess == 0 {
			shininess = 32
		}
		for _, f := range fragments {
			toEye, expected := eye.Sub(f.Position).Normalize(), base.Vec3().Mul(0.2)
			for i, l := range []mgl32.Vec3{lights[0].Toward.Normalize(), toEye} {
				specular := 0.5 * base[3] * float32(math.Pow(float64(max(f.Normal.Dot(l.Add(toEye).Normalize()), 0)), float64(shininess)))
				for k, tint := range [][3]float32{{1, 1, 1}, {0, 0.4, 0.4}}[i] {
					if f.Normal.Dot(l) > 0 {
						expected[k] = min(expected[k]+tint*(base[k]*0.8*f.Normal.Dot(l)+specular), base[3])
					}
				}
			}
			c := m.RGBA64At(f.X, f.Y)
			if actual := (mgl32.Vec3{float32(c.R), float32(c.G), float32(c.B)}).Mul(1.0 / 0xffff); !(actual.Sub(expected).Len() < 3e-4) || c.A != 204*257 {
				t.Fatalf("shininess %v at (%d,%d): actual %v, expected %v", shininess, f.X, f.Y, actual, expected)
			}
		}
	}
}

func TestNormalsUnderAnyModel(t *testing.T) {
	render := func(mesh *raster.Mesh, model mgl32.Mat4, size float32) *image.RGBA {
		m := NewImage(64, 64, Black)
		MustDraw(t, m, &raster.Scene{Projection: mgl32.Ortho(-size, size, -size, size, -size, size), Objects: []raster.Object{{
			Mesh: mesh, Model: model, Cull: raster.CullBack, Shader: &raster.Phong{Lights: []raster.Light{{Toward: mgl32.Vec3{1, 2, 2}}}},
		}}})
		return m
	}
	for _, flat := range []bool{false, true} {
		ball, scaled := shapes.NewSphere(16, 8), shapes.NewSphere(16, 8)
		for i := range ball.Vertices {
			v := &scaled.Vertices[i]
			if v.Position[1], v.Normal[1] = v.Position[1]/2, v.Normal[1]*2; flat {
				v.Normal, ball.Vertices[i].Normal = mgl32.Vec3{}, mgl32.Vec3{}
			}
		}
		expected := render(scaled, mgl32.Mat4{}, 1.1)
		if c := expected.RGBAAt(40, 26); c.R < 150 {
			t.Fatalf("the lit pixel is %v, expected a red of at least 150", c)
		}
		for _, s := range []float32{1, -1, 1e-7, -1e-15, 1e15} {
			size := max(s, -s)
			// A mirror image of the ball has its quads split along the other diagonal.
			if n, p := CountDifferences(render(ball, mgl32.Scale3D(s, size/2, size), 1.1*size), expected, 6); n > 4 {
				t.Errorf("flat %v, scale %v: %d pixels differ, such as %v, expected at most 4", flat, s, n, p)
			}
		}
	}
}

func TestFrontAndBackFacesAreLit(t *testing.T) {
	for name, projection := range map[string]mgl32.Mat4{
		"pixels": {}, "upright": mgl32.Ortho(0, 4, 0, 4, -1, 1), "flipped": mgl32.Ortho(0, 4, 4, 0, -1, 1),
	} {
		q := NewRectangle(0, 0, 4, 4, 0, Red)
		q[1][0], q[1][1] = q[1][1], q[1][0]
		m := NewImage(4, 4, Black)
		MustDraw(t, m, &raster.Scene{Projection: projection, Objects: []raster.Object{{Mesh: NewMesh(q...), Shader: &raster.Phong{}}}})
		AssertEqualImages(t, name, m, NewImage(4, 4, color.Gray{204}))
	}
}

func TestUVPrecisionOfLargeClippedFloor(t *testing.T) {
	const size = 1e4
	floor := NewMesh(NewRectangle(-size, -size, size, size, 0, White)...)
	for i := range floor.Vertices {
		v := &floor.Vertices[i]
		v.Position, v.UV = mgl32.Vec3{v.Position[0], -1.7, v.Position[1]}, v.Position.Vec2()
	}
	s := &raster.Scene{Projection: mgl32.Perspective(1, 1.5, 0.1, 2*size), Viewport: image.Rect(0, 0, 1080, 720), Objects: []raster.Object{{Mesh: floor}}}
	p := Must(s.Projector(s.Viewport))
	for _, f := range recordFragments(t, Must(raster.NewFramebuffer(image.NewRGBA(image.Rect(0, 715, 1080, 720)), 1)), s, 1) {
		if deviation := p.Project(mgl32.Vec3{f.UV[0], -1.7, f.UV[1]}).Vec2().Sub(mgl32.Vec2{float32(f.X) + 0.5, float32(f.Y) + 0.5}).Len(); !(deviation < 0.4) {
			t.Fatalf("the UV at (%d,%d) is %v pixels off, expected under 0.4", f.X, f.Y, deviation)
		}
	}
}

func TestColorlessMeshUsesDefaultShader(t *testing.T) {
	colorless := NewQuad(8, 0, color.RGBA{})
	m := NewImage(8, 8, Black)
	MustDraw(t, m, NewScene(colorless, colorless))
	AssertAllPixels(t, m, color.RGBA{204, 204, 204, 255})

	colorless.Shader = raster.VertexColors
	m = NewImage(8, 8, Red)
	MustDraw(t, m, NewScene(colorless))
	MustFill(t, m, NewRectangle(0, 0, 8, 8, 0, color.RGBA{})...)
	AssertAllPixels(t, m, Red)

	colorless.Shader, colorless.Blend = nil, raster.BlendSrc
	MustDraw(t, m, NewScene(colorless))
	AssertAllPixels(t, m, color.RGBA{})
}

func discardAll(f *raster.Fragments) {
	for i := range f.Len {
		f.Discard(i)
	}
}

type (
	// These embed an opaque built-in shader, and are not opaque themselves.
	discardingPhong struct{ *raster.Phong }
	clearedTexture  struct{ raster.Texture }
	nestedEmbedding struct{ discardingPhong }

	// These declare an Opaque method.
	declaredOpaque struct {
		raster.Shader
		modify func(*raster.Fragments)
	}
	declaredOpaquePhong struct{ discardingPhong }
)

func (s discardingPhong) Shade(f *raster.Fragments) { s.Phong.Shade(f); discardAll(f) }
func (s *clearedTexture) Shade(f *raster.Fragments) { s.Texture.Shade(f); clear(f.Color[3]) }
func (s declaredOpaque) Shade(f *raster.Fragments)  { s.Shader.Shade(f); s.modify(f) }
func (declaredOpaque) Opaque() bool                 { return true }
func (declaredOpaquePhong) Opaque() bool            { return true }

func TestEmbeddingDoesNotInheritOpacity(t *testing.T) {
	phong := discardingPhong{&raster.Phong{}}
	for i, shader := range []raster.Shader{
		phong, &phong, nestedEmbedding{phong}, &clearedTexture{*newRowTexture(Blue)}, &raster.Phong{Base: phong}, raster.Multiply(phong, nil),
	} {
		o, m := NewQuad(8, 0, White), NewImage(8, 8, Red)
		o.Shader = shader
		MustDraw(t, m, NewScene(o))
		AssertEqualImages(t, fmt.Sprint("shader ", i), m, NewImage(8, 8, Red))
	}
}

func TestFalseOpaqueDeclarationIsAnError(t *testing.T) {
	lowersAlpha := declaredOpaque{raster.Solid(Blue), func(f *raster.Fragments) { f.Color[3][f.Len-1] = 0.99 }}
	embeds := declaredOpaquePhong{discardingPhong{&raster.Phong{}}}
	for _, shader := range []raster.Shader{declaredOpaque{raster.Solid(Blue), discardAll}, lowersAlpha, &raster.Phong{Base: lowersAlpha}, embeds, &embeds} {
		for _, onTop := range []bool{false, true} {
			o := NewQuad(7, 0, White)
			o.Shader, o.NoDepthTest = shader, onTop
			ForEachISA(func(kernel.ISA) {
				_, err := raster.Draw(t.Context(), NewImage(8, 8, Red), NewScene(raster.Object{}, o))
				AssertErrorContains(t, err, "object 1: its shader's Opaque")
			})
		}
	}
	o, m := NewQuad(8, 0, White), NewImage(8, 8, Red)
	o.Shader = declaredOpaque{raster.Solid(Blue), func(*raster.Fragments) {}}
	MustDraw(t, m, NewScene(o))
	AssertAllPixels(t, m, Blue)
}

// A triangle with equal attributes at its vertices is shaded once, unless its shader is
// custom.
func TestConstantShadingMatchesPerPixelShading(t *testing.T) {
	r := image.Rect(0, 0, 150, 90)
	for seed := range IterationCount(60) {
		rng := NewRNG(seed)
		s, texture := rng.FlatScene(r, 12), rng.Texture(8, 8, false)
		texture.Filter = []raster.Filter{raster.Nearest, raster.Bilinear, raster.Trilinear}[rng.IntBelow(3)]
		for _, o := range s.Objects {
			for corners := range slices.Chunk(o.Mesh.Vertices, 3) {
				uv := mgl32.Vec2{rng.FloatIn(-1, 2), rng.FloatIn(-1, 2)}
				corners[0].UV, corners[1].UV, corners[2].UV = uv, uv, uv
				if rng.OneIn(3) {
					corners[rng.IntBelow(3)].UV[rng.IntBelow(2)] += 0.5
				} else if rng.OneIn(4) {
					corners[rng.IntBelow(3)].Color = rng.Color(200)
				}
			}
		}
		for i := range s.Objects {
			s.Objects[i].Shader = raster.Multiply(texture, nil)
		}
		actual, expected := NewImageIn(r, Blue), NewImageIn(r, Blue)
		MustDraw(t, actual, s)
		// In a subimage of 10 blocks, no triangle is large enough for constant shading.
		ForEachPixel(image.Rect(0, 0, 8, 12), func(x, y int) { MustDraw(t, SubImage(expected, image.Rect(20*x, 8*y, 20*x+20, 8*y+8)), s) })
		AssertEqualImages(t, fmt.Sprint("seed ", seed), actual, expected)
	}
}

func TestIsOpaque(t *testing.T) {
	for name, c := range map[string]struct {
		shader   raster.Shader
		expected bool
	}{
		"nil":                 {nil, false},
		"VertexColors":        {raster.VertexColors, false},
		"opaque Solid":        {raster.Solid(Red), true},
		"translucent Solid":   {raster.Solid(HalfRed), false},
		"Phong":               {&raster.Phong{}, true},
		"invalid Phong":       {&raster.Phong{Shininess: -1}, false},
		"translucent Base":    {&raster.Phong{Base: newRowTexture(HalfRed)}, false},
		"Multiply":            {raster.Multiply(newRowTexture(Red), raster.Solid(Red)), true},
		"embedded Phong":      {discardingPhong{&raster.Phong{}}, false},
		"embedded Texture":    {&clearedTexture{*newRowTexture(Red)}, false},
		"embedded expression": {CustomShader{Shader: shade.Opaque(shade.Normal)}, false},
		"declared":            {declaredOpaquePhong{discardingPhong{&raster.Phong{}}}, true},
	} {
		if actual := raster.IsOpaque(c.shader); actual != c.expected {
			t.Errorf("%s: IsOpaque = %v, expected %v", name, actual, c.expected)
		}
	}
}

// A callbackShader is white, and calls onShade for each batch.
type callbackShader struct{ onShade func() }

func (callbackShader) Inputs() raster.Inputs     { return raster.InputColor }
func (s callbackShader) Shade(*raster.Fragments) { s.onShade() }

// Each level reaches the previous one by two paths, so there are 2²⁸ paths to the leaf.
func TestShaderGraphWithExponentiallyManyPaths(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var shader raster.Shader = callbackShader{cancel}
	for range 28 {
		shader = raster.Multiply(shader, &raster.Phong{Base: shader})
	}
	if actual, expected := shader.Inputs(), raster.InputColor|raster.InputNormal; actual != expected {
		t.Errorf("Inputs = %#x, expected %#x", actual, expected)
	}
	o := NewQuad(4, 0, White)
	o.Shader = shader
	if _, err := raster.Draw(ctx, NewImage(4, 4, Black), NewScene(o)); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, expected context.Canceled", err)
	}
}

func TestSquaredShaderRunsOnce(t *testing.T) {
	callCount := 0
	shader := raster.Multiply(callbackShader{func() { callCount++ }}, raster.Solid(color.RGBA{255, 254, 0, 255}))
	for range 6 {
		shader = raster.Multiply(shader, shader)
	}
	o, m := NewQuad(4, 0, White), NewImage(4, 4, Blue)
	o.Shader = shader
	MustDraw(t, m, NewScene(o))
	AssertAllPixels(t, m, color.RGBA{255, 198, 0, 255}) // 255 × (254/255)⁶⁴
	if callCount != 1 {
		t.Errorf("callCount = %d, expected 1", callCount)
	}
}

// A countingShader wraps a shader, and counts the calls of both of its methods.
type countingShader struct {
	inner     raster.Shader
	callCount *int
}

func (s countingShader) Inputs() raster.Inputs     { *s.callCount++; return s.inner.Inputs() }
func (s countingShader) Shade(f *raster.Fragments) { *s.callCount++; s.inner.Shade(f) }

func TestSquaredCustomShaderRunsOnce(t *testing.T) {
	const levelCount = 10
	callCount, shader := 0, raster.Solid(White)
	for range levelCount {
		custom := countingShader{shader, &callCount}
		shader = raster.Multiply(custom, custom)
	}
	o, m := NewQuad(4, 0, White), NewImage(4, 4, Blue)
	o.Shader = shader
	MustDraw(t, m, NewScene(o))
	AssertAllPixels(t, m, White)
	if callCount != 2*levelCount {
		t.Errorf("callCount = %d, expected %d", callCount, 2*levelCount)
	}
}

func TestOpaqueFuncRunsOnlyOnVisibleFragments(t *testing.T) {
	calls := 0
	shader := raster.OpaqueFunc(0, func(raster.Fragment) mgl32.Vec3 {
		calls++
		return mgl32.Vec3{1, 0, 0}
	})
	far, near, m := NewQuad(8, 2, White), NewQuad(8, 1, White), NewImage(8, 8, Black)
	far.Shader, near.Shader = shader, shader
	MustDraw(t, m, &raster.Scene{Objects: []raster.Object{far, near}, Workers: 1})
	AssertAllPixels(t, m, Red)
	if calls != 64 {
		t.Errorf("%d calls for 64 pixels, expected 64", calls)
	}
}
