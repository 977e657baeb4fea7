// Package regalloc allocates registers for the values of a function, for any instruction set. It is
// a linear scan that spills the least used values until the remaining ones fit.
//
// A back end describes each of its instructions as an [Instr], and then emits the returned list of
// [Step] values. Loops must be structured as in package ir: properly nested, and each closed by one
// backward jump.
package regalloc

import "slices"

// A Class is a register class, numbered by the back end from 0. Class 0 must be the class for
// addresses.
type Class int

// A Virtual is a virtual register.
type Virtual struct {
	Class Class
	ID    int
}

// An Instr is the allocator's view of an instruction or a label.
type Instr struct {
	// Reads and Writes contain no duplicates. An instruction that partially updates a value both
	// reads and writes it. A result reuses the register of the first operand that is dead
	// afterward, so an instruction must read all operands before it writes. An instruction with one
	// result is removed if that result is unused.
	Reads, Writes []Virtual
	// Label is the label that this Instr defines, and Jump is its branch target.
	Label, Jump string
	// Rematerializable marks the only definition of a value that has the same result at any later
	// point, such as a constant load. Such a value is recomputed instead of spilled. The
	// instruction may read only immutable values of a lower class.
	Rematerializable bool
	// Move marks a register copy. If both values get the same register, the back end can omit it.
	Move bool
}

// An Action is what a Step does.
type Action int

// The actions.
const (
	Run     Action = iota // execute the instruction Instr, with Registers for its values
	Restore               // load the register of Value from the spill slot Slot
	Save                  // store the register of Value to the spill slot Slot
)

// A Step is one instruction of the finished function.
type Step struct {
	Action Action
	Instr  int // an index into the code
	Value  Virtual
	Slot   int
	// Registers maps each value to its register index within its class.
	Registers map[Virtual]int
	// Dying lists the values that a Run reads, and that are not live in a register after it.
	Dying []Virtual
}

// AllocateRegisters returns the steps for code, and the number of spill slots that they use.
// registers holds the size of each class.
func AllocateRegisters(code []Instr, registers []int) (steps []Step, slots int) {
	a := &allocator{nodes: removeDeadCode(code), slots: map[Virtual]int{}, sources: map[Virtual]*node{}}
	coalesceMoves(a.nodes)
	for _, n := range a.nodes {
		if n.Rematerializable {
			a.sources[n.Writes[0]] = n
		}
	}
	// Addresses are allocated last, since rematerializing a vector needs one.
	for class, size := range slices.Backward(registers) {
		a.allocateClass(Class(class), size)
	}
	for i := range a.nodes {
		steps = append(steps, a.buildSteps(i)...)
	}
	return steps, len(a.slots)
}

type allocator struct {
	nodes   []*node
	slots   map[Virtual]int   // the slot of each spilled value
	sources map[Virtual]*node // the definition of each rematerializable value
}

// A node is an instruction that removeDeadCode retained.
type node struct {
	Instr
	index               int             // the index in the input code
	rematerialized      bool            // it is rematerialized before each use instead
	rematerializedReads []Virtual       // the operands of the instructions that are rematerialized before it
	values              []*liveInterval // the intervals that it references, lowest class first
	renamed             []renaming      // by coalesceMoves, in order
}

// removeDeadCode omits the instructions whose results no other instruction reads.
func removeDeadCode(code []Instr) (nodes []*node) {
	for i, in := range code {
		nodes = append(nodes, &node{Instr: in, index: i})
	}
	for before := 0; before != len(nodes); {
		before = len(nodes)
		read := map[Virtual]bool{}
		for _, n := range nodes {
			for _, v := range n.Reads {
				read[v] = read[v] || !slices.Contains(n.Writes, v)
			}
		}
		nodes = slices.DeleteFunc(nodes, func(n *node) bool { return len(n.Writes) == 1 && !read[n.Writes[0]] })
	}
	return nodes
}

// buildSteps returns the step for node i, between the steps that restore and save its spilled values.
func (a *allocator) buildSteps(i int) []Step {
	n := a.nodes[i]
	if n.rematerialized {
		return nil
	}
	registers := map[Virtual]int{}
	var dying []Virtual
	for _, l := range n.values {
		registers[l.value] = l.register
		if l.end == 2*i {
			dying = append(dying, l.value)
		}
	}
	for _, r := range slices.Backward(n.renamed) {
		registers[r.from] = registers[r.to]
	}
	var before, after []Step
	for _, l := range n.values {
		if !l.isReload {
			continue
		}
		switch source := a.sources[l.value]; {
		case l.uses[0] != i:
		case source != nil:
			before = append(before, Step{Action: Run, Instr: source.index, Registers: registers})
		case slices.Contains(n.listReads(), l.value):
			before = append(before, Step{Action: Restore, Value: l.value, Slot: a.slots[l.value], Registers: registers})
		}
		if slices.Contains(n.Writes, l.value) {
			after = append(after, Step{Action: Save, Value: l.value, Slot: a.slots[l.value], Registers: registers})
		}
	}
	return slices.Concat(before, []Step{{Action: Run, Instr: n.index, Registers: registers, Dying: dying}}, after)
}

// listReads lists the values that must be in registers as n starts.
func (n *node) listReads() []Virtual {
	if n.rematerialized {
		return nil
	}
	return slices.Concat(n.Reads, n.rematerializedReads)
}
