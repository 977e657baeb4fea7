package gltf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format/gltf/schema"
	"github.com/raster/raster/model/internal/resolve"
)

// bufferExtensions are the extensions that the specification registers for buffer files.
// Any bytes are a valid buffer, so without this restriction a model could display the
// content of any file in its directory.
var bufferExtensions = []string{".bin", ".glbin", ".glbuf"}

// remoteURI matches a URI that has a scheme and a host.
var remoteURI = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+://[^/]`)

// reportDocumentURIs reports every buffer file and image file to Files.OnNamed.
func (s *source) reportDocumentURIs() {
	for _, buffer := range s.document.Buffers {
		s.reportURI(buffer.URI)
	}
	for _, image := range s.document.Images {
		s.reportURI(image.URI)
	}
}

// reportRecoveredURIs is like reportDocumentURIs for a file that cannot be decoded.
func (s *source) reportRecoveredURIs(data []byte) {
	if s.Files.OnNamed == nil {
		return
	}
	for uri := range schema.RecoverURIs(s.Budget, data, resolve.MaxNameLength) {
		s.reportURI(uri)
	}
}

func (s *source) reportURI(uri schema.URI) {
	if s.Files.OnNamed != nil && len(uri) > 0 && !uri.IsData() {
		_, _ = s.findFile(string(uri)) // Find reports each path that it tries.
	}
}

// findFile returns the path of the file that a URI refers to. A remote URI is searched
// for only in the model's directory, by its last elements.
func (s *source) findFile(uri string) (string, error) {
	if err := resolve.CheckNameLength(uri); err != nil {
		return "", err
	}
	name := resolve.UnescapeURI(uri)
	filePath, err := s.Files.Find(name, s.Files.ModelDirectory())
	if err != nil && name != uri { // Some exporters do not escape a percent sign.
		if filePath, err := s.Files.Find(uri, s.Files.ModelDirectory()); err == nil {
			return filePath, nil
		}
	}
	if err != nil && remoteURI.MatchString(uri) {
		err = errors.New("nothing is fetched from a network")
	}
	return filePath, err
}

// loadBuffer returns the bytes of a buffer, allocated from Scratch.
func (s *source) loadBuffer(buffer *schema.Buffer) ([]byte, error) {
	switch {
	case len(buffer.URI) == 0 && s.binaryChunk == nil:
		return nil, errors.New("it has no uri, and the file has no binary chunk")
	case len(buffer.URI) == 0:
		return s.binaryChunk, nil
	case buffer.URI.IsData():
		return decodeDataURI(s.Scratch, buffer.URI)
	}
	data, err := s.loadBufferFile(string(buffer.URI))
	if err != nil {
		return nil, fmt.Errorf("%.200q: %w", []byte(buffer.URI), err)
	}
	return data, nil
}

func (s *source) loadBufferFile(uri string) ([]byte, error) {
	// The name is checked first, so that the error does not reveal whether the file exists.
	if err := checkBufferExtension(strings.Trim(resolve.UnescapeURI(uri), `"`)); err != nil {
		return nil, err
	}
	filePath, err := s.findFile(uri)
	if err != nil {
		return nil, err
	}
	if err := checkBufferExtension(filePath); err != nil {
		return nil, fmt.Errorf("it resolves to %.200q: %w", filePath, err)
	}
	if data, ok := s.bufferFiles[filePath]; ok {
		return data, nil
	}
	file, err := s.Files.Open(filePath)
	if err != nil {
		return nil, err
	}
	defer resolve.CloseInput(file)
	data, err := s.Scratch.ReadAppend(s.Budget.NewReader(file), nil, math.MaxInt, budget.InputSize(file))
	if err == nil {
		s.bufferFiles[filePath] = data
	}
	return data, err
}

func checkBufferExtension(name string) error {
	if extension := path.Ext(name); !slices.Contains(bufferExtensions, strings.ToLower(extension)) {
		return fmt.Errorf("invalid file extension %.20q: a glTF buffer must have one of %s", extension, strings.Join(bufferExtensions, ", "))
	}
	return nil
}

// selectImages returns the images of a texture. A KTX2 image is preferred, and any other is
// its fallback unless the file requires KTX2. If none is found, it adds warnings.
func (s *source) selectImages(texture *schema.Texture, requiresKTX2 bool) asset.Texture {
	ktx2Index, otherIndex := texture.Extensions.KTX2.Source, cmp.Or(texture.Extensions.WebP.Source, texture.Source)
	if !ktx2Index.IsSet() || !otherIndex.IsSet() || requiresKTX2 {
		return asset.Texture{Image: s.findImage(cmp.Or(ktx2Index, otherIndex), true)}
	}
	image, fallback := s.findImage(ktx2Index, false), s.findImage(otherIndex, false)
	switch {
	case image != nil:
		return asset.Texture{Image: image, Fallback: fallback}
	case fallback == nil:
		s.findImage(otherIndex, true)
		s.findImage(ktx2Index, true)
	}
	return asset.Texture{Image: fallback}
}

// findImage returns an image, or nil if it is not found, which shouldWarn makes a warning.
func (s *source) findImage(index schema.Index, shouldWarn bool) *asset.Image {
	image, err := s.document.Images.At(index, "image")
	if err != nil {
		if shouldWarn {
			s.warnOnce(fmt.Errorf("a texture is omitted: %w", err))
		}
		return nil
	}
	if len(image.URI) > 0 && !image.URI.IsData() {
		// One excess byte is enough for findFile to reject the name.
		uri := string(image.URI[:min(len(image.URI), resolve.MaxNameLength+1)])
		filePath, err := s.findFile(uri)
		if err != nil {
			if shouldWarn {
				s.Warnings.AddTextureError(uri, err)
			}
			return nil
		}
		return s.FileImage(filePath, uri)
	}
	cached := &s.embeddedImages[index.Int()]
	if *cached == nil {
		const imageBytes = 128 // the Image, its name and its closure
		s.Scratch.Reserve(imageBytes)
		*cached = &asset.Image{Name: "image " + index.String(), Embedded: true, Open: func() (io.ReadCloser, error) { return s.openEmbeddedImage(image) }}
	}
	return *cached
}

func (s *source) openEmbeddedImage(image *schema.Image) (io.ReadCloser, error) {
	allocator := s.Budget.NewAllocator()
	var data []byte
	err := s.Budget.Run(func() (err error) {
		if len(image.URI) > 0 {
			data, err = decodeDataURI(allocator, image.URI)
		} else {
			data, err = s.store.LoadView(image.BufferView)
		}
		const bytesPerStep = 8 // Many images can refer to one buffer view.
		s.Budget.ChargeWork(int64(len(data)) / bytesPerStep)
		return err
	})
	if err != nil {
		allocator.ReleaseAll()
		return nil, err
	}
	return memoryFile{bytes.NewReader(data), allocator}, nil
}

// A memoryFile is an io.ReadCloser that reports its length to budget.InputSize.
type memoryFile struct {
	*bytes.Reader
	allocator *budget.Allocator
}

// Close releases the file's memory.
func (f memoryFile) Close() error {
	f.allocator.ReleaseAll()
	return nil
}
