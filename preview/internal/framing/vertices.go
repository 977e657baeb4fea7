package framing

import (
	"context"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/parallel"
)

// chunkSize is the number of consecutive vertices that have one bounding box.
const chunkSize = 256

// minChunksPerWorker is the number of chunks that justifies a goroutine.
const minChunksPerWorker = 32

// A vertexSet is the vertices that the primitives of a mesh use. It has a bounding box for
// each chunk of them, so that a search for extreme points can skip most chunks.
type vertexSet struct {
	vertices []raster.Vertex
	indices  []uint32 // nil if every vertex is used
	chunks   []box
	bounds   box
}

func newVertexSet(ctx context.Context, m *raster.Mesh) (*vertexSet, error) {
	s := &vertexSet{vertices: m.Vertices, indices: m.Indices, bounds: emptyBox}
	if s.indices != nil && len(s.vertices) <= len(s.indices) {
		isUsed := make([]bool, len(s.vertices))
		for indices := range slices.Chunk(s.indices, 1<<16) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			for _, index := range indices {
				if uint(index) < uint(len(isUsed)) {
					isUsed[index] = true
				}
			}
		}
		if !slices.Contains(isUsed, false) {
			s.indices = nil
		}
	}
	s.chunks = make([]box, (s.count()+chunkSize-1)/chunkSize)
	parallel.ForEachTask(len(s.chunks), minChunksPerWorker, func(i int) {
		if ctx.Err() == nil {
			s.chunks[i] = s.measureChunk(i)
		}
	})
	for i := range s.chunks {
		s.bounds.addBox(&s.chunks[i])
	}
	return s, ctx.Err()
}

// count returns the number of entries, in which a vertex may repeat.
func (s *vertexSet) count() int {
	if s.indices != nil {
		return len(s.indices)
	}
	return len(s.vertices)
}

// readPosition returns the position of entry i, or nil if its index is out of range.
func (s *vertexSet) readPosition(i int) *mgl32.Vec3 { return findPosition(s.vertices, s.indices, i) }

// findPosition returns the position of corner i of a mesh, or nil if its index is out of range.
func findPosition(vertices []raster.Vertex, indices []uint32, i int) *mgl32.Vec3 {
	index := uint(i)
	if indices != nil {
		index = uint(indices[i])
	}
	if index >= uint(len(vertices)) {
		return nil
	}
	return &vertices[index].Position
}

// measureChunk returns the bounding box of the finite positions in a chunk.
func (s *vertexSet) measureChunk(chunk int) box {
	minimum, maximum := mesh.WrapSlices(s.vertices, s.indices, mesh.Points).MeasureCorners(chunk*chunkSize, min((chunk+1)*chunkSize, s.count()))
	if minimum[0] > maximum[0] {
		return emptyBox
	}
	return box{exact.WidenVec(minimum), exact.WidenVec(maximum)}
}

// forEachPosition calls visit with each position, except within the bounding boxes for
// which canSkip returns true.
func (s *vertexSet) forEachPosition(ctx context.Context, canSkip func(*box) bool, visit func(*mgl32.Vec3)) error {
	if len(s.chunks) > 1 && canSkip(&s.bounds) {
		return ctx.Err()
	}
	for chunk := range s.chunks {
		if err := ctx.Err(); err != nil {
			return err
		}
		start, end := chunk*chunkSize, min((chunk+1)*chunkSize, s.count())
		const cornerCount = 8 // Testing a box costs as much as visiting this many positions.
		if s.chunks[chunk].isEmpty() || end-start > cornerCount && canSkip(&s.chunks[chunk]) {
			continue
		}
		for i := start; i < end; i++ {
			if p := s.readPosition(i); p != nil {
				visit(p)
			}
		}
	}
	return nil
}
