package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listOcclusionKernels() []Kernel {
	return []Kernel{{
		Name: "GatherOcclusion",
		Doc: `sets the first n elements of dst to the occlusion map texels for the depths that
start at index first. n must be a multiple of layout.Lanes, and every tap must be within depths.
It reports whether any texel is occluded.`,
		Body: func() {
			filter, dst, depths := declareOcclusionFilterParam(), DeclareSliceParam[uint32]("dst", ReadWrite), DeclareSliceParam[float32]("depths", ReadOnly)
			gatherOcclusion(filter, dst, depths, DeclareIntParam("first"), DeclareIntParam("n"))
		},
	}, {
		Name: "BlurOcclusion",
		Doc: `sets dst[i], for each i below n, to the texel middle[i+1] with the mean occlusion
of the 3×3 texels around it that are on its surface. n must be a multiple of layout.Lanes.`,
		Body: func() {
			filter, dst := declareOcclusionFilterParam(), DeclareSliceParam[uint32]("dst", ReadWrite)
			rows := [3]Address{DeclareSliceParam[uint32]("above", ReadOnly), DeclareSliceParam[uint32]("middle", ReadOnly), DeclareSliceParam[uint32]("below", ReadOnly)}
			blurOcclusion(filter, dst, rows, DeclareIntParam("n"))
		},
	}, {
		Name: "SampleOcclusion",
		Doc: `sets the first n elements of dst to the fraction of ambient light that the occlusion
map in texels transmits at the pixel coordinates (a, b) and the depth c.`,
		Body: func() {
			DeclarePointerParam("gathering", gathering, ReadWrite)
			view := new(layout.OcclusionView)
			DeclarePointerParam("view", view, ReadOnly)
			dst, texels := AddrOf(DeclareArrayParam[layout.Row]("dst", ReadWrite)), DeclareSliceParam[uint32]("texels", ReadOnly)
			sampleOcclusion(view, dst, texels, declareOperandParams(3), DeclareIntParam("n"))
		},
	}}
}

func declareOcclusionFilterParam() *layout.OcclusionFilter {
	filter := new(layout.OcclusionFilter)
	DeclarePointerParam("filter", filter, ReadOnly)
	return filter
}

// packTexel returns the occlusion map texel for a depth and an occlusion in [0, MaxOcclusion].
func packTexel(depth, occlusion Floats) Ints {
	return depth.AsInts().And(Int(^layout.MaxOcclusion)).Or(occlusion.Add(Float(0.5)).ConvertToInts())
}

// unpackOcclusion returns the occlusion of a texel. Its depth needs no unpacking, because the
// occlusion changes that by less than one part in 2¹⁵.
func unpackOcclusion(texel Ints) Floats { return texel.And(Int(layout.MaxOcclusion)).ConvertToFloats() }

// gatherOcclusion sums the occlusion of each line of taps. All texels use the same lines, so a tap
// is one vector load.
func gatherOcclusion(filter *layout.OcclusionFilter, dst, depths Address, first, n Scalar) {
	const backgroundDepth = 2 // replaces +Inf, whose low bits cannot hold an occlusion
	occludedCount := Num(0).Var()
	ForEachVector(n, func(i Scalar) {
		center := first.Add(i)
		loadDepth := func() Floats { return depths.Word(center).Floats() }
		// sum and stepSum start below 0, so that a concavity at only a few taps causes no occlusion.
		sum, stepSum := AddrOf(&filter.InitialSum).Float().Var(), AddrOf(&filter.InitialStepSum).Float().Var()
		addLines := func(from, to Scalar, isActive Mask) {
			If(isActive.Any(), func() {
				// An origin of -Inf makes every height in an inactive lane -Inf, as for a background tap.
				origin := loadDepth().Merge(Float(0).Sub(FloatInf()), isActive)
				ForRange(from, to, 1, func(index Scalar) {
					tapLine{filter, index}.addOcclusion(sum, stepSum, func(offset Scalar) Floats {
						return origin.Sub(depths.Word(center.Add(offset)).Floats())
					})
				})
			})
		}
		addLines(Num(0), Num(layout.ProbeLineCount), loadDepth().Less(FloatInf()))
		hasConcavity := AddrOf(&filter.InitialSum).Float().Less(sum).Or(AddrOf(&filter.InitialStepSum).Float().Less(stepSum))
		addLines(Num(layout.ProbeLineCount), AddrOf(&filter.LineCount).Scalar(), hasConcavity)
		sum = sum.Add(stepSum.Max(Float(0))).Max(Float(0))
		loadClampedDepth := func() Floats { return loadDepth().Min(Float(backgroundDepth)) }
		IfElse(Float(0).Less(sum).Any(), func() {
			s := sum.Mul(computeGrazingWeight(filter, func(offset Scalar) Floats { return loadDepth().Sub(depths.Word(center.Add(offset)).Floats()) }))
			denominator := s.Add(AddrOf(&filter.Linear).Float()).Mul(s).Add(AddrOf(&filter.Constant).Float())
			texel := packTexel(loadClampedDepth(), s.Mul(s).Mul(AddrOf(&filter.Limit).Float()).Div(denominator))
			texel.Store(dst.Word(i))
			occludedCount.Set(occludedCount.Add(hasAnyBit[int32](texel, layout.MaxOcclusion).Count()))
		}, func() { packTexel(loadClampedDepth(), Float(0)).Store(dst.Word(i)) })
	})
	ReturnBool(occludedCount.NotZero())
}

