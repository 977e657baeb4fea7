package x86

import (
	"strconv"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/raster/raster/internal/gen/ir"
)

func (x *assemblyWriter) emitBlock(b ir.Block) {
	outer := x.cache
	x.cache = map[expressionKey]cachedValue{}
	defer func() { x.cache = outer }()
	for _, in := range b {
		var args []*value
		for _, v := range in.Args {
			args = append(args, x.resolveValue(v))
		}
		switch {
		case in.Op == ir.If:
			x.emitBranch(in)
		case in.Op == ir.While:
			x.emitLoop(in)
		case in.Op.Pure:
			x.values[in.Results[0]] = x.applyOp(in.Op, in.Imm, args...)
		default:
			ir.LookUpOp(statements, in.Op)(x, in, args)
		}
	}
}

func (x *assemblyWriter) newLabel() string {
	x.labelCount++
	return "l" + strconv.Itoa(x.labelCount)
}

func (x *assemblyWriter) newScope() {
	x.scope = avoir.Label(x.newLabel())
	x.Label(string(x.scope))
}

// emitJump emits a jump to label that is taken if test is true for the operands of c.
func (x *assemblyWriter) emitJump(c ir.Cond, test ir.Predicate, label string) {
	switch first := x.resolveValue(c.X); {
	case c.Y != nil:
		x.CMPQ(x.toRegister(first), x.toOperand(x.resolveValue(c.Y)))
	case x.isAVX512:
		x.KORTESTW(first.reg, first.reg)
	default:
		x.VTESTPS(getSignRegister(first), getSignRegister(first))
	}
	jumps := map[ir.Predicate]func(operand.Op){
		ir.IsEqual: x.JEQ, ir.IsNotEqual: x.JNE,
		ir.IsLess: x.JLT, ir.IsAtLeast: x.JGE,
		ir.NoneSet: x.JEQ, ir.AnySet: x.JNE,
	}
	jumps[test](operand.LabelRef(label))
}

func (x *assemblyWriter) emitBranch(in *ir.Instr) {
	skip := x.newLabel()
	x.emitJump(in.Cond, in.Cond.Predicate.Negate(), skip)
	x.emitBlock(in.Body)
	if len(in.Else) > 0 {
		done := x.newLabel()
		x.JMP(operand.LabelRef(done))
		x.Label(skip)
		x.emitBlock(in.Else)
		skip = done
	}
	x.Label(skip)
}

// emitLoop emits a rotated loop: it tests once before the loop, and then at the end of each iteration.
func (x *assemblyWriter) emitLoop(in *ir.Instr) {
	x.emitBlock(in.Head)
	skip := x.newLabel()
	x.emitJump(in.Cond, in.Cond.Predicate.Negate(), skip)

	outer, top := x.scope, x.newLabel()
	if x.loopDepth == 0 {
		x.newScope()
	}
	x.loopDepth++
	x.Label(top)
	x.emitBlock(in.Body)
	x.emitBlock(in.Head)
	x.emitJump(in.Cond, in.Cond.Predicate, top)
	x.scope, x.loopDepth = outer, x.loopDepth-1
	x.Label(skip)
}
