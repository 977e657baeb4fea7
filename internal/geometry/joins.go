package geometry

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/parallel"
)

// unjoined marks a line endpoint at which no join is drawn.
const unjoined = math.MaxUint32

// An endpoint identifies one end of a line by its position in the mesh's index list.
type endpoint uint32

func (e endpoint) other() endpoint { return e ^ 1 }

// noJoins is the result of findLineJoins for a line that draws no join.
var noJoins = [2]uint32{unjoined, unjoined}

// findLineJoins returns the elements of o.joins for the two endpoints of line.
func (o *Object) findLineJoins(line layout.Ref) [2]uint32 {
	if o.joins == nil {
		return noJoins
	}
	return [2]uint32(o.joins[2*(line.Primitive()-o.First):])
}

// A joinFinder finds the endpoints at which the lines of a mesh meet.
type joinFinder struct {
	mesh      mesh.Mesh  // set by Scene.SetMesh, and cleared by findJoins
	storage   []uint32   // backing storage for the joins of all meshes in the scene
	joins     []uint32   // the joins of mesh; nil until one is found
	unmatched []endpoint // endpoints that meet neither adjacent line in the index list
	table     []endpoint // open-addressing hash table of unmatched endpoints plus 1, keyed by position
}

func (j *joinFinder) reset() { j.mesh, j.storage = mesh.Mesh{}, j.storage[:0] }

// findJoins returns one element per endpoint of j.mesh: the index of the far vertex of the
// line that it joins, or unjoined. Of two coincident endpoints, only one draws the join. It
// returns nil if no endpoints coincide. After cancellation some joins are missing.
//
// Each line is matched against its predecessor in the index list. If matchAll is set, the
// remaining endpoints are also matched against each other, which is slower.
func (j *joinFinder) findJoins(cancellation *parallel.Cancellation, matchAll bool) []uint32 {
	j.joins, j.unmatched = nil, j.unmatched[:0]
	j.joinNeighbors(cancellation, matchAll)
	if matchAll && !cancellation.IsCanceled() {
		j.joinUnmatched(cancellation)
	}
	j.mesh = mesh.Mesh{}
	return j.joins
}

func (j *joinFinder) position(e endpoint) *mgl32.Vec3 {
	return &j.mesh.Vertices[j.mesh.VertexIndex(int(e))].Position
}

func (j *joinFinder) joinEndpoints(e, to endpoint) {
	if j.joins == nil {
		start, n := len(j.storage), j.mesh.CornerCount()
		j.storage = slices.Grow(j.storage, n)[:start+n]
		j.joins = j.storage[start:]
		for i := range j.joins {
			j.joins[i] = unjoined
		}
	}
	j.joins[e] = j.mesh.VertexIndex(int(to.other()))
}

// isSamePosition is *a == *b, but faster for positions that differ.
func isSamePosition(a, b *mgl32.Vec3) bool { return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] }

// A pendingEndpoint is an endpoint that is still unmatched, unless position is nil.
type pendingEndpoint struct {
	endpoint
	position *mgl32.Vec3
}

// joinNeighbors joins each line to its predecessor in the index list.
func (j *joinFinder) joinNeighbors(cancellation *parallel.Cancellation, recordUnmatched bool) {
	vertices, endpointCount := j.mesh.Vertices, endpoint(j.mesh.CornerCount())
	var start, finish pendingEndpoint // of the previous line
	for first := endpoint(0); first < endpointCount && !cancellation.IsCanceledAt(int(first/2)); first += 2 {
		from, to := j.mesh.VertexIndex(int(first)), j.mesh.VertexIndex(int(first.other()))
		if max(from, to) >= uint32(len(vertices)) || isSamePosition(&vertices[from].Position, &vertices[to].Position) {
			continue
		}
		a, b := pendingEndpoint{first, &vertices[from].Position}, pendingEndpoint{first.other(), &vertices[to].Position}
		for _, previous := range [...]*pendingEndpoint{&start, &finish} {
			switch {
			case previous.position == nil:
			case a.position != nil && isSamePosition(a.position, previous.position):
				j.joinEndpoints(a.endpoint, previous.endpoint)
				a.position = nil
			case b.position != nil && isSamePosition(b.position, previous.position):
				j.joinEndpoints(b.endpoint, previous.endpoint)
				b.position = nil
			case recordUnmatched:
				j.unmatched = append(j.unmatched, previous.endpoint)
			}
		}
		start, finish = a, b
	}
	for _, e := range []pendingEndpoint{start, finish} {
		if e.position != nil {
			j.unmatched = append(j.unmatched, e.endpoint)
		}
	}
}

// positionSeed is random so that no mesh can be crafted to cause hash collisions. The joins
// do not depend on it.
var positionSeed = maphash.MakeSeed()

// joinUnmatched joins each unmatched endpoint to the first one at the same position.
func (j *joinFinder) joinUnmatched(cancellation *parallel.Cancellation) {
	size := 2 << bits.Len(uint(len(j.unmatched)))
	j.table = slices.Grow(j.table[:0], size)[:size]
	clear(j.table)
	for n, e := range j.unmatched {
		if cancellation.IsCanceledAt(n) {
			return
		}
		p := j.position(e)
		i := int(maphash.Comparable(positionSeed, *p)) & (size - 1)
		for j.table[i] != 0 && *j.position(j.table[i] - 1) != *p {
			i = (i + 1) & (size - 1)
		}
		if j.table[i] == 0 {
			j.table[i] = e + 1
		} else {
			j.joinEndpoints(e, j.table[i]-1)
		}
	}
}
