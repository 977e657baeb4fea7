package gltf

import (
	"errors"
	"fmt"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format/gltf/schema"
	"github.com/raster/raster/model/internal/meshops"
)

// A mesh is a converted mesh.
type mesh struct {
	submeshes []*asset.Submesh
	// jointCount is the minimum number of joints in a skin of the mesh.
	jointCount int
}

// A meshKey identifies a mesh. Joint influences are read only for a node that has a skin.
type meshKey struct {
	index   schema.Index
	hasSkin bool
}

// A geometryKey identifies the geometry of a primitive.
type geometryKey struct {
	vertices    *asset.Submesh
	indices     *indexList
	deformation *deformation
}

// A meshReader converts meshes when they are first used. It caches each array by the
// accessors that it derives from, so that primitives that share those share memory.
type meshReader struct {
	*source
	materials    *materialReader
	deformations *deformationReader
	draco        *dracoReader
	variantCount int

	meshes     map[meshKey]mesh
	vertices   map[vertexKey]*asset.Submesh
	indexLists map[indexKey]*indexList
	geometries map[geometryKey]*asset.Submesh
}

func newMeshReader(file *source, materials *materialReader, variantCount int) *meshReader {
	return &meshReader{
		source: file, materials: materials, deformations: newDeformationReader(file), draco: newDracoReader(file), variantCount: variantCount,
		meshes: map[meshKey]mesh{}, vertices: map[vertexKey]*asset.Submesh{},
		indexLists: map[indexKey]*indexList{}, geometries: map[geometryKey]*asset.Submesh{},
	}
}

// readMesh converts the mesh that key identifies, which is definition.
func (r *meshReader) readMesh(key meshKey, definition *schema.Mesh) (mesh, error) {
	result, ok := r.meshes[key]
	if ok {
		return result, nil
	}
	r.Scratch.Reserve(2 * mapEntryBytes)
	r.Retained.Reserve(budget.SizeOf[float32](cap(definition.Weights)))
	for i := range definition.Primitives {
		r.Budget.CheckContext()
		if err := r.addPrimitive(&result, &definition.Primitives[i], key.hasSkin); err != nil {
			label := key.index.String()
			if definition.Name != "" {
				label += fmt.Sprintf(" (%.100q)", definition.Name)
			}
			return mesh{}, fmt.Errorf("mesh %s, primitive %d: %w", label, i, err)
		}
	}
	r.meshes[key] = result
	return result, nil
}

// addPrimitive adds a primitive's submesh to m, unless it has nothing to draw.
func (r *meshReader) addPrimitive(m *mesh, primitive *schema.Primitive, hasSkin bool) error {
	if !primitive.Attributes.Find("POSITION").IsSet() {
		r.warnOnce(errors.New("a primitive that has no POSITION attribute is omitted"))
		return nil
	}
	primitive, err := r.draco.decompressPrimitive(primitive)
	if err != nil {
		return err
	}
	submesh, jointCount, err := r.readSubmesh(primitive, primitive.Material, hasSkin)
	if submesh == nil {
		return err
	}
	m.submeshes, m.jointCount = r.Retained.Append(m.submeshes, submesh), max(m.jointCount, jointCount)

	extensions := primitive.Extensions.OrZero()
	if extensions.Err != nil {
		r.warnOnce(fmt.Errorf("a primitive's extensions are ignored: %w", extensions.Err))
	}
	for _, mapping := range extensions.Value.Variants.Mappings {
		if err := r.addVariant(submesh, primitive, mapping, hasSkin); err != nil {
			r.warnOnce(fmt.Errorf("a material variant of a primitive is omitted: %w", err))
		}
	}
	return nil
}

func (r *meshReader) addVariant(submesh *asset.Submesh, primitive *schema.Primitive, mapping schema.VariantMapping, hasSkin bool) (err error) {
	variant := asset.Variant{Indices: r.Retained.Make[int](len(mapping.Variants))}
	for i, index := range mapping.Variants {
		if !index.IsBelow(r.variantCount) {
			return fmt.Errorf("variant %v is out of range: the file has %d", index, r.variantCount)
		}
		variant.Indices[i] = index.Int()
	}
	if variant.Submesh, _, err = r.readSubmesh(primitive, mapping.Material, hasSkin); err == nil {
		submesh.Variants = r.Retained.Append(submesh.Variants, variant)
	}
	return err
}

