package smalljpeg

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/model/internal/imageio/imagetest"
	"github.com/raster/raster/model/internal/imageio/readahead"
	"github.com/raster/raster/model/internal/imageio/texels"
)

// readTestFiles returns one pattern of waves and noise, as libjpeg-turbo's cjpeg saves it
// with the options that each file's name gives.
func readTestFiles(t testing.TB) map[string][]byte {
	names, err := filepath.Glob("testdata/*.jpg")
	if err != nil || len(names) == 0 {
		t.Fatal("no test files:", err)
	}
	files := map[string][]byte{}
	for _, name := range names {
		files[name], err = os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}

// decodeFile assembles the smallest strips of a file.
func decodeFile(t testing.TB, data []byte, options Options) (*image.RGBA, error) {
	d, err := NewDecoder(data, ReadStructure(data), options)
	if err != nil {
		return nil, err
	}
	if size := d.Size(); size.X > 1024 || size.Y > 256 {
		t.Skip("the image exceeds 1024×256 pixels")
	}
	img, top := image.NewRGBA(image.Rectangle{Max: d.Size()}), 0
	for strip, err := range d.DecodeStrips(t.Context(), d.StripHeight()) {
		if err != nil {
			return nil, err
		}
		draw.Draw(img, strip.Bounds().Add(image.Pt(0, top)), strip, image.Point{}, draw.Src)
		top += strip.Bounds().Dy()
	}
	if top != d.Size().Y {
		t.Errorf("expected %d rows, actual %d", d.Size().Y, top)
	}
	return img, nil
}

func readPlanes(img image.Image, x, y int) [3]int {
	c := color.YCbCrModel.Convert(img.At(x, y)).(color.YCbCr)
	return [3]int{int(c.Y), int(c.Cb), int(c.Cr)}
}

// newLongCorrectionFile returns a progressive file of one block, in whose refinement scan 48
// correction bits follow one symbol.
func newLongCorrectionFile() []byte {
	// The AC code 00 is a coefficient of one bit, and 01 is the end of the block.
	acTable := "\xff\xc4\x00\x15\x10\x00\x02" + strings.Repeat("\x00", 14) + "\x01\x00"
	firstScan := "\xff\xda\x00\x08\x01\x01\x00\x01\x3f\x01" + strings.Repeat("\x20\x92\x08", 6) + "\x7f"
	refinementScan := "\xff\xda\x00\x08\x01\x01\x00\x01\x3f\x10" + "\x35\x1c\xe7\x42\x9b\x6d\xaf"
	file := strings.Replace(imagetest.NewGrayJPEG(8, 1, 1), strings.Repeat("\x01", 64), strings.Repeat("\x14", 64), 1)
	return []byte(strings.Replace(file, "\xff\xd9", acTable+firstScan+refinementScan+"\xff\xd9", 1))
}

// newRedefinedQuantizationFile returns a sequential file of one MCU with a scan for each
// component. All components use quantization table 0, which is redefined before each scan.
func newRedefinedQuantizationFile() []byte {
	// The DC code 0 is a difference of four bits, and the AC code 0 is the end of the block.
	codeCounts := "\x01" + strings.Repeat("\x00", 15)
	file := []byte("\xff\xd8\xff\xc0\x00\x11\x08\x00\x08\x00\x08\x03\x01\x11\x00\x02\x11\x00\x03\x11\x00" +
		"\xff\xc4\x00\x26\x00" + codeCounts + "\x04\x10" + codeCounts + "\x00")
	for i, step := range []byte{2, 24, 11} {
		file = append(append(file, "\xff\xdb\x00\x43\x00"...), bytes.Repeat([]byte{step}, 64)...)
		file = append(file, 0xff, startOfScan, 0, 8, 1, byte(i+1), 0, 0, 63, 0, 0b0_1111_0_11)
	}
	return append(file, 0xff, endOfImage)
}

// assertSimilarOnEachISA decodes a file, and also requires the same bytes on every instruction set.
func assertSimilarOnEachISA(t *testing.T, name string, data []byte, options Options, expected *image.RGBA, tolerance int) {
	t.Helper()
	rastertest.ForEachISA(func(isa kernel.ISA) {
		actual := rastertest.Must(decodeFile(t, data, options))
		for i, value := range expected.Pix {
			if difference := int(actual.Pix[i]) - int(value); max(difference, -difference) > tolerance {
				t.Fatalf("%s, %+v, %v, byte %d: expected %d, actual %d", name, options, isa, i, value, actual.Pix[i])
			}
		}
		expected, tolerance = actual, 0
	})
}

func TestFullSizeMatchesStandardDecoder(t *testing.T) {
	files := readTestFiles(t)
	// Noise at the highest quality has long codes and stuffed bytes. It is more than 16 MCUs wide.
	noise := image.NewRGBA(image.Rect(0, 0, 300, 21))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix) // It cannot fail.
	files["noise"] = []byte(imagetest.EncodeJPEG(noise))
	large := image.NewGray(image.Rect(0, 0, 1024, 256))
	for i := range large.Pix {
		large.Pix[i] = uint8(i/1024 + i%1024/5)
	}
	if readahead.CountSlots(large.Rect.Size()) == 1 {
		t.Fatalf("expected several slots for the size %v", large.Rect.Size())
	}
	files["large"], files["long correction run"] = []byte(imagetest.EncodeJPEG(large)), newLongCorrectionFile()
	files["redefined quantization table"] = newRedefinedQuantizationFile()
	for name, data := range files {
		decoded := rastertest.Must(jpeg.Decode(bytes.NewReader(data)))
		expected := image.NewRGBA(decoded.Bounds())
		draw.Draw(expected, expected.Rect, decoded, image.Point{}, draw.Src)
		assertSimilarOnEachISA(t, name, data, Options{}, expected, 3) // image/jpeg rounds Y, Cb and Cr.
	}
}

