package pbr_test

import (
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// newSheet returns a square at the height z that fills the view of a transmissionScene.
func newSheet(z float32, s raster.Shader) raster.Object {
	corner := func(x, y float32) raster.Vertex { return raster.Vertex{Position: mgl32.Vec3{x, y, z}} }
	return raster.Object{Shader: s, Mesh: &raster.Mesh{
		Vertices: []raster.Vertex{corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)}, Indices: []uint32{0, 1, 2, 0, 2, 3},
	}}
}

// A transmissionScene is an orthographic view along -z, with no light on its materials.
type transmissionScene struct {
	raster.Scene
	backdrop pbr.Backdrop
}

func newTransmissionScene() *transmissionScene {
	return &transmissionScene{Scene: raster.Scene{Projection: mgl32.Ortho(-1, 1, -1, 1, -9, 9), Viewport: bounds, Samples: 4}}
}

// addSheet adds a sheet of m, with full transmission.
func (s *transmissionScene) addSheet(z float32, m pbr.Material) *raster.Object {
	m.Transmission = one
	s.Objects = append(s.Objects, newSheet(z, m.Shader(&pbr.Lighting{Ambient: shade.F(0), Backdrop: &s.backdrop})))
	s.Objects[len(s.Objects)-1].Blend = raster.BlendSrc
	return &s.Objects[len(s.Objects)-1]
}

// addEdge adds an opaque sheet that is black left of the center, and white right of it.
func (s *transmissionScene) addEdge() {
	s.Objects = append(s.Objects, newSheet(-5, shade.Opaque(shade.Step(shade.F(0), shade.Position.X()).Vec3())))
}

func (s *transmissionScene) drawFrame(t *testing.T, background color.Color) *image.RGBA {
	t.Helper()
	if err := s.backdrop.Draw(t.Context(), bounds, background, &s.Scene); err != nil {
		t.Fatal(err)
	}
	img := image.NewRGBA(bounds)
	draw.Draw(img, bounds, image.NewUniform(background), image.Point{}, draw.Src)
	rastertest.Must(raster.Draw(t.Context(), img, &s.Scene))
	return img
}

// newSmoothMaterial returns a material that reflects nothing.
func newSmoothMaterial(r, g, b float32) pbr.Material {
	return pbr.Material{Color: shade.RGB(r, g, b).Vec4(one), Roughness: shade.F(0), Specular: &pbr.Specular{Strength: shade.F(0)}}
}

func assertLinearColor(t *testing.T, name string, actual color.RGBA, expected vec) {
	t.Helper()
	encoded := []vec{vec{float64(actual.R), float64(actual.G), float64(actual.B)}.Mul(1.0 / 255)}
	if difference := measureMaxDifference(encoded, func(int) vec { return mapComponents(expected, encodeSRGB) }); difference > 1.5 {
		t.Errorf("%s: actual color %v, expected the linear color %v within 1.5/255; the difference is %.1f/255", name, actual, expected, difference)
	}
}

func TestClearSheetPreservesTheBackdrop(t *testing.T) {
	for _, background := range []color.RGBA{{255, 255, 255, 255}, {0, 0, 0, 255}, {250, 120, 5, 255}, {20, 40, 60, 100}, {}} {
		s := newTransmissionScene()
		s.addSheet(0, newSmoothMaterial(1, 1, 1))
		if actual := s.drawFrame(t, background).RGBAAt(20, 40); actual != background {
			t.Errorf("actual color %v, expected %v", actual, background)
		}
	}
}

func TestTransmissionTintsAndAttenuates(t *testing.T) {
	for _, scale := range []float32{1, 2} {
		s, m := newTransmissionScene(), newSmoothMaterial(1, 0.5, 1)
		m.Volume = &pbr.Volume{Thickness: shade.F(3), AttenuationColor: shade.RGB(0.5, 1, 1), AttenuationDistance: shade.F(1.5)}
		s.addSheet(0, m).Model = mgl32.Scale3D(scale, scale, scale)
		assertLinearColor(t, "over yellow", s.drawFrame(t, color.RGBA{255, 255, 0, 255}).RGBAAt(32, 32), vec{math.Pow(0.25, float64(scale)), 0.5, 0})
	}
}

