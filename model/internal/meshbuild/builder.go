package meshbuild

import (
	"fmt"
	"sync"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/parallel"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshops"
	"github.com/raster/raster/model/internal/polygon"
)

// A Surface is the mesh of the shapes that have one BatchKey.
type Surface struct {
	// Submesh has no Material until the reader sets one.
	asset.Submesh
	Key BatchKey

	partRuns []partRun // nil if all primitives belong to part 0
}

// A UVTransform scales and then offsets the texture coordinates in a file.
type UVTransform struct{ Scale, Offset mgl32.Vec2 }

// IdentityUVTransform leaves texture coordinates unchanged.
var IdentityUVTransform = UVTransform{Scale: mgl32.Vec2{1, 1}}

// transformUV converts a file's texture coordinates, with v up, to those of a raster.Vertex.
func (t *UVTransform) transformUV(uv mgl32.Vec2) mgl32.Vec2 {
	u := float32(uv[0]*t.Scale[0]) + t.Offset[0]
	v := float32(uv[1]*t.Scale[1]) + t.Offset[1]
	if !exact.IsFinite(u, v) {
		return mgl32.Vec2{}
	}
	return mgl32.Vec2{u, 1 - v}
}

// BuildSurfaces triangulates the shapes, and returns a surface for each BatchKey in order of first
// use, and the origin that it has subtracted from their positions. The surfaces are
// allocated from retained. getUVTransform may be nil. It releases all of g.Allocator and
// empties g.
func (g *Geometry) BuildSurfaces(retained *budget.Allocator, getUVTransform func(material string) UVTransform) ([]*Surface, mgl64.Vec3, error) {
	builder := builder{Geometry: g, origin: g.chooseOrigin(), retained: retained, uvTransform: IdentityUVTransform}
	var surfaces []*Surface
	for _, b := range g.batches {
		retained.Reserve(asset.SubmeshBytes)
		if getUVTransform != nil {
			builder.uvTransform = getUVTransform(b.Material)
		}
		submesh, err := builder.buildSubmesh(b)
		if err != nil {
			return nil, mgl64.Vec3{}, err
		}
		g.Allocator.Transfer(budget.SizeOf[partRun](cap(b.partRuns)), retained)
		surfaces = append(surfaces, &Surface{Submesh: submesh, Key: b.BatchKey, partRuns: b.partRuns})
	}
	g.Allocator.ReleaseAll()
	*g = Geometry{Allocator: g.Allocator}
	return surfaces, builder.origin, nil
}

// A builder converts the batches of a geometry to meshes.
type builder struct {
	*Geometry
	origin      mgl64.Vec3
	retained    *budget.Allocator // for the meshes
	uvTransform UVTransform       // of the current batch

	// newestVertex has, for each position, the last vertex of the current mesh at it.
	newestVertex []vertexLink
	// For each vertex of the current mesh, firstCorner has the first corner that uses it,
	// and olderVertex the previous vertex at the same position. olderVertex stays empty if
	// no position can have two vertices.
	firstCorner budget.List[uint32]
	olderVertex budget.List[vertexLink]
	newCorners  [256]uint32 // a buffer for firstCorner

	triangulator        polygon.Triangulator
	reservedCornerCount int // of the largest shape so far
}

// A vertexLink is a vertex index plus 1. Its zero value is noVertex, so that a new table
// needs no initialization.
type vertexLink uint32

const noVertex vertexLink = 0

func (l vertexLink) vertexIndex() uint32 { return uint32(l - 1) }

