package threemf

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/model/internal/budget"
)

// A meshReader reads the mesh element of an object.
type meshReader struct {
	*partReader
	object          *object
	defaultProperty propertyRef
	legacy          *legacyMesh // nil unless the part has version 0.93

	builder       *meshBuilder
	vertexCount   uint32 // in the file; paint adds more to the builder
	triangleCount uint32 // so far
	// volumes are the object's triangle ranges, and volumeIndex is the first that does not
	// end before the next triangle.
	volumes     []volume
	volumeIndex int
}

// A triangle is a triangle element.
type triangle struct {
	vertices [3]uint32
	face     face
	paint    paint
}

// An unpaintedMesh is the content of a mesh element. PrusaSlicer 3 stores paint by volume,
// and a mesh precedes the volumes that share it, so it is built later, once for each paint.
type unpaintedMesh struct {
	positions budget.List[mgl64.Vec3]
	triangles budget.List[triangle]
	built     map[*volumePaint]*mesh
}

// newMeshReader returns a reader for an object, whose element must be the current one.
func newMeshReader(r *partReader, o *object) *meshReader {
	m := &meshReader{partReader: r, object: o}
	m.defaultProperty = m.getProperty("pindex", noProperty)
	if r.part.isLegacy {
		m.legacy = &legacyMesh{
			materialID: r.xml.getOptionalIndex("materialid"), colorID: r.xml.getOptionalIndex("colorid"),
			textureLayers: map[*texture]*propertyGroup{},
		}
	}
	if r.root == nil { // Settings apply only to the root part.
		m.volumes = r.project.objects[o.id].triangleRanges
	}
	return m
}

// getProperty returns the single property of the current element.
func (m *meshReader) getProperty(indexAttribute string, parent propertyRef) propertyRef {
	return propertyRef{m.xml.getOptionalIndex("pid"), [3]uint32{m.xml.getOptionalIndex(indexAttribute), noIndex, noIndex}}.withDefault(parent)
}

func (m *meshReader) readMesh() {
	m.builder, m.vertexCount = newMeshBuilder(m.document, len(m.part.groups) > 0 || m.project.hasColors()), 0
	if m.root == nil && len(m.project.paints) > 0 && m.volumes == nil {
		m.Scratch.Reserve(recordBytes)
		m.object.unpainted = &unpaintedMesh{built: map[*volumePaint]*mesh{}}
	}
	var latticeMesh *mesh
	for name := range m.xml.Children(coreNamespace | beamLatticeNamespace) {
		switch string(name) {
		case "vertices":
			m.readVertices()
		case "triangles":
			m.readTriangles()
		case "texturevertices":
			if m.legacy != nil {
				m.readUVs(&m.legacy.uvs, "texturevertex")
			}
		case "beamlattice":
			latticeMesh = readLattice(m)
		}
	}
	if m.xml.Err() != nil {
		return
	}
	triangleMesh, err := m.builder.buildMesh()
	if err != nil {
		m.xml.Fail(err)
		return
	}
	// Where the two coincide, the triangles take precedence, so they are last.
	for _, built := range [...]*mesh{latticeMesh, triangleMesh} {
		if built != nil && len(built.surfaces) > 0 {
			m.object.meshes = m.Scratch.Append(m.object.meshes, built)
		}
	}
}

func (m *meshReader) readVertices() {
	for range m.xml.iterateChildren(coreNamespace, "vertex") {
		var position mgl64.Vec3
		axisMask := 0
		for _, a := range m.xml.Attributes {
			if len(a.Name) == 1 && a.Name[0]-'x' < 3 {
				position[a.Name[0]-'x'] = m.xml.parseNumber(a.Name, a.Value)
				axisMask |= 1 << (a.Name[0] - 'x')
			}
		}
		if axisMask != 0b111 {
			m.xml.Fail(fmt.Errorf("a vertex must have x, y and z: it has %d of them", bits.OnesCount(uint(axisMask))))
		}
		m.builder.addVertex(position[0], position[1], position[2])
		if unpainted := m.object.unpainted; unpainted != nil {
			unpainted.positions.Append(m.Scratch, position)
		}
	}
	m.vertexCount = uint32(m.builder.geometry.Positions.Len())
}

