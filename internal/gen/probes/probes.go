// Package probes is the source of the kernels that test the operations of package vec. They are
// generated into internal/kernel/optest, whose tests compare them with the scalar Go of package
// reference.
package probes

import (
	"github.com/raster/raster/internal/gen/ir"
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/kernel/optest/reference"
)

// The prototypes of the kernels' pointer parameters.
var (
	scratch = new(reference.Scratch)
	input   = new(reference.Input)
	output  = new(reference.Output)
)

// ListKernels lists the kernels.
func ListKernels() []Kernel {
	return []Kernel{
		{Name: "RunCases", Doc: "runs each of reference.Cases, and returns the width of a vector.", Body: runCases},
		{Name: "RunInterleaved", Doc: "is RunCases with the highest interleave factor, for the cases that allow it.", Body: runInterleaved},
		{Name: "RunSpilled", Doc: "is RunCases with too few registers for the operands and the results.", Body: runSpilled},
		{Name: "ReadBack", Doc: "stores n in out.Cell, reads it into a vector outside any loop, and returns a lane.", Body: readBack},
		{Name: "EchoArguments", Doc: "writes its arguments to words, and returns !flag. It has no pointer parameter.", Body: echoArguments},
	}
}

func declareParams() {
	DeclarePointerParam("scratch", scratch, ReadWrite)
	DeclarePointerParam("in", input, ReadOnly)
	DeclarePointerParam("out", output, ReadWrite)
}

func runCases() {
	declareParams()
	ForEachVector(Num(reference.Lanes), func(i Scalar) {
		o := newOperandsAt(i)
		for n := range reference.Cases {
			o.emitProbe(n)
			o.flushStores()
		}
	})
	Return(Num(LaneCount()))
}

func runInterleaved() {
	declareParams()
	var width int
	ForEachVectorInterleaved(4, Num(reference.Lanes), func(i Scalar) {
		width = LaneCount()
		o := newOperandsAt(i)
		for n, c := range reference.Cases {
			if !c.OneVector {
				o.emitProbe(n)
				o.flushStores()
			}
		}
	})
	Return(Num(width))
}

// runSpilled keeps the operands, and then all the results, live across loops that need every
// register.
func runSpilled() {
	declareParams()
	ForEachVector(Num(reference.Lanes), func(i Scalar) {
		o := newOperandsAt(i)
		emitRegisterPressure()
		for n := range reference.Cases {
			o.emitProbe(n)
		}
		emitRegisterPressure()
		o.flushStores()
	})
	Return(Num(LaneCount()))
}

// emitRegisterPressure emits a loop with more live vectors, masks and scalars than any instruction
// set has registers. It is nested two deep, so that its values are the last to be spilled. It
// modifies only out.Cell.
func emitRegisterPressure() {
	const valueCount = 33
	iterations := AddrOf(&input.Stride).Scalar().Sign()
	ForRange(Num(0), iterations, 1, func(Scalar) {
		ForRange(Num(0), iterations, 1, func(iteration Scalar) {
			var (
				scalars [valueCount]Scalar
				vectors [valueCount]Ints
				masks   [valueCount]Mask
			)
			for k := range valueCount {
				scalars[k] = iteration.AddConst(k)
				vectors[k] = scalars[k].Broadcast()
				masks[k] = vectors[k].Equal(vectors[0])
			}
			sum, total := vectors[0], iteration
			for k := range valueCount {
				sum, total = vectors[k].Merge(sum, masks[k]), total.Add(scalars[k])
			}
			sum.First().Add(total).Store(AddrOf(&output.Cell[0]))
		})
	})
}

// operands holds the operands of one vector, with the same names as in package reference.
type operands struct {
	i       Scalar // the index of the vector's first lane
	x, y, z Ints
	fx, fy  Floats
	m, n    Mask
	s, t    Scalar

	row     Address  // the output row of the current case
	pending []func() // the deferred stores of results
}

