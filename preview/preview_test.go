package preview_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/model"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview"
	"github.com/raster/raster/shade"
)

func TestImageDigest(t *testing.T) {
	sum := sha256.New()
	for _, o := range []preview.Options{
		{Size: smallSize},
		{Size: image.Pt(1100, 90), Background: color.Transparent, Up: mgl32.Vec3{0, 0, -1}, Orthographic: true},
		{Size: smallSize, Normals: preview.SmoothNormals, From: mgl32.Vec3{-1, 2, 3}},
		{Size: smallSize, Mode: preview.NormalColors},
	} {
		sum.Write(renderImage(t, newMixedModel(), o).Pix)
		sum.Write(renderImage(t, loadEngraved(t), o).Pix)
	}
	animation, err := preview.Turntable(t.Context(), newMixedModel(), preview.Options{Size: image.Pt(64, 64)}, 5)
	requireNoError(t, err)
	for _, frame := range animation.Image {
		for _, index := range frame.Pix {
			c := frame.Palette[index].(color.RGBA)
			sum.Write([]byte{c.R, c.G, c.B})
		}
	}
	const expected = "1c574840bc2bb1df"
	if actual := fmt.Sprintf("%.8x", sum.Sum(nil)); actual != expected {
		t.Errorf("the images' hash is %s, expected %s", actual, expected)
	}
}

func TestBandsMatchFullImage(t *testing.T) {
	for _, size := range []image.Point{{150, 100}, {1100, 100}} {
		o := preview.Options{Size: size, Background: color.NRGBA{0, 40, 80, 100}}
		stage, err := preview.NewStage(t.Context(), newMixedModel(), o)
		requireNoError(t, err)
		assembled := image.NewRGBA(stage.Bounds())
		for y := 0; y < size.Y; y += 13 {
			for _, r := range []image.Rectangle{image.Rect(0, y, size.X/2, y+13), image.Rect(size.X/2, y, size.X, y+13)} {
				requireNoError(t, stage.Draw(t.Context(), assembled.SubImage(r).(draw.Image)))
			}
		}
		rastertest.AssertEqualImages(t, fmt.Sprint("bands of ", size), assembled, renderImage(t, newMixedModel(), o))
	}
}

func TestModelIsNotChanged(t *testing.T) {
	m, before := loadEngraved(t), loadEngraved(t)
	for mode := range preview.NormalColors + 1 {
		renderImage(t, m, preview.Options{Size: image.Pt(16, 16), Mode: mode, Normals: preview.Normals(mode % 3)})
	}
	if !reflect.DeepEqual(m, before) {
		t.Errorf("the model is %+v after drawing, expected %+v", m, before)
	}
}

func TestTransformedObjectsFillImage(t *testing.T) {
	for mode := range preview.NormalColors + 1 {
		r := findCoveredBounds(renderImage(t, newMixedModel(), preview.Options{Size: image.Pt(100, 100), Mode: mode, Background: color.Transparent, NoShadow: true}))
		if r.Dx() < 87 || r.Dx() > 90 || absDiff(r.Min.X+r.Max.X, 100) > 1 || absDiff(r.Min.Y+r.Max.Y, 100) > 1 {
			t.Errorf("mode %d: drawn in %v, expected a centered width from 87 to 90", mode, r)
		}
	}
}

func TestBoundsAreNotNeeded(t *testing.T) {
	o := preview.Options{Size: smallSize, Background: color.Transparent, NoShadow: true}
	cube := raster.Object{Mesh: shapes.NewCube(), Model: mgl32.Translate3D(40, 0, 0)}
	if r := findCoveredBounds(renderImage(t, &model.Model{Objects: []raster.Object{cube}}, o)); max(r.Dx(), r.Dy()) < 110 || !r.In(image.Rect(5, 5, 123, 123)) {
		t.Errorf("drawn in %v, expected a size of at least 110 within (5,5)-(123,123)", r)
	}
}

func TestAnyAxisIsUp(t *testing.T) {
	m := loadOBJ(t, formatBoxOBJ(-1, -1, -1, 1, 1, 1), "", nil)
	for up, front := range map[mgl32.Vec3]mgl32.Vec3{
		{1, 0, 0}: {0, 0, 1}, {-1, 0, 0}: {0, 0, 1}, {0, 1, 0}: {0, 0, 1}, {0, -1, 0}: {0, 0, 1}, {0, 0, 1}: {0, -1, 0}, {0, 0, -1}: {0, 1, 0},
	} {
		m.Up = up
		p := newProjector(t, m, preview.Options{Size: image.Pt(100, 100), Side: preview.Front, Orthographic: true})
		if top, near := p.Project(up), p.Project(front); !top.Vec2().ApproxEqualThreshold(mgl32.Vec2{50, 6}, 1e-3) || near[2] > 0.2 {
			t.Errorf("with %v up, the top is at %v and the front at %v, expected (50, 6) and a depth of at most 0.2", up, top, near)
		}
	}
}

