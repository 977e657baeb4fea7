package pbr

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/parallel"
)

// Prefiltering integrates over all directions, so it has no sampling noise and cannot miss
// a small bright source. It is fast because the directions form a quadtree of patches, and
// a patch that is small relative to its distance from the axis of the lobe is treated as
// one direction.
//
// Every product has an explicit conversion, which prevents fused multiply-add.

// A patch is a square region of an octahedral map, and a node of the quadtree.
type patch struct {
	area           float64    // its solid angle
	radiance       mgl64.Vec3 // integrated over that solid angle
	center         mgl64.Vec3 // its mean direction
	weightedCenter mgl64.Vec3 // its mean direction, weighted by radiance
	children       *[4]patch  // nil for a single cell of the map
}

// prefilterEnvironment computes the other levels of t from level 0.
func prefilterEnvironment(t *expr.Table) {
	sharp := selectLevel(t, 0)
	sphere := newPatch(sharp, 0, 0, sharp.size-1)
	sphere.normalize()
	for k := 1; k < roughnessLevels; k++ {
		dst, roughness := selectLevel(t, k), float64(k)/(roughnessLevels-1)
		alpha, cells := float64(roughness*roughness), float64(dst.size-1)
		parallel.ForEachTask(dst.size, 1, func(y int) {
			for x := range dst.size {
				l := lobe{axis: exact.Normalize(decodeOctahedral(float64(x)/cells, float64(y)/cells)), alphaSquared: float64(alpha * alpha)}
				l.addPatch(&sphere)
				*dst.at(x, y) = exact.NarrowVec(exact.ScaleVec(l.radiance, 1/l.weight))
			}
		})
	}
}

// decodeOctahedral is decodeOctahedron on the CPU, without the normalization.
func decodeOctahedral(u, v float64) mgl64.Vec3 {
	x, z := u+u-1, v+v-1
	y := 1 - math.Abs(x) - math.Abs(z)
	return mgl64.Vec3{x - math.Copysign(min(y, 0), x), y, z - math.Copysign(min(y, 0), z)}
}

// newPatch returns the patch of cells×cells cells that starts at (x, y). Its directions
// are sums that are not yet normalized.
func newPatch(l level, x, y, cells int) (p patch) {
	if cells == 1 {
		cellCount := float64(l.size - 1)
		position := decodeOctahedral((float64(x)+0.5)/cellCount, (float64(y)+0.5)/cellCount)
		distance := math.Sqrt(exact.Dot(position, position))
		p.area = 4 / (cellCount * cellCount * distance * distance * distance)
		corners := exact.WidenVec(l.at(x, y).Add(*l.at(x+1, y)).Add(*l.at(x, y+1)).Add(*l.at(x+1, y+1)))
		p.radiance, p.center = exact.ScaleVec(corners, p.area/4), exact.ScaleVec(position, p.area/distance)
		p.weightedCenter = exact.ScaleVec(position, (p.radiance[0]+p.radiance[1]+p.radiance[2])/distance)
		return p
	}
	p.children = new([4]patch)
	for k := range p.children {
		child := newPatch(l, x+k%2*cells/2, y+k/2*cells/2, cells/2)
		p.area, p.radiance, p.center, p.weightedCenter = p.area+child.area, p.radiance.Add(child.radiance), p.center.Add(child.center), p.weightedCenter.Add(child.weightedCenter)
		child.normalize()
		p.children[k] = child
	}
	return p
}

func (p *patch) normalize() {
	p.center, p.weightedCenter = exact.Normalize(p.center), exact.Normalize(p.weightedCenter)
}

// A lobe accumulates the radiance that a rough surface reflects along its normal.
type lobe struct {
	axis         mgl64.Vec3
	alphaSquared float64

	radiance mgl64.Vec3
	weight   float64
}

// A patch is subdivided if its area exceeds maxPatchArea, or maxRelativeArea times the sum
// of its squared distance from the axis and the squared width of the lobe.
const maxPatchArea, maxRelativeArea = 0.1, 0.08

func (l *lobe) addPatch(p *patch) {
	cosine := exact.Dot(l.axis, p.center)
	if cosine < -0.4 && p.area < 0.5 { // The patch is entirely below the horizon.
		return
	}
	if p.children != nil && p.area > min(maxPatchArea, 2*maxRelativeArea*(1-cosine+l.alphaSquared)) {
		for k := range p.children {
			l.addPatch(&p.children[k])
		}
		return
	}
	l.weight += float64(p.area * l.computeDensity(cosine))
	l.radiance = l.radiance.Add(exact.ScaleVec(p.radiance, l.computeDensity(exact.Dot(l.axis, p.weightedCenter))))
}

// computeDensity is proportional to the GGX distribution times the cosine to the light.
func (l *lobe) computeDensity(cosine float64) float64 {
	denominator := float64((1+cosine)*(l.alphaSquared-1)) + 2
	return max(cosine, 0) / (denominator * denominator)
}
