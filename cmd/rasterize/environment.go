package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/raster/raster/cmd/rasterize/internal/safefile"
	"github.com/raster/raster/model"
)

func (o *options) setEnvironmentPath(path string) error {
	if path == "" || path == safefile.StandardStream {
		return errors.New("expected the name of a file")
	}
	o.environmentPath = path
	return nil
}

func (o *options) setExposure(s string) error {
	v, err := strconv.ParseFloat(s, 32)
	if err != nil || !(v > 0) || math.IsInf(v, 0) {
		return errors.New("expected a finite factor above 0, such as 0.5 or 2")
	}
	o.preview.Exposure = float32(v)
	return nil
}

// loadEnvironment reads the file of -environment for all jobs, and protects it from being replaced.
func (c *command) loadEnvironment(ctx context.Context) (err error) {
	if c.environmentPath == "" {
		return nil
	}
	c.writer.Protected.AddPath(c.environmentPath, "it is the -environment")
	if c.preview.Environment, err = (model.Loader{}).LoadEnvironment(ctx, c.environmentPath); err != nil {
		return fmt.Errorf("-environment %w", err)
	}
	return nil
}
