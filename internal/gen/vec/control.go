package vec

import "github.com/raster/raster/internal/gen/ir"

// A Cond is the condition of a branch or a loop. A variable in it is read when the condition is
// evaluated.
type Cond struct{ c ir.Cond }

// Not returns the negation of c.
func (c Cond) Not() Cond {
	c.c.Predicate = c.c.Predicate.Negate()
	return c
}

// Scalar returns 1 if c is true, and 0 otherwise.
func (c Cond) Scalar() Scalar {
	if c.c.Predicate == ir.IsNotEqual && (Scalar{c.c.Y}).IsConst(0) {
		return Scalar{c.c.X}.Sign()
	}
	result := Num(0).Var()
	If(c, func() { result.Set(Num(1)) })
	return result
}

// If runs then if c is true.
func If(c Cond, then func()) { IfElse(c, then, func() {}) }

// IfElse runs then if c is true, and otherwise if it is false.
func IfElse(c Cond, then, otherwise func()) {
	emitInstr(ir.Instr{Op: ir.If, Cond: c.c, Body: captureBlock(then), Else: captureBlock(otherwise)})
}

// While runs body while the condition that c returns is true.
func While(c func() Cond, body func()) {
	loop := ir.Instr{Op: ir.While}
	loop.Head = captureBlock(func() { loop.Cond = c().c })
	loop.Body = captureBlock(body)
	emitInstr(loop)
}

// ForRange runs body for i = from, from+step and so on, while i < to.
func ForRange(from, to Scalar, step int, body func(i Scalar)) {
	if from.v.IsConst && to.v.IsConst && from.v.N < to.v.N && from.v.N+step >= to.v.N {
		body(from)
		return
	}
	i := from.Var()
	While(func() Cond { return i.Less(to) }, func() {
		body(i)
		i.Set(i.AddConst(step))
	})
}

// SkipIfInactive runs body, which must have no effect in the lanes outside m. With one lane it
// skips body if m is clear. On wider targets the branch would cost more than it saves.
func SkipIfInactive(m Mask, body func()) {
	if LaneCount() > 1 {
		body()
		return
	}
	If(m.Any(), body)
}
