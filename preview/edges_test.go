package preview_test

import (
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview"
	"github.com/raster/raster/shade"
)

// findMaxAlpha returns the largest alpha within one pixel of a world position.
func findMaxAlpha(img *image.RGBA, p *raster.Projector, position mgl32.Vec3) (alpha uint8) {
	pixel := p.Project(position)
	for i := range 9 {
		alpha = max(alpha, img.RGBAAt(int(pixel[0])+i%3-1, int(pixel[1])+i/3-1).A)
	}
	return alpha
}

func TestLineDrawingOmitsHiddenCreases(t *testing.T) {
	m := newModel(raster.Object{Mesh: shapes.NewCube()})
	for _, isOrthographic := range []bool{false, true} {
		o := preview.Options{Size: smallSize, Mode: preview.LineDrawing, Background: color.Transparent, Orthographic: isOrthographic}
		img, projector := renderImage(t, m, o), newProjector(t, m, o)
		for x := float32(-1); x <= 1; x += 0.05 {
			for _, position := range []mgl32.Vec3{{x, 1, 1}, {1, x, 1}, {x, 1, -1}} {
				if alpha := findMaxAlpha(img, projector, position); alpha < 120 {
					t.Fatalf("the edge at %v has the alpha %d, expected a line", position, alpha)
				}
			}
		}
		for _, position := range []mgl32.Vec3{{-0.5, -1, -1}, {-1, -0.5, -1}, {0.6, -0.6, 1}, {0.6, 0.6, 1}} {
			if alpha := findMaxAlpha(img, projector, position); alpha != 0 {
				t.Errorf("the hidden edge or diagonal at %v has the alpha %d, expected 0", position, alpha)
			}
		}
	}
}

func TestSilhouetteFollowsOrbit(t *testing.T) {
	mirrored := mgl32.Scale3D(-1, 1, 1).Mul4(mgl32.HomogRotate3DX(1))
	m := newModel(raster.Object{Mesh: shapes.NewSphere(48, 24), Model: mirrored})
	for _, isOrthographic := range []bool{false, true} {
		stage := newStage(t, m, preview.Options{Size: smallSize, Mode: preview.LineDrawing, Background: color.Transparent, Orthographic: isOrthographic})
		for _, yaw := range []float32{0, 1.3} {
			requireNoError(t, stage.SetOrbit(t.Context(), preview.Orbit{Yaw: yaw}))
			img := drawStage(t, stage)
			for degrees := range 360 {
				sin, cos := math.Sincos(float64(degrees) * math.Pi / 180)
				var rimAlpha int
				for radius := range 63 {
					alpha := int(img.RGBAAt(int(64+float64(radius)*cos), int(64+float64(radius)*sin)).A)
					if rimAlpha += alpha; alpha != 0 && radius < 52 {
						t.Fatalf("yaw %v: a line is at the radius %d, expected none within the silhouette", yaw, radius)
					}
				}
				if rimAlpha < 60 {
					t.Fatalf("yaw %v: the silhouette has an alpha sum of %d at %d°, expected at least 60", yaw, rimAlpha, degrees)
				}
			}
		}
	}
}

func TestEdgesChangeOnlyLines(t *testing.T) {
	m, o := newModel(raster.Object{Mesh: shapes.NewCube()}), preview.Options{Size: smallSize}
	withoutEdges := renderImage(t, m, o)
	o.Edges = true
	// Nine edges are visible, each about 60 pixels long and 2 wide.
	if count := countDifferences(withoutEdges, renderImage(t, m, o), 0); count < 600 || count > 1600 {
		t.Errorf("%d pixels differ, expected those of nine lines", count)
	}
}

func TestInvisibleObjectHasNoEdges(t *testing.T) {
	cube := raster.Object{Mesh: shapes.NewCube()}
	invisible := raster.Object{Mesh: cube.Mesh, Model: mgl32.Translate3D(0.3, 0.3, 0.3), Shader: raster.Solid(color.Transparent)}
	for _, mode := range []preview.Mode{preview.Lit, preview.LineDrawing} {
		o := preview.Options{Size: smallSize, Edges: true, Mode: mode}
		rastertest.AssertEqualImages(t, mode.String(), renderImage(t, newModel(cube, invisible), o), renderImage(t, newModel(cube), o))
		o.Background, o.NoShadow = color.Transparent, true
		if bounds := findCoveredBounds(renderImage(t, newModel(invisible), o)); !bounds.Empty() {
			t.Errorf("%v: a transparent model covers %v, expected nothing", mode, bounds)
		}
	}
}

