package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listLookupTableKernels() []Kernel {
	return []Kernel{{
		Name: "LookUpTable",
		Doc: `sets the first n elements of dst's first three rows to the trilinear sample of
Table at (a, b) and level c. Coordinates 0 and 1 are the centers of the outermost texels.`,
		Body: func() {
			DeclarePointerParam("gathering", gathering, ReadWrite)
			dst, texels := DeclareArrayParam[layout.ColorRows]("dst", ReadWrite), DeclareSliceParam[float32]("texels", ReadOnly)
			lookUpTable(dst, texels, declareOperandParams(3), DeclareIntParam("n"))
		},
	}}
}

func lookUpTable(dst *layout.ColorRows, texels Address, operand func(int, Scalar) Address, n Scalar) {
	const texelWords = 4
	g, zero, one := gathering, Float(0), Float(1)
	maxLevel := func() Floats { return AddrOf(&g.Table.MaxLevel).Float() }
	loadLevel := func(i Scalar) Floats { return operand(2, i).Floats().Clamp(zero, maxLevel()) }
	// filter calls use with the bilinear sample of each vector, at the level that levelOf returns.
	filterLevel := func(levelOf func(i Scalar) Floats, consumeSample func(i Scalar, c vec3)) {
		ForEachVector(n, func(i Scalar) {
			levelIndex := levelOf(i).ConvertToInts()
			size := AddrOf(&g.Table.Size).Lookup(levelIndex)
			last := size.ConvertToFloats().Sub(one)
			var texel [2]Ints
			for k := range texel {
				coordinate := operand(k, i).Floats().Clamp(zero, one).Mul(last)
				texel[k] = coordinate.Min(last.Sub(one)).ConvertToInts()
				coordinate.Sub(texel[k].ConvertToFloats()).Store(AddrOf(&g.Fraction[k]).Word(i))
			}
			index := texel[1].Mul(size).Add(texel[0]).ShiftAllLeft(2).Add(AddrOf(&g.Table.Start).Lookup(levelIndex))
			index.Store(AddrOf(&g.Index[0]).Word(i))
			index.Add(size.ShiftAllLeft(2)).Store(AddrOf(&g.Index[1]).Word(i))
		})
		ForEachVector(n, func(i Scalar) {
			var rows [2]vec3
			for y := range rows {
				pair, fractionX := texels.Fetch(AddrOf(&g.Index[y]).Word(i), 2*texelWords), AddrOf(&g.Fraction[0]).Word(i).Floats()
				rows[y] = newVec3(func(k int) Floats { return lerpFloats(pair[k].AsFloats(), pair[texelWords+k].AsFloats(), fractionX) })
			}
			fractionY := AddrOf(&g.Fraction[1]).Word(i).Floats()
			consumeSample(i, newVec3(func(k int) Floats { return lerpFloats(rows[0][k], rows[1][k], fractionY) }))
		})
	}
	anyFraction := Int(0).Var()
	filterLevel(loadLevel, func(i Scalar, c vec3) {
		for k := range c {
			c[k].Store(AddrOf(&dst[k]).Word(i))
		}
		fraction := loadLevel(i).Sub(loadLevel(i).Floor())
		fraction.Store(AddrOf(&g.Fraction[2]).Word(i))
		anyFraction.Set(anyFraction.Or(Int(-1).Masked(zero.Less(fraction))))
	})
	If(anyFraction.Negative().Any(), func() { // Lanes whose fraction is zero are unchanged.
		filterLevel(func(i Scalar) Floats { return loadLevel(i).Floor().Add(one).Min(maxLevel()) }, func(i Scalar, c vec3) {
			for k := range c {
				lerpFloats(AddrOf(&dst[k]).Word(i).Floats(), c[k], AddrOf(&g.Fraction[2]).Word(i).Floats()).Store(AddrOf(&dst[k]).Word(i))
			}
		})
	})
}
