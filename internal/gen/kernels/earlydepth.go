package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// The early depth test processes Covered in chunks, each in three short loops: it tests the
// entries, appends those that pass to Shaded, and lists their fragments. In a single loop, the
// address of each store would depend on the previous depth test, which serializes the iterations.

// A coverageChunk is a range of the entries of Covered.
type coverageChunk struct{ first, count Scalar }

// chunkMasks locates the masks of the first entry of a coverageChunk.
type chunkMasks struct {
	pixels  Address
	samples func(sample Scalar) Address
}

func runEarlyDepthTest(s sampling, depth Address, pass *layout.Pass, from Scalar) Scalar {
	l, c := newFragmentLister(s), coverageChunk{from.Var(), Num(0).Var()}
	covered, passed := &tile.Covered, &tile.Passed
	While(func() Cond { return l.canContinue(c.first, AddrOf(&covered.Len).Scalar()) }, func() {
		// A chunk has as many entries as are certain to fit in a batch, and at least one.
		c.count.Set(Num(layout.BatchSize).Sub(l.fragmentCount).ShiftRight(Num(4)))
		s.ifSupersampled(func() { c.count.Set(c.count.AddConst(-1).ShiftRight(AddrOf(&tile.Pattern.Shift).Scalar()).AddConst(1)) }, func() {})
		remaining := AddrOf(&covered.Len).Scalar().Sub(c.first)
		If(remaining.Less(c.count), func() { c.count.Set(remaining) })

		IfElse(isDepthTestDisabled(pass), func() {
			l.listChunk(c, chunkMasks{AddrOf(&covered.Any).Word(c.first), func(sample Scalar) Address {
				return RowAddr(covered.Mask[:], sample).Word(c.first)
			}})
		}, func() {
			s.testChunk(c, depth, pass)
			l.listChunk(c, chunkMasks{AddrOf(&passed.Any), func(sample Scalar) Address { return RowAddr(passed.Mask[:], sample) }})
		})
		c.first.Set(c.first.Add(c.count))
	})
	l.storeLengths()
	return c.first
}

// ifSupersampled runs then if each sample is shaded separately, and otherwise if not.
func (s sampling) ifSupersampled(then, otherwise func()) {
	if s == singleSample {
		otherwise()
		return
	}
	IfElse(AddrOf(&tile.Supersample).Scalar().NotZero(), then, otherwise)
}

// testChunk sets Passed. It has specialized loops for the common passes, as merge does.
func (s sampling) testChunk(c coverageChunk, depth Address, pass *layout.Pass) {
	emitLoop := func(kind depthKind, test func(v *coverageEntry, z Floats, index planeIndex) Mask) {
		ForRange(Num(0), c.count, 1, func(i Scalar) {
			v, pixels := s.loadEntry(&tile.Covered, c.first.Add(i), kind), Num(0).Var()
			s.forEachSampleIndex(func(sample Scalar) {
				covered := v.pixels
				if s != singleSample {
					covered = RowAddr(v.list.Mask[:], sample).Word(v.entry)
				}
				passing := filterBlockMask(covered, func(lane Scalar) Mask {
					return test(v, v.computeSampleDepth(sample, lane), planeIndex{v.start, sample.MulConst(layout.Lanes).Add(lane)})
				})
				if s != singleSample {
					passing.Store(RowAddr(tile.Passed.Mask[:], sample).Word(i))
				}
				pixels.Set(pixels.Or(passing))
			})
			pixels.Store(AddrOf(&tile.Passed.Any).Word(i))
		})
	}
	IfElse(isAnySet(&pass.HasPolygonOffset, &pass.Unordered), func() {
		emitLoop(varyingDepth, func(v *coverageEntry, z Floats, index planeIndex) Mask {
			return v.testDepthUnordered(pass, applyPolygonOffset(pass, z, index), depth, index)
		})
	}, func() {
		specializeForDepthKind(&pass.HasDepthGradient, func(kind depthKind) {
			emitLoop(kind, func(_ *coverageEntry, z Floats, index planeIndex) Mask {
				return z.LessEqual(index.getAddressIn(depth).Floats())
			})
		})
	})
}

// filterBlockMask returns the bits of the block mask at bits whose lanes pass test.
func filterBlockMask(bits Address, test func(lane Scalar) Mask) Scalar {
	if LaneCount() > 1 {
		return PackBlockMask(test).And(bits.Scalar())
	}
	passing := Num(0).Var()
	ForEachActiveSubvector(bits, func(lane Scalar, _ Mask) { passing.Set(passing.Or(test(lane).ToBits().ShiftLeft(lane))) })
	return passing
}

// listChunk appends the samples of masks to Shaded and Fragments.
func (l fragmentLister) listChunk(c coverageChunk, masks chunkMasks) {
	l.ifSupersampled(func() { l.listSamples(c, masks) }, func() {
		first := l.entryCount.Var()
		l.appendEntries(c, masks)
		ForRange(first, l.entryCount, 1, l.listPixels)
	})
}

