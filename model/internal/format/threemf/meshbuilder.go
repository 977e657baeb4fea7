package threemf

import (
	"image/color"
	"strconv"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/coincident"
	"github.com/raster/raster/model/internal/meshbuild"
)

// A mesh is triangles, grouped by style in order of first use.
type mesh struct {
	surfaces []*surface
	origin   mgl64.Vec3 // which has been subtracted from the positions
}

// A surface is the triangles of a mesh that have one style.
type surface struct {
	style
	submesh       asset.Submesh // without a Material
	blendedLayers []asset.Layer

	// These are used only while the mesh is being built.
	key  meshbuild.BatchKey
	tags budget.List[coincident.Tag] // Shell is a vertex of the triangle
}

// barycentricUVs are the texture coordinates of the corners of a triangle that has layers, with v up.
var barycentricUVs = [3]mgl32.Vec2{{0, 1}, {1, 1}, {0, 0}}

// A meshBuilder builds a mesh from positions and faces.
type meshBuilder struct {
	*document
	geometry meshbuild.Geometry
	// err is the first error. The builder then accepts further calls, but builds nothing.
	err error

	surfaces        []*surface
	surfacesByStyle map[style]*surface
	lastSurface     *surface

	// shells is nil if all triangles have the same color, so that their order does not matter.
	shells *shellForest
}

// newMeshBuilder returns an empty builder. hasColors reports whether the triangles may differ in color.
func newMeshBuilder(d *document, hasColors bool) *meshBuilder {
	b := &meshBuilder{document: d, surfacesByStyle: map[style]*surface{}}
	b.geometry.Allocator = d.Budget.NewAllocator()
	b.geometry.ShapeColors.Format = meshbuild.ColorFormat{RGB: meshbuild.Uint8Channel, Alpha: meshbuild.Uint8Channel}
	if hasColors {
		b.shells = &shellForest{}
	}
	return b
}

// addVertex adds a vertex and returns its index.
func (b *meshBuilder) addVertex(x, y, z float64) uint32 {
	b.recordError(b.geometry.Positions.Append(b.geometry.Allocator, x, y, z))
	if b.shells != nil {
		b.shells.addVertex(b.geometry.Allocator)
	}
	return uint32(b.geometry.Positions.Len() - 1)
}

func (b *meshBuilder) recordError(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *meshBuilder) addFace(vertices [3]uint32, f *face) {
	if b.err != nil {
		return
	}
	g, previous := &b.geometry, b.lastSurface
	s := b.selectSurface(&f.style)
	if b.shells != nil {
		b.shells.mergeShells(vertices)
		s.tags.Append(g.Allocator, coincident.Tag{Order: uint32(g.PrimitiveCount()), Shell: vertices[0]})
	}
	if s == previous && s.key.Indexed == 0 {
		b.recordError(g.AddSimilarTriangle(vertices[:]))
		return
	}
	if f.layers != nil {
		b.appendLayerCorners(s, f)
		f.uvs = barycentricUVs
	}
	var corners [3]meshbuild.Corner
	for i := range corners {
		corners[i].Position = vertices[i]
		if f.hasVertexColors {
			corners[i].Color = b.addColor(f.colors[i])
		}
		if s.key.Indexed&asset.HasUV != 0 {
			corners[i].UV = uint32(g.UVs.Len())
			g.UVs.Append(g.Allocator, f.uvs[i])
		}
	}
	b.recordError(g.AddShape(s.key, corners[:]))
}

// appendLayerCorners appends the values of each layer at the corners of f.
func (b *meshBuilder) appendLayerCorners(s *surface, f *face) {
	layers, firstIndex := f.layers.getBlendedLayers()
	for i, layer := range layers {
		blended := &s.blendedLayers[i]
		for _, index := range f.layers.getLayerIndices(firstIndex+i, f.properties) {
			if blended.Texture == nil {
				blended.Colors = b.Retained.Append(blended.Colors, layer.group.colors.Lookup(index))
				continue
			}
			uv := layer.group.uvs.Lookup(index)
			if !exact.IsFinite(uv[0], uv[1]) {
				uv = mgl32.Vec2{}
			}
			blended.UVs = b.Retained.Append(blended.UVs, mgl32.Vec2{uv[0], 1 - uv[1]})
		}
	}
}

