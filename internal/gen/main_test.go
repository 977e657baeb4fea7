package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// The results of the generated code are tested in the main module: each operation in
// internal/kernel/optest, and the kernels through package raster.

func TestGeneratedCodeIsCurrent(t *testing.T) {
	for dir, p := range listPackages() {
		generatedDirectory := t.TempDir()
		if err := p.WriteFiles(generatedDirectory); err != nil {
			t.Fatal(err)
		}
		files, err := os.ReadDir(generatedDirectory)
		if err != nil || len(files) == 0 {
			t.Fatalf("generated %d files for %s, expected at least 1; error: %v", len(files), dir, err)
		}
		for _, file := range files {
			if !bytes.Equal(readFile(t, generatedDirectory, file.Name()), readFile(t, dir, file.Name())) {
				t.Errorf("%s in %s differs from the expected output of the generator: run go generate ./...", file.Name(), dir)
			}
		}
	}
}

func readFile(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}
