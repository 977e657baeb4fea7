package preview_test

import (
	"fmt"
	"image"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/model"
	"github.com/raster/raster/preview"
)

// newHeightField returns a square from -1 to 1 in x and y, of cellCount² quads, whose z is height.
func newHeightField(t *testing.T, cellCount int, height func(x, y float64) float64) *model.Model {
	var obj strings.Builder
	stride := cellCount + 1
	for i := range stride * stride {
		x, y := 2*float64(i%stride)/float64(cellCount)-1, 2*float64(i/stride)/float64(cellCount)-1
		fmt.Fprintln(&obj, "v", x, y, height(x, y))
		if i%stride > 0 && i/stride > 0 {
			fmt.Fprintln(&obj, "f", i-stride, i-stride+1, i+1, i)
		}
	}
	return loadOBJ(t, obj.String(), "", nil)
}

// renderOcclusionPair returns the images of m with and without occlusion.
func renderOcclusionPair(t *testing.T, m *model.Model, o preview.Options) (with, without *image.RGBA) {
	t.Helper()
	o.NoShadow = true
	with = renderImage(t, m, o)
	o.NoOcclusion = true
	return with, renderImage(t, m, o)
}

func TestConvexAndGentlyCurvedSurfacesHaveFullVisibility(t *testing.T) {
	for name, m := range map[string]*model.Model{
		"cube":            newModel(raster.Object{Mesh: shapes.NewCube()}),
		"coarse sphere":   newModel(raster.Object{Mesh: shapes.NewSphere(7, 4)}),
		"ellipsoid":       newModel(raster.Object{Mesh: shapes.NewSphere(40, 20), Model: mgl32.Scale3D(0.3, 0.5, 1)}),
		"faceted bowl":    newHeightField(t, 5, func(x, y float64) float64 { return 0.25 * (x*x + y*y) }),
		"faceted saddle":  newHeightField(t, 6, func(x, y float64) float64 { return 0.4 * x * y }),
		"shallow ripples": newHeightField(t, 16, func(x, y float64) float64 { return 0.02 * math.Sin(8*x+3*y) }),
	} {
		for _, size := range []image.Point{{19, 12}, {47, 61}, {200, 200}, {400, 300}} {
			for _, isOrthographic := range []bool{false, true} {
				with, without := renderOcclusionPair(t, m, preview.Options{Size: size, Orthographic: isOrthographic, Samples: 1})
				if count := countDifferences(with, without, 0); count > 0 {
					t.Errorf("%s, size %v, orthographic %v: occlusion changes %d pixels, expected 0", name, size, isOrthographic, count)
				}
			}
		}
	}
}

// At a grazing angle, the depths across a gentle valley form a sharp V.
func TestValleyAtGrazingAngleHasFullVisibility(t *testing.T) {
	m := newHeightField(t, 2, func(x, _ float64) float64 { return 0.15 * math.Abs(x) })
	for _, elevation := range []float32{0.1, 0.2, 0.4, 0.8} {
		o := preview.Options{Size: image.Pt(200, 200), Up: mgl32.Vec3{0, 0, 1}, From: mgl32.Vec3{0, -1, elevation}, Orthographic: true, Samples: 1}
		if with, without := renderOcclusionPair(t, m, o); countDifferences(with, without, 4) > 0 {
			t.Errorf("elevation %v: occlusion changes %d pixels by more than 4, expected 0", elevation, countDifferences(with, without, 4))
		}
	}
}

func TestConcavitiesAreOccluded(t *testing.T) {
	// The engraving is about one texel deep in the smallest image.
	const engravingDepth = 0.02
	for name, c := range map[string]struct {
		model            *model.Model
		occluded, remote mgl32.Vec3
	}{
		"right-angled groove": {
			newHeightField(t, 2, func(x, _ float64) float64 { return math.Abs(x) }),
			mgl32.Vec3{0.01, 0, 0.01}, mgl32.Vec3{0.6, 0, 0.6},
		},
		"contact area": {
			loadOBJ(t, formatBoxOBJ(-1, -1, -0.1, 1, 1, 0)+formatBoxOBJ(-0.3, -0.3, 0, 0.3, 0.3, 0.15), "", nil),
			mgl32.Vec3{0.32, 0, 0}, mgl32.Vec3{0.8, 0, 0},
		},
		"shallow engraving": {
			loadOBJ(t, formatBoxOBJ(-1, -1, -0.1, 1, 1, 0)+formatBoxOBJ(-1, -1, 0, -0.03, 1, engravingDepth)+formatBoxOBJ(0.03, -1, 0, 1, 1, engravingDepth), "", nil),
			mgl32.Vec3{0, 0, 0}, mgl32.Vec3{0.07, 0, engravingDepth},
		},
	} {
		for _, size := range []int{128, 600} {
			for _, isOrthographic := range []bool{false, true} {
				o := preview.Options{Size: image.Pt(size, size), From: mgl32.Vec3{0.2, 0.1, 1}, Orthographic: isOrthographic, Samples: 1}
				with, without := renderOcclusionPair(t, c.model, o)
				p := newProjector(t, c.model, o)
				readPercent := func(v mgl32.Vec3) int {
					return 100 * readGray(with, p, v[0], v[1], v[2]) / readGray(without, p, v[0], v[1], v[2])
				}
				if occluded, remote := readPercent(c.occluded), readPercent(c.remote); occluded > 85 || remote != 100 {
					t.Errorf("%s, size %d, orthographic %v: the brightness is %d%% in the concavity and %d%% outside it, expected at most 85%% and 100%%",
						name, size, isOrthographic, occluded, remote)
				}
			}
		}
	}
}

// The sizes give maps of the image's resolution and below it, whose rows end at different lanes.
func TestOcclusionIsIdenticalOnEveryISA(t *testing.T) {
	m := newModel(raster.Object{Mesh: shapes.NewKnot(40, 8)})
	for _, size := range []image.Point{{1, 1}, {9, 14}, {77, 50}, {300, 120}} {
		o := preview.Options{Size: size, NoShadow: true}
		expected := renderImage(t, m, o)
		rastertest.ForEachISA(func(isa kernel.ISA) {
			rastertest.AssertEqualImages(t, fmt.Sprint(isa, size), renderImage(t, m, o), expected)
		})
	}
}
