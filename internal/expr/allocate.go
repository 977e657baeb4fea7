package expr

import "slices"

// An allocator assigns registers to values. It reuses the most recently freed register,
// which is the likeliest to be in the CPU cache.
type allocator struct {
	code   *Code
	free   [BankCount][]Register
	copied []*value // the coordinates that AlreadyCopied refers to
}

// allocateRegisters converts values, which are in evaluation order, to steps.
func allocateRegisters(values []*value, color [4]*value) *Code {
	a := allocator{code: new(Code)}
	values = assignResults(values, color)
	for _, v := range values {
		if v.op < InputRow {
			v.register, a.code.Uniforms = a.allocateRegister(UniformBank), append(a.code.Uniforms, v.node)
			a.code.PerObject = a.code.PerObject || v.op == SettingValue && Setting(v.node.Index) >= Model
		}
	}
	for _, v := range values {
		switch {
		case v.op == InputRow:
			v.register = Register{InputBank, int32(v.node.Index)}
			a.code.Inputs |= 1 << v.node.Index
		case v.op == Component:
			v.register = Register{QuadBank, v.args[0].register.Row + int32(v.node.Index)}
		case v.op > Component:
			a.addStep(v)
		}
	}
	a.code.PerObject = a.code.PerObject || a.code.ReadsCorners || a.code.Inputs.Has(Triangle, 1)
	a.code.Attributes = a.code.Inputs.findAttributes()
	a.code.Steps, a.code.Setup = slices.Clone(a.code.Steps), slices.Clone(a.code.Setup) // to drop the excess capacity
	return a.code
}

// assignResults assigns the values of color to the ResultBank, or appends steps that copy
// them there. That bank may alias the input Color, so a row is written only after the last
// read of the same channel of the input.
func assignResults(values []*value, color [4]*value) []*value {
	copyOf := func(v *value) *value { return &value{op: Copy, args: []*value{v}, uses: 1} }
	for k, v := range color {
		if v.isColor() && v.node.Index != k {
			color[k] = copyOf(v)
			values = append(values, color[k])
		}
	}
	for k, v := range color {
		readsColor := func(later *value) bool {
			return later.op == Call || slices.ContainsFunc(later.args, func(arg *value) bool { return arg.isColor() && arg.node.Index == k })
		}
		writesDirectly := v.op.isArithmetic() && !v.uniform && v.register.Bank != ResultBank
		if !writesDirectly || slices.ContainsFunc(values[slices.Index(values, v)+1:], readsColor) {
			v = copyOf(v)
			values = append(values, v)
		}
		v.register = Register{ResultBank, int32(k)}
	}
	return values
}

func (v *value) isColor() bool { return v.op == InputRow && Input(v.node.Index) < Color+4 }

func (v *value) isUVDerivative() bool {
	return v.op == InputRow && Input(v.node.Index) >= UVDerivative && Input(v.node.Index) < Normal
}

func (a *allocator) addStep(v *value) {
	step := Step{Op: v.op, Args: make([]Register, len(v.args))}
	for k, arg := range v.args {
		step.Args[k] = arg.register
	}
	if v.op.isFetch() { // Its result must not alias its operands, so it is allocated first.
		v.register, step.Node = a.allocateRegister(QuadBank), v.node.withoutOperands()
		a.code.Fetches = append(a.code.Fetches, step.Node)
		a.code.HasCalls = a.code.HasCalls || v.op == Call
		a.code.ReadsCorners = a.code.ReadsCorners || v.op == Corners
	}
	if v.op == Sample {
		step.Coordinates = a.locateCoordinates(v)
	}
	if step.Coordinates != InInputs && slices.ContainsFunc(v.args, (*value).isUVDerivative) {
		a.code.ReadsUVDerivative = true
	}
	for _, arg := range v.args {
		a.releaseValue(arg)
	}
	switch {
	case v.uniform:
		v.register = a.allocateRegister(UniformBank)
	case v.op.isArithmetic() && v.register.Bank != ResultBank:
		v.register = a.allocateRegister(SingleBank)
	}
	step.Dst = v.register
	if v.uniform {
		a.code.Setup = append(a.code.Setup, step)
	} else {
		a.code.Steps = append(a.code.Steps, step)
	}
}

func (a *allocator) locateCoordinates(sample *value) CoordinateSource {
	inInputs := true
	for k, arg := range sample.args {
		inInputs = inInputs && arg.register == Register{InputBank, int32(UV) + int32(k)}
	}
	switch {
	case inInputs:
		return InInputs
	case slices.Equal(sample.args, a.copied):
		return AlreadyCopied
	default:
		a.copied = sample.args
		return InArgs
	}
}

func (a *allocator) allocateRegister(b Bank) Register {
	if free := a.free[b]; len(free) > 0 {
		a.free[b] = free[:len(free)-1]
		return free[len(free)-1]
	}
	register := Register{b, int32(a.code.RowCounts[b])}
	a.code.RowCounts[b]++
	if b == QuadBank {
		a.code.RowCounts[b] += 3
	}
	return register
}

// releaseValue consumes one use of v, and frees its register after the last.
func (a *allocator) releaseValue(v *value) {
	v.uses--
	switch b := v.register.Bank; {
	case v.uses > 0:
	case v.op == Component:
		a.releaseValue(v.args[0])
	case b == SingleBank || b == QuadBank:
		a.free[b] = append(a.free[b], v.register)
	}
}
