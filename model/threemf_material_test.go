package model_test

import (
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/modeltest"
)

const properties3MF = `<basematerials id="102"><base displaycolor="#FF000000"/><base displaycolor="#0000FF"/><base displaycolor="#00FF0033"/></basematerials>
<m:colorgroup id="103"><m:color color="#00FF00"/><m:color color="#00ff0033"/><m:color color="#FFFF00"/></m:colorgroup>
<m:compositematerials id="104" matid="102" matindices="0 1"><m:composite values="0.1 0.4"/></m:compositematerials>
<m:texture2d id="105" path="/a.png" tilestyleu="none"/>
<m:texture2dgroup id="106" texid="105"><m:tex2coord u="0.5" v="0.5"/><m:tex2coord u="3" v="0.5"/></m:texture2dgroup>
<m:multiproperties id="107" pids="102 106"><m:multi pindices="0"/><m:multi pindices="0 1"/><m:multi pindices="2 1"/></m:multiproperties>
<m:multiproperties id="108" pids="103 106" blendmethods="multiply"><m:multi pindices="2 0"/></m:multiproperties>
<m:multiproperties id="109" pids="102 103"><m:multi pindices="0 1"/></m:multiproperties>
<m:multiproperties id="110" pids="106 106 103" blendmethods="mix multiply"><m:multi pindices="0 0 2"/></m:multiproperties>`

func Test3MFProperties(t *testing.T) {
	cyan := modeltest.EncodePNG(t, modeltest.NewUniformImage(color.NRGBA{0, 255, 255, 204}))
	for _, c := range []struct {
		object, triangle string
		expected         color.RGBA
	}{
		{`pid="102" pindex="0"`, "", modeltest.Red},
		{`pid="102" pindex="0"`, `p1="1"`, modeltest.Blue},
		{`pid="102" pindex="2"`, "", color.RGBA{0, 51, 0, 51}},
		{`pid="102" pindex="0"`, `pid="103" p1="1"`, modeltest.Green},
		{`pid="102" pindex="1"`, `pid="103"`, modeltest.Blue}, // Without p1, the object's property applies.
		{"", `pid="104" p1="0"`, color.RGBA{51, 0, 204, 255}},
		{"", `pid="106" p1="0" p2="0" p3="0"`, color.RGBA{0, 255, 255, 255}},
		{"", `pid="107" p1="0"`, color.RGBA{124, 231, 231, 255}}, // 0.2 and 0.8 in linear light
		{"", `pid="107" p1="1"`, modeltest.Red},
		{"", `pid="107" p1="2"`, color.RGBA{0, 51, 0, 51}},
		{"", `pid="108" p1="0"`, modeltest.Green},
		{"", `pid="109" p1="0"`, color.RGBA{231, 124, 0, 255}},
		{"", `pid="110" p1="0"`, modeltest.Green},
	} {
		m := decode3MF(t, formatModel3MF(properties3MF+formatSquare3MF(1, c.object, c.triangle, c.triangle), item3MF), "a.png", cyan)
		modeltest.AssertWarnings(t, m)
		modeltest.AssertUniformColor(t, c.object+c.triangle, m, modeltest.Front, c.expected)
		modeltest.AssertEqual(t, "objects", len(m.Objects), 1)
	}
	m := decode3MF(t, formatModel3MF(properties3MF+formatSquare3MF(1, "", `pid="103" p1="3"`, `pid="107" p1="0"`), item3MF))
	modeltest.AssertWarnings(t, m, "not defined", `"/a.png": file does not exist`)
}

// blendLayers3MF evaluates the equations of the Materials specification in float64. The first
// color is a base material if hasMaterial is set.
func blendLayers3MF(colors []color.NRGBA, multiplies []bool, hasMaterial bool) (srgb [3]float64) {
	for channel := range srgb {
		getLinear := func(c color.NRGBA) float64 {
			value := float64([...]uint8{c.R, c.G, c.B}[channel]) / 255
			if value <= 0.04045 {
				return value / 12.92
			}
			return math.Pow((value+0.055)/1.055, 2.4)
		}
		value, alpha := getLinear(colors[0]), 1.0
		for i := 1; i < len(colors); i++ {
			switch layerValue, layerAlpha := getLinear(colors[i]), float64(colors[i].A)/255; {
			case i == 1 && hasMaterial && multiplies[i]:
				value = layerValue
			case i == 1 && hasMaterial:
				value, alpha = layerValue, layerAlpha
			case multiplies[i]:
				value, alpha = value*layerValue, alpha*layerAlpha
			default:
				value, alpha = layerValue*layerAlpha+value*(1-layerAlpha), layerAlpha+alpha*(1-layerAlpha)
			}
		}
		if hasMaterial {
			value = value*alpha + getLinear(colors[0])*(1-alpha)
		}
		srgb[channel] = 255 * 12.92 * value
		if value > 0.0031308 {
			srgb[channel] = 255 * (1.055*math.Pow(value, 1/2.4) - 0.055)
		}
	}
	return srgb
}

