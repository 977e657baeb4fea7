package ply

import (
	"slices"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/meshbuild"
	"github.com/raster/raster/model/internal/scan"
)

// A role is the meaning of a PLY property.
type role uint8

const (
	roleUnused role = iota
	roleX
	roleY
	roleZ
	roleNX
	roleNY
	roleNZ
	roleU
	roleV
	roleRed
	roleGreen
	roleBlue
	roleAlpha
	roleSplatRed // This and the next three are the color of a Gaussian splat.
	roleSplatGreen
	roleSplatBlue
	roleSplatOpacity
	roleVertex1
	roleVertex2
	roleTexture
	roleIndices
	roleUVs
	roleCount
)

func (r role) isList() bool { return r == roleIndices || r == roleUVs }

var rolesByName = map[string]role{
	"x": roleX, "y": roleY, "z": roleZ,
	"nx": roleNX, "ny": roleNY, "nz": roleNZ,
	"normal_x": roleNX, "normal_y": roleNY, "normal_z": roleNZ,
	"s": roleU, "u": roleU, "texture_s": roleU, "texture_u": roleU,
	"t": roleV, "v": roleV, "texture_t": roleV, "texture_v": roleV,
	"red": roleRed, "green": roleGreen, "blue": roleBlue, "alpha": roleAlpha,
	"r": roleRed, "g": roleGreen, "b": roleBlue,
	"diffuse_red": roleRed, "diffuse_green": roleGreen, "diffuse_blue": roleBlue,
	"f_dc_0": roleSplatRed, "f_dc_1": roleSplatGreen, "f_dc_2": roleSplatBlue, "opacity": roleSplatOpacity,
	"vertex1": roleVertex1, "vertex2": roleVertex2, "texnumber": roleTexture,
	"vertex_indices": roleIndices, "vertex_index": roleIndices, "texcoord": roleUVs,
}

// A columnMap gives the roles of an element's properties.
type columnMap struct {
	roles      []role                // by property
	types      [roleCount]scalarType // zero for a role that no property has
	attributes asset.Attributes      // those for which all roles are present
	isSplat    bool                  // the color is a Gaussian splat's
}

func mapColumns(e element) (c columnMap) {
	c.roles = make([]role, len(e.properties))
	for i, property := range e.properties {
		if r := rolesByName[property.name]; r.isList() == property.isList() {
			c.roles[i], c.types[r] = r, property.valueType
		}
	}
	if c.hasRoles(roleNX, roleNY, roleNZ) {
		c.attributes |= asset.HasNormal
	}
	if c.hasRoles(roleU, roleV) {
		c.attributes |= asset.HasUV
	}
	hasRGB := c.hasRoles(roleRed, roleGreen, roleBlue)
	c.isSplat = !hasRGB && c.hasRoles(roleSplatRed, roleSplatGreen, roleSplatBlue)
	if hasRGB || c.isSplat {
		c.attributes |= asset.HasColor
	}
	return c
}

// hasRoles reports whether there is a property for each of the roles.
func (c *columnMap) hasRoles(roles ...role) bool {
	return !slices.ContainsFunc(roles, func(r role) bool { return c.types[r].size == 0 })
}

// findUnsupportedProperty returns the name of the first property that affects appearance and
// is not drawn, or "". Measurements, such as confidence, do not count.
func (c *columnMap) findUnsupportedProperty(properties []propertyInfo) string {
	for i, property := range properties {
		switch c.roles[i] {
		case roleRed, roleGreen, roleBlue, roleAlpha, roleSplatRed, roleSplatGreen, roleSplatBlue:
			if c.attributes&asset.HasColor == 0 {
				return property.name
			}
		case roleSplatOpacity:
			if !c.isSplat {
				return property.name
			}
		case roleUnused:
			name := []byte(property.name)
			if scan.ContainsAny(name, "color", "colour", "rgb", "red_", "_red", "texcoord", "texture", "material") ||
				c.isSplat && property.name == "scale_0" {
				return property.name
			}
		}
	}
	return ""
}

// colorFormat returns the format of readColor's result.
func (c *columnMap) colorFormat() meshbuild.ColorFormat {
	if c.isSplat {
		return meshbuild.ColorFormat{}
	}
	return meshbuild.ColorFormat{RGB: c.types[roleRed].channelType(), Alpha: c.types[roleAlpha].channelType()}
}

// channelType returns the type of a color channel that is stored as t.
func (t scalarType) channelType() meshbuild.ChannelType {
	switch {
	case t.isFloat:
		return meshbuild.FloatChannel
	case t.size == 1:
		return meshbuild.Uint8Channel
	}
	return meshbuild.Uint16Channel
}

// readColor returns the color in a row.
func (c *columnMap) readColor(row *[roleCount]float64) meshbuild.Color {
	if c.isSplat {
		return c.readSplatColor(row)
	}
	color := meshbuild.Color{float32(row[roleRed]), float32(row[roleGreen]), float32(row[roleBlue]), meshbuild.Unset}
	if c.types[roleAlpha].size > 0 {
		color[3] = float32(row[roleAlpha])
	}
	return color
}

// readSplatColor returns the color of a Gaussian splat, averaged over all directions.
func (c *columnMap) readSplatColor(row *[roleCount]float64) meshbuild.Color {
	const harmonic = 0.28209479177387814 // the spherical harmonic of degree 0
	color := meshbuild.NoColor
	for i, r := range [...]role{roleSplatRed, roleSplatGreen, roleSplatBlue} {
		color[i] = float32(min(max(0.5+float64(harmonic*row[r]), 0), 1))
	}
	if c.types[roleSplatOpacity].size > 0 {
		color[3] = float32(computeSplatOpacity(row[roleSplatOpacity]))
	}
	return color
}

// computeSplatOpacity approximates 1/(1+e^-x). It saturates within 2% of 0 and 1, so that a
// solid splat is opaque. math.Exp would differ between machines.
func computeSplatOpacity(x float64) float64 {
	const saturated = 4
	switch {
	case x >= saturated:
		return 1
	case x <= -saturated:
		return 0
	}
	e := 1 - float64(x/1024) // to the power 1024, this is close to e^-x
	for range 10 {
		e = float64(e * e)
	}
	return 1 / (1 + e)
}
