package expr

import (
	"slices"

	"github.com/raster/raster/internal/layout"
)

// Fusion combines several steps into one, which avoids storing and loading the
// intermediate rows. The fused step rounds after each operation, so results are
// bit-identical.

// A fusion absorbs an inner step into the outer step that uses it. The fused step has the
// operands of inner, followed by the other operands of outer.
type fusion struct {
	outer        Op
	arg          int // the index of the operand of outer that inner computes
	inner, fused Op
}

// Fusions are tried in order, each on the result of the previous ones. Sums of products
// come first, because they save the most.
var (
	sumFusions = []fusion{
		{Add, 1, Mul, MulAdd}, {Add, 0, Mul, MulAdd},
		{MulAdd, 2, Mul, Dot2}, {MulAdd, 2, Dot2, Dot3},
		{Add, 0, Dot2, Dot2Add}, {Add, 1, Dot2, Dot2Add},
		{Sub, 1, Mul, SubMul}, {Sub, 0, Mul, MulSub}, {SubMul, 2, Mul, Det},
	}
	otherFusions = []fusion{
		{Mul, 0, Mul, Mul3}, {Mul, 1, Mul, Mul3},
		{Min, 0, Max, Clamp}, {Div, 0, Max, MaxDiv}, {Select, 0, Less, SelectLess},
		{Div, 1, Sqrt, DivSqrt}, {DivSqrt, 0, Max, DivSqrtMax},
		{MulAdd, 2, MulAdd, MulAddTwice}, {Mix, 1, Mul, MixMul},
	}
	lastFusions = []fusion{{Sqrt, 0, SquaredDistance, Distance}}
)

// fuseValues fuses values, which are in evaluation order. An absorbed value is left with
// uses == 0.
func fuseValues(values []*value) {
	for _, v := range values {
		v.applyFusions(sumFusions)
		if v.op == Dot3 {
			v.fuseDot()
		}
	}
	for _, v := range values {
		if v.uses > 0 {
			v.applyFusions(otherFusions)
			v.fuseNormalization()
			v.fuseIrradiance()
		}
	}
	for _, v := range values {
		if v.uses > 0 && v.op == Squares && v.hasDifferences(1) {
			v.op, v.args = SquaredDistance, v.absorbDifferences()
		}
		v.applyFusions(lastFusions)
	}
}

// canAbsorb reports whether the operand arg has the operation op, and can be fused into v.
func (v *value) canAbsorb(arg *value, op Op) bool {
	return arg.op == op && arg.uses == 1 && arg.uniform == v.uniform
}

func (v *value) applyFusions(fusions []fusion) {
	for _, f := range fusions {
		if v.op == f.outer && v.canAbsorb(v.args[f.arg], f.inner) {
			inner := v.args[f.arg]
			v.op, v.args, inner.uses = f.fused, slices.Concat(inner.args, v.args[:f.arg], v.args[f.arg+1:]), 0
		}
	}
}

// fuseDot recognizes a squared length, and a dot product with a scaled vector, such as a
// normalized one.
func (v *value) fuseDot() {
	a := v.args
	if a[0] == a[1] && a[2] == a[3] && a[4] == a[5] {
		v.op, v.args = Squares, []*value{a[0], a[2], a[4]}
		for _, arg := range v.args {
			arg.uses--
		}
		return
	}
	for operand := range 2 {
		x, y, z := a[operand], a[2+operand], a[4+operand]
		if v.canAbsorb(x, Mul) && v.canAbsorb(y, Mul) && v.canAbsorb(z, Mul) && x.args[1] == y.args[1] && y.args[1] == z.args[1] {
			scale := x.args[1]
			v.op, v.args = Dot3Scaled, []*value{x.args[0], a[1-operand], y.args[0], a[3-operand], z.args[0], a[5-operand], scale}
			x.uses, y.uses, z.uses, scale.uses = 0, 0, 0, scale.uses-2
			return
		}
	}
}

// fuseNormalization absorbs the scale of a Dot3Scaled if it is an inverse length. The
// square root and the division then execute in parallel with the products.
func (v *value) fuseNormalization() {
	if v.op != Dot3Scaled {
		return
	}
	if scale := v.args[6]; v.canAbsorb(scale, DivSqrtMax) && scale.args[1].node.Is(layout.MinSquaredLength) && scale.args[2].node.Is(1) {
		v.op, v.args[6], scale.uses = Dot3Normalized, scale.args[0], 0
	}
}

// hasDifferences reports whether each operand of v is a Sub with the use count uses.
func (v *value) hasDifferences(uses int) bool {
	return !slices.ContainsFunc(v.args, func(arg *value) bool { return arg.op != Sub || arg.uses != uses || arg.uniform != v.uniform })
}

// absorbDifferences marks the operands of v as unused, and returns their operands.
func (v *value) absorbDifferences() (operands []*value) {
	for _, arg := range v.args {
		operands, arg.uses = append(operands, arg.args...), 0
	}
	return operands
}

// fuseIrradiance recognizes the irradiance from a point light: the cosine to the light,
// divided by the squared distance. It replaces six steps per light, whose intermediate
// results are shared.
func (v *value) fuseIrradiance() {
	if v.op != MaxDiv || !v.canAbsorb(v.args[0], Dot3Normalized) {
		return
	}
	cosine, minCosine, squared := v.args[0], v.args[1], v.args[2]
	direction, normal := []*value{cosine.args[0], cosine.args[2], cosine.args[4]}, []*value{cosine.args[1], cosine.args[3], cosine.args[5]}
	sameDirection := squared.op == Squares && cosine.args[6] == squared && slices.Equal(squared.args, direction)
	if !sameDirection || squared.uses != 2 || squared.uniform != v.uniform || !squared.hasDifferences(2) {
		return
	}
	isSupported := minCosine.uniform // The kernel requires a uniform light, and a varying position and normal.
	for k, difference := range direction {
		isSupported = isSupported && difference.args[0].uniform && !difference.args[1].uniform && !normal[k].uniform
	}
	if isSupported {
		v.op, v.args = Irradiance, slices.Concat(squared.absorbDifferences(), normal, []*value{minCosine})
		cosine.uses, squared.uses = 0, 0
	}
}
