package preview_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"log"

	"github.com/raster/raster/model"
	"github.com/raster/raster/preview"
)

func ExampleImage() {
	m, err := model.Load("testdata/engraved.stl")
	if err != nil {
		log.Fatal(err)
	}
	img, err := preview.Image(context.Background(), m, preview.Options{Background: color.Transparent})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(img.Bounds(), img.RGBAAt(0, 0).A, img.RGBAAt(256, 256).A)
	// Output: (0,0)-(512,512) 0 255
}

// A large image can be drawn in bands, which need little memory.
func ExampleStage_Draw() {
	ctx := context.Background()
	m, err := model.Load("testdata/engraved.stl")
	if err != nil {
		log.Fatal(err)
	}
	stage, err := preview.NewStage(ctx, m, preview.Options{Size: image.Pt(800, 400)})
	if err != nil {
		log.Fatal(err)
	}
	band := image.NewRGBA(image.Rect(0, 0, 800, 200))
	for band.Rect.Overlaps(stage.Bounds()) {
		if err := stage.Draw(ctx, band); err != nil {
			log.Fatal(err)
		}
		fmt.Println(band.Rect)
		band.Rect = band.Rect.Add(image.Pt(0, 200))
	}
	// Output:
	// (0,0)-(800,200)
	// (0,200)-(800,400)
}
