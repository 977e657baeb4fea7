package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// A vec3 is a point or a direction in each lane.
type vec3 [3]Floats

func asVec3(fields []Ints) vec3 {
	return newVec3(func(k int) Floats { return fields[k].AsFloats() })
}

func newVec3(f func(k int) Floats) vec3 { return vec3{f(0), f(1), f(2)} }

func (a vec3) add(b vec3) vec3     { return newVec3(func(k int) Floats { return a[k].Add(b[k]) }) }
func (a vec3) sub(b vec3) vec3     { return newVec3(func(k int) Floats { return a[k].Sub(b[k]) }) }
func (a vec3) scale(s Floats) vec3 { return newVec3(func(k int) Floats { return a[k].Mul(s) }) }
func (a vec3) newVariable() vec3   { return newVec3(func(k int) Floats { return a[k].Var() }) }

func (a vec3) set(b vec3) {
	for k := range a {
		a[k].Set(b[k])
	}
}

func (a vec3) merge(b vec3, m Mask) vec3 {
	return newVec3(func(k int) Floats { return a[k].Merge(b[k], m) })
}

// loadUniformVec3 broadcasts three floats to every lane.
func loadUniformVec3(v []float32) vec3 {
	return newVec3(func(k int) Floats { return AddrOf(&v[k]).Float() })
}

func computeDot(a, b vec3) Floats { return a[0].Mul(b[0]).Add(a[1].Mul(b[1])).Add(a[2].Mul(b[2])) }

func computeCross(a, b vec3) vec3 {
	return newVec3(func(k int) Floats { return a[(k+1)%3].Mul(b[(k+2)%3]).Sub(a[(k+2)%3].Mul(b[(k+1)%3])) })
}

// computeLength returns a length that is never zero, and so is safe as a divisor.
func (a vec3) computeLength() Floats {
	return computeDot(a, a).Max(Float(layout.MinSquaredLength)).Sqrt()
}
