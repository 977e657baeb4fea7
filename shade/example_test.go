package shade_test

import (
	"context"
	"image"
	"image/color"
	"log"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/internal/show"
	"github.com/raster/raster/shade"
)

// newFloorScene returns a knot on a wide floor, both with one shader.
func newFloorScene(s raster.Shader) *raster.Scene {
	floor := raster.Object{Mesh: shapes.NewCube(), Model: mgl32.Translate3D(0, -31, 0).Mul4(mgl32.Scale3D(30, 30, 30)), Shader: s}
	return &raster.Scene{
		View:       mgl32.Mat4{0: 1, 5: 0.96, 6: 0.28, 9: -0.28, 10: 0.96, 13: 0.1, 14: -4.5, 15: 1},
		Projection: mgl32.Frustum(-0.16, 0.16, -0.09, 0.09, 0.3, 100),
		Objects:    []raster.Object{{Mesh: shapes.NewKnot(300, 32), Shader: s}, floor},
	}
}

// newSingleObjectScene returns a scene of one object, seen from the front.
func newSingleObjectScene(o raster.Object) *raster.Scene {
	scene := &raster.Scene{Objects: []raster.Object{o}}
	scene.View, scene.Projection = raster.Camera{From: mgl32.Vec3{0, 0, 1}}.Fit(o.Mesh.Bounds(), show.Size)
	return scene
}

// A Go loop sums the point lights. It runs once, while the expression is built.
func Example_lampsAndFog() {
	light := shade.RGB(0.05, 0.05, 0.05)
	for _, lamp := range []struct{ position, color mgl32.Vec3 }{
		{mgl32.Vec3{-1.8, 0, 1}, mgl32.Vec3{2, 0.8, 0.3}},
		{mgl32.Vec3{1.8, 0.3, 1}, mgl32.Vec3{0.4, 1, 2.2}},
		{mgl32.Vec3{-3, 0, -5}, mgl32.Vec3{0.5, 2, 0.7}},
	} {
		toLamp := shade.V3(lamp.position).Sub(shade.Position)
		facing := shade.Normal.Dot(toLamp.Normalize()).Max(shade.F(0))
		light = light.Add(shade.V3(lamp.color).Scale(facing.Div(toLamp.Dot(toLamp))))
	}
	fog := shade.Smoothstep(shade.F(3), shade.F(20), shade.Eye.Sub(shade.Position).Len())
	shader := shade.Opaque(shade.ToSRGB(shade.Mix(light, shade.RGB(0.2, 0.22, 0.3), fog)))

	show.DrawScene("lamps", newFloorScene(shader))
	// Output:
	// ........................................
	// +++++++++++++--==+++=+++++++++++++++++++
	// ++==========+=======---===============++
	// =======++++#+==++*+++=+=++**============
	// ++++******++#=*=======+====*----------==
	// =============*+===++=++===+-------------
	// =============*+======++-================
	// +++++++++++++++**++++===+++++++++++++++=
	// *########*****+++++++++++++++***********
	// @@@@@@@####*****+++++++++++******#######
}

// Cel shading quantizes the light to three tones, and darkens the silhouette.
func Example_toon() {
	facing := shade.Normal.Dot(shade.RGB(-1, 2, 2).Normalize())
	// edge rises from 0 to 1 over one pixel, so it is sharp and antialiased.
	edge := func(x shade.Float, at float32) shade.Float {
		return shade.Saturate(x.Sub(shade.F(at)).Div(shade.FWidth(x)).Add(shade.F(0.5)))
	}
	tone := shade.F(0.5).Add(edge(facing, 0.2).Add(edge(facing, 0.8)).Mul(shade.F(0.25)))
	outline := edge(shade.Normal.Dot(shade.ToEye), 0.45)
	shader := shade.Opaque(shade.VertexColor.RGB().Scale(tone.Mul(outline)))

	show.DrawScene("toon", newSingleObjectScene(raster.Object{Mesh: shapes.NewKnot(400, 48), Shader: shader}))
	// Output:
	// ........................................
	// .............=-------...................
	// ...........=-:.....**=====..............
	// ..........-=-....++-.+=..-==............
	// ...........--:++-....+=....==...........
	// ............-----....**...==-...........
	// ...........+*+...:::-+*++==:............
	// ............**......:*+:................
	// .............+******+-..................
	// ........................................
}

// newStudNormalMap returns a normal map of one hemispherical bump.
func newStudNormalMap() image.Image {
	m := image.NewNRGBA(image.Rect(0, 0, 64, 64))
	for y := range 64 {
		for x := range 64 {
			right, up := 2*x-63, 63-2*y
			if right*right+up*up > 48*48 {
				right, up = 0, 0
			}
			m.SetNRGBA(x, y, color.NRGBA{uint8(128 + 2*right), uint8(128 + 2*up), uint8(255 - (right*right+up*up)/54), 255})
		}
	}
	return m
}

