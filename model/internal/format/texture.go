package format

import (
	"strings"

	"github.com/raster/raster/model/internal/asset"
)

// FindTextureImage returns the image that a text file in directory names. It also searches
// the model's directory. If there is no such file, it adds a warning and returns nil.
func (in *Input) FindTextureImage(name, directory string) *asset.Image {
	path, err := in.findTexturePath(name, directory)
	if err != nil {
		in.Warnings.AddTextureError(name, err)
		return nil
	}
	return in.FileImage(path, name)
}

// ReportTexture reports to Files.OnNamed an image that a text file in directory names,
// whether or not it is drawn.
func (in *Input) ReportTexture(name, directory string) {
	if in.Files.OnNamed != nil && name != "" {
		_, _ = in.findTexturePath(name, directory) // The search reports each candidate.
	}
}

func (in *Input) findTexturePath(name, directory string) (string, error) {
	path, err := in.Files.Find(name, directory, in.Files.ModelDirectory())
	if err == nil {
		return path, nil
	}
	for _, name := range StripComment(name) {
		if path, err := in.Files.Find(name, directory, in.Files.ModelDirectory()); err == nil {
			return path, nil
		}
	}
	return "", err
}

// StripComment returns what a name would be if one of its first few # signs began a
// comment, longest first.
func StripComment(name string) (candidates []string) {
	const maxCandidateCount = 4
	for i := 1; i < len(name) && len(candidates) < maxCandidateCount; i++ {
		if name[i] == '#' {
			candidates = append([]string{strings.TrimRight(name[:i], " \t")}, candidates...)
		}
	}
	return candidates
}
