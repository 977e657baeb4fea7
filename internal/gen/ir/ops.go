package ir

// An Op is an operation. Each back end has a table with an entry for each.
type Op struct {
	Name string
	// Pure marks an operation whose one result, of the kind Result, depends only
	// on its Args and its Imm.
	Pure   bool
	Result Kind
	// Stores marks an operation that writes to its address.
	Stores bool
}

// Ops lists the operations that back ends must implement.
var Ops []*Op

func registerOp(o Op) *Op {
	Ops = append(Ops, &o)
	return &o
}

func newPureOp(name string, result Kind) *Op {
	return registerOp(Op{Name: name, Pure: true, Result: result})
}
func newStoreOp(name string) *Op { return registerOp(Op{Name: name, Stores: true}) }
func newOp(name string) *Op      { return registerOp(Op{Name: name}) }

// The pure operations. The corresponding method of package vec documents each. Args start with the
// method's receiver.
var (
	AddFloats       = newPureOp("AddFloats", Floats)
	SubFloats       = newPureOp("SubFloats", Floats)
	MulFloats       = newPureOp("MulFloats", Floats)
	DivFloats       = newPureOp("DivFloats", Floats)
	MinFloats       = newPureOp("MinFloats", Floats)
	MaxFloats       = newPureOp("MaxFloats", Floats)
	Sqrt            = newPureOp("Sqrt", Floats)
	Floor           = newPureOp("Floor", Floats)
	RoundToEven     = newPureOp("RoundToEven", Floats)
	ConvertToInts   = newPureOp("ConvertToInts", Ints)
	AsInts          = newPureOp("AsInts", Ints)
	EqualFloats     = newPureOp("EqualFloats", Mask)
	LessFloats      = newPureOp("LessFloats", Mask)
	LessEqualFloats = newPureOp("LessEqualFloats", Mask)
	MergeFloats     = newPureOp("MergeFloats", Floats)
	ReduceMin       = newPureOp("ReduceMin", Floats)

	Add                 = newPureOp("Add", Ints)
	Sub                 = newPureOp("Sub", Ints)
	Mul                 = newPureOp("Mul", Ints)
	And                 = newPureOp("And", Ints)
	Or                  = newPureOp("Or", Ints)
	Xor                 = newPureOp("Xor", Ints)
	AndNot              = newPureOp("AndNot", Ints)
	Min                 = newPureOp("Min", Ints)
	Max                 = newPureOp("Max", Ints)
	MinUnsigned         = newPureOp("MinUnsigned", Ints)
	Abs                 = newPureOp("Abs", Ints)
	AddSaturatedBytes   = newPureOp("AddSaturatedBytes", Ints)
	MulHalves           = newPureOp("MulHalves", Ints)
	Div255Halves        = newPureOp("Div255Halves", Ints)
	ScaleHalves         = newPureOp("ScaleHalves", Ints)
	LerpHalves          = newPureOp("LerpHalves", Ints)
	ShiftHalvesRight    = newPureOp("ShiftHalvesRight", Ints)
	ShiftAllLeft        = newPureOp("ShiftAllLeft", Ints)
	ShiftAllRight       = newPureOp("ShiftAllRight", Ints)
	ShiftAllRightSigned = newPureOp("ShiftAllRightSigned", Ints)
	ShiftLeft           = newPureOp("ShiftLeft", Ints)
	ShiftRight          = newPureOp("ShiftRight", Ints)
	ConvertToFloats     = newPureOp("ConvertToFloats", Floats)
	AsFloats            = newPureOp("AsFloats", Floats)
	FromLittleEndian    = newPureOp("FromLittleEndian", Ints)
	Equal               = newPureOp("Equal", Mask)
	Greater             = newPureOp("Greater", Mask) // Less, with its operands swapped
	Negative            = newPureOp("Negative", Mask)
	Merge               = newPureOp("Merge", Ints)
	Masked              = newPureOp("Masked", Ints)
	ReduceOr            = newPureOp("ReduceOr", Ints)
	First               = newPureOp("First", Scalar)

	AndMasks    = newPureOp("AndMasks", Mask)
	OrMasks     = newPureOp("OrMasks", Mask)
	AndNotMasks = newPureOp("AndNotMasks", Mask)
	NotMask     = newPureOp("NotMask", Mask)
	ToBits      = newPureOp("ToBits", Scalar)
	Count       = newPureOp("Count", Scalar)

	AddScalars       = newPureOp("AddScalars", Scalar)
	SubScalars       = newPureOp("SubScalars", Scalar)
	MulScalars       = newPureOp("MulScalars", Scalar)
	AndScalars       = newPureOp("AndScalars", Scalar)
	OrScalars        = newPureOp("OrScalars", Scalar)
	XorScalars       = newPureOp("XorScalars", Scalar)
	ShiftScalarLeft  = newPureOp("ShiftScalarLeft", Scalar)
	ShiftScalarRight = newPureOp("ShiftScalarRight", Scalar)
	Sign             = newPureOp("Sign", Scalar)
	TrailingZeros    = newPureOp("TrailingZeros", Scalar)
	Broadcast        = newPureOp("Broadcast", Ints)
	FromBits         = newPureOp("FromBits", Mask) // lane i is bit i of a scalar
)

