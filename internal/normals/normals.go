// Package normals computes the vertex normals of a mesh from its positions.
package normals

import (
	"context"
	"runtime"
	"unsafe"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/parallel"
)

// Generate implements raster.Mesh.SmoothNormals for complete triangles whose indices are
// in range. indices may be nil, and crease is in the range 0 to π. Vertices at the same
// position are adjacent in the result. The only error is that of ctx.
func Generate[V mesh.VertexType](ctx context.Context, vertices []V, indices []uint32, crease float64) ([]V, []uint32, error) {
	const normalRoundingError = 1e-6
	_, cosine := exact.Sincos(crease)
	s := smoother{mesh: &mesh.Mesh{Vertices: mesh.CastVertices[mesh.Vertex](vertices), Indices: indices}, minCosine: cosine - normalRoundingError}
	if err := s.prepareCorners(ctx); err != nil {
		return nil, nil, err
	}
	result, batchStarts, err := s.buildVertices(ctx)
	if err != nil {
		return nil, nil, err
	}
	s.rebaseIndices(batchStarts)
	return mesh.CastVertices[V](result), s.indices, nil
}

// EstimateBytes returns an upper bound of the memory that Generate holds at a time, including
// its result. The number of split vertices is not known in advance, so the bound allows
// one vertex for each corner. highValenceCornerCount is the number of corners at positions
// that very many corners share.
func EstimateBytes(vertexCount, cornerCount, highValenceCornerCount int64) int64 {
	const (
		bytesPerVertex = 4 + 6 // its position ID, and the hash table of positions
		// An index, a vertex, and a copy of that vertex in a growing buffer.
		bytesPerCorner = 4 + 36 + 45
		// All corners at one position are processed together.
		bytesPerHighValenceCorner = (40+24)*9/4 + 16 + 45
		fixedBytes                = 16 << 10
	)
	faceBytes := int64(unsafe.Sizeof(face{})) * min(cornerCount/3, maxStoredFaces)
	return fixedBytes + faceBytes + bytesPerVertex*vertexCount + bytesPerCorner*cornerCount + bytesPerHighValenceCorner*highValenceCornerCount
}

const (
	facesPerBatch     = 1024    // in one task of prepareCorners
	positionsPerBatch = 512     // in one task of buildVertices
	cornersPerBatch   = 1 << 14 // in one task of rebaseIndices, and between checks of the context
)

// A smoother visits each distinct position, and partitions the corners there into groups
// that smooth edges connect. Each group gets one normal.
//
// Its linked lists store an index plus 1, so that zero terminates them.
type smoother struct {
	mesh      *mesh.Mesh
	minCosine float64 // between the normals of two faces at a smooth edge

	faces       []face   // nil if the mesh has more than maxStoredFaces
	positionIDs []uint32 // by vertex
	// listHeads has two successive uses for each position ID: the list of its corners, and then its
	// only vertex within its batch, plus 1. It is then zero if indices has the vertex of each corner.
	listHeads []uint32
	// indices has three successive uses for each corner: the next link of its position's
	// list, then its vertex index within its batch, and finally its index in the result.
	indices []uint32
}

// prepareCorners links the corners, which is serial, while other goroutines compute the faces.
func (s *smoother) prepareCorners(ctx context.Context) (err error) {
	if faceCount := s.mesh.PrimitiveCount(); faceCount <= maxStoredFaces {
		s.faces = make([]face, faceCount)
	}
	parallel.ForEachTask(1+(len(s.faces)+facesPerBatch-1)/facesPerBatch, 2, func(task int) {
		if task == 0 {
			err = s.linkCorners(ctx)
			return
		}
		start := (task - 1) * facesPerBatch
		computeFaces(s.faces[start:min(start+facesPerBatch, len(s.faces))], s.mesh, start)
	})
	return err
}

// linkCorners builds the list of the corners at each position.
func (s *smoother) linkCorners(ctx context.Context) error {
	m := s.mesh
	positionIDs, listHeads, err := mesh.WeldPositions(ctx, m.Vertices)
	if err != nil {
		return err
	}
	indices := make([]uint32, m.CornerCount())
	for start := 0; start < len(indices); start += cornersPerBatch {
		if err := ctx.Err(); err != nil {
			return err
		}
		for corner, end := start, min(start+cornersPerBatch, len(indices)); corner < end; corner++ {
			head := &listHeads[positionIDs[m.VertexIndex(corner)]]
			indices[corner], *head = *head, uint32(corner+1)
		}
	}
	s.positionIDs, s.listHeads, s.indices = positionIDs, listHeads, indices
	return nil
}

// buildVertices returns the vertices of all positions in order, and the index of each
// batch's first vertex. A batch's vertex count is known only when it is complete, so each
// round of batches is built in buffers, which are copied out just before their next use.
func (s *smoother) buildVertices(ctx context.Context) (vertices []mesh.Vertex, batchStarts []uint32, err error) {
	positionCount := len(s.listHeads)
	batchStarts = make([]uint32, (positionCount+positionsPerBatch-1)/positionsPerBatch)
	// Long rounds need less synchronization, and short ones less memory.
	fans := make([]fan, min(len(batchStarts), min(4+len(batchStarts)/16, 16)*runtime.GOMAXPROCS(0)))
	storeBatch := func(batch int) { copy(vertices[batchStarts[batch]:], fans[batch%len(fans)].vertices) }
	for firstBatch := 0; firstBatch < len(batchStarts); firstBatch += len(fans) {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		round := fans[:min(len(fans), len(batchStarts)-firstBatch)]
		parallel.ForEachTask(len(round), 2, func(i int) {
			if firstBatch > 0 {
				storeBatch(firstBatch + i - len(fans))
			}
			start := (firstBatch + i) * positionsPerBatch
			round[i].smoothBatch(s, s.listHeads[start:min(start+positionsPerBatch, positionCount)])
		})
		vertexCount := len(vertices)
		for i := range round {
			batchStarts[firstBatch+i] = uint32(vertexCount)
			vertexCount += len(round[i].vertices)
		}
		if vertexCount > cap(vertices) {
			// Extrapolate the vertices per position so far, up to two for each remaining position.
			doneCount := min((firstBatch+len(round))*positionsPerBatch, positionCount)
			estimate := int64(vertexCount) * int64(positionCount-doneCount) / int64(doneCount)
			capacity := min(int64(vertexCount)+estimate+estimate/16, 2*int64(vertexCount+positionCount-doneCount), int64(len(s.indices)))
			vertices = append(make([]mesh.Vertex, 0, capacity), vertices...)
		}
		vertices = vertices[:vertexCount]
	}
	parallel.ForEachTask(len(fans), 8, func(i int) { storeBatch(len(batchStarts) - len(fans) + i) })
	return vertices, batchStarts, nil
}

// rebaseIndices converts each corner's vertex index from relative to its batch to absolute.
func (s *smoother) rebaseIndices(batchStarts []uint32) {
	parallel.ForEachTask((len(s.indices)+cornersPerBatch-1)/cornersPerBatch, 4, func(task int) {
		m, positionIDs, listHeads, start := s.mesh, s.positionIDs, s.listHeads, task*cornersPerBatch
		indices := s.indices[start:min(start+cornersPerBatch, len(s.indices))]
		for i, index := range indices {
			positionID := positionIDs[m.VertexIndex(start+i)]
			if link := listHeads[positionID]; link != 0 {
				index = link - 1
			}
			indices[i] = index + batchStarts[positionID/positionsPerBatch]
		}
	})
}
