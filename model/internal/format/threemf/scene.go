package threemf

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/format"
)

var errGradient = errors.New("a gradient of filaments is drawn in the mean of its colors")

// A sceneBuilder converts objects to nodes.
type sceneBuilder struct {
	*document
	nodes []asset.Node
	// nodeIndices has the node of each variant, or inProgress while that is being built.
	nodeIndices map[objectVariant]int
	materials   map[materialKey]*asset.LayeredMaterial
}

const inProgress = -1

// inheritedState is what an object inherits from the component or the item that instances it.
type inheritedState struct {
	filament filament
	palette  *palette
	paint    *volumePaint
}

// An objectVariant is an object with its inherited state. Each has one node.
type objectVariant struct {
	object *object
	inheritedState
}

// A materialKey identifies a material that has no layers.
type materialKey struct {
	color   color.NRGBA
	texture *texture
}

// buildScene returns the asset of the build items on the selected plate, and whether they
// have any triangles.
func buildScene(d *document) (result *asset.Asset, hasGeometry bool, err error) {
	result = &asset.Asset{Unit: d.root.unit}
	for _, p := range d.project.plates {
		result.Plates = d.Retained.Append(result.Plates, p.name)
	}
	plateIndices := assignPlates(d)
	selectedIndex, err := selectPlate(d, result.Plates, plateIndices)
	if err != nil {
		return nil, false, err
	}
	b := &sceneBuilder{document: d, nodeIndices: map[objectVariant]int{}, materials: map[materialKey]*asset.LayeredMaterial{}}
	for i, item := range d.root.items {
		plateIndex := plateIndices[i]
		if item.isHidden || selectedIndex != format.AllPlates && plateIndex != selectedIndex {
			continue
		}
		state := inheritedState{filament: defaultFilament, palette: d.project.palette}
		if plateIndex != noPlate && len(d.project.plates) > 1 {
			state.palette = cmp.Or(d.project.plates[plateIndex].palette, state.palette)
		}
		nodeIndex, err := b.addComponent(d.root, item, state, 0)
		if err != nil {
			return nil, false, err
		}
		result.Roots = d.Retained.Append(result.Roots, nodeIndex)
	}
	result.Nodes = b.nodes
	for i := range b.nodes {
		hasGeometry = hasGeometry || len(b.nodes[i].Submeshes) > 0
	}
	return result, hasGeometry, nil
}

// addNode adds a node and returns its index.
func (b *sceneBuilder) addNode(node asset.Node) int {
	b.Budget.CheckContextAt(len(b.nodes))
	b.nodes = b.Retained.Append(b.nodes, node)
	return len(b.nodes) - 1
}

// addComponent adds the node of a component that is defined in the part parent.
func (b *sceneBuilder) addComponent(parent *modelPart, c component, state inheritedState, depth int) (nodeIndex int, err error) {
	part := parent
	if c.partName != "" {
		if part, err = b.loadPart(c.partName); err != nil {
			return 0, err
		}
	}
	o := part.objects[c.objectID]
	if o == nil {
		return 0, fmt.Errorf("part %.200q has no object %d", part.name, c.objectID)
	}
	child, err := b.findOrAddObject(objectVariant{o, state}, depth)
	if err != nil {
		return 0, err
	}
	for i := range 12 { // The object may have another unit.
		c.transform[i] *= part.unit / parent.unit
	}
	return b.addNode(asset.Node{Transform: c.transform, Children: b.Retained.Append(nil, child)}), nil
}

// findOrAddObject returns the node of a variant, which it adds on the first call.
func (b *sceneBuilder) findOrAddObject(variant objectVariant, depth int) (int, error) {
	switch nodeIndex, exists := b.nodeIndices[variant]; {
	case nodeIndex == inProgress:
		return 0, fmt.Errorf("object %d contains itself", variant.object.id)
	case exists:
		return nodeIndex, nil
	case depth > asset.MaxDepth:
		return 0, fmt.Errorf("components are nested more than %d deep", asset.MaxDepth)
	}
	const mapEntryBytes = 128
	b.Scratch.Reserve(mapEntryBytes)
	b.nodeIndices[variant] = inProgress
	node, err := b.buildObjectNode(variant.object, variant.inheritedState, depth)
	b.nodeIndices[variant] = b.addNode(node)
	return b.nodeIndices[variant], err
}

