package main

import (
	"image/color"
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
)

// A meshBuilder merges transformed solids into one mesh. Its unit is the meter.
type meshBuilder struct {
	mesh      raster.Mesh
	transform mgl32.Mat4 // applies to the solids that are added next
	color     color.RGBA // the vertex color of those solids
}

func newMeshBuilder() *meshBuilder { return &meshBuilder{transform: mgl32.Ident4()} }

// addSolid appends a solid that fits [-1, 1]³, scaled to size, with the center of its
// bottom face at base.
func (b *meshBuilder) addSolid(solid *raster.Mesh, base, size mgl32.Vec3) {
	half := size.Mul(0.5)
	transform := b.transform.Mul4(mgl32.Translate3D(base[0], base[1]+half[1], base[2])).Mul4(mgl32.Scale3D(half.Elem()))
	normalMatrix := transform.Mat3().Inv().Transpose()
	first := uint32(len(b.mesh.Vertices))
	for _, v := range solid.Vertices {
		b.mesh.Vertices = append(b.mesh.Vertices, raster.Vertex{
			Position: mgl32.TransformCoordinate(v.Position, transform),
			Normal:   normalMatrix.Mul3x1(v.Normal).Normalize(),
			Color:    b.color,
		})
	}
	for _, i := range solid.Indices {
		b.mesh.Indices = append(b.mesh.Indices, first+i)
	}
}

var cube = shapes.NewCube()

// newRoundedCube returns a cube with rounded edges, of 2*slices*stacks triangles.
func newRoundedCube(slices, stacks int) *raster.Mesh {
	computeSignedPower := func(x float32, exponent float64) float32 {
		return float32(math.Copysign(math.Pow(math.Abs(float64(x)), exponent), float64(x)))
	}
	m := shapes.NewSphere(slices, stacks)
	for i := range m.Vertices {
		v := &m.Vertices[i]
		for k, x := range v.Position {
			v.Position[k], v.Normal[k] = computeSignedPower(x, 0.4), computeSignedPower(x, 1.6)
		}
	}
	return m
}

// cornerSigns are the signs of x and z at the corners of a rectangle on the ground.
var cornerSigns = []mgl32.Vec2{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}}

// newGroundTransform returns a rotation by angle about y, followed by a translation to (x, 0, z).
func newGroundTransform(x, z, angle float32) mgl32.Mat4 {
	return mgl32.Translate3D(x, 0, z).Mul4(mgl32.HomogRotate3DY(angle))
}

// computeQuadrantAngle returns n×90° in radians.
func computeQuadrantAngle(n int) float32 { return float32(n) * math.Pi / 2 }

// generatePastelColor returns a light, opaque color.
func generatePastelColor(r *rand.Rand) color.RGBA {
	channel := func() uint8 { return uint8(150 + r.IntN(100)) }
	return color.RGBA{channel(), channel(), channel(), 255}
}

// addTree adds a trunk and a crown of eight spheres of 2*slices*stacks triangles.
func (b *meshBuilder) addTree(r *rand.Rand, height float32, slices, stacks int) {
	b.color = color.RGBA{110, 80, 50, 255}
	b.addSolid(cube, mgl32.Vec3{}, mgl32.Vec3{0.05, 0.6, 0.05}.Mul(height))
	sphere := shapes.NewSphere(slices, stacks)
	for range 8 {
		b.color = color.RGBA{uint8(40 + r.IntN(60)), uint8(130 + r.IntN(70)), 50, 255}
		base := mgl32.Vec3{generateInRange(r, -0.16, 0.16), generateInRange(r, 0.4, 0.7), generateInRange(r, -0.16, 0.16)}
		b.addSolid(sphere, base.Mul(height), mgl32.Vec3{1, 0.9, 1}.Mul(height*generateInRange(r, 0.22, 0.36)))
	}
}
