package preview_test

import (
	"crypto/sha256"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/preview"
)

// newSphereCloud returns random points of one color on the unit sphere.
func newSphereCloud(pointCount int) raster.Object {
	rng, cloud := rand.New(rand.NewPCG(1, 2)), &raster.Mesh{Primitive: raster.Points}
	for len(cloud.Vertices) < pointCount {
		p := exact.WidenVec(mgl32.Vec3{rng.Float32() - 0.5, rng.Float32() - 0.5, rng.Float32() - 0.5})
		if exact.Dot(p, p) < 0.25 {
			cloud.Vertices = append(cloud.Vertices, raster.Vertex{Position: exact.NarrowVec(exact.Normalize(p)), Color: color.RGBA{100, 200, 50, 255}})
		}
	}
	return raster.Object{Mesh: cloud, Shader: &raster.Phong{Base: raster.VertexColors}}
}

// measureCoverage returns the fraction of opaque pixels in the central quarter of img.
func measureCoverage(img *image.RGBA) float64 {
	center, count := img.Rect.Inset(img.Rect.Dx()/4), 0
	for y := center.Min.Y; y < center.Max.Y; y++ {
		for x := center.Min.X; x < center.Max.X; x++ {
			count += int(img.RGBAAt(x, y).A / 255)
		}
	}
	return float64(count) / float64(center.Dx()*center.Dy())
}

func TestPointSizeSuitsDensity(t *testing.T) {
	for _, c := range []struct {
		pointCount, size         int
		width                    float32
		minCoverage, maxCoverage float64
	}{{1000, 256, 0, 0.05, 0.4}, {10_000, 256, 0, 0.999, 1}, {100_000, 128, 0, 1, 1}, {100_000, 512, 0, 0.999, 1}, {100_000, 512, 1, 0, 0.3}} {
		cloud := newSphereCloud(c.pointCount)
		cloud.Width = c.width
		img := renderImage(t, newModel(cloud), preview.Options{Size: image.Pt(c.size, c.size), Background: color.Transparent})
		if actual := measureCoverage(img); actual < c.minCoverage || actual > c.maxCoverage {
			t.Errorf("%+v: the coverage is %v, expected %v to %v", c, actual, c.minCoverage, c.maxCoverage)
		}
	}
}

func TestOnlyDefaultPointSizeIsReplaced(t *testing.T) {
	var obj strings.Builder
	for _, v := range newSphereCloud(2000).Mesh.Vertices {
		fmt.Fprintln(&obj, "v", v.Position[0], v.Position[1], v.Position[2])
	}
	m := loadOBJ(t, obj.String(), "", nil)
	computeWidth := func(width float32) float32 {
		m.Objects[0].Width = width
		return newStage(t, m, preview.Options{Size: smallSize}).Scene().Objects[0].Width
	}
	if actual, expected := computeWidth(m.Objects[0].Width), computeWidth(0); actual != expected {
		t.Errorf("the loader's Width becomes %v, expected %v", actual, expected)
	}
	for _, expected := range []float32{2, 3, 6} {
		if actual := computeWidth(expected); actual != expected {
			t.Errorf("Width is %v, expected the object's %v", actual, expected)
		}
	}
}

func TestTransparentPointsDoNotAffectLighting(t *testing.T) {
	visible, transparent := newSphereCloud(10_000), newSphereCloud(300)
	transparent.Model, transparent.Shader = mgl32.Scale3D(1.1, 1.1, 1.1), &raster.Phong{Base: raster.Solid(color.Transparent)}
	o := preview.Options{Size: smallSize, NoShadow: true, Frame: visible.Mesh.Bounds()}
	if count := countDifferences(renderImage(t, newModel(visible), o), renderImage(t, newModel(visible, transparent), o), 2); count != 0 {
		t.Errorf("transparent points change %d pixels, expected 0", count)
	}
}

func TestEyeDomeLightingShadesCloud(t *testing.T) {
	cloud := newSphereCloud(50_000)
	cloud.Shader = nil
	img := renderImage(t, newModel(cloud), preview.Options{Size: smallSize})
	center, upperLeft, lowerRight := img.RGBAAt(64, 64), img.RGBAAt(30, 30), img.RGBAAt(98, 98)
	if int(center.G) < int(lowerRight.G)+40 || int(upperLeft.G) < int(lowerRight.G)+15 {
		t.Errorf("the center is %v, the upper left %v and the lower right %v, expected light from the upper left", center, upperLeft, lowerRight)
	}
	if absDiff(2*int(center.R), int(center.G)) > 4 || center.G < 170 {
		t.Errorf("the center is %v, expected about the points' color", center)
	}
}

func TestCloudsAndEdgesAreIdenticalInBands(t *testing.T) {
	m := newMixedModel()
	m.Objects = append(m.Objects, newSphereCloud(2000))
	o := preview.Options{Size: image.Pt(96, 96), Edges: true}
	expected, stage := renderImage(t, m, o), newStage(t, m, o)
	requireNoError(t, stage.SetPosition(t.Context(), image.Pt(-40, 1000)))
	actual := image.NewRGBA(stage.Bounds())
	for y := 1000; y < 1096; y += 20 {
		requireNoError(t, stage.Draw(t.Context(), actual.SubImage(image.Rect(-40, y, 56, y+20)).(*image.RGBA)))
	}
	rastertest.AssertEqualSlices(t, "in bands", actual.Pix, expected.Pix)
	const expectedDigest = "ef25c6163d09953a" // on every architecture
	if digest := fmt.Sprintf("%.8x", sha256.Sum256(actual.Pix)); digest != expectedDigest {
		t.Errorf("the image's hash is %s, expected %s", digest, expectedDigest)
	}
}
