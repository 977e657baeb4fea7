package portable

import (
	"fmt"
	"math"

	"github.com/raster/raster/internal/gen/emit"
	"github.com/raster/raster/internal/gen/ir"
)

// roundedExpression is {0} rounded to the nearest even integer, because a float64 has no fraction bits at
// 1.5×2⁵². The functions of package math may compile to calls, which spill every live value.
const roundedExpression = "float64({0}) + 0x1.8p52 - 0x1.8p52"

// expressions holds the pure operations as Go expressions. {0}, {1} and {2} are the operands and
// {n} is the immediate. An expression may have the form a ? b : c. None calls a helper, since the
// compiler inlines little into functions as large as kernels.
var expressions = map[*ir.Op]string{
	ir.AddFloats: "{0} + {1}",
	ir.SubFloats: "{0} - {1}",
	ir.MulFloats: "float32({0} * {1})", // The conversion prevents fusion.
	ir.DivFloats: "float32({0} / {1})",
	ir.MinFloats: "{0} < {1} ? {0} : {1}",
	ir.MaxFloats: "{0} > {1} ? {0} : {1}",
	ir.Sqrt:      "float32(math.Sqrt(float64({0})))",

	ir.Floor:           "float32(" + roundedExpression + ") > {0} ? float32(" + roundedExpression + " - 1) : float32(" + roundedExpression + ")",
	ir.RoundToEven:     "float32(" + roundedExpression + ")",
	ir.ConvertToInts:   "int32({0})",
	ir.ConvertToFloats: "float32({0})",

	ir.AsInts:           "int32(math.Float32bits({0}))",
	ir.AsFloats:         "math.Float32frombits(uint32({0}))",
	ir.FromLittleEndian: "cpu.IsBigEndian ? int32(bits.ReverseBytes32(uint32({0}))) : {0}",

	ir.Add:               "{0} + {1}",
	ir.Sub:               "{0} - {1}",
	ir.Mul:               "{0} * {1}",
	ir.Min:               "min({0}, {1})",
	ir.Max:               "max({0}, {1})",
	ir.Abs:               "max({0}, -{0})",
	ir.MinUnsigned:       "int32(min(uint32({0}), uint32({1})))",
	ir.AddSaturatedBytes: "({0}&0x7f7f7f7f+{1}&0x7f7f7f7f) | ({0}|{1})&^0x7f7f7f7f | int32(uint32({0}&{1}|({0}|{1})&({0}&0x7f7f7f7f+{1}&0x7f7f7f7f))>>7&0x01010101)*255",
	ir.LerpHalves:        "{0} + (({1}&0xffff-{0}&0xffff)*({2}>>16)+1<<14)>>15 + (({1}>>16-{0}>>16)*({2}>>16)+1<<14)>>15<<16",
	ir.ScaleHalves:       "(({0}&0xffff)*({1}&0xffff)+1<<14)>>15 + (({0}>>16)*({1}>>16)+1<<14)>>15<<16",
	ir.MulHalves:         "{0} * ({1} & 0xffff)",
	ir.Div255Halves:      "int32((uint32({0}) + uint32({0})>>8&0x00ff00ff) >> 8 & 0x00ff00ff)",

	ir.And:    "{0} & {1}",
	ir.Or:     "{0} | {1}",
	ir.Xor:    "{0} ^ {1}",
	ir.AndNot: "{0} &^ {1}",

	ir.ShiftAllLeft:        "{0} << {n}",
	ir.ShiftAllRight:       "int32(uint32({0}) >> {n})",
	ir.ShiftHalvesRight:    "int32(uint32({0}) >> {n} & (0xffff >> {n} * 0x10001))",
	ir.ShiftAllRightSigned: "{0} >> {n}",
	ir.ShiftLeft:           "{0} << uint32({1})",
	ir.ShiftRight:          "int32(uint32({0}) >> uint32({1}))",

	ir.EqualFloats:     "{0} == {1}",
	ir.LessFloats:      "{0} < {1}",
	ir.LessEqualFloats: "{0} <= {1}",
	ir.Equal:           "{0} == {1}",
	ir.Greater:         "{0} > {1}",
	ir.Negative:        "{0} < 0",

	ir.MergeFloats: "{2} ? {0} : {1}",
	ir.Merge:       "{2} ? {0} : {1}",
	ir.Masked:      "{1} ? {0} : int32(0)",

	ir.ReduceMin: "{0}",
	ir.ReduceOr:  "{0}",
	ir.First:     "int({0})",
	ir.Broadcast: "int32({0})",

	ir.AndMasks:    "{0} && {1}",
	ir.OrMasks:     "{0} || {1}",
	ir.AndNotMasks: "{0} && !{1}",
	ir.NotMask:     "!{0}",
	ir.ToBits:      "{0} ? 1 : 0",
	ir.Count:       "{0} ? 1 : 0",
	ir.FromBits:    "{0}&1 != 0",

	ir.AddScalars:       "{0} + {1}",
	ir.SubScalars:       "{0} - {1}",
	ir.MulScalars:       "{0} * {1}",
	ir.AndScalars:       "{0} & {1}",
	ir.OrScalars:        "{0} | {1}",
	ir.XorScalars:       "{0} ^ {1}",
	ir.ShiftScalarLeft:  "{0} << ({1} & 31)",
	ir.ShiftScalarRight: "{0} >> ({1} & 31)",

	ir.Sign:          "{0} != 0 ? 1 : 0",
	ir.TrailingZeros: "bits.TrailingZeros32(uint32({0}))",
}

