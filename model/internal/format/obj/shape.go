package obj

import (
	"fmt"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/meshbuild"
	"github.com/raster/raster/model/internal/scan"
)

// A reference is the highest 1-based index into a table, and the line that has it.
type reference struct{ index, lineNumber int }

// readShape reads corners of the forms v, v/vt, v//vn and v/vt/vn.
func (r *reader) readShape(primitive raster.Primitive) {
	key := meshbuild.BatchKey{Material: r.materialName, Primitive: primitive}
	r.corners, r.positionsBeforeLastShape = r.corners[:0], r.Positions.Len()
	for r.HasWord() {
		text := r.Unread
		position, end := r.parseIndex(text, 0, r.Positions.Len(), &r.maxPosition)
		uv, normal := uint32(meshbuild.NoIndex), uint32(meshbuild.NoIndex)
		if end < len(text) && text[end] == '/' {
			uv, end = r.parseIndex(text, end+1, r.UVs.Len(), &r.maxUV)
			if uv != meshbuild.NoIndex {
				key.Indexed |= asset.HasUV
			}
		}
		if end < len(text) && text[end] == '/' {
			normal, end = r.parseIndex(text, end+1, r.Normals.Len(), &r.maxNormal)
			if normal != meshbuild.NoIndex {
				key.Indexed |= asset.HasNormal
			}
		}
		if position == meshbuild.NoIndex || !scan.IsWordEnd(text, end) {
			r.FailExpected("a corner such as 1, 1/2, 1//3 or 1/2/3, counted from 1", r.ReadWord())
			return
		}
		r.Unread = text[end:]
		if len(r.corners) == cap(r.corners) {
			r.corners = r.Allocator.Grow(r.corners, len(r.corners)+1)
		}
		r.corners = append(r.corners, meshbuild.Corner{Position: position, UV: uv, Normal: normal})
	}
	if primitive == raster.Triangles && key.Indexed&asset.HasNormal == 0 {
		key.SmoothingGroup = r.smoothingGroup
	}
	if len(r.corners) < 3 && primitive == raster.Triangles {
		r.input.Warnings.Add(scan.WrapLine(r.LineNumber, fmt.Errorf("a face has fewer than 3 corners: it has %d", len(r.corners))))
	}
	if err := r.AddShape(key, r.corners); err != nil {
		r.Fail(err)
	}
	if len(r.corners) >= 3 && primitive == raster.Triangles {
		r.lastFaceAttributes = key.Indexed
		r.faceRuns.ReadRun(r.Scanner)
	}
}

// parseIndex parses the index at text[offset] into a table that has tableLength elements so
// far. It returns the 0-based index and the offset after it. An empty index or 0 is NoIndex.
// Text that is not an index is not consumed.
func (r *reader) parseIndex(text []byte, offset, tableLength int, highest *reference) (index uint32, end int) {
	start, sign := scan.ParseSign(text, offset)
	value, end := scan.ParseDigits(text, start, 0)
	switch {
	case end == start || end-start > 19:
		return meshbuild.NoIndex, offset
	case value == 0:
		return meshbuild.NoIndex, end
	case sign < 0 && value > uint64(tableLength):
		r.Fail(fmt.Errorf("index -%d is out of range: there are %d so far", value, tableLength))
		return meshbuild.NoIndex, offset
	case sign < 0:
		return uint32(tableLength - int(value)), end
	case value > asset.MaxElements:
		r.Fail(fmt.Errorf("index %d is out of range", value))
		return meshbuild.NoIndex, offset
	case int(value) > highest.index:
		*highest = reference{int(value), r.LineNumber}
	}
	return uint32(value - 1), end
}

// checkReferences fails if an index is out of range. Indices into a table that the exporter
// omitted entirely cause only a warning.
func (r *reader) checkReferences() error {
	for _, table := range [...]struct {
		reference
		name      string
		length    int
		attribute asset.Attributes
	}{
		{r.maxPosition, "vertex", r.Positions.Len(), 0},
		{r.maxUV, "texture coordinate", r.UVs.Len(), asset.HasUV},
		{r.maxNormal, "normal", r.Normals.Len(), asset.HasNormal},
	} {
		if table.index <= table.length {
			continue
		}
		err := scan.WrapLine(table.lineNumber, fmt.Errorf("%s %d is out of range: the file has %d", table.name, table.index, table.length))
		if table.length > 0 || table.attribute == 0 {
			return err
		}
		r.input.Warnings.Add(err)
		r.DropIndexed(table.attribute)
	}
	return nil
}
