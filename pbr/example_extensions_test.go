package pbr_test

import (
	"context"
	"image"
	"log"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/internal/show"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// Car paint, velvet, brushed metal and a thin film, above clear, tinted and frosted glass
// and a soap bubble.
func ExampleBackdrop() {
	zero, one, ball := shade.F(0), shade.F(1), shapes.NewSphere(64, 32)
	white, solid := one.Vec4(), &pbr.Volume{Thickness: shade.F(0.8)}
	checker := shade.Mod(shade.Floor(shade.Position.XY().Scale(shade.F(2.5))).Dot(one.Vec2()), shade.F(2))
	wall := &raster.Mesh{Vertices: []raster.Vertex{{Position: mgl32.Vec3{-9, -9, -1}}, {Position: mgl32.Vec3{30, -9, -1}}, {Position: mgl32.Vec3{-9, 30, -1}}}}
	scene := &raster.Scene{Objects: []raster.Object{{Mesh: wall, Shader: shade.Opaque(shade.Mix(shade.F(0.4), shade.F(0.7), checker).Vec3())}}}

	lighting := &pbr.Lighting{Backdrop: new(pbr.Backdrop)}
	for i, material := range []pbr.Material{
		{Color: shade.RGB(0.7, 0.02, 0.02).Vec4(one), Metallic: one, Clearcoat: &pbr.Clearcoat{}},
		{Color: shade.RGB(0.05, 0, 0.15).Vec4(one), Roughness: one, Sheen: &pbr.Sheen{Color: shade.RGB(0.8, 0.3, 1)}},
		{Color: white, Metallic: one, Roughness: shade.F(0.2), Anisotropy: &pbr.Anisotropy{}},
		{Color: shade.RGB(0.3, 0.3, 0.3).Vec4(one), Metallic: one, Roughness: shade.F(0.1), Iridescence: &pbr.Iridescence{IOR: shade.F(1.8)}},
		{Color: white, Roughness: zero, Transmission: one, Volume: solid},
		{Color: white, Roughness: zero, Transmission: one, Volume: &pbr.Volume{AttenuationColor: shade.RGB(0.1, 0.8, 0.4)}},
		{Color: white, Roughness: shade.F(0.3), Transmission: one},
		{Color: white, Roughness: zero, Transmission: one, IOR: one, Iridescence: &pbr.Iridescence{}},
	} {
		model := mgl32.Translate3D(2.25*float32(i%4), -2.25*float32(i/4), 0)
		scene.Objects = append(scene.Objects, raster.Object{Mesh: ball, Model: model, Shader: material.Shader(lighting)})
	}
	all := raster.Box{Min: mgl32.Vec3{-1, -3.25, -1}, Max: mgl32.Vec3{7.75, 1, 1}}
	scene.View, scene.Projection = raster.Camera{From: mgl32.Vec3{0, 0, 1}, Orthographic: true}.Fit(all, show.Size)
	if err := lighting.Backdrop.Draw(context.Background(), image.Rectangle{Max: show.Size}, nil, scene); err != nil {
		log.Fatal(err)
	}
	show.DrawScene("extensions", scene)
	// Output:
	// ==**=**==**=**==*==**==*==**==*==**=**==
	// ===-=+=--**=+=---==**=+@@##@==*-:::::===
	// *+-*+-:*-:==-:::::-=========-*:.--..#..*
	// =-:-----:=*=-:::::-**+**##**+=::::::::-=
	// ==*======**=*----==**==@@@**==*=-====*==
	// **===@*+*==*=--#-**==**+*#==**=*++@*==**
	// =-=**===***--===---**++*+=*+=====**=**-=
	// =-=**===*+*--===---**+*+++#+*=+=#**=**-=
	// **===***+==*=---+=*==*++**=+**==*++*=-**
	// ==**=**==**=**==*==**==*==**==*==**=**==
}
