package textures

import (
	"fmt"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/imageio"
)

const (
	// pixelsPerInputByte is the work that each byte of the input adds to the limit.
	pixelsPerInputByte = 128
	// fileBytesPerPixel converts the bytes that are read to work.
	fileBytesPerPixel = 4
	// maxFailedPixels is the work after which images that fail to decode end all decoding.
	maxFailedPixels = imageio.MaxSide * imageio.MaxSide
)

// A workCounter bounds the time that one load spends on images. The memory budget does
// not, because an image that is downsampled or invalid retains little memory. The unit
// is that of imageio.Cost.Work.
type workCounter struct {
	budget        *budget.Budget
	decodedPixels int64
	failedPixels  int64
	runningPixels int64 // of the jobs in progress, which may yet fail
}

// checkLimit returns an error if pixelCount more pixels may not be decoded.
func (w *workCounter) checkLimit(pixelCount int64) error {
	if w.failedPixels >= maxFailedPixels {
		return fmt.Errorf("too many images are invalid: %d pixels have failed to decode, and the limit is %d", w.failedPixels, maxFailedPixels)
	}
	limit := max(w.budget.Limit(), budget.DefaultBase)/2 + pixelsPerInputByte*w.budget.InputBytes()
	if w.decodedPixels+pixelCount > limit {
		return fmt.Errorf("%w: the images require decoding %d pixels, but the limit, which grows with Loader.Budget, is %d",
			budget.ErrExceeded, w.decodedPixels+pixelCount, limit)
	}
	return nil
}
