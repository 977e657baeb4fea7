package model_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"io"
	"strings"
	"testing"

	"github.com/raster/raster/model"
)

func TestEnvironmentErrors(t *testing.T) {
	// Each scanline is one pixel and a run of 4,095.
	const header, scanline = "#?RADIANCE\n\n-Y 2048 +X 4096\n", "\x80\x80\x80\x80\x01\x01\x01\xff\x01\x01\x01\x0f"
	var largePNG bytes.Buffer
	if err := png.Encode(&largePNG, image.NewGray(image.Rect(0, 0, 2048, 1024))); err != nil {
		t.Fatal(err)
	}
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, c := range map[string]struct {
		ctx      context.Context
		file     string
		expected error
	}{
		"text":            {t.Context(), "v 0 0 0\n", image.ErrFormat},
		"a large HDR":     {t.Context(), header + strings.Repeat(scanline, 2048), model.ErrBudget},
		"a large PNG":     {t.Context(), largePNG.String(), model.ErrBudget},
		"a truncated HDR": {t.Context(), "#?RADIANCE\n\n-Y 2 +X 4\nabcdabcdabcdabcdabcd", io.ErrUnexpectedEOF},
		"cancellation":    {canceled, "#?RADIANCE\n\n-Y 1 +X 1\nabcd", context.Canceled},
	} {
		if _, err := (model.Loader{Budget: 32 << 20}).DecodeEnvironment(c.ctx, strings.NewReader(c.file)); !errors.Is(err, c.expected) {
			t.Errorf("%s: actual error %v, expected %v", name, err, c.expected)
		}
	}
}
