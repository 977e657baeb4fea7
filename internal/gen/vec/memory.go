package vec

import "github.com/raster/raster/internal/gen/ir"

// emitAccess emits an operation on the memory at a.
func (a Address) emitAccess(op *ir.Op, args ...*ir.Value) *ir.Instr {
	if a.a.Param == nil {
		ir.Failf("the address of %s is uninitialized", op.Name)
	}
	return emitInstr(ir.Instr{Op: op, At: &a.a, Args: args})
}

// Scalar reads the word at a, as an int32.
func (a Address) Scalar() Scalar { return Scalar{a.emitAccess(ir.LoadScalar).DefineResult(ir.Scalar)} }

// Floats reads the vector at a.
func (a Address) Floats() Floats { return Floats{a.emitAccess(ir.Load).DefineResult(ir.Floats)} }

// Ints reads the vector at a.
func (a Address) Ints() Ints { return Ints{a.emitAccess(ir.Load).DefineResult(ir.Ints)} }

// Float reads the word at a into every lane.
func (a Address) Float() Floats { return Floats{a.emitAccess(ir.Splat).DefineResult(ir.Floats)} }

// Int reads the word at a into every lane.
func (a Address) Int() Ints { return Ints{a.emitAccess(ir.Splat).DefineResult(ir.Ints)} }

// Lookup selects from the 16 words at a, by the low four bits of index.
func (a Address) Lookup(index Ints) Ints {
	return Ints{a.emitAccess(ir.Lookup, index.v).DefineResult(ir.Ints)}
}

// Permute selects from the vector at a, by index modulo [LaneCount].
func (a Address) Permute(index Ints) Ints {
	return Ints{a.emitAccess(ir.Permute, index.v).DefineResult(ir.Ints)}
}

// LoadLaneMask reads the block mask at a, and returns its bits for the vector that starts at lane.
func (a Address) LoadLaneMask(lane Scalar) Mask {
	return Mask{a.emitAccess(ir.LoadBits, checkLane(lane)).DefineResult(ir.Mask)}
}

// Expand reads consecutive words into the lanes that are set in m. It may read a full vector, and
// the other lanes are undefined.
func (a Address) Expand(m Mask) Ints { return Ints{a.emitAccess(ir.Expand, m.v).DefineResult(ir.Ints)} }

// Compress writes the lanes that are set in m consecutively. It may overwrite the remainder of a
// full vector with undefined values.
func (x Ints) Compress(a Address, m Mask) { a.emitAccess(ir.Compress, x.v, m.v) }

// Store writes the low 32 bits of x.
func (x Scalar) Store(a Address) { a.emitAccess(ir.StoreScalar, x.v) }

// Store writes the vector x.
func (x Floats) Store(a Address) { a.emitAccess(ir.Store, x.v) }

// Store writes the vector x.
func (x Ints) Store(a Address) { a.emitAccess(ir.Store, x.v) }

// StoreMasked writes the lanes that are set in m. It may read the other lanes and write them back.
func (x Ints) StoreMasked(a Address, m Mask) { a.emitAccess(ir.StoreMasked, x.v, m.v) }

// Stream is a non-temporal Store, for an aligned vector that is not cached and will not be read
// soon. It need not load the old contents.
func (x Ints) Stream(a Address) { a.emitAccess(ir.Stream, x.v) }

// Prefetch may start to load the cache line at a. Any address is safe.
func (a Address) Prefetch() { a.emitAccess(ir.Prefetch) }

// Fetch reads one record of four or eight words per lane, and returns each field as a vector. The
// vector at indices holds the unsigned word offset of each record from a. The caller must have
// clamped those offsets, including the ones in padding lanes.
//
// It is several times faster than gather instructions.
func (a Address) Fetch(indices Address, fields int) (record []Ints) {
	if fields != 4 && fields != 8 {
		ir.Failf("Fetch: invalid field count %d: must be 4 or 8", fields)
	}
	in := a.emitAccess(ir.Fetch)
	in.Indices = &indices.a
	for range fields {
		record = append(record, Ints{in.DefineResult(ir.Ints)})
	}
	return record
}

// StoreRecords writes one record of four words per lane, stride words apart. The records may be
// consecutive rows, starting at a [RowAddr].
func (a Address) StoreRecords(stride int, f0, f1, f2, f3 Ints) {
	if stride < 4 {
		ir.Failf("StoreRecords: invalid stride %d: must be >= 4", stride)
	}
	if a.a.Extent.RowSize == stride*ir.WordSize { // Each lane writes a different row.
		a.a.Extent.Row, a.a.Extent.RowSize = nil, 0
	}
	a.emitAccess(ir.StoreRecords, f0.v, f1.v, f2.v, f3.v).Imm = stride
}

// LoadRows reads the vector at lane of a block of 4×4 pixels, whose rows are stride bytes apart. A
// pixel is four bytes, in little-endian order.
func (a Address) LoadRows(stride, lane Scalar) Ints {
	in := a.emitAccess(ir.LoadRows, stride.v)
	in.Imm = Scalar{checkLane(lane)}.ConstValue()
	return Ints{in.DefineResult(ir.Ints)}
}

// StoreRows is the inverse of [Address.Rows].
func (x Ints) StoreRows(a Address, stride, lane Scalar) {
	a.emitAccess(ir.StoreRows, stride.v, x.v).Imm = Scalar{checkLane(lane)}.ConstValue()
}
