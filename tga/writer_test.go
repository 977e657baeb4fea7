package tga

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"io"
	"math/rand/v2"
	"reflect"
	"testing"
)

func checkRoundTrip(t *testing.T, m image.Image) image.Image {
	t.Helper()
	var buf bytes.Buffer
	if err := Encode(&buf, m); err != nil {
		t.Fatal(err)
	}
	return checkDecode(t, buf.Bytes(), listColors(m))
}

func TestRoundTrip(t *testing.T) {
	r := image.Rect(-3, 5, 400, 60)
	for name, c := range map[string]struct {
		m interface {
			draw.Image
			SubImage(image.Rectangle) image.Image
		}
		opaque   bool
		expected image.Image
	}{
		"NRGBA":    {image.NewNRGBA(r), false, &image.NRGBA{}},
		"RGBA":     {image.NewRGBA(r), false, &image.NRGBA{}},
		"opaque":   {image.NewRGBA(r), true, &image.NRGBA{}},
		"Gray":     {image.NewGray(r), true, &image.Gray{}},
		"Gray16":   {image.NewGray16(r), true, &image.Gray{}},
		"Paletted": {image.NewPaletted(r, append(palette.WebSafe[:9:9], color.NRGBA{9, 8, 7, 6})), false, &image.Paletted{}},
	} {
		t.Run(name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			var runColor color.NRGBA
			for y := r.Min.Y; y < r.Max.Y; y++ {
				for x := r.Min.X; x < r.Max.X; x++ {
					if rng.IntN((y-r.Min.Y)*8+1) == 0 { // runs grow longer row by row
						v := rng.Uint32()
						if c.opaque {
							v |= 0xff
						}
						runColor = color.NRGBA{uint8(v >> 24), uint8(v >> 16), uint8(v >> 8), uint8(v)}
					}
					c.m.Set(x, y, runColor)
				}
			}
			if actual := checkRoundTrip(t, c.m); reflect.TypeOf(actual) != reflect.TypeOf(c.expected) {
				t.Errorf("decoded type %T, expected %T", actual, c.expected)
			}
			checkRoundTrip(t, c.m.SubImage(r.Inset(7)))
		})
	}
}

func TestEncodeBytes(t *testing.T) {
	var buf bytes.Buffer
	if err := Encode(&buf, &image.Gray{Pix: []byte("aaabc"), Stride: 5, Rect: image.Rect(0, 0, 5, 1)}); err != nil {
		t.Fatal(err)
	}
	const expected = "\x00\x00\x0b\x00\x00\x00\x00\x00\x00\x00\x00\x00\x05\x00\x01\x00\x08\x20" +
		"\x82a\x01bc" + "\x00\x00\x00\x00\x00\x00\x00\x00TRUEVISION-XFILE.\x00"
	if buf.String() != expected {
		t.Errorf("actual %q, expected %q", buf.String(), expected)
	}
}

func TestEncodeErrors(t *testing.T) {
	for name, m := range map[string]image.Image{
		"empty":      image.NewGray(image.Rectangle{}),
		"too wide":   image.NewGray(image.Rect(0, 0, 65536, 1)),
		"unbounded":  image.Black,
		"no palette": image.NewPaletted(image.Rect(0, 0, 1, 1), nil),
	} {
		if Encode(io.Discard, m) == nil {
			t.Errorf("%s: Encode succeeded, expected an error", name)
		}
	}
	r, w := io.Pipe()
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	if err := Encode(w, image.NewGray(image.Rect(0, 0, 1, 1))); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("error %v, expected io.ErrClosedPipe", err)
	}
}

// Some readers, such as Pillow, cannot open a 32-bit color map.
func TestColorMapHasAlphaOnlyIfNeeded(t *testing.T) {
	for expected, last := range map[[2]uint8]color.NRGBA{{24, 0}: {1, 2, 3, 255}, {32, 8}: {1, 2, 3, 254}} {
		m := image.NewPaletted(image.Rect(0, 0, 2, 1), color.Palette{color.White, last})
		m.Pix[1] = 1
		var buf bytes.Buffer
		if err := Encode(&buf, m); err != nil {
			t.Fatal(err)
		}
		checkDecode(t, buf.Bytes(), listColors(m))
		h, err := readHeader(&buf)
		if actual := [2]uint8{h.MapBits, h.Descriptor & alphaBits}; err != nil || actual != expected {
			t.Errorf("actual %v bits of color and alpha, expected %v, with error %v", actual, expected, err)
		}
	}
}