// computeGrazingWeight returns a weight that falls from 1 to 0 as a surface becomes parallel to the
// view. At such a grazing angle, a slightly concave surface has a sharply concave depth profile.
// Each derivative is the smaller of the two one-sided differences, and is 0 if both taps are in front.
func computeGrazingWeight(filter *layout.OcclusionFilter, heightAt func(offset Scalar) Floats) Floats {
	zero := Float(0)
	var squares [2]Floats
	for axis := range squares {
		offset := AddrOf(&filter.GradientOffset[axis]).Scalar()
		a, b := heightAt(offset), heightAt(Num(0).Sub(offset))
		derivative := a.Max(b).Abs().Min(zero.Sub(a.Min(b))).Max(zero).Mul(AddrOf(&filter.GradientScale).Float())
		squares[axis] = derivative.Mul(derivative)
	}
	squaredLength := squares[0].Add(squares[1])
	return Float(1).Div(squaredLength.Mul(squaredLength).Add(Float(1))).Max(zero)
}

// A tapLine is one of the lines of an OcclusionFilter.
type tapLine struct {
	*layout.OcclusionFilter
	index Scalar
}

// loadElement returns the line's element of column.
func (l tapLine) loadElement(column *[layout.MaxTapLines]float32) Floats {
	return AddrOf(column).Word(l.index).Float()
}

// addOcclusion adds the concavity of both pairs of taps to the variable sum, and the step term to
// the variable stepSum. A step is a depth discontinuity, such as the edge of an engraving: unlike a
// crease, it has the same height at both pairs.
func (l tapLine) addOcclusion(sum, stepSum Floats, heightAt func(offset Scalar) Floats) {
	zero, offset := Float(0), AddrOf(&l.Offset).Word(l.index).Scalar()
	inner := [2]Floats{heightAt(offset), heightAt(Num(0).Sub(offset))}
	outer := [2]Floats{heightAt(offset.Add(offset)), heightAt(Num(0).Sub(offset).Sub(offset))}
	innerSum, outerSum := inner[0].Add(inner[1]), outer[0].Add(outer[1])
	step := innerSum.Sub(outerSum.Sub(innerSum).Abs().Mul(AddrOf(&l.StepStrictness).Float()))
	minStepHeight := AddrOf(&l.MinStepHeight).Float()
	isInnerConcave, isOuterConcave := l.loadElement(&l.Inner.MinHeightSum).Less(innerSum), l.loadElement(&l.Outer.MinHeightSum).Less(outerSum)
	If(isInnerConcave.Or(isOuterConcave).Or(minStepHeight.Less(step)).Any(), func() {
		// Each term is exactly 0 in the lanes that do not need this branch.
		stepTerm := step.Sub(minStepHeight).Mul(l.loadElement(&l.StepScale)).Clamp(zero, AddrOf(&l.MaxStep).Float())
		innerWeight := l.computeWeight(&l.Inner, inner)
		stepSum.Set(stepSum.Add(stepTerm.Mul(innerWeight)))
		sum.Set(sum.Add(l.computeConcavity(&l.Inner, inner, isInnerConcave).Mul(innerWeight)))
		sum.Set(sum.Add(l.computeConcavity(&l.Outer, outer, isOuterConcave).Mul(l.computeWeight(&l.Outer, outer))))
	})
}

