package obj

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/scan"
)

// MatchesMTL reports whether a file is an MTL material library.
func MatchesMTL(h *format.Header) bool { return h.HasFirstWord("newmtl") }

// RejectMTL returns the error for a material library that is loaded as a model, after it
// has reported the files that the library names.
func RejectMTL(in *format.Input) (*asset.Asset, error) {
	if in.Files.OnNamed != nil {
		readMTL(in, scan.NewScanner(in.Scratch, scan.DecodeText(in)), in.Files.ModelDirectory(), func(*material) {}, func(error) {})
	}
	return nil, format.NewUnsupportedError("an MTL material library")
}

// readMTL reads a library in directory, and passes each material to define. It passes the
// error of a malformed line to warn, and continues with the next line.
func readMTL(in *format.Input, s *scan.Scanner, directory string, define func(*material), warn func(error)) {
	var current *material
	endMaterial := func() {
		if current != nil {
			current.finishDefinition()
			define(current)
		}
	}
	for s.Next() {
		keyword := strings.ToLower(string(s.ReadWord()))
		if keyword == "newmtl" {
			endMaterial()
			current = newMaterial(directory)
			current.name = norm.NFC.String(s.ReadName())
			continue
		}
		if isMapStatement(keyword) {
			arguments := s.Unread
			in.ReportTexture(new(material).readMap(s).name, directory)
			s.Unread = arguments
		}
		if current == nil {
			s.FailExpected(`"newmtl"`, []byte(keyword))
		} else if updated := current.applyStatement(keyword, s); s.Err == nil {
			*current = updated
		}
		if s.Err != nil && !s.ReadFailed() {
			warn(s.Err)
			s.Err = nil
		}
	}
	endMaterial()
	if s.Err != nil {
		warn(s.Err)
	}
}

// isMapStatement reports whether a statement ends in the name of an image.
func isMapStatement(keyword string) bool {
	return strings.HasPrefix(keyword, "map_") && keyword != "map_aat" ||
		slices.Contains([]string{"bump", "disp", "decal", "refl", "norm"}, keyword)
}

// applyStatement returns a copy of m that the scanner's current statement has changed.
func (m material) applyStatement(keyword string, s *scan.Scanner) material {
	switch keyword {
	case "kd":
		*(*[3]float32)(m.color[:]) = readColor(s)
	case "ke":
		m.emission = readColor(s)
	case "d":
		if s.HasWord() && scan.EqualsKeyword(s.Unread[:min(len(s.Unread), 5)], "-halo") {
			s.ReadWord()
		}
		m.color[3] = float32(s.ReadFloat())
	case "tr":
		m.transparency = float32(s.ReadFloat())
	case "map_kd":
		m.colorMap = m.readMap(s)
	case "map_d":
		m.opacityMap = m.readMap(s)
	case "map_ka":
		m.ambientMapName = m.readMap(s).name
	case "ka", "ks", "kt", "km", "ns", "ni", "tf", "illum", "sharpness", "map_aat",
		"pr", "pm", "ps", "pc", "pcr", "aniso", "anisor":
		// These are lighting parameters, which the caller's scene sets.
	default:
		if !scan.IsIdentifier(keyword) {
			s.FailExpected("a statement", []byte(keyword))
		} else if s.HasWord() {
			m.markUnsupported(keyword)
		}
	}
	return m
}

// markUnsupported records a statement or an option that affects the image and is not applied.
func (m *material) markUnsupported(keyword string) {
	if m.unsupported == "" {
		m.unsupported = strings.Clone(keyword[:min(len(keyword), 40)])
	}
}

// finishDefinition is called after the material's last statement.
func (m *material) finishDefinition() {
	if m.ambientMapName != "" && m.ambientMapName != m.colorMap.name {
		m.markUnsupported("map_ka")
	}
	if peak := max(m.emission[0], m.emission[1], m.emission[2]); peak > 0 {
		// A material that only emits is drawn in its emissive color instead of black.
		if m.isBlack() && m.colorMap.name == "" {
			for i, channel := range m.emission {
				m.color[i] = channel / max(1, peak)
			}
		}
		m.markUnsupported("ke")
	}
}

// readColor reads red, green and blue, or one number for a gray.
func readColor(s *scan.Scanner) [3]float32 {
	first := float32(s.ReadFloat())
	if !s.HasWord() {
		return [3]float32{first, first, first}
	}
	return [3]float32{first, float32(s.ReadFloat()), float32(s.ReadFloat())}
}

// readMap reads the options and the file name of a map statement.
func (m *material) readMap(s *scan.Scanner) textureMap {
	t := noMap
	for {
		start := s.Unread
		switch option := string(s.ReadWord()); option {
		case "-s":
			readOptionNumbers(s, t.transform.Scale[:])
		case "-o":
			readOptionNumbers(s, t.transform.Offset[:])
		case "-t":
			var turbulence [2]float32
			readOptionNumbers(s, turbulence[:])
			if turbulence != [2]float32{} {
				m.markUnsupported(option)
			}
		case "-mm":
			baseAndGain := [2]float32{0, 1}
			readOptionNumbers(s, baseAndGain[:])
			if baseAndGain != [2]float32{0, 1} {
				m.markUnsupported(option)
			}
		case "-imfchan":
			if channel := s.ReadWord(); !scan.EqualsKeyword(channel, "m") && !scan.EqualsKeyword(channel, "l") { // alpha, or luminance
				m.markUnsupported(option)
			}
		case "-clamp":
			t.clamp = scan.EqualsKeyword(s.ReadWord(), "on")
		case "-blendu", "-blendv", "-bm", "-boost", "-cc", "-colorspace", "-texres", "-type":
			s.ReadWord()
		default:
			s.Unread = start
			t.name = s.ReadName()
			return t
		}
	}
}

// readOptionNumbers reads up to three numbers, and stores as many as fit in dst.
func readOptionNumbers(s *scan.Scanner, dst []float32) {
	for i := range 3 {
		start := s.Unread
		value, ok := scan.ParseFloat(s.ReadWord())
		if !ok || math.IsNaN(value) || !s.HasWord() { // The last word is the file name.
			s.Unread = start
			return
		}
		if i < len(dst) {
			dst[i] = float32(value)
		}
	}
}
