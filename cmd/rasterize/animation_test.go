package main

import (
	"bytes"
	"image"
	"image/color"
	"image/color/palette"
	"image/gif"
	"runtime"
	"testing"
)

func TestEncodeAnimationMatchesEncodeAll(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for frameCount := 1; frameCount < 40; frameCount++ {
		colors := color.Palette(palette.Plan9[:min(1+(frameCount-1)*7, 256)])
		animation := &gif.GIF{Config: image.Config{ColorModel: colors, Width: 9, Height: 5}}
		for i := range frameCount {
			frame := image.NewPaletted(image.Rect(0, 0, 9, 5), colors)
			for k := range frame.Pix {
				frame.Pix[k] = uint8((i + k*k) % len(colors))
			}
			animation.Image, animation.Delay = append(animation.Image, frame), append(animation.Delay, 2+i)
		}
		var actual, expected bytes.Buffer
		requireNoError(t, encodeAnimation(&actual, animation))
		requireNoError(t, gif.EncodeAll(&expected, animation))
		if !bytes.Equal(actual.Bytes(), expected.Bytes()) {
			t.Fatalf("%d frames: the file is %x, expected %x", frameCount, actual.Bytes(), expected.Bytes())
		}
	}
}
