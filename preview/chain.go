package preview

import (
	"context"
	"image"
	"sync/atomic"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/shade"
)

// A colorFilter maps a premultiplied color to another with the same alpha.
type colorFilter struct {
	apply func(shade.Vec4) shade.Vec4
	// shader filters the vertex color, and opaqueShader filters one whose alpha is 1. Materials
	// share these programs, because a model may have thousands, and each costs time and memory.
	shader, opaqueShader raster.Shader
}

func newColorFilter(apply func(shade.Vec4) shade.Vec4) *colorFilter {
	return &colorFilter{apply, shade.Shader(apply(shade.VertexColor)), shade.Shader(apply(shade.VertexColor.RGB().Vec4(shade.F(1))))}
}

// A chain is a shader that runs source, and passes the result to filter as its vertex color.
type chain struct {
	source raster.Shader
	filter *colorFilter
	// isOpaque is the latest result of Opaque. Each draw calls that, because Texture.Update may change it.
	isOpaque atomic.Bool
}

func newChain(source raster.Shader, filter *colorFilter) *chain {
	c := &chain{source: source, filter: filter}
	c.isOpaque.Store(raster.IsOpaque(source))
	return c
}

func (c *chain) Inputs() raster.Inputs { return c.source.Inputs() | c.filter.shader.Inputs() }

func (c *chain) Opaque() bool {
	isOpaque := raster.IsOpaque(c.source)
	c.isOpaque.Store(isOpaque)
	return isOpaque
}

func (c *chain) Shade(f *raster.Fragments) {
	c.source.Shade(f)
	if c.isOpaque.Load() {
		c.filter.opaqueShader.Shade(f)
	} else {
		c.filter.shader.Shade(f)
	}
}

// validateChains validates objects, with the source shaders of their chains. A draw cannot
// inspect a chain, and would panic on an invalid source.
func validateChains(ctx context.Context, objects []raster.Object) error {
	unchained := make([]raster.Object, len(objects))
	for i, object := range objects {
		if err := ctx.Err(); err != nil {
			return err
		}
		if c, ok := object.Shader.(*chain); ok {
			object.Shader = c.source
		}
		object.Mesh = truncateValidMesh(object.Mesh)
		unchained[i] = object
	}
	return validateObjects(ctx, unchained)
}

// validateObjects returns the error that a draw would return before it changes any pixel.
func validateObjects(ctx context.Context, objects []raster.Object) error {
	_, err := raster.Draw(ctx, &image.RGBA{}, &raster.Scene{Objects: objects})
	return err
}

// truncateValidMesh returns a mesh of one primitive with the vertices of m if m is valid, and
// otherwise m. A draw reports the same errors for the result, in less time.
func truncateValidMesh(m *raster.Mesh) *raster.Mesh {
	const minPrimitives = 64 // Fewer cost less than the copy.
	if m == nil || m.Primitive > raster.Points || m.Len() < minPrimitives {
		return m
	}
	converted := convertMesh(m)
	cornerCount := converted.Primitive.CornerCount()
	if converted.CornerCount()%cornerCount != 0 || mesh.CheckIndices(m.Indices, 0, len(m.Vertices)) != nil {
		return m
	}
	return &raster.Mesh{Vertices: m.Vertices, Indices: make([]uint32, cornerCount), Primitive: m.Primitive}
}
