package model_test

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"image/color"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/modeltest"
)

const (
	rootPart3MF = "3D/3dmodel.model"
	vertices3MF = `<vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="1" y="1" z="0"/><vertex x="0" y="1" z="0"/></vertices>`
	item3MF     = `<item objectid="1"/>`
	// schemas3MF is the start of the URIs of the standard namespaces.
	schemas3MF = "http://schemas.microsoft.com/3dmanufacturing/"
)

var (
	squareModel3MF = formatModel3MF(formatSquare3MF(1, "", "", ""), item3MF)
	defaultGray3MF = color.RGBA{204, 204, 204, 255}
)

func encode3MF(t testing.TB, parts modeltest.Files) string {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		method := zip.Deflate
		if len(parts[name]) < 1<<16 { // Initializing a compressor is slow.
			method = zip.Store
		}
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		modeltest.RequireNoError(t, err)
		_, err = io.WriteString(w, parts[name])
		modeltest.RequireNoError(t, err)
	}
	modeltest.RequireNoError(t, archive.Close())
	return buffer.String()
}

// decode3MF loads an archive with a root part, and other parts given as pairs of name and content.
func decode3MF(t testing.TB, rootPart string, otherParts ...string) *model.Model {
	t.Helper()
	parts := modeltest.Files{rootPart3MF: rootPart}
	for pair := range slices.Chunk(otherParts, 2) {
		parts[pair[0]] = pair[1]
	}
	return modeltest.Decode(t, encode3MF(t, parts))
}

func formatModel3MF(resources, items string) string {
	return "<?xml version='1.0'?>\n<model><resources>" + resources + "</resources><build>" + items + "</build></model>"
}

// addModelAttributes adds attributes to the root element of a model part.
func addModelAttributes(part, attributes string) string {
	return strings.Replace(part, "<model", "<model "+attributes, 1)
}

// formatSquare3MF returns an object, with further attributes for itself and for each of its triangles.
func formatSquare3MF(id int, objectAttributes, firstAttributes, secondAttributes string) string {
	return fmt.Sprintf(`<object id="%d" %s><mesh>%s<triangles><triangle v1="0" v2="1" v3="2" %s/><triangle v1="0" v2="2" v3="3" %s/></triangles></mesh></object>`,
		id, objectAttributes, vertices3MF, firstAttributes, secondAttributes)
}

func formatGroup3MF(id int, components string) string {
	return fmt.Sprintf(`<object id="%d"><components>%s</components></object>`, id, components)
}

func Test3MFParts(t *testing.T) {
	m := modeltest.Decode(t, encode3MF(t, modeltest.Files{
		"_rels/.rels": `<Relationships><Relationship Type="x/thumbnail" Target="/a.png"/><Relationship Type="x/3dmodel" Target="/Main.model"/></Relationships>`,
		"main.model": addModelAttributes(formatModel3MF(
			formatGroup3MF(1, `<component q:path="/3D/a%20&amp;b.model" objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 5"/>`),
			item3MF+`<item objectid="1" transform="1 0 0 0 1 0 0 0 1 30 0 0"/>`), `unit="centimeter" xmlns:q="`+schemas3MF+`production/2015/06"`),
		"3D/a &b.model": addModelAttributes(squareModel3MF, `unit="meter"`),
	}))
	modeltest.AssertEqual(t, "format, up and unit", fmt.Sprint(m.Format, m.Up, m.Unit), "3MF [0 0 1] 0.01")
	modeltest.AssertEqual(t, "bounds", m.Bounds, raster.Box{Min: mgl32.Vec3{-100, 0, 5}, Max: mgl32.Vec3{30, 100, 5}})
	if len(m.Objects) != 2 || m.Objects[0].Mesh != m.Objects[1].Mesh {
		t.Errorf("actual %d objects, expected two that share a mesh", len(m.Objects))
	}
}