// computeConcavity returns 1 - cos θ·|cos θ| minus the bias, where the depth profile through a pair of
// taps bends toward the eye by θ. That needs no normal, and so is continuous across facets.
func (l tapLine) computeConcavity(pairs *layout.TapPairs, heights [2]Floats, isConcave Mask) Floats {
	// These are proportional to -cos θ and sin θ.
	dot := heights[0].Mul(heights[1]).Sub(l.loadElement(&pairs.SquaredDistance))
	cross := heights[0].Add(heights[1]).Mul(l.loadElement(&pairs.Distance))
	concavity := Float(1).Add(dot.Mul(dot.Abs()).Div(dot.Mul(dot).Add(cross.Mul(cross))))
	return concavity.Sub(l.loadElement(&pairs.ConcavityBias)).Max(Float(0)).AsInts().Masked(isConcave).AsFloats()
}

// computeWeight returns the weight of a pair of taps, which is 0 if either is on geometry far in
// front of the texel. That would otherwise cause a halo.
func (l tapLine) computeWeight(pairs *layout.TapPairs, heights [2]Floats) Floats {
	difference := heights[0].Sub(heights[1]).Abs().Max(heights[0].Max(heights[1]).Mul(AddrOf(&l.HeightRatio).Float()))
	ratio := difference.Mul(l.loadElement(&pairs.InverseRange))
	return Float(1).Sub(ratio.Mul(ratio)).Max(Float(0))
}

// blurOcclusion is a bilateral filter that needs no depth gradient: it weights each pair of opposite
// neighbors by how nearly they are collinear with the center.
func blurOcclusion(filter *layout.OcclusionFilter, dst Address, rows [3]Address, n Scalar) {
	ForEachVector(n, func(i Scalar) {
		texelAt := func(x, y int) Ints { return rows[1+y].Word(i).Word(Num(1 + x)).Ints() }
		center := texelAt(0, 0)
		center.Store(dst.Word(i))
		neighbors := texelAt(-1, 0).Or(texelAt(1, 0)).Or(texelAt(0, -1)).Or(texelAt(0, 1))
		isOccluded := hasAnyBit[int32](neighbors.Or(center), layout.MaxOcclusion)
		If(isOccluded.Any(), func() {
			twiceDepth := center.AsFloats().Add(center.AsFloats())
			sum, weightSum := unpackOcclusion(center), Float(1)
			for _, offset := range [...][2]int{{1, 0}, {0, 1}, {1, 1}, {1, -1}} {
				a, b := texelAt(offset[0], offset[1]), texelAt(-offset[0], -offset[1])
				curvature := a.AsFloats().Add(b.AsFloats()).Sub(twiceDepth).Mul(AddrOf(&filter.TexelsPerDepth).Float())
				weight := Float(1).Sub(curvature.Abs()).Max(Float(0))
				sum, weightSum = sum.Add(unpackOcclusion(a).Add(unpackOcclusion(b)).Mul(weight)), weightSum.Add(weight).Add(weight)
			}
			packTexel(center.AsFloats(), sum.Div(weightSum)).Merge(center, isOccluded).Store(dst.Word(i))
		})
	})
}

