package polygon

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
)

func computeDoubleArea(a, b, c mgl64.Vec3) float64 { return b.Sub(a).Cross(c.Sub(a))[2] }

// assertTriangulation triangulates a polygon that lies in z = 0. If it is to be
// covered exactly, the triangles' areas must add up with none reversed.
func assertTriangulation(t *testing.T, corners []mgl64.Vec3, requireExactCoverage bool) (steps int64) {
	t.Helper()
	var tr Triangulator
	order, err := tr.Triangulate(t.Context(), corners)
	if err != nil || len(order) != 3*(len(corners)-2) {
		t.Fatalf("actual %d indices for %d corners, error %v, expected %d and nil", len(order), len(corners), err, 3*(len(corners)-2))
	}
	var expected, signed, unsigned float64
	for i := 2; i < len(corners); i++ {
		expected += computeDoubleArea(corners[0], corners[i-1], corners[i])
	}
	for i := range slices.Chunk(order, 3) {
		a := computeDoubleArea(corners[i[0]], corners[i[1]], corners[i[2]])
		signed, unsigned = signed+a, unsigned+math.Abs(a)
	}
	tolerance := 1e-9 * math.Abs(expected)
	if math.Abs(signed-expected) > tolerance || requireExactCoverage && math.Abs(unsigned-math.Abs(expected)) > tolerance {
		t.Fatalf("actual area %v, unsigned %v, expected %v, for %v", signed, unsigned, expected, corners[:min(len(corners), 40)])
	}
	return tr.reflex.stepCount
}

// isSimple reports whether a polygon's edges meet only their neighbors.
func isSimple(p []mgl64.Vec3) bool {
	isOnSegment := func(a, b, c mgl64.Vec3) bool { return computeDoubleArea(a, b, c) == 0 && a.Sub(c).Dot(b.Sub(c)) <= 0 }
	for i, a := range p {
		next := (i + 1) % len(p)
		for j, c := range p {
			b, d := p[next], p[(j+1)%len(p)]
			if j != i && j != next && isOnSegment(a, b, c) ||
				computeDoubleArea(a, b, c)*computeDoubleArea(a, b, d) < 0 && computeDoubleArea(c, d, a)*computeDoubleArea(c, d, b) < 0 {
				return false
			}
		}
	}
	return true
}

func newPolygon(xy ...float64) (p []mgl64.Vec3) {
	for c := range slices.Chunk(xy, 2) {
		p = append(p, mgl64.Vec3{c[0], c[1]})
	}
	return p
}

func TestTriangulateFromEveryCorner(t *testing.T) {
	for name, p := range map[string][]mgl64.Vec3{
		"arrowhead":       newPolygon(0, 0, 2, 1, 4, 0, 2, 4),
		"straight":        newPolygon(0, 0, 1, 0, 2, 0, 2, 1, 2, 2, 1, 1, 0, 2, 0, 1),
		"repeated corner": newPolygon(0, 0, 2, 1, 2, 1, 4, 0, 2, 4, 0, 0),
		"spike":           newPolygon(0, 0, 2, 0, 5, -3, 2, 0, 2, 2, 0, 2),
		"slit":            newPolygon(0, 0, 4, 1, 4, 3, 4, 1, 8, 0, 4, 8),
		"hole":            newPolygon(0, 0, 9, 0, 9, 9, 0, 9, 0, 0, 3, 3, 3, 6, 6, 6, 6, 3, 3, 3),
		"two holes":       newPolygon(0, 0, 9, 0, 9, 9, 7, 7, 7, 5, 5, 7, 7, 7, 9, 9, 0, 9, 0, 0, 2, 2, 2, 4, 4, 2, 2, 2),
		"pinched":         newPolygon(0, 0, 2, 0, 2, 2, 4, 2, 4, 4, 2, 4, 2, 2, 0, 2),
		"no area":         newPolygon(0, 0, 1, 1, 2, 2, 3, 3),
	} {
		t.Run(name, func(t *testing.T) {
			for range 2 {
				for i := range p {
					assertTriangulation(t, slices.Concat(p[i:], p[:i]), true)
				}
				slices.Reverse(p)
			}
		})
	}
}

func TestTriangulateRandom(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		// An inserted corner is retained if the polygon remains simple. The grid is
		// coarse, so that many corners are collinear.
		p := newPolygon(0, 0, 7, 0, 0, 7)
		for range 60 {
			q := slices.Insert(slices.Clone(p), r.IntN(len(p)), newPolygon(float64(r.IntN(8)), float64(r.IntN(8)))...)
			simple := isSimple(q)
			if assertTriangulation(t, q, simple); simple {
				p = q
			}
		}
	}
}

func TestTriangulateLarge(t *testing.T) {
	const n = 100_000
	r := rand.New(rand.NewPCG(3, 4))
	polar := func(radius, revolutions float64) mgl64.Vec3 {
		sin, cos := math.Sincos(2 * math.Pi * revolutions)
		return mgl64.Vec3{radius * cos, radius * sin}
	}
	// newBand returns the outline of a thick curve: one edge forward, and the other in reverse.
	newBand := func(curve func(progress, side float64) mgl64.Vec3) func(int) mgl64.Vec3 {
		return func(i int) mgl64.Vec3 { return curve(float64(min(i, n-1-i))/(n/2-1), float64(i/(n/2))) }
	}
	for name, corner := range map[string]func(i int) mgl64.Vec3{
		"circle": func(i int) mgl64.Vec3 { return polar(1, float64(i)/n) },
		"star":   func(i int) mgl64.Vec3 { return polar(0.1+r.Float64(), float64(i)/n) },
		"ring":   newBand(func(progress, side float64) mgl64.Vec3 { return polar(2-side, math.Mod(progress, 1)) }),
		"spiral": newBand(func(progress, side float64) mgl64.Vec3 { return polar(2+50*progress-side/2, 50*progress) }),
		"comb": func(i int) mgl64.Vec3 {
			if i == n-1 {
				return mgl64.Vec3{n / 2, -1}
			}
			return mgl64.Vec3{float64(i), float64(i % 2 * n)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := make([]mgl64.Vec3, n)
			for i := range p {
				p[i] = corner(i)
			}
			steps := assertTriangulation(t, p, true)
			if t.Log(steps/n, "steps per corner"); steps > n*n/100 {
				t.Errorf("actual %d steps, expected at most %d", steps, n*n/100)
			}
		})
	}
}

func FuzzTriangulate(f *testing.F) {
	f.Add([]byte{0x00, 0x21, 0x40, 0x24})
	f.Add([]byte{0x00, 0x90, 0x99, 0x09, 0x00, 0x33, 0x36, 0x66, 0x33})
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) < 3 || len(data) > 200 {
			return
		}
		var corners []mgl64.Vec3
		for _, c := range data {
			corners = append(corners, mgl64.Vec3{float64(c >> 4), float64(c & 15)})
		}
		assertTriangulation(t, corners, isSimple(corners))
	})
}
