package kernels

import (
	"strconv"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// listCustomAttributeKernels returns a kernel for each width of a user-defined vertex attribute.
func listCustomAttributeKernels() (kernels []Kernel) {
	for width := 1; width <= 4; width++ {
		kernels = append(kernels, Kernel{
			Name: "InterpolateCustomAttribute" + strconv.Itoa(width),
			Doc: `sets a row of dst for each component of an attribute, whose values at
the corners of a fragment's primitive are p, q and r, to (q-p)*a + (r-p)*b, plus p if addsBase is set.
maxOffset is the length of values minus 4. InterpolateAttributes must run first, with Weights.`,
			Body: func() {
				DeclarePointerParam("shading", shading, ReadWrite)
				dst, weights := DeclareArrayParam[layout.ColorRows]("dst", ReadWrite), declareRowParams(2)
				a := customAttribute{DeclareSliceParam[float32]("values", ReadOnly), DeclareIntParam("maxOffset"), width}
				order, addsBase := declareFetchOrderParams(), DeclareBoolParam("addsBase")
				isNearEnd := a.locateCorners()
				emitLoops := func(addsBase bool) {
					emitLoop := func(clampsOffsets bool) {
						forEachDivergent(func(i Scalar, _ recordReader) {
							a.interpolate(dst, weights, i, a.newFetcher(i, clampsOffsets), addsBase)
						})
					}
					IfElse(isNearEnd, func() { emitLoop(true) }, func() { emitLoop(false) })
					order.forEachUniform(func(i Scalar, r recordReader) { a.interpolate(dst, weights, i, a.newBroadcaster(r), addsBase) })
				}
				IfElse(addsBase, func() { emitLoops(true) }, func() { emitLoops(false) })
			},
		})
	}
	return kernels
}

// A customAttribute has width values for each vertex. They are the caller's, and have no padding.
type customAttribute struct {
	values    Address
	maxOffset Scalar // the greatest offset at which four words can be read
	width     int
}

// A cornerReader returns the components of the values at one corner of the triangles of a vector.
type cornerReader func(corner int) []Floats

// interpolate computes the vector at i of dst.
func (a customAttribute) interpolate(dst *layout.ColorRows, weights []*layout.Row, i Scalar, readCorner cornerReader, addsBase bool) {
	base, sums := readCorner(0), make([]Floats, a.width)
	for c, row := range weights {
		corner, weight := readCorner(c+1), AddrOf(row).Word(i).Floats()
		for k := range sums {
			term := corner[k].Sub(base[k]).Mul(weight)
			if c > 0 {
				term = sums[k].Add(term)
			}
			sums[k] = term
		}
	}
	for k, sum := range sums {
		if addsBase {
			sum = sum.Add(base[k])
		}
		sum.Store(AddrOf(&dst[k]).Word(i))
	}
}

func getVertexIndicesAddress() Address {
	return AddrOf(&shading.Record[vertexGroup]).Word(Num(vertexWord))
}

// newBroadcaster returns the cornerReader of a uniform vector.
func (a customAttribute) newBroadcaster(r recordReader) cornerReader {
	return func(corner int) (components []Floats) {
		start := a.values.Word(getVertexIndicesAddress().Word(r.offset).Word(Num(corner)).Scalar().MulConst(a.width))
		for k := range a.width {
			components = append(components, start.Word(Num(k)).Float())
		}
		return components
	}
}

// locateCorners sets Shading.CornerOffset for the divergent vectors. It is true if any offset
// exceeds maxOffset, which includes the stale offsets of padding lanes.
func (a customAttribute) locateCorners() Cond {
	greatest := Int(0).Var()
	forEachDivergent(func(i Scalar, r recordReader) {
		vertex := r.read(getVertexIndicesAddress(), 4)
		for corner := range shading.CornerOffset {
			offset := vertex(corner).AsInts().Mul(Int(a.width))
			offset.Store(AddrOf(&shading.CornerOffset[corner]).Word(i))
			greatest.Set(greatest.Max(offset))
		}
	})
	return a.maxOffset.Broadcast().Less(greatest).Any().Scalar().NotZero()
}

// newFetcher returns the cornerReader of the divergent vector at i. A clamped offset has its values
// in later words of the fetched record.
func (a customAttribute) newFetcher(i Scalar, clampsOffsets bool) cornerReader {
	return func(corner int) (components []Floats) {
		offsets := AddrOf(&shading.CornerOffset[corner]).Word(i)
		var excess Ints
		if clampsOffsets {
			clamped := offsets.Ints().MinUnsigned(a.maxOffset.Broadcast())
			excess = offsets.Ints().Sub(clamped)
			clamped.Store(offsets)
		}
		words := a.values.Fetch(offsets, 4)
		for k, component := range words[:a.width] {
			for shift := 1; clampsOffsets && shift+a.width <= len(words); shift++ {
				component = words[k+shift].Merge(component, excess.Equal(Int(shift)))
			}
			components = append(components, component.AsFloats())
		}
		return components
	}
}
