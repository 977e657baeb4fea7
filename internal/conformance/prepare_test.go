package conformance

import (
	"fmt"
	"image"
	"sync/atomic"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
)

import . "github.com/raster/raster/internal/rastertest"

func TestPreparingDoesNotAffectResults(t *testing.T) {
	r := image.Rect(-9, 4, 201, 144)
	for seed := range IterationCount(30) {
		unprepared := NewRNG(seed).OcclusionScene()
		var images [2]*image.RGBA
		var depths, depthOnly [2]*image.Gray16
		var picks [2]*raster.Picks
		for i, s := range []*raster.Scene{unprepared, PrepareScene(unprepared)} {
			images[i] = NewImageIn(r, Black)
			fb, depth := Must(raster.NewFramebuffer(images[i], s.Samples)), Must(raster.NewDepthBuffer(r))
			MustDraw(t, fb, s)
			Must(depth.Draw(t.Context(), s))
			depths[i], depthOnly[i], picks[i] = fb.Depth().Gray16(0, 1), depth.Gray16(0, 1), Must(raster.Pick(t.Context(), r, s))
		}
		label := fmt.Sprint("seed ", seed)
		AssertEqualImages(t, label, images[1], images[0])
		AssertEqualSlices(t, label+", Framebuffer depths", depths[1].Pix, depths[0].Pix)
		AssertEqualSlices(t, label+", DepthBuffer depths", depthOnly[1].Pix, depthOnly[0].Pix)
		AssertEqualPicks(t, label, r, picks[1], picks[0])
	}
}

// A countingShader counts its fragments. It does not declare that it is opaque.
type countingShader struct{ fragments *atomic.Int64 }

func (countingShader) Inputs() raster.Inputs { return raster.InputColor }

func (c countingShader) Shade(f *raster.Fragments) { c.fragments.Add(int64(f.Len)) }

func TestOccludedAndOffscreenClustersAreSkipped(t *testing.T) {
	knot := Must(raster.Prepare(shapes.NewKnot(400, 16)))
	var fragments atomic.Int64
	s := &raster.Scene{Projection: mgl32.Perspective(1, 1, 1, 50), Objects: []raster.Object{
		{Prepared: knot, Model: mgl32.Translate3D(0, 0, -9), Shader: countingShader{&fragments}, Cutout: 0.5},
		{Prepared: knot, Model: mgl32.Translate3D(0, 0, 9)},
		{Prepared: Must(raster.Prepare(NewMesh(NewRectangle(-9, -9, 9, 9, -3, Red)...)))},
	}}
	m := NewImage(200, 200, Black)
	stats := MustDraw(t, m, s)
	AssertAllPixels(t, m, Red)
	if fragments.Load() != 0 || stats.Culled < knot.Len() {
		t.Errorf("%d hidden fragments were shaded, with %+v, expected none, and all hidden triangles culled", fragments.Load(), stats)
	}
}
