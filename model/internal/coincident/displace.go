package coincident

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/meshops"
)

// A layerKey identifies faces that move together: a shell, or if the instance overlaps
// itself, the faces of one color in a shell.
type layerKey struct {
	shellKey
	submesh    int32
	appearance uint32
}

// A vertexKey identifies the vertices of a layer at one position. They move together, so that
// no crack opens between submeshes.
type vertexKey struct {
	layerKey
	position mgl32.Vec3
}

// A displacer moves the vertices of the faces that cover others.
type displacer struct {
	*resolver
	offsets map[vertexKey]exact.Vector // in the normalized space
}

// compareFaces orders faces as the file does.
func compareFaces(a, b *face) int {
	if a.instance != b.instance {
		return cmp.Compare(a.instance, b.instance)
	}
	return cmp.Compare(a.Order, b.Order)
}

// displaceFaces displaces the later face of each overlap.
func displaceFaces(r *resolver, overlaps []overlap) {
	d := &displacer{r, map[vertexKey]exact.Vector{}}
	comparisonCount := 0
	slices.SortFunc(overlaps, func(a, b overlap) int {
		comparisonCount++
		r.scratch.CheckContextAt(comparisonCount)
		return cmp.Or(compareFaces(r.getFace(a.later), r.getFace(b.later)), cmp.Compare(a.earlier, b.earlier))
	})
	// The level of a layer exceeds that of each layer that it covers.
	levels, maxLevel := map[layerKey]int{}, 1
	for i, o := range overlaps {
		r.scratch.CheckContextAt(i)
		earlier, later := d.getLayer(r.getFace(o.earlier).faceRef), d.getLayer(r.getFace(o.later).faceRef)
		if level := levels[earlier] + 1; earlier != later && level > levels[later] {
			r.scratch.Reserve(mapEntryBytes)
			levels[later], maxLevel = level, max(maxLevel, level)
		}
	}
	step := min(levelOffset, maxOffset/float64(maxLevel))
	overlaps = slices.CompactFunc(overlaps, func(a, b overlap) bool { return a.later == b.later })
	// Moving a vertex for one face can undo its offset for another at an acute edge, so the
	// constraints are applied repeatedly.
	const passCount = 3
	for range passCount {
		for i, o := range overlaps {
			r.scratch.CheckContextAt(i)
			f := r.getFace(o.later)
			d.offsetFace(f, step*float64(levels[d.getLayer(f.faceRef)]))
		}
	}
	for i := range r.instances {
		if r.instances[i].isDisplaced {
			d.applyOffsets(i)
		}
	}
}

func (d *displacer) getLayer(f faceRef) layerKey {
	s := d.getSubmeshes(int(f.instance))[f.submesh]
	key := layerKey{shellKey: shellKey{int(f.instance), getTag(d.tags[s.Mesh], int(f.triangle)).Shell}}
	if d.instances[f.instance].isSelfOverlapping {
		key.submesh, key.appearance = f.submesh, getAppearance(s, 1, int(f.triangle))
	}
	return key
}

// offsetFace increases the offsets of a face's vertices to at least distance along its normal.
func (d *displacer) offsetFace(f *face, distance float64) {
	mesh, normal := d.getSubmeshes(int(f.instance))[f.submesh].Mesh, f.computeNormal()
	normal = scaleVector(normal, 1/math.Sqrt(normal.Dot(normal)))
	key := vertexKey{layerKey: d.getLayer(f.faceRef)}
	for _, vertex := range mesh.Indices[3*f.triangle:][:3] {
		key.position = mesh.Vertices[vertex].Position
		offset, exists := d.offsets[key]
		if missing := float64(distance) - offset.Dot(normal); missing > 0 {
			if !exists {
				d.scratch.Reserve(mapEntryBytes)
			}
			d.offsets[key], d.instances[f.instance].isDisplaced = offset.Add(scaleVector(normal, missing)), true
		}
	}
}

// applyOffsets gives an instance its own copies of the submeshes whose vertices move.
func (d *displacer) applyOffsets(instanceIndex int) {
	inverse, ok := exact.InvertMat(d.instances[instanceIndex].transform)
	if !ok {
		return
	}
	originals := d.getSubmeshes(instanceIndex)
	submeshes := append(d.retained.Make[*asset.Submesh](len(originals))[:0], originals...)
	for i, s := range originals {
		var vertices []raster.Vertex
		isVisited := d.scratch.Make[bool](len(s.Mesh.Vertices))
		for corner, vertex := range s.Mesh.Indices {
			d.scratch.CheckContextAt(corner)
			if isVisited[vertex] {
				continue
			}
			isVisited[vertex] = true
			position := s.Mesh.Vertices[vertex].Position
			offset, exists := d.offsets[vertexKey{d.getLayer(faceRef{int32(instanceIndex), int32(i), int32(corner / 3)}), position}]
			if !exists {
				continue
			}
			if vertices == nil {
				vertices = append(d.retained.Make[raster.Vertex](len(s.Mesh.Vertices))[:0], s.Mesh.Vertices...)
			}
			vertices[vertex].Position = addOffset(position, exact.MulVec(&inverse, mgl64.Vec4{offset.X, offset.Y, offset.Z, 0}).Vec3())
		}
		d.scratch.Free(isVisited)
		if vertices != nil {
			d.retained.Reserve(asset.SubmeshBytes)
			submeshes[i] = new(*s)
			submeshes[i].Mesh, submeshes[i].Extent = &raster.Mesh{Vertices: vertices, Indices: s.Mesh.Indices}, meshops.ComputeVertexExtent(vertices)
		}
	}
	d.copyNode(instanceIndex).Submeshes = submeshes
}

// addOffset returns position + offset. A coordinate that is far from zero is not rounded back
// to its old value, unless its offset is negligible.
func addOffset(position mgl32.Vec3, offset mgl64.Vec3) mgl32.Vec3 {
	sum := exact.NarrowVec(exact.WidenVec(position).Add(offset))
	for axis, component := range offset {
		if sum[axis] == position[axis] && 4*component*component > exact.Dot(offset, offset) {
			sum[axis] = math.Nextafter32(sum[axis], float32(math.Copysign(math.MaxFloat32, component)))
		}
	}
	return sum
}

// copyNode returns the node of an instance, after copying it and its ancestors so that no
// other instance shares them.
func (d *displacer) copyNode(instanceIndex int) *asset.Node {
	in := &d.instances[instanceIndex]
	if !in.isCopied {
		siblings := d.scene.Roots
		if in.parent >= 0 {
			siblings = d.copyNode(in.parent).Children
		}
		node := d.scene.Nodes[in.nodeIndex]
		node.Children = append(d.retained.Make[int](len(node.Children))[:0], node.Children...)
		d.scene.Nodes = d.retained.Append(d.scene.Nodes, node)
		in.nodeIndex, in.isCopied = len(d.scene.Nodes)-1, true
		siblings[in.slot] = in.nodeIndex
	}
	return &d.scene.Nodes[in.nodeIndex]
}
