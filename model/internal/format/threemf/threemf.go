// Package threemf reads 3MF files, including the projects of Bambu Studio, OrcaSlicer,
// PrusaSlicer and Cura.
//
// A 3MF file is a zip archive. Its model parts are XML documents that define objects, and the
// root part also lists the objects to build. Reading has three steps: a slicer's settings
// become a project, each model part that is used becomes a modelPart, and a sceneBuilder
// converts the build items to nodes.
package threemf

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/coincident"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/scan/xmlread"
)

// recordBytes is reserved for a struct or a map that is not larger, including its map entry.
const recordBytes = 512

var errSlicedFile = errors.New("the file is a sliced 3MF file, which contains G-code and no mesh: save the project in the slicer instead")

// A document is the state that all steps of reading one file share.
type document struct {
	*format.Input
	archive *archive
	project *project
	root    *modelPart              // nil while the root part is being read
	parts   map[string]*modelPart   // by normalized name
	images  map[string]*asset.Image // by normalized name
	tags    coincident.Tags
}

// MatchesHeader reports whether a file is a zip archive, as every 3MF file is.
func MatchesHeader(h *format.Header) bool {
	return h.HasSignature(0, "PK\x03\x04", "PK\x05\x06", "PK\x07\x08")
}

// ReadAsset reads a 3MF file.
func ReadAsset(in *format.Input) (*asset.Asset, error) {
	archive, err := openArchive(in)
	if err != nil {
		return nil, err
	}
	rootName, err := findRootPart(archive)
	if err != nil {
		return nil, err
	}
	d := &document{
		Input: in, archive: archive, project: readProject(in, archive),
		parts: map[string]*modelPart{}, images: map[string]*asset.Image{}, tags: coincident.Tags{},
	}
	d.root, err = d.loadPart(rootName)
	if err != nil {
		return nil, err
	}
	result, hasGeometry, err := buildScene(d)
	if err != nil {
		return nil, err
	}
	switch warnings := in.Warnings.All(); {
	case hasGeometry:
	case archive.hasGCode():
		return nil, errSlicedFile
	case len(warnings) > 0: // A failed load returns no warnings, and the last may be the cause.
		return nil, fmt.Errorf("the 3MF file has no faces that can be drawn: %w", warnings[len(warnings)-1])
	}
	if err := coincident.SeparateFaces(result, d.tags, in.Retained); err != nil {
		in.Warnings.Add(fmt.Errorf("coincident faces of different colors may z-fight: %w", err))
	}
	return result, nil
}

// findRootPart returns the name of the model part that contains the build.
func findRootPart(a *archive) (name string, err error) {
	const relationshipsName, defaultName = "/_rels/.rels", "/3D/3dmodel.model"
	if a.hasPart(relationshipsName) {
		err = a.readXML(relationshipsName, func(r xmlReader) {
			for range r.Children(xmlread.AnyNamespace) {
				if strings.HasSuffix(r.Value("Type"), "/3dmodel") {
					name = cmp.Or(name, r.Value("Target"))
				}
			}
		})
	}
	switch {
	case name != "":
		return name, nil
	case a.hasPart(defaultName):
		return defaultName, nil
	}
	return "", cmp.Or(err, format.NewUnsupportedError("a zip archive"))
}

// warnOnce adds a warning, unless the same one has been added.
func (d *document) warnOnce(err error) { d.Warnings.AddOnce(err.Error(), err) }