func Test3MFOrigin(t *testing.T) {
	m := decode3MF(t, formatModel3MF(formatSquare3MF(1, "", "", ""), `<item objectid="1" transform="1 0 0 0 1 0 0 0 1 90000000.25 0 0"/>`))
	modeltest.AssertEqual(t, "origin", m.Origin, mgl64.Vec3{90000001, 0, 0})
	modeltest.AssertEqual(t, "translation and bounds", []float32{m.Objects[0].Model[12], m.Bounds.Min[0]}, []float32{-0.75, -0.75})
}

func Test3MFSyntax(t *testing.T) {
	replaceAll := func(from, to string) string { return strings.ReplaceAll(squareModel3MF, from, to) }
	replaceWithVendor := func(from, to string) string {
		return addModelAttributes(replaceAll(from, to), `xmlns="`+schemas3MF+`core/2015/02" xmlns:v="http://example.com/vendor" xmlns:p="urn:other" xmlns:s="`+schemas3MF+`slice/2015/07"`)
	}
	for name, xml := range map[string]string{
		"byte order mark":        "\ufeff" + squareModel3MF,
		"UTF-16":                 encodeUTF16(squareModel3MF, binary.LittleEndian),
		"CR LF":                  replaceAll("><", ">\r\n\t<"),
		"single quotes":          replaceAll(`"`, "'"),
		"spaces":                 replaceAll(`="1"`, ` = " 1 "`),
		"decimal commas":         replaceAll(`x="1"`, `x="1,0"`),
		"end tags":               replaceAll(`z="0"/>`, `z="0"></vertex>`),
		"undeclared prefix":      replaceAll("vertex ", "c:vertex "),
		"unknown elements":       replaceAll("<vertices>", `<vertices><x><vertex x="9" y="9" z="9"/></x><![CDATA[<vertex/>]]>`),
		"long comment":           replaceAll("<mesh>", "<mesh><!--"+strings.Repeat("<vertex/>", 20000)+"-->"),
		"character references":   strings.ReplaceAll(replaceAll(`="1"`, `="&#49;"`), `="2"`, `="&#x32;"`),
		"prefix for core":        strings.Replace(strings.NewReplacer("</", "</v:", "<?", "<?", "<", "<v:").Replace(squareModel3MF), "<v:model", `<v:model xmlns="urn:other" xmlns:v="`+schemas3MF+`core/2015/02"`, 1),
		"foreign attribute":      replaceWithVendor(` z="0"`, ` z="0" v:x="0.5" s:y="0.5"`),
		"foreign index":          replaceWithVendor(`<triangle `, `<triangle v:v1="x" v:pid="7" v:paint_color="8" v:mmu_segmentation="8" `),
		"foreign path":           replaceWithVendor("<item ", `<item v:path="a.step" p:path="b.step" v:transform="1" v:objectid="9" `),
		"foreign object":         replaceWithVendor("<resources>", `<resources><v:object name="note"/><object xmlns="urn:other"/>`),
		"foreign vertex":         replaceWithVendor("<vertices>", `<vertices><v:vertex x="9" y="9" z="9"/><s:vertex x="9" y="9"/>`),
		"foreign item and build": replaceWithVendor("<build>", `<v:build><item/></v:build><build><v:item/>`),
	} {
		m := decode3MF(t, xml)
		modeltest.AssertWarnings(t, m)
		modeltest.AssertUniformColor(t, name, m, modeltest.Front, defaultGray3MF)
	}
}

// formatChain3MF returns a model in which each of objectCount objects has copyCount components
// that refer to the next.
func formatChain3MF(objectCount, copyCount int, lastObject string) string {
	var b strings.Builder
	for id := 1; id <= objectCount; id++ {
		b.WriteString(formatGroup3MF(id, strings.Repeat(fmt.Sprintf(`<component objectid="%d"/>`, id+1), copyCount)))
	}
	return formatModel3MF(b.String()+lastObject, item3MF)
}

// assertRejected3MF checks that loading data fails with an error that contains reason, and allocates little.
func assertRejected3MF(t *testing.T, data, reason string) {
	t.Helper()
	var err error
	if allocated := modeltest.MeasureAllocation(func() { _, err = model.Decode(strings.NewReader(data)) }); allocated > 32<<20+5*int64(len(data)) {
		t.Errorf("%s: allocated %d bytes, expected at most 32 MiB plus 5 times the file's size", reason, allocated)
	}
	modeltest.AssertErrorContains(t, err, reason)
}

