package shading

import (
	"github.com/raster/raster/internal/layout"
)

// NewPacking returns the packing that discards a fragment whose alpha rounds to 0, and
// classifies one whose alpha rounds to 1 as opaque, in 8-bit or 16-bit channels.
func NewPacking(is16Bit bool) layout.Packing {
	if is16Bit {
		return layout.Packing{MinAlpha: 0.5 / 65535, OpaqueAlpha: 65534.5 / 65535, Is16Bit: layout.MakeFlag(true)}
	}
	return layout.Packing{MinAlpha: 0.5 / 255, OpaqueAlpha: 254.5 / 255}
}
