// Package format defines the input of a format's reader. Each format is a package below
// this one, with a function that converts an Input to an asset.Asset. Those packages do
// not import each other.
package format

import (
	"bufio"
	"bytes"
	"io"
	"math"

	"github.com/raster/raster/internal/unsupported"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/resolve"
	"github.com/raster/raster/model/internal/scan"
	"github.com/raster/raster/model/internal/warning"
)

// BufferSize is the maximum number of bytes that are read at a time. It fits the L2 cache.
const BufferSize = 64 << 10

// Supported lists the supported formats, for error messages.
const Supported = "glTF, 3MF, OBJ, STL or PLY"

// NewUnsupportedError returns the error for a file of a type that has no reader.
// description completes the sentence "the file is".
func NewUnsupportedError(description string) error {
	return unsupported.Errorf("the file is %s, not %s", description, Supported)
}

// An Input is a model file, and the state of the load that reads it.
type Input struct {
	// Reader is positioned at the start of the file.
	*bufio.Reader
	Header
	// Plate is as in model.Loader.
	Plate int

	Budget *budget.Budget
	// Retained is for memory that the returned asset refers to, and Scratch for memory
	// that is released when the load ends.
	Retained, Scratch *budget.Allocator
	// Files finds and opens the files that the model names.
	Files    *resolve.Resolver
	Warnings *warning.List

	images map[string]*asset.Image // by path
}

// Open reads the header of r. Budget and Scratch must be set.
func (in *Input) Open(r io.Reader) error {
	const headerSize = 1024
	in.FileSize = budget.InputSize(r)
	bufferSize := int64(BufferSize)
	if in.FileSize > 0 { // Clearing a full buffer would be much of the time of a tiny file.
		bufferSize = min(bufferSize, in.FileSize+headerSize)
	}
	in.Scratch.Reserve(bufferSize)
	in.Reader = bufio.NewReaderSize(in.Budget.NewReader(r), int(bufferSize))
	var err error
	in.Bytes, err = in.Peek(headerSize)
	if err != nil && err != io.EOF {
		return err
	}
	in.Text, err = io.ReadAll(scan.DecodeText(bytes.NewReader(in.Bytes)))
	if err != nil {
		return err
	}
	scanner := scan.NewScanner(in.Scratch, bytes.NewReader(in.Text))
	scanner.Next()
	in.FirstWord = scanner.ReadWord()
	in.FirstWordEndsLine = !scanner.HasWord()
	return nil
}

// ReadAll returns the whole file, allocated from Scratch.
func (in *Input) ReadAll() ([]byte, error) {
	return in.Scratch.ReadAppend(in, nil, math.MaxInt, in.FileSize)
}

// FileImage returns the image in a file that Files has found. name identifies it in warnings.
func (in *Input) FileImage(path, name string) *asset.Image {
	if in.images[path] == nil {
		const imageBytes = 256 // the Image, its closure and its map entry
		in.Scratch.Reserve(int64(imageBytes + len(path) + len(name)))
		if in.images == nil {
			in.images = map[string]*asset.Image{}
		}
		files := in.Files
		in.images[path] = &asset.Image{Name: name, Open: func() (io.ReadCloser, error) { return files.Open(path) }}
	}
	return in.images[path]
}
