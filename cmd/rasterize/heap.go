package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// delayFirstCollection lets the heap reach 18 MB, instead of 4 MB, before the garbage collector
// first runs, unless $GOGC is set. A small job then ends without a collection. It has little
// garbage, and much of its heap is the rasterizer's buffers, whose pages are mostly never touched.
func delayFirstCollection() {
	const initialPercent = 450 // The runtime scales its minimum heap size by this.
	if os.Getenv("GOGC") == "" {
		restorePercent := func(percent int) { debug.SetGCPercent(percent) }
		runtime.AddCleanup(new(*int), restorePercent, debug.SetGCPercent(initialPercent))
	}
}