// buildSubmesh returns the mesh of b, and its extent.
func (m *builder) buildSubmesh(b *batch) (s asset.Submesh, err error) {
	s = asset.Submesh{Mesh: &raster.Mesh{Primitive: b.Primitive}, Attributes: b.Indexed | m.PerPosition}
	if b.isSequential {
		m.buildVertices(&s, b, m.Positions.Len())
		return s, nil
	}
	if m.newestVertex == nil {
		m.newestVertex = m.Allocator.Make[vertexLink](m.Positions.Len())
	}
	if s.Mesh.Indices, err = m.buildIndices(b); err != nil {
		return s, err
	}
	m.buildVertices(&s, b, m.firstCorner.Len())
	if b != m.batches[len(m.batches)-1] {
		for corner := range m.firstCorner.All {
			m.newestVertex[*b.positions.At(int(corner))] = noVertex
		}
	}
	m.firstCorner.Free(m.Allocator)
	m.olderVertex.Free(m.Allocator)
	return s, nil
}

// buildVertices sets the vertices and the extent of s. Much of its time is page faults, which
// several cores share too.
func (m *builder) buildVertices(s *asset.Submesh, b *batch, vertexCount int) {
	const verticesPerTask = 2048
	vertices, ctx := m.retained.Make[raster.Vertex](vertexCount), m.retained.Context()
	var mu sync.Mutex
	var extent asset.Extent
	parallel.ForEachTask((vertexCount+verticesPerTask-1)/verticesPerTask, 2, func(task int) {
		if ctx.Err() != nil {
			return
		}
		start, end := task*verticesPerTask, min((task+1)*verticesPerTask, vertexCount)
		for i := start; i < end; i++ {
			corner := i
			if !b.isSequential {
				corner = int(*m.firstCorner.At(i))
			}
			m.setVertex(&vertices[i], b, corner)
		}
		taskExtent := meshops.ComputeVertexExtent(vertices[start:end])
		mu.Lock()
		defer mu.Unlock()
		extent = extent.Union(taskExtent)
	})
	m.retained.CheckContext()
	s.Mesh.Vertices, s.Extent = vertices, extent
}

// buildIndices converts the shapes of b to primitives.
func (m *builder) buildIndices(b *batch) ([]uint32, error) {
	cornersPerPrimitive := meshops.CountCorners(b.Primitive)
	indices := m.retained.Make[uint32](b.primitiveCount * cornersPerPrimitive)[:0]
	var vertices []uint32
	var points []mgl64.Vec3
	corner := 0
	for run := range b.runs.All {
		cornerCount := int(run.cornerCount)
		if cornerCount == cornersPerPrimitive || b.Primitive == raster.Points { // The shapes are already primitives.
			for end := corner + cornerCount*int(run.shapeCount); corner < end; {
				positions := b.positions.Span(corner, end)
				m.retained.CheckContext()
				indices = indices[:len(indices)+len(positions)]
				m.findOrAddVertices(indices[len(indices)-len(positions):], b, corner, positions)
				corner += len(positions)
			}
			continue
		}
		if cornerCount > m.reservedCornerCount {
			m.Allocator.Reserve(polygon.BytesPerCorner * int64(cornerCount-m.reservedCornerCount))
			m.reservedCornerCount = cornerCount
		}
		for range run.shapeCount {
			vertices, points = vertices[:0], points[:0]
			for end := corner + cornerCount; corner < end; corner++ {
				m.retained.CheckContextAt(corner)
				vertices = append(vertices, m.findOrAddVertex(b, corner))
				x, y, z := m.Positions.At(*b.positions.At(corner))
				points = append(points, mgl64.Vec3{x, y, z})
			}
			if b.Primitive == raster.Lines {
				for i := 1; i < cornerCount; i++ {
					indices = append(indices, vertices[i-1], vertices[i])
				}
				continue
			}
			triangles, err := m.triangulator.Triangulate(m.retained.Context(), points)
			if err != nil {
				return nil, fmt.Errorf("the face of %d corners that starts at %v: %w", cornerCount, points[0], err)
			}
			for _, i := range triangles {
				indices = append(indices, vertices[i])
			}
		}
	}
	return indices, nil
}

