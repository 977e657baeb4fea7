package expr

import "github.com/raster/raster/internal/layout"

// An Op is the operation of a node.
type Op uint8

// These are leaves, except for Component.
const (
	Constant     Op = iota
	Parameter       // the element Index of Arguments.Constants
	Variable        // Source.Variable, read at each draw
	SettingValue    // the Setting with the value Index
	TextureSize     // the size of Source.Texture along the axis Index
	Invalid         // Source.Err
	InputRow        // the Input with the value Index
	Interpolated    // component Index of Source.Attribute; Compile expands it to a Corners fetch
	Component       // component Index of its operand, which is a fetch
)

// These are arithmetic. The kernel of each is named Step plus its name, and documents its
// operands.
const (
	Copy Op = iota + Component + 1
	Abs
	Floor
	Sqrt
	Exp2
	Log2
	Sin
	Cos
	ToSRGB
	ToLinear
	Add
	Sub
	Mul
	Div
	Min
	Max
	Less
	LessEqual
	Equal
	Pow
	Atan2
	Select
	Mix

	// Compile creates the remaining ones by fusion, which preserves the result bit for
	// bit.
	DivSqrt
	Clamp
	MulAdd
	MulSub
	SubMul
	Mul3
	MaxDiv
	DivSqrtMax
	Squares
	SelectLess
	MixMul
	Det
	Dot2
	Dot2Add
	MulAddTwice
	Dot3
	Dot3Scaled
	Dot3Normalized
	SquaredDistance
	Distance
	Irradiance
)

// These are the fetches, which have four components, and Discard, which has no result.
const (
	Sample    Op = iota + Irradiance + 1 // Source.Texture at u and v, followed by the derivatives of u and of v
	Call                                 // the color of Source.Callee
	Corners                              // the differences of Source.Attribute at corners 1 and 2 from corner 0, weighted by the operands
	LookUp                               // Source.Table at u, v and a level
	Occlusion                            // the ambient light's visibility in Source.Occlusion, for pixel coordinates and a depth
	Shadow                               // the light's visibility in Source.Shadows, for a position and a normal
	Discard                              // discards the fragments for which its operand is true
)

func (op Op) isArithmetic() bool { return op >= Copy && op < Sample }
func (op Op) isFetch() bool      { return op >= Sample && op <= Shadow }

// An Input is a per-fragment input row. A vector's components are consecutive. An
// attribute's derivatives are four rows along x, and then four along y.
type Input int

// The inputs.
const (
	Color        Input = 0
	Weight             = Color + 4
	UV                 = Weight + 3
	UVDerivative       = UV + 2 // of u along x and y, and then of v
	Normal             = UVDerivative + 4
	Position           = Normal + 3

	Pixel    = Position + 3 // in the target's coordinates
	Screen   = Pixel + 2    // the same, relative to the origin that the view's settings use
	Depth    = Screen + 2
	Triangle = Depth + 1
	Front    = Triangle + 1

	WeightDerivative   = Front + 1 // of weights 1 and 2
	ColorDerivative    = WeightDerivative + 8
	NormalDerivative   = ColorDerivative + 8
	PositionDerivative = NormalDerivative + 8
	InputCount         = PositionDerivative + 8 // the number of inputs
)

// An InputSet has a bit for each Input.
type InputSet uint64

// Has reports whether s contains any of the n inputs that start at first.
func (s InputSet) Has(first Input, n int) bool { return s>>first&(1<<n-1) != 0 }

// findAttributes returns the vertex attributes that the inputs in s are computed from.
func (s InputSet) findAttributes() (a layout.Attributes) {
	for _, source := range [...]struct {
		attribute              layout.Attributes
		first, firstDerivative Input
		rows, derivativeRows   int
	}{
		{layout.VertexColor, Color, ColorDerivative, 4, 8},
		{layout.Weights, Weight, WeightDerivative, 3, 8},
		{layout.UV, UV, UVDerivative, 2, 4},
		{layout.Normal, Normal, NormalDerivative, 3, 8},
		{layout.Position, Position, PositionDerivative, 3, 8},
	} {
		if s.Has(source.first, source.rows) || s.Has(source.firstDerivative, source.derivativeRows) {
			a |= source.attribute
		}
	}
	return a
}

// A Setting is a scalar that is constant over a view or over an object.
type Setting int

// The settings. Matrices are column-major.
const (
	Eye           Setting = 0
	EyeDirections         = Eye + 3           // the matrix from (Screen.x, Screen.y, 1) to the direction to the eye
	ToScreen              = EyeDirections + 9 // the matrix from world space to Screen and Depth
	Handedness            = ToScreen + 16     // -1 if the view is mirrored, and otherwise 1

	// The remaining settings are per object.
	Model        = Handedness + 1
	Object       = Model + 16
	Width        = Object + 1
	SettingCount = Width + 1 // the number of settings
)

// Node returns the node of component k of the input.
func (i Input) Node(k int) *Node { return inputNodes[int(i)+k] }

var inputNodes = func() (all [InputCount]*Node) {
	for i := range all {
		all[i] = initNode(&Node{Op: InputRow, Index: i})
	}
	return all
}()

// Node returns a node for component k of the setting.
func (s Setting) Node(k int) *Node { return initNode(&Node{Op: SettingValue, Index: int(s) + k}) }
