// Package obj reads Wavefront OBJ files and their MTL material libraries.
package obj

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/text/unicode/norm"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/meshbuild"
	"github.com/raster/raster/model/internal/resolve"
	"github.com/raster/raster/model/internal/scan"
)

// A reader parses the statements of an OBJ file into a geometry.
type reader struct {
	*scan.Scanner
	meshbuild.Geometry
	input   *format.Input
	library *library
	parts   partTable

	materialName   string
	hasUseMaterial bool // a usemtl statement has been read
	smoothingGroup meshbuild.SmoothingGroup
	corners        []meshbuild.Corner // of the current shape

	attributeRuns      scan.ChunkReader[attributeBuffer]
	faceRuns           scan.ChunkReader[meshbuild.PolygonBuffer]
	lastFaceAttributes asset.Attributes // those that have their own indices
	// vertexValueCount and uvValueCount are the counts of numbers in the latest v and vt statements.
	vertexValueCount, uvValueCount int
	// positionsBeforeLastShape is the number of positions that precede the latest shape.
	positionsBeforeLastShape int
	// A face may precede its vertices, so indices are checked at the end of the file.
	maxPosition, maxUV, maxNormal reference
}

// ReadAsset reads an OBJ file.
func ReadAsset(in *format.Input) (*asset.Asset, error) {
	r := &reader{input: in, library: newLibrary(in), Geometry: meshbuild.Geometry{Allocator: in.Budget.NewAllocator()}}
	r.Scanner = scan.NewScanner(r.Allocator, scan.DecodeText(in))
	r.AllocateChunkBuffer(in.FileSize)
	r.initFastPaths()
	for r.NextLine() {
		if scan.EndsInBackslash(r.Unread) {
			r.JoinContinuedLines(!isNumericStatement(r.Unread))
		}
		if keyword := r.ReadWord(); keyword != nil {
			r.readStatement(keyword)
		} else if scan.HasPrefixAt(r.Unread, 0, polypaintPrefix) {
			r.readPolypaint()
		}
		if start := scan.SkipBlanks(r.Lookahead, 0); start < len(r.Lookahead) && r.Lookahead[start] == 'v' {
			r.attributeRuns.ReadRun(r.Scanner)
		}
	}
	if err := r.validateFile(); err != nil {
		r.reportRemainingLibraries()
		return nil, err
	}
	if r.IsEmpty() {
		if r.Normals.Len() == r.Positions.Len() {
			r.PerPosition |= asset.HasNormal
		}
		r.AddSequential(raster.Points)
	}
	r.library.finishLoading(r.MaterialNames())
	if !r.hasUseMaterial {
		r.library.selectOnlyMaterial()
	}
	surfaces, origin, err := r.BuildSurfaces(in.Retained, func(name string) meshbuild.UVTransform { return r.library.resolveMaterial(name).uvTransform() })
	if err != nil {
		return nil, err
	}
	for _, s := range surfaces {
		s.Material = r.library.resolveMaterial(s.Key.Material).convertToAsset(in, s.Attributes&asset.HasUV != 0)
	}
	meshbuild.GenerateNormals(in.Retained, surfaces)
	result := r.parts.buildAsset(in.Retained, meshbuild.FinishSubmeshes(in.Retained, surfaces))
	result.Origin = origin
	return result, nil
}

// validateFile returns the first error in the file, after all of it has been read.
func (r *reader) validateFile() error {
	if r.Err != nil {
		return r.Err
	}
	if err := r.checkReferences(); err != nil {
		return err
	}
	if r.Positions.Len() == 0 {
		return errors.New("no vertices: the file is empty, or not " + format.Supported)
	}
	return nil
}

// reportRemainingLibraries reports to Loader.Named the files that a malformed model names
// after its first error.
func (r *reader) reportRemainingLibraries() {
	if files := r.input.Files; files.OnNamed == nil || files.ModelPath == "" { // A stream may never end.
		return
	}
	r.Err = nil
	for r.Next() {
		if scan.EqualsKeyword(r.ReadWord(), "mtllib") {
			r.library.includeFiles(r.ReadName())
		}
	}
	r.library.finishLoading(r.MaterialNames())
}

// isNumericStatement reports whether a line is a statement that contains no names.
func isNumericStatement(line []byte) bool {
	line = bytes.TrimSpace(line)
	keyword := line[:max(0, bytes.IndexAny(line, " \t\\"))]
	return slices.Contains([]string{"v", "vn", "vt", "f", "fo", "l", "p"}, string(keyword))
}

