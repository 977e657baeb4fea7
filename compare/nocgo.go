//go:build !cgo

package main

import (
	"errors"
	"image"

	"github.com/raster/raster"
)

// Without cgo there is no llvmpipe, and only -alone and BenchmarkISAs work.

var errNoCgo = errors.New("llvmpipe requires cgo: build with CGO_ENABLED=1, or pass -alone to time only raster")

type llvmpipe struct {
	name       string
	maxSamples int
}

type glScene struct{}

func openLLVMpipe(int) (*llvmpipe, error)                 { return nil, errNoCgo }
func (*llvmpipe) uploadScene(*scene) (*glScene, error)    { return nil, errNoCgo }
func (*glScene) drawFrame() error                         { return errNoCgo }
func (*glScene) readImage() *image.RGBA                   { return nil }
func (*glScene) readDepths() (*raster.DepthBuffer, error) { return nil, errNoCgo }
func (*glScene) release()                                 {}
