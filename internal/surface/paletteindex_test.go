package surface

import (
	"image/color"
	"image/color/palette"
	"math/rand/v2"
	"testing"
)

func TestFindNearestMatchesPaletteIndex(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	channel := func() uint16 { return uint16(rng.Uint32()) }
	makePalette := func(n int, entry func(i int) color.Color) (p color.Palette) {
		for i := range n {
			p = append(p, entry(i))
		}
		return p
	}
	// Entries that differ by a few units across a cell boundary tie because of rounding.
	clustered := func() uint16 { return 0x7ffc + uint16(rng.IntN(8)) }
	x, probeCount := newPaletteIndex(), 20000
	if testing.Short() {
		probeCount = 2000
	}
	for _, c := range []struct {
		name    string
		palette color.Palette
	}{
		{"Plan9", palette.Plan9},
		{"WebSafe", palette.WebSafe},
		{"one", color.Palette{color.Transparent}},
		{"adjacent values", color.Palette{color.RGBA64{R: 0x7fff, A: 0xffff}, color.RGBA64{R: 0x8000, A: 0xffff}}},
		{"gray", makePalette(256, func(i int) color.Color { return color.Gray{uint8(255 - i)} })},
		{"clustered gray", makePalette(64, func(int) color.Color { return color.Gray16{0x7f00 + uint16(rng.IntN(256))} })},
		{"alpha", makePalette(256, func(int) color.Color { return color.NRGBA64{channel(), channel(), channel(), channel()} })},
		{"repeated", makePalette(256, func(int) color.Color { return palette.WebSafe[20*rng.IntN(10)] })},
		{"clustered", makePalette(40, func(int) color.Color { return color.RGBA64{clustered(), clustered(), clustered(), 0xffff} })},
		{"clustered alpha", makePalette(40, func(int) color.Color { return color.RGBA64{clustered(), clustered(), clustered(), clustered()} })},
	} {
		if !x.setPalette(c.palette) {
			t.Fatalf("%s: setPalette = false, expected true", c.name)
		}
		// nearMidpoint returns a value within 2 of the midpoint of a and b.
		nearMidpoint := func(a, b uint32) uint32 { return uint32(min(max(int(a+b)/2+rng.IntN(5)-2, 0), 0xffff)) }
		for i := range probeCount {
			p, q := toChannels(c.palette[rng.IntN(len(c.palette))]), toChannels(c.palette[rng.IntN(len(c.palette))])
			probe := channels{nearMidpoint(p.r, q.r), nearMidpoint(p.g, q.g), nearMidpoint(p.b, q.b), nearMidpoint(p.a, q.a)}
			if i%2 == 0 {
				probe = channels{uint32(channel()), uint32(channel()), uint32(channel()), uint32(channel())}
			}
			if i%3 == 0 {
				probe.a = 0xffff
			}
			if actual, expected := int(x.findNearest(probe)), c.palette.Index(probe.rgba64()); actual != expected {
				t.Fatalf("%s: findNearest(%v) = %d, expected %d", c.name, probe, actual, expected)
			}
		}
	}
}

func TestListsAreClearedAboveMaxListBytes(t *testing.T) {
	x := newPaletteIndex()
	x.setPalette(palette.Plan9)
	assertMatches := func(step uint32) {
		for v := uint32(0); v <= 0xffff; v += step {
			c := channels{v, 0xffff - v, v / 2, 0xffff}
			if actual, expected := int(x.findNearest(c)), color.Palette(palette.Plan9).Index(c.rgba64()); actual != expected {
				t.Fatalf("findNearest(%v) = %d, expected %d", c, actual, expected)
			}
		}
	}
	assertMatches(1500)
	x.lists = append(x.lists, make([]uint8, maxListBytes)...)
	assertMatches(100)
	if len(x.lists) > maxListBytes {
		t.Errorf("len(lists) = %d, expected <= %d", len(x.lists), maxListBytes)
	}
}
