package schema

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/scan"
)

// An Int is a non-negative 32-bit integer. JSON may write it as 2, 2.0 or 2e0.
type Int int64

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (n *Int) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	text, err := decoder.ReadValue()
	if err != nil || text.Kind() == jsontext.KindNull {
		return err
	}
	*n, err = parseInt(text)
	return err
}

func parseInt(text []byte) (Int, error) {
	const maxFastDigits = 9
	if value, length := scan.ParseDigits(text, 0, 0); length == len(text) && length <= maxFastDigits {
		return Int(value), nil
	}
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil || value != math.Trunc(value) || value < 0 || value > math.MaxUint32 {
		return 0, fmt.Errorf("%.40q is not an integer from 0 to %d", text, uint32(math.MaxUint32))
	}
	return Int(value), nil
}

// An Index refers to an element of one of a document's lists. The zero value is unset.
type Index struct {
	value       uint32
	isSet       bool
	isSynthetic bool
}

// NewIndex returns the Index of element i.
func NewIndex(i int) Index { return Index{value: uint32(i), isSet: true} }

// NewSyntheticIndex returns an Index that differs from every index in a file. It refers
// to element i of a list that the reader builds.
func NewSyntheticIndex(i int) Index { return Index{value: uint32(i), isSet: true, isSynthetic: true} }

// IsSynthetic reports whether NewSyntheticIndex returned the index.
func (i Index) IsSynthetic() bool { return i.isSynthetic }

// IsSet reports whether the file specifies the index.
func (i Index) IsSet() bool { return i.isSet }

// IsBelow reports whether the index is set and less than length.
func (i Index) IsBelow(length int) bool { return i.isSet && uint64(i.value) < uint64(length) }

// Int returns the value of an index that has been checked with IsBelow or List.At.
func (i Index) Int() int { return int(i.value) }

// String returns the index in decimal, with a prefix if it is synthetic.
func (i Index) String() string {
	decimal := strconv.FormatUint(uint64(i.value), 10)
	if i.isSynthetic {
		return "synthetic " + decimal
	}
	return decimal
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom. Some exporters write -1 for no index.
func (i *Index) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	text, err := decoder.ReadValue()
	if err != nil || text.Kind() == jsontext.KindNull || string(text) == "-1" {
		return err
	}
	value, err := parseInt(text)
	*i = Index{value: uint32(value), isSet: true}
	return err
}

// A Name is a string that does not affect the image. A value of another type is ignored.
type Name string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (n *Name) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != jsontext.KindString {
		return decoder.SkipValue()
	}
	token, err := decoder.ReadToken()
	*n = Name(token.String())
	return err
}

// An Enum is a string from a fixed set, which exporters may write in another case.
type Enum string

// Upper returns the value in upper case, without surrounding white space.
func (e Enum) Upper() string { return strings.ToUpper(strings.TrimSpace(string(e))) }

// Lower is like Upper for the enums that the specification writes in lower case.
func (e Enum) Lower() string { return strings.ToLower(strings.TrimSpace(string(e))) }

// A budgetedValue reserves its memory while it is decoded.
type budgetedValue interface {
	decodeFrom(decoder *jsontext.Decoder, state *decodeState) error
}

// readOpeningToken consumes the start of an array or an object, or null.
func readOpeningToken(decoder *jsontext.Decoder, expected jsontext.Kind) (isNull bool, err error) {
	token, err := decoder.ReadToken()
	if err == nil && token.Kind() != expected && token.Kind() != jsontext.KindNull {
		err = &json.SemanticError{
			ByteOffset: decoder.InputOffset(), JSONPointer: decoder.StackPointer(),
			Err: fmt.Errorf("expected %s, found %s", describeKind(expected), describeKind(token.Kind())),
		}
	}
	return err == nil && token.Kind() == jsontext.KindNull, err
}

// A List is a JSON array.
type List[T any] []T

