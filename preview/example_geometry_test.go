package preview_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/show"
	"github.com/raster/raster/meshes"
	"github.com/raster/raster/model"
	"github.com/raster/raster/preview"
)

// An assembly has a generated base, and two loaded models with different up axes.
func Example_assembly() {
	base, err := meshes.NewBox(raster.Box{Min: mgl32.Vec3{-2.2, -0.15, -0.9}, Max: mgl32.Vec3{1, 0, 0.9}})
	exitOnError(err)
	robot, err := model.Load("testdata/walker.gltf") // y is up
	exitOnError(err)
	plate, err := model.Load("testdata/engraved.stl") // z is up
	exitOnError(err)

	assembly := &model.Model{Up: mgl32.Vec3{0, 1, 0}, Objects: []raster.Object{{Mesh: base}}}
	exitOnError(assembly.AddModel(robot, mgl32.Translate3D(0.4, 0, 0)))
	exitOnError(assembly.AddModel(plate, mgl32.Translate3D(-2, 0, 0).Mul4(mgl32.Scale3D(0.03, 0.03, 0.03))))

	img := image.NewRGBA(image.Rect(0, 0, 800, 360))
	for i, mode := range []preview.Mode{preview.Lit, preview.LineDrawing} {
		ctx := context.Background()
		stage, err := preview.NewStage(ctx, assembly, preview.Options{Size: image.Pt(400, 360), Mode: mode, Edges: true})
		exitOnError(err)
		exitOnError(stage.SetPosition(ctx, image.Pt(400*i, 0)))
		exitOnError(stage.Draw(ctx, img))
	}
	show.SaveImage("assembly", img)
	fmt.Println(assembly.PartName(len(assembly.Objects) - 1))
	// Output: engraved
}

// The mesh of a signed distance function has a quad for each grid edge that crosses the
// surface. Its corners are the centers of the four adjacent cells, moved onto the surface.
func Example_signedDistance() {
	computeDistance := func(p mgl32.Vec3) float32 { // a torus, blended with a sphere
		torus := mgl32.Vec2{mgl32.Vec2{p[0], p[2]}.Len() - 0.7, p[1]}.Len() - 0.2
		sphere := p.Sub(mgl32.Vec3{0.4, 0.25, 0}).Len() - 0.4
		blend := max(0, 0.2-mgl32.Abs(torus-sphere))
		return min(torus, sphere) - blend*blend/0.8
	}
	const cellCount, step = 64, 2.0 / 64
	axes := [3]mgl32.Vec3{{step, 0, 0}, {0, step, 0}, {0, 0, step}}
	projectToSurface := func(p mgl32.Vec3) raster.Vertex {
		var normal mgl32.Vec3
		for k, axis := range axes {
			normal[k] = computeDistance(p.Add(axis)) - computeDistance(p.Sub(axis))
		}
		normal = normal.Normalize()
		return raster.Vertex{Position: p.Sub(normal.Mul(computeDistance(p))), Normal: normal}
	}
	mesh := &raster.Mesh{}
	for i := range cellCount * cellCount * cellCount {
		p := mgl32.Vec3{float32(i % cellCount), float32(i / cellCount % cellCount), float32(i / cellCount / cellCount)}.Mul(step).Sub(mgl32.Vec3{1, 1, 1})
		for k, axis := range axes {
			start, end := computeDistance(p), computeDistance(p.Add(axis))
			if (start < 0) == (end < 0) {
				continue
			}
			u, v := axes[(k+1)%3], axes[(k+2)%3]
			if end < 0 { // Front faces are counter-clockwise.
				u, v = v, u
			}
			for _, corner := range [6]mgl32.Vec2{{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}} {
				mesh.Vertices = append(mesh.Vertices, projectToSurface(p.Add(axis.Add(u.Mul(corner[0])).Add(v.Mul(corner[1])).Mul(0.5))))
			}
		}
	}
	m := &model.Model{Objects: []raster.Object{{Mesh: mesh}}}
	img, err := preview.Image(context.Background(), m, preview.Options{Size: image.Pt(400, 270), Color: color.RGBA{230, 130, 50, 255}})
	exitOnError(err)
	show.SaveImage("distance", img)
	fmt.Printf("%.1f\n", mesh.Bounds().Max)
	// Output: [0.9 0.6 0.9]
}

// A point cloud needs no normals, colors or point size to show its shape.
func Example_pointCloud() {
	cloud := &raster.Mesh{Primitive: raster.Points}
	for i := range 400 * 400 {
		x, z := float64(i%400)/200-1, float64(i/400)/200-1
		height := 0.25*math.Cos(12*math.Hypot(x, z))*math.Exp(-2*(x*x+z*z)) + 0.03*math.Sin(9*x)
		cloud.Vertices = append(cloud.Vertices, raster.Vertex{Position: mgl32.Vec3{float32(x), float32(height), float32(z)}})
	}
	m := &model.Model{Objects: []raster.Object{{Mesh: cloud}}}
	img, err := preview.Image(context.Background(), m, preview.Options{Size: image.Pt(400, 270)})
	exitOnError(err)
	show.SaveImage("cloud", img)
	fmt.Println(cloud.Len(), "points")
	// Output: 160000 points
}
