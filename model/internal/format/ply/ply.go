// Package ply reads Stanford PLY files, as text or binary.
package ply

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/meshbuild"
	"github.com/raster/raster/model/internal/scan"
	"github.com/raster/raster/model/internal/warning"
)

// MatchesHeader reports whether a file is PLY.
func MatchesHeader(h *format.Header) bool {
	return scan.EqualsKeyword(h.FirstWord, "ply") && h.FirstWordEndsLine
}

// A reader reads the body of a PLY file, one row at a time.
type reader struct {
	valueReader
	meshbuild.Geometry
	warnings     *warning.List
	vertexCount  int // according to the header
	textureNames []string

	columns   columnMap // of the current element
	row       [roleCount]float64
	indices   []float64
	cornerUVs []float64 // u and v for each of indices
	corners   []meshbuild.Corner
	polygons  meshbuild.PolygonBuffer
}

// ReadAsset reads a PLY file.
func ReadAsset(in *format.Input) (*asset.Asset, error) {
	p := &reader{warnings: in.Warnings, Geometry: meshbuild.Geometry{Allocator: in.Budget.NewAllocator()}}
	p.Allocator.Reserve(int64(in.Size()))
	body := bufio.NewReaderSize(scan.DecodeText(in), in.Size())
	h, err := readHeader(in, p.Allocator, body)
	if err != nil {
		return nil, err
	}
	if h.byteOrder == nil {
		scanner := scan.NewScanner(p.Allocator, body)
		scanner.LineNumber = h.lineCount
		p.valueReader = textValues{scanner}
	} else {
		p.valueReader = &binaryValues{source: body, isBigEndian: h.byteOrder == binary.BigEndian, offset: int64(h.size)}
	}
	p.textureNames = h.textureNames
	if err := p.readElements(h.elements); err != nil {
		return nil, err
	}
	if p.IsEmpty() {
		p.AddSequential(raster.Points)
	}
	p.chooseColorSource()
	surfaces, origin, err := p.BuildSurfaces(in.Retained, nil)
	if err != nil {
		return nil, err
	}
	assignMaterials(in, surfaces)
	meshbuild.GenerateNormals(in.Retained, surfaces)
	return asset.NewFlat(meshbuild.BuildSubmeshes(meshbuild.FinishSubmeshes(in.Retained, surfaces)), origin), nil
}

// assignMaterials gives each surface the material for its texture, whose name is in its key.
func assignMaterials(in *format.Input, surfaces []*meshbuild.Surface) {
	materials := map[string]*asset.DiffuseMaterial{}
	for _, s := range surfaces {
		name := s.Key.Material
		if materials[name] == nil {
			materials[name] = &asset.DiffuseMaterial{Name: name, Opacity: 1}
			if name != "" {
				materials[name].ColorMap = &asset.Texture{}
			}
		}
		s.Material = materials[name]
		if texture := materials[name].ColorMap; texture != nil && texture.Image == nil && s.Attributes&asset.HasUV != 0 {
			texture.Image = in.FindTextureImage(expandModelName(in, name), in.Files.ModelDirectory())
		}
	}
}

// expandModelName replaces MeshLab's placeholder for the model's name in a texture's name.
func expandModelName(in *format.Input, textureName string) string {
	if in.Files.ModelPath == "" {
		return textureName
	}
	return strings.Replace(textureName, "<this>", in.Files.ModelStem(), 1)
}

func (p *reader) readElements(elements []element) error {
	for _, e := range elements {
		if e.name == "vertex" {
			if p.vertexCount > 0 {
				return scan.WrapLine(e.line, errors.New("the header has a second vertex element"))
			}
			p.vertexCount = e.count
		}
	}
	for _, e := range elements {
		if err := p.readElement(e); err != nil {
			return err
		}
	}
	if p.hasTrailingData() {
		p.warnings.Add(p.wrapLocation(errors.New("data after the last row that the header declares is ignored")))
	}
	return p.firstError()
}

// readElement reads all the rows of e.
func (p *reader) readElement(e element) error {
	if e.count == 0 {
		return nil
	}
	p.columns, p.row = mapColumns(e), [roleCount]float64{}
	p.indices, p.cornerUVs = p.indices[:0], p.cornerUVs[:0]
	handleRow, err := p.selectRowHandler(e)
	if err != nil {
		return scan.WrapLine(e.line, err)
	}
	warnedOfExtraValues := false
	hasLists := slices.ContainsFunc(e.properties, func(property propertyInfo) bool { return property.isList() })
	values := p.Allocator.Make[float64](len(e.properties))
	defer p.Allocator.Free(values)
	for remainingCount := e.count; remainingCount > 0 && len(e.properties) > 0 && p.firstError() == nil; {
		p.readRow(e.properties)
		if p.rowHasValues() && !warnedOfExtraValues {
			warnedOfExtraValues = true
			p.warnings.Add(p.wrapLocation(fmt.Errorf("a %.40q row has more values than the header declares: the extra values are ignored", e.name)))
		}
		remainingCount--
		switch err = handleRow(); {
		case err != nil || p.firstError() != nil:
		case !hasLists:
			remainingCount, err = p.readScalarRows(e.properties, values, remainingCount, handleRow)
		case e.name == "face" && len(e.properties) == 1 && len(p.indices) >= 3:
			remainingCount, err = p.readPolygonRows(&e.properties[0], remainingCount)
		}
		if err != nil {
			p.fail(err)
		}
	}
	return p.firstError()
}

