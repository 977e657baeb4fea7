package main

import (
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
)

const (
	roomsPerRow   = 7
	roomSize      = 6 // meters
	roomHeight    = 2.8
	wallThickness = 0.15
)

// depthGLSL computes positions and nothing else.
const depthGLSL = `
#if VERTEX
layout(location = 0) in vec4 inPosition;
layout(location = 0) uniform mat4 toClip;
void main() { gl_Position = toClip * inPosition; }
#else
void main() {}
#endif
`

// buildInterior returns a depth-only scene of 7×7 furnished rooms in random order, as one
// mesh of about 250,000 triangles. Six walls are in front of the camera.
func buildInterior(modelLoader) (*scene, error) {
	const span = roomsPerRow * roomSize
	r, b := newRNG(), newMeshBuilder()
	for _, room := range r.Perm(roomsPerRow * roomsPerRow) {
		column, row := room%roomsPerRow, room/roomsPerRow
		x, z := float32(column-roomsPerRow/2)*roomSize, float32(row-roomsPerRow/2)*roomSize
		b.transform = newGroundTransform(x, z, 0)
		for _, y := range []float32{-wallThickness, roomHeight} { // the floor and the ceiling
			b.addSolid(cube, mgl32.Vec3{0, y, 0}, mgl32.Vec3{roomSize, wallThickness, roomSize})
		}
		for quadrant, hasNeighbor := range []bool{row > 0, column > 0} {
			if hasNeighbor {
				b.transform = newGroundTransform(x, z, computeQuadrantAngle(quadrant))
				b.addWall(generateInRange(r, -1.2, 1.2))
			}
		}
		b.addFurniture(r, newGroundTransform(x, z, computeQuadrantAngle(r.IntN(4))))
	}
	for quadrant := range 4 {
		b.transform = newGroundTransform(0, 0, computeQuadrantAngle(quadrant))
		b.addSolid(cube, mgl32.Vec3{0, 0, span / 2}, mgl32.Vec3{span, roomHeight, wallThickness})
	}
	s := newScene(fullHD, 1)
	s.depthOnly = true
	s.setCamera(mgl32.Vec3{0.6, 1.5, 2*roomSize + 2.7}, mgl32.Vec3{-1.5, 0, 0}, 0.1, 100)
	if err := s.addObject(raster.Object{Mesh: &b.mesh, Cull: raster.CullBack}, &material{glsl: depthGLSL}); err != nil {
		return nil, err
	}
	return s, s.prepareMeshes()
}

// addWall adds a room's wall on the -z side, with a doorway centered at x = door.
func (b *meshBuilder) addWall(door float32) {
	const doorWidth, doorHeight = 1.2, 2.1
	addSegment := func(left, right, bottom float32) {
		b.addSolid(cube, mgl32.Vec3{(left + right) / 2, bottom, -roomSize / 2}, mgl32.Vec3{right - left, roomHeight - bottom, wallThickness})
	}
	addSegment(-roomSize/2, door-doorWidth/2, 0)
	addSegment(door-doorWidth/2, door+doorWidth/2, doorHeight)
	addSegment(door+doorWidth/2, roomSize/2, 0)
}

// addFurniture adds a table with chairs, a sofa, a bookcase and a plant to a room.
func (b *meshBuilder) addFurniture(r *rand.Rand, room mgl32.Mat4) {
	cushionMesh := newRoundedCube(16, 8)
	addLegs := func(offset, height float32) {
		for _, c := range cornerSigns {
			b.addSolid(cube, mgl32.Vec3{offset * c[0], 0, offset * c[1]}, mgl32.Vec3{0.05, height, 0.05})
		}
	}

	table := room.Mul4(newGroundTransform(generateInRange(r, -0.8, 0.8), generateInRange(r, -0.8, 0.4), generateInRange(r, 0, computeQuadrantAngle(1))))
	b.transform = table
	addLegs(0.5, 0.7)
	b.addSolid(cube, mgl32.Vec3{0, 0.7, 0}, mgl32.Vec3{1.2, 0.05, 1.2})
	for chair := range 4 {
		b.transform = table.Mul4(newGroundTransform(0, 0, computeQuadrantAngle(chair))).Mul4(newGroundTransform(0, 0.85, generateInRange(r, -0.4, 0.4)))
		addLegs(0.18, 0.42)
		b.addSolid(cushionMesh, mgl32.Vec3{0, 0.4, 0}, mgl32.Vec3{0.46, 0.08, 0.46})
		b.addSolid(cushionMesh, mgl32.Vec3{0, 0.46, 0.21}, mgl32.Vec3{0.44, 0.5, 0.06})
	}

	b.transform = room.Mul4(newGroundTransform(2.1, 2.1, computeQuadrantAngle(1)/2)) // the sofa
	b.addSolid(cushionMesh, mgl32.Vec3{}, mgl32.Vec3{1.5, 0.45, 0.8})
	b.addSolid(cushionMesh, mgl32.Vec3{0, 0.2, 0.35}, mgl32.Vec3{1.5, 0.7, 0.25})
	for _, x := range []float32{-0.75, 0.75} {
		b.addSolid(cushionMesh, mgl32.Vec3{x, 0, 0}, mgl32.Vec3{0.22, 0.65, 0.8})
	}

	b.transform = room.Mul4(newGroundTransform(-2.35, -2.75, 0)) // the bookcase
	for shelf := range 5 {
		y := 0.1 + 0.4*float32(shelf)
		b.addSolid(cube, mgl32.Vec3{0, y, 0}, mgl32.Vec3{1, 0.03, 0.32})
		for book := range 10 {
			b.addSolid(cube, mgl32.Vec3{0.09*float32(book) - 0.4, y + 0.03, 0}, mgl32.Vec3{0.07, generateInRange(r, 0.2, 0.33), generateInRange(r, 0.16, 0.28)})
		}
	}

	b.transform = room.Mul4(newGroundTransform(2.35, -2.35, 0))
	b.addTree(r, generateInRange(r, 1.2, 1.9), 10, 6)
}
