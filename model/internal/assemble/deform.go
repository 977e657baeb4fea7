package assemble

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/animation"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
)

// A deformer applies the skins and morph targets of one pose. Nodes that deform a mesh in
// the same way share the result, as do submeshes that differ only in their material.
type deformer struct {
	nodes             []asset.Node
	retained, scratch *budget.Allocator
	// restPose, if not nil, has results that are reused where the pose equals it. It is only read.
	restPose *deformer

	parents         []int         // by node, or -1; nil until a skin needs them
	worldTransforms []*mgl64.Mat4 // by node, once a skin has needed it
	jointMatrices   map[*asset.Skin][]mgl64.Mat4
	results         map[deformationKey]*asset.Submesh
}

type deformationKey struct {
	mesh    *raster.Mesh // It determines the other vertex attributes, and the Deformation.
	skin    *asset.Skin
	weights *float32 // the address of the first morph weight
}

// deformSubmesh returns the geometry of a submesh of a node in the node's pose, and reports
// whether it is in scene space. The result may have the material of another submesh.
func (d *deformer) deformSubmesh(node *asset.Node, s *asset.Submesh) (deformed *asset.Submesh, isInSceneSpace bool, err error) {
	if s.Deformation == nil {
		return s, false, nil
	}
	key := deformationKey{mesh: s.Mesh, weights: unsafe.SliceData(node.MorphWeights)}
	if s.Deformation.IsSkinned() {
		key.skin = node.Skin
	}
	if d.results[key] == nil {
		var joints []mgl64.Mat4
		if key.skin != nil {
			if joints, err = d.computeJointMatrices(key.skin); err != nil {
				return nil, false, err
			}
		}
		const mapEntryBytes = 96
		d.scratch.Reserve(mapEntryBytes)
		if d.results == nil {
			d.results = map[deformationKey]*asset.Submesh{}
		}
		if d.restPose != nil && slices.Equal(joints, d.restPose.jointMatrices[key.skin]) {
			d.results[key] = d.restPose.results[key]
		}
		if d.results[key] == nil {
			d.results[key] = animation.Deform(d.retained, s, node.MorphWeights, joints)
		}
	}
	return d.results[key], key.skin != nil, nil
}

// computeJointMatrices returns, for each joint of a skin, the transform from the mesh's space to the scene's.
func (d *deformer) computeJointMatrices(skin *asset.Skin) ([]mgl64.Mat4, error) {
	if matrices := d.jointMatrices[skin]; matrices != nil {
		return matrices, nil
	}
	if d.parents == nil {
		d.findParents()
	}
	matrices := d.scratch.Make[mgl64.Mat4](len(skin.Joints))
	for i, joint := range skin.Joints {
		world, err := d.computeWorldTransform(joint, 0)
		if err != nil {
			return nil, err
		}
		matrices[i] = exact.MulMat(world, &skin.InverseBindMatrices[i])
	}
	d.jointMatrices[skin] = matrices
	return matrices, nil
}

func (d *deformer) findParents() {
	d.parents, d.worldTransforms = d.scratch.Make[int](len(d.nodes)), d.scratch.Make[*mgl64.Mat4](len(d.nodes))
	d.jointMatrices = map[*asset.Skin][]mgl64.Mat4{}
	for i := range d.parents {
		d.parents[i] = -1
	}
	for i := range d.nodes {
		for _, child := range d.nodes[i].Children {
			d.parents[child] = i
		}
	}
}

// computeWorldTransform returns a node's transform to scene space. A joint need not be in the
// scene, so validateGraph may not have visited it.
func (d *deformer) computeWorldTransform(index, depth int) (*mgl64.Mat4, error) {
	if world := d.worldTransforms[index]; world != nil {
		return world, nil
	}
	if depth > asset.MaxDepth {
		return nil, fmt.Errorf("node %d: a joint contains itself, or is nested more than %d levels deep", index, asset.MaxDepth)
	}
	world := d.nodes[index].Transform
	if parent := d.parents[index]; parent >= 0 {
		parentWorld, err := d.computeWorldTransform(parent, depth+1)
		if err != nil {
			return nil, err
		}
		world = exact.MulMat(parentWorld, &world)
	}
	d.scratch.Reserve(budget.SizeOf[mgl64.Mat4](1))
	d.worldTransforms[index] = &world
	return &world, nil
}
