package meshbuild

import (
	"slices"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
)

// MaxBufferedCorners is the maximum number of corners of a polygon in a PolygonBuffer.
const MaxBufferedCorners = 16

// A PolygonBuffer is a fast path for polygons that have the key and the part of a geometry's last
// shape, which must be a polygon without indexed colors. The caller bounds its size.
type PolygonBuffer struct {
	// UVs and Normals are used only if the key has those indices.
	Positions, UVs, Normals IndexBuffer

	cornerCount int
	runs        []shapeRun
}

// An IndexBuffer has one index for each corner of a PolygonBuffer.
type IndexBuffer []uint32

// ReserveCorners returns the storage in one of p's index buffers for the corners of the next polygon.
func (p *PolygonBuffer) ReserveCorners(indices *IndexBuffer) *[MaxBufferedCorners]uint32 {
	if len(*indices) < p.cornerCount+MaxBufferedCorners {
		grown := make(IndexBuffer, 4*(p.cornerCount+4*MaxBufferedCorners))
		copy(grown, *indices)
		*indices = grown
	}
	return (*[MaxBufferedCorners]uint32)((*indices)[p.cornerCount:])
}

// CommitPolygon appends the polygon of cornerCount corners, at least 3, that the caller has stored.
func (p *PolygonBuffer) CommitPolygon(cornerCount int) {
	p.cornerCount += cornerCount
	if last := len(p.runs) - 1; last >= 0 && p.runs[last].cornerCount == uint32(cornerCount) {
		p.runs[last].shapeCount++
		return
	}
	p.runs = append(p.runs, shapeRun{uint32(cornerCount), 1})
}

// AddPolygons moves the polygons of p to the geometry.
func (g *Geometry) AddPolygons(p *PolygonBuffer) (err error) {
	b, positions := g.lastBatch, p.Positions[:p.cornerCount]
	appendIndices := func(attribute asset.Attributes, list *budget.List[uint32], indices IndexBuffer) {
		if b.Indexed&attribute != 0 && (list.Len() > 0 || !slices.Equal(indices[:len(positions)], positions)) {
			b.materializeIndices(g.Allocator, list)
			list.AppendSlice(g.Allocator, indices[:len(positions)])
		}
	}
	appendIndices(asset.HasUV, &b.uvs, p.UVs)
	appendIndices(asset.HasNormal, &b.normals, p.Normals)
	b.positions.AppendSlice(g.Allocator, positions)
	for _, run := range p.runs {
		err = g.countShapes(b, run, int(run.shapeCount*(run.cornerCount-2)))
	}
	p.cornerCount, p.runs = 0, p.runs[:0]
	return err
}

// AddSimilarTriangle is an unbuffered fast path that appends a triangle, given as three position
// indices, with the key of the last shape. That must be a polygon with no indexed attributes.
func (g *Geometry) AddSimilarTriangle(positions []uint32) error {
	g.lastBatch.positions.AppendSlice(g.Allocator, positions)
	return g.countShapes(g.lastBatch, shapeRun{3, 1}, 1)
}