// checkVertexIndex reports whether a vertex exists, and otherwise stops the reader.
func (m *meshReader) checkVertexIndex(index uint32) bool {
	if index >= m.vertexCount {
		m.xml.Fail(fmt.Errorf("vertex %d is out of range: the mesh has %d", index, m.vertexCount))
	}
	return index < m.vertexCount
}

func (m *meshReader) readTriangles() {
	for range m.xml.iterateChildren(coreNamespace, "triangle") {
		t, property := triangle{vertices: [3]uint32{noIndex, noIndex, noIndex}}, noProperty
		for _, a := range m.xml.Attributes {
			switch string(a.Name) {
			case "v1", "v2", "v3":
				t.vertices[a.Name[1]-'1'] = m.xml.parseIndex(a.Name, a.Value)
			case "p1", "p2", "p3":
				property.indices[a.Name[1]-'1'] = m.xml.parseOptionalIndex(a.Name, a.Value)
			case "pid":
				property.groupID = m.xml.parseOptionalIndex(a.Name, a.Value)
			case "paint_color":
				t.paint.digits = a.Value
			case "mmu_segmentation":
				t.paint = paint{digits: a.Value, isPrusa: true}
			}
		}
		if digits := m.xml.ReadPrefixedValue(prusaNamespace, "mmu_segmentation"); len(digits) > 0 {
			t.paint = paint{digits: digits, isPrusa: true}
		}
		if maxIndex := max(t.vertices[0], t.vertices[1], t.vertices[2]); maxIndex == noIndex {
			m.xml.Fail(errors.New("a triangle must have v1, v2 and v3"))
		} else if m.checkVertexIndex(maxIndex) {
			m.addTriangle(&t, property)
		}
		m.triangleCount++
	}
}

// addTriangle completes the face of t, and adds it unless its volume is not printed.
func (m *meshReader) addTriangle(t *triangle, property propertyRef) {
	for m.volumeIndex < len(m.volumes) && m.volumes[m.volumeIndex].lastTriangle < m.triangleCount {
		m.volumeIndex++
	}
	if m.legacy != nil {
		t.face = m.legacy.resolveFace(m.partReader)
	} else if property.groupID != noIndex || m.defaultProperty.groupID != noIndex {
		property = property.withDefault(m.defaultProperty)
		t.face.applyProperties(m.document, m.part.groups[property.groupID], property.indices)
	}
	if m.volumeIndex < len(m.volumes) && m.volumes[m.volumeIndex].firstTriangle <= m.triangleCount {
		v := &m.volumes[m.volumeIndex]
		if v.kind != printedVolume {
			return
		}
		t.face.volumeIndex, t.face.filament = int32(m.volumeIndex+1), v.filament
	}
	if unpainted := m.object.unpainted; unpainted != nil {
		if len(t.paint.digits) > 0 {
			m.Scratch.Reserve(int64(len(t.paint.digits)) + 8)
		}
		unpainted.triangles.Append(m.Scratch, triangle{t.vertices, t.face, paint{bytes.Clone(t.paint.digits), t.paint.isPrusa}})
		return
	}
	addPaintedTriangle(m.builder, t)
}

// buildMesh returns the mesh with the paint of a volume, which may be nil.
func (u *unpaintedMesh) buildMesh(d *document, paints *volumePaint) (*mesh, error) {
	if built := u.built[paints]; built != nil {
		return built, nil
	}
	d.Budget.ChargeWork(int64(u.positions.Len() + u.triangles.Len()))
	builder := newMeshBuilder(d, true)
	for position := range u.positions.All {
		builder.addVertex(position.Elem())
	}
	for i := range u.triangles.Len() {
		d.Budget.CheckContextAt(i)
		t := *u.triangles.At(i)
		if paints != nil {
			if digits, ok := paints.digitsByTriangle[uint32(i)]; ok {
				t.paint = paint{digits: []byte(digits), isPrusa: true}
			}
		}
		addPaintedTriangle(builder, &t)
	}
	built, err := builder.buildMesh()
	u.built[paints] = built
	return built, err
}
