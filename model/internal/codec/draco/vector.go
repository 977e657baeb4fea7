package draco

// A vector3 is an integer vector. Its operations wrap around on overflow.
type vector3 struct{ x, y, z int64 }

func (v vector3) add(w vector3) vector3 { return vector3{v.x + w.x, v.y + w.y, v.z + w.z} }

func (v vector3) sub(w vector3) vector3 { return vector3{v.x - w.x, v.y - w.y, v.z - w.z} }

func (v vector3) mul(k int64) vector3 { return vector3{v.x * k, v.y * k, v.z * k} }

func (v vector3) div(k int64) vector3 { return vector3{v.x / k, v.y / k, v.z / k} }

func (v vector3) dot(w vector3) int64 { return v.x*w.x + v.y*w.y + v.z*w.z }

func (v vector3) cross(w vector3) vector3 {
	return vector3{v.y*w.z - v.z*w.y, v.z*w.x - v.x*w.z, v.x*w.y - v.y*w.x}
}

func abs[T int32 | int64](x T) T { return max(x, -x) }
