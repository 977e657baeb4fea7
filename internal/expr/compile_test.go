package expr

import (
	"slices"
	"testing"

	"github.com/raster/raster/internal/layout"
)

// Package shade tests the results of programs. These tests check their steps and
// registers.

func compileRed(t *testing.T, red *Node) *Program {
	t.Helper()
	p, err := Compile(Result{Color: [4]*Node{red}})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func newDotProduct(a, b func(k int) *Node) (total *Node) {
	for k := range 3 {
		total = addNodes(total, multiplyNodes(a(k), b(k)))
	}
	return total
}

func TestSteps(t *testing.T) {
	u, v, uniform := UV.Node(0), UV.Node(1), Eye.Node(0)
	scale := divideNodes(one, ApplyOp(Sqrt, ApplyOp(Max, newDotProduct(Position.Node, Position.Node), NewConstant(layout.MinSquaredLength))))
	direction := func(k int) *Node { return ApplyOp(Sub, Eye.Node(k), Position.Node(k)) }
	unit := func(k int) *Node {
		return multiplyNodes(direction(k), divideNodes(one, ApplyOp(Sqrt, ApplyOp(Max, newDotProduct(direction, direction), NewConstant(layout.MinSquaredLength)))))
	}
	for name, c := range map[string]struct {
		red      *Node
		expected []Op
	}{
		"common subexpression":  {addNodes(multiplyNodes(u, v), ApplyOp(Sin, multiplyNodes(u, v))), []Op{Mul, Sin, Add}},
		"uniform subexpression": {addNodes(multiplyNodes(uniform, ApplyOp(Cos, uniform)), u), []Op{Add}},
		"product with zero":     {addNodes(multiplyNodes(ApplyOp(Sin, u), NewConstant(0)), ApplyOp(Cos, v)), []Op{Cos}},
		"a dot product":         {newDotProduct(Normal.Node, Position.Node), []Op{Dot3}},
		"a squared distance":    {newDotProduct(direction, direction), []Op{SquaredDistance}},
		"a distance":            {ApplyOp(Sqrt, newDotProduct(direction, direction)), []Op{Distance}},
		"fog":                   {ApplyOp(Mix, uniform, multiplyNodes(u, v), Depth.Node(0)), []Op{MixMul}},
		"a point light":         {divideNodes(ApplyOp(Max, newDotProduct(Normal.Node, unit), NewConstant(0)), newDotProduct(direction, direction)), []Op{Irradiance}},
		"a running sum":         {addNodes(addNodes(Depth.Node(0), multiplyNodes(u, uniform)), multiplyNodes(v, uniform)), []Op{MulAddTwice}},
		"a cosine":              {newDotProduct(Normal.Node, func(k int) *Node { return multiplyNodes(Position.Node(k), scale) }), []Op{Squares, Dot3Normalized}},
	} {
		var actual []Op
		for _, s := range compileRed(t, c.red).Steps {
			actual = append(actual, s.Op)
		}
		if expected := append(c.expected, Copy, Copy, Copy); !slices.Equal(actual, expected) { // The other three channels are copied.
			t.Errorf("%s: the steps are %v, expected %v", name, actual, expected)
		}
	}
}

func TestRowsAreReused(t *testing.T) {
	var total *Node
	for i := range 100 {
		texel := NewFetch(LookUp, 0, Source{Table: new(Table)}, addNodes(UV.Node(0), NewConstant(float32(i))), nil, nil)
		total = addNodes(total, ApplyOp(Sin, multiplyNodes(texel[0], texel[1])))
	}
	if rows := compileRed(t, total).RowCounts; rows[SingleBank] > 2 || rows[QuadBank] > 4 {
		t.Errorf("actual row counts %d in SingleBank and %d in QuadBank, expected at most 2 and 4", rows[SingleBank], rows[QuadBank])
	}
}