// readSubmesh returns a primitive with a material, or nil if it has too few vertices to
// draw. jointCount is the minimum number of joints in its skin.
func (r *meshReader) readSubmesh(primitive *schema.Primitive, materialIndex schema.Index, hasSkin bool) (submesh *asset.Submesh, jointCount int, err error) {
	material, err := r.materials.readMaterial(materialIndex)
	if err != nil {
		return nil, 0, err
	}
	var key geometryKey
	names := selectAttributes(primitive, material)
	if key.vertices, err = r.readVertices(primitive, &names); err != nil {
		return nil, 0, err
	}
	vertexCount := len(key.vertices.Mesh.Vertices)
	if key.deformation, err = r.deformations.readDeformation(primitive, &names, vertexCount, hasSkin); err != nil {
		return nil, 0, err
	}
	if key.indices, err = r.readIndices(primitive, vertexCount); key.indices == nil {
		return nil, 0, err
	}
	r.Retained.Reserve(asset.SubmeshBytes)
	if r.geometries[key] == nil {
		r.Scratch.Reserve(mapEntryBytes + budget.SizeOf[asset.Submesh](1))
		r.geometries[key] = r.newGeometry(key)
	}
	submesh = new(*r.geometries[key])
	submesh.Material = material.PBRMaterial
	if submesh.Mesh.Primitive == raster.Triangles && !material.DoubleSided {
		submesh.Cull = raster.CullBack
	}
	if key.deformation != nil {
		jointCount = key.deformation.jointCount
	}
	return submesh, jointCount, nil
}

// newGeometry returns a submesh without a material.
func (r *meshReader) newGeometry(key geometryKey) *asset.Submesh {
	selection, indices := vertexSelection{first: key.indices.firstVertex, end: key.indices.endVertex}, key.indices.indices
	// Each pose copies the vertices of a deformable submesh, so those must not be mostly unused.
	if key.deformation != nil && indices != nil && len(indices) < selection.end-selection.first {
		selection.indices, indices = key.indices.compactVertices(r.Retained)
	}
	geometry := &asset.Submesh{
		Mesh:         &raster.Mesh{Primitive: key.indices.primitive, Indices: indices, Vertices: selection.selectFrom(r.Retained, key.vertices.Mesh.Vertices)},
		Attributes:   key.vertices.Attributes,
		SecondUVs:    selection.selectFrom(r.Retained, key.vertices.SecondUVs),
		Tangents:     selection.selectFrom(r.Retained, key.vertices.Tangents),
		LinearColors: selection.selectFrom(r.Retained, key.vertices.LinearColors),
	}
	if source := key.deformation; source != nil {
		geometry.Deformation = &asset.Deformation{
			InfluenceSets: r.Retained.Make[[]asset.Influences](len(source.InfluenceSets)),
			Displacements: source.Displacements, SourceIndices: selection.selectFrom(r.Retained, source.SourceIndices),
		}
		for i, set := range source.InfluenceSets {
			geometry.Deformation.InfluenceSets[i] = selection.selectFrom(r.Retained, set)
		}
	}
	r.Budget.ChargeWork(int64(geometry.Mesh.Len())) // Many vertex arrays can share one index list.
	geometry.Extent = meshops.ComputeExtent(r.Budget, geometry.Mesh)
	return geometry
}

// A vertexSelection is the vertices of an accessor that one primitive uses: those at
// indices or, if that is nil, a range.
type vertexSelection struct {
	first, end int
	indices    []uint32
}

// selectFrom returns the selected elements of an array that is nil or has one for each vertex.
func (s vertexSelection) selectFrom[T any](allocator *budget.Allocator, values []T) []T {
	if values == nil {
		return nil
	}
	if s.indices == nil {
		return values[s.first:s.end:s.end]
	}
	selected := allocator.Make[T](len(s.indices))
	for i, index := range s.indices {
		allocator.CheckContextAt(i)
		selected[i] = values[index]
	}
	return selected
}
