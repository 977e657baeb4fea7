package model

import "github.com/raster/raster/internal/enum"

// String returns the name of the constant, such as "PointLight".
func (l LightType) String() string {
	return enum.Format(l, []string{DirectionalLight: "DirectionalLight", PointLight: "PointLight", SpotLight: "SpotLight"})
}

// String returns the name of the constant, such as "ColorMaps".
func (m Maps) String() string {
	return enum.Format(m, []string{AllMaps: "AllMaps", ColorMaps: "ColorMaps", NoMaps: "NoMaps"})
}
