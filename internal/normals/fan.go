package normals

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/mesh"
)

// maxSearchLength bounds the search for the other face of an edge, and for an equal
// vertex. A manifold mesh needs 1 or 2. The bound keeps the time linear when thousands
// of faces share one edge.
const maxSearchLength = 8

// cornersPerPass is the number of corners that are gathered before their fans are processed. A
// loop over the corners of many fans has no unpredictable branch, so its cache misses overlap.
const cornersPerPass = 256

// A fan builds the vertices of a batch of positions, from the triangle fan around each.
type fan struct {
	*smoother
	vertices []mesh.Vertex
	sums     []exact.Vector // for each corner that is a group's root, the group's weighted normals
	// outgoingEdges is a hash table. For a position ID, it has the list of the corners
	// whose outgoing edge ends there.
	outgoingEdges []uint32
	seed          uint32
	_             [64]byte // prevents false sharing with the next fan
}

type corner struct {
	normal             mgl32.Vec3 // of its face
	angle              float32
	corner             uint32
	vertex             uint32 // in the input mesh
	from, to           uint32 // the position IDs of the face's previous and next corners
	nextWithSameTarget uint32 // the next link of its list in outgoingEdges
	parent             uint32 // in the union-find forest of groups, whose roots are their first corners
}

func (c *corner) computeWeightedNormal() exact.Vector {
	return exact.Vector{X: float64(c.normal[0] * c.angle), Y: float64(c.normal[1] * c.angle), Z: float64(c.normal[2] * c.angle)}
}

// smoothBatch replaces f's vertices with those of the positions that have the given corner lists.
func (f *fan) smoothBatch(s *smoother, lists []uint32) {
	if f.smoother == nil {
		f.smoother, f.seed = s, rand.Uint32()|1
		f.vertices = make([]mesh.Vertex, 0, len(lists)+len(lists)/8)
	}
	f.vertices = f.vertices[:0]
	var (
		cornersByTarget ringTable
		buffer          [cornersPerPass + cornersPerPass/4]corner
		ends            [cornersPerPass / 4]int
	)
	for gathered := buffer[:0]; len(lists) > 0; {
		var positionCount int
		gathered, positionCount = gatherCorners(gathered[:0], s.indices, lists[:min(len(lists), len(ends))], ends[:])
		s.computeCorners(gathered)
		start := 0
		for i, end := range ends[:positionCount] {
			corners := gathered[start:end]
			isRing := isSmoothRing(corners, &cornersByTarget, s.minCosine)
			if !isRing {
				f.groupCorners(corners)
			}
			if isRing && f.emitSingleVertex(corners) {
				lists[i] = uint32(len(f.vertices))
			} else {
				lists[i] = 0
				f.emitVertices(corners)
			}
			start = end
		}
		lists = lists[positionCount:]
	}
}

// gatherCorners appends the corners of some of lists, for one pass, and returns the number of
// those lists. It stores the index after each list's last corner in ends.
func gatherCorners(corners []corner, links, lists []uint32, ends []int) (_ []corner, listCount int) {
	for ; listCount < len(lists) && len(corners) < cornersPerPass; listCount++ {
		for link := lists[listCount]; link != 0; link = links[link-1] {
			i := len(corners)
			if i == cap(corners) {
				corners = append(corners, corner{})
			}
			corners = corners[:i+1]
			corners[i].corner, corners[i].parent = link-1, 0
		}
		ends[listCount] = len(corners)
	}
	return corners, listCount
}

// computeCorners sets the vertex, the neighbors, the normal and the angle of each corner.
func (s *smoother) computeCorners(corners []corner) {
	indices, positionIDs, faces := s.mesh.Indices, s.positionIDs, s.faces
	for i := range corners {
		c := &corners[i]
		faceIndex := c.corner / 3
		k := c.corner - 3*faceIndex
		vertex, next, previous := c.corner, c.corner+1-3*(k>>1), c.corner-1+3*((k-1)>>31)
		if indices != nil {
			vertex, next, previous = indices[vertex], indices[next], indices[previous]
		}
		c.vertex, c.to, c.from = vertex, positionIDs[next], positionIDs[previous]
		if faces != nil {
			f := &faces[faceIndex]
			c.normal[0], c.normal[1], c.normal[2], c.angle = f.normal[0], f.normal[1], f.normal[2], f.angles[k]
		}
	}
	if faces == nil {
		computeCornerFaces(corners, s.mesh)
	}
}

// A ringTable maps the low bits of a position ID to a corner whose outgoing edge may end there.
// Its entries are verified, so it is never cleared.
type ringTable [4096]uint8

