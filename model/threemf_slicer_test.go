package model_test

import (
	"fmt"
	"image/color"
	"strings"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/modeltest"
)

const (
	bambuColorsPart, bambuObjectsPart = "Metadata/project_settings.config", "Metadata/model_settings.config"
	prusaColorsPart, prusaObjectsPart = "Metadata/Slic3r_PE.config", "Metadata/Slic3r_PE_model.config"

	bambuColors = `{"filament_colour": ["#FF0000", "#00FF00", "#0000FFFF"]}`
	bambuParts  = `<config><object id="1"><metadata key="extruder" value="2"/><metadata key="name" value="Sign"/>
<part id="2" subtype="normal_part"><metadata key="extruder" value="0"/><metadata key="name" value="Base"/></part><part id="2" subtype="negative_part"/>
<part id="2" subtype="normal_part"><metadata key="extruder" value="3"/><metadata key="name" value="A &amp; B"/></part><part id="2" subtype="support_blocker"/></object></config>`
	prusaVolumes = `<config><object id="1"><metadata type="object" key="extruder" value="1"/>
<volume firstid="1" lastid="1"><metadata key="volume_type" value="ParameterModifier"/></volume>
<volume firstid="0" lastid="0"><metadata key="volume_type" value="ModelPart"/><metadata key="extruder" value="2"/><metadata key="name" value="Lid"/></volume></object></config>`
	prusaColors = "; extruder_colour = \"\";\"#0000FF\"\r\n; filament_colour = #FF0000;#00FF00\r\n"
)

func assertSolidColors(t *testing.T, label string, m *model.Model, expectedColors ...color.RGBA) {
	t.Helper()
	var actual, expected []raster.Shader
	for _, object := range m.Objects {
		actual = append(actual, modeltest.FindBaseShader(object))
	}
	for _, c := range expectedColors {
		expected = append(expected, raster.Solid(c))
	}
	modeltest.AssertEqual(t, label, actual, expected)
}

func Test3MFVolumes(t *testing.T) {
	formatAssembly := func(componentCount int) string {
		return formatModel3MF(formatSquare3MF(2, "", "", "")+formatGroup3MF(1, strings.Repeat(`<component objectid="2"/>`, componentCount)), item3MF)
	}
	bambu := decode3MF(t, formatAssembly(4), bambuObjectsPart, bambuParts, bambuColorsPart, bambuColors)
	assertSolidColors(t, "Bambu Studio", bambu, modeltest.Green, modeltest.Blue)
	modeltest.AssertWarnings(t, bambu, "negative volumes")
	modeltest.AssertEqual(t, "parts", bambu.Parts, []model.Part{{Name: "Sign", Parent: -1, End: 2}, {Name: "Base", End: 1}, {Name: "A & B", Start: 1, End: 2}})

	single := decode3MF(t, formatAssembly(1), bambuColorsPart, bambuColors, bambuObjectsPart,
		`<config><object id="1"><metadata key="extruder" value="1"/><part id="2"><metadata key="extruder" value="2"/></part></object></config>`)
	assertSolidColors(t, "only part", single, modeltest.Red)

	prusa := decode3MF(t, squareModel3MF, prusaObjectsPart, prusaVolumes, prusaColorsPart, prusaColors)
	assertSolidColors(t, "PrusaSlicer", prusa, modeltest.Blue)
	modeltest.AssertEqual(t, "triangles", modeltest.CountPrimitives(prusa), [3]int{1})
	modeltest.AssertWarnings(t, prusa)
	modeltest.AssertEqual(t, "volume's name", prusa.PartName(0), "Lid")
	modeltest.AssertEqual(t, "object's name", decode3MF(t, formatModel3MF(formatSquare3MF(1, `name="Tile"`, "", ""), item3MF)).PartName(0), "Tile")

	modeltest.AssertWarnings(t, decode3MF(t, squareModel3MF, bambuColorsPart, "{"), "slicer's settings")
	modeltest.AssertWarnings(t, decode3MF(t, squareModel3MF, prusaObjectsPart, strings.Replace(prusaVolumes, "</volume>", `<metadata key="extruder" value="2"/></volume>`, 1)), "modifier")
	modeltest.AssertWarnings(t, decode3MF(t, squareModel3MF, "Metadata/custom_gcode_per_layer.xml", `<a><plate><layer top_z="1" type="2" extruder="2"/></plate></a>`), "by height")
}

