// Package show draws the scenes of examples. It prints them as ASCII art and, with the
// flag -images, also writes them as the manual's PNG files.
package show

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"os"
	"path/filepath"

	"github.com/raster/raster"
)

var outputDirectory = flag.String("images", "", "write the examples' images to this `directory`")

// Size is the size of the images.
var Size = image.Pt(480, 270)

// DrawScene draws scene on a dark background with 4 samples, and passes the result to
// PrintImage.
func DrawScene(name string, scene *raster.Scene) {
	img := image.NewRGBA(image.Rectangle{Max: Size})
	fb, err := raster.NewFramebuffer(img, 4)
	exitOnError(err)
	fb.Clear(color.RGBA{24, 26, 32, 255})
	_, err = raster.Draw(context.Background(), fb, scene)
	exitOnError(err)
	PrintImage(name, img)
}

// PrintImage prints img, whose size must be Size. With -images, it also writes name.png.
func PrintImage(name string, img image.Image) {
	const columns, rows = 40, 10
	for y := range rows {
		var row [columns]byte
		for x := range row {
			c := img.At((2*x+1)*Size.X/(2*columns), (2*y+1)*Size.Y/(2*rows))
			row[x] = ".:-=+*#@"[color.GrayModel.Convert(c).(color.Gray).Y/32]
		}
		fmt.Printf("%s\n", row[:])
	}
	SaveImage(name, img)
}

// SaveImage writes img as name.png if -images is set.
func SaveImage(name string, img image.Image) {
	if *outputDirectory != "" {
		var file bytes.Buffer
		exitOnError((&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, img))
		exitOnError(os.WriteFile(filepath.Join(*outputDirectory, name+".png"), file.Bytes(), 0o644))
	}
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
