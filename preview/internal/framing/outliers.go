package framing

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
)

// An outlier is a distant vertex whose primitives are too thin or too few to see, such as
// a misplaced vertex or the tip of a wire. Framing on it would shrink the model to a few pixels.
//
// A sample of the primitives gives the core, where the model's area is. That ends the
// search for most models. Otherwise every primitive is assigned to one of a series of
// nested cubic shells around the core, each twice as large as the last, and the outer
// shells are excluded as long as their contents are negligible at their own scale.
const (
	coreSampleCount = 256
	// coreTrim is the fraction of the sample's weight that the core omits at each end of each axis.
	coreTrim = 0.05
	// maxCoreExtent is the size of the core, relative to the model, above which there are no outliers.
	maxCoreExtent = 1.0 / 12
	// maxInlierExtent is the size of the remainder, relative to the model, above which
	// excluding outliers gains too little.
	maxInlierExtent = 1.0 / 3
	// maxOutlierArea is the surface area of a negligible shell, relative to the squared extent
	// of the geometry out to it. A rod of that area is 2 pixels wide in an image of 512.
	maxOutlierArea = 0.012
	// A negligible shell may have minOutlierPoints points, or one for every
	// primitivesPerOutlier primitives of the model if that is more.
	minOutlierPoints, primitivesPerOutlier = 3, 100
	// maxFringeGrowth is the factor by which a negligible shell may enlarge the remainder and
	// still be included, so that small features on the model's surface are not cropped.
	maxFringeGrowth = 1.5
	shellCount      = 64
)

// A primitive is a triangle, line or point in world space. The last two repeat a corner.
type primitive [3]mgl64.Vec3

// fetchPrimitive returns primitive i of mesh, and whether it is finite and its indices are valid.
func fetchPrimitive(mesh *raster.Mesh, toWorld *mgl64.Mat4, i int) (p primitive, ok bool) {
	cornerCount := countCorners(mesh)
	for k := range p {
		position := findPosition(mesh.Vertices, mesh.Indices, i*cornerCount+min(k, cornerCount-1))
		if position == nil {
			return p, false
		}
		if p[k] = transformPoint(toWorld, exact.WidenVec(*position)); !finiteBox.containsPoint(p[k]) {
			return p, false
		}
	}
	return p, true
}

func (p *primitive) area() float64 {
	normal := exact.Cross(p[1].Sub(p[0]), p[2].Sub(p[0]))
	return float64(math.Sqrt(exact.Dot(normal, normal)) / 2)
}

// A coreSample is the position and weight of one primitive.
type coreSample struct {
	position mgl64.Vec3
	weight   float64
}

// sample returns the midpoint of the shortest edge, weighted by the square of the smallest
// altitude. So a sliver weighs little however long it is, and nothing at its apex.
func (p *primitive) sample() (s coreSample) {
	shortest, longest := math.Inf(1), 0.0 // squared
	for k := range p {
		a, b := p[k], p[(k+1)%3]
		length := exact.Dot(a.Sub(b), a.Sub(b))
		if length < shortest {
			shortest, s.position = length, exact.ScaleVec(a.Add(b), 0.5)
		}
		longest = max(longest, length)
	}
	if area := p.area(); area > 0 {
		s.weight = 4 * area * area / longest
	}
	return s
}

// A shell sums the primitives whose farthest vertex is in it.
type shell struct {
	bounds     box // of all vertices in it
	area       float64
	pointCount int64
	hasLines   bool // Lines are visible at any scale.
}

// excludeOutliers sets g.region.
func (g *Geometry) excludeOutliers(ctx context.Context) error {
	var primitiveCount int64
	for i := range g.instances {
		if n := &g.instances[i]; !n.isExcluded {
			primitiveCount += int64(n.object.Mesh.Len())
		}
	}
	all := g.uniteBounds(nil)
	center, radius := findCore(g.samplePrimitives(primitiveCount))
	if !(radius > 0 && radius < maxCoreExtent*all.extent()) {
		return nil
	}
	shells, err := g.measureShells(ctx, center, radius)
	if err != nil {
		return err
	}

	var extents [shellCount]float64 // of the geometry out to each shell
	bounds, last := emptyBox, 0     // last is the outermost shell that is not negligible.
	for i := range shells {
		s := &shells[i]
		bounds.addBox(&s.bounds)
		extents[i] = bounds.extent()
		if s.hasLines || s.area > maxOutlierArea*extents[i]*extents[i] || s.pointCount > max(minOutlierPoints, primitiveCount/primitivesPerOutlier) {
			last = i
		}
	}
	if last+1 < shellCount && extents[last+1] <= maxFringeGrowth*extents[last] {
		last++
	}
	if extents[last] > 0 && extents[last] <= maxInlierExtent*bounds.extent() {
		g.region, g.exceedsBounds = newCube(center, math.Ldexp(radius, last)), true
	}
	return nil
}

