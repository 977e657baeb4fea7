// Package interleave duplicates each instruction of a loop for several vectors. A processor's
// out-of-order window is too small to overlap two iterations of a long loop, so it would otherwise
// stall on each dependent result.
//
// It rewrites package ir's instructions, so it serves every back end.
package interleave

import (
	"slices"

	"github.com/raster/raster/internal/gen/ir"
)

// ExpandRegions replaces each Interleave instruction of f with native-width instructions.
func ExpandRegions(f *ir.Func) {
	checkLiveIns(f.Body)
	f.Body = expandBlock(f.Body, f.Lanes)
}

// checkLiveIns rejects a non-uniform vector that is defined outside an Interleave and used in it.
// It has too few lanes, and would be repeated.
func checkLiveIns(b ir.Block) {
	for loop := range b.All() {
		if loop.Op != ir.Interleave {
			continue
		}
		inside := map[*ir.Instr]bool{}
		for in := range loop.Body.All() {
			inside[in] = true
		}
		for in := range inside {
			for _, v := range in.Operands() {
				if !inside[v.Def] && !isUniform(v) {
					ir.Failf("an operand of %s is defined outside the interleaved loop, so it must be uniform across lanes and must not be a Var", in.Op.Name)
				}
			}
		}
	}
}

// isUniform reports whether v is guaranteed to be equal in all lanes.
func isUniform(v *ir.Value) bool {
	if v.Kind == ir.Scalar {
		return true
	}
	switch op := v.Def.Op; op {
	case ir.Constant, ir.Splat, ir.ReduceMin, ir.ReduceOr:
		return true
	default:
		return op.Pure && op != ir.FromBits && !slices.ContainsFunc(v.Def.Args, func(v *ir.Value) bool { return !isUniform(v) })
	}
}

func expandBlock(b ir.Block, lanes int) (expanded ir.Block) {
	for _, in := range b {
		if in.Op == ir.Interleave {
			r := &region{lanes: lanes, factor: in.Imm, copies: map[*ir.Value][]*ir.Value{}}
			expanded = append(expanded, r.rewriteBlock(in.Body)...)
			continue
		}
		in.Head, in.Body, in.Else = expandBlock(in.Head, lanes), expandBlock(in.Body, lanes), expandBlock(in.Else, lanes)
		expanded = append(expanded, in)
	}
	return expanded
}

// A region is the state of the rewrite of one Interleave instruction.
type region struct {
	lanes, factor int
	// copies maps each value that differs between the interleaved copies to those copies. The other
	// values, such as scalars and constants, are shared.
	copies map[*ir.Value][]*ir.Value
	out    ir.Block
}

func (r *region) rewriteBlock(b ir.Block) ir.Block {
	return r.captureBlock(func() { r.rewriteInstrs(b) })
}

// captureBlock returns the instructions that f emits.
func (r *region) captureBlock(f func()) ir.Block {
	outer := r.out
	r.out = nil
	f()
	inner := r.out
	r.out = outer
	return inner
}

func (r *region) rewriteInstrs(b ir.Block) {
	for _, in := range b {
		r.rewriteInstr(in)
	}
}

func (r *region) isSplit(v *ir.Value) bool { return r.copies[v] != nil }

func (r *region) getCopy(v *ir.Value, i int) *ir.Value {
	if r.isSplit(v) {
		return r.copies[v][i]
	}
	return v
}

func (r *region) rewriteInstr(in *ir.Instr) {
	anySplit := slices.ContainsFunc(in.Args, r.isSplit)
	switch op := in.Op; {
	case op == ir.If:
		in.Cond = r.rewriteCond(in.Cond)
		in.Body, in.Else = r.rewriteBlock(in.Body), r.rewriteBlock(in.Else)
		r.out = append(r.out, in)
	case op == ir.While:
		in.Head = r.captureBlock(func() {
			r.rewriteInstrs(in.Head)
			in.Cond = r.rewriteCond(in.Cond)
		})
		in.Body = r.rewriteBlock(in.Body)
		r.out = append(r.out, in)
	case op == ir.Variable && in.Args[0].Kind != ir.Scalar, op == ir.Assign && r.isSplit(in.Args[0]):
		r.emitCopies(in, nil)
	case r.rewriteWidthDependent(in):
	case !anySplit:
		r.out = append(r.out, in)
	case op.Stores || in.Results[0].Kind == ir.Scalar:
		ir.Failf("%s cannot be interleaved", op.Name)
	default:
		r.emitCopies(in, nil)
	}
}

