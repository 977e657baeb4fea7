package obj

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/meshbuild"
	"github.com/raster/raster/model/internal/scan"
)

// The fast paths consume the lines that have the same form as an earlier one, as most lines do.
// Any other line, and so every syntax error, is left to readStatement.

// An attributeBuffer has the values of consecutive v, vt and vn statements.
type attributeBuffer struct {
	vertexValues []float64
	uvs          []mgl32.Vec2
	normals      []mgl32.Vec3
}

// initFastPaths binds the chunk readers to r.
func (r *reader) initFastPaths() {
	r.attributeRuns = scan.ChunkReader[attributeBuffer]{Terminator: "\n", ParseRecord: r.parseAttribute, Commit: r.addAttributes}
	r.faceRuns = scan.ChunkReader[meshbuild.PolygonBuffer]{Terminator: "\n", ParseRecord: r.parseFace, Commit: func(faces *meshbuild.PolygonBuffer) {
		if err := r.AddPolygons(faces); err != nil {
			r.Fail(err)
		}
	}}
}

func (r *reader) parseAttribute(s *scan.Scanner, result *attributeBuffer) bool {
	var values [3]float64
	switch start := scan.SkipBlanks(s.Lookahead, 0); {
	case start+1 >= len(s.Lookahead) || s.Lookahead[start] != 'v':
		return false
	case s.Lookahead[start+1] == 'n':
		if !s.ReadRow("vn", values[:]) {
			return false
		}
		result.normals = append(result.normals, mgl32.Vec3{float32(values[0]), float32(values[1]), float32(values[2])})
	case s.Lookahead[start+1] == 't':
		if r.uvValueCount == 0 || !s.ReadRow("vt", values[:r.uvValueCount]) {
			return false
		}
		result.uvs = append(result.uvs, mgl32.Vec2{float32(values[0]), float32(values[1])})
	default:
		length, end := len(result.vertexValues), len(result.vertexValues)+r.vertexValueCount
		if end > cap(result.vertexValues) {
			result.vertexValues = append(make([]float64, 0, 4*end+128), result.vertexValues...)
		}
		if end == length || !s.ReadRow("v", result.vertexValues[length:end]) {
			return false
		}
		result.vertexValues = result.vertexValues[:end]
	}
	return true
}

func (r *reader) addAttributes(b *attributeBuffer) {
	for values := b.vertexValues; len(values) > 0; values = values[r.vertexValueCount:] {
		r.addVertex(values[:r.vertexValueCount])
	}
	r.UVs.AppendSlice(r.Allocator, b.uvs)
	r.Normals.AppendSlice(r.Allocator, b.normals)
	r.checkAttributeCounts()
	b.vertexValues, b.uvs, b.normals = b.vertexValues[:0], b.uvs[:0], b.normals[:0]
}

// parseFace accepts an f statement that has the indexed attributes of the last face, and whose
// indices are positive and already defined.
func (r *reader) parseFace(s *scan.Scanner, faces *meshbuild.PolygonBuffer) bool {
	text, cornerCount := s.Lookahead, 0
	end := scan.SkipBlanks(text, 0) + 1
	if end > len(text) || text[end-1] != 'f' {
		return false
	}
	if r.lastFaceAttributes == 0 {
		cornerCount, end = scan.ParseIndexList(text, end, 1, uint32(r.Positions.Len()), faces.ReserveCorners(&faces.Positions)[:])
	} else {
		cornerCount, end = r.parseCorners(text, end, faces)
	}
	if cornerCount < 3 || !s.ConsumeLine(end) {
		return false
	}
	faces.CommitPolygon(cornerCount)
	return true
}

// parseCorners is like scan.ParseIndexList, for corners with a UV or a normal.
func (r *reader) parseCorners(text []byte, offset int, faces *meshbuild.PolygonBuffer) (cornerCount, _ int) {
	hasUV, hasNormal := r.lastFaceAttributes&asset.HasUV != 0, r.lastFaceAttributes&asset.HasNormal != 0
	positions, uvs, normals := faces.ReserveCorners(&faces.Positions), faces.ReserveCorners(&faces.UVs), faces.ReserveCorners(&faces.Normals)
	for ; cornerCount < len(positions); cornerCount++ {
		start := scan.SkipBlanks(text, offset)
		if start == offset {
			break
		}
		// The subtraction wraps an index of 0, or a missing one, to NoIndex.
		index, end := scan.ParseShortInteger(text, start)
		if positions[cornerCount] = index - 1; index-1 >= uint32(r.Positions.Len()) || end == len(text) || text[end] != '/' {
			break
		}
		if end++; hasUV {
			index, end = scan.ParseShortInteger(text, end)
			if uvs[cornerCount] = index - 1; index-1 >= uint32(r.UVs.Len()) {
				break
			}
		}
		if hasNormal {
			if end == len(text) || text[end] != '/' {
				break
			}
			index, end = scan.ParseShortInteger(text, end+1)
			if normals[cornerCount] = index - 1; index-1 >= uint32(r.Normals.Len()) {
				break
			}
		}
		offset = end
	}
	return cornerCount, offset
}
