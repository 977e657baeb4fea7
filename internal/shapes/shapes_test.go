package shapes

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
)

func TestShapes(t *testing.T) {
	for _, c := range []struct {
		name      string
		mesh      *raster.Mesh
		triangles int
		digest    string // the same on every architecture
	}{
		{"knot", NewKnot(90, 12), 2160, "db326ec56354c33d"},
		{"sphere", NewSphere(16, 8), 256, "c750f887664eb97d"},
		{"cube", NewCube(), 12, "174eabf72e7c294c"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := c.mesh
			if m.Len() != c.triangles {
				t.Errorf("%d triangles, expected %d", m.Len(), c.triangles)
			}
			b := m.Bounds()
			if b.Min.Add(b.Max).Len() > 1e-6 || max(b.Max[0], b.Max[1], b.Max[2]) != 1 {
				t.Errorf("the bounds are %v, expected them to fit the cube from -1 to 1", b)
			}
			for _, v := range m.Vertices {
				if math.Abs(float64(v.Normal.Len()-1)) > 1e-6 || v.Color.A != 255 {
					t.Fatalf("vertex %v: expected a unit normal and an opaque color", v)
				}
			}
			checkClosedAndOutward(t, m)
			h := sha256.New()
			if err := binary.Write(h, binary.LittleEndian, m.Vertices); err != nil {
				t.Fatal(err)
			}
			if actual := fmt.Sprintf("%.8x", h.Sum(nil)); actual != c.digest {
				t.Errorf("digest %s, expected %s", actual, c.digest)
			}
		})
	}
}

func checkClosedAndOutward(t *testing.T, m *raster.Mesh) {
	t.Helper()
	edges := map[[2]mgl32.Vec3]int{}
	for i := 0; i < len(m.Indices); i += 3 {
		a, b, c := m.Vertices[m.Indices[i]], m.Vertices[m.Indices[i+1]], m.Vertices[m.Indices[i+2]]
		faceNormal := exact.Cross(exact.WidenVec(b.Position.Sub(a.Position)), exact.WidenVec(c.Position.Sub(a.Position)))
		if faceNormal.Dot(exact.WidenVec(a.Normal)) < -1e-9 {
			t.Fatalf("triangle %d is clockwise, expected counterclockwise", i/3)
		}
		edges[[2]mgl32.Vec3{a.Position, b.Position}]++
		edges[[2]mgl32.Vec3{b.Position, c.Position}]++
		edges[[2]mgl32.Vec3{c.Position, a.Position}]++
	}
	for e, n := range edges {
		if n != edges[[2]mgl32.Vec3{e[1], e[0]}] {
			t.Fatalf("edge %v occurs %d times in the opposite direction, expected %d for a closed surface", e, edges[[2]mgl32.Vec3{e[1], e[0]}], n)
		}
	}
}
