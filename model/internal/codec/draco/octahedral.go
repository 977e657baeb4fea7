package draco

import "math/bits"

// An octahedralPoint is a direction, as a point of the unfolded octahedron
// relative to its center. The hemisphere x >= 0 is the inner diamond
// |s| + |t| <= radius, and the other hemisphere is the four outer triangles.
type octahedralPoint struct{ s, t int32 }

// An octahedralTransform adds corrections to octahedral coordinates, after it
// has moved the prediction into the inner diamond.
type octahedralTransform struct {
	// radius is the coordinate of the center. Stored coordinates are in [0, 2*radius].
	radius int32
	// isCanonical selects the variant that also rotates the prediction into the third quadrant.
	isCanonical bool
}

// The range of the number of bits of an octahedral coordinate.
const minOctahedralBits, maxOctahedralBits = 2, 30

func readOctahedralTransform(s *stream, transformType byte) octahedralTransform {
	modulus := s.readUint(4)
	bitCount := bits.Len32(modulus)
	if modulus%2 == 0 || bitCount < minOctahedralBits || bitCount > maxOctahedralBits {
		_ = s.failf("invalid maximum octahedral coordinate %d: must be odd and in [3, 2^30)", modulus)
		return octahedralTransform{}
	}
	isCanonical := transformType == canonicalOctahedralTransformType
	if isCanonical {
		s.readUint(4) // the radius, which modulus determines
	}
	return octahedralTransform{1<<(bitCount-1) - 1, isCanonical}
}

// applyCorrection replaces the two corrections in value with stored
// coordinates, and returns the same point relative to the center.
func (o octahedralTransform) applyCorrection(p octahedralPoint, value []int32) octahedralPoint {
	isOuter := uint32(abs(p.s))+uint32(abs(p.t)) > uint32(o.radius)
	if isOuter {
		p = o.swapHemisphere(p)
	}
	// Each case rotates p into the third quadrant, adds the correction, and
	// rotates the sum back. Reduction is symmetric, so it commutes with rotation.
	ds, dt := value[0], value[1]
	switch {
	case !o.isCanonical:
	case p.s >= 0 && p.t < 0:
		ds, dt = -dt, ds
	case p.s > 0:
		ds, dt = -ds, -dt
	case p.t > 0:
		ds, dt = dt, -ds
	}
	p = octahedralPoint{o.reduceCoordinate(p.s + ds), o.reduceCoordinate(p.t + dt)}
	if isOuter {
		p = o.swapHemisphere(p)
	}
	value[0], value[1] = p.s+o.radius, p.t+o.radius
	return p
}

// reduceCoordinate returns x modulo 2*radius + 1, in [-radius, radius].
func (o octahedralTransform) reduceCoordinate(x int32) int32 {
	if x > o.radius {
		return x - (2*o.radius + 1)
	}
	if x < -o.radius {
		return x + (2*o.radius + 1)
	}
	return x
}

// swapHemisphere reflects p across the edge of the diamond in its quadrant.
func (o octahedralTransform) swapHemisphere(p octahedralPoint) octahedralPoint {
	switch r := o.radius; {
	case p.s >= 0 && p.t >= 0:
		return octahedralPoint{r - p.t, r - p.s}
	case p.s <= 0 && p.t <= 0:
		return octahedralPoint{-r - p.t, -r - p.s}
	case p.s > 0:
		return octahedralPoint{p.t + r, p.s - r}
	default:
		return octahedralPoint{p.t - r, p.s + r}
	}
}

// unfoldVector returns the point for a vector with |x| + |y| + |z| = radius.
func (o octahedralTransform) unfoldVector(x, y, z int32) octahedralPoint {
	r := o.radius
	p := octahedralPoint{y, z}
	if x < 0 {
		p = octahedralPoint{r - abs(z), r - abs(y)}
		if y < 0 {
			p.s = -p.s
		}
		if z < 0 {
			p.t = -p.t
		}
	}
	// Several points on the border of the square have the same direction. Select one.
	switch {
	case abs(p.s) == r && abs(p.t) == r:
		return octahedralPoint{r, r}
	case p.s == -r && p.t > 0, p.s == r && p.t < 0:
		p.t = -p.t
	case p.t == r && p.s < 0, p.t == -r && p.s > 0:
		p.s = -p.s
	}
	return p
}