// A normal map needs no tangents in the mesh.
func Example_normalMap() {
	studs, err := raster.NewTextureAs(newStudNormalMap(), raster.Straight)
	if err != nil {
		log.Fatal(err)
	}
	normal := shade.NormalMap(studs, shade.UV.Mul(shade.V2(mgl32.Vec2{20, 10})))
	sun := shade.RGB(-1, 1, 1).Normalize()
	diffuse := normal.Dot(sun).Max(shade.F(0)).Add(shade.F(0.15))
	specular := shade.Pow(normal.Dot(sun.Add(shade.ToEye).Normalize()).Max(shade.F(0)), shade.F(40))
	shader := shade.Opaque(shade.RGB(0.9, 0.45, 0.2).Scale(diffuse).Add(specular.Mul(shade.F(0.5)).Vec3()))

	show.DrawScene("normalmap", newSingleObjectScene(raster.Object{Mesh: shapes.NewSphere(96, 48), Shader: shader}))
	// Output:
	// ........................................
	// ................=*+++=-:................
	// .............+****+++===--..............
	// ............+=*#@@#+===---..............
	// ...........+====*=-==-.-:::.............
	// ...........==#+#=++=*=.:-.-.............
	// ............=+==-----:::................
	// .............----:.::...................
	// .................-......................
	// ........................................
}

func ExampleShadowMap() {
	sun := mgl32.Vec3{-2, 3, 1.5}
	shadows := &shade.ShadowMap{Size: 512}
	sunlight := shade.Normal.Dot(shade.V3(sun).Normalize()).Max(shade.F(0)).Mul(shadows.Lit(4))
	scene := newFloorScene(shade.Opaque(shade.RGB(0.75, 0.65, 0.5).Scale(sunlight).Add(shade.RGB(0.22, 0.26, 0.34))))

	// Do this again whenever the sun or the knot has moved.
	knot := scene.Objects[:1]
	if err := shadows.DrawSun(context.Background(), knot, sun, knot[0].Mesh.Bounds()); err != nil {
		log.Fatal(err)
	}
	show.DrawScene("shadows", scene)
	// Output:
	// ........................................
	// #############@#+----=###################
	// #############=-#####@##**###############
	// ############+-#--*+--#+#----############
	// ############+==-#####--###--############
	// #############-====--+#+#---#############
	// #############**#######==#=---###########
	// ##############+##@@@*--##------=########
	// ###################+==*#################
	// ########################################
}

// A sky is a function of a direction. The same function shades a skybox and the reflection
// in a mirror.
func Example_sky() {
	sky := func(direction shade.Vec3) shade.Vec3 {
		air := shade.Mix(shade.RGB(1, 0.75, 0.5), shade.RGB(0.15, 0.35, 0.75), shade.Sqrt(shade.Saturate(direction.Y().Mul(shade.F(2)))))
		sun := shade.Pow(direction.Dot(shade.RGB(-0.35, 0.1, -1).Normalize()), shade.F(1500))
		ground := shade.Smoothstep(shade.F(0), shade.F(-0.03), direction.Y())
		return shade.Mix(air.Add(sun.Vec3()), shade.RGB(0.3, 0.26, 0.22).Scale(shade.F(1).Sub(direction.Y())), ground)
	}
	ray := shade.ToEye.Neg()
	scene := &raster.Scene{
		View: mgl32.Translate3D(0, 0, -4), Projection: mgl32.Frustum(-0.16, 0.16, -0.09, 0.09, 0.3, 100),
		Objects: []raster.Object{
			{Mesh: shapes.NewCube(), Model: mgl32.Scale3D(50, 50, 50), Shader: shade.Opaque(sky(ray))},
			{Mesh: shapes.NewSphere(96, 48), Shader: shade.Opaque(sky(shade.Reflect(ray, shade.Normal)).Scale(shade.F(0.85)))},
		},
	}
	show.DrawScene("sky", scene)
	// Output:
	// ========================================
	// ++++++++++++++------------++++++++++++++
	// +++++***++++----------------++++++++++++
	// ++++*@@@@*+=----------------=+++++++++++
	// **********+==================+**********
	// ----------:------------------:----------
	// ----------------------------------------
	// --------------============--------------
	// ---------------==========---------------
	// ----------------------------------------
}

// Each point is drawn as a sphere impostor, colored by a custom attribute.
func Example_sprites() {
	points := &raster.Mesh{Vertices: shapes.NewKnot(70, 1).Vertices, Primitive: raster.Points}
	heat := make([]float32, len(points.Vertices))
	for i := range heat {
		heat[i] = float32(i) / float32(len(heat))
	}
	offset := shade.PointUV.Scale(shade.F(2)).Sub(shade.F(1).Vec2())
	height := shade.F(1).Sub(offset.Dot(offset))
	color := shade.Mix(shade.RGB(0.2, 0.5, 1), shade.RGB(1, 0.5, 0.1), shade.Attribute(heat))
	shader := shade.Discard(height.Less(shade.F(0)), shade.Opaque(color.Scale(shade.Sqrt(height))))

	scene := newSingleObjectScene(raster.Object{Mesh: points, Shader: shader, Width: 26, Model: mgl32.Scale3D(0.9, 0.9, 0.9)})
	show.DrawScene("sprites", scene)
	// Output:
	// ........................................
	// .............+=+==+-....................
	// ...........+:.......+====...............
	// ..........-+......-=:+:....=............
	// ...........:=.-:---.--.....--...........
	// ............==+===-.-=.....+............
	// ...........:=.....-++=-:-++:............
	// ............--.......=:.................
	// .............=-=..-==...................
	// ........................................
}
