package stl

import (
	"bytes"
	"image/color"
	"slices"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/meshbuild"
)

// A facetAttribute is the last two bytes of a facet: a flag and three 5-bit channels.
type facetAttribute uint16

func (a facetAttribute) hasFlag() bool { return a>>15 != 0 }

// extractChannel returns a channel, counted from the lowest bits, expanded to 8 bits.
func (a facetAttribute) extractChannel(index int) uint8 {
	value := uint8(a>>(5*index)) & 31
	return value<<3 | value>>2
}

// A colorScheme is the meaning of a file's facet attributes. In Materialise Magics, red is
// in the lowest bits and the flag selects the object's color. In VisCAM and SolidView, blue
// is in the lowest bits and the flag means that the facet has a color.
type colorScheme struct {
	isMagics    bool
	objectColor color.RGBA
}

// detectColorScheme inspects the header's comment, in which Magics stores the object's color.
func detectColorScheme(comment []byte) colorScheme {
	_, channels, found := bytes.Cut(comment, []byte("COLOR="))
	if !found || len(channels) < 3 {
		return colorScheme{}
	}
	return colorScheme{isMagics: true, objectColor: color.RGBA{channels[0], channels[1], channels[2], 0xff}}
}

// decodeColor returns the color of a facet, or zero if it has none.
func (s colorScheme) decodeColor(a facetAttribute) color.RGBA {
	switch {
	case s.isMagics && a.hasFlag():
		return s.objectColor
	case s.isMagics:
		return color.RGBA{a.extractChannel(0), a.extractChannel(1), a.extractChannel(2), 0xff}
	case a.hasFlag():
		return color.RGBA{a.extractChannel(2), a.extractChannel(1), a.extractChannel(0), 0xff}
	}
	return color.RGBA{}
}

// fillUncolored colors the vertices of the facets that have no color. It reports false, and
// changes nothing, if the file has no colors at all.
func (s colorScheme) fillUncolored(vertices []raster.Vertex, hasColoredFacet bool) bool {
	var fillColor color.RGBA
	switch {
	case s.isMagics && hasColoredFacet:
		fillColor = s.decodeColor(0)
	case s.isMagics: // A program that writes only the comment does not mean black.
		fillColor = s.objectColor
	case hasColoredFacet && !slices.ContainsFunc(vertices, func(v raster.Vertex) bool { return v.Color.R|v.Color.G|v.Color.B != 0 }):
		return false // Autodesk's programs set only the flag, and do not mean black.
	case hasColoredFacet:
		fillColor = meshbuild.NoColor.Premultiply(1, 1)
	default:
		return false
	}
	for i := range vertices {
		if vertices[i].Color.A == 0 {
			vertices[i].Color = fillColor
		}
	}
	return true
}
