package probes

import (
	"math"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/kernel/optest/reference"
)

// probes holds the code for each of reference.Cases, which defines its expected result.
var probes = map[string]func(o *operands){
	"AddFloats":              func(o *operands) { o.storeFloats(o.fx.Add(o.fy)) },
	"AddFloats/never fused":  func(o *operands) { o.storeFloats(o.fx.Mul(o.fy).Add(o.fx)) },
	"SubFloats":              func(o *operands) { o.storeFloats(o.fx.Sub(o.fy)) },
	"MulFloats":              func(o *operands) { o.storeFloats(o.fx.Mul(o.fy)) },
	"DivFloats":              func(o *operands) { o.storeFloats(o.fx.Div(o.fy)) },
	"MinFloats":              func(o *operands) { o.storeFloats(o.fx.Min(o.fy)) },
	"MaxFloats":              func(o *operands) { o.storeFloats(o.fx.Max(o.fy)) },
	"MinFloats/with 1":       func(o *operands) { o.storeFloats(o.fx.Min(Float(1))) },
	"MaxFloats/with 0":       func(o *operands) { o.storeFloats(o.fx.Max(Float(0))) },
	"MinFloats/of a product": probeMinOfProduct,
	"MaxFloats/of a product": probeMaxOfProduct,
	"Sqrt":                   func(o *operands) { o.storeFloats(o.fx.Sqrt()) },
	"Floor":                  func(o *operands) { o.storeFloats(o.fx.Floor()) },
	"RoundToEven":            func(o *operands) { o.storeFloats(o.fx.RoundToEven()) },
	"ConvertToInts":          func(o *operands) { o.storeInts(o.fx.ConvertToInts()) },
	"AsInts":                 func(o *operands) { o.storeInts(o.fx.AsInts()) },
	"EqualFloats":            func(o *operands) { o.storeMask(o.fx.Equal(o.fy)) },
	"LessFloats":             func(o *operands) { o.storeMask(o.fx.Less(o.fy)) },
	"LessEqualFloats":        func(o *operands) { o.storeMask(o.fx.LessEqual(o.fy)) },
	"MergeFloats":            func(o *operands) { o.storeFloats(o.fx.Merge(o.fy, o.m)) },
	"ReduceMin":              func(o *operands) { o.storeFloats(o.fx.ReduceMin()) },

	"Add":                 func(o *operands) { o.storeInts(o.x.Add(o.y)) },
	"Sub":                 func(o *operands) { o.storeInts(o.x.Sub(o.y)) },
	"Mul":                 func(o *operands) { o.storeInts(o.x.Mul(o.y)) },
	"And":                 func(o *operands) { o.storeInts(o.x.And(o.y)) },
	"Or":                  func(o *operands) { o.storeInts(o.x.Or(o.y)) },
	"Xor":                 func(o *operands) { o.storeInts(o.x.Xor(o.y)) },
	"AndNot":              func(o *operands) { o.storeInts(o.x.AndNot(o.y)) },
	"AndNot/of Or":        func(o *operands) { o.storeInts(o.x.Or(o.y).AndNot(o.z)) },
	"AndNot/by Xor":       func(o *operands) { o.storeInts(o.z.AndNot(o.x.Xor(o.y))) },
	"Xor/of AndNot":       func(o *operands) { o.storeInts(o.x.AndNot(o.y).Xor(o.z)) },
	"Or/of And":           func(o *operands) { o.storeInts(o.z.Or(o.x.And(o.y))) },
	"Min":                 func(o *operands) { o.storeInts(o.x.Min(o.y)) },
	"Max":                 func(o *operands) { o.storeInts(o.x.Max(o.y)) },
	"MinUnsigned":         func(o *operands) { o.storeInts(o.x.MinUnsigned(o.y)) },
	"Abs":                 func(o *operands) { o.storeInts(o.x.Abs()) },
	"AddSaturatedBytes":   func(o *operands) { o.storeInts(o.x.AddSaturatedBytes(o.y)) },
	"MulHalves":           func(o *operands) { o.storeInts(o.x.And(Int(0x00ff00ff)).MulHalves(replicateInHalves(o.y, 255))) },
	"Div255Halves":        func(o *operands) { o.storeInts(o.x.Div255Halves()) },
	"ScaleHalves":         func(o *operands) { o.storeInts(o.x.And(Int(0x7fff7fff)).ScaleHalves(o.y.And(Int(0x7fff7fff)))) },
	"LerpHalves":          probeLerpHalves,
	"ShiftHalvesRight":    func(o *operands) { o.storeInts(o.x.ShiftHalvesRight(3)) },
	"ShiftAllLeft":        func(o *operands) { o.storeInts(o.x.ShiftAllLeft(5)) },
	"ShiftAllRight":       func(o *operands) { o.storeInts(o.x.ShiftAllRight(31)) },
	"ShiftAllRightSigned": func(o *operands) { o.storeInts(o.x.ShiftAllRightSigned(9)) },
	"ShiftAllRight/by 0":  func(o *operands) { o.storeInts(o.x.ShiftAllRight(0).ShiftAllRightSigned(0).ShiftHalvesRight(0)) },
	"ShiftLeft":           func(o *operands) { o.storeInts(o.x.ShiftLeft(o.y.And(Int(127)))) },
	"ShiftRight":          func(o *operands) { o.storeInts(o.x.ShiftRight(o.y.And(Int(127)))) },
	"ConvertToFloats":     func(o *operands) { o.storeFloats(o.x.ConvertToFloats()) },
	"AsFloats":            func(o *operands) { o.storeFloats(o.x.AsFloats()) },
	"FromLittleEndian":    func(o *operands) { o.storeInts(AddrOf(&input.Pixels).Word(o.i).Ints().FromLittleEndian()) },
	"Equal":               func(o *operands) { o.storeMask(o.x.Equal(o.y)) },
	"Greater":             func(o *operands) { o.storeMask(o.y.Less(o.x)) },
	"Negative":            func(o *operands) { o.storeMask(o.x.Negative()) },
	"Merge":               func(o *operands) { o.storeInts(o.x.Merge(o.y, o.m)) },
	"Masked":              func(o *operands) { o.storeInts(o.x.Masked(o.m)) },
	"ReduceOr":            func(o *operands) { o.storeInts(Int(1).ShiftLeft(o.x.And(Int(31))).Masked(o.m).ReduceOr()) },
	"First":               func(o *operands) { o.storeScalar(o.x.First()) },
	"First/signed":        func(o *operands) { o.storeScalar(o.x.First().Less(Num(0)).Scalar()) },

	"AndMasks":         func(o *operands) { o.storeMask(o.m.And(o.n)) },
	"OrMasks":          func(o *operands) { o.storeMask(o.m.Or(o.n)) },
	"AndNotMasks":      func(o *operands) { o.storeMask(o.m.AndNot(o.n)) },
	"NotMask":          func(o *operands) { o.storeMask(o.m.Not()) },
	"NotMask/to Merge": func(o *operands) { o.storeInts(o.x.Merge(o.y, o.m.Not().And(o.y.Less(o.x)))) },
	"ToBits":           func(o *operands) { o.storeScalar(o.m.ToBits()) },
	"Count":            func(o *operands) { o.storeScalar(o.m.Count()) },

	"AddScalars":             func(o *operands) { o.storeScalar(o.s.Add(o.t)) },
	"AddScalars/known":       func(o *operands) { o.storeScalar(Num(3).AddConst(4).Add(o.s.AddConst(-0x12345678))) },
	"SubScalars":             func(o *operands) { o.storeScalar(o.s.Sub(o.t)) },
	"SubScalars/known":       func(o *operands) { o.storeScalar(Num(7).Sub(o.s.Sub(Num(0x12345)))) },
	"MulScalars":             func(o *operands) { o.storeScalar(o.s.Mul(o.t)) },
	"MulScalars/known":       func(o *operands) { o.storeScalar(Num(3).Mul(o.s.MulConst(16).MulConst(-5))) },
	"AndScalars":             func(o *operands) { o.storeScalar(o.s.And(o.t).And(Num(-0x1235))) },
	"OrScalars":              func(o *operands) { o.storeScalar(Num(0x1230).Or(o.s).Or(o.t)) },
	"XorScalars":             func(o *operands) { o.storeScalar(o.s.Xor(o.t).Xor(Num(1))) },
	"ShiftScalarLeft":        func(o *operands) { o.storeScalar(o.s.ShiftLeft(o.t.And(Num(31)))) },
	"ShiftScalarLeft/known":  func(o *operands) { o.storeScalar(Num(3).ShiftLeft(o.t.And(Num(15))).ShiftLeft(Num(7))) },
	"ShiftScalarRight":       func(o *operands) { o.storeScalar(o.s.ShiftRight(o.t.And(Num(31)))) },
	"ShiftScalarRight/known": func(o *operands) { o.storeScalar(o.s.ShiftRight(Num(31))) },
	"Sign":                   func(o *operands) { o.storeScalar(o.s.Sign()) },
	"TrailingZeros":          func(o *operands) { o.storeScalar(o.s.TrailingZeros()) },
	"Broadcast":              func(o *operands) { o.storeInts(o.t.Broadcast()) },
	"FromBits":               func(o *operands) { o.storeMask(o.s.ToLaneMask(Num(3))) },

	"Constant":               func(o *operands) { o.storeInts(Int(-0x789abcde)) },
	"Constant/float":         func(o *operands) { o.storeFloats(Float(0.1)) },
	"Constant/negative zero": func(o *operands) { o.storeFloats(newNegativeZero()) },
	"Constant/infinity":      func(o *operands) { o.storeFloats(FloatInf()) },
	"Table": func(o *operands) {
		o.storeBlock(func(lane Scalar) Ints { return GenerateLanes(lane, func(i int) int { return i*i - 9 }) })
	},
	"Table/lane sequence":        func(o *operands) { o.storeInts(EnumerateLanes(o.i)) },
	"Variable":                   func(o *operands) { o.storeInts(o.x.Var()) },
	"Assign":                     probeAssignVector,
	"Assign/scalar":              probeAssignScalar,
	"Assign/after uses":          probeAssignAfterUses,
	"Assign/repeated expression": probeRepeatedExpression,

	"LoadScalar":          func(o *operands) { o.storeScalar(AddrOf(&input.X).Word(o.i).Scalar().Less(Num(0)).Scalar()) },
	"Load":                func(o *operands) { o.storeInts(AddrOf(&input.Y).Word(o.i).Ints()) },
	"Load/fixed":          func(o *operands) { o.storeInts(RowAddr(input.Table[:], Num(2)).Ints()) },
	"Load/row":            func(o *operands) { o.storeInts(RowAddr(input.Table[:], o.s.And(Num(3))).Ints()) },
	"Load/around stores":  probeLoadAroundStores,
	"Load/bytes":          func(o *operands) { o.storeInts(AddrOf(&input.Z).Byte(o.i.MulConst(-4)).Word(o.i).Word(o.i).Ints()) },
	"Splat":               func(o *operands) { o.storeInts(AddrOf(&input.X).Word(o.i).Int()) },
	"Splat/fixed":         func(o *operands) { o.storeInts(AddrOf(&input.Table[1][5]).Int()) },
	"Splat/after a store": probeSplatAfterStore,
	"LoadBits":            probeLoadBits,
	"Lookup":              func(o *operands) { o.storeInts(AddrOf(&input.Table[3]).Lookup(o.x)) },
	"Permute":             func(o *operands) { o.storeInts(AddrOf(&input.Y).Word(o.i).Permute(o.x)) },
	"Expand":              func(o *operands) { o.storeInts(AddrOf(&input.X).Word(o.i).Expand(o.m)) },
	"Fetch":               func(o *operands) { o.storeInts(hashFields(AddrOf(&input.X).Fetch(o.indexAddress(), 4))) },
	"Fetch/eight":         func(o *operands) { o.storeInts(hashFields(AddrOf(&input.Y).Fetch(o.indexAddress(), 8))) },
	"Fetch/one field":     func(o *operands) { o.storeInts(AddrOf(&input.X).Word(o.s.And(Num(3))).Fetch(o.indexAddress(), 4)[3]) },
	"LoadRows":            probeLoadRows,
	"Prefetch":            probePrefetch,

	"StoreScalar":  func(o *operands) { o.s.Store(o.outputAddress()) },
	"Store":        func(o *operands) { o.x.Store(o.outputAddress()) },
	"StoreMasked":  func(o *operands) { o.x.StoreMasked(o.outputAddress(), o.m) },
	"Compress":     func(o *operands) { o.x.Compress(o.outputAddress(), o.m) },
	"Stream":       func(o *operands) { o.x.Stream(o.outputAddress()) },
	"StoreRecords": probeStoreRecords,
	"StoreRows":    probeStoreRows,

	"If":                  probeIf,
	"If/else":             probeIfElse,
	"If/each test":        probeEachPredicate,
	"If/skip if inactive": probeSkipIfInactive,
	"While":               probeCountedLoop,
	"While/nested":        probeNestedLoops,
	"While/any lane":      probeWhileAny,
	"While/each active":   probeForEachActive,
	"ToBits/of a block":   probeBlockBits,
}

