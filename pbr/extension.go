package pbr

import (
	"cmp"

	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

// An extension is an optional feature of a Material. Each is in a file of its own.
type extension interface {
	// isEnabled reports whether the extension affects m. It is the only method that may be
	// called on a nil receiver.
	isEnabled(m *Material) bool
	// listDataMaps returns the maps whose textures must not be sRGB-encoded.
	listDataMaps() []namedMap
	// parameterize adds the extension's structure and values to p. The result must
	// reference only the values that p returns, because other materials share it.
	parameterize(p *expr.Parameterizer, m *Material) surfaceModifier
}

// A surfaceModifier applies an extension to a surface.
type surfaceModifier func(s *surface)

// listExtensions returns every extension, enabled or not, in the order of application:
// those that change the base material, and then the layers from the bottom up.
func (m *Material) listExtensions() [9]extension {
	return [...]extension{
		iorExtension{}, m.Specular, m.Iridescence, m.Anisotropy, m.Volume,
		transmissionExtension{}, m.DiffuseTransmission, m.Sheen, m.Clearcoat,
	}
}

// countExtensions returns the number of enabled extensions.
func (m *Material) countExtensions() (count int) {
	for _, e := range m.listExtensions() {
		if e.isEnabled(m) {
			count++
		}
	}
	return count
}

// isSetToZero reports whether factor is the constant 0, as opposed to the zero value.
func isSetToZero[V shade.Value](factor V) bool {
	var unset V
	return factor != unset && isZero(factor)
}

// A channel selects a component of a texel.
type channel func(shade.Vec4) shade.Float

var red, green, blue, alpha channel = shade.Vec4.X, shade.Vec4.Y, shade.Vec4.Z, shade.Vec4.W

// A factorInput is a parameterized scalar in [0, 1]: a factor times one channel of a map.
type factorInput struct {
	factor  shade.Float
	texture mapInput
	channel channel
}

// addFactor parameterizes a factor and its map. The factor's default is 1 if m has a
// texture, and otherwise unmappedDefault.
func addFactor(p *expr.Parameterizer, factor shade.Float, m Map, unmappedDefault shade.Float, c channel) factorInput {
	return factorInput{addValue(p, applyDefault(factor, m, one, unmappedDefault), 0), addMap(p, m), c}
}

func (f factorInput) sample() shade.Float {
	return shade.Saturate(f.factor.Mul(f.channel(f.texture.sampleData())))
}

// A colorInput is a parameterized linear color: a factor times a map.
type colorInput struct {
	factor  shade.Vec3
	texture mapInput
}

// addColor parameterizes a color, which is white by default, and its map.
func addColor(p *expr.Parameterizer, factor shade.Vec3, m Map) colorInput {
	return colorInput{addValue(p, cmp.Or(factor, white), 0), addMap(p, m)}
}

func (c colorInput) sample() shade.Vec3 { return c.factor.Mul(c.texture.sampleColor().RGB()) }
