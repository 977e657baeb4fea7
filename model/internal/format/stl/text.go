package stl

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/meshbuild"
	"github.com/raster/raster/model/internal/scan"
)

// MatchesText reports whether a file is text STL.
func MatchesText(h *format.Header) bool { return h.HasFirstWord("solid", "facet") }

type textReader struct {
	*scan.Scanner
	meshbuild.Geometry
	color meshbuild.Color // of subsequent facets
}

// ReadText reads a text STL file. All its solids become one mesh.
func ReadText(in *format.Input) (*asset.Asset, error) {
	r := &textReader{Geometry: meshbuild.Geometry{Allocator: in.Budget.NewAllocator()}, color: meshbuild.NoColor}
	r.Scanner = scan.NewScanner(r.Allocator, scan.DecodeText(in))
	r.AllocateChunkBuffer(in.FileSize)
	facetRuns := scan.ChunkReader[[]float64]{Terminator: "endfacet\n", ParseRecord: parseStandardFacet, Commit: r.addCoordinates}
	isInSolid := false
	for r.Next() {
		switch word := r.ReadWord(); {
		case scan.EqualsKeyword(word, "facet"):
			r.readFacet()
			facetRuns.ReadRun(r.Scanner)
		case scan.EqualsKeyword(word, "solid"):
			isInSolid, r.color = true, meshbuild.NoColor
		case scan.EqualsKeyword(word, "endsolid") || scan.EqualsKeyword(word, "end"):
			isInSolid = false
		case scan.EqualsKeyword(word, "color"):
			if !r.readColor() {
				in.Warnings.AddOnce("color", scan.WrapLine(r.LineNumber, errors.New("a color that is not three numbers is ignored")))
			}
		default:
			r.FailExpected(`"solid", "facet" or "endsolid"`, word)
		}
	}
	if r.Err != nil {
		return nil, r.Err
	}
	if isInSolid {
		in.Warnings.Add(scan.WrapLine(r.LineNumber, errors.New(`no "endsolid": the file may be truncated`)))
	}
	r.AddSequential(raster.Triangles)
	surfaces, origin, err := r.BuildSurfaces(in.Retained, nil)
	if err != nil {
		return nil, err
	}
	for _, s := range surfaces {
		s.Material = asset.NewDiffuseMaterial()
	}
	return asset.NewFlat(meshbuild.BuildSubmeshes(meshbuild.FinishSubmeshes(in.Retained, surfaces)), origin), nil
}

// readColor reads red, green and blue, and reports whether the line has them.
func (r *textReader) readColor() bool {
	color := meshbuild.NoColor
	for i := range 3 {
		value, ok := scan.ParseFloat(r.ReadWord())
		if !ok {
			return false
		}
		color[i] = float32(value)
	}
	r.color = color
	return true
}

// parseStandardFacet is a fast path that appends the coordinates of a facet in the layout of the
// specification. Any other, and so every syntax error, is left to readFacet.
func parseStandardFacet(s *scan.Scanner, coordinates *[]float64) bool {
	text, lineNumber := s.Lookahead, s.LineNumber
	var values [9]float64
	if end := bytes.IndexByte(text, '\n'); end >= 0 && bytes.HasPrefix(text[scan.SkipBlanks(text, 0):], []byte("facet ")) &&
		s.ConsumeLine(end) && s.ReadRow("outer loop", nil) &&
		s.ReadRow("vertex", values[0:3]) && s.ReadRow("vertex", values[3:6]) && s.ReadRow("vertex", values[6:9]) &&
		s.ReadRow("endloop", nil) && s.ReadRow("endfacet", nil) {
		*coordinates = append(*coordinates, values[:]...)
		return true
	}
	s.Lookahead, s.LineNumber = text, lineNumber
	return false
}

func (r *textReader) addCoordinates(coordinates *[]float64) {
	for xyz := range slices.Chunk(*coordinates, 3) {
		r.addVertex(xyz[0], xyz[1], xyz[2])
	}
	*coordinates = (*coordinates)[:0]
}

// readFacet reads the lines that follow "facet".
func (r *textReader) readFacet() {
	for vertexCount := 0; r.Next(); {
		switch word := r.ReadWord(); {
		case scan.EqualsKeyword(word, "vertex"):
			r.addVertex(r.ReadFloat(), r.ReadFloat(), r.ReadFloat())
			r.ExpectLineEnd()
			vertexCount++
		case scan.EqualsKeyword(word, "outer") || r.isCompoundKeyword(word, "end", "loop") || r.isCompoundKeyword(word, "outer", "loop"):
		case r.isCompoundKeyword(word, "end", "facet"):
			if vertexCount != 3 {
				r.Fail(fmt.Errorf("a facet has %d vertices: expected 3", vertexCount))
			}
			return
		default:
			r.FailExpected(`"vertex", "endloop" or "endfacet"`, word)
		}
	}
	r.Fail(errors.New("the file ends inside a facet"))
}

// isCompoundKeyword reports whether word begins a keyword of two words, such as "end loop".
// Programs separate the two with a space, an underscore or nothing.
func (r *textReader) isCompoundKeyword(word []byte, first, second string) bool {
	if len(word) < len(first) || !scan.EqualsKeyword(word[:len(first)], first) {
		return false
	}
	if len(word) == len(first) {
		return scan.EqualsKeyword(bytes.TrimSpace(r.Unread), second)
	}
	return scan.EqualsKeyword(bytes.TrimPrefix(word[len(first):], []byte("_")), second)
}

func (r *textReader) addVertex(x, y, z float64) {
	if err := r.Positions.Append(r.Allocator, x, y, z); err != nil {
		r.Fail(err)
	}
	if meshbuild.IsSet(r.color[0]) {
		r.SetVertexColor(r.Positions.Len()-1, r.color)
	}
}
