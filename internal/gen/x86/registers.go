package x86

import (
	"slices"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	avox86 "github.com/mmcloughlin/avo/x86"
	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/regalloc"
)

// Avo's own allocator cannot spill, which would limit every kernel to AVX2's sixteen registers.
// This file passes avo's instructions to package regalloc instead.

// registerClasses lists the kinds of register, by regalloc.Class.
var registerClasses = []reg.Kind{reg.KindGP, reg.KindVector, reg.KindOpmask}

// listAllocatableRegisters returns the allocatable registers of each class.
func (x *assemblyWriter) listAllocatableRegisters() [][]reg.Physical {
	// Exclude BP, the frame pointer, and R15, which dynamic linking uses.
	generalRegisters := []reg.Physical{reg.RAX, reg.RCX, reg.RDX, reg.RBX, reg.RSI, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14}
	if x.fn.BaseParam() == nil {
		generalRegisters = append(generalRegisters, baseRegister)
	}
	size, count := reg.S256, 16
	if x.isAVX512 {
		size, count = reg.S512, 32
	}
	var vectors []reg.Physical
	for i := range count {
		vectors = append(vectors, reg.Vector.Lookup(reg.Index(i), size))
	}
	return [][]reg.Physical{generalRegisters, vectors, {reg.K1, reg.K2, reg.K3, reg.K4, reg.K5, reg.K6, reg.K7}}
}

func toVirtuals(regs []reg.Register) (all []regalloc.Virtual) {
	for _, r := range regs {
		v := regalloc.Virtual{Class: regalloc.Class(slices.Index(registerClasses, r.Kind())), ID: int(r.ID())}
		if r.ID().IsVirtual() && !slices.Contains(all, v) {
			all = append(all, v)
		}
	}
	return all
}

func (x *assemblyWriter) describeNode(node avoir.Node) regalloc.Instr {
	in, ok := node.(*avoir.Instruction)
	if !ok {
		return regalloc.Instr{Label: string(node.(avoir.Label))}
	}
	var reads []reg.Register
	for _, o := range in.Inputs {
		reads = append(reads, operand.Registers(o)...)
	}
	for _, o := range in.Outputs {
		if operand.IsMem(o) {
			reads = append(reads, operand.Registers(o)...)
		}
	}
	described := regalloc.Instr{Reads: toVirtuals(reads), Writes: toVirtuals(in.OutputRegisters()), Rematerializable: x.rematerializable[in], Move: isMove(in)}
	if label := in.TargetLabel(); label != nil {
		described.Jump = string(*label)
	}
	return described
}

func isMove(in *avoir.Instruction) bool {
	return (in.Opcode == "MOVQ" || in.Opcode == "VMOVAPS") && operand.IsRegister(in.Operands[0]) && operand.IsRegister(in.Operands[1])
}

// allocateRegisters inserts the loads of invariants into fn, and replaces its virtual registers with
// physical ones.
func (x *assemblyWriter) allocateRegisters(fn *avoir.Function) {
	for _, v := range x.invariants {
		fn.Nodes = slices.Insert(fn.Nodes, slices.Index(fn.Nodes, avoir.Node(v.scope)), avoir.Node(v.load))
	}
	var code []regalloc.Instr
	for _, node := range fn.Nodes {
		code = append(code, x.describeNode(node))
	}
	physical := x.listAllocatableRegisters()
	var sizes []int
	for _, class := range physical {
		sizes = append(sizes, len(class))
	}
	steps, slots := regalloc.AllocateRegisters(code, sizes)

	var nodes []allocatedNode
	for _, s := range steps {
		if s.Action == regalloc.Run {
			nodes = append(nodes, bindRegisters(fn.Nodes[s.Instr], s, physical)...)
			continue
		}
		spillAddress := x.toMemoryOperand(x.fn.FindSpillArea(slots * x.laneCount * ir.WordSize).AddWords(s.Slot * x.laneCount))
		r := physical[s.Value.Class][s.Registers[s.Value]]
		if s.Action == regalloc.Save {
			nodes = append(nodes, allocatedNode{Node: newMove(r.Kind(), r, spillAddress)})
		} else {
			nodes = append(nodes, allocatedNode{Node: newMove(r.Kind(), spillAddress, r)})
		}
	}
	fn.Nodes = x.foldLoads(nodes)
}

// bindRegisters returns node with physical registers, or nothing if it moves a register to itself.
func bindRegisters(node avoir.Node, s regalloc.Step, physical [][]reg.Physical) []allocatedNode {
	virtual, ok := node.(*avoir.Instruction)
	if !ok {
		return []allocatedNode{{Node: node}}
	}
	binding := reg.NewEmptyAllocation()
	for v, registerIndex := range s.Registers {
		binding[reg.ID(v.ID)] = physical[v.Class][registerIndex].ID()
	}
	in := *virtual
	in.Operands = nil
	for _, o := range virtual.Operands {
		in.Operands = append(in.Operands, operand.ApplyAllocation(o, binding))
	}
	if isMove(&in) && in.Operands[0] == in.Operands[1] {
		return nil
	}
	b := allocatedNode{Node: &in}
	for _, v := range s.Dying {
		b.dying = append(b.dying, physical[v.Class][s.Registers[v]])
	}
	return []allocatedNode{b}
}

func newMove(k reg.Kind, src, dst operand.Op) avoir.Node {
	switch k {
	case reg.KindGP:
		return mustSucceed(avox86.MOVQ(src, dst))
	case reg.KindOpmask:
		return mustSucceed(avox86.KMOVW(src, dst))
	}
	return mustSucceed(avox86.VMOVUPS(src, dst))
}
