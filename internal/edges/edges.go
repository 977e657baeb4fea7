// Package edges finds the feature edges and the silhouette of a triangle mesh.
package edges

import (
	"context"
	"math"
	"slices"
	"unsafe"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/parallel"
)

// EstimateBytes returns an upper bound of the memory that Extract holds at a time for m, with its result.
func EstimateBytes(m *mesh.Mesh) int64 {
	const (
		// A half-edge, a third of a face normal, and an edge with its faces in growing lists and in the result.
		bytesPerCorner = 8 + 4 + 2*(18+8)
		// A position ID and the hash table of positions.
		bytesPerVertex = 4 + 6
	)
	if isSparse(m) {
		return (bytesPerCorner + bytesPerVertex + int64(unsafe.Sizeof(mesh.Vertex{}))) * int64(m.CornerCount())
	}
	return bytesPerCorner*int64(m.CornerCount()) + bytesPerVertex*int64(len(m.Vertices))
}

// isSparse reports whether m has fewer corners than vertices. Many such meshes may index one
// long slice, so their cost must follow from their indices.
func isSparse(m *mesh.Mesh) bool { return m.CornerCount() < len(m.Vertices) }

// itemsPerTask is the number of triangles or positions in a task, and between checks of the context.
const itemsPerTask = 1 << 13

// A Set holds the edges of a mesh, as indices into its vertices.
type Set struct {
	// Features has two indices for each crease, boundary edge and non-manifold edge.
	Features []uint32
	// featureFaces has the triangles of each feature. They are equal on a boundary.
	featureFaces [][2]uint32
	// smooth has the other edges between two faces that are not coplanar.
	smooth []smoothEdge
}

// manyFaces replaces the first triangle of a feature that has more than two.
const manyFaces = math.MaxUint32

// A smoothEdge has the endpoints of an edge, and the third vertex of each of its faces.
type smoothEdge struct{ from, to, left, right uint32 }

// Options select the edges of a Set.
type Options struct {
	// Crease is the angle between two faces' normals, from 0 to π, above which their edge is a feature.
	Crease float64
	// KeepsSmooth retains what FindSilhouette and CullFeatures need.
	KeepsSmooth bool
}

// An extractor groups the half-edges of a mesh by their endpoints. Vertices at one position are
// the same endpoint. A half-edge is identified by the corner at which it starts.
type extractor struct {
	Options
	source      *mesh.Mesh   // whose vertices the result indexes
	mesh        *mesh.Mesh   // source or, if that is sparse, the positions of its corners
	minCosine   float32      // between the normals of two faces at a smooth edge
	positionIDs []uint32     // by vertex
	normals     [][3]float32 // by triangle, and zero if it has no area
	// halfEdges is partitioned by the lower position ID, and bucketEnds has the end of each
	// part. An element has the higher ID in its upper half, and the corner in its lower half.
	halfEdges  []uint64
	bucketEnds []uint32
}

