package threemf

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/internal/unsupported"
	"github.com/raster/raster/model/internal/scan/xmlread"
)

// unitLengths has the length of each unit, in meters.
var unitLengths = map[string]float64{
	"micron": 1e-6, "millimeter": 1e-3, "centimeter": 1e-2, "inch": 0.0254, "foot": 0.3048, "meter": 1,
}

var errSlices = errors.New("slices are not supported: an object that is stored as slices is drawn as its mesh, which may be only a placeholder")

// A modelPart is the resources of one XML document. Its maps are indexed by resource ID.
type modelPart struct {
	name     string
	unit     float64 // in meters
	isLegacy bool    // it has version 0.93
	objects  map[uint32]*object
	groups   map[uint32]*propertyGroup
	textures map[uint32]*texture
	items    []component // the build
}

// An object is a mesh, or a group of other objects.
type object struct {
	id   uint32
	name string
	part *modelPart
	// meshes are the triangles and the beam lattice.
	meshes []*mesh
	// unpainted replaces the mesh of the triangles if their paint is in another part.
	unpainted  *unpaintedMesh
	components []component
	isHidden   bool
	// warning, if not nil, applies if the object is drawn.
	warning error
}

// A component is an instance of an object in another object or in the build.
type component struct {
	partName  string // empty for the part that contains the component
	objectID  uint32
	transform mgl64.Mat4
	isHidden  bool
}

// A partReader reads the XML of a model part.
type partReader struct {
	*document
	xml  xmlReader
	part *modelPart
}

// loadPart returns a model part, which it reads on the first call.
func (d *document) loadPart(name string) (*modelPart, error) {
	key := normalizePartName(name)
	if part := d.parts[key]; part != nil {
		return part, nil
	}
	d.Scratch.Reserve(4 * recordBytes)
	part := &modelPart{
		name: name, unit: unitLengths["millimeter"],
		objects: map[uint32]*object{}, groups: map[uint32]*propertyGroup{}, textures: map[uint32]*texture{},
	}
	d.parts[key] = part
	return part, d.archive.readXML(name, func(xml xmlReader) { (&partReader{d, xml, part}).readModel() })
}

func (r *partReader) readModel() {
	if unit := r.xml.Value("unit"); unit != "" {
		r.part.unit = unitLengths[strings.ToLower(unit)]
		if r.part.unit == 0 {
			r.xml.Fail(fmt.Errorf("attribute unit: %.40q is not a unit", unit))
		}
	}
	r.part.isLegacy = r.xml.RootNamespace() == legacyNamespaceURI
	r.checkRequiredExtensions()
	for name := range r.xml.Children(coreNamespace) {
		switch string(name) {
		case "resources":
			r.readResources()
		case "build":
			r.part.items = r.appendComponents(r.part.items, "item")
		}
	}
}

// checkRequiredExtensions fails if the part requires an extension that is not supported.
func (r *partReader) checkRequiredExtensions() {
	for _, prefix := range r.xml.iterateWords("requiredextensions") {
		uri := r.xml.LookupPrefix(string(prefix))
		r.Budget.ChargeWork(int64(len(uri)))
		if uri != "" && classifyNamespace(uri)&^unsupportedNamespace == 0 {
			r.xml.Fail(unsupported.Errorf("the extension %.200q is required, and is not supported", uri))
		}
	}
}

func (r *partReader) readResources() {
	for name := range r.xml.Children(coreNamespace | materialNamespace) {
		switch string(name) {
		case "object":
			r.readObject()
		case "basematerials":
			r.readColors(materialGroup, "base", "displaycolor")
		case "colorgroup":
			r.readColors(colorGroup, "color", "color")
		case "compositematerials":
			r.readComposites()
		case "texture2d", "texture": // The second is the name in version 0.93.
			r.readTexture()
		case "texture2dgroup":
			r.readTextureGroup()
		case "multiproperties":
			r.readMultiproperties()
		case "color":
			r.readLegacyColor()
		case "material":
			r.readLegacyMaterial()
		}
	}
}

func (r *partReader) readObject() {
	o := &object{id: r.xml.getIndex("id"), name: r.xml.Value("name"), part: r.part}
	r.Scratch.Reserve(recordBytes + int64(len(o.name)))
	r.part.objects[o.id] = o
	if r.xml.ReadPrefixedValue(sliceNamespace, "slicestackid") != nil && string(r.xml.ReadPrefixedValue(sliceNamespace, "meshresolution")) != "fullres" {
		o.warning = errSlices
	}
	meshReader := newMeshReader(r, o)
	for name := range r.xml.Children(coreNamespace | unsupportedNamespace) {
		switch string(name) {
		case "mesh":
			meshReader.readMesh()
		case "components":
			o.components = r.appendComponents(o.components, "component")
		case "metadatagroup":
			o.isHidden = o.isHidden || readCuraIsNonPrinting(r.xml)
		case "booleanshape", "displacementmesh", "levelset":
			r.warnOnce(fmt.Errorf("%q elements are not supported, and are omitted", name))
		}
	}
}

// appendComponents appends the child elements that have the given name.
func (r *partReader) appendComponents(components []component, elementName string) []component {
	for range r.xml.iterateChildren(coreNamespace, elementName) {
		c := component{partName: r.xml.getPartName(productionNamespace), objectID: r.xml.getIndex("objectid"), transform: r.xml.getTransform()}
		for range r.xml.iterateChildren(coreNamespace, "metadatagroup") {
			c.isHidden = c.isHidden || readCuraIsNonPrinting(r.xml)
		}
		r.Scratch.Reserve(int64(len(c.partName)))
		components = r.Scratch.Append(components, c)
	}
	return components
}

// readCuraIsNonPrinting reads a metadata group, and reports whether it marks an object as one
// of Cura's non-printing meshes: a support blocker, an infill mesh or a cutting mesh.
func readCuraIsNonPrinting(xml xmlReader) (isNonPrinting bool) {
	for range xml.iterateChildren(xmlread.AnyNamespace, "metadata") {
		name := xml.Value("name")
		if prefix, localName, ok := strings.Cut(name, ":"); ok && (prefix == "cura" || classifyNamespace(xml.LookupPrefix(prefix)) == curaNamespace) {
			name = localName
		}
		if name == "anti_overhang_mesh" || name == "infill_mesh" || name == "cutting_mesh" {
			const maxValueLength = 64
			value := xml.ReadText(maxValueLength)
			isNonPrinting = isNonPrinting || value == "1" || strings.EqualFold(value, "true")
		}
	}
	return isNonPrinting
}
