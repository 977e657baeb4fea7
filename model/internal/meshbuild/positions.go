package meshbuild

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshops"
)

const positionBlockLength = 1 << 11

// A PositionTable stores a file's positions in blocks. A block is converted to float32 once
// it is complete, unless its positions are so far from zero that they may need an origin.
// The decision is local, so unused vertices elsewhere in the file do not affect it.
type PositionTable struct {
	length      int
	blocks      []positionBlock
	pending     []mgl64.Vec3 // the last block, if it has not been converted
	needsOrigin bool         // some complete block is still float64
}

// A positionBlock has one of its fields set.
type positionBlock struct {
	single []mgl32.Vec3
	double []mgl64.Vec3
}

// Len returns the number of positions.
func (t *PositionTable) Len() int { return t.length }

// Append appends a position.
func (t *PositionTable) Append(allocator *budget.Allocator, x, y, z float64) error {
	count := len(t.pending)
	if count == cap(t.pending) {
		if t.length >= asset.MaxElements {
			return asset.ErrTooManyElements
		}
		t.growPendingBlock(allocator)
		count = len(t.pending)
	}
	t.pending = t.pending[:count+1]
	p := &t.pending[count]
	p[0], p[1], p[2] = x, y, z
	t.length++
	return nil
}

// growPendingBlock adds capacity to the pending block, or completes it and starts the next one.
func (t *PositionTable) growPendingBlock(allocator *budget.Allocator) {
	if len(t.pending) < positionBlockLength {
		t.pending = allocator.Resize(t.pending, max(2*len(t.pending), 8))
		return
	}
	t.completeBlock(allocator)
	if t.pending == nil {
		t.pending = allocator.Make[mgl64.Vec3](positionBlockLength)[:0]
	}
}

// completeBlock moves the pending positions to a block.
func (t *PositionTable) completeBlock(allocator *budget.Allocator) {
	if !isNearZero(t.pending) {
		t.blocks = allocator.Append(t.blocks, positionBlock{double: t.pending})
		t.pending, t.needsOrigin = nil, true
		return
	}
	single := allocator.Make[mgl32.Vec3](len(t.pending))
	for i := range single {
		from, to := &t.pending[i], &single[i]
		to[0], to[1], to[2] = float32(from[0]), float32(from[1]), float32(from[2])
	}
	t.blocks = allocator.Append(t.blocks, positionBlock{single: single})
	t.pending = t.pending[:0]
}

// isNearZero reports whether a model that uses these positions needs no origin. It samples
// pairs, whose distance is a lower bound of the model's size, and requires that nearly all
// agree, so that a few unused vertices cannot decide.
func isNearZero(positions []mgl64.Vec3) bool {
	const sampleCount = 16
	failureCount := 0
	for i := range sampleCount {
		index := i * len(positions) / sampleCount
		p, q := positions[index], positions[(index+len(positions)*3/7+1)%len(positions)]
		var size mgl64.Vec3
		var magnitude float64
		for axis := range size {
			size[axis], magnitude = math.Abs(p[axis]-q[axis]), max(magnitude, math.Abs(p[axis]), math.Abs(q[axis]))
		}
		// On an axis that has an origin, every coordinate exceeds a quarter of MaxPreciseDistance.
		if p == q || !(4*magnitude < meshops.MaxPreciseDistance(size)) {
			failureCount++
		}
	}
	return len(positions) >= 4*sampleCount && failureCount <= sampleCount/4
}

// At returns a position.
func (t *PositionTable) At(index uint32) (x, y, z float64) {
	blockIndex, offset := index/positionBlockLength, index%positionBlockLength
	double := t.pending
	if int(blockIndex) < len(t.blocks) {
		block := &t.blocks[blockIndex]
		if block.single != nil {
			p := &block.single[offset]
			return float64(p[0]), float64(p[1]), float64(p[2])
		}
		double = block.double
	}
	p := &double[offset]
	return p[0], p[1], p[2]
}

// chooseOrigin completes the table, and returns the origin of the positions that the
// geometry's shapes use.
func (g *Geometry) chooseOrigin() mgl64.Vec3 {
	t := &g.Positions
	if len(t.pending) > 0 {
		t.completeBlock(g.Allocator)
	}
	if !t.needsOrigin {
		return mgl64.Vec3{}
	}
	box := meshops.EmptyBox
	includePosition := func(index uint32) {
		if x, y, z := t.At(index); exact.IsFinite(float32(x), float32(y), float32(z)) {
			box.Include(mgl64.Vec3{x, y, z})
		}
	}
	isUsed, usesAll := g.Allocator.Make[bool](t.length), false
	defer g.Allocator.Free(isUsed)
	for _, b := range g.batches {
		usesAll = usesAll || b.isSequential
		for index := range b.positions.All {
			isUsed[index] = true
		}
	}
	for index := range isUsed {
		g.Allocator.CheckContextAt(index)
		if usesAll || isUsed[index] {
			includePosition(uint32(index))
		}
	}
	if box == meshops.EmptyBox {
		return mgl64.Vec3{}
	}
	return meshops.ChooseOrigin(box.Min, box.Max)
}
