package model

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/resolve"
)

// A Loader loads models within a memory budget, and can be cancelled. The zero value has
// the default budget. It is safe for concurrent use.
//
// When its context ends, a method returns the context's error within a few tens of
// milliseconds. After it has returned, the load starts no further Read and soon releases its
// memory. Only a Read that is blocked may outlast it.
type Loader struct {
	// Budget is the maximum number of bytes that one load holds at a time. A texture that
	// exceeds it is omitted with a warning, and a mesh that exceeds it is an error. Both
	// wrap ErrBudget.
	//
	// Zero means 512 MiB, plus 32 bytes for each byte read from the model's files, or 128
	// from its images. A small file thus cannot take much memory, and a large scan still loads.
	Budget int64
	// Share, if not nil, makes a load wait for its Pool each time that it needs memory. The
	// model's memory stays in the share until [Share.Release].
	Share *Share
	// Listings, if not nil, caches directory listings for a batch of loads whose
	// directories gain no materials or textures meanwhile.
	Listings *Listings
	// MaxTextureSide is the maximum width and height of a texture, in texels. A larger image
	// is halved until it fits. Twice the output image's longer side is enough for a view of
	// a whole model. A palette or pixel art whose sampler reads exact texels may stay larger.
	// Zero means no limit.
	MaxTextureSide int
	// Maps selects the texture maps to decode. The others are omitted from their materials.
	Maps Maps
	// NoVariants omits a file's material variants, and so the textures that only they use.
	NoVariants bool
	// Plate selects a build plate of a slicer's 3MF project, counted from 1, or [AllPlates].
	// Zero means the first that is not empty, with a warning if there are others. Any other
	// file has one plate. A plate that does not exist is an error that lists those that do.
	Plate int
	// Named, if not nil, is called for each file that the model names, whether or not it is
	// drawn, and even if the load then fails. A program can thus avoid overwriting one. It
	// receives every path at which the file was searched for, up to the one at which it was
	// found, in the form of [Model.Files] and possibly more than once. From Decode, the paths
	// are relative to no directory.
	//
	// Paths outside the directory are reported too, with inside false. The load has not
	// accessed them, and they may refer to anything, even to another machine.
	Named func(path string, inside bool)
}

// Maps is a selection of a model's texture maps.
type Maps uint8

// The selections.
const (
	AllMaps   Maps = iota // every map that a material uses
	ColorMaps             // those that affect an image without lighting, or its depths
	NoMaps                // none, for a caller that needs only the geometry
)

// AllPlates is the value of [Loader.Plate] that loads the objects of every build plate, and
// those that are on none.
const AllPlates = format.AllPlates

// ErrBudget is wrapped by the error for a mesh, and by the warning for a texture, that
// exceeds [Loader.Budget].
var ErrBudget = budget.ErrExceeded

// Listings caches the names in the directories that loads have searched, so that a batch
// lists each directory once, even if it writes to it. A file that is added afterwards is
// found only by its exact name. The zero value is empty. It is safe for concurrent use.
type Listings struct{ cache resolve.Cache }

// Load is [Loader.Load] with the default budget, and without cancellation.
func Load(path string) (*Model, error) { return Loader{}.Load(context.Background(), path) }

// LoadFS is [Loader.LoadFS] with the default budget, and without cancellation.
func LoadFS(fsys fs.FS, name string) (*Model, error) {
	return Loader{}.LoadFS(context.Background(), fsys, name)
}

// Decode is [Loader.Decode] with the default budget, and without cancellation.
func Decode(r io.Reader) (*Model, error) { return Loader{}.Decode(context.Background(), r) }

// Load reads the model file at path, and the materials and textures that it names in or
// below its directory. If path is a link, that is the directory of its target.
func (l Loader) Load(ctx context.Context, path string) (*Model, error) {
	return l.runLoad(ctx, path, func(in *format.Input) (*Model, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, budget.StripPath(err)
		}
		defer resolve.CloseInput(file)
		// A pipe has no path to resolve, and a model may be readable although its directory
		// is not. Both matter only if the model names another file.
		target, err := filepath.EvalSymlinks(path)
		var root *os.Root
		if err == nil {
			root, err = os.OpenRoot(filepath.Dir(target))
		}
		if err != nil {
			in.Files.Unavailable = budget.StripPath(err)
		} else {
			defer resolve.CloseInput(root)
			in.Files.FS, in.Files.ModelPath = resolve.NewRootFS(root), filepath.Base(target)
		}
		return l.readModel(in, file)
	})
}

// LoadFS reads the named model file from fsys. Its materials and textures may be anywhere in
// fsys. A link is followed only while it stays inside, provided that fsys exposes its links
// by implementing [fs.ReadLinkFS], as [os.DirFS] does. If other processes may change the
// tree meanwhile, use [Loader.LoadRoot].
func (l Loader) LoadFS(ctx context.Context, fsys fs.FS, name string) (*Model, error) {
	return l.runLoad(ctx, name, func(in *format.Input) (*Model, error) {
		if !fs.ValidPath(name) {
			return nil, fs.ErrInvalid
		}
		return l.readModelFromFS(in, fsys, name)
	})
}

// LoadRoot is like LoadFS with root.FS(), but also opens files whose names are not UTF-8,
// which no [fs.FS] can.
func (l Loader) LoadRoot(ctx context.Context, root *os.Root, name string) (*Model, error) {
	return l.runLoad(ctx, name, func(in *format.Input) (*Model, error) {
		if !filepath.IsLocal(name) {
			return nil, resolve.ErrOutside
		}
		return l.readModelFromFS(in, resolve.NewRootFS(root), filepath.ToSlash(name))
	})
}

// Decode reads a model from r. It opens no files, so any materials and textures that the
// model names are reported as warnings. A glTF buffer in a separate file is an error.
func (l Loader) Decode(ctx context.Context, r io.Reader) (*Model, error) {
	return l.runLoad(ctx, "", func(in *format.Input) (*Model, error) {
		in.Files.Unavailable = errors.New("a model read from a stream has no directory")
		return l.readModel(in, r)
	})
}
