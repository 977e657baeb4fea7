package kernels

import (
	"math"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listProjectKernels() []Kernel {
	return []Kernel{{
		Name: "FetchCorners",
		Doc: `sets Unclipped.Corner for n primitives of the Mesh, starting at first. It reports
whether it had to clamp an index that was out of range.`,
		Body: func() {
			DeclarePointerParam("geometry", geometry, ReadWrite)
			indices := DeclareSliceParam[uint32]("indices", ReadOnly)
			first, n := DeclareIntParam("first"), DeclareIntParam("n")
			ReturnBool(fetchCorners(indices, n, func(i Scalar) Ints { return EnumerateLanes(first.Add(i)) }))
		},
	}, {
		Name: "FetchCornersByRef",
		Doc:  "is FetchCorners for the first n elements of refs, which must have one vector of padding.",
		Body: func() {
			DeclarePointerParam("geometry", geometry, ReadWrite)
			indices, refs := DeclareSliceParam[uint32]("indices", ReadOnly), DeclareSliceParam[layout.Ref]("refs", ReadOnly)
			fetchCorners(indices, DeclareIntParam("n"), func(i Scalar) Ints {
				return refs.Word(i).Ints().ShiftAllRight(1).Sub(AddrOf(&geometry.Mesh.FirstPrimitive).Int())
			})
		},
	}, {
		Name: "ProjectVertices",
		Doc:  "transforms the vertices of the primitives of Unclipped to screen space.",
		Body: func() {
			DeclarePointerParam("geometry", geometry, ReadWrite)
			projectVertices(DeclareSliceParam[float32]("vertices", ReadOnly))
		},
	}}
}

// fetchCorners looks up the vertices of n primitives, given their indices in the mesh. The last
// corner of a line or a point is repeated to fill all three. The result is true if a vertex index
// was out of range.
func fetchCorners(indices Address, n Scalar, primitive func(i Scalar) Ints) Cond {
	outOfRange, count := Int(0).Var(), AddrOf(&geometry.Mesh.CornerCount).Scalar()
	newSpecializedLoop := func(count int) func() {
		return func() { fetchCornersOfCount(count, indices, n, primitive, outOfRange) }
	}
	IfElse(count.Equal(Num(3)), newSpecializedLoop(3), func() { IfElse(count.Equal(Num(2)), newSpecializedLoop(2), newSpecializedLoop(1)) })
	return outOfRange.Equal(Int(0)).Not().Any()
}

// fetchCornersOfCount is fetchCorners for primitives with count corners. It sets bits of outOfRange
// for an invalid index.
func fetchCornersOfCount(count int, indices Address, n Scalar, primitive func(i Scalar) Ints, outOfRange Ints) {
	mesh := &geometry.Mesh
	computeFirstCorner := func(i Scalar) Ints { return primitive(i).Mul(Int(count)) }
	storeCorners := func(i Scalar, index func(k int) Ints) {
		active := maskLanesBelow(i, n)
		var corner Ints
		for k := range geometry.Unclipped.Corner {
			if k < count {
				input := index(k)
				clamped := input.MinUnsigned(AddrOf(&mesh.LastVertex).Int())
				outOfRange.Set(outOfRange.Or(clamped.Xor(input).Masked(active)))
				corner = clamped.Mul(AddrOf(&mesh.Stride).Int())
			}
			corner.Store(AddrOf(&geometry.Unclipped.Corner[k]).Word(i))
		}
	}
	IfElse(isSet(&mesh.Indexed), func() {
		// A four-word read at the last primitives would be out of bounds, so it starts at a lower
		// offset, and the words are then shifted.
		last, index := AddrOf(&mesh.MaxIndexOffset).Int(), AddrOf(&geometry.Index)
		ForEachVector(n, func(i Scalar) { computeFirstCorner(i).MinUnsigned(last).Store(index.Word(i)) })
		ForEachVector(n, func(i Scalar) {
			words, shift := indices.Fetch(index.Word(i), 4), computeFirstCorner(i).Sub(last)
			storeCorners(i, func(k int) Ints {
				word := words[k]
				for distance := 1; distance <= len(words)-count; distance++ {
					word = words[k+distance].Merge(word, Int(distance-1).Less(shift))
				}
				return word
			})
		})
	}, func() {
		ForEachVector(n, func(i Scalar) {
			first := computeFirstCorner(i)
			storeCorners(i, func(k int) Ints { return first.Add(Int(k)) })
		})
	})
}

// transformRow returns row r of a column-major 4×4 matrix times the point p.
func transformRow(m *[16]float32, r int, p vec3) Floats {
	return computeDot(vec3{AddrOf(&m[r]).Float(), AddrOf(&m[4+r]).Float(), AddrOf(&m[8+r]).Float()}, p).Add(AddrOf(&m[12+r]).Float())
}

func projectVertices(vertices Address) {
	s, mesh := &geometry.Unclipped, &geometry.Mesh
	n := AddrOf(&s.Len).Scalar()
	if LaneCount() > 1 { // An interleaved or unaligned fetch may read one stale vector past the last corner.
		for k := range s.Corner {
			Int(0).Store(AddrOf(&s.Corner[k]).Word(n.AddConst(LaneCount() - 1).And(Num(-LaneCount()))))
		}
	}
	projectAll := func() {
		ForRange(Num(0), AddrOf(&mesh.CornerCount).Scalar(), 1, func(k Scalar) {
			row := k.MulConst(len(s.X[0]))
			ForRange(row, row.Add(n), LaneCount(), func(i Scalar) { projectCorners(vertices, i) })
		})
	}
	IfElse(Num(layout.Lanes).Less(n), func() { InterleavePairs(projectAll) }, projectAll)
}

func projectCorners(vertices Address, i Scalar) {
	f, s, guard, zero := &geometry.Frustum, &geometry.Unclipped, Float(layout.GuardBand), Float(0)
	near, far := AddrOf(&f.Near).Float(), AddrOf(&f.Far).Float()
	p := asVec3(vertices.Fetch(AddrOf(&s.Corner).Word(i), 4))
	var clip [4]Floats
	for r := range clip {
		clip[r] = transformRow(&geometry.Mesh.Matrix, r, p)
	}
	q := Float(1).Div(clip[3])
	z := clip[2].Mul(q)
	inside := zero.Less(q).And(near.LessEqual(z)).And(z.LessEqual(far))
	for axis, dst := range []Address{AddrOf(&s.X), AddrOf(&s.Y)} {
		snapped := clip[axis].Mul(q).RoundToEven().Sub(AddrOf(&f.Center[axis]).Float())
		inside = inside.And(snapped.Abs().LessEqual(guard))
		snapped.Clamp(Float(-layout.GuardBand), guard).ConvertToInts().Add(AddrOf(&f.Shift[axis]).Int()).Store(dst.Word(i))
	}
	z.Store(AddrOf(&s.Z).Word(i))
	q.Store(AddrOf(&s.Q).Word(i))

	code := Int(0).Var()
	If(inside.Not().Any(), func() {
		magnitude := clip[0].Abs().Add(clip[1].Abs()).Add(clip[2].Abs()).Add(clip[3].Abs())
		code.Set(broadcastConstant(layout.Outside).
			Or(broadcastConstant(layout.Near).Masked(clip[2].Less(clip[3].Mul(near)))).
			Or(broadcastConstant(layout.Far).Masked(clip[3].Mul(far).Less(clip[2]))).
			Or(broadcastConstant(layout.BehindEye).Masked(zero.Less(q).And(q.Less(FloatInf())).Not())).
			Or(broadcastConstant(layout.NotFinite).Masked(magnitude.LessEqual(Float(math.MaxFloat32)).Not())).
			Masked(inside.Not()))
	})
	code.Store(AddrOf(&s.Code).Word(i))
}
