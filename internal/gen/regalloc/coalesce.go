package regalloc

import "slices"

// coalesceMoves redirects the instructions that define a value only for a Move to write the Move's
// destination. The Move then copies a register to itself.
func coalesceMoves(nodes []*node) {
	references := map[Virtual][]int{}
	for i, n := range nodes {
		for _, v := range slices.Concat(n.Reads, n.Writes) {
			references[v] = append(references[v], i)
		}
	}
	for i, move := range nodes {
		if !move.Move || len(move.Reads) != 1 || len(move.Writes) != 1 {
			continue
		}
		from, to := move.Reads[0], move.Writes[0]
		first, last := slices.Min(references[from]), slices.Max(references[from])
		if last != i || first == i || !canRename(nodes[first:i], from, to) {
			continue
		}
		for _, n := range nodes[first : i+1] {
			n.renameValues(from, to)
		}
		references[to] = append(references[to], references[from]...)
	}
}

// canRename reports whether from can be renamed to to in nodes, the first of which defines from. No
// node may need the old value of to, and none that references from may be rematerialized.
func canRename(nodes []*node, from, to Virtual) bool {
	isRematerialized := func(n *node) bool { return n.Rematerializable && n.referencesValue(from) }
	needsOld := func(n *node) bool { return n.Label != "" || n.Jump != "" || n.referencesValue(to) }
	return !slices.Contains(nodes[0].Writes, to) && !slices.ContainsFunc(nodes, isRematerialized) && !slices.ContainsFunc(nodes[1:], needsOld)
}

func (n *node) referencesValue(v Virtual) bool {
	return slices.Contains(n.Reads, v) || slices.Contains(n.Writes, v)
}

// A renaming records that the value from uses the register of the value to.
type renaming struct{ from, to Virtual }

func (n *node) renameValues(from, to Virtual) {
	if !n.referencesValue(from) {
		return
	}
	replace := func(values []Virtual) []Virtual {
		values = slices.Clone(values)
		if i := slices.Index(values, from); i >= 0 {
			values[i] = to
		}
		return values
	}
	n.Reads, n.Writes = replace(n.Reads), replace(n.Writes)
	n.renamed = append(n.renamed, renaming{from, to})
}