func (b *sceneBuilder) buildObjectNode(o *object, state inheritedState, depth int) (node asset.Node, err error) {
	var settings objectSettings
	if o.part == b.root {
		settings, state.paint = b.project.objects[o.id], cmp.Or(b.project.paints[o.id], state.paint)
	}
	state.filament = cmp.Or(settings.filament, state.filament)
	node = asset.Node{Name: cmp.Or(settings.name, o.name), Transform: mgl64.Ident4()}
	b.Retained.Reserve(int64(len(o.name)))
	if o.isHidden {
		return node, nil
	}
	b.Budget.ChargeWork(int64(len(settings.triangleRanges) + len(o.components)))
	b.warnIfSet(o.warning)
	for i := range settings.triangleRanges {
		b.warnIfSet(settings.triangleRanges[i].getWarning())
	}
	for _, m := range o.meshes {
		b.addMesh(&node, m, settings.triangleRanges, state)
	}
	if o.unpainted != nil {
		m, err := o.unpainted.buildMesh(b.document, state.paint)
		if err != nil {
			return node, fmt.Errorf("object %d: %w", o.id, err)
		}
		b.addMesh(&node, m, nil, state)
	}
	for i, c := range o.components {
		v, childState := settings.findComponent(i, c.objectID), state
		if v.kind != printedVolume || c.isHidden {
			b.warnIfSet(v.getWarning())
			continue
		}
		childState.filament = cmp.Or(v.filament, state.filament)
		child, err := b.addComponent(o.part, c, childState, depth+1)
		if err != nil {
			return node, err
		}
		b.nodes[child].Name, node.Children = v.name, b.Retained.Append(node.Children, child)
	}
	return node, nil
}

func (b *sceneBuilder) warnIfSet(warning error) {
	if warning != nil {
		b.warnOnce(warning)
	}
}

// addMesh adds a child to parent for each volume of a mesh.
func (b *sceneBuilder) addMesh(parent *asset.Node, m *mesh, volumes []volume, state inheritedState) {
	for i, s := range m.surfaces {
		if i == 0 || s.volumeIndex != m.surfaces[i-1].volumeIndex {
			child := asset.Node{Transform: mgl64.Translate3D(m.origin.Elem())}
			if s.volumeIndex > 0 {
				child.Name = volumes[s.volumeIndex-1].name
			}
			parent.Children = b.Retained.Append(parent.Children, b.addNode(child))
		}
		b.Retained.Reserve(asset.SubmeshBytes)
		submesh, node := s.submesh, &b.nodes[len(b.nodes)-1]
		submesh.Material = b.selectMaterial(s, state)
		node.Submeshes = b.Retained.Append(node.Submeshes, &submesh)
	}
}

// selectMaterial returns the material of a surface. Equal materials without layers are shared.
func (b *sceneBuilder) selectMaterial(s *surface, state inheritedState) *asset.LayeredMaterial {
	if s.layers != nil {
		return &asset.LayeredMaterial{Color: s.color, Layers: s.blendedLayers}
	}
	key := materialKey{s.color, s.texture}
	if key.color == (color.NRGBA{}) && !s.hasVertexColors {
		var isGradient bool
		if key.color, isGradient = state.palette.getColor(cmp.Or(s.filament, state.filament)); isGradient {
			b.warnOnce(errGradient)
		}
	}
	if b.materials[key] == nil {
		b.materials[key] = &asset.LayeredMaterial{Color: key.color}
		if key.texture != nil {
			b.materials[key].Texture = &key.texture.Texture
		}
	}
	return b.materials[key]
}
