package expr

import (
	"math"
	"slices"
)

// Differentiate returns the analytic screen-space derivative of n along axis 0 (x) or 1
// (y), so no fragment depends on its neighbors. The derivative of an input derivative, of
// a Shadow, of an Occlusion and of a Call is 0.
func Differentiate(n *Node, axis int) *Node {
	n = defaultToZero(n)
	if known := n.derivatives[axis].Load(); known != nil {
		return known
	}
	derivative := defaultToZero(computeDerivative(n, axis))
	n.derivatives[axis].Store(derivative)
	return derivative
}

func addNodes(a, b *Node) *Node      { return ApplyOp(Add, a, b) }
func subtractNodes(a, b *Node) *Node { return ApplyOp(Sub, a, b) }
func multiplyNodes(a, b *Node) *Node { return ApplyOp(Mul, a, b) }
func divideNodes(a, b *Node) *Node   { return ApplyOp(Div, a, b) }

// minDivisor keeps a derivative finite where its divisor is 0.
var minDivisor = NewConstant(1e-30)

func computeDerivative(n *Node, axis int) *Node {
	switch {
	case n.Op == InputRow:
		return differentiateInput(Input(n.Index), axis)
	case n.Op == Interpolated:
		return differentiateInterpolation(n, axis)
	case n.Op == Component:
		return differentiateFetch(n, axis)
	case !n.Op.isArithmetic(), n.Op == Floor, n.Op == Less, n.Op == LessEqual, n.Op == Equal:
		return nil
	case n.Op == Select:
		return ApplyOp(Select, n.Args[0], Differentiate(n.Args[1], axis), Differentiate(n.Args[2], axis))
	}
	var x, d [3]*Node
	for k, arg := range n.Args {
		x[k], d[k] = arg, Differentiate(arg, axis)
	}
	if d[0].Is(0) && d[1].Is(0) && d[2].Is(0) {
		return nil
	}
	return applyChainRule(n, x, d)
}

// applyChainRule returns the derivative of n, given its operands x and their derivatives
// d.
func applyChainRule(n *Node, x, d [3]*Node) *Node {
	switch n.Op {
	case Add, Sub:
		return ApplyOp(n.Op, d[0], d[1])
	case Mul:
		return addNodes(multiplyNodes(d[0], x[1]), multiplyNodes(x[0], d[1]))
	case Div:
		return divideNodes(subtractNodes(d[0], multiplyNodes(n, d[1])), x[1])
	case Min:
		return ApplyOp(Select, ApplyOp(Less, x[0], x[1]), d[0], d[1])
	case Max:
		return ApplyOp(Select, ApplyOp(Less, x[1], x[0]), d[0], d[1])
	case Mix:
		return addNodes(ApplyOp(Mix, d[0], d[1], x[2]), multiplyNodes(subtractNodes(x[1], x[0]), d[2]))
	case Abs:
		return ApplyOp(Select, ApplyOp(Less, x[0], zero), subtractNodes(zero, d[0]), d[0])
	case Sqrt:
		return divideNodes(d[0], ApplyOp(Max, addNodes(n, n), minDivisor))
	case Exp2:
		return multiplyNodes(multiplyNodes(n, NewConstant(math.Ln2)), d[0])
	case Log2:
		return divideNodes(d[0], multiplyNodes(x[0], NewConstant(math.Ln2)))
	case Pow:
		base := ApplyOp(Max, x[0], minDivisor)
		return multiplyNodes(n, addNodes(divideNodes(multiplyNodes(x[1], d[0]), base), multiplyNodes(multiplyNodes(ApplyOp(Log2, base), NewConstant(math.Ln2)), d[1])))
	case Sin:
		return multiplyNodes(ApplyOp(Cos, x[0]), d[0])
	case Cos:
		return subtractNodes(zero, multiplyNodes(ApplyOp(Sin, x[0]), d[0]))
	case Atan2:
		squared := addNodes(multiplyNodes(x[0], x[0]), multiplyNodes(x[1], x[1]))
		return divideNodes(subtractNodes(multiplyNodes(x[1], d[0]), multiplyNodes(x[0], d[1])), ApplyOp(Max, squared, minDivisor))
	case ToSRGB:
		return multiplyNodes(d[0], maskOutsideUnitRange(x[0], differentiateSRGB(x[0], n)))
	case ToLinear:
		return multiplyNodes(d[0], maskOutsideUnitRange(x[0], divideNodes(one, differentiateSRGB(n, x[0]))))
	}
	return d[0] // Op is Copy.
}

// differentiateSRGB returns the derivative of the sRGB transfer function at the point
// (linear, encoded).
func differentiateSRGB(linear, encoded *Node) *Node {
	curved := divideNodes(addNodes(encoded, NewConstant(0.055)), multiplyNodes(linear, NewConstant(2.4)))
	return ApplyOp(Select, ApplyOp(Less, NewConstant(0.0031308), linear), curved, NewConstant(12.92))
}

// maskOutsideUnitRange returns derivative where x is in [0, 1], and otherwise 0.
func maskOutsideUnitRange(x, derivative *Node) *Node {
	return ApplyOp(Select, multiplyNodes(ApplyOp(LessEqual, zero, x), ApplyOp(LessEqual, x, one)), derivative, zero)
}

// differentiateFetch returns a forward difference, as a GPU does: it samples the texture
// or table again at the next pixel.
func differentiateFetch(n *Node, axis int) *Node {
	fetch := n.Args[0]
	if fetch.Op != Sample && fetch.Op != LookUp {
		return nil
	}
	args := slices.Clone(fetch.Args)
	for k := range 2 {
		args[k] = addNodes(args[k], Differentiate(args[k], axis))
	}
	return subtractNodes(NewFetch(fetch.Op, 0, *fetch.Source, args...)[n.Index], n)
}

func differentiateInput(i Input, axis int) *Node {
	switch {
	case i < Weight:
		return ColorDerivative.Node(4*axis + int(i-Color))
	case i == Weight:
		return subtractNodes(subtractNodes(zero, differentiateInput(Weight+1, axis)), differentiateInput(Weight+2, axis))
	case i < UV:
		return WeightDerivative.Node(4*axis + int(i-Weight-1))
	case i < UVDerivative:
		return UVDerivative.Node(2*int(i-UV) + axis)
	case i >= Normal && i < Position:
		return NormalDerivative.Node(4*axis + int(i-Normal))
	case i >= Position && i < Pixel:
		return PositionDerivative.Node(4*axis + int(i-Position))
	case i == Pixel+Input(axis), i == Screen+Input(axis):
		return one
	case i == Depth:
		return Differentiate(ProjectPosition(2), axis)
	}
	return nil
}

// ProjectPosition returns component k of Position in screen space: x, y or depth.
func ProjectPosition(k int) *Node {
	row := func(r int) *Node {
		total := ToScreen.Node(12 + r)
		for c := range 3 {
			total = addNodes(multiplyNodes(ToScreen.Node(4*c+r), Position.Node(c)), total)
		}
		return total
	}
	return divideNodes(row(k), row(3))
}
