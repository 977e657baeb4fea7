package simd128

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/raster/raster/internal/gen/emit"
	"github.com/raster/raster/internal/gen/ir"
)

// Words are the lanes of a constant vector.
type Words [Lanes]uint32

// SplatWords returns a word in every lane.
func SplatWords(word uint32) Words { return Words{word, word, word, word} }

// SplitHalves returns the low and the high 64 bits.
func (v Words) SplitHalves() (low, high uint64) {
	return uint64(v[1])<<32 | uint64(v[0]), uint64(v[3])<<32 | uint64(v[2])
}

// ComputeByteIndices returns the four byte indices with which [Swizzle] selects lane.
func ComputeByteIndices(lane int) uint32 { return 0x03020100 + 0x04040404*uint32(lane) }

// A MaskTable holds a vector for each of the 16 masks, indexed by the mask's bits.
type MaskTable int

// The tables, in their order at the start of the pool.
const (
	compressTable MaskTable = iota // the Swizzle that packs the lanes that are set
	expandTable                    // the Swizzle that unpacks them
	PopCountTable                  // the number of set lanes, in the first word
	maskTableCount

	maskCount = 1 << Lanes
)

// A constantPool holds the constants of a file.
type constantPool struct{ vectors []Words }

func newConstantPool() *constantPool {
	var tables [maskTableCount][maskCount]Words
	for m := range uint(maskCount) {
		for lane := range Lanes {
			if m>>lane&1 == 1 {
				rank := bits.OnesCount(m & (1<<lane - 1))
				tables[compressTable][m][rank] = ComputeByteIndices(lane)
				tables[expandTable][m][lane] = ComputeByteIndices(rank)
				tables[PopCountTable][m][0]++
			}
		}
	}
	p := new(constantPool)
	for _, table := range tables {
		p.vectors = append(p.vectors, table[:]...)
	}
	return p
}

func (p *constantPool) formatData(symbol string) string {
	var text strings.Builder
	for i, v := range p.vectors {
		low, high := v.SplitHalves()
		fmt.Fprintf(&text, "\nDATA %s+%d(SB)/8, $%#016x", symbol, VectorSize*i, low)
		fmt.Fprintf(&text, "\nDATA %s+%d(SB)/8, $%#016x", symbol, VectorSize*i+8, high)
	}
	fmt.Fprintf(&text, "\nGLOBL %s(SB), RODATA|NOPTR, $%d\n", symbol, VectorSize*len(p.vectors))
	return text.String()
}

// InternInPool returns the address of a constant.
func (w *KernelWriter) InternInPool(words Words) Address {
	return Address{Base: NewLiteral(w.syntax.Pool), Offset: VectorSize * emit.InternConstant(&w.pool.vectors, words)}
}

// IndexByMask returns the address of a mask's vector in a table.
func (w *KernelWriter) IndexByMask(table MaskTable, mask *Value) Address {
	return Address{
		Base: NewLiteral(w.syntax.Pool), Offset: int(table) * maskCount * VectorSize,
		Index: w.ApplyOp(ir.ToBits, mask), Shift: bits.TrailingZeros(VectorSize),
	}
}

// LoadConstant returns a constant vector of words.
func (w *KernelWriter) LoadConstant(words Words) *Value {
	v := w.machine.LoadConstant(w, words)
	v.Words = &words
	return v
}

// SplatConstant returns a word in every lane.
func (w *KernelWriter) SplatConstant(word uint32) *Value { return w.LoadConstant(SplatWords(word)) }
