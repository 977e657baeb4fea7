package assemble

import (
	"fmt"
	"slices"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
)

// A draw needs memory and time for every instance, and a few bytes of a file can double
// their number. Instances must therefore fit the budget at these costs, or the default
// budget if that is larger. The first use of a mesh is already counted with its arrays, but
// only up to one primitive for each byte of input, because a glTF accessor needs no data.
const bytesPerObject = 1024

// Blended primitives cost more because they are sorted, and occlude nothing.
var (
	bytesPerOpaquePrimitive  = [...]int64{raster.Triangles: 24, raster.Lines: 96, raster.Points: 48}
	bytesPerBlendedPrimitive = [...]int64{raster.Triangles: 96, raster.Lines: 768, raster.Points: 192}
)

// estimatePrimitiveBytes returns the cost of drawing one primitive of s, in any material variant.
func estimatePrimitiveBytes(s *asset.Submesh) int64 {
	if isBlended(s) || slices.ContainsFunc(s.Variants, func(v asset.Variant) bool { return isBlended(v.Submesh) }) {
		return bytesPerBlendedPrimitive[s.Mesh.Primitive]
	}
	return bytesPerOpaquePrimitive[s.Mesh.Primitive]
}

// isBlended reports whether a submesh of a format that has instances may be translucent.
func isBlended(s *asset.Submesh) bool {
	switch m := s.Material.(type) {
	case *asset.PBRMaterial:
		return m.AlphaMode == asset.AlphaBlend || hasTransmission(m)
	case *asset.LayeredMaterial:
		return m.Color.A > 0 && m.Color.A < 0xff
	}
	return false
}

// subtreeCounts are the totals of a node and its descendants, counting every instance.
type subtreeCounts struct {
	instances, objects, primitives int64
	primitiveBytes                 int64 // the cost of drawing the primitives
	height                         int
	state                          visitState
}

type visitState uint8

const (
	unvisited visitState = iota
	inProgress
	visited
)

// A topologyID identifies the array whose length determines a mesh's number of primitives.
// Submeshes that share it take no more memory than instances of one submesh do.
type topologyID struct {
	indices  arrayID[uint32]
	vertices arrayID[raster.Vertex]
}

func newTopologyID(m *raster.Mesh) topologyID {
	if m.Indices != nil {
		return topologyID{indices: newArrayID(m.Indices)}
	}
	return topologyID{vertices: newArrayID(m.Vertices)}
}

// A graphValidator counts the instances of a node graph without expanding it.
type graphValidator struct {
	asset          *asset.Asset
	scratch        *budget.Allocator
	counts         []subtreeCounts // by node
	seenTopologies map[topologyID]bool
	// exemptCount primitives, which cost exemptBytes, are already counted with their arrays.
	exemptCount, exemptBytes int64
}

// validateGraph returns an upper bound of the number of objects in a's scene. It fails if the
// graph has a cycle or exceeds a limit.
func validateGraph(scratch *budget.Allocator, a *asset.Asset) (objectCount int, err error) {
	scratch = scratch.NewAllocator()
	defer scratch.ReleaseAll()
	v := graphValidator{asset: a, scratch: scratch, counts: scratch.Make[subtreeCounts](len(a.Nodes)), seenTopologies: map[topologyID]bool{}}
	var total subtreeCounts
	if err := v.addChildren(&total, a.Roots, 0); err != nil {
		return 0, err
	}
	const mebibyte = 1 << 20
	drawBytes := bytesPerObject*total.objects + total.primitiveBytes - v.exemptBytes
	if limit := max(scratch.Limit(), budget.DefaultBase); drawBytes > limit {
		return 0, fmt.Errorf("%w: the scene's instances expand to %d objects with %d triangles, lines and points, which require a Loader.Budget of %d MiB to draw, and it is %d MiB",
			budget.ErrExceeded, total.objects, total.primitives, (drawBytes+mebibyte-1)/mebibyte, limit/mebibyte)
	}
	return int(total.objects), nil
}

func (v *graphValidator) addChildren(counts *subtreeCounts, children []int, depth int) error {
	for _, index := range children {
		if err := v.visitNode(index, depth); err != nil {
			return err
		}
		child := &v.counts[index]
		counts.instances += child.instances
		counts.objects += child.objects
		counts.primitives += child.primitives
		counts.primitiveBytes += child.primitiveBytes
		counts.height = max(counts.height, child.height+1)
		if err := counts.checkLimits(); err != nil {
			return err
		}
	}
	return nil
}

func (v *graphValidator) visitNode(index, depth int) error {
	node, counts := &v.asset.Nodes[index], &v.counts[index]
	switch {
	case counts.state == visited:
		return nil
	case counts.state == inProgress && node.Name != "":
		return fmt.Errorf("node %d (%.100q) contains itself", index, node.Name)
	case counts.state == inProgress:
		return fmt.Errorf("node %d contains itself", index)
	case depth > asset.MaxDepth:
		return errTooDeep
	}
	counts.state = inProgress
	v.scratch.ChargeWork(int64(1 + len(node.Submeshes) + len(node.Children)))
	copyCount := int64(1)
	if node.Instances != nil {
		copyCount = int64(len(node.Instances))
	}
	counts.objects = max(copyCount, 1) * int64(len(node.Submeshes))
	counts.instances = max(copyCount, 1) + counts.objects
	if err := counts.checkLimits(); err != nil {
		return err
	}
	for _, s := range node.Submeshes {
		v.scratch.ChargeWork(int64(len(s.Variants)))
		primitiveCount, primitiveBytes := int64(s.Mesh.Len()), estimatePrimitiveBytes(s)
		counts.primitives += copyCount * primitiveCount
		counts.primitiveBytes += copyCount * primitiveCount * primitiveBytes
		if id := newTopologyID(s.Mesh); !v.seenTopologies[id] {
			const mapEntryBytes = 96
			v.scratch.Reserve(mapEntryBytes)
			v.seenTopologies[id] = true
			exemptCount := min(primitiveCount, v.scratch.InputBytes()-v.exemptCount)
			v.exemptCount += exemptCount
			v.exemptBytes += exemptCount * primitiveBytes
		}
	}
	if err := v.addChildren(counts, node.Children, depth+1); err != nil {
		return err
	}
	counts.state = visited
	return counts.checkLimits()
}

var errTooDeep = fmt.Errorf("the scene's nodes are nested more than %d levels deep", asset.MaxDepth)

func (c *subtreeCounts) checkLimits() error {
	switch {
	case c.instances > asset.MaxInstances || c.primitives > asset.MaxElements:
		return fmt.Errorf("%w: the scene's instances expand to more than %d nodes and objects, or %d triangles, lines and points",
			budget.ErrExceeded, asset.MaxInstances, asset.MaxElements)
	case c.height > asset.MaxDepth:
		return errTooDeep
	}
	return nil
}
