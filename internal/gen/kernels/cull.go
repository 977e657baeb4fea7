package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listCullKernels() []Kernel {
	return []Kernel{{
		Name: "CullTriangles",
		Doc: `lists in Visible the triangles of Unclipped that may be visible, and returns their
count. Their Refs are consecutive, starting at first.`,
		Body: func() {
			DeclarePointerParam("geometry", geometry, ReadWrite)
			Return(cullTriangles(DeclareStructParam[layout.Culling]("culling"), DeclareIntegerParam[layout.Ref]("first")))
		},
	}, {
		Name: "CullBoxes",
		Doc: `lists in Visible those of the first n boxes that may intersect clip, and returns
their count. Their Refs start at zero. A box whose Ref NeedsTessellation has no screen-space
bounds. bias is added to their depths.`,
		Body: func() {
			DeclarePointerParam("geometry", geometry, ReadWrite)
			boxes := new(layout.Boxes)
			DeclarePointerParam("boxes", boxes, ReadOnly)
			Return(cullBoxes(boxes, DeclareIntParam("n"), DeclareStructParam[layout.Rect]("clip"), DeclareFloatParam("bias")))
		},
	}}
}

func cullTriangles(c *layout.Culling, first Scalar) Scalar {
	s := &geometry.Unclipped
	visibleCount, zero, n := Num(0).Var(), Int(0), AddrOf(&s.Len).Scalar()
	ForEachVector(n, func(i Scalar) {
		p := loadScreenPoints(s, i)
		var code [3]Ints
		for k := range code {
			code[k] = AddrOf(&s.Code[k]).Word(i).Ints()
		}
		anyCode, commonCode := code[0].Or(code[1]).Or(code[2]), code[0].And(code[1]).And(code[2])
		unclipped := anyCode.Equal(zero)

		area := computeDoubleArea(p)
		isCulledFace := Float(0).Less(area.Mul(AddrOf(&c.CulledSign).Int().ConvertToFloats()))
		survivesFaceCulling := area.Equal(Float(0)).Or(isCulledFace).Not()
		SkipIfInactive(survivesFaceCulling.Or(unclipped.Not()), func() {
			radius := AddrOf(&c.Radius).Int()
			lo, hi, inView := computePixelBounds(p, &c.Clip, radius)
			drawn := unclipped.And(survivesFaceCulling).And(inView)
			drawn = drawn.AndNot(missesAllCenters(p, area, lo, hi, radius, drawn))
			// Non-finite triangles also go to the clipper, which counts them.
			clipped := inView.Or(hasAnyBit(anyCode, layout.BehindEye)).AndNot(hasAnyBit(commonCode, layout.Near|layout.Far)).Or(hasAnyBit(anyCode, layout.NotFinite))
			ref := EnumerateLanes(i).ShiftAllLeft(1).Add(first.Broadcast()).Or(anyCode.Min(Int(1)))
			appendVisible(visibleCount, drawn.Or(clipped.AndNot(unclipped)).And(maskLanesBelow(i, n)), ref,
				joinHalves(lo.x, lo.y), joinHalves(hi.x, hi.y).Sub(Int(layout.UnitXY)))
		})
	})
	return visibleCount
}

// appendVisible appends the lanes of m to Geometry.Visible, and adds their count to length.
func appendVisible(length Scalar, m Mask, ref, first, last Ints) {
	list := &geometry.Visible
	ref.Compress(AddrOf(&list.Ref).Word(length), m)
	first.Compress(AddrOf(&list.Min).Word(length), m)
	last.Compress(AddrOf(&list.Max).Word(length), m)
	length.Set(length.Add(m.Count()))
}

// missesAllCenters returns those candidates that are a few pixels in size and cover no pixel
// center. In a dense mesh, that is a third of the triangles. A center on an edge counts as covered.
func missesAllCenters(p [3]point, area Floats, lo, hi point, sampleRadius Ints, candidates Mask) Mask {
	const maxSize = 3 // pixels
	limit, center := Int((maxSize+1)*layout.Subpixels), Int(layout.Subpixels/2)
	origin := point{lo.x.ShiftAllLeft(8).Add(center), lo.y.ShiftAllLeft(8).Add(center)}
	// With multisampling, extent always exceeds limit.
	extent := hi.x.Sub(lo.x).Max(hi.y.Sub(lo.y)).ShiftAllLeft(8).Add(sampleRadius.ShiftAllLeft(8))
	for k := range p {
		p[k] = p[k].sub(origin)
		extent = extent.Max(p[k].x.Abs()).Max(p[k].y.Abs())
	}
	isSmall, missed := extent.Less(limit).And(candidates), Int(0).Var()
	If(isSmall.Any(), func() {
		clockwise := Float(0).Less(area)
		p[1], p[2] = p[1].merge(p[2], clockwise), p[2].merge(p[1], clockwise)
		f := edgeFunctions{count: triangleEdges}
		for k, from := range p {
			to := p[(k+1)%3]
			f.a[k], f.b[k] = from.y.Sub(to.y).ShiftAllLeft(8), to.x.Sub(from.x).ShiftAllLeft(8)
			f.e[k] = from.x.Mul(to.y).Sub(from.y.Mul(to.x))
		}
		allOutside := Int(-1)
		forEachPixel(&f, f.e, maxSize, func(_, _ int, outside Ints) { allOutside = allOutside.And(outside) })
		missed.Set(allOutside)
	})
	return isSmall.And(missed.Negative())
}
