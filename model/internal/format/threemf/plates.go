package threemf

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/model/internal/format"
)

// noPlate is the plate index of a build item that is outside all plates.
const noPlate = -1

// assignPlates returns the index of the plate of each build item.
func assignPlates(d *document) []int {
	plates, plateIndices := d.project.plates, d.Scratch.Make[int](len(d.root.items))
	plateByItem, instanceCounts := map[itemRef]int{}, map[uint32]uint32{}
	const mapEntryBytes = 64
	for plateIndex, p := range plates {
		for _, item := range p.items {
			d.Scratch.Reserve(mapEntryBytes)
			plateByItem[item] = plateIndex
		}
	}
	for i, item := range d.root.items {
		d.Scratch.Reserve(mapEntryBytes)
		plateIndex, isListed := plateByItem[itemRef{item.objectID, instanceCounts[item.objectID]}]
		instanceCounts[item.objectID]++
		switch {
		case len(plates) <= 1: // Items beside a project's only plate are drawn too.
			plateIndex = 0
		case plates[0].position != nil:
			d.Budget.ChargeWork(int64(len(plates)))
			plateIndex = findBed(plates, mgl64.Vec2{item.transform[12], item.transform[13]})
		case !isListed:
			plateIndex = noPlate
		}
		plateIndices[i] = plateIndex
	}
	return plateIndices
}

// findBed returns the index of the plate that contains a point. PrusaSlicer 3 stores only the
// position of each bed's minimum corner, so this is the nearest one below the point.
func findBed(plates []plate, point mgl64.Vec2) (plateIndex int) {
	const negativeOffsetWeight = 16
	minDistance := math.Inf(1)
	for i, p := range plates {
		distance := 0.0
		for _, offset := range point.Sub(*p.position) {
			distance += max(offset, float64(-negativeOffsetWeight*offset))
		}
		if distance < minDistance {
			plateIndex, minDistance = i, distance
		}
	}
	return plateIndex
}

// selectPlate returns the index of the plate that Input.Plate selects, or format.AllPlates.
// The default is the first plate that has items.
func selectPlate(d *document, names []string, plateIndices []int) (int, error) {
	if _, err := format.CheckPlate(d.Plate, names); err != nil {
		return 0, err
	}
	switch {
	case d.Plate == format.AllPlates || len(names) <= 1:
		return format.AllPlates, nil
	case d.Plate > 0:
		if !slices.Contains(plateIndices, d.Plate-1) {
			return 0, fmt.Errorf("plate %d is empty: the plates are %s", d.Plate, format.ListPlates(names))
		}
		return d.Plate - 1, nil
	}
	firstIndex := len(names)
	for _, plateIndex := range plateIndices {
		if plateIndex != noPlate {
			firstIndex = min(firstIndex, plateIndex)
		}
	}
	if firstIndex == len(names) { // No plate has items.
		return format.AllPlates, nil
	}
	d.Warnings.Add(fmt.Errorf("only plate %d of %d is loaded: select another or all with Loader.Plate, or the flag -plate of the command; the plates are %s",
		firstIndex+1, len(names), format.ListPlates(names)))
	return firstIndex, nil
}
