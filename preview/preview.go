// Package preview renders a finished image of a model in one call.
//
//	img, err := preview.Image(ctx, m, preview.Options{})
//
// It frames the model, orients it upright and lights it. It adds ambient occlusion and a
// soft ground shadow. White and black surfaces are tone mapped so that they are visible
// on white and on black.
//
// An image has the same bytes on every machine, whether it is drawn at once or in bands.
// The model is only read, so any number of goroutines may preview it concurrently.
package preview

import (
	"context"
	"image"

	"github.com/raster/raster/model"
)

// Image returns an image of m. Each of the model's Objects must have a Mesh or a
// PreparedMesh, and it needs no Bounds. Phong, PBR and nil shaders are lit by the preview's
// lights, and other shaders are drawn unchanged.
func Image(ctx context.Context, m *model.Model, o Options) (*image.RGBA, error) {
	s, err := NewStage(ctx, m, o)
	if err != nil {
		return nil, err
	}
	img := image.NewRGBA(s.Bounds())
	if err := s.Draw(ctx, img); err != nil {
		return nil, err
	}
	return img, nil
}
