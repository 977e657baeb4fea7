package conformance

import (
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
)

import . "github.com/raster/raster/internal/rastertest"

// A kernel that accesses memory outside its arguments fails this test: see
// copyToGuardedMemory.
func TestNoOutOfBoundsAccess(t *testing.T) {
	for seed := range IterationCount(120) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng, atEnd := NewRNG(seed), seed%3 != 0
			r := image.Rect(0, 0, 1+rng.IntBelow(70), 1+rng.IntBelow(70))
			if rng.OneIn(2) { // It consists of entire blocks, in up to 3×3 tiles.
				r.Max = image.Pt(1+rng.IntBelow(36), 1+rng.IntBelow(36)).Mul(4)
			}
			stride := 4*r.Dx() + rng.IntBelow(7)
			s := &raster.Scene{Samples: SampleCounts[rng.IntBelow(3)]}
			for range 3 {
				tex := rng.Texture(1+rng.IntBelow(9), 1+rng.IntBelow(9), rng.OneIn(2))
				tex.Filter, tex.WrapU, tex.WrapV = raster.Filter(rng.IntBelow(3)), raster.Wrap(rng.IntBelow(3)), raster.Wrap(rng.IntBelow(3))
				*TexelStorage(tex) = copyToGuardedMemory(t, *TexelStorage(tex), atEnd)
				uvRange := []float32{1, 3, 999, Inf}[rng.IntBelow(4)]
				m := NewTexturedQuad(150, 150, nil, -uvRange, -uvRange, uvRange, uvRange).Mesh
				m.Vertices = slices.Repeat(m.Vertices, 7)[:3*(1+rng.IntBelow(14))]
				for i := 3 * rng.IntBelow(2) * (1 + rng.IntBelow(20)); i > 0; i-- {
					m.Indices = append(m.Indices, uint32((len(m.Vertices)*60-i)%len(m.Vertices)))
				}
				m.Vertices, m.Indices = copyToGuardedMemory(t, m.Vertices, atEnd), copyToGuardedMemory(t, m.Indices, atEnd)
				shader := []raster.Shader{nil, tex, &raster.Phong{Base: raster.Multiply(tex, nil), Specular: 1}}[rng.IntBelow(3)]
				s.Objects = append(s.Objects, raster.Object{Mesh: m, Shader: shader, Wireframe: rng.OneIn(6)})
			}
			var expected []byte
			ForEachISA(func(isa kernel.ISA) {
				pix := copyToGuardedMemory(t, make([]byte, (r.Dy()-1)*stride+4*r.Dx()), atEnd)
				MustDraw(t, &image.RGBA{Pix: pix, Stride: stride, Rect: r}, s)
				MustDraw(t, Must(raster.NewFramebuffer(&image.NRGBA{Pix: pix, Stride: stride, Rect: r}, s.Samples)), s)
				if expected != nil {
					AssertEqualSlices(t, isa.String(), pix, expected)
				}
				expected = pix
			})
		})
	}
}
