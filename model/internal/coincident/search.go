package coincident

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshops"
)

const (
	// mapEntryBytes is reserved for each entry of a map.
	mapEntryBytes = 160
	// normalTolerance is half the difference that is allowed in a component of two unit normals.
	normalTolerance = 1.0 / 64
)

// A shell is connected faces of one instance.
type shell struct {
	instance int
	// volume has no normals. Its shell is zero if the faces are tested against each other.
	volume
	// searchRegion bounds the positions at which its faces may conflict with others.
	searchRegion box
}

type shellKey struct {
	instance int
	id       uint32 // Tag.Shell
}

// A faceRef identifies a triangle of an instance.
type faceRef struct{ instance, submesh, triangle int32 }

// A face is a triangle in the normalized space.
type face struct {
	faceRef
	Tag
	corners [3]mgl32.Vec3 // counterclockwise, even if the instance is mirrored
	// lastCovered is the layer of the last face that this one was found to cover, or zero. Long
	// triangles cover many faces of one layer, and one overlap is enough.
	lastCovered coveredLayer
}

// A coveredLayer is the faces of one color in a shell. instance is the index plus 1.
type coveredLayer struct {
	instance          int32
	shell, appearance uint32
}

// An overlap is two coincident faces, as indices into resolver.faces.
type overlap struct{ earlier, later int32 }

// newBox returns the box of positions from lower to upper, enlarged by the tolerance.
func newBox(lower, upper mgl32.Vec3) (b box) {
	for axis := range lower {
		b.setRange(axis, mgl32.Clamp(lower[axis], -1, 1), mgl32.Clamp(upper[axis], -1, 1), tolerance)
	}
	return b
}

// getTag returns an element of tags, which may be nil.
func getTag(tags []Tag, triangle int) Tag {
	if tags == nil {
		return Tag{Order: uint32(triangle)}
	}
	return tags[triangle]
}

// getAppearance returns a value that is equal for triangles of the same uniform color, and
// zero for a triangle whose color varies.
func getAppearance(s *asset.Submesh, materialID uint32, triangle int) uint32 {
	switch {
	case s.Attributes&asset.HasUV != 0:
		return 0
	case s.Attributes&asset.HasColor == 0:
		return materialID
	}
	vertices, corners := s.Mesh.Vertices, s.Mesh.Indices[3*triangle:]
	c := vertices[corners[0]].Color
	if c != vertices[corners[1]].Color || c != vertices[corners[2]].Color {
		return 0
	}
	return 1<<31 | uint32(c.R)<<16 | uint32(c.G)<<8 | uint32(c.B) // Vertex colors are opaque.
}

// forEachShellRun calls visit with each range of consecutive triangles that are in one shell.
func (r *resolver) forEachShellRun(mesh *raster.Mesh, visit func(shellID uint32, start, end int)) {
	tags := r.tags[mesh]
	if tags == nil {
		visit(0, 0, mesh.Len())
	}
	for start, end := 0, 0; start < len(tags); start = end {
		r.scratch.CheckContext()
		for end < len(tags) && tags[end].Shell == tags[start].Shell {
			end++
		}
		visit(tags[start].Shell, start, end)
	}
}