// appendEntries appends to Shaded the entries whose masks are not zero. With several samples, it
// also stores their indices in Covered to WorkItems[0].
func (l fragmentLister) appendEntries(c coverageChunk, masks chunkMasks) {
	covered, shaded := &tile.Covered, &tile.Shaded
	ForEachVector(c.count, func(i Scalar) {
		entry, pixels := c.first.Add(i), masks.pixels.Word(i).Ints()
		isListed := Int(0).Less(pixels).And(maskLanesBelow(i, c.count))
		appendTo := func(list Address, x Ints) { x.Compress(list.Word(l.entryCount), isListed) }
		appendTo(AddrOf(&shaded.Any), pixels)
		appendTo(AddrOf(&shaded.Slot), AddrOf(&covered.Slot).Word(entry).Ints())
		appendTo(AddrOf(&shaded.Block), AddrOf(&covered.Block).Word(entry).Ints())
		if l.sampling != singleSample {
			appendTo(AddrOf(&tile.WorkItems[0]), EnumerateLanes(entry))
			l.forEachSampleIndex(func(sample Scalar) { appendTo(RowAddr(shaded.Mask[:], sample), masks.samples(sample).Word(i).Ints()) })
		}
		l.entryCount.Set(l.entryCount.Add(isListed.Count()))
	})
}

// listPixels appends one fragment for each pixel of an entry of Shaded.
func (l fragmentLister) listPixels(entry Scalar) {
	covered, shaded := &tile.Covered, &tile.Shaded
	id := computeSlotID(AddrOf(&shaded.Slot).Word(entry).Int()).Or(Int(layout.AtCenter))
	corner := computeBlockPosition(AddrOf(&shaded.Block).Word(entry).Scalar())
	if l.sampling == singleSample {
		l.appendUniformID(id, AddrOf(&shaded.Any).Word(entry), func(lane Scalar) Ints { return l.computeShadingPositions(corner, lane, id) })
		return
	}
	source := AddrOf(&tile.WorkItems[0]).Word(entry).Scalar()
	l.appendUniformID(id, AddrOf(&shaded.Any).Word(entry), func(lane Scalar) Ints {
		isCovered := func(sample Scalar) Mask { return RowAddr(covered.Mask[:], sample).Word(source).LoadLaneMask(lane) }
		position := l.selectShadingPosition(Int(pixelCenter), loadSamplePosition, isCovered, AddrOf(&covered.All).Word(source).LoadLaneMask(lane))
		return corner.Add(computePixelOffsets(lane)).Add(position)
	})
}

// listSamples appends one fragment for each sample of masks. Each entry of Shaded has a single
// sample index.
func (l fragmentLister) listSamples(c coverageChunk, masks chunkMasks) {
	ForRange(Num(0), c.count, 1, func(i Scalar) {
		slot, block := AddrOf(&tile.Covered.Slot).Word(c.first).Word(i), AddrOf(&tile.Covered.Block).Word(c.first).Word(i)
		ForRange(Num(0), AddrOf(&tile.Pattern.Count).Scalar(), 1, func(sample Scalar) {
			pixels := masks.samples(sample).Word(i)
			corner := computeBlockPosition(block.Scalar()).Add(loadSamplePosition(sample))
			l.appendUniformID(computeSlotID(slot.Int()).Or(sample.Broadcast()), pixels, func(lane Scalar) Ints { return corner.Add(computePixelOffsets(lane)) })
			l.forEachSampleIndex(func(other Scalar) { Num(0).Store(RowAddr(tile.Shaded.Mask[:], other).Word(l.entryCount)) })
			pixels.Scalar().Store(RowAddr(tile.Shaded.Mask[:], sample).Word(l.entryCount))
			l.endEntry(slot.Scalar(), block.Scalar(), pixels.Scalar())
		})
	})
}

func loadSamplePosition(sample Scalar) Ints { return AddrOf(&tile.Pattern.Position).Word(sample).Int() }

// appendUniformID appends a fragment for each bit of the block mask at pixels. They share one ID,
// which therefore needs no Compress.
func (l fragmentLister) appendUniformID(id Ints, pixels Address, positionsAt func(lane Scalar) Ints) {
	appendVector := func(positions Ints, m Mask) {
		id.Store(AddrOf(&tile.Fragments.ID).Word(l.fragmentCount))
		l.appendPositions(positions, m)
	}
	if LaneCount() == 1 {
		ForEachActiveSubvector(pixels, func(lane Scalar, m Mask) { appendVector(positionsAt(lane), m) })
		return
	}
	ForEachSubvector(func(lane Scalar) { appendVector(positionsAt(lane), pixels.LoadLaneMask(lane)) })
}
