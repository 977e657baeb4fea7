package main

import (
	"image"
	"image/draw"
	"sync"

	"github.com/raster/raster"
)

// A renderTarget is the memory that one image is drawn in.
type renderTarget struct {
	color draw.Image
	depth *raster.DepthBuffer // replaces color with -mode depth
}

// A targetPool reuses render targets, which have one size and type in a batch. Leaving
// them to the garbage collector would double the memory, because small objects fragment
// the spans that it frees. It is safe for concurrent use.
type targetPool struct {
	mu   sync.Mutex
	free []renderTarget
}

// acquire returns a render target for the images that o describes. Its content is undefined.
func (p *targetPool) acquire(o *options) (renderTarget, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.free) - 1; last >= 0 {
		target := p.free[last]
		p.free = p.free[:last]
		return target, nil
	}
	bounds := image.Rectangle{Max: o.preview.Size}
	switch {
	case o.isDepthMode:
		depth, err := raster.NewDepthBuffer(bounds)
		return renderTarget{depth: depth}, err
	case o.hasOpaqueBackground():
		return renderTarget{color: image.NewRGBA(bounds)}, nil
	}
	return renderTarget{color: image.NewNRGBA(bounds)}, nil // The file formats store straight alpha.
}

// release returns target to the pool.
func (p *targetPool) release(target renderTarget) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, target)
}
