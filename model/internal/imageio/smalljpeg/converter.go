package smalljpeg

import (
	"image"
	"unsafe"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/imageio/texels"
)

// A converter converts complete blocks of coefficients to RGBA, layout.Lanes MCUs at a time. Each
// texel of its result is the mean in linear light of a cell of pixels, which at level 0 has only one.
type converter struct {
	transform layout.BlockTransform
	steps     [3][64]float32 // the quantization of each component, in row-major order
	*Decoder
	// samples starts with a block of zeros, which is the chroma of a gray image. The blocks of an
	// MCU follow, by component, row and column.
	samples []layout.BlockSamples
	sources []layout.PixelSource // for each pixel of an MCU, by cell

	pixels [][layout.Lanes][16]byte // at level 0, for each 4 pixels of an MCU
	// At the other levels, these have an element for each cell of an MCU.
	texels          [][layout.Lanes][4]byte
	constantSources []layout.PixelSource // the first sample of each block that contains the cell
}

// computeMCUTexels returns the size of an MCU in the decoded image.
func (d *Decoder) computeMCUTexels() image.Point { return d.mcuSize.Div(1 << d.Level) }

// computePaddedSize returns the size of a strip that is extended to whole MCUs.
func (d *Decoder) computePaddedSize(stripHeight int) image.Point {
	mcu := d.computeMCUTexels()
	return image.Pt(d.mcuCount.X*mcu.X, divideUp(stripHeight, mcu.Y)*mcu.Y)
}

func (d *Decoder) countBlocksPerMCU() (count int) {
	for _, c := range d.components {
		count += c.blocksPerMCU.X * c.blocksPerMCU.Y
	}
	return count
}

func (d *Decoder) estimateConverterMemory() int64 {
	pixelCount := d.mcuSize.X * d.mcuSize.Y
	return budget.SizeOf[converter](1) + budget.SizeOf[layout.BlockSamples](1+d.countBlocksPerMCU()) +
		budget.SizeOf[layout.PixelSource](pixelCount) + budget.SizeOf[[layout.Lanes]uint32](pixelCount)
}

// newConverterOutput returns an output that yields each strip after its last row.
func (d *Decoder) newConverterOutput(stripHeight int, yield func(image.Image) error) rowOutput {
	converter, strip, top := newConverter(d), texels.NewImage(d.computePaddedSize(stripHeight)), 0
	size, mcuHeight := d.Size(), d.computeMCUTexels().Y
	return func(y int) error {
		if top == size.Y { // The size is rounded down, which may omit the last row of MCUs.
			return nil
		}
		converter.convertRow(strip.Pix[(y*mcuHeight-top)*strip.Stride:], strip.Stride, y)
		bottom := min((y+1)*mcuHeight, size.Y)
		if bottom < min(top+stripHeight, size.Y) {
			return nil
		}
		strip.Rect, top = image.Rect(0, 0, size.X, bottom-top), bottom
		return yield(strip)
	}
}

func newConverter(d *Decoder) *converter {
	pixelCount, cellSide, mcu := d.mcuSize.X*d.mcuSize.Y, 1<<d.Level, d.computeMCUTexels()
	v := &converter{Decoder: d, samples: make([]layout.BlockSamples, 1+d.countBlocksPerMCU()), sources: make([]layout.PixelSource, pixelCount)}
	if d.Level == 0 {
		v.pixels = make([][layout.Lanes][16]byte, pixelCount/4)
	} else {
		v.texels, v.constantSources = make([][layout.Lanes][4]byte, mcu.X*mcu.Y), make([]layout.PixelSource, mcu.X*mcu.Y)
	}
	firstBlock := 1
	for i, c := range d.components {
		for index := range v.sources { // Subsampled planes are replicated.
			cell, pixel := index>>(2*d.Level), index%(cellSide*cellSide)
			x, y := (cell%mcu.X*cellSide+pixel%cellSide)/c.subsampling.X, (cell/mcu.X*cellSide+pixel/cellSide)/c.subsampling.Y
			block := firstBlock + y/8*c.blocksPerMCU.X + x/8
			v.sources[index][i] = int32((64*block + y%8*8 + x%8) * layout.Lanes)
			if d.Level > 0 {
				v.constantSources[cell][i] = int32(64 * block * layout.Lanes)
			}
		}
		firstBlock += c.blocksPerMCU.X * c.blocksPerMCU.Y
	}
	return v
}