// statements holds the operations that are not pure.
var statements = map[*ir.Op]func(w *sourceWriter, in *ir.Instr){
	ir.Constant: (*sourceWriter).emitConstant,
	ir.Table:    (*sourceWriter).emitTable,
	ir.Variable: (*sourceWriter).emitVariable,
	ir.Assign: func(w *sourceWriter, in *ir.Instr) {
		w.writeLinef("%s = %s", w.formatValue(in.Args[0]), w.formatValue(in.Args[1]))
	},

	ir.LoadScalar: func(w *sourceWriter, in *ir.Instr) { w.defineResult(in, "int("+w.formatWord(ir.Ints, in.At, "")+")") },
	ir.Load:       (*sourceWriter).emitLoad,
	ir.Splat:      (*sourceWriter).emitLoad,
	ir.Permute:    (*sourceWriter).emitLoad,
	ir.Expand:     (*sourceWriter).emitLoad,
	ir.LoadBits:   (*sourceWriter).emitLoadBits,
	ir.Lookup:     (*sourceWriter).emitLookup,
	ir.Fetch:      (*sourceWriter).emitFetch,
	ir.LoadRows:   (*sourceWriter).emitLoadRows,
	ir.Prefetch:   func(w *sourceWriter, in *ir.Instr) { w.emitBlankAssignments(in.At.Index) },

	ir.StoreScalar: func(w *sourceWriter, in *ir.Instr) {
		w.writeLinef("%s = int32(%s)", w.formatWord(ir.Ints, in.At, ""), w.formatValue(in.Args[0]))
	},
	ir.Store:        (*sourceWriter).emitStore,
	ir.Stream:       (*sourceWriter).emitStore,
	ir.Compress:     (*sourceWriter).emitStore,
	ir.StoreMasked:  (*sourceWriter).emitStoreMasked,
	ir.StoreRecords: (*sourceWriter).emitStoreRecords,
	ir.StoreRows:    (*sourceWriter).emitStoreRows,
}

func (w *sourceWriter) emitVariable(in *ir.Instr) { w.defineResult(in, w.formatValue(in.Args[0])) }

func (w *sourceWriter) emitConstant(in *ir.Instr) {
	bits := uint32(in.Imm)
	f := float64(math.Float32frombits(bits))
	switch {
	case in.Results[0].Kind == ir.Ints:
		w.defineResult(in, fmt.Sprintf("int32(%d)", in.Imm))
	case math.IsInf(f, 0) || math.IsNaN(f) || f == 0 && math.Signbit(f): // Go has no such constants.
		w.defineResult(in, fmt.Sprintf("math.Float32frombits(%#x)", bits))
	default:
		w.defineResult(in, fmt.Sprintf("float32(%v)", float32(f)))
	}
}

func (w *sourceWriter) emitTable(in *ir.Instr) {
	lane := in.Args[0]
	if lane.IsConst {
		w.defineResult(in, fmt.Sprintf("int32(%d)", in.Words[lane.N]))
		return
	}
	w.defineResult(in, fmt.Sprintf("tables[%d][%s&15]", emit.InternConstant(&w.tables, [ir.BlockLanes]int32(in.Words)), w.formatValue(lane)))
}
