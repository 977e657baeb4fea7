package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// A point is a snapped position in each lane.
type point struct{ x, y Ints }

func (p point) sub(q point) point { return point{p.x.Sub(q.x), p.y.Sub(q.y)} }

func (p point) merge(q point, m Mask) point { return point{p.x.Merge(q.x, m), p.y.Merge(q.y, m)} }

// loadScreenPoints reads the corners of the vector of triangles at i.
func loadScreenPoints(s *layout.Screen, i Scalar) (p [3]point) {
	for k := range p {
		p[k] = point{AddrOf(&s.X[k]).Word(i).Ints(), AddrOf(&s.Y[k]).Word(i).Ints()}
	}
	return p
}

// loadRelativePoints is loadScreenPoints relative to origin.
func loadRelativePoints(origin *[2]layout.Fixed, i Scalar) [3]point {
	p := loadScreenPoints(screen, i)
	for k := range p {
		p[k] = p[k].sub(point{AddrOf(&origin[0]).Int(), AddrOf(&origin[1]).Int()})
	}
	return p
}

// A wideInt is the integer high<<32 + low, where both halves are signed.
type wideInt struct {
	high Floats
	low  Ints
}

// toFloats rounds a, and preserves its sign.
func (a wideInt) toFloats() Floats { return a.high.Mul(Float(1 << 32)).Add(a.low.ConvertToFloats()) }

// computeWideCross returns p.x*q.y - p.y*q.x exactly, for coordinates within ±2²⁴. Wrapping arithmetic
// computes the low half. The same expression in floats has an error far below 2³¹, which is precise
// enough for the high half.
func computeWideCross(p, q point) wideInt {
	low := p.x.Mul(q.y).Sub(p.y.Mul(q.x))
	approximate := p.x.ConvertToFloats().Mul(q.y.ConvertToFloats()).Sub(p.y.ConvertToFloats().Mul(q.x.ConvertToFloats()))
	return wideInt{approximate.Sub(low.ConvertToFloats()).Mul(Float(1.0 / (1 << 32))).RoundToEven(), low}
}

// computeDoubleArea is positive for a triangle that is clockwise in the image. Its
// sign is exact.
func computeDoubleArea(p [3]point) Floats {
	return computeWideCross(p[1].sub(p[0]), p[2].sub(p[0])).toFloats()
}

// computeBarycentricGradients returns the derivatives of barycentrics 1 and 2 along x and y.
func computeBarycentricGradients(p [3]point, area Floats) (x, y [2]Floats) {
	inverse := Float(1).Div(area)
	divideByArea := func(a, b Ints) Floats { return a.Sub(b).ConvertToFloats().Mul(inverse) }
	return [2]Floats{divideByArea(p[2].y, p[0].y), divideByArea(p[0].y, p[1].y)},
		[2]Floats{divideByArea(p[0].x, p[2].x), divideByArea(p[1].x, p[0].x)}
}

// computePixelBounds returns the pixels of clip that have a sample in the
// triangle's bounding box, and whether there are any. hi is exclusive.
func computePixelBounds(p [3]point, clip *layout.Rect, radius Ints) (lo, hi point, nonEmpty Mask) {
	before, after := Int(layout.Subpixels/2-1).Sub(radius), Int(layout.Subpixels/2-1).Add(radius)
	computeAxisBounds := func(a, b, c Ints, from, to *int32) (lo, hi Ints) {
		return a.Min(b).Min(c).Add(before).ShiftAllRightSigned(8).Max(AddrOf(from).Int()),
			a.Max(b).Max(c).Add(after).ShiftAllRightSigned(8).Min(AddrOf(to).Int())
	}
	lo.x, hi.x = computeAxisBounds(p[0].x, p[1].x, p[2].x, &clip.Left, &clip.Right)
	lo.y, hi.y = computeAxisBounds(p[0].y, p[1].y, p[2].y, &clip.Top, &clip.Bottom)
	return lo, hi, lo.x.Less(hi.x).And(lo.y.Less(hi.y))
}
