package draco

import "math"

// predictNormalDifferences predicts each normal from the preceding one.
func predictNormalDifferences(s *stream, integers []int32, transform octahedralTransform) error {
	previous := octahedralPoint{-transform.radius, -transform.radius}
	for i := 0; i < len(integers) && !s.shouldStop(); i += 2 {
		previous = transform.applyCorrection(previous, integers[i:i+2])
	}
	return s.err
}

// predictGeometricNormals predicts each normal as the area-weighted sum of the
// normals of the faces at its vertex, or as the negation of that sum.
func predictGeometricNormals(s *stream, a, positions *encodedAttribute, transform octahedralTransform) error {
	negationFlags := readFlagDecoder(s)
	sums := s.allocateSlice[vector3](int64(len(a.order.visits)))
	for c := corner(0); int(c) < len(a.order.table.vertices) && !s.shouldStop(); c += 3 {
		origin := positions.getPosition(c)
		faceNormal := positions.getPosition(c + 1).sub(origin).cross(positions.getPosition(c + 2).sub(origin))
		for i := range corner(3) {
			index := a.order.getValueIndex(c + i)
			sums[index] = sums[index].add(faceNormal)
		}
	}
	for index, sum := range sums {
		if s.shouldStop() {
			break
		}
		x, y, z := scaleToOctahedron(sum, int64(transform.radius))
		if negationFlags.decodeFlag() {
			x, y, z = -x, -y, -z
		}
		transform.applyCorrection(transform.unfoldVector(x, y, z), a.integers[2*index:][:2])
	}
	return s.err
}

// scaleToOctahedron scales v so that |x| + |y| + |z| = radius.
func scaleToOctahedron(v vector3, radius int64) (x, y, z int32) {
	const maxNorm = 1 << 29 // prevents overflow in the products with radius
	norm := computeL1Norm(v)
	if norm > maxNorm {
		v = v.div(norm / maxNorm)
		norm = computeL1Norm(v)
	}
	if norm == 0 {
		return int32(radius), 0, 0
	}
	x, y = int32(v.x*radius/norm), int32(v.y*radius/norm)
	z = int32(radius) - abs(x) - abs(y)
	if v.z < 0 {
		z = -z
	}
	return x, y, z
}

// computeL1Norm returns |x| + |y| + |z|, saturated to the range of int64.
func computeL1Norm(v vector3) int64 {
	partialSum := min(uint64(abs(v.x)), math.MaxInt64) + uint64(abs(v.y))
	return int64(min(min(partialSum, math.MaxInt64)+uint64(abs(v.z)), math.MaxInt64))
}
