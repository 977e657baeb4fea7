package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// A fetchOrder iterates over the vectors of a batch, whose fragments read the Record of their
// triangles. It follows Shading.Order, because a branch on each vector's kind would be mispredicted.
type fetchOrder struct {
	ids    Address
	serial Scalar // of slot 0
}

// The lists of layout.FetchOrder.
const (
	divergentVectors = iota
	uniformVectors
	uniformPairs
)

// recordShift converts a slot to the word offset of its record in a group.
const recordShift = 3

// declareFetchOrderParams declares the parameters of a kernel that follows InterpolateAttributes.
func declareFetchOrderParams() fetchOrder {
	return fetchOrder{DeclareSliceParam[layout.SampleID]("ids", ReadOnly), DeclareIntegerParam[int32]("serial")}
}

// classifyVectors sets Shading.Order for n fragments, and Shading.Index for its divergent vectors.
func (o fetchOrder) classifyVectors(n Scalar) {
	order, serial := &shading.Order, o.serial.Broadcast()
	setIndex := func(i Scalar) {
		computeSlot(o.ids.Word(i).Ints(), serial).ShiftAllLeft(recordShift).Store(AddrOf(&shading.Index).Word(i))
	}
	if LaneCount() == 1 {
		n.Store(AddrOf(&order.Len[divergentVectors]))
		ForEachVector(n, setIndex)
		return
	}
	// The lists are built in a second loop, so that the addresses of the first loop's stores do not
	// depend on its comparisons.
	pairCount := Num(0).Var()
	ForRange(Num(0), n, 2*LaneCount(), func(i Scalar) {
		first, second := o.ids.Word(i), o.ids.Word(i).Word(Num(LaneCount()))
		firstID, secondIDs := first.Int(), second.Ints()
		for k, difference := range []Ints{first.Ints().Xor(firstID), secondIDs.Xor(second.Int()), secondIDs.Xor(firstID)} {
			difference.Less(Int(1 << layout.IDShift)).ToBits().Store(AddrOf(&order.EqualLanes[k]).Word(pairCount))
		}
		pairCount.Set(pairCount.AddConst(1))
	})
	counts := [...]Scalar{Num(0).Var(), Num(0).Var(), Num(0).Var()}
	ForEachVector(pairCount, func(pair Scalar) {
		appendTo := func(list int, starts Ints, m Mask) {
			starts.Compress(AddrOf(&order.Lists[list]).Word(counts[list]), m)
			counts[list].Set(counts[list].Add(m.Count()))
		}
		allEqual := func(k int) Mask { return AddrOf(&order.EqualLanes[k]).Word(pair).Ints().Equal(Int(1<<LaneCount() - 1)) }
		starts, isPair := EnumerateLanes(pair).Mul(Int(2*LaneCount())), allEqual(0).And(allEqual(2))
		appendTo(uniformPairs, starts, starts.Less(n.Broadcast()).And(isPair))
		for k, starts := range []Ints{starts, starts.Add(Int(LaneCount()))} {
			isListed := starts.Less(n.Broadcast()).AndNot(isPair)
			appendTo(uniformVectors, starts, isListed.And(allEqual(k)))
			appendTo(divergentVectors, starts, isListed.AndNot(allEqual(k)))
		}
	})
	for list, count := range counts {
		count.Store(AddrOf(&order.Len[list]))
	}
	forEachListed(divergentVectors, setIndex)
}

func forEachListed(list int, body func(i Scalar)) {
	ForRange(Num(0), AddrOf(&shading.Order.Len[list]).Scalar(), 1, func(k Scalar) { body(AddrOf(&shading.Order.Lists[list]).Word(k).Scalar()) })
}

// forEachVector is ForEachVector, in an unspecified order.
func (o fetchOrder) forEachVector(body func(i Scalar, r recordReader)) {
	forEachDivergent(body)
	o.forEachUniform(body)
}

// forEachDivergent runs body for each divergent vector. With one lane, all count as divergent.
func forEachDivergent(body func(i Scalar, r recordReader)) {
	visit := func(i Scalar) { body(i, recordReader{offsets: AddrOf(&shading.Index).Word(i)}) }
	if LaneCount() == 1 {
		ForEachVector(AddrOf(&shading.Order.Len[divergentVectors]).Scalar(), visit)
	} else {
		forEachListed(divergentVectors, visit)
	}
}

// forEachUniform runs body for each uniform vector. It interleaves the pairs.
func (o fetchOrder) forEachUniform(body func(i Scalar, r recordReader)) {
	if LaneCount() == 1 {
		return
	}
	newUniformReader := func(i Scalar) recordReader {
		slot := o.ids.Word(i).Scalar().ShiftRight(Num(layout.IDShift)).Sub(o.serial)
		return recordReader{isUniform: true, offset: slot.ShiftLeft(Num(recordShift))}
	}
	forEachListed(uniformVectors, func(i Scalar) { body(i, newUniformReader(i)) })
	pairLanes := 2 * LaneCount()
	InterleavePairs(func() {
		forEachListed(uniformPairs, func(i Scalar) {
			r := newUniformReader(i)
			body(i, r)
			if LaneCount() < pairLanes { // The instruction set does not interleave.
				body(i.AddConst(LaneCount()), r)
			}
		})
	})
}

// A recordReader reads one record for each lane.
type recordReader struct {
	isUniform bool
	offset    Scalar  // the word offset of the record, if it is uniform
	offsets   Address // that of each lane otherwise
}

// A record returns its word k in each lane.
type record func(k int) Floats

// read returns the records of fieldCount words, 4 or 8, that are relative to base. A uniform word is
// loaded at each use, which is cheaper than spilling it.
func (r recordReader) read(base Address, fieldCount int) record {
	if r.isUniform {
		return func(k int) Floats { return base.Word(r.offset).Word(Num(k)).Float() }
	}
	words := base.Fetch(r.offsets, fieldCount)
	return func(k int) Floats { return words[k].AsFloats() }
}