func TestEdgesFollowAlphaTest(t *testing.T) {
	texels := image.NewNRGBA(image.Rect(0, 0, 8, 1))
	for x := range 4 {
		texels.Set(x, 0, color.White)
	}
	texture, err := raster.NewTexture(texels)
	requireNoError(t, err)
	cube := shapes.NewCube()
	m := newModel(raster.Object{Mesh: &raster.Mesh{Vertices: cube.Vertices[:4], Indices: cube.Indices[:6]}, Shader: texture, Cutout: 0.5})
	o := preview.Options{Size: smallSize, Mode: preview.LineDrawing, Background: color.Transparent, Frame: cube.Bounds()}
	img, projector := renderImage(t, m, o), newProjector(t, m, o)
	if opaque, discarded := findMaxAlpha(img, projector, mgl32.Vec3{-0.5, 1, 1}), findMaxAlpha(img, projector, mgl32.Vec3{0.5, 1, 1}); opaque < 120 || discarded != 0 {
		t.Errorf("the boundary has the alphas %d and %d, expected a line only where the texture is opaque", opaque, discarded)
	}
}

func TestCulledFacesHaveNoEdges(t *testing.T) {
	for _, cull := range []raster.Cull{raster.CullBack, raster.CullFront} {
		for _, side := range []preview.Side{preview.Front, preview.Back} {
			m := newModel(raster.Object{Mesh: newQuad(), Cull: cull, Model: mgl32.Scale3D(-1, 1, 1)})
			o := preview.Options{Size: smallSize, Side: side, Mode: preview.Unlit, Background: color.Transparent}
			expected := findCoveredBounds(renderImage(t, m, o)).Empty()
			o.Mode = preview.LineDrawing
			if actual := findCoveredBounds(renderImage(t, m, o)).Empty(); actual != expected {
				t.Errorf("%v from the %v: the line drawing is empty: %v, expected %v", cull, side, actual, expected)
			}
		}
	}
}

func TestEdgesAreEqualInBands(t *testing.T) {
	for _, mode := range []preview.Mode{preview.Lit, preview.LineDrawing} {
		stage := newStage(t, newModel(raster.Object{Mesh: shapes.NewKnot(60, 6)}), preview.Options{Size: smallSize, Mode: mode, Edges: true})
		actual := image.NewRGBA(stage.Bounds())
		for y := 0; y < smallSize.Y; y += 13 {
			requireNoError(t, stage.Draw(t.Context(), actual.SubImage(image.Rect(0, y, smallSize.X, y+13)).(*image.RGBA)))
		}
		if count := countDifferences(actual, drawStage(t, stage), 0); count != 0 {
			t.Errorf("%v: %d pixels differ from the full image, expected 0", mode, count)
		}
	}
}

func TestLineDrawingOnDarkBackground(t *testing.T) {
	m, o := newModel(raster.Object{Mesh: shapes.NewCube()}), preview.Options{Size: image.Pt(640, 640), Mode: preview.LineDrawing, Background: color.Black}
	if gray := readGray(renderImage(t, m, o), newProjector(t, m, o), 0, 1, 1); gray < 200 {
		t.Errorf("an edge has the gray %d, expected a light line", gray)
	}
}

func TestRefractionOmitsHiddenEdges(t *testing.T) {
	material := pbr.Material{Transmission: shade.F(1), Roughness: shade.F(0)}
	m, o := newModel(raster.Object{Mesh: shapes.NewCube(), Shader: material.Shader(nil)}), preview.Options{Size: smallSize}
	projector, hiddenEdge := newProjector(t, m, o), mgl32.Vec3{-0.5, -1, -1}
	pixel, withoutEdges := projector.Project(hiddenEdge), renderImage(t, m, o)
	o.Edges = true
	x, y := int(pixel[0]), int(pixel[1])
	if actual, expected := renderImage(t, m, o).RGBAAt(x, y), withoutEdges.RGBAAt(x, y); actual != expected {
		t.Errorf("the hidden edge has the color %v, expected %v", actual, expected)
	}
}
