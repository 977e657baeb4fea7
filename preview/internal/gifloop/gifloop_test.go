package gifloop

import (
	"context"
	"image"
	"math"
	"testing"
)

// The product of a frame index and this duration overflows a 32-bit int.
func TestAssemblePreservesMaximumDelays(t *testing.T) {
	const frameCount, expected = 200, math.MaxUint16
	animation, err := Loop{
		Size: image.Pt(1, 1), FrameCount: frameCount, PaletteFrameCount: 1, Duration: frameCount * expected,
		DrawFrame: func(context.Context, *image.RGBA, int) error { return nil },
	}.Assemble(t.Context())
	if err != nil || len(animation.Delay) != frameCount {
		t.Fatalf("expected %d frames, error %v", frameCount, err)
	}
	for i, actual := range animation.Delay {
		if actual != expected {
			t.Errorf("frame %d: expected delay %d, actual %d", i, expected, actual)
		}
	}
}