func TestImageIsScaleInvariant(t *testing.T) {
	renderSteps := func(unit, x float32) []byte {
		obj := formatBoxOBJ(x, 0, 0, x+2*unit, unit, 2*unit) + formatBoxOBJ(x, unit, 0, x+unit, 2*unit, unit)
		return renderImage(t, loadOBJ(t, obj, "", nil), preview.Options{Size: smallSize}).Pix
	}
	expected := renderSteps(1, 0)
	for _, c := range [][2]float32{{1e-20, 0}, {1e-6, 0}, {1e20, 0}, {1, 500}} {
		errorSum := 0
		for i, v := range renderSteps(c[0], c[1]) {
			errorSum += absDiff(int(v), int(expected[i]))
		}
		if errorSum > len(expected)/10 {
			t.Errorf("with a unit of %v, at %v, the image has an error sum of %d, expected at most %d", c[0], c[1], errorSum, len(expected)/10)
		}
	}
}

func TestDegenerateModels(t *testing.T) {
	for _, obj := range []string{"v 0 0 0\n", "v 1 1 1\nf 1 1 1\n", "v 0 0 0\nv 0 1 0\nl 1 2\n", "v nan 0 0\nv 0 0 0\nf 1 1 2\n", formatBoxOBJ(-3e38, 0, 0, 3e38, 1, 1), formatBoxOBJ(0, 0, 0, 1e-44, 1e-44, 1e-44)} {
		for _, size := range []image.Point{{1, 1}, {1, 2000}, {40, 30}} {
			if _, err := preview.Turntable(t.Context(), loadOBJ(t, obj, "", nil), preview.Options{Size: size}, 2); err != nil {
				t.Errorf("%q at %v: error %v, expected nil", obj, size, err)
			}
			renderImage(t, loadOBJ(t, obj, "", nil), preview.Options{Size: size})
		}
	}
	if r := findCoveredBounds(renderImage(t, &model.Model{}, preview.Options{Size: smallSize, Background: color.Transparent})); !r.Empty() {
		t.Errorf("an empty model covers %v, expected nothing", r)
	}
}

func TestErrors(t *testing.T) {
	m := newMixedModel()
	for expected, o := range map[string]preview.Options{
		"0×5":     {Size: image.Pt(0, 5)},
		"at most": {Size: image.Pt(32768, 32768)},
		"finite":  {From: mgl32.Vec3{float32(math.NaN())}},
		"Side":    {Side: 99},
		"Mode":    {Mode: 99},
		"Normals": {Normals: 99},
		"samples": {Size: smallSize, Samples: 3},
	} {
		if _, err := preview.Image(t.Context(), m, o); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error %v, expected it to contain %q", err, expected)
		}
	}
	if _, err := preview.Image(t.Context(), nil, preview.Options{}); err == nil {
		t.Error("error = nil for a nil model, expected an error")
	}
	for _, invalid := range []raster.Object{
		{},
		{Mesh: &raster.Mesh{Indices: []uint32{0, 1, 2}}},
		{Mesh: shapes.NewCube(), Shader: &raster.Phong{Base: &raster.Texture{}}},
		{Mesh: shapes.NewKnot(100, 10), Shader: &raster.Phong{Base: raster.Multiply((*raster.Phong)(nil), nil)}},
		{Mesh: shapes.NewCube(), Shader: pbr.Material{Color: shade.Attribute4(nil), Alpha: pbr.AlphaOpaque}.Shader(nil)},
	} {
		o := preview.Options{Size: smallSize, NoOcclusion: true, NoShadow: true}
		if _, err := preview.Image(t.Context(), &model.Model{Objects: []raster.Object{invalid}}, o); err == nil {
			t.Errorf("error = nil for %+v, expected an error", invalid)
		}
	}
	for frames, o := range map[int]preview.Options{0: {}, 201: {}, 2: {Background: color.Transparent}, 200: {Size: image.Pt(2000, 2000)}} {
		if _, err := preview.Turntable(t.Context(), m, o, frames); err == nil {
			t.Errorf("error = nil for %d frames with %+v, expected an error", frames, o)
		}
	}
	stage, err := preview.NewStage(t.Context(), m, preview.Options{Size: smallSize})
	requireNoError(t, err)
	if stage.Draw(t.Context(), nil) == nil || stage.Draw(t.Context(), &image.RGBA{Rect: stage.Bounds()}) == nil || stage.DrawDepth(t.Context(), nil) == nil {
		t.Error("error = nil for an invalid target, expected an error")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := preview.Image(ctx, m, preview.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, expected context.Canceled", err)
	}
}

