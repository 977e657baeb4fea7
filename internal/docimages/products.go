package main

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// newPolarMesh returns a smooth surface around the y axis. profile returns the radius and the
// height at an angle, for t from 0 at the top to 1 at the bottom.
func newPolarMesh(profile func(angle, t float64) (radius, y float64)) *raster.Mesh {
	const columnCount, rowCount = 240, 120
	mesh := new(raster.Mesh)
	for row := range uint32(rowCount + 1) {
		for column := range uint32(columnCount) {
			angle := 2 * math.Pi * float64(column) / columnCount
			radius, y := profile(angle, float64(row)/rowCount)
			position := mgl32.Vec3{float32(radius * math.Sin(angle)), float32(y), float32(radius * math.Cos(angle))}
			mesh.Vertices = append(mesh.Vertices, raster.Vertex{Position: position})
			if index, next := row*columnCount+column, row*columnCount+(column+1)%columnCount; row < rowCount {
				mesh.Indices = append(mesh.Indices, index, index+columnCount, next, next, index+columnCount, next+columnCount)
			}
		}
	}
	return mesh.SmoothNormals(1)
}

// newGlassware returns a fluted blue vase and two glass spheres, in front of a tiled wall.
func newGlassware() []raster.Object {
	newGlass := func(tint shade.Vec3, thickness float32) raster.Shader {
		return pbr.Material{
			Color: shade.F(1).Vec4(), Roughness: shade.F(0.03), Transmission: shade.F(1),
			Volume: &pbr.Volume{Thickness: shade.F(thickness), AttenuationColor: tint},
		}.Shader(nil)
	}
	vase := newPolarMesh(func(angle, t float64) (radius, y float64) {
		radius = 0.56 - 0.27*math.Sin(0.2+2.9*t+2.7*t*t)
		return radius * (1 + 0.035*math.Sin(12*angle+9*t)), 2.7 * (1 - t)
	})
	// The tiles are a quarter of a unit wide, and their borders avoid the planes of the faces.
	waves := shade.Cos(shade.Position.Add(shade.RGB(0, 0, 0.1)).Scale(shade.F(4 * math.Pi)))
	product := waves.X().Mul(waves.Y()).Mul(waves.Z())
	isLight := shade.Saturate(product.Div(shade.FWidth(product).Max(shade.F(1e-6))).Add(shade.F(0.5)))
	tiles := pbr.Material{Color: shade.Mix(shade.RGB(0.18, 0.19, 0.22), shade.RGB(0.75, 0.75, 0.75), isLight).Vec4(shade.F(1)), Roughness: shade.F(0.9)}.Shader(nil)
	newSlab := func(y, z, halfHeight, halfDepth float32) raster.Object {
		return raster.Object{Mesh: shapes.NewCube(), Model: mgl32.Translate3D(0, y, z).Mul4(mgl32.Scale3D(1.85, halfHeight, halfDepth)), Shader: tiles}
	}
	sphere := shapes.NewSphere(64, 32)
	return []raster.Object{
		newSlab(-0.05, 0.225, 0.05, 1.1), newSlab(1.375, -0.925, 1.475, 0.05),
		{Mesh: vase, Model: newTransform(-0.55, 0, 0.1, 0.95, 0), Shader: newGlass(shade.RGB(0.02, 0.3, 0.8), 0.4)},
		{Mesh: sphere, Model: newTransform(1.05, 0.72, 0.1, 0.72, 0), Shader: newGlass(shade.RGB(0.9, 0.97, 0.95), 1.2)},
		{Mesh: sphere, Model: newTransform(0.4, 0.36, 0.95, 0.36, 0), Shader: newGlass(shade.RGB(0.95, 0.3, 0.02), 2)},
	}
}

// newDrapedSphere returns velvet that hangs in folds from the upper half of a unit sphere.
func newDrapedSphere() []raster.Object {
	cloth := newPolarMesh(func(angle, t float64) (radius, y float64) {
		const contactEnd, length = 1.35, 3.1 // distances along the cloth, from the top
		distance := t * length
		contact, hanging := min(distance, contactEnd), max(distance-contactEnd, 0)
		folds := math.Sin(9*angle+1.3*math.Sin(2*angle)+0.5*hanging) + 0.35*math.Sin(16*angle+1)
		slack := max(distance-0.8, 0)
		radius = math.Sin(contact) + hanging*math.Cos(contactEnd)*0.8 + 0.085*slack*slack/(0.3+slack)*folds
		return radius, math.Cos(contact) - hanging*math.Sin(contactEnd)
	})
	velvet := pbr.Material{
		Color: shade.RGB(0.1, 0.004, 0.05).Vec4(shade.F(1)), Roughness: shade.F(1),
		Sheen: &pbr.Sheen{Color: shade.RGB(0.9, 0.25, 0.6), Roughness: shade.F(0.45)},
	}
	return []raster.Object{{Mesh: cloth, Shader: velvet.Shader(nil)}}
}
