package shade_test

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// A term is an expression, with its reference value at each pixel.
type term struct {
	shade.Float
	values []float32
}

// An operation is an operation of package shade, with its scalar reference implementation.
type operation struct {
	build     func(a, b, c shade.Float) shade.Float
	reference func(a, b, c float32) float32
}

func selectFloat(first bool, a, b float32) float32 {
	if first {
		return a
	}
	return b
}

// exactOperations are the operations whose reference is bit-exact. None produces NaN. Sums
// and products are frequent, because they are what the compiler fuses.
var exactOperations = []operation{
	{func(a, b, _ shade.Float) shade.Float { return a.Add(b) }, func(a, b, _ float32) float32 { return a + b }},
	{func(a, b, _ shade.Float) shade.Float { return a.Sub(b) }, func(a, b, _ float32) float32 { return a - b }},
	{func(a, b, _ shade.Float) shade.Float { return a.Mul(b) }, func(a, b, _ float32) float32 { return a * b }},
	{func(a, b, _ shade.Float) shade.Float { return b.Mul(a) }, func(a, b, _ float32) float32 { return a * b }},
	{func(a, b, _ shade.Float) shade.Float { return a.Min(b) }, func(a, b, _ float32) float32 { return min(a, b) }},
	{func(a, b, _ shade.Float) shade.Float { return a.Max(b) }, func(a, b, _ float32) float32 { return max(a, b) }},
	{func(a, _, _ shade.Float) shade.Float { return a.Neg() }, func(a, _, _ float32) float32 { return -a }},
	{shade.Clamp[shade.Float], func(a, b, c float32) float32 { return min(max(a, b), c) }},
	{
		func(a, _, _ shade.Float) shade.Float { return shade.Fract(a) },
		func(a, _, _ float32) float32 { return a - float32(math.Floor(float64(a))) },
	}, {
		func(a, b, _ shade.Float) shade.Float { return a.Div(shade.Sqrt(shade.Abs(b).Add(shade.F(0.5)))) },
		func(a, b, _ float32) float32 { return a / float32(math.Sqrt(float64(max(b, -b)+0.5))) },
	}, {
		func(a, b, c shade.Float) shade.Float { return shade.Mix(a, b, c) },
		func(a, b, c float32) float32 { return selectFloat(c == 1, b, a+float32((b-a)*c)) },
	}, {
		func(a, b, c shade.Float) shade.Float { return shade.Select(a.Less(b), c, a) },
		func(a, b, c float32) float32 { return selectFloat(a < b, c, a) },
	}, {
		func(a, b, c shade.Float) shade.Float {
			return shade.Select(a.GreaterEqual(b).And(b.Equal(c).Not()).Or(c.Greater(a)), b, c)
		},
		func(a, b, c float32) float32 { return selectFloat(a >= b && b != c || c > a, b, c) },
	}, {
		func(a, b, c shade.Float) shade.Float { return shade.XYZ(a, b, c).Dot(shade.XYZ(b, c, a)) },
		func(a, b, c float32) float32 { return float32(a*b) + float32(b*c) + float32(c*a) },
	}, {
		func(a, b, c shade.Float) shade.Float { return shade.XYZ(a, b, c).Cross(shade.XYZ(c, a, a)).Z() },
		func(a, b, c float32) float32 { return float32(a*a) - float32(b*c) },
	}, {
		func(a, b, c shade.Float) shade.Float { return shade.XYZ(b, c, c).Dot(shade.XYZ(a, b, c).Normalize()) },
		func(a, b, c float32) float32 {
			s := 1 / float32(math.Sqrt(float64(max(float32(a*a)+float32(b*b)+float32(c*c), 1e-36))))
			return float32(a*s*b) + float32(b*s*c) + float32(c*s*c)
		},
	}, {
		func(a, b, c shade.Float) shade.Float { return a.Max(b).Div(shade.Abs(c).Add(shade.F(1))) },
		func(a, b, c float32) float32 { return max(a, b) / (max(c, -c) + 1) },
	}, {
		func(a, b, c shade.Float) shade.Float { return shade.XY(a, b).Dot(shade.XY(c, a)).Add(b) },
		func(a, b, c float32) float32 { return float32(a*c) + float32(b*a) + b },
	},
}

func convertIndexToPixel(i int) image.Point { return image.Pt(i%imageSize, i/imageSize) }

func convertToTerm(f shade.Float, at func(i int) float32) term {
	t := term{f, make([]float32, imageSize*imageSize)}
	for i := range t.values {
		t.values[i] = at(i)
	}
	return t
}

// newLeafTerms returns inputs, constants and a uniform.
func newLeafTerms(t *testing.T) (all []term) {
	uv, color := evaluateExpression(t, newQuadScene(), shade.UV), evaluateExpression(t, newQuadScene(), shade.VertexColor)
	for k, f := range []shade.Float{shade.UV.X(), shade.UV.Y()} {
		all = append(all, convertToTerm(f, func(i int) float32 { return uv[convertIndexToPixel(i)][k] }))
	}
	for k, f := range []shade.Float{shade.VertexColor.X(), shade.VertexColor.Y(), shade.VertexColor.Z()} {
		all = append(all, convertToTerm(f, func(i int) float32 { return color[convertIndexToPixel(i)][k] }))
	}
	for _, c := range []float32{0, 1, -2.5, 0.3} {
		all = append(all, convertToTerm(shade.F(c), func(int) float32 { return c }))
	}
	return append(all, convertToTerm(shade.Uniform(new(float32(1.75))), func(int) float32 { return 1.75 }))
}

