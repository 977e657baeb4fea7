package threemf

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/model/internal/format"
)

// A project is what a slicer adds to a 3MF file: which volumes are printed, in which colors,
// and on which plates. Its maps are indexed by the IDs of the root part's objects.
type project struct {
	objects map[uint32]objectSettings
	paints  map[uint32]*volumePaint
	palette *palette
	plates  []plate
}

// A filament is numbered from 1. Zero selects the filament of the enclosing volume or object.
type filament uint8

const defaultFilament filament = 1

// maxFilament is the highest number of a filament.
const maxFilament = 255

// objectSettings are a slicer's settings for one object.
type objectSettings struct {
	name     string
	filament filament
	// A volume is a component, or in PrusaSlicer 2 a range of triangles.
	components     []volume
	componentsByID map[uint32]volume
	triangleRanges []volume // sorted
}

// A volume is a part of an object that has its own settings.
type volume struct {
	name                        string
	objectID                    uint32
	firstTriangle, lastTriangle uint32
	filament                    filament
	kind                        volumeKind
}

// A volumeKind is the effect that a volume has on its object.
type volumeKind uint8

const (
	printedVolume  volumeKind = iota
	negativeVolume            // is subtracted
	modifierVolume            // changes settings where it overlaps
	supportVolume             // blocks or enforces supports
)

// A volumePaint is the paint of a volume in PrusaSlicer 3.
type volumePaint struct{ digitsByTriangle map[uint32]string }

// A palette is the colors of the filaments. That of a filament with no color is zero.
type palette struct {
	colors     [maxFilament + 1]color.NRGBA
	isDefined  [maxFilament + 1]bool
	isGradient [maxFilament + 1]bool
}

// A plate is a build plate. It lists its items, or in PrusaSlicer 3 has a position.
type plate struct {
	name     string
	items    []itemRef
	position *mgl64.Vec2
	palette  *palette // nil selects that of the project
}

// An itemRef identifies a build item by its object, and its index among the items of that object.
type itemRef struct{ objectID, instanceIndex uint32 }

var (
	errNegativeVolume = errors.New("negative volumes are omitted, and are not subtracted from their objects")
	errModifierColor  = errors.New("a modifier that changes the filament is omitted, and does not color its object")
	errHeightColors   = errors.New("color changes by height are not supported, and are omitted")
)

// A projectReader reads the settings of all slicers into a project.
type projectReader struct {
	*format.Input
	*project
	archive *archive
}

// readProject reads a slicer's settings, if there are any. Invalid ones are a warning.
func readProject(in *format.Input, a *archive) *project {
	r := &projectReader{in, &project{objects: map[uint32]objectSettings{}, paints: map[uint32]*volumePaint{}}, a}
	for _, part := range []struct {
		name string
		read func(partName string) error
	}{
		{"Slic3r_PE_model.config", r.readModelConfig},
		{"model_settings.config", r.readModelConfig},
		{"Slic3r_PE.config", r.readPrusaConfig},
		{"Prusa_Slicer_full_spectrum.json", r.readPrusaVirtualExtruders},
		{"project_settings.config", r.readBambuSettings},
		{"PrusaSlicer3_project.json", r.readPrusaProject},
		{"Slic3r_facets_annotation.json", r.readPrusaPaint},
		{"custom_gcode_per_layer.xml", r.checkHeightColors},
		{"Prusa_Slicer_custom_gcode_per_print_z.xml", r.checkHeightColors},
	} {
		if name := "/Metadata/" + part.name; a.hasPart(name) {
			if err := part.read(name); err != nil {
				in.Warnings.Add(fmt.Errorf("the slicer's settings: %w", err))
			}
		}
	}
	return r.project
}

func (p *project) hasColors() bool { return p.palette != nil }

// findComponent returns the settings of the component that has an index and refers to an object.
func (s *objectSettings) findComponent(index int, objectID uint32) volume {
	if index < len(s.components) && s.components[index].objectID == objectID {
		return s.components[index]
	}
	return s.componentsByID[objectID]
}

// getWarning returns the warning that omitting v requires, or nil.
func (v *volume) getWarning() error {
	switch {
	case v.kind == negativeVolume:
		return errNegativeVolume
	case v.kind == modifierVolume && v.filament != 0:
		return errModifierColor
	}
	return nil
}

// parseVolumeKind parses the type of a volume as Bambu Studio or PrusaSlicer writes it.
func parseVolumeKind(name string) volumeKind {
	switch name {
	case "", "normal_part", "ModelPart":
		return printedVolume
	case "negative_part", "NegativeVolume":
		return negativeVolume
	case "modifier_part", "ParameterModifier":
		return modifierVolume
	}
	return supportVolume
}

// parseFilament returns zero if text is not the number of a filament.
func parseFilament(text string) filament {
	number, err := strconv.ParseUint(text, 10, 8)
	if err != nil {
		return 0
	}
	return filament(number)
}

// newPalette returns the palette with, for each filament, the color in the first of the lists
// that has one. It returns nil if all lists are empty.
func newPalette(colorLists ...[]string) (p *palette) {
	for _, colors := range colorLists {
		for i, text := range colors[:min(len(colors), maxFilament)] {
			if p == nil {
				p = &palette{}
			}
			p.isDefined[i+1] = true
			if c, ok := parseHexColor(strings.Trim(text, "\" \r\n")); ok {
				p.colors[i+1] = cmp.Or(p.colors[i+1], makeOpaque(c)) // Clear filament prints cloudy, and must stay visible.
			}
		}
	}
	return p
}

// getColor returns the color of a filament. As in a slicer, one that is not defined is
// replaced by the first. p may be nil.
func (p *palette) getColor(f filament) (c color.NRGBA, isGradient bool) {
	if p == nil {
		return c, false
	}
	if !p.isDefined[f] {
		f = defaultFilament
	}
	return p.colors[f], p.isGradient[f]
}
