package threemf

import (
	"image/color"

	"github.com/go-gl/mathgl/mgl32"
)

// A style is the state that all triangles of a surface have in common.
type style struct {
	// volumeIndex is the index of the triangle range in the object's settings, plus 1. It is
	// zero outside all ranges.
	volumeIndex     int32
	filament        filament    // zero selects the object's
	hasVertexColors bool        // face.colors is set
	color           color.NRGBA // of the base material; zero selects the filament's
	texture         *texture    // if not nil, face.uvs is set
	// layers is nil, or a multiGroup. If it is not nil, face.properties is set.
	layers *propertyGroup
}

// A face is the appearance of one triangle.
type face struct {
	style
	colors     [3]color.NRGBA
	uvs        [3]mgl32.Vec2
	properties [3]uint32 // indices into layers
}

// A propertyRef is the properties of the three corners of a triangle. Any field may be noIndex.
type propertyRef struct {
	groupID uint32
	indices [3]uint32
}

// noProperty is the propertyRef of an element that has none of the attributes.
var noProperty = propertyRef{noIndex, [3]uint32{noIndex, noIndex, noIndex}}

// withDefault returns p, with its missing values taken from the default property of the
// enclosing element.
func (p propertyRef) withDefault(parent propertyRef) propertyRef {
	switch {
	case p.indices[0] == noIndex && parent.groupID != noIndex: // The group ID alone overrides nothing.
		return parent
	case p.groupID == noIndex:
		p.groupID = parent.groupID
	case p.indices[0] == noIndex:
		p.indices[0] = 0
	}
	if p.indices[1] == noIndex || p.indices[2] == noIndex {
		p.indices[1], p.indices[2] = p.indices[0], p.indices[0]
	}
	return p
}

// applyProperties sets the properties of three corners. If they are not defined, it adds a
// warning to d. group may be nil.
func (f *face) applyProperties(d *document, group *propertyGroup, indices [3]uint32) {
	if !group.contains(indices) {
		d.warnOnce(errUndefinedProperty)
		return
	}
	if group.hasDisplayProperties {
		d.warnOnce(errDisplayProperties)
	}
	switch group.kind {
	case materialGroup: // Materials are never interpolated.
		f.color = group.colors.Lookup(indices[0])
	case colorGroup:
		f.hasVertexColors = true
		for corner, index := range indices {
			f.colors[corner] = makeOpaque(group.colors.Lookup(index)) // Only a blended layer has alpha.
		}
	case textureGroup:
		f.texture = group.texture
		for corner, index := range indices {
			f.uvs[corner] = group.uvs.Lookup(index)
		}
	case multiGroup:
		f.applyLayers(d, group, indices)
	}
}

// applyLayers applies the properties of a multiGroup. If one of its layers is not defined,
// only the first is applied.
func (f *face) applyLayers(d *document, group *propertyGroup, indices [3]uint32) {
	layers, firstIndex := group.getBlendedLayers()
	needsBlending := len(group.layers) > 1 || f.color != color.NRGBA{}
	for i, layer := range layers {
		if !layer.group.contains(group.getLayerIndices(firstIndex+i, indices)) {
			d.warnOnce(errUndefinedProperty)
			needsBlending = false
		}
	}
	if len(group.layers) > 0 && (firstIndex > 0 || !needsBlending) {
		f.applyProperties(d, group.layers[0].group, group.getLayerIndices(0, indices))
	}
	if needsBlending && len(layers) > 0 {
		f.layers, f.properties = group, indices
	}
}