func newNegativeZero() Floats { return Float(float32(math.Copysign(0, -1))) }

// probeMinOfProduct has an operand that is never a signaling NaN, and constant bounds. A back end may
// use its native minimum for some of those bounds.
func probeMinOfProduct(o *operands) {
	product := o.fx.Mul(o.fy)
	o.storeInts(product.Min(Float(0)).AsInts().Xor(product.Min(Float(-1.5)).AsInts()))
}

func probeMaxOfProduct(o *operands) {
	product := o.fx.Mul(o.fy)
	o.storeInts(product.Max(Float(0)).AsInts().Add(product.Max(newNegativeZero()).AsInts().ShiftAllRightSigned(1)))
}

func replicateInHalves(x Ints, bits int) Ints { return x.And(Int(bits)).Mul(Int(0x10001)) }

func probeLerpHalves(o *operands) {
	low15 := Int(0x7fff7fff)
	o.storeInts(o.x.And(low15).LerpHalves(o.y.And(low15), replicateInHalves(o.z, 0x7fff)))
}

func probeAssignVector(o *operands) {
	v := o.x.Var()
	v.Set(o.y)
	o.storeInts(v)
}

func probeAssignScalar(o *operands) {
	v := o.s.Var()
	old := v.ShiftLeft(Num(0))
	v.Set(o.t)
	o.storeScalar(old.Add(v))
}

