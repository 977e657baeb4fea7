package preview_test

import (
	"context"
	"fmt"
	"image"
	"log"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/internal/show"
	"github.com/raster/raster/model"
	"github.com/raster/raster/preview"
)

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A sprite sheet has ten poses of a walk cycle, with one framing and one ground.
func Example_spriteSheet() {
	ctx := context.Background()
	m, err := model.Load("testdata/walker.gltf")
	exitOnError(err)
	walk, err := m.FindAnimation("Walk")
	exitOnError(err)
	stage, err := preview.NewStage(ctx, m, preview.Options{Size: image.Pt(144, 180), From: mgl32.Vec3{3, 0.8, 1.5}, Animation: &walk})
	exitOnError(err)

	sheet := image.NewRGBA(image.Rect(0, 0, 5*144, 2*180))
	for i := range 10 {
		exitOnError(stage.SetTime(ctx, m.Animations[walk].Duration*float64(i)/10))
		exitOnError(stage.SetPosition(ctx, image.Pt(i%5*144, i/5*180)))
		exitOnError(stage.Draw(ctx, sheet))
	}
	show.SaveImage("spritesheet", sheet)
	fmt.Println(stage.Bounds())
	// Output: (576,180)-(720,360)
}

// A viewer orbits around a model at a fixed scale. The last two views zoom in and pan.
func Example_orbit() {
	ctx := context.Background()
	m, err := model.Load("testdata/walker.gltf")
	exitOnError(err)
	stage, err := preview.NewStage(ctx, m, preview.Options{Size: image.Pt(180, 180), Side: preview.Front})
	exitOnError(err)

	img := image.NewRGBA(image.Rect(0, 0, 4*180, 2*180))
	for i := range 8 {
		orbit := preview.Orbit{Yaw: float32(i) * math.Pi / 3, Pitch: 0.3, Zoom: 0.95}
		if i >= 6 {
			orbit.Zoom, orbit.Pan[1] = 2.2, 100
		}
		exitOnError(stage.SetOrbit(ctx, orbit))
		exitOnError(stage.SetPosition(ctx, image.Pt(i%4*180, i/4*180)))
		exitOnError(stage.Draw(ctx, img))
	}
	show.SaveImage("orbit", img)
	fmt.Println(stage.Bounds())
	// Output: (540,180)-(720,360)
}
