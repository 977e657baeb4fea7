package assemble

import (
	"image/color"
	"math"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/texture"
	"github.com/raster/raster/model/internal/asset"
)

// A layerShader blends the layers of an asset.LayeredMaterial as chapter 5 of the 3MF Materials
// specification defines: each layer is sampled in sRGB, and they are blended in linear light.
// It is not a program of package shade, so a material costs no compilation.
type layerShader struct {
	baseColor color.NRGBA // zero if there is no base material
	layers    []shaderLayer
}

// A shaderLayer is an asset.Layer with its decoded texture.
type shaderLayer struct {
	uvs        []mgl32.Vec2
	colors     []color.NRGBA
	texture    *raster.Texture
	hasBorder  [2]bool
	multiplies bool
}

// A layerFragment is the state of one fragment while the layers are blended.
type layerFragment struct {
	// weights has the barycentric weights of the second and third corners, then their
	// derivatives along x, and then along y.
	weights     [3][2]float32
	accumulated [4]float32 // linear, and not premultiplied
}

var layerFragmentPool = sync.Pool{New: func() any { return new([]layerFragment) }}

func (*layerShader) Inputs() raster.Inputs { return raster.InputUV | raster.InputTriangle }

// Opaque reports whether every fragment has an alpha of 1.
func (s *layerShader) Opaque() bool { return s.baseColor.A == 0xff || s.baseColor.A == 0 }

func (s *layerShader) Shade(f *raster.Fragments) {
	buffer, tables := layerFragmentPool.Get().(*[]layerFragment), getTransferTables()
	defer layerFragmentPool.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], f.Len)[:f.Len]
	fragments := *buffer
	for i := range fragments {
		fragments[i] = layerFragment{weights: [3][2]float32{
			{f.UV[0][i], f.UV[1][i]}, {f.UVSlope[0][0][i], f.UVSlope[1][0][i]}, {f.UVSlope[0][1][i], f.UVSlope[1][1][i]},
		}}
	}
	for layerIndex := range s.layers {
		layer := &s.layers[layerIndex]
		layer.sampleColor(f, fragments)
		for i := range fragments {
			accumulated, alpha := &fragments[i].accumulated, f.Color[3][i]
			if alpha == 0 && layerIndex > 0 && !layer.multiplies {
				continue
			}
			for channel := range 3 {
				switch value := tables.decodeSRGB(f.Color[channel][i]); {
				case layerIndex == 0:
					accumulated[channel] = value
				case layer.multiplies:
					accumulated[channel] *= value
				default:
					accumulated[channel] = interpolateLinearly(accumulated[channel], value, alpha)
				}
			}
			switch {
			case layerIndex == 0 && layer.multiplies:
				accumulated[3] = 1
			case layer.multiplies:
				accumulated[3] *= alpha
			default:
				accumulated[3] = interpolateLinearly(accumulated[3], 1, alpha)
			}
		}
	}
	s.writeColors(f, fragments, tables)
}

// writeColors blends the accumulated colors over the base color, and restores f.UV and f.UVSlope.
func (s *layerShader) writeColors(f *raster.Fragments, fragments []layerFragment, tables *transferTables) {
	baseAlpha := float32(s.baseColor.A) / 0xff
	var base [3]float32
	for channel, value := range [...]uint8{s.baseColor.R, s.baseColor.G, s.baseColor.B} {
		base[channel] = tables.linear[value]
	}
	for i := range fragments {
		fragment, alpha, coverage := &fragments[i], float32(1), float32(1)
		if baseAlpha > 0 {
			if coverage = fragment.accumulated[3]; baseAlpha < 1 {
				alpha = interpolateLinearly(baseAlpha, 1, coverage)
				coverage /= alpha
			}
		}
		for channel := range base {
			f.Color[channel][i] = alpha * tables.encodeSRGB(interpolateLinearly(base[channel], fragment.accumulated[channel], coverage))
		}
		f.Color[3][i] = alpha
		for axis := range f.UV {
			f.UV[axis][i], f.UVSlope[axis][0][i], f.UVSlope[axis][1][i] = fragment.weights[0][axis], fragment.weights[1][axis], fragment.weights[2][axis]
		}
	}
}

