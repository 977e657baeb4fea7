package model_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/modeltest"
)

// A box3MF is a box with attributes for its triangles.
type box3MF struct {
	lower, upper mgl64.Vec3
	attributes   string
}

// formatBoxes3MF returns an object whose mesh is boxes, transformed by a matrix.
func formatBoxes3MF(id int, transform mgl64.Mat4, boxes ...box3MF) string {
	var vertices, triangles string
	for i, box := range boxes {
		ends := [2]mgl64.Vec3{box.lower, box.upper}
		for corner := range 8 {
			p := mgl64.TransformCoordinate(mgl64.Vec3{ends[corner&1][0], ends[corner>>1&1][1], ends[corner>>2][2]}, transform)
			vertices += fmt.Sprintf(`<vertex x="%.8g" y="%.8g" z="%.8g"/>`, p[0], p[1], p[2])
		}
		for v := range slices.Chunk([]int{0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5}, 3) {
			triangles += fmt.Sprintf(`<triangle v1="%d" v2="%d" v3="%d" %s/>`, 8*i+v[0], 8*i+v[1], 8*i+v[2], box.attributes)
		}
	}
	return fmt.Sprintf(`<object id="%d"><mesh><vertices>%s</vertices><triangles>%s</triangles></mesh></object>`, id, vertices, triangles)
}

// drawUnlit3MF draws the base colors of a model that is within radius of zero, in perspective.
func drawUnlit3MF(t *testing.T, m *model.Model, direction mgl32.Vec3, radius float32) *image.RGBA {
	objects := slices.Clone(m.Objects)
	for i := range objects {
		objects[i].Shader = modeltest.FindBaseShader(objects[i])
		objects[i].Model = mgl32.Scale3D(1/radius, 1/radius, 1/radius).Mul4(objects[i].Model)
	}
	img := image.NewRGBA(image.Rect(0, 0, 96, 96))
	_, err := raster.Draw(t.Context(), img, &raster.Scene{
		Objects: objects, View: mgl32.LookAtV(direction.Normalize().Mul(3), mgl32.Vec3{}, mgl32.Vec3{0, 0, 1}), Projection: mgl32.Perspective(0.7, 1, 0.1, 100),
	})
	modeltest.RequireNoError(t, err)
	return img
}

func Test3MFLaterCoincidentFaceIsVisible(t *testing.T) {
	const colors = `<basematerials id="20"><base displaycolor="#FFFFFF"/><base displaycolor="#FF0000"/><base displaycolor="#0000FF"/></basematerials>
<colorgroup id="21"><color color="#FFFFFF"/><color color="#FF0000"/><color color="#0000FF"/></colorgroup>`
	// Each box is flush with the earlier ones at the top, the bottom and one side, plus a gap.
	// The last has the color of the first.
	newBoxes := func(format string, gap float64) (boxes []box3MF) {
		for i, size := range []float64{0.6, 0.45, 0.3, 0.15} {
			offset := gap * float64(i)
			boxes = append(boxes, box3MF{mgl64.Vec3{-size, -size, -0.3 - offset}, mgl64.Vec3{size, 0.6 + offset, 0.3 + offset}, fmt.Sprintf(format, i%3)})
		}
		return boxes
	}
	formatSeparate := func(transform mgl64.Mat4, gap float64, referenceFormat string) (objects, references string) {
		for i, box := range newBoxes(`pid="20" p1="%d"`, gap) {
			objects, references = objects+formatBoxes3MF(2+i, transform, box), references+fmt.Sprintf(referenceFormat, 2+i)
		}
		return colors + objects, references
	}
	rng := rand.New(rand.NewPCG(3, 4))
	newDirection := func() mgl64.Vec3 {
		return mgl64.Vec3{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}.Normalize()
	}
	for name, decodeBoxes := range map[string]func(transform mgl64.Mat4, gap float64) *model.Model{
		"items": func(transform mgl64.Mat4, gap float64) *model.Model {
			return decode3MF(t, formatModel3MF(formatSeparate(transform, gap, `<item objectid="%d"/>`)))
		},
		"mirrored components": func(transform mgl64.Mat4, gap float64) *model.Model {
			objects, components := formatSeparate(transform, gap, `<component objectid="%d" transform="-1 0 0 0 1 0 0 0 1 0 0 0"/>`)
			return decode3MF(t, formatModel3MF(objects+formatGroup3MF(1, components), item3MF))
		},
		"materials": func(transform mgl64.Mat4, gap float64) *model.Model {
			return decode3MF(t, formatModel3MF(colors+formatBoxes3MF(1, transform, newBoxes(`pid="20" p1="%d"`, gap)...), item3MF))
		},
		"vertex colors": func(transform mgl64.Mat4, gap float64) *model.Model {
			return decode3MF(t, formatModel3MF(colors+formatBoxes3MF(1, transform, newBoxes(`pid="21" p1="%d"`, gap)...), item3MF))
		},
		"volumes": func(transform mgl64.Mat4, gap float64) *model.Model {
			var volumes string
			for i := range 4 {
				volumes += fmt.Sprintf(`<volume firstid="%d" lastid="%d"><metadata key="extruder" value="%d"/></volume>`, 12*i, 12*i+11, 1+i%3)
			}
			return decode3MF(t, formatModel3MF(formatBoxes3MF(1, transform, newBoxes(`unused="%d"`, gap)...), item3MF),
				prusaColorsPart, "; extruder_colour = #FFFFFF;#FF0000;#0000FF", prusaObjectsPart, `<config><object id="1">`+volumes+"</object></config>")
		},
	} {
		for _, scale := range []float64{1e-3, 1, 1e4} {
			transform := mgl64.HomogRotate3D(6*rng.Float64(), newDirection()).Mul4(mgl64.Scale3D(scale, scale, scale))
			flush, raised := decodeBoxes(transform, 0), decodeBoxes(transform, 4e-4)
			modeltest.AssertWarnings(t, flush)
			modeltest.AssertEqual(t, "triangles", modeltest.CountPrimitives(flush), [3]int{48})
			for range 8 {
				d := newDirection()
				direction := mgl32.Vec3{float32(d[0]), float32(d[1]), float32(d[2])}
				actual, expected, differenceCount := drawUnlit3MF(t, flush, direction, float32(scale)), drawUnlit3MF(t, raised, direction, float32(scale)), 0
				for i := range 96 * 96 {
					if actual.RGBAAt(i%96, i/96) != expected.RGBAAt(i%96, i/96) {
						differenceCount++
					}
				}
				if differenceCount > 16 { // The gap moves the edges slightly.
					t.Errorf("%s at scale %g from %v: %d pixels differ from the model with a gap, expected at most 16", name, scale, direction, differenceCount)
				}
			}
		}
	}
}

