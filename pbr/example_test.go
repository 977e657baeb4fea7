package pbr_test

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/internal/show"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
	"golang.org/x/image/colornames"
)

// Plastic and gold in the default studio, from smooth on the left to rough on the right.
func Example() {
	scene, ball := new(raster.Scene), shapes.NewSphere(64, 32)
	for row, material := range []pbr.Material{
		{Color: pbr.Linear(shade.Color(colornames.Crimson))},
		{Color: shade.RGB(1, 0.77, 0.34).Vec4(shade.F(1)), Metallic: shade.F(1)},
	} {
		for column := range 4 {
			material.Roughness = shade.F(float32(column) / 4)
			model := mgl32.Translate3D(2.25*float32(column), -2.25*float32(row), 0)
			scene.Objects = append(scene.Objects, raster.Object{Mesh: ball, Model: model, Shader: material.Shader(nil)})
		}
	}
	all := raster.Box{Min: mgl32.Vec3{-1, -3.25, -1}, Max: mgl32.Vec3{7.75, 1, 1}}
	scene.View, scene.Projection = raster.Camera{From: mgl32.Vec3{0, 0, 1}, Orthographic: true}.Fit(all, show.Size)
	show.DrawScene("materials", scene)
	// Output:
	// ........................................
	// ..======:...===+==....==++==...======:..
	// .======*--.+=#====-..=++====-.=======--.
	// .---==---:.=--=----..=-==----.=====---:.
	// ...=====.....====......=--=.....-----...
	// ...=+@+-.....+#@*......####.....#####...
	// .-:+++=--:.@=@#+++=..#@@####+.########:.
	// .-=======:.+=++++#=..*##**##+.########*.
	// ..=#####:...+####*....#####*...*#####=..
	// ........................................
}

// A spotlight and a point light, with a dimmed environment.
func ExampleLighting() {
	lamp := shade.RGB(1, 3, 3)
	lighting := &pbr.Lighting{
		Ambient: shade.F(0.15),
		Lights: []pbr.Light{
			pbr.Spot(lamp, lamp.Neg(), shade.RGB(60, 55, 45), shade.F(0.1), shade.F(0.25)),
			pbr.Point(shade.RGB(-2, -1, 1), shade.RGB(2, 4, 9)),
		},
	}
	material := pbr.Material{Color: pbr.Linear(shade.VertexColor), Roughness: shade.F(0.3)}
	mesh := shapes.NewKnot(400, 48)
	scene := &raster.Scene{Objects: []raster.Object{{Mesh: mesh, Shader: material.Shader(lighting)}}}
	scene.View, scene.Projection = raster.Camera{From: mgl32.Vec3{0, 0, 1}}.Fit(mesh.Bounds(), show.Size)
	show.DrawScene("lights", scene)
	// Output:
	// ........................................
	// .............::-:----...................
	// ...........:-:.....*******-.............
	// ..........:::...-==-:=#..--=............
	// ...........--:+==-...++...:-:...........
	// ............=:----...+*+..--:...........
	// ...........+*+.::::-=++===-:............
	// ............**+.....++=::...............
	// .............+*+++++=-..................
	// ........................................
}
