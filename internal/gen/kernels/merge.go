package kernels

import (
	"slices"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// These kernels are the output merger: they write shaded fragments to the tile.

func listMergeKernels() []Kernel {
	newMergeKernels := func(name, doc string, samplings []sampling, wordCount int) []Kernel {
		return specializeForSamplings(samplings, func(s sampling) Kernel {
			return Kernel{Name: name, Doc: doc, Body: func() { declareOutputParams().mergeFragments(s, wordCount) }}
		})
	}
	return slices.Concat(
		specializeForSamplings(deferredSamplings, func(s sampling) Kernel {
			return Kernel{
				Name: "ScatterColors",
				Doc:  "copies one plane of Fragments.Color to the samples that CollectFragments has listed.",
				Body: func() {
					DeclarePointerParam("tile", tile, ReadWrite)
					scatterColors(s, DeclareIntParam("plane"))
				},
			}
		}),
		newMergeKernels("MergeFragments", `tests the Fragments of Shaded against depth, and then merges each according to its
Class and pass. Opaque fragments store their depth in written.`, commonSamplings, 1),
		newMergeKernels("MergeFragments16Bit", "is MergeFragments for 16-bit channels.", genericSamplings, 2),
		specializeForSamplings(commonSamplings, func(s sampling) Kernel {
			return Kernel{
				Name: "MergeFlat",
				Doc: `is MergeFragments for Covered with the colors of Table.Color. It supports only
BlendOver, and not Unordered.`,
				Body: func() { declareOutputParams().mergeFlat(s) },
			}
		}),
	)
}

// An outputMerger holds the destinations of fragments, other than the tile's colors.
type outputMerger struct {
	depth, written, layers Address
	pass                   *layout.Pass
	needsIDs               Cond
}

func declareOutputParams() outputMerger {
	DeclarePointerParam("tile", tile, ReadWrite)
	o := outputMerger{
		depth: DeclareSliceParam[float32]("depth", ReadOnly), written: DeclareSliceParam[float32]("written", ReadWrite),
		layers: DeclareSliceParam[int32]("layers", ReadWrite), pass: DeclareStructParam[layout.Pass]("pass"),
	}
	o.needsIDs = isSet(&o.pass.NeedsIDs)
	return o
}

// writeOpaque overwrites the samples of m.
func (o outputMerger) writeOpaque(index planeIndex, z Floats, id func() Ints, c color, m Mask) {
	SkipIfInactive(m, func() {
		storeMerged(index.getAddressIn(o.written), z, m)
		If(o.needsIDs, func() { id().Or(AddrOf(&o.pass.IDFlags).Int()).StoreMasked(index.getAddressIn(AddrOf(&tile.ID)), m) })
		for k, word := range c {
			word.StoreMasked(index.getAddressIn(AddrOf(&tile.Color[k])), m)
		}
	})
}

// blendIntoSamples blends into the samples of m.
func blendIntoSamples(f blendFunc, wordCount int, index planeIndex, m Mask) {
	SkipIfInactive(m, func() {
		old := buildColor(wordCount, func(k int) Ints { return index.getAddressIn(AddrOf(&tile.Color[k])).Ints() })
		for k, word := range f(old) {
			if LaneCount() > 1 && m != allLanes {
				word = word.Merge(old[k], m)
			}
			word.Store(index.getAddressIn(AddrOf(&tile.Color[k])))
		}
	})
}

// forEachShadedSubvector runs body for each vector of an entry of Shaded, with a function that
// reads its lanes from an array of Fragments. It advances the fragment index next.
func forEachShadedSubvector(pixels Address, next Scalar, body func(lane Scalar, m Mask, read func(array Address) Ints)) {
	ForEachActiveSubvector(pixels, func(lane Scalar, m Mask) {
		count := m.Count()
		body(lane, m, func(array Address) Ints { return array.Word(next).Expand(m) })
		next.Set(next.Add(count))
	})
}

// forEachShadedVector runs body for each vector of all entries of Shaded, with a function that
// reads its lanes from an array of Fragments. start is the block's index in a layout.Plane.
func forEachShadedVector(s sampling, body func(entry, start, lane Scalar, pixels Mask, read func(array Address) Ints)) {
	list, next := &tile.Shaded, Num(0).Var()
	ForRange(Num(0), AddrOf(&list.Len).Scalar(), 1, func(entry Scalar) {
		start, pixels := s.computeBlockOffset(AddrOf(&list.Block).Word(entry).Scalar()), AddrOf(&list.Any).Word(entry)
		partialBlock := func() {
			forEachShadedSubvector(pixels, next, func(lane Scalar, m Mask, read func(Address) Ints) { body(entry, start, lane, m, read) })
		}
		if s != singleSample || LaneCount() == 1 {
			partialBlock()
			return
		}
		branchOnFullBlock(pixels.Scalar(), partialBlock, func() {
			ForEachSubvector(func(lane Scalar) {
				body(entry, start, lane, allLanes, func(array Address) Ints { return array.Word(next).Word(lane).Ints() })
			})
			next.Set(next.AddConst(layout.Lanes))
		})
	})
}

// allLanes is a sentinel for a mask that is known to be full.
var allLanes Mask

func scatterColors(s sampling, plane Scalar) {
	from, to := plane.MulConst(len(tile.Fragments.Color[0])), plane.MulConst(len(tile.Color[0]))
	forEachShadedVector(s, func(_, start, lane Scalar, pixels Mask, read func(Address) Ints) {
		word, colors := read(AddrOf(&tile.Fragments.Color).Word(from)), AddrOf(&tile.Color).Word(start.Add(to))
		switch {
		case pixels == allLanes:
			word.Store(colors.Word(lane))
		case s == singleSample:
			word.StoreMasked(colors.Word(lane), pixels)
		default:
			id := read(AddrOf(&tile.Fragments.ID)).Merge(Int(-1), pixels)
			s.forEachSampleIndex(func(sample Scalar) {
				offset := sample.MulConst(layout.Lanes).Add(lane)
				hasID := planeIndex{start, offset}.getAddressIn(AddrOf(&tile.ID)).Ints().Equal(id)
				SkipIfInactive(hasID, func() { word.StoreMasked(colors.Word(offset), hasID) })
			})
		}
	})
}

// mergeFragments has specialized loops for the common passes, which keep their values in registers.
func (o outputMerger) mergeFragments(s sampling, wordCount int) {
	p := o.pass
	if wordCount > 1 {
		o.mergeGeneral(s, wordCount)
		return
	}
	IfElse(isAnySet(&p.Layered, &p.FlushesLayers, &tile.Fragments.AnyOpaque).Not(), func() {
		IfElse(AddrOf(&p.Blend).Scalar().NotZero(), func() {
			IfElse(hasProductBlend(&p.Blend), func() {
				blendAllFragments(s, func(src color) blendFunc { return newProductBlend(src, AddrOf(&p.Blend).Int()) })
			}, func() { blendAllFragments(s, newAdditiveBlend) })
		}, func() { blendAllFragments(s, newOverBlend) })
	}, func() {
		IfElse(isAnySet((*layout.Flag)(&p.Blend), &p.Layered, &p.FlushesLayers, &p.HasPolygonOffset, &p.Unordered),
			func() { o.mergeGeneral(s, wordCount) },
			func() { specializeForDepthKind(&p.HasDepthGradient, func(kind depthKind) { o.mergeOver(s, kind) }) })
	})
}

// blendAllFragments is mergeGeneral for fragments that all blend immediately. They write no depth, so the
// result of their early depth test is still valid.
func blendAllFragments(s sampling, newBlend func(src color) blendFunc) {
	forEachShadedVector(s, func(entry, start, lane Scalar, pixels Mask, read func(Address) Ints) {
		f := newBlend(color{read(AddrOf(&tile.Fragments.Color[0]))})
		s.forEachCoveredSample(&tile.Shaded, entry, start, lane, pixels, func(_ Scalar, index planeIndex, m Mask) { blendIntoSamples(f, 1, index, m) })
	})
}

// forEachFragmentVector runs body for each vector of fragments in Shaded, with their colors and the
// lanes of each class.
func forEachFragmentVector(s sampling, kind depthKind, wordCount int,
	body func(v *coverageEntry, lane Scalar, pixels Mask, c color, opaque, blended Mask),
) {
	next := Num(0).Var()
	s.forEachEntry(&tile.Shaded, kind, func(v *coverageEntry) {
		forEachShadedSubvector(v.pixels, next, func(lane Scalar, pixels Mask, read func(Address) Ints) {
			c := buildColor(wordCount, func(k int) Ints { return read(AddrOf(&tile.Fragments.Color[k])) })
			class := read(AddrOf(&tile.Fragments.Class))
			body(v, lane, pixels, c, class.Equal(broadcastConstant(layout.Opaque)).And(pixels), class.Equal(broadcastConstant(layout.Blended)).And(pixels))
		})
	})
}

// mergeOver is mergeGeneral for a pass with BlendOver and no flag except HasDepthGradient.
func (o outputMerger) mergeOver(s sampling, kind depthKind) {
	ifAny := func(m Mask, body func()) { If(m.Any(), body) }
	if s == singleSample && LaneCount() >= 8 { // When drawing text, mispredictions cost more than the branch saves.
		ifAny = SkipIfInactive
	}
	forEachFragmentVector(s, kind, 1, func(v *coverageEntry, lane Scalar, pixels Mask, c color, opaque, blended Mask) {
		v.forEachSample(lane, pixels, func(sample Scalar, index planeIndex, m Mask) {
			z := v.computeSampleDepth(sample, lane)
			m = m.And(testDepth(o.pass, z, index.getAddressIn(o.depth)))
			ifAny(blended, func() { blendIntoSamples(newOverBlend(c), 1, index, m.And(blended)) })
			ifAny(opaque, func() { o.writeOpaque(index, z, v.computeID, c, m.And(opaque)) })
		})
	})
}

func (o outputMerger) mergeGeneral(s sampling, wordCount int) {
	forEachFragmentVector(s, varyingDepth, wordCount, func(v *coverageEntry, lane Scalar, pixels Mask, c color, opaque, blended Mask) {
		id := v.computeID()
		v.forEachSample(lane, pixels, func(sample Scalar, index planeIndex, m Mask) {
			z := applyPolygonOffset(o.pass, v.computeSampleDepth(sample, lane), index)
			m = m.And(v.testDepthUnordered(o.pass, z, o.depth, index))
			If(isSet(&o.pass.FlushesLayers), func() {
				modified := m.And(opaque.Or(blended))
				If(modified.Any(), func() { flushLayers(o.depth, o.layers, index[0].Add(index[1]), wordCount, &modified) })
			})
			If(opaque.Any(), func() {
				o.writeOpaque(index, z, v.computeID, c, m.And(opaque))
				If(isSet(&o.pass.Unordered), func() { v.loadRef().StoreMasked(index.getAddressIn(AddrOf(&tile.DepthOwner)), m.And(opaque)) })
			})
			If(blended.Any(), func() { o.writeBlended(index, z, id, c, m.And(blended)) })
		})
	})
}

// writeBlended blends the samples of m immediately, or stores them in a layer.
func (o outputMerger) writeBlended(index planeIndex, z Floats, id Ints, c color, m Mask) {
	mode := AddrOf(&o.pass.Blend)
	IfElse(isSet(&o.pass.Layered), func() { pushLayer(o.layers, index, z, id.Or(mode.Int()), c, m) }, func() {
		IfElse(mode.Scalar().Equal(Num(int(layout.BlendOver))),
			func() { blendIntoSamples(newOverBlend(c), len(c), index, m) },
			func() {
				IfElse(hasProductBlend(&o.pass.Blend),
					func() { blendIntoSamples(newProductBlend(c, mode.Int()), len(c), index, m) },
					func() { blendIntoSamples(newModeBlend(c, mode.Int()), len(c), index, m) })
			})
	})
}

// mergeFlat is specialized for immediate and layered blending, for constant-depth triangles, and
// for those of them that need no depth test.
func (o outputMerger) mergeFlat(s sampling) {
	type writeFunc func(index planeIndex, z Floats, m Mask)
	type depthTestFunc func(index planeIndex, z Floats, m Mask) Mask
	emitLoop := func(forEachRun func(depthKind, func(triangleRun)), kind depthKind, testSamples depthTestFunc, newTranslucentWriter func(id Ints, word Address) writeFunc) {
		forEachRun(kind, func(t triangleRun) {
			word := AddrOf(&tile.Table.Color).Word(t.slot)
			writeRun := func(write writeFunc) {
				t.forEachEntry(func(v *coverageEntry) {
					ForEachActiveSubvector(v.pixels, func(lane Scalar, pixels Mask) {
						v.forEachSample(lane, pixels, func(sample Scalar, index planeIndex, m Mask) {
							z := v.computeSampleDepth(sample, lane)
							write(index, z, testSamples(index, z, m))
						})
					})
				})
			}
			alpha := word.Scalar().Byte(3)
			IfElse(alpha.Equal(Num(255)), func() {
				c := color{word.Int()}
				writeRun(func(index planeIndex, z Floats, m Mask) { o.writeOpaque(index, z, t.computeID, c, m) })
			}, func() {
				IfElse(alpha.NotZero(), func() { writeRun(newTranslucentWriter(t.computeID(), word)) }, func() { t.forEachEntry(func(*coverageEntry) {}) })
			})
		})
	}
	newLayeredWriter := func(id Ints, word Address) writeFunc {
		return func(index planeIndex, z Floats, m Mask) { pushLayer(o.layers, index, z, id, color{word.Int()}, m) }
	}
	newImmediateWriter := func(_ Ints, word Address) writeFunc {
		f := newUniformOverBlend(word)
		return func(index planeIndex, _ Floats, m Mask) { blendIntoSamples(f, 1, index, m) }
	}
	applyDepthTest := func(index planeIndex, z Floats, m Mask) Mask {
		return m.And(testDepth(o.pass, z, index.getAddressIn(o.depth)))
	}
	IfElse(isSet(&o.pass.Layered), func() { emitLoop(s.forEachSingleEntryRun, varyingDepth, applyDepthTest, newLayeredWriter) }, func() {
		IfElse(isSet(&o.pass.HasDepthGradient), func() { emitLoop(s.forEachRun, varyingDepth, applyDepthTest, newImmediateWriter) }, func() {
			IfElse(isDepthTestDisabled(o.pass),
				func() {
					emitLoop(s.forEachRun, constantDepth, func(_ planeIndex, _ Floats, m Mask) Mask { return m }, newImmediateWriter)
				},
				func() { emitLoop(s.forEachRun, constantDepth, applyDepthTest, newImmediateWriter) })
		})
	})
}