// The operations that define and assign values.
var (
	Constant = newOp("Constant") // Floats or Ints, with the bits Imm in every lane
	Table    = newOp("Table")    // the BlockLanes Words, starting at lane Args[0], which is constant unless there is one lane
	Variable = newOp("Variable") // a Mutable copy of Args[0], which must not be a mask
	Assign   = newOp("Assign")   // sets Args[0] to Args[1]
)

// The operations on the memory at the address At. Only Stream requires alignment.
var (
	LoadScalar = newOp("LoadScalar") // a signed word
	Load       = newOp("Load")       // Floats or Ints
	Splat      = newOp("Splat")      // one word in every lane, as Floats or Ints
	LoadBits   = newOp("LoadBits")   // a mask, starting at bit Args[0] of a word; Args[0] is constant unless there is one lane
	Lookup     = newOp("Lookup")     // one of BlockLanes words, by the low bits of Args[0]
	Permute    = newOp("Permute")    // one of a vector's words, by the low bits of Args[0]
	Expand     = newOp("Expand")     // consecutive words, into the lanes that Args[0] has set
	Fetch      = newOp("Fetch")      // one result for each of the 4 or 8 words of the records that Indices selects
	LoadRows   = newOp("LoadRows")   // the pixels of a 4×4 block, starting at pixel Imm; rows are Args[0] bytes apart
	Prefetch   = newOp("Prefetch")   // a hint, which may be ignored and must not fault

	StoreScalar  = newStoreOp("StoreScalar")  // the low word of Args[0]
	Store        = newStoreOp("Store")        // the vector Args[0]
	StoreMasked  = newStoreOp("StoreMasked")  // the lanes of Args[0] that are set in Args[1]
	Compress     = newStoreOp("Compress")     // the same lanes, stored consecutively
	Stream       = newStoreOp("Stream")       // a non-temporal Store of an aligned vector
	StoreRecords = newStoreOp("StoreRecords") // one record of the four Args per lane, with a stride of Imm words
	StoreRows    = newStoreOp("StoreRows")    // the inverse of LoadRows, for the vector Args[1]
)

// The operations that contain blocks.
var (
	If    = newOp("If")    // runs Body if Cond is true, and Else otherwise
	While = newOp("While") // runs Head, then runs Body and repeats if Cond is true
)

// Interleave runs Body on vectors that are Imm times as wide as the target's. Package interleave
// lowers it.
var Interleave = &Op{Name: "Interleave"}

// LookUpOp returns the entry for o in a back end's table. Generation fails if there is none.
func LookUpOp[T any](table map[*Op]T, o *Op) T {
	entry, ok := table[o]
	if !ok {
		Failf("the back end does not implement the operation %s", o.Name)
	}
	return entry
}
