// Package animation samples an asset's clips, and applies morph targets and skins to its
// submeshes. No function modifies its asset, so all are safe for concurrent use with
// separate allocators. Results have the same bits on every architecture.
package animation

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshops"
)

// Deform applies morph targets and then a skin. It returns s itself if neither moves it,
// and otherwise a copy with new vertices and a new Extent, which shares the other arrays.
//
// A target beyond the end of morphWeights has weight zero. jointMatrices map the mesh's
// space to the scene's for each joint of the node's Skin, and are nil without one. The
// result is in scene space if they are not nil and s.Deformation.IsSkinned().
func Deform(allocator *budget.Allocator, s *asset.Submesh, morphWeights []float32, jointMatrices []mgl64.Mat4) *asset.Submesh {
	if s.Deformation == nil {
		return s
	}
	isSkinned := jointMatrices != nil && s.Deformation.IsSkinned()
	var isMorphed [asset.VertexAttributeCount]bool
	// All work is charged first, so that a file that requires too much fails immediately.
	stepCount := int64(len(s.Deformation.Displacements))
	for i := range s.Deformation.Displacements {
		if displacement := &s.Deformation.Displacements[i]; findWeight(displacement, morphWeights) != 0 {
			isMorphed[displacement.Attribute] = true
			stepCount += int64(min(len(s.Mesh.Vertices), len(displacement.Offsets)/displacement.ComponentCount))
		}
	}
	allocator.ChargeWork(stepCount)
	if !isSkinned && !slices.Contains(isMorphed[:], true) {
		return s
	}

	allocator.Reserve(budget.SizeOf[asset.Submesh](1) + budget.SizeOf[raster.Mesh](1))
	deformed := new(*s)
	deformed.Mesh = &raster.Mesh{Primitive: s.Mesh.Primitive, Indices: s.Mesh.Indices, Vertices: cloneArray(allocator, s.Mesh.Vertices)}
	if isSkinned || isMorphed[asset.Tangent] {
		deformed.Tangents = cloneArray(allocator, s.Tangents)
	}
	if isMorphed[asset.LinearColor] {
		deformed.LinearColors = cloneArray(allocator, s.LinearColors)
	}
	if isMorphed[asset.SecondUV] {
		deformed.SecondUVs = cloneArray(allocator, s.SecondUVs)
	}
	applyMorphTargets(allocator.Budget, deformed, morphWeights, &isMorphed)
	if isSkinned {
		applySkin(allocator, deformed, jointMatrices)
	} else {
		deformed.Extent = meshops.ComputeExtent(allocator.Budget, deformed.Mesh)
	}
	return deformed
}

func cloneArray[T any](allocator *budget.Allocator, values []T) []T {
	allocator.Reserve(budget.SizeOf[T](len(values)))
	return slices.Clone(values)
}

func findWeight(displacement *asset.Displacement, morphWeights []float32) float32 {
	if displacement.Target < len(morphWeights) {
		return morphWeights[displacement.Target]
	}
	return 0
}

// applyMorphTargets modifies the attributes of s for which isMorphed is set.
func applyMorphTargets(b *budget.Budget, s *asset.Submesh, morphWeights []float32, isMorphed *[asset.VertexAttributeCount]bool) {
	for i := range s.Deformation.Displacements {
		displacement := &s.Deformation.Displacements[i]
		if weight := findWeight(displacement, morphWeights); weight != 0 {
			addDisplacement(b, s, displacement, weight)
		}
	}
	for attribute := range asset.VertexAttributeCount {
		if attribute == asset.Position || !isMorphed[attribute] {
			continue
		}
		for i := range s.Mesh.Vertices {
			b.CheckContextAt(i)
			attribute.Sanitize(s.AttributeAt(attribute, i))
		}
	}
}

// addDisplacement takes time in proportion to the vertices of s or, if those are fewer, to
// the sparse offsets.
func addDisplacement(b *budget.Budget, s *asset.Submesh, displacement *asset.Displacement, weight float32) {
	addOffset := func(vertexIndex, offsetIndex int) {
		components := s.AttributeAt(displacement.Attribute, vertexIndex)
		offset := displacement.Offsets[offsetIndex*displacement.ComponentCount:]
		for k := range min(len(components), displacement.ComponentCount) {
			components[k] += float32(weight * offset[k])
		}
	}
	sourceIndices, sparseIndices := s.Deformation.SourceIndices, displacement.SparseIndices
	if sparseIndices != nil && len(sparseIndices) < len(sourceIndices) {
		for offsetIndex, sourceIndex := range sparseIndices {
			b.CheckContextAt(offsetIndex)
			if vertexIndex, found := slices.BinarySearch(sourceIndices, sourceIndex); found {
				addOffset(vertexIndex, offsetIndex)
			}
		}
		return
	}
	for vertexIndex, sourceIndex := range sourceIndices {
		b.CheckContextAt(vertexIndex)
		if sparseIndices == nil {
			addOffset(vertexIndex, int(sourceIndex))
		} else if offsetIndex, found := slices.BinarySearch(sparseIndices, sourceIndex); found {
			addOffset(vertexIndex, offsetIndex)
		}
	}
}
