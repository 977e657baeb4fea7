// Package meshbuild builds indexed meshes from the tables of positions, attributes and
// polygons that OBJ, STL, PLY and 3MF files contain.
package meshbuild

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshops"
)

// A Geometry is tables of vertex attributes, and the shapes that index them. A shape is a
// polygon, a polyline or a set of points.
type Geometry struct {
	// Allocator owns all of the geometry's memory.
	Allocator *budget.Allocator

	Positions PositionTable
	Normals   budget.List[mgl32.Vec3]
	// UVs have v pointing up, as in the files.
	UVs budget.List[mgl32.Vec2]
	// VertexColors are parallel to Positions. ShapeColors are indexed by Corner.Color.
	VertexColors, ShapeColors ColorTable
	// PerPosition lists the tables that a corner's position index also indexes.
	PerPosition asset.Attributes
	// Part identifies the named part that subsequent shapes belong to.
	Part uint32

	batches        []*batch
	batchesByKey   map[BatchKey]*batch
	lastBatch      *batch
	primitiveCount int // in all batches
}

// A Corner has an index into each of a geometry's tables.
type Corner struct{ Position, UV, Normal, Color uint32 }

// NoIndex is the index of an attribute that a corner does not have. Like any index that is
// out of range, it selects the attribute's default.
const NoIndex = math.MaxUint32

// A BatchKey is the state that all shapes of one mesh have in common.
type BatchKey struct {
	// Material is a name that the reader chooses.
	Material  string
	Primitive raster.Primitive
	// Indexed lists the attributes that have their own index at each corner.
	Indexed        asset.Attributes
	SmoothingGroup SmoothingGroup
}

// A SmoothingGroup is a set of faces that are smooth where they meet each other. The zero
// value is for faces that the file assigns to no group.
type SmoothingGroup struct {
	// ID is 0 for faces that are shaded flat.
	ID    uint32
	IsSet bool
}

// A batch is the shapes that have one BatchKey.
type batch struct {
	BatchKey
	// These lists have an index for each corner. The last three stay empty for as long as
	// they would equal the first, as they do in many files.
	positions, uvs, normals, colors budget.List[uint32]
	// isSequential means that the corners are all the positions in order, and that the
	// lists above are empty.
	isSequential   bool
	runs           budget.List[shapeRun]
	lastRun        *shapeRun
	partRuns       []partRun
	primitiveCount int
}

// A shapeRun is consecutive shapes that have the same number of corners.
type shapeRun struct{ cornerCount, shapeCount uint32 }

// A partRun is consecutive primitives that belong to one part.
type partRun struct {
	part           uint32
	primitiveCount int
}

// PrimitiveCount returns the number of triangles, lines and points in the shapes so far.
func (g *Geometry) PrimitiveCount() int { return g.primitiveCount }

// IsEmpty reports whether the geometry has no shapes.
func (g *Geometry) IsEmpty() bool { return len(g.batches) == 0 }

// MaterialNames returns the material name of each batch.
func (g *Geometry) MaterialNames() (names []string) {
	for _, b := range g.batches {
		names = append(names, b.Material)
	}
	return names
}

// AddShape appends a shape. One that has too few corners for key.Primitive becomes a line or a point.
func (g *Geometry) AddShape(key BatchKey, corners []Corner) error {
	switch {
	case len(corners) == 0:
		return nil
	case len(corners) == 1:
		key.Primitive = raster.Points
	case len(corners) == 2 && key.Primitive == raster.Triangles:
		key.Primitive = raster.Lines
	}
	b := g.selectBatch(key)
	if err := g.countShapes(b, shapeRun{uint32(len(corners)), 1}, len(corners)-meshops.CountCorners(key.Primitive)+1); err != nil {
		return err
	}
	for i := range corners {
		c := &corners[i]
		if key.Indexed&asset.HasUV != 0 {
			b.appendIndex(g.Allocator, &b.uvs, c.UV, c.Position)
		}
		if key.Indexed&asset.HasNormal != 0 {
			b.appendIndex(g.Allocator, &b.normals, c.Normal, c.Position)
		}
		if key.Indexed&asset.HasColor != 0 {
			b.appendIndex(g.Allocator, &b.colors, c.Color, c.Position)
		}
		*b.positions.AppendZero(g.Allocator) = c.Position
	}
	return nil
}