// addShells adds the shells of an instance.
func (r *resolver) addShells(instanceIndex int) {
	submeshes, faceCount := r.getSubmeshes(instanceIndex), 0
	for _, s := range submeshes {
		faceCount += s.Mesh.Len()
	}
	for _, s := range submeshes {
		isTagged := r.tags[s.Mesh] != nil
		if isTagged {
			r.faceCount += s.Mesh.Len()
		}
		r.forEachShellRun(s.Mesh, func(shellID uint32, start, end int) {
			local, bounds := s.Extent.Bounds, meshops.EmptyBox
			if end-start < s.Mesh.Len() {
				local = meshops.ComputeExtent(r.scratch.Budget, &raster.Mesh{Vertices: s.Mesh.Vertices, Indices: s.Mesh.Indices[3*start : 3*end]}).Bounds
			}
			includeBox(&bounds, &r.instances[instanceIndex].transform, local)
			if local.Empty() || bounds == meshops.EmptyBox {
				return
			}
			key := shellKey{instanceIndex, shellID}
			index, exists := r.shellIndices[key]
			if !exists {
				r.scratch.Reserve(mapEntryBytes)
				index = int32(len(r.shells))
				r.shellIndices[key], r.shells = index, r.scratch.Append(r.shells, shell{instanceIndex, emptyVolume, emptyBox})
			}
			run := volume{box: newBox(exact.NarrowVec(bounds.Min), exact.NarrowVec(bounds.Max))}
			if s.Attributes&asset.HasColor == 0 {
				run.appearance = getAppearance(s, r.materialIDs[s.Material], start)
			}
			if !isTagged || faceCount > maxSelfTestFaceCount {
				run.shell = uint32(index + 1)
			}
			r.shells[index].extend(&run)
		})
	}
}

// findConflictingShells sets the search region of each shell.
func (r *resolver) findConflictingShells() error {
	for i := range r.instances {
		if r.addShells(i); r.faceCount > maxFaceCount {
			return errTooComplex
		}
	}
	r.faceCount = 0
	addRegion := func(index int32, other *box) {
		s := &r.shells[index]
		s.searchRegion.extend(other)
		r.instances[s.instance].isSearched = true
	}
	items := r.scratch.Make[item](len(r.shells))
	for i, s := range r.shells {
		items[i] = item{s.volume, int32(i)}
		if s.mayConflict(&s.volume) {
			addRegion(int32(i), &s.box)
		}
	}
	return forEachPair(r.scratch, items, func(a, b *item) {
		addRegion(a.index, &b.box)
		addRegion(b.index, &a.box)
	})
}

// findOverlaps returns the pairs of coincident faces that differ in color.
func (r *resolver) findOverlaps() (overlaps []overlap, err error) {
	var itemList budget.List[item]
	for i := range r.instances {
		if !r.instances[i].isSearched {
			continue
		}
		for j, s := range r.getSubmeshes(i) {
			if r.faceCount += s.Mesh.Len(); r.faceCount > maxFaceCount || itemList.Len() > maxCandidateCount {
				return nil, errTooComplex
			}
			r.addFaces(&itemList, i, j)
		}
	}
	items := slices.AppendSeq(r.scratch.Make[item](itemList.Len())[:0], itemList.All)
	itemList.Free(r.scratch)
	defer r.scratch.Free(items)
	err = forEachPair(r.scratch, items, func(a, b *item) {
		earlier, later := r.getFace(a.index), r.getFace(b.index)
		if compareFaces(earlier, later) > 0 {
			a, b, earlier, later = b, a, later, earlier
		}
		layer := coveredLayer{earlier.instance + 1, earlier.Shell, a.appearance}
		if layer == later.lastCovered || !areCoincident(earlier, later) {
			return
		}
		overlaps, later.lastCovered = r.scratch.Append(overlaps, overlap{a.index, b.index}), layer
		if earlier.instance == later.instance && earlier.Shell == later.Shell {
			r.instances[later.instance].isSelfOverlapping = true
		}
	})
	return overlaps, err
}

