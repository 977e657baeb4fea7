package main

import (
	"errors"
	"image"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
)

// BenchmarkISAs draws the ten main scenes on each instruction set that this CPU supports. It
// needs no cgo, so it also runs on ARM and in WebAssembly:
//
//	CGO_ENABLED=0 go test -run '^$' -bench ISAs -models DIR
func BenchmarkISAs(b *testing.B) {
	for _, e := range mainScenes {
		b.Run(e.name, func(b *testing.B) {
			s, err := e.build(modelLoader(*modelDirectory))
			if errors.Is(err, errNoModels) {
				b.Skip(err)
			}
			if err != nil {
				b.Fatal(err)
			}
			s.Workers = *workerCount
			for _, isa := range kernel.SupportedISAs() {
				b.Run(isa.String(), func(b *testing.B) { benchmarkFrames(b, s, isa) })
			}
		})
	}
}

func benchmarkFrames(b *testing.B, s *scene, isa kernel.ISA) {
	defer kernel.SetISA(kernel.SetISA(isa))
	fb, err := raster.NewFramebuffer(image.NewRGBA(image.Rectangle{Max: s.size}), s.Samples)
	if err != nil {
		b.Fatal(err)
	}
	c := comparison{rasterizer: raster.Auto}
	frame := func() {
		if err := c.drawFrame(fb, s); err != nil {
			b.Fatal(err)
		}
	}
	frame() // warm-up, during which buffers grow
	for b.Loop() {
		frame()
	}
}
