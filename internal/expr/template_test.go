package expr

import (
	"slices"
	"testing"
)

func computeSignature(literals Literals, components ...*Node) Signature {
	s, _ := Parameterize(func(p *Parameterizer) [4]*Node { return p.AddVector(components, literals) })
	return s
}

func TestSignatureKeys(t *testing.T) {
	u, v := UV.Node(0), UV.Node(1)
	scale := func(n *Node, factor float32) *Node { return multiplyNodes(n, NewConstant(factor)) }
	attribute := func(values []float32) *Node { return NewInterpolation(&Attribute{values, 1}).nodes[0] }
	call := func() *Node { return NewFetch(Call, 0, Source{Callee: new(Callee)})[0] }
	first, second := make([]float32, 3), make([]float32, 3)
	for name, c := range map[string]struct {
		a, b     []*Node
		literals Literals
		isEqual  bool
	}{
		"root constants":             {[]*Node{one}, []*Node{NewConstant(2)}, 0, true},
		"literal 1":                  {[]*Node{one}, []*Node{NewConstant(2)}, LiteralOne, false},
		"a single 0":                 {[]*Node{zero, one}, []*Node{NewConstant(2), one}, LiteralZero, true},
		"a literal 0 component":      {[]*Node{zero, one}, []*Node{NewConstant(2), one}, ComponentPattern, false},
		"two equal components":       {[]*Node{one, one, minDivisor}, []*Node{NewConstant(2), one, minDivisor}, ComponentPattern, false},
		"equal components":           {[]*Node{one, one}, []*Node{NewConstant(2), one}, 0, false},
		"operand constants":          {[]*Node{scale(u, 2)}, []*Node{scale(u, 3)}, 0, true},
		"equal operand constants":    {[]*Node{scale(u, 2), scale(v, 2)}, []*Node{scale(u, 2), scale(v, 3)}, 0, false},
		"inputs":                     {[]*Node{scale(u, 2)}, []*Node{scale(v, 2)}, 0, false},
		"operations":                 {[]*Node{addNodes(u, v)}, []*Node{multiplyNodes(u, v)}, 0, false},
		"operand order":              {[]*Node{u, subtractNodes(u, v)}, []*Node{u, subtractNodes(v, u)}, 0, false},
		"attributes":                 {[]*Node{attribute(first)}, []*Node{attribute(second)}, 0, true},
		"attributes of equal slices": {[]*Node{attribute(first), attribute(first)}, []*Node{attribute(first), attribute(second)}, 0, false},
		"calls":                      {[]*Node{call()}, []*Node{call()}, 0, false},
	} {
		if actual := computeSignature(c.literals, c.a...).Key == computeSignature(c.literals, c.b...).Key; actual != c.isEqual {
			t.Errorf("%s: actual key equality %v, expected %v", name, actual, c.isEqual)
		}
	}
}

func TestTemplateHasTheStepsOfTheOriginal(t *testing.T) {
	toLight := func(k int) *Node { return subtractNodes(NewConstant(float32(k+2)), Position.Node(k)) }
	original := ApplyOp(Sqrt, newDotProduct(toLight, toLight))
	signature, build := Parameterize(func(p *Parameterizer) [4]*Node { return p.AddVector([]*Node{original}, 0) })
	p, err := NewTemplate(func() Result { return Result{Color: build()} }).Instantiate(signature.Arguments)
	if err != nil {
		t.Fatal(err)
	}
	if expected := []float32{2, 3, 4}; !slices.Equal(p.Arguments.Constants, expected) {
		t.Errorf("actual arguments %v, expected %v", p.Arguments.Constants, expected)
	}
	if expected := compileRed(t, original).Steps; !slices.EqualFunc(p.Steps, expected, func(a, b Step) bool { return a.Op == b.Op }) {
		t.Errorf("actual steps %v, expected %v", p.Steps, expected)
	}
}
