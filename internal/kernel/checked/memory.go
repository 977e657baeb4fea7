package checked

import (
	"encoding/binary"
	"fmt"
	"unsafe"
)

// accessOperations lists the operations that need a kernel's arguments.
var accessOperations = []string{
	"Argument", "CheckDisjoint", "LoadScalar", "Load", "Splat", "LoadBits", "Lookup", "Permute", "Expand", "Fetch", "LoadRows",
	"StoreScalar", "Store", "StoreMasked", "Compress", "Stream", "StoreRecords", "StoreRows",
}

// executeAccess executes one of the operations in accessOperations. It is a switch instead of a
// function table, because args would escape to the heap through an indirect call.
func (in *instr) executeAccess(args []Argument) {
	switch in.name {
	case "Argument":
		*in.s[0] = args[*in.s[1]].integer
	case "CheckDisjoint":
		in.checkDisjoint(args)
	case "LoadScalar":
		*in.s[0] = int(*in.resolveWordPointer(args))
	case "Load":
		*in.v[0] = *in.resolveVectorPointer(args)
	case "Splat":
		in.v[0].fillLanes(*in.resolveWordPointer(args))
	case "LoadBits":
		*in.s[0] = int(*in.resolveWordPointer(args) & allLanes)
	case "Lookup", "Permute":
		in.v[0].lookUpLanes(in.resolveVectorPointer(args), in.v[1])
	case "Expand":
		in.v[0].expandLanes(in.resolveVectorPointer(args)[:], *in.s[1])
	case "Fetch":
		in.executeFetch(args)
	case "LoadRows":
		in.executeLoadRows(args)
	case "StoreScalar":
		*in.resolveWordPointer(args) = int32(*in.s[0])
	case "Store":
		*in.resolveVectorPointer(args) = *in.v[0]
	case "StoreMasked":
		d := in.resolveVectorPointer(args)
		d.mergeLanes(in.v[0], d, *in.s[1])
	case "Compress":
		in.v[0].compressLanes(in.resolveVectorPointer(args)[:], *in.s[1])
	case "Stream":
		in.executeStream(in.resolveVectorPointer(args))
	case "StoreRecords":
		in.executeStoreRecords(args)
	case "StoreRows":
		in.executeStoreRows(args)
	default:
		in.failf("is not a known operation")
	}
}

func (in *instr) failf(format string, args ...any) {
	panic("kernel " + in.machine.name + ": " + in.name + " " + fmt.Sprintf(format, args...))
}

// checkPointer returns a pointer to size bytes at offset skip from the address a, or panics if
// they are not all within its extent.
func (in *instr) checkPointer(args []Argument, a *address, skip int64, size int) unsafe.Pointer {
	arg := &args[a.argument]
	from, to := int64(0), int64(a.size)
	if a.size == 0 {
		to = int64(arg.size)
	}
	if a.rowSize != 0 {
		row := int64(*a.row) * wordSize
		from, to = max(from, row), min(to, row+int64(a.rowSize))
	}
	start := int64(a.offset) + int64(*a.index)*int64(a.scale) + skip
	if start < from || start > to-int64(size) {
		in.failf("accesses bytes [%d, %d) of %s, outside the bounds [%d, %d)", start, start+int64(size), a.name, from, to)
	}
	return unsafe.Add(arg.data, int64(a.start)+start)
}

// resolveWordPointer and resolveVectorPointer return a checked pointer to the instruction's address.
func (in *instr) resolveWordPointer(args []Argument) *int32 {
	return (*int32)(in.checkPointer(args, &in.addresses[0], 0, wordSize))
}

func (in *instr) resolveVectorPointer(args []Argument) *vector {
	return (*vector)(in.checkPointer(args, &in.addresses[0], 0, lanes*wordSize))
}

// resolveRecord returns the n words that start skip words after the instruction's address.
func (in *instr) resolveRecord(args []Argument, skip int64, n int) []int32 {
	return unsafe.Slice((*int32)(in.checkPointer(args, &in.addresses[0], skip*wordSize, n*wordSize)), n)
}

// resolvePixel returns one pixel of the 4×4 block at the instruction's address.
func (in *instr) resolvePixel(args []Argument, stride, lane int) []byte {
	return (*[4]byte)(in.checkPointer(args, &in.addresses[0], int64(lane/4*stride+lane%4*4), 4))[:]
}

func (d *vector) lookUpLanes(table, indices *vector) {
	for i, index := range indices {
		d[i] = table[index&(lanes-1)]
	}
}

func (d *vector) expandLanes(packed []int32, mask int) {
	for i := range d {
		d[i] = poison
		if isLaneSet(mask, i) {
			d[i], packed = packed[0], packed[1:]
		}
	}
}

func (d *vector) compressLanes(remaining []int32, mask int) {
	for i, word := range d {
		if isLaneSet(mask, i) {
			remaining[0], remaining = word, remaining[1:]
		}
	}
	for i := range remaining {
		remaining[i] = poison
	}
}

func (in *instr) executeStream(d *vector) {
	if misalignment := uintptr(unsafe.Pointer(d)) % unsafe.Sizeof(*d); misalignment != 0 {
		in.failf("address is misaligned by %d bytes: must be aligned to a vector", misalignment)
	}
	*d = *in.v[0]
}

func (in *instr) executeFetch(args []Argument) {
	fields := len(in.v) - 1
	for i, index := range (*vector)(in.checkPointer(args, &in.addresses[1], 0, lanes*wordSize)) {
		for k, word := range in.resolveRecord(args, int64(uint32(index)), fields) {
			in.v[k][i] = word
		}
	}
}

func (in *instr) executeStoreRecords(args []Argument) {
	const fields = 4
	stride := *in.s[fields]
	for i := range lanes {
		record := in.resolveRecord(args, int64(i*stride), fields)
		for k := range record {
			record[k] = in.v[k][i]
		}
	}
}

func (in *instr) executeLoadRows(args []Argument) {
	for i := range lanes {
		in.v[0][i] = int32(binary.LittleEndian.Uint32(in.resolvePixel(args, *in.s[1], i)))
	}
}

func (in *instr) executeStoreRows(args []Argument) {
	for i, word := range in.v[1] {
		binary.LittleEndian.PutUint32(in.resolvePixel(args, *in.s[0], i), uint32(word))
	}
}

// checkDisjoint checks that a writable argument overlaps none of the listed extents, whose loads
// other instruction sets may hoist or repeat.
func (in *instr) checkDisjoint(args []Argument) {
	written := &args[*in.s[0]]
	for _, n := range in.s[1 : len(in.s)-1] {
		e := in.machine.extents[*n]
		from, start := uintptr(written.data), uintptr(args[e.argument].data)+uintptr(e.start)
		if max(start, from) < min(start+uintptr(e.size), from+uintptr(written.size)) {
			in.failf("failed: writable argument %d overlaps %s, which is assumed to be invariant", *in.s[0], e.name)
		}
	}
}
