// Package depthpass draws the depth-only passes of a preview, with an alpha test.
//
// Its functions take objects whose shaders need only compute alpha and discards. An
// object that is known to be opaque has the shader [Opaque].
package depthpass

import (
	"context"
	"image"
	"image/color"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/sealed"
)

// Opaque is the shader of the objects that need no alpha test.
var Opaque = raster.Solid(color.Black)

// IsBlended reports whether o may have fragments with an alpha between 0 and 1.
func IsBlended(o *raster.Object) bool { return o.Shader != Opaque && o.Cutout == 0 }

// FindMesh returns the Mesh of o, or the one within its PreparedMesh, which must not be modified.
func FindMesh(o *raster.Object) *raster.Mesh {
	if o.Prepared != nil {
		return sealed.ValueOf(o.Prepared)
	}
	return o.Mesh
}

// SelectOccluders returns a copy of objects that draws only the triangles, and only where
// their alpha is at least minAlpha. Each object keeps its index, which a shader may read.
func SelectOccluders(ctx context.Context, objects []raster.Object, minAlpha float32) ([]raster.Object, error) {
	occluders := make([]raster.Object, len(objects))
	for i := range objects {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if mesh := FindMesh(&objects[i]); mesh == nil || mesh.Primitive != raster.Triangles {
			occluders[i].Shader = Opaque
			continue
		}
		occluders[i] = objects[i]
		if IsBlended(&occluders[i]) {
			occluders[i].Cutout = minAlpha
		}
	}
	return occluders, nil
}

// A Renderer draws depth passes, and reuses its buffers for each. The zero value is ready to use.
type Renderer struct {
	buffer raster.DepthBuffer
	depths []float32
}

// DrawDepths returns the depths of scene within bounds, in row-major order. They are valid
// until the next call.
func (r *Renderer) DrawDepths(ctx context.Context, scene *raster.Scene, bounds image.Rectangle) ([]float32, error) {
	store := sealed.ValueOf(&r.buffer)
	store.Samples = 1
	store.Reset(bounds)
	if _, err := r.buffer.Draw(ctx, scene); err != nil {
		return nil, err
	}
	r.depths = ResizeBuffer(r.depths, bounds.Dx()*bounds.Dy())
	return r.depths, r.buffer.Read(&raster.Plane{Pix: r.depths, Stride: bounds.Dx(), Rect: bounds})
}

// ResizeBuffer returns count elements with undefined values, in the memory of buffer if that suffices.
// Unlike slices.Grow, it allocates no more than count, and copies nothing.
func ResizeBuffer[T any](buffer []T, count int) []T {
	if cap(buffer) < count {
		return make([]T, count)
	}
	return buffer[:count]
}

// DrawDepths is [Renderer.DrawDepths] with new buffers.
func DrawDepths(ctx context.Context, scene *raster.Scene, bounds image.Rectangle) ([]float32, error) {
	return new(Renderer).DrawDepths(ctx, scene, bounds)
}

// WithoutMipmaps returns a shader that runs s with zero UV derivatives, so that it samples
// only the base level of its textures. In a mipmap, thin features such as the wires of a
// fence average to an alpha below any cutoff. A draw cannot validate s within it.
func WithoutMipmaps(s raster.Shader) raster.Shader { return baseLevelShader{s} }

type baseLevelShader struct{ shader raster.Shader }

func (s baseLevelShader) Inputs() raster.Inputs { return s.shader.Inputs() }

func (s baseLevelShader) Shade(f *raster.Fragments) {
	for _, derivatives := range f.UVSlope {
		clear(derivatives[0])
		clear(derivatives[1])
	}
	s.shader.Shade(f)
}
