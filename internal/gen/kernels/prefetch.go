package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// A cache miss costs as much as drawing several triangles. These kernels prefetch memory ahead of
// its use. Their portable versions do nothing.

func listPrefetchKernels() []Kernel {
	return []Kernel{{
		Name: "PrefetchRows",
		Doc:  "prefetches the first width bytes of rows rows that are stride bytes apart.",
		Body: func() {
			start := DeclareSliceParam[byte]("start", ReadOnly)
			width, rows, stride := DeclareIntParam("width"), DeclareIntParam("rows"), DeclareIntParam("stride")
			ifVectorized(func() {
				ForRange(Num(0), rows, 1, func(y Scalar) {
					row := y.Mul(stride)
					ForRange(row, row.Add(width), 64, func(x Scalar) { start.Byte(x).Prefetch() })
				})
			})
		},
	}, {
		Name: "PrefetchIndexed",
		Doc:  "prefetches the vertex of every second one of n indices.",
		Body: func() {
			indices, vertices := DeclareSliceParam[uint32]("indices", ReadOnly), DeclareSliceParam[float32]("vertices", ReadOnly)
			stride, n := DeclareIntParam("stride"), DeclareIntParam("n")
			ifVectorized(func() {
				ForRange(Num(0), n, 2, func(i Scalar) { vertices.Word(indices.Word(i).Scalar().Mul(stride)).Prefetch() })
			})
		},
	}, {
		Name: "PrefetchIndices",
		Doc:  "prefetches the indices of the n primitives in refs.",
		Body: func() {
			DeclarePointerParam("mesh", &geometry.Mesh, ReadOnly)
			indices, refs := DeclareSliceParam[uint32]("indices", ReadOnly), DeclareSliceParam[layout.Ref]("refs", ReadOnly)
			n := DeclareIntParam("n")
			ifVectorized(func() {
				forEachRef(refs, n, func(start Scalar) { indices.Word(start.AddConst(1)).Prefetch() })
			})
		},
	}, {
		Name: "PrefetchVertices",
		Doc:  "is like PrefetchIndices, for their vertices.",
		Body: func() {
			DeclarePointerParam("mesh", &geometry.Mesh, ReadOnly)
			indices, refs := DeclareSliceParam[uint32]("indices", ReadOnly), DeclareSliceParam[layout.Ref]("refs", ReadOnly)
			vertices, n := DeclareSliceParam[float32]("vertices", ReadOnly), DeclareIntParam("n")
			ifVectorized(func() {
				stride, last := AddrOf(&geometry.Mesh.Stride).Scalar(), AddrOf(&geometry.Mesh.CornerCount).Scalar().AddConst(-1)
				forEach := func(index func(corner Scalar) Scalar) {
					forEachRef(refs, n, func(start Scalar) {
						// Together, the three offsets cover both cache lines of a vertex.
						vertices.Word(index(start).Mul(stride)).Prefetch()
						vertices.Word(index(start.Add(last.ShiftRight(Num(1)))).Mul(stride).AddConst(4)).Prefetch()
						vertices.Word(index(start.Add(last)).Mul(stride).AddConst(8)).Prefetch()
					})
				}
				IfElse(isSet(&geometry.Mesh.Indexed),
					func() { forEach(func(corner Scalar) Scalar { return indices.Word(corner).Scalar() }) },
					func() { forEach(func(corner Scalar) Scalar { return corner }) })
			})
		},
	}}
}

func ifVectorized(body func()) {
	if LaneCount() > 1 {
		body()
	}
}

// forEachRef runs body with the index of each primitive's first corner in its mesh.
func forEachRef(refs Address, n Scalar, body func(start Scalar)) {
	first := AddrOf(&geometry.Mesh.FirstPrimitive).Scalar()
	ForRange(Num(0), n, 1, func(i Scalar) {
		body(refs.Word(i).Scalar().ShiftRight(Num(1)).Sub(first).Mul(AddrOf(&geometry.Mesh.CornerCount).Scalar()))
	})
}
