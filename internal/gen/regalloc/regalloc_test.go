package regalloc

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// A codeGenerator produces random code, with loops and branches.
type codeGenerator struct {
	*rand.Rand
	code       []Instr
	valueCount int
}

const classCount = 3

func (g *codeGenerator) newVirtual(class Class) Virtual {
	g.valueCount++
	return Virtual{class, g.valueCount}
}

// selectRandomValues returns up to n distinct elements of from.
func (g *codeGenerator) selectRandomValues(from []Virtual, n int) (chosen []Virtual) {
	for range n {
		if v := from[g.IntN(len(from))]; !slices.Contains(chosen, v) {
			chosen = append(chosen, v)
		}
	}
	return chosen
}

// generateBlock generates code that may read the values in visible, and assign those in mutable.
func (g *codeGenerator) generateBlock(depth int, pointers, visible, mutable []Virtual) {
	visible, mutable = slices.Clone(visible), slices.Clone(mutable)
	for range 5 + g.IntN(15) {
		label, v := fmt.Sprint(len(g.code)), g.newVirtual(Class(g.IntN(classCount)))
		switch choice := g.IntN(12); {
		case choice == 0 && depth < 3:
			g.code = append(g.code, Instr{Label: label})
			g.generateBlock(depth+1, pointers, visible, mutable)
			g.code = append(g.code, Instr{Reads: g.selectRandomValues(visible, 1), Jump: label})
		case choice == 1 && depth < 3:
			g.code = append(g.code, Instr{Reads: g.selectRandomValues(visible, 1), Jump: label})
			g.generateBlock(depth+1, pointers, visible, mutable)
			g.code = append(g.code, Instr{Label: label})
		case choice == 2 && v.Class > 0:
			g.code = append(g.code, Instr{Reads: g.selectRandomValues(pointers, 1), Writes: []Virtual{v}, Rematerializable: true})
			visible = append(visible, v)
		case choice == 3 && mutable != nil:
			g.code = append(g.code, Instr{Reads: g.selectRandomValues(visible, 2), Writes: g.selectRandomValues(mutable, 1)})
		case choice <= 5: // as a store does
			g.code = append(g.code, Instr{Reads: g.selectRandomValues(visible, 3)})
		case choice <= 7: // a move of the newest value, to a variable or a new one
			from := visible[len(visible)-1]
			to := slices.DeleteFunc(slices.Clone(mutable), func(v Virtual) bool { return v.Class != from.Class || v == from })
			to = g.selectRandomValues(append(to, g.newVirtual(from.Class)), 1)
			g.code = append(g.code, Instr{Reads: []Virtual{from}, Writes: to, Move: true})
			visible, mutable = append(visible, to...), append(mutable, to...)
		default:
			g.code = append(g.code, Instr{Reads: g.selectRandomValues(visible, 2), Writes: []Virtual{v}})
			visible, mutable = append(visible, v), append(mutable, v)
		}
	}
}

func generateRandomCode(seed uint64) []Instr {
	g := &codeGenerator{Rand: rand.New(rand.NewPCG(seed, 0))}
	var pointers []Virtual
	for i := range 4 {
		pointers = append(pointers, g.newVirtual(0))
		g.code = append(g.code, Instr{Writes: pointers[i:], Rematerializable: i%2 == 0})
	}
	g.generateBlock(0, pointers, pointers, nil)
	return g.code
}

// executeSteps interprets steps, and returns the operand hash of each instruction that has no
// result. Each instruction except a move computes a hash of its operands, and a jump is taken on
// every second execution.
func executeSteps(code []Instr, steps []Step) (hashes []uint64) {
	registers, slots, jumps := map[Virtual]uint64{}, map[int]uint64{}, map[int]bool{}
	for next := 0; next < len(steps); next++ {
		s := steps[next]
		register := func(v Virtual) Virtual { return Virtual{v.Class, s.Registers[v]} }
		switch s.Action {
		case Save:
			slots[s.Slot] = registers[register(s.Value)]
			continue
		case Restore:
			registers[register(s.Value)] = slots[s.Slot]
			continue
		}
		in, hash := code[s.Instr], uint64(s.Instr)+1
		for _, v := range in.Reads {
			hash = hash*0x9e3779b97f4a7c15 + registers[register(v)]
		}
		if in.Move {
			hash = registers[register(in.Reads[0])]
		}
		for _, v := range in.Writes {
			registers[register(v)] = hash
		}
		if in.Writes == nil {
			hashes = append(hashes, hash)
		}
		jumps[s.Instr] = in.Jump != "" && !jumps[s.Instr]
		if jumps[s.Instr] {
			next = slices.IndexFunc(steps, func(s Step) bool { return s.Action == Run && code[s.Instr].Label == in.Jump })
		}
	}
	return hashes
}

// allocateUnlimited assigns each value a distinct register.
func allocateUnlimited(code []Instr) (steps []Step) {
	registers := map[Virtual]int{}
	for i, in := range code {
		for _, v := range in.Writes {
			registers[v] = v.ID
		}
		steps = append(steps, Step{Action: Run, Instr: i, Registers: registers})
	}
	return steps
}

func TestAllocationPreservesResults(t *testing.T) {
	sizes, spilled := []int{5, 7, 6}, 0
	for seed := range uint64(300) {
		code := generateRandomCode(seed)
		steps, slots := AllocateRegisters(code, sizes)
		spilled += slots
		for _, s := range steps {
			for v, register := range s.Registers {
				if register >= sizes[v.Class] || s.Action != Run && s.Slot >= slots {
					t.Fatalf("seed %d: the step %+v has the register %d, expected a register below %d and a slot below %d", seed, s, register, sizes[v.Class], slots)
				}
			}
		}
		if !slices.Equal(executeSteps(code, steps), executeSteps(code, allocateUnlimited(code))) {
			t.Errorf("seed %d: the results are %v, expected those with unlimited registers, %v", seed, executeSteps(code, steps), executeSteps(code, allocateUnlimited(code)))
		}
	}
	if spilled < 300 {
		t.Errorf("%d values were spilled, expected at least 300", spilled)
	}
}

func TestLoopValuesAreSpilledLast(t *testing.T) {
	hot, cold, temporary := []Virtual{{0, 1}}, []Virtual{{0, 2}}, []Virtual{{0, 3}}
	steps, _ := AllocateRegisters([]Instr{
		{Writes: hot}, {Writes: cold},
		{Label: "top"}, {Reads: hot, Writes: temporary}, {Reads: temporary, Jump: "top"},
		{Reads: cold},
	}, []int{2})
	var moved []Virtual
	for _, s := range steps {
		if s.Action != Run {
			moved = append(moved, s.Value)
		}
	}
	if !slices.Equal(moved, slices.Repeat(cold, 2)) {
		t.Errorf("actual saves and restores %v, expected two of %v", moved, cold)
	}
}

func TestLoopCounterMoveIsCoalesced(t *testing.T) {
	counter, next := []Virtual{{0, 1}}, []Virtual{{0, 2}}
	steps, _ := AllocateRegisters([]Instr{
		{Writes: counter},
		{Label: "top"}, {Reads: counter, Writes: next}, {Reads: next, Writes: counter, Move: true}, {Reads: counter, Jump: "top"},
	}, []int{2})
	if move := steps[3].Registers; move[counter[0]] != move[next[0]] {
		t.Errorf("the move has the registers %v, expected equal ones", move)
	}
}