// rewriteWidthDependent handles the instructions whose meaning depends on the width of a
// vector, and reports whether in is one.
func (r *region) rewriteWidthDependent(in *ir.Instr) bool {
	switch in.Op {
	case ir.Load, ir.Store, ir.StoreMasked, ir.Stream:
		r.emitCopies(in, func(i int, clone *ir.Instr) { clone.At = in.At.AddWords(i * r.lanes) })
	case ir.StoreRecords:
		r.emitCopies(in, func(i int, clone *ir.Instr) { clone.At = in.At.AddWords(i * r.lanes * in.Imm) })
	case ir.Fetch:
		r.emitCopies(in, func(i int, clone *ir.Instr) { clone.Indices = in.Indices.AddWords(i * r.lanes) })
	case ir.Table:
		r.emitCopies(in, func(i int, clone *ir.Instr) {
			lane := in.Args[0].N + i*r.lanes
			clone.Words = in.Words[lane/ir.BlockLanes*ir.BlockLanes:][:ir.BlockLanes]
			clone.Args[0] = ir.NewConst(lane % ir.BlockLanes)
		})
	case ir.Compress, ir.Expand:
		r.rewritePacked(in)
	case ir.Count:
		sum := r.emitPure(ir.Count, r.getCopy(in.Args[0], 0))
		for i := 1; i < r.factor-1; i++ {
			sum = r.emitPure(ir.AddScalars, sum, r.emitPure(ir.Count, r.getCopy(in.Args[0], i)))
		}
		in.Op, in.Args = ir.AddScalars, []*ir.Value{sum, r.emitPure(ir.Count, r.getCopy(in.Args[0], r.factor-1))}
		r.out = append(r.out, in)
	case ir.ReduceMin:
		r.emitReduction(in, r.reduceCopies(ir.MinFloats, in.Args[0]))
	case ir.ReduceOr:
		r.emitReduction(in, r.reduceCopies(ir.Or, in.Args[0]))
	case ir.First:
		r.emitReduction(in, r.getCopy(in.Args[0], 0))
	case ir.ToBits, ir.FromBits, ir.LoadBits, ir.Permute, ir.LoadRows, ir.StoreRows:
		ir.Failf("%s operates on one subvector of a block, and cannot be interleaved", in.Op.Name)
	default:
		return false
	}
	return true
}

// emitCopies emits one copy of in for each interleaved vector, and calls adjust on each copy first.
func (r *region) emitCopies(in *ir.Instr, adjust func(i int, clone *ir.Instr)) {
	for i := range r.factor {
		clone := *in
		clone.Args, clone.Results = nil, nil
		for _, v := range in.Args {
			clone.Args = append(clone.Args, r.getCopy(v, i))
		}
		for _, v := range in.Results {
			r.copies[v] = append(r.copies[v], clone.DefineResult(v.Kind))
		}
		if adjust != nil {
			adjust(i, &clone)
		}
		r.out = append(r.out, &clone)
	}
}

// rewritePacked rewrites a Compress or an Expand. Each copy starts at the address where the
// previous one ended.
func (r *region) rewritePacked(in *ir.Instr) {
	at, mask := *in.At, in.Args[len(in.Args)-1]
	r.emitCopies(in, func(i int, clone *ir.Instr) {
		if i == 0 {
			return
		}
		step := r.emitPure(ir.Count, r.getCopy(mask, i-1))
		if at.Index == nil {
			at.Index, at.Scale = step, ir.WordSize
		} else {
			if at.Scale != ir.WordSize {
				step = r.emitPure(ir.MulScalars, step, ir.NewConst(ir.WordSize))
			}
			at.Index = r.emitPure(ir.AddScalars, at.Index, step)
		}
		clone.At = new(at)
	})
}

func (r *region) emitPure(op *ir.Op, args ...*ir.Value) *ir.Value {
	in := &ir.Instr{Op: op, Args: args}
	r.out = append(r.out, in)
	return in.DefineResult(op.Result)
}

// reduceCopies reduces the copies of v to one value with op.
func (r *region) reduceCopies(op *ir.Op, v *ir.Value) *ir.Value {
	if !r.isSplit(v) {
		return v
	}
	combined := r.copies[v][0]
	for _, clone := range r.copies[v][1:] {
		combined = r.emitPure(op, combined, clone)
	}
	return combined
}

// emitReduction emits in once, with operand as its only argument.
func (r *region) emitReduction(in *ir.Instr, operand *ir.Value) {
	in.Args = []*ir.Value{operand}
	r.out = append(r.out, in)
}

func (r *region) rewriteCond(c ir.Cond) ir.Cond {
	c.X = r.reduceCopies(ir.OrMasks, c.X)
	return c
}