// Operands are chosen from all earlier terms, so that some are shared and some are unused.
func TestRandomExpressions(t *testing.T) {
	start := newLeafTerms(t)
	for seed := range rastertest.IterationCount(150) {
		rng, terms := rand.New(rand.NewPCG(uint64(seed), 1)), start[:len(start):len(start)]
		pick := func() term {
			candidateCount := []int{len(terms), 2, 6}[rng.IntN(3)]
			return terms[len(terms)-1-rng.IntN(candidateCount)]
		}
		for range 7 * seed % 50 {
			op, a, b, c := exactOperations[rng.IntN(len(exactOperations))], pick(), pick(), pick()
			bounded := true
			result := convertToTerm(op.build(a.Float, b.Float, c.Float), func(i int) float32 {
				v := op.reference(a.values[i], b.values[i], c.values[i])
				bounded = bounded && max(v, -v) < 1e6
				return v
			})
			if bounded {
				terms = append(terms, result)
			}
		}
		r, g, b, a := pick(), pick(), pick(), pick()
		rastertest.ForEachISA(func(isa kernel.ISA) {
			for p, actual := range evaluateExpression(t, newQuadScene(), shade.XYZW(r.Float, g.Float, b.Float, a.Float)) {
				i := p.Y*imageSize + p.X
				if expected := (mgl32.Vec4{r.values[i], g.values[i], b.values[i], a.values[i]}); actual != expected {
					t.Fatalf("seed %d, %v: at %v actual %v, expected %v", seed, isa, p, actual, expected)
				}
			}
		})
	}
}

// A function is an approximated function, with its test range and its relative or absolute
// tolerance.
type function struct {
	name      string
	build     func(shade.Float) shade.Float
	reference func(float64) float64
	from, to  float32
	tolerance float64
}

func encodeSRGB(x float64) float64 {
	if x <= 0.0031308 {
		return 12.92 * x
	}
	return 1.055*math.Pow(x, 1/2.4) - 0.055
}

func decodeSRGB(x float64) float64 {
	if x <= 0.04045 {
		return x / 12.92
	}
	return math.Pow((x+0.055)/1.055, 2.4)
}

var functions = []function{
	{"Sin", shade.Sin[shade.Float], math.Sin, -1000, 1000, 1e-6},
	{"Cos", shade.Cos[shade.Float], math.Cos, -1000, 1000, 1e-6},
	{"Tan", shade.Tan[shade.Float], math.Tan, -1.4, 1.4, 3e-6},
	{"Asin", shade.Asin[shade.Float], math.Asin, -1, 1, 1e-6},
	{"Acos", shade.Acos[shade.Float], math.Acos, -1, 1, 1e-6},
	{"Atan", shade.Atan[shade.Float], math.Atan, -20, 20, 1e-6},
	{"Atan2", func(x shade.Float) shade.Float { return shade.Atan2(x, shade.F(-2)) }, func(x float64) float64 { return math.Atan2(x, -2) }, -9, 9, 1e-6},
	{"Exp", shade.Exp[shade.Float], math.Exp, -20, 20, 3e-6},
	{"Exp2", shade.Exp2[shade.Float], math.Exp2, -140, 127, 1e-6},
	{"Log", shade.Log[shade.Float], math.Log, 1e-3, 100, 1e-6},
	{"Log2", shade.Log2[shade.Float], math.Log2, 1, 1e30, 1e-6},
	{"Pow", func(x shade.Float) shade.Float { return shade.Pow(x, shade.F(2.7)) }, func(x float64) float64 { return math.Pow(max(x, 0), 2.7) }, -1, 9, 3e-6},
	{"Pow 5", func(x shade.Float) shade.Float { return shade.Pow(x, shade.F(5)) }, func(x float64) float64 { return math.Pow(x, 5) }, -9, 9, 1e-6},
	{"Pow 0", func(x shade.Float) shade.Float { return shade.Pow(x, shade.F(0)) }, func(float64) float64 { return 1 }, -9, 9, 0},
	{"ToSRGB", func(x shade.Float) shade.Float { return shade.ToSRGB(x.Vec3()).X() }, encodeSRGB, 0, 1, 5e-6},
	{"ToLinear", func(x shade.Float) shade.Float { return shade.ToLinear(x.Vec3()).X() }, decodeSRGB, 0, 1, 5e-6},
	{"Ceil", shade.Ceil[shade.Float], math.Ceil, -9, 9, 0},
	{"Round", shade.Round[shade.Float], math.Round, -9, 9, 0},
	{"Sign", shade.Sign[shade.Float], func(x float64) float64 { return math.Copysign(1, x) }, -9, 9, 0},
	{"Mod", func(x shade.Float) shade.Float { return shade.Mod(x, shade.F(4)) }, func(x float64) float64 { return math.Mod(x+12, 4) }, -9, 9, 1e-6},
	{"Step", func(x shade.Float) shade.Float { return shade.Step(shade.F(0), x) }, func(x float64) float64 { return max(math.Copysign(1, x), 0) }, -9, 9, 0},
	{
		"Smoothstep", func(x shade.Float) shade.Float { return shade.Smoothstep(shade.F(2), shade.F(0), x) },
		func(x float64) float64 { t := min(max(1-x/2, 0), 1); return t * t * (3 - 2*t) }, -1, 3, 1e-6,
	},
}

