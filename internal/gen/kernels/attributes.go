package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// Barycentrics are not computed per fragment. Each attribute of a triangle is converted to a plane
// equation once, and its value at offset (x, y) from the triangle's first corner is
//
//	base + (dx*x + dy*y) / (1 + qx*x + qy*y)
//
// which is perspective-correct, and is exactly base if the three vertex values are equal.
// Shading.Record holds the planes in groups of eight words, so a fragment fetches the header group
// and one more group per attribute:
//
//	header    x, y, qx, qy; the base of normal z and of position z; the color's base, in two words
//	color     dx and dy of each channel
//	normal    dx and dy of each coordinate; the base of x and of y
//	position  likewise
//	uv        dx and dy of each coordinate; their bases; the SquaredStep without perspective
//	weights   dx and dy of barycentrics 1 and 2; their bases
//	uv range  the minimum and maximum of u, and of v; the index of each vertex
const (
	headerGroup = iota
	colorGroup
	normalGroup
	positionGroup
	uvGroup
	weightGroup
	uvRangeGroup

	vertexGroup, vertexWord = uvRangeGroup, 4 // the location of the vertex indices
)

func listAttributeKernels() []Kernel {
	return []Kernel{{
		Name: "FetchColors",
		Doc: `sets CornerColor for the triangles of a Screen, and returns their
layout.ColorTraits. It also writes the color of each first corner to first. vertexTails is the
mesh's vertex data, starting at the last four words of the first vertex.`,
		Body: func() {
			DeclarePointerParam("shading", shading, ReadWrite)
			DeclarePointerParam("screen", screen, ReadOnly)
			Return(fetchColors(DeclareSliceParam[float32]("vertexTails", ReadOnly), DeclareSliceParam[uint32]("first", ReadWrite)))
		},
	}, {
		Name: "SetupAttributes",
		Doc: `writes the attribute planes of the triangles of a Screen to Record, starting at
slot. If colors are requested, FetchColors must run first. It reports whether any triangle has
layout.Perspective.`,
		Body: func() {
			DeclarePointerParam("shading", shading, ReadWrite)
			DeclarePointerParam("screen", screen, ReadOnly)
			vertices, setup := DeclareSliceParam[float32]("vertices", ReadOnly), DeclareStructParam[layout.AttributeSetup]("setup")
			ReturnBool(setupAttributes(vertices, setup, DeclareIntParam("slot")))
		},
	}}
}

func fetchColors(vertexTails, first Address) Scalar {
	traits, n := Int(0).Var(), AddrOf(&screen.Len).Scalar()
	ForEachVector(n, func(i Scalar) {
		var c [3]Ints
		for k := range c {
			c[k] = vertexTails.Fetch(AddrOf(&screen.Corner[k]).Word(i), 4)[3].FromLittleEndian()
			c[k].Store(AddrOf(&shading.CornerColor[k]).Word(i))
		}
		c[0].Store(first.Word(i))
		translucent := c[0].And(c[1]).And(c[2]).ShiftAllRight(24).Less(Int(255))
		varying := c[0].Xor(c[1]).Or(c[0].Xor(c[2])).Equal(Int(0)).Not()
		opaque := Int(254).Less(c[0].ShiftAllRight(24))
		laneTraits := broadcastConstant(layout.AnyTranslucent).Masked(translucent).
			Or(broadcastConstant(layout.AnyVaryingColor).Masked(varying)).
			Or(broadcastConstant(layout.AnyOpaque).Masked(opaque))
		traits.Set(traits.Or(laneTraits.Masked(maskLanesBelow(i, n))))
	})
	return traits.ReduceOr().First()
}

// newAttributeTest returns a function that tests whether *set contains any of the given attributes.
func newAttributeTest(set *layout.Attributes) func(layout.Attributes) Cond {
	return func(a layout.Attributes) Cond { return AddrOf(set).Scalar().HasAnyBit(int(a)) }
}

// A plane is the plane equation of an attribute over a triangle.
type plane struct{ base, dx, dy Floats }

