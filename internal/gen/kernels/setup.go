package kernels

import (
	"math"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listSetupKernels() []Kernel {
	return []Kernel{{
		Name: "SetupTriangles",
		Doc: `writes the edge functions and the depth planes of the triangles of a Screen to the
Table, starting at slot, and sets Summary. bias is added to their depths.`,
		Body: func() { emitSetupKernel(sampleCoverage, triangleEdges) },
	}, {
		Name: "SetupQuads",
		Doc:  "is SetupTriangles for a Screen that may contain quads. Their slots need ComputeQuadCoverage.",
		Body: func() { emitSetupKernel(sampleCoverage, quadEdges) },
	}, {
		Name: "SetupConservative",
		Doc: `is SetupTriangles with each edge moved outward, so that a pixel's center is inside
it if any point of the pixel's square is inside the original edge.`,
		Body: func() { emitSetupKernel(conservativeCoverage, triangleEdges) },
	}, {
		Name: "DropHidden",
		Doc:  "clears the Box of each of the first n slots that lies entirely behind occluderDepth.",
		Body: func() {
			DeclarePointerParam("tile", tile, ReadWrite)
			n, occluderDepth := DeclareIntParam("n"), DeclareFloatParam("occluderDepth")
			ForEachVector(n, func(i Scalar) {
				box := AddrOf(&tile.Table.Box).Word(i)
				box.Ints().Masked(AddrOf(&tile.Table.ZMin).Word(i).Floats().LessEqual(occluderDepth)).Store(box)
			})
		},
	}}
}

// emitSetupKernel declares the parameters that the three setup kernels share, and emits the body of one.
func emitSetupKernel(rule coverageRule, edges edgeCount) {
	DeclarePointerParam("tile", tile, ReadWrite)
	DeclarePointerParam("screen", screen, ReadOnly)
	setupTriangles(DeclareIntParam("slot"), DeclareFloatParam("bias"), rule, edges)
}

// A coverageRule selects which pixels a triangle covers.
type coverageRule bool

const (
	sampleCoverage       coverageRule = false
	conservativeCoverage coverageRule = true
)

// An edgeCount is the number of edge functions in each slot of a run.
type edgeCount int

const (
	triangleEdges edgeCount = 3
	quadEdges     edgeCount = 4
)

// An outline is a triangle or a quad whose corners are sorted.
type outline struct {
	// corners are the top corner, the upper of those between, and the bottom one.
	corners [3]point
	depths  vec3
	extent  [3]point   // has the same bounding box
	edges   [][2]point // in the order of layout.Table, from the first end to the second
}

// loadOutlines reads the vector of triangles or quads at i, and writes their MiddleY to slot.
func loadOutlines(i, slot Scalar, bias Floats, edges edgeCount) outline {
	unsorted, unsortedDepths := loadRelativePoints(&tile.Origin, i), loadCornerDepths(i, bias)
	p, z := sortCorners(unsorted, unsortedDepths)
	if edges == triangleEdges {
		p[1].y.Store(AddrOf(&tile.Table.MiddleY[0]).Word(slot))
		return outline{p, z, p, [][2]point{{p[2], p[0]}, {p[0], p[1]}, {p[1], p[2]}}}
	}
	// A triangle repeats its bottom corner.
	isQuad := Int(0).Less(AddrOf(&screen.IsQuad).Word(i).Ints())
	q := []point{p[0], p[1], p[2], unsorted[0].sub(unsorted[1].sub(unsorted[2])).merge(p[2], isQuad)}
	depths := []Floats{z[0], z[1], z[2], unsortedDepths[0].Merge(z[2], isQuad)}
	orderCorners(q, depths, 2, 1, 0)
	for k := range tile.Table.MiddleY {
		q[k+1].y.Store(AddrOf(&tile.Table.MiddleY[k]).Word(slot))
	}
	return outline{
		corners: [3]point{q[0], q[1], q[3]}, depths: vec3{depths[0], depths[1], depths[3]},
		extent: [3]point{q[0], {q[1].x.Min(q[2].x).Min(q[3].x), q[3].y}, {q[1].x.Max(q[2].x).Max(q[3].x), q[3].y}},
		edges:  [][2]point{{q[2], q[0]}, {q[0], q[1]}, {q[1], q[3]}, {q[3], q[2].merge(q[0], isQuad)}},
	}
}

func setupTriangles(first Scalar, bias Floats, rule coverageRule, edges edgeCount) {
	n := AddrOf(&screen.Len).Scalar()
	footprint, occluderDepth, anyGradient := Int(0).Var(), FloatInf().Var(), Num(0).Var()
	ForEachVector(n, func(i Scalar) {
		slot := first.Add(i)
		shape := loadOutlines(i, slot, bias, edges)
		area := computeDoubleArea(shape.corners)
		radius := Int(layout.Subpixels / 2)
		if rule == sampleCoverage {
			radius = AddrOf(&tile.Pattern.Radius).Int()
		}
		lo, hi, inView := computePixelBounds(shape.extent, &tile.Scissor.Rect, radius)
		zMax, hasGradient := storeDepthPlanes(shape.corners, shape.depths, area, lo, hi, slot)
		overlaps, covers := storeEdgeFunctions(shape.edges, Float(0).Less(area), slot, rule)
		isVisible := inView.And(overlaps).AndNot(area.Equal(Float(0))).And(maskLanesBelow(i, n))
		anyGradient.Set(anyGradient.Or(hasGradient.And(isVisible).ToBits()))
		if rule == sampleCoverage { // Conservative edges overestimate coverage, so they cannot occlude.
			occluderDepth.Set(zMax.Min(occluderDepth).Merge(occluderDepth, isVisible.And(covers)))
		}

		one, three := Int(1), Int(3)
		left, right := lo.x.ShiftAllRight(2), hi.x.Add(three).ShiftAllRight(2)
		top, bottom := lo.y.ShiftAllRight(2), hi.y.Add(three).ShiftAllRight(2)
		joinBytes([4]Ints{left, top, right, bottom}).Masked(isVisible).Store(AddrOf(&tile.Table.Box).Word(slot))
		columns, rows := one.ShiftLeft(right).Sub(one.ShiftLeft(left)), one.ShiftLeft(bottom).Sub(one.ShiftLeft(top))
		footprint.Set(footprint.Or(joinHalves(columns, rows).Masked(isVisible)))
	})
	If(footprint.Equal(Int(0)).Not().Any(), func() { ForEachVector(n, func(i Scalar) { trimRows(first.Add(i), edges) }) })
	summary := &tile.Summary
	anyGradient.Sign().Store(AddrOf(&summary.HasDepthGradient))
	footprint.ReduceOr().First().Store(AddrOf(&summary.Footprint))
	occluderDepth.ReduceMin().AsInts().First().Store(AddrOf(&summary.OccluderDepth))
}

// trimRows removes from bounding boxes the rows in which the triangle is outside the tile, if any
// box of the vector is higher than minTrimHeight. Coverage is the same either way.
// A long diagonal triangle would otherwise be scanned from the tile's top to its bottom.
func trimRows(slot Scalar, edges edgeCount) {
	const minTrimHeight = layout.BlocksPerRow / 2
	t := &tile.Table
	box := AddrOf(&t.Box).Word(slot).Ints()
	If(Int(minTrimHeight).Less(extractByte(box, 3).Sub(extractByte(box, 1))).Any(), func() {
		// These coordinates are in pixels from the tile's center. The left and right bounds are one
		// pixel outside the outermost centers, as a margin for sample offsets and rounding.
		boxEdge := func(k, outward int) Floats {
			return extractByte(box, k).ShiftAllLeft(2).Add(Int(outward - tileCenter)).ConvertToFloats()
		}
		left, top, right, bottom := boxEdge(0, -1), boxEdge(1, 0), boxEdge(2, 0), boxEdge(3, -1)
		for k := range edges {
			a, b := AddrOf(&t.A[k]).Word(slot).Ints().ConvertToFloats(), AddrOf(&t.B[k]).Word(slot).Ints().ConvertToFloats()
			maxEdgeValue := AddrOf(&t.E[k]).Word(slot).Ints().ConvertToFloats().Add(a.Mul(left).Max(a.Mul(right))).Add(Float(1))
			y := Float(0).Sub(maxEdgeValue).Div(b)
			top, bottom = y.Max(top).Merge(top, Float(0).Less(b)), y.Add(Float(1)).Min(bottom).Merge(bottom, b.Less(Float(0)))
		}
		convertToBlockRow := func(y Floats) Ints {
			return y.Add(Float(tileCenter)).Clamp(Float(0), Float(layout.TileSize)).ConvertToInts().ShiftAllRight(2)
		}
		from, to := convertToBlockRow(top), convertToBlockRow(bottom).Add(Int(1)).Min(extractByte(box, 3))
		const columnBytes = 0x00ff00ff
		box.And(Int(columnBytes)).Or(joinHalves(from, to).ShiftAllLeft(8)).Masked(from.Less(to)).Store(AddrOf(&t.Box).Word(slot))
	})
}

// tileCenter is the pixel of a tile, on each axis, at which edge functions are evaluated.
const tileCenter = layout.TileSize / 2

// sortCorners sorts corners by y, and then by x, so that the rounding of the depth plane does not
// depend on the vertex order.
func sortCorners(p [3]point, z vec3) ([3]point, vec3) {
	orderCorners(p[:], z[:], 0, 1, 0)
	return p, z
}

// orderCorners is a sorting network. For each of indices, it orders that corner and the next.
func orderCorners(p []point, z []Floats, indices ...int) {
	for _, i := range indices {
		step := p[i+1].sub(p[i])
		swap := step.y.Add(step.x.ShiftAllRightSigned(31)).Negative()
		p[i], p[i+1] = p[i+1].merge(p[i], swap), p[i].merge(p[i+1], swap)
		z[i], z[i+1] = z[i+1].Merge(z[i], swap), z[i].Merge(z[i+1], swap)
	}
}

// storeEdgeFunctions writes the functions of an outline's edges to the table. It reports which
// outlines may overlap the tile, and which cover all of it.
func storeEdgeFunctions(edges [][2]point, clockwise Mask, slot Scalar, rule coverageRule) (overlaps, covers Mask) {
	t := &tile.Table
	zero, center := Int(0), Int(tileCenter*layout.Subpixels+layout.Subpixels/2)
	misses, crosses, remainder := zero, zero, zero
	for k, ends := range edges {
		from, to := ends[0], ends[1]
		direction := to.sub(from).merge(from.sub(to), clockwise) // oriented with the interior on its right
		a, b := zero.Sub(direction.y), direction.x
		a.Store(AddrOf(&t.A[k]).Word(slot))
		b.Store(AddrOf(&t.B[k]).Word(slot))

		// Subtracting 1 from all but top and left edges makes the inside test e >= 0. A step of one
		// pixel adds a multiple of 256, so the low 8 bits can be dropped without changing any sign.
		// Far from the edge, e saturates.
		e := computeWideCross(direction, point{center, center}.sub(from))
		fractionPart := e.low.And(Int(255))
		integerPart := e.high.Clamp(Float(-64), Float(64)).ConvertToInts().ShiftAllLeft(24).Add(e.low.ShiftAllRightSigned(8))
		if rule == sampleCoverage {
			topLeft := zero.Less(a.Merge(b, a.Equal(zero).Not()))
			fractionPart = fractionPart.Add(zero.Merge(Int(-1), topLeft))
		} else { // Add half a pixel on each axis, and exclude points exactly on the edge.
			halves := a.Abs().Add(b.Abs())
			integerPart, fractionPart = integerPart.Add(halves.ShiftAllRight(1)), fractionPart.Add(halves.And(Int(1)).ShiftAllLeft(7)).Sub(Int(1))
		}
		integerPart = integerPart.Add(fractionPart.ShiftAllRightSigned(8))
		integerPart.Store(AddrOf(&t.E[k]).Word(slot))
		remainder = remainder.Or(fractionPart.And(Int(255)).ShiftAllRight(4).ShiftAllLeft(8 * k))

		maxVariation := a.Abs().Add(b.Abs()).Mul(Int(tileCenter + 1)).Add(Int(1))
		misses, crosses = misses.Or(integerPart.Add(maxVariation)), crosses.Or(integerPart.Sub(maxVariation))
	}
	remainder.Store(AddrOf(&t.Remainder).Word(slot))
	return misses.Negative().Not(), crosses.Negative().Not()
}

// loadCornerDepths reads the depths of the vector of triangles at i, and adds bias.
func loadCornerDepths(i Scalar, bias Floats) vec3 {
	return newVec3(func(k int) Floats {
		return addDepthBias(AddrOf(&screen.Z[k]).Word(i).Floats(), bias)
	})
}

// addDepthBias returns z + bias, clamped to finite values.
func addDepthBias(z, bias Floats) Floats {
	return z.Add(bias).Clamp(Float(-math.MaxFloat32), Float(math.MaxFloat32))
}

// computeDepthPlane returns the depth planes of triangles whose corners are sorted.
func computeDepthPlane(p [3]point, z vec3, area Floats) depthPlane {
	dz1, dz2 := z[1].Sub(z[0]), z[2].Sub(z[0])
	sx, sy := computeBarycentricGradients(p, area)
	zx, zy := dz1.Mul(sx[0]).Add(dz2.Mul(sx[1])), dz1.Mul(sy[0]).Add(dz2.Mul(sy[1]))
	isBounded := zx.Abs().Add(zy.Abs()).Less(Float(1e31)) // Larger gradients could produce NaN depths.
	return depthPlane{
		originX: p[0].x.ConvertToFloats(), originY: p[0].y.ConvertToFloats(),
		z: z[0], zx: zx.Merge(Float(0), isBounded), zy: zy.Merge(Float(0), isBounded),
		lo: z[0].Min(z[1]).Min(z[2]), hi: z[0].Max(z[1]).Max(z[2]),
	}
}

// storeDepthPlanes writes the depth planes of triangles to the table. It returns their maximum depths
// between the pixels lo and hi, and the lanes whose depth is not constant.
func storeDepthPlanes(p [3]point, z vec3, area Floats, lo, hi point, slot Scalar) (zMax Floats, hasGradient Mask) {
	t := &tile.Table
	plane := computeDepthPlane(p, z, area)
	zx, zy, minimum, maximum := plane.zx, plane.zy, plane.lo, plane.hi

	// Rounding is monotonic, so the corners of the box bound every sample.
	computeDeltaRange := func(gradient Floats, lo, hi, origin Ints) (minimum, maximum Floats) {
		a := gradient.Mul(lo.ShiftAllLeft(8).Sub(origin).ConvertToFloats())
		b := gradient.Mul(hi.ShiftAllLeft(8).Sub(origin).ConvertToFloats())
		return a.Min(b), a.Max(b)
	}
	x0, x1 := computeDeltaRange(zx, lo.x, hi.x, p[0].x)
	y0, y1 := computeDeltaRange(zy, lo.y, hi.y, p[0].y)
	zMin, zMax := z[0].Add(x0).Add(y0).Clamp(minimum, maximum), z[0].Add(x1).Add(y1).Clamp(minimum, maximum)

	plane.originX.Store(AddrOf(&t.OriginX).Word(slot))
	plane.originY.Store(AddrOf(&t.OriginY).Word(slot))
	z[0].Store(AddrOf(&t.Z).Word(slot))
	zx.Store(AddrOf(&t.ZX).Word(slot))
	zy.Store(AddrOf(&t.ZY).Word(slot))
	zMin.Store(AddrOf(&t.ZMin).Word(slot))
	zMax.Store(AddrOf(&t.ZMax).Word(slot))
	return zMax, minimum.Less(maximum)
}
