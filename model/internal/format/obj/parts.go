package obj

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshbuild"
	"github.com/raster/raster/model/internal/resolve"
)

// maxPartCount bounds the objects and groups that become parts. Some exporters write a
// group for every face, and each part costs a draw call. Further groups are merged into
// their object, and further objects into the unnamed root.
const maxPartCount = 1 << 14

// A partTable maps the names in o and g statements to nodes. A group is a child of the
// current object. Node 0 is the unnamed root.
type partTable struct {
	nodes         []asset.Node
	indices       map[partKey]uint32
	currentObject uint32
}

type partKey struct {
	parent uint32
	name   string
}

// selectObject handles an o statement, and returns the index of its node.
func (t *partTable) selectObject(allocator *budget.Allocator, name string) uint32 {
	t.currentObject = t.findOrAddNode(allocator, partKey{0, name})
	return t.currentObject
}

// selectGroup handles a g statement, and returns the index of its node.
func (t *partTable) selectGroup(allocator *budget.Allocator, name string) uint32 {
	return t.findOrAddNode(allocator, partKey{t.currentObject, name})
}

func (t *partTable) findOrAddNode(allocator *budget.Allocator, key partKey) uint32 {
	t.addRoot(allocator)
	if index, ok := t.indices[key]; ok {
		return index
	}
	if key.name == "" || key.name == t.nodes[key.parent].Name || len(key.name) > resolve.MaxNameLength || len(t.nodes) > maxPartCount {
		return key.parent
	}
	const tableEntryBytes = 128
	allocator.Reserve(int64(tableEntryBytes + len(key.name)))
	index := len(t.nodes)
	t.nodes = allocator.Append(t.nodes, asset.Node{Name: key.name, Transform: mgl64.Ident4()})
	t.nodes[key.parent].Children = append(t.nodes[key.parent].Children, index)
	t.indices[key] = uint32(index)
	return uint32(index)
}

func (t *partTable) addRoot(allocator *budget.Allocator) {
	if t.nodes == nil {
		t.nodes, t.indices = allocator.Append(t.nodes, asset.Node{Transform: mgl64.Ident4()}), map[partKey]uint32{}
	}
}

// buildAsset distributes the surfaces' primitives to the nodes.
func (t *partTable) buildAsset(allocator *budget.Allocator, surfaces []*meshbuild.Surface) *asset.Asset {
	t.addRoot(allocator)
	for _, s := range surfaces {
		s.SplitByPart(allocator, func(part uint32, submesh *asset.Submesh) {
			t.nodes[part].Submeshes = append(t.nodes[part].Submeshes, submesh)
		})
	}
	return &asset.Asset{Nodes: slices.Clip(t.nodes), Roots: []int{0}}
}
