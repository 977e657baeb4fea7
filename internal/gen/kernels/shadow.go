package kernels

import (
	"math"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listShadowKernels() []Kernel {
	return []Kernel{{
		Name: "ProjectToShadowMap",
		Doc: `sets the first n elements of Position to the shadow map coordinates of the point
(a, b, c), after an offset along its normal (d, e, f).`,
		Body: func() { declareShadowParams().projectFragments(declareOperandParams(6), DeclareIntParam("n")) },
	}, {
		Name: "FilterShadow",
		Doc: `sets the first n elements of dst to the weighted fraction of the depths around
Position that do not occlude it.`,
		Body: func() {
			declareShadowParams().filterDepths(AddrOf(DeclareArrayParam[layout.Row]("dst", ReadWrite)), DeclareSliceParam[float32]("depths", ReadOnly), DeclareIntParam("n"))
		},
	}}
}

// A shadowSampler is a shadow map with its filter.
type shadowSampler struct {
	*layout.ShadowView
	*layout.ShadowFilter
}

func declareShadowParams() shadowSampler {
	DeclarePointerParam("gathering", gathering, ReadWrite)
	view := new(layout.ShadowView)
	DeclarePointerParam("view", view, ReadOnly)
	return shadowSampler{view, DeclareStructParam[layout.ShadowFilter]("filter")}
}

// projectFragments applies a normal offset to each fragment, so that its surface within the filter radius is
// behind it as seen from the light. The offset grows with the light's angle of incidence.
func (s shadowSampler) projectFragments(operand func(int, Scalar) Address, n Scalar) {
	zero, one := Float(0), Float(1)
	loadVec3Operand := func(first int, i Scalar) vec3 {
		return newVec3(func(k int) Floats { return operand(first+k, i).Floats() })
	}
	computeSine := func(toLight vec3, squaredLength Floats, i Scalar) Floats {
		normalDotLight := computeDot(loadVec3Operand(3, i), toLight)
		return one.Sub(normalDotLight.Mul(normalDotLight).Div(squaredLength)).Clamp(zero, one).Sqrt()
	}
	// computeTexelOffset returns the normal offset in texels.
	computeTexelOffset := func(sine Floats) Floats { return sine.Mul(AddrOf(&s.Radius).Float().Mul(Float(math.Sqrt2))).Add(one) }
	transform := func(p vec3) vec3 { return newVec3(func(k int) Floats { return transformRow(&s.ToMap, k, p) }) }
	store := func(i Scalar, inMap vec3) {
		for k := range 2 { // relative to the center of the first texel
			inMap[k].Clamp(Float(-1e5), Float(1e5)).Sub(Float(0.5)).Store(AddrOf(&gathering.Position[k]).Word(i))
		}
		inMap[2].Store(AddrOf(&gathering.Position[2]).Word(i))
	}
	offsets := AddrOf(&gathering.Weight)
	IfElse(isSet(&s.IsOrthographic), func() { // The direction to the light is uniform, and w is 1.
		toLight := loadUniformVec3(s.Light[:])
		squaredLength := computeDot(toLight, toLight)
		ForEachVectorInterleaved(4, n, func(i Scalar) {
			computeTexelOffset(computeSine(toLight, squaredLength, i)).Mul(AddrOf(&s.TexelSize).Float()).Store(offsets.Word(i))
		})
		ForEachVectorInterleaved(4, n, func(i Scalar) {
			store(i, transform(loadVec3Operand(0, i).add(loadVec3Operand(3, i).scale(offsets.Word(i).Floats()))))
		})
	}, func() {
		ForEachVectorInterleaved(4, n, func(i Scalar) {
			toLight := loadUniformVec3(s.Light[:]).sub(loadVec3Operand(0, i).scale(AddrOf(&s.Light[3]).Float()))
			computeTexelOffset(computeSine(toLight, computeDot(toLight, toLight), i)).Store(offsets.Word(i))
		})
		ForEachVectorInterleaved(2, n, func(i Scalar) {
			p := loadVec3Operand(0, i)
			distance := transformRow(&s.ToMap, 3, p)
			p = p.add(loadVec3Operand(3, i).scale(offsets.Word(i).Floats().Mul(distance).Mul(AddrOf(&s.TexelSize).Float())))
			inMap := transform(p).scale(one.Div(transformRow(&s.ToMap, 3, p)))
			// A point behind the light gets a depth of -Inf, and so is lit.
			store(i, vec3{inMap[0], inMap[1], inMap[2].Merge(Float(float32(math.Inf(-1))), zero.Less(distance))})
		})
	})
}

// filterDepths sums the weights of all texels and of the occluding texels in the same order, so that full
// shadow is exactly 0 and full light is exactly 1.
func (s shadowSampler) filterDepths(dst, depths Address, n Scalar) {
	IfElse(s.isAnyNearMap(n), func() {
		IfElse(AddrOf(&s.WindowCount).Scalar().Equal(Num(1)), func() { s.filterOneWindow(dst, depths, n) }, func() { s.filterAllWindows(dst, depths, n) })
	}, func() {
		ForEachVector(n, func(i Scalar) { Float(1).Store(dst.Word(i)) })
	})
}

func computeVisibility(occludedWeight, totalWeight Floats) Floats {
	return Float(1).Sub(occludedWeight.Div(totalWeight))
}

// filterOneWindow computes weights only for the vectors that overlap a penumbra. The first depth
// of a vector's first window selects whether it is tested for full light or for full shadow.
func (s shadowSampler) filterOneWindow(dst, depths Address, n Scalar) {
	s.locateWindows([2]Scalar{Num(0), Num(0)}, depths, n)
	ForEachVector(n, func(i Scalar) {
		filterVector := func() { computeVisibility(s.addWindow(Float(0), Float(0), depths, i)).Store(dst.Word(i)) }
		if LaneCount() == 1 {
			filterVector()
			return
		}
		window := func(lane int) Address {
			return depths.Word(AddrOf(&gathering.Index[0]).Word(i).Word(Num(lane)).Scalar())
		}
		depthOf := func(lane int) Floats { return AddrOf(&gathering.Position[2]).Word(i).Word(Num(lane)).Float() }
		// compareWindows compares each fragment's depth with all of its window, a block at a time.
		compareWindows := func(reduceDepths func(x, y Floats) Floats, reduceMasks func(m, n Mask) Mask) (occluded Mask) {
			for lane := range LaneCount() {
				m := reduceWindow(window(lane), reduceDepths).Less(depthOf(lane))
				if lane > 0 {
					m = reduceMasks(occluded, m)
				}
				occluded = m
			}
			return occluded
		}
		isPenumbra := Num(0).Var()
		IfElse(window(0).Float().Less(depthOf(0)).Any(), func() {
			Float(0).Store(dst.Word(i))
			isPenumbra.Set(compareWindows(Floats.Max, Mask.And).Not().Any().Scalar())
		}, func() {
			Float(1).Store(dst.Word(i))
			isPenumbra.Set(compareWindows(Floats.Min, Mask.Or).Any().Scalar())
		})
		If(isPenumbra.NotZero(), filterVector)
	})
}

// reduceWindow combines the vectors of the 4×4 depths at window, none of which may be NaN.
func reduceWindow(window Address, reduce func(x, y Floats) Floats) (result Floats) {
	ForEachSubvector(func(lane Scalar) {
		// Rows swaps the bytes on a big-endian machine, and FromLittleEndian restores them.
		depths := window.LoadRows(Num(4*layout.ShadowStride), lane).FromLittleEndian().AsFloats()
		if !lane.IsConst(0) {
			depths = reduce(result, depths)
		}
		result = depths
	})
	return result
}

func (s shadowSampler) filterAllWindows(dst, depths Address, n Scalar) {
	occludedWeight, totalWeight := dst, AddrOf(&gathering.Weight)
	ForEachVector(n, func(i Scalar) {
		Float(0).Store(occludedWeight.Word(i))
		Float(0).Store(totalWeight.Word(i))
	})
	span := AddrOf(&s.WindowCount).Scalar().MulConst(layout.ShadowWindow)
	ForRange(Num(0), span, layout.ShadowWindow, func(y Scalar) {
		ForRange(Num(0), span, layout.ShadowWindow, func(x Scalar) {
			s.locateWindows([2]Scalar{x, y}, depths, n)
			ForEachVector(n, func(i Scalar) {
				occludedSum, totalSum := s.addWindow(occludedWeight.Word(i).Floats(), totalWeight.Word(i).Floats(), depths, i)
				occludedSum.Store(occludedWeight.Word(i))
				totalSum.Store(totalWeight.Word(i))
			})
		})
	})
	ForEachVector(n, func(i Scalar) {
		computeVisibility(occludedWeight.Word(i).Floats(), totalWeight.Word(i).Floats()).Store(dst.Word(i))
	})
}

func (s shadowSampler) loadSize(axis int) Ints {
	return AddrOf([]*int32{&s.Width, &s.Height}[axis]).Int()
}

// isAnyNearMap is true if the filter around any of the first n positions may overlap the map.
func (s shadowSampler) isAnyNearMap(n Scalar) Cond {
	i, found := Num(0).Var(), Num(0).Var()
	While(func() Cond { return areAllNegative(i.Sub(n), found.AddConst(-1)) }, func() {
		near, radius := maskLanesBelow(i, n), AddrOf(&s.Radius).Float().Add(Float(1))
		for k := range 2 {
			center := AddrOf(&gathering.Position[k]).Word(i).Floats()
			near = near.And(Float(0).Sub(radius).Less(center)).And(center.Less(s.loadSize(k).ConvertToFloats().Add(radius)))
		}
		found.Set(near.ToBits())
		i.Set(i.AddConst(LaneCount()))
	})
	return found.NotZero()
}

// locateWindows sets Index to one window of each fragment's filter, and Fraction to the window's
// offset from the filter's center. corner is the window's position in the filter, in texels.
func (s shadowSampler) locateWindows(corner [2]Scalar, depths Address, n Scalar) {
	g, index := gathering, AddrOf(&gathering.Index[0])
	ForEachVectorInterleaved(2, n, func(i Scalar) {
		var texel [2]Ints // relative to the border's corner
		for k := range texel {
			center := AddrOf(&g.Position[k]).Word(i).Floats()
			first := center.Sub(AddrOf(&s.Radius).Float()).Floor().Add(corner[k].AddConst(1).Broadcast().ConvertToFloats())
			first.Sub(center).Store(AddrOf(&g.Fraction[k]).Word(i))
			texel[k] = first.Clamp(Float(-layout.ShadowWindow), s.loadSize(k).ConvertToFloats()).ConvertToInts().Add(Int(layout.ShadowWindow))
		}
		strip, column := texel[0].ShiftAllRight(layout.TileShift), texel[0].And(Int(layout.TileSize-1))
		strip.Mul(AddrOf(&s.StripWords).Int()).Add(texel[1].Mul(Int(layout.ShadowStride))).Add(column).Store(index.Word(i))
	})
	ifVectorized(func() { // Adjacent fragments' windows overlap, so prefetching a subset suffices.
		ForRange(Num(0), n, layout.Lanes/2-1, func(i Scalar) {
			window := depths.Word(index.Word(i).Scalar())
			for y := range layout.ShadowWindow {
				window.Word(Num(y * layout.ShadowStride)).Prefetch()
			}
		})
	})
}

// addWindow adds the weights of all texels of the located windows of the vector at i to totalSum,
// and those of the occluding texels to occludedSum.
func (s shadowSampler) addWindow(occludedSum, totalSum Floats, depths Address, i Scalar) (Floats, Floats) {
	const windowSize = layout.ShadowWindow
	g := gathering
	weight := func(axis, k int) Floats {
		distance := AddrOf(&g.Fraction[axis]).Word(i).Floats().Add(Float(float32(k))).Abs()
		return AddrOf(&s.Radius).Float().Sub(distance).Max(Float(0))
	}
	var columnWeights [windowSize]Floats
	for x := range columnWeights {
		columnWeights[x] = weight(0, x)
	}
	rowSum := columnWeights[0].Add(columnWeights[1]).Add(columnWeights[2]).Add(columnWeights[3])
	for y := range windowSize {
		row, z := depths.Word(Num(y*layout.ShadowStride)).Fetch(AddrOf(&g.Index[0]).Word(i), windowSize), AddrOf(&g.Position[2]).Word(i).Floats()
		occluded := func(x int) Floats { return columnWeights[x].AsInts().Masked(row[x].AsFloats().Less(z)).AsFloats() }
		rowWeight := weight(1, y)
		occludedSum = occludedSum.Add(occluded(0).Add(occluded(1)).Add(occluded(2)).Add(occluded(3)).Mul(rowWeight))
		totalSum = totalSum.Add(rowSum.Mul(rowWeight))
	}
	return occludedSum, totalSum
}
