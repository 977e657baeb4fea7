package texture

import (
	"image"
	"unsafe"
)

// EstimateMemory returns upper bounds for the heap memory that NewMipmap uses for an
// image of the given size and encoding. retainedBytes stay allocated for as long as the
// Mipmap is reachable, and include an allowance for the raster.Texture that holds it.
// scratchBytes are needed in addition, until NewMipmap returns.
//
// Levels are stored in strips with a border, so a narrow image retains several times
// 4 bytes per texel. size must be within the limits of raster.NewTexture.
func EstimateMemory(size image.Point, encoding Encoding) (retainedBytes, scratchBytes int64) {
	const (
		wordBytes          = 4
		textureHeaderBytes = 512      // the raster.Texture
		conversionBytes    = 16 << 10 // a palette, the sRGB table and image headers
	)
	planeCount := int64(1)
	if encoding&SRGB != 0 {
		planeCount = 2
	}
	planeWords := int64(0)
	for n := range countLevels(size) {
		planeWords += int64(countLevelWords(computeLevelSize(size, n)))
	}
	retainedBytes = roundUpAllocation(wordBytes*(planeCount*planeWords+paddingWords)) +
		roundUpAllocation(int64(unsafe.Sizeof(Mipmap{}))) + textureHeaderBytes
	// Each goroutine has a region for each plane, a filtered region of about half that size at
	// most, and three bytes of YCbCr for each texel. A buffer that grows may double.
	regionBytes := roundUpAllocation(wordBytes * int64(countRegionWords(image.Pt(min(size.X, tileWidth+1), min(size.Y, tileHeight+1)))))
	bufferBytes := (planeCount+2)*regionBytes + roundUpAllocation(int64(unsafe.Sizeof(tileBuffers{})))
	return retainedBytes, int64(countTasks(size, maxTaskCount))*bufferBytes + conversionBytes
}

// roundUpAllocation returns an upper bound for the heap bytes of one allocation. The Go
// runtime rounds a small object up to a size class, and a large one to 8 KiB pages.
func roundUpAllocation(byteCount int64) int64 { return byteCount + min(byteCount/4, 8<<10) + 16 }
