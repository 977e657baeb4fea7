package raster_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"log"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/shade"
)

// A 16-bit height map of a terrain whose x and y are in pixels. Smaller depths
// are nearer, so the Model negates z.
func Example_heightMap() {
	terrain := &raster.Mesh{
		Vertices: []raster.Vertex{
			{Position: mgl32.Vec3{0, 0, 0}}, {Position: mgl32.Vec3{32, 0, 0}},
			{Position: mgl32.Vec3{32, 8, 0}}, {Position: mgl32.Vec3{0, 8, 0}},
			{Position: mgl32.Vec3{12, 3.5, 900}},
		},
		Indices: []uint32{0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4},
	}
	depth, err := raster.NewDepthBuffer(image.Rect(0, 0, 32, 8))
	if err != nil {
		log.Fatal(err)
	}
	scene := &raster.Scene{Objects: []raster.Object{{Mesh: terrain, Model: mgl32.Scale3D(1, 1, -1)}}}
	if _, err := depth.Draw(context.Background(), scene); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f m\n", -depth.At(5, 3))
	printImage(depth.Gray16(0, -900))
	// Output:
	// 412.5 m
	// .:::::::::::::::::::::::::::::..
	// .::-=====================--:::..
	// .::-==++***********+++===--:::..
	// .::-==++*##@@@###**+++===--:::..
	// .::-==++*########**+++===--:::..
	// .::-==++++++++++++++++===--:::..
	// .::------------------------:::..
	// ................................
}

// An ID mask: each pixel has the index of its object, and none is a blend of two.
func Example_idMask() {
	scene := &raster.Scene{Objects: []raster.Object{{Mesh: newCube()}, {Mesh: newCube(), Model: mgl32.Translate3D(2.5, 0, 0)}}}
	mask := image.NewGray(image.Rect(0, 0, 400, 300))
	scene.View, scene.Projection = raster.Camera{}.Fit(raster.Box{Min: mgl32.Vec3{-1, -1, -1}, Max: mgl32.Vec3{3.5, 1, 1}}, mask.Rect.Size())
	picks, err := raster.Pick(context.Background(), mask.Rect, scene)
	if err != nil {
		log.Fatal(err)
	}
	for y := range mask.Rect.Dy() {
		for x := range mask.Rect.Dx() {
			if object, _, ok := picks.At(x, y); ok {
				mask.SetGray(x, y, color.Gray{Y: uint8(100 * (object + 1))})
			}
		}
	}
	printImage(mask)
	// Output:
	// ........................................
	// ......=============.....................
	// .==================####################.
	// ..===============#####################..
	// ..===============#####################..
	// ..===============#####################..
	// ...==============####################...
	// ....=============####################...
	// ............==...###################....
	// .....................#############......
	// .............................####.......
	// ........................................
}

// An image too large for memory is drawn in bands, under one Viewport.
func Example_poster() {
	mesh, poster := newCube(), image.Rect(0, 0, 1200, 900)
	scene := &raster.Scene{Samples: 4, Viewport: poster, Objects: []raster.Object{{Mesh: mesh, Shader: &raster.Phong{}}}}
	scene.View, scene.Projection = raster.Camera{}.Fit(mesh.Bounds(), poster.Size())
	render := func(r image.Rectangle) []byte {
		img := image.NewRGBA(r)
		if _, err := raster.Draw(context.Background(), img, scene); err != nil {
			log.Fatal(err)
		}
		return img.Pix
	}
	var file bytes.Buffer
	for y := 0; y < poster.Dy(); y += 100 {
		file.Write(render(image.Rect(0, y, poster.Dx(), y+100)))
	}
	fmt.Println("the same bytes as in one draw:", bytes.Equal(file.Bytes(), render(poster)))
	// Output:
	// the same bytes as in one draw: true
}

// A G-buffer: the distance to the visible surface at each pixel, its normal, and its object.
func ExampleMeasure() {
	r := image.Rect(0, 0, 400, 300)
	scene := &raster.Scene{
		Objects:    []raster.Object{{Mesh: newCube()}},
		View:       mgl32.Translate3D(0, 0, -5),
		Projection: mgl32.Perspective(1, 4.0/3, 1, 10),
	}
	distance := raster.NewPlane(r)
	normal := []*raster.Plane{raster.NewPlane(r), raster.NewPlane(r), raster.NewPlane(r)}
	picks, err := raster.Measure(context.Background(), scene,
		raster.Output{Shader: shade.Raw(shade.Position.Sub(shade.Eye).Len()), Planes: []*raster.Plane{distance}},
		raster.Output{Shader: shade.Raw(shade.Normal), Planes: normal})
	if err != nil {
		log.Fatal(err)
	}
	object, _, _ := picks.At(200, 150)
	fmt.Printf("object %d is %.2f away, and its normal's z is %.0f\n", object, distance.At(200, 150), normal[2].At(200, 150))
	fmt.Println("in the corner:", distance.At(0, 0))
	// Output:
	// object 0 is 4.00 away, and its normal's z is 1
	// in the corner: NaN
}
