package kernels

import (
	"slices"
	"unsafe"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listPNGKernels() []Kernel {
	return []Kernel{{
		Name: "UnfilterRows",
		Doc: `reverses the filters of Lanes rows of groupCount groups, and writes the results to
groupCount+Lanes wavefronts. The row at index i of filtered starts with i groups of zeros.`,
		Body: func() {
			u := unfilterer{Unfiltering: new(layout.Unfiltering)}
			DeclarePointerParam("unfiltering", u.Unfiltering, ReadWrite)
			u.wavefronts, u.filtered = DeclareSliceParam[layout.Wavefront]("wavefronts", ReadWrite), DeclareSliceParam[byte]("filtered", ReadOnly)
			u.groupCount = DeclareIntParam("groupCount")
			channelCount := DeclareIntParam("channelCount")
			for count := 1; count <= 4; count++ {
				If(channelCount.Equal(Num(count)), func() {
					ForEachVector(Num(layout.Lanes), func(row Scalar) { u.unfilterRows(row, count) })
				})
			}
		},
	}}
}

// A byte depends on its left neighbor, so a row cannot be split among lanes. Each lane has its
// own row instead, and runs one step behind the lane that has the row above.
type unfilterer struct {
	*layout.Unfiltering
	wavefronts, filtered Address
	groupCount           Scalar
}

// unfilterRows processes the vector of rows that starts at an index.
func (u unfilterer) unfilterRows(row Scalar, channelCount int) {
	const wavefrontWords = int(unsafe.Sizeof(layout.Wavefront{})) / 4
	filter := AddrOf(&u.Filter).Word(row).Ints()
	isPaeth, isAverage := filter.Equal(Int(layout.FilterPaeth)), filter.Equal(Int(layout.FilterAverage))
	usesUp := Int(layout.FilterSub).Less(filter)
	usesLeft := Int(0).Less(filter).AndNot(filter.Equal(Int(layout.FilterUp)))
	left, upLeft := make([]Ints, channelCount), make([]Ints, channelCount)
	for k := range left {
		left[k], upLeft[k] = Int(0).Var(), Int(0).Var()
	}
	channels := layout.PixelChannels[channelCount]
	// A row is zero before the step at its index, and unused after its last group.
	ForRange(row, row.Add(u.groupCount).AddConst(LaneCount()-1), 1, func(step Scalar) {
		input := u.filtered.Word(step.MulConst(layout.FilteredGroupBytes(channelCount)/4)).Fetch(AddrOf(&u.RowStart).Word(row), 4)
		above := u.wavefronts.Word(step.MulConst(wavefrontWords)).Fetch(AddrOf(&u.Record).Word(row), 4)
		var output [4]Ints
		for k := range output {
			input[k], above[k], output[k] = input[k].FromLittleEndian(), above[k].FromLittleEndian().Masked(usesUp), Int(0)
		}
		a, c := slices.Clone(left), slices.Clone(upLeft)
		for pixel := range 16 / len(channels) {
			for k := range channelCount {
				inputByte, outputByte := pixel*channelCount+k, pixel*len(channels)+slices.Index(channels, k)
				b := extractByte(above[outputByte/4], outputByte%4)
				// With the neighbors that a filter does not use set to zero, Paeth's predictor
				// is that of None, Sub and Up too.
				prediction := predictByte(a[k].Masked(usesLeft), b, c[k].Masked(isPaeth), isAverage)
				difference := input[inputByte/4]
				if inputByte%4 > 0 {
					difference = difference.ShiftAllRight(inputByte % 4 * 8)
				}
				a[k], c[k] = difference.Add(prediction).And(Int(255)), b
			}
			for i, k := range channels {
				outputByte := pixel*len(channels) + i
				value := Int(255 << (outputByte % 4 * 8))
				if k >= 0 {
					if value = a[k]; outputByte%4 > 0 {
						value = value.ShiftAllLeft(outputByte % 4 * 8)
					}
				}
				output[outputByte/4] = output[outputByte/4].Or(value)
			}
		}
		for k := range left {
			left[k].Set(a[k])
			upLeft[k].Set(c[k])
		}
		u.wavefronts.Word(step.AddConst(1).MulConst(wavefrontWords).Add(row.AddConst(1).MulConst(4))).StoreRecords(4,
			output[0].FromLittleEndian(), output[1].FromLittleEndian(), output[2].FromLittleEndian(), output[3].FromLittleEndian())
	})
}

// predictByte returns the mean of the left neighbor a and the upper neighbor b where isAverage is
// set. Elsewhere it returns whichever of a, b and the upper left neighbor c is nearest to a+b-c.
func predictByte(a, b, c Ints, isAverage Mask) Ints {
	// The maximum of a and b is nearest if c is in the lowest third of their range or below it,
	// the minimum if c is in the highest third or above it, and otherwise c is.
	sum, low, high := a.Add(b), a.Min(b), a.Max(b)
	position := c.Add(c).Add(c).Sub(sum)
	paeth := c.Merge(low, position.Less(high)).Merge(high, low.Less(position))
	return sum.ShiftAllRight(1).Merge(paeth, isAverage)
}
