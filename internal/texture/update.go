package texture

import (
	"image"
	"sync"
	"sync/atomic"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/parallel"
)

// Texels are converted, filtered and stored in tiles, whose buffers stay in the cache.

const (
	// tileWidth and tileHeight are the size of a tile in the level that is read. Both its rows in
	// an image and its strips in a level span many cache lines.
	tileWidth, tileHeight = 2 * layout.MaxMipmapRow, 64
	// maxTaskCount bounds the goroutines that build one mipmap, and so its scratch memory.
	// Additional goroutines would be limited by memory bandwidth.
	maxTaskCount = 4
	// minTaskTexels is the smallest amount of work that is worth starting a goroutine for.
	minTaskTexels = 1 << 17
)

func countTasks(size image.Point, limit int) int {
	return max(min(size.X*size.Y/minTaskTexels, limit), 1)
}

// tileBuffers are the working memory of one goroutine.
type tileBuffers struct {
	planes     [2]region
	filtered   region
	pixels     image.RGBA // a view of planes[0]
	ycbcr      []byte     // three planes, with one byte for each texel
	palette    [256]uint32
	mipmapping layout.Mipmapping
}

var tileBufferPool = sync.Pool{New: func() any { return new(tileBuffers) }}

// A levelUpdate is the replacement of a rectangle of one level. Level 0 is read from src, and
// any other is filtered from the level above.
type levelUpdate struct {
	mipmap *Mipmap
	level  int
	rect   image.Rectangle
	// src is nil if level 0 is current. Otherwise, an update of level 1 also replaces its footprint
	// in level 0, and filters each tile while it is in the cache.
	src    image.Image
	offset image.Point // from a texel to its pixel in src
	// hasOldTranslucent reports that the old texels may be counted in translucentCount.
	hasOldTranslucent bool
}

// replaceTexels implements Update with up to taskLimit goroutines.
func (t *Mipmap) replaceTexels(r image.Rectangle, src image.Image, sp image.Point, taskLimit int) {
	if r.Size() == t.Size {
		t.translucentCount = 0
	}
	u := levelUpdate{mipmap: t, rect: r, src: src, offset: sp.Sub(r.Min), hasOldTranslucent: t.translucentCount > 0}
	if base := t.level(0, 0); t.levelCount > 1 && base.computeFootprint(base.findDependents(r)) == r {
		u.level, u.rect = 1, base.findDependents(r)
	}
	sourceTaskLimit := taskLimit
	switch src.(type) {
	case *image.RGBA, *image.NRGBA, *image.RGBA64, *image.NRGBA64, *image.YCbCr, *image.NYCbCrA, *image.Gray, *image.Gray16, *image.CMYK, *image.Paletted:
	default: // Its methods may not be safe for concurrent use.
		sourceTaskLimit = 1
	}
	t.translucentCount += u.updateLevel(sourceTaskLimit)
	for u.level+1 < t.levelCount {
		u = levelUpdate{mipmap: t, level: u.level + 1, rect: t.level(0, u.level).findDependents(u.rect)}
		u.updateLevel(taskLimit)
	}
}

// updateLevel performs the update, and returns the change in the number of translucent texels.
func (u levelUpdate) updateLevel(taskLimit int) int {
	if taskCount := countTasks(u.rect.Size().Mul(u.sourceScale()), taskLimit); taskCount > 1 {
		return u.runTasks(taskCount)
	}
	return u.updateTiles(u.rect)
}

// sourceScale returns the ratio of the size of the level that u reads to that of u.level.
func (u levelUpdate) sourceScale() int { return min(u.level+1, 2) }

// runTasks divides the columns among the tasks, so that each writes its own pages of memory.
func (u levelUpdate) runTasks(taskCount int) int {
	var change atomic.Int64
	parallel.ForEachTask(taskCount, 1, func(task int) {
		r := u.rect
		r.Min.X, r.Max.X = r.Min.X+task*r.Dx()/taskCount, r.Min.X+(task+1)*r.Dx()/taskCount
		change.Add(int64(u.updateTiles(r)))
	})
	return int(change.Load())
}

func (u levelUpdate) updateTiles(r image.Rectangle) (translucentChange int) {
	b := tileBufferPool.Get().(*tileBuffers)
	size := image.Pt(tileWidth, tileHeight).Div(u.sourceScale())
	for x := r.Min.X; x < r.Max.X; x += size.X {
		for y := r.Min.Y; y < r.Max.Y; y += size.Y {
			tile := image.Rect(x, y, min(x+size.X, r.Max.X), min(y+size.Y, r.Max.Y))
			if u.level == 0 {
				translucentChange += u.convertTile(b, tile, tile)
			} else {
				translucentChange += u.filterTile(b, tile)
			}
		}
	}
	tileBufferPool.Put(b)
	return translucentChange
}

// convertTile sets the planes of b to the texels r of level 0, from u.src. It stores only the
// texels owned, which must start at r.Min.
func (u levelUpdate) convertTile(b *tileBuffers, r, owned image.Rectangle) (translucentChange int) {
	t := u.mipmap
	alphaPlane := &b.planes[t.countPlanes()-1]
	if u.hasOldTranslucent {
		t.level(t.countPlanes()-1, 0).loadRegion(alphaPlane, owned)
		translucentChange -= t.countTranslucent(alphaPlane, owned.Size())
	}
	for plane := range t.countPlanes() {
		b.planes[plane].setBounds(r)
	}
	translucentCount := b.convertPixels(u.src, r.Min.Add(u.offset), t.Encoding)
	if translucentCount > 0 && owned != r {
		translucentCount = t.countTranslucent(alphaPlane, owned.Size())
	}
	for plane := range t.countPlanes() {
		t.level(plane, 0).storeRegion(&b.planes[plane], owned)
	}
	return translucentChange + translucentCount
}

func (u levelUpdate) filterTile(b *tileBuffers, tile image.Rectangle) (translucentChange int) {
	t := u.mipmap
	footprint := t.level(0, u.level-1).computeFootprint(tile)
	if u.src != nil {
		// A row or a column that two footprints share is owned by the second tile.
		owned := footprint
		if tile.Max.X < u.rect.Max.X {
			owned.Max.X = 2 * tile.Max.X
		}
		if tile.Max.Y < u.rect.Max.Y {
			owned.Max.Y = 2 * tile.Max.Y
		}
		translucentChange = u.convertTile(b, footprint, owned)
	}
	for plane := range t.countPlanes() {
		source := t.level(plane, u.level-1)
		if u.src == nil {
			source.loadRegion(&b.planes[plane], footprint)
		}
		b.downsampleRegion(&b.planes[plane], source.size, tile, t.isWide())
		t.level(plane, u.level).storeRegion(&b.filtered, tile)
	}
	return translucentChange
}

// narrowOpaque is the smallest upper half of an opaque texel with 8-bit channels.
const narrowOpaque = 0xff00

// countTranslucent counts the texels with alpha below 1 in the rectangle of the given size at the
// start of m, which must be from the plane that holds alpha.
func (t *Mipmap) countTranslucent(m *region, size image.Point) (count int) {
	opaque := narrowOpaque
	if t.isWide() {
		opaque = wideOne
	}
	for y := range size.Y {
		count += kernel.CountTranslucentTexels(m.paddedTexels()[y*m.rect.Dx():], size.X, opaque)
	}
	return count
}
