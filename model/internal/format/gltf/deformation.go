package gltf

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

// A deformation is an asset.Deformation for all the vertices of a primitive's accessors.
type deformation struct {
	asset.Deformation
	// jointCount is the minimum number of joints in a skin.
	jointCount int
}

type influenceKey struct {
	joints, weights schema.Index
	vertexCount     int
}

type influenceSet struct {
	influences []asset.Influences
	jointCount int
}

// A deformationReader reads joint influences and morph targets, once for each accessor.
type deformationReader struct {
	*source
	// deformations has keys that encode the vertex count and every accessor index.
	deformations  map[string]*deformation
	influenceSets map[influenceKey]influenceSet
	displacements map[schema.Index]asset.Displacement
	// sequence is 0, 1, 2 and so on. Its prefixes are the SourceIndices.
	sequence []uint32
}

func newDeformationReader(file *source) *deformationReader {
	return &deformationReader{
		source: file, deformations: map[string]*deformation{},
		influenceSets: map[influenceKey]influenceSet{}, displacements: map[schema.Index]asset.Displacement{},
	}
}

// readDeformation returns the deformation of a primitive's attributes, or nil if it has none.
func (r *deformationReader) readDeformation(primitive *schema.Primitive, names *attributeNames, vertexCount int, hasSkin bool) (*deformation, error) {
	var influenceKeys []influenceKey
	for set := 0; hasSkin; set++ {
		suffix := strconv.Itoa(set)
		key := influenceKey{primitive.Attributes.Find("JOINTS_" + suffix), primitive.Attributes.Find("WEIGHTS_" + suffix), vertexCount}
		if !key.joints.IsSet() {
			break
		}
		influenceKeys = append(influenceKeys, key)
	}
	if len(influenceKeys)+len(primitive.Targets) == 0 {
		return nil, nil
	}
	r.Budget.ChargeWork(int64(len(influenceKeys)+len(primitive.Targets)) * int64(len(names)))
	cacheKey := encodeDeformationKey(primitive, names, vertexCount, influenceKeys)
	if cached, ok := r.deformations[cacheKey]; ok {
		return cached, nil
	}
	r.Scratch.Reserve(int64(len(cacheKey)) + mapEntryBytes + budget.SizeOf[deformation](1))

	result := &deformation{}
	for _, key := range influenceKeys {
		set, err := r.readInfluences(key)
		if err != nil {
			return nil, err
		}
		result.InfluenceSets = r.Scratch.Append(result.InfluenceSets, set.influences)
		result.jointCount = max(result.jointCount, set.jointCount)
	}
	result.Displacements = r.readMorphTargets(primitive, names, vertexCount)
	if result.Displacements != nil {
		result.SourceIndices = r.makeSequence(vertexCount)
	} else if !result.IsSkinned() {
		result = nil
	}
	r.deformations[cacheKey] = result
	return result, nil
}

func encodeDeformationKey(primitive *schema.Primitive, names *attributeNames, vertexCount int, influenceKeys []influenceKey) string {
	key := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(vertexCount)), uint64(len(influenceKeys)))
	appendIndex := func(index schema.Index) {
		if index.IsSet() {
			key = append(key, index.String()...)
		}
		key = append(key, ',')
	}
	for _, influenceKey := range influenceKeys {
		appendIndex(influenceKey.joints)
		appendIndex(influenceKey.weights)
	}
	for _, target := range primitive.Targets {
		for _, name := range names {
			appendIndex(findTargetAccessor(target, name))
		}
	}
	return string(key)
}

// findTargetAccessor returns a morph target's accessor for an element of attributeNames.
func findTargetAccessor(target schema.Attributes, name string) schema.Index {
	if name == "" {
		return schema.Index{}
	}
	return target.Find(name)
}

func (r *deformationReader) makeSequence(length int) []uint32 {
	if length > len(r.sequence) {
		r.sequence = r.Retained.Make[uint32](max(length, 2*len(r.sequence)))
		for i := range r.sequence {
			r.Budget.CheckContextAt(i)
			r.sequence[i] = uint32(i)
		}
	}
	return r.sequence[:length]
}

func (r *deformationReader) readInfluences(key influenceKey) (influenceSet, error) {
	set, ok := r.influenceSets[key]
	if ok {
		return set, nil
	}
	jointArray, err := r.store.LoadArray(key.joints, key.vertexCount)
	if err != nil {
		return set, err
	}
	weightArray, err := r.store.LoadArray(key.weights, key.vertexCount)
	if err != nil {
		return set, err
	}
	r.Scratch.Reserve(2 * mapEntryBytes)
	set.influences = r.Retained.Make[asset.Influences](key.vertexCount)
	for i := range set.influences {
		r.Budget.CheckContextAt(i)
		var joints [4]float32
		influences := &set.influences[i]
		jointArray.ReadElement(i, joints[:])
		weightArray.ReadElement(i, influences.Weights[:])
		for k, joint := range joints {
			if influences.Weights[k] == 0 {
				continue
			}
			if !(joint >= 0 && joint <= math.MaxUint16) {
				return set, fmt.Errorf("accessor %v: joint %v is out of range: must be 0 to %d", key.joints, joint, math.MaxUint16)
			}
			influences.Joints[k], set.jointCount = uint16(joint), max(set.jointCount, int(joint)+1)
		}
	}
	r.influenceSets[key] = set
	return set, nil
}

// readMorphTargets returns the displacements that are not empty. An invalid one causes a
// warning, since most targets have no weight in the rest pose.
func (r *deformationReader) readMorphTargets(primitive *schema.Primitive, names *attributeNames, vertexCount int) (displacements []asset.Displacement) {
	for targetIndex, target := range primitive.Targets {
		for attribute, name := range names {
			index := findTargetAccessor(target, name)
			if !index.IsSet() {
				continue
			}
			displacement, err := r.readDisplacement(index, vertexCount)
			if err != nil {
				r.warnOnce(fmt.Errorf("a morph target's %s is omitted: %w", name, err))
			} else if len(displacement.Offsets) > 0 {
				displacement.Target, displacement.Attribute = targetIndex, asset.VertexAttribute(attribute)
				displacements = r.Retained.Append(displacements, displacement)
			}
		}
	}
	return displacements
}

// readDisplacement returns a displacement without its Target and Attribute.
func (r *deformationReader) readDisplacement(index schema.Index, vertexCount int) (asset.Displacement, error) {
	result, ok := r.displacements[index]
	if ok && r.document.Accessors[index.Int()].Count >= schema.Int(vertexCount) {
		return result, nil
	}
	sparseIndices, offsets, err := r.store.LoadNonZero(index, vertexCount)
	if err != nil {
		return result, err
	}
	if sparseIndices != nil {
		result.SparseIndices = r.Retained.Make[uint32](sparseIndices.Len)
	}
	for i := range result.SparseIndices {
		r.Budget.CheckContextAt(i)
		result.SparseIndices[i] = sparseIndices.ReadIndex(i)
		if i > 0 && result.SparseIndices[i] <= result.SparseIndices[i-1] {
			// The specification requires ascending indices. Others are read as a dense array.
			r.Retained.Free(result.SparseIndices)
			result.SparseIndices = nil
			if offsets, err = r.store.LoadArray(index, vertexCount); err != nil {
				return result, err
			}
			break
		}
	}
	r.Scratch.Reserve(mapEntryBytes + budget.SizeOf[asset.Displacement](1))
	result.Offsets, result.ComponentCount = offsets.ReadAll(r.Retained), offsets.ComponentCount
	r.displacements[index] = result
	return result, nil
}
