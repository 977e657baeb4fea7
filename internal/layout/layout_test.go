package layout

import (
	"image"
	"reflect"
	"testing"
)

// checkAlignment checks that each array in typ that is larger than a cache line is aligned to one.
func checkAlignment(t *testing.T, name string, typ reflect.Type, offset uintptr) {
	switch {
	case typ.Kind() == reflect.Array && typ.Size() > 4*Lanes && offset%64 != 0:
		t.Errorf("%s is at offset %d, expected a multiple of 64", name, offset)
	case typ.Kind() == reflect.Struct:
		for f := range typ.Fields() {
			checkAlignment(t, name+"."+f.Name, f.Type, offset+f.Offset)
		}
	}
}

func TestArraysStartOnCacheLines(t *testing.T) {
	for _, stageType := range []reflect.Type{
		reflect.TypeFor[Geometry](), reflect.TypeFor[Direct](), reflect.TypeFor[Tile](), reflect.TypeFor[Shading](),
		reflect.TypeFor[Lighting](), reflect.TypeFor[Filtering](), reflect.TypeFor[Transfer](), reflect.TypeFor[Gathering](), reflect.TypeFor[Matching](),
		reflect.TypeFor[Downsampling](), reflect.TypeFor[Unfiltering](), reflect.TypeFor[BlockTransform](),
	} {
		checkAlignment(t, stageType.Name(), stageType, 0)
	}
}

func TestXYTileArithmetic(t *testing.T) {
	first, last := MakeXY(63, 32767-64).Tile(), MakeXY(64, 32767).Tile()
	if first.Point() != image.Pt(0, 510) || last.Sub(first) != UnitXY || !last.Sub(first).IsAtMostOne() || MakeXY(0, 2).IsAtMostOne() {
		t.Errorf("actual tiles %v and %v, expected (0,510) and (1,511)", first.Point(), last.Point())
	}
}

func TestGrowVisitsEachAddedBlockOnce(t *testing.T) {
	var r Rect
	addedBlocks := 0
	for _, extent := range []Rect{{4, 4, 6, 6}, {5, 5, 6, 6}, {1, 2, 3, 3}, {7, 8, 9, 9}} {
		r.Grow(extent, func(strip Rect) { addedBlocks += strip.Area() })
	}
	if r != (Rect{1, 2, 9, 9}) || addedBlocks != r.Area() {
		t.Errorf("actual rectangle %v with %d blocks added, expected {1 2 9 9} with 56", r, addedBlocks)
	}
}

func TestInverseAlphaTableMatchesRoundedDivision(t *testing.T) {
	var f InverseAlphaTable
	f.Init()
	for alpha, factors := range f {
		factor := int(factors & 0xffff)
		for x := range 256 {
			if actual, expected := (x*factor+1<<14)>>15, (x*(255-alpha)+127)/255; actual != expected || factor >= 1<<15 {
				t.Fatalf("channel %d, alpha %d: actual %d with factor %d, expected %d", x, alpha, actual, factor, expected)
			}
		}
	}
}
