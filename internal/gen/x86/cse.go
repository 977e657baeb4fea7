package x86

import (
	"github.com/mmcloughlin/avo/reg"
	"github.com/raster/raster/internal/gen/ir"
)

// An expressionKey identifies an operation on immutable values, for common subexpression
// elimination.
type expressionKey struct {
	name string
	imm  int
	args [3]struct {
		reg reg.Register
		n   int
	}
}

// A cachedValue is a computed value, with the operation count at its definition.
type cachedValue struct {
	value     *value
	definedAt int
}

// maxReuseDistance is the number of operations for which it pays to keep a value in a register.
// It does not apply to the address of a table, which the register allocator rematerializes if needed.
const maxReuseDistance = 12

// reuseOrEmit returns the result of emit, which must depend only on the other arguments. It does not
// call emit again while the previous result is still cached.
func (x *assemblyWriter) reuseOrEmit(name string, imm int, args []*value, emit func() *value) *value {
	r := expressionKey{name: name, imm: imm}
	for i, v := range args {
		if v.mutable {
			return emit()
		}
		r.args[i].reg, r.args[i].n = v.reg, v.n
	}
	if old, ok := x.cache[r]; ok && (len(args) == 0 && old.value.kind == ir.Scalar || x.operationCount-old.definedAt <= maxReuseDistance) {
		return old.value
	}
	v := emit()
	x.operationCount++
	x.cache[r] = cachedValue{v, x.operationCount}
	return v
}