// samplePrimitives returns evenly spaced samples of the included primitives, of which there
// are primitiveCount.
func (g *Geometry) samplePrimitives(primitiveCount int64) []coreSample {
	samples := make([]coreSample, 0, min(primitiveCount, coreSampleCount))
	var unweighted []int // the indices in samples of lines and points
	var triangleWeight float64
	stride, next := (primitiveCount+coreSampleCount-1)/coreSampleCount, int64(0)
	for i := range g.instances {
		n := &g.instances[i]
		if n.isExcluded {
			continue
		}
		mesh := n.object.Mesh
		for ; next < int64(mesh.Len()); next += stride {
			if p, ok := fetchPrimitive(mesh, new(n.modelMatrix()), int(next)); ok {
				if mesh.Primitive != raster.Triangles {
					unweighted = append(unweighted, len(samples))
				}
				s := p.sample()
				samples, triangleWeight = append(samples, s), triangleWeight+s.weight
			}
		}
		next -= int64(mesh.Len())
	}
	for _, i := range unweighted {
		samples[i].weight = cmp.Or(triangleWeight/coreSampleCount, math.SmallestNonzeroFloat32*math.SmallestNonzeroFloat32)
	}
	return samples
}

// findCore returns the center and the extent of the box that holds most of the weight of
// samples.
func findCore(samples []coreSample) (center mgl64.Vec3, extent float64) {
	var totalWeight, maxWeight float64
	for _, s := range samples {
		totalWeight, maxWeight = totalWeight+s.weight, max(maxWeight, s.weight)
	}
	if totalWeight == 0 {
		return center, 0
	}
	var core box
	type entry struct{ coordinate, weight float64 }
	sorted := make([]entry, len(samples))
	for k := range center {
		for i := range samples {
			sorted[i] = entry{samples[i].position[k], samples[i].weight}
		}
		slices.SortFunc(sorted, func(a, b entry) int {
			if a.coordinate == b.coordinate {
				return cmp.Compare(a.weight, b.weight)
			}
			return cmp.Compare(a.coordinate, b.coordinate)
		})
		var weightBelow float64
		for _, s := range sorted {
			if weightBelow <= coreTrim*totalWeight {
				core.min[k] = s.coordinate
			}
			if weightBelow < (1-coreTrim)*totalWeight {
				core.max[k] = s.coordinate
			}
			weightBelow += s.weight
		}
	}
	return exact.ScaleVec(core.min.Add(core.max), 0.5), max(core.extent(), math.Sqrt(maxWeight))
}

// measureShells assigns the included primitives to the shells around center. Shell i
// extends to radius·2ⁱ along each axis.
func (g *Geometry) measureShells(ctx context.Context, center mgl64.Vec3, radius float64) (*[shellCount]shell, error) {
	shells := new([shellCount]shell)
	for i := range shells {
		shells[i].bounds = emptyBox
	}
	innermost := newCube(center, radius)
	for i := range g.instances {
		n := &g.instances[i]
		if n.isExcluded {
			continue
		}
		if innermost.containsBox(&n.bounds) {
			shells[0].bounds.addBox(&n.bounds)
			continue
		}
		mesh, toWorld := n.object.Mesh, n.modelMatrix()
		for k := range mesh.Len() {
			if k%chunkSize == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			p, ok := fetchPrimitive(mesh, &toWorld, k)
			if !ok {
				continue
			}
			outermost := 0
			for _, corner := range p {
				offset := corner.Sub(center)
				_, exponent := math.Frexp(max(math.Abs(offset[0]), math.Abs(offset[1]), math.Abs(offset[2])) / radius)
				index := min(max(exponent, 0), shellCount-1)
				shells[index].bounds.addPoint(corner)
				outermost = max(outermost, index)
			}
			switch s := &shells[outermost]; {
			case mesh.Primitive == raster.Points:
				s.pointCount++
			case mesh.Primitive == raster.Lines || n.object.Wireframe:
				s.hasLines = true
			default:
				s.area += p.area()
			}
		}
	}
	return shells, nil
}
