package raster

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"unsafe"

	"github.com/raster/raster/internal/pipeline"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/internal/surface"
	"github.com/raster/raster/internal/tile"
)

// This file converts the arguments of Draw and Fill to a job of package pipeline.

type job = pipeline.Job[Shader]

var jobPool = pipeline.NewPool(new(shaderDispatcher), newShaderRunner)

func (r rasterizer) newJob(ctx context.Context) *job { return jobPool.NewJob(ctx, r.scanlineThreshold) }

var errNilScene = errors.New("raster: scene is nil")

// drawScene draws scene into the target that setTarget describes.
func (r rasterizer) drawScene(ctx context.Context, scene *Scene, setTarget func(*surface.Target) error, outputs ...Output) (Stats, error) {
	switch {
	case scene == nil:
		return Stats{}, errNilScene
	case ctx == nil:
		return Stats{}, errors.New("raster: ctx is nil")
	case scene.Workers < 0:
		return Stats{}, fmt.Errorf("raster: invalid Scene.Workers %d: must be >= 0", scene.Workers)
	}
	j := r.newJob(ctx)
	defer j.Release()
	target := &j.Scene.Target
	if err := setTarget(target); err != nil {
		return Stats{}, err
	}
	if err := scene.setView(&j.Scene.Geometry.View, target.Bounds); err != nil {
		return Stats{}, err
	}
	j.Configure(samplePattern(target.Samples), scene.Supersample, scene.Workers, len(scene.Objects))
	for i := range scene.Objects {
		if err := addObject(j, &scene.Objects[i], i); err != nil {
			return Stats{}, wrapSetupError(j, "object", i, err)
		}
	}
	for i, o := range outputs {
		if err := j.AddOutput(o.appendPlanes(nil), o.Shader, program.SourceOf(o.Shader) != nil); err != nil {
			return Stats{}, wrapSetupError(j, "output", i, err)
		}
	}
	stats, err := j.Run()
	return Stats(stats), err
}

// wrapSetupError names the object or output that caused err. A cancellation is returned
// unwrapped.
func wrapSetupError(j *job, kind string, index int, err error) error {
	if cause := j.Scene.Cancellation.Err(); cause != nil {
		return cause
	}
	return fmt.Errorf("raster: %s %d: %w", kind, index, err)
}

func addObject(j *job, o *Object, index int) error {
	if err := o.validate(); err != nil {
		return err
	}
	object := pipeline.Object{
		Index: index, Model: &o.Model, Clip: o.Clip,
		CullSign: [...]int8{CullBack: 1, CullFront: -1}[o.Cull], Blend: tile.Blend(o.Blend),
		Wireframe: o.Wireframe, Conservative: o.Conservative, NoDepthTest: o.NoDepthTest, NoDepthWrite: o.NoDepthWrite,
		Width: o.Width, DepthBias: o.DepthBias, Cutout: o.Cutout,
	}
	if m := o.effectiveMesh(); m != nil {
		object.Mesh = m.toInternal()
	}
	if p := o.Prepared; p != nil {
		object.Clusters, object.HasOpaqueVertices = p.clusters, p.hasOpaqueVertices
	}
	return j.AddObject(&object, resolveShader(j, o))
}

// defaultPhong shades a mesh that has no Shader and no vertex colors.
var defaultPhong = &Phong{}

// resolveShader returns o.Shader, or its default.
func resolveShader(j *job, o *Object) Shader {
	switch {
	case o.Shader != nil:
		return o.Shader
	case o.Blend == BlendSrc: // A mesh with no colors erases.
	case j.Scene.Target.DepthOnly() && o.Cutout == 0: // Colors have no effect.
	case o.Prepared != nil && !o.Prepared.hasVertexColors,
		o.Mesh != nil && !j.HasVertexColors(o.Mesh.toInternal().Vertices):
		return defaultPhong
	}
	return VertexColors
}

// fillTiles is Fill through the tile pipeline. It copies what it needs of triangles, so
// that they can stay on the caller's stack.
func (r rasterizer) fillTiles(target *surface.Target, triangles []Triangle) error {
	if len(triangles) > maxVertices/3 {
		return fmt.Errorf("raster: triangle count %d exceeds the limit of %d", len(triangles), maxVertices/3)
	}
	j := r.newJob(context.Background())
	defer j.Release()
	j.Scene.Target = *target
	j.Scene.Geometry.View.SetPixels(target.Bounds)
	j.Configure(samplePattern(target.Samples), false, 0, 1)
	if len(triangles) == 0 {
		return nil
	}
	vertices := j.AddFillTriangles(len(triangles), program.Entry[Shader]{Shader: vertexColors{}, Binding: vertexColorsBinding})
	for i := range triangles {
		for k := range triangles[i] {
			v, words := &triangles[i][k], (*[pipeline.FillStride]float32)(vertices[(3*i+k)*pipeline.FillStride:])
			words[0], words[1], words[2] = v.Position[0], v.Position[1], v.Position[2]
			*(*color.RGBA)(unsafe.Pointer(&words[3])) = v.Color
		}
	}
	_, err := j.Run()
	return err
}
