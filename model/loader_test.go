package model_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/modeltest"
)

// encodeStripPLY returns a file with one strip of one-byte indices.
func encodeStripPLY(length int) string {
	text := strings.Replace(headerPLY, "ascii", "binary_little_endian", 1) + "element tristrips 1\nproperty list int uchar vertex_indices\nend_header\n"
	data, _ := binary.Append([]byte(text), binary.LittleEndian, unitTriangle)
	return string(binary.LittleEndian.AppendUint32(data, uint32(length))) + strings.Repeat("\x00\x01\x02", length)[:length]
}

func TestMeshesOverBudgetAreErrors(t *testing.T) {
	const limit, n = 2 << 20, 100_000
	var materials strings.Builder
	for i := range n / 4 {
		fmt.Fprintf(&materials, "usemtl %d\np 1\n", i)
	}
	for name, data := range map[string]string{
		"strip":      encodeStripPLY(n / 4),
		"long strip": encodeStripPLY(10 * n),
		"vertices":   strings.Repeat(threeVertices, n),
		"faces":      threeVertices + strings.Repeat("f 1 2 3\n", 3*n),
		"polygon":    threeVertices + "f" + strings.Repeat(" 1 2 3", n/10),
		"long line":  triangleOBJ + "#" + strings.Repeat(" ", 40*n),
		"continued":  triangleOBJ + "g \\\n" + strings.Repeat("name \\\n", 10*n),
		"materials":  threeVertices + materials.String(),
		"polypaint":  triangleOBJ + strings.Repeat("#MRGB ffffffffffffffff\n", n),
		"binary STL": encodeBinarySTL("", n, make([]mgl32.Vec3, 3*n)...),
		"uncounted":  encodeBinarySTL("", 0) + strings.Repeat("\x01", stlFacetSize*n),
		"text STL":   strings.Repeat(facetSTL, n/4),
	} {
		var err error
		actual := modeltest.MeasureAllocation(func() { _, err = model.Loader{Budget: limit}.Decode(t.Context(), strings.NewReader(data)) })
		if !errors.Is(err, model.ErrBudget) || actual > 2*limit { // The factor allows for arrays that were outgrown and freed.
			t.Errorf("%s: allocated %d bytes, with error %v, expected at most %d and ErrBudget", name, actual, err, 2*limit)
		}
	}
}

// A readerFunc is an io.Reader.
type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestPanicsPropagateToTheCaller(t *testing.T) {
	defer func() { modeltest.AssertEqual(t, "panic", recover(), "broken") }()
	_, _ = model.Loader{}.Decode(t.Context(), readerFunc(func([]byte) (int, error) { panic("broken") }))
}

func TestPoolChangesNoResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // A deadlock fails the test.
		const imageBytes = 3 << 20
		fsys := modeltest.Files{"a.obj": squareOBJ, "a.mtl": "newmtl m\nmap_Kd a.png", "a.png": modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red)), "bad": "f 1"}.FS()
		pool := &model.Pool{Size: 1 << 20}
		var jobs sync.WaitGroup
		for i := range 24 {
			jobs.Go(func() {
				share := pool.Share()
				defer share.Release()
				for _, name := range []string{"a.obj", "bad", "a.obj"}[:1+i%3] {
					m, err := model.Loader{Share: share}.LoadFS(t.Context(), fsys, name)
					modeltest.AssertEqual(t, name, err == nil && modeltest.IsTextured(m.Objects[0]), name != "bad")
				}
				modeltest.AssertEqual(t, "error", share.Take(t.Context(), imageBytes), nil)
				modeltest.AssertEqual(t, "only one job exceeds the size", share.OtherSharesBytes() <= pool.Size, true)
			})
		}
		jobs.Wait()
		modeltest.AssertEqual(t, "bytes in the pool", pool.UsedBytes(), 0)
	})
}

func TestPoolBlocksWhenFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := &model.Pool{Size: 100}
		first, second, third := pool.Share(), pool.Share(), pool.Share()
		modeltest.RequireNoError(t, errors.Join(first.Take(t.Context(), 60), second.Take(t.Context(), 60)))
		ctx, cancel := context.WithCancel(t.Context())
		results := make(chan error, 2)
		go func() { results <- third.Take(ctx, 30) }()
		go func() { results <- first.Take(t.Context(), 30) }()
		synctest.Wait()
		modeltest.AssertEqual(t, "finished while full", len(results), 0)
		cancel()
		modeltest.AssertEqual(t, "cancelled", <-results, context.Canceled)
		second.Release()
		modeltest.AssertEqual(t, "granted", <-results, nil)
		modeltest.AssertEqual(t, "used", pool.UsedBytes(), 90)
	})
}

func TestShareHoldsTheModel(t *testing.T) {
	var pool model.Pool
	for _, file := range terrainEncoders {
		share := pool.Share()
		m, err := model.Loader{Share: share}.Decode(t.Context(), bytes.NewReader(file.write(newTerrain(40))))
		modeltest.RequireNoError(t, err)
		if size := int64(computeMeshBytes(m)); pool.UsedBytes() < size || pool.UsedBytes() > size+size/8+64<<10 {
			t.Errorf("%s: the pool counts %d bytes for a mesh of %d, expected from 1 to 9/8 times that, plus 64 KiB", file.name, pool.UsedBytes(), size)
		}
		share.Release()
	}
}

func TestCancelDuringBlockedRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pool model.Pool
		var readCount atomic.Int32
		resume := make(chan struct{})
		ctx, cancel := context.WithCancel(t.Context())
		_, err := model.Loader{Share: pool.Share()}.Decode(ctx, readerFunc(func(p []byte) (int, error) {
			if readCount.Add(1) == 20 {
				cancel()
				<-resume
			}
			return copy(p, strings.Repeat(threeVertices, len(p)/len(threeVertices)+1)[:max(len(p)/len(threeVertices), 1)*len(threeVertices)]), nil
		}))
		modeltest.AssertEqual(t, "error", err, context.Canceled)
		modeltest.AssertEqual(t, "bytes in the pool while Read is blocked", pool.UsedBytes(), 0)
		close(resume)
		synctest.Wait()
		modeltest.AssertEqual(t, "reads", readCount.Load(), 20)
	})
}

// A countdownContext is cancelled when Err has been called a given number of times.
type countdownContext struct {
	context.Context
	remainingCount *atomic.Int64
}

func (c countdownContext) Err() error {
	if c.remainingCount.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancelAtAnyStep(t *testing.T) {
	for _, file := range terrainEncoders {
		data := file.write(newTerrain(70))
		var pool model.Pool
		load := func(checkLimit int64) (checkCount int64, err error) {
			share, ctx := pool.Share(), countdownContext{context.Background(), new(atomic.Int64)}
			defer share.Release()
			ctx.remainingCount.Store(checkLimit)
			_, err = model.Loader{Share: share}.Decode(ctx, bytes.NewReader(data))
			return checkLimit - ctx.remainingCount.Load(), err
		}
		totalCount, err := load(math.MaxInt64)
		modeltest.RequireNoError(t, err)
		for limit := int64(0); limit < totalCount-totalCount/20; limit += totalCount/12 + 1 {
			if _, err := load(limit); !errors.Is(err, context.Canceled) || pool.UsedBytes() != 0 {
				t.Errorf("%s, cancelled at check %d of %d: error %v, %d bytes in the pool, expected context.Canceled and 0", file.name, limit, totalCount, err, pool.UsedBytes())
			}
		}
	}
}
