package textures

import (
	"fmt"
	"image"
	"runtime"
	"testing"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/imageio/imagetest"
)

func TestResultsDoNotDependOnCoreCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var files []string
	for i := range 12 {
		file := imagetest.EncodePNG(image.NewGray(image.Rect(0, 0, 400-i%4*90, 300)))
		if i%5 == 1 {
			file = file[:len(file)-20]
		}
		files = append(files, file)
	}
	for _, limit := range []int64{2 << 20, 4 << 20, 0} {
		describeLoad := func(coreCount int) string {
			runtime.GOMAXPROCS(coreCount)
			var requests []Request
			for i, file := range files {
				requests = append(requests, Request{Texture: newTexture(file, asset.Sampler{})})
				requests[i].Texture.Image.Name = fmt.Sprint(i)
			}
			bindings, warnings := loadTextures(t, limit, 0, requests...)
			description := fmt.Sprint(warnings)
			for _, binding := range bindings {
				description += fmt.Sprint(binding.Texture().Bounds())
			}
			return description
		}
		assertEqual(t, fmt.Sprint("limit ", limit), describeLoad(8), describeLoad(1))
	}
}

func TestCostlyTasksStartFirst(t *testing.T) {
	g, order := newJobGroup(), []int64(nil)
	g.maxWorkerCount = 1
	hasStarted, mayFinish := make(chan struct{}), make(chan struct{})
	g.start(task{run: func() { close(hasStarted); <-mayFinish }, complete: func() {}})
	<-hasStarted
	for _, cost := range []int64{2, 9, 5} {
		g.start(task{run: func() { order = append(order, cost) }, complete: func() {}, cost: cost})
	}
	close(mayFinish)
	g.waitForAll()
	assertEqual(t, "order", [3]int64(order), [3]int64{9, 5, 2})
}
