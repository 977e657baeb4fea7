package threemf

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"image/color"
	"iter"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshbuild"
	"github.com/raster/raster/model/internal/resolve"
	"github.com/raster/raster/model/internal/scan"
	"github.com/raster/raster/model/internal/scan/xmlread"
)

// The namespaces that the reader recognizes. Elements and attributes of all others are ignored.
// The core namespace is accepted inside the elements of an extension too, because some files,
// including samples of the 3MF Consortium, omit the prefix there.
const (
	coreNamespace xmlread.Namespaces = 1 << iota
	materialNamespace
	productionNamespace
	beamLatticeNamespace
	sliceNamespace
	triangleSetNamespace
	prusaNamespace
	curaNamespace
	// unsupportedNamespace is the extensions that define shapes which are not drawn.
	unsupportedNamespace
)

// legacyNamespaceURI is the namespace of version 0.93.
const legacyNamespaceURI = "http://schemas.microsoft.com/3dmanufacturing/2013/01"

// namespacePatterns has a substring of each namespace's URI that does not depend on its version.
var namespacePatterns = []struct {
	substring string
	namespace xmlread.Namespaces
}{
	{"3dmanufacturing/core/", coreNamespace},
	{legacyNamespaceURI, coreNamespace},
	{"3dmanufacturing/material/", materialNamespace},
	{"3dmanufacturing/production/", productionNamespace},
	{"3dmanufacturing/beamlattice/", beamLatticeNamespace},
	{"3dmanufacturing/slice/", sliceNamespace},
	{"3dmanufacturing/trianglesets/", triangleSetNamespace},
	{"3dmanufacturing/booleanoperations/", unsupportedNamespace},
	{"3dmanufacturing/displacement/", unsupportedNamespace},
	{"3dmanufacturing/volumetric/", unsupportedNamespace},
	{"schemas.slic3r.org/", prusaNamespace},
	{"ultimaker.com/xml/cura/", curaNamespace},
}

// classifyNamespace returns the namespace that has a URI, or zero if it is not recognized.
func classifyNamespace(uri string) xmlread.Namespaces {
	for _, pattern := range namespacePatterns {
		if strings.Contains(uri, pattern.substring) {
			return pattern.namespace
		}
	}
	return 0
}

// noIndex is the value of an index or an ID that an element does not have.
const noIndex = meshbuild.NoIndex

// An xmlReader parses the values of 3MF attributes. An invalid value stops the Reader.
type xmlReader struct {
	*xmlread.Reader
	budget *budget.Budget
}

// iterateChildren yields once for each child element that has a local name in one of namespaces.
func (r xmlReader) iterateChildren(namespaces xmlread.Namespaces, localName string) func(yield func() bool) {
	return func(yield func() bool) {
		for name := range r.Children(namespaces) {
			if string(name) == localName && !yield() {
				return
			}
		}
	}
}

// iterateWords yields the index and the text of each word in the value of an attribute.
func (r xmlReader) iterateWords(attribute string) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		index := 0
		for word := range bytes.FieldsSeq([]byte(r.Value(attribute))) {
			r.budget.CheckContextAt(index + 1)
			if r.Err() != nil || !yield(index, word) {
				return
			}
			index++
		}
	}
}

// parseNumber parses the value of an attribute, or a word of it.
func (r xmlReader) parseNumber(attribute, text []byte) float64 {
	if value, length := scan.ParseDecimalPrefix(text); length == len(text) && length > 0 {
		return value
	}
	value, ok := scan.ParseFloat(bytes.TrimSpace(text))
	if !ok {
		r.Fail(fmt.Errorf("attribute %s: %.40q is not a number", string(attribute), text))
	}
	return value
}

// parseIndex parses an index or an ID in the value of an attribute.
func (r xmlReader) parseIndex(attribute, text []byte) uint32 {
	value, length := scan.ParseDigits(text, 0, 0)
	if length < len(text) {
		text = bytes.TrimPrefix(bytes.TrimSpace(text), []byte("+"))
		value, length = scan.ParseDigits(text, 0, 0)
	}
	if length == 0 || length < len(text) || length > 19 || value >= noIndex {
		r.Fail(fmt.Errorf("attribute %s: %.40q is not an index", string(attribute), text))
		return 0
	}
	return uint32(value)
}

// parseOptionalIndex is like parseIndex, but returns noIndex for an empty text, and for -1,
// which some programs write instead.
func (r xmlReader) parseOptionalIndex(attribute, text []byte) uint32 {
	if len(text) == 0 || string(text) == "-1" {
		return noIndex
	}
	return r.parseIndex(attribute, text)
}

// getNumber returns the number in an attribute, or fallback if the element has none.
func (r xmlReader) getNumber(attribute string, fallback float64) float64 {
	if text := r.Value(attribute); text != "" {
		return r.parseNumber([]byte(attribute), []byte(text))
	}
	return fallback
}

// getOptionalIndex returns the index or ID in an attribute, or noIndex.
func (r xmlReader) getOptionalIndex(attribute string) uint32 {
	return r.parseOptionalIndex([]byte(attribute), []byte(r.Value(attribute)))
}

// getIndex returns the index or ID in a required attribute.
func (r xmlReader) getIndex(attribute string) uint32 {
	index := r.getOptionalIndex(attribute)
	if index == noIndex {
		r.Fail(fmt.Errorf("the attribute %q is missing", attribute))
	}
	return index
}

// getExtensionValue returns the value of an attribute of an extension, which may lack its prefix.
func (r xmlReader) getExtensionValue(namespace xmlread.Namespaces, attribute string) string {
	if value := r.ReadPrefixedValue(namespace, attribute); value != nil {
		return string(value)
	}
	return r.Value(attribute)
}

// getPartName returns the name of a part in the attribute "path", or "".
func (r xmlReader) getPartName(namespace xmlread.Namespaces) string {
	name := r.getExtensionValue(namespace, "path")
	if err := resolve.CheckNameLength(name); err != nil {
		r.Fail(fmt.Errorf("attribute path: %w", err))
	}
	return name
}

// getTransform returns the affine transform in the attribute "transform".
func (r xmlReader) getTransform() mgl64.Mat4 {
	const expectedCount = 12
	transform, count := mgl64.Ident4(), 0
	for i, word := range r.iterateWords("transform") {
		if i < expectedCount {
			transform[i/3*4+i%3] = r.parseNumber([]byte("transform"), word)
		}
		count++
	}
	if count != 0 && count != expectedCount {
		r.Fail(fmt.Errorf("attribute transform has %d numbers, expected %d", count, expectedCount))
	}
	return transform
}

// parseHexColor parses #RRGGBB or #RRGGBBAA.
func parseHexColor(text string) (c color.NRGBA, ok bool) {
	channels, err := hex.DecodeString(strings.TrimPrefix(strings.TrimSpace(text), "#"))
	if err != nil || len(channels) != 3 && len(channels) != 4 {
		return c, false
	}
	channels = append(channels, 0xff)
	return color.NRGBA{channels[0], channels[1], channels[2], channels[3]}, true
}