func TestLinearLightMatchesDownsampler(t *testing.T) {
	files := readTestFiles(t)
	// The first 16 MCUs have only constant blocks, of different colors. The last row of MCUs has no texel.
	img := image.NewRGBA(image.Rect(0, 0, 288, 17))
	for i := range 288 * 17 {
		x, y := i%288, i/288
		c := color.RGBA{uint8(x / 16 * 15), 90, uint8(200 - x/16*9), 255}
		if x >= 256 {
			c = [...]color.RGBA{{255, 0, 0, 255}, {0, 130, 0, 255}}[x/2%2]
		}
		img.SetRGBA(x, y, c)
	}
	files["constant blocks and stripes"] = []byte(imagetest.EncodeJPEG(img))
	for name, data := range files {
		full := rastertest.Must(decodeFile(t, data, Options{}))
		for level := 1; level <= MaxLevel; level++ {
			size := texels.ComputeLevelSize(full.Rect.Size(), level)
			expected, _ := texels.DownsampleImage(t.Context(), full.SubImage(image.Rectangle{Max: size.Mul(1 << level)}), nil, size, texels.BoxSRGB)
			assertSimilarOnEachISA(t, name, data, Options{Level: level, LinearLight: true}, expected, 1)
		}
	}
}

// TestSamplesAreAverages compares each texel with the mean of those that package jpeg decodes.
func TestSamplesAreAverages(t *testing.T) {
	for name, data := range readTestFiles(t) {
		full := rastertest.Must(jpeg.Decode(bytes.NewReader(data)))
		// The tolerances allow for the discarded frequencies.
		for level, tolerance := range map[int]int{1: 5, 2: 3, 3: 3} {
			d := rastertest.Must(NewDecoder(data, ReadStructure(data), Options{Level: level}))
			var scaled image.Image
			for strip, err := range d.DecodeStrips(t.Context(), d.StripHeight()) {
				scaled = rastertest.Must(strip, err)
			}
			n := 1 << level
			for i := range (full.Bounds().Dx() / n) * (full.Bounds().Dy() / n) {
				x, y := i%(full.Bounds().Dx()/n), i/(full.Bounds().Dx()/n)
				for k, actual := range readPlanes(scaled, x, y) {
					sum := n * n / 2
					for j := range n * n {
						sum += readPlanes(full, x*n+j%n, y*n+j/n)[k]
					}
					if expected := sum / (n * n); max(actual-expected, expected-actual) > tolerance {
						t.Fatalf("%s at 1/%d: plane %d at (%d,%d) differs: expected %d, actual %d", name, n, k, x, y, expected, actual)
					}
				}
			}
		}
	}
}

// TestProgressiveMatchesSequential relies on the two files having the same coefficients.
func TestProgressiveMatchesSequential(t *testing.T) {
	files := readTestFiles(t)
	for level := range MaxLevel + 1 {
		expected := rastertest.Must(decodeFile(t, files[filepath.FromSlash("testdata/420.jpg")], Options{Level: level}))
		actual := rastertest.Must(decodeFile(t, files[filepath.FromSlash("testdata/420-progressive.jpg")], Options{Level: level}))
		if !bytes.Equal(actual.Pix, expected.Pix) {
			t.Errorf("level %d: the pixels differ, expected identical images", level)
		}
	}
}

func TestTruncatedFilesAreErrors(t *testing.T) {
	for name, data := range readTestFiles(t) {
		for n := 0; n < len(data)-2; n += 7 {
			if _, err := decodeFile(t, data[:n], Options{Level: n % (MaxLevel + 1)}); err == nil {
				t.Fatalf("%s: expected an error for %d of %d bytes", name, n, len(data))
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, data := range readTestFiles(f) {
		f.Add(data, uint8(len(data)))
	}
	f.Fuzz(func(t *testing.T, data []byte, level uint8) {
		_, _ = decodeFile(t, data, Options{Level: int(level % (MaxLevel + 1)), LinearLight: level&4 != 0}) // It checks the number of rows.
	})
}