func (l *List[T]) decodeFrom(decoder *jsontext.Decoder, state *decodeState) error {
	state.allocator.Free(*l) // A duplicate member replaces the earlier one.
	*l = nil
	if isNull, err := readOpeningToken(decoder, jsontext.KindBeginArray); isNull || err != nil {
		return err
	}
	for decoder.PeekKind() != jsontext.KindEndArray {
		state.allocator.CheckContextAt(len(*l) + 1)
		var element T
		*l = state.allocator.Append(*l, element)
		if err := json.UnmarshalDecode(decoder, &(*l)[len(*l)-1]); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}

// At returns an element. noun is its type in the error for an invalid index.
func (l List[T]) At(index Index, noun string) (*T, error) {
	if !index.isSet {
		return nil, fmt.Errorf("the %s index is missing", noun)
	}
	if !index.IsBelow(len(l)) {
		return nil, fmt.Errorf("%s %v is out of range: the file has %d", noun, index, len(l))
	}
	return &l[index.value], nil
}

// An Optional is a member that takes memory only if it is present and not null.
type Optional[T any] struct{ Value *T }

func (o *Optional[T]) decodeFrom(decoder *jsontext.Decoder, state *decodeState) error {
	if decoder.PeekKind() == jsontext.KindNull {
		o.Value = nil
		return decoder.SkipValue()
	}
	if o.Value == nil {
		state.allocator.Reserve(budget.SizeOf[T](1))
		o.Value = new(T)
	}
	return json.UnmarshalDecode(decoder, o.Value)
}

// Or returns the value, or defaultValue if the member is absent.
func (o Optional[T]) Or(defaultValue T) T { return ValueOr(o.Value, defaultValue) }

// OrZero returns the value, or the zero value if the member is absent.
func (o Optional[T]) OrZero() (zero T) { return ValueOr(o.Value, zero) }

// ValueOr returns *pointer, or defaultValue if pointer is nil.
func ValueOr[T any](pointer *T, defaultValue T) T {
	if pointer == nil {
		return defaultValue
	}
	return *pointer
}

// A Lenient is a value that the model can be drawn without. A type error within it is
// stored in Err, and decoding continues after the value.
type Lenient[T any] struct {
	Value T
	Err   error
}

func (l *Lenient[T]) decodeFrom(decoder *jsontext.Decoder, state *decodeState) error {
	depth := decoder.StackDepth()
	_, initialLength := decoder.StackIndex(depth)
	err := json.UnmarshalDecode(decoder, &l.Value)
	semanticError, ok := errors.AsType[*json.SemanticError](err)
	if _, isSyntactic := errors.AsType[*jsontext.SyntacticError](err); !ok || isSyntactic {
		return err
	}
	const errorBytes = 256
	*l = Lenient[T]{Err: state.describeError(semanticError)}
	state.allocator.Reserve(errorBytes)
	for {
		if _, length := decoder.StackIndex(depth); decoder.StackDepth() == depth && length > initialLength {
			return nil
		}
		if _, err := decoder.ReadToken(); err != nil {
			return err
		}
	}
}

// LenientAt is like List.At, and also returns the element's error.
func LenientAt[T any](list List[Lenient[T]], index Index, noun string) (*T, error) {
	element, err := list.At(index, noun)
	if err != nil {
		return nil, err
	}
	return &element.Value, element.Err
}

// Attributes maps names, such as POSITION, to accessors. It is sorted by name.
type Attributes []Attribute

// An Attribute is one member of Attributes.
type Attribute struct {
	Name     string
	Accessor Index
}

func (a *Attributes) decodeFrom(decoder *jsontext.Decoder, state *decodeState) error {
	if isNull, err := readOpeningToken(decoder, jsontext.KindBeginObject); isNull || err != nil {
		return err
	}
	for decoder.PeekKind() != jsontext.KindEndObject {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		*a = state.allocator.Append(*a, Attribute{Name: name.String()})
		if err := json.UnmarshalDecode(decoder, &(*a)[len(*a)-1].Accessor); err != nil {
			return err
		}
	}
	// The last of duplicate names takes precedence, and CompactFunc retains the first.
	state.allocator.ChargeWork(int64(len(*a)))
	slices.Reverse(*a)
	comparisonCount := 0
	slices.SortStableFunc(*a, func(x, y Attribute) int {
		comparisonCount++
		state.allocator.CheckContextAt(comparisonCount)
		return strings.Compare(x.Name, y.Name)
	})
	*a = slices.CompactFunc(*a, func(x, y Attribute) bool { return x.Name == y.Name })
	_, err := decoder.ReadToken()
	return err
}

// Find returns the accessor of an attribute, which is unset if there is none.
func (a Attributes) Find(name string) Index {
	i, found := slices.BinarySearchFunc(a, name, func(x Attribute, name string) int { return strings.Compare(x.Name, name) })
	if !found {
		return Index{}
	}
	return a[i].Accessor
}

// A URI is the location of a buffer or an image. A data URI can be most of a file, so
// one without escape sequences is a subslice of the JSON text.
type URI []byte

func (u *URI) decodeFrom(decoder *jsontext.Decoder, state *decodeState) error {
	if decoder.PeekKind() != jsontext.KindString {
		_, err := readOpeningToken(decoder, jsontext.KindString)
		return err
	}
	quoted, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	if end := int(decoder.InputOffset()); bytes.IndexByte(quoted, '\\') < 0 && (state.isValidUTF8 || URI(quoted[1:]).IsData()) {
		*u = state.text[end-len(quoted)+1 : end-1]
		state.allocator.Release(int64(len(quoted)))
		return nil
	}
	*u, _ = jsontext.AppendUnquote(nil, quoted) // Invalid UTF-8, the only possible error, is replaced.
	return nil
}

// IsData reports whether u is a data URI.
func (u URI) IsData() bool {
	const scheme = "data:"
	return scan.EqualsKeyword(u[:min(len(u), len(scheme))], scheme)
}
