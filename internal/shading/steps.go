package shading

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// These are the arithmetic kernels, grouped by their maximum operand count.
var (
	threeOperandKernels = [...]func(dst, a, b, c *layout.Row, o *layout.Operands, n int){
		expr.Copy: kernel.StepCopy, expr.Abs: kernel.StepAbs, expr.Floor: kernel.StepFloor, expr.Sqrt: kernel.StepSqrt,
		expr.Exp2: kernel.StepExp2, expr.Log2: kernel.StepLog2, expr.Sin: kernel.StepSin, expr.Cos: kernel.StepCos,
		expr.ToSRGB: kernel.StepToSRGB, expr.ToLinear: kernel.StepToLinear,
		expr.Add: kernel.StepAdd, expr.Sub: kernel.StepSub, expr.Mul: kernel.StepMul, expr.Div: kernel.StepDiv,
		expr.Min: kernel.StepMin, expr.Max: kernel.StepMax,
		expr.Less: kernel.StepLess, expr.LessEqual: kernel.StepLessEqual, expr.Equal: kernel.StepEqual,
		expr.Pow: kernel.StepPow, expr.Atan2: kernel.StepAtan2, expr.DivSqrt: kernel.StepDivSqrt,
		expr.Select: kernel.StepSelect, expr.Mix: kernel.StepMix, expr.Clamp: kernel.StepClamp,
		expr.MulAdd: kernel.StepMulAdd, expr.MulSub: kernel.StepMulSub, expr.SubMul: kernel.StepSubMul, expr.Mul3: kernel.StepMul3,
		expr.MaxDiv: kernel.StepMaxDiv, expr.DivSqrtMax: kernel.StepDivSqrtMax, expr.Squares: kernel.StepSquares,
	}
	sevenOperandKernels = [...]func(dst, a, b, c, d, e, f, s *layout.Row, o *layout.Operands, n int){
		expr.SelectLess: kernel.StepSelectLess, expr.MixMul: kernel.StepMixMul, expr.Det: kernel.StepDet,
		expr.Dot2: kernel.StepDot2, expr.Dot2Add: kernel.StepDot2Add, expr.Dot3: kernel.StepDot3, expr.MulAddTwice: kernel.StepMulAddTwice,
		expr.Dot3Scaled: kernel.StepDot3Scaled, expr.Dot3Normalized: kernel.StepDot3Normalized,
		expr.SquaredDistance: kernel.StepSquaredDistance, expr.Distance: kernel.StepDistance,
	}
)

// computeRow executes an arithmetic step on n lanes.
func (s *boundStep) computeRow(n int) {
	switch a := &s.args; {
	case len(s.Args) <= 3:
		threeOperandKernels[s.Op](s.dst, a[0], a[1], a[2], &s.operands, n)
	case s.Op == expr.Irradiance:
		kernel.StepIrradiance(s.dst, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], n)
	default:
		sevenOperandKernels[s.Op](s.dst, a[0], a[1], a[2], a[3], a[4], a[5], a[6], &s.operands, n)
	}
}

func (m *interpreter) sampleTexture(s *boundStep) {
	b, at := m.batch, &m.mem.coordinates
	switch s.Coordinates {
	case expr.InInputs:
		at = b.Coordinates
	case expr.InArgs:
		for k, dst := range [...]*layout.Row{&at.UV[0], &at.UV[1], &at.Derivative[0][0], &at.Derivative[0][1], &at.Derivative[1][0], &at.Derivative[1][1]} {
			src := s.args[k]
			m.copyOperands.Mask[0] = s.operands.Mask[k]
			kernel.StepCopy(dst, src, src, src, &m.copyOperands, b.Len)
		}
	}
	sampler, _ := m.program.Resolve(s.Node).Texture.Sampler() // loadProgram has validated it.
	b.Sample(m.quad(s.Dst), sampler, at)
}

func (m *interpreter) sampleTable(s *boundStep) {
	table, mem := s.Node.Source.Table, &m.mem.gathering
	mem.Table = table.Layout
	kernel.LookUpTable(mem, m.quad(s.Dst), table.Texels, s.args[0], s.args[1], s.args[2], &s.operands, m.batch.Len)
}

func (m *interpreter) sampleShadowMap(s *boundStep) {
	mem, shadows, a := &m.mem.gathering, s.Node.Source.Shadows, &s.args
	if shadows.Depths == nil { // An empty map occludes nothing.
		for i := range s.dst[:m.batch.Len] {
			s.dst[i] = 1
		}
		return
	}
	isOrthographic := shadows.View.Light[3] == 0 && mgl32.Mat4(shadows.View.ToMap).Row(3) == mgl32.Vec4{0, 0, 0, 1}
	filter := layout.ShadowFilter{Radius: s.Node.Value, IsOrthographic: layout.MakeFlag(isOrthographic)}
	for float32(filter.WindowCount*layout.ShadowWindow) < 2*filter.Radius {
		filter.WindowCount++
	}
	kernel.ProjectToShadowMap(mem, &shadows.View, filter, a[0], a[1], a[2], a[3], a[4], a[5], &s.operands, m.batch.Len)
	kernel.FilterShadow(mem, &shadows.View, filter, s.dst, shadows.Depths, m.batch.Len)
}

// attributeKernels is indexed by an attribute's width minus 1.
var attributeKernels = [...]func(mem *layout.Shading, dst *layout.ColorRows, a, b *layout.Row, values []float32, maxOffset int, ids []layout.SampleID, serial int32, addsBase bool){
	kernel.InterpolateCustomAttribute1, kernel.InterpolateCustomAttribute2, kernel.InterpolateCustomAttribute3, kernel.InterpolateCustomAttribute4,
}

func (m *interpreter) interpolateAttribute(s *boundStep) {
	b, attribute := m.batch, m.program.Resolve(s.Node).Attribute
	values, padded := attribute.Values, m.mem.paddedValues[:]
	if len(values) < len(padded) {
		copy(padded, values)
		values = padded
	}
	attributeKernels[attribute.Width-1](b.mem, m.quad(s.Dst), s.args[0], s.args[1], values, len(values)-len(padded), b.ids, b.serial, s.Node.Index == expr.WithBase)
}
