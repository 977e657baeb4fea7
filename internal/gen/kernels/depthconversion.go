package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listDepthConversionKernels() []Kernel {
	return []Kernel{{
		Name: "RebaseDepths",
		Doc: `sets the first n elements of dst to those of src minus bias, except where dst plus
bias already rounds to src. n is a multiple of layout.Lanes.`,
		Body: func() {
			dst, src := DeclareSliceParam[float32]("dst", ReadWrite), DeclareSliceParam[float32]("src", ReadOnly)
			n, bias := DeclareIntParam("n"), DeclareFloatParam("bias")
			ForEachVector(n, func(i Scalar) {
				old, z := dst.Word(i).Floats(), src.Word(i).Floats()
				old.Merge(z.Sub(bias), old.Add(bias).Equal(z)).Store(dst.Word(i))
			})
		},
	}, {
		Name: "ResolveDistances",
		Doc: `is ResolveMinDepth for count consecutive blocks at the start of depth, and converts the depths to
distances. (x, y) is the first pixel, in the coordinates of conversion. The distance is +Inf for a
depth of +Inf, and for one beyond the horizon.`,
		Body: func() {
			conversion := new(layout.DistanceMap)
			DeclarePointerParam("conversion", conversion, ReadOnly)
			depth, rows := DeclareSliceParam[float32]("depth", ReadOnly), DeclareSliceParam[float32]("rows", ReadWrite)
			c := distanceConverter{m: conversion, depth: depth, rows: rows}
			c.count, c.stride, c.shift, c.bias = DeclareIntParam("count"), DeclareIntParam("stride"), DeclareIntParam("shift"), DeclareFloatParam("bias")
			c.firstX, c.firstY = DeclareIntParam("x"), DeclareIntParam("y")
			c.convertBlocks()
		},
	}}
}

// A distanceConverter holds the parameters of ResolveDistances. The division and the square root
// limit its speed, so the change of layout costs nothing in the same loop.
type distanceConverter struct {
	m                                    *layout.DistanceMap
	depth, rows                          Address
	count, stride, shift, firstX, firstY Scalar
	bias                                 Floats
}

func (c *distanceConverter) convertBlocks() {
	specialize := func(isPerspective, isRadial bool) func() {
		return func() {
			ForEachSubvector(func(lane Scalar) { c.convertSubvectors(lane, isPerspective, isRadial) })
		}
	}
	IfElse(isSet(&c.m.IsPerspective), func() {
		IfElse(isSet(&c.m.IsRadial), specialize(true, true), specialize(true, false))
	}, specialize(false, false))
}

// convertSubvectors converts the vector at lane of each block.
func (c *distanceConverter) convertSubvectors(lane Scalar, isPerspective, isRadial bool) {
	m, read := c.m, func(field *float32) Floats { return AddrOf(field).Float() }
	x := c.firstX.Broadcast().Add(GenerateLanes(lane, func(i int) int { return i % 4 })).ConvertToFloats().Var()
	y := c.firstY.Broadcast().Add(GenerateLanes(lane, func(i int) int { return i / 4 })).ConvertToFloats()
	rowOffset := read(&m.Offset).Add(read(&m.OffsetPerY).Mul(y))
	var rayX, rayMin Floats
	if isRadial {
		dy := y.Sub(read(&m.RayY))
		rayX, rayMin = read(&m.RayX).Add(read(&m.RayXPerY).Mul(y)), read(&m.RayScaleY).Mul(dy).Mul(dy).Add(read(&m.RayMin))
	}
	convert := func(block Scalar, z Floats) {
		scale, offset := read(&m.Scale), rowOffset.Add(read(&m.OffsetPerX).Mul(x))
		var distance Floats
		if isRadial {
			dx := x.Sub(rayX)
			scale = scale.Mul(dx.Mul(dx).Add(rayMin).Sqrt())
		}
		if isPerspective {
			distance = scale.Div(offset.Sub(z))
			distance = distance.Merge(FloatInf(), Float(0).Less(distance))
		} else {
			distance = scale.Mul(z).Add(offset).Merge(FloatInf(), z.Less(FloatInf()))
		}
		distance.AsInts().StoreRows(c.rows.Word(block.MulConst(4)), c.stride, lane)
		x.Set(x.Add(Float(4)))
	}
	IfElse(c.shift.Or(c.bias.AsInts().First()).NotZero(), func() {
		ForRange(Num(0), c.count, 1, func(block Scalar) {
			z := FloatInf().Var()
			forEachSampleOf(block, lane, c.shift, func(index Scalar) { z.Set(c.depth.Word(index).Floats().Min(z)) })
			convert(block, z.Sub(c.bias))
		})
	}, func() {
		ForRange(Num(0), c.count, 1, func(block Scalar) { convert(block, c.depth.Word(block.MulConst(layout.Lanes)).Word(lane).Floats()) })
	})
}
