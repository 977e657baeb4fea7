package assemble

import (
	"context"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/posebound"
	"github.com/raster/raster/internal/shadercost"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
)

// Upper bounds of what Scene.Evaluate allocates, in bytes.
const (
	// poseNodeBytes covers a node's TRS, its world matrix as a joint, and its part, camera and
	// light, each in a slice that grows and in the copy of package model.
	poseNodeBytes = 2048
	// poseSubmeshBytes covers a deformed submesh without its arrays, and its map entries.
	poseSubmeshBytes = 2048
	// poseShaderBytes covers an animated material, or a shader that reads deformed attributes.
	poseShaderBytes = 4096 + shadercost.MaterialBytes + 256*shadercost.NodeBytes
)

// ComputeBound implements posebound.Source. Its time and memory are proportional to the
// number of nodes and objects, which the load has limited.
func (s *Scene) ComputeBound(variant int) posebound.Bound {
	b := posebound.Bound{
		Objects: make([]raster.Object, 0, s.maxObjectCount),
		Bytes:   budget.SizeOf[raster.Object](s.maxObjectCount) + budget.SizeOf[asset.Node](len(s.asset.Nodes)) + poseNodeBytes*int64(len(s.asset.Nodes)),
	}
	materials := map[*asset.PBRMaterial]bool{}
	for _, clip := range s.asset.Clips {
		for i := range clip.Channels {
			if material := clip.Channels[i].Material; material != nil {
				materials[material], b.AnimatesMaterials = true, true
			}
		}
	}
	allocator := budget.New(context.Background(), math.MaxInt64, nil).NewAllocator()
	graph, isVisited := &flattener{deformer: deformer{scratch: allocator}, variant: variant}, map[*asset.Submesh]bool{}
	addSubmesh := func(node *asset.Node, source *asset.Submesh) {
		key := newPBRShaderKey(source, s.mapBindings[source])
		object := raster.Object{Mesh: source.Mesh, Shader: s.shaders[key]}
		hasNewShader := !isVisited[source] && (materials[key.material] || object.Shader == nil)
		if isVisited[source] = true; source.Deformation != nil {
			object.Mesh = new(*source.Mesh)
			b.Bytes += estimateDeformationBytes(node, source)
			hasNewShader = hasNewShader || source.Tangents != nil || source.LinearColors != nil || source.SecondUVs != nil
		}
		if hasNewShader || object.Shader == nil {
			object.Shader = key.convertMaterial(source).Shader(nil)
			b.Bytes += poseShaderBytes
		}
		for range max(len(node.Instances), 1) {
			b.Objects = append(b.Objects, object)
		}
	}
	var visitNodes func(indices []int)
	visitNodes = func(indices []int) {
		for _, index := range indices {
			node := &s.asset.Nodes[index]
			if node.Hidden && len(s.asset.Clips) == 0 {
				continue
			}
			if node.Light != nil {
				b.LightCount++
			}
			for _, source := range node.Submeshes {
				if source = graph.selectVariant(source); s.mapBindings[source] != nil {
					addSubmesh(node, source)
				}
			}
			visitNodes(node.Children)
		}
	}
	// If the work limit ends the traversal, it also ends that of any pose.
	_ = allocator.Run(func() error {
		visitNodes(s.asset.Roots)
		return nil
	})
	b.Bytes = min(b.Bytes, s.memoryLimit+poseNodeBytes*int64(len(s.asset.Nodes)))
	return b
}

// estimateDeformationBytes returns an upper bound of the memory for a deformed copy of a submesh of node.
func estimateDeformationBytes(node *asset.Node, s *asset.Submesh) int64 {
	const vertexBytes = 36 + 16 + 16 + 8 + 1 // a Vertex, a tangent, a color, a second UV and an orientation
	bytes := poseSubmeshBytes + vertexBytes*int64(len(s.Mesh.Vertices)) + 4*3*int64(s.Mesh.Len()) + budget.SizeOf[float32](len(node.MorphWeights))
	if node.Skin != nil {
		bytes += 3 * budget.SizeOf[mgl64.Mat4](len(node.Skin.Joints))
	}
	return bytes
}
