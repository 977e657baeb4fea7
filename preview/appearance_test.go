package preview_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/model"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview"
	"github.com/raster/raster/shade"
)

// The floors of the letters are parallel to the face, so only occlusion distinguishes them.
func TestEngravedTextIsLegible(t *testing.T) {
	m, o := loadEngraved(t), preview.Options{Size: image.Pt(256, 256)}
	shaded := renderImage(t, m, o)
	stage, err := preview.NewStage(t.Context(), m, o)
	requireNoError(t, err)
	scene := stage.Scene()
	scene.Samples = 1
	picks, err := raster.Pick(t.Context(), stage.Bounds(), scene)
	requireNoError(t, err)

	var face, floors []int
	mesh := m.Objects[0].Mesh
	for y := range 256 {
		for x := range 256 {
			_, n, ok := picks.At(x, y)
			if !ok {
				continue
			}
			switch v := mesh.Vertices[3*n:]; {
			case v[0].Position[1] != v[1].Position[1] || v[0].Position[1] != v[2].Position[1]:
			case v[0].Position[1] == m.Bounds.Min[1]:
				face = append(face, int(shaded.RGBAAt(x, y).G))
			default:
				floors = append(floors, int(shaded.RGBAAt(x, y).G))
			}
		}
	}
	slices.Sort(face)
	slices.Sort(floors)
	darkFace, lightFloor := face[len(face)/10], floors[len(floors)*9/10]
	if len(floors) < 200 || lightFloor > darkFace*3/4 {
		t.Errorf("the 90th percentile of %d floor pixels is %d, expected at least 200 pixels and at most 3/4 of the face's 10th percentile, %d", len(floors), lightFloor, darkFace)
	}
}

func TestWhiteAndBlackSurfacesAreShaded(t *testing.T) {
	for _, gray := range []float32{0, 1} {
		physical := pbr.Material{Color: shade.RGB(gray, gray, gray).Vec4(shade.F(1))}
		unlit := physical
		unlit.Unlit = true
		for _, height := range []float32{0.1, 4} {
			m := loadOBJ(t, formatBoxOBJ(0, 0, 0, 4, height, 4), fmt.Sprintln("Kd", gray, gray, gray), nil)
			for name, shader := range map[string]raster.Shader{"Phong": m.Objects[0].Shader, "PBR": physical.Shader(nil), "unlit": unlit.Shader(nil)} {
				m.Objects[0].Shader = shader
				o := preview.Options{Size: image.Pt(200, 200), Background: color.Transparent}
				img, p := renderImage(t, m, o), newProjector(t, m, o)
				top, front, right := readGray(img, p, 2, height, 2), readGray(img, p, 2, height/2, 4), readGray(img, p, 4, height/2, 2)
				if min(top, front) < 25 || max(top, front) > 236 {
					t.Errorf("%s, gray %v, height %v: the top is %d and the front %d, expected both from 25 to 236", name, gray, height, top, front)
				}
				if name != "unlit" && height == 4 && min(absDiff(top, front), absDiff(front, right)) < 6 {
					t.Errorf("%s, gray %v: the faces are %d, %d and %d, expected adjacent ones to differ by at least 6", name, gray, top, front, right)
				}
			}
		}
	}
}

// Each face of a sphere has a separate white cell in a black texture.
func TestAtlasHasNoSeams(t *testing.T) {
	const cells, cell = 16, 32
	texture := image.NewGray(image.Rect(0, 0, cells*cell, cells*cell))
	sphere := shapes.NewSphere(cells, cells)
	var obj strings.Builder
	for i, index := range sphere.Indices {
		x, y, corner := i/6%cells*cell, i/6/cells*cell, [6]image.Point{{8, 8}, {8, 24}, {24, 8}, {24, 8}, {8, 24}, {24, 24}}[i%6]
		draw.Draw(texture, image.Rect(x+6, y+6, x+26, y+26), image.White, image.Point{}, draw.Src)
		p := sphere.Vertices[index].Position
		fmt.Fprintln(&obj, "v", p[0], p[1], p[2], "\nvt", float32(x+corner.X)/(cells*cell), 1-float32(y+corner.Y)/(cells*cell))
		if i%3 == 2 {
			obj.WriteString("f -3/-3 -2/-2 -1/-1\n")
		}
	}
	o := preview.Options{Size: smallSize}
	actual, expected := renderImage(t, loadOBJ(t, obj.String(), "map_Kd t.png", texture), o), renderImage(t, loadOBJ(t, obj.String(), "Kd 1 1 1", nil), o)
	for i := range actual.Pix {
		if absDiff(int(actual.Pix[i]), int(expected.Pix[i])) > 2 {
			t.Fatalf("byte %d is %d, expected %d as on a white sphere", i, actual.Pix[i], expected.Pix[i])
		}
	}
}

