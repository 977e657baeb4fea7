package main

import (
	"context"
	"image"
	"image/color"
	"image/draw"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/image/colornames"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/model"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview"
	"github.com/raster/raster/shade"
)

// drawGallery draws glass, metal, cloth and a part without materials in a row, each with the default options of package preview.
func drawGallery() (image.Image, error) {
	const size = 360
	bracket, err := newEngravedBracket("raster")
	if err != nil {
		return nil, err
	}
	gallery := image.NewRGBA(image.Rect(0, 0, 4*size, size))
	for i, objects := range [][]raster.Object{newGlassware(), newSpherePyramid(), newDrapedSphere(), bracket} {
		img, err := preview.Image(context.Background(), &model.Model{Objects: objects}, preview.Options{Size: image.Pt(size, size), Samples: 16})
		if err != nil {
			return nil, err
		}
		draw.Draw(gallery, img.Rect.Add(image.Pt(i*size, 0)), img, image.Point{}, draw.Src)
	}
	return gallery, nil
}

// newEngravedBracket returns a bracket with word engraved in its wall.
func newEngravedBracket(word string) ([]raster.Object, error) {
	const width, height, depth = 600, 240, 12
	bold, err := opentype.Parse(gobold.TTF)
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(bold, &opentype.FaceOptions{Size: 170, DPI: 72})
	if err != nil {
		return nil, err
	}
	letters := image.NewAlpha(image.Rect(0, 0, width+1, height+1))
	drawer := font.Drawer{Dst: letters, Src: image.Opaque, Face: face}
	drawer.Dot = fixed.P((width-drawer.MeasureString(word).Round())/2, 170)
	drawer.DrawString(word)

	wall := new(raster.Mesh)
	for y := range height + 1 {
		for x := range width + 1 {
			if index, below := uint32(len(wall.Vertices)), uint32(len(wall.Vertices))+width+1; x < width && y < height {
				wall.Indices = append(wall.Indices, index, below, index+1, index+1, below, below+1)
			}
			z := depth * float32(letters.AlphaAt(x, y).A) / 255
			wall.Vertices = append(wall.Vertices, raster.Vertex{Position: mgl32.Vec3{float32(x), float32(-y), -z}})
		}
	}
	objects := []raster.Object{{Mesh: wall, Shader: &raster.Phong{}}}
	addBox := func(x0, y0, z0, x1, y1, z1 float32) {
		transform := mgl32.Translate3D((x0+x1)/2, (y0+y1)/2, (z0+z1)/2).Mul4(mgl32.Scale3D((x1-x0)/2, (y1-y0)/2, (z1-z0)/2))
		objects = append(objects, raster.Object{Mesh: shapes.NewCube(), Model: transform, Shader: &raster.Phong{}})
	}
	addBox(0, 0, -60, width, 20, 0) // the wall's top, sides and bottom
	addBox(-20, -440, -60, 0, 20, 0)
	addBox(width, -440, -60, width+20, 20, 0)
	addBox(0, -440, -60, width, -height, 0)
	addBox(-20, -490, -60, width+20, -440, 300) // the base
	for x := float32(30); x < width; x += 128 {
		addBox(x, -440, 0, x+28, -280, 90) // ribs
		addBox(x, -440, 90, x+28, -380, 220)
	}
	return objects, nil
}

// newSpherePyramid returns metallic and dielectric spheres, in three layers.
func newSpherePyramid() (objects []raster.Object) {
	newMaterial := func(c color.Color, metallic, roughness float32) raster.Shader {
		return pbr.Material{Color: pbr.Linear(shade.Color(c)), Metallic: shade.F(metallic), Roughness: shade.F(roughness)}.Shader(nil)
	}
	shaders := []raster.Shader{
		newMaterial(color.RGBA{255, 215, 130, 255}, 1, 0.15), newMaterial(colornames.Crimson, 0, 0.2), newMaterial(colornames.White, 1, 0.05),
		newMaterial(colornames.Black, 0, 0.1), newMaterial(color.RGBA{250, 170, 140, 255}, 1, 0.3),
	}
	sphere := shapes.NewSphere(64, 32)
	for layer := range 3 {
		rowCount := 3 - layer
		for i := range rowCount * rowCount {
			transform := newTransform(float32(2*(i%rowCount)+layer), 1.4142*float32(layer), float32(2*(i/rowCount)+layer), 1, 0)
			objects = append(objects, raster.Object{Mesh: sphere, Model: transform, Shader: shaders[(len(objects)+2)%len(shaders)]})
		}
	}
	return objects
}