// readScalarRows reads up to rowCount rows by the fast path, and returns how many remain.
func (p *reader) readScalarRows(properties []propertyInfo, values []float64, rowCount int, handleRow func() error) (remainingCount int, err error) {
	for ; rowCount > 0 && err == nil && p.readScalarRow(properties, values); rowCount-- {
		for i, r := range p.columns.roles {
			p.row[r] = values[i]
		}
		err = handleRow()
	}
	return rowCount, err
}

// readPolygonRows is like readScalarRows, for a batch of faces that have only indices and follow a polygon.
func (p *reader) readPolygonRows(list *propertyInfo, rowCount int) (remainingCount int, err error) {
	const maxRowCount = 128 // bounds the memory of the buffer
	for end := max(rowCount-maxRowCount, 0); rowCount > end; rowCount-- {
		cornerCount := p.readPolygonRow(list, uint32(p.vertexCount), p.polygons.ReserveCorners(&p.polygons.Positions)[:])
		if cornerCount == 0 {
			break
		}
		p.polygons.CommitPolygon(cornerCount)
	}
	return rowCount, p.AddPolygons(&p.polygons)
}

// selectRowHandler returns the function that adds a row of e to the geometry, and warns of
// the data that it ignores.
func (p *reader) selectRowHandler(e element) (handleRow func() error, err error) {
	c, ignoreRow := &p.columns, func() error { return nil }
	warn := func(template, name string) { p.warnings.Add(scan.WrapLine(e.line, fmt.Errorf(template, name))) }
	switch e.name {
	case "vertex":
		if !c.hasRoles(roleX, roleY, roleZ) {
			return nil, errors.New("the vertex element must have the properties x, y and z")
		}
		handleRow, p.VertexColors.Format = p.addVertex, c.colorFormat()
	case "face", "tristrips":
		if !c.hasRoles(roleIndices) {
			return nil, fmt.Errorf("the %s element must have the list property vertex_indices", e.name)
		}
		handleRow = p.addFace
		if e.name == "tristrips" {
			handleRow = p.addStrips
		}
	case "edge":
		if !c.hasRoles(roleVertex1, roleVertex2) && !c.hasRoles(roleIndices) {
			warn("the %s element has no vertex1 and vertex2, and is ignored", e.name)
			return ignoreRow, nil
		}
		handleRow = p.addEdge
	case "camera": // The scanner's position is not part of the model.
		return ignoreRow, nil
	default:
		warn("the %.40q element is not supported, and is ignored", e.name)
		return ignoreRow, nil
	}
	if name := c.findUnsupportedProperty(e.properties); name != "" {
		warn("the %.40q property is not supported, and is ignored", name)
	}
	return handleRow, nil
}

func (p *reader) readRow(properties []propertyInfo) {
	p.startRow()
	for i, r := range p.columns.roles {
		switch property := &properties[i]; {
		case !property.isList():
			p.row[r] = p.readValue(property.valueType)
		case r == roleIndices:
			p.indices = p.readList(property, p.indices[:0])
		case r == roleUVs:
			p.cornerUVs = p.readList(property, p.cornerUVs[:0])
		default:
			for n := p.readListLength(property); n > 0 && p.firstError() == nil; n-- {
				p.readValue(property.valueType)
			}
		}
	}
}

// readList appends the items of a list to items.
func (p *reader) readList(property *propertyInfo, items []float64) []float64 {
	for n := p.readListLength(property); n > 0 && p.firstError() == nil; n-- {
		if len(items) == cap(items) {
			items = p.Allocator.Grow(items, len(items)+1)
		}
		items = append(items, p.readValue(property.valueType))
	}
	return items
}

func (p *reader) readListLength(property *propertyInfo) int {
	length := p.readValue(property.count)
	n, ok := toBoundedInt(length, asset.MaxElements)
	if !ok {
		p.fail(fmt.Errorf("invalid list length %v of property %.40q: must be an integer from 0 to %d", length, property.name, asset.MaxElements-1))
	}
	return n
}

// toBoundedInt returns v if it is an integer from 0 to limit-1.
func toBoundedInt(v float64, limit int) (int, bool) {
	if v >= 0 && v < float64(limit) && v == float64(int(v)) {
		return int(v), true
	}
	return 0, false
}

