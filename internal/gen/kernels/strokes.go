package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// listStrokeKernels returns the kernels that process strokes. A stroke is a line, a point or the
// wireframe of a triangle.
func listStrokeKernels() []Kernel {
	return []Kernel{{
		Name: "CullStrokes",
		Doc: `is CullTriangles for strokes, whose subtriangles are within Radius of their
corners. A stroke NeedsTessellation unless it is small, strictly inside the clip rectangle and
not degenerate.`,
		Body: func() {
			DeclarePointerParam("geometry", geometry, ReadWrite)
			Return(cullStrokes(DeclareStructParam[layout.Culling]("culling"), DeclareIntegerParam[layout.Ref]("first")))
		},
	}, {
		Name: "EstimateLineNormals",
		Doc: `sets HalfWidthX and HalfWidthY of Rectangles to offsets of length radius, perpendicular to
n lines of Unclipped that start at index from. Where float32 may round differently from
the float64 code of package geometry, it sets HalfWidthX to layout.UnknownOffset. It reports whether
there is any such line.`,
		Body: func() {
			DeclarePointerParam("geometry", geometry, ReadWrite)
			vertices, from, n := DeclareSliceParam[float32]("vertices", ReadOnly), DeclareIntParam("from"), DeclareIntParam("n")
			ReturnBool(estimateLineNormals(vertices, from, n, DeclareFloatParam("radius")))
		},
	}, {
		Name: "TessellateRectangles",
		Doc: `sets the Subtriangles of Rectangles for n lines or points of Unclipped, starting at index
from. Each becomes one quad if asQuads is set, and otherwise two triangles. clockwise selects their
winding, for which it may negate the half widths.`,
		Body: func() {
			DeclarePointerParam("geometry", geometry, ReadWrite)
			from, n := DeclareIntParam("from"), DeclareIntParam("n")
			orientHalfWidths(from, n, DeclareBoolParam("clockwise").Scalar())
			IfElse(DeclareBoolParam("asQuads"), func() { tessellateRectangles(from, n, quadEdges) }, func() { tessellateRectangles(from, n.MulConst(2), triangleEdges) })
		},
	}}
}

// getStrokeCorner returns the address of the row of an Unclipped array for corner k of the strokes, or
// for their last corner if they have fewer.
func getStrokeCorner[T any](rows *[3]T, k int) Address {
	return RowAddr(rows[:], computeScalarMin(Num(k), AddrOf(&geometry.Mesh.CornerCount).Scalar().AddConst(-1)))
}

func cullStrokes(c *layout.Culling, first Scalar) Scalar {
	const maxSize = layout.TileSize / 2
	s, visibleCount := &geometry.Unclipped, Num(0).Var()
	n, radius := AddrOf(&s.Len).Scalar(), AddrOf(&c.Radius).Int()
	ForEachVector(n, func(i Scalar) {
		var p [3]point
		codes := Int(0)
		for k := range p {
			p[k] = point{getStrokeCorner(&s.X, k).Word(i).Ints(), getStrokeCorner(&s.Y, k).Word(i).Ints()}
			codes = codes.Or(getStrokeCorner(&s.Code, k).Word(i).Ints())
		}
		unclipped, sign := codes.Equal(Int(0)), AddrOf(&c.CulledSign).Int()
		culled := Float(0).LessEqual(computeDoubleArea(p).Mul(sign.ConvertToFloats())).AndNot(sign.Equal(Int(0))).And(unclipped)

		computeAxisBounds := func(a, b, c Ints, from, to *int32) (first, last Ints, fits Mask) {
			first = a.Min(b).Min(c).Sub(radius).ShiftAllRightSigned(layout.SubpixelBits)
			last = a.Max(b).Max(c).Add(radius).Sub(Int(1)).ShiftAllRightSigned(layout.SubpixelBits)
			return first, last, last.Sub(first).Less(Int(maxSize)).And(last.Less(AddrOf(to).Int())).AndNot(first.Less(AddrOf(from).Int()))
		}
		left, right, fitsX := computeAxisBounds(p[0].x, p[1].x, p[2].x, &c.Clip.Left, &c.Clip.Right)
		top, bottom, fitsY := computeAxisBounds(p[0].y, p[1].y, p[2].y, &c.Clip.Top, &c.Clip.Bottom)
		isDegenerate := p[0].x.Equal(p[1].x).And(p[0].y.Equal(p[1].y)).And(Int(1).Less(AddrOf(&geometry.Mesh.CornerCount).Int()))
		isSimple := unclipped.And(fitsX).And(fitsY).And(Int(2).Less(radius)).AndNot(isDegenerate)

		ref := EnumerateLanes(i).ShiftAllLeft(1).Add(first.Broadcast()).Or(Int(1).Masked(isSimple.Not()))
		appendVisible(visibleCount, maskLanesBelow(i, n).AndNot(culled), ref, joinHalves(left, top), joinHalves(right, bottom))
	})
	return visibleCount
}

