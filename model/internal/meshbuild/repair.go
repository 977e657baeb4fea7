package meshbuild

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/normals"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshops"
)

// GenerateNormals computes normals for the triangles that have none. Each surface is
// smoothed separately. allocator owns the meshes.
func GenerateNormals(allocator *budget.Allocator, surfaces []*Surface) {
	for _, s := range surfaces {
		if s.Mesh.Primitive != raster.Triangles {
			continue
		}
		if s.Attributes&asset.HasNormal != 0 && !HasNormals(s.Mesh) {
			s.Attributes &^= asset.HasNormal
		}
		if s.Attributes&asset.HasNormal == 0 {
			s.Mesh = meshops.GenerateNormals(allocator, s.Mesh, s.Key.SmoothingGroup.creaseAngle())
		}
	}
}

// HasNormals reports whether any vertex of m has a normal.
func HasNormals(m *raster.Mesh) bool {
	return slices.ContainsFunc(m.Vertices, func(v raster.Vertex) bool { return v.Normal != mgl32.Vec3{} })
}

// creaseAngle returns the angle in radians above which an edge within the group stays sharp.
func (g SmoothingGroup) creaseAngle() float32 {
	switch {
	case !g.IsSet:
		return normals.DefaultCrease
	case g.ID == 0:
		return 0
	}
	// Only the rim of a two-sided sheet stays sharp, because its normals would cancel.
	return 170 * math.Pi / 180
}

// FinishSubmeshes merges the surfaces that are drawn identically, enables back-face culling for
// two-sided faces, and corrects windings that oppose the file's normals. Each surface must
// have an *asset.DiffuseMaterial. allocator owns the meshes.
func FinishSubmeshes(allocator *budget.Allocator, surfaces []*Surface) []*Surface {
	surfaces = separateTwoSidedFaces(allocator, mergeSurfaces(allocator, surfaces))
	for _, s := range surfaces {
		if s.Mesh.Primitive == raster.Triangles && s.Attributes&asset.HasNormal != 0 && s.Cull == raster.CullNone {
			meshops.MatchWindingToNormals(allocator.Budget, s.Mesh)
		}
	}
	return surfaces
}

// mergeSurfaces merges the surfaces that have the same material, primitive type and
// attributes, such as the smoothing groups of one material.
func mergeSurfaces(allocator *budget.Allocator, surfaces []*Surface) (merged []*Surface) {
	type mergeKey struct {
		material   asset.Material
		primitive  raster.Primitive
		attributes asset.Attributes
	}
	getKey := func(s *Surface) mergeKey { return mergeKey{s.Material, s.Mesh.Primitive, s.Attributes} }
	groups := map[mergeKey][]*Surface{}
	for _, s := range surfaces {
		key := getKey(s)
		if groups[key] == nil {
			merged = append(merged, s)
		}
		groups[key] = append(groups[key], s)
	}
	for _, first := range merged {
		others, meshes := groups[getKey(first)][1:], []*raster.Mesh{first.Mesh}
		for _, s := range others {
			meshes, first.Extent = append(meshes, s.Mesh), first.Extent.Union(s.Extent)
			for _, run := range s.partRuns {
				first.partRuns = allocator.Append(first.partRuns, run)
			}
			allocator.Free(s.partRuns)
		}
		if len(others) > 0 {
			first.Mesh = meshops.ConcatenateMeshes(allocator, meshes)
		}
	}
	return merged
}

// separateTwoSidedFaces moves faces that are back to back with another face to surfaces
// with back-face culling. They would otherwise z-fight.
func separateTwoSidedFaces(allocator *budget.Allocator, surfaces []*Surface) []*Surface {
	var candidates []*Surface
	var meshes []*raster.Mesh
	canSidesDiffer := false
	for _, s := range surfaces {
		if s.Mesh.Primitive == raster.Triangles {
			candidates, meshes = append(candidates, s), append(meshes, s.Mesh)
			material := s.Material.(*asset.DiffuseMaterial)
			isTextured := s.Attributes&asset.HasUV != 0 && (material.ColorMap != nil || material.OpacityMap != nil)
			canSidesDiffer = canSidesDiffer || s.Material != candidates[0].Material || s.Attributes&asset.HasColor != 0 || isTextured
		}
	}
	if !canSidesDiffer {
		return surfaces
	}
	scratch := allocator.NewAllocator()
	defer scratch.ReleaseAll()
	for i, isTwoSided := range meshops.FindTwoSidedFaces(scratch, meshes) {
		switch s := candidates[i]; {
		case !slices.Contains(isTwoSided, true):
		case !slices.Contains(isTwoSided, false):
			s.Cull = raster.CullBack
		default:
			culled, unculled := s.selectFaces(allocator, isTwoSided, true), s.selectFaces(allocator, isTwoSided, false)
			allocator.Free(s.Mesh.Indices)
			allocator.Free(s.partRuns)
			*s, culled.Cull = *unculled, raster.CullBack
			surfaces = append(surfaces, culled)
		}
	}
	return surfaces
}

// selectFaces returns a surface with the vertices of s, and the triangles whose flag equals value.
func (s *Surface) selectFaces(allocator *budget.Allocator, flags []bool, value bool) *Surface {
	faceCount := 0
	for _, flag := range flags {
		if flag == value {
			faceCount++
		}
	}
	allocator.Reserve(asset.SubmeshBytes)
	selected, indices := *s, allocator.Make[uint32](3 * faceCount)[:0]
	selected.partRuns = nil
	face := 0
	for _, run := range s.listPartRuns() {
		start := len(indices)
		for end := face + run.primitiveCount; face < end; face++ {
			if flags[face] == value {
				indices = append(indices, meshops.FindVertexIndex(s.Mesh, 3*face), meshops.FindVertexIndex(s.Mesh, 3*face+1), meshops.FindVertexIndex(s.Mesh, 3*face+2))
			}
		}
		if len(indices) > start {
			selected.partRuns = allocator.Append(selected.partRuns, partRun{run.part, (len(indices) - start) / 3})
		}
	}
	selected.Mesh = &raster.Mesh{Vertices: s.Mesh.Vertices, Indices: indices}
	selected.Extent = meshops.ComputeExtent(allocator.Budget, selected.Mesh)
	return &selected
}