func TestUnoccludedSurfacesAreUnchanged(t *testing.T) {
	sphere := newMixedModel()
	sphere.Objects = sphere.Objects[1:2]
	wall := formatBoxOBJ(-4, -4, -1, 4, 4, 0)
	behindTranslucent := loadOBJ(t, formatBoxOBJ(-4, -4, 0.3, 4, 4, 0.4), "d 0.3", nil)
	behindTranslucent.Objects = append(behindTranslucent.Objects, loadOBJ(t, wall, "", nil).Objects...)
	for name, m := range map[string]*model.Model{
		"a cube":                           loadOBJ(t, formatBoxOBJ(0, 0, 0, 1, 1, 1), "", nil),
		"a sphere":                         sphere,
		"a post far in front of a wall":    loadOBJ(t, wall+formatBoxOBJ(-0.5, -2, 3, 0.5, 2, 4), "", nil),
		"a wall behind a translucent slab": behindTranslucent,
	} {
		for _, isOrthographic := range []bool{false, true} {
			o := preview.Options{Size: smallSize, Orthographic: isOrthographic}
			with := renderImage(t, m, o)
			o.NoOcclusion = true
			if changed := countDifferences(with, renderImage(t, m, o), 4); changed > 8 { // A few pixels at corners are thinner than a texel.
				t.Errorf("%s, orthographic %v: occlusion changes %d pixels, expected at most 8", name, isOrthographic, changed)
			}
		}
	}
}

func TestOcclusionIsSmooth(t *testing.T) {
	m := loadOBJ(t, formatBoxOBJ(-4, 0, 0, 4, 0.1, 4)+formatBoxOBJ(-4, 0, -1, 4, 4, 0), "", nil)
	for _, size := range []int{256, 1100} { // The second is larger than the map.
		o := preview.Options{Size: image.Pt(size, size/2), From: mgl32.Vec3{0.2, 0.6, 1}, Samples: 1}
		img, p := renderImage(t, m, o), newProjector(t, m, o)
		if crease, open := readGray(img, p, 0, 0.2, 0), readGray(img, p, 0, 3, 0); crease > open*85/100 {
			t.Errorf("width %d: the wall is %d in the crease, expected at most 85%% of the %d far from it", size, crease, open)
		}
		center := p.Project(mgl32.Vec3{0, 0.4, 0})
		at := func(along int) int { return int(img.RGBAAt(int(center[0])+along, int(center[1])).G) }
		for x := -12; x < 12; x++ {
			if absDiff(at(x-1)+at(x+1), 2*at(x)) > 3 {
				t.Errorf("width %d: adjacent pixels are %d, %d and %d, expected a second difference of at most 3", size, at(x-1), at(x), at(x+1))
			}
		}
	}
}

func TestShadow(t *testing.T) {
	m := loadOBJ(t, formatBoxOBJ(0, 0, 0, 1, 1, 1), "", nil)
	o := preview.Options{Size: smallSize, Background: color.Transparent}
	img, p := renderImage(t, m, o), newProjector(t, m, o)
	alpha := func(z float32) uint8 {
		at := p.Project(mgl32.Vec3{0.3, 0, z})
		return img.RGBAAt(int(at[0]), int(at[1])).A
	}
	if near, far := alpha(1.04), alpha(1.15); near < 20 || near > 128 || far == 0 || far >= near {
		t.Errorf("the shadow's alpha is %d near the model, and %d further out, expected 20 to 128, and a lower positive value", near, far)
	}
	if r := findCoveredBounds(img); !r.In(img.Rect.Inset(1)) {
		t.Errorf("the shadow covers %v, expected it within %v", r, img.Rect.Inset(1))
	}
	for name, c := range map[string]struct {
		o        preview.Options
		expected bool
	}{
		"the default": {preview.Options{}, true},
		"z up":        {preview.Options{Up: mgl32.Vec3{0, 0, 1}}, true},
		"-x up":       {preview.Options{Up: mgl32.Vec3{-1, 0, 0}}, true},
		"from below":  {preview.Options{From: mgl32.Vec3{1, -1, 1}}, false},
		"wireframe":   {preview.Options{Mode: preview.Wireframe}, false},
	} {
		c.o.Size = smallSize
		with := renderImage(t, m, c.o)
		c.o.NoShadow = true
		if actual := !bytes.Equal(with.Pix, renderImage(t, m, c.o).Pix); actual != c.expected {
			t.Errorf("%s: the shadow is visible: %v, expected %v", name, actual, c.expected)
		}
	}
}

// A tall pole makes the model large, relative to the slats that lie just above the ground.
func TestShadowHasShapeOfModel(t *testing.T) {
	obj := formatBoxOBJ(0, 0, -1, 0.1, 10, -0.9)
	for i := range 8 {
		obj += formatBoxOBJ(0.6*float32(i), 0.05, 0, 0.6*float32(i)+0.3, 0.06, 4)
	}
	m := loadOBJ(t, obj, "d 0.5", nil)
	o := preview.Options{Size: image.Pt(256, 256), Background: color.Transparent, Side: preview.Top, Orthographic: true}
	img, p := renderImage(t, m, o), newProjector(t, m, o)
	readShadow := func(x float32) int { // The slats have an alpha of one half on each of two faces.
		at := p.Project(mgl32.Vec3{x, 0, 2})
		return int(img.RGBAAt(int(at[0]), int(at[1])).A)
	}
	if slat, gap := 255-4*(255-readShadow(1.95)), readShadow(2.25); slat < gap+30 {
		t.Errorf("the shadow's alpha is %d under a slat and %d in a gap, expected a difference of at least 30", slat, gap)
	}
}

