package kernels

import (
	"math"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listTextureKernels() []Kernel {
	return []Kernel{{
		Name: "SampleNearest",
		Doc:  "sets the first n elements of dst to the texels nearest to coordinates, in fixed point.",
		Body: func() { declareSamplerParams().sampleNearest() },
	}, {
		Name: "SampleLinear",
		Doc:  "is SampleNearest with trilinear filtering, using the levels up to that of MaxStepSquared.",
		Body: func() { declareSamplerParams().sampleLinear() },
	}, {
		Name: "SampleWide",
		Doc:  "is SampleLinear for texels of two words.",
		Body: func() {
			s := declareSamplerParams()
			s.isWide = true
			s.sampleLinear()
		},
	}}
}

// A sampler holds the parameters of a texture sampling kernel.
type sampler struct {
	dst         *layout.ColorRows
	coordinates *layout.Coordinates
	texels      Address
	n           Scalar
	isWide      bool // a texel is two words, in the format of a fixedColor
}

func declareSamplerParams() (s sampler) {
	DeclarePointerParam("filtering", filtering, ReadWrite)
	s.dst, s.coordinates = DeclareArrayParam[layout.ColorRows]("dst", ReadWrite), declareCoordinatesParam()
	s.texels, s.n = DeclareSliceParam[uint32]("texels", ReadOnly), DeclareIntParam("n")
	return s
}

func declareCoordinatesParam() *layout.Coordinates {
	coordinates := new(layout.Coordinates)
	DeclarePointerParam("coordinates", coordinates, ReadOnly)
	return coordinates
}

// listPlanes returns the start address of each plane of texel words.
func (s sampler) listPlanes() []Address {
	if s.isWide {
		return []Address{s.texels, s.texels.Word(AddrOf(&filtering.Levels.PlaneStride).Scalar())}
	}
	return []Address{s.texels}
}

// wrapCoordinate returns texture coordinate k, wrapped to [0, 1]. It is cheaper if the texture is known to
// repeat, as most do.
func (s sampler) wrapCoordinate(k int, i Scalar, repeats bool) Floats {
	a, t := &filtering.Axis[k], AddrOf(&s.coordinates.UV[k]).Word(i).Floats()
	if repeats {
		return t.Sub(t.Floor()).Max(Float(0))
	}
	t = t.Var()
	If(AddrOf(&a.Period).Scalar().NotZero(), func() {
		periodic := wrapToPeriod(t, AddrOf(&a.Period).Float())
		t.Set(periodic.Min(Float(2).Sub(periodic)))
	})
	return t.Clamp(Float(0), Float(1))
}

// wrapToPeriod returns t modulo a period of 1 or 2.
func wrapToPeriod(t, period Floats) Floats {
	inverse := Float(1.5).Sub(period.Mul(Float(0.5)))
	return t.Sub(t.Mul(inverse).Floor().Mul(period))
}

// A mipLevel describes the mipmap level that each lane samples.
type mipLevel struct {
	span      [2]Floats // its width and height, in 1/256 texel
	stripStep Ints      // the words in a strip, including the border, minus layout.StripWidth
	start     Ints
}

// stripRowWords is the length of a row of a strip, which repeats one column of the next strip.
const stripRowWords = layout.StripWidth + 1

// newMipLevel returns the mipLevel with the given index and start offset.
func newMipLevel(index, start Ints) mipLevel {
	size := func(k int) Ints { return AddrOf(&filtering.Axis[k].Size).Int().ShiftRight(index).Max(Int(1)) }
	width, height := size(0), size(1)
	span := [2]Floats{width.ShiftAllLeft(8).ConvertToFloats(), height.ShiftAllLeft(8).ConvertToFloats()}
	return mipLevel{span, height.Mul(Int(stripRowWords)).Add(Int(2*stripRowWords - layout.StripWidth)), start}
}

// loadUniformLevel returns the same level in all lanes.
func loadUniformLevel(index Scalar) mipLevel {
	return newMipLevel(index.Broadcast(), AddrOf(&filtering.Levels.Start).Word(index.And(Num(len(filtering.Levels.Start)-1))).Int())
}

// computeTexelIndex returns the word offset of the texel at (x-1, y-1): see package texture.
func (l mipLevel) computeTexelIndex(x, y Ints) Ints {
	column := x.ShiftAllRight(2).Mul(l.stripStep).Add(x)
	return column.Add(y.Mul(Int(stripRowWords)).Add(l.start)).MinUnsigned(AddrOf(&filtering.Levels.MaxOffset).Int())
}

// fetchTexels returns the texels at (x-1, y-1), (x-1, y), (x, y-1) and (x, y).
func fetchTexels(texels Address, indices Address) [4]Ints {
	w := texels.Fetch(indices, 8)
	return [4]Ints{w[0], w[stripRowWords], w[1], w[stripRowWords+1]}
}

// prefetchTexels prefetches the texels for a vector of indices. Adjacent fragments mostly share a
// cache line, so it uses only the corners of each block: the upper texels of the top corners, and
// the lower texels of the bottom corners. Two corners suffice for a magnified texture.
func prefetchTexels(texels Address, indices Address, isMinified bool) {
	lanes := []int{0, 15}
	if isMinified {
		lanes = []int{0, 3, 12, 15}
	}
	for block := 0; block < LaneCount() && LaneCount() > 1; block += layout.Lanes {
		for _, lane := range lanes {
			if block+lane < LaneCount() {
				texels.Word(indices.Word(Num(block + lane)).Scalar()).Word(Num(lane / 8 * 7)).Prefetch()
			}
		}
	}
}

// findNearestTexel returns the column (k = 0) or the row (k = 1) of the texel that contains a
// coordinate.
func (s sampler) findNearestTexel(k int, i Scalar) Ints {
	a, zero, one := &filtering.Axis[k], Float(0), Float(1)
	size, t := AddrOf(&a.Size).Int().ConvertToFloats(), AddrOf(&s.coordinates.UV[k]).Word(i).Floats()

	// Direct3D rounds to 1/256 of a texel first, so a pixel on the boundary of two texels selects
	// the second, regardless of how its coordinate was rounded. For a large coordinate, the rounding error
	// of a float32 exceeds that, so the bias grows.
	bias := t.Abs().Mul(size).Mul(Float(0x1p-22)).Clamp(Float(1.0/512), Float(0.25))
	// The bias is reversed at the end of the face's UV range.
	computeDistanceToEnd := func(end int) Floats {
		return AddrOf(&s.coordinates.Range[k][end]).Word(i).Floats().Mul(size).Clamp(Float(-1), one)
	}
	bias = bias.Min(computeDistanceToEnd(1).Sub(bias)).Max(computeDistanceToEnd(0).Add(bias))

	texel := t.Clamp(Float(-1), Float(2)).Mul(size).Add(bias).Floor().Var()
	If(AddrOf(&a.Period).Scalar().NotZero(), func() {
		period := AddrOf(&a.Period).Float()
		texels := period.Mul(size)
		periodic := wrapToPeriod(t, period).Mul(size).Add(bias).Floor()
		periodic = periodic.Add(texels).Merge(periodic, periodic.Less(zero))
		periodic = periodic.Merge(periodic.Sub(texels), periodic.Less(texels))
		texel.Set(periodic.Min(size.Add(size).Sub(one).Sub(periodic)))
	})
	return texel.Clamp(zero, size.Sub(one)).ConvertToInts()
}

func (s sampler) sampleNearest() {
	texels, n := s.texels, s.n
	index, level := AddrOf(&filtering.Texel[0].Index), loadUniformLevel(Num(0))
	ForEachVector(n, func(i Scalar) {
		position := [2]Ints{s.findNearestTexel(0, i), s.findNearestTexel(1, i)}
		level.computeTexelIndex(position[0], position[1]).Store(index.Word(i))
	})
	ForEachVector(n, func(i Scalar) {
		expandToFixedColor(fetchTexels(texels, index.Word(i))[3]).store(s.dst, i)
	})
}

// locateTexels writes Filtering.Texel for one level. uv must be in [0, 1].
func locateTexels(dst *layout.Texels, i Scalar, uv [2]Floats, level mipLevel, repeats bool) {
	var position [2]Ints
	for k := range position {
		coordinate := uv[k].Mul(level.span[k])
		if !repeats {
			margin := AddrOf(&filtering.Axis[k].Margin).Float()
			coordinate = coordinate.Clamp(margin, level.span[k].Sub(margin))
		}
		position[k] = coordinate.Add(Float(128.5)).ConvertToInts()
		position[k].Store(AddrOf(&dst.Position[k]).Word(i))
	}
	level.computeTexelIndex(position[0].ShiftAllRight(8), position[1].ShiftAllRight(8)).Store(AddrOf(&dst.Index).Word(i))
}

// filterBilinear filters the four texels that fetchTexels returns.
func filterBilinear(src *layout.Texels, i Scalar, words [4]Ints) fixedColor {
	right := extractByte(AddrOf(&src.Position[0]).Word(i).Ints(), 0)
	right = right.Mul(Int(layout.UnitXY))
	left, pairs := Int(0x1000100).Sub(right), Int(0x00ff00ff)
	var rows [2]fixedColor
	for y := range rows {
		a, b := words[y], words[y+2]
		mix := func(a, b Ints) Ints { return a.MulHalves(left).Add(b.MulHalves(right)).ShiftHalvesRight(1) }
		rows[y] = fixedColor{mix(a.And(pairs), b.And(pairs)), mix(a.ShiftHalvesRight(8), b.ShiftHalvesRight(8))}
	}
	return rows[0].lerp(rows[1], extractByte(AddrOf(&src.Position[1]).Word(i).Ints(), 0))
}

// filterWideBilinear fetches four wide texels, and filters them.
func (s sampler) filterWideBilinear(src *layout.Texels, i Scalar) fixedColor {
	var corners [4]fixedColor
	for k, plane := range s.listPlanes() {
		for corner, word := range fetchTexels(plane, AddrOf(&src.Index).Word(i)) {
			corners[corner][k] = word
		}
	}
	fractionX, fractionY := extractByte(AddrOf(&src.Position[0]).Word(i).Ints(), 0), extractByte(AddrOf(&src.Position[1]).Word(i).Ints(), 0)
	return corners[0].lerp(corners[2], fractionX).lerp(corners[1].lerp(corners[3], fractionX), fractionY)
}

// computeSquaredStep returns the squared length, in 1/256 texel, of the longer of the UV derivatives along
// x and y. It is clamped to the steps of level 0 and of the last level in use.
func (s sampler) computeSquaredStep(i Scalar) Floats {
	return scaleSquaredStep(s.computeSquaredUVStep(i))
}

// computeSquaredUVStep is computeSquaredStep in units of the texture's width, without the bounds.
func (s sampler) computeSquaredUVStep(i Scalar) Floats {
	return computeSquaredStep(func(k, axis int) Floats {
		derivative := AddrOf(&s.coordinates.Derivative[k][axis]).Word(i).Floats()
		if k == 0 {
			return derivative
		}
		return derivative.Mul(AddrOf(&filtering.Aspect).Float())
	})
}

// scaleSquaredStep converts a result of computeSquaredUVStep to one of computeSquaredStep.
func scaleSquaredStep(squared Floats) Floats {
	return squared.Mul(AddrOf(&filtering.SquaredWidth).Float()).Clamp(Float(magnifiedSquaredStep), AddrOf(&filtering.MaxStepSquared).Float())
}

// magnifiedSquaredStep is the squared step length where a texel is at least as large as a pixel.
const magnifiedSquaredStep = 256 * 256

// computeLOD returns the level of detail in units of 1/256: log2 of the step length in texels.
func computeLOD(stepSquared Floats) Ints {
	// A float's bits approximate its logarithm, here with 15 bits of fraction. A quadratic correction
	// reduces the error to 0.008.
	const fractionMask, correctionScale = 1<<15 - 1, 11357 // 0.3466 × 2¹⁵
	logarithm := stepSquared.AsInts().ShiftAllRight(8)
	fraction := logarithm.And(Int(fractionMask))
	correction := fraction.ScaleHalves(fraction.Xor(Int(fractionMask))).ScaleHalves(Int(correctionScale))
	bias := 128 - int(math.Float32bits(magnifiedSquaredStep)>>8)
	return logarithm.Add(Int(bias)).Add(correction).ShiftAllRight(8)
}

// computeLODs sets Filtering.LOD, unless all its values would be zero. It returns their bitwise OR,
// and the bits in which any two differ.
func (s sampler) computeLODs() (anyBits, differing Scalar) {
	row, maxSquaredStep := AddrOf(&filtering.LOD), Float(0).Var()
	anyBits, differing = Num(0).Var(), Num(0).Var()
	hasStep, steps := isSet(&s.coordinates.HasSquaredStep), AddrOf(&s.coordinates.SquaredStep)
	If(Float(magnifiedSquaredStep).Less(AddrOf(&filtering.MaxStepSquared).Float()).Any(), func() {
		IfElse(hasStep, func() {
			longestBits := Num(0).Var() // A vector cannot leave an interleaved region.
			InterleaveVectors(4, func() {
				greatest := Float(0).Var()
				ForEachVector(s.n, func(i Scalar) { greatest.Set(steps.Word(i).Floats().Max(greatest)) })
				longestBits.Set(Float(0).Sub(greatest).ReduceMin().Abs().AsInts().First())
			})
			maxSquaredStep.Set(longestBits.Broadcast().AsFloats())
		}, func() {
			ForEachVector(s.n, func(i Scalar) {
				squared := s.computeSquaredUVStep(i)
				squared.Store(row.Word(i))
				maxSquaredStep.Set(squared.Max(maxSquaredStep))
			})
		})
	})
	If(Float(magnifiedSquaredStep).Less(scaleSquaredStep(maxSquaredStep)).Any(), func() {
		convertSteps := func(from Address) {
			InterleaveVectors(4, func() {
				ones, zeros := Int(0).Var(), Int(0).Var()
				ForEachVector(s.n, func(i Scalar) {
					lod := computeLOD(scaleSquaredStep(from.Word(i).Floats()))
					lod.Store(row.Word(i))
					ones.Set(ones.Or(lod))
					zeros.Set(zeros.Or(Int(-1).AndNot(lod)))
				})
				anyBits.Set(ones.ReduceOr().First())
				differing.Set(zeros.ReduceOr().First().And(anyBits))
			})
		}
		IfElse(hasStep, func() { convertSteps(steps) }, func() { convertSteps(row) })
	})
	return anyBits, differing
}

// loadLevelFraction returns the weight of the next level for the vector at i, in units of 1/256.
func loadLevelFraction(i Scalar) Ints { return extractByte(AddrOf(&filtering.LOD).Word(i).Ints(), 0) }

// locateBatchTexels writes Filtering.Texel, and prefetches those texels. levelOf returns a vector's level
// if next is 0, and the following level if it is 1. The second level is skipped unless isMinified
// is set.
func (s sampler) locateBatchTexels(isMinified bool, levelOf func(i Scalar, next int) mipLevel) {
	const cachedWords = 1 << 15 // Smaller textures stay in the cache without prefetching.
	isLarge := AddrOf(&filtering.Levels.MaxOffset).Scalar().AtLeast(Num(cachedWords))
	emitLoop := func(repeats bool) {
		ForEachVectorInterleaved(4, s.n, func(i Scalar) {
			uv := [2]Floats{s.wrapCoordinate(0, i, repeats), s.wrapCoordinate(1, i, repeats)}
			locateLevel := func(next int) {
				locateTexels(&filtering.Texel[next], i, uv, levelOf(i, next), repeats)
				If(isLarge, func() {
					for _, plane := range s.listPlanes() {
						prefetchTexels(plane, AddrOf(&filtering.Texel[next].Index).Word(i), isMinified)
					}
				})
			}
			locateLevel(0)
			if isMinified {
				If(Int(0).Less(loadLevelFraction(i)).Any(), func() { locateLevel(1) })
			}
		})
	}
	margins := AddrOf(&filtering.Axis[0].Margin).Scalar().Or(AddrOf(&filtering.Axis[1].Margin).Scalar())
	IfElse(margins.NotZero(), func() { emitLoop(false) }, func() { emitLoop(true) })
}

// sampleLinear locates all the texels of the batch before it reads any, so that their cache misses
// overlap.
func (s sampler) sampleLinear() {
	anyBits, differing := s.computeLODs()
	IfElse(anyBits.NotZero(), func() {
		IfElse(differing.Less(Num(256)), func() { // Most batches use only two adjacent levels.
			index := AddrOf(&filtering.LOD).Scalar().ShiftRight(Num(8))
			levels := [2]mipLevel{loadUniformLevel(index), loadUniformLevel(index.AddConst(1))}
			s.locateBatchTexels(true, func(_ Scalar, next int) mipLevel { return levels[next] })
		}, func() {
			s.locateBatchTexels(true, func(i Scalar, next int) mipLevel {
				index := AddrOf(&filtering.LOD).Word(i).Ints().ShiftAllRight(8).Add(Int(next))
				return newMipLevel(index, AddrOf(&filtering.Levels.Start).Lookup(index))
			})
		})
	}, func() {
		baseLevel := loadUniformLevel(Num(0))
		s.locateBatchTexels(false, func(Scalar, int) mipLevel { return baseLevel })
	})
	forEachVectorPair(s.n, func(i Scalar) { s.filterLevel(0, i).store(s.dst, i) })
	If(anyBits.HasAnyBit(255), func() {
		forEachVectorPair(s.n, func(i Scalar) { // locateBatchTexels has tested at least as many lanes at once.
			If(Int(0).Less(loadLevelFraction(i)).Any(), func() {
				next := s.filterLevel(1, i)
				loadFixedColor(s.dst, i).lerp(next, loadLevelFraction(i)).store(s.dst, i)
			})
		})
	})
}

func forEachVectorPair(n Scalar, body func(i Scalar)) {
	InterleavePairs(func() { ForEachVector(n, body) })
}

// filterLevel returns the bilinear sample of the texels that have been located in
// Filtering.Texel[next].
func (s sampler) filterLevel(next int, i Scalar) fixedColor {
	t := &filtering.Texel[next]
	if s.isWide {
		return s.filterWideBilinear(t, i)
	}
	return filterBilinear(t, i, fetchTexels(s.texels, AddrOf(&t.Index).Word(i)))
}
