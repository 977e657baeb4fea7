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

// One call fills a G-buffer of distances and normals. Go code then colors each pixel by
// its normal, and outlines the depth discontinuities.
func Example_gBuffer() {
	r := image.Rectangle{Max: show.Size}
	distance := raster.NewPlane(r)
	normal := []*raster.Plane{raster.NewPlane(r), raster.NewPlane(r), raster.NewPlane(r)}
	_, err := raster.Measure(context.Background(), newSingleObjectScene(raster.Object{Mesh: shapes.NewKnot(300, 32)}),
		raster.Output{Shader: shade.Raw(shade.Position.Sub(shade.Eye).Len()), Planes: []*raster.Plane{distance}},
		raster.Output{Shader: shade.Raw(shade.Normal), Planes: normal})
	if err != nil {
		log.Fatal(err)
	}

	img := image.NewRGBA(r)
	for y := range r.Dy() {
		for x := range r.Dx() {
			// An uncovered pixel has NaN, for which the comparison is false.
			near := func(dx, dy int) bool { return mgl32.Abs(distance.At(x+dx, y+dy)-distance.At(x, y)) < 0.1 }
			channel := func(k int) uint8 { return uint8((normal[k].At(x, y) + 1) * 127) }
			if near(-1, 0) && near(1, 0) && near(0, -1) && near(0, 1) {
				img.Set(x, y, color.RGBA{channel(0), channel(1), channel(2), 255})
			} else {
				img.Set(x, y, color.RGBA{24, 26, 32, 255})
			}
		}
	}
	show.PrintImage("gbuffer", img)
	// Output:
	// ........................................
	// .............**++++*#...................
	// ...........**+.....++++++*..............
	// ..........=**....=--.=*..-=+............
	// ...........+*#=-::...*#...--+...........
	// ............-+**#....+*#..===...........
	// ...........=**..--=+#=+*+===............
	// ............+*#.....+++.................
	// .............-++**++==..................
	// ........................................
}

// Sunlight and shadows are baked into a lightmap, which is then drawn unlit.
func Example_baking() {
	ctx, knot, sun := context.Background(), shapes.NewKnot(300, 32), mgl32.Vec3{-2, 3, 1}
	shadows := &shade.ShadowMap{Size: 512}
	if err := shadows.DrawSun(ctx, []raster.Object{{Mesh: knot}}, sun, knot.Bounds()); err != nil {
		log.Fatal(err)
	}

	// The mesh is unwrapped to its UVs, with its positions and normals as attributes.
	flat := &raster.Mesh{Indices: knot.Indices}
	var positions, normals []mgl32.Vec3
	for _, v := range knot.Vertices {
		texel := mgl32.Vec3{v.UV[0] * float32(show.Size.X), v.UV[1] * float32(show.Size.Y)}
		flat.Vertices = append(flat.Vertices, raster.Vertex{Position: texel})
		positions, normals = append(positions, v.Position), append(normals, v.Normal)
	}
	position, normal := shade.Attribute3(positions), shade.Attribute3(normals).Normalize()
	sunlight := normal.Dot(shade.V3(sun).Normalize()).Max(shade.F(0)).Mul(shadows.LitAt(position, normal, 4))
	light := shade.Opaque(shade.RGB(0.75, 0.65, 0.5).Scale(sunlight).Add(shade.RGB(0.22, 0.26, 0.34)))

	baked := image.NewRGBA(image.Rectangle{Max: show.Size})
	if _, err := raster.Draw(ctx, baked, &raster.Scene{Objects: []raster.Object{
		{Mesh: flat, Shader: light, Conservative: true}, // This pass covers every texel along a seam.
		{Mesh: flat, Shader: light},
	}}); err != nil {
		log.Fatal(err)
	}
	texture, err := raster.NewTexture(baked)
	if err != nil {
		log.Fatal(err)
	}
	show.PrintImage("lightmap", baked)
	show.DrawScene("baked", newSingleObjectScene(raster.Object{Mesh: knot, Shader: texture}))
	// Output:
	// --++-------------+#------+###+---=------
	// -=*#*=------------*-=-----=**=----------
	// -=*#@*=-------------*#-----------------=
	// =-=*#@=-------------+#*----------------*
	// =---+#-------=-------++=---------------*
	// -----+--#*+=+*-=-------=----------------
	// --------@@#**#-#*-----------------------
	// --------*##***#@#+------=+=---=---------
	// ---------+*+==+*#*=-----=*#+===+--------
	// ----------------+**-----=*@#*===+-------
	// ........................................
	// .............*=-----=...................
	// ...........*=-.....#*+====-.............
	// ..........*+-...:+--:*+..---............
	// ...........+=-=---...--...---...........
	// ............---==+...#*-..---...........
	// ...........*+-.:-----#+-----............
	// ............**=.....#*---...............
	// .............=*####+--..................
	// ........................................
}
