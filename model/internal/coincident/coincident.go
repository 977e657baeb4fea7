// Package coincident makes the later of two coincident faces visible, as 3MF requires.
//
// A depth test cannot do that: two triangulations of one plane have depths that differ by
// rounding, and the depth bias that would be necessary depends on the camera. The later face
// is therefore displaced along its normal, by a small fraction of the size of the scene.
//
// The search has two phases. The first finds the shells whose bounding boxes intersect and
// whose colors differ, and the second tests their faces in the intersections. Shells that
// overlap no other are not changed, and still share their meshes.
package coincident

import (
	"errors"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshops"
)

// All lengths are fractions of the diagonal of the scene's bounding box.
const (
	// tolerance is the distance within which two faces coincide.
	tolerance = 1.0 / (1 << 16)
	// levelOffset is the displacement of a face that covers one other. Vertices are snapped to
	// 1/256 pixel, and it exceeds the resulting error in depth in images of 64 pixels or more.
	levelOffset = 1.0 / (1 << 13)
	// maxOffset bounds the displacement of a face that covers a stack of others.
	maxOffset = 1.0 / (1 << 10)
)

const (
	// maxInstanceCount and maxFaceCount bound the nodes and the faces that are examined.
	maxInstanceCount, maxFaceCount = 1 << 18, 1 << 24
	// maxCandidateCount bounds the faces that are inside the box of a conflicting shell.
	maxCandidateCount = 1 << 21
	// maxSelfTestFaceCount is the size of the largest mesh whose shells are tested against
	// themselves. A valid shell does not overlap itself, and testing a large one is slow.
	maxSelfTestFaceCount = 1024
)

var errTooComplex = errors.New("the scene has too many nodes or intersecting faces to search")

// A Tag describes a triangle of a mesh whose triangles differ in color.
type Tag struct {
	// Order is the triangle's index among those of all submeshes of its node.
	Order uint32
	// Shell is equal for triangles that are connected by shared vertices.
	Shell uint32
}

// Tags has the tag of each triangle of a mesh. Meshes without an entry are one shell.
type Tags map[*raster.Mesh][]Tag

// A resolver is the state of one call of SeparateFaces.
type resolver struct {
	scene             *asset.Asset
	tags              Tags
	retained, scratch *budget.Allocator

	instances    []instance // in the order in which they are drawn
	materialIDs  map[asset.Material]uint32
	shells       []shell
	shellIndices map[shellKey]int32
	faces        budget.List[face]
	faceCount    int // that the current phase has examined
}

// An instance is one occurrence of a node in the scene.
type instance struct {
	nodeIndex int
	// parent is an index into resolver.instances, or -1. slot is the index into its children,
	// or into the roots.
	parent, slot int
	// transform maps to the normalized space, in which the scene is centered and has a diagonal of 1.
	transform  mgl64.Mat4
	isMirrored bool
	// isSelfOverlapping reports that two faces of one of its shells coincide.
	isSelfOverlapping bool
	isSearched        bool // one of its shells may conflict
	isDisplaced       bool
	isCopied          bool // nodeIndex is a copy that no other instance uses
}

// SeparateFaces displaces each face of scene that coincides with an earlier one of another color.
// All submeshes must be indexed triangles with an *asset.LayeredMaterial. Copied meshes and
// nodes are allocated from retained. After an error, scene is still valid.
func SeparateFaces(scene *asset.Asset, tags Tags, retained *budget.Allocator) error {
	r := &resolver{
		scene: scene, tags: tags, retained: retained, scratch: retained.NewAllocator(),
		materialIDs: map[asset.Material]uint32{}, shellIndices: map[shellKey]int32{},
	}
	defer r.scratch.ReleaseAll()
	return r.scratch.Run(func() error {
		if !r.assignMaterialIDs() {
			return nil
		}
		instanceCount := countInstances(scene, scene.Roots, 0)
		if instanceCount > maxInstanceCount {
			return errTooComplex
		}
		r.instances = r.scratch.Make[instance](instanceCount)[:0]
		r.addInstances(scene.Roots, -1)
		r.normalizeTransforms()
		if err := r.findConflictingShells(); err != nil {
			return err
		}
		overlaps, err := r.findOverlaps()
		if len(overlaps) > 0 { // Even an abandoned search improves the image.
			displaceFaces(r, overlaps)
		}
		return err
	})
}

