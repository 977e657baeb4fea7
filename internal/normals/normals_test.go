package normals

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/mesh"
)

// newRoughGrid returns a height field with creases, a UV seam, and faces that are reversed,
// repeated or degenerate.
func newRoughGrid(rng *rand.Rand) *mesh.Mesh {
	const size = 24
	m := new(mesh.Mesh)
	for i := range uint32(size * size) {
		m.Vertices = append(m.Vertices, mesh.Vertex{Position: mgl32.Vec3{float32(i % size), float32(i / size), rng.Float32() * float32(i) / size / size}})
		if i%size > 0 && i > size {
			m.Indices = append(m.Indices, i-size-1, i-size, i, i-size-1, i, i-1)
		}
	}
	for range 10 {
		face := m.Indices[3*rng.IntN(m.PrimitiveCount()):][:3]
		m.Indices = append(m.Indices, face[0], face[rng.IntN(3)], face[rng.IntN(3)])
		corner := &m.Indices[rng.IntN(len(m.Indices))]
		m.Vertices = append(m.Vertices, mesh.Vertex{Position: m.Vertices[*corner].Position, UV: mgl32.Vec2{1, 1}})
		*corner = uint32(len(m.Vertices) - 1)
	}
	return m
}

// The reference uses neither stored faces nor the fast path for rings.
func TestFastPathsMatchGeneralPath(t *testing.T) {
	m := newRoughGrid(rand.New(rand.NewPCG(1, 2)))
	const minCosine = 0.72
	fast, general := &smoother{mesh: m, minCosine: minCosine}, &smoother{mesh: m, minCosine: minCosine}
	if fast.prepareCorners(t.Context()) != nil || general.linkCorners(t.Context()) != nil || fast.faces == nil {
		t.Fatal("expected no error, and stored faces")
	}
	actual, batchStarts, _ := fast.buildVertices(t.Context())
	fast.rebaseIndices(batchStarts)
	if generalCount := len(slices.DeleteFunc(slices.Clone(fast.listHeads), func(link uint32) bool { return link != 0 })); generalCount < 100 || generalCount > 400 {
		t.Errorf("%d of %d positions took the general path, expected from 100 to 400", generalCount, len(fast.listHeads))
	}

	reference := fan{smoother: general, seed: 0x9e3779b1}
	for _, list := range general.listHeads {
		corners, _ := gatherCorners(nil, general.indices, []uint32{list}, []int{0})
		general.computeCorners(corners)
		reference.groupCorners(corners)
		reference.emitVertices(corners)
	}
	if !slices.Equal(actual, reference.vertices) || !slices.Equal(fast.indices, general.indices) {
		t.Errorf("vertices %v and indices %v, expected those of the general path, %v and %v", actual, fast.indices, reference.vertices, general.indices)
	}
}
