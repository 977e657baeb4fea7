package kernels

import (
	"fmt"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// A shaderStep is one operation of a shader program, applied to entire rows. Package expr documents the
// purpose of each. A boolean is represented as 1 or 0.
type shaderStep struct {
	name, description string
	operandCount      int
	computeResult     func(x []Floats) Floats
}

func convertMaskToFloat(m Mask) Floats { return Float(1).AsInts().Masked(m).AsFloats() }

var shaderSteps = []shaderStep{
	{"Copy", "a", 1, func(x []Floats) Floats { return x[0] }},
	{"Abs", "|a|", 1, func(x []Floats) Floats { return x[0].Abs() }},
	// Adding zero normalizes -0, whose sign differs between instruction sets.
	{"Floor", "a, rounded down", 1, func(x []Floats) Floats { return x[0].Floor().Add(Float(0)) }},
	{"Sqrt", "√a", 1, func(x []Floats) Floats { return x[0].Sqrt() }},
	{"Exp2", "2 to the power a", 1, func(x []Floats) Floats { return computeFullRangeExp2(x[0]) }},
	{"Log2", "log2(a)", 1, func(x []Floats) Floats { return computeFullRangeLog2(x[0]) }},
	{"Sin", "sin(a)", 1, func(x []Floats) Floats { return computeSin(x[0], 0) }},
	{"Cos", "cos(a)", 1, func(x []Floats) Floats { return computeSin(x[0], 0.5) }},
	{"ToSRGB", "a, encoded as sRGB", 1, func(x []Floats) Floats { return encodeSRGB(x[0]) }},
	{"ToLinear", "a, decoded from sRGB", 1, func(x []Floats) Floats { return decodeSRGB(x[0]) }},

	{"Add", "a + b", 2, func(x []Floats) Floats { return x[0].Add(x[1]) }},
	{"Sub", "a - b", 2, func(x []Floats) Floats { return x[0].Sub(x[1]) }},
	{"Mul", "a * b", 2, func(x []Floats) Floats { return x[0].Mul(x[1]) }},
	{"Div", "a / b", 2, func(x []Floats) Floats { return x[0].Div(x[1]) }},
	{"Min", "a where a < b, and otherwise b", 2, func(x []Floats) Floats { return x[0].Min(x[1]) }},
	{"Max", "a where a > b, and otherwise b", 2, func(x []Floats) Floats { return x[0].Max(x[1]) }},
	{"Less", "a < b", 2, func(x []Floats) Floats { return convertMaskToFloat(x[0].Less(x[1])) }},
	{"LessEqual", "a <= b", 2, func(x []Floats) Floats { return convertMaskToFloat(x[0].LessEqual(x[1])) }},
	{"Equal", "a == b", 2, func(x []Floats) Floats { return convertMaskToFloat(x[0].Equal(x[1])) }},
	{"Pow", "a to the power b", 2, func(x []Floats) Floats { return computePow(x[0], x[1]) }},
	{"Atan2", "the angle of the point (b, a)", 2, func(x []Floats) Floats { return computeAtan2(x[0], x[1]) }},
	{"DivSqrt", "b / √a", 2, func(x []Floats) Floats { return x[1].Div(x[0].Sqrt()) }},

	{"Select", "b where a is true, and otherwise c", 3, func(x []Floats) Floats { return x[1].Merge(x[2], Float(0).Less(x[0])) }},
	{"Mix", "a + (b-a)*c", 3, func(x []Floats) Floats { return lerpFloats(x[0], x[1], x[2]) }},
	{"Clamp", "a, clamped to [b, c]", 3, func(x []Floats) Floats { return x[0].Clamp(x[1], x[2]) }},
	{"MulAdd", "a*b + c", 3, func(x []Floats) Floats { return sumProducts(x) }},
	{"MulSub", "a*b - c", 3, func(x []Floats) Floats { return x[0].Mul(x[1]).Sub(x[2]) }},
	{"SubMul", "c - a*b", 3, func(x []Floats) Floats { return x[2].Sub(x[0].Mul(x[1])) }},
	{"Mul3", "a*b*c", 3, func(x []Floats) Floats { return x[0].Mul(x[1]).Mul(x[2]) }},
	{"MaxDiv", "max(a, b) / c", 3, func(x []Floats) Floats { return x[0].Max(x[1]).Div(x[2]) }},
	{"DivSqrtMax", "c / √max(a, b)", 3, func(x []Floats) Floats { return x[2].Div(x[0].Max(x[1]).Sqrt()) }},
	{"Squares", "a*a + b*b + c*c", 3, func(x []Floats) Floats { return computeDot(vec3(x), vec3(x)) }},

	{"SelectLess", "c where a < b, and otherwise d", 4, func(x []Floats) Floats { return x[2].Merge(x[3], x[0].Less(x[1])) }},
	{"MixMul", "c + (a*b - c)*d", 4, func(x []Floats) Floats { return lerpFloats(x[2], x[0].Mul(x[1]), x[3]) }},
	{"Det", "a*b - c*d", 4, func(x []Floats) Floats { return x[0].Mul(x[1]).Sub(x[2].Mul(x[3])) }},
	{"Dot2", "a*b + c*d", 4, sumProducts},
	{"Dot2Add", "a*b + c*d + e", 5, sumProducts},
	{"MulAddTwice", "a*b + c + d*e", 5, func(x []Floats) Floats { return sumProducts(x[:3]).Add(x[3].Mul(x[4])) }},
	{"Dot3", "a*b + c*d + e*f", 6, sumProducts},
	{"Dot3Scaled", "a*s*b + c*s*d + e*s*f", 7, func(x []Floats) Floats { return computeScaledDot(x, x[6]) }},
	{"Dot3Normalized", "the result of StepDot3Scaled with 1 / √max(s, layout.MinSquaredLength) for s", 7, func(x []Floats) Floats {
		return computeScaledDot(x, computeInverseLength(x[6]))
	}},
	{"SquaredDistance", "(a-b)² + (c-d)² + (e-f)²", 6, computeSquaredDistance},
	{"Distance", "√((a-b)² + (c-d)² + (e-f)²)", 6, func(x []Floats) Floats { return computeSquaredDistance(x).Sqrt() }},
}

func computeSquaredDistance(x []Floats) Floats {
	difference := newVec3(func(k int) Floats { return x[2*k].Sub(x[2*k+1]) })
	return computeDot(difference, difference)
}

func computeInverseLength(squared Floats) Floats {
	return Float(1).Div(squared.Max(Float(layout.MinSquaredLength)).Sqrt())
}

func computeScaledDot(x []Floats, s Floats) Floats {
	return computeDot(vec3{x[0], x[2], x[4]}.scale(s), vec3{x[1], x[3], x[5]})
}

// sumProducts sums the products of consecutive pairs of x, plus any unpaired last value.
func sumProducts(x []Floats) Floats {
	sum := x[0].Mul(x[1])
	for x = x[2:]; len(x) >= 2; x = x[2:] {
		sum = sum.Add(x[0].Mul(x[1]))
	}
	if len(x) > 0 {
		sum = sum.Add(x[0])
	}
	return sum
}

func listStepKernels() (all []Kernel) {
	for _, s := range shaderSteps {
		all = append(all, Kernel{
			Name: "Step" + s.name,
			Doc:  fmt.Sprintf("sets the first n elements of dst, which may alias an operand, to %s.", s.description),
			Body: s.emitBody,
		})
	}
	return append(all, Kernel{
		Name: "StepIrradiance",
		Doc: `sets the first n elements of dst, which may alias an operand, to
max(normalize(w)·(s, t, u), v) / w·w, where w is (a-b, c-d, e-f). a, c, e and v are uniform, and
the others are varying rows.`,
		Body: computeIrradiance,
	})
}

// computeIrradiance is software-pipelined: it starts the square root for the next vector before it
// finishes the current one, so that the divider is never idle.
func computeIrradiance() {
	dst, rows := AddrOf(DeclareArrayParam[layout.Row]("dst", ReadWrite)), declareRowParams(layout.MaxOperands)
	n := DeclareIntParam("n")
	lightPosition, minCosine := newVec3(func(k int) Floats { return AddrOf(rows[2*k]).Float() }), AddrOf(rows[9]).Float()
	toLight := func(i Scalar) vec3 {
		return lightPosition.sub(newVec3(func(k int) Floats { return AddrOf(rows[2*k+1]).Word(i).Floats() }))
	}
	InterleaveVectors(2, func() {
		first := toLight(Num(0))
		nextSquared := computeDot(first, first).Var()
		nextInverse := computeInverseLength(nextSquared).Var()
		ForEachVector(n, func(i Scalar) {
			squared, inverse := nextSquared.Var(), nextInverse.Var()
			next := i.AddConst(LaneCount())
			nextToLight := toLight(next.And(next.Sub(n).ShiftRight(Num(31)))) // The last iteration wraps to index 0.
			nextSquared.Set(computeDot(nextToLight, nextToLight))
			nextInverse.Set(computeInverseLength(nextSquared))

			normal := newVec3(func(k int) Floats { return AddrOf(rows[6+k]).Word(i).Floats() })
			computeDot(toLight(i).scale(inverse), normal).Max(minCosine).Div(squared).Store(dst.Word(i))
		})
	})
}

// declareRowParams declares count read-only rows.
func declareRowParams(count int) (rows []*layout.Row) {
	for _, name := range "abcdefstuv"[:count] {
		rows = append(rows, DeclareArrayParam[layout.Row](string(name), ReadOnly))
	}
	return rows
}

// declareOperandParams declares count operands, and returns a function that computes the address of the
// vector at i of operand k.
func declareOperandParams(count int) func(k int, i Scalar) Address {
	rows, operands := declareRowParams(count), new(layout.Operands)
	DeclarePointerParam("operands", operands, ReadOnly)
	return func(k int, i Scalar) Address { return AddrOf(rows[k]).Word(AddrOf(&operands.Mask[k]).Scalar().And(i)) }
}

// emitBody emits the step's kernel. Each declares either three or seven operands, including unused
// ones, so that all steps can be called through two tables of functions.
func (s shaderStep) emitBody() {
	dst := AddrOf(DeclareArrayParam[layout.Row]("dst", ReadWrite))
	declared := 3
	if s.operandCount > declared {
		declared = 7
	}
	operand := declareOperandParams(declared)
	n := DeclareIntParam("n")
	stride := 4 * LaneCount() // amortizes the computation of the operands' addresses
	InterleaveVectors(4, func() {
		ForRange(Num(0), n, stride, func(i Scalar) {
			from := make([]Address, s.operandCount)
			for k := range from {
				from[k] = operand(k, i)
			}
			for lane := 0; lane < stride; lane += LaneCount() {
				x := make([]Floats, s.operandCount)
				for k := range x {
					x[k] = from[k].Word(Num(lane)).Floats()
				}
				s.computeResult(x).Store(dst.Word(i).Word(Num(lane)))
			}
		})
	})
}