func Test3MFCoincidentFacesWithSharedVertices(t *testing.T) {
	// The second pair of triangles is split along the other diagonal, and its color is used first.
	m := decode3MF(t, formatModel3MF(properties3MF+`<object id="1" pid="102"><mesh>`+vertices3MF+`<triangles><triangle v1="0" v2="1" v3="2" p1="1"/>
<triangle v1="0" v2="1" v3="2" p1="0"/><triangle v1="0" v2="2" v3="3" p1="0"/><triangle v1="0" v2="1" v3="3" p1="1"/><triangle v1="1" v2="2" v3="3" p1="1"/></triangles></mesh></object>`, item3MF))
	modeltest.AssertUniformColor(t, "later color", m, modeltest.Front, modeltest.Blue)
}

func Test3MFOnlyCoincidentInstancesMove(t *testing.T) {
	// The second instance of object 2 only touches the edge of object 1, and the third is apart.
	m := decode3MF(t, formatModel3MF(properties3MF+formatSquare3MF(1, `pid="102" pindex="0"`, "", "")+formatSquare3MF(2, `pid="102" pindex="1"`, "", ""),
		item3MF+`<item objectid="2"/><item objectid="2" transform="1 0 0 0 1 0 0 0 1 1 0 0"/><item objectid="2" transform="1 0 0 0 1 0 0 0 1 0 0 -1"/>`))
	var isDisplaced []bool
	for _, object := range m.Objects {
		isDisplaced = append(isDisplaced, object.Mesh.Bounds().Max[2] != 0)
	}
	modeltest.AssertEqual(t, "displaced", isDisplaced, []bool{false, true, false, false})
	modeltest.AssertEqual(t, "shared mesh", m.Objects[2].Mesh == m.Objects[3].Mesh, true)
	if z := m.Bounds.Max[2]; z > 1e-3 {
		t.Errorf("actual displacement %g, expected at most 0.001", z)
	}
}

// formatLattice3MF returns a beam lattice on the corners of the unit square.
func formatLattice3MF(attributes, beams, balls string) string {
	return addModelAttributes(formatModel3MF(properties3MF+`<object id="1" pid="102" pindex="0"><mesh>`+vertices3MF+
		`<b:beamlattice radius="0.1" `+attributes+"><b:beams>"+beams+"</b:beams><b2:balls>"+balls+"</b2:balls></b:beamlattice></mesh></object>", item3MF),
		`requiredextensions="b b2" xmlns:b="`+schemas3MF+`beamlattice/2017/02" xmlns:b2="`+schemas3MF+`beamlattice/balls/2020/07"`)
}

