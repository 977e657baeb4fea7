package model

import (
	"context"
	"fmt"
	"image"
	"io"
	"math/bits"
	"os"

	"github.com/raster/raster/hdr"
	"github.com/raster/raster/internal/texture"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/imageio"
	"github.com/raster/raster/model/internal/resolve"
	"github.com/raster/raster/pbr"
)

// These are upper bounds of the memory that a pbr.Environment retains, and of what creating
// one takes in addition to that and to a texture of the panorama.
const environmentBytes, prefilterBytes = 2 << 20, 20 << 20

// LoadEnvironment reads an equirectangular panorama as an image-based light. The file is a
// Radiance .hdr image, or an sRGB image in any format that a texture may have. Of the fields
// of l, only Budget and Share apply. A panorama that exceeds the budget is an error that
// wraps [ErrBudget].
func (l Loader) LoadEnvironment(ctx context.Context, path string) (*pbr.Environment, error) {
	e, _, err := l.runInBudget(ctx, path, func(in *format.Input) (*pbr.Environment, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, budget.StripPath(err)
		}
		defer resolve.CloseInput(file)
		return readEnvironment(in, file, path)
	})
	return e, err
}

// DecodeEnvironment is like [Loader.LoadEnvironment], and reads the file from r.
func (l Loader) DecodeEnvironment(ctx context.Context, r io.Reader) (*pbr.Environment, error) {
	e, _, err := l.runInBudget(ctx, "", func(in *format.Input) (*pbr.Environment, error) { return readEnvironment(in, r, "") })
	return e, err
}

func readEnvironment(in *format.Input, r io.Reader, name string) (*pbr.Environment, error) {
	ctx := in.Budget.Context()
	file, err := imageio.ReadFile(in.Scratch, in.Budget.NewImageReader(r), name, budget.InputSize(r))
	if err != nil {
		return nil, fmt.Errorf("reading the panorama: %w", budget.StripPath(err))
	}
	level := max(bits.Len(uint(file.Size().X/pbr.PanoramaWidth))-1, 0)
	decoder := file.NewDecoder(imageio.Target{Level: level, LinearLight: true})
	in.Retained.Reserve(environmentBytes)
	in.Scratch.Reserve(decoder.ImageBytes + decoder.ScratchBytes + prefilterBytes)
	panorama, err := decoder.Decode(ctx)
	if err != nil {
		return nil, fmt.Errorf("decoding the panorama: %w", err)
	}
	in.Scratch.Release(decoder.ScratchBytes)
	if radiance, ok := panorama.(*hdr.Image); ok {
		// pbr.NewEnvironment would do the same, without a context.
		if panorama, err = radiance.Resize(ctx, image.Pt(pbr.PanoramaWidth, pbr.PanoramaWidth/2)); err != nil {
			return nil, err
		}
	} else {
		retainedBytes, scratchBytes := texture.EstimateMemory(panorama.Bounds().Size(), texture.SRGB)
		in.Scratch.Reserve(retainedBytes + scratchBytes)
	}
	in.Budget.CheckContext()
	return pbr.NewEnvironment(panorama)
}
