package gltf

import (
	"cmp"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format/gltf/accessor"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

// instanceAttributes are the attributes of EXT_mesh_gpu_instancing that affect the image.
var instanceAttributes = [...]string{"TRANSLATION", "ROTATION", "SCALE"}

// An instanceKey is the accessor of each of instanceAttributes.
type instanceKey [len(instanceAttributes)]schema.Index

// A sceneReader converts the node graph.
type sceneReader struct {
	*source
	meshes    *meshReader
	skins     map[schema.Index]*asset.Skin
	instances map[instanceKey][]mgl64.Mat4
	cameras   map[schema.Index]*asset.Camera
	lights    map[schema.Index]*asset.Light
}

// readScene sets result's Nodes and Roots. Nodes keep their indices. One that is not in
// the scene has only its transform and children, since it can be a joint.
func readScene(file *source, meshes *meshReader, result *asset.Asset) error {
	r := &sceneReader{
		source: file, meshes: meshes, skins: map[schema.Index]*asset.Skin{}, instances: map[instanceKey][]mgl64.Mat4{},
		cameras: map[schema.Index]*asset.Camera{}, lights: map[schema.Index]*asset.Light{},
	}
	roots, err := r.findRoots()
	if err != nil {
		return err
	}
	result.Roots = r.convertNodeIndices(roots)
	result.Nodes = r.Retained.Make[asset.Node](len(r.document.Nodes))
	for i := range result.Nodes {
		result.Nodes[i] = r.convertNode(&r.document.Nodes[i])
	}

	// The traversal is depth-first, so that warnings and errors follow the order of drawing.
	isVisited := r.Scratch.Make[bool](len(result.Nodes))
	pending := r.Scratch.Append(nil, roots)
	for len(pending) > 0 {
		r.Budget.CheckContext()
		siblings := &pending[len(pending)-1]
		if len(*siblings) == 0 {
			pending = pending[:len(pending)-1]
			continue
		}
		index := (*siblings)[0]
		*siblings = (*siblings)[1:]
		definition, err := r.document.Nodes.At(index, "node")
		if err != nil {
			return err
		}
		if isVisited[index.Int()] {
			continue
		}
		isVisited[index.Int()] = true
		if err := r.readContent(&result.Nodes[index.Int()], definition); err != nil {
			return fmt.Errorf("node %v: %w", index, err)
		}
		pending = r.Scratch.Append(pending, definition.Children)
	}
	return nil
}

// findRoots returns the nodes of the default scene, or else of the first. A file without
// scenes is a library of nodes or of meshes, all of which are drawn.
func (r *sceneReader) findRoots() (roots schema.List[schema.Index], err error) {
	document := r.document
	if len(document.Scenes) > 0 {
		scene, err := document.Scenes.At(cmp.Or(document.Scene, schema.NewIndex(0)), "scene")
		if err != nil {
			return nil, err
		}
		return scene.Nodes, nil
	}
	if len(document.Nodes) == 0 {
		document.Nodes = r.Scratch.Make[schema.Node](len(document.Meshes))
		for i := range document.Nodes {
			document.Nodes[i].Name, document.Nodes[i].Mesh = document.Meshes[i].Name, schema.NewIndex(i)
		}
	}
	hasParent := r.Scratch.Make[bool](len(document.Nodes))
	for i := range document.Nodes {
		for _, child := range document.Nodes[i].Children {
			if child.IsBelow(len(hasParent)) {
				hasParent[child.Int()] = true
			}
		}
	}
	for i := range document.Nodes {
		if !hasParent[i] {
			roots = r.Scratch.Append(roots, schema.NewIndex(i))
		}
	}
	return roots, nil
}

// convertNodeIndices returns the indices that are in range. The others are an error only
// if the scene uses them.
func (r *sceneReader) convertNodeIndices(indices []schema.Index) []int {
	converted := r.Retained.Make[int](len(indices))[:0]
	for _, index := range indices {
		if index.IsBelow(len(r.document.Nodes)) {
			converted = append(converted, index.Int())
		}
	}
	return converted
}

func (r *sceneReader) convertNode(definition *schema.Node) asset.Node {
	node := asset.Node{Name: r.retainName(definition.Name), Children: r.convertNodeIndices(definition.Children)}
	if extensions := definition.Extensions.Value; extensions != nil {
		node.Hidden = !schema.ValueOr(extensions.Visibility.Value.Visible, true)
		if err := extensions.Visibility.Err; err != nil {
			r.warnOnce(fmt.Errorf("a node's visibility is ignored: %w", err))
		}
	}
	if matrix := definition.Matrix.Value; matrix != nil {
		node.Transform = makeAffine(*matrix)
		return node
	}
	r.Retained.Reserve(budget.SizeOf[asset.TRS](1))
	node.TRS = &asset.TRS{
		Translation: definition.Translation.OrZero(), Rotation: definition.Rotation.Or([4]float64{3: 1}), Scale: definition.Scale.Or([3]float64{1, 1, 1}),
	}
	node.Transform = node.TRS.Matrix()
	return node
}

// makeAffine returns matrix with the last row that glTF requires.
func makeAffine(matrix mgl64.Mat4) mgl64.Mat4 {
	matrix.SetRow(3, mgl64.Vec4{3: 1})
	return matrix
}

// readContent reads the camera, the light and the mesh of a node in the scene.
func (r *sceneReader) readContent(node *asset.Node, definition *schema.Node) error {
	r.attachCamera(node, definition)
	r.attachLight(node, definition)
	if !definition.Mesh.IsSet() {
		return nil
	}
	meshDefinition, err := r.document.Meshes.At(definition.Mesh, "mesh")
	if err != nil {
		return err
	}
	if definition.Skin.IsSet() {
		if node.Skin, err = r.readSkin(definition.Skin); err != nil {
			return err
		}
	}
	mesh, err := r.meshes.readMesh(meshKey{definition.Mesh, node.Skin != nil}, meshDefinition)
	if err != nil {
		return err
	}
	if node.Skin != nil && mesh.jointCount > len(node.Skin.Joints) {
		return fmt.Errorf("mesh %v: joint %d is out of range: skin %v has %d", definition.Mesh, mesh.jointCount-1, definition.Skin, len(node.Skin.Joints))
	}
	if node.Name == "" {
		node.Name = r.retainName(meshDefinition.Name)
	}
	node.Submeshes, node.MorphWeights = mesh.submeshes, meshDefinition.Weights
	if len(definition.Weights) > 0 {
		r.Scratch.Transfer(budget.SizeOf[float32](cap(definition.Weights)), r.Retained)
		node.MorphWeights = definition.Weights
	}
	if extensions := definition.Extensions.Value; extensions != nil {
		node.Instances, err = r.readInstances(extensions.Instancing.Attributes)
	}
	return err
}

func (r *sceneReader) readSkin(index schema.Index) (*asset.Skin, error) {
	if cached := r.skins[index]; cached != nil {
		return cached, nil
	}
	definition, err := r.document.Skins.At(index, "skin")
	if err != nil {
		return nil, err
	}
	var matrices *accessor.Array
	if definition.InverseBindMatrices.IsSet() {
		if matrices, err = r.store.LoadArray(definition.InverseBindMatrices, len(definition.Joints)); err != nil {
			return nil, fmt.Errorf("skin %v: %w", index, err)
		}
	}
	r.Retained.Reserve(mapEntryBytes + budget.SizeOf[asset.Skin](1))
	skin := &asset.Skin{Joints: r.convertNodeIndices(definition.Joints), InverseBindMatrices: r.Retained.Make[mgl64.Mat4](len(definition.Joints))}
	for i, joint := range definition.Joints {
		r.Budget.CheckContextAt(i)
		if _, err := r.document.Nodes.At(joint, "node"); err != nil {
			return nil, fmt.Errorf("skin %v: %w", index, err)
		}
		matrix := mgl32.Ident4()
		if matrices != nil {
			matrices.ReadElement(i, matrix[:])
		}
		skin.InverseBindMatrices[i] = makeAffine(exact.WidenMat(&matrix))
	}
	r.skins[index] = skin
	return skin, nil
}

// readInstances returns the transforms of EXT_mesh_gpu_instancing, or nil if it has none.
func (r *sceneReader) readInstances(attributes schema.Attributes) ([]mgl64.Mat4, error) {
	var key instanceKey
	for i, name := range instanceAttributes {
		key[i] = attributes.Find(name)
	}
	if cached, ok := r.instances[key]; ok || key == (instanceKey{}) {
		return cached, nil
	}
	var arrays [len(key)]*accessor.Array
	count := math.MaxInt
	for i, index := range key {
		if !index.IsSet() {
			continue
		}
		var err error
		if arrays[i], err = r.store.LoadArray(index, 0); err != nil {
			return nil, err
		}
		count = min(count, arrays[i].Len)
	}
	if count > asset.MaxInstances {
		return nil, fmt.Errorf("the node has %d instances, and the limit is %d", count, asset.MaxInstances)
	}
	r.Scratch.Reserve(2 * mapEntryBytes)
	transforms := r.Retained.Make[mgl64.Mat4](count)
	for i := range transforms {
		r.Budget.CheckContextAt(i)
		values := [len(key)]mgl32.Vec4{1: {3: 1}, 2: {1, 1, 1}}
		for k, array := range arrays {
			if array != nil {
				array.ReadElement(i, values[k][:])
			}
		}
		trs := asset.TRS{
			Translation: exact.WidenVec(values[0].Vec3()), Rotation: exact.WidenVec(values[1].Vec3()).Vec4(float64(values[1][3])), Scale: exact.WidenVec(values[2].Vec3()),
		}
		transforms[i] = trs.Matrix()
	}
	r.instances[key] = transforms
	return transforms, nil
}