func Test3MFCuraMeshTypes(t *testing.T) {
	for setting, expectedCount := range map[string]int{
		`name="cura:anti_overhang_mesh">True`: 2, `name="cura:infill_mesh"> true `: 2, `name="u:cutting_mesh">&#49;`: 2,
		`name="cura:anti_overhang_mesh">False`: 4, `name="cura:support_mesh">True`: 4, `name="other:infill_mesh">True`: 4,
	} {
		metadata := "<metadatagroup><metadata " + setting + "</metadata></metadatagroup>"
		for _, xml := range []string{
			formatModel3MF(formatSquare3MF(1, "", "", "")+strings.Replace(formatSquare3MF(2, "", "", ""), "<mesh>", metadata+"<mesh>", 1), item3MF+`<item objectid="2"/>`),
			formatModel3MF(formatSquare3MF(1, "", "", ""), `<item objectid="1">`+metadata+"</item>"+item3MF),
		} {
			m := decode3MF(t, addModelAttributes(xml, `xmlns:u="http://software.ultimaker.com/xml/cura/3mf/2015/10"`))
			modeltest.AssertEqual(t, setting, modeltest.CountPrimitives(m), [3]int{expectedCount})
		}
	}
}

func Test3MFPaint(t *testing.T) {
	red, green, blue := modeltest.Red, modeltest.Green, modeltest.Blue
	// The first triangle has the corners (0,0), (1,0) and (1,1). These are its colors near
	// each of them, and at its center.
	for paint, expected := range map[string][4]color.RGBA{
		"8":      {green, green, green, green},
		"0C":     {blue, blue, blue, blue},
		"80C003": {green, blue, red, red},
		"0C85":   {green, blue, blue, blue},
		"80C02":  {green, red, red, red},
	} {
		m := decode3MF(t, formatModel3MF(formatSquare3MF(1, "", `paint_color="`+paint+`"`, ""), item3MF), bambuColorsPart, bambuColors)
		modeltest.AssertWarnings(t, m)
		modeltest.AssertEqual(t, paint+": area", modeltest.ComputeArea(m), 1)
		img := modeltest.DrawUnitSquare(t, m, 16, modeltest.Front)
		modeltest.AssertEqual(t, paint, [4]color.RGBA{img.RGBAAt(3, 14), img.RGBAAt(15, 14), img.RGBAAt(14, 3), img.RGBAAt(11, 9)}, expected)
	}
	m := decode3MF(t, formatModel3MF(formatSquare3MF(1, "", `paint_color="`+strings.Repeat("3", 1000)+`"`, `paint_color="x"`), item3MF), bambuColorsPart, bambuColors)
	modeltest.AssertWarnings(t, m, "paint")
}

func Test3MFPaintAbove16Filaments(t *testing.T) {
	config := "; extruder_colour = #000001"
	for filament := 2; filament <= 255; filament++ {
		config += fmt.Sprintf(";#%06X", filament)
	}
	for paint, expected := range map[string]uint8{
		`s:mmu_segmentation="DC"`: 16, `s:mmu_segmentation="00EC"`: 17, `s:mmu_segmentation="03EC"`: 20, `s:mmu_segmentation="EEEC"`: 255,
		`paint_color="EC"`: 17, `paint_color="2FC"`: 20,
	} {
		m := decode3MF(t, formatModel3MF(formatSquare3MF(1, "", paint, paint), item3MF), prusaColorsPart, config)
		modeltest.AssertWarnings(t, m)
		assertSolidColors(t, paint, m, color.RGBA{0, 0, expected, 255})
	}
}

func Test3MFVirtualExtruders(t *testing.T) {
	const extruders = `{"version": 1, "virtual_extruders": [{"id": 3, "kind": "fullspectrum", "color": "#800080"},
{"id": 4, "components": [{"extruder": 1, "ratio": 0.2}, {"extruder": 2, "ratio": 0.8}]},
{"id": 6, "kind": "gradient", "color": "g:#FF0000:#FF0000", "components": [{"extruder": 1, "position": 0}, {"extruder": 1, "position": 1}]}]}`
	decodePainted := func(digits string) *model.Model {
		paint := `s:mmu_segmentation="` + digits + `"`
		return decode3MF(t, formatModel3MF(formatSquare3MF(1, "", paint, paint), item3MF), prusaColorsPart, prusaColors, "Metadata/Prusa_Slicer_full_spectrum.json", extruders)
	}
	assertSolidColors(t, "explicit color", decodePainted("0C"), color.RGBA{128, 0, 128, 255})
	assertSolidColors(t, "mean of components", decodePainted("1C"), color.RGBA{51, 0, 204, 255})
	modeltest.AssertWarnings(t, decodePainted("3C"), "gradient")
}

// In this project of PrusaSlicer 3, the volumes 2, 3 and 4 share mesh 1, and the second item is on another bed.
var prusa3Model = formatModel3MF(formatSquare3MF(1, "", "", "")+formatGroup3MF(2, `<component objectid="1"/>`)+formatGroup3MF(3, `<component objectid="1"/>`)+
	formatGroup3MF(4, `<component objectid="1"/>`)+formatGroup3MF(5, `<component objectid="2"/><component objectid="3" transform="1 0 0 0 1 0 0 0 1 2 0 0"/><component objectid="4"/>`),
	`<item objectid="5" transform="1 0 0 0 1 0 0 0 1 200 100 0"/><item objectid="5" transform="1 0 0 0 1 0 0 0 1 320 100 0"/>`)

