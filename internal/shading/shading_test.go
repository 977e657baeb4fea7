package shading

import (
	"errors"
	"image"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/texture"
)

// A fixture is a Stage with one batch, in which fragment i is at pixel (i, 1) of the tile
// and belongs to triangle i%2.
type fixture struct {
	*Stage
	fragments layout.Fragments
	result    layout.ColorRows
	onCall    func(callee *expr.Callee, dst, in *layout.ColorRows)
}

const fragmentCount = 19 // not a multiple of any vector width

func newFixture() *fixture {
	f, view := &fixture{Stage: NewStage()}, new(geometry.View)
	view.SetPixels(image.Rect(0, 0, 1000, 1000))
	f.Begin(view)
	f.BeginTile(image.Pt(100, 200))
	for i := range fragmentCount {
		f.fragments.Position[i] = layout.MakeXY(i*layout.Subpixels+layout.Subpixels/2, layout.Subpixels*3/2)
	}
	b := f.Interpolate(&f.fragments, 0, fragmentCount, layout.Interpolation{})
	b.Tile, b.Geometry = f, &geometry.Object{Vertices: make([]float32, 4*4), Stride: 4, Indices: []uint32{0, 1, 2, 3, 2, 1}}
	return f
}

func (*fixture) Depths(dst []float32) {
	for i := range dst {
		dst[i] = float32(i) / 32
	}
}

func (*fixture) Primitives(dst []int32) {
	for i := range dst {
		dst[i] = int32(i % 2)
	}
}

func (f *fixture) Call(callee *expr.Callee, dst, in *layout.ColorRows) { f.onCall(callee, dst, in) }

func (f *fixture) runProgram(t *testing.T, p *expr.Program) {
	t.Helper()
	if err := f.batch.Run(p, &f.result, f.batch.Color, f); err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) assertResult(t *testing.T, expected func(i int) mgl32.Vec4) {
	t.Helper()
	for i := range fragmentCount {
		if actual := (mgl32.Vec4{f.result[0][i], f.result[1][i], f.result[2][i], f.result[3][i]}); actual.Sub(expected(i)).Len() > 1e-5 {
			t.Fatalf("fragment %d: actual %v, expected %v", i, actual, expected(i))
		}
	}
}

