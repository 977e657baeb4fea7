package obj

import (
	"fmt"
	"path"
	"strings"

	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/resolve"
	"github.com/raster/raster/model/internal/scan"
	"github.com/raster/raster/model/internal/warning"
)

// A library holds the materials of the MTL files that an OBJ file names.
type library struct {
	input     *format.Input
	materials map[string]*material
	// byStrippedName holds the materials whose names may end in a comment, by the name
	// without it. The value is nil for a name that several materials share.
	byStrippedName  map[string]*material
	includedPaths   map[string]bool
	openErrors      []error   // for the files that could not be opened
	defaultMaterial *material // for faces that have no material
}

func newLibrary(in *format.Input) *library {
	return &library{
		input: in, defaultMaterial: newMaterial(in.Files.ModelDirectory()),
		materials: map[string]*material{}, byStrippedName: map[string]*material{}, includedPaths: map[string]bool{},
	}
}

// includeFiles reads the files of a mtllib statement. It may list several files, but one name
// with spaces is more common.
func (l *library) includeFiles(names string) {
	err := l.includeFile(names, l.defineMaterial)
	if err == nil {
		return
	}
	for _, name := range format.StripComment(names) {
		if l.includeFile(name, l.defineMaterial) == nil {
			return
		}
	}
	var failures []error
	foundAny := false
	for name := range strings.FieldsSeq(names) {
		if name[0] == '#' {
			break
		}
		if err := l.includeFile(name, l.defineMaterial); err == nil {
			foundAny = true
		} else if len(failures) <= warning.MaxCount {
			failures = append(failures, err)
		}
	}
	if !foundAny {
		failures = []error{err}
	}
	if len(l.openErrors) <= warning.MaxCount {
		l.openErrors = append(l.openErrors, failures...)
	}
}

// includeFile reads one MTL file, and returns an error if it cannot be opened.
func (l *library) includeFile(name string, define func(*material)) error {
	in := l.input
	wrapError := func(err error) error { return fmt.Errorf("material library %.200q: %w", name, err) }
	filePath, err := in.Files.Find(name, in.Files.ModelDirectory())
	if err != nil {
		return wrapError(err)
	}
	if l.includedPaths[filePath] {
		return nil
	}
	file, err := in.Files.Open(filePath)
	if err != nil {
		return wrapError(err)
	}
	defer resolve.CloseInput(file)
	l.includedPaths[filePath] = true
	buffers := in.Budget.NewAllocator()
	defer buffers.ReleaseAll()
	scanner := scan.NewScanner(buffers, scan.DecodeText(in.Budget.NewReader(file)))
	readMTL(in, scanner, path.Dir(filePath), define, func(err error) { in.Warnings.Add(wrapError(err)) })
	return nil
}

// defineMaterial adds a material, and replaces any that has the same name.
func (l *library) defineMaterial(m *material) {
	const overheadBytes = 384 // the material and its map entries
	l.input.Scratch.Reserve(int64(overheadBytes + len(m.name) + len(m.colorMap.name) + len(m.opacityMap.name)))
	l.materials[m.name] = m
	for _, name := range format.StripComment(m.name) {
		if other, exists := l.byStrippedName[name]; exists && (other == nil || other.name != m.name) {
			l.byStrippedName[name] = nil
		} else {
			l.byStrippedName[name] = m
		}
	}
}

// finishLoading is called after the OBJ file is read, with the material names that its faces use. If
// any is undefined, it tries the MTL file that has the model's name, for the case that both
// files were renamed. It then warns of the files that could not be opened.
func (l *library) finishLoading(usedNames []string) {
	isIncomplete := func() bool {
		for _, name := range usedNames {
			if l.findMaterial(name) == nil && !isNullMaterial(name) {
				return true
			}
		}
		return len(l.openErrors) > 0 && len(l.materials) == 0
	}
	if files := l.input.Files; isIncomplete() && files.ModelPath != "" {
		err := l.includeFile(files.ModelStem()+".mtl", func(m *material) {
			if l.materials[m.name] == nil {
				l.defineMaterial(m)
			}
		})
		if err == nil && !isIncomplete() {
			l.openErrors = nil
		}
	}
	for _, err := range l.openErrors {
		l.input.Warnings.Add(err)
	}
}

// selectOnlyMaterial makes the library's material the default, if it has exactly one.
func (l *library) selectOnlyMaterial() {
	if len(l.materials) > 1 {
		l.input.Warnings.Add(fmt.Errorf("there is no usemtl statement, so none of the %d materials is used", len(l.materials)))
		return
	}
	for _, m := range l.materials {
		l.defaultMaterial = m
	}
}

// isNullMaterial reports whether a name means that a face has no material. Blender writes the last two.
func isNullMaterial(name string) bool { return name == "" || name == "(null)" || name == "None" }

// resolveMaterial returns the material with a name, or else the default material.
func (l *library) resolveMaterial(name string) *material {
	if m := l.findMaterial(name); m != nil {
		return m
	}
	if len(l.openErrors) == 0 && !isNullMaterial(name) {
		l.input.Warnings.AddOnce("material "+name, fmt.Errorf("material %.200q is not defined", name))
	}
	return l.defaultMaterial
}

// findMaterial returns the material with a name, or nil. A name may contain #, as in
// "Material #25", so # begins a comment only if nothing matches otherwise.
func (l *library) findMaterial(name string) *material {
	if m := l.materials[name]; m != nil {
		return m
	}
	for _, stripped := range format.StripComment(name) {
		if m := l.materials[stripped]; m != nil {
			return m
		}
	}
	// Both names may have comments, but "Material #26" must not match "Material #25".
	stripped, _, _ := strings.Cut(name, "# ")
	return l.byStrippedName[strings.TrimSpace(stripped)]
}