func TestTintIsSaturatedAndTranslucentOnATransparentBackground(t *testing.T) {
	s := newTransmissionScene()
	s.addSheet(0, newSmoothMaterial(1, 0.2, 0.02))
	withBackdrop := s.drawFrame(t, color.Transparent).RGBAAt(32, 32)
	m := newSmoothMaterial(1, 0.2, 0.02)
	m.Transmission, s.Objects = one, nil
	s.Objects = append(s.Objects, newSheet(0, m.Shader(&pbr.Lighting{Ambient: shade.F(0)})))
	if actual := s.drawFrame(t, color.Transparent).RGBAAt(32, 32); actual != withBackdrop || actual.A > 230 || actual.R < 200 || actual.B > 5 {
		t.Errorf("actual color %v without a Backdrop and %v with one, expected the same translucent orange", actual, withBackdrop)
	}
	assertLinearColor(t, "blended over white", s.drawFrame(t, color.White).RGBAAt(32, 32), vec{1, 0.2, 0.02})
}

func TestEachLayerTintsOnce(t *testing.T) {
	s := newTransmissionScene()
	s.addSheet(-1, newSmoothMaterial(1, 0.5, 1))
	s.addSheet(0, newSmoothMaterial(0.5, 1, 1))
	img := s.drawFrame(t, color.White)
	for i := range bounds.Dx() { // The diagonals include the edge between the triangles.
		assertLinearColor(t, "two sheets", img.RGBAAt(i, i), vec{0.5, 0.5, 1})
		assertLinearColor(t, "two sheets", img.RGBAAt(i, bounds.Dy()-1-i), vec{0.5, 0.5, 1})
	}
	s.Objects = append(s.Objects, newSheet(1, raster.Solid(color.RGBA{A: 51})))
	assertLinearColor(t, "under a blended sheet", s.drawFrame(t, color.White).RGBAAt(9, 9), vec{decodeSRGB(0.8 * encodeSRGB(0.5)), decodeSRGB(0.8 * encodeSRGB(0.5)), decodeSRGB(0.8)})
}

func TestInnerLayersMultiplyTheirTints(t *testing.T) {
	s := newTransmissionScene()
	s.addSheet(-1, newSmoothMaterial(0.1, 0.2, 0.8))
	s.addSheet(-2, newSmoothMaterial(0.8, 0.5, 0.1))
	s.addSheet(0, newSmoothMaterial(1, 1, 1))
	multiplyEncoded := func(a, b float64) float64 { return decodeSRGB(encodeSRGB(a) * encodeSRGB(b)) }
	expected := vec{multiplyEncoded(0.1, 0.8), multiplyEncoded(0.2, 0.5), multiplyEncoded(0.8, 0.1)}
	assertLinearColor(t, "over white", s.drawFrame(t, color.White).RGBAAt(20, 40), expected)
	assertLinearColor(t, "over black", s.drawFrame(t, color.Black).RGBAAt(20, 40), vec{})
}

func TestInnerLayerPreservesEmission(t *testing.T) {
	s, m := newTransmissionScene(), newSmoothMaterial(0, 0, 1)
	m.Emissive = shade.RGB(0.3, 0, 0)
	s.addSheet(-1, m)
	expected := s.drawFrame(t, color.Black).RGBAAt(20, 40)
	s.addSheet(0, newSmoothMaterial(1, 1, 1))
	if actual := s.drawFrame(t, color.Black).RGBAAt(20, 40); actual != expected || actual.R < 100 {
		t.Errorf("actual color %v behind a clear sheet, expected the red %v", actual, expected)
	}
}

func TestInnerBackFaceHasAWeakerTint(t *testing.T) {
	s, m := newTransmissionScene(), newSmoothMaterial(0, 1, 1)
	s.addSheet(0, newSmoothMaterial(1, 1, 1))
	s.addSheet(1, m).Model = mgl32.HomogRotate3DY(math.Pi)
	assertLinearColor(t, "transmissive", s.drawFrame(t, color.White).RGBAAt(20, 40), vec{0.75 * 0.75, 1, 1})

	m.Transmission = shade.Uniform(new(float32))
	s.Objects[1].Shader = m.Shader(&pbr.Lighting{Ambient: shade.F(0), Backdrop: &s.backdrop})
	assertLinearColor(t, "with a Transmission of 0", s.drawFrame(t, color.White).RGBAAt(20, 40), vec{})
}

