package threemf

import (
	"bytes"
	"image/color"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/model/internal/budget"
)

// Version 0.93 has no property groups. Each color is a resource whose value is #RRGGBB or
// tex(ID), and each material is a resource that refers to a color. They are stored as groups
// with at most one element. Texture coordinates belong to the mesh.

func (r *partReader) readLegacyColor() {
	if !r.part.isLegacy {
		return
	}
	if id, isTexture := strings.CutPrefix(strings.TrimSpace(r.xml.Value("value")), "tex("); isTexture {
		r.addGroup(textureGroup).texture = r.part.textures[r.xml.parseIndex([]byte("value"), []byte(strings.TrimSuffix(id, ")")))]
		return
	}
	r.addGroup(materialGroup).appendColor(r.Scratch, r.getColor("value"))
}

func (r *partReader) readLegacyMaterial() {
	if r.part.isLegacy {
		r.Scratch.Reserve(recordBytes)
		r.part.groups[r.xml.getIndex("id")] = r.part.groups[r.xml.getOptionalIndex("colorid")]
	}
}

// A legacyMesh is the state of reading a mesh of version 0.93.
type legacyMesh struct {
	materialID, colorID uint32 // of the object
	uvs                 budget.List[mgl32.Vec2]
	// textureLayers has a multiGroup for each texture, whose only layer is that texture with uvs.
	textureLayers map[*texture]*propertyGroup
}

// resolveFace returns the appearance of the current triangle element. Its color is blended
// over its material.
func (l *legacyMesh) resolveFace(r *partReader) (f face) {
	getGroup := func(id uint32) *propertyGroup {
		group, isDefined := r.part.groups[id]
		if !isDefined && id != noIndex {
			r.warnOnce(errUndefinedProperty)
		}
		return group
	}
	materialID, colorIDs := l.materialID, [3]uint32{l.colorID, l.colorID, l.colorID}
	if id := r.xml.getOptionalIndex("materialid"); id != noIndex {
		materialID, colorIDs = id, [3]uint32{noIndex, noIndex, noIndex}
	}
	if text := []byte(r.xml.Value("colorid")); len(text) > 0 { // It has one ID, or one for each corner.
		words := bytes.SplitN(text, []byte(","), len(colorIDs))
		for corner := range colorIDs {
			colorIDs[corner] = r.xml.parseOptionalIndex([]byte("colorid"), words[min(corner, len(words)-1)])
		}
	}
	group := getGroup(materialID)
	if group != nil {
		f.color = group.colors.Lookup(0)
	}
	if colorIDs[0] != noIndex {
		group = getGroup(colorIDs[0])
	}
	switch {
	case group == nil:
	case group.kind == textureGroup:
		indices := [3]uint32{r.xml.getOptionalIndex("cv1"), r.xml.getOptionalIndex("cv2"), r.xml.getOptionalIndex("cv3")}
		f.applyProperties(r.document, l.getTextureLayer(r.Scratch, group.texture), indices)
	case colorIDs[0] != noIndex:
		f = face{hasVertexColors: true}
		for corner, id := range colorIDs {
			f.colors[corner] = fallbackColor
			if group := getGroup(id); group != nil && group.colors.Len() > 0 {
				f.colors[corner] = makeOpaque(group.colors.Lookup(0))
			}
		}
	}
	return f
}

func (l *legacyMesh) getTextureLayer(allocator *budget.Allocator, t *texture) *propertyGroup {
	if l.textureLayers[t] == nil {
		allocator.Reserve(2 * recordBytes)
		group := &propertyGroup{kind: textureGroup, length: l.uvs.Len(), uvs: l.uvs, texture: t}
		l.textureLayers[t] = &propertyGroup{kind: multiGroup, length: group.length, layers: []layer{{group: group}}}
	}
	return l.textureLayers[t]
}

func makeOpaque(c color.NRGBA) color.NRGBA {
	c.A = 0xff
	return c
}
