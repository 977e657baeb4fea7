package model

import (
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/format/gltf"
	"github.com/raster/raster/model/internal/format/obj"
	"github.com/raster/raster/model/internal/format/ply"
	"github.com/raster/raster/model/internal/format/stl"
	"github.com/raster/raster/model/internal/format/threemf"
)

// A Format is a model file format.
type Format uint8

// The formats that this package reads.
const (
	OBJ     Format = iota + 1 // Wavefront OBJ, with MTL materials
	STL                       // stereolithography, text or binary
	PLY                       // Stanford polygons, text or binary
	ThreeMF                   // the 3D Manufacturing Format
	GLTF                      // glTF 2.0, as JSON or as GLB
)

// String returns the format's name, such as "OBJ".
func (f Format) String() string {
	if i := slices.IndexFunc(readers, func(r reader) bool { return r.format == f }); i >= 0 && f != 0 {
		return readers[i].name
	}
	return fmt.Sprintf("Format(%d)", uint8(f))
}

// A reader detects and reads one encoding of a format.
type reader struct {
	format  Format
	name    string
	up      mgl32.Vec3 // by the format's specification or its users' convention
	matches func(*format.Header) bool
	read    func(*format.Input) (*asset.Asset, error)
}

var yUp, zUp = mgl32.Vec3{0, 1, 0}, mgl32.Vec3{0, 0, 1}

// readers are tried in order. To add a format, add its package and its row. Binary STL and
// OBJ have no signature, so they come last.
var readers = []reader{
	{PLY, "PLY", yUp, ply.MatchesHeader, ply.ReadAsset},
	{STL, "STL", zUp, stl.MatchesBinarySize, stl.ReadBinary},
	{ThreeMF, "3MF", zUp, threemf.MatchesHeader, threemf.ReadAsset},
	{GLTF, "glTF", yUp, gltf.MatchesHeader, gltf.ReadAsset},

	{matches: obj.MatchesMTL, read: obj.RejectMTL},
	{matches: matchesUnsupported, read: rejectUnsupported},
	{STL, "STL", zUp, (*format.Header).IsBinary, stl.ReadBinary},
	{STL, "STL", zUp, stl.MatchesText, stl.ReadText},
	{OBJ, "OBJ", yUp, func(*format.Header) bool { return true }, obj.ReadAsset},
}

// selectReader returns the first reader that matches a file.
func selectReader(header *format.Header) *reader {
	return &readers[slices.IndexFunc(readers, func(r reader) bool { return r.matches(header) })]
}