func Test3MFErrors(t *testing.T) {
	replace := func(from, to string) string { return strings.Replace(squareModel3MF, from, to, 1) }
	for _, c := range [][2]string{
		{replace(`v3="3"`, `v3="4"`), `part "/3D/3dmodel.model": line 2: vertex 4 is out of range: the mesh has 4`},
		{replace(`v3="3"`, ""), "must have v1, v2 and v3"},
		{replace(`v3="3"`, `v3="-3"`), `v3: "-3" is not an index`},
		{replace(`y="1"`, `y="one"`), `y: "one" is not a number`},
		{replace(`y="1"`, ""), "must have x, y and z"},
		{replace("<model", `<model unit="ell"`), `"ell" is not a unit`},
		{replace("<model", `<model requiredextensions="b" xmlns:b="x/unknown/2017"`), `"x/unknown/2017" is required`},
		{replace("<model", `<model requiredextensions="b" xmlns:b="x/3dmanufacturing/booleanoperations/2023"`), `booleanoperations/2023" is required`},
		{replace(item3MF, `<item objectid="7"/>`), "has no object 7"},
		{replace(item3MF, `<item objectid="1" p:path="/b.model"/>`), `part "/b.model": file does not exist`},
		{replace(item3MF, `<item objectid="1" transform="1 2"/>`), "has 2 numbers"},
		{replace(item3MF, ""), "no faces"},
		{replace("<mesh>", "<mesh>\x00"), "zero byte"},
		{replace("<mesh", "<mesh"+strings.Repeat(" a", 300)), "attributes"},
		{squareModel3MF[:len(squareModel3MF)-10], "truncated"},
		{formatModel3MF(`<object id="1" s:slicestackid="2"><mesh/></object>`, item3MF), "slices are not supported"},
		{formatChain3MF(2, 1, formatGroup3MF(3, `<component objectid="2"/>`)), "object 2 contains itself"},
		{formatChain3MF(60, 2, formatSquare3MF(61, "", "", "")), "instances expand"},
		{formatChain3MF(60, 2, formatGroup3MF(61, "")), "instances expand"},
		{formatChain3MF(60, 2, properties3MF+formatSquare3MF(61, "", `pid="102" p1="0"`, `pid="102" p1="1"`)), "instances expand"},
		{formatChain3MF(asset.MaxDepth+5, 1, ""), "nested"},
	} {
		assertRejected3MF(t, encode3MF(t, modeltest.Files{rootPart3MF: c[0]}), c[1])
	}
	valid := encode3MF(t, modeltest.Files{rootPart3MF: squareModel3MF})
	assertRejected3MF(t, valid[:len(valid)-30], "corrupt or truncated")
	assertRejected3MF(t, strings.Replace(valid, `x="1"`, `x="2"`, 1), "checksum")
	assertRejected3MF(t, encode3MF(t, modeltest.Files{rootPart3MF: formatModel3MF("", ""), "Metadata/plate_1.gcode": "G1 X1"}), "sliced")
}

func Test3MFOmissionsAreWarnings(t *testing.T) {
	for expected, xml := range map[string]string{
		"slices":             formatModel3MF(formatSquare3MF(1, `s:slicestackid="2"`, "", ""), item3MF),
		"booleanshape":       strings.Replace(squareModel3MF, "<mesh>", "<bo:booleanshape/><mesh>", 1),
		"display properties": formatModel3MF(`<basematerials id="2" displaypropertiesid="3"><base displaycolor="#FF0000"/></basematerials>`+formatSquare3MF(1, `pid="2"`, "", ""), item3MF),
		"is not a color":     formatModel3MF(`<basematerials id="2"><base displaycolor="red"/></basematerials>`+formatSquare3MF(1, `pid="2"`, "", ""), item3MF),
		"no filament colors": formatModel3MF(formatSquare3MF(1, "", `paint_color="8"`, ""), item3MF),
	} {
		modeltest.AssertWarnings(t, decode3MF(t, xml), expected)
	}
	modeltest.AssertWarnings(t, decode3MF(t, formatModel3MF(formatSquare3MF(1, `s:slicestackid="2" s:meshresolution="fullres"`, "", ""), item3MF)))
}

