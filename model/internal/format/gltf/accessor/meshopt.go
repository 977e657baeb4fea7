package accessor

import (
	"cmp"
	"context"
	"math"

	"github.com/raster/raster/model/internal/codec/meshopt"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

// findMeshoptCompression returns nil for a view that is not compressed.
func findMeshoptCompression(view *schema.BufferView) *schema.MeshoptCompression {
	extensions := view.Extensions.OrZero()
	return cmp.Or(extensions.Value.KHRMeshopt.Value, extensions.Value.EXTMeshopt.Value)
}

func newMeshoptStream(compression *schema.MeshoptCompression, data []byte) meshopt.Stream {
	return meshopt.Stream{
		Mode: compression.Mode.Upper(), Filter: compression.Filter.Upper(), Data: data,
		Count: int(min(compression.Count, math.MaxInt32)), ByteStride: int(min(compression.ByteStride, math.MaxInt32)),
	}
}

func (s *Store) decodeMeshopt(view schema.Index, compression *schema.MeshoptCompression) ([]byte, error) {
	compressed, err := s.loadRange(compression.Buffer, compression.ByteOffset, compression.ByteLength)
	if err != nil {
		return nil, err
	}
	if result, ok := s.meshoptPrefetcher.consumeResult(view); ok {
		s.allocator.Reserve(result.retainedBytes)
		return result.data, nil
	}
	stream := newMeshoptStream(compression, compressed)
	size, err := stream.DecodedSize()
	if err != nil {
		return nil, err
	}
	decoded := s.allocator.Make[byte](size)
	return decoded, stream.Decode(s.allocator.Context(), decoded)
}

func (s *Store) queueMeshoptViews() {
	for i := range s.document.BufferViews {
		if findMeshoptCompression(&s.document.BufferViews[i]) != nil {
			s.meshoptPrefetcher.enqueueView(schema.NewIndex(i))
		}
	}
}

func (s *Store) newMeshoptJob(view schema.Index) (decodeJob, bool) {
	compression := findMeshoptCompression(&s.document.BufferViews[view.Int()])
	stream := newMeshoptStream(compression, s.findLoadedRange(compression.Buffer, compression.ByteOffset, compression.ByteLength))
	size, err := stream.DecodedSize()
	return decodeJob{view, int64(size), func(ctx context.Context) (decodedView, error) {
		result := decodedView{data: make([]byte, size), allocatedBytes: int64(size), retainedBytes: int64(size)}
		return result, stream.Decode(ctx, result.data)
	}}, err == nil && stream.Data != nil
}
