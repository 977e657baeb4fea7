package meshops

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
)

// ComputeExtent returns the extent of the vertices that a mesh uses. Its time is
// proportional to the mesh's corners, however many vertices it shares with other meshes.
func ComputeExtent(b *budget.Budget, mesh *raster.Mesh) (extent asset.Extent) {
	const chunkLength = 256
	b.CheckContext()
	if mesh.Indices == nil {
		return ComputeVertexExtent(mesh.Vertices)
	}
	if len(mesh.Indices) < len(mesh.Vertices)/8 {
		var gathered [chunkLength]raster.Vertex
		for chunk := range slices.Chunk(mesh.Indices, chunkLength) {
			for i, index := range chunk {
				gathered[i].Position = mesh.Vertices[index].Position
			}
			extent = extent.Union(ComputeVertexExtent(gathered[:len(chunk)]))
		}
		return extent
	}
	scratch := b.NewAllocator()
	defer scratch.ReleaseAll()
	isUsed := scratch.Make[bool](len(mesh.Vertices))
	for _, index := range mesh.Indices {
		isUsed[index] = true
	}
	for start := 0; start < len(isUsed); start++ {
		end := start
		for end < len(isUsed) && isUsed[end] {
			end++
		}
		if end > start {
			extent, start = extent.Union(ComputeVertexExtent(mesh.Vertices[start:end])), end
		}
	}
	return extent
}

// ComputeVertexExtent returns the extent of all of vertices.
func ComputeVertexExtent(vertices []raster.Vertex) asset.Extent {
	return asset.Extent{Bounds: ComputeBounds(vertices), NonFiniteCount: CountNonFinite(vertices)}
}

// ComputeBounds returns the bounding box of the finite positions.
func ComputeBounds(vertices []raster.Vertex) raster.Box {
	box := (&raster.Mesh{Vertices: vertices}).Bounds()
	// Adding 0 converts -0 to 0, so that a union of boxes does not depend on their order.
	return raster.Box{Min: box.Min.Add(mgl32.Vec3{}), Max: box.Max.Add(mgl32.Vec3{})}
}

// CountNonFinite returns the number of positions that are NaN or infinite.
func CountNonFinite(vertices []raster.Vertex) (count int) {
	for i := range vertices {
		// The sum is faster to test, and is finite unless it overflows.
		if p := &vertices[i].Position; !exact.IsFinite(p[0]+p[1]+p[2]) && !exact.IsFinite(p[:]...) {
			count++
		}
	}
	return count
}

// ChooseOrigin returns the offset to subtract from positions between lower and upper. On
// each axis it is their center, rounded to an integer, if that is far from zero.
func ChooseOrigin(lower, upper mgl64.Vec3) (origin mgl64.Vec3) {
	size := upper.Sub(lower)
	for i := range origin {
		if center := math.Round((lower[i] + upper[i]) / 2); math.Abs(center) > max(MaxPreciseDistance(size), size[i]) {
			origin[i] = center
		}
	}
	return origin
}

// MaxPreciseDistance returns the distance from zero beyond which the spacing of float32
// values exceeds 1/256 of a unit, or 1/4096 of a model of the given size.
func MaxPreciseDistance(size mgl64.Vec3) float64 {
	const maxDistance = 1 << 16
	if longestSide := max(size[0], size[1], size[2]); longestSide > 0 {
		return min(maxDistance, 4096*longestSide)
	}
	return maxDistance
}

// A Box is a float64 bounding box, which keeps its precision far from zero.
type Box struct{ Min, Max mgl64.Vec3 }

// EmptyBox contains no point.
var EmptyBox = Box{mgl64.Vec3{math.Inf(1), math.Inf(1), math.Inf(1)}, mgl64.Vec3{math.Inf(-1), math.Inf(-1), math.Inf(-1)}}

// Include extends b to contain a point, if that is finite in float32.
func (b *Box) Include(point mgl64.Vec3) {
	if !(math.Abs(point[0]) <= math.MaxFloat32 && math.Abs(point[1]) <= math.MaxFloat32 && math.Abs(point[2]) <= math.MaxFloat32) {
		return
	}
	for i, coordinate := range point {
		if coordinate < b.Min[i] {
			b.Min[i] = coordinate
		}
		if coordinate > b.Max[i] {
			b.Max[i] = coordinate
		}
	}
}
