package texture

import (
	"sync"

	"github.com/raster/raster/internal/layout"
)

// lookupScratch is the kernel memory for sampling a single fragment.
type lookupScratch struct {
	filtering layout.Filtering
	at        layout.Coordinates
	color     layout.ColorRows
}

var lookupPool = sync.Pool{New: func() any {
	l := new(lookupScratch)
	ClearUVRange(&l.at)
	return l
}}

// Lookup returns the sample at uv for a square footprint whose width is size, in texture
// coordinates.
func (s Sampler) Lookup(uv [2]float32, size float32) (c [4]float32) {
	l := lookupPool.Get().(*lookupScratch)
	defer lookupPool.Put(l)
	for k := range uv {
		l.at.UV[k][0], l.at.Derivative[k][k][0] = uv[k], size
	}
	s.Sample(&l.filtering, &l.color, &l.at, 1)
	for k := range c {
		c[k] = l.color[k][0]
	}
	return c
}