// countShapes records shapes of b in its runs.
func (g *Geometry) countShapes(b *batch, run shapeRun, primitiveCount int) error {
	if b.lastRun == nil || b.lastRun.cornerCount != run.cornerCount {
		b.lastRun = b.runs.AppendZero(g.Allocator)
		b.lastRun.cornerCount = run.cornerCount
	}
	b.lastRun.shapeCount += run.shapeCount
	g.countPrimitives(b, primitiveCount)
	if g.primitiveCount > asset.MaxElements {
		return asset.ErrTooManyElements
	}
	return nil
}

func (g *Geometry) countPrimitives(b *batch, count int) {
	if len(b.partRuns) == 0 || b.partRuns[len(b.partRuns)-1].part != g.Part {
		b.partRuns = g.Allocator.Append(b.partRuns, partRun{part: g.Part})
	}
	b.partRuns[len(b.partRuns)-1].primitiveCount += count
	b.primitiveCount += count
	g.primitiveCount += count
}

// AddSequential makes primitives of all the positions, in their order.
func (g *Geometry) AddSequential(primitive raster.Primitive) {
	if g.Positions.Len() > 0 {
		b := g.selectBatch(BatchKey{Primitive: primitive})
		b.isSequential = true
		g.countPrimitives(b, g.Positions.Len()/meshops.CountCorners(primitive))
	}
}

// SetVertexColor sets the color of a position.
func (g *Geometry) SetVertexColor(index int, color Color) {
	g.VertexColors.Set(g.Allocator, index, color)
	g.PerPosition |= asset.HasColor
}

// DropIndexed makes all shapes ignore their own indices for some attributes.
func (g *Geometry) DropIndexed(attributes asset.Attributes) {
	for _, b := range g.batches {
		b.Indexed &^= attributes
		if attributes&asset.HasColor != 0 {
			b.colors.Free(g.Allocator)
		}
	}
}

// selectBatch returns the batch for a key, which it creates if necessary.
func (g *Geometry) selectBatch(key BatchKey) *batch {
	if g.lastBatch != nil && g.lastBatch.BatchKey == key {
		return g.lastBatch
	}
	g.lastBatch = g.batchesByKey[key]
	if g.lastBatch == nil {
		const overheadBytes = 256 // its table entries, and those of its lists' blocks
		g.Allocator.Reserve(budget.SizeOf[batch](1) + overheadBytes + int64(len(key.Material)))
		if g.batchesByKey == nil {
			g.batchesByKey = map[BatchKey]*batch{}
		}
		g.lastBatch = &batch{BatchKey: key}
		g.batchesByKey[key] = g.lastBatch
		g.batches = append(g.batches, g.lastBatch)
	}
	return g.lastBatch
}

// appendIndex appends the next corner's index to one of b's attribute lists.
func (b *batch) appendIndex(allocator *budget.Allocator, list *budget.List[uint32], index, positionIndex uint32) {
	if list.Len() > 0 || index != positionIndex {
		b.materializeIndices(allocator, list)
		list.Append(allocator, index)
	}
}

// materializeIndices fills an empty attribute list with the position indices that it has equaled so far.
func (b *batch) materializeIndices(allocator *budget.Allocator, list *budget.List[uint32]) {
	for list.Len() < b.positions.Len() {
		list.AppendSlice(allocator, b.positions.Span(list.Len(), b.positions.Len()))
	}
}

// hasOnlyPositionIndices reports whether a corner's position index determines all its attributes.
func (b *batch) hasOnlyPositionIndices() bool {
	return b.uvs.Len() == 0 && b.normals.Len() == 0 && b.colors.Len() == 0
}

// selectColorTable returns the table that the corners of b index.
func (g *Geometry) selectColorTable(b *batch) *ColorTable {
	if b.Indexed&asset.HasColor != 0 {
		return &g.ShapeColors
	}
	return &g.VertexColors
}

// getCorner returns a corner of b.
func (g *Geometry) getCorner(b *batch, index int) Corner {
	position := uint32(index)
	if !b.isSequential {
		position = *b.positions.At(index)
	}
	present := b.Indexed | g.PerPosition
	c := Corner{position, NoIndex, NoIndex, NoIndex}
	if present&asset.HasUV != 0 {
		c.UV = getAttributeIndex(&b.uvs, index, position)
	}
	if present&asset.HasNormal != 0 {
		c.Normal = getAttributeIndex(&b.normals, index, position)
	}
	if present&asset.HasColor != 0 {
		c.Color = getAttributeIndex(&b.colors, index, position)
	}
	return c
}

// getAttributeIndex returns a corner's entry of an attribute list, which is position if the list is empty.
func getAttributeIndex(list *budget.List[uint32], corner int, position uint32) uint32 {
	if list.Len() == 0 {
		return position
	}
	return *list.At(corner)
}
