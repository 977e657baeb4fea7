package vec

import "github.com/raster/raster/internal/gen/ir"

// BlockLanes is the number of lanes in a block, which is a multiple of the lane count of every
// target. A block's mask is that many bits of a word.
const BlockLanes = ir.BlockLanes

// LaneCount returns the number of lanes in a vector: 1, 4, 8 or 16, or up to four times that within
// [InterleaveVectors].
func LaneCount() int { return activeBuilder.lanes }

// ForEachVector runs body for each vector of n lanes, with the index i of its first lane. The last
// vector may extend past n.
func ForEachVector(n Scalar, body func(i Scalar)) { ForRange(Num(0), n, LaneCount(), body) }

// ForEachSubvector unrolls body for each vector of a block.
func ForEachSubvector(body func(lane Scalar)) {
	if LaneCount() > activeBuilder.target.Lanes {
		ir.Failf("ForEachSubvector cannot be interleaved")
	}
	for lane := 0; lane < BlockLanes; lane += LaneCount() {
		body(Num(lane))
	}
}

// ForEachActiveSubvector runs body for at least those vectors of a block that have a bit set in the
// block mask at bits, which body must not modify. With one lane, it skips all other vectors.
func ForEachActiveSubvector(bits Address, body func(lane Scalar, m Mask)) {
	if LaneCount() == 4 { // Four subvectors are faster with one shared load.
		blockMask := bits.Scalar()
		ForEachSubvector(func(lane Scalar) { body(lane, blockMask.ToLaneMask(lane)) })
		return
	}
	if LaneCount() > 1 {
		ForEachSubvector(func(lane Scalar) { body(lane, bits.LoadLaneMask(lane)) })
		return
	}
	remaining := bits.Scalar().Var()
	While(remaining.NotZero, func() {
		lane := remaining.TrailingZeros()
		remaining.Set(remaining.And(remaining.AddConst(-1)))
		body(lane, Num(1).ToLaneMask(Num(0)))
	})
}

// PackBlockMask concatenates the masks of a block's vectors into a block mask.
func PackBlockMask(maskAt func(lane Scalar) Mask) (bits Scalar) {
	ForEachSubvector(func(lane Scalar) {
		b := maskAt(lane).ToBits().ShiftLeft(lane)
		if !lane.IsConst(0) {
			b = b.Or(bits)
		}
		bits = b
	})
	return bits
}

// GenerateLanes returns the vector f(lane), f(lane+1) and so on. lane is the first lane of a vector
// within its block.
func GenerateLanes(lane Scalar, f func(lane int) int) Ints {
	words := make([]int32, max(BlockLanes, LaneCount()))
	for i := range words {
		words[i] = int32(f(i))
	}
	return Ints{emitInstr(ir.Instr{Op: ir.Table, Args: []*ir.Value{checkLane(lane)}, Words: words}).DefineResult(ir.Ints)}
}

// checkLane checks that lane is the first lane of a vector within a block. It must be a constant
// unless vectors have one lane.
func checkLane(lane Scalar) *ir.Value {
	if LaneCount() == 1 && !lane.v.IsConst {
		return lane.v
	}
	if n := lane.ConstValue(); n < 0 || n >= BlockLanes || n%LaneCount() != 0 {
		ir.Failf("invalid lane %d: must be a multiple of %d in [0, %d)", n, LaneCount(), BlockLanes)
	}
	return lane.v
}

// EnumerateLanes returns the vector from, from+1 and so on.
func EnumerateLanes(from Scalar) Ints {
	return from.Broadcast().Add(GenerateLanes(Num(0), func(i int) int { return i }))
}

// selectInterleaveFactor returns the number of vectors to interleave, at most limit.
func selectInterleaveFactor(limit int) int {
	if limit != 2 && limit != 4 {
		ir.Failf("invalid interleave limit %d: must be 2 or 4", limit)
	}
	if activeBuilder.target.InterleaveFactor == nil || LaneCount() > activeBuilder.target.Lanes {
		return 1
	}
	return activeBuilder.target.InterleaveFactor(limit)
}

// InterleaveVectors runs f with vectors that are up to limit times as wide, where limit is 2 or 4.
// Each operation is then emitted that many times in a row. It hides latency in a loop with a long
// dependency chain and few live values.
//
// A vector defined outside f must be uniform across lanes, and not a Var. Any other fails at
// generation, as do operations on a single subvector of a block, such as ToBits.
func InterleaveVectors(limit int, f func()) {
	n := selectInterleaveFactor(limit)
	if n == 1 {
		f()
		return
	}
	activeBuilder.lanes = n * activeBuilder.target.Lanes
	body := captureBlock(f)
	activeBuilder.lanes = activeBuilder.target.Lanes
	emitInstr(ir.Instr{Op: ir.Interleave, Imm: n, Body: body})
}

// InterleavePairs is InterleaveVectors with a factor of exactly 2, on any target that interleaves.
func InterleavePairs(f func()) {
	if selectInterleaveFactor(2) == 2 {
		InterleaveVectors(2, f)
	} else {
		InterleaveVectors(4, f)
	}
}

// ForEachVectorInterleaved is [ForEachVector] within [InterleaveVectors]. It may access limit
// vectors past n.
func ForEachVectorInterleaved(limit int, n Scalar, body func(i Scalar)) {
	InterleaveVectors(limit, func() { ForEachVector(n, body) })
}
