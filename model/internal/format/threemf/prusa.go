package threemf

import (
	"cmp"
	"encoding/json/jsontext"
	"image/color"
	"io"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/model/internal/budget"
)

// prusaElementBytes is an upper bound of the size of the JSON types in this file.
const prusaElementBytes = 160

// colorSettings are the print settings that give colors. An extruder's color takes
// precedence over that of its filament.
type colorSettings struct {
	ExtruderColors []string `json:"extruder_colour"`
	FilamentColors []string `json:"filament_colour"`
}

// A virtualExtruder prints a mixture of the filaments of physical extruders.
type virtualExtruder struct {
	ID         int    `json:"id"`
	Kind       string `json:"kind"`
	Color      string `json:"color"`
	Components []struct {
		Extruder int     `json:"extruder"`
		Ratio    float64 `json:"ratio"`
	} `json:"components"`
}

// extruderSettings are the settings of an object or a volume in PrusaSlicer 3.
type extruderSettings struct {
	Extruder jsontext.Value `json:"extruder"`
}

func (s extruderSettings) getFilament() filament {
	return parseFilament(strings.Trim(string(s.Extruder), `"`))
}

// A prusaObject is an object in the project of PrusaSlicer 3.
type prusaObject struct {
	ID       uint32           `json:"id"`
	Settings extruderSettings `json:"object_settings"`
	Volumes  []struct {
		ID       uint32           `json:"id"`
		Type     string           `json:"type"`
		Settings extruderSettings `json:"volume_settings"`
	} `json:"volumes"`
}

// A prusaContainer is a configuration of PrusaSlicer 3, and the beds that use it.
type prusaContainer struct {
	Beds []struct {
		X           float64 `json:"position_x"`
		Y           float64 `json:"position_y"`
		CustomGCode struct {
			Entries []struct {
				GCode struct {
					Type jsontext.Value `json:"type"`
				} `json:"gcode"`
			} `json:"gcodes"`
		} `json:"custom_gcode"`
	} `json:"beds"`
	Configuration struct {
		Project   colorSettings  `json:"project_settings"`
		Filaments jsontext.Value `json:"filament_settings"`
	} `json:"configuration"`
	VirtualExtruders []virtualExtruder `json:"virtual_extruders"`
}

// readPrusaConfig reads the colors of PrusaSlicer 2, from lines such as
// "; filament_colour = #FF8000;#0000FF".
func (r *projectReader) readPrusaConfig(partName string) error {
	return r.archive.readPart(partName, func(text io.Reader, allocator *budget.Allocator) error {
		const maxConfigBytes = 4 << 20
		data, err := allocator.ReadAppend(text, nil, maxConfigBytes, 0)
		if err != nil {
			return err
		}
		allocator.Reserve(int64(len(data)))
		var extruderColors, filamentColors string
		for line := range strings.Lines(string(data)) {
			key, value, _ := strings.Cut(line, "=")
			switch strings.Trim(key, "; ") {
			case "extruder_colour":
				extruderColors = value
			case "filament_colour":
				filamentColors = value
			}
		}
		if extruderColors != "" || filamentColors != "" {
			r.palette = newPalette(strings.SplitN(extruderColors, ";", maxFilament+1), strings.SplitN(filamentColors, ";", maxFilament+1))
		}
		return nil
	})
}

// readPrusaVirtualExtruders reads the mixed colors of PrusaSlicer 2.
func (r *projectReader) readPrusaVirtualExtruders(partName string) error {
	type extruders struct {
		Physical []virtualExtruder `json:"physical_extruders"`
		Virtual  []virtualExtruder `json:"virtual_extruders"`
	}
	return r.archive.readJSON(partName, prusaElementBytes, func(document *extruders) {
		if r.palette == nil {
			r.palette = addExtruders(r.Budget, nil, document.Physical)
		}
		r.palette = addExtruders(r.Budget, r.palette, document.Virtual)
	})
}