const (
	prusa3Project = `{"objects": [{"id": 5, "object_settings": {"extruder": 0}, "volumes": [{"id": 2, "type": "ModelPart", "volume_settings": {"extruder": null}},
{"id": 3, "type": "ModelPart", "volume_settings": {"extruder": 2}}, {"id": 4, "type": "SupportBlocker"}]}], "config_containers": [
{"beds": [{"position_x": 0, "position_y": 0, "custom_gcode": null}], "virtual_extruders": [{"id": 3, "color": "#FFFFFF"}],
 "configuration": {"project_settings": {"extruder_colour": ["#FF0000", ""]}, "filament_settings": {"filament_colour": ["#FF8000", "#0000FF"]}}},
{"beds": [{"position_x": 300, "position_y": 0}], "configuration": {"filament_settings": {"filament_colour": "#00FF00"}}}]}`
	prusa3Paint = `[{"id": 2, "mmSegmentationFacetsVersion": 1, "mmSegmentationFacets": [{"triangle": 1, "dividing": "0C"}]}]`
)

func Test3MFPrusaSlicer3(t *testing.T) {
	data := encode3MF(t, modeltest.Files{rootPart3MF: prusa3Model, "Metadata/PrusaSlicer3_project.json": prusa3Project, "Metadata/Slic3r_facets_annotation.json": prusa3Paint})
	m := modeltest.Decode(t, data)
	modeltest.AssertWarnings(t, m, "only plate 1 of 2")
	assertSolidColors(t, "first bed", m, modeltest.Red, modeltest.White, modeltest.Blue)
	m, err := model.Loader{Plate: 2}.Decode(t.Context(), strings.NewReader(data))
	modeltest.RequireNoError(t, err)
	assertSolidColors(t, "second bed", m, modeltest.Green, modeltest.Green, modeltest.Green)
}

// The first item is on plate 3, the second on plate 2, and the third on none. Plate 1 is empty.
var platesModel = formatModel3MF(formatSquare3MF(1, "", "", ""),
	item3MF+`<item objectid="1" transform="1 0 0 0 1 0 0 0 1 10 0 0"/><item objectid="1" transform="1 0 0 0 1 0 0 0 1 20 0 0"/>`)

const bambuPlates = `<config><plate/>
<plate><metadata key="plater_name" value="Lid"/><model_instance><metadata key="object_id" value="1"/><metadata key="instance_id" value="1"/></model_instance></plate>
<plate><metadata key="plater_name" value="&quot;Box&quot;"/><model_instance><metadata key="object_id" value="1"/><metadata key="instance_id" value="0"/></model_instance></plate></config>`

func Test3MFPlates(t *testing.T) {
	project := encode3MF(t, modeltest.Files{rootPart3MF: platesModel, bambuObjectsPart: bambuPlates})
	decodePlate := func(data string, plate int) (*model.Model, error) {
		return model.Loader{Plate: plate}.Decode(t.Context(), strings.NewReader(data))
	}
	for plate, expected := range map[int][2]float32{0: {10, 11}, 2: {10, 11}, 3: {0, 1}, model.AllPlates: {0, 21}} {
		m, err := decodePlate(project, plate)
		modeltest.RequireNoError(t, err)
		modeltest.AssertEqual(t, fmt.Sprint("range of x on plate ", plate), [2]float32{m.Bounds.Min[0], m.Bounds.Max[0]}, expected)
		modeltest.AssertEqual(t, "plates", m.Plates, []string{"", "Lid", `"Box"`})
		modeltest.AssertWarnings(t, m, map[int][]string{0: {"only plate 2 of 3 is loaded: select another or all with Loader.Plate"}}[plate]...)
	}
	for plate, reason := range map[int]string{1: "plate 1 is empty", 4: "plate 4 does not exist", -2: "plate -2 does not exist"} {
		_, err := decodePlate(project, plate)
		modeltest.AssertErrorContains(t, err, reason+`: the plates are 1 "", 2 "Lid", 3 "\"Box\""`)
	}
	for _, data := range []string{encode3MF(t, modeltest.Files{rootPart3MF: squareModel3MF}), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"} {
		for _, plate := range []int{0, 1, model.AllPlates} {
			m, err := decodePlate(data, plate)
			modeltest.RequireNoError(t, err)
			modeltest.AssertEqual(t, "plates of a file that defines none", m.Plates, []string{""})
			modeltest.AssertWarnings(t, m)
		}
		_, err := decodePlate(data, 2)
		modeltest.AssertErrorContains(t, err, "plate 2 does not exist")
	}
}
