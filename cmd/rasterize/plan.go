package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/raster/raster/cmd/rasterize/internal/safefile"
)

// builtInModel is the input of the job that draws the built-in knot.
const builtInModel = ""

// A job is one model and the path of its image.
type job struct{ input, output string }

// modelName returns the name of the job's model in messages.
func (j job) modelName() string {
	switch j.input {
	case builtInModel:
		return "the knot"
	case safefile.StandardStream:
		return "standard input"
	}
	return strconv.Quote(j.input)
}

// planJobs sets c.format, and returns a job for each input. It changes no file.
func (c *command) planJobs() ([]job, error) {
	if c.output == "" || slices.Contains(c.inputs, "") {
		return nil, errors.New("-o or an input file name is empty")
	}
	if i := slices.Index(c.inputs, safefile.StandardStream); i >= 0 && slices.Contains(c.inputs[i+1:], safefile.StandardStream) {
		return nil, errors.New("standard input can be read only once")
	}
	inputs := c.inputs
	if len(inputs) == 0 {
		inputs = []string{builtInModel}
	}

	// An output that cannot be resolved is reported when it is written.
	d, _ := c.writer.Locate(c.output)
	extension := cmp.Or(normalizeExtension(c.output), normalizeExtension(d.Path))
	isDirectory := isDirectoryOutput(c.output, d)
	switch f := formats[extension]; {
	case isDirectory:
	case len(inputs) > 1:
		return nil, fmt.Errorf("%d files need a directory for -o, not %q; a new directory's name may end in /", len(inputs), c.output)
	case d.Kind == safefile.Stdout && safefile.IsTerminal(c.writer.Stdout):
		return nil, errors.New("standard output is a terminal; redirect it, or give -o a file")
	case f == nil && d.Kind != safefile.File:
	case f == nil && c.format == nil:
		return nil, fmt.Errorf("cannot infer the format of -o %q: expected one of %s", c.output, listChoices(formats))
	case f != nil && c.format != nil && f != c.format:
		return nil, fmt.Errorf("-format %s does not match -o %q", c.format.extension, c.output)
	default:
		c.format = cmp.Or(c.format, f)
	}
	if c.isAnimated() {
		c.format = cmp.Or(c.format, formats["gif"])
		if c.format != formats["gif"] && c.playsClip() {
			return nil, fmt.Errorf("-animation needs gif, not %s, or -time for one pose", c.format.extension)
		}
		if c.format != formats["gif"] {
			return nil, fmt.Errorf("-turntable needs gif, not %s", c.format.extension)
		}
	}
	c.format = cmp.Or(c.format, formats["png"])
	if !c.hasOpaqueBackground() && !c.format.hasAlpha {
		return nil, fmt.Errorf("a translucent -background needs png, tiff or tga, not %s", c.format.extension)
	}
	if !isDirectory {
		return []job{{inputs[0], c.output}}, nil
	}
	jobs := make([]job, len(inputs))
	for i, name := range chooseImageNames(inputs) {
		jobs[i] = job{inputs[i], filepath.Join(c.output, name+"."+c.format.extension)}
	}
	return jobs, nil
}

// isDirectoryOutput reports whether output, which resolves to d, names an existing or new directory.
func isDirectoryOutput(output string, d safefile.Destination) bool {
	switch {
	case output == safefile.StandardStream:
		return false
	case os.IsPathSeparator(output[len(output)-1]):
		return true
	case d.Existing != nil:
		return d.Existing.IsDir()
	}
	return normalizeExtension(output) == "" && normalizeExtension(d.Path) == ""
}

// normalizeExtension returns the extension of path in lower case, without the dot.
func normalizeExtension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

// chooseImageNames returns the name of each input's image, without the format's
// extension. The names differ even where case is ignored.
//
// A name includes the model's extension, because otherwise the image of spot.obj would
// replace its texture, spot.png.
func chooseImageNames(inputs []string) []string {
	result := make([]string, len(inputs))
	useCounts := map[string]int{}
	for i, input := range inputs {
		base := filepath.Base(input)
		switch input {
		case builtInModel:
			base = "knot"
		case safefile.StandardStream:
			base = "stdin"
		}
		name, key := base, strings.ToLower(base)
		for useCounts[strings.ToLower(name)] > 0 {
			useCounts[key]++
			name = fmt.Sprintf("%s-%d", base, useCounts[key])
		}
		useCounts[strings.ToLower(name)], result[i] = 1, name
	}
	return result
}