// addExtruders returns p, which may be nil, with the colors of extruders. One that has no
// color of its own has the mean of its components.
func addExtruders(loadBudget *budget.Budget, p *palette, extruders []virtualExtruder) *palette {
	for i, e := range extruders {
		loadBudget.CheckContextAt(i)
		if e.ID < 1 || e.ID > maxFilament {
			continue
		}
		if p == nil {
			p = &palette{}
		}
		c, ok := parseHexColor(e.Color)
		if !ok {
			var colors []color.NRGBA
			var weights []float64
			for _, component := range e.Components[:min(len(e.Components), maxFilament)] {
				componentColor, _ := p.getColor(filament(min(max(component.Extruder, 0), maxFilament)))
				colors, weights = append(colors, cmp.Or(componentColor, fallbackColor)), append(weights, component.Ratio)
			}
			c = mixColors(colors, weights)
		}
		p.colors[e.ID], p.isDefined[e.ID], p.isGradient[e.ID] = makeOpaque(c), true, e.Kind == "gradient"
	}
	return p
}

// readPrusaProject reads the project of PrusaSlicer 3. Programs that write for several
// slicers add a minimal one, so it does not replace settings that have been read.
func (r *projectReader) readPrusaProject(partName string) error {
	type prusaProject struct {
		Objects    []prusaObject    `json:"objects"`
		Containers []prusaContainer `json:"config_containers"`
	}
	return r.archive.readJSON(partName, prusaElementBytes, func(document *prusaProject) {
		for _, o := range document.Objects {
			r.Scratch.Reserve(recordBytes)
			s := r.objects[o.ID]
			s.filament = cmp.Or(s.filament, o.Settings.getFilament())
			if len(s.components) == 0 {
				for _, v := range o.Volumes {
					s.addComponent(r.Scratch, volume{objectID: v.ID, kind: parseVolumeKind(v.Type), filament: v.Settings.getFilament()})
				}
			}
			r.objects[o.ID] = s
		}
		hasPlates := len(r.plates) > 0
		for i := range document.Containers {
			r.addPrusaContainer(&document.Containers[i], !hasPlates)
		}
	})
}

// addPrusaContainer adds the colors of a container, and optionally its beds as plates.
func (r *projectReader) addPrusaContainer(c *prusaContainer, addsPlates bool) {
	r.Scratch.Reserve(budget.SizeOf[palette](1))
	colors := newPalette(c.Configuration.Project.ExtruderColors, r.decodeFilamentColors(c.Configuration.Filaments))
	colors = addExtruders(r.Budget, cmp.Or(colors, r.palette), c.VirtualExtruders)
	r.palette = cmp.Or(r.palette, colors)
	for _, bed := range c.Beds {
		r.Scratch.Reserve(budget.SizeOf[mgl64.Vec2](1))
		if addsPlates {
			r.plates = r.Scratch.Append(r.plates, plate{position: &mgl64.Vec2{bed.X, bed.Y}, palette: colors})
		}
		for _, entry := range bed.CustomGCode.Entries {
			if isColorChange(string(entry.GCode.Type)) {
				r.Warnings.AddOnce(errHeightColors.Error(), errHeightColors)
			}
		}
	}
}

// decodeFilamentColors returns the colors in the filament settings of PrusaSlicer 3, which
// are an array of colors, or one color if there is one filament.
func (r *projectReader) decodeFilamentColors(settings jsontext.Value) []string {
	var multiple colorSettings
	if r.archive.decodeJSON(settings, &multiple) == nil {
		return multiple.FilamentColors
	}
	var single struct {
		Color string `json:"filament_colour"`
	}
	if r.archive.decodeJSON(settings, &single) == nil {
		return []string{single.Color}
	}
	return nil
}

// readPrusaPaint reads the paint of the volumes in PrusaSlicer 3.
func (r *projectReader) readPrusaPaint(partName string) error {
	type annotation struct {
		ID     uint32 `json:"id"`
		Facets []struct {
			Triangle uint32 `json:"triangle"`
			Digits   string `json:"dividing"`
		} `json:"mmSegmentationFacets"`
	}
	return r.archive.readJSON(partName, budget.SizeOf[annotation](1), func(annotations *[]annotation) {
		for _, a := range *annotations {
			if len(a.Facets) == 0 {
				continue
			}
			r.Scratch.Reserve(recordBytes)
			r.paints[a.ID] = &volumePaint{map[uint32]string{}}
			for _, facet := range a.Facets {
				const mapEntryBytes = 64
				r.Scratch.Reserve(mapEntryBytes + int64(len(facet.Digits)))
				r.paints[a.ID].digitsByTriangle[facet.Triangle] = facet.Digits
			}
		}
	})
}
