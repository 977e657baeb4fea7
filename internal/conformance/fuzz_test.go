package conformance

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
)

import . "github.com/raster/raster/internal/rastertest"

// A fuzzInput decodes values from the fuzzer's bytes. Past their end it returns zeros.
type fuzzInput []byte

func (in *fuzzInput) readByte() (b byte) {
	if len(*in) > 0 {
		b, *in = (*in)[0], (*in)[1:]
	}
	return b
}

func (in *fuzzInput) readIntBelow(n int) int { return int(in.readByte()) % n }
func (in *fuzzInput) readBool() bool         { return in.readIntBelow(4) == 3 }

// readFloat is mostly within ±scale, and can be any bit pattern.
func (in *fuzzInput) readFloat(scale float32) float32 {
	switch in.readIntBelow(24) {
	case 22:
		return math.Float32frombits(binary.LittleEndian.Uint32([]byte{in.readByte(), in.readByte(), in.readByte(), in.readByte()}))
	case 23:
		return []float32{NaN, Inf, -Inf, math.MaxFloat32, -math.MaxFloat32, 1e-45, 16512, -16384, 1e9, -1e19}[in.readIntBelow(10)]
	}
	return float32(int16(uint16(in.readByte())<<8|uint16(in.readByte()))) / (1 << 15) * scale
}

// readSparseFloat is mostly zero.
func (in *fuzzInput) readSparseFloat(scale float32) float32 {
	if in.readBool() {
		return in.readFloat(scale)
	}
	return 0
}

func (in *fuzzInput) readColor() color.RGBA {
	return color.RGBA{in.readByte(), in.readByte(), in.readByte(), byte(min(2*in.readIntBelow(256), 255))}
}

func (in *fuzzInput) readVertex(scale float32) raster.Vertex {
	return raster.Vertex{
		Position: mgl32.Vec3{in.readFloat(scale), in.readFloat(scale), in.readFloat(2)},
		Normal:   mgl32.Vec3{in.readSparseFloat(1), in.readSparseFloat(1), in.readSparseFloat(1)},
		UV:       mgl32.Vec2{in.readFloat(3), in.readFloat(3)},
		Color:    in.readColor(),
	}
}

func (in *fuzzInput) readMatrix(m mgl32.Mat4) mgl32.Mat4 {
	for range in.readIntBelow(4) {
		m[in.readIntBelow(16)] = in.readFloat(2)
	}
	return m
}

func (in *fuzzInput) readShader(depth int) raster.Shader {
	switch kind := in.readIntBelow(7); {
	case kind == 1:
		return raster.Solid(in.readColor())
	case kind == 2:
		tex := NewRNG(0).Texture(1+in.readIntBelow(20), 1+in.readIntBelow(20), in.readBool())
		tex.Filter, tex.WrapU, tex.WrapV = raster.Filter(in.readIntBelow(3)), raster.Wrap(in.readIntBelow(3)), raster.Wrap(in.readIntBelow(3))
		return tex
	case kind == 3 && depth < 2:
		return &raster.Phong{
			Base: in.readShader(depth + 1), Ambient: in.readSparseFloat(1), Diffuse: in.readSparseFloat(1), Specular: in.readFloat(1), Shininess: max(in.readSparseFloat(99), 0),
			Lights: []raster.Light{{Toward: mgl32.Vec3{in.readSparseFloat(1), in.readSparseFloat(1), in.readSparseFloat(1)}}, {Color: in.readColor()}}[:in.readIntBelow(3)],
		}
	case kind == 4 && depth < 2:
		return raster.Multiply(in.readShader(depth+1), in.readShader(depth+1))
	case kind == 5:
		return raster.ShaderFunc(AllInputs, func(f raster.Fragment) mgl32.Vec4 {
			return mgl32.Vec4{f.Depth + f.Barycentric[0], f.Normal[0] + f.UV[1], f.Position[2], f.Color[3]}
		})
	}
	return nil
}

func (in *fuzzInput) readScene() *raster.Scene {
	s := &raster.Scene{Samples: SampleCounts[in.readIntBelow(5)], Supersample: in.readBool(), Workers: in.readIntBelow(3)}
	scale := float32(120)
	if in.readIntBelow(2) == 1 {
		scale, s.View, s.Projection = 2, in.readMatrix(mgl32.Translate3D(0, 0, -1)), in.readMatrix(mgl32.Frustum(-1, 1, -1, 1, 0.5, 3))
	}
	if in.readBool() {
		s.Viewport = image.Rect(-in.readIntBelow(50)<<in.readIntBelow(24), in.readIntBelow(50), in.readIntBelow(99)<<in.readIntBelow(24), in.readIntBelow(99))
	}
	for range 1 + in.readIntBelow(4) {
		m := new(raster.Mesh)
		o := raster.Object{Mesh: m, Shader: in.readShader(0), NoDepthTest: in.readBool(), NoDepthWrite: in.readBool(), Wireframe: in.readBool(), DepthBias: in.readSparseFloat(1)}
		if in.readBool() {
			o.Model, o.Cull = in.readMatrix(mgl32.Ident4()), raster.Cull(in.readIntBelow(3))
		}
		o.Blend, o.Cutout = raster.Blend(max(in.readIntBelow(8)-3, 0)), max(in.readSparseFloat(1), 0)
		if in.readBool() {
			m.Primitive, o.Width = raster.Primitive(in.readIntBelow(3)), max(in.readSparseFloat(4096), in.readSparseFloat(12), 0)
		}
		for range 6 * (1 + in.readIntBelow(3)) {
			m.Vertices = append(m.Vertices, in.readVertex(scale))
		}
		for i := 6 * in.readIntBelow(2) * in.readIntBelow(12); i > 0; i-- {
			m.Indices = append(m.Indices, uint32(in.readIntBelow(len(m.Vertices))+in.readIntBelow(256)/255))
		}
		s.Objects = append(s.Objects, o)
	}
	return s
}