func TestNoGapAtTheSilhouetteOfTheNearerLayer(t *testing.T) {
	s := newTransmissionScene()
	s.addSheet(-2, newSmoothMaterial(0, 0, 0))
	s.addSheet(0, newSmoothMaterial(1, 1, 1)).Model = mgl32.HomogRotate3DZ(0.3).Mul4(mgl32.Scale3D(0.5, 0.03, 1))
	img := s.drawFrame(t, color.White)
	for i := 0; i < len(img.Pix); i += 4 {
		if img.Pix[i] != 0 {
			t.Fatalf("pixel %d: actual red %d, expected the black of the farther sheet", i/4, img.Pix[i])
		}
	}
}

func TestCurvedSurfaceTintsOnce(t *testing.T) {
	s := newTransmissionScene()
	object := s.addSheet(0, newSmoothMaterial(1, 0.5, 1))
	object.Mesh, object.Cull, object.Model = sphere, raster.CullBack, mgl32.Scale3D(1.5, 1.5, 1.5)
	img := s.drawFrame(t, color.White)
	for i := range bounds.Dx() * bounds.Dy() {
		if assertLinearColor(t, "sphere", img.RGBAAt(i%bounds.Dx(), i/bounds.Dx()), vec{1, 0.5, 1}); t.Failed() {
			break
		}
	}
}

// measureEdge returns the position of the edge of addEdge in the middle row, and its width.
func measureEdge(img *image.RGBA) (position float64, width int) {
	for x := range bounds.Dx() {
		level := img.RGBAAt(x, 32).G
		if position += 1 - float64(level)/255; level > 5 && level < 250 {
			width++
		}
	}
	return position, width
}

func TestRefractionFollowsSnellsLaw(t *testing.T) {
	const tilt, thickness = 0.6, 0.8
	for _, ior := range []float64{1, 1.5, 2.4} {
		for _, maxSize := range []int{0, 22} {
			s, m := newTransmissionScene(), newSmoothMaterial(1, 1, 1)
			m.IOR, m.Volume, s.backdrop.MaxSize = shade.F(float32(ior)), &pbr.Volume{Thickness: shade.F(thickness)}, maxSize
			s.addEdge()
			s.addSheet(0, m).Model = mgl32.HomogRotate3DY(tilt)
			expected := 32 + 32*thickness*math.Sin(tilt-math.Asin(math.Sin(tilt)/ior))
			if actual, _ := measureEdge(s.drawFrame(t, color.White)); math.Abs(actual-expected) > 0.1 {
				t.Errorf("IOR %v, MaxSize %d: the edge is at x = %.2f, expected %.2f", ior, maxSize, actual, expected)
			}
		}
	}
}

func TestRoughnessBlursTheBackdrop(t *testing.T) {
	measureWidth := func(roughness, ior float32) int {
		s, m := newTransmissionScene(), newSmoothMaterial(1, 1, 1)
		m.Roughness, m.IOR = shade.F(roughness), shade.F(ior)
		s.addEdge()
		s.addSheet(0, m)
		_, width := measureEdge(s.drawFrame(t, color.White))
		return width
	}
	if smooth, medium, rough := measureWidth(0, 1.5), measureWidth(0.6, 1.5), measureWidth(1, 1.5); smooth != 0 || medium < 2 || rough < 2*medium {
		t.Errorf("the edge is %d, %d and %d pixels wide at a roughness of 0, 0.6 and 1, expected 0, at least 2, and at least twice that", smooth, medium, rough)
	}
	if actual := measureWidth(1, 1); actual != 0 {
		t.Errorf("the edge is %d pixels wide at an IOR of 1, expected 0", actual)
	}
}

func TestTransmissionIsIdenticalInBands(t *testing.T) {
	s, m := newTransmissionScene(), pbr.Material{Roughness: shade.F(0.3), Volume: &pbr.Volume{}}
	s.addEdge()
	s.addSheet(0, m).Mesh = sphere
	expected, actual := s.drawFrame(t, color.Transparent), image.NewRGBA(bounds)
	for y := 0; y < bounds.Dy(); y += 7 {
		rastertest.Must(raster.Draw(t.Context(), actual.SubImage(image.Rect(0, y, bounds.Dx(), y+7)).(draw.Image), &s.Scene))
	}
	rastertest.AssertEqualImages(t, "in bands", actual, expected)
}

