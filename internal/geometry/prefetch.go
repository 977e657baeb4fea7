package geometry

import (
	"slices"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// Tiles access meshes in an order that the hardware prefetcher cannot predict, so a Stage
// issues software prefetches. They never affect the output.

// Prefetching does not pay off for a mesh with fewer than minPrefetchWords of vertex data,
// which is soon cached entirely, or for the first cachedWords of a scene, which stay in the
// cache.
const (
	minPrefetchWords = 1 << 13
	cachedWords      = 1 << 17
)

// choosePrefetching sets o.prefetched. o must be the scene's last object.
func (s *Scene) choosePrefetching(o *Object) {
	s.vertexWords = min(s.vertexWords+min(len(o.Vertices), cachedWords), cachedWords)
	o.prefetched = len(o.Vertices) >= minPrefetchWords && s.vertexWords == cachedWords
}

// PrefetchRefs prefetches the primitives of the bound object that follow refs[:n]: the
// vertices of the next chunk, and the indices of the chunk after that. If isFirstChunk is
// set, refs[:n] have not been prefetched and are included. refs must be in ascending order.
func (s *Stage) PrefetchRefs(refs []layout.Ref, n int, isFirstChunk bool) {
	o := s.object
	if !o.prefetched {
		return
	}
	refs = refs[:min(len(refs), n+2*layout.ChunkSize)]
	if end := layout.MakeRef(o.End); refs[len(refs)-1] >= end {
		objectRefCount, _ := slices.BinarySearch(refs, end)
		refs = refs[:objectRefCount]
	}
	middle := min(len(refs), 2*n)
	indexRefs, vertexRefs := refs[middle:min(len(refs), 3*n)], refs[n:middle]
	if isFirstChunk {
		indexRefs, vertexRefs = refs, refs[:middle]
	}
	if o.Indices != nil {
		kernel.PrefetchIndices(&s.mem.Mesh, o.Indices, indexRefs, len(indexRefs))
	}
	kernel.PrefetchVertices(&s.mem.Mesh, o.Indices, vertexRefs, o.Vertices, len(vertexRefs))
}

// PrefetchRange is PrefetchRefs for consecutive primitives, starting at the scene's
// primitive index first.
func (s *Stage) PrefetchRange(first uint32) {
	o := s.object
	n, stride := min(int(o.End-first), layout.ChunkSize), int(o.Stride)
	if !o.prefetched || n == 0 {
		return
	}
	corners := o.Primitive.CornerCount()
	corner := corners * int(first-o.First)
	if o.Indices == nil {
		kernel.PrefetchSlice(o.Vertices[corner*stride:][:corners*n*stride])
		return
	}
	indices := o.Indices[corner:]
	if chunkCorners := corners * layout.ChunkSize; chunkCorners < len(indices) {
		kernel.PrefetchSlice(indices[chunkCorners:min(2*chunkCorners, len(indices))])
	}
	kernel.PrefetchIndexed(indices, o.Vertices, stride, corners*n)
}
