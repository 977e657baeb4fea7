package preview

import (
	"context"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/normals"
)

// A normalsJob generates normals for the objects that have the same triangles.
type normalsJob struct {
	mesh *raster.Mesh
	// preservesIndices is set for a shader that reads barycentric weights. It may have its
	// own attributes for each vertex, such as tangents, so no vertex can be split or moved.
	preservesIndices bool
	result           *raster.Mesh
}

// A jobKey identifies a normalsJob by the memory of its mesh's slices.
type jobKey struct {
	firstVertex             *raster.Vertex
	firstIndex              *uint32
	vertexCount, indexCount int
	preservesIndices        bool
}

func newJobKey(mesh *raster.Mesh, preservesIndices bool) jobKey {
	key := jobKey{&mesh.Vertices[0], nil, len(mesh.Vertices), len(mesh.Indices), preservesIndices}
	if len(mesh.Indices) > 0 {
		key.firstIndex = &mesh.Indices[0]
	}
	return key
}

// hasTriangles reports whether mesh has any faces to generate normals for.
func hasTriangles(mesh *raster.Mesh) bool {
	return mesh.Primitive == raster.Triangles && mesh.Len() > 0 && len(mesh.Vertices) > 0
}

// replaceNormals gives objects new meshes, with normals from source. Memory that the old
// meshes share is copied only once.
func replaceNormals(ctx context.Context, objects []raster.Object, source Normals) error {
	if source == FileNormals {
		return nil
	}
	var jobs []*normalsJob
	jobsByKey, objectJobs, copies := map[jobKey]*normalsJob{}, make([]*normalsJob, len(objects)), vertexCopies{}
	for i := range objects {
		if err := ctx.Err(); err != nil {
			return err
		}
		o := &objects[i]
		if !hasTriangles(o.Mesh) {
			continue
		}
		key := newJobKey(o.Mesh, o.Shader.Inputs()&raster.InputBarycentric != 0)
		if jobsByKey[key] == nil {
			jobsByKey[key] = &normalsJob{mesh: o.Mesh, preservesIndices: key.preservesIndices}
			jobs = append(jobs, jobsByKey[key])
			if key.preservesIndices {
				copies.reserve(o.Mesh.Vertices)
			}
		}
		objectJobs[i] = jobsByKey[key]
	}
	for _, job := range jobs {
		if err := job.run(ctx, source, copies); err != nil {
			return err
		}
	}
	for _, c := range copies {
		err := forEachVertex(ctx, c.vertices, func(v *raster.Vertex) { v.Normal = exact.NarrowVec(exact.Normalize(exact.WidenVec(v.Normal))) })
		if err != nil {
			return err
		}
	}
	for i, job := range objectJobs {
		if job != nil {
			objects[i].Mesh = job.result
		}
	}
	return nil
}

// run sets j.result. If j.preservesIndices, it adds the normals to the vertices in copies,
// for the caller to normalize. An edge then stays sharp only if its faces have separate vertices.
func (j *normalsJob) run(ctx context.Context, source Normals, copies vertexCopies) (err error) {
	var crease float32
	if source == SmoothNormals {
		crease = normals.DefaultCrease
	}
	if !j.preservesIndices {
		j.result, err = smoothMesh(ctx, j.mesh, crease)
		return err
	}
	j.result = &raster.Mesh{Indices: j.mesh.Indices}
	if j.result.Vertices, err = copies.acquire(ctx, j.mesh.Vertices); err != nil || source == FlatNormals {
		return err // A zero normal selects flat shading.
	}
	smoothed, err := smoothMesh(ctx, j.mesh, crease)
	if err != nil || smoothed == j.mesh {
		return err
	}
	for corner, smoothedIndex := range smoothed.Indices {
		if corner%cancellationInterval == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		index := uint32(corner)
		if j.mesh.Indices != nil {
			index = j.mesh.Indices[corner]
		}
		v := &j.result.Vertices[index]
		v.Normal = v.Normal.Add(smoothed.Vertices[smoothedIndex].Normal)
	}
	return nil
}

// smoothMesh returns mesh.SmoothNormals(crease), in time and memory proportional to the
// number of triangles. It returns an invalid mesh unchanged, for a draw to report.
func smoothMesh(ctx context.Context, mesh *raster.Mesh, crease float32) (*raster.Mesh, error) {
	vertices, indices := mesh.Vertices, mesh.Indices
	if indices == nil && len(vertices)%3 != 0 || len(indices)%3 != 0 || len(indices) > 0 && uint(slices.Max(indices)) >= uint(len(vertices)) {
		return mesh, nil
	}
	if isSparse(mesh) {
		vertices, indices = make([]raster.Vertex, len(indices)), nil
		for i, index := range mesh.Indices {
			if i%cancellationInterval == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			vertices[i] = mesh.Vertices[index]
		}
	}
	vertices, indices, err := normals.Generate(ctx, vertices, indices, float64(crease))
	return &raster.Mesh{Vertices: vertices, Indices: indices}, err
}

// vertexCopies holds one copy of each array that slices of vertices point into. The key is
// the last element within their capacity, which all slices of an array have in common.
type vertexCopies map[*raster.Vertex]*vertexCopy

type vertexCopy struct {
	source   []raster.Vertex // the smallest slice that contains all the reserved ones
	vertices []raster.Vertex // nil until acquire
}

func findArrayEnd(vertices []raster.Vertex) *raster.Vertex {
	return &vertices[:cap(vertices)][cap(vertices)-1]
}

// reserve extends the copy of an array to contain vertices, and returns the number of
// vertices that it grew by.
func (copies vertexCopies) reserve(vertices []raster.Vertex) int {
	c := copies[findArrayEnd(vertices)]
	if c == nil {
		copies[findArrayEnd(vertices)] = &vertexCopy{source: vertices}
		return len(vertices)
	}
	oldCount := len(c.source)
	tailCount := min(cap(c.source)-len(c.source), cap(vertices)-len(vertices))
	if cap(vertices) > cap(c.source) {
		c.source = vertices
	}
	c.source = c.source[:cap(c.source)-tailCount]
	return len(c.source) - oldCount
}

// acquire returns the copy of a slice that was reserved. Its normals start as zero.
func (copies vertexCopies) acquire(ctx context.Context, vertices []raster.Vertex) ([]raster.Vertex, error) {
	c := copies[findArrayEnd(vertices)]
	if c.vertices == nil {
		c.vertices = make([]raster.Vertex, 0, len(c.source))
		err := forEachVertex(ctx, c.source, func(v *raster.Vertex) {
			c.vertices = append(c.vertices, *v)
			c.vertices[len(c.vertices)-1].Normal = mgl32.Vec3{}
		})
		if err != nil {
			return nil, err
		}
	}
	return c.vertices[cap(c.source)-cap(vertices):][:len(vertices)], nil
}
