package hdr

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/internal/unsupported"
)

const (
	// signature is followed by the name of a program, usually RADIANCE or RGBE.
	signature      = "#?"
	maxHeaderBytes = 1 << 20
)

// A header describes the pixels of a file.
type header struct {
	size  image.Point
	scale mgl32.Vec3
	// scanlines is the axis across the scanlines, and pixels is the axis along each.
	scanlines, pixels axis
	byteCount         int // of the header in the file
}

// An axis maps an index from 0 to count-1 to the offset start+index*step in Image.Pix, in pixels.
type axis struct{ count, start, step int }

// parseHeader parses the start of data. Its error wraps io.ErrUnexpectedEOF if data ends first.
func parseHeader(data []byte) (h header, err error) {
	if !strings.HasPrefix(signature, string(data[:min(len(data), len(signature))])) {
		return h, fmt.Errorf("hdr: invalid signature: a Radiance file starts with %q", signature)
	}
	applied, isResolutionNext := [3]float64{1, 1, 1}, false
	for line := range bytes.Lines(data[:min(len(data), maxHeaderBytes)]) {
		if line[len(line)-1] != '\n' {
			break
		}
		h.byteCount += len(line)
		switch text := string(trimNewline(line)); {
		case isResolutionNext:
			for k, factor := range applied {
				if h.scale[k] = float32(1 / factor); h.scale[k] == 0 || h.scale[k] > math.MaxFloat32 {
					return h, fmt.Errorf("hdr: invalid product %v of EXPOSURE and COLORCORR: outside the range of float32", factor)
				}
			}
			return h, h.parseResolution(text)
		case text == "":
			isResolutionNext = true
		default:
			if err := parseVariable(text, &applied); err != nil {
				return h, err
			}
		}
	}
	if len(data) >= maxHeaderBytes {
		return h, fmt.Errorf("hdr: the header exceeds the limit of %d bytes", maxHeaderBytes)
	}
	return h, fmt.Errorf("hdr: the header is truncated: %w", io.ErrUnexpectedEOF)
}

// parseVariable multiplies applied by any factors in a line of the header. An indented line
// is copied from the header of another file, and has no effect.
func parseVariable(line string, applied *[3]float64) error {
	name, value, _ := strings.Cut(line, "=")
	switch name {
	case "FORMAT":
		if value = strings.TrimSpace(value); value != "32-bit_rle_rgbe" {
			return unsupported.Errorf("hdr: unsupported FORMAT %.40q: must be 32-bit_rle_rgbe", value)
		}
	case "EXPOSURE", "COLORCORR":
		fields, count := strings.Fields(value), 1
		if name == "COLORCORR" {
			count = len(applied)
		}
		if len(fields) != count {
			return fmt.Errorf("hdr: invalid %s %.40q: the number of factors must be %d", name, value, count)
		}
		for k := range applied {
			factor, err := strconv.ParseFloat(fields[k%count], 32)
			if err != nil || !(factor > 0) || math.IsInf(factor, 0) {
				return fmt.Errorf("hdr: invalid %s %.40q: must be finite and > 0", name, value)
			}
			applied[k] *= factor
		}
	}
	return nil
}

// parseResolution parses a line such as "-Y 512 +X 1024". It lists the axis across the
// scanlines first. X increases to the right and Y upward, and the sign is the file's order.
func (h *header) parseResolution(line string) error {
	var signs, names [2]rune
	var counts [2]int
	_, err := fmt.Sscanf(strings.TrimSpace(line), "%c%c %d %c%c %d", &signs[0], &names[0], &counts[0], &signs[1], &names[1], &counts[1])
	if order := string(names[:]); err != nil || order != "YX" && order != "XY" || strings.Trim(string(signs[:]), "+-") != "" {
		return fmt.Errorf("hdr: invalid resolution %.40q: expected a line such as -Y 512 +X 1024", line)
	}
	if h.size = image.Pt(counts[1], counts[0]); names[0] == 'X' {
		h.size = image.Pt(counts[0], counts[1])
	}
	if err := validateSize(h.size); err != nil {
		return err
	}
	for i, a := range []*axis{&h.scanlines, &h.pixels} {
		*a = axis{count: counts[i], step: 1}
		if names[i] == 'Y' {
			a.step = h.size.X
		}
		if (names[i] == 'Y') == (signs[i] == '+') {
			a.start, a.step = (a.count-1)*a.step, -a.step
		}
	}
	return nil
}

func trimNewline(line []byte) []byte { return bytes.TrimRight(line, "\r\n") }