// sampleOcclusion interpolates the four texels around each fragment. The filter is bilinear where
// their interpolated depth is the fragment's, for any depth gradient. As those two depths diverge, it
// gives more weight to the texels at the fragment's depth, so that it does not blur across an edge.
func sampleOcclusion(view *layout.OcclusionView, dst, texels Address, operand func(int, Scalar) Address, n Scalar) {
	const (
		// These distances, in texels, are those at which an effect has fallen to 0.
		maxCreviceDepth, maxMismatch = 24, 5
		// A texel at the distance d has the weight 1/(1 + sharpness·d²), where sharpness is
		// sharpnessGain times the squared mismatch of the interpolated depth, up to maxSharpness.
		sharpnessGain, maxSharpness = 64, 16
	)
	g, zero, one := gathering, Float(0), Float(1)
	transformToMap := func(k int, i Scalar) Floats {
		return operand(k, i).Floats().Mul(AddrOf(&view.Scale[k]).Float()).Add(AddrOf(&view.Offset[k]).Float())
	}
	ForEachVector(n, func(i Scalar) {
		var texel [2]Ints
		for k := range texel {
			coordinate := transformToMap(k, i).Clamp(zero, AddrOf(&view.Max[k]).Float())
			texel[k] = coordinate.ConvertToInts()
			coordinate.Sub(texel[k].ConvertToFloats()).Store(AddrOf(&g.Fraction[k]).Word(i))
		}
		index := texel[1].Mul(AddrOf(&view.Stride).Int()).Add(texel[0])
		index.Store(AddrOf(&g.Index[0]).Word(i))
		index.Add(AddrOf(&view.Stride).Int()).Store(AddrOf(&g.Index[1]).Word(i))
	})
	ForEachVector(n, func(i Scalar) {
		upper, lower := texels.Fetch(AddrOf(&g.Index[0]).Word(i), 4), texels.Fetch(AddrOf(&g.Index[1]).Word(i), 4)
		corners := [4]Ints{upper[0], upper[1], lower[0], lower[1]}
		depth, scale := transformToMap(2, i).Clamp(Float(-1), Float(2)), AddrOf(&view.TexelsPerDepth).Float()
		// computeDistance returns how far the fragment is behind a corner, in texels.
		computeDistance := func(k int) Floats { return depth.Sub(corners[k].AsFloats()).Mul(scale) }
		farthest := corners[0].AsFloats().Max(corners[1].AsFloats()).Max(corners[2].AsFloats().Max(corners[3].AsFloats()))
		// A fragment that is behind all four texels is in a crevice between them. One that is far behind
		// them is more likely at a silhouette, where its shading position is hidden.
		gap := depth.Sub(farthest).Mul(scale)
		inCrevice := gap.Sub(one).Min(Float(2).Sub(gap.Mul(Float(2.0/maxCreviceDepth)))).Clamp(zero, one)
		one.Sub(inCrevice.Mul(AddrOf(&view.CreviceOcclusion).Float())).Store(dst.Word(i))
		If(hasAnyBit[int32](corners[0].Or(corners[1]).Or(corners[2]).Or(corners[3]), layout.MaxOcclusion).Any(), func() {
			loadFraction := func(axis int) Floats { return AddrOf(&g.Fraction[axis]).Word(i).Floats() }
			interpolateBilinear := func(v func(k int) Floats) Floats {
				return lerpFloats(lerpFloats(v(0), v(1), loadFraction(0)), lerpFloats(v(2), v(3), loadFraction(0)), loadFraction(1))
			}
			mismatch := interpolateBilinear(computeDistance).Abs()
			sharpness := mismatch.Mul(mismatch).Mul(Float(sharpnessGain)).Min(Float(maxSharpness))
			var weights [4]Floats
			for k := range weights {
				d := computeDistance(k).Abs()
				weights[k], mismatch = one.Div(d.Mul(d).Mul(sharpness).Add(one)), d.Min(mismatch)
			}
			weightedSum := interpolateBilinear(func(k int) Floats { return unpackOcclusion(corners[k]).Mul(weights[k]) })
			weightSum := interpolateBilinear(func(k int) Floats { return weights[k] }).Max(Float(1e-20))
			// A fragment that is far from every texel is on a surface that was not drawn into the map.
			confidence := Float(2).Sub(mismatch.Mul(Float(2.0/maxMismatch))).Clamp(zero, one)
			occlusion := weightedSum.Div(weightSum).Mul(confidence).Mul(Float(1.0 / layout.MaxOcclusion))
			one.Sub(occlusion).Min(dst.Word(i).Floats()).Store(dst.Word(i))
		})
	})
}
