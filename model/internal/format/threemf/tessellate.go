package threemf

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
)

const (
	// A circle has from minSegmentCount to maxSegmentCount segments, in steps of 4, so that
	// a hemisphere has an integer number of rings.
	minSegmentCount, maxSegmentCount = 4, 24
	// targetTriangleCount is the number of triangles above which a lattice gets fewer segments.
	targetTriangleCount = 1 << 20
	// bytesPerLatticeTriangle is what the budget must have available for each triangle. It
	// exceeds the actual cost, which leaves memory for the remainder of the file.
	bytesPerLatticeTriangle = 256
)

// A tessellator converts the shapes of a lattice to surfaces of revolution.
type tessellator struct {
	builder *meshBuilder
	part    *modelPart
	circle  []mgl64.Vec2 // the cosine and sine at the start of each segment

	// These describe the current shape. The axes are orthonormal.
	axes    [3]mgl64.Vec3
	groupID uint32
}

// A ring is a circle of vertices around the current axis. If its radius is zero, they coincide.
type ring struct {
	firstVertex   uint32
	isPoint       bool
	propertyIndex uint32
}

// tessellateLattice returns the mesh of a lattice, with smooth normals.
func tessellateLattice(d *document, part *modelPart, l *lattice, getPosition func(vertex uint32) mgl64.Vec3) (*mesh, error) {
	t := &tessellator{builder: newMeshBuilder(d, false), part: part}
	t.builder.geometry.PerPosition = asset.HasNormal
	segmentCount := chooseSegmentCount(d, l)
	for i := range segmentCount {
		sin, cos := exact.Sincos(2 * math.Pi * float64(i) / float64(segmentCount))
		t.circle = append(t.circle, mgl64.Vec2{cos, sin})
	}
	for vertex, s := range l.spheres {
		d.Budget.CheckContextAt(vertex)
		if s.radius > 0 {
			t.groupID = s.property.groupID
			for _, direction := range [...]float64{-1, 1} {
				t.setAxis(mgl64.Vec3{0, 0, direction})
				t.addHemisphere(getPosition(uint32(vertex)), s.radius, s.property.indices[0])
			}
		}
	}
	for b := range l.beams.All {
		d.Budget.CheckContext()
		t.addBeam(&b, [2]mgl64.Vec3{getPosition(b.ends[0].vertex), getPosition(b.ends[1].vertex)})
	}
	return t.builder.buildMesh()
}

// chooseSegmentCount returns the largest number of segments for which the lattice stays within
// targetTriangleCount and the budget, or else minSegmentCount.
func chooseSegmentCount(d *document, l *lattice) int {
	var capCounts [buttCap + 1]int64
	for i := range l.beams.Len() {
		d.Budget.CheckContextAt(i)
		for _, end := range l.beams.At(i).ends {
			capCounts[end.cap]++
		}
	}
	hemisphereCount := capCounts[hemisphereCap] + 2*int64(l.sphereCount)
	segmentCount := int64(maxSegmentCount)
	for ; segmentCount > minSegmentCount; segmentCount -= 4 {
		triangleCount := segmentCount * (2*int64(l.beams.Len()) + capCounts[buttCap] + hemisphereCount*(segmentCount/2-1))
		if triangleCount <= targetTriangleCount && d.Budget.Check(triangleCount*bytesPerLatticeTriangle) == nil {
			break
		}
	}
	return int(segmentCount)
}

// setAxis sets a right-handed frame whose third axis is the unit vector direction. Opposite
// directions have rings with the same vertices, so a cap matches its beam.
func (t *tessellator) setAxis(direction mgl64.Vec3) {
	reference := mgl64.Vec3{0, 0, 1}
	if math.Abs(direction[2]) > 0.9 {
		reference = mgl64.Vec3{0, 1, 0}
	}
	first := exact.Normalize(exact.Cross(reference, direction))
	t.axes = [3]mgl64.Vec3{first, exact.Cross(direction, first), direction}
}

func (t *tessellator) addBeam(b *beam, centers [2]mgl64.Vec3) {
	offset := centers[1].Sub(centers[0])
	direction := exact.Normalize(offset)
	t.groupID = b.groupID
	t.setAxis(direction)
	normal := exact.Normalize(mgl64.Vec3{exact.Dot(offset, direction), b.ends[0].radius - b.ends[1].radius, 0}).Vec2()
	t.connectRings(t.addRing(centers[0], b.ends[0].radius, normal, b.ends[0].propertyIndex), t.addRing(centers[1], b.ends[1].radius, normal, b.ends[1].propertyIndex))
	for i, end := range b.ends {
		t.setAxis(exact.ScaleVec(direction, float64(2*i-1)))
		switch axial := (mgl64.Vec2{0, 1}); end.cap {
		case hemisphereCap:
			t.addHemisphere(centers[i], end.radius, end.propertyIndex)
		case buttCap:
			t.connectRings(t.addRing(centers[i], end.radius, axial, end.propertyIndex), t.addRing(centers[i], 0, axial, end.propertyIndex))
		}
	}
}

// addHemisphere adds the half of a sphere that is in the direction of the current axis.
func (t *tessellator) addHemisphere(center mgl64.Vec3, radius float64, propertyIndex uint32) {
	var previous ring
	for i, normal := range t.circle[:len(t.circle)/4+1] {
		if i == len(t.circle)/4 {
			normal = mgl64.Vec2{0, 1}
		}
		next := t.addRing(center.Add(exact.ScaleVec(t.axes[2], radius*normal[1])), radius*normal[0], normal, propertyIndex)
		if i > 0 {
			t.connectRings(previous, next)
		}
		previous = next
	}
}

// addRing adds the vertices of a ring. normal has a radial and an axial component.
func (t *tessellator) addRing(center mgl64.Vec3, radius float64, normal mgl64.Vec2, propertyIndex uint32) ring {
	g := &t.builder.geometry
	firstVertex := uint32(g.Positions.Len())
	for _, point := range t.circle {
		radial := exact.ScaleVec(t.axes[0], point[0]).Add(exact.ScaleVec(t.axes[1], point[1]))
		t.builder.addVertex(center.Add(exact.ScaleVec(radial, radius)).Elem())
		g.Normals.Append(g.Allocator, exact.NarrowVec(exact.ScaleVec(radial, normal[0]).Add(exact.ScaleVec(t.axes[2], normal[1]))))
	}
	return ring{firstVertex, radius == 0, propertyIndex}
}

// connectRings adds the triangles between two rings. upper is further along the axis, or closer to it.
func (t *tessellator) connectRings(lower, upper ring) {
	var lowerFace, upperFace face // of the triangles that have an edge on each ring
	if t.groupID != noIndex {
		d, group := t.builder.document, t.part.groups[t.groupID]
		lowerFace.applyProperties(d, group, [3]uint32{lower.propertyIndex, lower.propertyIndex, upper.propertyIndex})
		upperFace.applyProperties(d, group, [3]uint32{lower.propertyIndex, upper.propertyIndex, upper.propertyIndex})
	}
	for i := range uint32(len(t.circle)) {
		next := (i + 1) % uint32(len(t.circle))
		if !lower.isPoint {
			t.builder.addFace([3]uint32{lower.firstVertex + i, lower.firstVertex + next, upper.firstVertex + next}, &lowerFace)
		}
		if !upper.isPoint {
			t.builder.addFace([3]uint32{lower.firstVertex + i, upper.firstVertex + next, upper.firstVertex + i}, &upperFace)
		}
	}
}
