package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listInterpolateKernels() []Kernel {
	return []Kernel{{
		Name: "InterpolateAttributes",
		Doc: `computes the requested attribute rows for n fragments. ids and positions are as in
layout.Fragments, with two vectors of padding.`,
		Body: func() {
			DeclarePointerParam("shading", shading, ReadWrite)
			ids, positions := DeclareSliceParam[layout.SampleID]("ids", ReadOnly), DeclareSliceParam[layout.XY]("positions", ReadOnly)
			interpolateAttributes(ids, positions, DeclareStructParam[layout.Interpolation]("request"), DeclareIntParam("n"))
		},
	}}
}

// computeSlot returns the slot of a sample's triangle. serial is the serial number of slot 0.
func computeSlot(id, serial Ints) Ints {
	return id.ShiftAllRight(layout.IDShift).Sub(serial).MinUnsigned(Int(layout.SlotCount - 1))
}

// An interpolator evaluates the attribute planes of a triangle at a fragment's position.
type interpolator struct {
	reader                 recordReader
	header                 record
	isAffine               bool // the divisor is known to be 1
	x, y, divisor, inverse Floats
}

func newInterpolator(position Ints, reader recordReader, varying layout.Attributes) *interpolator {
	p := &interpolator{reader: reader, isAffine: varying&layout.Perspective == 0}
	p.header = p.fetchGroup(headerGroup)
	p.x, p.y = extractHalf(position, 0).ConvertToFloats().Sub(p.header(0)), extractHalf(position, 1).ConvertToFloats().Sub(p.header(1))
	p.divisor = Float(1).Add(p.header(2).Mul(p.x)).Add(p.header(3).Mul(p.y))
	p.inverse = Float(1).Div(p.divisor)
	return p
}

// fetchGroup fetches one of the triangle's groups from Record.
func (p *interpolator) fetchGroup(index int) record {
	return p.reader.read(AddrOf(&shading.Record[index]), 8)
}

// readBase returns the base of coordinate k of the group g. That of z is in the header, at zWord.
func (p *interpolator) readBase(g record, k, zWord int) Floats {
	if k == 2 {
		return p.header(zWord)
	}
	return g(6 + k)
}

func (p *interpolator) computeAffineDelta(g record, k int) Floats {
	return plane{dx: g(2 * k), dy: g(2*k + 1)}.evaluateDelta(p.x, p.y)
}

// computeDelta returns the value of plane k of the group g, minus its base.
func (p *interpolator) computeDelta(g record, k int) Floats {
	if p.isAffine {
		return p.computeAffineDelta(g, k)
	}
	return p.computeAffineDelta(g, k).Mul(p.inverse)
}

// newDifferentiator returns a function that computes the per-pixel derivative along axis of plane k
// of the group g, given the result of delta for each plane.
func (p *interpolator) newDifferentiator(g record, deltas []Floats) func(k, axis int) Floats {
	if p.isAffine {
		return func(k, axis int) Floats { return g(2*k + axis).Mul(Float(layout.Subpixels)) }
	}
	perPixel := p.inverse.Mul(Float(layout.Subpixels))
	return func(k, axis int) Floats { return g(2*k + axis).Sub(deltas[k].Mul(p.header(2 + axis))).Mul(perPixel) }
}

// squaredStep returns Coordinates.SquaredStep, given the UV group and its deltas.
func (p *interpolator) squaredStep(g record, deltas []Floats) Floats {
	if p.isAffine {
		return g(6)
	}
	return computeSquaredStep(p.newDifferentiator(g, deltas))
}

// computeSquaredStep returns the squared length of the longer of two vectors, each of which has the
// derivatives of u (k = 0) and v (k = 1) along one axis.
func computeSquaredStep(derivative func(k, axis int) Floats) Floats {
	squared := func(axis int) Floats {
		du, dv := derivative(0, axis), derivative(1, axis)
		return du.Mul(du).Add(dv.Mul(dv))
	}
	return squared(0).Max(squared(1))
}

// branchedAttributes are tested within every loop, because they would multiply the number of
// specializedSets.
const branchedAttributes = layout.UVDerivative | layout.UVStep | layout.FixedColors

// specializedSets are the attribute sets that have a specialized loop. A set with
// flags from layout.AllVarying also matches requests without them, so it comes later.
var specializedSets = func() []layout.Attributes {
	const (
		flatColor, smoothColor = layout.VertexColor, layout.VertexColor | layout.VaryingColor
		textured, lit          = layout.UV, layout.Normal
		perspective            = layout.Perspective
	)
	return []layout.Attributes{
		smoothColor, textured | flatColor, textured | layout.UVRange | flatColor,
		perspective | smoothColor, perspective | textured, perspective | textured | flatColor,
		perspective | lit, perspective | lit | flatColor, perspective | lit | smoothColor, perspective | lit | textured,
		perspective | lit | textured | layout.Position, perspective | layout.Weights, perspective | lit | layout.Weights,
		layout.Position, perspective | layout.Position,
	}
}()

