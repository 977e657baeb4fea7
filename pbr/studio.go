package pbr

import (
	_ "embed" // for the tables
	"encoding/binary"
	"sync"

	"github.com/raster/raster/internal/expr"
)

// The tables are precomputed, which saves time in a process that draws a single image.
// tables_test.go defines them, writes them, and checks that they are current.
//
//go:generate go test -run TestTables -update
var (
	//go:embed studio.bin
	studioFile string // one radiance per texel
	//go:embed albedos.bin
	albedosFile string // two albedo terms per texel
)

// Each value in the files is 16-bit little-endian fixed point. These are the encodings of
// 1.
const studioUnit, albedoUnit = 1024, 65535

func readFixedPoint(file string, i int, unit float32) float32 {
	return float32(binary.LittleEndian.Uint16([]byte(file[2*i:][:2]))) / unit
}

const (
	studioCells     = 128
	albedoTableSize = 32
)

// Studio returns the default environment: a colorless photo studio, in which a matte sphere
// has about its base color. For a camera that looks along -z, it has a key light at the
// upper left, five smaller lights, a bright floor, and black panels that outline metal.
func Studio() *Environment { return studio() }

var studio = sync.OnceValue(func() *Environment {
	e := &Environment{newEnvironmentTable(studioCells)}
	for i := range len(e.table.Texels) / texelWords {
		gray := readFixedPoint(studioFile, i, studioUnit)
		*(*[3]float32)(e.table.Texels[texelWords*i:]) = [3]float32{gray, gray, gray}
	}
	return e
})

// albedoTable returns the directional albedo under uniform light, indexed by the square
// root of the view cosine and by roughness. For a texel (x, y, z) and the normal-incidence
// reflectance f, the single-scattering albedo is f*x + y, and multiple scattering
// multiplies it by 1 + f*z.
var albedoTable = sync.OnceValue(func() *expr.Table {
	t := newTable(albedoTableSize)
	for i := range albedoTableSize * albedoTableSize {
		tinted, untinted := readFixedPoint(albedosFile, 2*i, albedoUnit), readFixedPoint(albedosFile, 2*i+1, albedoUnit)
		*(*[3]float32)(t.Texels[texelWords*i:]) = [3]float32{tinted, untinted, 1/(tinted+untinted) - 1}
	}
	return &t
})