func Test3MFZipBombs(t *testing.T) {
	var compressed bytes.Buffer
	w, err := flate.NewWriter(&compressed, flate.BestSpeed)
	modeltest.RequireNoError(t, err)
	_, err = w.Write(bytes.Repeat([]byte("<a/>"), 1<<18))
	modeltest.RequireNoError(t, errors.Join(err, w.Flush()))
	// The part has 4 GiB, whatever size it declares.
	for declaredSize, reason := range map[uint64]string{4 << 30: "decompresses to 4096 MiB", 1000: "not a valid zip file"} {
		var buffer bytes.Buffer
		archive := zip.NewWriter(&buffer)
		part, err := archive.CreateRaw(&zip.FileHeader{Name: rootPart3MF, Method: zip.Deflate, UncompressedSize64: declaredSize, CompressedSize64: uint64(4096 * compressed.Len())})
		modeltest.RequireNoError(t, err)
		_, err = part.Write(bytes.Repeat(compressed.Bytes(), 4096))
		modeltest.RequireNoError(t, errors.Join(err, archive.Close()))
		assertRejected3MF(t, buffer.String(), reason)
	}
}

func Fuzz3MF(f *testing.F) {
	f.Add(squareModel3MF, "", "")
	f.Add(formatModel3MF(properties3MF+formatSquare3MF(1, `pid="104" pindex="0"`, `pid="107" p1="0" p2="1" p3="0"`, `pid="110" p1="0"`), item3MF), "", "")
	f.Add(formatModel3MF(formatSquare3MF(1, "", `paint_color="80C003"`, `s:mmu_segmentation="0FC85"`), item3MF), prusaVolumes, prusaColors)
	f.Add(formatModel3MF(formatGroup3MF(1, `<component p:path="b.model" objectid="2" transform="0 1 1 1 0 0 0 0 1 1e7 0 0"/>`), item3MF), bambuParts, bambuColors)
	f.Add(formatModel3MF(formatSquare3MF(2, "", "", "")+formatGroup3MF(1, strings.Repeat(`<component objectid="2"/>`, 4)), item3MF), bambuParts, bambuColors)
	f.Add(prusa3Model, prusa3Paint, prusa3Project)
	f.Add(platesModel, bambuPlates, bambuColors)
	f.Add(formatLattice3MF(`ballmode="all" ballradius="0.3"`, `<b:beam v1="0" v2="1" r2="0.2" cap1="butt" cap2="hemisphere" pid="103" p1="0" p2="2"/>`, `<b:ball vindex="0" r="0.4"/>`), "", "")
	f.Add(formatLegacy3MF(`materialid="5"`, `colorid="3" cv1="0" cv2="0" cv3="0"`), "", "")
	image := modeltest.EncodePNG(f, modeltest.NewRowImage(modeltest.Red))
	f.Fuzz(func(t *testing.T, xml, objects, colors string) {
		assertSceneInvariants(t, modeltest.Files{"model": encode3MF(t, modeltest.Files{
			rootPart3MF: xml, "a.png": image, "b.model": formatModel3MF(formatSquare3MF(2, "", "", ""), ""),
			"Metadata/model_settings.config": objects, "Metadata/Slic3r_facets_annotation.json": objects,
			"Metadata/project_settings.config": colors, "Metadata/Slic3r_PE.config": colors,
			"Metadata/PrusaSlicer3_project.json": colors, "Metadata/Prusa_Slicer_full_spectrum.json": colors,
		})})
	})
}

func FuzzArchive(f *testing.F) {
	f.Add(encode3MF(f, modeltest.Files{rootPart3MF: squareModel3MF, "_rels/.rels": `<a><b Type="/3dmodel" Target="/3D/3dmodel.model"/></a>`}))
	f.Fuzz(func(t *testing.T, data string) { assertSceneInvariants(t, modeltest.Files{"model": data}) })
}