func Test3MFLayersMatchSpecification(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var colors []color.NRGBA
		var multiplies []bool
		var resources, ids string
		var methods, images []string
		hasMaterial := rng.IntN(2) == 0
		for i := range 2 + rng.IntN(3) {
			c := color.NRGBA{uint8(rng.Uint32()), uint8(rng.Uint32()), uint8(rng.Uint32()), [...]uint8{0, 128, 200, 255}[rng.IntN(4)]}
			switch name := fmt.Sprint(i, ".png"); {
			case i == 0 && hasMaterial:
				resources += fmt.Sprintf(`<basematerials id="10"><base displaycolor="#%02x%02x%02x"/></basematerials>`, c.R, c.G, c.B)
			case i == 0 && c.A < 255 || rng.IntN(2) == 0:
				resources += fmt.Sprintf(`<colorgroup id="1%d"><color color="#%02x%02x%02x%02x"/></colorgroup>`, i, c.R, c.G, c.B, c.A)
			default:
				resources += fmt.Sprintf(`<texture2d id="2%d" path="%s"/><texture2dgroup id="1%[1]d" texid="2%[1]d"><tex2coord u="0.5" v="0.5"/></texture2dgroup>`, i, name)
				images = append(images, name, modeltest.EncodePNG(t, modeltest.NewUniformImage(c)))
			}
			colors, multiplies, ids = append(colors, c), append(multiplies, rng.IntN(2) == 0), ids+fmt.Sprint(" ", 10+i)
			methods = append(methods, map[bool]string{false: "mix", true: "multiply"}[multiplies[i]])
		}
		resources += fmt.Sprintf(`<multiproperties id="2" pids="%s" blendmethods="%s"><multi pindices="0"/></multiproperties>`, ids, strings.Join(methods[1:], " "))
		m := decode3MF(t, formatModel3MF(resources+formatSquare3MF(1, `pid="2" pindex="0"`, "", ""), item3MF), images...)
		actual, expected := modeltest.DrawUnitSquare(t, m, 2, modeltest.Front).RGBAAt(0, 0), blendLayers3MF(colors, multiplies, hasMaterial)
		// A texture is premultiplied in 8 bits, which adds up to one level of error.
		if max(math.Abs(float64(actual.R)-expected[0]), math.Abs(float64(actual.G)-expected[1]), math.Abs(float64(actual.B)-expected[2])) > 1.5 || actual.A != 255 {
			t.Errorf("%s with colors %v: actual %v, expected %.1f", resources, colors, actual, expected)
		}
		modeltest.AssertEqual(t, "opaque", raster.IsOpaque(m.Objects[0].Shader), true)
	}
}

func Test3MFLayersHaveIndependentCoordinates(t *testing.T) {
	// The first layer's coordinates are constant, and the second's are mirrored in u.
	m := decode3MF(t, formatModel3MF(`<texture2d id="2" path="a.png" filter="nearest"/>
<texture2dgroup id="3" texid="2"><tex2coord u="1" v="0"/><tex2coord u="0" v="0"/><tex2coord u="0" v="1"/><tex2coord u="1" v="1"/><tex2coord u="0.25" v="0.25"/></texture2dgroup>
<multiproperties id="4" pids="3 3"><multi pindices="4 0"/><multi pindices="4 1"/><multi pindices="4 2"/><multi pindices="4 3"/></multiproperties>`+
		formatSquare3MF(1, `pid="4"`, `p1="0" p2="1" p3="2"`, `p1="0" p2="2" p3="3"`), item3MF),
		"a.png", modeltest.EncodePNG(t, modeltest.NewPatternImage(2, func(x, y int) color.NRGBA {
			return [...]color.NRGBA{{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {}}[2*y+x]
		})))
	img := modeltest.DrawUnitSquare(t, m, 16, modeltest.Front)
	modeltest.AssertEqual(t, "corners", []color.RGBA{img.RGBAAt(2, 2), img.RGBAAt(13, 2), img.RGBAAt(2, 13), img.RGBAAt(13, 13)},
		[]color.RGBA{modeltest.Green, modeltest.Red, modeltest.Blue, modeltest.Blue})
}

// formatLegacy3MF returns a square in version 0.93.
func formatLegacy3MF(objectAttributes, triangleAttributes string) string {
	square := strings.Replace(formatSquare3MF(1, objectAttributes, triangleAttributes, triangleAttributes),
		"<triangles>", `<texturevertices><texturevertex u="0.25" v="0.5"/><texturevertex u="0.75" v="0.5"/></texturevertices><triangles>`, 1)
	return addModelAttributes(formatModel3MF(`<texture id="0" path="/a.png"/><color id="2" value="#FF0000"/><color id="3" value="tex(0)"/><color id="4" value="#0000FFFF"/>
<material id="5" colorid="2"/><material id="6" colorid="4"/>`+square, item3MF), `xmlns="`+schemas3MF+`2013/01"`)
}

func Test3MFVersion093(t *testing.T) {
	image := modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Green, color.RGBA{}))
	for _, c := range []struct {
		object, triangle string
		expected         color.RGBA
	}{
		{"", "", defaultGray3MF},
		{`materialid="5"`, "", modeltest.Red},
		{`colorid="4"`, "", modeltest.Blue},
		{`materialid="5"`, `materialid="6"`, modeltest.Blue},
		{`materialid="5"`, `colorid="4,4,4"`, modeltest.Blue},
		{"", `colorid="3" cv1="0" cv2="0" cv3="0"`, modeltest.Green},
		{`materialid="5"`, `colorid="3" cv1="0" cv2="0" cv3="0"`, modeltest.Green},
		{`materialid="5"`, `colorid="3" cv1="1" cv2="1" cv3="1"`, modeltest.Red},
	} {
		m := decode3MF(t, formatLegacy3MF(c.object, c.triangle), "a.png", image)
		modeltest.AssertWarnings(t, m)
		modeltest.AssertUniformColor(t, c.object+c.triangle, m, modeltest.Front, c.expected)
	}
}