// The backdrop of this image is reduced, and drawn in three bands.
func TestLargeBackdrop(t *testing.T) {
	s, large := newTransmissionScene(), image.Rect(-7, 5, 2100, 1105)
	s.Viewport, s.Objects = large, append(s.Objects, newSheet(-5, shade.Opaque(shade.Step(shade.F(1050), shade.Pixel.Y()).Vec3())))
	s.addSheet(0, newSmoothMaterial(1, 0.5, 1)).Clip = new(image.Rect(2000, 900, 2100, 1105))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := s.backdrop.Draw(t.Context(), large, nil, &s.Scene); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	if actual, limit := int64(after.TotalAlloc-before.TotalAlloc), s.backdrop.Bytes(large.Size()); actual > limit {
		t.Errorf("Draw allocated %d bytes, expected at most %d", actual, limit)
	}
	img := image.NewRGBA(image.Rect(2090, 1040, 2100, 1105))
	rastertest.Must(raster.Draw(t.Context(), img, &s.Scene))
	assertLinearColor(t, "above the edge", img.RGBAAt(2099, 1046), vec{})
	assertLinearColor(t, "the last pixel", img.RGBAAt(2099, 1104), vec{1, 0.5, 1})
}

func TestTransmits(t *testing.T) {
	texture := newUniformMap(color.NRGBA{}, raster.Straight)
	for m, expected := range map[pbr.Material]bool{
		{}: false, {Transmission: shade.F(0), TransmissionMap: texture}: false, {Transmission: one, Metallic: one}: false,
		{DiffuseTransmission: &pbr.DiffuseTransmission{}}: false,
		{Transmission: one}: true, {TransmissionMap: texture}: true, {Transmission: shade.Uniform(new(float32))}: true,
		{Transmission: one, Metallic: one, MetallicRoughnessMap: texture}: true,
	} {
		if actual := m.Transmits(); actual != expected || raster.IsOpaque(m.Shader(nil)) == expected {
			t.Errorf("%+v: Transmits returns %v and IsOpaque %v, expected %v and %v", m, actual, raster.IsOpaque(m.Shader(nil)), expected, !expected)
		}
	}
}

func TestBackdropErrors(t *testing.T) {
	valid, invalid := newSphereScene(nil), newSphereScene(pbr.Material{Transmission: one, Alpha: 9}.Shader(nil))
	for expected, err := range map[string]error{
		"MaxSize -1":     (&pbr.Backdrop{MaxSize: -1}).Draw(t.Context(), bounds, nil, valid),
		"invalid bounds": new(pbr.Backdrop).Draw(t.Context(), image.Rectangle{}, nil, valid),
		"not be empty":   new(pbr.Backdrop).Draw(t.Context(), bounds, nil),
		"contain nil":    new(pbr.Backdrop).Draw(t.Context(), bounds, nil, nil, valid),
		"AlphaMode 9":    new(pbr.Backdrop).Draw(t.Context(), bounds, nil, invalid),
	} {
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual error %v, expected %q", err, expected)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := new(pbr.Backdrop).Draw(ctx, bounds, nil, valid); !errors.Is(err, context.Canceled) {
		t.Errorf("actual error %v, expected %v", err, context.Canceled)
	}
}

func TestClearSheetHasHazeOnlyOverTransparency(t *testing.T) {
	s := newTransmissionScene()
	s.addSheet(0, pbr.Material{Color: one.Vec4(), Roughness: shade.F(0)})
	overTransparent, overBlack := s.drawFrame(t, color.RGBA{}).RGBAAt(20, 40), s.drawFrame(t, color.RGBA{A: 255}).RGBAAt(20, 40)
	if int(overTransparent.G) < int(overBlack.G)+40 || overTransparent.A > 160 {
		t.Errorf("actual color %v, expected one that is translucent, and lighter than %v over black", overTransparent, overBlack)
	}
}