// addFaces adds the faces of a submesh that are in their shell's search region, and appends
// their items.
func (r *resolver) addFaces(items *budget.List[item], instanceIndex, submeshIndex int) {
	s, in := r.getSubmeshes(instanceIndex)[submeshIndex], &r.instances[instanceIndex]
	tags, materialID := r.tags[s.Mesh], r.materialIDs[s.Material]
	r.forEachShellRun(s.Mesh, func(shellID uint32, start, end int) {
		shellIndex, exists := r.shellIndices[shellKey{instanceIndex, shellID}]
		if !exists || r.shells[shellIndex].searchRegion == emptyBox {
			return
		}
		for triangle := start; triangle < end; triangle++ {
			r.scratch.CheckContextAt(triangle)
			f := face{faceRef: faceRef{int32(instanceIndex), int32(submeshIndex), int32(triangle)}, Tag: getTag(tags, triangle)}
			for i := range f.corners {
				p := transformPoint(&in.transform, &s.Mesh.Vertices[s.Mesh.Indices[3*triangle+i]].Position)
				f.corners[i] = mgl32.Vec3{float32(p.X), float32(p.Y), float32(p.Z)}
			}
			if in.isMirrored {
				f.corners[1], f.corners[2] = f.corners[2], f.corners[1]
			}
			if bounds, ok := f.computeBox(&r.shells[shellIndex].searchRegion); ok {
				items.Append(r.scratch, item{volume{bounds, getAppearance(s, materialID, triangle), r.shells[shellIndex].shell}, int32(r.faces.Len())})
				r.faces.Append(r.scratch, f)
			}
		}
	})
}

// computeBox returns the box of f. ok is false if f is degenerate or outside region.
func (f *face) computeBox(region *box) (b box, ok bool) {
	for axis := range 3 {
		p, q, r := f.corners[0][axis], f.corners[1][axis], f.corners[2][axis]
		if !(mgl32.Abs(p)+mgl32.Abs(q)+mgl32.Abs(r) < 2) { // A position is not finite.
			return b, false
		}
		b.setRange(axis, min(p, q, r), max(p, q, r), tolerance/2)
	}
	if !b.intersects(region) {
		return b, false
	}
	normal := f.computeNormal()
	if !normal.HasDirection() {
		return b, false
	}
	normal = scaleVector(normal, normalScale/math.Sqrt(normal.Dot(normal)))
	for axis, component := range [...]float64{normal.X, normal.Y, normal.Z} {
		b.setRange(3+axis, float32(component), float32(component), normalScale*normalTolerance)
	}
	return b, true
}

func (f *face) getCorner(index int) exact.Vector { return exact.NewVector(&f.corners[index]) }

// computeNormal returns the outward normal. Its length is twice the area.
func (f *face) computeNormal() exact.Vector {
	return f.getCorner(1).Sub(f.getCorner(0)).Cross(f.getCorner(2).Sub(f.getCorner(0)))
}

func scaleVector(v exact.Vector, scale float64) exact.Vector {
	return exact.Vector{X: float64(v.X * scale), Y: float64(v.Y * scale), Z: float64(v.Z * scale)}
}

// areCoincident reports whether two nearly parallel faces are in one plane and overlap.
func areCoincident(a, b *face) bool {
	normal, otherNormal := a.computeNormal(), b.computeNormal()
	if otherNormal.Dot(otherNormal) > normal.Dot(normal) { // The plane of the larger face is more accurate.
		a, b, normal = b, a, otherNormal
	}
	maxSquare := tolerance * tolerance * normal.Dot(normal)
	for i := range 3 {
		if distance := b.getCorner(i).Sub(a.getCorner(0)).Dot(normal); distance*distance > maxSquare {
			return false
		}
	}
	return !hasSeparatingEdge(a, b, normal) && !hasSeparatingEdge(b, a, normal)
}

// hasSeparatingEdge reports whether b is outside one of the edges of a, within the tolerance.
func hasSeparatingEdge(a, b *face, normal exact.Vector) bool {
	for i := range 3 {
		start := a.getCorner(i)
		inward := normal.Cross(a.getCorner((i + 1) % 3).Sub(start))
		depth := max(b.getCorner(0).Sub(start).Dot(inward), b.getCorner(1).Sub(start).Dot(inward), b.getCorner(2).Sub(start).Dot(inward))
		if depth <= 0 || depth*depth <= tolerance*tolerance*inward.Dot(inward) {
			return true
		}
	}
	return false
}

func (r *resolver) getFace(index int32) *face { return r.faces.At(int(index)) }