func (r *reader) readStatement(keyword []byte) {
	switch string(keyword) {
	case "v":
		r.readVertex()
	case "vn":
		r.Normals.Append(r.Allocator, mgl32.Vec3{float32(r.ReadFloat()), float32(r.ReadFloat()), float32(r.ReadFloat())})
	case "vt":
		uv := mgl32.Vec2{float32(r.ReadFloat())}
		if r.uvValueCount = 1; r.HasWord() {
			uv[1], r.uvValueCount = float32(r.ReadFloat()), 2
		}
		if r.HasWord() { // The third coordinate is ignored.
			r.uvValueCount = 3
		}
		r.UVs.Append(r.Allocator, uv)
	case "f", "fo":
		r.readShape(raster.Triangles)
	case "l":
		r.readShape(raster.Lines)
	case "p":
		r.readShape(raster.Points)
	case "s":
		r.readSmoothingGroup()
	case "usemtl":
		r.materialName, r.hasUseMaterial = norm.NFC.String(r.ReadName()), true
		if err := resolve.CheckNameLength(r.materialName); err != nil {
			r.Fail(err)
		}
	case "mtllib":
		r.library.includeFiles(r.ReadName())
	case "o":
		r.Part = r.parts.selectObject(r.input.Retained, r.ReadName())
	case "g":
		r.Part = r.parts.selectGroup(r.input.Retained, r.ReadName())
	case "mg", "vp", "lod", "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj":
		// These do not affect the image.
	default:
		r.skipUnknownStatement(string(keyword))
	}
	r.checkAttributeCounts()
}

func (r *reader) checkAttributeCounts() {
	if r.Normals.Len() > asset.MaxElements || r.UVs.Len() > asset.MaxElements {
		r.Fail(asset.ErrTooManyElements)
	}
}

// warnOnce adds a warning about the current line, unless one has the same key.
func (r *reader) warnOnce(key string, err error) {
	r.input.Warnings.AddOnce(key, scan.WrapLine(r.LineNumber, err))
}

// readSmoothingGroup reads a number, "on" or "off".
func (r *reader) readSmoothingGroup() {
	word := r.ReadWord()
	id, err := strconv.ParseInt(string(word), 10, 64)
	switch {
	case err == nil:
		r.smoothingGroup = meshbuild.SmoothingGroup{ID: uint32(id), IsSet: true}
	case scan.EqualsKeyword(word, "on"):
		r.smoothingGroup = meshbuild.SmoothingGroup{ID: 1, IsSet: true}
	case scan.EqualsKeyword(word, "off"):
		r.smoothingGroup = meshbuild.SmoothingGroup{IsSet: true}
	default:
		r.smoothingGroup = meshbuild.SmoothingGroup{}
		r.warnOnce("smoothing group", fmt.Errorf("%.40q is not a smoothing group, and is ignored", word))
	}
}

// polypaintPrefix begins the comments in which ZBrush stores the colors of the preceding vertices.
const polypaintPrefix = "#MRGB"

// readPolypaint reads a hexadecimal mask, red, green and blue for each vertex in turn.
func (r *reader) readPolypaint() {
	r.Unread = r.Unread[len(polypaintPrefix):]
	for digits := r.ReadWord(); len(digits) > 0; digits = digits[8:] {
		var mrgb [4]byte
		byteCount, _ := hex.Decode(mrgb[:], digits[:min(len(digits), 8)])
		if byteCount < len(mrgb) {
			r.warnOnce("polypaint", fmt.Errorf("#MRGB colors that are not hexadecimal, such as %.8q, are ignored", digits))
			return
		}
		scale := meshbuild.FloatChannel.FullScale(r.VertexColors.MaxRGB) / 255
		color := meshbuild.Color{float32(mrgb[1]) * scale, float32(mrgb[2]) * scale, float32(mrgb[3]) * scale, meshbuild.Unset}
		// Earlier objects may have no colors, unless all colors are at the end of the file.
		index := r.VertexColors.Len()
		if r.positionsBeforeLastShape < r.Positions.Len() {
			index = max(index, r.positionsBeforeLastShape)
		}
		r.SetVertexColor(index, color)
	}
}

// skipUnknownStatement skips a statement with a warning. It fails if the statement resembles
// a corrupt vertex or face: without one vertex, all later indices would be off by one.
func (r *reader) skipUnknownStatement(keyword string) {
	if (keyword[0] == 'v' || keyword[0] == 'f') && !scan.IsIdentifier(keyword) {
		r.FailExpected("a statement", []byte(keyword))
		return
	}
	keyword = keyword[:min(len(keyword), 40)]
	r.warnOnce("statement "+keyword, fmt.Errorf("%q statements are not supported, and are skipped", keyword))
}

// readVertex reads x y z, followed by either a weight, which only curves use, or r g b [a].
func (r *reader) readVertex() {
	values, count := [7]float64{r.ReadFloat(), r.ReadFloat(), r.ReadFloat()}, 3
	for ; count < len(values) && r.HasWord(); count++ {
		values[count] = r.ReadFloat()
	}
	r.ExpectLineEnd()
	if count == 5 {
		r.Fail(errors.New("a vertex has 3, 4, 6 or 7 numbers, not 5"))
	}
	r.vertexValueCount = count
	r.addVertex(values[:count])
}

func (r *reader) addVertex(values []float64) {
	if err := r.Positions.Append(r.Allocator, values[0], values[1], values[2]); err != nil {
		r.Fail(err)
	}
	if len(values) >= 6 {
		color := meshbuild.NoColor
		for i, channel := range values[3:] {
			color[i] = float32(channel)
		}
		r.SetVertexColor(r.Positions.Len()-1, color)
	}
}
