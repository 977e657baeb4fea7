package threemf

import (
	"errors"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/budget"
)

var (
	errLatticeClipping = errors.New("the clipping of a beam lattice is not supported: the entire lattice is drawn")
	errLatticeRadius   = errors.New("beams and balls whose radius is not a positive number are omitted")
)

// A lattice is beams and spheres at the vertices of a mesh.
type lattice struct {
	beams budget.List[beam]
	// spheres has the largest ball or spherical cap at each vertex.
	spheres     []sphere
	sphereCount int // with a positive radius
}

// A beam is a conical frustum.
type beam struct {
	ends    [2]beamEnd
	groupID uint32
}

type beamEnd struct {
	vertex        uint32
	propertyIndex uint32
	radius        float64
	cap           capMode
}

type sphere struct {
	radius   float64
	property propertyRef
}

// A capMode is the shape that closes the end of a beam.
type capMode uint8

const (
	sphereCap capMode = iota
	hemisphereCap
	buttCap
)

// A latticeReader reads a beamlattice element.
type latticeReader struct {
	*meshReader
	lattice
	allocator *budget.Allocator

	// These are the attributes of the element.
	property                      propertyRef
	radius, ballRadius, minLength float64
	cap                           capMode
	ballMode                      string

	// balls is indexed by vertex. It has the balls that mode "all" implies, or that are listed.
	balls []sphere
}

// readLattice reads a beamlattice element and returns its mesh, or nil after an error.
func readLattice(m *meshReader) *mesh {
	r := &latticeReader{
		meshReader: m, allocator: m.Budget.NewAllocator(), property: m.getProperty("pindex", m.defaultProperty),
		radius: m.xml.getNumber("radius", 0), minLength: m.xml.getNumber("minlength", 0),
		ballMode: m.xml.getExtensionValue(beamLatticeNamespace, "ballmode"),
	}
	defer r.allocator.ReleaseAll()
	r.cap = r.getCapMode("cap", sphereCap)
	if text := m.xml.getExtensionValue(beamLatticeNamespace, "ballradius"); text != "" {
		r.ballRadius = m.xml.parseNumber([]byte("ballradius"), []byte(text))
	}
	// The attribute was named "clipping" before version 1.0 of the extension.
	for _, attribute := range [...]string{"clippingmode", "clipping"} {
		if mode := m.xml.Value(attribute); mode != "" && mode != "none" {
			m.object.warning = errLatticeClipping
		}
	}
	m.Budget.ChargeWork(int64(m.vertexCount))
	r.spheres, r.balls = r.allocator.Make[sphere](int(m.vertexCount)), r.allocator.Make[sphere](int(m.vertexCount))
	for name := range m.xml.Children(coreNamespace | beamLatticeNamespace) {
		switch string(name) {
		case "beams":
			for range m.xml.iterateChildren(coreNamespace|beamLatticeNamespace, "beam") {
				r.readBeam()
			}
		case "balls":
			for range m.xml.iterateChildren(coreNamespace|beamLatticeNamespace, "ball") {
				r.readBall()
			}
		}
	}
	if m.xml.Err() != nil {
		return nil
	}
	for vertex, ball := range r.balls {
		m.Budget.CheckContextAt(vertex)
		if ball.radius > r.spheres[vertex].radius { // A cap of the same radius takes precedence.
			r.spheres[vertex] = ball
		}
		if r.spheres[vertex].radius > 0 {
			r.sphereCount++
		}
	}
	built, err := tessellateLattice(m.document, m.part, &r.lattice, r.getPosition)
	if err != nil {
		m.xml.Fail(err)
	}
	return built
}

func (r *latticeReader) getPosition(vertex uint32) mgl64.Vec3 {
	x, y, z := r.builder.geometry.Positions.At(vertex)
	return mgl64.Vec3{x, y, z}
}

func (r *latticeReader) getCapMode(attribute string, fallback capMode) capMode {
	switch name := r.xml.Value(attribute); name {
	case "sphere":
		return sphereCap
	case "hemisphere":
		return hemisphereCap
	case "butt":
		return buttCap
	case "":
	default:
		r.Warnings.AddOnce("cap", fmt.Errorf("attribute %s: %.40q is not a cap mode, and is ignored", attribute, name))
	}
	return fallback
}

// checkRadius reports whether a radius is positive and finite, and otherwise adds a warning.
func (r *latticeReader) checkRadius(radius float64) bool {
	isValid := radius > 0 && radius <= math.MaxFloat32
	if !isValid {
		r.warnOnce(errLatticeRadius)
	}
	return isValid
}

func (r *latticeReader) readBeam() {
	lastIndex := r.xml.getOptionalIndex("p2")
	property := propertyRef{r.xml.getOptionalIndex("pid"), [3]uint32{r.xml.getOptionalIndex("p1"), lastIndex, lastIndex}}.withDefault(r.property)
	firstRadius := r.xml.getNumber("r1", r.radius)
	ends := [2]beamEnd{
		{r.xml.getIndex("v1"), property.indices[0], firstRadius, r.getCapMode("cap1", r.cap)},
		{r.xml.getIndex("v2"), property.indices[1], r.xml.getNumber("r2", firstRadius), r.getCapMode("cap2", r.cap)},
	}
	// One radius may be zero, as at the apex of a cone.
	minRadius, maxRadius := min(ends[0].radius, ends[1].radius), max(ends[0].radius, ends[1].radius)
	if !r.checkVertexIndex(max(ends[0].vertex, ends[1].vertex)) || !r.checkRadius(maxRadius) || minRadius != 0 && !r.checkRadius(minRadius) {
		return
	}
	axis := r.getPosition(ends[1].vertex).Sub(r.getPosition(ends[0].vertex))
	if length := math.Sqrt(exact.Dot(axis, axis)); length == 0 || length < r.minLength {
		return
	}
	r.beams.Append(r.allocator, beam{ends, property.groupID})
	for _, end := range ends {
		if end.cap == sphereCap && end.radius >= r.spheres[end.vertex].radius {
			r.spheres[end.vertex] = sphere{end.radius, propertyRef{property.groupID, [3]uint32{end.propertyIndex, end.propertyIndex, end.propertyIndex}}}
		}
		if r.ballMode == "all" && r.balls[end.vertex].radius == 0 && r.checkRadius(r.ballRadius) {
			r.balls[end.vertex] = sphere{r.ballRadius, r.property}
		}
	}
}

func (r *latticeReader) readBall() {
	vertex, ball := r.xml.getIndex("vindex"), sphere{r.xml.getNumber("r", r.ballRadius), r.getProperty("p", r.property)}
	if r.checkVertexIndex(vertex) && (r.ballMode == "all" || r.ballMode == "mixed") && r.checkRadius(ball.radius) {
		r.balls[vertex] = ball
	}
}