// probeAssignAfterUses assigns to a variable after operations on it that a back end may defer, or
// implement without an instruction.
func probeAssignAfterUses(o *operands) {
	v := o.x.Var()
	negative, conjunction, reinterpreted := v.Negative(), v.And(o.y), v.AsFloats()
	v.Set(o.y)
	o.storeInts(conjunction.Xor(o.z).Merge(reinterpreted.AsInts().ShiftAllRightSigned(8), negative).Add(v))
}

// probeRepeatedExpression repeats an operation where a back end must not reuse the previous result: after
// the branch that computed it, after a Set, and in a loop that assigns later.
func probeRepeatedExpression(o *operands) {
	v, total := o.x.Var(), Int(0).Var()
	add := func() { total.Set(total.Add(v.Xor(o.y))) }
	If(o.s.Less(o.t), add)
	add()
	v.Set(o.z)
	add()
	ForRange(Num(0), Num(2), 1, func(Scalar) {
		add()
		v.Set(o.y)
	})
	o.storeInts(total)
}

// probeLoadAroundStores is like probeRepeatedExpression for a load, which also must not be reordered with a
// store.
func probeLoadAroundStores(o *operands) {
	o.x.Store(o.outputAddress())
	first := o.outputAddress().Ints()
	o.y.Store(o.outputAddress())
	total := o.z.Add(first).Add(o.outputAddress().Ints()).Var()
	ForRange(Num(0), Num(2), 1, func(Scalar) {
		total.Set(total.Add(o.outputAddress().Ints()))
		o.z.Store(o.outputAddress())
	})
	o.storeInts(total)
}

