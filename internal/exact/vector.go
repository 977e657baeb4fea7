package exact

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// A Vector is a float64 vector for inner loops. The compiler keeps a struct in registers
// but not an array, so it is several times as fast as an mgl64.Vec3.
type Vector struct{ X, Y, Z float64 }

// NewVector converts p to a Vector.
func NewVector(p *mgl32.Vec3) Vector { return Vector{float64(p[0]), float64(p[1]), float64(p[2])} }

// Add returns a + b.
func (a Vector) Add(b Vector) Vector { return Vector{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub returns a - b.
func (a Vector) Sub(b Vector) Vector { return Vector{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Dot returns the dot product of a and b.
func (a Vector) Dot(b Vector) float64 { return float64(a.X*b.X) + float64(a.Y*b.Y) + float64(a.Z*b.Z) }

// Cross returns the cross product of a and b.
func (a Vector) Cross(b Vector) Vector {
	return Vector{float64(a.Y*b.Z) - float64(a.Z*b.Y), float64(a.Z*b.X) - float64(a.X*b.Z), float64(a.X*b.Y) - float64(a.Y*b.X)}
}

// Cosine returns the cosine of the angle between a and b, or NaN if either has no direction.
func (a Vector) Cosine(b Vector) float64 {
	return a.Dot(b) / (math.Sqrt(a.Dot(a)) * math.Sqrt(b.Dot(b)))
}

// HasDirection reports whether a is finite and not zero.
func (a Vector) HasDirection() bool {
	lengthSquared := a.Dot(a)
	return lengthSquared > 0 && lengthSquared <= math.MaxFloat64
}
