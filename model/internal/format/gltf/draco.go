package gltf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/raster/raster/model/internal/format/gltf/accessor"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

const dracoExtension = "KHR_draco_mesh_compression"

// A dracoReader decodes the Draco streams of primitives, once for each buffer view.
type dracoReader struct {
	*source
	isRequired bool
	meshes     map[schema.Index]*accessor.DracoMesh // by buffer view
}

func newDracoReader(file *source) *dracoReader {
	return &dracoReader{
		source: file, isRequired: slices.Contains(file.document.ExtensionsRequired, dracoExtension),
		meshes: map[schema.Index]*accessor.DracoMesh{},
	}
}

// decompressPrimitive returns a copy of primitive whose accessor indices refer to the
// arrays of its Draco stream. It returns primitive if that has uncompressed data.
func (r *dracoReader) decompressPrimitive(primitive *schema.Primitive) (*schema.Primitive, error) {
	extensions := primitive.Extensions.OrZero()
	compression := extensions.Value.Draco.Value
	switch {
	case extensions.Err != nil && r.isRequired && !r.hasViewData(primitive.Attributes.Find("POSITION")):
		return nil, extensions.Err
	case compression == nil, !r.isRequired && r.hasFallback(primitive, compression):
		return primitive, nil
	}
	mesh := r.meshes[compression.BufferView]
	if mesh == nil {
		var err error
		if mesh, err = r.store.DecodeDraco(compression.BufferView); err != nil {
			return nil, fmt.Errorf("%s: %w", dracoExtension, err)
		}
		r.Scratch.Reserve(4 * mapEntryBytes)
		r.meshes[compression.BufferView] = mesh
	}

	result := *primitive
	result.Attributes = r.Scratch.Make[schema.Attribute](len(primitive.Attributes))[:0]
	for _, attribute := range primitive.Attributes {
		// Application-specific attributes start with an underscore, and are never read.
		if uniqueID := compression.Attributes.Find(attribute.Name); uniqueID.IsSet() && attribute.Accessor.IsSet() && !strings.HasPrefix(attribute.Name, "_") {
			var err error
			if attribute.Accessor, err = mesh.BindAttribute(uniqueID, attribute.Accessor); err != nil {
				return nil, fmt.Errorf("attribute %.100q: %w", attribute.Name, err)
			}
		}
		result.Attributes = append(result.Attributes, attribute)
	}
	result.Indices = mesh.Indices
	switch mode := schema.ValueOr(primitive.Mode, schema.Triangles); {
	case mode == schema.TriangleStrip: // A stream always decodes to a list of triangles.
		result.Mode = new(schema.Triangles)
	case mode == schema.Points && !mesh.HasFaces:
		result.Indices = schema.Index{}
	}
	return &result, nil
}

// hasFallback reports whether every compressed array of a primitive also has uncompressed
// data. That data is preferred, because it has not been quantized.
func (r *dracoReader) hasFallback(primitive *schema.Primitive, compression *schema.DracoCompression) bool {
	isMissing := func(index schema.Index) bool { return index.IsSet() && !r.hasViewData(index) }
	return !isMissing(primitive.Indices) && !isMissing(primitive.Attributes.Find("POSITION")) &&
		!slices.ContainsFunc(compression.Attributes, func(a schema.Attribute) bool { return isMissing(primitive.Attributes.Find(a.Name)) })
}

// hasViewData reports whether an accessor has a buffer view that can be loaded.
func (r *dracoReader) hasViewData(index schema.Index) bool {
	r.Budget.CheckContext()
	if !index.IsBelow(len(r.document.Accessors)) {
		return false
	}
	_, err := r.store.LoadView(r.document.Accessors[index.Int()].BufferView)
	return err == nil
}
