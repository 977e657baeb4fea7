package normals

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/mesh"
)

// maxStoredFaces is the size of the largest mesh whose faces are computed once and stored. In a
// larger one, each corner computes its face again, which is slower but needs no memory.
const maxStoredFaces = 1 << 17

// A face is the unit normal and the corner angles of a triangle. All are zero if it has no area.
type face struct {
	normal mgl32.Vec3
	angles [3]float32
}

// facesPerPass is the number of faces whose shapes are computed before their square roots and
// divisions. In one loop, the dependency chain of a face would fill the out-of-order window.
const facesPerPass = 64

// A faceShape is the intermediate result for a face.
type faceShape struct {
	normal  exact.Vector // its length is area
	area    float64      // of the parallelogram of two edges, or 0 if that is not finite
	cosines [3]float64   // the dot product of the edges at each corner
}

// computeFaces fills faces from the triangles of m, starting at firstFace.
func computeFaces(faces []face, m *mesh.Mesh, firstFace int) {
	var buffer [facesPerPass]faceShape
	for pass := range slices.Chunk(faces, facesPerPass) {
		shapes := buffer[:len(pass)]
		for i := range shapes {
			shapes[i].setFromTriangle(m, uint32(3*(firstFace+i)))
		}
		for i := range shapes {
			if s, f := &shapes[i], &pass[i]; s.area > 0 {
				s.storeUnitNormal(&f.normal)
				for k := range f.angles {
					f.angles[k] = approximateAngle(s.area, s.cosines[k])
				}
			}
		}
		firstFace += len(pass)
	}
}

// computeCornerFaces sets the normal and the angle of each corner, without stored faces.
func computeCornerFaces(corners []corner, m *mesh.Mesh) {
	var buffer [facesPerPass]faceShape
	for start := 0; start < len(corners); start += facesPerPass { // slices.Chunk would make corners escape.
		pass := corners[start:min(start+facesPerPass, len(corners))]
		shapes := buffer[:len(pass)]
		for i := range shapes {
			shapes[i].setFromTriangle(m, pass[i].corner/3*3)
		}
		for i := range shapes {
			s, c := &shapes[i], &pass[i]
			if c.normal, c.angle = (mgl32.Vec3{}), 0; s.area > 0 {
				s.storeUnitNormal(&c.normal)
				c.angle = approximateAngle(s.area, s.cosines[c.corner%3])
			}
		}
	}
}

// setFromTriangle sets s for the triangle of m that starts at a corner.
func (s *faceShape) setFromTriangle(m *mesh.Mesh, firstCorner uint32) {
	a, b, c := firstCorner, firstCorner+1, firstCorner+2
	if m.Indices != nil {
		a, b, c = m.Indices[a], m.Indices[b], m.Indices[c]
	}
	p := exact.NewVector(&m.Vertices[a].Position)
	u, v := exact.NewVector(&m.Vertices[b].Position).Sub(p), exact.NewVector(&m.Vertices[c].Position).Sub(p)
	n, uv := u.Cross(v), u.Dot(v)
	s.normal, s.area = n, 0
	s.cosines[0], s.cosines[1], s.cosines[2] = uv, u.Dot(u)-uv, v.Dot(v)-uv
	if squaredArea := n.Dot(n); squaredArea <= math.MaxFloat64 {
		s.area = math.Sqrt(squaredArea)
	}
}

func (s *faceShape) storeUnitNormal(n *mgl32.Vec3) {
	n[0], n[1], n[2] = float32(s.normal.X/s.area), float32(s.normal.Y/s.area), float32(s.normal.Z/s.area)
}

// approximateAngle is atan2(y, x) for y > 0, to within 0.01. It is exact at multiples
// of 45°, and the two parts of a divided right angle still sum to a right angle.
func approximateAngle(y, x float64) float32 {
	q := x / (math.Abs(x) + y) // from -1 to 1 as the angle goes from π to 0
	r := math.Abs(q)
	correction := float64(0.73 * q * (1 - r) * (1 - float64(2*r)))
	return float32(float64(math.Pi/2*(1-q)) + correction)
}
