package vec

import (
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"unsafe"

	"github.com/raster/raster/internal/gen/ir"
)

// An AccessMode declares whether a kernel may write the memory of a parameter.
type AccessMode bool

// The access modes. A store to a ReadOnly parameter fails at generation.
const (
	ReadOnly  AccessMode = false
	ReadWrite AccessMode = true
)

// A prototype represents the memory of a parameter at generation time. Only the addresses of its
// fields are used.
type prototype struct {
	param *ir.Param
	start unsafe.Pointer
	typ   reflect.Type
}

// findOffset returns the offset in p of size bytes at start, and whether p contains all of them.
func (p prototype) findOffset(start unsafe.Pointer, size uintptr) (offset int, ok bool) {
	from := uintptr(start) - uintptr(p.start)
	return int(from), from < p.typ.Size() && from+size <= p.typ.Size()
}

// reservedNamePattern matches the identifiers that the generated code uses.
var reservedNamePattern = regexp.MustCompile(`^(v\d+|[A-Z].*|g|ret|activeISA|tables|unsafe|math|bits|cpu|min|max|layout|kernel|checked)$`)

func declareParam[T any](name string, class ir.ParamClass, mode AccessMode) *ir.Param {
	isDuplicate := slices.ContainsFunc(activeBuilder.fn.Params, func(p *ir.Param) bool { return p.Name == name })
	if isDuplicate || !token.IsIdentifier(name) || reservedNamePattern.MatchString(name) {
		ir.Failf("invalid parameter name %q: must be a unique identifier that is not reserved", name)
	}
	p := &ir.Param{Name: name, Class: class, Type: reflect.TypeFor[T](), Writable: bool(mode)}
	activeBuilder.fn.Params = append(activeBuilder.fn.Params, p)
	return p
}

// registerPrototype makes [AddrOf] resolve the fields of *proto to the parameter p.
func registerPrototype[T any](p *ir.Param, proto *T, kind reflect.Kind) *T {
	added := prototype{p, unsafe.Pointer(proto), reflect.TypeFor[T]()}
	if added.typ.Kind() != kind {
		ir.Failf("parameter %s: invalid type %v: must be of kind %v", p.Name, added.typ, kind)
	}
	checkLayout(added.typ)
	for _, old := range activeBuilder.prototypes {
		_, inOld := old.findOffset(added.start, 1)
		_, inAdded := added.findOffset(old.start, 1)
		if inOld || inAdded {
			ir.Failf("the prototypes of parameters %s and %s overlap", old.param.Name, p.Name)
		}
	}
	activeBuilder.prototypes = append(activeBuilder.prototypes, added)
	return proto
}

// checkLayout fails unless t contains no pointer and has the same layout on every architecture.
func checkLayout(t reflect.Type) {
	switch t.Kind() {
	case reflect.Array:
		checkLayout(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			checkLayout(field.Type)
		}
	case reflect.Bool, reflect.Int8, reflect.Uint8, reflect.Int16, reflect.Uint16, reflect.Int32, reflect.Uint32, reflect.Float32:
	default:
		ir.Failf("invalid type %v in kernel memory: its layout depends on the architecture", t)
	}
}

// DeclarePointerParam declares a pointer to a struct, which must not be nil. The kernel's source refers to
// its fields through proto, as in AddrOf(&proto.Field). proto may itself be a field of a larger
// prototype.
//
// A kernel that runs out of registers spills to its first struct pointer parameter, which must then
// be ReadWrite and have a field of a type named Spill.
func DeclarePointerParam[T any](name string, proto *T, mode AccessMode) {
	registerPrototype(declareParam[*T](name, ir.StructPointer, mode), proto, reflect.Struct)
}

// DeclareArrayParam declares a pointer to an array, and returns a prototype for [AddrOf]. The aliasing
// rule of [DeclareSliceParam] also applies to it.
func DeclareArrayParam[T any](name string, mode AccessMode) *T {
	return registerPrototype(declareParam[*T](name, ir.Array, mode), new(T), reflect.Array)
}

// DeclareSliceParam declares a slice of T, and returns the address of its first element. Only the checked
// back end receives its length.
//
// It may alias other parameters, with one exception: a ReadWrite slice must not overlap a field of
// a struct pointer parameter that the kernel loads into a vector at a constant offset, since that
// load may be hoisted or repeated.
func DeclareSliceParam[T any](name string, mode AccessMode) Address {
	checkLayout(reflect.TypeFor[T]())
	p := declareParam[[]T](name, ir.Slice, mode)
	return Address{ir.Address{Param: p, Extent: ir.Extent{Name: p.Name}}}
}

// DeclareStructParam declares a small struct of 32-bit words, passed by value, and returns a prototype for
// [AddrOf]. Its words are loaded at each use, with Scalar, Int or Float, so they occupy no
// register.
func DeclareStructParam[T any](name string) *T {
	return registerPrototype(declareParam[T](name, ir.ByValue, ReadOnly), new(T), reflect.Struct)
}

// DeclareFloatParam declares a float32, and returns it in every lane.
func DeclareFloatParam(name string) Floats {
	return AddrOf(registerPrototype(declareParam[float32](name, ir.ByValue, ReadOnly), new(float32), reflect.Float32)).Float()
}

// DeclareIntParam declares an int.
func DeclareIntParam(name string) Scalar { return DeclareIntegerParam[int](name) }

// DeclareIntegerParam declares a parameter of any integer type that fits a [Scalar]. A uint32 is
// reinterpreted as an int32, as it is when loaded from memory.
func DeclareIntegerParam[T ~int | ~int32 | ~uint32 | ~uint16 | ~uint8](name string) Scalar {
	return declareScalarParam(declareParam[T](name, ir.Integer, ReadOnly))
}

// DeclareBoolParam declares a bool.
func DeclareBoolParam(name string) Cond {
	return declareScalarParam(declareParam[bool](name, ir.Integer, ReadOnly)).NotZero()
}

func declareScalarParam(p *ir.Param) Scalar {
	p.Value = &ir.Value{Kind: ir.Scalar}
	return Scalar{p.Value}
}
