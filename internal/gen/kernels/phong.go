package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listPhongKernels() []Kernel {
	return []Kernel{{
		Name: "AddPhongLight",
		Doc: `adds Light to n fragments with the color base. The first light starts from the
ambient term, and the last writes the sum to dst, which may alias base. isUniform
says that base has one color.`,
		Body: func() {
			DeclarePointerParam("lighting", lighting, ReadWrite)
			dst, base := DeclareArrayParam[layout.ColorRows]("dst", ReadWrite), DeclareArrayParam[layout.ColorRows]("base", ReadOnly)
			normals, positions := DeclareArrayParam[[3]layout.Row]("normals", ReadOnly), DeclareSliceParam[layout.XY]("positions", ReadOnly)
			n := DeclareIntParam("n")
			// Several short loops hide latency better than one long loop.
			computeCosines(normals, positions, n)
			first, last, isUniform := DeclareBoolParam("first"), DeclareBoolParam("last"), DeclareBoolParam("isUniform")
			IfElse(isSet(&lighting.Light.IsSingleDefault), func() {
				IfElse(isUniform, func() {
					m := newMaterial(func(k int) Floats { return AddrOf(&base[k]).Float() })
					addSingleDefaultLight(dst, n, func(Scalar) material { return m })
				}, func() {
					addSingleDefaultLight(dst, n, func(i Scalar) material { return loadMaterial(base, i) })
				})
			}, func() {
				exponentiateHighlight(n)
				addLight(dst, base, n, first, last)
			})
		},
	}}
}

// computeEyeDirection returns the unnormalized direction to the eye from a position in a tile.
func computeEyeDirection(eye *layout.Eye, position Ints) vec3 {
	axisTerm := func(axis int) vec3 {
		return loadUniformVec3(eye.Direction[axis][:]).scale(extractHalf(position, axis).Add(AddrOf(&eye.Corner[axis]).Int()).ConvertToFloats())
	}
	return axisTerm(0).add(axisTerm(1)).add(loadUniformVec3(eye.Direction[2][:]))
}

// computeCosines sets Diffuse to n·l, and Highlight to the square of n·h.
func computeCosines(normals *[3]layout.Row, positions Address, n Scalar) {
	light, diffuse, highlight := &lighting.Light, AddrOf(&lighting.Diffuse), AddrOf(&lighting.Highlight)
	IfElse(isSet(&light.Headlight), func() {
		ForEachVectorInterleaved(4, n, func(i Scalar) {
			v := computeEyeDirection(&lighting.Eye, positions.Word(i).Ints())
			cosine := computeDot(loadRowsAt(normals, i), v).Div(v.computeLength()).Clamp(Float(0), Float(1))
			cosine.Store(diffuse.Word(i))
			cosine.Mul(cosine).Store(highlight.Word(i))
		})
	}, func() {
		ForEachVectorInterleaved(4, n, func(i Scalar) {
			l, zero := loadUniformVec3(light.Direction[:]), Float(0)
			cosine := computeDot(loadRowsAt(normals, i), l).Max(zero)
			cosine.Store(diffuse.Word(i))
			zero.Store(highlight.Word(i))
			If(zero.Less(cosine).And(AddrOf(&light.Shininess).Float().Equal(zero).Not()).Any(), func() {
				v := computeEyeDirection(&lighting.Eye, positions.Word(i).Ints())
				h := l.scale(v.computeLength()).add(v)
				squared := computeDot(h, h)
				projection := computeDot(loadRowsAt(normals, i), h).Max(zero).Merge(zero, zero.Less(diffuse.Word(i).Floats()))
				projection.Mul(projection).Div(squared).Clamp(zero, Float(1)).Store(highlight.Word(i))
			})
		})
	})
}

