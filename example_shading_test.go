package raster_test

import (
	"context"
	"image"
	"image/color"
	"log"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/shade"
	"golang.org/x/image/colornames"
)

// A lit thumbnail on a transparent background, ready for png.Encode.
func Example_thumbnail() {
	mesh := newCube()
	img := image.NewNRGBA(image.Rect(0, 0, 256, 256))
	scene := &raster.Scene{Samples: 4, Objects: []raster.Object{{
		Mesh:   mesh,
		Shader: &raster.Phong{Base: raster.Solid(colornames.Orange), Lights: []raster.Light{{Toward: mgl32.Vec3{1, 4, 3}}}},
	}}}
	scene.View, scene.Projection = raster.Camera{}.Fit(mesh.Bounds(), img.Rect.Size())
	if _, err := raster.Draw(context.Background(), img, scene); err != nil {
		log.Fatal(err)
	}
	printImage(img)
	// Output:
	// ........................................
	// .=+++++++++++++++++++++++++++++++++::::.
	// ..=========================-::::::::::..
	// ..=========================:::::::::::..
	// ..=========================:::::::::::..
	// ..=========================::::::::::...
	// ...========================::::::::::...
	// ...========================::::::::::...
	// ...========================::::::::.....
	// .......====================:::::........
	// .................==========::...........
	// ........................................
}

// Pixel art keeps its hard edges, and the interior is visible through its transparent texels.
func Example_skin() {
	art := image.NewNRGBA(image.Rect(0, 0, 4, 4))
	for i, pixel := range "####" + "#..#" + "#..#" + "####" {
		if pixel == '#' {
			art.Set(i%4, i/4, colornames.Lightgreen)
		}
	}
	skin, err := raster.NewTexture(art)
	if err != nil {
		log.Fatal(err)
	}
	skin.Filter = raster.Nearest

	mesh, img := newCube(), image.NewNRGBA(image.Rect(0, 0, 256, 256))
	scene := &raster.Scene{Samples: 4, Objects: []raster.Object{{Mesh: mesh, Shader: &raster.Phong{Base: skin}, Cutout: 0.5}}}
	scene.View, scene.Projection = raster.Camera{}.Fit(mesh.Bounds(), img.Rect.Size())
	if _, err := raster.Draw(context.Background(), img, scene); err != nil {
		log.Fatal(err)
	}
	printImage(img)
	// Output:
	// ........................................
	// .+=--------------*********-------------.
	// .:++++++*******************+=====-----..
	// ..++++++++*****************=====---*--..
	// ..+++++.......+==**********====.****--..
	// ..++++++......===**********===..***--...
	// ...+++++.++++====**********===*****--...
	// ...+++++++++========*******===***----...
	// ...++++++++++++.....*******==------.....
	// ......:++++++++++++++******=----........
	// .................+++++++***--...........
	// ..........................:.............
}

// Slices is a shader that discards every other horizontal slice of an object, and is
// brighter toward the top.
type Slices struct{ Thickness float32 }

func (Slices) Inputs() raster.Inputs { return raster.InputPosition }

func (s Slices) Shade(f *raster.Fragments) {
	for i, y := range f.Position[1] {
		if int((y+1.01)/s.Thickness)%2 == 1 {
			f.Discard(i)
		}
		gray := 0.65 + 0.3*y
		f.Color[0][i], f.Color[1][i], f.Color[2][i], f.Color[3][i] = gray, gray, gray, 1
	}
}

func ExampleShader() {
	mesh, img := newCube(), image.NewRGBA(image.Rect(0, 0, 256, 256))
	scene := &raster.Scene{Objects: []raster.Object{{Mesh: mesh, Shader: Slices{0.7}, Cull: raster.CullBack}}}
	scene.View, scene.Projection = raster.Camera{}.Fit(mesh.Bounds(), img.Rect.Size())
	if _, err := raster.Draw(context.Background(), img, scene); err != nil {
		log.Fatal(err)
	}
	printImage(img)
	// Output:
	// ........................................
	// .@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@.
	// ..@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@###..
	// ..#####################@@@@@@########...
	// ..........######################........
	// ........................................
	// ...................................++...
	// ...=++++++++...................++====...
	// ...============++++++++++..+++=====.....
	// .......--=======================........
	// .................---========-...........
	// ........................................
}