func probeSplatAfterStore(o *operands) {
	o.t.Store(AddrOf(&output.Cell[1]))
	o.storeInts(AddrOf(&output.Cell[1]).Int())
}

func probeLoadBits(o *operands) {
	o.storeBlock(func(lane Scalar) Ints { return Int(1).Masked(AddrOf(&input.X).Word(o.blockStart()).LoadLaneMask(lane)) })
}

func hashFields(fields []Ints) Ints {
	sum := fields[0]
	for _, f := range fields[1:] {
		sum = sum.Mul(Int(31)).Add(f)
	}
	return sum
}

func probeLoadRows(o *operands) {
	start, stride := AddrOf(&input.Pixels).Byte(o.blockStart()), AddrOf(&input.Stride).Scalar()
	o.storeBlock(func(lane Scalar) Ints { return start.LoadRows(stride, lane) })
}

func probePrefetch(o *operands) {
	AddrOf(&input.X).Word(o.s).Prefetch()
	o.storeInts(o.x)
}

func probeStoreRecords(o *operands) {
	o.row.Word(o.i.MulConst(reference.RecordStride)).StoreRecords(reference.RecordStride, o.x, o.y, o.z, EnumerateLanes(o.i))
}

func probeStoreRows(o *operands) {
	block := o.blockStart()
	start := o.row.Word(block.MulConst(4)).Byte(Num(1))
	ForEachSubvector(func(lane Scalar) {
		AddrOf(&input.X).Word(block).Word(lane).Ints().StoreRows(start, Num(reference.RowStride), lane)
	})
}

