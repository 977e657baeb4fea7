package preview_test

import (
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/raster/raster/model"
)

func TestHandler(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("wasm has no network")
	}
	stalled, writer := io.Pipe()
	defer func() { requireNoError(t, writer.Close()) }()
	manyFaces := "v 0 0 0\nv 1 0 0\nv 0 1 0\n" + strings.Repeat("f 1 2 3\n", 100_000)
	for _, c := range []struct {
		name    string
		upload  io.Reader
		timeout time.Duration
		status  int
		message string
	}{
		{"a model", strings.NewReader(formatBoxOBJ(0, 0, 0, 1, 1, 1)), time.Minute, http.StatusOK, ""},
		{"an invalid model", strings.NewReader("v 0 0 0\nf 1 2 3\n"), time.Minute, http.StatusUnprocessableEntity, "2"},
		{"over the budget", strings.NewReader(manyFaces), time.Minute, http.StatusRequestEntityTooLarge, "budget"},
		{"upload too large", strings.NewReader("v 0 0 0\n" + strings.Repeat("# a comment\n", 90_000)), time.Minute, http.StatusRequestEntityTooLarge, "too large"},
		{"stalled", io.MultiReader(strings.NewReader(manyFaces[:8000]), stalled), 50 * time.Millisecond, http.StatusServiceUnavailable, "timed out"},
	} {
		t.Run(c.name, func(t *testing.T) {
			server := httptest.NewServer(thumbnailer{maxUpload: 1 << 20, budget: 4 << 20, timeout: c.timeout, pool: &model.Pool{}})
			defer server.Close()
			response, err := server.Client().Post(server.URL, "application/octet-stream", c.upload)
			requireNoError(t, err)
			defer func() { requireNoError(t, response.Body.Close()) }()
			if c.status == http.StatusOK {
				_, err := png.Decode(response.Body)
				requireNoError(t, err)
			}
			text, err := io.ReadAll(response.Body)
			requireNoError(t, err)
			if response.StatusCode != c.status || !strings.Contains(string(text), c.message) {
				t.Errorf("status %s and body %q, expected %d and %q", response.Status, text, c.status, c.message)
			}
		})
	}
}
