package draco

import "math"

// predictTexCoords predicts each texture coordinate so that its triangle in
// texture space is similar to the triangle of the positions. There are two such
// triangles on an edge, and a stored orientation selects one.
func predictTexCoords(s *stream, a, positions *encodedAttribute) error {
	orientations := decodeOrientations(s, len(a.order.visits))
	transform := readWrapTransform(s)
	integers := a.integers
	for index, c := range a.order.visits {
		if s.shouldStop() {
			break
		}
		next, previous := int(a.order.getValueIndex(c.next())), int(a.order.getValueIndex(c.previous()))
		if next >= index {
			transform.applyDifference(integers, index, 2)
			continue
		}
		u, v := int64(integers[2*next]), int64(integers[2*next+1])
		edgeU, edgeV := int64(integers[2*previous])-u, int64(integers[2*previous+1])-v
		if previous < index && (edgeU != 0 || edgeV != 0) {
			origin := positions.getPosition(c.next())
			edge := positions.getPosition(c.previous()).sub(origin)
			if squaredLength := edge.dot(edge); squaredLength != 0 {
				last := len(orientations) - 1
				if last < 0 {
					return s.failf("corrupt prediction data: no orientation remains for value %d", index)
				}
				// The tip's coordinates along the edge and perpendicular to it, times squaredLength.
				tip := positions.getPosition(c).sub(origin)
				parallel := edge.dot(tip)
				altitude := tip.sub(edge.mul(parallel).div(squaredLength))
				perpendicular := int64(floorSqrt(uint64(altitude.dot(altitude) * squaredLength)))
				if !orientations[last] {
					perpendicular = -perpendicular
				}
				orientations = orientations[:last]
				u = (u*squaredLength + edgeU*parallel + edgeV*perpendicular) / squaredLength
				v = (v*squaredLength + edgeV*parallel - edgeU*perpendicular) / squaredLength
			}
		}
		integers[2*index] = transform.applyCorrection(int32(u), integers[2*index])
		integers[2*index+1] = transform.applyCorrection(int32(v), integers[2*index+1])
	}
	return s.err
}

// decodeOrientations returns the orientations, in the reverse of the order of
// their use. Each flag reports whether an orientation equals the preceding one.
func decodeOrientations(s *stream, valueCount int) []bool {
	count := s.checkCount("orientation count", uint64(s.readUint(4)), valueCount)
	flags := readFlagDecoder(s)
	orientations := s.allocateSlice[bool](int64(count))
	orientation := true
	for i := 0; i < len(orientations) && !s.shouldStop(); i++ {
		orientation = orientation == flags.decodeFlag()
		orientations[i] = orientation
	}
	return orientations
}

// floorSqrt returns the largest integer whose square is at most n.
func floorSqrt(n uint64) uint64 {
	// The floating-point estimate is off by at most 1.
	root := min(uint64(math.Sqrt(float64(n))), math.MaxUint32)
	if root*root > n {
		return root - 1
	}
	if n-root*root > 2*root {
		return root + 1
	}
	return root
}
