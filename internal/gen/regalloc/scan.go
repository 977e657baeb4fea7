package regalloc

import (
	"cmp"
	"slices"
)

// A liveInterval is the range of a function in which a value needs a register. Node i reads at time
// 2i and writes at time 2i+1.
type liveInterval struct {
	value      Virtual
	start, end int
	uses       []int // the nodes that reference it
	weight     int   // the spill cost
	isReload   bool  // a short interval that reloads a spilled value for a few uses
	register   int
}

const (
	// loopShift multiplies the weight of a use by four for each enclosing loop.
	loopShift = 2
	// saveCost is the cost of spilling a value relative to rematerializing it: a spill also needs a
	// store, and adds latency.
	saveCost = 4
	// maxReloadGap is the maximum number of nodes between two uses that share one reload.
	maxReloadGap = 6
)

// allocateClass assigns registers to the values of one class.
func (a *allocator) allocateClass(class Class, registers int) {
	all := a.computeLiveIntervals(class)
	for victim := a.scanIntervals(all, registers); victim != nil; victim = a.scanIntervals(all, registers) {
		all = slices.DeleteFunc(all, func(l *liveInterval) bool { return l == victim })
		all = append(all, a.evictValue(victim)...)
	}
	for _, l := range slices.Backward(all) {
		for _, i := range l.uses {
			a.nodes[i].values = slices.Insert(a.nodes[i].values, 0, l)
		}
	}
}

func (a *allocator) computeLiveIntervals(class Class) (all []*liveInterval) {
	byValue, labels := map[Virtual]*liveInterval{}, map[string]int{}
	depth := make([]int, len(a.nodes))
	for i, n := range a.nodes {
		if n.Label != "" {
			labels[n.Label] = i
		}
		for phase, values := range [][]Virtual{n.listReads(), n.Writes} {
			for _, v := range values {
				if v.Class != class {
					continue
				}
				if byValue[v] == nil {
					byValue[v] = &liveInterval{value: v, start: 2*i + phase}
					all = append(all, byValue[v])
				}
				byValue[v].end = 2*i + phase
				byValue[v].uses = slices.Compact(append(byValue[v].uses, i))
			}
		}
		loopStart, isLoop := labels[n.Jump]
		if !isLoop {
			continue
		}
		// A value that is live on entry to a loop stays live for the entire loop.
		for _, l := range all {
			if l.start < 2*loopStart && l.end > 2*loopStart {
				l.end = 2*i + 1
			}
		}
		for j := loopStart; j <= i; j++ {
			depth[j]++
		}
	}
	for _, l := range all {
		for _, i := range l.uses {
			l.weight += 1 << (loopShift * depth[i])
		}
		if a.sources[l.value] == nil {
			l.weight *= saveCost
		}
	}
	return all
}

// scanIntervals assigns a register to each interval, or returns an interval to spill.
func (a *allocator) scanIntervals(all []*liveInterval, registers int) (victim *liveInterval) {
	slices.SortStableFunc(all, func(a, b *liveInterval) int { return a.start - b.start })
	var live []*liveInterval
	for _, l := range all {
		reusable, isReusable := a.findReusableRegister(live, l)
		live = slices.DeleteFunc(live, func(o *liveInterval) bool { return o.end < l.start })
		if len(live) == registers {
			return selectVictim(append(live, l))
		}
		l.register = reusable
		if !isReusable {
			l.register = findLowestFreeRegister(live)
		}
		live = append(live, l)
	}
	return nil
}

// findReusableRegister returns the register of the first operand that dies at the instruction that
// defines l. Reusing it saves a copy in a two-operand instruction.
func (a *allocator) findReusableRegister(live []*liveInterval, l *liveInterval) (register int, ok bool) {
	if isResult := l.start%2 == 1; !isResult {
		return 0, false
	}
	for _, operand := range a.nodes[l.start/2].Reads {
		for _, o := range live {
			if o.value == operand && o.end < l.start {
				return o.register, true
			}
		}
	}
	return 0, false
}

func findLowestFreeRegister(live []*liveInterval) (register int) {
	for slices.ContainsFunc(live, func(o *liveInterval) bool { return o.register == register }) {
		register++
	}
	return register
}

// selectVictim returns the interval with the lowest weight per length. If all are reloads, it
// returns one that can be split.
func selectVictim(live []*liveInterval) *liveInterval {
	if !slices.ContainsFunc(live, func(l *liveInterval) bool { return !l.isReload }) {
		i := slices.IndexFunc(live, func(l *liveInterval) bool { return len(l.uses) > 1 })
		if i < 0 {
			panic("regalloc: an instruction has more operands than its class has registers")
		}
		return live[i]
	}
	live = slices.DeleteFunc(live, func(l *liveInterval) bool { return l.isReload })
	return slices.MinFunc(live, func(a, b *liveInterval) int {
		return cmp.Compare(a.weight*(b.end-b.start), b.weight*(a.end-a.start))
	})
}

// evictValue removes l from its register, and returns the reload intervals that replace it. Its value is
// rematerialized at each use if possible, and otherwise gets a spill slot.
func (a *allocator) evictValue(l *liveInterval) []*liveInterval {
	switch source := a.sources[l.value]; {
	case l.isReload:
		return a.splitIntoReloads(l.value, l.uses, 0)
	case source != nil:
		source.rematerialized = true
		return a.splitIntoReloads(l.value, l.uses[1:], maxReloadGap)
	}
	a.slots[l.value] = len(a.slots)
	return a.splitIntoReloads(l.value, l.uses, maxReloadGap)
}

// splitIntoReloads returns a reload interval for each of the uses of v. Consecutive uses share one
// if they are at most maxGap nodes apart, with no label between them.
func (a *allocator) splitIntoReloads(v Virtual, uses []int, maxGap int) (all []*liveInterval) {
	isLabel := func(n *node) bool { return n.Label != "" }
	var last *liveInterval
	for _, i := range uses {
		n := a.nodes[i]
		if last == nil || i-last.end/2 > maxGap || slices.ContainsFunc(a.nodes[last.end/2:i], isLabel) {
			last = &liveInterval{value: v, start: 2 * i, isReload: true}
			all = append(all, last)
			if source := a.sources[v]; source != nil {
				n.rematerializedReads = append(n.rematerializedReads, source.Reads...)
			}
		}
		last.end, last.uses = 2*i, append(last.uses, i)
		if slices.Contains(n.Writes, v) {
			last.end++
		}
	}
	return all
}
