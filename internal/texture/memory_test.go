package texture

import (
	"image"
	"runtime"
	"testing"

	"github.com/raster/raster/internal/kernel"
)

func TestEstimateMemoryBoundsMeasuredAllocation(t *testing.T) {
	defer kernel.SetISA(kernel.SetISA(kernel.Portable)) // The checked interpreter retains memory of its own.
	sizes := []image.Point{{1, 1}, {3, 5}, {64, 64}, {1, 4096}, {4095, 1}, {255, 257}, {512, 512}}
	for _, size := range sizes {
		for _, encoding := range []Encoding{0, Straight, SRGB, SRGB | Straight} {
			src := image.NewNRGBA(image.Rectangle{Max: size})
			var before, built, collected runtime.MemStats
			runtime.GC()
			runtime.GC() // The second collection frees what sync.Pools held.
			runtime.ReadMemStats(&before)
			mipmap := NewMipmap(src, src.Rect, encoding)
			runtime.ReadMemStats(&built)
			runtime.GC()
			runtime.GC()
			runtime.ReadMemStats(&collected)
			runtime.KeepAlive(mipmap)
			runtime.KeepAlive(src)

			retainedBytes, scratchBytes := EstimateMemory(size, encoding)
			// The runtime allocates a few kilobytes of its own, for example to start a thread.
			const noiseBytes = 8 << 10
			assertBound := func(name string, estimate, actual, slackBytes int64) {
				if actual > estimate+noiseBytes || estimate > actual+actual/10+slackBytes {
					t.Errorf("size %v, encoding %d: %s bytes: estimated %d, actual %d, expected an upper bound within 10%%", size, encoding, name, estimate, actual)
				}
			}
			assertBound("retained", retainedBytes, int64(collected.HeapAlloc)-int64(before.HeapAlloc), 48<<10)
			// The scratch estimate is for the largest number of goroutines.
			assertBound("total", retainedBytes+scratchBytes, int64(built.TotalAlloc-before.TotalAlloc), 512<<10)
			if texelBytes := 4 * int64(cap(mipmap.Texels)); retainedBytes < texelBytes {
				t.Errorf("size %v, encoding %d: retainedBytes = %d, expected >= %d", size, encoding, retainedBytes, texelBytes)
			}
		}
	}
}

func TestUpdateAllocatesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("with the race detector, a sync.Pool drops items at random")
	}
	for _, src := range listRandomImages(image.Rect(0, 0, 261, 9)) {
		for _, encoding := range []Encoding{0, SRGB} {
			mipmap := buildMipmap(src, encoding)
			if count := testing.AllocsPerRun(5, func() { mipmap.Update(src.Bounds(), src, image.Point{}) }); count > 0 {
				t.Errorf("%T, encoding %d: %v allocations, expected 0", src, encoding, count)
			}
		}
	}
}
