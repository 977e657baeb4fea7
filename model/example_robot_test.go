package model_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"log"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/show"
	"github.com/raster/raster/model"
)

// workcell is an OBJ file with three parts, in meters and with z up.
const workcell = `
o table
v -1 -0.5 0 0.7 0.6 0.45
v 1 -0.5 0 0.7 0.6 0.45
v 1 1 0 0.7 0.6 0.45
v -1 1 0 0.7 0.6 0.45
f 1 2 3 4
o wedge
v -0.35 0.1 0 0.2 0.45 0.9
v 0.1 0.25 0 0.2 0.45 0.9
v 0 0.55 0 0.2 0.45 0.9
v -0.45 0.4 0 0.2 0.45 0.9
v 0 0.55 0.4 0.2 0.45 0.9
v -0.45 0.4 0.4 0.2 0.45 0.9
f 5 6 9 10
f 6 7 9
f 5 10 8
o pyramid
v -0.12 -0.1 0 0.95 0.4 0.1
v 0.12 -0.25 0 0.95 0.4 0.1
v 0.3 0 0 0.95 0.4 0.1
v 0.08 -0.08 0.4 0.95 0.4 0.1
f 11 12 14
f 12 13 14
`

// A calibrated camera on a robot gives color, metric depth, and a mask of one part.
func Example_robotCamera() {
	ctx, bounds := context.Background(), image.Rect(0, 0, 160, 270)
	m, err := model.Decode(strings.NewReader(workcell))
	if err != nil {
		log.Fatal(err)
	}
	camera := raster.Pinhole{FX: 220, FY: 220, CX: 79.5, CY: 134.5, Extrinsics: mgl32.Mat4FromRows(
		mgl32.Vec4{1, 0, 0, 0.05}, // the rows of OpenCV's [R|t]
		mgl32.Vec4{0, -0.6, -0.8, 0.15},
		mgl32.Vec4{0, 0.8, -0.6, 1.1},
		mgl32.Vec4{0, 0, 0, 1},
	)}
	scene := &raster.Scene{Objects: m.Objects}
	if scene.View, scene.Projection, err = camera.Matrices(bounds.Size()); err != nil {
		log.Fatal(err)
	}

	colors, meters := image.NewRGBA(bounds), raster.NewPlane(bounds)
	fb, err := raster.NewFramebuffer(colors, 0)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := raster.Draw(ctx, fb, scene); err != nil {
		log.Fatal(err)
	}
	if err := fb.Depth().ReadMetricDepth(meters, scene); err != nil {
		log.Fatal(err)
	}
	picks, err := raster.Pick(ctx, bounds, scene)
	if err != nil {
		log.Fatal(err)
	}

	depths, mask := image.NewGray(bounds), image.NewGray(bounds)
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			depths.SetGray(x, y, color.Gray{255 - uint8(min(120*meters.At(x, y), 255))})
			if object, _, ok := picks.At(x, y); ok && m.PartName(object) == "pyramid" {
				mask.Set(x, y, color.White)
			}
		}
	}
	fmt.Printf("pixel (100, 150) is %.3f m along the axis\n", meters.At(100, 150))
	printSideBySide("robot", colors, depths, mask)
	// Output:
	// pixel (100, 150) is 0.881 m along the axis
	// ........................................
	// ........................................
	// .=======......=======...................
	// -=======-----:=======::::::.............
	// ==========-==--=======++---........@@...
	// ==========--========+++++==.......@@@@..
	// ==========--=++++++++++++++.....@@@@@@@.
	// +++++++++=+++++++++++++++++.........@...
	// +++++++++++++++++++++++++++.............
	// +++++++++++++**************.............
}

// printSideBySide passes a row of equal-sized images to show.PrintImage.
func printSideBySide(name string, images ...image.Image) {
	row := image.NewRGBA(image.Rectangle{Max: show.Size})
	draw.Draw(row, row.Rect, image.Black, image.Point{}, draw.Src)
	for i, m := range images {
		draw.Draw(row, m.Bounds().Add(image.Pt(i*m.Bounds().Dx(), 0)), m, image.Point{}, draw.Over)
	}
	show.PrintImage(name, row)
}