// Extract returns the edges of m, which must have complete triangles and indices that are in
// range. The only error is that of ctx.
func Extract(ctx context.Context, m *mesh.Mesh, o Options) (*Set, error) {
	const normalRoundingError = 1e-6
	_, cosine := exact.Sincos(o.Crease)
	e := &extractor{Options: o, source: m, mesh: m, minCosine: float32(cosine - normalRoundingError)}
	if isSparse(m) {
		e.mesh = &mesh.Mesh{Vertices: make([]mesh.Vertex, len(m.Indices))}
		forEachRange(ctx, len(m.Indices), func(_, start, end int) {
			for corner := start; corner < end; corner++ {
				e.mesh.Vertices[corner].Position = m.Vertices[m.Indices[corner]].Position
			}
		})
	}
	var err error
	if e.positionIDs, e.bucketEnds, err = mesh.WeldPositions(ctx, e.mesh.Vertices); err != nil {
		return nil, err
	}
	e.normals = make([][3]float32, m.PrimitiveCount())
	forEachRange(ctx, len(e.normals), func(_, start, end int) { e.computeNormals(start, end) })
	e.partitionHalfEdges(ctx)

	parts := make([]Set, (len(e.bucketEnds)+itemsPerTask-1)/itemsPerTask)
	forEachRange(ctx, len(e.bucketEnds), func(task, start, end int) { parts[task] = e.classifyBuckets(start, end) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	features, faces, smooth := make([][]uint32, len(parts)), make([][][2]uint32, len(parts)), make([][]smoothEdge, len(parts))
	for i, part := range parts {
		features[i], faces[i], smooth[i] = part.Features, part.featureFaces, part.smooth
	}
	return &Set{slices.Concat(features...), slices.Concat(faces...), slices.Concat(smooth...)}, nil
}

// forEachRange divides count items into tasks, and runs them in parallel until ctx is done.
func forEachRange(ctx context.Context, count int, do func(task, start, end int)) {
	parallel.ForEachTask((count+itemsPerTask-1)/itemsPerTask, 1, func(task int) {
		if ctx.Err() == nil {
			do(task, task*itemsPerTask, min((task+1)*itemsPerTask, count))
		}
	})
}

func (e *extractor) computeNormals(start, end int) {
	m := e.mesh
	for i := start; i < end; i++ {
		p := exact.NewVector(&m.Vertices[m.VertexIndex(3*i)].Position)
		q := exact.NewVector(&m.Vertices[m.VertexIndex(3*i+1)].Position)
		r := exact.NewVector(&m.Vertices[m.VertexIndex(3*i+2)].Position)
		n := q.Sub(p).Cross(r.Sub(p))
		if k := 1 / math.Sqrt(n.Dot(n)); k > 0 && k <= math.MaxFloat64 {
			e.normals[i] = [3]float32{float32(n.X * k), float32(n.Y * k), float32(n.Z * k)}
		}
	}
}

// partitionHalfEdges fills halfEdges and bucketEnds by a counting sort. They are incomplete if
// ctx is done.
func (e *extractor) partitionHalfEdges(ctx context.Context) {
	m, positionIDs, ends := e.mesh, e.positionIDs, e.bucketEnds
	// findEndpoints reports false for a triangle with two corners at one position, which has no edges.
	findEndpoints := func(corner int) (a, b, c uint32, ok bool) {
		a, b, c = positionIDs[m.VertexIndex(corner)], positionIDs[m.VertexIndex(corner+1)], positionIDs[m.VertexIndex(corner+2)]
		return a, b, c, a != b && b != c && c != a
	}
	cornerCount := m.CornerCount()
	for corner := 0; corner < cornerCount && (corner%itemsPerTask != 0 || ctx.Err() == nil); corner += 3 {
		if a, b, c, ok := findEndpoints(corner); ok {
			ends[min(a, b)]++
			ends[min(b, c)]++
			ends[min(c, a)]++
		}
	}
	total := uint32(0)
	for i, count := range ends {
		ends[i], total = total, total+count
	}
	halfEdges := make([]uint64, total)
	insert := func(from, to uint32, corner int) {
		end := &ends[min(from, to)]
		halfEdges[*end] = uint64(max(from, to))<<32 | uint64(corner)
		*end++
	}
	for corner := 0; corner < cornerCount && (corner%itemsPerTask != 0 || ctx.Err() == nil); corner += 3 {
		if a, b, c, ok := findEndpoints(corner); ok {
			insert(a, b, corner)
			insert(b, c, corner+1)
			insert(c, a, corner+2)
		}
	}
	e.halfEdges = halfEdges
}

// classifyBuckets returns the edges whose lower position ID is in the range from start to end.
func (e *extractor) classifyBuckets(start, end int) (s Set) {
	first := uint32(0)
	if start > 0 {
		first = e.bucketEnds[start-1]
	}
	for _, last := range e.bucketEnds[start:end] {
		bucket := e.halfEdges[first:last]
		slices.Sort(bucket)
		for len(bucket) > 0 {
			count := 1
			for count < len(bucket) && bucket[count]>>32 == bucket[0]>>32 {
				count++
			}
			e.classifyEdge(&s, bucket[:count])
			bucket = bucket[count:]
		}
		first = last
	}
	return s
}

// classifyEdge adds the edge that has the given half-edges to s, if s needs it.
func (e *extractor) classifyEdge(s *Set, halfEdges []uint64) {
	// Faces within a degree of one half-plane count as one, as the copies of a two-sided surface must.
	const minCoincidentCosine = 0.99985
	var (
		corners     [2]uint32
		normals     [2][3]float32 // as if both half-edges had the same direction
		faceCount   int
		hasZeroArea bool
	)
	for _, halfEdge := range halfEdges {
		corner := uint32(halfEdge)
		n := e.normals[corner/3]
		if n == [3]float32{} {
			hasZeroArea = hasZeroArea || e.hasFinitePositions(corner)
			continue
		}
		if e.positionIDs[e.mesh.VertexIndex(int(corner))] == uint32(halfEdge>>32) {
			n = [3]float32{-n[0], -n[1], -n[2]}
		}
		if len(halfEdges) > 2 && max(computeDot(&n, &normals[0]), computeDot(&n, &normals[1])) > minCoincidentCosine {
			continue
		}
		if faceCount++; faceCount > 2 {
			break
		}
		corners[faceCount-1], normals[faceCount-1] = corner, n
	}
	a, b := &normals[0], &normals[1]
	switch {
	case faceCount == 0 || faceCount == 1 && hasZeroArea: // A face without area closes a T-junction.
	case faceCount != 2 || -computeDot(a, b) < e.minCosine:
		s.Features = append(s.Features, e.findVertex(corners[0], 0), e.findVertex(corners[0], 1))
		if e.KeepsSmooth {
			faces := [2]uint32{corners[0] / 3, corners[min(faceCount, 2)-1] / 3}
			if len(halfEdges) > 2 {
				faces[0] = manyFaces
			}
			s.featureFaces = append(s.featureFaces, faces)
		}
	case e.KeepsSmooth && *a != [3]float32{-b[0], -b[1], -b[2]}:
		s.smooth = append(s.smooth, smoothEdge{e.findVertex(corners[0], 0), e.findVertex(corners[0], 1), e.findVertex(corners[0], 2), e.findVertex(corners[1], 2)})
	}
}

func computeDot(a, b *[3]float32) float32 {
	return float32(a[0]*b[0]) + float32(a[1]*b[1]) + float32(a[2]*b[2])
}

// hasFinitePositions reports whether the triangle of corner is finite.
func (e *extractor) hasFinitePositions(corner uint32) bool {
	for offset := range uint32(3) {
		if !exact.IsFinite(e.source.Vertices[e.findVertex(corner, offset)].Position[:]...) {
			return false
		}
	}
	return true
}

// findVertex returns the vertex index of the corner that is offset after corner in its triangle.
func (e *extractor) findVertex(corner, offset uint32) uint32 {
	k := corner % 3
	return e.source.VertexIndex(int(corner - k + (k+offset)%3))
}
