package vec

import "github.com/raster/raster/internal/gen/ir"

// A Mask is a bool in each lane.
type Mask struct{ v *ir.Value }

// And returns m && n.
func (m Mask) And(n Mask) Mask { return Mask{emitPure(ir.AndMasks, m.v, n.v)} }

// Or returns m || n.
func (m Mask) Or(n Mask) Mask { return Mask{emitPure(ir.OrMasks, m.v, n.v)} }

// AndNot returns m && !n.
func (m Mask) AndNot(n Mask) Mask { return Mask{emitPure(ir.AndNotMasks, m.v, n.v)} }

// Not returns !m.
func (m Mask) Not() Mask { return Mask{emitPure(ir.NotMask, m.v)} }

// ToBits returns one bit per lane, with lane 0 in bit 0. It costs several instructions on some
// targets, so prefer [Mask.Any] where that suffices.
func (m Mask) ToBits() Scalar { return Scalar{emitPure(ir.ToBits, m.v)} }

// Count returns the number of lanes that are set.
func (m Mask) Count() Scalar { return Scalar{emitPure(ir.Count, m.v)} }

// Any is true if at least one lane is set.
func (m Mask) Any() Cond { return Cond{ir.Cond{Predicate: ir.AnySet, X: m.v}} }
