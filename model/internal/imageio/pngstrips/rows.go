package pngstrips

import (
	"fmt"
	"image/png"
	"io"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/imageio/readahead"
	"github.com/raster/raster/model/internal/imageio/texels"
)

const (
	// outputGroupBytes is the size of a group of a layout.Wavefront.
	outputGroupBytes = len(layout.Wavefront{}[0])
	maxFilterType    = layout.FilterPaeth
)

// A rowLayout has the sizes of the buffers of kernel.UnfilterRows.
type rowLayout struct {
	channelCount               int
	filteredBytes, outputBytes int // of a row, without its filter type
	groupCount                 int // in a row
	stride                     int // between filtered rows
	slotCount                  int // the number of buffers of layout.Lanes filtered rows
}

func (d *Decoder) newRowLayout() rowLayout {
	width, channelCount := d.size.X, int(channelCounts[d.colorType])
	l := rowLayout{channelCount: channelCount, filteredBytes: width * channelCount, outputBytes: width, slotCount: readahead.CountSlots(d.size)}
	if channelCount > 1 {
		l.outputBytes *= 4
	}
	l.groupCount = (l.outputBytes + outputGroupBytes - 1) / outputGroupBytes
	// A row has one word for its filter type, and the kernel reads 16 bytes at a time.
	l.stride = 4 + (l.groupCount+layout.Lanes)*layout.FilteredGroupBytes(channelCount) + 16
	return l
}

func (l rowLayout) estimateMemory() int64 {
	return budget.SizeOf[wavefrontDecoder](1) + int64(l.slotCount*layout.Lanes*l.stride) + budget.SizeOf[layout.Wavefront](l.groupCount+layout.Lanes)
}

// A rowDecoder converts filtered rows to pixels, layout.Lanes rows at a time.
type rowDecoder interface {
	// readRows reads the next rowCount filtered rows into a slot. Only the last call may have fewer
	// than layout.Lanes rows.
	readRows(r io.Reader, slot, rowCount int) error
	// unfilterRows writes the pixels of the rows in a slot to dst. It may run concurrently with
	// readRows for another slot.
	unfilterRows(dst []byte, slot, rowCount int) error
}

// A wavefrontDecoder is the rowDecoder that uses kernel.UnfilterRows.
type wavefrontDecoder struct {
	unfiltering layout.Unfiltering
	rowLayout
	filtered   []byte
	wavefronts []layout.Wavefront
}

func newRowDecoder(l rowLayout) rowDecoder {
	if l.filteredBytes <= maxNarrowWidth*l.channelCount {
		return &narrowDecoder{rowLayout: l}
	}
	d := &wavefrontDecoder{rowLayout: l, filtered: make([]byte, l.slotCount*layout.Lanes*l.stride), wavefronts: make([]layout.Wavefront, l.groupCount+layout.Lanes)}
	for i := range layout.Lanes {
		d.unfiltering.RowStart[i], d.unfiltering.Record[i] = uint32(i*l.stride/4+1), uint32(4*i)
	}
	return d
}

func newFilterError(filter byte) error {
	return png.FormatError(fmt.Sprintf("filter type %d: must be <= %d", filter, maxFilterType))
}

// findRow returns the filter type and the bytes of the row at an index within a slot.
func (d *wavefrontDecoder) findRow(slot, index int) []byte {
	start := (slot*layout.Lanes+index)*d.stride + 4 + index*layout.FilteredGroupBytes(d.channelCount)
	return d.filtered[start-1 : start+d.filteredBytes]
}

func (d *wavefrontDecoder) readRows(r io.Reader, slot, rowCount int) error {
	for i := range rowCount {
		if _, err := io.ReadFull(r, d.findRow(slot, i)); err != nil {
			return err
		}
	}
	return nil
}

func (d *wavefrontDecoder) unfilterRows(dst []byte, slot, rowCount int) error {
	for i := range rowCount {
		row := d.findRow(slot, i)
		if row[0] > maxFilterType {
			return newFilterError(row[0])
		}
		d.unfiltering.Filter[i], row[0] = int32(row[0]), 0
	}
	kernel.UnfilterRows(&d.unfiltering, d.wavefronts, d.filtered[slot*layout.Lanes*d.stride:][:layout.Lanes*d.stride], d.groupCount, d.channelCount)
	for i := range rowCount {
		copyGroups(dst[i*d.outputBytes:][:d.outputBytes], d.wavefronts[i+1:], i+1)
	}
	wavefronts := d.wavefronts[layout.Lanes:]
	for i := range wavefronts { // The last row is above the first row of the next call.
		d.wavefronts[i][0] = wavefronts[i][layout.Lanes]
	}
	return nil
}

// copyGroups fills dst with the groups at one index of consecutive wavefronts.
func copyGroups(dst []byte, wavefronts []layout.Wavefront, index int) {
	groups := texels.AsGroups(dst)
	for i := range wavefronts[:len(groups)] {
		groups[i] = wavefronts[i][index]
	}
	if remainder := dst[len(groups)*outputGroupBytes:]; len(remainder) > 0 {
		copy(remainder, wavefronts[len(groups)][index][:])
	}
}
