// Package enum formats the values of enumerations and bit sets, for their String methods.
package enum

import (
	"fmt"
	"reflect"
	"strings"
)

// Format returns names[value] or, if there is none, a conversion such as "Blend(9)".
func Format[T ~uint8](value T, names []string) string {
	if int(value) < len(names) && names[value] != "" {
		return names[value]
	}
	return fmt.Sprintf("%s(%d)", reflect.TypeFor[T]().Name(), uint8(value))
}

// FormatFlags joins names[i] for each bit i of value with "|". Bits without a name are
// formatted as a conversion such as "Inputs(0x8000)", and so is zero.
func FormatFlags[T ~uint8 | ~uint16](value T, names ...string) string {
	var terms []string
	for i, name := range names {
		if value>>i&1 != 0 {
			terms, value = append(terms, name), value&^(1<<i)
		}
	}
	if value != 0 || terms == nil {
		terms = append(terms, fmt.Sprintf("%s(%#x)", reflect.TypeFor[T]().Name(), uint16(value)))
	}
	return strings.Join(terms, "|")
}
