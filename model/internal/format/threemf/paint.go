package threemf

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
)

// A paint is the filaments that a slicer has painted on a triangle. Its hexadecimal digits
// encode a subdivision tree, and are read from last to first. The low two bits of a digit are
// the number of edges that are bisected. If there are any, the high two bits are the corner
// at which the subdivision starts, and the children follow in reverse order. Otherwise they
// are the filament, or 3 if the filament continues in further digits.
type paint struct {
	digits []byte
	// isPrusa selects PrusaSlicer's encoding of the filaments above 16, which differs from
	// that of Bambu Studio.
	isPrusa bool
}

// maxPaintDepth is the maximum depth of a subdivision tree.
const maxPaintDepth = 128

var (
	errInvalidPaint = errors.New("invalid paint data is omitted")
	errPaintColors  = errors.New("paint is omitted, because the file has no filament colors")
)

// subdivisions lists the children of a triangle, by the number of bisected edges. Points 0
// to 2 are its corners, and 3 to 5 the midpoints of the edges that start at them.
var subdivisions = [4][][3]int{
	1: {{0, 1, 4}, {4, 2, 0}},
	2: {{0, 3, 5}, {3, 1, 5}, {1, 2, 5}},
	3: {{0, 3, 5}, {3, 1, 4}, {4, 2, 5}, {3, 4, 5}},
}

// A paintDecoder decodes the paint of one triangle.
type paintDecoder struct {
	paint     // the digits that have not been read
	builder   *meshBuilder
	unpainted style
	isInvalid bool
}

// addPaintedTriangle adds a triangle, or the subtriangles of its paint if it has any. Paint
// takes precedence over properties.
func addPaintedTriangle(b *meshBuilder, t *triangle) {
	if len(t.paint.digits) > 0 {
		if b.project.hasColors() {
			decoder := paintDecoder{paint: t.paint, builder: b, unpainted: style{volumeIndex: t.face.volumeIndex, filament: t.face.filament}}
			decoder.decodeSubtree(t.vertices, 0)
			if decoder.isInvalid {
				b.warnOnce(errInvalidPaint)
			}
			return
		}
		if t.face.style == (style{volumeIndex: t.face.volumeIndex, filament: t.face.filament}) { // No property gives a color either.
			b.warnOnce(errPaintColors)
		}
	}
	b.addFace(t.vertices, &t.face)
}

// readDigit returns the next digit. After an error it returns 0, which means unpainted.
func (d *paintDecoder) readDigit() int {
	last := len(d.digits) - 1
	if d.isInvalid || last < 0 {
		d.isInvalid = true
		return 0
	}
	d.builder.Budget.CheckContextAt(last + 1)
	digit, err := strconv.ParseUint(string(d.digits[last:]), 16, 4)
	d.digits, d.isInvalid = d.digits[:last], err != nil
	return int(digit)
}

func (d *paintDecoder) decodeSubtree(corners [3]uint32, depth int) {
	d.isInvalid = d.isInvalid || depth > maxPaintDepth
	digit := d.readDigit()
	children, highBits := subdivisions[digit&3], digit>>2
	if children == nil {
		f := face{style: d.unpainted}
		f.filament = cmp.Or(d.readFilament(highBits), f.filament)
		d.builder.addFace(corners, &f)
		return
	}
	points := [6]uint32{corners[highBits%3], corners[(highBits+1)%3], corners[(highBits+2)%3], noIndex, noIndex, noIndex}
	for _, childPoints := range slices.Backward(children) {
		var child [3]uint32
		for corner, point := range childPoints {
			if points[point] == noIndex {
				points[point] = d.addMidpoint(points[point-3], points[(point+1)%3])
			}
			child[corner] = points[point]
		}
		d.decodeSubtree(child, depth+1)
	}
}

// readFilament reads the remaining digits of a filament, given its first two bits.
func (d *paintDecoder) readFilament(value int) filament {
	const continuedValue, prusaEscapeDigit, continuationDigit = 3, 14, 15
	for hasMore := value == continuedValue; hasMore; {
		digit := d.readDigit()
		hasMore = digit == continuationDigit
		if d.isPrusa && value == continuedValue && digit == prusaEscapeDigit { // A byte follows, low digit first.
			digit += d.readDigit()
			digit += d.readDigit() << 4
		}
		value = min(value+digit, maxFilament)
	}
	return filament(value)
}

// addMidpoint adds the vertex halfway between two others.
func (d *paintDecoder) addMidpoint(a, b uint32) uint32 {
	ax, ay, az := d.builder.geometry.Positions.At(a)
	bx, by, bz := d.builder.geometry.Positions.At(b)
	return d.builder.addVertex((ax+bx)/2, (ay+by)/2, (az+bz)/2)
}
