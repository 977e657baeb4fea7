// Package gltf reads glTF 2.0, as JSON or as GLB.
//
// Package schema decodes the JSON, and package accessor the binary data. This package
// validates the references between them, and converts both to an asset.Asset. It reads
// only the meshes and materials that the default scene uses.
package gltf

import (
	"bytes"
	"errors"
	"math"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/format/gltf/accessor"
	"github.com/raster/raster/model/internal/format/gltf/schema"
	"github.com/raster/raster/model/internal/scan"
)

// mapEntryBytes is reserved for an entry of a cache, in addition to its key and value.
const mapEntryBytes = 64

// MatchesHeader reports whether a file is GLB, or JSON that may be glTF.
func MatchesHeader(h *format.Header) bool { return isGLB(h) || h.HasTextPrefix("{") }

func isGLB(h *format.Header) bool {
	return h.HasSignature(0, "glTF\x01\x00", "glTF\x02\x00", "glTF\x03\x00")
}

// A source is a decoded file. The readers of its parts share it.
type source struct {
	*format.Input
	document *schema.Document
	store    *accessor.Store
	// binaryChunk is the buffer of a GLB file, or nil.
	binaryChunk []byte
	bufferFiles map[string][]byte // by path
	// embeddedImages is parallel to document.Images.
	embeddedImages []*asset.Image
}

// ReadAsset reads a file that MatchesHeader accepts.
func ReadAsset(in *format.Input) (*asset.Asset, error) {
	file, err := decodeFile(in)
	if err != nil {
		return nil, err
	}
	if err := file.checkExtensions(); err != nil {
		return nil, err
	}
	stopPrefetching := file.store.StartPrefetching()
	defer stopPrefetching()
	result := &asset.Asset{Unit: 1, VariantNames: file.readVariantNames()}
	materials := newMaterialReader(file, file.findAnimatedMaterials())
	if err := readScene(file, newMeshReader(file, materials, len(result.VariantNames)), result); err != nil {
		return nil, err
	}
	readClips(file, materials, result)
	return result, nil
}

// decodeFile decodes the JSON, and reports the files that it names even if it is invalid.
func decodeFile(in *format.Input) (*source, error) {
	file := &source{Input: in, bufferFiles: map[string][]byte{}}
	isBinary := isGLB(&in.Header) // Reading invalidates the header.
	var data []byte
	var err error
	if hasByteOrderMark := !bytes.Equal(in.Bytes, in.Text); !hasByteOrderMark {
		data, err = in.ReadAll()
	} else {
		data, err = in.Scratch.ReadAppend(scan.DecodeText(in), nil, math.MaxInt, in.FileSize)
	}
	if err != nil {
		return nil, err
	}
	allocator := in.Budget.NewAllocator()
	err = in.Budget.Run(func() (err error) {
		text := data
		if isBinary {
			if text, file.binaryChunk, err = schema.SplitGLB(in.Budget, data); err != nil {
				return err
			}
		}
		file.document, err = schema.Decode(allocator, text)
		return err
	})
	if err != nil {
		allocator.ReleaseAll()
		file.reportRecoveredURIs(data)
		if errors.Is(err, schema.ErrNotGLTF) {
			err = format.NewUnsupportedError("JSON of another kind")
		}
		return nil, err
	}
	allocator.Transfer(allocator.Bytes(), in.Scratch)
	file.reportDocumentURIs()
	file.store = accessor.NewStore(in.Scratch, file.document, file.loadBuffer)
	file.embeddedImages = in.Scratch.Make[*asset.Image](len(file.document.Images))
	return file, nil
}

// retainName returns a name for the asset, and reserves its memory.
func (s *source) retainName(name schema.Name) string {
	s.Retained.Reserve(int64(len(name)))
	return string(name)
}

// warnOnce adds a warning, unless one with the same text has been added.
func (s *source) warnOnce(err error) { s.Warnings.AddOnce(err.Error(), err) }
