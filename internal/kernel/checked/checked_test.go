package checked

import (
	"fmt"
	"strings"
	"testing"
)

// The results of the operations are tested in package optest, with the tag rastercheck. These tests
// cover the bounds and aliasing checks.

// capturePanic runs listing, and returns its panic message, or the empty string.
func capturePanic(listing string, args ...Argument) (message string) {
	defer func() {
		if r := recover(); r != nil {
			message = fmt.Sprint(r)
		}
	}()
	New("Test", listing).Run(args...)
	return ""
}

func TestAccessesAreBoundedByExtent(t *testing.T) {
	// Each access is at word i of 64, and must succeed only for i from 0 to last.
	for access, last := range map[string]int{
		"LoadScalar s1":              63,
		"Splat v0":                   63,
		"LoadBits s1 0":              63,
		"StoreScalar s1":             63,
		"Load v0":                    48,
		"Lookup v0 v1":               48,
		"Permute v0 v1":              48,
		"Expand v0 0":                48,
		"Store v0":                   48,
		"StoreMasked v0 0":           48,
		"Compress v0 0":              48,
		"StoreRecords v0 v0 v0 v0 4": 0,
		"LoadRows v0 32":             36,
		"StoreRows 32 v0":            36,
	} {
		for extent, arg := range map[string]Argument{
			"Extent list 0 128 256 0": PointerArg(new([200]int32)),
			"Extent list 0 0 0 0":     SliceArg(make([]int32, 64, 200)),
		} {
			for i, inBounds := range map[int]bool{-1: false, 0: true, last: true, last + 1: false} {
				actual := capturePanic(extent+"\nArgument s0 1\n"+access+" @0,0,s0,4", arg, IntegerArg(i))
				if inBounds != (actual == "") || !inBounds && !strings.Contains(actual, "of list, outside the bounds [0, 256)") {
					t.Errorf("%s at word %d of %q: actual panic %q, expected in bounds: %v", access, i, extent, actual, inBounds)
				}
			}
		}
	}
}

func TestAccessIsBoundedByRow(t *testing.T) {
	const listing = "Extent rows 0 0 48 16\nArgument s0 1\nArgument s1 2\nLoadScalar s2 @0,0,s1,4,s0"
	for _, c := range []struct {
		rowStart, word int
		inBounds       bool
	}{{4, 3, false}, {4, 4, true}, {4, 7, true}, {4, 8, false}, {12, 12, false}, {-4, -1, false}} {
		if actual := capturePanic(listing, PointerArg(new([20]int32)), IntegerArg(c.rowStart), IntegerArg(c.word)); c.inBounds != (actual == "") {
			t.Errorf("%+v: actual panic %q, expected one only if out of bounds", c, actual)
		}
	}
}

func TestFetchChecksEachLane(t *testing.T) {
	const listing = "Extent records 0 0 0 0\nExtent indices 1 0 0 0\nFetch v0 v1 v2 v3 @0,0 @1,0"
	for index, inBounds := range map[int32]bool{6: true, 7: false, -1: false} {
		indices := []int32{15: index}
		if actual := capturePanic(listing, SliceArg(make([]int32, 10)), SliceArg(indices)); inBounds != (actual == "") {
			t.Errorf("index %d: actual panic %q, expected in bounds: %v", index, actual, inBounds)
		}
	}
	if actual := capturePanic(listing, SliceArg(make([]int32, 10)), SliceArg(make([]int32, 15))); !strings.Contains(actual, "of indices") {
		t.Errorf("15 indices: actual panic %q, expected one that names indices", actual)
	}
}

func TestStreamMustBeAligned(t *testing.T) {
	page := make([]int32, 1<<16)
	for start, aligned := range map[int]bool{16: true, 8: false} {
		if actual := capturePanic("Extent s 0 0 0 0\nStream v0 @0,0", SliceArg(page[start:])); aligned != (actual == "") {
			t.Errorf("at word %d: actual panic %q, expected aligned: %v", start, actual, aligned)
		}
	}
}

func TestWritableSliceMustNotOverlapInvariant(t *testing.T) {
	memory := new([8]int32)
	for _, c := range []struct {
		written  []int32
		disjoint bool
	}{{memory[:2], true}, {memory[:3], false}, {memory[3:], false}, {memory[4:], true}} {
		if actual := capturePanic("Extent field 0 8 8 0\nCheckDisjoint 1 0", PointerArg(memory), SliceArg(c.written)); c.disjoint != (actual == "") {
			t.Errorf("length %d, capacity %d: actual panic %q, expected disjoint: %v", len(c.written), cap(c.written), actual, c.disjoint)
		}
	}
}
