package preview_test

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/model"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview"
	"github.com/raster/raster/shade"
)

// newSphere returns an opaque unit sphere at the origin.
func newSphere() raster.Object {
	return raster.Object{Mesh: shapes.NewSphere(16, 8), Shader: &raster.Phong{}}
}

// newGroundPlane returns a textured square of width 8 at height y. Its alpha is a function
// of the distance from its center.
func newGroundPlane(t *testing.T, y float32, alpha func(distance float64) float64) raster.Object {
	img := image.NewAlpha(image.Rect(0, 0, 64, 64))
	for i := range img.Pix {
		img.Pix[i] = uint8(255 * max(0, alpha(math.Hypot(float64(i%64)-31.5, float64(i/64)-31.5)/8)))
	}
	texture, err := raster.NewTexture(img)
	requireNoError(t, err)
	transform := mgl32.Mat4{0: 4, 6: -4, 9: 4, 13: y, 15: 1}
	return raster.Object{Mesh: newQuad(), Model: transform, Shader: &raster.Phong{Base: texture}}
}

// hasSameFraming reports whether the unit sphere has the same position and size in the
// images of both models.
func hasSameFraming(t *testing.T, a, b *model.Model, o preview.Options) bool {
	t.Helper()
	p, q := newProjector(t, a, o), newProjector(t, b, o)
	return !slices.ContainsFunc([]mgl32.Vec3{{1, 0, 0}, {0, 1, 0}, {0, 0, -1}}, func(v mgl32.Vec3) bool {
		return !(p.Project(v).Vec2().Sub(q.Project(v).Vec2()).Len() < 0.01)
	})
}

func TestInvisibleGeometryChangesNoPixel(t *testing.T) {
	distant := func(scale mgl32.Vec3, shader raster.Shader) raster.Object {
		transform := mgl32.Mat4{0: scale[0], 5: scale[1], 10: scale[2], 12: 2, 13: -5, 15: 1}
		return raster.Object{Mesh: shapes.NewCube(), Model: transform, Shader: shader}
	}
	unit, transparent := mgl32.Vec3{1, 1, 1}, shade.RGB(1, 1, 1).Vec4(shade.F(0))
	withUnusedVertex := newSphere()
	withUnusedVertex.Mesh.Vertices = append(withUnusedVertex.Mesh.Vertices, raster.Vertex{Position: mgl32.Vec3{1.2, -1.1, 0}})
	o := preview.Options{Size: image.Pt(64, 64)}
	expected := renderImage(t, newModel(newSphere()), o)
	for name, m := range map[string]*model.Model{
		"unused vertex":      newModel(withUnusedVertex),
		"zero scale":         newModel(newSphere(), distant(mgl32.Vec3{}, nil)),
		"scaled to a line":   newModel(newSphere(), distant(mgl32.Vec3{3, 0, 0}, nil)),
		"nearly zero scale":  newModel(newSphere(), distant(unit.Mul(1e-6), nil)),
		"transparent Phong":  newModel(newSphere(), distant(unit, &raster.Phong{Base: raster.Solid(nil)})),
		"transparent PBR":    newModel(newSphere(), distant(unit, pbr.Material{Color: transparent}.Shader(nil))),
		"masked PBR":         newModel(newSphere(), distant(unit, pbr.Material{Color: transparent, Alpha: pbr.AlphaMask}.Shader(nil))),
		"discarded by index": newModel(newSphere(), distant(unit, discardingShader(func(f *raster.Fragments, _ int) bool { return f.Object == 1 }))),
		"enclosing box":      newModel(newSphere(), raster.Object{Mesh: shapes.NewCube(), Shader: raster.Solid(nil)}),
	} {
		rastertest.AssertEqualImages(t, name, renderImage(t, m, o), expected)
	}
}

