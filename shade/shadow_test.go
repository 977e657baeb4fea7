package shade_test

import (
	"image"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/shade"
)

// In pixel coordinates, the light's view equals the camera's, except for the map's bounds.
// One map is reused for all cases, which checks that Load leaves no stale depths.
func TestShadowFilterIsATentFilter(t *testing.T) {
	shadows, texels := new(shade.ShadowMap), newNoiseImage(imageSize, imageSize, false)
	multiTileBounds := image.Rect(-45, -100, 62, 50)
	for _, c := range []struct{ bounds, drawn image.Rectangle }{
		{image.Rect(5, 9, 50, 41), image.Rect(0, 0, imageSize, imageSize)},
		{multiTileBounds, image.Rect(0, 0, imageSize, imageSize)},
		{multiTileBounds, image.Rect(21, 30, 40, 45)},
		{image.Rect(-4, -4, 60, 60), image.Rect(0, 0, imageSize, imageSize)},
	} {
		depth := rastertest.Must(raster.NewDepthBuffer(c.bounds))
		for i := range imageSize * imageSize {
			if p := convertIndexToPixel(i); texels.Pix[4*i] < 128 && p.In(c.drawn) {
				depth.TestAndSet(p.X, p.Y, -100)
			}
		}
		if err := shadows.Load(depth, new(raster.Scene)); err != nil {
			t.Fatal(err)
		}
		assertTentFilter(t, shadows, depth)
	}
}

func assertTentFilter(t *testing.T, shadows *shade.ShadowMap, depth *raster.DepthBuffer) {
	t.Helper()
	for _, radius := range []float64{1, 2, 3.3, 7} {
		expected, extent := map[image.Point]mgl32.Vec4{}, int(math.Ceil(radius))-1 // Farther texels have no weight.
		for i := range imageSize * imageSize {
			var lit, all float64
			for j := range (2*extent + 1) * (2*extent + 1) {
				dx, dy := j%(2*extent+1)-extent, j/(2*extent+1)-extent
				weight := max(radius-math.Abs(float64(dx)), 0) * max(radius-math.Abs(float64(dy)), 0)
				all += weight
				if depth.At(i%imageSize+dx, i/imageSize+dy) > 0 {
					lit += weight
				}
			}
			expected[convertIndexToPixel(i)] = mgl32.Vec4{float32(lit / all), 0, 0, 1}
		}
		rastertest.ForEachISA(func(isa kernel.ISA) {
			assertValues(t, isa.String(), evaluateExpression(t, newQuadScene(), shadows.Lit(float32(radius))), expected, 1e-5)
		})
	}
}

// A sphere is above a floor, and the elevation of the light decreases. Surfaces that face
// the light must be fully lit, and the umbra of the sphere fully shadowed.
func TestShadowsNeedNoBias(t *testing.T) {
	floor := raster.Object{Mesh: shapes.NewCube(), Model: mgl32.Translate3D(0, -1.6, 0).Mul4(mgl32.Scale3D(5, 0.1, 5))}
	objects := []raster.Object{{Mesh: shapes.NewSphere(48, 24)}, floor}
	casterBounds := raster.Box{Min: mgl32.Vec3{-5, -2, -5}, Max: mgl32.Vec3{5, 1, 5}}
	scene := &raster.Scene{Objects: objects}
	scene.View, scene.Projection = raster.Camera{From: mgl32.Vec3{0, 3, 1}, Orthographic: true}.Fit(casterBounds, image.Pt(imageSize, imageSize))
	positions, normals := evaluateExpression(t, scene, shade.Position), evaluateExpression(t, scene, shade.Normal)

	shadows := &shade.ShadowMap{Size: 512}
	sharp, soft := shadows.Lit(0), shadows.Lit(5)
	for _, orthographic := range []bool{true, false} {
		for _, height := range []float32{9, 1, 0.45} {
			from, fromLight := mgl32.Vec3{1, height, 0.3}, &raster.Scene{Objects: objects}
			fromLight.View, fromLight.Projection = raster.Camera{From: from, Orthographic: orthographic}.Fit(casterBounds, image.Pt(1, 1))
			if err := shadows.Draw(t.Context(), fromLight); err != nil {
				t.Fatal(err)
			}
			shadowedCount := 0
			for p, lit := range evaluateExpression(t, scene, shade.XY(sharp, soft)) {
				at, toLight := positions[p].Vec3(), from.Normalize()
				if !orthographic {
					toLight = fromLight.View.Inv().Col(3).Vec3().Sub(at).Normalize()
				}
				rayDistance, onFloor := at.Cross(toLight).Len(), at[1] < -1.4 // rayDistance is from the sphere's center to the ray toward the light.
				var expected float32
				switch {
				case onFloor && rayDistance < 0.55:
					expected, shadowedCount = 0, shadowedCount+1
				case normals[p].Vec3().Dot(toLight) > 0.25 && (!onFloor || rayDistance > 1.45):
					expected = 1
				default:
					continue
				}
				if lit[0] != expected || lit[1] != expected {
					t.Fatalf("orthographic %v, height %v: at %v actual %v, expected %v", orthographic, height, at, lit.Vec2(), expected)
				}
			}
			if shadowedCount == 0 && height < 9 {
				t.Errorf("orthographic %v, height %v: 0 shadowed pixels are in view, expected at least 1", orthographic, height)
			}
		}
	}
}

