package assemble

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/meshops"
)

// NoIndex means that no clip, variant or part is selected.
const NoIndex = -1

// A flattener enumerates the visible instances of a validated node graph.
type flattener struct {
	deformer
	roots   []int
	variant int // an index into Asset.VariantNames, or NoIndex

	// These are the arguments of the current call of visitInstances.
	sceneTransform mgl64.Mat4
	frame          *Frame
	visit          instanceVisitor
}

// An instanceVisitor receives a submesh of the asset, a submesh with its deformed geometry, and
// the transform of that to world space. applyMaterial combines the two submeshes.
type instanceVisitor func(source, deformed *asset.Submesh, world *mgl64.Mat4)

// visitInstances calls visit for each visible instance of a submesh, in depth-first order. If frame
// is not nil, it receives the cameras, the lights, and the parts of the objects that visit
// appends to it.
func (f *flattener) visitInstances(sceneTransform mgl64.Mat4, frame *Frame, visit instanceVisitor) error {
	f.sceneTransform, f.frame, f.visit = sceneTransform, frame, visit
	return f.visitNodes(f.roots, &f.sceneTransform, NoIndex, false)
}

func (f *flattener) visitNodes(indices []int, parentTransform *mgl64.Mat4, parentPart int, isParentHidden bool) error {
	for _, index := range indices {
		f.scratch.CheckContext()
		node := &f.nodes[index]
		world, isHidden := exact.MulMat(parentTransform, &node.Transform), isParentHidden || node.Hidden
		part := f.frame.beginNode(f.retained, node, &world, parentPart, isHidden)
		if !isHidden {
			if err := f.visitSubmeshes(node, &world); err != nil {
				return err
			}
		}
		if err := f.visitNodes(node.Children, &world, part, isHidden); err != nil {
			return err
		}
		if part != parentPart {
			f.frame.endPart(part)
		}
	}
	return nil
}

func (f *flattener) visitSubmeshes(node *asset.Node, world *mgl64.Mat4) error {
	copyCount, transform := 1, world
	if node.Instances != nil && len(node.Submeshes) > 0 {
		copyCount, transform = len(node.Instances), new(mgl64.Mat4)
	}
	for i := range copyCount {
		if transform != world {
			*transform = exact.MulMat(world, &node.Instances[i])
		}
		for _, source := range node.Submeshes {
			f.scratch.CheckContext()
			source = f.selectVariant(source)
			deformed, isInSceneSpace, err := f.deformSubmesh(node, source)
			switch {
			case err != nil:
				return err
			case isInSceneSpace && i == 0:
				f.visit(source, deformed, &f.sceneTransform)
			case !isInSceneSpace && !isDegenerate(transform, source.Mesh.Primitive):
				f.visit(source, deformed, transform)
			}
		}
	}
	return nil
}

// selectVariant returns the submesh that replaces s in the selected material variant, or s.
func (f *flattener) selectVariant(s *asset.Submesh) *asset.Submesh {
	if f.variant == NoIndex {
		return s
	}
	for _, variant := range s.Variants {
		f.scratch.ChargeWork(int64(len(variant.Indices)))
		if slices.Contains(variant.Indices, f.variant) {
			return variant.Submesh
		}
	}
	return s
}

// fillFrame appends the objects, parts, cameras and lights to frame, relative to an origin.
// createObject is called once for each deformed submesh. If box is not nil, it is extended
// to contain the objects.
func (f *flattener) fillFrame(frame *Frame, origin mgl64.Vec3, createObject func(source, deformed *asset.Submesh) raster.Object, box *meshops.Box) error {
	prototypes := map[[2]*asset.Submesh]raster.Object{}
	return f.visitInstances(mgl64.Translate3D(-origin[0], -origin[1], -origin[2]), frame, func(source, deformed *asset.Submesh, world *mgl64.Mat4) {
		if !isFinite(world) {
			frame.hasNonFiniteTransform = true
			return
		}
		key := [...]*asset.Submesh{source, deformed}
		object, ok := prototypes[key]
		if !ok {
			object = createObject(source, applyMaterial(source, deformed))
			object.Mesh, object.Cull = deformed.Mesh, source.Cull
			prototypes[key] = object
		}
		object.Model = exact.NarrowMat(world)
		frame.Objects = append(frame.Objects, object)
		if box != nil {
			includeMesh(f.scratch.Budget, box, deformed.Mesh, deformed.Extent.Bounds, world)
		}
	})
}

// applyMaterial returns a submesh that has the geometry of deformed and the material of source.
func applyMaterial(source, deformed *asset.Submesh) *asset.Submesh {
	if deformed.Material == source.Material {
		return deformed
	}
	result := *deformed
	result.Material, result.Cull = source.Material, source.Cull
	return &result
}

// isDegenerate reports whether a transform makes primitives invisible: it collapses triangles
// to a line, or anything to a point. Authors hide nodes with a scale of zero.
func isDegenerate(m *mgl64.Mat4, primitive raster.Primitive) bool {
	var zero mgl64.Vec3
	x, y, z := m.Col(0).Vec3(), m.Col(1).Vec3(), m.Col(2).Vec3()
	if primitive != raster.Triangles {
		return x == zero && y == zero && z == zero
	}
	return exact.Cross(x, y) == zero && exact.Cross(y, z) == zero && exact.Cross(z, x) == zero
}
