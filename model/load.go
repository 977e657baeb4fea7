package model

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/raster/raster/model/internal/assemble"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/resolve"
	"github.com/raster/raster/model/internal/warning"
)

// cancellationGracePeriod is how long a cancelled call waits for its load to stop. Almost
// every step checks the context sooner. One that does not, such as building the mipmaps of a
// very large texture, finishes in the background.
const cancellationGracePeriod = 25 * time.Millisecond

// runLoad loads a model by calling read. name, if not empty, prefixes errors and warnings.
func (l Loader) runLoad(ctx context.Context, name string, read func(*format.Input) (*Model, error)) (*Model, error) {
	model, in, err := l.runInBudget(ctx, name, read)
	if err != nil {
		return nil, err
	}
	for _, warning := range in.Warnings.All() {
		model.Warnings = append(model.Warnings, prefixName(name, warning))
	}
	model.Files = slices.Compact(slices.Sorted(slices.Values(in.Files.Opened)))
	return model, nil
}

func prefixName(name string, err error) error {
	if name == "" {
		return err
	}
	return fmt.Errorf("%q: %w", name, err)
}

// runInBudget creates the state of one load, calls read with it, and returns the result and
// the state. name, if not empty, prefixes the error.
func (l Loader) runInBudget[T any](ctx context.Context, name string, read func(*format.Input) (*T, error)) (*T, *format.Input, error) {
	switch {
	case l.Budget < 0:
		return nil, nil, prefixName(name, fmt.Errorf("invalid Loader.Budget %d: must be >= 0", l.Budget))
	case l.MaxTextureSide < 0:
		return nil, nil, prefixName(name, fmt.Errorf("invalid Loader.MaxTextureSide %d: must be >= 0", l.MaxTextureSide))
	}
	in := l.newInput(ctx)
	// The pool gets the memory back when the load fails, or when nobody receives its result.
	releaseAll := sync.OnceFunc(func() { in.Budget.Finish(0) })
	result, err := budget.RunInterruptibly(ctx, cancellationGracePeriod, func() (result *T, err error) {
		succeeded := false
		defer func() {
			if !succeeded {
				releaseAll()
			}
		}()
		err = in.Budget.Run(func() (err error) {
			result, err = read(in)
			return err
		})
		succeeded = err == nil
		return result, err
	}, releaseAll)
	if err != nil {
		return nil, nil, prefixName(name, err)
	}
	in.Budget.Finish(in.Retained.Bytes())
	return result, in, nil
}

func (l Loader) newInput(ctx context.Context) *format.Input {
	var pool budget.Pool
	if l.Share != nil {
		pool = (*loadShare)(l.Share)
	}
	b := budget.New(ctx, l.Budget, pool)
	in := &format.Input{Plate: l.Plate, Budget: b, Retained: b.NewAllocator(), Scratch: b.NewAllocator(), Warnings: new(warning.List)}
	in.Files = &resolve.Resolver{OnNamed: l.Named, Retained: in.Retained, Scratch: in.Scratch}
	if l.Listings != nil {
		in.Files.Cache = &l.Listings.cache
	}
	return in
}

func (l Loader) readModelFromFS(in *format.Input, fsys fs.FS, name string) (*Model, error) {
	in.Files.FS = fsys
	target, err := in.Files.ResolveLinks(name)
	if err != nil {
		return nil, err
	}
	file, err := fsys.Open(target)
	if err != nil {
		return nil, budget.StripPath(err)
	}
	defer resolve.CloseInput(file)
	in.Files.ModelPath = target
	return l.readModel(in, file)
}

// readModel detects the format of r, reads it as an asset, and assembles the asset's objects.
func (l Loader) readModel(in *format.Input, r io.Reader) (*Model, error) {
	if l.Maps > NoMaps {
		return nil, fmt.Errorf("unknown Loader.Maps %d", l.Maps)
	}
	if err := in.Open(r); err != nil {
		return nil, err
	}
	reader := selectReader(&in.Header)
	content, err := reader.read(in)
	if err != nil {
		return nil, err
	}
	plates, err := format.CheckPlate(l.Plate, content.Plates)
	if err != nil {
		return nil, err
	}
	if l.NoVariants {
		assemble.RemoveVariants(content)
	}
	frame, scene, err := assemble.BuildFrame(content, assemble.Options{
		Retained: in.Retained, Scratch: in.Scratch, Warnings: in.Warnings, MaxTextureSide: l.MaxTextureSide,
		OmitsLightingMaps: l.Maps == ColorMaps, OmitsAllMaps: l.Maps == NoMaps,
	})
	if errors.Is(err, assemble.ErrEmpty) {
		return nil, fmt.Errorf("the %s file has %w", reader.name, err)
	}
	if err != nil {
		return nil, err
	}
	model := &Model{
		Name: in.Files.ModelStem(), Up: reader.up, Unit: content.Unit, Format: reader.format, Plates: plates,
		Animations: convertEach(content.Clips, convertClip), Variants: slices.Clone(content.VariantNames),
		scene: scene, state: assemble.State{Clip: assemble.NoIndex, Variant: assemble.NoIndex},
	}
	model.setFrame(frame)
	return model, nil
}
