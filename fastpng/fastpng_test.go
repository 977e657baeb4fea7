package fastpng_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/fastpng"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/model"
	"github.com/raster/raster/preview"
)

type encodeFunc func(io.Writer, image.Image) error

var encodeBaseline = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode

func encodeImage(t testing.TB, encode encodeFunc, m image.Image) []byte {
	var file bytes.Buffer
	if err := encode(&file, m); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func decodeImage(t *testing.T, file []byte) image.Image {
	m, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestDecodesAsFromImagePNG(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, size := range []image.Point{{1, 1}, {2, 3}, {7, 5}, {201, 350}, {33000, 3}} {
		bounds := image.Rectangle{Max: size}.Add(image.Pt(-2, 5))
		outer := bounds.Inset(-1)
		for _, m := range []draw.Image{
			image.NewRGBA(outer).SubImage(bounds).(draw.Image), image.NewNRGBA(outer).SubImage(bounds).(draw.Image), image.NewGray16(bounds), image.NewGray(bounds),
		} {
			for _, translucentCount := range []int{0, 1, size.X * size.Y / 2} {
				for i := range size.X * size.Y {
					c := color.NRGBA{uint8(rng.Uint32()), uint8(i), uint8(i / size.X), 0xff}
					if i >= size.X*size.Y-translucentCount {
						c.A = uint8(rng.IntN(0xff))
					}
					m.Set(bounds.Min.X+i%size.X, bounds.Min.Y+i/size.X, c)
				}
				runtime.GOMAXPROCS(1)
				file := encodeImage(t, fastpng.Encode, m)
				if !reflect.DeepEqual(decodeImage(t, file), decodeImage(t, encodeImage(t, encodeBaseline, m))) {
					t.Errorf("%T of %v with %d translucent pixels: the decoded image differs from the expected one, which image/png encoded", m, size, translucentCount)
				}
				runtime.GOMAXPROCS(5)
				rastertest.AssertEqualSlices(t, fmt.Sprintf("%T of %v with GOMAXPROCS 5", m, size), encodeImage(t, fastpng.Encode, m), file)
			}
		}
	}
}

func TestManyRoundsOfStrips(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	m := image.NewGray16(image.Rect(0, 0, 1100, 1100))
	for i := range m.Pix {
		m.Pix[i] = uint8(i / 7)
	}
	if !reflect.DeepEqual(decodeImage(t, encodeImage(t, fastpng.Encode, m)), m) {
		t.Error("the decoded image differs from the expected one, which is the input")
	}
}

// A failingWriter accepts a number of writes.
type failingWriter struct{ remainingCount int }

func (w *failingWriter) Write(p []byte) (int, error) {
	if w.remainingCount--; w.remainingCount < 0 {
		return 0, io.ErrClosedPipe
	}
	return len(p), nil
}

func TestErrors(t *testing.T) {
	for count := range 3 {
		if err := fastpng.Encode(&failingWriter{count}, image.NewRGBA(image.Rect(0, 0, 4, 4))); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("after %d writes: actual error %v, expected the writer's", count, err)
		}
	}
	if err := fastpng.Encode(io.Discard, image.NewRGBA(image.Rect(0, 0, 4, 0))); err == nil || !strings.Contains(err.Error(), "4×0") {
		t.Errorf("actual error %v, expected one that gives the size", err)
	}
}

func BenchmarkEncode(b *testing.B) {
	knot := &model.Model{Objects: []raster.Object{{Mesh: shapes.NewKnot(400, 30)}}}
	for _, size := range []int{512, 2048} {
		m, err := preview.Image(b.Context(), knot, preview.Options{Size: image.Pt(size, size)})
		if err != nil {
			b.Fatal(err)
		}
		for i, encode := range []encodeFunc{encodeBaseline, fastpng.Encode} {
			b.Run(fmt.Sprintf("size=%d/encoder=%s", size, []string{"png", "fastpng"}[i]), func(b *testing.B) {
				var file []byte
				for b.Loop() {
					file = encodeImage(b, encode, m)
				}
				b.ReportMetric(float64(len(file)), "file-bytes")
			})
		}
	}
}
