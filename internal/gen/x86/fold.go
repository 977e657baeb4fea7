package x86

import (
	"slices"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An allocatedNode is a node with physical registers.
type allocatedNode struct {
	avoir.Node
	dying []reg.Register // the registers that it is the last to read
}

// A memoryForm describes how an instruction accepts a memory operand.
type memoryForm struct {
	operandIndex int  // the index of the memory operand
	commutes     bool // its two operands may be swapped
	noBroadcast  bool // it does not support embedded broadcast
}

var memoryForms = map[string]memoryForm{
	"VADDPS": {commutes: true}, "VMULPS": {commutes: true}, "VSUBPS": {}, "VDIVPS": {}, "VMINPS": {}, "VMAXPS": {},
	"VCVTDQ2PS": {}, "VCVTTPS2DQ": {}, "VCMPPS": {operandIndex: 1}, "VBLENDVPS": {operandIndex: 1}, "VPBLENDMD": {},
	"VPADDD": {commutes: true}, "VPMULLD": {commutes: true}, "VPSUBD": {}, "VPSLLVD": {}, "VPSRLVD": {}, "VPERMD": {},
	"VPMINSD": {commutes: true}, "VPMAXSD": {commutes: true}, "VPMINUD": {commutes: true},
	"VPCMPEQD": {commutes: true}, "VPCMPGTD": {},
	"VPAND": {commutes: true}, "VPOR": {commutes: true}, "VPXOR": {commutes: true}, "VPANDN": {},
	"VPANDD": {commutes: true}, "VPORD": {commutes: true}, "VPXORD": {commutes: true}, "VPANDND": {},

	"VPADDW": subwordForm, "VPMULLW": subwordForm, "VPMULHUW": subwordForm, "VPADDUSB": subwordForm,
}

var subwordForm = memoryForm{commutes: true, noBroadcast: true}

// A foldableLoad is a vector load that can be folded into a memory operand.
type foldableLoad struct {
	from      operand.Mem
	to        reg.Register
	broadcast bool // of one word to every lane
}

// foldLoads moves each load of a vector that is used once into the instruction
// that uses it, where it can.
func (x *assemblyWriter) foldLoads(code []allocatedNode) (nodes []avoir.Node) {
	for i, b := range code {
		if l, ok := x.matchFoldableLoad(b.Node); ok {
			if user := findOnlyUser(code[i+1:], l.from, l.to); user != nil && l.canFoldInto(user) {
				l.foldInto(user)
				continue
			}
		}
		nodes = append(nodes, b.Node)
	}
	return nodes
}

func (x *assemblyWriter) matchFoldableLoad(node avoir.Node) (l foldableLoad, ok bool) {
	in, ok := node.(*avoir.Instruction)
	if !ok || len(in.Operands) != 2 || !operand.IsMem(in.Operands[0]) {
		return l, false
	}
	l.from, l.broadcast = in.Operands[0].(operand.Mem), in.Opcode == "VPBROADCASTD"
	l.to, _ = in.Operands[1].(reg.Register)
	if x.isAVX512 {
		return l, operand.IsZMM(in.Operands[1]) && (in.Opcode == "VMOVUPS" || l.broadcast)
	}
	return l, operand.IsYMM(in.Operands[1]) && in.Opcode == "VMOVUPS"
}

// findOnlyUser returns the only instruction of code that reads the value loaded into r, if the
// memory at from is guaranteed to be unchanged there. Otherwise it returns nil.
func findOnlyUser(code []allocatedNode, from operand.Mem, r reg.Register) *avoir.Instruction {
	for _, b := range code {
		in, ok := b.Node.(*avoir.Instruction)
		switch {
		case !ok || in.IsBranch || len(in.Operands) == 0:
			return nil
		case slices.ContainsFunc(b.dying, func(dying reg.Register) bool { return dying.ID() == r.ID() }):
			return in
		case countUses(in.Operands, r) > 0 || mayChange(in, from):
			return nil
		}
	}
	return nil
}

// mayChange reports whether an instruction stores, or sets a register of an address.
func mayChange(in *avoir.Instruction, address operand.Mem) bool {
	result, isRegister := in.Operands[len(in.Operands)-1].(reg.Register)
	return !isRegister || countUses([]operand.Op{address}, result) > 0
}

// countUses counts the references to r in operands, at any width.
func countUses(operands []operand.Op, r reg.Register) (n int) {
	for _, o := range operands {
		for _, used := range operand.Registers(o) {
			if used.ID() == r.ID() {
				n++
			}
		}
	}
	return n
}

// canFoldInto reports whether in can use the load's memory operand instead of its register.
func (l foldableLoad) canFoldInto(in *avoir.Instruction) bool {
	form, ok := memoryForms[in.Opcode]
	sources := in.Operands[:len(in.Operands)-1]
	if !ok || l.broadcast && form.noBroadcast || countUses(sources, l.to) != 1 || slices.ContainsFunc(sources, operand.IsMem) {
		return false
	}
	return form.commutes || countUses(sources[form.operandIndex:form.operandIndex+1], l.to) == 1
}

// foldInto replaces the load's register in the instruction in with its memory operand.
func (l foldableLoad) foldInto(in *avoir.Instruction) {
	form := memoryForms[in.Opcode]
	if form.commutes && countUses(in.Operands[:1], l.to) == 0 {
		in.Operands[1] = in.Operands[0]
	}
	in.Operands[form.operandIndex] = l.from
	if l.broadcast {
		in.Suffixes = append([]string{"BCST"}, in.Suffixes...)
	}
}
