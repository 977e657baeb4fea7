package ir

import (
	"maps"
	"reflect"
	"slices"
)

// Finalize checks the rules that back ends rely on, and marks the loads that are
// Invariant.
func (f *Func) Finalize() {
	visible := map[*Value]bool{}
	for _, p := range f.Params {
		visible[p.Value] = true
	}
	checkScopes(f.Body, visible)
	checkVisible(visible, f.Result)
	for in := range f.Body.All() {
		f.checkAccess(in)
	}
	f.markInvariants()
}

// checkScopes adds the values that b defines to visible.
func checkScopes(b Block, visible map[*Value]bool) {
	for _, in := range b {
		inHead := visible
		if in.Head != nil {
			inHead = maps.Clone(visible)
			checkScopes(in.Head, inHead)
		}
		checkVisible(inHead, in.Operands()...)
		for _, nested := range []Block{in.Body, in.Else} {
			if nested != nil {
				checkScopes(nested, maps.Clone(visible))
			}
		}
		for _, v := range in.Results {
			visible[v] = true
		}
	}
}

func checkVisible(visible map[*Value]bool, values ...*Value) {
	for _, v := range values {
		if v != nil && !v.IsConst && !visible[v] {
			Failf("a value is used outside the branch, loop or kernel that defined it; use a Var")
		}
	}
}

// AccessSize returns the number of bytes that the instruction may access, starting at its address,
// or zero if that depends on its operands.
func (in *Instr) AccessSize(lanes int) int {
	switch in.Op {
	case LoadScalar, StoreScalar, Splat, LoadBits:
		return WordSize
	case Lookup:
		return WordSize * BlockLanes
	case StoreRecords:
		return WordSize * (in.Imm*(lanes-1) + len(in.Args))
	case Fetch, LoadRows, StoreRows, Prefetch:
		return 0
	}
	return WordSize * lanes
}

func (f *Func) checkAccess(in *Instr) {
	for _, a := range in.listAddresses() {
		accessSize := WordSize * f.Lanes
		if a == in.At {
			accessSize = in.AccessSize(f.Lanes)
		}
		e, hasStaticSize := a.Extent, a.Param.Class != Slice
		switch {
		case !slices.Contains(f.Params, a.Param):
			Failf("%s belongs to another kernel", e.Name)
		case in.Op.Stores && !a.Param.Writable:
			Failf("invalid store to %s: parameter %s is ReadOnly", e.Name, a.Param.Name)
		case a.Param.Class == ByValue && (a.Index != nil || in.Op != LoadScalar && in.Op != Splat):
			Failf("%s is passed by value, so it can be read only one word at a time, at constant offsets", e.Name)
		case hasStaticSize && a.Index == nil && in.Op != Prefetch && (a.Offset < e.Start || a.Offset+accessSize > e.Start+e.Size):
			Failf("%s is out of bounds of %s: %d bytes at offset %d, size %d", in.Op.Name, e.Name, accessSize, a.Offset-e.Start, e.Size)
		}
	}
}

// markInvariants marks the vector loads at constant offsets, in struct pointers and by-value
// arguments, that no store of the kernel can alias.
//
// It assumes one thing, which the checked back end verifies at run time: that a writable slice or
// array does not overlap a field that is read at a constant offset.
func (f *Func) markInvariants() {
	var stores []*Address
	for in := range f.Body.All() {
		if in.Op.Stores && in.At.Param.Class == StructPointer {
			stores = append(stores, in.At)
		}
	}
	for in := range f.Body.All() {
		if in.Op != Load && in.Op != Splat || in.At.Index != nil {
			continue
		}
		switch in.At.Param.Class {
		case ByValue:
			in.Invariant = true
		case StructPointer:
			in.Invariant = !slices.ContainsFunc(stores, in.At.mayOverlap)
		}
	}
}

// mayOverlap reports whether two addresses in struct pointer parameters may alias. Two different
// parameters may alias if one's type contains the other's.
func (a *Address) mayOverlap(b *Address) bool {
	if a.Param == b.Param {
		return a.Extent.overlaps(b.Extent)
	}
	s, t := a.Param.Type.Elem(), b.Param.Type.Elem()
	return containsType(s, t) || containsType(t, s)
}

func containsType(outer, inner reflect.Type) bool {
	switch {
	case outer == inner:
		return true
	case outer.Kind() == reflect.Array:
		return containsType(outer.Elem(), inner)
	case outer.Kind() == reflect.Struct:
		for field := range outer.Fields() {
			if containsType(field.Type, inner) {
				return true
			}
		}
	}
	return false
}

// RemoveDeadCode removes dead instructions, which only define or assign unused values. A back end that uses
// package regalloc can omit it, because regalloc does the same.
func (f *Func) RemoveDeadCode() {
	needed := map[*Value]bool{f.Result: true}
	isNeeded := func(in *Instr) bool {
		if in.Op == Assign {
			return needed[in.Args[0]]
		}
		return in.Results == nil || slices.ContainsFunc(in.Results, func(v *Value) bool { return needed[v] })
	}
	all := slices.Collect(f.Body.All())
	for previousCount := 0; previousCount != len(needed); {
		previousCount = len(needed)
		for _, in := range slices.Backward(all) {
			if isNeeded(in) {
				for _, v := range in.Operands() {
					needed[v] = true
				}
			}
		}
	}
	removeDead := func(b Block) Block { return slices.DeleteFunc(b, func(in *Instr) bool { return !isNeeded(in) }) }
	f.Body = removeDead(f.Body)
	for _, in := range all {
		in.Head, in.Body, in.Else = removeDead(in.Head), removeDead(in.Body), removeDead(in.Else)
	}
}

// ListAccessedFields returns the sorted names of the fields that the kernel reads and writes through its
// pointers.
func (f *Func) ListAccessedFields() (reads, writes []string) {
	for in := range f.Body.All() {
		for _, a := range in.listAddresses() {
			switch {
			case in.Op.Stores:
				writes = append(writes, a.Extent.Name)
			case in.Op != Prefetch && a.Param.IsPointer():
				reads = append(reads, a.Extent.Name)
			}
		}
	}
	slices.Sort(reads)
	slices.Sort(writes)
	return slices.Compact(reads), slices.Compact(writes)
}
