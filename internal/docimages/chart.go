package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"os"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"golang.org/x/image/colornames"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// A timing is one row of the table of the two rasterizers, in nanoseconds.
type timing struct {
	shape                       string
	size, scanline, boundingBox float64
}

// readTimings parses the rows of that table from docs/performance.md.
func readTimings() (rows []timing, err error) {
	page, err := os.ReadFile("docs/performance.md")
	for line := range strings.Lines(string(page)) {
		var t timing
		if _, err := fmt.Sscanf(line, "| %s | %f | %f | %f |", &t.shape, &t.size, &t.scanline, &t.boundingBox); err == nil && (t.shape == "fat" || t.shape == "sliver") {
			rows = append(rows, t)
		}
	}
	if err == nil && len(rows) == 0 {
		err = errors.New("docs/performance.md has no table of the rasterizers")
	}
	return rows, err
}

// drawChart plots the ratio of the bounding-box rasterizer's time to the scanline rasterizer's.
func drawChart() (image.Image, error) {
	rows, err := readTimings()
	if err != nil {
		return nil, err
	}
	img := image.NewRGBA(image.Rect(0, 0, 720, 380))
	fb, err := raster.NewFramebuffer(img, 16)
	if err != nil {
		return nil, err
	}
	fb.Clear(color.White)
	toPixel := func(size, ratio float64) mgl32.Vec3 {
		return mgl32.Vec3{float32(math.Round(90*math.Log2(size))) - 29.5, float32(math.Round(255-70*math.Log2(ratio))) + 0.5}
	}
	drawLabel := func(p mgl32.Vec3, dx, dy int, c color.Color, text string) {
		(&font.Drawer{Dst: fb, Src: image.NewUniform(c), Face: basicfont.Face7x13, Dot: fixed.P(int(p[0])+dx, int(p[1])+dy)}).DrawString(text)
	}
	scene := new(raster.Scene)
	addPrimitives := func(kind raster.Primitive, c color.Color, width float32, points ...mgl32.Vec3) {
		m := &raster.Mesh{Primitive: kind}
		for _, p := range points {
			m.Vertices = append(m.Vertices, raster.Vertex{Position: p})
		}
		scene.Objects = append(scene.Objects, raster.Object{Mesh: m, Shader: raster.Solid(c), Width: width})
	}

	for size := 2.0; size <= 256; size *= 2 {
		addPrimitives(raster.Lines, colornames.Gainsboro, 1, toPixel(size, 0.5), toPixel(size, 8))
		drawLabel(toPixel(size, 0.5), -4*len(fmt.Sprint(size)), 18, color.Black, fmt.Sprint(size))
	}
	for ratio := 0.5; ratio <= 8; ratio *= 2 {
		addPrimitives(raster.Lines, colornames.Gainsboro, 1, toPixel(2, ratio), toPixel(256, ratio))
		drawLabel(toPixel(2, ratio), -36, 4, color.Black, fmt.Sprintf("%3vx", ratio))
	}
	addPrimitives(raster.Lines, color.Black, 1, toPixel(2, 1), toPixel(256, 1))
	drawLabel(toPixel(2, 8), 0, -20, color.Black, "Time to find coverage: bounding box over scanline")
	drawLabel(toPixel(8, 0.5), 30, 42, color.Black, "length of the triangle, pixels")
	drawLabel(toPixel(64, 1), 8, -8, colornames.Dimgray, "scanline is faster")
	drawLabel(toPixel(64, 1), 8, 18, colornames.Dimgray, "bounding box is faster")
	for i, t := range rows {
		c, p := map[string]color.Color{"fat": colornames.Royalblue, "sliver": colornames.Orangered}[t.shape], toPixel(t.size, t.boundingBox/t.scanline)
		addPrimitives(raster.Points, c, 6, p)
		if i+1 < len(rows) && rows[i+1].shape == t.shape {
			addPrimitives(raster.Lines, c, 2, p, toPixel(rows[i+1].size, rows[i+1].boundingBox/rows[i+1].scanline))
		} else {
			drawLabel(p, -24, -10, c, t.shape)
		}
	}
	_, err = raster.Draw(context.Background(), fb, scene)
	return img, err
}
