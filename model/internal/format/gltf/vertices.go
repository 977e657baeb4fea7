package gltf

import (
	"strconv"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/format/gltf/accessor"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

// attributeNames has the glTF name of each attribute that is read, and "" for the others.
type attributeNames [asset.VertexAttributeCount]string

// A vertexKey is the accessor of each attribute.
type vertexKey [asset.VertexAttributeCount]schema.Index

// selectAttributes returns the attributes of a primitive that its material uses.
func selectAttributes(primitive *schema.Primitive, m material) attributeNames {
	names := attributeNames{asset.Position: "POSITION", asset.Normal: "NORMAL", asset.LinearColor: "COLOR_0"}
	needsTangents := m.Maps[asset.NormalMap] != nil || m.Maps[asset.ClearcoatNormalMap] != nil || m.IsAnisotropic()
	if needsTangents && primitive.Attributes.Find("NORMAL").IsSet() {
		names[asset.Tangent] = "TANGENT"
	}
	for i, set := range m.uvSets {
		names[int(asset.UV)+i] = "TEXCOORD_" + strconv.FormatInt(int64(set), 10)
	}
	for i, name := range names {
		if !primitive.Attributes.Find(name).IsSet() {
			names[i] = ""
		}
	}
	return names
}

// readVertices returns all elements of a primitive's attributes, as a submesh that has
// only vertex data.
func (r *meshReader) readVertices(primitive *schema.Primitive, names *attributeNames) (*asset.Submesh, error) {
	var key vertexKey
	for attribute, name := range names {
		if name != "" {
			key[attribute] = primitive.Attributes.Find(name)
		}
	}
	if cached := r.vertices[key]; cached != nil {
		return cached, nil
	}
	var arrays [asset.VertexAttributeCount]*accessor.Array
	vertexCount := 0
	for attribute, index := range key {
		if !index.IsSet() {
			continue
		}
		var err error
		if arrays[attribute], err = r.store.LoadArray(index, vertexCount); err != nil {
			return nil, err
		}
		if vertexCount = arrays[asset.Position].Len; vertexCount > asset.MaxElements {
			return nil, asset.ErrTooManyElements
		}
	}
	const cacheEntryBytes = 512
	r.Scratch.Reserve(cacheEntryBytes)
	vertices := &asset.Submesh{Mesh: &raster.Mesh{Vertices: r.Retained.Make[raster.Vertex](vertexCount)}}
	for attribute, array := range arrays {
		if array != nil {
			r.addAttribute(vertices, asset.VertexAttribute(attribute), array)
		}
	}
	r.vertices[key] = vertices
	return vertices, nil
}

func (r *meshReader) addAttribute(vertices *asset.Submesh, attribute asset.VertexAttribute, array *accessor.Array) {
	vertexCount := len(vertices.Mesh.Vertices)
	switch attribute {
	case asset.Normal:
		vertices.Attributes |= asset.HasNormal
	case asset.UV:
		vertices.Attributes |= asset.HasUV
	case asset.SecondUV:
		vertices.SecondUVs = r.Retained.Make[mgl32.Vec2](vertexCount)
	case asset.Tangent:
		vertices.Tangents = r.Retained.Make[mgl32.Vec4](vertexCount)
	case asset.LinearColor:
		array = array.Normalized() // Some exporters omit the accessor's flag.
		vertices.LinearColors = r.Retained.Make[mgl32.Vec4](vertexCount)
		for i := range vertices.LinearColors {
			r.Budget.CheckContextAt(i)
			vertices.LinearColors[i][3] = 1
		}
	}
	for i := range vertexCount {
		r.Budget.CheckContextAt(i)
		components := vertices.AttributeAt(attribute, i)
		array.ReadElement(i, components)
		if attribute != asset.Position {
			attribute.Sanitize(components)
		}
	}
}
