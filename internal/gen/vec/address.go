package vec

import (
	"reflect"
	"unsafe"

	"github.com/raster/raster/internal/gen/ir"
)

// An Address is a location in the memory of a parameter. It records the field, array or slice that
// it was derived from, and every access must stay within those bounds. A variable in its index is
// read at each access.
type Address struct{ a ir.Address }

// AddrOf returns the address of a field or an element of a prototype, which must be within a
// parameter that the kernel has declared.
func AddrOf[T any](field *T) Address {
	return resolveField(unsafe.Pointer(field), unsafe.Sizeof(*field), reflect.TypeFor[T]())
}

// RowAddr returns the address of rows[i], where rows is within a prototype.
func RowAddr[T any](rows []T, i Scalar) Address {
	if i.v.IsConst {
		return AddrOf(&rows[i.v.N])
	}
	rowSize := unsafe.Sizeof(rows[0])
	start := i.MulConst(int(rowSize) / ir.WordSize)
	row := resolveField(unsafe.Pointer(&rows[0]), rowSize*uintptr(len(rows)), reflect.TypeFor[T]()).Word(start)
	row.a.Extent.Row, row.a.Extent.RowSize = start.v, int(rowSize)
	return row
}

func resolveField(start unsafe.Pointer, size uintptr, t reflect.Type) Address {
	for _, p := range activeBuilder.prototypes {
		if offset, ok := p.findOffset(start, size); ok {
			extent := ir.Extent{Name: p.param.Name + formatFieldPath(p.typ, offset, int(size)), Start: offset, Size: int(size)}
			return Address{ir.Address{Param: p.param, Offset: offset, Extent: extent}}
		}
	}
	ir.Failf("the field of type %v is not within a declared parameter", t)
	return Address{}
}

// formatFieldPath returns the path of the innermost field of t that contains size bytes at offset, as in
// ".Screen.X". It omits array indices.
func formatFieldPath(t reflect.Type, offset, size int) string {
	switch t.Kind() {
	case reflect.Array:
		return formatFieldPath(t.Elem(), offset%int(t.Elem().Size()), size)
	case reflect.Struct:
		if field, ok := ir.FindField(t, offset, size); ok {
			return "." + field.Name + formatFieldPath(field.Type, offset-int(field.Offset), size)
		}
	}
	return ""
}

// Word returns a advanced by i words.
func (a Address) Word(i Scalar) Address { return a.addScaledIndex(i, ir.WordSize) }

// Byte returns a advanced by i bytes.
func (a Address) Byte(i Scalar) Address { return a.addScaledIndex(i, 1) }

func (a Address) addScaledIndex(i Scalar, scale int) Address {
	index := Scalar{a.a.Index}
	switch {
	case i.v.IsConst:
		a.a.Offset += scale * i.v.N
	case index.v == nil:
		a.a.Index, a.a.Scale = i.v, scale
	case a.a.Scale == scale:
		a.a.Index = i.Add(index).v
	default:
		a.a.Index, a.a.Scale = i.MulConst(scale).Add(index.MulConst(a.a.Scale)).v, 1
	}
	return a
}
