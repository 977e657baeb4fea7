package kernels

import (
	"math"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// A line has a constant depth across its width, so a sloped face that contains it would occlude
// half of it. These kernels find the samples at which a face intersects the nearest line or point,
// and offset its depth to just in front of the face.
//
// They run before anything is drawn in a tile, and so reuse two of its planes as scratch space.
var (
	lineDepth  = &tile.Depth
	lineRadius = &tile.VisibleDepth
)

func listPolygonOffsetKernels() []Kernel {
	return append(specializeForSamplings(genericSamplings, func(s sampling) Kernel {
		return Kernel{
			Name: "FindNearestLine",
			Doc: `records the samples of Covered that are the nearest so far, and initializes their
PolygonOffset. They are at most radius subpixels from the center of their line.`,
			Body: func() {
				DeclarePointerParam("tile", tile, ReadWrite)
				findNearestLine(s, DeclareFloatParam("radius"))
			},
		}
	}), specializeForSamplings(genericSamplings, func(s sampling) Kernel {
		return Kernel{
			Name: "ComputePolygonOffset",
			Doc: `records in PolygonOffset where the faces of Covered intersect the nearest line,
and reports whether any does. flatScale multiplies the rounding error that is allowed for a line
in a face of constant depth.`,
			Body: func() {
				DeclarePointerParam("tile", tile, ReadWrite)
				ReturnBool(computePolygonOffset(s, DeclareStructParam[layout.DepthRounding]("rounding"), DeclareFloatParam("flatScale")))
			},
		}
	})...)
}

// forEachCoveredDepth runs body for the samples of Covered, with their depths.
func forEachCoveredDepth(s sampling, body func(v *coverageEntry, index planeIndex, z Floats, m Mask)) {
	s.forEachEntry(&tile.Covered, varyingDepth, func(v *coverageEntry) {
		ForEachActiveSubvector(v.pixels, func(lane Scalar, pixels Mask) {
			v.forEachSample(lane, pixels, func(sample Scalar, index planeIndex, m Mask) { body(v, index, v.computeSampleDepth(sample, lane), m) })
		})
	})
}

func findNearestLine(s sampling, radius Floats) {
	forEachCoveredDepth(s, func(_ *coverageEntry, index planeIndex, z Floats, m Mask) {
		m = m.And(z.LessEqual(index.getAddressIn(AddrOf(lineDepth)).Floats()))
		storeMerged(index.getAddressIn(AddrOf(lineDepth)), z, m)
		storeMerged(index.getAddressIn(AddrOf(lineRadius)), radius, m)
		storeMerged(index.getAddressIn(AddrOf(&tile.PolygonOffset.Depth)), FloatInf(), m)
		storeMerged(index.getAddressIn(AddrOf(&tile.PolygonOffset.Limit)), Float(-math.MaxFloat32), m)
	})
}

func computePolygonOffset(s sampling, rounding *layout.DepthRounding, flatScale Floats) Cond {
	zero, found := Float(0), Num(0).Var()
	forEachCoveredDepth(s, func(v *coverageEntry, index planeIndex, z Floats, m Mask) {
		line := index.getAddressIn(AddrOf(lineDepth)).Floats()
		m = m.And(line.Less(FloatInf()))
		gradient := v.zx.Abs().Add(v.zy.Abs())
		maxError := z.Abs().Mul(AddrOf(&rounding.Relative).Float()).Add(AddrOf(&rounding.Absolute).Float())
		radius := index.getAddressIn(AddrOf(lineRadius)).Floats().Merge(zero, m)
		margin := gradient.Mul(radius).Add(maxError.Merge(maxError.Mul(flatScale), zero.Less(gradient)))
		m = m.And(zero.Less(margin)).And(line.Sub(z).Abs().LessEqual(margin))

		offsetDepth := z.Sub(maxError.Mul(Float(0.5)).Max(Float(1e-30))).Max(Float(-math.MaxFloat32))
		depth, limit := index.getAddressIn(AddrOf(&tile.PolygonOffset.Depth)), index.getAddressIn(AddrOf(&tile.PolygonOffset.Limit))
		storeMerged(depth, offsetDepth.Min(depth.Floats()), m)
		storeMerged(limit, z.Add(margin).Max(line).Max(limit.Floats()), m)
		found.Set(found.Or(m.ToBits()))
	})
	return found.NotZero()
}

// applyPolygonOffset returns the depth of a sample, which is z unless Pass.HasPolygonOffset is set.
func applyPolygonOffset(pass *layout.Pass, z Floats, index planeIndex) Floats {
	result := z.Var()
	If(isSet(&pass.HasPolygonOffset), func() {
		inFace := z.LessEqual(index.getAddressIn(AddrOf(&tile.PolygonOffset.Limit)).Floats())
		result.Set(index.getAddressIn(AddrOf(&tile.PolygonOffset.Depth)).Floats().Min(z).Merge(z, inFace))
	})
	return result
}