func probeIf(o *operands) {
	v := o.y.Var()
	If(o.s.Less(o.t), func() { v.Set(o.x) })
	o.storeInts(v)
}

func probeIfElse(o *operands) {
	v := o.y.Var()
	IfElse(o.s.Equal(o.t), func() { v.Set(o.x) }, func() { v.Set(o.z) })
	o.storeInts(v)
}

func probeEachPredicate(o *operands) {
	s, t, tests := o.s, o.t, Num(0)
	for _, c := range []Cond{
		s.Equal(t), s.Equal(t).Not(), s.Less(t), s.AtLeast(t), o.m.Any(), o.m.Any().Not(),
		s.Less(Num(-1)), Num(70000).Less(t), s.HasAnyBit(6),
	} {
		tests = tests.MulConst(2).Add(c.Scalar())
	}
	o.storeScalar(tests)
}

func probeSkipIfInactive(o *operands) {
	v := o.y.Var()
	SkipIfInactive(o.m, func() { v.Set(o.x.Merge(v, o.m)) })
	o.storeInts(v)
}

func probeCountedLoop(o *operands) {
	sum := o.x.Var()
	ForRange(Num(0), o.s.And(Num(7)), 1, func(Scalar) { sum.Set(sum.Add(o.y)) })
	o.storeInts(sum)
}

func probeNestedLoops(o *operands) {
	sum := o.x.Var()
	ForRange(Num(0), o.s.And(Num(3)), 1, func(i Scalar) {
		ForRange(i, Num(4), 2, func(j Scalar) { sum.Set(sum.Mul(Int(3)).Add(j.Broadcast()).Add(AddrOf(&input.Table[0][1]).Int())) })
	})
	o.storeInts(sum)
}

func probeWhileAny(o *operands) {
	remaining, length := o.x.Var(), Int(0).Var()
	unfinished := func() Mask { return remaining.Equal(Int(0)).Not() }
	While(func() Cond { return unfinished().Any() }, func() {
		length.Set(length.Add(Int(1).Masked(unfinished())))
		remaining.Set(remaining.ShiftAllRight(1))
	})
	o.storeInts(length)
}

func probeForEachActive(o *operands) {
	block := o.blockStart()
	AddrOf(&input.X).Word(block).Scalar().And(Num(0xffff)).Store(AddrOf(&output.Cell[0]))
	ForEachActiveSubvector(AddrOf(&output.Cell[0]), func(lane Scalar, m Mask) {
		GenerateLanes(lane, func(i int) int { return i }).StoreMasked(o.row.Word(block).Word(lane), m)
	})
}

func probeBlockBits(o *operands) {
	block := AddrOf(&input.Z).Word(o.blockStart())
	o.storeScalar(PackBlockMask(func(lane Scalar) Mask { return block.Word(lane).Ints().Negative() }))
}