func compileResult(t *testing.T, r expr.Result) *expr.Program {
	t.Helper()
	p, err := expr.Compile(r)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func compileColor(t *testing.T, channels ...*expr.Node) *expr.Program {
	t.Helper()
	var r expr.Result
	copy(r.Color[:], channels)
	return compileResult(t, r)
}

func newCall(callee *expr.Callee) [4]*expr.Node {
	return expr.NewFetch(expr.Call, 0, expr.Source{Callee: callee})
}

func TestDerivedInputs(t *testing.T) {
	f := newFixture()
	f.runProgram(t, compileColor(t, expr.Pixel.Node(0), expr.Pixel.Node(1), expr.Depth.Node(0), expr.Triangle.Node(0)))
	f.assertResult(t, func(i int) mgl32.Vec4 { return mgl32.Vec4{100.5 + float32(i), 201.5, float32(i) / 32, float32(i % 2)} })

	var x, y [fragmentCount]int32
	if f.batch.Pixels(x[:], y[:]); x[5] != 105 || y[5] != 201 {
		t.Errorf("actual pixel (%d, %d), expected (105, 201)", x[5], y[5])
	}
}

func TestResultMayAliasVertexColors(t *testing.T) {
	f := newFixture()
	f.batch.Fill(&f.result, &[4]float32{1, 2, 3, 4})
	rotation := compileColor(t, expr.Color.Node(1), expr.Color.Node(2), expr.Color.Node(3), expr.Color.Node(0))
	if err := f.batch.Run(rotation, &f.result, &f.result, f); err != nil {
		t.Fatal(err)
	}
	f.assertResult(t, func(int) mgl32.Vec4 { return mgl32.Vec4{2, 3, 4, 1} })
}

func TestUniformsAreReloadedForEachObjectAndArguments(t *testing.T) {
	f := newFixture()
	template := expr.NewTemplate(func() expr.Result {
		root := expr.ApplyOp(expr.Sqrt, &expr.Node{Op: expr.Parameter})
		return expr.Result{Color: [4]*expr.Node{root, expr.Model.Node(12), expr.Model.Node(0)}}
	})
	for _, value := range []float32{3, 5} {
		p, err := template.Instantiate(expr.Arguments{Constants: []float32{value * value}})
		if err != nil {
			t.Fatal(err)
		}
		for translation, model := range []mgl32.Mat4{{}, mgl32.Translate3D(1, 0, 0)} {
			f.batch.Geometry = &geometry.Object{Stride: 4, Model: model}
			f.runProgram(t, &p)
			f.assertResult(t, func(int) mgl32.Vec4 { return mgl32.Vec4{value, float32(translation), 1} })
		}
	}
}

func TestNestedResultsAreMemoizedWithinOneRun(t *testing.T) {
	f, leaf, left, right := newFixture(), &expr.Callee{Shader: "leaf"}, &expr.Callee{Shader: "left"}, &expr.Callee{Shader: "right"}
	shared, outer := compileColor(t, newCall(leaf)[0]), compileColor(t, newCall(left)[0], newCall(right)[0])
	var leafCount float32
	f.onCall = func(callee *expr.Callee, dst, in *layout.ColorRows) {
		if callee == leaf {
			leafCount++
			f.batch.Fill(dst, &[4]float32{leafCount})
		} else if err := f.batch.Run(shared, dst, in, f); err != nil {
			t.Error(err)
		}
	}
	for _, expected := range []float32{1, 2} {
		f.runProgram(t, outer)
		f.assertResult(t, func(int) mgl32.Vec4 { return mgl32.Vec4{expected, expected} })
	}
}

func TestEndResetsCallsAfterPanic(t *testing.T) {
	f := newFixture()
	f.onCall = func(*expr.Callee, *layout.ColorRows, *layout.ColorRows) { panic("custom shader") }
	defer func() {
		if recover() == nil {
			t.Fatal("recovered nil, expected the shader's panic")
		}
		f.End()
		if b := &f.batch; b.callDepth != 0 || b.scope != (callScope{}) || b.interpreters[0].program != nil {
			t.Errorf("actual call depth %d, scope %v and program %p, expected zero values", b.callDepth, b.scope, b.interpreters[0].program)
		}
	}()
	f.runProgram(t, compileColor(t, newCall(&expr.Callee{Shader: "panics"})[0]))
}

func TestPackClassifiesAndClearsDiscards(t *testing.T) {
	f, packing := newFixture(), NewPacking(false)
	packing.Classify = layout.MakeFlag(true)
	f.batch.Fill(&f.result, &[4]float32{0, 0, 0, 1})
	copy(f.result[3][:], []float32{0.4 / 255, 0.6 / 255, 254.4 / 255, 254.6 / 255})
	f.batch.Discard(4)
	f.Pack(&f.fragments, 0, &f.result, packing)
	expected := [...]layout.Class{layout.Dropped, layout.Blended, layout.Blended, layout.Opaque, layout.Dropped, layout.Opaque}
	if actual := [len(expected)]layout.Class(f.fragments.Class[:]); actual != expected {
		t.Errorf("actual classes %v, expected %v", actual, expected)
	}
	f.batch.Discard(0)
	if f.Pack(&f.fragments, 0, &f.result, packing); f.fragments.Class[4] != layout.Opaque {
		t.Errorf("fragment 4 of the next batch has the class %v, expected Opaque", f.fragments.Class[4])
	}
}

func TestDiscardStep(t *testing.T) {
	f, one := newFixture(), expr.NewConstant(1)
	f.runProgram(t, compileResult(t, expr.Result{Color: [4]*expr.Node{one, one, one, one}, Discard: expr.Triangle.Node(0)}))
	if f.IsOpaque(&f.result) {
		t.Error("IsOpaque is true for a batch with discarded fragments, expected false")
	}
	f.FinishRawBatch(&f.result, -1)
	f.assertResult(t, func(i int) mgl32.Vec4 { return mgl32.Vec4{1, 1, 1, 1}.Mul(float32(1 - 2*(i%2))) })
}

func TestIlluminateSumsLights(t *testing.T) {
	f := newFixture()
	for i := range fragmentCount {
		f.batch.Normal[2][i] = 1
	}
	lights := []Light{{mgl32.Vec3{0, 0, 5}, [3]float32{1, 0, 0}}, {mgl32.Vec3{4, 0, 3}, [3]float32{0, 1, 0}}, {mgl32.Vec3{0, 0, -1}, [3]float32{0, 0, 1}}}
	base := f.batch.ConstantRows(&[4]float32{0.5, 0.5, 0.5, 1})
	f.batch.Illuminate(&f.result, base, Phong{Ambient: 0.2, Diffuse: 0.5}, len(lights), func(i int) Light { return lights[i] })
	f.assertResult(t, func(int) mgl32.Vec4 { return mgl32.Vec4{0.35, 0.25, 0.1, 1} })
}

func TestProgramOpacity(t *testing.T) {
	half, callee := expr.NewConstant(0.5), newCall(&expr.Callee{Shader: "callee"})
	newVariable := func(value float32) *expr.Node { return expr.NewLeaf(expr.Variable, 0, expr.Source{Variable: &value}) }
	for name, c := range map[string]struct {
		alpha    *expr.Node
		expected Opacity
	}{
		"constant 1":               {expr.NewConstant(1), Opaque},
		"constant 0.5":             {half, MaybeTranslucent},
		"variable 2":               {newVariable(2), Opaque},
		"variable 0.5":             {newVariable(0.5), MaybeTranslucent},
		"vertex alpha times 1":     {expr.ApplyOp(expr.Mul, expr.Color.Node(3), newVariable(1)), OpaqueIfVertexColors},
		"vertex red":               {expr.Color.Node(0), MaybeTranslucent},
		"callee alpha":             {callee[3], OpaqueIfVertexColors},
		"alpha of an equal callee": {newCall(&expr.Callee{Shader: "callee"})[3], OpaqueIfVertexColors},
		"callee red":               {callee[0], MaybeTranslucent},
		"sum that is not analyzed": {expr.ApplyOp(expr.Add, newVariable(1), half), MaybeTranslucent},
	} {
		p := compileColor(t, callee[0], nil, nil, c.alpha)
		actual := DescribeProgram(p, func(c *expr.Callee) Material {
			if c != p.Fetches[0].Source.Callee {
				t.Errorf("%s: the callee is %p, expected that of the program's fetch, %p", name, c, p.Fetches[0].Source.Callee)
			}
			return Material{Opacity: OpaqueIfVertexColors}
		})
		if actual.Opacity != c.expected {
			t.Errorf("%s: actual opacity %d, expected %d", name, actual.Opacity, c.expected)
		}
	}
}

func TestCombinePreservesEveryRequirement(t *testing.T) {
	a := Material{Attributes: layout.UV, Opacity: OpaqueIfVertexColors, HasCustomShader: true, ReadsFront: true, IsPassThrough: true, Color: 1}
	b := Material{Attributes: layout.Normal, PerObject: true, MayDiscard: true, HasProgram: true}
	expected := Material{Attributes: layout.UV | layout.Normal, Opacity: OpaqueIfVertexColors, HasCustomShader: true, ReadsFront: true, PerObject: true, MayDiscard: true, HasProgram: true}
	if actual := a.Combine(b); actual != expected || b.Combine(a) != expected {
		t.Errorf("actual %+v, expected %+v", actual, expected)
	}
	if a.BatchLimit() != layout.CustomBatchSize || b.BatchLimit() != layout.BatchSize {
		t.Errorf("actual batch limits %d and %d, expected %d and %d", a.BatchLimit(), b.BatchLimit(), layout.CustomBatchSize, layout.BatchSize)
	}
}

func TestAllowsConstantShading(t *testing.T) {
	for m, expected := range map[Material]bool{
		{Attributes: layout.VertexColor | layout.UV}: true, {Attributes: layout.Normal}: false, {HasCustomShader: true}: false, {HasProgram: true}: false,
	} {
		if actual := m.AllowsConstantShading(); actual != expected {
			t.Errorf("%+v: actual %v, expected %v", m, actual, expected)
		}
	}
}

func TestRunRejectsInvalidSources(t *testing.T) {
	for expected, n := range map[string]*expr.Node{
		"Uniform is NaN":          expr.NewLeaf(expr.Variable, 0, expr.Source{Variable: new(float32(math.NaN()))}),
		"mesh has 4 vertices":     expr.NewInterpolation(&expr.Attribute{Values: make([]float32, 3), Width: 1}).Nodes()[0],
		"has not been drawn":      expr.NewShadowLookup(new(expr.ShadowMap), 1, expr.Vector{}, expr.Vector{}),
		errInvalidTexture.Error(): expr.NewTextureSize(expr.Source{Texture: invalidTexture{}}).Nodes()[0],
	} {
		f := newFixture()
		if err := f.batch.Run(compileColor(t, n), &f.result, f.batch.Color, f); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual error %v, expected %q", err, expected)
		}
	}
}

var errInvalidTexture = errors.New("invalid texture")

type invalidTexture struct{}

func (invalidTexture) Sampler() (texture.Sampler, error) { return texture.Sampler{}, errInvalidTexture }
