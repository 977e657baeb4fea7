// Package reference holds what the tests of the vector operations share with their kernels: the
// memory layout, and a scalar Go reference implementation of each operation.
//
// The kernels' source is in internal/gen/probes, and the tests are in package optest.
package reference

const (
	// Lanes is the length of an operand: two of the widest interleaved vectors.
	Lanes = 128
	// Block is the number of lanes in a block.
	Block = 16
	// RecordStride is the stride in words of the records that StoreRecords writes.
	RecordStride = 5
	// RowStride is the stride in bytes of the pixel rows. It is odd, so that they are unaligned.
	RowStride = 19
	// Untouched fills the output before a kernel runs.
	Untouched = 0x0badf00d

	maxCases = 160
)

// Spill is the kernels' spill area.
type Spill [512][Block]int32

// Scratch holds nothing else, so that every access to it is a spill.
type Scratch struct{ Spill Spill }

// Input holds the operands. A scalar operand is the first lane of a vector, and a mask operand is
// the sign bits of a vector.
type Input struct {
	X, Y, Z [Lanes]uint32
	Index   [Lanes]uint32 // each at most Lanes-8
	Table   [4][Block]uint32
	Pixels  [4*Lanes + 4*RowStride]byte
	Stride  int32 // RowStride
}

// A Row is the output of one case.
type Row [RecordStride * Lanes]uint32

// Output holds a row for each of [Cases], in order.
type Output struct {
	Rows [maxCases]Row
	Cell [2]uint32 // for a case to store to and read back
}

// Box is a struct to be passed by value.
type Box struct {
	Left int32
	Size [2]int32
	Tint struct{ Gray float32 }
}

// Ref is a named integer type.
type Ref uint32

// A Case is one use of an operation, or of a few.
type Case struct {
	// Name is the name of the operation in package ir, optionally followed by a slash and a
	// variant.
	Name string
	// OneVector marks a case that cannot be interleaved.
	OneVector bool
	// SetExpected writes the expected output of one lane to l.Expected.
	SetExpected func(l Lane)
}

// A Lane is one lane of one run of a kernel.
type Lane struct {
	*Input
	I        int // the lane's index in the operands
	Width    int // the lane count of its vector
	Expected *[len(Row{})]Word
}

// A Word is the expected value of one word of a row.
type Word struct {
	Bits      uint32
	Undefined uint32 // the bits that are undefined
	NaN       bool   // any NaN also matches
}

// Matches reports whether bits is an acceptable result.
func (w Word) Matches(bits uint32) bool {
	const infinity = 0x7f800000
	return (bits^w.Bits)&^w.Undefined == 0 || w.NaN && bits&^signBit > infinity
}

const signBit = 1 << 31
