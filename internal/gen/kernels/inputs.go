package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// listInputKernels returns the kernels for the inputs that only shader programs read.
func listInputKernels() []Kernel {
	return []Kernel{{
		Name: "BroadcastUniforms",
		Doc:  "fills dst with layout.UniformLanes copies of each of the first n values.",
		Body: func() {
			dst, values := DeclareSliceParam[float32]("dst", ReadWrite), DeclareSliceParam[float32]("values", ReadOnly)
			ForRange(Num(0), DeclareIntParam("n"), 1, func(k Scalar) {
				value, start := values.Word(k).Float(), k.MulConst(layout.UniformLanes)
				ForEachVector(Num(layout.UniformLanes), func(i Scalar) { value.Store(dst.Word(start).Word(i)) })
			})
		},
	}, {
		Name: "ComputePixelPositions",
		Doc:  "converts the first n subpixel positions in a tile to x and y in pixels, in dst.",
		Body: func() {
			dst, positions := DeclareArrayParam[[2]layout.Row]("dst", ReadWrite), DeclareSliceParam[layout.XY]("positions", ReadOnly)
			origin := DeclareStructParam[layout.Origin]("origin")
			ForEachVector(DeclareIntParam("n"), func(i Scalar) {
				for k := range dst {
					position := extractHalf(positions.Word(i).Ints(), k).Add(AddrOf(&origin.Subpixels[k]).Int())
					pixel := position.ShiftAllRightSigned(layout.SubpixelBits).Add(AddrOf(&origin.Pixels[k]).Int())
					fraction := position.And(Int(layout.Subpixels - 1)).ConvertToFloats().Mul(Float(1.0 / layout.Subpixels))
					pixel.ConvertToFloats().Add(fraction).Store(AddrOf(&dst[k]).Word(i))
				}
			})
		},
	}, {
		Name: "FetchFrontFacing",
		Doc:  "sets the first n elements of dst to 1 for a front-facing fragment, and to 0 otherwise.",
		Body: func() {
			DeclarePointerParam("shading", shading, ReadWrite)
			dst, ids := DeclareArrayParam[layout.Row]("dst", ReadWrite), DeclareSliceParam[layout.SampleID]("ids", ReadOnly)
			serial, n, index := DeclareIntegerParam[int32]("serial").Broadcast(), DeclareIntParam("n"), AddrOf(dst)
			ForEachVector(n, func(i Scalar) { computeSlot(ids.Word(i).Ints(), serial).Store(index.Word(i)) })
			ForEachVector(n, func(i Scalar) {
				AddrOf(&shading.FrontFacing).Fetch(index.Word(i), 4)[0].ConvertToFloats().Store(AddrOf(dst).Word(i))
			})
		},
	}, {
		Name: "DiscardWhere",
		Doc:  "discards those of the first n fragments for which a is 1, and reports whether there are any.",
		Body: func() {
			DeclarePointerParam("shading", shading, ReadWrite)
			operand, n, found := declareOperandParams(1), DeclareIntParam("n"), Int(0).Var()
			ForEachVector(n, func(i Scalar) {
				discarded := Int(-1).Masked(Float(0).Less(operand(0, i).Floats()).And(maskLanesBelow(i, n)))
				discarded.Or(AddrOf(&shading.Discard).Word(i).Ints()).Store(AddrOf(&shading.Discard).Word(i))
				found.Set(found.Or(discarded))
			})
			ReturnBool(found.Negative().Any())
		},
	},
		newDerivativeKernel("Weight", weightGroup, 2), newDerivativeKernel("Color", colorGroup, 4),
		newDerivativeKernel("Normal", normalGroup, 3), newDerivativeKernel("Position", positionGroup, 3),
	}
}

// newDerivativeKernel returns the kernel that computes the derivatives of the planes in a group of
// Record.
func newDerivativeKernel(name string, group, planes int) Kernel {
	return Kernel{
		Name: "Compute" + name + "Derivatives",
		Doc: `sets dst to the attribute's derivatives at each fragment.
InterpolateAttributes must run first.`,
		Body: func() {
			DeclarePointerParam("shading", shading, ReadWrite)
			dst, positions := DeclareArrayParam[layout.Derivatives]("dst", ReadWrite), DeclareSliceParam[layout.XY]("positions", ReadOnly)
			declareFetchOrderParams().forEachVector(func(i Scalar, r recordReader) {
				p := newInterpolator(positions.Word(i).Ints(), r, layout.AllVarying)
				g := p.fetchGroup(group)
				var deltas []Floats
				for k := range planes {
					deltas = append(deltas, p.computeDelta(g, k))
				}
				derivative := p.newDifferentiator(g, deltas)
				for axis := range dst {
					var derivatives []Floats
					for k := range deltas {
						derivatives = append(derivatives, derivative(k, axis))
					}
					if group == normalGroup {
						normal := vec3{g(6), g(7), p.header(4)}.add(vec3(deltas))
						unitDerivative := differentiateNormalized(normal, vec3(derivatives))
						derivatives = unitDerivative[:]
					}
					for k, derivative := range derivatives {
						derivative.Store(AddrOf(&dst[axis][k]).Word(i))
					}
				}
			})
		},
	}
}

// differentiateNormalized returns the derivative of the normalized v, given the derivative of v.
func differentiateNormalized(v, derivative vec3) vec3 {
	inverse := Float(1).Div(v.computeLength())
	unit := v.scale(inverse)
	return derivative.sub(unit.scale(computeDot(unit, derivative))).scale(inverse)
}
