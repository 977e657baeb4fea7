package pbr

import (
	_ "embed" // for the table
	"math"
	"sync"

	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

// Sheen holds the parameters of KHR_materials_sheen: a layer of fibers that scatter light
// at grazing angles, as on velvet. The zero value is a soft white sheen.
type Sheen struct {
	// Color is white by default. The constant black disables the layer.
	Color    shade.Vec3
	ColorMap Map
	// Roughness is 0.5 by default. A lower value confines the sheen to the silhouette. The
	// map has it in alpha.
	Roughness    shade.Float
	RoughnessMap Map
}

func (e *Sheen) isEnabled(*Material) bool { return e != nil && !isSetToZero(e.Color) }

// listDataMaps omits RoughnessMap, because alpha is linear in every encoding.
func (e *Sheen) listDataMaps() []namedMap { return nil }

func (e *Sheen) parameterize(p *expr.Parameterizer, _ *Material) surfaceModifier {
	color, roughness := addColor(p, e.Color, e.ColorMap), addFactor(p, e.Roughness, e.RoughnessMap, half, alpha)
	return func(s *surface) {
		s.layers = append(s.layers, func(below bsdf) bsdf {
			return addSheen(below, charlieLobe{s.normal, roughness.sample().Max(shade.F(minSheenRoughness))}, shade.Saturate(color.sample()))
		})
	}
}

// minSheenRoughness keeps the lobe wide enough to be sampled.
const minSheenRoughness = 0.07

// addSheen returns below with a sheen over it. below is scaled by the energy that the sheen
// does not reflect.
func addSheen(below bsdf, lobe charlieLobe, color shade.Vec3) bsdf {
	viewAlbedo := lobe.lookUpAlbedo(shade.ToEye)
	computeScale := func(albedo shade.Float) shade.Float { return one.Sub(findMaxComponent(color).Mul(albedo)) }
	return bsdf{
		scatterLight: func(toLight shade.Vec3) shade.Vec3 {
			scale := computeScale(viewAlbedo.Max(lobe.lookUpAlbedo(toLight)))
			return below.scatterLight(toLight).Scale(scale).Add(color.Scale(lobe.reflectLight(toLight)))
		},
		scatterEnvironment: func(environment environmentSampler) shade.Vec3 {
			// The lobe is so wide that the diffuse lighting approximates its mean radiance.
			sheen := color.Scale(viewAlbedo).Mul(environment(lobe.normal, one))
			return below.scatterEnvironment(environment).Scale(computeScale(viewAlbedo)).Add(sheen)
		},
		transmittance: below.transmittance.Scale(computeScale(viewAlbedo)),
		emission:      below.emission,
	}
}

// A charlieLobe is the sheen BRDF of Conty Estevez and Kulla.
type charlieLobe struct {
	normal    shade.Vec3
	roughness shade.Float
}

// reflectLight returns the BRDF for the direction toLight, times the cosine to the light.
func (c charlieLobe) reflectLight(toLight shade.Vec3) shade.Float {
	inverseAlpha := one.Div(c.roughness.Mul(c.roughness))
	halfCosine := c.normal.Dot(shade.ToEye.Add(toLight).Normalize())
	distribution := shade.Pow(one.Sub(halfCosine.Mul(halfCosine)), inverseAlpha.Mul(half)).Mul(inverseAlpha.Add(shade.F(2)))

	viewCosine, lightCosine := shade.Abs(c.normal.Dot(shade.ToEye)).Max(shade.F(1e-6)), c.normal.Dot(toLight)
	masking := one.Add(c.computeLambda(viewCosine)).Add(c.computeLambda(lightCosine))
	return shade.Select(zero.Less(lightCosine), distribution.Div(masking.Mul(viewCosine).Mul(shade.F(8*math.Pi))), zero)
}

// charlieFit holds the coefficients a to e of the fit of Smith's Λ, for α = 1 and α = 0.
var charlieFit = [5][2]float32{{21.5473, 25.3245}, {3.82987, 3.32435}, {0.19823, 0.16801}, {-1.97760, -1.27393}, {-4.32054, -4.85967}}

// computeLambda returns Smith's Λ for the direction with the given cosine to the normal.
func (c charlieLobe) computeLambda(cosine shade.Float) shade.Float {
	smoothness := one.Sub(c.roughness.Mul(c.roughness))
	var k [len(charlieFit)]shade.Float
	for i, limits := range charlieFit {
		k[i] = shade.Mix(shade.F(limits[0]), shade.F(limits[1]), smoothness.Mul(smoothness))
	}
	evaluateFit := func(x shade.Float) shade.Float {
		return k[0].Div(one.Add(k[1].Mul(shade.Pow(x, k[2])))).Add(k[3].Mul(x)).Add(k[4])
	}
	// The logarithm of Λ has point symmetry about a cosine of 0.5.
	folded, center := evaluateFit(cosine.Min(one.Sub(cosine))), evaluateFit(half)
	return shade.Exp(shade.Select(cosine.Less(half), folded, center.Add(center).Sub(folded)))
}

// lookUpAlbedo returns the lobe's directional albedo, limited to 1.
func (c charlieLobe) lookUpAlbedo(direction shade.Vec3) shade.Float {
	return sampleTable(sheenTable(), shade.XY(shade.Sqrt(shade.Abs(c.normal.Dot(direction))), c.roughness), zero).X().Min(one)
}

// sheenFile has one albedo per texel. sheen_table_test.go defines it, writes it, and checks
// that it is current.
//
//go:embed sheen.bin
var sheenFile string

// sheenUnit is the encoding of 1. A smooth sheen has an albedo above 1 at grazing angles.
const sheenTableSize, sheenUnit = 64, 16384

// sheenTable returns the directional albedo of a charlieLobe, indexed by the square root of
// the cosine and by roughness.
var sheenTable = sync.OnceValue(func() *expr.Table {
	t := newTable(sheenTableSize)
	for i := range sheenTableSize * sheenTableSize {
		t.Texels[texelWords*i] = readFixedPoint(sheenFile, i, sheenUnit)
	}
	return &t
})