func TestShadowPlaneDoesNotAffectFraming(t *testing.T) {
	blob := func(distance float64) float64 { return 0.75 * (1 - distance/1.4) }
	wires := func(distance float64) float64 { return math.Floor(math.Mod(distance, 1) + 0.15) }
	for _, c := range []struct {
		name       string
		plane      raster.Object
		mode       preview.Mode
		isExcluded bool
	}{
		{"baked shadow", newGroundPlane(t, -1, blob), preview.Lit, true},
		{"uniform faint plane", newGroundPlane(t, -1.5, func(float64) float64 { return 0.1 }), preview.Unlit, true},
		{"baked shadow in mode FaceColors", newGroundPlane(t, -1, blob), preview.FaceColors, false},
		{"plane above the ground", newGroundPlane(t, 1, blob), preview.Lit, false},
		{"translucent floor", newGroundPlane(t, -1, func(float64) float64 { return 0.5 }), preview.Lit, false},
		{"opaque wires", newGroundPlane(t, -1, wires), preview.Lit, false},
	} {
		o := preview.Options{Size: smallSize, Mode: c.mode}
		if actual := hasSameFraming(t, newModel(newSphere(), c.plane), newModel(newSphere()), o); actual != c.isExcluded {
			t.Errorf("%s: excluded %v, expected %v", c.name, actual, c.isExcluded)
		}
	}

	// The plane is still drawn, also where it extends beyond the depth range of the sphere.
	m := newModel(newSphere(), newGroundPlane(t, -1, func(float64) float64 { return 0.1 }))
	o := preview.Options{Size: image.Pt(256, 128), Background: color.Transparent, NoShadow: true}
	pixel := newProjector(t, m, o).Project(mgl32.Vec3{-3.9, -1, -1.5})
	if alpha := renderImage(t, m, o).RGBAAt(int(pixel[0]), int(pixel[1])).A; absDiff(int(alpha), 25) > 1 {
		t.Errorf("the far side of the plane has alpha %d at %v, expected 25", alpha, pixel)
	}
}

func TestOutliersDoNotAffectFraming(t *testing.T) {
	cube := formatBoxOBJ(-1, -1, -1, 1, 1, 1)
	for _, c := range []struct {
		name, extra string
		isExcluded  bool
	}{
		{"sliver", "v 1000 0 0\nf 1 2 -1\n", true},
		{"two slivers", "v 0 -1e6 0\nf 1 2 -1\nv 300 0 500\nf 3 4 -1\n", true},
		{"point", "v 0 0 100\np -1\n", true},
		{"small distant part", formatBoxOBJ(200, 0, 0, 200.1, 0.1, 0.1), true},
		{"wire", formatBoxOBJ(0, 0, 0, 60, 0.02, 0.02), true},
		{"short wire", formatBoxOBJ(0, 0, 0, 12, 0.02, 0.02), false},
		{"rod", formatBoxOBJ(0, 0, 0, 60, 0.4, 0.4), false},
		{"floor", formatBoxOBJ(-50, -1.1, -50, 50, -1, 50), false},
		{"equal distant part", formatBoxOBJ(200, 0, 0, 202, 2, 2), false},
		{"line", "v 100 0 0\nl 1 -1\n", false},
	} {
		o := preview.Options{Size: smallSize}
		if actual := hasSameFraming(t, loadOBJ(t, cube+c.extra, "", nil), loadOBJ(t, cube, "", nil), o); actual != c.isExcluded {
			t.Errorf("%s: excluded %v, expected %v", c.name, actual, c.isExcluded)
		}
	}
}

func TestPointCloudOutlier(t *testing.T) {
	cloud := raster.Object{Mesh: &raster.Mesh{Vertices: shapes.NewSphere(32, 16).Vertices, Primitive: raster.Points}}
	outlier := raster.Object{Mesh: &raster.Mesh{Vertices: []raster.Vertex{{Position: mgl32.Vec3{0, 1e4, 0}}}, Primitive: raster.Points}}
	if !hasSameFraming(t, newModel(cloud, outlier), newModel(cloud), preview.Options{Size: smallSize}) {
		t.Error("one distant point changes the framing, expected that of the cloud alone")
	}
}

func TestStaleBoundsAreIgnored(t *testing.T) {
	for name, edit := range map[string]func(*model.Model){
		"appended": func(m *model.Model) {
			m.Objects = append(m.Objects, raster.Object{Mesh: shapes.NewCube(), Model: mgl32.Translate3D(3, 2, 6)})
		},
		"moved":   func(m *model.Model) { m.Objects[0].Model = mgl32.Translate3D(0, -3, 5) },
		"removed": func(m *model.Model) { m.Objects = m.Objects[:1] },
	} {
		m := loadOBJ(t, formatBoxOBJ(0, 0, 0, 1, 1, 1)+"usemtl other\n"+formatBoxOBJ(2, -2, 0, 3, 1, 1), "newmtl other\nKd 1 0 0", nil)
		edit(m)
		o := preview.Options{Size: image.Pt(64, 64)}
		rastertest.AssertEqualImages(t, name, renderImage(t, m, o), renderImage(t, newModel(m.Objects...), o))
	}
}