// barycentrics are the planes of the weights of vertices 1 and 2.
type barycentrics [2]plane

// computePlaneFromValues returns the plane of an attribute with the vertex values v.
func (w barycentrics) computePlaneFromValues(v vec3) plane {
	return w.computePlaneFromDeltas(v[0], v[1].Sub(v[0]), v[2].Sub(v[0]))
}

// computePlaneFromDeltas returns the plane with the values v, v+d1 and v+d2 at the three vertices.
func (w barycentrics) computePlaneFromDeltas(v, d1, d2 Floats) plane {
	mix := func(a, b Floats) Floats { return a.Mul(d1).Add(b.Mul(d2)) }
	return plane{v.Add(mix(w[0].base, w[1].base)), mix(w[0].dx, w[1].dx), mix(w[0].dy, w[1].dy)}
}

// computeColorPlanes returns the plane of each vertex color channel, and their bases packed in 16 bits
// each.
func (w barycentrics) computeColorPlanes(colorOf func(corner int) Ints) (c [4]plane, bases [2]Ints) {
	for k := range c {
		c[k] = w.computePlaneFromValues(newVec3(func(corner int) Floats {
			return extractByte(colorOf(corner), k).ConvertToFloats().Mul(Float(1.0 / 255))
		}))
	}
	return c, quantizeColorPairs(func(k int) Floats { return c[k].base })
}

// quantizeColorPairs rounds each channel to 16 bits, and packs them in the order of a fixedColor.
func quantizeColorPairs(channel func(k int) Floats) [2]Ints {
	quantize := func(k int) Ints { return quantizeChannel(channel(k).Clamp(Float(0), Float(1)), 0xffff) }
	return [2]Ints{joinHalves(quantize(0), quantize(2)), joinHalves(quantize(1), quantize(3))}
}

// unpackColorBase returns channel k of the bases that computeColorPlanes returns.
func unpackColorBase(bases [2]Ints, k int) Floats {
	return extractHalf(bases[k%2], k/2).ConvertToFloats().Mul(Float(1.0 / 0xffff))
}

// evaluateDelta returns the plane's value at (x, y) minus its base, before the perspective division.
func (p plane) evaluateDelta(x, y Floats) Floats { return p.dx.Mul(x).Add(p.dy.Mul(y)) }

// storeGroup writes the gradients of planes to a record group, followed by as many bases as fit.
func storeGroup(group int, slot Scalar, planes ...plane) {
	var words []Ints
	for _, p := range planes {
		words = append(words, p.dx.AsInts(), p.dy.AsInts())
	}
	for i := 0; len(words) < 8; i++ {
		words = append(words, planes[i%2].base.AsInts())
	}
	storeWords(group, slot, words)
}

func storeWords(group int, slot Scalar, w []Ints) {
	record := AddrOf(&shading.Record[group]).Word(slot.MulConst(8))
	record.StoreRecords(8, w[0], w[1], w[2], w[3])
	record.Word(Num(4)).StoreRecords(8, w[4], w[5], w[6], w[7])
}

// computeWRatios returns q, which is 1/w at each corner, relative to the first corner. Triangles
// whose w differs only by rounding error, as that of a billboard does, are affine and have ratios
// of exactly 1. That changes an attribute by at most 2⁻²¹ of its range over the triangle.
func computeWRatios(q vec3) (ratio vec3, isAffine Mask) {
	one := Float(1)
	ratio = vec3{one, q[1].Div(q[0]), q[2].Div(q[0])}
	isNearOne := func(x Floats) Mask { return x.Sub(one).Abs().LessEqual(Float(0x1p-20)) }
	isAffine = isNearOne(ratio[1]).And(isNearOne(ratio[2]))
	return vec3{one, one.Merge(ratio[1], isAffine), one.Merge(ratio[2], isAffine)}, isAffine
}

