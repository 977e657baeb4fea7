// Package stl reads binary and text STL files. It ignores the facets' normals: they are
// often zero or wrong, and a flat face's normal follows from its vertices.
package stl

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/meshbuild"
	"github.com/raster/raster/model/internal/meshops"
	"github.com/raster/raster/model/internal/scan"
)

// A binary file has a comment and a triangle count. Each facet then has a normal, three
// positions and two attribute bytes.
const (
	commentSize = 80
	headerSize  = commentSize + 4
	facetSize   = 4*12 + 2
)

// MatchesBinarySize reports whether a file has exactly the size that its header would give
// it as binary STL. Its comment may then resemble any other format's signature.
func MatchesBinarySize(h *format.Header) bool {
	return len(h.Bytes) > headerSize && h.IsBinary() &&
		h.FileSize == headerSize+facetSize*int64(binary.LittleEndian.Uint32(h.Bytes[commentSize:]))
}

// ReadBinary reads a binary STL file.
func ReadBinary(in *format.Input) (*asset.Asset, error) {
	wrapError := func(offset int64, err error) error {
		return fmt.Errorf("invalid binary STL, and no other supported format matches: %w", scan.WrapOffset(offset, err))
	}
	var header [headerSize]byte
	if _, err := io.ReadFull(in, header[:]); err != nil {
		return nil, wrapError(0, scan.WrapEOF(err, "in the header"))
	}
	count := binary.LittleEndian.Uint32(header[commentSize:])
	if count > asset.MaxElements {
		return nil, wrapError(commentSize, asset.ErrTooManyElements)
	}
	r := facetReader{source: in.Reader, allocator: in.Retained, colors: detectColorScheme(header[:commentSize])}
	if err := r.readCounted(int(count), in.FileSize); err != nil {
		return nil, wrapError(headerSize+r.bytesRead, scan.WrapEOF(err, fmt.Sprintf("after %d of %d triangles", r.bytesRead/facetSize, count)))
	}
	// Trailing bytes and padding are common. Complete facets mean that the count is wrong,
	// such as the 0 that a program writes when it cannot seek back to its header.
	end := headerSize + r.bytesRead
	if trailer, _ := in.Peek(format.BufferSize); containsFacets(trailer) {
		err := r.readUncounted()
		if err == io.ErrUnexpectedEOF {
			err = fmt.Errorf("unexpected data after the %d triangles that the header declares", count)
		}
		if err != nil {
			return nil, wrapError(end, err)
		}
		if count > 0 {
			in.Warnings.Add(fmt.Errorf("the header declares %d triangles, but the file has %d, and all are drawn", count, len(r.vertices)/3))
		}
	}
	if len(r.vertices) == 0 {
		return &asset.Asset{}, nil
	}
	s := &meshbuild.Surface{Submesh: asset.Submesh{Mesh: &raster.Mesh{Vertices: r.vertices}, Material: asset.NewDiffuseMaterial(), Extent: r.extent}}
	if r.colors.fillUncolored(r.vertices, r.hasColoredFacet) {
		s.Attributes = asset.HasColor
	}
	origin := subtractOrigin(&s.Submesh)
	return asset.NewFlat(meshbuild.BuildSubmeshes(meshbuild.FinishSubmeshes(in.Retained, []*meshbuild.Surface{s})), origin), nil
}

// containsFacets reports whether the bytes after the counted facets are more than a short
// trailer and padding.
func containsFacets(trailer []byte) bool {
	if scan.IsPadding(trailer) {
		return false
	}
	return scan.IsPadding(trailer[len(trailer)-len(trailer)%facetSize:]) || len(bytes.TrimRight(trailer, "\x00")) >= facetSize-2
}

// subtractOrigin moves a submesh that is far from zero, and returns its origin. This restores
// no precision to float32 positions, but a camera far from zero would lose more.
func subtractOrigin(s *asset.Submesh) mgl64.Vec3 {
	origin := meshops.ChooseOrigin(exact.WidenVec(s.Extent.Bounds.Min), exact.WidenVec(s.Extent.Bounds.Max))
	if origin == (mgl64.Vec3{}) {
		return origin
	}
	for i := range s.Mesh.Vertices {
		p := &s.Mesh.Vertices[i].Position
		*p = exact.NarrowVec(exact.WidenVec(*p).Sub(origin))
	}
	s.Extent = meshops.ComputeVertexExtent(s.Mesh.Vertices)
	return origin
}