// newRamp interpolates linearly between from and to over the pixels, in row-major order.
func newRamp(from, to float32) shade.Float {
	pixelIndex := shade.Floor(shade.Pixel.Y()).Mul(shade.F(imageSize)).Add(shade.Pixel.X())
	return shade.Mix(shade.F(from), shade.F(to), pixelIndex.Div(shade.F(imageSize*imageSize)))
}

// newExtremeValues returns values of every magnitude and sign, including zeros, infinities
// and NaNs.
func newExtremeValues() shade.Float {
	column := shade.Floor(shade.Pixel.X()).Sub(shade.F(imageSize / 2))
	return shade.Exp2(newRamp(-150, 150)).Mul(column).Div(shade.Mod(column, shade.F(5)))
}

// With the build tag rastercheck, this also checks that no lookup is out of bounds.
func TestExtremeCoordinates(t *testing.T) {
	uv, sum := shade.XY(newExtremeValues(), shade.F(1).Div(newExtremeValues())), shade.Vec4{}
	for filter := range raster.NearestUpClose + 1 {
		texture := rastertest.Must(raster.NewTextureAs(newNoiseImage(19, 8, false), raster.SRGB))
		texture.Filter, texture.WrapU, texture.Anisotropy = filter, raster.Wrap(filter%3), 3
		sum = sum.Add(shade.Sample(texture, uv))
	}
	shadows, scene := &shade.ShadowMap{Size: 9}, newQuadScene()
	scene.Objects[0].Model = mgl32.Translate3D(0, 0, -100)
	if err := shadows.Draw(t.Context(), scene); err != nil {
		t.Fatal(err)
	}
	sum = sum.Add(pbr.Studio().Light(uv.Vec3(shade.UV.X()), newExtremeValues()).Vec4(shadows.Lit(5)))
	expected := evaluateExpression(t, newQuadScene(), sum)
	rastertest.ForEachISA(func(isa kernel.ISA) {
		assertValues(t, isa.String(), evaluateExpression(t, newQuadScene(), sum), expected, 0)
	})
}

func TestFunctions(t *testing.T) {
	for _, f := range functions {
		x := newRamp(f.from, f.to)
		for _, v := range evaluateExpression(t, newQuadScene(), shade.XY(x, f.build(x))) {
			if expected := f.reference(float64(v[0])); !(math.Abs(float64(v[1])-expected) <= f.tolerance*max(1, math.Abs(expected))) {
				t.Errorf("%s(%v) = %v, expected %v", f.name, v[0], v[1], expected)
				break
			}
		}
	}
}

// The digest is the same on every instruction set and architecture, also outside a
// function's domain.
func TestFunctionsAreDeterministic(t *testing.T) {
	const expected = "69f1fd3715728fa7"
	rastertest.ForEachISA(func(isa kernel.ISA) {
		digest := fnv.New64a()
		for _, f := range functions {
			x := newRamp(f.from, f.to)
			actual := evaluateExpression(t, newQuadScene(), shade.XYZ(f.build(x), f.build(newExtremeValues()), shade.DX(f.build(x))))
			for i := range imageSize * imageSize {
				digest.Write(rastertest.Must(binary.Append(nil, binary.LittleEndian, actual[convertIndexToPixel(i)])))
			}
		}
		if actual := fmt.Sprintf("%x", digest.Sum64()); actual != expected {
			t.Errorf("%v: the digest is %s, expected %s", isa, actual, expected)
		}
	})
}

func TestFunctionDerivatives(t *testing.T) {
	for _, f := range functions {
		if f.tolerance == 0 || f.name == "Mod" {
			continue
		}
		x, step := newRamp(f.from, f.to), float64(f.to-f.from)/(imageSize*imageSize)
		for _, v := range evaluateExpression(t, newQuadScene(), shade.XY(x, shade.DX(f.build(x)))) {
			h := min(step, max(1, math.Abs(float64(v[0])))) * 1e-3
			expected := (f.reference(float64(v[0])+h) - f.reference(float64(v[0])-h)) / (2 * h) * step
			if !(math.Abs(float64(v[1])-expected) <= 1e-3*math.Abs(expected)+1e-6) {
				t.Errorf("the derivative of %s at %v is %v, expected %v", f.name, v[0], v[1], expected)
				break
			}
		}
	}
}