// storeUVGroup writes the planes of u and v to their record group, and returns its SquaredStep.
func storeUVGroup(slot Scalar, u, v plane) Floats {
	step := computeSquaredStep(func(k, axis int) Floats {
		return [2][2]Floats{{u.dx, u.dy}, {v.dx, v.dy}}[k][axis].Mul(Float(layout.Subpixels))
	})
	storeWords(uvGroup, slot, []Ints{u.dx.AsInts(), u.dy.AsInts(), v.dx.AsInts(), v.dy.AsInts(), u.base.AsInts(), v.base.AsInts(), step.AsInts(), Int(0)})
	return step
}

func setupAttributes(vertices Address, setup *layout.AttributeSetup, first Scalar) Cond {
	s, isRequested := screen, newAttributeTest(&setup.Requested)
	n, hasPerspective := AddrOf(&s.Len).Scalar(), Num(0).Var()
	ForEachVector(n, func(i Scalar) {
		slot, zero := first.Add(i), Float(0)
		p := loadRelativePoints(&setup.Origin, i)
		area := computeDoubleArea(p)
		clockwise := Int(1).Masked(zero.Less(area))
		Int(1).Masked(clockwise.Equal(AddrOf(&setup.IsMirrored).Int())).Store(AddrOf(&shading.FrontFacing).Word(slot))
		sx, sy := computeBarycentricGradients(p, area)
		q := newVec3(func(k int) Floats { return AddrOf(&s.Q[k]).Word(i).Floats() })
		ratio, affine := computeWRatios(q)
		hasPerspective.Set(hasPerspective.Or(maskLanesBelow(i, n).AndNot(affine).ToBits()))
		divisor := barycentrics{{zero, sx[0], sy[0]}, {zero, sx[1], sy[1]}}.computePlaneFromValues(ratio)

		var w barycentrics
		for k := range w {
			w[k] = plane{zero.Var(), sx[k].Mul(ratio[k+1]).Var(), sy[k].Mul(ratio[k+1]).Var()}
		}
		If(isSet(&s.AreSubtriangles), func() { // Map the subtriangle's barycentrics to the original primitive's.
			var original barycentrics
			for k := range w {
				weight := func(c int) Floats { return AddrOf(&s.Weight[k][c]).Word(i).Floats() }
				original[k] = w.computePlaneFromDeltas(weight(0), weight(1), weight(2))
			}
			for k, o := range original {
				vec3{w[k].base, w[k].dx, w[k].dy}.set(vec3{o.base, o.dx, o.dy})
			}
		})

		header := []Ints{
			p[0].x.ConvertToFloats().AsInts(), p[0].y.ConvertToFloats().AsInts(), divisor.dx.AsInts(), divisor.dy.AsInts(),
			Int(0).Var(), Int(0).Var(), Int(0).Var(), Int(0).Var(),
		}
		If(isRequested(layout.Weights), func() {
			storeGroup(weightGroup, slot, w[:]...)
			vertex := func(k int) Ints {
				return AddrOf(&s.Corner[k]).Word(i).Ints().ShiftRight(AddrOf(&setup.StrideShift).Int()).Mul(AddrOf(&setup.StrideInverse).Int())
			}
			AddrOf(&shading.Record[vertexGroup]).Word(slot.MulConst(8)).Word(Num(vertexWord)).StoreRecords(8, vertex(0), vertex(1), vertex(2), Int(0))
		})
		If(isRequested(layout.VertexColor), func() {
			c, bases := w.computeColorPlanes(func(corner int) Ints { return AddrOf(&shading.CornerColor[corner]).Word(i).Ints() })
			storeGroup(colorGroup, slot, c[:]...)
			header[6].Set(bases[0])
			header[7].Set(bases[1])
		})
		If(isRequested(layout.UV|layout.Normal|layout.Position), func() {
			var v [3][]Ints // position, normal and UV
			for k := range v {
				v[k] = vertices.Fetch(AddrOf(&s.Corner[k]).Word(i), 8)
			}
			position := [3]vec3{asVec3(v[0]), asVec3(v[1]), asVec3(v[2])}
			storeVec3Group := func(group int, corners [3]vec3, last Ints) {
				computeCoordinatePlane := func(k int) plane { return w.computePlaneFromValues(vec3{corners[0][k], corners[1][k], corners[2][k]}) }
				z := computeCoordinatePlane(2)
				storeGroup(group, slot, computeCoordinatePlane(0), computeCoordinatePlane(1), z)
				last.Set(z.base.AsInts())
			}
			If(isRequested(layout.UV), func() {
				computeUVPlane := func(word int) plane {
					return w.computePlaneFromValues(asVec3([]Ints{v[0][word], v[1][word], v[2][word]}))
				}
				// The affine loops assume that no derivative is large enough for a coordinate to overflow.
				isBounded := storeUVGroup(slot, computeUVPlane(6), computeUVPlane(7)).Less(Float(1e30))
				hasPerspective.Set(hasPerspective.Or(maskLanesBelow(i, n).AndNot(isBounded).ToBits()))
				If(isRequested(layout.UVRange), func() {
					var bounds []Ints
					for _, word := range []int{6, 7} {
						c := asVec3([]Ints{v[0][word], v[1][word], v[2][word]})
						bounds = append(bounds, c[0].Min(c[1]).Min(c[2]).AsInts(), c[0].Max(c[1]).Max(c[2]).AsInts())
					}
					RowAddr(shading.Record[uvRangeGroup][:], slot).StoreRecords(8, bounds[0], bounds[1], bounds[2], bounds[3])
				})
			})
			If(isRequested(layout.Position), func() {
				var world [3]vec3
				for k := range world {
					world[k] = newVec3(func(r int) Floats { return transformRow(&shading.Transform.Model, r, position[k]) })
				}
				storeVec3Group(positionGroup, world, header[5])
			})
			If(isRequested(layout.Normal), func() {
				normals := [3]vec3{asVec3(v[0][3:]), asVec3(v[1][3:]), asVec3(v[2][3:])}
				transform := &shading.Transform
				isBackFace := clockwise.Equal(AddrOf(&transform.BackIsClockwise).Int()).And(Int(0).Less(AddrOf(&transform.TwoSided).Int()))
				storeVec3Group(normalGroup, transformNormals(normals, position, isBackFace), header[4])
			})
		})
		storeWords(headerGroup, slot, header)
	})
	return hasPerspective.NotZero()
}

