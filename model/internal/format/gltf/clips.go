package gltf

import (
	"cmp"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

var interpolations = map[string]asset.Interpolation{"": asset.Linear, "LINEAR": asset.Linear, "STEP": asset.Step, "CUBICSPLINE": asset.CubicSpline}

// A keyframeArray is the components of an accessor, and the results of validating them.
type keyframeArray struct {
	values []float32
	// isFinite reports that no value is NaN or infinite, and isSorted that none decreases.
	isFinite, isSorted bool
}

// A clipReader converts animations.
type clipReader struct {
	*source
	materials *materialReader
	nodes     []asset.Node
	// allocator is for the clips, so that their memory can be released if they do not fit.
	allocator *budget.Allocator
	arrays    []keyframeArray // parallel to document.Accessors
}

// readClips sets result.Clips. The rest pose does not depend on them, so every error is a warning.
func readClips(file *source, materials *materialReader, result *asset.Asset) {
	animations := &file.document.Animations
	r := &clipReader{source: file, materials: materials, nodes: result.Nodes, allocator: file.Budget.NewAllocator()}
	err := file.Budget.Run(func() error {
		if len(animations.Value) == 0 {
			return animations.Err
		}
		r.arrays = r.allocator.Make[keyframeArray](len(r.document.Accessors))
		clips := r.allocator.Make[asset.Clip](len(animations.Value))
		for i := range clips {
			clips[i] = r.readClip(i, &animations.Value[i])
		}
		r.allocator.Free(r.arrays)
		result.Clips = clips
		return nil
	})
	if err != nil {
		r.allocator.ReleaseAll()
		file.Budget.CheckContext()
		file.warnOnce(fmt.Errorf("the animations are omitted: %w", err))
	}
	r.allocator.Transfer(r.allocator.Bytes(), file.Retained)
}

// readClip returns a clip without its invalid channels, and warns of the first of those.
func (r *clipReader) readClip(index int, animation *schema.Lenient[schema.Animation]) asset.Clip {
	definition, firstError := &animation.Value, animation.Err
	r.allocator.Reserve(int64(len(definition.Name)))
	clip := asset.Clip{Name: string(definition.Name), Channels: r.allocator.Make[asset.Channel](len(definition.Channels))[:0]}
	for i := range definition.Channels {
		r.Budget.CheckContext()
		channel, err := r.readSampler(definition, definition.Channels[i].Sampler)
		hasTarget := false
		if err == nil {
			clip.Duration = max(clip.Duration, float64(channel.Times[len(channel.Times)-1]))
			hasTarget, err = r.bindTarget(&channel, &definition.Channels[i].Target)
		}
		if hasTarget {
			clip.Channels = append(clip.Channels, channel)
		} else if err != nil && firstError == nil {
			firstError = fmt.Errorf("channel %d: %w", i, err)
		}
	}
	if firstError != nil {
		r.Warnings.Add(fmt.Errorf("animation %d (%.100q) is incomplete: %w", index, clip.Name, firstError))
	}
	return clip
}

// readSampler returns a channel that has only its Interpolation, Times and Values.
func (r *clipReader) readSampler(animation *schema.Animation, index schema.Index) (channel asset.Channel, err error) {
	sampler, err := animation.Samplers.At(index, "sampler")
	if err != nil {
		return channel, err
	}
	interpolation, ok := interpolations[sampler.Interpolation.Upper()]
	if !ok {
		return channel, fmt.Errorf("invalid interpolation %.40q: must be STEP, LINEAR or CUBICSPLINE", sampler.Interpolation)
	}
	times, timesErr := r.readArray(sampler.Input)
	values, valuesErr := r.readArray(sampler.Output)
	if err := cmp.Or(timesErr, valuesErr); err != nil {
		return channel, err
	}
	if !times.isSorted {
		return channel, fmt.Errorf("the keyframe times in accessor %v decrease", sampler.Input)
	}
	return asset.Channel{Interpolation: interpolation, Times: times.values, Values: values.values}, nil
}

// readArray returns the components of an accessor, which are finite. There is at least one.
func (r *clipReader) readArray(index schema.Index) (*keyframeArray, error) {
	array, err := r.store.LoadArray(index, 1)
	if err != nil {
		return nil, err
	}
	result := &r.arrays[index.Int()]
	if result.values == nil {
		*result = keyframeArray{values: array.ReadAll(r.allocator), isFinite: true, isSorted: true}
		previous := result.values[0]
		for i, value := range result.values {
			r.Budget.CheckContextAt(i)
			result.isFinite, result.isSorted = result.isFinite && exact.IsFinite(value), result.isSorted && value >= previous
			previous = value
		}
	}
	if !result.isFinite {
		return nil, fmt.Errorf("accessor %v has a NaN or infinite value", index)
	}
	return result, nil
}

// bindTarget sets the remaining fields of a channel. It returns false, and no error, for a
// target that the scene does not use.
func (r *clipReader) bindTarget(channel *asset.Channel, definition *schema.ChannelTarget) (hasTarget bool, err error) {
	target, err := parseTarget(definition)
	if err != nil || !target.index.IsSet() { // The specification says to ignore a channel without a node.
		return false, err
	}
	groupCount := len(channel.Times)
	if channel.Interpolation == asset.CubicSpline {
		groupCount *= 3
	}
	channel.Property, channel.ComponentCount = target.property, cmp.Or(target.componentCount, len(channel.Values)/groupCount)
	if len(channel.Values)%groupCount != 0 || len(channel.Values)/groupCount != channel.ComponentCount {
		return false, fmt.Errorf("the output has %d components for %d keyframe values, which must each have %d", len(channel.Values), groupCount, max(channel.ComponentCount, 1))
	}
	if target.isMaterial {
		_, err := r.document.Materials.At(target.index, "material")
		channel.Material = r.materials.byIndex[target.index].PBRMaterial
		return channel.Material != nil, err
	}
	if _, err := r.document.Nodes.At(target.index, "node"); err != nil {
		return false, err
	}
	channel.Node = target.index.Int()
	switch node := &r.nodes[channel.Node]; channel.Property {
	case asset.NodeMorphWeights:
		if len(node.MorphWeights) < channel.ComponentCount {
			weights := r.Retained.Make[float32](channel.ComponentCount)
			copy(weights, node.MorphWeights)
			node.MorphWeights = weights
		}
	case asset.NodeTranslation, asset.NodeRotation, asset.NodeScale:
		if node.TRS == nil {
			r.Retained.Reserve(budget.SizeOf[asset.TRS](1))
			node.TRS = decomposeMatrix(&node.Transform)
		}
	}
	return true, nil
}

// decomposeMatrix returns the components of a transform without shear. The specification
// does not allow a matrix on an animated node, but some exporters write one.
func decomposeMatrix(matrix *mgl64.Mat4) *asset.TRS {
	trs, rotation := &asset.TRS{Translation: matrix.Col(3).Vec3()}, mgl64.Ident4()
	x, y, z := matrix.Col(0).Vec3(), matrix.Col(1).Vec3(), matrix.Col(2).Vec3()
	sign := math.Copysign(1, exact.Dot(x, exact.Cross(y, z)))
	for i, column := range [...]mgl64.Vec3{x, y, z} {
		if trs.Scale[i] = sign * math.Sqrt(exact.Dot(column, column)); trs.Scale[i] != 0 {
			rotation.SetCol(i, exact.ScaleVec(column, 1/trs.Scale[i]).Vec4(0))
		}
	}
	quaternion := mgl64.Mat4ToQuat(rotation) // It adds no products, so nothing is fused.
	trs.Rotation = quaternion.V.Vec4(quaternion.W)
	return trs
}
