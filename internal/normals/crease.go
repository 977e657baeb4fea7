package normals

import "math"

// DefaultCrease is the angle between two faces, in radians, above which their common
// edge stays sharp when a loader or a preview generates normals. It is just under 45°,
// so that a 45° chamfer keeps its edges.
const DefaultCrease = 44 * math.Pi / 180
