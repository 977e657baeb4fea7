package shading

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// Phong holds the factors of a raster.Phong, with its defaults applied.
type Phong struct{ Ambient, Diffuse, Specular, Shininess float32 }

// A Light is a raster.Light with its color converted to floats.
type Light struct {
	Direction mgl32.Vec3
	Color     [3]float32
}

// Illuminate sets dst to base lit by n lights, where n >= 1. dst may alias base.
func (b *Batch) Illuminate(dst, base *layout.ColorRows, p Phong, n int, light func(i int) Light) {
	for i := range n {
		// Consecutive batches usually have the same light.
		if l := light(i); l != b.light || p != b.phong {
			b.light, b.phong = l, p
			setLight(&b.lighting.Light, &p, &l)
		}
		k := &b.lighting.Light
		k.IsSingleDefault = layout.MakeFlag(n == 1 && k.Shininess == 2<<layout.DefaultSquaringCount)
		kernel.AddPhongLight(b.lighting, dst, base, b.Normal, b.positions, b.Len, i == 0, i == n-1, base == b.filled)
	}
}

func setLight(k *layout.Light, p *Phong, l *Light) {
	k.Ambient, k.Shininess = p.Ambient, 0
	if p.Specular != 0 {
		setShininess(k, p.Shininess)
	}
	for c, tint := range l.Color {
		k.Diffuse[c], k.Specular[c] = tint*p.Diffuse, tint*p.Specular
	}
	direction := exact.WidenVec(l.Direction)
	length := math.Sqrt(exact.Dot(direction, direction))
	k.Headlight = layout.MakeFlag(length == 0)
	for c := range direction {
		k.Direction[c] = float32(direction[c] / length)
	}
}

func setShininess(k *layout.Light, shininess float32) {
	// A highlight rounds to 0 in 16 bits where n·h < e^-t, with t = 14/shininess. (1 -
	// t/8)^8 is a slightly smaller bound.
	cutoff := max(1-14.0/8/shininess, 0)
	for range 4 { // Three squarings give that bound, and the fourth gives its square.
		cutoff = float32(cutoff * cutoff)
	}
	k.Shininess, k.HighlightCutoff = shininess, max(cutoff, 1e-30)

	fraction, exponent := math.Frexp(float64(shininess))
	isPowerOfTwo := fraction == 0.5 && exponent >= 2 && exponent <= 10
	k.UseSquaring, k.SquaringCount = layout.MakeFlag(isPowerOfTwo), int32(exponent-2)
}
