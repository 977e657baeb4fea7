package kernels

import (
	"math"
	"slices"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listDepthKernels() []Kernel {
	newWriteKernels := func(name, doc string, samplings []sampling, unordered bool) []Kernel {
		return specializeForSamplings(samplings, func(s sampling) Kernel {
			return Kernel{Name: name, Doc: doc, Body: func() {
				DeclarePointerParam("tile", tile, ReadWrite)
				depth, pass := DeclareSliceParam[float32]("depth", ReadWrite), DeclareStructParam[layout.Pass]("pass")
				if unordered { // Only 3D meshes are drawn unordered.
					writeDepth(s, varyingDepth, depth, withOwners)
					return
				}
				IfElse(isSet(&pass.NeedsIDs),
					func() {
						specializeForDepthKind(&pass.HasDepthGradient, func(kind depthKind) { writeDepth(s, kind, depth, withIDs) })
					},
					func() { writeDepth(s, varyingDepth, depth, depthOnly) })
			}}
		})
	}
	return append(slices.Concat(
		newWriteKernels("WriteDepth", "tests Covered against depth, and writes the depth and the ID of each sample that passes.", deferredSamplings, false),
		newWriteKernels("WriteDepthUnordered", "is WriteDepth with depth ties resolved by DepthOwner, which it also writes.", commonSamplings, true),
	), Kernel{
		Name: "AnyDepthAtLeast",
		Doc:  "reports whether any depth in blocks is at least z. shift is log2 of the sample count.",
		Body: func() {
			depth := DeclareSliceParam[float32]("depth", ReadOnly)
			blocks, shift := declareBlockParams()
			ReturnBool(isAnyDepthAtLeast(depth, blocks, shift, DeclareFloatParam("z")))
		},
	}, Kernel{
		Name: "FindMinDepth",
		Doc: `returns the bits of the minimum depth in blocks, or of -Inf if any is NaN. shift is log2
of the sample count.`,
		Body: func() {
			depth, minDepth := DeclareSliceParam[float32]("depth", ReadOnly), FloatInf().Var()
			blocks, shift := declareBlockParams()
			forEachBlockRow(blocks, shift, func(from, to Scalar) {
				ForRange(from, to, LaneCount(), func(word Scalar) {
					minDepth.Set(minDepth.Min(depth.Word(word).Floats().Max(Float(float32(math.Inf(-1))))))
				})
			})
			Return(minDepth.ReduceMin().AsInts().First())
		},
	}, Kernel{
		Name: "ComputeFragmentDepths",
		Doc: `sets the first n elements of depths to the depths at the shading positions of the
Fragments that start at index from, minus bias.`,
		Body: func() {
			DeclarePointerParam("tile", tile, ReadWrite)
			depths, from := DeclareSliceParam[float32]("depths", ReadWrite), DeclareIntParam("from")
			n, bias := DeclareIntParam("n"), DeclareFloatParam("bias")
			computeFragmentDepths(depths, from, n, bias)
		},
	})
}

// computeFragmentDepths computes a vector at once if its fragments belong to the triangles of its
// first and last lanes, and otherwise one fragment at a time.
func computeFragmentDepths(depths Address, from, n Scalar, bias Floats) {
	getIDAddress := func(i Scalar) Address { return AddrOf(&tile.Fragments.ID).Word(from.Add(i)) }
	getPositionAddress := func(i Scalar) Address { return AddrOf(&tile.Fragments.Position).Word(from.Add(i)) }
	// evaluateDepths returns the depths at positions of the triangle of fragment i.
	evaluateDepths := func(i Scalar, positions Ints) Floats {
		plane := loadDepthPlane(getIDAddress(i).Scalar().ShiftRight(Num(layout.IDShift)).Sub(AddrOf(&tile.Serial).Scalar()))
		return plane.evaluateDepth(plane.subtractOrigin(extractHalf(positions, 0).ConvertToFloats(), extractHalf(positions, 1).ConvertToFloats())).Sub(bias)
	}
	computeSingly := func(start, end Scalar) {
		ForRange(start, end, 1, func(i Scalar) { evaluateDepths(i, getPositionAddress(i).Int()).AsInts().First().Store(depths.Word(i)) })
	}
	if LaneCount() == 1 {
		computeSingly(Num(0), n)
		return
	}
	fullCount := n.And(Num(-LaneCount())) // depths has no padding.
	ForEachVector(fullCount, func(i Scalar) {
		last := i.AddConst(LaneCount() - 1)
		sharesTriangle := func(j Scalar) Mask {
			return getIDAddress(i).Ints().Xor(getIDAddress(j).Int()).ShiftAllRight(layout.IDShift).Equal(Int(0))
		}
		isFirst := sharesTriangle(i)
		IfElse(isFirst.Or(sharesTriangle(last)).Not().Any(), func() { computeSingly(i, last.AddConst(1)) }, func() {
			evaluateDepths(i, getPositionAddress(i).Ints()).Merge(evaluateDepths(last, getPositionAddress(i).Ints()), isFirst).Store(depths.Word(i))
		})
	})
	computeSingly(fullCount, n)
}

// A depthPlane is the plane equation of a triangle's depth: see layout.Table.
type depthPlane struct{ originX, originY, z, zx, zy, lo, hi Floats }

func loadDepthPlane(slot Scalar) depthPlane {
	t := &tile.Table
	loadColumn := func(column *[layout.SlotCount + layout.Lanes]float32) Floats {
		return AddrOf(column).Word(slot).Float()
	}
	return depthPlane{loadColumn(&t.OriginX), loadColumn(&t.OriginY), loadColumn(&t.Z), loadColumn(&t.ZX), loadColumn(&t.ZY), loadColumn(&t.ZMin), loadColumn(&t.ZMax)}
}

// subtractOrigin converts a tile position to an offset from the plane's origin. The offsets are
// integers below 2²⁴, so they are exact for any tile origin.
func (p depthPlane) subtractOrigin(x, y Floats) (Floats, Floats) {
	return x.Sub(p.originX), y.Sub(p.originY)
}

// evaluateDepth returns the depth at the offset (x, y) from the origin.
func (p depthPlane) evaluateDepth(x, y Floats) Floats { return p.addRowTerm(p.computeColumnTerm(x), y) }

// computeColumnTerm is the term of evaluateDepth that depends only on x. addRowTerm completes the evaluation.
func (p depthPlane) computeColumnTerm(x Floats) Floats { return p.z.Add(p.zx.Mul(x)) }

func (p depthPlane) addRowTerm(columnTerm, y Floats) Floats {
	return columnTerm.Add(p.zy.Mul(y)).Clamp(p.lo, p.hi)
}

// A blockDepths evaluates the depths of the samples of a block.
type blockDepths struct {
	depthPlane
	x, y    Floats         // the block's corner, relative to the plane's origin
	columns map[int]Floats // computeColumnTerm by sample, if the block's vectors share it
}

// bindToBlock returns the evaluator for the block whose corner is at the tile position (x, y).
func (p depthPlane) bindToBlock(x, y Floats) blockDepths {
	b := blockDepths{depthPlane: p}
	b.x, b.y = p.subtractOrigin(x, y)
	return b
}

// precomputeColumnTerms precomputes the column terms, which all vectors of the block share.
func (b *blockDepths) precomputeColumnTerms(s sampling) {
	if s != multiSample && LaneCount() > 1 {
		columns := map[int]Floats{}
		s.forEachSampleIndex(func(sample Scalar) { columns[sample.ConstValue()] = b.getColumnTerm(sample, Num(0)) })
		b.columns = columns
	}
}

func (b *blockDepths) getColumnTerm(sample, lane Scalar) Floats {
	if b.columns != nil {
		return b.columns[sample.ConstValue()]
	}
	return b.computeColumnTerm(b.x.Add(RowAddr(tile.Pattern.X[:], sample).Word(lane).Floats()))
}

// computeSampleDepth returns the depth at a sample of the vector at lane.
func (b *blockDepths) computeSampleDepth(sample, lane Scalar) Floats {
	return b.addRowTerm(b.getColumnTerm(sample, lane), b.y.Add(RowAddr(tile.Pattern.Y[:], sample).Word(lane).Floats()))
}

// selectShadingPosition returns a pixel's shading position: its center if the triangle covers all its
// samples, and otherwise the first covered sample.
func (s sampling) selectShadingPosition(center Ints, positionOf func(sample Scalar) Ints, covered func(sample Scalar) Mask, fullyCovered Mask) Ints {
	// A branch on whether any pixel is partly covered would be mispredicted.
	first := center.Var()
	s.forEachSampleIndexReversed(func(sample Scalar) {
		if s != multiSample && sample.IsConst(int(s)-1) { // The result is unused if no sample is covered.
			first.Set(positionOf(sample))
		} else {
			first.Set(positionOf(sample).Merge(first, covered(sample)))
		}
	})
	return center.Merge(first, fullyCovered)
}

// newSampleIDFunc returns a function that computes each sample's ID from the triangle's id.
func (v *coverageEntry) newSampleIDFunc(id Ints, lane Scalar) func(sample Scalar) Ints {
	if v.sampling == singleSample {
		id = id.Or(Int(layout.AtCenter))
		return func(Scalar) Ints { return id }
	}
	covered := func(sample Scalar) Mask { return RowAddr(v.list.Mask[:], sample).Word(v.entry).LoadLaneMask(lane) }
	shared := v.selectShadingPosition(Int(layout.AtCenter), Scalar.Broadcast, covered, AddrOf(&v.list.All).Word(v.entry).LoadLaneMask(lane))
	id = id.Or(shared.AndNot(AddrOf(&tile.Supersample).Int()))
	return func(sample Scalar) Ints { return id.Or(AddrOf(&tile.SampleIndex).Word(sample).Int()) }
}

// loadRef returns the triangle's layout.Ref.
func (v *coverageEntry) loadRef() Ints { return AddrOf(&tile.Table.Ref).Word(v.slot).Int() }

// losesDepthTie returns the samples whose stored depth equals z and was written by a later primitive.
func (v *coverageEntry) losesDepthTie(z, depth Floats, index planeIndex) Mask {
	return z.Equal(depth).And(v.loadRef().Less(index.getAddressIn(AddrOf(&tile.DepthOwner)).Ints()))
}

// testDepth is the depth test, which Pass.DepthTestLimit can disable.
func testDepth(pass *layout.Pass, z Floats, depth Address) Mask {
	return z.Min(AddrOf(&pass.DepthTestLimit).Float()).LessEqual(depth.Floats())
}

// isDepthTestDisabled is true if pass disables the depth test.
func isDepthTestDisabled(pass *layout.Pass) Cond {
	return AddrOf(&pass.DepthTestLimit).Scalar().Less(Num(0))
}

// testDepthUnordered is testDepth for a pass that may be Unordered.
func (v *coverageEntry) testDepthUnordered(pass *layout.Pass, z Floats, depth Address, index planeIndex) Mask {
	limit := index.getAddressIn(depth).Floats().Var()
	If(isSet(&pass.Unordered), func() { limit.Set(Float(float32(math.Inf(-1))).Merge(limit, v.losesDepthTie(z, limit, index))) })
	return z.Min(AddrOf(&pass.DepthTestLimit).Float()).LessEqual(limit)
}

// storeMerged writes z where m is set. Unlike a masked store, a full store can be forwarded to the
// load for the next small triangle in the same block.
func storeMerged(depth Address, z Floats, m Mask) { z.Merge(depth.Floats(), m).Store(depth) }

// A depthOutputs selects what is written in addition to depths.
type depthOutputs int

const (
	depthOnly depthOutputs = iota
	withIDs
	withOwners // and IDs
)

func writeDepth(s sampling, kind depthKind, depth Address, outputs depthOutputs) {
	forEachRun := s.forEachSingleEntryRun // With several samples, reloading the plane is a negligible cost.
	if s == singleSample {
		forEachRun = s.forEachRun
	}
	forEachRun(kind, func(t triangleRun) {
		id := t.computeID()
		t.forEachEntry(func(v *coverageEntry) {
			ForEachActiveSubvector(v.pixels, func(lane Scalar, pixels Mask) {
				idOf := v.newSampleIDFunc(id, lane)
				v.forEachSample(lane, pixels, func(sample Scalar, index planeIndex, m Mask) {
					v.writeSample(depth, index, v.computeSampleDepth(sample, lane), idOf(sample), m, outputs)
				})
			})
		})
	})
}

func (v *coverageEntry) writeSample(depth Address, index planeIndex, z Floats, id Ints, m Mask, outputs depthOutputs) {
	old := index.getAddressIn(depth).Floats()
	m = m.And(z.LessEqual(old))
	if outputs == withOwners {
		m = m.AndNot(v.losesDepthTie(z, old, index))
	}
	SkipIfInactive(m, func() {
		if outputs == withOwners {
			v.loadRef().StoreMasked(index.getAddressIn(AddrOf(&tile.DepthOwner)), m)
		}
		z.Merge(old, m).Store(index.getAddressIn(depth))
		if outputs != depthOnly {
			id.StoreMasked(index.getAddressIn(AddrOf(&tile.ID)), m)
		}
	})
}

func isAnyDepthAtLeast(depth Address, blocks *layout.Rect, shift Scalar, z Floats) Cond {
	y, found := AddrOf(&blocks.Top).Scalar().Var(), Num(0).Var()
	While(func() Cond { return areAllNegative(y.Sub(AddrOf(&blocks.Bottom).Scalar()), found.AddConst(-1)) }, func() {
		row, rowMax := y.MulConst(layout.BlocksPerRow), Float(float32(math.Inf(-1))).Var()
		from, to := row.Add(AddrOf(&blocks.Left).Scalar()), row.Add(AddrOf(&blocks.Right).Scalar())
		ForRange(computeBlockStart(from, shift), computeBlockStart(to, shift), layout.Lanes, func(word Scalar) {
			var blockMax Floats
			ForEachSubvector(func(lane Scalar) {
				if subvector := depth.Word(word).Word(lane).Floats(); lane.IsConst(0) {
					blockMax = subvector
				} else {
					blockMax = blockMax.Max(subvector)
				}
			})
			rowMax.Set(rowMax.Max(blockMax))
		})
		found.Set(z.LessEqual(rowMax).ToBits())
		y.Set(y.AddConst(1))
	})
	return found.NotZero()
}
