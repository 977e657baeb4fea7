package threemf

import (
	"errors"
	"fmt"
	"image/color"
	"io"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshbuild"
)

// maxLayerCount is the maximum number of groups in a multiproperties element.
const maxLayerCount = 16

// fallbackColor replaces a color that is invalid.
var fallbackColor = color.NRGBA{204, 204, 204, 0xff}

var (
	errUndefinedProperty = errors.New("a color or texture that is not defined is omitted")
	errDisplayProperties = errors.New("display properties are not supported: metallic and translucent materials are drawn in their base colors")
)

// A groupKind is the type of the properties in a group.
type groupKind uint8

const (
	materialGroup groupKind = iota // a color for an entire triangle
	colorGroup                     // a color for each corner
	textureGroup                   // texture coordinates for each corner
	multiGroup                     // a property of each of several other groups
)

// A propertyGroup is a table of properties that triangles index.
type propertyGroup struct {
	kind                 groupKind
	length               int
	hasDisplayProperties bool

	colors  budget.List[color.NRGBA] // of a materialGroup or a colorGroup
	uvs     budget.List[mgl32.Vec2]  // of a textureGroup, with v up
	texture *texture                 // of a textureGroup; nil if it is not defined

	// A multiGroup has a row of indices for each property, with one column for each layer.
	// If it has no rows, each layer is indexed by the property's own index.
	layers  []layer
	indices budget.List[uint32]
}

// A layer is a group that is blended with the preceding ones.
type layer struct {
	group      *propertyGroup // nil if it is not defined
	multiplies bool
}

// A texture is a texture2d element.
type texture struct {
	asset.Texture
	hasBorder [2]bool // as in asset.Layer
}

// contains reports whether g is not nil, and defines the properties of three corners.
func (g *propertyGroup) contains(indices [3]uint32) bool {
	return g != nil && max(indices[0], indices[1], indices[2]) < uint32(g.length) && (g.kind != textureGroup || g.texture != nil)
}

// getLayerIndices converts indices into a multiGroup to indices into one of its layers.
func (g *propertyGroup) getLayerIndices(layerIndex int, indices [3]uint32) [3]uint32 {
	if g.indices.Len() > 0 {
		for corner, row := range indices {
			indices[corner] = *g.indices.At(int(row)*len(g.layers) + layerIndex)
		}
	}
	return indices
}

// hasBaseMaterial reports whether the first layer of a multiGroup is a material.
func (g *propertyGroup) hasBaseMaterial() bool {
	return len(g.layers) > 0 && g.layers[0].group != nil && g.layers[0].group.kind == materialGroup
}

// getBlendedLayers returns the layers of a multiGroup except its base material, and the
// index of the first of them.
func (g *propertyGroup) getBlendedLayers() (layers []layer, firstIndex int) {
	if g.hasBaseMaterial() {
		return g.layers[1:], 1
	}
	return g.layers, 0
}

func (g *propertyGroup) appendColor(allocator *budget.Allocator, c color.NRGBA) {
	if g.kind == materialGroup && c.A == 0 { // Programs that do not use alpha write zero.
		c.A = 0xff
	}
	g.colors.Append(allocator, c)
	g.length++
}

// addGroup adds a group to the part, with the ID of the current element.
func (r *partReader) addGroup(kind groupKind) *propertyGroup {
	r.Scratch.Reserve(recordBytes + budget.SizeOf[layer](maxLayerCount))
	g := &propertyGroup{kind: kind, hasDisplayProperties: r.xml.getExtensionValue(materialNamespace, "displaypropertiesid") != ""}
	r.part.groups[r.xml.getIndex("id")] = g
	return g
}

// readColors reads a group whose child elements have one color each.
func (r *partReader) readColors(kind groupKind, elementName, attribute string) {
	g := r.addGroup(kind)
	for range r.xml.iterateChildren(coreNamespace|materialNamespace, elementName) {
		g.appendColor(r.Scratch, r.getColor(attribute))
	}
}

// getColor returns the color in an attribute. An invalid one is a warning.
func (r *partReader) getColor(attribute string) color.NRGBA {
	c, ok := parseHexColor(r.xml.Value(attribute))
	if !ok {
		r.Warnings.AddOnce("color", fmt.Errorf("attribute %s: %.40q is not a color, and is replaced by light gray", attribute, r.xml.Value(attribute)))
		return fallbackColor
	}
	return c
}

