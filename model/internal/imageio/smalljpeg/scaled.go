package smalljpeg

import (
	"image"
	"math"

	"github.com/raster/raster/internal/exact"
)

// newScaledOutput returns an output that yields the whole image after its last row.
func (d *Decoder) newScaledOutput(yield func(image.Image) error) rowOutput {
	for i := range d.components {
		c := &d.components[i]
		c.samples = make([]byte, c.stride()*c.blockCount.Y*c.outputSize.Y)
	}
	return func(y int) error {
		for i := range d.components {
			c := &d.components[i]
			for row := range c.blocksPerMCU.Y {
				c.transformRow(y*c.blocksPerMCU.Y + row)
			}
		}
		c, bounds := d.components, image.Rectangle{Max: d.Size()}
		switch {
		case y < d.mcuCount.Y-1:
			return nil
		case len(c) == 1:
			return yield(&image.Gray{Pix: c[0].samples, Stride: c[0].stride(), Rect: bounds})
		}
		return yield(&image.YCbCr{Y: c[0].samples, Cb: c[1].samples, Cr: c[2].samples, YStride: c[0].stride(), CStride: c[1].stride(), Rect: bounds})
	}
}

// transformRow computes the samples of row y of the blocks.
func (c *component) transformRow(y int) {
	size, stride, start := c.outputSize, c.stride(), c.findBlockIndex(0, y)
	row := c.samples[y*size.Y*stride:]
	for x, nonzero := range c.nonzero[start:][:c.blockCount.X] {
		if block, samples := c.findBlock(start+x), row[x*size.X:]; nonzero&c.outputFrequencies == 0 {
			c.fillConstantBlock(samples, stride, block[0], size)
		} else {
			c.inverseTransform(samples, stride, block, size)
		}
	}
}

// zigzagOrder lists the frequencies of a block in the order of the file. zigzagIndex is
// its inverse, by row and column.
var zigzagOrder, zigzagIndex = func() (order [64]image.Point, index [8][8]uint8) {
	k := 0
	for diagonal := range 15 {
		for i := max(0, diagonal-7); i <= min(diagonal, 7); i++ {
			f := image.Pt(i, diagonal-i)
			if diagonal%2 == 1 {
				f = image.Pt(f.Y, f.X)
			}
			order[k], index[f.Y][f.X] = f, uint8(k)
			k++
		}
	}
	return order, index
}()

// basisBits is the number of fractional bits in basis.
const basisBits = 14

// basis[n][f][i] is the mean of the cosine of frequency f over the pixels of
// sample i, when eight pixels are reduced to n samples.
var basis = func() (b [9][8][8]int64) {
	for n := 1; n <= 8; n *= 2 {
		for f := range n {
			var sums [8]float64
			for x := range 8 {
				_, cos := exact.Sincos(float64(float64((2*x+1)*f) * (math.Pi / 16)))
				if f == 0 {
					cos = math.Sqrt2 / 2
				}
				sums[x*n/8] += cos
			}
			for i := range n {
				b[n][f][i] = int64(math.Round(float64(sums[i] * float64(n<<basisBits/16))))
			}
		}
	}
	return b
}()

// convertToSample rounds a value that has been multiplied by the basis twice.
func convertToSample(value int64) byte {
	const levelShift = 128<<(2*basisBits) + 1<<(2*basisBits-1) // includes 0.5 for rounding
	return byte(min(max((value+levelShift)>>(2*basisBits), 0), 255))
}

// fillConstantBlock is inverseTransform for a block whose only contribution is its DC coefficient.
func (c *component) fillConstantBlock(dst []byte, dstStride int, dc int16, size image.Point) {
	sample := convertToSample(int64(dc) * int64(c.quantization[0]) * basis[size.X][0][0] * basis[size.Y][0][0])
	for y := range size.Y {
		row := dst[y*dstStride:][:size.X]
		for x := range row {
			row[x] = sample
		}
	}
}

// inverseTransform computes size samples from a stored block, and writes them to dst.
func (c *component) inverseTransform(dst []byte, dstStride int, block *block, size image.Point) {
	var columns [8][8]int64
	var line [8]int64
	for v := range size.Y {
		var union int16
		indices := &zigzagIndex[v&7]
		for u, coefficient := range block[v*size.X:][:size.X] {
			line[u&7] = int64(coefficient) * int64(c.quantization[indices[u&7]&63])
			union |= coefficient
		}
		if union == 0 { // This is true of most rows.
			continue
		}
		transformLine(&line, size.X)
		for x := range size.X {
			columns[x&7][v&7] = line[x&7]
		}
	}
	for x := range size.X {
		column := &columns[x&7]
		transformLine(column, size.Y)
		for y := range size.Y {
			dst[y*dstStride+x] = convertToSample(column[y&7])
		}
	}
}

// transformLine replaces the first count coefficients of v with count samples. The basis
// functions of even frequencies are symmetric, and those of odd ones are antisymmetric.
func transformLine(v *[8]int64, count int) {
	switch count {
	case 1:
		v[0] *= basis[1][0][0]
	case 2:
		even, odd := v[0]*basis[2][0][0], v[1]*basis[2][1][0]
		v[0], v[1] = even+odd, even-odd
	case 4:
		b := &basis[4]
		dc, second := v[0]*b[0][0], v[2]*b[2][0]
		odd0, odd1 := v[1]*b[1][0]+v[3]*b[3][0], v[1]*b[1][1]+v[3]*b[3][1]
		v[0], v[1], v[2], v[3] = dc+second+odd0, dc-second+odd1, dc-second-odd1, dc+second-odd0
	default:
		b := &basis[8]
		dc, fourth := v[0]*b[0][0], v[4]*b[4][0]
		outer, inner := v[2]*b[2][0]+v[6]*b[6][0], v[2]*b[2][1]+v[6]*b[6][1]
		even := [4]int64{dc + fourth + outer, dc - fourth + inner, dc - fourth - inner, dc + fourth - outer}
		v1, v3, v5, v7 := v[1], v[3], v[5], v[7]
		for i := range 4 {
			odd := v1*b[1][i] + v3*b[3][i] + v5*b[5][i] + v7*b[7][i]
			v[i], v[7-i] = even[i]+odd, even[i]-odd
		}
	}
}