func TestNormalsAreReplaced(t *testing.T) {
	correct := shapes.NewSphere(16, 8)
	incorrect := &raster.Mesh{Vertices: slices.Clone(correct.Vertices), Indices: correct.Indices}
	for i := range incorrect.Vertices {
		incorrect.Vertices[i].Normal = mgl32.Vec3{0, 1, 0}
	}
	// A per-vertex attribute is valid only for a mesh whose indices are preserved.
	reds := slices.Repeat([]mgl32.Vec4{{1, 0, 0, 1}}, len(correct.Vertices))
	for name, shader := range map[string]raster.Shader{"Phong": &raster.Phong{}, "PBR": pbr.Material{Color: shade.Attribute4(reds)}.Shader(nil)} {
		render := func(mesh *raster.Mesh, n preview.Normals) []byte {
			m := &model.Model{Objects: []raster.Object{{Mesh: mesh, Shader: shader}}}
			return renderImage(t, m, preview.Options{Size: image.Pt(64, 64), Normals: n}).Pix
		}
		expected := render(correct, preview.FileNormals)
		sumErrors := func(n preview.Normals) (sum int) {
			for i, v := range render(incorrect, n) {
				sum += absDiff(int(v), int(expected[i]))
			}
			return sum
		}
		if file, flat, smooth := sumErrors(preview.FileNormals), sumErrors(preview.FlatNormals), sumErrors(preview.SmoothNormals); flat > file/3 || smooth >= flat {
			t.Errorf("%s: the file's normals have an error of %d, flat ones %d and smooth ones %d, expected flat <= file/3 and smooth < flat", name, file, flat, smooth)
		}
	}
}

func TestDepthOmitsTransparentTexels(t *testing.T) {
	const quadOBJ = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"
	wires := image.NewNRGBA(image.Rect(0, 0, 512, 512))
	for x := 0; x < 512; x += 16 {
		draw.Draw(wires, image.Rect(x, 0, x+2, 512), image.Black, image.Point{}, draw.Src)
	}
	for material, expected := range map[string][2]int{"map_Kd t.png": {8, 20}, "d 0.1": {97, 103}} {
		for _, size := range []int{50, 300} {
			o := preview.Options{Size: image.Pt(size, size), Side: preview.Front}
			stage, err := preview.NewStage(t.Context(), loadOBJ(t, quadOBJ, material, wires), o)
			requireNoError(t, err)
			depth, err := raster.NewDepthBuffer(stage.Bounds())
			requireNoError(t, err)
			requireNoError(t, stage.DrawDepth(t.Context(), depth))
			drawn := 0
			for i := range size * size {
				if depth.At(i%size, i/size) <= 1 {
					drawn++
				}
			}
			if percent := 100 * drawn / (88 * size / 100 * (88 * size / 100)); percent < expected[0] || percent > expected[1] {
				t.Errorf("%q at %d pixels: %d%% of the quad has a depth, expected %v", material, size, percent, expected)
			}
		}
	}
}

func TestTranslucentSurfacesCauseNoOcclusionBlocks(t *testing.T) {
	translucent := func(alpha uint8) raster.Shader {
		return &raster.Phong{Base: raster.Solid(color.NRGBA{40, 150, 255, alpha})}
	}
	o := preview.Options{Size: smallSize, NoShadow: true}
	unoccluded := preview.Options{Size: smallSize, NoShadow: true, NoOcclusion: true}
	for _, alpha := range []uint8{130, 153, 210, 230} {
		m := newModel(raster.Object{Mesh: shapes.NewSphere(24, 12), Shader: translucent(alpha)})
		if count := countDifferences(renderImage(t, m, o), renderImage(t, m, unoccluded), 4); count > 8 {
			t.Errorf("alpha %d: occlusion changes %d pixels of a sphere, expected at most 8", alpha, count)
		}

		// A post passes through a translucent quad and ends at a wall. Occlusion is confined to
		// its ends.
		m = loadOBJ(t, formatBoxOBJ(-1, -1, -1.1, 1, 1, -1)+formatBoxOBJ(-0.05, -0.05, -1, 0.05, 0.05, 0.2), "", nil)
		m.Objects = append(m.Objects, raster.Object{Mesh: newQuad(), Shader: translucent(alpha)})
		with, without, p := renderImage(t, m, o), renderImage(t, m, unoccluded), newProjector(t, m, o)
		for x := float32(-0.9); x < 0.1; x += 0.05 {
			if difference := absDiff(readGray(with, p, x, 0.25, 0), readGray(without, p, x, 0.25, 0)); difference > 2 {
				t.Errorf("alpha %d: occlusion changes the quad by %d at x = %v, expected at most 2", alpha, difference, x)
			}
		}
	}
}