func TestTurntable(t *testing.T) {
	// A cube is unchanged by a rotation of 90°, unless the frames jitter or flicker.
	animation, err := preview.Turntable(t.Context(), loadOBJ(t, formatBoxOBJ(3, 0, 0, 4, 1, 1), "", nil), preview.Options{Size: smallSize}, 8)
	requireNoError(t, err)
	requireNoError(t, gif.EncodeAll(io.Discard, animation))
	frames := animation.Image
	changed := func(a, b *image.Paletted) (n int) {
		for i := range a.Pix {
			if absDiff(int(a.Palette[a.Pix[i]].(color.RGBA).G), int(b.Palette[b.Pix[i]].(color.RGBA).G)) > 2 {
				n++
			}
		}
		return n
	}
	if eighth, quarter := changed(frames[0], frames[1]), changed(frames[0], frames[2]); eighth < 2000 || quarter > 20 {
		t.Errorf("%d pixels change after 45°, and %d after 90°, expected at least 2000 and at most 20", eighth, quarter)
	}
	if !slices.Equal(animation.Delay, slices.Repeat([]int{50}, 8)) {
		t.Errorf("the delays are %v, expected 50 for each of 8 frames", animation.Delay)
	}
	for i, frame := range frames {
		for k := range 128 {
			if frame.Pix[k]|frame.Pix[127*128+k]|frame.Pix[128*k]|frame.Pix[128*k+127] != 0 {
				t.Fatalf("frame %d touches the border, expected only the background there", i)
			}
		}
	}
}

func TestTurntableLastsFourSeconds(t *testing.T) {
	o := preview.Options{Size: image.Pt(2, 2), Mode: preview.FaceColors}
	for _, frameCount := range []int{1, 3, 36, 160, 161, preview.MaxFrames} {
		animation, err := preview.Turntable(t.Context(), newModel(raster.Object{Mesh: newQuad()}), o, frameCount)
		requireNoError(t, err)
		duration := 0
		for _, delay := range animation.Delay {
			duration += delay
		}
		if shortest, longest := slices.Min(animation.Delay), slices.Max(animation.Delay); duration != 400 || shortest < 2 || longest > shortest+1 {
			t.Errorf("%d frames last %d/100 s, with delays from %d to %d, expected 400, and delays of at least 2 that differ by at most 1", frameCount, duration, shortest, longest)
		}
	}
}

func TestFramebufferIsCleared(t *testing.T) {
	earlier := newStage(t, newMixedModel(), preview.Options{Size: image.Pt(48, 48), Side: preview.Back})
	stage := newStage(t, loadEngraved(t), preview.Options{Size: image.Pt(48, 48)})
	for _, bounds := range []image.Rectangle{stage.Bounds(), image.Rect(0, 16, 48, 32), image.Rect(-4, 8, 60, 60)} {
		render := func(stages ...*preview.Stage) []byte {
			img := image.NewRGBA(bounds)
			framebuffer, err := raster.NewFramebuffer(img, 4)
			requireNoError(t, err)
			for _, s := range stages {
				requireNoError(t, s.Draw(t.Context(), framebuffer))
			}
			return img.Pix
		}
		rastertest.AssertEqualSlices(t, fmt.Sprint("Framebuffer of ", bounds), render(earlier, stage), render(stage))
	}
}

func BenchmarkImage(b *testing.B) {
	knot := shapes.NewKnot(700, 50)
	for name, m := range map[string]*model.Model{
		"cube":     loadOBJ(b, formatBoxOBJ(0, 0, 0, 1, 1, 1), "", nil),
		"engraved": loadEngraved(b),
		"knot":     {Objects: []raster.Object{{Mesh: knot, Shader: &raster.Phong{}}}},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				renderImage(b, m, preview.Options{})
			}
		})
	}
}
