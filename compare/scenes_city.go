package main

import (
	"image/color"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
)

const (
	blocksPerAxis   = 15 // along each axis
	cityObjectCount = 5_000
	blockPitch      = 84 // meters from one street to the next
)

// buildCity returns 5,000 lit buildings, trees and cars in random order, seen from a street
// near the center. They share 50 meshes of about 2,000 triangles.
func buildCity(modelLoader) (*scene, error) {
	r := newRNG()
	// newMeshPicker builds count meshes, and returns a function that picks one at random.
	newMeshPicker := func(count int, build func(*rand.Rand) *raster.Mesh) func() *raster.Mesh {
		meshes := make([]*raster.Mesh, count)
		for i := range meshes {
			meshes[i] = build(r)
		}
		return func() *raster.Mesh { return meshes[r.IntN(count)] }
	}
	pickBuilding, pickTree, pickCar := newMeshPicker(30, newBuilding), newMeshPicker(10, newTree), newMeshPicker(10, newCar)

	ground := newMeshBuilder()
	ground.color = color.RGBA{80, 80, 86, 255}
	ground.addSolid(cube, mgl32.Vec3{0, -1, 0}, mgl32.Vec3{blocksPerAxis * blockPitch, 1, blocksPerAxis * blockPitch})
	ground.color = color.RGBA{170, 168, 160, 255}
	var objects []raster.Object
	for block := range blocksPerAxis * blocksPerAxis {
		x, z := float32(block%blocksPerAxis-blocksPerAxis/2)*blockPitch, float32(block/blocksPerAxis-blocksPerAxis/2)*blockPitch
		ground.addSolid(cube, mgl32.Vec3{x, 0, z}, mgl32.Vec3{70, 0.15, 70}) // the sidewalk
		for quadrant := range 4 {
			addInstance := func(m *raster.Mesh, offsetX, offsetZ, angle float32) {
				transform := newGroundTransform(x, z, computeQuadrantAngle(quadrant)).Mul4(newGroundTransform(offsetX, offsetZ, angle))
				objects = append(objects, raster.Object{Mesh: m, Model: transform, Cull: raster.CullBack})
			}
			for i := range 2 {
				addInstance(pickBuilding(), float32(20*i), 20, computeQuadrantAngle(r.IntN(4)))
				addInstance(pickTree(), float32(32*i-16)+generateInRange(r, -8, 8), 33.5, generateInRange(r, 0, computeQuadrantAngle(4)))
				addInstance(pickCar(), float32(32*i-16)+generateInRange(r, -13, 13), 36.5, 0)
			}
		}
	}
	r.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
	objects = objects[:cityObjectCount] // This leaves some lots empty.
	objects[r.IntN(cityObjectCount)] = raster.Object{Mesh: &ground.mesh, Cull: raster.CullBack}

	s, lit := newScene(fullHD, 1), &material{lit: true}
	s.setCamera(mgl32.Vec3{blockPitch/2 + 1, 1.7, 68}, mgl32.Vec3{blockPitch/2 - 17, 11, -32}, 0.5, 2000)
	for _, o := range objects {
		if err := s.addObject(o, lit); err != nil {
			return nil, err
		}
	}
	return s, s.prepareMeshes()
}

// newBuilding returns a house of 4 to 14 floors, with about 165 windows.
func newBuilding(r *rand.Rand) *raster.Mesh {
	const floorHeight, windowsPerFacade = 3.2, 41
	floors, width := 4+r.IntN(11), generateInRange(r, 17, 19.5)
	columns := (windowsPerFacade + floors/2) / floors
	height, columnWidth := floorHeight*float32(floors)+1, width/float32(columns)
	b := newMeshBuilder()
	b.color = generatePastelColor(r)
	b.addSolid(cube, mgl32.Vec3{}, mgl32.Vec3{width, height, width})
	b.addSolid(cube, mgl32.Vec3{0, height, 0}, mgl32.Vec3{width + 0.5, 0.5, width + 0.5})
	b.addSolid(cube, mgl32.Vec3{generateInRange(r, -4, 4), height, generateInRange(r, -4, 4)}, mgl32.Vec3{5, 3, 4})
	b.color = color.RGBA{50, uint8(70 + r.IntN(40)), 130, 255}
	for facade := range 4 {
		b.transform = newGroundTransform(0, 0, computeQuadrantAngle(facade))
		for i := range floors * columns {
			base := mgl32.Vec3{columnWidth*(float32(i%columns)+0.5) - width/2, floorHeight*float32(i/columns) + 1.2, width / 2}
			b.addSolid(cube, base, mgl32.Vec3{0.65 * columnWidth, 1.8, 0.3})
		}
	}
	return &b.mesh
}

func newTree(r *rand.Rand) *raster.Mesh {
	b := newMeshBuilder()
	b.addTree(r, generateInRange(r, 5, 9), 14, 9)
	return &b.mesh
}

// newCar returns a body, a cabin and four wheels, aligned with the x axis.
func newCar(r *rand.Rand) *raster.Mesh {
	b, length := newMeshBuilder(), generateInRange(r, 3.6, 5)
	b.color = generateColor(r, 255)
	b.addSolid(newRoundedCube(32, 16), mgl32.Vec3{0, 0.25, 0}, mgl32.Vec3{length, 0.75, 1.8})
	b.color = color.RGBA{90, 110, 130, 255}
	b.addSolid(newRoundedCube(24, 10), mgl32.Vec3{-0.2, 0.75, 0}, mgl32.Vec3{length * generateInRange(r, 0.45, 0.7), generateInRange(r, 0.7, 1), 1.6})
	b.color = color.RGBA{30, 30, 30, 255}
	for _, c := range cornerSigns {
		b.addSolid(shapes.NewSphere(10, 6), mgl32.Vec3{0.3 * length * c[0], 0, 0.82 * c[1]}, mgl32.Vec3{0.68, 0.68, 0.3})
	}
	return &b.mesh
}
