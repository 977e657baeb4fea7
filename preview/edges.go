package preview

import (
	"context"
	"image/color"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/edges"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/normals"
	"github.com/raster/raster/preview/internal/framing"
)

// lightEdgeShader replaces edgeShader in a line drawing on a dark background.
var lightEdgeShader = raster.Solid(color.RGBA{0xe8, 0xec, 0xf0, 0xff})

// edgeSets holds the edges of each mesh of a pose.
type edgeSets map[*raster.Mesh]*edges.Set

func (o *Options) hasEdges() bool { return o.Edges || o.Mode == LineDrawing }

// hasEdges reports whether the object at index is drawn with edges. The outline of a surface
// whose alpha comes from a texture is not that of its mesh, so its lines need its alpha test.
func (p *preparedModel) hasEdges(index int) bool {
	object := &p.alphaObjects[index]
	return object.Mesh.Primitive == raster.Triangles && !p.geometry.IsExcluded(index) &&
		(canShadeLines(object.Shader) || object.Shader.Inputs()&raster.InputUV == 0)
}

// extractEdges sets p.edges. It reuses those of previous for the meshes that have not changed.
func (p *preparedModel) extractEdges(ctx context.Context, previous *preparedModel) error {
	if err := validateObjects(ctx, p.alphaObjects); err != nil {
		return err
	}
	p.edges = edgeSets{}
	for i := range p.alphaObjects {
		m := p.alphaObjects[i].Mesh
		if p.edges[m] != nil || !p.hasEdges(i) {
			continue
		}
		if previous != nil && previous.edges[m] != nil {
			p.edges[m] = previous.edges[m]
			continue
		}
		if err := mesh.CheckIndices(m.Indices, 0, len(m.Vertices)); err != nil {
			continue // The draw reports it.
		}
		set, err := edges.Extract(ctx, convertMesh(m), edges.Options{Crease: normals.DefaultCrease, KeepsSmooth: true})
		if err != nil {
			return err
		}
		p.edges[m] = set
	}
	return nil
}

func convertMesh(m *raster.Mesh) *mesh.Mesh {
	return mesh.WrapSlices(m.Vertices, m.Indices, m.Primitive)
}

// appendEdges returns objects, followed by the lines of the edges of pose in v. It does not
// modify the array of objects.
func (s *Stage) appendEdges(ctx context.Context, objects []raster.Object, pose *preparedModel, v framing.View) ([]raster.Object, error) {
	const pixelsPerWidth, minWidth = 320, 1.25
	shader, width := s.options.selectEdgeShader(), max(minWidth, float32(min(v.Size.X, v.Size.Y))/pixelsPerWidth)
	objects = slices.Grow(slices.Clip(objects), 2*len(pose.alphaObjects))
	for i := range pose.alphaObjects {
		object := &pose.alphaObjects[i]
		set := pose.edges[object.Mesh]
		if set == nil || !pose.hasEdges(i) {
			continue
		}
		line := raster.Object{Model: object.Model, Shader: shader, Width: width, Clip: objects[i].Clip}
		if canShadeLines(object.Shader) {
			applyAlphaMask(&line, *object)
		}
		appendLines := func(indices []uint32, bias float32) {
			if len(indices) > 0 {
				line.Mesh = &raster.Mesh{Vertices: object.Mesh.Vertices, Indices: indices, Primitive: raster.Lines}
				line.DepthBias = v.ComputeDepthBias(bias * line.Width)
				objects = append(objects, line)
			}
		}
		eye, hasEye := locateEye(object, v)
		switch {
		case !hasEye || object.Cull == raster.CullNone:
			appendLines(set.Features, featureBias)
		case object.Cull == raster.CullBack:
			appendLines(set.CullFeatures(ctx, convertMesh(object.Mesh), eye), featureBias)
		default:
			appendLines(set.CullFeatures(ctx, convertMesh(object.Mesh), eye.Mul(-1)), featureBias)
		}
		if hasEye {
			appendLines(set.FindSilhouette(ctx, convertMesh(object.Mesh).Vertices, eye), silhouetteBias)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// Lines are moved toward the eye by these multiples of their width, so that the adjacent faces do
// not hide part of them. Those of a silhouette are nearly parallel to the view. A larger bias
// would show a crease through a thin wall.
const featureBias, silhouetteBias = 0.5, 6

// selectEdgeShader returns the shader of the lines.
func (o *Options) selectEdgeShader() raster.Shader {
	_, _, _, alpha := o.Background.RGBA()
	if o.Mode == LineDrawing && alpha > 0x8000 && color.GrayModel.Convert(o.Background).(color.Gray).Y < 0x70 {
		return lightEdgeShader
	}
	return edgeShader
}

// locateEye returns the eye of v in the coordinates of the object's mesh, and false if its
// matrix is singular.
func locateEye(object *raster.Object, v framing.View) (mgl64.Vec4, bool) {
	toMesh, ok := exact.InvertMat(exact.MulMat(&v.ToEye, new(framing.WidenModelMatrix(object))))
	if v.Projection[11] == 0 { // The projection is orthographic.
		return toMesh.Col(2), ok
	}
	return toMesh.Col(3), ok
}

// estimateEdgeBytes returns an upper bound of the memory for the edges of m: that of the
// extraction, and that of the lines of one instance. A Stage holds the lines of two views.
func estimateEdgeBytes(m *raster.Mesh) (extraction, instance int64) {
	cornerCount := 3 * int64(m.Len())
	const bytesPerLine = 8 * 13 / 4 // two views, of which one is in a growing slice
	return meshBytes + edges.EstimateBytes(convertMesh(m)), 2*objectBytes + bytesPerLine*cornerCount
}
