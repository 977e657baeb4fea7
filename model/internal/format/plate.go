package format

import (
	"fmt"
	"strings"
)

// AllPlates is the value of Input.Plate that selects every build plate.
const AllPlates = -1

// CheckPlate returns an error unless plate is a valid value of Input.Plate for a file whose
// build plates have the given names. It also returns the names, which for a file that defines
// no plates is one empty name.
func CheckPlate(plate int, names []string) ([]string, error) {
	if len(names) == 0 {
		names = []string{""}
	}
	if plate < AllPlates || plate > len(names) {
		if len(names) == 1 {
			return nil, fmt.Errorf("plate %d does not exist: the file has only one plate", plate)
		}
		return nil, fmt.Errorf("plate %d does not exist: the plates are %s", plate, ListPlates(names))
	}
	return names, nil
}

// ListPlates lists the numbers and the quoted names of build plates, for a message.
func ListPlates(names []string) string {
	const maxListedCount = 64
	var entries []string
	for i, name := range names[:min(len(names), maxListedCount)] {
		entries = append(entries, fmt.Sprintf("%d %.80q", i+1, name))
	}
	if len(names) > maxListedCount {
		entries = append(entries, fmt.Sprintf("and %d more", len(names)-maxListedCount))
	}
	return strings.Join(entries, ", ")
}
