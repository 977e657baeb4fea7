package pbr

import (
	"bytes"
	"image"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/hdr"
)

// A sun of one pixel must give the irradiance of a directional light, and leave the sky uniform.
func TestHDRPanoramaPreservesSun(t *testing.T) {
	const width, height, sunX, sunY = 1500, 750, 1000, 500
	panorama := &hdr.Image{Pix: bytes.Repeat([]byte{0, 128, 0, 128}, width*height), Rect: image.Rect(0, 0, width, height), Scale: mgl32.Vec3{1, 1, 1}}
	copy(panorama.Pix[4*(sunY*width+sunX):], []byte{128, 0, 0, 128 + 20})
	e, err := NewEnvironment(panorama)
	if err != nil {
		t.Fatal(err)
	}
	polar, azimuth := (sunY+0.5)/height*math.Pi, ((sunX+0.5)/width-0.5)*2*math.Pi
	toSun := mgl64.Vec3{math.Sin(polar) * math.Sin(azimuth), math.Cos(polar), -math.Sin(polar) * math.Cos(azimuth)}
	peak := float64(panorama.RadianceAt(sunX, sunY)[0]) * math.Sin(polar) * 2 * math.Pi / (width * height)
	diffuse := selectLevel(&e.table, roughnessLevels-1)
	for i := range diffuse.size * diffuse.size {
		x, y := i%diffuse.size, i/diffuse.size
		normal := decodeOctahedral(float64(x)/float64(diffuse.size-1), float64(y)/float64(diffuse.size-1)).Normalize()
		if actual, expected := float64(diffuse.at(x, y)[0]), peak*max(normal.Dot(toSun), 0); !(math.Abs(actual-expected) < 0.06*peak) {
			t.Fatalf("normal %v: actual red %v, expected %v", normal, actual, expected)
		}
	}
	sharp := selectLevel(&e.table, 0)
	for i := range sharp.size * sharp.size {
		if texel := sharp.at(i%sharp.size, i/sharp.size); !(texel[0] > 1 || math.Abs(float64(texel[1])-0.5) < 0.01) {
			t.Fatalf("texel %d: actual radiance %v, expected a green of 0.5", i, texel)
		}
	}
}

func TestInvalidHDRPanoramaIsAnError(t *testing.T) {
	for _, panorama := range []*hdr.Image{nil, {}, {Rect: image.Rect(0, 0, 2, 1)}} {
		if _, err := NewEnvironment(panorama); err == nil {
			t.Errorf("%v: expected an error", panorama)
		}
	}
}