// addColor returns the index of a color in the geometry, which is usually the last one.
func (b *meshBuilder) addColor(c color.NRGBA) uint32 {
	value, table := meshbuild.Color{float32(c.R), float32(c.G), float32(c.B), float32(c.A)}, &b.geometry.ShapeColors
	if table.Len() == 0 || *table.At(table.Len() - 1) != value {
		table.Set(b.geometry.Allocator, table.Len(), value)
	}
	return uint32(table.Len() - 1)
}

// selectSurface returns the surface for a style, which it creates if necessary.
func (b *meshBuilder) selectSurface(faceStyle *style) *surface {
	if b.lastSurface == nil || b.lastSurface.style != *faceStyle {
		b.lastSurface = b.surfacesByStyle[*faceStyle]
		if b.lastSurface == nil {
			b.lastSurface = b.addSurface(*faceStyle)
		}
	}
	return b.lastSurface
}

func (b *meshBuilder) addSurface(faceStyle style) *surface {
	b.Scratch.Reserve(recordBytes)
	s := &surface{style: faceStyle, key: meshbuild.BatchKey{Material: strconv.Itoa(len(b.surfaces)), Primitive: raster.Triangles}}
	if s.hasVertexColors {
		s.key.Indexed |= asset.HasColor
	}
	if s.texture != nil || s.layers != nil {
		s.key.Indexed |= asset.HasUV
	}
	if s.layers != nil {
		layers, _ := s.layers.getBlendedLayers()
		s.blendedLayers = b.Retained.Make[asset.Layer](len(layers))
		for i, layer := range layers {
			s.blendedLayers[i].Multiplies = layer.multiplies
			if t := layer.group.texture; t != nil {
				s.blendedLayers[i].Texture, s.blendedLayers[i].HasBorder = &t.Texture, t.hasBorder
			}
		}
	}
	b.surfaces, b.surfacesByStyle[faceStyle] = append(b.surfaces, s), s
	return s
}

// buildMesh returns the mesh, and releases the builder's memory.
func (b *meshBuilder) buildMesh() (*mesh, error) {
	if b.err != nil {
		return nil, b.err
	}
	tags := make([][]coincident.Tag, len(b.surfaces))
	for i, s := range b.surfaces {
		if isUniform := len(b.surfaces) == 1 && s.key.Indexed == 0; b.shells != nil && !isUniform {
			tags[i] = b.Scratch.Make[coincident.Tag](s.tags.Len())
			for j := range tags[i] {
				b.Budget.CheckContextAt(j)
				tag := s.tags.At(j)
				tags[i][j] = coincident.Tag{Order: tag.Order, Shell: b.shells.findRoot(tag.Shell)}
			}
		}
		s.tags = budget.List[coincident.Tag]{}
	}
	built, origin, err := b.geometry.BuildSurfaces(b.Retained, nil)
	if err != nil {
		return nil, err
	}
	for i, s := range b.surfaces {
		s.submesh = built[i].Submesh
		if tags[i] != nil {
			b.tags[s.submesh.Mesh] = tags[i]
		}
	}
	return &mesh{b.surfaces, origin}, nil
}

// A shellForest is a union-find forest of the vertices that triangles connect.
type shellForest struct{ parents budget.List[uint32] }

func (f *shellForest) addVertex(allocator *budget.Allocator) {
	f.parents.Append(allocator, uint32(f.parents.Len()))
}

// findRoot returns the vertex that identifies the shell of a vertex, with path halving.
func (f *shellForest) findRoot(vertex uint32) uint32 {
	for {
		parent := f.parents.At(int(vertex))
		if *parent == vertex {
			return vertex
		}
		*parent = *f.parents.At(int(*parent))
		vertex = *parent
	}
}

func (f *shellForest) mergeShells(vertices [3]uint32) {
	a, b, c := f.findRoot(vertices[0]), f.findRoot(vertices[1]), f.findRoot(vertices[2])
	root := min(a, b, c)
	*f.parents.At(int(a)), *f.parents.At(int(b)), *f.parents.At(int(c)) = root, root, root
}
