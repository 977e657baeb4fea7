// Package sealed lets a public type share a private field with the other packages of
// this module, without adding to its API.
//
// The type embeds a [Field] under an unexported alias. A Field has no exported fields or
// methods, so nothing is promoted that a user could see or call, and only packages that
// may import this one can reach the value.
package sealed

// A Field holds a value of type T.
type Field[T any] struct{ value T }

func (f *Field[T]) valuePointer() *T { return &f.value }

// A Holder is a pointer to a struct that embeds a Field[T].
type Holder[T any] interface{ valuePointer() *T }

// FieldValue returns a pointer to the value in f. It is for the package that embeds f.
func FieldValue[T any](f *Field[T]) *T { return &f.value }

// ValueOf returns a pointer to the value in the Field that holder embeds.
func ValueOf[T any](holder Holder[T]) *T { return holder.valuePointer() }
