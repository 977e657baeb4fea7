// Package pointcloud chooses the size of a cloud's points, and computes its eye-dome lighting.
package pointcloud

import (
	"context"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
)

const (
	// minPointCount is the size of the smallest cloud. Fewer points are markers.
	minPointCount = 256
	// The spacing is estimated from the distance of each of queryCount points to its
	// neighborCount nearest neighbors, in a sample of up to maxSampleCount.
	queryCount, neighborCount, maxSampleCount = 31, 8, 8192
	// sizePerSpacing is the side of a point relative to the spacing. Squares of that side at
	// random positions cover 99.99% of a surface.
	sizePerSpacing = 3
	// A cloud is sparse if that side exceeds maxDenseSide times the cloud's diameter.
	maxDenseSide = 0.06
	// A point is at least minSize pixels wide. Relative to the image, it is at most maxSparseSize
	// in a sparse cloud, and maxDenseSize in another.
	minSize, maxSparseSize, maxDenseSize = 1, 1.0 / 85, 1.0 / 24
)

// IsCloud reports whether m is a point cloud.
func IsCloud(m *raster.Mesh) bool { return m.Primitive == raster.Points && m.Len() >= minPointCount }

// A Density describes the distribution of a cloud's points, in the coordinates of its mesh.
type Density struct {
	// spacing is the side of the square that holds one point, on the assumption that the
	// points lie on a surface.
	spacing float64
	// queries are points that represent the cloud.
	queries []mgl64.Vec3
	// isDense says that the points are near enough to form a surface. It does not depend on
	// the view, so the size changes continuously in a turntable.
	isDense bool
}

// MeasureDensity returns the density of the cloud m. Its time does not depend on the size of m.
func MeasureDensity(ctx context.Context, m *raster.Mesh) (*Density, error) {
	samples := samplePositions(m)
	d := &Density{}
	var squaredRadii []float32
	for i := 0; i < queryCount && len(samples) > 0; i++ {
		query := samples[(2*i+1)*len(samples)/(2*queryCount)]
		if squaredRadius, ok := findSquaredRadius(samples, query); ok {
			squaredRadii, d.queries = append(squaredRadii, squaredRadius), append(d.queries, exact.WidenVec(query))
		}
	}
	if len(squaredRadii) > 0 {
		slices.Sort(squaredRadii)
		area := math.Pi * float64(squaredRadii[len(squaredRadii)/2])
		d.spacing = math.Sqrt(area / neighborCount * float64(len(samples)) / float64(m.Len()))
		d.isDense = sizePerSpacing*d.spacing <= maxDenseSide*measureDiameter(d.queries)
	}
	return d, ctx.Err()
}

// measureDiameter returns the largest distance between two of points.
func measureDiameter(points []mgl64.Vec3) float64 {
	var squaredDiameter float64
	for i, p := range points {
		for _, q := range points[:i] {
			offset := p.Sub(q)
			squaredDiameter = max(squaredDiameter, exact.Dot(offset, offset))
		}
	}
	return math.Sqrt(squaredDiameter)
}

// samplePositions returns a stratified sample of the finite positions of m. A constant stride
// would alias with the rows of a scan.
func samplePositions(m *raster.Mesh) []mgl32.Vec3 {
	pointCount := uint64(m.Len())
	count := min(pointCount, maxSampleCount)
	samples := make([]mgl32.Vec3, 0, count)
	for i := range count {
		start, end := i*pointCount/count, (i+1)*pointCount/count
		hash := (i + 1) * 0x9e3779b97f4a7c15 // 2⁶⁴ divided by the golden ratio
		index := start + (hash^hash>>29)*0xbf58476d1ce4e5b9>>32%(end-start)
		if m.Indices != nil {
			index = uint64(m.Indices[index])
		}
		if index < uint64(len(m.Vertices)) && exact.IsFinite(m.Vertices[index].Position[:]...) {
			samples = append(samples, m.Vertices[index].Position)
		}
	}
	return samples
}

// findSquaredRadius returns the squared distance from query to the last of its neighborCount
// nearest neighbors, and false if it has too few.
func findSquaredRadius(samples []mgl32.Vec3, query mgl32.Vec3) (float32, bool) {
	var nearest [neighborCount]float32 // in ascending order
	for i := range nearest {
		nearest[i] = math.MaxFloat32
	}
	for i := range samples {
		x, y, z := samples[i][0]-query[0], samples[i][1]-query[1], samples[i][2]-query[2]
		if squared := float32(x*x) + float32(y*y) + float32(z*z); squared < nearest[neighborCount-1] && squared > 0 {
			nearest[neighborCount-1] = squared
			slices.Sort(nearest[:])
		}
	}
	return nearest[neighborCount-1], nearest[neighborCount-1] < math.MaxFloat32
}

// ChooseSize returns the size of the points, in pixels, with which a surface is closed. It is
// limited, so that a sparse cloud shows distinct points. toClip transforms the mesh to clip
// space, and the image has the given width and height.
func (d *Density) ChooseSize(toClip *mgl64.Mat4, width, height int) float32 {
	maxRelativeSize := maxSparseSize
	if d.isDense {
		maxRelativeSize = maxDenseSize
	}
	maxSize := max(2, float64(min(width, height))*maxRelativeSize)
	var distances []float64
	for _, p := range d.queries {
		if w := exact.MulRow(toClip, 3, p[0], p[1], p[2], 1); w > 0 {
			distances = append(distances, w)
		}
	}
	if len(distances) == 0 {
		return float32(maxSize)
	}
	slices.Sort(distances)
	row := toClip.Row(1).Vec3()
	pixelsPerUnit := math.Sqrt(exact.Dot(row, row)) * float64(height) / 2 / distances[len(distances)/2]
	if size := sizePerSpacing * d.spacing * pixelsPerUnit; size < maxSize {
		return float32(max(size, minSize))
	}
	return float32(maxSize)
}
