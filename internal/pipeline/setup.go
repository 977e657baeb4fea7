package pipeline

import (
	"fmt"
	"image"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/internal/shading"
	"github.com/raster/raster/internal/surface"
	"github.com/raster/raster/internal/tile"
)

// maxPrimitives is the limit for a scene. It keeps a layout.Ref within 32 bits.
const maxPrimitives = 1 << 30

// objectCancellationInterval is the number of objects between two checks for cancellation.
const objectCancellationInterval = 256

// Configure fits the view to the target. workerLimit is as in raster.Scene.Workers.
func (j *Job[S]) Configure(pattern *layout.Pattern, supersample bool, workerLimit, objectCount int) {
	s := &j.Scene
	target, view := &s.Target, &s.Geometry.View
	clip := target.Bounds.Intersect(view.Viewport)
	if target.Depths == nil && !target.HasPicks() {
		target.Bounds = clip // Pixels outside it are then not even read.
	}
	target.DepthOrigin = view.DepthOrigin
	j.shaders.SetDepthOnly(target.DepthOnly())
	view.CenterGuardBand(clip, target.Bounds.Min)
	s.Clip = image.Rectangle{}
	if !clip.Empty() {
		s.Clip = clip.Sub(target.Bounds.Min)
	}
	s.Pattern, s.Supersample, j.workerLimit = pattern, supersample, workerLimit
	s.Geometry.Objects = slices.Grow(s.Geometry.Objects, objectCount)
}

// An Object is a raster.Object that has been validated, except for its shader and the
// range of its indices.
type Object struct {
	Index    int // in the caller's scene
	Mesh     mesh.Mesh
	Clusters *geometry.Clusters // optional
	Model    *mgl32.Mat4
	Clip     *image.Rectangle // optional
	// HasOpaqueVertices says that every vertex is known to have an alpha of 255.
	HasOpaqueVertices         bool
	CullSign                  int8 // as in geometry.Object
	Blend                     tile.Blend
	Wireframe, Conservative   bool
	NoDepthTest, NoDepthWrite bool
	Width, DepthBias, Cutout  float32
}

// AddObject binds shader, and appends o to the scene unless its mesh is empty.
func (j *Job[S]) AddObject(o *Object, shader S) error {
	if o.Index%objectCancellationInterval == 0 {
		if err := j.checkCancellation(); err != nil {
			return err
		}
	}
	shaderIndex, err := j.shaders.AddShader(shader)
	primitiveCount := o.Mesh.PrimitiveCount()
	if err != nil || primitiveCount == 0 {
		return err
	}
	entry := &j.shaders.Entries[shaderIndex]
	if err := entry.CheckVertexCount(len(o.Mesh.Vertices)); err != nil {
		return err
	}
	scene := &j.Scene.Geometry
	if primitiveCount > maxPrimitives-scene.PrimitiveCount() {
		return fmt.Errorf("primitive count %d exceeds the limit of %d per scene", int64(primitiveCount)+int64(scene.PrimitiveCount()), maxPrimitives)
	}
	g := scene.AddObject(primitiveCount)
	g.Model, g.Wireframe, g.Width, g.DepthBias = *o.Model, o.Wireframe, o.Width, o.DepthBias
	g.Conservative, g.CullSign, g.Clip = o.Conservative, o.CullSign, j.computeClip(o.Clip)
	scene.SetMesh(g, &o.Mesh)
	if !o.Wireframe && !o.Conservative { // Both cover pixels outside the bounds of a cluster.
		g.Clusters = o.Clusters
	}

	state := tile.DrawState{
		Material: entry.Material, ObjectIndex: int32(o.Index), ShaderIndex: shaderIndex,
		Cutout: o.Cutout, Blend: o.Blend, NoDepthTest: o.NoDepthTest, NoDepthWrite: o.NoDepthWrite,
	}
	if o.HasOpaqueVertices && state.Opacity == shading.OpaqueIfVertexColors {
		state.Opacity = shading.Opaque
	}
	if state.MayDiscard && o.Cutout == 0 && j.Scene.Target.DepthOnly() {
		// Every fragment that is not discarded writes depth, whatever its alpha. That is
		// an alpha test of an opaque color.
		state.Cutout = 0.5
		state.ShaderIndex = j.shaders.AddEntry(program.Entry[S]{Shader: shader, Binding: entry.Binding, IgnoresColor: true})
	}
	j.Scene.SetDrawState(state)
	return nil
}