func newOperandsAt(i Scalar) *operands {
	x, y, z := AddrOf(&input.X).Word(i), AddrOf(&input.Y).Word(i), AddrOf(&input.Z).Word(i)
	return &operands{
		i: i, x: x.Ints(), y: y.Ints(), z: z.Ints(), fx: x.Floats(), fy: y.Floats(),
		m: z.Ints().Negative(), n: y.Ints().Less(Int(0)), s: x.Scalar(), t: y.Scalar(),
	}
}

// emitProbe emits the code of case n.
func (o *operands) emitProbe(n int) {
	probe := probes[reference.Cases[n].Name]
	if probe == nil {
		ir.Failf("the case %q has no probe", reference.Cases[n].Name)
	}
	o.row = AddrOf(&output.Rows[n])
	probe(o)
}

// flushStores emits the pending stores.
func (o *operands) flushStores() {
	for _, store := range o.pending {
		store()
	}
	o.pending = nil
}

func (o *operands) outputAddress() Address { return o.row.Word(o.i) }
func (o *operands) indexAddress() Address  { return AddrOf(&input.Index).Word(o.i) }
func (o *operands) blockStart() Scalar     { return o.i.And(Num(-BlockLanes)) }

// deferStore defers the call store(a) until flushStores.
func (o *operands) deferStore(a Address, store func(Address)) {
	o.pending = append(o.pending, func() { store(a) })
}

func (o *operands) storeInts(v Ints)     { o.deferStore(o.outputAddress(), v.Store) }
func (o *operands) storeFloats(v Floats) { o.deferStore(o.outputAddress(), v.Store) }
func (o *operands) storeMask(m Mask) {
	o.deferStore(o.outputAddress(), func(a Address) { Int(1).Masked(m).Store(a) })
}
func (o *operands) storeScalar(s Scalar) {
	o.deferStore(o.outputAddress(), func(a Address) { s.Broadcast().Store(a) })
}

// storeBlock adds a result for each vector of the block that contains o.
func (o *operands) storeBlock(resultAt func(lane Scalar) Ints) {
	start := o.row.Word(o.blockStart())
	ForEachSubvector(func(lane Scalar) { o.deferStore(start.Word(lane), resultAt(lane).Store) })
}

func readBack() {
	DeclarePointerParam("out", output, ReadWrite)
	DeclareIntParam("n").Store(AddrOf(&output.Cell[0]))
	Return(AddrOf(&output.Cell[0]).Int().First())
}

// echoArguments has parameters of every class and size, in an order that needs padding.
func echoArguments() {
	flag, half, small := DeclareBoolParam("flag"), DeclareIntegerParam[uint16]("half"), DeclareIntegerParam[uint8]("small")
	box, f := DeclareStructParam[reference.Box]("box"), DeclareFloatParam("f")
	ref, signed, n := DeclareIntegerParam[reference.Ref]("ref"), DeclareIntegerParam[int32]("signed"), DeclareIntParam("n")
	pixels, refs := DeclareSliceParam[byte]("pixels", ReadOnly), DeclareSliceParam[reference.Ref]("refs", ReadOnly)
	table := DeclareArrayParam[[2][3]int32]("table", ReadOnly)
	words := DeclareSliceParam[int32]("words", ReadWrite)
	last := DeclareBoolParam("last")
	for k, s := range []Scalar{
		flag.Scalar(), half, small,
		AddrOf(&box.Left).Scalar(), AddrOf(&box.Size[1]).Int().First(), AddrOf(&box.Tint.Gray).Float().Add(f).ConvertToInts().First(),
		ref.ShiftRight(Num(4)), signed.ShiftRight(Num(4)), n,
		pixels.Int().FromLittleEndian().First(), refs.Word(small).Scalar(), AddrOf(&table[1][2]).Scalar(), last.Scalar(),
	} {
		s.Store(words.Word(Num(k)))
	}
	ReturnBool(flag.Not())
}
