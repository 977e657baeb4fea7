package raster_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"log"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"golang.org/x/image/colornames"
)

func ExampleFill() {
	img := image.NewRGBA(image.Rect(0, 0, 16, 6))
	t := raster.NewTriangle(mgl32.Vec2{8, 0}, mgl32.Vec2{0, 6}, mgl32.Vec2{16, 6}, colornames.White)
	if err := raster.Fill(img, t); err != nil {
		log.Fatal(err)
	}
	printImage(img)
	// Output:
	// .......@@.......
	// ......@@@@......
	// .....@@@@@@.....
	// ...@@@@@@@@@@...
	// ..@@@@@@@@@@@@..
	// .@@@@@@@@@@@@@@.
}

func ExampleFill_gradient() {
	img := image.NewRGBA(image.Rect(0, 0, 24, 6))
	err := raster.Fill(img, raster.Triangle{
		{Position: mgl32.Vec3{0, 0}, Color: colornames.White},
		{Position: mgl32.Vec3{0, 6}, Color: colornames.White},
		{Position: mgl32.Vec3{26, 3}, Color: colornames.Black},
	})
	if err != nil {
		log.Fatal(err)
	}
	printImage(img)
	// Output:
	// @@@#....................
	// @@@###****+++...........
	// @@@###****+++===----::..
	// @@@###****+++===----::..
	// @@@###****+++...........
	// @@@#....................
}

// The nearer of two triangles is visible at each pixel, in either order.
func ExampleFill_depth() {
	light, dark := colornames.White, colornames.Dimgray
	img := image.NewRGBA(image.Rect(0, 0, 24, 6))
	err := raster.Fill(img, raster.Triangle{
		{Position: mgl32.Vec3{0, 0, 1}, Color: light},
		{Position: mgl32.Vec3{0, 6, 1}, Color: light},
		{Position: mgl32.Vec3{24, 3, 0}, Color: light},
	}, raster.Triangle{
		{Position: mgl32.Vec3{24, 0, 1}, Color: dark},
		{Position: mgl32.Vec3{24, 6, 1}, Color: dark},
		{Position: mgl32.Vec3{0, 3, 0}, Color: dark},
	})
	if err != nil {
		log.Fatal(err)
	}
	printImage(img)
	// Output:
	// @@@@................====
	// @@@@@@@@@@@@============
	// @@@@========@@@@@@@@====
	// @@@@========@@@@@@@@====
	// @@@@@@@@@@@@============
	// @@@@................====
}

// With four samples a pixel, edges are smooth. The edge that the triangles
// share is not visible, though they are drawn in separate calls.
func ExampleFramebuffer() {
	img := image.NewRGBA(image.Rect(0, 0, 24, 6))
	fb, err := raster.NewFramebuffer(img, 4)
	if err != nil {
		log.Fatal(err)
	}
	for _, apex := range []mgl32.Vec2{{0, 3}, {24, 3}} {
		t := raster.NewTriangle(mgl32.Vec2{10, 0}, mgl32.Vec2{14, 6}, apex, colornames.White)
		if err := raster.Fill(fb, t); err != nil {
			log.Fatal(err)
		}
	}
	printImage(img)
	// Output:
	// .......-**@++-..........
	// ....-*@@@@@@@@@*++-.....
	// --*@@@@@@@@@@@@@@@@@*++.
	// .++*@@@@@@@@@@@@@@@@@*--
	// .....-++*@@@@@@@@@*-....
	// ..........-++@**-.......
}

// A cube in perspective.
func ExampleDraw() {
	img := image.NewRGBA(image.Rect(0, 0, 400, 300))
	stats, err := raster.Draw(context.Background(), img, &raster.Scene{
		View:       mgl32.LookAtV(mgl32.Vec3{2, 2.5, 4}, mgl32.Vec3{0, -0.2, 0}, mgl32.Vec3{0, 1, 0}),
		Projection: mgl32.Perspective(mgl32.DegToRad(45), 400.0/300, 0.1, 100),
		Objects:    []raster.Object{{Mesh: newCube(), Shader: &raster.Phong{}, Cull: raster.CullBack}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", stats)
	printImage(img)
	// Output:
	// {Primitives:12 Drawn:6 Culled:6 Invalid:0}
	// ........................................
	// ........................................
	// .............-----------------..........
	// .........++================--...........
	// .........+++++*********==----...........
	// .........+++++++********-----...........
	// ..........++++++++******----............
	// ..........+++++++++++***---.............
	// ...........+++++++++++++--..............
	// .................+++++++-...............
	// ........................................
	// ........................................
}

func ExampleTriangle_Spans() {
	t := raster.NewTriangle(mgl32.Vec2{0, 0}, mgl32.Vec2{0, 3}, mgl32.Vec2{9, 3}, nil)
	for span := range t.Spans(t.Bounds()) {
		fmt.Printf("%+v\n", span)
	}
	// Output:
	// {Y:0 X0:0 X1:1}
	// {Y:1 X0:0 X1:4}
	// {Y:2 X0:0 X1:7}
}

// newCube returns a cube from -1 to 1. Each face has UVs from 0 to 1.
func newCube() *raster.Mesh {
	m := new(raster.Mesh)
	for face := range 6 {
		axis, sign := face/2, float32(face%2*2-1)
		for _, uv := range []mgl32.Vec2{{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}} {
			v := raster.Vertex{UV: uv}
			v.Position[axis], v.Position[(axis+1)%3], v.Position[(axis+2)%3] = sign, sign*(2*uv[0]-1), 2*uv[1]-1
			m.Vertices = append(m.Vertices, v)
		}
	}
	return m
}

// printImage prints an image's brightness, in at most 40×12 characters.
func printImage(img image.Image) {
	r := img.Bounds()
	w, h := min(r.Dx(), 40), min(r.Dy(), 12)
	for y := range h {
		row := make([]byte, w)
		for x := range row {
			c := img.At(r.Min.X+(2*x+1)*r.Dx()/(2*w), r.Min.Y+(2*y+1)*r.Dy()/(2*h))
			row[x] = ".:-=+*#@"[color.GrayModel.Convert(c).(color.Gray).Y/32]
		}
		fmt.Printf("%s\n", row)
	}
}
