package pngstrips

import (
	"io"

	"github.com/raster/raster/internal/layout"
)

// maxNarrowWidth is the width up to which the rows are too short to fill the kernel's wavefront.
const maxNarrowWidth = 4

// A narrowDecoder is a rowDecoder for narrow images, which processes one byte at a time. Such an
// image has only one slot.
type narrowDecoder struct {
	rowLayout
	filtered [layout.Lanes * (1 + 4*maxNarrowWidth)]byte
	// previous is the last unfiltered row, after one pixel of zeros.
	previous [4 * (1 + maxNarrowWidth)]byte
}

func (d *narrowDecoder) readRows(r io.Reader, _, rowCount int) error {
	_, err := io.ReadFull(r, d.filtered[:rowCount*(1+d.filteredBytes)])
	return err
}

func (d *narrowDecoder) unfilterRows(dst []byte, _, rowCount int) error {
	filtered := d.filtered[:rowCount*(1+d.filteredBytes)]
	for ; len(filtered) > 0; filtered = filtered[1+d.filteredBytes:] {
		if filtered[0] > maxFilterType {
			return newFilterError(filtered[0])
		}
		above, row := d.previous, d.previous[:]
		for i, difference := range filtered[1:][:d.filteredBytes] {
			row[i+d.channelCount] = difference + predictByte(filtered[0], int(row[i]), int(above[i+d.channelCount]), int(above[i]))
		}
		for start := d.channelCount; start <= d.filteredBytes; start += d.channelCount {
			channels := layout.PixelChannels[d.channelCount]
			for i, channel := range channels {
				if dst[i] = 0xff; channel >= 0 {
					dst[i] = row[start+channel]
				}
			}
			dst = dst[len(channels):]
		}
	}
	return nil
}

// predictByte returns the prediction of a filter from the left, upper and upper left neighbors.
func predictByte(filter byte, left, up, upLeft int) byte {
	switch filter {
	case layout.FilterSub:
		return byte(left)
	case layout.FilterUp:
		return byte(up)
	case layout.FilterAverage:
		return byte((left + up) / 2)
	case layout.FilterPaeth:
		measureDistance := func(value int) int { return max(left+up-upLeft-value, value-(left+up-upLeft)) }
		nearest := left
		for _, value := range [...]int{up, upLeft} {
			if measureDistance(value) < measureDistance(nearest) {
				nearest = value
			}
		}
		return byte(nearest)
	}
	return 0
}