// readComposites reads mixtures of base materials.
func (r *partReader) readComposites() {
	var colors []color.NRGBA
	base := r.part.groups[r.xml.getIndex("matid")]
	for _, word := range r.xml.iterateWords("matindices") {
		c := fallbackColor
		if i := r.xml.parseIndex([]byte("matindices"), word); base != nil && i < uint32(base.colors.Len()) {
			c = base.colors.Lookup(i)
		} else {
			r.warnOnce(errUndefinedProperty)
		}
		colors = r.Scratch.Append(colors, c)
	}
	g, weights := r.addGroup(materialGroup), r.Scratch.Make[float64](len(colors))
	for range r.xml.iterateChildren(coreNamespace|materialNamespace, "composite") {
		r.Budget.ChargeWork(int64(len(colors)))
		clear(weights)
		for i, word := range r.xml.iterateWords("values") {
			if i < len(weights) {
				weights[i] = r.xml.parseNumber([]byte("values"), word)
			}
		}
		g.appendColor(r.Scratch, mixColors(colors, weights))
	}
}

// mixColors returns the weighted mean of colors. Weights are clamped to the range 0 to 1, and
// are treated as equal if all are zero.
func mixColors(colors []color.NRGBA, weights []float64) color.NRGBA {
	if len(colors) == 0 {
		return fallbackColor
	}
	var sums [4]float64
	var totalWeight float64
	for i, c := range colors {
		const minWeight = 1e-9
		weight := float64(meshbuild.NormalizeChannel(float32(weights[i]), 1, 0)) + minWeight
		for channel, value := range [...]uint8{c.R, c.G, c.B, c.A} {
			sums[channel] += float64(weight * float64(value))
		}
		totalWeight += weight
	}
	getMean := func(channel int) uint8 { return uint8(sums[channel]/totalWeight + 0.5) }
	return color.NRGBA{getMean(0), getMean(1), getMean(2), getMean(3)}
}

func (r *partReader) readTexture() {
	name := r.xml.getPartName(materialNamespace)
	r.Scratch.Reserve(recordBytes + 2*int64(len(name)))
	key, archive := normalizePartName(name), r.archive
	if r.images[key] == nil {
		r.images[key] = &asset.Image{Name: name, Embedded: true, Open: func() (io.ReadCloser, error) { return archive.openPart(name) }}
	}
	t := &texture{Image: r.images[key], Sampler: asset.Sampler{Magnification: asset.FilterLinear}}
	for axis, attribute := range [...]string{"tilestyleu", "tilestylev"} {
		switch r.xml.Value(attribute) {
		case "mirror":
			t.Sampler.Wrap[axis] = raster.Mirror
		case "clamp":
			t.Sampler.Wrap[axis] = raster.Clamp
		case "none":
			t.Sampler.Wrap[axis], t.hasBorder[axis] = raster.Clamp, true
		}
	}
	if r.xml.Value("filter") == "nearest" {
		t.Sampler.Magnification = asset.FilterNearest
	}
	r.part.textures[r.xml.getIndex("id")] = t
}

func (r *partReader) readTextureGroup() {
	g := r.addGroup(textureGroup)
	g.texture = r.part.textures[r.xml.getIndex("texid")]
	r.readUVs(&g.uvs, "tex2coord")
	g.length = g.uvs.Len()
}

// readUVs appends the texture coordinates of the child elements that have the given name.
func (r *partReader) readUVs(uvs *budget.List[mgl32.Vec2], elementName string) {
	for range r.xml.iterateChildren(coreNamespace|materialNamespace, elementName) {
		uv := uvs.AppendZero(r.Scratch)
		for _, a := range r.xml.Attributes {
			if len(a.Name) == 1 && a.Name[0]-'u' < 2 {
				uv[a.Name[0]-'u'] = float32(r.xml.parseNumber(a.Name, a.Value))
			}
		}
	}
}

func (r *partReader) readMultiproperties() {
	var layers []layer
	for i, word := range r.xml.iterateWords("pids") {
		if i == maxLayerCount {
			r.xml.Fail(fmt.Errorf("attribute pids has more than %d layers", maxLayerCount))
			return
		}
		group := r.part.groups[r.xml.parseIndex([]byte("pids"), word)]
		if group != nil && group.kind == multiGroup { // The specification forbids nesting.
			group = nil
		}
		layers = append(layers, layer{group: group})
	}
	for i, word := range r.xml.iterateWords("blendmethods") {
		if i+1 < len(layers) { // The first layer has no blend method.
			layers[i+1].multiplies = string(word) == "multiply"
		}
	}
	g := r.addGroup(multiGroup)
	g.layers = layers
	for range r.xml.iterateChildren(coreNamespace|materialNamespace, "multi") {
		rowStart := g.indices.Len()
		for range layers {
			g.indices.AppendZero(r.Scratch)
		}
		for i, word := range r.xml.iterateWords("pindices") {
			if i < len(layers) {
				*g.indices.At(rowStart + i) = r.xml.parseIndex([]byte("pindices"), word)
			}
		}
		g.length++
	}
}