// computeClip returns the pixels that an object may modify, relative to the target's origin.
func (j *Job[S]) computeClip(objectClip *image.Rectangle) layout.Rect {
	clip, origin := j.Scene.Clip, j.Scene.Target.Bounds.Min
	if objectClip != nil {
		clip = clip.Add(origin).Intersect(*objectClip)
		if clip.Empty() {
			return layout.Rect{}
		}
		clip = clip.Sub(origin)
	}
	return layout.MakeRect(clip)
}

// HasVertexColors reports whether any of vertices has a nonzero color. Instances of a
// mesh share one scan. After cancellation the result is arbitrary.
func (j *Job[S]) HasVertexColors(vertices []mesh.Vertex) bool {
	if len(vertices) == 0 || vertices[0].HasColor() {
		return len(vertices) > 0
	}
	key := vertexRange{&vertices[0], len(vertices)}
	hasColors, ok := j.colorScans[key]
	if ok {
		return hasColors
	}
	for chunk := range slices.Chunk(vertices, cancellationInterval) {
		if hasColors = j.Scene.Cancellation.IsCanceled() || mesh.HasColors(chunk); hasColors {
			break
		}
	}
	j.colorScans[key] = hasColors
	return hasColors
}

// FillStride is the number of words in a vertex of AddFillTriangles: a position and a color.
const FillStride = 4

// AddFillTriangles appends an object of count triangles with a bound shader. It returns
// their vertices for the caller to fill in.
func (j *Job[S]) AddFillTriangles(count int, shader program.Entry[S]) []float32 {
	j.fillVertices = slices.Grow(j.fillVertices[:0], 3*FillStride*count)[:3*FillStride*count]
	g := j.Scene.Geometry.AddObject(count)
	g.Vertices, g.Stride, g.Clip = j.fillVertices, FillStride, j.computeClip(nil)
	j.Scene.SetDrawState(tile.DrawState{Material: shader.Material, ShaderIndex: j.shaders.AddEntry(shader)})
	return j.fillVertices
}

// AddOutput makes the draw write the channels of shader to planes. The zero S means each
// object's own shader. isProgram says that shader is of package shade or pbr. All objects must
// have been added.
func (j *Job[S]) AddOutput(planes []surface.Plane, shader S, isProgram bool) error {
	objects := j.Scene.Geometry.Objects
	output := tile.Output{Planes: planes, DrawStates: make([]tile.DrawState, len(objects))}
	var (
		zero        S
		shaderIndex int32
		err         error
	)
	if shader != zero {
		if shaderIndex, err = j.shaders.AddShader(shader); err != nil {
			return err
		}
	}
	for i := range objects {
		if i%objectCancellationInterval == 0 && j.Scene.Cancellation.IsCanceled() {
			return j.Scene.Cancellation.Err()
		}
		state := &output.DrawStates[i]
		*state = *j.Scene.DrawState(i)
		if shader == zero {
			continue
		}
		entry := &j.shaders.Entries[shaderIndex]
		state.Material, state.ShaderIndex = entry.Material, shaderIndex
		if isProgram {
			state.UnusedChannelCount = uint8(len(layout.ColorRows{}) - len(planes))
		}
		if err := entry.CheckVertexCount(objects[i].VertexCount()); err != nil {
			return fmt.Errorf("object %d: %w", state.ObjectIndex, err)
		}
	}
	j.Scene.Outputs = append(j.Scene.Outputs, output)
	return nil
}
