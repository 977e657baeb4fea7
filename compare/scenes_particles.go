package main

import (
	"cmp"
	"image"
	"image/color"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
)

// addQuad appends two triangles. The vertices are in row-major order, from the top left.
func addQuad(m *raster.Mesh, vertices [4]raster.Vertex) {
	i := uint32(len(m.Vertices))
	m.Vertices = append(m.Vertices, vertices[:]...)
	m.Indices = append(m.Indices, i, i+2, i+1, i+1, i+2, i+3)
}

// quadCorners are the corners of the unit square, in addQuad's order.
var quadCorners = [4]mgl32.Vec2{{0, 0}, {1, 0}, {0, 1}, {1, 1}}

// A sprite is a square that faces the camera.
type sprite struct {
	distance float32 // along the view direction
	vertices [4]raster.Vertex
}

func newSpriteMesh(sprites []sprite) *raster.Mesh {
	m := new(raster.Mesh)
	for _, s := range sprites {
		addQuad(m, s.vertices)
	}
	return m
}

// buildParticles returns 20,000 tinted smoke sprites, 32 to 128 pixels wide, over a floor.
// They are one mesh in random order. OpenGL receives a sorted copy; sorting is not timed.
func buildParticles(loader modelLoader) (*scene, error) {
	s, err := addFloor(func(modelLoader) (*scene, error) { return newScene(fullHD, 1), nil })(loader)
	if err != nil {
		return nil, err
	}
	s.setCamera(mgl32.Vec3{0, 3, 12}, mgl32.Vec3{0, 2, 0}, 0.5, 100)
	r, toWorld := newRNG(), s.View.Inv()
	pixelsPerUnit := s.Projection.At(1, 1) * float32(fullHD.Y) / 2 // at distance 1
	sprites := make([]sprite, 20_000)
	for i := range sprites {
		center := mgl32.TransformCoordinate(mgl32.Vec3{generateInRange(r, -6, 6), generateInRange(r, -1, 5.5), generateInRange(r, -10, 3)}, s.View)
		distance := -center.Z()
		size, tint := generateInRange(r, 32, 128)*distance/pixelsPerUnit, generateColor(r, 255)
		sprites[i].distance = distance
		for k, uv := range quadCorners {
			corner := center.Add(mgl32.Vec3{uv[0] - 0.5, 0.5 - uv[1], 0}.Mul(size))
			sprites[i].vertices[k] = raster.Vertex{Position: mgl32.TransformCoordinate(corner, toWorld), UV: uv, Color: tint}
		}
	}
	smoke := &material{texture: newSmokeTexture(64), tinted: true, flat: true, translucent: true}
	if err := s.addObject(raster.Object{Mesh: newSpriteMesh(sprites)}, smoke); err != nil {
		return nil, err
	}
	slices.SortStableFunc(sprites, func(a, b sprite) int { return cmp.Compare(b.distance, a.distance) })
	s.glObjects[len(s.glObjects)-1].mesh = newSpriteMesh(sprites)
	return s, nil
}

// newSmokeTexture returns a noisy white disk whose alpha falls from about 0.5 at the
// center to 0 at the edge.
func newSmokeTexture(size int) *image.RGBA {
	r, m := newRNG(), image.NewRGBA(image.Rect(0, 0, size, size))
	normalize := func(i int) float32 { return float32(2*i+1-size) / float32(size) }
	for y := range size {
		for x := range size {
			density := max(1-mgl32.Vec2{normalize(x), normalize(y)}.LenSqr(), 0)
			alpha := uint8(density * density * generateInRange(r, 112, 144))
			m.SetRGBA(x, y, color.RGBA{alpha, alpha, alpha, alpha})
		}
	}
	return m
}