// isNormalizable reports whether a vector with the given squared length can be normalized.
func isNormalizable(squared Floats) Mask {
	return Float(1e-30).Less(squared).And(squared.Less(Float(1e38)))
}

// transformNormals transforms normals to world space, and flips them on back faces. A degenerate
// normal is replaced by the face normal of the triangle p.
func transformNormals(normals, p [3]vec3, isBackFace Mask) (world [3]vec3) {
	sign := Float(-1).Merge(Float(1), isBackFace)
	toWorld := func(n vec3) vec3 {
		return newVec3(func(r int) Floats { return computeDot(loadUniformVec3(shading.Transform.NormalMatrix[3*r:]), n) }).scale(sign)
	}
	var isValid [3]Mask
	for k := range world {
		world[k] = toWorld(normals[k]).newVariable()
		isValid[k] = isNormalizable(computeDot(world[k], world[k]))
	}
	If(isValid[0].And(isValid[1]).And(isValid[2]).Not().Any(), func() {
		rescale := func(e vec3) vec3 { return e.scale(Float(1).Div(e[0].Abs().Max(e[1].Abs()).Max(e[2].Abs()))) }
		faceNormal := rescale(toWorld(computeCross(rescale(p[1].sub(p[0])), rescale(p[2].sub(p[0])))))
		faceNormal = faceNormal.merge(loadUniformVec3(shading.DefaultNormal[:]), isNormalizable(computeDot(faceNormal, faceNormal)))
		for k := range world {
			world[k].set(world[k].merge(faceNormal, isValid[k]))
		}
	})
	return world
}
