package preview_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/raster/raster/model"
	"github.com/raster/raster/preview"
)

// generateGLTF returns a file with random numbers of nodes, instances, materials and textures.
func generateGLTF(t *testing.T, rng *rand.Rand) []byte {
	randomCount := func(maxExponent int) int { return 1 + rng.IntN(1<<(1+rng.IntN(maxExponent))) }
	const vertexCount = 192
	coordinates := make([]float32, 3*vertexCount)
	for i := range coordinates {
		coordinates[i] = rng.Float32()
	}
	buffer, err := binary.Append(nil, binary.LittleEndian, coordinates)
	requireNoError(t, err)
	nodeCount, materialCount, textureCount, instanceCount := randomCount(11), randomCount(11), randomCount(6), randomCount(4)
	images := joinElements(textureCount, func(int) string {
		var file bytes.Buffer
		requireNoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, randomCount(10), randomCount(10)))))
		return `{"uri":"data:image/png;base64,` + base64.StdEncoding.EncodeToString(file.Bytes()) + `"}`
	})
	materials := joinElements(materialCount, func(int) string {
		var maps string
		for _, name := range []string{"normalTexture", "occlusionTexture", "emissiveTexture"} {
			if rng.IntN(2) == 0 {
				maps += fmt.Sprintf(`%q:{"index":%d},`, name, rng.IntN(textureCount))
			}
		}
		return fmt.Sprintf(`{%s"emissiveFactor":[%v,0,0],"alphaMode":%q,"pbrMetallicRoughness":{"baseColorFactor":[%v,1,1,0.75],"baseColorTexture":{"index":%d}}}`,
			maps, rng.Float32(), []string{"OPAQUE", "OPAQUE", "MASK", "BLEND"}[rng.IntN(4)], rng.Float32(), rng.IntN(textureCount))
	})
	meshes := joinElements(materialCount, func(i int) string {
		return fmt.Sprintf(`{"primitives":[{"attributes":{"POSITION":%d,"TEXCOORD_0":2},"material":%d}]}`, rng.IntN(8)/7, i)
	})
	nodes := joinElements(nodeCount, func(i int) string {
		return fmt.Sprintf(`{"name":"node %d","mesh":%d,"translation":[%d,%d,0],"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":3}}}}`,
			i, i%materialCount, rng.IntN(20), rng.IntN(20))
	})
	accessor := func(elementType string, count int) string {
		return fmt.Sprintf(`{"bufferView":0,"componentType":5126,"type":%q,"count":%d}`, elementType, count)
	}
	return fmt.Appendf(nil, `{"asset":{"version":"2.0"},"buffers":[{"byteLength":%[1]d,"uri":"data:;base64,%[2]s"}],"bufferViews":[{"buffer":0,"byteLength":%[1]d}],
		"accessors":[%[3]s,%s,%s,%s],"images":%s,"textures":%s,"materials":%s,"meshes":%s,"nodes":%s}`,
		len(buffer), base64.StdEncoding.EncodeToString(buffer),
		accessor("VEC3", 3), accessor("VEC3", vertexCount), accessor("VEC2", vertexCount), accessor("VEC3", instanceCount),
		images, joinElements(textureCount, func(i int) string { return fmt.Sprintf(`{"source":%d}`, i) }), materials, meshes, nodes)
}

// measurePeakHeap returns the largest growth of the live heap while function runs. The garbage
// collector measures the live heap each time that the heap grows by a tenth.
func measurePeakHeap(function func()) (peakBytes int64) {
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	readLiveBytes := func() int64 {
		samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(samples)
		return int64(samples[0].Value.Uint64())
	}
	runtime.GC()
	runtime.GC() // The second collection empties each sync.Pool.
	baseline, done := readLiveBytes(), make(chan struct{})
	var sampler sync.WaitGroup
	sampler.Go(func() {
		for ticks := time.Tick(200 * time.Microsecond); ; {
			peakBytes = max(peakBytes, readLiveBytes()-baseline)
			select {
			case <-done:
				return
			case <-ticks:
			}
		}
	})
	function()
	runtime.GC()
	close(done)
	sampler.Wait()
	return max(peakBytes, readLiveBytes()-baseline)
}

func TestPeakMemoryIsWithinBudgetAndBytes(t *testing.T) {
	if testing.Short() {
		t.Skip("frequent garbage collection is slow under emulation")
	}
	rng := rand.New(rand.NewPCG(18, 1))
	loadedCount, limitedCount := 0, 0
	for trial := range 16 {
		data, budget := generateGLTF(t, rng), int64(2<<20)<<rng.IntN(4)
		options := preview.Options{Size: image.Pt(96, 96), Normals: preview.Normals(rng.IntN(3))}
		var m *model.Model
		var err error
		loadBytes := measurePeakHeap(func() { m, err = model.Loader{Budget: budget}.Decode(t.Context(), bytes.NewReader(data)) })
		if loadBytes > budget {
			t.Errorf("trial %d: the load held %d bytes, expected at most the budget of %d", trial, loadBytes, budget)
		}
		if errors.Is(err, model.ErrBudget) {
			limitedCount++
			continue
		}
		requireNoError(t, err)
		loadedCount++
		if drawBytes, bound := measurePeakHeap(func() { renderImage(t, m, options) }), options.Bytes(m); drawBytes > bound {
			t.Errorf("trial %d: Image held %d bytes, expected at most Options.Bytes, %d", trial, drawBytes, bound)
		}
	}
	if loadedCount < 8 || limitedCount == 0 {
		t.Errorf("%d files loaded and %d exceeded the budget, expected at least 8 and 1", loadedCount, limitedCount)
	}
}

// joinElements returns a JSON array of count elements.
func joinElements(count int, format func(index int) string) string {
	elements := make([]string, count)
	for i := range elements {
		elements[i] = format(i)
	}
	return "[" + strings.Join(elements, ",") + "]"
}
