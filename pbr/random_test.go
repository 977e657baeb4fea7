package pbr_test

import (
	"image"
	"math/rand/v2"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// A materialGenerator creates random materials with fields like those of a glTF loader.
// Two that have equal structure generators and different value generators create
// materials with the same features.
type materialGenerator struct {
	structure, values *rand.Rand
	vertexCount       int
}

func newMaterialGenerator(structureSeed, valueSeed uint64, vertexCount int) materialGenerator {
	return materialGenerator{rand.New(rand.NewPCG(structureSeed, 1)), rand.New(rand.NewPCG(valueSeed, 2)), vertexCount}
}

func (g materialGenerator) hasFeature() bool { return g.structure.IntN(2) == 0 }

func (g materialGenerator) nextFactor() shade.Float {
	return []shade.Float{shade.F(0), shade.F(1), shade.F(g.values.Float32()), shade.Uniform(new(g.values.Float32()))}[g.structure.IntN(4)]
}

func (g materialGenerator) nextColor() shade.Vec3 {
	if g.structure.IntN(3) == 0 {
		return g.nextFactor().Vec3()
	}
	return shade.XYZ(g.nextFactor(), g.nextFactor(), g.nextFactor())
}

func (g materialGenerator) nextAttribute() shade.Vec4 {
	values := make([]mgl32.Vec4, g.vertexCount)
	for i := range values {
		values[i] = mgl32.Vec4{g.values.Float32(), g.values.Float32(), g.values.Float32(), g.values.Float32()}
	}
	return shade.Attribute4(values)
}

func (g materialGenerator) nextMap(encodings ...raster.Encoding) (m pbr.Map) {
	if !g.hasFeature() {
		return m
	}
	texels := image.NewNRGBA(image.Rect(0, 0, 4, 4))
	for i := range texels.Pix {
		texels.Pix[i] = byte(g.values.Uint32())
	}
	m = pbr.Map{Texture: rastertest.Must(raster.NewTextureAs(texels, encodings[g.structure.IntN(len(encodings))])), UV: shade.UV}
	if g.structure.IntN(4) == 0 {
		m.UV = g.nextAttribute().XY()
	}
	if g.hasFeature() {
		m.UV = shade.M3(mgl32.Mat3{0: 2 + g.values.Float32(), 3: g.values.Float32(), 4: 2 + g.values.Float32(), 6: g.values.Float32(), 8: 1}).Point(m.UV)
	}
	return m
}

// addExtensions gives m each extension with a probability of one in four.
func (g materialGenerator) addExtensions(m *pbr.Material) {
	dataMap := func() pbr.Map { return g.nextMap(raster.Straight) }
	colorMap := func() pbr.Map { return g.nextMap(raster.SRGB | raster.Straight) }
	for _, add := range []func(){
		func() { m.IOR = g.nextFactor().Add(one) },
		func() {
			m.Specular = &pbr.Specular{
				Strength: g.nextFactor(), StrengthMap: dataMap(), Color: g.nextColor(), ColorMap: colorMap(),
			}
		},
		func() {
			m.Iridescence = &pbr.Iridescence{
				Strength: g.nextFactor(), StrengthMap: dataMap(), IOR: g.nextFactor().Add(one), MinThickness: g.nextFactor(), Thickness: g.nextFactor().Mul(shade.F(900)), ThicknessMap: dataMap(),
			}
		},
		func() {
			m.Anisotropy = &pbr.Anisotropy{
				Strength: g.nextFactor(), Rotation: g.nextFactor(), Map: dataMap(),
			}
		},
		func() {
			m.Volume = &pbr.Volume{
				Thickness: g.nextFactor(), ThicknessMap: dataMap(), AttenuationColor: g.nextColor(), AttenuationDistance: g.nextFactor(),
			}
		},
		func() {
			m.DiffuseTransmission = &pbr.DiffuseTransmission{
				Strength: g.nextFactor(), StrengthMap: dataMap(), Color: g.nextColor(), ColorMap: colorMap(),
			}
		},
		func() {
			m.Sheen = &pbr.Sheen{
				Color: g.nextColor(), ColorMap: colorMap(), Roughness: g.nextFactor(), RoughnessMap: dataMap(),
			}
		},
		func() {
			m.Clearcoat = &pbr.Clearcoat{
				Strength: g.nextFactor(), StrengthMap: dataMap(), Roughness: g.nextFactor(), RoughnessMap: dataMap(), NormalMap: dataMap(), NormalScale: g.nextFactor(),
			}
		},
	} {
		if g.structure.IntN(4) == 0 {
			add()
		}
	}
}

func (g materialGenerator) nextMaterial() pbr.Material {
	colorEncodings := []raster.Encoding{0, raster.SRGB, raster.SRGB | raster.Straight}
	m := pbr.Material{
		Color: g.nextColor().Vec4(g.nextFactor()), ColorMap: g.nextMap(colorEncodings...),
		Metallic: g.nextFactor(), Roughness: g.nextFactor(), MetallicRoughnessMap: g.nextMap(raster.Straight),
		NormalScale: g.nextFactor(), NormalMap: g.nextMap(0, raster.Straight),
		OcclusionStrength: g.nextFactor(), OcclusionMap: g.nextMap(raster.Straight),
		Emissive: g.nextColor(), EmissiveMap: g.nextMap(colorEncodings...),
		Transmission: g.nextFactor(), TransmissionMap: g.nextMap(raster.Straight),
		Alpha: pbr.AlphaMode(g.structure.IntN(4)), Cutoff: g.nextFactor(), Unlit: g.structure.IntN(8) == 0,
	}
	if g.hasFeature() {
		m.Color = m.Color.Mul(g.nextAttribute())
	}
	if g.hasFeature() {
		m.Tangent = g.nextAttribute()
	}
	if g.hasFeature() {
		m.OcclusionMap = m.MetallicRoughnessMap
	}
	if g.structure.IntN(4) == 0 {
		m.SpecularGlossiness = &pbr.SpecularGlossiness{Specular: g.nextColor(), Glossiness: g.nextFactor(), Map: g.nextMap(colorEncodings...)}
	}
	g.addExtensions(&m)
	return m
}

// nextExpression returns an expression with the given depth of operations. Its constants are
// often 0, 1 or equal, and its attributes have either of two widths.
func (g materialGenerator) nextExpression(depth int) shade.Float {
	value := []float32{0, 1, 0.5, 2, g.values.Float32()}[g.values.IntN(5)]
	if depth == 0 {
		attribute := g.nextAttribute().Y()
		if g.values.IntN(2) == 0 {
			attribute = shade.Attribute2(slices.Repeat([]mgl32.Vec2{{9, value}}, g.vertexCount)).Y()
		}
		return []shade.Float{shade.F(value), shade.Uniform(&value), shade.UV.X(), attribute}[g.structure.IntN(4)]
	}
	a, b := g.nextExpression(depth-1), g.nextExpression(depth-1)
	texture := rastertest.RNG{Rand: g.values}.Texture(1+g.values.IntN(4), 4, g.values.IntN(2) == 0)
	choices := []shade.Float{
		a.Add(b), a.Mul(b), a.Min(b), shade.Select(a.Less(b), shade.F(value), a), shade.Abs(shade.DX(a)),
		shade.Sample(texture, shade.XY(a, b)).A(), shade.Of(texture).A().Mul(a), a.Div(shade.Size(texture).X()),
	}
	return choices[g.structure.IntN(len(choices))]
}
