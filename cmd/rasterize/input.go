package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/raster/raster"
	"github.com/raster/raster/cmd/rasterize/internal/safefile"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/model"
)

// loadModel loads the model of j, and charges its memory to reservation. Its errors and
// warnings name the model.
func (c *command) loadModel(ctx context.Context, j job, reservation *model.Share) (*model.Model, error) {
	loader := c.preview.Loader()
	loader.Share, loader.Listings, loader.Named, loader.Plate = reservation, &c.directoryCache, c.newReferenceProtector(ctx, j), c.plate
	if c.isDepthMode {
		loader.Maps = model.ColorMaps
	}
	switch {
	case j.input == builtInModel:
		knot := raster.Object{Mesh: shapes.NewKnot(240, 24), Shader: &raster.Phong{Base: raster.VertexColors}}
		return &model.Model{Objects: []raster.Object{knot}}, nil
	case j.input == safefile.StandardStream:
		m, err := loader.Decode(ctx, c.stdin)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", j.modelName(), err)
		}
		for i, warning := range m.Warnings {
			m.Warnings[i] = fmt.Errorf("%s: %w", j.modelName(), warning)
		}
		return m, nil
	case c.root == "":
		return loader.Load(ctx, j.input)
	}
	root, name, err := openRoot(c.root, j.input)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", j.modelName(), err)
	}
	defer root.Close() //nolint:errcheck // it is only read
	return loader.LoadRoot(ctx, root, name)
}

// openRoot opens directory, and returns the name of file within it.
func openRoot(directory, file string) (root *os.Root, name string, err error) {
	realDirectory, err := safefile.ResolveRealPath(directory)
	if err != nil {
		return nil, "", err
	}
	realFile, err := safefile.ResolveRealPath(file)
	if err != nil {
		return nil, "", err
	}
	if name, err = filepath.Rel(realDirectory, realFile); err != nil || !filepath.IsLocal(name) {
		return nil, "", fmt.Errorf("not inside -root %q", directory)
	}
	root, err = os.OpenRoot(realDirectory)
	return root, filepath.ToSlash(name), err
}
