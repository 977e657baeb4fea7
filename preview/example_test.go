package preview_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/raster/raster/fastpng"
	"github.com/raster/raster/model"
	"github.com/raster/raster/preview"
)

// thumbnailer answers a request whose body is a model with a PNG of it.
type thumbnailer struct {
	maxUpload int64         // in bytes
	budget    int64         // the bytes of memory for one model
	timeout   time.Duration // for the upload, the wait for memory and the drawing
	pool      *model.Pool   // makes requests wait when the pool is exhausted
}

func (t thumbnailer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), t.timeout)
	defer cancel()
	file, err := t.draw(ctx, http.MaxBytesReader(w, r.Body, t.maxUpload))

	var maxBytesError *http.MaxBytesError
	switch {
	case err == nil:
		w.Header().Set("Content-Type", "image/png")
		if _, err := w.Write(file); err != nil {
			log.Print(err)
		}
	case ctx.Err() != nil:
		// The server would otherwise wait for the remainder of the upload before it answers.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now())
		http.Error(w, "the preview timed out", http.StatusServiceUnavailable)
	case errors.As(err, &maxBytesError), errors.Is(err, model.ErrBudget):
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
	default:
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	}
}

func (t thumbnailer) draw(ctx context.Context, upload io.Reader) ([]byte, error) {
	reservation := t.pool.Share()
	defer reservation.Release()

	options := preview.Options{Size: image.Pt(256, 256)}
	loader := options.Loader()
	loader.Budget, loader.Share = t.budget, reservation
	m, err := loader.Decode(ctx, upload) // It opens no file that the model references.
	if err != nil {
		return nil, err
	}
	if err := reservation.Take(ctx, options.Bytes(m)); err != nil {
		return nil, err
	}
	img, err := preview.Image(ctx, m, options)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = fastpng.Encode(&file, img)
	return file.Bytes(), err
}

// An HTTP handler turns an uploaded model into a PNG, within a budget and a deadline.
func Example_httpHandler() {
	handler := thumbnailer{maxUpload: 64 << 20, budget: 256 << 20, timeout: time.Minute, pool: &model.Pool{Size: 1 << 30}}

	upload := strings.NewReader("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/", upload))

	img, err := png.Decode(response.Body)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(response.Code, img.Bounds())
	// Output: 200 (0,0)-(256,256)
}
