package ir

import (
	"reflect"
	"strconv"
	"strings"
)

// A Func is a kernel, compiled for one target.
type Func struct {
	Name   string
	Lanes  int
	Params []*Param
	Body   Block
	// Result is nil, or the scalar to return. ResultType is then int or bool,
	// and a bool is 0 or 1.
	Result     *Value
	ResultType reflect.Type
}

// A ParamClass specifies how a parameter is passed.
type ParamClass int

// The classes of parameter.
const (
	StructPointer ParamClass = iota // a pointer to a struct
	Array                           // a pointer to an array
	Slice                           // a slice, whose length only the checked back end receives
	ByValue                         // a float32 or a struct, by value, which LoadScalar and Splat read in place
	Integer                         // an integer or a bool, which is a scalar
)

// A Param is a parameter of a kernel.
type Param struct {
	Name     string
	Class    ParamClass
	Type     reflect.Type // the type in the exported function's signature
	Writable bool
	// Value is the scalar of an Integer parameter. A uint32 is reinterpreted as an int32.
	Value *Value
}

// IsPointer reports whether p is passed to assembly as a pointer.
func (p *Param) IsPointer() bool { return p.Class != ByValue && p.Class != Integer }

// An Address is Offset + Index*Scale bytes from the start of a parameter's memory.
type Address struct {
	Param  *Param
	Offset int
	Index  *Value // a non-constant scalar, or nil for a constant offset
	Scale  int    // 1 or WordSize
	Extent Extent
}

// AddWords returns a advanced by the given number of words.
func (a Address) AddWords(words int) *Address {
	a.Offset += WordSize * words
	return &a
}

// An Extent is the bounds of the field or array that an address was derived from. An access must
// stay within them. For a Slice, only Name is set.
type Extent struct {
	Name        string
	Start, Size int // in bytes
	// If Row is set, the access must stay within the RowSize bytes that start Row words after
	// Start.
	Row     *Value
	RowSize int
}

func (e Extent) overlaps(o Extent) bool { return e.Start < o.Start+o.Size && o.Start < e.Start+e.Size }

// BaseParam returns the first StructPointer parameter, or nil if the kernel has none. A back end
// should keep it in a dedicated register.
func (f *Func) BaseParam() *Param {
	for _, p := range f.Params {
		if p.Class == StructPointer {
			return p
		}
	}
	return nil
}

// FindSpillArea returns the address of a spill area of size bytes: the field of BaseParam whose type
// is named Spill. Generation fails if that field is missing or too small.
func (f *Func) FindSpillArea(size int) Address {
	p := f.BaseParam()
	if p == nil || !p.Writable {
		Failf("%s spills, so its first struct pointer parameter must be declared ReadWrite", f.Name)
	}
	for field := range p.Type.Elem().Fields() {
		if field.Type.Name() == "Spill" && int(field.Type.Size()) >= size {
			return Address{Param: p, Offset: int(field.Offset)}
		}
	}
	Failf("%s spills, so %v needs a field of type Spill with %d bytes", f.Name, p.Type.Elem(), size)
	return Address{}
}

// A Frame holds the byte offsets from FP of a kernel's arguments in Go assembly, on an architecture
// with 64-bit pointers.
type Frame struct {
	Offset       map[*Param]int
	Result, Size int
}

// ComputeFrame lays out the arguments of f.
func (f *Func) ComputeFrame() Frame {
	const pointerSize = 8
	frame := Frame{Offset: map[*Param]int{}}
	allocate := func(size, align int) int {
		start := (frame.Size + align - 1) / align * align
		frame.Size = start + size
		return start
	}
	for _, p := range f.Params {
		switch {
		case p.IsPointer() || p.Type.Kind() == reflect.Int:
			frame.Offset[p] = allocate(pointerSize, pointerSize)
		default:
			frame.Offset[p] = allocate(int(p.Type.Size()), p.Type.Align())
		}
	}
	switch {
	case f.Result == nil:
	case f.ResultType.Kind() == reflect.Bool:
		frame.Result = allocate(1, pointerSize)
	default:
		frame.Result = allocate(pointerSize, pointerSize)
	}
	return frame
}

// FormatWordName returns the assembly name that go vet requires for the word at offset in a ByValue
// parameter.
func (p *Param) FormatWordName(offset int) string {
	var name strings.Builder
	name.WriteString(p.Name)
	for t := p.Type; t.Size() > WordSize || t.Kind() == reflect.Struct || t.Kind() == reflect.Array; {
		if t.Kind() == reflect.Array {
			t = t.Elem()
			name.WriteString("_" + strconv.Itoa(offset/int(t.Size())))
			offset %= int(t.Size())
			continue
		}
		field, _ := FindField(t, offset, WordSize)
		name.WriteString("_" + field.Name)
		t, offset = field.Type, offset-int(field.Offset)
	}
	return name.String()
}

// FindField returns the field of the struct t that contains size bytes at offset, if there is one.
func FindField(t reflect.Type, offset, size int) (reflect.StructField, bool) {
	for field := range t.Fields() {
		if start := int(field.Offset); start <= offset && offset+size <= start+int(field.Type.Size()) {
			return field, true
		}
	}
	return reflect.StructField{}, false
}
