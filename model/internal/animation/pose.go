package animation

import (
	"math"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
)

// A Pose is the state of an asset at one time of a clip.
type Pose struct {
	// Nodes replace Asset.Nodes. They differ from those only in Transform, TRS,
	// MorphWeights and Hidden, and share everything that the clip does not animate.
	Nodes []asset.Node
	// Materials maps each material whose factors differ from the file's to a modified
	// copy. The submeshes of Nodes still refer to the originals.
	Materials map[*asset.PBRMaterial]*asset.PBRMaterial
}

// SamplePose returns the pose of a.Clips[clipIndex] at a time in seconds. Each channel holds
// its first value before its first keyframe, or if time is NaN, and its last value after its
// last. If channels have the same target, the last one takes precedence.
func SamplePose(allocator *budget.Allocator, a *asset.Asset, clipIndex int, time float64) *Pose {
	pose := &Pose{Nodes: cloneArray(allocator, a.Nodes), Materials: map[*asset.PBRMaterial]*asset.PBRMaterial{}}
	var sample []float64
	channels := a.Clips[clipIndex].Channels
	for i := range channels {
		channel := &channels[i]
		allocator.ChargeWork(int64(channel.ComponentCount))
		sample = allocator.Grow(sample, channel.ComponentCount)[:channel.ComponentCount]
		// Keyframe times are float32, so a time such as 0.1 must be rounded to equal one.
		sampleChannel(sample, channel, narrowValue(time))
		if channel.Material != nil {
			pose.setMaterialProperty(allocator, channel, sample)
		} else {
			setNodeProperty(allocator, &pose.Nodes[channel.Node], &a.Nodes[channel.Node], channel.Property, sample)
		}
	}
	allocator.Free(sample)
	for i := range pose.Nodes {
		allocator.CheckContextAt(i)
		if node, original := &pose.Nodes[i], &a.Nodes[i]; node.TRS != original.TRS {
			node.Transform = node.TRS.Matrix()
		}
	}
	for original, modified := range pose.Materials {
		if *modified == *original {
			delete(pose.Materials, original)
		}
	}
	return pose
}

// narrowValue rounds a value to a float32 that is not infinite.
func narrowValue(value float64) float32 {
	return float32(min(max(value, -math.MaxFloat32), math.MaxFloat32))
}

func (p *Pose) setMaterialProperty(allocator *budget.Allocator, channel *asset.Channel, sample []float64) {
	if p.Materials[channel.Material] == nil {
		allocator.Reserve(budget.SizeOf[asset.PBRMaterial](1))
		p.Materials[channel.Material] = new(*channel.Material)
	}
	var components [4]float32
	for i, value := range sample {
		components[i] = narrowValue(value)
	}
	p.Materials[channel.Material].SetProperty(channel.Property, components[:])
}

// setNodeProperty modifies node, which is a shallow copy of original, without modifying original.
func setNodeProperty(allocator *budget.Allocator, node, original *asset.Node, property asset.Property, sample []float64) {
	switch property {
	case asset.NodeVisibility:
		node.Hidden = sample[0] == 0
	case asset.NodeMorphWeights:
		if &node.MorphWeights[0] == &original.MorphWeights[0] {
			node.MorphWeights = cloneArray(allocator, original.MorphWeights)
		}
		for i, weight := range sample {
			node.MorphWeights[i] = narrowValue(weight)
		}
	default:
		if node.TRS == original.TRS {
			allocator.Reserve(budget.SizeOf[asset.TRS](1))
			node.TRS = new(*original.TRS)
		}
		copy([...][]float64{
			asset.NodeTranslation: node.TRS.Translation[:], asset.NodeRotation: node.TRS.Rotation[:], asset.NodeScale: node.TRS.Scale[:],
		}[property], sample)
	}
}