// isSmoothRing reports whether smooth edges connect the corners in one cycle, as they do at most
// positions. They are then one group. It may miss a ring, which groupCorners then finds.
func isSmoothRing(corners []corner, cornersByTarget *ringTable, minCosine float64) bool {
	const slotCount = uint32(len(cornersByTarget))
	if len(corners) == 0 || len(corners) > math.MaxUint8 {
		return false
	}
	for i := range corners {
		cornersByTarget[corners[i].to%slotCount] = uint8(i)
	}
	from, normal := corners[0].from, exact.NewVector(&corners[0].normal)
	for count := range corners {
		i := int(cornersByTarget[from%slotCount])
		if i >= len(corners) || corners[i].to != from {
			return false
		}
		next := exact.NewVector(&corners[i].normal)
		if !(normal.Dot(next) >= minCosine) {
			return false
		}
		if i == 0 {
			return count+1 == len(corners)
		}
		from, normal = corners[i].from, next
	}
	return false
}

// findEdgeList returns the list of the corners whose outgoing edge ends at a position.
func (f *fan) findEdgeList(corners []corner, positionID uint32) *uint32 {
	for slot := uint64(positionID*f.seed) * uint64(len(f.outgoingEdges)) >> 32; ; slot++ {
		list := &f.outgoingEdges[slot&uint64(len(f.outgoingEdges)-1)]
		if *list == 0 || corners[*list-1].to == positionID {
			return list
		}
	}
}

// groupCorners merges the groups of corners whose faces share a smooth edge.
func (f *fan) groupCorners(corners []corner) {
	// The table is so sparse that a probe's branch is seldom mispredicted.
	slotCount := max(2<<bits.Len(uint(len(corners))), 128)
	f.outgoingEdges = slices.Grow(f.outgoingEdges[:0], slotCount)[:slotCount]
	clear(f.outgoingEdges)
	for i := range corners {
		list := f.findEdgeList(corners, corners[i].to)
		corners[i].parent, corners[i].nextWithSameTarget, *list = uint32(i), *list, uint32(i+1)
	}
	for i := range corners {
		c := &corners[i]
		link := *f.findEdgeList(corners, c.from)
		for n := 0; link != 0 && n < maxSearchLength; n++ {
			d := &corners[link-1]
			if exact.NewVector(&c.normal).Dot(exact.NewVector(&d.normal)) >= f.minCosine {
				p, q := findGroupRoot(corners, uint32(i)), findGroupRoot(corners, link-1)
				corners[max(p, q)].parent = min(p, q)
			}
			link = d.nextWithSameTarget
		}
	}
	for i := range corners {
		c := &corners[i]
		c.parent = corners[c.parent].parent // An earlier corner's parent is already its root.
	}
}

// findGroupRoot returns the first corner of the group of corner i, with path halving.
func findGroupRoot(corners []corner, i uint32) uint32 {
	for c := &corners[i]; c.parent != i; c = &corners[i] {
		c.parent = corners[c.parent].parent
		i = c.parent
	}
	return i
}

// emitSingleVertex is a fast path of emitVertices for one group. It reports false unless the
// corners have the same input vertex. It stores no indices: cores would contend for their cache lines.
func (f *fan) emitSingleVertex(corners []corner) bool {
	n, vertex := len(f.vertices), corners[0].vertex
	sum := corners[0].computeWeightedNormal()
	for i := 1; i < len(corners); i++ {
		c := &corners[i]
		if c.vertex != vertex {
			return false
		}
		sum = sum.Add(c.computeWeightedNormal())
	}
	f.vertices = append(f.vertices, f.mesh.Vertices[vertex])
	storeNormalized(&f.vertices[n].Normal, sum)
	return true
}

// emitVertices gives each corner a vertex with the normal of its group, whose root must be its parent.
func (f *fan) emitVertices(corners []corner) {
	if len(corners) > len(f.sums) {
		f.sums = make([]exact.Vector, len(corners)+len(corners)/4)
	}
	for i := range corners {
		c := &corners[i]
		sum := c.computeWeightedNormal()
		if int(c.parent) != i {
			sum = f.sums[c.parent].Add(sum)
		}
		f.sums[c.parent] = sum
	}
	first, indices, inputVertices := len(f.vertices), f.indices, f.mesh.Vertices
	for i := range corners {
		c := &corners[i]
		src, root := &inputVertices[c.vertex], &corners[c.parent]
		if root != c {
			index := indices[root.corner]
			if root.vertex == c.vertex || f.vertices[index].UV == src.UV && f.vertices[index].Color == src.Color {
				indices[c.corner] = index
				continue
			}
		}
		n := len(f.vertices)
		f.vertices = append(f.vertices, *src)
		storeNormalized(&f.vertices[n].Normal, f.sums[c.parent])
		for index := max(first, n-maxSearchLength); index < n; index++ {
			if f.vertices[index] == f.vertices[n] {
				f.vertices, n = f.vertices[:n], index
			}
		}
		indices[c.corner] = uint32(n)
	}
}

// storeNormalized sets n to a at length 1, or to zero if a has no direction.
func storeNormalized(n *mgl32.Vec3, a exact.Vector) {
	length := math.Sqrt(a.Dot(a))
	if !(length > 0) {
		*n = mgl32.Vec3{}
		return
	}
	k := 1 / length
	n[0], n[1], n[2] = float32(a.X*k), float32(a.Y*k), float32(a.Z*k)
}
