package pbr

import "github.com/raster/raster/internal/enum"

// String returns the name of the constant, such as "Clip".
func (t ToneMap) String() string {
	return enum.Format(t, []string{Neutral: "Neutral", Clip: "Clip"})
}

// String returns the name of the constant, such as "AlphaOpaque".
func (a AlphaMode) String() string {
	return enum.Format(a, []string{AlphaBlend: "AlphaBlend", AlphaOpaque: "AlphaOpaque", AlphaMask: "AlphaMask", AlphaCoverage: "AlphaCoverage"})
}
