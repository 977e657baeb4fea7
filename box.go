package raster

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/exact"
)

// A Box is the points from Min to Max, both included, along each axis. It may
// be flat, or a single point. The zero Box is empty.
type Box struct {
	Min, Max mgl32.Vec3
}

// Empty reports whether b contains no points: it is the zero Box, a Min is above
// its Max, or a coordinate is NaN or infinite.
func (b Box) Empty() bool {
	return b == Box{} || !exact.IsFinite(b.Min[:]...) || !exact.IsFinite(b.Max[:]...) ||
		b.Min[0] > b.Max[0] || b.Min[1] > b.Max[1] || b.Min[2] > b.Max[2]
}

// Union returns the smallest box that contains both b and c.
func (b Box) Union(c Box) Box {
	if b.Empty() {
		return c
	}
	if !c.Empty() {
		b.includePoint(&c.Min)
		b.includePoint(&c.Max)
	}
	return b
}

// includePoint extends b to contain p.
func (b *Box) includePoint(p *mgl32.Vec3) {
	for i, v := range p {
		if v < b.Min[i] {
			b.Min[i] = v
		}
		if v > b.Max[i] {
			b.Max[i] = v
		}
	}
}

// Bounds returns the smallest box that contains the vertices that m uses, except any that
// is NaN or infinite. If there is none, the box is empty.
//
// A mesh that lies entirely at the origin gets a box one float32 step wide, to distinguish
// it from the zero Box.
func (m *Mesh) Bounds() Box {
	if m == nil {
		return Box{}
	}
	var b Box
	internal := m.toInternal()
	b.Min, b.Max = internal.MeasureCorners(0, internal.CornerCount())
	if b == (Box{}) {
		b.Max[0] = math.SmallestNonzeroFloat32
	}
	if b.Empty() {
		return Box{}
	}
	return b
}
