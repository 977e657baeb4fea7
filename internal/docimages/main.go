// Docimages draws the images of the manual, from generated models and from the
// figures in docs/performance.md. Run it from the root of the repository:
//
//	go run ./internal/docimages
package main

import (
	"bytes"
	"image"
	"image/png"
	"log"
	"os"
)

func main() {
	for name, draw := range map[string]func() (image.Image, error){"scene.png": drawScene, "rasterizers.png": drawChart, "gallery.png": drawGallery} {
		m, err := draw()
		if err != nil {
			log.Fatal(err)
		}
		var file bytes.Buffer
		if err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, m); err != nil {
			log.Fatal(err)
		}
		if err := os.WriteFile("docs/img/"+name, file.Bytes(), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