func (p *reader) addVertex() error {
	if p.columns.attributes&asset.HasNormal != 0 {
		p.PerPosition |= asset.HasNormal
		p.Normals.Append(p.Allocator, mgl32.Vec3{float32(p.row[roleNX]), float32(p.row[roleNY]), float32(p.row[roleNZ])})
	}
	// If faces precede the vertices, their UVs occupy the start of the table, and
	// override those of the vertices.
	if p.columns.attributes&asset.HasUV != 0 && (p.UVs.Len() == 0 || p.PerPosition&asset.HasUV != 0) {
		p.PerPosition |= asset.HasUV
		p.UVs.Append(p.Allocator, mgl32.Vec2{float32(p.row[roleU]), float32(p.row[roleV])})
	}
	if p.columns.attributes&asset.HasColor != 0 {
		p.SetVertexColor(p.Positions.Len(), p.columns.readColor(&p.row))
	}
	return p.Positions.Append(p.Allocator, p.row[roleX], p.row[roleY], p.row[roleZ])
}

func (p *reader) addFace() error { return p.addRowShape(raster.Triangles, p.indices, p.cornerUVs) }

func (p *reader) addEdge() error {
	if p.columns.hasRoles(roleVertex1, roleVertex2) {
		return p.addRowShape(raster.Lines, []float64{p.row[roleVertex1], p.row[roleVertex2]}, nil)
	}
	return p.addRowShape(raster.Lines, p.indices, nil)
}

// addStrips adds triangle strips.
func (p *reader) addStrips() error {
	const endOfStrip = -1
	start := 0
	for i, index := range p.indices {
		if index == endOfStrip {
			start = i + 1
		}
		if i-start < 2 {
			continue
		}
		t := [3]float64(p.indices[i-2:])
		if (i-start)%2 == 1 {
			t[0], t[1] = t[1], t[0]
		}
		if err := p.addRowShape(raster.Triangles, t[:], nil); err != nil {
			return err
		}
	}
	return nil
}

// addRowShape adds a polygon or a polyline, with the color and texture of the current row.
func (p *reader) addRowShape(primitive raster.Primitive, indices, cornerUVs []float64) error {
	key := meshbuild.BatchKey{Primitive: primitive}
	if len(p.textureNames) > 0 {
		key.Material = p.selectTexture()
	}
	c := meshbuild.Corner{Color: uint32(p.ShapeColors.Len())}
	if p.columns.attributes&asset.HasColor != 0 {
		key.Indexed |= asset.HasColor
		p.ShapeColors.AppendConverted(p.Allocator, p.columns.readColor(&p.row), p.columns.colorFormat())
	}
	if len(cornerUVs) > 0 {
		key.Indexed |= asset.HasUV
		if len(cornerUVs) != 2*len(indices) {
			return fmt.Errorf("a face of %d corners has %d texcoord values: expected %d", len(indices), len(cornerUVs), 2*len(indices))
		}
	}
	if len(indices) > cap(p.corners) {
		p.corners = p.Allocator.Grow(p.corners, len(indices))
	}
	p.corners = p.corners[:0]
	for i, index := range indices {
		position, ok := toBoundedInt(index, p.vertexCount)
		if !ok {
			return fmt.Errorf("vertex %s is out of range: the file has %d, indexed from 0", strconv.FormatFloat(index, 'g', 12, 64), p.vertexCount)
		}
		c.Position, c.UV = uint32(position), uint32(p.UVs.Len())
		if len(cornerUVs) > 0 {
			p.UVs.Append(p.Allocator, mgl32.Vec2{float32(cornerUVs[2*i]), float32(cornerUVs[2*i+1])})
		}
		p.corners = append(p.corners, c)
	}
	return p.AddShape(key, p.corners)
}

// selectTexture returns the name of the current row's texture. A negative index means none.
func (p *reader) selectTexture() string {
	textureIndex := p.row[roleTexture]
	if i, ok := toBoundedInt(textureIndex, len(p.textureNames)); ok {
		return p.textureNames[i]
	}
	if textureIndex >= 0 && p.warnings.Accepts("texnumber") {
		p.warnings.AddOnce("texnumber", p.wrapLocation(fmt.Errorf("texnumber %v is out of range, and is ignored: the header declares %d textures", textureIndex, len(p.textureNames))))
	}
	return ""
}

// chooseColorSource handles a file that has both vertex colors and face colors. Vertex colors
// take precedence unless they are uniform: programs fill the table that they do not use
// with one color, most often white.
func (p *reader) chooseColorSource() {
	if p.VertexColors.Len() == 0 || p.ShapeColors.Len() == 0 {
		return
	}
	areShapesUniform := p.ShapeColors.IsUniform()
	if p.VertexColors.IsUniform() && (!areShapesUniform || p.ShapeColors.RGBA(0) != color.RGBA{0xff, 0xff, 0xff, 0xff}) {
		return
	}
	if !areShapesUniform {
		p.warnings.Add(errors.New("face colors are ignored, because the file also has vertex colors"))
	}
	p.DropIndexed(asset.HasColor)
}