// findOrAddVertices sets vertices to those of the corners of b from firstCorner on, which have the
// given position indices.
func (m *builder) findOrAddVertices(vertices []uint32, b *batch, firstCorner int, positions []uint32) {
	vertices, newestVertex := vertices[:len(positions)], m.newestVertex
	if !b.hasOnlyPositionIndices() {
		for i := range vertices {
			vertices[i] = m.findOrAddVertex(b, firstCorner+i)
		}
		return
	}
	// Whether a vertex is new is unpredictable, so this loop has no branch that depends on it.
	const chunkLength = uint(len(m.newCorners))
	for start := 0; start < len(positions); start += int(chunkLength) {
		newCount, nextLink := uint(0), vertexLink(m.firstCorner.Len()+1)
		for i, end := start, min(start+int(chunkLength), len(positions)); i < end; i++ {
			newest := &newestVertex[positions[i]]
			link, increment := *newest, uint(0)
			if link == noVertex {
				increment = 1
			}
			link |= (nextLink + vertexLink(newCount)) & -vertexLink(increment)
			*newest, vertices[i], m.newCorners[newCount%chunkLength] = link, link.vertexIndex(), uint32(firstCorner+i)
			newCount += increment
		}
		m.firstCorner.AppendSlice(m.Allocator, m.newCorners[:newCount])
	}
}

// findOrAddVertex returns the vertex for a corner of b. Corners with equal attributes share one.
func (m *builder) findOrAddVertex(b *batch, corner int) uint32 {
	// A cone's apex has as many normals as sides, and searching them all would take
	// quadratic time. A duplicate vertex costs only its memory.
	const maxSearchLength = 8
	newest := &m.newestVertex[*b.positions.At(corner)]
	for link, searched := *newest, 0; link != noVertex && searched < maxSearchLength; searched++ {
		vertex := link.vertexIndex()
		if b.hasOnlyPositionIndices() || m.haveEqualAttributes(b, corner, int(*m.firstCorner.At(int(vertex)))) {
			return vertex
		}
		link = *m.olderVertex.At(int(vertex))
	}
	vertex := uint32(m.firstCorner.Len())
	m.firstCorner.Append(m.Allocator, uint32(corner))
	if !b.hasOnlyPositionIndices() {
		m.olderVertex.Append(m.Allocator, *newest)
	}
	*newest = vertexLink(vertex + 1)
	return vertex
}

// haveEqualAttributes reports whether two corners of b at one position have equal UVs, normals and colors.
func (m *builder) haveEqualAttributes(b *batch, first, second int) bool {
	if haveEqualIndices(&b.uvs, first, second) && haveEqualIndices(&b.normals, first, second) && haveEqualIndices(&b.colors, first, second) {
		return true
	}
	p, q := m.getCorner(b, first), m.getCorner(b, second)
	return (p.UV == q.UV || m.UVs.Lookup(p.UV) == m.UVs.Lookup(q.UV)) &&
		(p.Normal == q.Normal || m.Normals.Lookup(p.Normal) == m.Normals.Lookup(q.Normal)) &&
		(p.Color == q.Color || m.selectColorTable(b).RGBA(p.Color) == m.selectColorTable(b).RGBA(q.Color))
}

func haveEqualIndices(list *budget.List[uint32], first, second int) bool {
	return list.Len() == 0 || *list.At(first) == *list.At(second)
}

// setVertex initializes the zero vertex v from a corner of b.
func (m *builder) setVertex(v *raster.Vertex, b *batch, cornerIndex int) {
	c := m.getCorner(b, cornerIndex)
	x, y, z := m.Positions.At(c.Position)
	v.Position[0], v.Position[1], v.Position[2] = float32(x-m.origin[0]), float32(y-m.origin[1]), float32(z-m.origin[2])
	if c.Normal != NoIndex {
		if normal := m.Normals.Lookup(c.Normal); exact.IsFinite(normal[0], normal[1], normal[2]) {
			v.Normal = normal
		}
	}
	if c.UV != NoIndex {
		v.UV = m.uvTransform.transformUV(m.UVs.Lookup(c.UV))
	}
	if c.Color != NoIndex {
		v.Color = m.selectColorTable(b).RGBA(c.Color)
	}
}
