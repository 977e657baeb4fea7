// Package warning collects the warnings of one load.
package warning

import (
	"errors"
	"fmt"
)

// MaxCount is the maximum number of warnings that are listed individually.
const MaxCount = 100

// A List is a bounded list of warnings. The zero value is empty.
type List struct {
	warnings []error
	keys     map[string]bool // the keys that AddOnce has seen
}

// All returns the warnings in the order in which they were added.
func (l *List) All() []error { return l.warnings }

// Add adds a warning.
func (l *List) Add(err error) {
	switch count := len(l.warnings); {
	case count < MaxCount:
		l.warnings = append(l.warnings, err)
	case count == MaxCount:
		l.warnings = append(l.warnings, errors.New("further warnings are omitted"))
	}
}

// Accepts reports whether AddOnce would add a warning with this key.
func (l *List) Accepts(key string) bool { return len(l.warnings) <= MaxCount && !l.keys[key] }

// AddOnce adds a warning, unless one with the same key has been added.
func (l *List) AddOnce(key string, err error) {
	if !l.Accepts(key) {
		return
	}
	if l.keys == nil {
		l.keys = map[string]bool{}
	}
	l.keys[key] = true
	l.Add(err)
}

// AddTextureError warns, once for each name, that a texture could not be loaded.
func (l *List) AddTextureError(name string, err error) {
	l.AddOnce("texture "+name, fmt.Errorf("texture %.200q: %w", name, err))
}
