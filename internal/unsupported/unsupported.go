// Package unsupported creates the errors for input that may be valid, but whose format or
// feature is not implemented. They match errors.ErrUnsupported.
package unsupported

import (
	"errors"
	"fmt"
)

// Errorf is fmt.Errorf for an error that also matches errors.ErrUnsupported. That adds
// nothing to its message.
func Errorf(format string, args ...any) error { return formatError{fmt.Errorf(format, args...)} }

type formatError struct{ error }

func (e formatError) Unwrap() []error { return []error{e.error, errors.ErrUnsupported} }
