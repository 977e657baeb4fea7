// Package quantize reduces opaque images to 256 colors, for GIF.
//
// A pixel's result depends only on its color and its position. Error diffusion would propagate
// each change across the image, and so make an animation flicker.
package quantize

import (
	"context"
	"image"
	"image/color"
	"slices"
	"sync/atomic"
)

const paletteSize = 256

// An rgb is red, green and blue, from 0 to 255.
type rgb [3]int32

func readPixel(pix []uint8) rgb { return rgb{int32(pix[0]), int32(pix[1]), int32(pix[2])} }

func (c rgb) sub(d rgb) rgb   { return rgb{c[0] - d[0], c[1] - d[1], c[2] - d[2]} }
func (c rgb) dot(d rgb) int32 { return c[0]*d[0] + c[1]*d[1] + c[2]*d[2] }

// A Histogram counts the colors of images. The zero value is empty.
type Histogram struct{ counts map[[3]uint8]int64 }

// Add counts a regular grid of the pixels of m.
func (h *Histogram) Add(m *image.RGBA) { h.AddGrid(m, MaxSamplesPerAxis) }

// MaxSamplesPerAxis is the size of the grid of [Histogram.Add].
const MaxSamplesPerAxis = 256

// AddGrid is like Add, with a grid of at most samplesPerAxis×samplesPerAxis pixels. The
// histogram's memory grows with the number of samples.
func (h *Histogram) AddGrid(m *image.RGBA, samplesPerAxis int) {
	if h.counts == nil {
		h.counts = map[[3]uint8]int64{}
	}
	r := m.Rect
	for y := r.Min.Y; y < r.Max.Y; y += 1 + (r.Dy()-1)/samplesPerAxis {
		row, step := m.Pix[m.PixOffset(r.Min.X, y):][:4*r.Dx()], 4*(1+(r.Dx()-1)/samplesPerAxis)
		for i := 0; i < len(row); {
			c, runLength := [3]uint8(row[i:]), int64(0)
			for ; i < len(row) && [3]uint8(row[i:]) == c; i += step {
				runLength++
			}
			h.counts[c] += runLength
		}
	}
}

// A cluster is a set of colors that one palette entry represents.
type cluster struct {
	colors       []colorCount
	mean         rgb
	squaredError [3]int64 // the sum of the squared errors in each channel
}

type colorCount struct {
	rgb
	count int64
}

func newCluster(colors []colorCount) cluster {
	c := cluster{colors: colors}
	for k := range c.mean {
		var sum, count int64
		for _, entry := range colors {
			sum += entry.count * int64(entry.rgb[k])
			count += entry.count
		}
		c.mean[k] = int32((sum + count/2) / count)
		for _, entry := range colors {
			difference := int64(entry.rgb[k] - c.mean[k])
			c.squaredError[k] += entry.count * difference * difference
		}
	}
	return c
}

func (c cluster) totalError() int64 { return c.squaredError[0] + c.squaredError[1] + c.squaredError[2] }

// split divides a cluster of several colors at its mean, in the channel with the largest error.
func (c cluster) split() (low, high cluster) {
	k := slices.Index(c.squaredError[:], slices.Max(c.squaredError[:]))
	lowest := c.mean[k]
	for _, entry := range c.colors {
		lowest = min(lowest, entry.rgb[k])
	}
	threshold, lowCount := max(c.mean[k], lowest+1), 0 // Neither half is empty.
	for i, entry := range c.colors {
		if entry.rgb[k] < threshold {
			c.colors[i], c.colors[lowCount] = c.colors[lowCount], entry
			lowCount++
		}
	}
	return newCluster(c.colors[:lowCount]), newCluster(c.colors[lowCount:])
}

// BuildPalette returns a palette for the counted colors, which contains background exactly.
// The only error is that of ctx.
func (h *Histogram) BuildPalette(ctx context.Context, background color.RGBA) (*Palette, error) {
	reserved := readPixel([]uint8{background.R, background.G, background.B})
	var colors []colorCount
	for pixel, count := range h.counts {
		if c := readPixel(pixel[:]); c != reserved {
			colors = append(colors, colorCount{c, count})
		}
	}
	var clusters []cluster
	if len(colors) > 0 {
		clusters = append(clusters, newCluster(colors))
	}
	for len(clusters) < min(paletteSize-1, len(colors)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		worst := 0
		for i, c := range clusters {
			if c.totalError() > clusters[worst].totalError() {
				worst = i
			}
		}
		low, high := clusters[worst].split()
		clusters[worst] = low
		clusters = append(clusters, high)
	}

	p := &Palette{entries: []rgb{reserved}, mixes: make([]atomic.Uint64, 1<<cacheBits)}
	for _, c := range clusters {
		p.entries = append(p.entries, c.mean)
	}
	for _, c := range p.entries {
		p.Colors = append(p.Colors, color.RGBA{uint8(c[0]), uint8(c[1]), uint8(c[2]), 0xff})
	}
	return p, nil
}
