package kernels

import (
	"math"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// boxRounding bounds the combined rounding error of projecting a box's corner and a vertex inside
// the box, relative to the magnitudes of the terms.
const boxRounding = 0x1p-20

// A projectedBox holds the bounds of the eight projected corners of a box.
type projectedBox struct {
	lo, hi vec3   // the bounds of x, y and depth
	minW   Floats // lo and hi are valid only if this is positive
	// minOutside is, for each edge of the clip rectangle and for the near plane, the minimum
	// distance by which a corner is outside it, before the division by w.
	minOutside [5]Floats
}

func projectBox(b *layout.Boxes, i Scalar, clipEdges [4]Floats) projectedBox {
	newBound := func(v float64) vec3 { return newVec3(func(int) Floats { return Float(float32(v)) }).newVariable() }
	p := projectedBox{lo: newBound(math.Inf(1)), hi: newBound(math.Inf(-1)), minW: FloatInf().Var()}
	for k := range p.minOutside {
		p.minOutside[k] = FloatInf().Var()
	}
	ForRange(Num(0), Num(8), 1, func(cornerIndex Scalar) {
		corner := newVec3(func(k int) Floats {
			isMax := hasAnyBit(cornerIndex.Broadcast(), int32(1<<k))
			return AddrOf(&b.Max[k]).Word(i).Floats().Merge(AddrOf(&b.Min[k]).Word(i).Floats(), isMax)
		})
		var clip [4]Floats
		for r := range clip {
			clip[r] = transformRow(&geometry.Mesh.Matrix, r, corner)
		}
		w := clip[3]
		q := Float(1).Div(w)
		for k := range p.lo {
			v := clip[k].Mul(q)
			p.lo[k].Set(v.Min(p.lo[k]))
			p.hi[k].Set(v.Max(p.hi[k]))
		}
		p.minW.Set(w.Min(p.minW))
		for k, outside := range [5]Floats{
			clipEdges[0].Mul(w).Sub(clip[0]), clipEdges[1].Mul(w).Sub(clip[1]), clip[0].Sub(clipEdges[2].Mul(w)), clip[1].Sub(clipEdges[3].Mul(w)),
			AddrOf(&geometry.Frustum.Near).Float().Mul(w).Sub(clip[2]),
		} {
			p.minOutside[k].Set(outside.Min(p.minOutside[k]))
		}
	})
	return p
}

// computeErrorBounds returns the maximum rounding error of each row of the matrix for points within
// the boxes. It is not finite for a box that is not finite.
func computeErrorBounds(b *layout.Boxes, i Scalar) (errorBound [4]Floats) {
	m := &geometry.Mesh.Matrix
	magnitude := newVec3(func(k int) Floats {
		return AddrOf(&b.Min[k]).Word(i).Floats().Abs().Max(AddrOf(&b.Max[k]).Word(i).Floats().Abs())
	})
	for r := range errorBound {
		row := newVec3(func(k int) Floats { return AddrOf(&m[4*k+r]).Float().Abs() })
		errorBound[r] = computeDot(row, magnitude).Add(AddrOf(&m[12+r]).Float().Abs()).Mul(Float(boxRounding))
	}
	return errorBound
}

func cullBoxes(b *layout.Boxes, n Scalar, clip *layout.Rect, bias Floats) Scalar {
	f, visibleCount, zero := &geometry.Frustum, Num(0).Var(), Float(0)
	edges := [4]*int32{&clip.Left, &clip.Top, &clip.Right, &clip.Bottom}
	// corner returns the target's origin in the output space of the matrix.
	corner := func(axis int) Floats {
		return AddrOf(&f.Center[axis]).Float().Sub(AddrOf(&f.Shift[axis]).Int().ConvertToFloats())
	}
	ForEachVector(n, func(i Scalar) {
		var clipEdges [4]Floats
		for k, edge := range edges {
			outward := Int(k/2*2 - 1)
			clipEdges[k] = AddrOf(edge).Int().Add(outward).ConvertToFloats().Mul(Float(layout.Subpixels)).Add(corner(k % 2))
		}
		errorBound := computeErrorBounds(b, i)
		p := projectBox(b, i, clipEdges)
		finite := errorBound[0].Add(errorBound[1]).Add(errorBound[2]).Add(errorBound[3]).Less(Float(1e24))
		nearError := errorBound[2].Add(AddrOf(&f.Near).Float().Abs().Mul(errorBound[3]))
		outside := nearError.Add(nearError).Less(p.minOutside[4])
		for k, edge := range clipEdges {
			outside = outside.Or(errorBound[k%2].Add(edge.Abs().Mul(errorBound[3].Add(errorBound[3]))).Less(p.minOutside[k]))
		}
		bounded := errorBound[3].Mul(Float(4)).Add(Float(1e-10)).Less(p.minW).And(finite)

		perW := Float(2).Div(p.minW)
		margin := newVec3(func(k int) Floats {
			return errorBound[k].Add(p.lo[k].Abs().Max(p.hi[k].Abs()).Mul(errorBound[3])).Mul(perW)
		})
		near := p.lo[2].Sub(margin[2])
		outside = outside.And(finite).Or(bounded.And(AddrOf(&f.Far).Float().Less(near)))
		convertToPixel := func(axis int, v Floats) Ints {
			v = v.Sub(corner(axis)).Mul(Float(1.0 / layout.Subpixels))
			first, last := AddrOf(edges[axis]).Int(), AddrOf(edges[2+axis]).Int().Sub(Int(1))
			return v.Clamp(zero, Float(1<<16)).ConvertToInts().Max(first).Min(last)
		}
		var lo, hi [2]Ints
		for axis := range lo {
			padding := margin[axis].Add(Float(2)) // The extra subpixels allow for snapping.
			lo[axis], hi[axis] = convertToPixel(axis, p.lo[axis].Sub(padding)), convertToPixel(axis, p.hi[axis].Add(padding))
		}

		isVisible := maskLanesBelow(i, n).AndNot(outside)
		near.Add(bias).AsInts().Compress(AddrOf(&geometry.Visible.Near).Word(visibleCount), isVisible)
		ref := EnumerateLanes(i).ShiftAllLeft(1).Or(Int(1).Masked(bounded.Not()))
		appendVisible(visibleCount, isVisible, ref, joinHalves(lo[0], lo[1]), joinHalves(hi[0], hi[1]))
	})
	return visibleCount
}