// convertRow writes the pixels of row y of the MCUs to dst.
func (v *converter) convertRow(dst []byte, stride, y int) {
	if y == 0 { // The quantization tables are final.
		for i := range v.components {
			for k, frequency := range zigzagOrder {
				v.steps[i][8*frequency.Y+frequency.X] = float32(v.components[i].quantization[k])
			}
		}
	}
	for first := 0; first < v.mcuCount.X; first += layout.Lanes {
		mcus := image.Rect(first, y, min(first+layout.Lanes, v.mcuCount.X), y+1)
		if dst := dst[4*first*v.computeMCUTexels().X:]; v.Level == 0 {
			v.convertMCUs(dst, stride, mcus)
		} else {
			v.averageMCUs(dst, stride, mcus)
		}
	}
}

// convertMCUs writes the pixels of up to layout.Lanes MCUs of one row to dst.
func (v *converter) convertMCUs(dst []byte, stride int, mcus image.Rectangle) {
	v.forEachBlock(mcus, v.transformBlocks)
	kernel.ConvertMCUs(&v.transform, v.pixels, v.samples, v.sources, len(v.sources), mcus.Dx())
	groupsPerRow := v.mcuSize.X / 4
	for row := range v.mcuSize.Y {
		groups := texels.AsGroups(dst[row*stride:][:4*mcus.Dx()*v.mcuSize.X])
		transposeGroups(groups, v.pixels[row*groupsPerRow:][:groupsPerRow], mcus.Dx())
	}
}

// averageMCUs is convertMCUs for a level above 0. Where every block is constant, as in the
// background of an atlas, it converts only one pixel of each cell.
func (v *converter) averageMCUs(dst []byte, stride int, mcus image.Rectangle) {
	var frequencies uint64
	v.forEachBlock(mcus, func(b blockVector) {
		for lane := range b.count {
			frequencies |= b.nonzero[b.start+lane*b.blocksPerMCU.X]
		}
	})
	sources, computeSamples := v.sources, v.transformBlocks
	if frequencies == 0 {
		sources, computeSamples = v.constantSources, computeConstantSamples
	}
	v.forEachBlock(mcus, computeSamples)
	kernel.AverageMCUs(&v.transform, v.texels, v.samples, sources, len(v.texels), len(sources)/len(v.texels), mcus.Dx())
	width := v.computeMCUTexels().X
	for i := range v.texels {
		row := dst[i/width*stride+i%width*4:]
		for mcu, texel := range v.texels[i][:mcus.Dx()] {
			*(*[4]byte)(row[4*width*mcu:]) = texel
		}
	}
}

// transposeGroups copies one row of mcuCount MCUs to dst. src is indexed by the group of 4 pixels
// within an MCU, of which there is an even number, and then by MCU.
func transposeGroups(dst [][16]byte, src [][layout.Lanes][16]byte, mcuCount int) {
	for column := 0; column < len(src); column += 2 {
		left, right, i := src[column][:mcuCount], src[column+1][:mcuCount], column
		for mcu := range left {
			dst[i+1], dst[i] = right[mcu], left[mcu]
			i += len(src)
		}
	}
}

// A blockVector is the blocks at one position within count consecutive MCUs.
type blockVector struct {
	*component
	start, count int // start is the index of the first among the stored blocks.
	steps        *[64]float32
	dst          *layout.BlockSamples
}

// forEachBlock calls visit for each block of an MCU, in the order of v.samples.
func (v *converter) forEachBlock(mcus image.Rectangle, visit func(blockVector)) {
	samples := v.samples[1:]
	for i := range v.components {
		c := &v.components[i]
		for row := range c.blocksPerMCU.Y {
			for column := range c.blocksPerMCU.X {
				start := c.findBlockIndex(mcus.Min.X*c.blocksPerMCU.X+column, mcus.Min.Y*c.blocksPerMCU.Y+row)
				visit(blockVector{c, start, mcus.Dx(), &v.steps[i], &samples[0]})
				samples = samples[1:]
			}
		}
	}
}

func (v *converter) transformBlocks(b blockVector) {
	const blockWords = len(block{}) / 2
	for lane := range layout.Lanes { // The idle lanes repeat the last MCU.
		v.transform.BlockStart[lane] = uint32(min(lane, b.count-1) * b.blocksPerMCU.X * blockWords)
	}
	words := unsafe.Slice((*uint32)(unsafe.Pointer(&b.coefficients[0])), len(b.coefficients)/2)
	kernel.TransformBlocks(&v.transform, b.dst, words[b.start*blockWords:], b.steps, b.count)
}

// computeConstantSamples computes the first sample of blocks that have only a DC coefficient.
func computeConstantSamples(b blockVector) {
	for lane := range b.count {
		dc := b.findBlock(b.start + lane*b.blocksPerMCU.X)[b.slots[0]]
		b.dst[0][0][lane] = min(max(float32(dc)*b.steps[0]/8, -128), 127)
	}
}