// exponentiateHighlight raises Highlight to the power Shininess/2. Values below HighlightCutoff become
// zero, which avoids slow subnormal arithmetic.
func exponentiateHighlight(n Scalar) {
	light, row := &lighting.Light, AddrOf(&lighting.Highlight)
	IfElse(AddrOf(&light.Shininess).Scalar().NotZero(), func() {
		ForEachVectorInterleaved(4, n, func(i Scalar) {
			x := row.Word(i).Floats()
			isVisible := AddrOf(&light.HighlightCutoff).Float().Less(x)
			power := x.Merge(Float(0), isVisible).Var()
			IfElse(isSet(&light.UseSquaring), func() {
				ForRange(Num(0), AddrOf(&light.SquaringCount).Scalar(), 1, func(Scalar) { power.Set(power.Mul(power)) })
			}, func() {
				If(isVisible.Any(), func() {
					power.Set(computeExp2(computeLog2(x).Mul(AddrOf(&light.Shininess).Float()).Mul(Float(0.5))).Merge(Float(0), isVisible))
				})
			})
			power.Store(row.Word(i))
		})
	}, func() {
		ForEachVector(n, func(i Scalar) { Float(0).Store(row.Word(i)) })
	})
}

// A material is a base color, multiplied by the light's factors.
type material struct {
	ambient, diffuse vec3
	alpha            Floats
}

func loadMaterial(base *layout.ColorRows, i Scalar) material {
	return newMaterial(func(k int) Floats { return AddrOf(&base[k]).Word(i).Floats() })
}

func newMaterial(channel func(k int) Floats) material {
	light, c := &lighting.Light, newVec3(channel)
	diffuse := newVec3(func(k int) Floats { return c[k].Mul(AddrOf(&light.Diffuse[k]).Float()) })
	return material{c.scale(AddrOf(&light.Ambient).Float()), diffuse, channel(3)}
}

// addLighting adds the light's contribution for the vector at i to accumulated.
func (m material) addLighting(i Scalar, accumulated vec3, highlight Floats) vec3 {
	diffuse, specular := AddrOf(&lighting.Diffuse).Word(i).Floats(), loadUniformVec3(lighting.Light.Specular[:])
	return accumulated.add(m.diffuse.scale(diffuse)).add(specular.scale(m.alpha.Mul(highlight)))
}

// storeLitColor clamps the color c to alpha and stores it, after the last light.
func storeLitColor(dst *layout.ColorRows, i Scalar, c vec3, alpha Floats) {
	for k := range c {
		c[k].Min(alpha).Store(AddrOf(&dst[k]).Word(i))
	}
	alpha.Store(AddrOf(&dst[3]).Word(i))
}

// addSingleDefaultLight is exponentiateHighlight and addLight in one loop, for a Light with
// IsSingleDefault.
func addSingleDefaultLight(dst *layout.ColorRows, n Scalar, getMaterial func(i Scalar) material) {
	ForEachVectorInterleaved(2, n, func(i Scalar) {
		power := AddrOf(&lighting.Highlight).Word(i).Floats()
		power = power.AsInts().Masked(AddrOf(&lighting.Light.HighlightCutoff).Float().Less(power)).AsFloats()
		for range layout.DefaultSquaringCount {
			power = power.Mul(power)
		}
		m := getMaterial(i)
		storeLitColor(dst, i, m.addLighting(i, m.ambient, power), m.alpha)
	})
}

func addLight(dst, base *layout.ColorRows, n Scalar, first, last Cond) {
	emitLoop := func(accumulated func(i Scalar, m material) vec3) {
		ForEachVectorInterleaved(2, n, func(i Scalar) {
			m := loadMaterial(base, i)
			c := m.addLighting(i, accumulated(i, m), AddrOf(&lighting.Highlight).Word(i).Floats())
			IfElse(last, func() { storeLitColor(dst, i, c, m.alpha) }, func() {
				for k := range c {
					c[k].Store(AddrOf(&lighting.Sum[k]).Word(i))
				}
			})
		})
	}
	IfElse(first, func() {
		emitLoop(func(_ Scalar, m material) vec3 { return m.ambient })
	}, func() {
		emitLoop(func(i Scalar, _ material) vec3 { return loadRowsAt(&lighting.Sum, i) })
	})
}
