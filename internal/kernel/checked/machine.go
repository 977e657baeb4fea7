package checked

import (
	"strconv"
	"strings"
)

const (
	lanes    = 16
	wordSize = 4
	// poison is large both as an integer and as a float, so that any use of it changes the result.
	poison = 0x6badcafe
)

type vector [lanes]int32

// A machine is a parsed listing, with the values of one run.
type machine struct {
	name    string
	instrs  []*instr
	extents []*extent
	// These maps are keyed by the listing's tokens. scalars also holds the masks as bits, the
	// constants, and the instruction index of each label.
	vectors map[string]*vector
	scalars map[string]*int

	next, result int
}

// An instr is one line of a listing.
type instr struct {
	machine *machine
	name    string
	run     operation // nil for an access
	// Result or operand k, counting the results first, is v[k] or s[k]. A 0 follows the last one,
	// for an omitted immediate.
	v         []*vector
	s         []*int
	addresses []address
}

// An extent is the bounds of an access.
type extent struct {
	name                           string
	argument, start, size, rowSize int
}

// An address is offset + index*scale bytes into an extent.
type address struct {
	*extent
	offset, scale int
	index, row    *int
}

func parseListing(name, listing string) *machine {
	m := &machine{name: name, vectors: map[string]*vector{}, scalars: map[string]*int{}}
	for line := range strings.Lines(strings.TrimSpace(listing)) {
		switch words := strings.Fields(line); words[0] {
		case "Extent":
			m.extents = append(m.extents, &extent{words[1], parseInt(words[2]), parseInt(words[3]), parseInt(words[4]), parseInt(words[5])})
		case "Label":
			*m.findScalarSlot(words[1]) = len(m.instrs)
		default:
			m.instrs = append(m.instrs, m.parseInstr(words[0], words[1:]))
		}
	}
	return m
}

func (m *machine) parseInstr(name string, words []string) *instr {
	in := &instr{machine: m, name: name, run: operations[name]}
	for _, word := range append(words, "0") {
		switch word[0] {
		case '@':
			f := strings.Split(word[1:]+",0,0,0", ",")
			in.addresses = append(in.addresses, address{
				extent: m.extents[parseInt(f[0])], offset: parseInt(f[1]), index: m.findScalarSlot(f[2]), scale: parseInt(f[3]), row: m.findScalarSlot(f[4]),
			})
		case 'v':
			in.v, in.s = append(in.v, m.findVectorSlot(word)), append(in.s, nil)
		default:
			in.v, in.s = append(in.v, nil), append(in.s, m.findScalarSlot(word))
		}
	}
	return in
}

func (m *machine) findVectorSlot(word string) *vector {
	if m.vectors[word] == nil {
		m.vectors[word] = new(vector)
	}
	return m.vectors[word]
}

func (m *machine) findScalarSlot(word string) *int {
	switch {
	case m.scalars[word] != nil:
	case word[0] == 's' || word[0] == 'l':
		m.scalars[word] = new(int)
	default:
		m.scalars[word] = new(parseInt(word))
	}
	return m.scalars[word]
}

func parseInt(word string) int {
	n, err := strconv.Atoi(word)
	if err != nil {
		panic("checked: invalid integer in listing: " + err.Error())
	}
	return n
}