// A boundedValue is a rounded sum of products. magnitude is the sum of their absolute values. Its
// error is below 5×2⁻²⁴ of that, including the rounding of the matrix to float32.
type boundedValue struct{ value, magnitude Floats }

// transformDirection returns one row of Mesh.Matrix times the direction v.
func transformDirection(row int, v vec3) boundedValue {
	tiny := Float(1e-30) // covers the error of an underflow
	m := newVec3(func(k int) Floats { return AddrOf(&geometry.Mesh.Matrix[4*k+row]).Float() })
	magnitude := computeDot(newVec3(func(k int) Floats { return m[k].Abs().Add(tiny) }), newVec3(func(k int) Floats { return v[k].Abs() }))
	return boundedValue{computeDot(m, v), magnitude.Add(tiny)}
}

// transformPosition is transformDirection for the position p.
func transformPosition(row int, p vec3) boundedValue {
	product, translation := transformDirection(row, p), AddrOf(&geometry.Mesh.Matrix[12+row]).Float()
	return boundedValue{product.value.Add(translation), product.magnitude.Add(translation.Abs())}
}

func estimateLineNormals(vertices Address, from, n Scalar, radius Floats) Cond {
	r, anyUnknown := &geometry.Rectangles, Num(0).Var()
	ForEachVector(n, func(i Scalar) {
		fetchEnd := func(k int) vec3 {
			return asVec3(vertices.Fetch(AddrOf(&geometry.Unclipped.Corner[k]).Word(from.Add(i)), 4))
		}
		// Transforming the difference of the ends avoids the cancellation of a short line.
		start := fetchEnd(0)
		along := fetchEnd(1).sub(start)
		transform := func(row int) (position, direction boundedValue) {
			position, direction = transformPosition(row, start), transformDirection(row, along)
			// This covers the error of the float64 code, which transforms each end.
			direction.magnitude = direction.magnitude.Add(position.magnitude.Mul(Float(0x1p-26)))
			return position, direction
		}
		w, dw := transform(3)
		var tangent [2]Floats
		magnitude := Float(0)
		for axis := range tangent {
			v, dv := transform(axis)
			tangent[axis] = dv.value.Mul(w.value).Sub(v.value.Mul(dw.value))
			magnitude = magnitude.Add(dv.magnitude.Mul(w.magnitude)).Add(v.magnitude.Mul(dw.magnitude))
		}
		// With u = 2⁻²⁴, each factor has an error below 5u, the tangent below 12u, and its
		// normalization adds less than 6u, all relative to the magnitudes.
		squaredLength := tangent[0].Mul(tangent[0]).Add(tangent[1].Mul(tangent[1]))
		scale := radius.Div(squaredLength.Sqrt())
		maxResidual := Float(0.5).Sub(magnitude.Mul(scale).Mul(Float(0x1p-19)))
		isExact := isNormalizable(squaredLength)
		var rounded [2]Ints
		for axis, t := range tangent {
			scaled := t.Mul(scale).Clamp(Float(-layout.GuardBand), Float(layout.GuardBand))
			nearest := scaled.RoundToEven()
			isExact, rounded[axis] = isExact.And(scaled.Sub(nearest).Abs().Less(maxResidual)), nearest.ConvertToInts()
		}
		Int(0).Sub(rounded[1]).Merge(Int(layout.UnknownOffset), isExact).Store(AddrOf(&r.HalfWidthX).Word(i))
		rounded[0].Store(AddrOf(&r.HalfWidthY).Word(i))
		anyUnknown.Set(anyUnknown.Or(maskLanesBelow(i, n).AndNot(isExact).ToBits()))
	})
	return anyUnknown.NotZero()
}