func Test3MFBeamLattice(t *testing.T) {
	const beam = `<b:beam v1="0" v2="1"/>`
	cylinder, sphere := math.Pi*0.01, 4*math.Pi/3*0.001
	// volume is the sum of the volumes of the shapes, counting their intersections repeatedly.
	for _, c := range []struct {
		attributes, beams, balls string
		minX, maxX, maxY, volume float64
	}{
		{"", beam, "", -0.1, 1.1, 0.1, 2*cylinder/3 + 2*sphere}, // The tube is open inside the spheres.
		{`cap="butt"`, beam, "", 0, 1, 0.1, cylinder},
		{`cap="hemisphere"`, beam, "", -0.1, 1.1, 0.1, cylinder + sphere},
		{`cap="butt"`, `<b:beam v1="0" v2="1" r1="0.2" cap2="hemisphere"/>`, "", 0, 1.2, 0.2, 4*cylinder + 4*sphere},
		{`cap="butt"`, `<b:beam v1="0" v2="1" r1="0.1" r2="0.2"/>`, "", 0, 1, 0.2, 7 * cylinder / 3},
		{`cap="butt" b2:ballmode="all" b2:ballradius="0.2"`, beam, `<b2:ball vindex="1" r="0.15"/>`, -0.2, 1.15, 0.2, cylinder + 11.375*sphere},
		{`cap="butt" b2:ballmode="mixed" b2:ballradius="0.2"`, beam, `<b2:ball vindex="1"/>`, 0, 1.2, 0.2, cylinder + 8*sphere},
		{`cap="butt" minlength="0.5"`, beam + `<b:beam v1="2" v2="2"/>`, `<b2:ball vindex="1" r="5"/>`, 0, 1, 0.1, cylinder},
	} {
		m := decode3MF(t, formatLattice3MF(c.attributes, c.beams, c.balls))
		modeltest.AssertWarnings(t, m)
		assertSolidColors(t, "object's color", m, modeltest.Red)
		volume, normals := 0.0, modeltest.ListNormals(m)
		for i, p := range slices.Collect(slices.Chunk(modeltest.ListPositions(m), 3)) {
			volume += float64(p[0].Dot(p[1].Cross(p[2]))) / 6
			if cosine := p[1].Sub(p[0]).Cross(p[2].Sub(p[0])).Normalize().Dot(normals[3*i]); !(cosine > 0.97) {
				t.Fatalf("%+v: triangle %v has the normal %v, expected one within 14° of its face normal", c, p, normals[3*i])
			}
		}
		actualBounds := mgl64.Vec3{float64(m.Bounds.Min[0]), float64(m.Bounds.Max[0]), float64(m.Bounds.Max[1])}
		if actualBounds.Sub(mgl64.Vec3{c.minX, c.maxX, c.maxY}).Len() > 1e-6 || math.Abs(volume/c.volume-1) > 0.03 {
			t.Errorf("%+v: actual bounds %v, volume %g, expected the case's bounds, and its volume within 3%%", c, m.Bounds, volume)
		}
	}
	gradient := decode3MF(t, formatLattice3MF(`cap="butt"`, `<b:beam v1="0" v2="1" pid="103" p1="0" p2="2"/>`, ""))
	for _, v := range gradient.Objects[0].Mesh.Vertices {
		modeltest.AssertEqual(t, "color at an end", v.Color, color.RGBA{uint8(255 * v.Position[0]), 255, 0, 255})
	}
	modeltest.AssertWarnings(t, decode3MF(t, formatLattice3MF(`clippingmode="inside" clippingmesh="7"`, beam, "")), "clipping")
	modeltest.AssertWarnings(t, decode3MF(t, formatLattice3MF("", beam+`<b:beam v1="0" v2="2" r1="-1"/>`, "")), "radius")
	assertRejected3MF(t, encode3MF(t, modeltest.Files{rootPart3MF: formatLattice3MF("", `<b:beam v1="0" v2="4"/>`, "")}), "vertex 4 is out of range")
}

func Test3MFLatticeTessellationFitsBudget(t *testing.T) {
	data := encode3MF(t, modeltest.Files{rootPart3MF: formatLattice3MF(`cap="hemisphere"`, strings.Repeat(`<b:beam v1="0" v2="1"/>`, 1000), "")})
	m, err := model.Loader{Budget: 4 << 20}.Decode(t.Context(), strings.NewReader(data))
	modeltest.RequireNoError(t, err)
	modeltest.AssertEqual(t, "triangles with 4 segments", modeltest.CountPrimitives(m), [3]int{16 * 1000})
}

func Test3MFUnsearchedScenesHaveWarning(t *testing.T) {
	// The empty groups expand to half a million nodes.
	xml := strings.Replace(formatChain3MF(17, 2, formatGroup3MF(18, "")+properties3MF+formatSquare3MF(19, "", `pid="102" p1="0"`, `pid="102" p1="1"`)), item3MF, item3MF+`<item objectid="19"/>`, 1)
	modeltest.AssertWarnings(t, decode3MF(t, xml), "may z-fight")
}