func interpolateAttributes(ids, positions Address, request *layout.Interpolation, n Scalar) {
	order := fetchOrder{ids, AddrOf(&request.Serial).Scalar()}
	order.classifyVectors(n)
	isRequested := newAttributeTest(&request.Requested)
	emitLoop := func(set layout.Attributes, ifRequested func(layout.Attributes, func())) {
		order.forEachVector(func(i Scalar, r recordReader) {
			newInterpolator(positions.Word(i).Ints(), r, set).storeAttributeRows(i, set, ifRequested, isRequested)
		})
	}
	var emitDispatch func(sets []layout.Attributes)
	emitDispatch = func(sets []layout.Attributes) {
		if len(sets) == 0 {
			emitLoop(layout.AllVarying|layout.UV, func(a layout.Attributes, then func()) { If(isRequested(a), then) })
			return
		}
		set := sets[0]
		const ignored = branchedAttributes | layout.FloatColors
		IfElse(AddrOf(&request.Requested).Scalar().Or(Num(int(set&layout.AllVarying|ignored))).Equal(Num(int(set|ignored))), func() {
			emitLoop(set, func(a layout.Attributes, then func()) {
				if set&a != 0 {
					then()
				}
			})
		}, func() { emitDispatch(sets[1:]) })
	}
	emitDispatch(specializedSets)
	If(isRequested(layout.Normal), func() { normalizeRows(&shading.Normal, n) })
}

// storeAttributeRows computes the vector at i of each requested attribute. set is the one that the loop is
// specialized for.
func (p *interpolator) storeAttributeRows(i Scalar, set layout.Attributes, ifRequested func(layout.Attributes, func()), isRequested func(layout.Attributes) Cond) {
	rows, uv := shading, &shading.Coordinates
	ifRequested(layout.Normal, func() { // It is normalized later, so it need not depend on the division.
		g := p.fetchGroup(normalGroup)
		for k := range rows.Normal {
			p.readBase(g, k, 4).Mul(p.divisor).Add(p.computeAffineDelta(g, k)).Store(AddrOf(&rows.Normal[k]).Word(i))
		}
	})
	ifRequested(layout.Position, func() {
		g := p.fetchGroup(positionGroup)
		for k := range rows.Position {
			p.computeDelta(g, k).Add(p.readBase(g, k, 5)).Store(AddrOf(&rows.Position[k]).Word(i))
		}
	})
	ifRequested(layout.VertexColor, func() {
		if set&layout.UV == 0 { // Only a textured batch has FixedColors.
			p.setColorRows(i, set, false)
			return
		}
		IfElse(isRequested(layout.FixedColors), func() { p.setColorRows(i, set, true) }, func() { p.setColorRows(i, set, false) })
	})
	ifRequested(layout.UV, func() {
		g := p.fetchGroup(uvGroup)
		delta := []Floats{p.computeDelta(g, 0), p.computeDelta(g, 1)}
		for k, c := range delta {
			g(4 + k).Add(c).Store(AddrOf(&uv.UV[k]).Word(i))
		}
		IfElse(isRequested(layout.UVStep), func() { p.squaredStep(g, delta).Store(AddrOf(&uv.SquaredStep).Word(i)) }, func() {
			If(isRequested(layout.UVDerivative), func() {
				derivative := p.newDifferentiator(g, delta)
				for k := range delta {
					for axis := range 2 {
						derivative(k, axis).Store(AddrOf(&uv.Derivative[k][axis]).Word(i))
					}
				}
			})
		})
	})
	ifRequested(layout.UVRange, func() {
		end := p.reader.read(AddrOf(&shading.Record[uvRangeGroup]), 4)
		for k := range 4 {
			end(k).Sub(AddrOf(&uv.UV[k/2]).Word(i).Floats()).Store(AddrOf(&uv.Range[k/2][k%2]).Word(i))
		}
	})
	ifRequested(layout.Weights, func() {
		g, remainder := p.fetchGroup(weightGroup), Float(1)
		for k := range 2 {
			w := g(4+k).Add(p.computeDelta(g, k)).Clamp(Float(0), remainder)
			w.Store(AddrOf(&rows.Weight[k+1]).Word(i))
			remainder = remainder.Sub(w)
		}
		remainder.Store(AddrOf(&rows.Weight[0]).Word(i))
	})
}

// setColorRows computes the vector at i of the vertex color.
func (p *interpolator) setColorRows(i Scalar, set layout.Attributes, isFixedPoint bool) {
	g, bases := p.fetchGroup(colorGroup), [2]Ints{p.header(6).AsInts(), p.header(7).AsInts()}
	isVarying := set&layout.VaryingColor != 0
	channel := func(k int) Floats {
		if isVarying {
			return unpackColorBase(bases, k).Add(p.computeDelta(g, k))
		}
		return unpackColorBase(bases, k)
	}
	switch {
	case !isFixedPoint:
		for k := range shading.Color {
			channel(k).Store(AddrOf(&shading.Color[k]).Word(i))
		}
	case isVarying:
		narrowToFixedColor(quantizeColorPairs(channel)).store(&shading.Color, i)
	default: // quantizeColorPairs would return bases.
		narrowToFixedColor(bases).store(&shading.Color, i)
	}
}

// normalizeRows normalizes the first n vectors of rows.
func normalizeRows(rows *[3]layout.Row, n Scalar) {
	ForEachVectorInterleaved(4, n, func(i Scalar) {
		normal := loadRowsAt(rows, i)
		squared := computeDot(normal, normal)
		isValid := isNormalizable(squared)
		for k, c := range normal.scale(Float(1).Div(squared.Sqrt())) {
			c.Store(AddrOf(&rows[k]).Word(i))
		}
		If(isValid.Not().Any(), func() {
			for k, c := range loadRowsAt(rows, i).merge(loadUniformVec3(shading.DefaultNormal[:]), isValid) {
				c.Store(AddrOf(&rows[k]).Word(i))
			}
		})
	})
}

func loadRowsAt(rows *[3]layout.Row, i Scalar) vec3 {
	return newVec3(func(k int) Floats { return AddrOf(&rows[k]).Word(i).Floats() })
}