// orientHalfWidths negates those of n half widths that would give a rectangle the wrong winding.
// clockwise is 0 or 1.
func orientHalfWidths(from, n, clockwise Scalar) {
	s, r := &geometry.Unclipped, &geometry.Rectangles
	ForEachVector(n, func(i Scalar) {
		loadEnd := func(k int) point {
			return point{getStrokeCorner(&s.X, k).Word(from.Add(i)).Ints(), getStrokeCorner(&s.Y, k).Word(from.Add(i)).Ints()}
		}
		along, zero := loadEnd(1).sub(loadEnd(0)), Int(0)
		along.x = along.x.Add(AddrOf(&r.EndExtension).Int())
		x, y := AddrOf(&r.HalfWidthX).Word(i), AddrOf(&r.HalfWidthY).Word(i)
		halfWidth := point{x.Ints(), y.Ints()}
		isOriented := Int(1).Masked(Float(0).Less(computeWideCross(along, halfWidth).toFloats())).Equal(clockwise.Broadcast())
		halfWidth = halfWidth.merge(point{zero, zero}.sub(halfWidth), isOriented)
		halfWidth.x.Store(x)
		halfWidth.y.Store(y)
	})
}

// tessellateRectangles produces count subtriangles, the same as the scalar code in package
// geometry. A quad is the first of a rectangle's two triangles.
func tessellateRectangles(from, count Scalar, edges edgeCount) {
	unclipped, r := &geometry.Unclipped, &geometry.Rectangles
	subtriangles := &r.Subtriangles
	count.Store(AddrOf(&subtriangles.Len))
	ForEachVector(count, func(i Scalar) {
		load, selectSecond := func(row Address) Ints { return row.Word(i).Ints() }, func(_, first Ints) Ints { return first }
		if edges == triangleEdges { // Each rectangle has two lanes.
			load = func(row Address) Ints {
				return row.Word(i.ShiftRight(Num(1))).Permute(GenerateLanes(Num(0), func(lane int) int { return lane / 2 }))
			}
			isSecond := hasAnyBit(EnumerateLanes(i), int32(1))
			selectSecond = func(second, first Ints) Ints { return second.Merge(first, isSecond) }
		} else {
			Int(1).Store(AddrOf(&subtriangles.IsQuad).Word(i))
		}
		// storeCorners stores the corners for the endpoint values a and b, offset by halfWidth.
		storeCorners := func(rows func(k int) Address, a, b, halfWidth Ints) {
			a.Sub(halfWidth).Store(rows(0).Word(i))
			selectSecond(b.Add(halfWidth), b.Sub(halfWidth)).Store(rows(1).Word(i))
			selectSecond(a, b).Add(halfWidth).Store(rows(2).Word(i))
		}
		extension, zero := AddrOf(&r.EndExtension).Int(), Int(0)
		storeCorners(newRowAccessor(&subtriangles.X), load(AddrOf(&unclipped.X[0]).Word(from)).Sub(extension),
			load(getStrokeCorner(&unclipped.X, 1).Word(from)).Add(extension), load(AddrOf(&r.HalfWidthX)))
		storeCorners(newRowAccessor(&subtriangles.Y), load(AddrOf(&unclipped.Y[0]).Word(from)),
			load(getStrokeCorner(&unclipped.Y, 1).Word(from)), load(AddrOf(&r.HalfWidthY)))
		storeCorners(newRowAccessor(&subtriangles.Z), load(AddrOf(&unclipped.Z[0]).Word(from)), load(getStrokeCorner(&unclipped.Z, 1).Word(from)), zero)
		storeCorners(newRowAccessor(&subtriangles.Q), load(AddrOf(&unclipped.Q[0]).Word(from)), load(getStrokeCorner(&unclipped.Q, 1).Word(from)), zero)
		storeCorners(newRowAccessor(&subtriangles.Weight[0]), zero, convertMaskToFloat(Int(1).Less(AddrOf(&geometry.Mesh.CornerCount).Int())).AsInts(), zero)
		for k := range subtriangles.Corner {
			load(AddrOf(&unclipped.Corner[k]).Word(from)).Masked(maskLanesBelow(i, count)).Store(AddrOf(&subtriangles.Corner[k]).Word(i))
		}
	})
}

func newRowAccessor[T any](rows *[3]T) func(k int) Address {
	return func(k int) Address { return AddrOf(&rows[k]) }
}
