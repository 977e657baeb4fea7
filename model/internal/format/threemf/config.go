package threemf

import (
	"cmp"
	"slices"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/scan/xmlread"
)

// readModelConfig reads the XML in which Bambu Studio, OrcaSlicer and PrusaSlicer 2 store the
// settings of objects and plates.
func (r *projectReader) readModelConfig(partName string) error {
	return r.archive.readXML(partName, func(xml xmlReader) {
		for name := range xml.Children(xmlread.AnyNamespace) {
			switch string(name) {
			case "object":
				id := xml.getIndex("id")
				r.objects[id] = r.readObjectSettings(xml)
			case "plate":
				r.plates = r.Scratch.Append(r.plates, r.readPlate(xml))
			}
		}
	})
}

// getRetainedValue returns the value of a metadata element, and reserves its memory.
func (r *projectReader) getRetainedValue(xml xmlReader) string {
	value := xml.Value("value")
	r.Retained.Reserve(int64(len(value)))
	return value
}

func (r *projectReader) readObjectSettings(xml xmlReader) (s objectSettings) {
	r.Scratch.Reserve(recordBytes)
	for name := range xml.Children(xmlread.AnyNamespace) {
		switch string(name) {
		case "metadata":
			switch xml.Value("key") {
			case "extruder":
				s.filament = parseFilament(xml.Value("value"))
			case "name":
				s.name = r.getRetainedValue(xml)
			}
		case "part":
			s.addComponent(r.Scratch, r.readVolume(xml, volume{objectID: xml.getIndex("id"), kind: parseVolumeKind(xml.Value("subtype"))}))
		case "volume":
			v := r.readVolume(xml, volume{firstTriangle: xml.getOptionalIndex("firstid"), lastTriangle: xml.getOptionalIndex("lastid")})
			s.triangleRanges = r.Scratch.Append(s.triangleRanges, v)
		}
	}
	if len(s.components) == 1 { // Bambu Studio ignores the filament of an object's only part.
		s.components[0].filament = 0
		s.componentsByID[s.components[0].objectID] = s.components[0]
	}
	comparisonCount := 0
	slices.SortStableFunc(s.triangleRanges, func(a, b volume) int {
		comparisonCount++
		r.Budget.CheckContextAt(comparisonCount)
		return cmp.Compare(a.firstTriangle, b.firstTriangle)
	})
	return s
}

func (s *objectSettings) addComponent(allocator *budget.Allocator, v volume) {
	if s.componentsByID == nil {
		allocator.Reserve(recordBytes)
		s.componentsByID = map[uint32]volume{}
	}
	allocator.Reserve(budget.SizeOf[volume](4)) // a map entry
	s.components, s.componentsByID[v.objectID] = allocator.Append(s.components, v), v
}

// readVolume returns v with the settings in the children of the current element.
func (r *projectReader) readVolume(xml xmlReader, v volume) volume {
	for range xml.Children(xmlread.AnyNamespace) {
		switch xml.Value("key") {
		case "name":
			v.name = r.getRetainedValue(xml)
		case "extruder":
			v.filament = parseFilament(xml.Value("value"))
		case "volume_type":
			v.kind = parseVolumeKind(xml.Value("value"))
		case "modifier":
			if xml.Value("value") == "1" {
				v.kind = cmp.Or(v.kind, modifierVolume)
			}
		}
	}
	return v
}

func (r *projectReader) readPlate(xml xmlReader) (p plate) {
	for name := range xml.Children(xmlread.AnyNamespace) {
		switch {
		case string(name) == "metadata" && xml.Value("key") == "plater_name":
			p.name = r.getRetainedValue(xml)
		case string(name) == "model_instance":
			item := itemRef{objectID: noIndex}
			for range xml.Children(xmlread.AnyNamespace) {
				switch xml.Value("key") {
				case "object_id":
					item.objectID = xml.getOptionalIndex("value")
				case "instance_id":
					item.instanceIndex = xml.getOptionalIndex("value")
				}
			}
			p.items = r.Scratch.Append(p.items, item)
		}
	}
	return p
}

// readBambuSettings reads the filament colors of Bambu Studio and OrcaSlicer.
func (r *projectReader) readBambuSettings(partName string) error {
	return r.archive.readJSON(partName, budget.SizeOf[string](1), func(settings *colorSettings) {
		r.palette = cmp.Or(newPalette(settings.FilamentColors), r.palette)
	})
}

// checkHeightColors warns if the custom G-code of a project changes the color at some height.
func (r *projectReader) checkHeightColors(partName string) error {
	var checkChildren func(xml xmlReader, remainingDepth int)
	checkChildren = func(xml xmlReader, remainingDepth int) {
		for range xml.Children(xmlread.AnyNamespace) {
			if isColorChange(xml.Value("type")) {
				r.Warnings.AddOnce(errHeightColors.Error(), errHeightColors)
			}
			if remainingDepth > 0 {
				checkChildren(xml, remainingDepth-1)
			}
		}
	}
	// Bambu Studio nests the entries in an element for each plate.
	return r.archive.readXML(partName, func(xml xmlReader) { checkChildren(xml, 1) })
}

// isColorChange reports whether a type of custom G-code is a color change or a tool change.
func isColorChange(gcodeType string) bool { return gcodeType == "0" || gcodeType == "2" }
