package assemble

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
)

// A Frame is an asset in one pose, flattened.
type Frame struct {
	Objects []raster.Object
	Bounds  raster.Box
	// Origin has been subtracted from all positions.
	Origin mgl64.Vec3
	// Parts are in depth-first order.
	Parts   []Part
	Cameras []Instance[asset.Camera]
	Lights  []Instance[asset.Light]

	hasNonFiniteTransform bool // Some objects were omitted for that reason.
}

// A Part is an instance of a named node that has objects. Its fields are those of model.Part.
type Part struct {
	Name       string
	Parent     int
	Start, End int
}

// An Instance is a camera or a light at a node.
type Instance[T asset.Camera | asset.Light] struct {
	Definition *T
	NodeName   string
	// Transform maps the node's space to that of the objects.
	Transform mgl64.Mat4
}

// beginNode records a node's camera, light and part. It returns the index of the part that the
// node's objects belong to. f may be nil.
func (f *Frame) beginNode(allocator *budget.Allocator, node *asset.Node, world *mgl64.Mat4, parentPart int, isHidden bool) int {
	if f == nil {
		return parentPart
	}
	if node.Camera != nil {
		f.Cameras = allocator.Append(f.Cameras, Instance[asset.Camera]{node.Camera, node.Name, *world})
	}
	if node.Light != nil && !isHidden {
		f.Lights = allocator.Append(f.Lights, Instance[asset.Light]{node.Light, node.Name, *world})
	}
	if node.Name == "" {
		return parentPart
	}
	f.Parts = allocator.Append(f.Parts, Part{Name: node.Name, Parent: parentPart, Start: len(f.Objects)})
	return len(f.Parts) - 1
}

// endPart completes a part, or removes it if it has no objects. Its descendants then have none either.
func (f *Frame) endPart(index int) {
	part := &f.Parts[index]
	if part.End = len(f.Objects); part.End == part.Start {
		f.Parts = f.Parts[:index]
	}
}
