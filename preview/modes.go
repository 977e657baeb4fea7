package preview

import (
	"context"
	"image/color"

	"github.com/raster/raster"
	"github.com/raster/raster/shade"
)

// The shaders of mode Wireframe.
var (
	edgeShader    = raster.Solid(color.RGBA{0x20, 0x28, 0x34, 0xff})
	surfaceShader = raster.Solid(color.RGBA{0xe8, 0xec, 0xf0, 0xff})
)

// applyMode returns a copy of source with the shaders of o.Mode, followed by any objects
// that the mode adds. rig may be nil in a mode that replaces the materials.
func applyMode(ctx context.Context, source []raster.Object, o *Options, worldToEye shade.Mat3, rig *lightRig) ([]raster.Object, error) {
	objects := make([]raster.Object, len(source), o.countObjects(len(source)))
	var selectShader func(*raster.Object) raster.Shader
	switch o.Mode {
	case Lit, Unlit:
		selectShader = rig.relight
		defer rig.clearCaches()
	case FaceColors:
		selectShader = func(*raster.Object) raster.Shader { return faceColors{} }
	case NormalColors:
		shader := shade.Opaque(worldToEye.MulVec(shade.Normal).Add(shade.F(1).Vec3()).Scale(shade.F(0.5)))
		selectShader = func(*raster.Object) raster.Shader { return shader }
	case LineDrawing:
		background, lines := raster.Solid(o.Background), o.selectEdgeShader()
		selectShader = func(object *raster.Object) raster.Shader {
			if object.Mesh.Primitive != raster.Triangles {
				return lines
			}
			return background // The surface hides the edges behind it.
		}
	case Wireframe:
		selectShader = func(object *raster.Object) raster.Shader {
			if object.Mesh.Primitive != raster.Triangles {
				return edgeShader
			}
			objects = append(objects, raster.Object{Mesh: object.Mesh, Model: object.Model, Shader: edgeShader, Wireframe: true})
			return surfaceShader // The surface hides the edges behind it.
		}
	}
	for i := range source {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		shader := selectShader(&source[i])
		objects[i] = source[i]
		objects[i].Shader = shader
		if o.Mode == LineDrawing {
			if !raster.IsOpaque(shader) {
				objects[i].Blend, objects[i].Cutout = raster.BlendSrc, 0
			}
			applyAlphaMask(&objects[i], source[i])
		}
	}
	return objects, nil
}

// readsAlpha reports whether the alpha of a model's materials affects an image in mode m.
func (m Mode) readsAlpha() bool { return m == Lit || m == Unlit || m == LineDrawing }

// countObjects returns the maximum number of objects in the scene of a model with modelCount objects.
func (o *Options) countObjects(modelCount int) int {
	if o.Mode == Wireframe {
		return 2 * modelCount
	}
	return modelCount
}

// faceColors gives each triangle a pseudorandom color, the same on every run.
type faceColors struct{}

func (faceColors) Inputs() raster.Inputs { return raster.InputTriangle }
func (faceColors) Opaque() bool          { return true }

func (faceColors) Shade(f *raster.Fragments) {
	for i := range f.Len {
		hash := uint64(f.Object+1)<<32 | uint64(f.Triangle[i])
		for range 2 {
			hash *= 0x9e3779b97f4a7c15 // 2⁶⁴ divided by the golden ratio
			hash ^= hash >> 32
		}
		for k := range 3 { // The range excludes black and white, which are common backgrounds.
			f.Color[k][i] = (40 + float32(uint8(hash>>(8*k)))) / 320
		}
		f.Color[3][i] = 1
	}
}
