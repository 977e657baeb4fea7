package textures

import (
	"image"
	"slices"
	"weak"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/imageio/texels"
	"github.com/raster/raster/model/internal/meshops"
)

// A mapping is a mesh and its texture coordinates.
type mapping struct {
	mesh *raster.Mesh
	uv   func(vertex uint32) mgl32.Vec2 // nil selects Vertex.UV
}

func (m mapping) readUV(vertex uint32) mgl32.Vec2 {
	if m.uv == nil {
		return m.mesh.Vertices[vertex].UV
	}
	return m.uv(vertex)
}

// findTiledAxes reports, for u and for v, whether the mesh has coordinates outside the image.
func (m mapping) findTiledAxes(b *budget.Budget) (isTiled [2]bool) {
	// A mesh that shares its vertices with others may have fewer indices than vertices.
	indices, count := m.mesh.Indices, len(m.mesh.Vertices)
	useIndices := indices != nil && len(indices) < count
	if useIndices {
		count = len(indices)
	}
	for i := 0; i < count && isTiled != [2]bool{true, true}; i++ {
		b.CheckContextAt(i)
		vertex := uint32(i)
		if useIndices {
			vertex = indices[i]
		}
		uv := m.readUV(vertex)
		isTiled = [2]bool{isTiled[0] || asset.IsOutsideImage(uv[0]), isTiled[1] || asset.IsOutsideImage(uv[1])}
	}
	return isTiled
}

// transpose returns m with u and v exchanged.
func (m mapping) transpose() mapping {
	return mapping{m.mesh, func(vertex uint32) mgl32.Vec2 {
		uv := m.readUV(vertex)
		return mgl32.Vec2{uv[1], uv[0]}
	}}
}

// isSameAs reports whether m is known to have the coordinates of other.
func (m mapping) isSameAs(other mapping) bool {
	return m.mesh == other.mesh && m.uv == nil && other.uv == nil
}

// A maskCache has the last result of findUsedTexels, because the maps of a material usually
// have the same size and mappings. It does not keep the mask alive, and so reserves no memory.
type maskCache struct {
	mappings []mapping
	size     image.Point
	hasMask  bool
	mask     weak.Pointer[texels.Mask]
}

// findUsedTexels returns the texels that the mappings sample in an image of the given size.
// It returns nil if those may be all texels, or if the mask would exceed the budget. The mask of a
// narrow image is transposed, as the image will be. The caller must not modify it.
func (c *maskCache) findUsedTexels(scratch *budget.Allocator, mappings []mapping, size image.Point) *texels.Mask {
	if scratch.Check(texels.MaskBytes(size)) != nil {
		return nil
	}
	scratch.Reserve(texels.MaskBytes(size))
	used := c.mask.Value()
	if size != c.size || c.hasMask && used == nil || !slices.EqualFunc(mappings, c.mappings, mapping.isSameAs) {
		used = rasterizeMappings(scratch.Budget, mappings, size)
		*c = maskCache{mappings, size, used != nil, weak.Make(used)}
	}
	return used
}

func rasterizeMappings(b *budget.Budget, mappings []mapping, size image.Point) *texels.Mask {
	isNarrow := texels.IsNarrow(size)
	if isNarrow {
		size = texels.TransposeSize(size)
	}
	used := texels.NewMask(size)
	for _, m := range mappings {
		if isNarrow {
			m = m.transpose()
		}
		if !m.addToMask(b, used) {
			return nil
		}
	}
	if !used.IsPartial() {
		return nil
	}
	return used
}

// addToMask adds the texels that m samples to a mask. It returns false if the texture is
// tiled, or if the mask was abandoned.
func (m mapping) addToMask(b *budget.Budget, used *texels.Mask) bool {
	cornerCount := meshops.CountCorners(m.mesh.Primitive)
	for i := range m.mesh.Len() {
		if i%8 == 0 { // One triangle can cover the whole mask.
			b.CheckContext()
		}
		var uvs [3]mgl32.Vec2
		for k := range uvs {
			// A line or a point repeats its last vertex.
			uvs[k] = m.readUV(meshops.FindVertexIndex(m.mesh, i*cornerCount+min(k, cornerCount-1)))
			if asset.IsOutsideImage(uvs[k][0]) || asset.IsOutsideImage(uvs[k][1]) {
				return false
			}
		}
		if !used.AddTriangle(uvs[0], uvs[1], uvs[2]) {
			return false
		}
	}
	return true
}