// sampleColor sets f.Color to the layer's sRGB color, not premultiplied. It overwrites f.UV and f.UVSlope.
func (l *shaderLayer) sampleColor(f *raster.Fragments, fragments []layerFragment) {
	if l.texture == nil {
		l.interpolateColors(f, fragments)
		return
	}
	for i := range fragments {
		corners, weights := l.uvs[3*f.Triangle[i]:][:3], &fragments[i].weights
		for axis := range f.UV {
			second, third := corners[1][axis]-corners[0][axis], corners[2][axis]-corners[0][axis]
			f.UV[axis][i] = corners[0][axis] + applyWeights(&weights[0], second, third)
			f.UVSlope[axis][0][i], f.UVSlope[axis][1][i] = applyWeights(&weights[1], second, third), applyWeights(&weights[2], second, third)
		}
	}
	if l.texture.Encoding() == raster.Straight { // Shade would premultiply.
		for i := range fragments {
			dx, dy := mgl32.Vec2{f.UVSlope[0][0][i], f.UVSlope[1][0][i]}, mgl32.Vec2{f.UVSlope[0][1][i], f.UVSlope[1][1][i]}
			size := max(mgl32.Abs(dx[0]), mgl32.Abs(dx[1]), mgl32.Abs(dy[0]), mgl32.Abs(dy[1]))
			f.Color[0][i], f.Color[1][i], f.Color[2][i], f.Color[3][i] = l.texture.Lookup(mgl32.Vec2{f.UV[0][i], f.UV[1][i]}, size).Elem()
		}
	} else {
		l.texture.Shade(f)
		for i, alpha := range f.Color[3][:f.Len] {
			if alpha > 0 && alpha < 1 {
				f.Color[0][i], f.Color[1][i], f.Color[2][i] = f.Color[0][i]/alpha, f.Color[1][i]/alpha, f.Color[2][i]/alpha
			}
		}
	}
	for axis, hasBorder := range l.hasBorder {
		for i := 0; hasBorder && i < f.Len; i++ {
			if asset.IsOutsideImage(f.UV[axis][i]) {
				f.Color[3][i] = 0
			}
		}
	}
}

func (l *shaderLayer) interpolateColors(f *raster.Fragments, fragments []layerFragment) {
	for i := range fragments {
		corners, weights := l.colors[3*f.Triangle[i]:][:3], &fragments[i].weights[0]
		interpolateChannel := func(a, b, c uint8) float32 {
			return clampUnit((float32(a) + applyWeights(weights, float32(b)-float32(a), float32(c)-float32(a))) / 0xff)
		}
		a, b, c := corners[0], corners[1], corners[2]
		f.Color[0][i], f.Color[1][i] = interpolateChannel(a.R, b.R, c.R), interpolateChannel(a.G, b.G, c.G)
		f.Color[2][i], f.Color[3][i] = interpolateChannel(a.B, b.B, c.B), interpolateChannel(a.A, b.A, c.A)
	}
}

func applyWeights(weights *[2]float32, a, b float32) float32 {
	return float32(weights[0]*a) + float32(weights[1]*b)
}

func interpolateLinearly(from, to, weight float32) float32 { return from + float32((to-from)*weight) }

// clampUnit clamps value to the range 0 to 1, and converts NaN to 0.
func clampUnit(value float32) float32 {
	switch {
	case value > 1:
		return 1
	case value > 0:
		return value
	}
	return 0
}

// transferTables sample the sRGB transfer function at 256 points. The last is repeated, so
// that each has a successor to interpolate with.
type transferTables struct {
	linear [257]float32 // by sRGB value
	srgb   [257]float32 // by the square root of the linear value, in which it is nearly a straight line
}

var getTransferTables = sync.OnceValue(func() *transferTables {
	var t transferTables
	for i := range t.linear {
		value := min(float64(i)/0xff, 1)
		encoded := 0.0
		for step := 1.0; step > 0x1p-26; step /= 2 { // a binary search of the inverse function
			if texture.ToLinear(encoded+step) <= value*value {
				encoded += step
			}
		}
		t.linear[i], t.srgb[i] = float32(texture.ToLinear(value)), float32(encoded)
	}
	return &t
})

func (t *transferTables) decodeSRGB(srgb float32) float32 { return sampleTable(&t.linear, srgb) }

func (t *transferTables) encodeSRGB(linear float32) float32 {
	return sampleTable(&t.srgb, float32(math.Sqrt(float64(linear))))
}

func sampleTable(table *[257]float32, value float32) float32 {
	position := float32(clampUnit(value) * 0xff)
	index := int(position) & 0xff
	return interpolateLinearly(table[index], table[index+1], position-float32(index))
}
