package pbr

import (
	"image"
	"math"
	"os"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/shade"
)

// integrateSheenAlbedo returns one row of the sheen table. It integrates the shader's own
// BRDF by the midpoint rule, so the result is identical on every machine. The eye is along
// +z. Each row of pixels has one normal, and each column one direction to the light.
func integrateSheenAlbedo(t *testing.T, roughness float32) (albedos [sheenTableSize]float64) {
	const elevationSteps, azimuthSteps = 64, 32
	const sampleCount = elevationSteps * azimuthSteps
	root := shade.Floor(shade.Pixel.Y()).Div(shade.F(sheenTableSize - 1)).Max(shade.F(0.01))
	viewCosine := root.Mul(root)
	viewSine := shade.Sqrt(one.Sub(viewCosine.Mul(viewCosine)))
	normal, tangent := shade.XYZ(viewSine, zero, viewCosine), shade.XYZ(viewCosine.Neg(), zero, viewSine)

	// The cosine is the square of u, which concentrates the samples at the horizon, where
	// the lobe is. The BRDF is symmetric, so the azimuth spans only π.
	column := shade.Pixel.X().Div(shade.F(azimuthSteps))
	u, azimuth := shade.Floor(column).Add(half).Div(shade.F(elevationSteps)), shade.Fract(column).Mul(shade.F(math.Pi))
	lightCosine := u.Mul(u)
	horizontal := tangent.Scale(shade.Cos(azimuth)).Add(shade.XYZ(zero, shade.Sin(azimuth), zero))
	toLight := normal.Scale(lightCosine).Add(horizontal.Scale(shade.Sqrt(one.Sub(lightCosine.Mul(lightCosine)))))
	integrand := charlieLobe{normal, shade.F(roughness)}.reflectLight(toLight).Mul(u).Mul(shade.F(4 * math.Pi / sampleCount))

	plane := raster.NewPlane(image.Rect(0, 0, sampleCount, sheenTableSize))
	cover := &raster.Mesh{Vertices: []raster.Vertex{{Position: mgl32.Vec3{-1, -1}}, {Position: mgl32.Vec3{3, -1}}, {Position: mgl32.Vec3{-1, 3}}}}
	scene := &raster.Scene{Projection: mgl32.Ortho(-1, 1, -1, 1, -1, 1), Objects: []raster.Object{{Mesh: cover}}}
	if _, err := raster.Measure(t.Context(), scene, raster.Output{Shader: shade.Raw(integrand), Planes: []*raster.Plane{plane}}); err != nil {
		t.Fatal(err)
	}
	for i, term := range plane.Pix {
		albedos[i/sampleCount] += float64(term)
	}
	return albedos
}

func TestTablesOfSheen(t *testing.T) {
	var expected []byte
	for row := range sheenTableSize {
		if testing.Short() && !*update && row%8 != 0 {
			expected = append(expected, sheenFile[len(expected):][:2*sheenTableSize]...)
			continue
		}
		for _, albedo := range integrateSheenAlbedo(t, max(float32(row)/(sheenTableSize-1), minSheenRoughness)) {
			expected = appendFixedPoint(expected, min(albedo, float64(math.MaxUint16)/sheenUnit), sheenUnit)
		}
	}
	if *update {
		if err := os.WriteFile("sheen.bin", expected, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if sheenFile != string(expected) {
		t.Error("sheen.bin differs from the expected table: run go generate")
	}
}