func TestLitAtUsesItsPositionArgument(t *testing.T) {
	depth, shadows := rastertest.Must(raster.NewDepthBuffer(image.Rect(0, 0, imageSize, imageSize))), new(shade.ShadowMap)
	for i := range imageSize * imageSize {
		if p := convertIndexToPixel(i); p.X < 20 {
			depth.TestAndSet(p.X, p.Y, -100)
		}
	}
	if err := shadows.Load(depth, new(raster.Scene)); err != nil {
		t.Fatal(err)
	}
	transposed := shade.XYZ(shade.Position.Y(), shade.Position.X(), shade.F(0))
	assertEqual(t, "the light", newQuadScene(), shadows.LitAt(transposed, shade.Normal, 1), shade.F(20).Less(shade.Pixel.Y()).Float(), 1e-5)
}

func TestDiscardedFragmentsCastNoShadow(t *testing.T) {
	shadows, left := &shade.ShadowMap{Size: imageSize}, shade.Pixel.X().Less(shade.F(20))
	screen := applyShader(newQuadScene(), shade.Discard(left, shade.Opaque(shadows.Lit(0).Vec3())))
	screen.Objects[0].Model = mgl32.Translate3D(0, 0, -100)
	if err := shadows.Draw(t.Context(), screen); err != nil {
		t.Fatal(err)
	}
	assertEqual(t, "the light", newQuadScene(), shadows.Lit(1), left.Float(), 0)

	// The discard is nested, and the remaining fragments have an alpha of 0.
	screen.Objects[0].Shader = raster.Multiply(screen.Objects[0].Shader, raster.Solid(nil))
	if err := shadows.Draw(t.Context(), screen); err != nil {
		t.Fatal(err)
	}
	assertEqual(t, "a nested discard", newQuadScene(), shadows.Lit(1), left.Float(), 0)
}

func TestShadowMapErrors(t *testing.T) {
	m, depth := new(shade.ShadowMap), rastertest.Must(raster.NewDepthBuffer(image.Rect(0, 0, 4, 4)))
	for expected, err := range map[string]error{
		"ShadowMap.Size -1":        (&shade.ShadowMap{Size: -1}).Draw(t.Context(), newQuadScene()),
		"must not be nil":          m.Load(nil, newQuadScene()),
		"size 0×0":                 m.Load(new(raster.DepthBuffer), newQuadScene()),
		"a View but no Projection": m.Load(depth, &raster.Scene{View: mgl32.Ident4()}),
		"toward [0 0 0]":           m.DrawSun(t.Context(), nil, mgl32.Vec3{}, raster.Box{}),
	} {
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual error %v, expected %q", err, expected)
		}
	}
}

// The first map is filled while the second is still empty, and the objects' shader reads both.
func TestDepthOnlyDrawsAcceptEmptyShadowMaps(t *testing.T) {
	type customShader struct{ raster.Shader }
	for name, wrapShader := range map[string]func(raster.Shader) raster.Shader{
		"program": func(s raster.Shader) raster.Shader { return s },
		"custom":  func(s raster.Shader) raster.Shader { return customShader{s} },
	} {
		first, second := &shade.ShadowMap{Size: 8}, &shade.ShadowMap{Size: 8}
		light := first.Lit(0).Mul(second.Lit(0))
		quad := rastertest.NewQuad(8, 0.5, rastertest.White)
		quad.Shader = wrapShader(shade.Discard(light.Less(shade.F(1)), shade.Opaque(light.Vec3())))
		scene := rastertest.NewScene(quad)

		depth := rastertest.Must(raster.NewDepthBuffer(image.Rect(0, 0, 8, 8)))
		if _, err := depth.Draw(t.Context(), scene); err != nil || depth.At(4, 4) != 0.5 {
			t.Errorf("%s: DepthBuffer.Draw gives depth %v and error %v, expected 0.5 and nil", name, depth.At(4, 4), err)
		}
		for i, shadows := range []*shade.ShadowMap{first, second} {
			if err := shadows.Draw(t.Context(), scene); err != nil {
				t.Errorf("%s: ShadowMap.Draw of map %d returned %v, expected nil", name, i, err)
			}
		}
	}
}
