package shading

import "github.com/raster/raster/internal/layout"

// FinishRawBatch replaces Pack for a batch whose channels are data instead of colors. It
// sets every channel of the discarded fragments to discardedValue.
func (s *Stage) FinishRawBatch(colors *layout.ColorRows, discardedValue float32) {
	if !s.batch.discarded {
		return
	}
	for i, discarded := range s.mem.Discard[:s.batch.Len] {
		for k := 0; k < len(colors) && discarded != 0; k++ {
			colors[k][i] = discardedValue
		}
	}
	s.clearDiscards()
}
