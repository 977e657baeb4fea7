package meshbuild

import (
	"cmp"
	"slices"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshops"
)

// BuildSubmeshes returns the submesh of each surface, regardless of parts.
func BuildSubmeshes(surfaces []*Surface) []*asset.Submesh {
	submeshes := make([]*asset.Submesh, len(surfaces))
	for i, s := range surfaces {
		submeshes[i] = &s.Submesh
	}
	return submeshes
}

// listPartRuns returns runs that cover all of the surface's primitives.
func (s *Surface) listPartRuns() []partRun {
	if s.partRuns == nil {
		return []partRun{{0, s.Mesh.Len()}}
	}
	return s.partRuns
}

// SplitByPart calls visit with a submesh for each value of Geometry.Part in the surface. The
// submeshes share the surface's vertices, so normals stay smooth across parts.
func (s *Surface) SplitByPart(allocator *budget.Allocator, visit func(part uint32, submesh *asset.Submesh)) {
	runs := s.listPartRuns()
	if !slices.ContainsFunc(runs, func(run partRun) bool { return run.part != runs[0].part }) {
		visit(runs[0].part, &s.Submesh)
		return
	}
	type indexRange struct {
		part       uint32
		start, end int
	}
	ranges, start := allocator.Make[indexRange](len(runs)), 0
	defer allocator.Free(ranges)
	for i, run := range runs {
		ranges[i] = indexRange{run.part, start, start + run.primitiveCount*meshops.CountCorners(s.Mesh.Primitive)}
		start = ranges[i].end
	}
	compareParts := func(a, b indexRange) int { return cmp.Compare(a.part, b.part) }
	indices := s.Mesh.Indices
	if !slices.IsSortedFunc(ranges, compareParts) {
		slices.SortStableFunc(ranges, compareParts)
		indices = allocator.Make[uint32](len(indices))[:0]
		for _, r := range ranges {
			indices = append(indices, s.Mesh.Indices[r.start:r.end]...)
		}
		allocator.Free(s.Mesh.Indices)
	}
	length := 0
	for i, r := range ranges {
		length += r.end - r.start
		if i+1 == len(ranges) || ranges[i+1].part != r.part {
			visit(r.part, s.newPartSubmesh(allocator, indices[:length:length]))
			indices, length = indices[length:], 0
		}
	}
}

// newPartSubmesh returns the submesh of some of the surface's indices, which it rebases to
// the range of vertices that they use.
func (s *Surface) newPartSubmesh(allocator *budget.Allocator, indices []uint32) *asset.Submesh {
	allocator.Reserve(asset.SubmeshBytes)
	first, end := slices.Min(indices), slices.Max(indices)+1
	for i := range indices {
		indices[i] -= first
	}
	submesh := s.Submesh
	submesh.Mesh = &raster.Mesh{Primitive: s.Mesh.Primitive, Vertices: s.Mesh.Vertices[first:end:end], Indices: indices}
	submesh.Extent = meshops.ComputeExtent(allocator.Budget, submesh.Mesh)
	return &submesh
}
