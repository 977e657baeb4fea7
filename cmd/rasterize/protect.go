package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/raster/raster/cmd/rasterize/internal/safefile"
	"github.com/raster/raster/model"
)

// A referenceFunc is the type of model.Loader.Named.
type referenceFunc = func(path string, inside bool)

// protectInputs protects the model files of jobs from being replaced.
func (c *command) protectInputs(jobs []job) {
	for _, j := range jobs {
		switch j.input {
		case builtInModel:
		case safefile.StandardStream:
			if f, ok := c.stdin.(*os.File); ok {
				if info, err := f.Stat(); err == nil {
					c.writer.Protected.Add(info, "it is the model on standard input")
				}
			}
		default:
			c.writer.Protected.AddPath(j.input, "it is the model "+j.modelName())
		}
	}
}

// newReferenceProtector returns a function that protects the files which the model of j
// references from being replaced.
func (c *command) newReferenceProtector(ctx context.Context, j job) referenceFunc {
	reason := "it is a material or texture of " + j.modelName()
	workingDirectory := sync.OnceValues(func() (string, error) { return safefile.ResolveRealPath(".") })
	protect := func(path string, inside bool) {
		if inside {
			c.writer.Protected.AddPath(path, reason)
		}
		// A path outside the model's directory is only compared as text: it could name a remote host.
		if filepath.IsAbs(path) {
			c.writer.Protected.AddReference(path, reason)
		} else if directory, err := workingDirectory(); err == nil {
			c.writer.Protected.AddReference(filepath.Join(directory, path), reason)
		}
	}
	if j.input != safefile.StandardStream {
		return protect
	}

	// Loader.Decode reports paths that are relative to no directory.
	directories, scanned := c.listStdinDirectories(), map[string]bool{}
	return func(path string, inside bool) {
		if filepath.IsAbs(path) {
			protect(path, inside)
			return
		}
		isNewLibrary := inside && strings.EqualFold(filepath.Ext(path), ".mtl") && !scanned[path]
		if isNewLibrary {
			scanned[path] = true
		}
		for _, directory := range directories {
			protect(filepath.Join(directory, path), inside)
			if isNewLibrary {
				scanMaterialLibrary(ctx, directory, path, protect)
			}
		}
	}
}

// listStdinDirectories returns the directories that a model on standard input may have
// come from: the working directory, and that of a redirected file.
func (c *command) listStdinDirectories() []string {
	var directories []string
	if workingDirectory, err := safefile.ResolveRealPath("."); err == nil {
		directories = append(directories, workingDirectory)
	}
	if f, ok := c.stdin.(*os.File); ok {
		if path, ok := safefile.FindPath(f); ok {
			directories = append(directories, filepath.Dir(path))
		}
	}
	return slices.Compact(directories)
}

// scanMaterialLibrary calls report for each file that the MTL file at path, within
// directory, references.
func scanMaterialLibrary(ctx context.Context, directory, path string, report referenceFunc) {
	root, err := os.OpenRoot(directory)
	if err != nil {
		return
	}
	defer root.Close() //nolint:errcheck // it is only read
	// The load fails, because an MTL file is not a model, but it reports the references first.
	_, _ = model.Loader{Named: report}.LoadRoot(ctx, root, path)
}