// A point is in shadow if the light's depth buffer has a smaller depth at its position.
func Example_shadows() {
	ctx, sun := context.Background(), mgl32.Vec3{-2, 3, 0.5}
	objects := []raster.Object{{Mesh: newCube()}, {Mesh: newCube(), Model: mgl32.Translate3D(0, -1.1, 0).Mul4(mgl32.Scale3D(3, 0.1, 3))}}
	world := raster.Box{Min: mgl32.Vec3{-3, -1.2, -3}, Max: mgl32.Vec3{3, 1, 3}}

	depth, err := raster.NewDepthBuffer(image.Rect(0, 0, 1024, 1024))
	if err != nil {
		log.Fatal(err)
	}
	fromSun := &raster.Scene{Objects: objects}
	fromSun.View, fromSun.Projection = raster.Camera{From: sun, Orthographic: true}.Fit(world, depth.Bounds().Size())
	if _, err := depth.Draw(ctx, fromSun); err != nil {
		log.Fatal(err)
	}
	toSun, err := fromSun.Projector(depth.Bounds())
	if err != nil {
		log.Fatal(err)
	}

	lit := raster.ShaderFunc(raster.InputPosition|raster.InputNormal, func(f raster.Fragment) mgl32.Vec4 {
		gray := float32(0.3)
		// The point is offset along its normal, so that the surface does not shadow itself.
		if p := toSun.Project(f.Position.Add(f.Normal.Mul(0.02))); p[2] <= depth.At(int(p[0]), int(p[1])) {
			gray += 0.7 * max(f.Normal.Dot(sun.Normalize()), 0)
		}
		return mgl32.Vec4{gray, gray * float32(f.Object+1) / 2, gray, 1}
	})
	objects[0].Shader, objects[1].Shader = lit, lit
	img, scene := image.NewRGBA(image.Rect(0, 0, 400, 300)), &raster.Scene{Samples: 4, Objects: objects}
	scene.View, scene.Projection = raster.Camera{From: mgl32.Vec3{0, 3, 2}}.Fit(world, img.Rect.Size())
	if _, err := raster.Draw(ctx, img, scene); err != nil {
		log.Fatal(err)
	}
	printImage(img)
	// Output:
	// ........................................
	// ........................................
	// ........................................
	// ........@@@@@@@++++++++++@@@@@@@........
	// ........@@@@@@@++++++++++@@@@@@@........
	// .......=@@@@@@@++++++++++-----@@........
	// .......@@@@@@@@---------------@@@.......
	// .......@@@@@@@@---------------@@@.......
	// ......@@@@@@@@@@@@@@@@@@@@@@@@@@@*......
	// ......@@@@@@@@@@@@@@@@@@@@@@@@@@@@......
	// ......@@@@@@@@@@@@@@@@@@@@@@@@@@@@......
	// .....******************************.....
}

// To bake, draw a mesh at its UVs, with the required surface values as an attribute. This
// bakes the heights of a triangle. The conservative object fills the texels along the seam,
// and the second object then overwrites the texels whose centers it covers.
func Example_baking() {
	img := image.NewGray16(image.Rect(0, 0, 32, 4))
	uvs, heights := []mgl32.Vec2{{0, 0}, {1, 0}, {1, 1}}, []float32{0.2, 1, 1}
	uvMesh := new(raster.Mesh)
	for _, uv := range uvs {
		uvMesh.Vertices = append(uvMesh.Vertices, raster.Vertex{Position: mgl32.Vec3{32 * uv[0], 4 * uv[1]}})
	}
	height := shade.Opaque(shade.Attribute(heights).Vec3())
	scene := &raster.Scene{Objects: []raster.Object{
		{Mesh: uvMesh, Shader: height, Conservative: true},
		{Mesh: uvMesh, Shader: height},
	}}
	if _, err := raster.Draw(context.Background(), img, scene); err != nil {
		log.Fatal(err)
	}
	printImage(img)
	// Output:
	// -------=====+++++*****#####@@@@@
	// ........+++++++++*****#####@@@@@
	// ................******#####@@@@@
	// ........................@@@@@@@@
}

// A wireframe needs no bias to be visible over the same mesh drawn solid.
func Example_wireframe() {
	mesh, img := newCube(), image.NewRGBA(image.Rect(0, 0, 256, 256))
	scene := &raster.Scene{Samples: 4, Objects: []raster.Object{
		{Mesh: mesh, Shader: raster.Solid(color.Gray{Y: 80})},
		{Mesh: mesh, Shader: raster.Solid(color.White), Wireframe: true, Width: 10},
	}}
	scene.View, scene.Projection = raster.Camera{}.Fit(mesh.Bounds(), img.Rect.Size())
	if _, err := raster.Draw(context.Background(), img, scene); err != nil {
		log.Fatal(err)
	}
	printImage(img)
	// Output:
	// .............*@@@@@@@@@@@@+.............
	// @@@@@@@@@=-----------@@@---------@@@@-@+
	// .@---------------------#@@@@@--------*@.
	// .@*-------------------=@@--@#@-------@@.
	// .@@----------------@@------@--@@-----@+.
	// ..@------------@@@--------@@----@=---@..
	// ..@=--------@@------------@@-----@@-@@..
	// ..@@----@@*---------------@@-------@@@..
	// ..*@-@@-------------------@#------@@....
	// ....@@@@@-----------------@----@@.......
	// ..............+@@@@-------@-@@..........
	// ........................@@@.............
}
