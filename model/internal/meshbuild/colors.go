package meshbuild

import (
	"image/color"
	"math"

	"github.com/raster/raster/model/internal/budget"
)

// A Color is red, green, blue and alpha as a file stores them: not premultiplied, in the
// file's own range, and with NaN for a channel that is not set.
type Color [4]float32

// Unset is the value of a channel that is not set.
var Unset = float32(math.NaN())

// DefaultGray is the intensity of a color channel that is not set.
const DefaultGray = 0.8

// NoColor has no channel set.
var NoColor = Color{Unset, Unset, Unset, Unset}

// IsSet reports whether a channel is set.
func IsSet(channel float32) bool { return !math.IsNaN(float64(channel)) }

// A ChannelType is the numeric type in which a file stores a channel.
type ChannelType uint8

// The channel types.
const (
	FloatChannel  ChannelType = iota // up to 1, or up to 255
	Uint8Channel                     // up to 255
	Uint16Channel                    // up to 65,535, or up to 255
)

// FullScale returns the value that means full intensity, given the largest value in the
// file. Colors often exceed their range slightly.
func (t ChannelType) FullScale(maxValue float32) float32 {
	switch {
	case t == FloatChannel && maxValue < 2:
		return 1
	case t == Uint16Channel && maxValue >= 2*256:
		return math.MaxUint16
	}
	return math.MaxUint8
}

// A ColorFormat is the channel types of a Color.
type ColorFormat struct{ RGB, Alpha ChannelType }

// A ColorTable is a list of colors whose range is known only when it is complete.
type ColorTable struct {
	budget.List[Color]
	Format ColorFormat
	// MaxRGB and MaxAlpha are the largest channel values. Alpha is ignored if MaxAlpha is 0.
	MaxRGB, MaxAlpha float32
}

// Set sets a color. Earlier elements that have not been set are NoColor.
func (t *ColorTable) Set(allocator *budget.Allocator, index int, c Color) {
	for t.Len() <= index {
		t.Append(allocator, NoColor)
	}
	*t.At(index) = c
	for _, channel := range c[:3] {
		if channel > t.MaxRGB {
			t.MaxRGB = channel
		}
	}
	if c[3] > t.MaxAlpha {
		t.MaxAlpha = c[3]
	}
}

// AppendConverted appends a color, converted from format to that of the table's first color.
func (t *ColorTable) AppendConverted(allocator *budget.Allocator, c Color, format ColorFormat) {
	if t.Len() == 0 {
		t.Format = format
	}
	if format != t.Format {
		maxValue := max(c[0], c[1], c[2])
		for i := range 3 {
			c[i] = c[i] / format.RGB.FullScale(maxValue) * t.Format.RGB.FullScale(t.MaxRGB)
		}
		c[3] = c[3] / format.Alpha.FullScale(c[3]) * t.Format.Alpha.FullScale(t.MaxAlpha)
	}
	t.Set(allocator, t.Len(), c)
}

// RGBA returns a color, premultiplied. It is light gray if index is out of range.
func (t *ColorTable) RGBA(index uint32) color.RGBA {
	c := NoColor
	if index < uint32(t.Len()) {
		c = *t.At(int(index))
	}
	if t.MaxAlpha == 0 { // Scanners that do not use the channel fill it with zeros.
		c[3] = Unset
	}
	return c.Premultiply(t.Format.RGB.FullScale(t.MaxRGB), t.Format.Alpha.FullScale(t.MaxAlpha))
}

// IsUniform reports whether all the colors are equal.
func (t *ColorTable) IsUniform() bool {
	first := t.RGBA(0)
	for i := range uint32(t.Len()) {
		if t.RGBA(i) != first {
			return false
		}
	}
	return true
}

// Premultiply converts c, given the values that mean full intensity and full opacity.
// Channels that are not set are light gray and opaque.
func (c Color) Premultiply(fullRGB, fullAlpha float32) color.RGBA {
	alpha := NormalizeChannel(c[3], fullAlpha, 1)
	quantize := func(value float32) uint8 { return uint8(float32(255*float32(value*alpha)) + 0.5) }
	return color.RGBA{
		R: quantize(NormalizeChannel(c[0], fullRGB, DefaultGray)),
		G: quantize(NormalizeChannel(c[1], fullRGB, DefaultGray)),
		B: quantize(NormalizeChannel(c[2], fullRGB, DefaultGray)),
		A: quantize(1),
	}
}

// NormalizeChannel returns channel/fullScale clamped to the range 0 to 1, or fallback if
// the channel is not set.
func NormalizeChannel(channel, fullScale, fallback float32) float32 {
	if !IsSet(channel) {
		return fallback
	}
	return min(max(channel/fullScale, 0), 1)
}
