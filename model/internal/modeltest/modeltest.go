// Package modeltest has helpers for the black-box tests of package model.
package modeltest

import (
	"context"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/raster/raster/model"
)

// Files maps file names to contents.
type Files map[string]string

// FS returns the files as a file system.
func (f Files) FS() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, data := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(data)}
	}
	return fsys
}

// Load loads one of the files, and fails the test on an error.
func (f Files) Load(t testing.TB, name string) *model.Model {
	t.Helper()
	m, err := model.LoadFS(f.FS(), name)
	RequireNoError(t, err)
	return m
}

// ListNamed loads one of the files, successfully or not, and returns the distinct paths
// inside the file system that Loader.Named receives.
func (f Files) ListNamed(name string) (paths []string) {
	seen := map[string]bool{}
	_, _ = model.Loader{Named: func(path string, inside bool) {
		if inside && !seen[path] {
			seen[path], paths = true, append(paths, path)
		}
	}}.LoadFS(context.Background(), f.FS(), name)
	return paths
}

// Decode decodes a model, and fails the test on an error.
func Decode(t testing.TB, data string) *model.Model {
	t.Helper()
	m, err := model.Decode(strings.NewReader(data))
	RequireNoError(t, err)
	return m
}

// RequireNoError ends the test if err is not nil.
func RequireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// AssertEqual reports an error unless the two values are deeply equal.
func AssertEqual[T any](t testing.TB, label string, actual, expected T) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("%s: actual %v, expected %v", label, actual, expected)
	}
}

// AssertErrorContains reports an error unless the message of err contains substring.
func AssertErrorContains(t testing.TB, err error, substring string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), substring) {
		t.Errorf("actual error %v, expected one that contains %q", err, substring)
	}
}

// AssertWarnings checks that m has one warning for each substring, in order, that contains it.
func AssertWarnings(t testing.TB, m *model.Model, substrings ...string) {
	t.Helper()
	if len(m.Warnings) != len(substrings) {
		t.Fatalf("actual warnings %q, expected %q", m.Warnings, substrings)
	}
	for i, substring := range substrings {
		AssertErrorContains(t, m.Warnings[i], substring)
	}
}

// MeasureAllocation returns the number of bytes that a call of function allocates.
func MeasureAllocation(function func()) int64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	function()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}
