package pbr

import (
	"encoding/binary"
	"flag"
	"math"
	"math/bits"
	"os"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/raster/raster/internal/exact"
)

var update = flag.Bool("update", false, "write the tables")

// integrateAlbedo returns the two terms of the split-sum directional albedo: the one that
// the reflectance multiplies, and the one that it does not. It samples the visible normals
// by Dupuy and Benyoub's spherical caps.
func integrateAlbedo(viewCosine, roughness float64) (tinted, untinted float64) {
	const samples = 1024
	alpha := max(float64(roughness*roughness), 1e-4)
	eye := mgl64.Vec3{math.Sqrt(1 - float64(viewCosine*viewCosine)), 0, viewCosine}
	scaleByAlpha := func(v mgl64.Vec3) mgl64.Vec3 { return exact.Normalize(mgl64.Vec3{v[0] * alpha, v[1] * alpha, v[2]}) }
	pole := scaleByAlpha(eye)
	for i := range samples {
		sin, cos := exact.Sincos(float64(float64(bits.Reverse32(uint32(i)))*(math.Pi/(1<<32))) + math.Pi/2/samples)
		z := float64((float64(i)+0.5)/samples*(1+pole[2])) - pole[2]
		radius := math.Sqrt(1 - float64(z*z))
		facet := scaleByAlpha(pole.Add(mgl64.Vec3{float64(radius * cos), float64(radius * sin), z}))
		facetCosine := exact.Dot(eye, facet)
		lightCosine := max(float64(2*facetCosine*facet[2])-viewCosine, 0)
		squared := float64(alpha * alpha)
		unshadowed := 2 * lightCosine / (lightCosine + math.Sqrt(squared+float64((1-squared)*lightCosine*lightCosine)))
		complement := 1 - facetCosine
		fresnel := float64(complement * complement * complement * complement * complement * unshadowed)
		tinted, untinted = tinted+unshadowed-fresnel, untinted+fresnel
	}
	return tinted / samples, untinted / samples
}

func appendFixedPoint(file []byte, v, unit float64) []byte {
	return binary.LittleEndian.AppendUint16(file, uint16(math.Round(v*unit)))
}

// The files are identical on every machine, so this also tests that NewEnvironment is
// deterministic.
func TestTables(t *testing.T) {
	e, err := newEnvironment(computeStudioRadiance, studioCells)
	if err != nil {
		t.Fatal(err)
	}
	var studio, albedos []byte
	for i := 0; i < len(e.table.Texels); i += texelWords {
		studio = appendFixedPoint(studio, float64(e.table.Texels[i]), studioUnit)
	}
	for i := range albedoTableSize * albedoTableSize {
		root, roughness := max(float64(i%albedoTableSize)/(albedoTableSize-1), 0.01), float64(i/albedoTableSize)/(albedoTableSize-1)
		tinted, untinted := integrateAlbedo(float64(root*root), roughness)
		albedos = appendFixedPoint(appendFixedPoint(albedos, tinted, albedoUnit), untinted, albedoUnit)
	}
	for _, f := range []struct{ name, actual, expected string }{{"studio.bin", studioFile, string(studio)}, {"albedos.bin", albedosFile, string(albedos)}} {
		if *update {
			if err := os.WriteFile(f.name, []byte(f.expected), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if f.actual != f.expected {
			t.Errorf("%s differs from the expected table: run go generate", f.name)
		}
	}
}