// checkFuzzedDraw checks that drawing modifies nothing outside the target, and gives
// the same result on each instruction set and with each rasterizer.
func checkFuzzedDraw(t *testing.T, in *fuzzInput, render func(raster.Rasterizer, draw.Image) (string, error)) {
	kind, isCustom, samples := ImageKinds[max(in.readIntBelow(16)-6, 0)], in.readBool(), in.readIntBelow(10)
	subBounds := image.Rect(0, 0, 1+in.readIntBelow(90), 1+in.readIntBelow(90)).Sub(image.Pt(in.readIntBelow(60), in.readIntBelow(60)))
	var expected []byte
	var expectedResult string
	ForEachISA(func(isa kernel.ISA) {
		m := kind.New(subBounds.Inset(-3))
		pix := PixelBytes(m)
		for i := range pix {
			pix[i] = byte(i*7) & 0x8f
			if kind.Name == "Paletted" {
				pix[i] &= 15
			}
		}
		before, dst := bytes.Clone(pix), SubImage(m, subBounds)
		if isCustom {
			dst = CustomImage{Image: dst}
		}
		if samples < len(SampleCounts) {
			dst = Must(raster.NewFramebuffer(dst, SampleCounts[samples]))
		}
		result, err := render(Rasterizers[(int(isa)+samples)%3], dst)
		result += fmt.Sprint(err)
		if isa != kernel.Portable {
			if AssertEqualSlices(t, isa.String(), pix, expected); result != expectedResult {
				t.Fatalf("%v: the result is %s, expected that of portable Go, %s", isa, result, expectedResult)
			}
			return
		}
		expected, expectedResult = pix, result
		bounds := m.Bounds()
		size := len(before) / bounds.Dx() / bounds.Dy()
		for i := range before {
			if pix[i] == before[i] {
				continue
			}
			if p := image.Pt(i/size%bounds.Dx(), i/size/bounds.Dx()).Add(bounds.Min); err != nil || !p.In(subBounds) {
				t.Fatalf("pixel %v changed with the error %v, expected changes only within %v and without an error", p, err, subBounds)
			}
		}
	})
}

// Go's fuzzer runs neither in WebAssembly nor under an emulator. There these flags
// give the fuzz tests any number of random inputs.
var (
	seedCount = flag.Int("seeds", 300, "the number of random inputs that each fuzz test starts with")
	firstSeed = flag.Int("firstseed", 0, "the seed of the first of those")
)

func addSeeds(f *testing.F) {
	for i := range IterationCount(*seedCount) {
		data := make([]byte, 1200)
		NewRNG(*firstSeed + i).FillBytes(data)
		f.Add(data)
	}
}

func FuzzFill(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		in := fuzzInput(data)
		list := make([]raster.Triangle, 1+in.readIntBelow(20))
		for i := range list {
			list[i] = raster.Triangle{in.readVertex(120), in.readVertex(120), in.readVertex(120)}
			clip := image.Rect(-50, -50, 50, 50)
			for s := range list[i].Spans(clip) {
				if !image.Rect(s.X0, s.Y, s.X1, s.Y+1).In(clip) {
					t.Fatalf("the span is %v, expected one within %v", s, clip)
				}
			}
		}
		checkFuzzedDraw(t, &in, func(r raster.Rasterizer, dst draw.Image) (string, error) { return "", r.Fill(dst, list...) })
	})
}

// checkBands compares the image of a single draw with one drawn in bands, and with one of
// prepared meshes.
func checkBands(t *testing.T, s *raster.Scene, height int) {
	r := image.Rect(-30, -40, 70, 50)
	if !s.Viewport.In(r.Inset(-5000)) {
		return // Identical bytes are guaranteed only within the unclipped range.
	}
	unbanded, banded := NewImageIn(r, HalfRed), NewImageIn(r, HalfRed)
	if _, err := raster.Draw(t.Context(), unbanded, s); err == nil {
		DrawInBands(t, banded, s, height)
		AssertEqualImages(t, "the bands", banded, unbanded)
		clustered := NewImageIn(r, HalfRed)
		MustDraw(t, clustered, PrepareScene(s))
		AssertEqualImages(t, "the prepared meshes", clustered, unbanded)
	}
}

func FuzzDraw(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		head := fuzzInput(data)
		body := fuzzInput(data[min(len(data), 8):])
		s := body.readScene()
		checkFuzzedDraw(t, &head, func(r raster.Rasterizer, dst draw.Image) (string, error) {
			s := *s
			var picked []int
			if p, err := raster.Pick(t.Context(), dst.Bounds(), &s); err == nil {
				for x := dst.Bounds().Min.X; x < dst.Bounds().Max.X; x++ {
					object, triangle, _ := p.At(x, dst.Bounds().Max.Y-1)
					picked = append(picked, object, triangle)
				}
			}
			if _, ok := dst.(*raster.Framebuffer); ok {
				s.Samples = 0
			}
			stats, err := r.Draw(t.Context(), dst, &s)
			return fmt.Sprint(stats, picked), err
		})
		checkBands(t, s, 1+head.readIntBelow(40))
	})
}
