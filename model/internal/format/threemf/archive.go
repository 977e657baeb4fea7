package threemf

import (
	"archive/zip"
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"strings"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/resolve"
	"github.com/raster/raster/model/internal/scan"
	"github.com/raster/raster/model/internal/scan/xmlread"
)

// An archive may decompress to baseDecompressedBytes plus maxCompressionRatio times its
// size. The ratio of meshes in XML is about 10, and that of a zip bomb about 1,000.
const (
	baseDecompressedBytes = 64 << 20
	maxCompressionRatio   = 100
)

// An archive is a zip file in memory. 3MF calls its members parts.
type archive struct {
	budget         *budget.Budget
	parts          map[string]*zip.File // by normalized name
	remainingBytes uint64               // that may still be decompressed
}

// openArchive reads the input into scratch memory.
func openArchive(in *format.Input) (*archive, error) {
	data, err := in.ReadAll()
	if err != nil {
		return nil, err
	}
	const bytesPerEntry = 512
	in.Scratch.Reserve(bytesPerEntry * int64(bytes.Count(data, []byte("PK\x01\x02"))))
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // No part is written to a file system.
		return nil, fmt.Errorf("the zip archive is corrupt or truncated: %w", err)
	}
	a := &archive{budget: in.Budget, parts: map[string]*zip.File{}, remainingBytes: baseDecompressedBytes + maxCompressionRatio*uint64(len(data))}
	for _, f := range r.File {
		in.Scratch.Reserve(3 * int64(len(f.Name)+len(f.Extra)+len(f.Comment)))
		a.parts[normalizePartName(f.Name)] = f
	}
	return a, nil
}

// normalizePartName returns a key that is equal for all spellings of a part's name.
func normalizePartName(name string) string {
	return resolve.FoldName(path.Join("/", strings.ReplaceAll(resolve.UnescapeURI(name), `\`, "/")))
}

func (a *archive) hasPart(name string) bool { return a.parts[normalizePartName(name)] != nil }

// hasGCode reports whether the archive contains a slicer's output.
func (a *archive) hasGCode() bool {
	for name := range a.parts {
		if extension := path.Ext(name); extension == ".gcode" || extension == ".bgcode" {
			return true
		}
	}
	return false
}

// openPart opens a part. Package zip limits it to its declared size.
func (a *archive) openPart(name string) (io.ReadCloser, error) {
	f := a.parts[normalizePartName(name)]
	if f == nil {
		return nil, fs.ErrNotExist
	}
	if f.UncompressedSize64 > a.remainingBytes {
		return nil, fmt.Errorf("%w: it decompresses to %d MiB, and the remaining limit for an archive of this size is %d MiB",
			budget.ErrExceeded, f.UncompressedSize64>>20, a.remainingBytes>>20)
	}
	const encryptedFlag = 1
	if f.Flags&encryptedFlag != 0 {
		return nil, errors.New("the part is encrypted")
	}
	a.remainingBytes -= f.UncompressedSize64
	return f.Open()
}

// readPart calls read with the text of a part, and an allocator that is released
// afterwards. An error names the part.
func (a *archive) readPart(name string, read func(text io.Reader, allocator *budget.Allocator) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("part %.200q: %w", name, err)
		}
	}()
	allocator := a.budget.NewAllocator()
	defer allocator.ReleaseAll()
	const decompressorBytes = 64 << 10
	allocator.Reserve(decompressorBytes)
	file, err := a.openPart(name)
	if err != nil {
		return err
	}
	defer resolve.CloseInput(file)
	text := scan.DecodeText(file)
	if a.parts[normalizePartName(name)].UncompressedSize64 > 2*prefetchBufferSize {
		prefetcher := startPrefetcher(allocator, text)
		defer prefetcher.stopReading()
		text = prefetcher
	}
	return read(a.budget.NewEmbeddedReader(text), allocator)
}

// readXML calls read at the root element of a part.
func (a *archive) readXML(name string, read func(xmlReader)) error {
	return a.readPart(name, func(text io.Reader, allocator *budget.Allocator) error {
		r := xmlread.NewReader(text, allocator, classifyNamespace)
		for range r.Children(xmlread.AnyNamespace) {
			read(xmlReader{r, a.budget})
		}
		return r.Err()
	})
}

// readJSON decodes a part, and calls use with the result while its memory is reserved.
// elementBytes is an upper bound of the size of an element of any slice in T.
func (a *archive) readJSON[T any](name string, elementBytes int64, use func(document *T)) error {
	return a.readPart(name, func(text io.Reader, allocator *budget.Allocator) error {
		data, err := allocator.ReadAppend(text, nil, math.MaxInt, 0)
		if err != nil {
			return err
		}
		maxElementCount := int64(bytes.Count(data, []byte(",")) + bytes.Count(data, []byte("[")))
		allocator.Reserve(3*int64(len(data)) + 3*elementBytes*maxElementCount) // A growing slice has two arrays.
		var document T
		if err := a.decodeJSON(data, &document); err != nil {
			return err
		}
		use(&document)
		return nil
	})
}

// decodeJSON decodes data through a reader that checks the context.
func (a *archive) decodeJSON[T any](data []byte, document *T) error {
	return json.UnmarshalRead(a.budget.NewEmbeddedReader(bytes.NewReader(data)), document, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