// assignMaterialIDs numbers the materials from 1, and reports whether any two faces may differ in color.
func (r *resolver) assignMaterialIDs() (hasColors bool) {
	for i := range r.scene.Nodes {
		r.scratch.CheckContextAt(i)
		for _, s := range r.scene.Nodes[i].Submeshes {
			if r.materialIDs[s.Material] == 0 {
				r.scratch.Reserve(mapEntryBytes)
				r.materialIDs[s.Material] = uint32(len(r.materialIDs) + 1)
			}
			hasColors = hasColors || s.Attributes&(asset.HasColor|asset.HasUV) != 0
		}
	}
	return hasColors || len(r.materialIDs) > 1
}

// countInstances adds to count the instances of some nodes and of their descendants. It stops
// when the sum exceeds maxInstanceCount.
func countInstances(scene *asset.Asset, nodeIndices []int, count int) int {
	for i := 0; i < len(nodeIndices) && count <= maxInstanceCount; i++ {
		count = countInstances(scene, scene.Nodes[nodeIndices[i]].Children, count+1)
	}
	return count
}

// addInstances adds the instances of some nodes and of their descendants.
func (r *resolver) addInstances(nodeIndices []int, parent int) {
	for slot, nodeIndex := range nodeIndices {
		r.scratch.CheckContextAt(len(r.instances))
		node := &r.scene.Nodes[nodeIndex]
		transform := node.Transform
		if parent >= 0 {
			transform = exact.MulMat(&r.instances[parent].transform, &node.Transform)
		}
		isMirrored := exact.Dot(exact.Cross(transform.Col(0).Vec3(), transform.Col(1).Vec3()), transform.Col(2).Vec3()) < 0
		r.instances = append(r.instances, instance{nodeIndex: nodeIndex, parent: parent, slot: slot, transform: transform, isMirrored: isMirrored})
		r.addInstances(node.Children, len(r.instances)-1)
	}
}

func (r *resolver) getSubmeshes(instanceIndex int) []*asset.Submesh {
	return r.scene.Nodes[r.instances[instanceIndex].nodeIndex].Submeshes
}

// normalizeTransforms makes the instances' transforms map to the normalized space.
func (r *resolver) normalizeTransforms() {
	bounds := meshops.EmptyBox
	for i := range r.instances {
		r.scratch.ChargeWork(int64(len(r.getSubmeshes(i))))
		for _, s := range r.getSubmeshes(i) {
			includeBox(&bounds, &r.instances[i].transform, s.Extent.Bounds)
		}
	}
	size := bounds.Max.Sub(bounds.Min)
	scale := 1 / math.Sqrt(exact.Dot(size, size))
	normalization := mgl64.Scale3D(scale, scale, scale)
	normalization.SetCol(3, exact.ScaleVec(bounds.Min.Add(bounds.Max), -scale/2).Vec4(1))
	for i := range r.instances {
		r.instances[i].transform = exact.MulMat(&normalization, &r.instances[i].transform)
	}
}

// includeBox extends bounds by the transformed corners of a box.
func includeBox(bounds *meshops.Box, transform *mgl64.Mat4, local raster.Box) {
	ends := [2]mgl32.Vec3{local.Min, local.Max}
	for i := range 8 {
		p := transformPoint(transform, &mgl32.Vec3{ends[i&1][0], ends[i>>1&1][1], ends[i>>2][2]})
		bounds.Include(mgl64.Vec3{p.X, p.Y, p.Z})
	}
}

func transformPoint(transform *mgl64.Mat4, point *mgl32.Vec3) exact.Vector {
	p := exact.NewVector(point)
	return exact.Vector{X: exact.MulRow(transform, 0, p.X, p.Y, p.Z, 1), Y: exact.MulRow(transform, 1, p.X, p.Y, p.Z, 1), Z: exact.MulRow(transform, 2, p.X, p.Y, p.Z, 1)}
}
