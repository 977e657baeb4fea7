package main

import (
	"context"
	"errors"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/raster/raster"
)

// warmUpFrameCount is the number of untimed frames, during which shaders are compiled and
// buffers grow.
const warmUpFrameCount = 2

// A comparison times scenes with raster and with the baseline renderers.
type comparison struct {
	rasterizer              raster.Rasterizer
	llvmpipe                *llvmpipe // nil to time only raster
	frameCount, workerCount int
	outputDirectory         string // where to save the images; empty to save none
}

// A sceneResult holds the measurements of one scene.
type sceneResult struct {
	rasterMillis float64 // median frame time
	llvmpipe     baselineResult
	imageDraw    baselineResult
}

// A baselineResult holds the measurements of a baseline renderer. It is zero if that
// renderer did not draw the scene.
type baselineResult struct {
	millis           float64 // median frame time
	mismatchFraction float64 // the fraction of drawn pixels that differ from raster's
}

// A timedRenderer is one renderer's frame function and the destination of its timing.
type timedRenderer struct {
	drawFrame    func() error
	medianMillis *float64 // receives the median frame time
}

// measureScene times s and compares the images. It skips llvmpipe if that does not
// support s.Samples.
func (c *comparison) measureScene(name string, s *scene) (r sceneResult, err error) {
	rasterImage := image.NewRGBA(image.Rectangle{Max: s.size})
	fb, err := raster.NewFramebuffer(rasterImage, s.Samples)
	if err != nil {
		return r, err
	}
	s.Workers = c.workerCount
	renderers := []timedRenderer{{func() error { return c.drawFrame(fb, s) }, &r.rasterMillis}}
	var gl *glScene
	if c.llvmpipe != nil && s.Samples <= c.llvmpipe.maxSamples {
		if gl, err = c.llvmpipe.uploadScene(s); err != nil {
			return r, err
		}
		defer gl.release()
		renderers = append(renderers, timedRenderer{gl.drawFrame, &r.llvmpipe.millis})
	}
	var imageDrawImage *image.RGBA
	if c.llvmpipe != nil && s.drawWithImageDraw != nil {
		imageDrawImage = image.NewRGBA(rasterImage.Rect)
		renderers = append(renderers, timedRenderer{func() error { s.drawWithImageDraw(imageDrawImage); return nil }, &r.imageDraw.millis})
	}
	runtime.GC() // Collect the previous scene's garbage outside the timed frames.
	pprof.Do(context.Background(), pprof.Labels("scene", name), func(context.Context) {
		err = timeInterleaved(c.frameCount, renderers)
	})
	if err != nil {
		return r, err
	}
	if s.depthOnly {
		r.llvmpipe.mismatchFraction, err = c.compareDepths(name, fb.Depth(), gl)
		return r, err
	}
	if gl != nil {
		llvmpipeImage := gl.readImage()
		r.llvmpipe.mismatchFraction = computeColorMismatch(rasterImage, llvmpipeImage, s.channelTolerance())
		err = c.savePNG(name+"-llvmpipe.png", llvmpipeImage)
	}
	if imageDrawImage != nil {
		r.imageDraw.mismatchFraction = computeColorMismatch(rasterImage, imageDrawImage, s.channelTolerance())
		err = errors.Join(err, c.savePNG(name+"-draw.png", imageDrawImage))
	}
	return r, errors.Join(err, c.savePNG(name+"-raster.png", rasterImage))
}

// drawFrame clears fb and draws s with raster.
func (c *comparison) drawFrame(fb *raster.Framebuffer, s *scene) (err error) {
	if s.depthOnly {
		fb.Depth().Clear()
		_, err = fb.Depth().Draw(context.Background(), &s.Scene)
		return err
	}
	if s.shadowPass != nil {
		s.shadowPass.Workers = s.Workers
		if err := s.shadowMap.Draw(context.Background(), &s.shadowPass.Scene); err != nil {
			return err
		}
	}
	fb.Clear(background)
	_, err = c.rasterizer.Draw(context.Background(), fb, &s.Scene)
	return err
}

// compareDepths saves the depth buffers as images, and returns the fraction of pixels
// at which they differ, or 0 if gl is nil.
func (c *comparison) compareDepths(name string, rasterDepths *raster.DepthBuffer, gl *glScene) (float64, error) {
	near, far := rasterDepths.Range()
	if err := c.savePNG(name+"-raster.png", rasterDepths.Gray16(far, near)); err != nil || gl == nil {
		return 0, err
	}
	llvmpipeDepths, err := gl.readDepths()
	if err != nil {
		return 0, err
	}
	return computeDepthMismatch(rasterDepths, llvmpipeDepths), c.savePNG(name+"-llvmpipe.png", llvmpipeDepths.Gray16(far, near))
}

// timeInterleaved calls the renderers in round-robin order, so that a change in system
// load affects all equally, and stores each one's median frame time.
func timeInterleaved(frameCount int, renderers []timedRenderer) error {
	times := make([][]time.Duration, len(renderers))
	for range warmUpFrameCount + frameCount {
		for i, p := range renderers {
			start := time.Now()
			if err := p.drawFrame(); err != nil {
				return err
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	for i, t := range times {
		t = t[warmUpFrameCount:]
		slices.Sort(t)
		*renderers[i].medianMillis = 1000 * (t[(frameCount-1)/2] + t[frameCount/2]).Seconds() / 2
	}
	return nil
}

// computeColorMismatch returns the fraction of pixels in which a channel differs by more
// than tolerance, among those drawn in either image. It returns 1 if both images are
// empty, so that a scene that draws nothing fails.
func computeColorMismatch(a, b *image.RGBA, tolerance int) float64 {
	clearColor := [4]uint8{background.R, background.G, background.B, background.A}
	var drawnCount, mismatchCount float64
	for i := 0; i < len(a.Pix); i += 4 {
		p, q := [4]uint8(a.Pix[i:]), [4]uint8(b.Pix[i:])
		if p != clearColor || q != clearColor {
			drawnCount++
		}
		for k := range p {
			if int(max(p[k], q[k])-min(p[k], q[k])) > tolerance {
				mismatchCount++
				break
			}
		}
	}
	if drawnCount == 0 {
		return 1
	}
	return mismatchCount / drawnCount
}

// computeDepthMismatch is computeColorMismatch for depths under a perspective projection.
// There 1 - depth is nearly proportional to 1/distance, and its relative tolerance is 0.001.
func computeDepthMismatch(a, b *raster.DepthBuffer) float64 {
	var drawnCount, mismatchCount float64
	r := a.Bounds()
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			p, q := float64(a.At(x, y)), float64(b.At(x, y))
			minDepth := min(p, q)
			if math.IsInf(minDepth, 1) {
				continue
			}
			drawnCount++
			if math.Abs(p-q) > (1-minDepth)/1000 {
				mismatchCount++
			}
		}
	}
	if drawnCount == 0 {
		return 1
	}
	return mismatchCount / drawnCount
}

func (c *comparison) savePNG(name string, m image.Image) error {
	if c.outputDirectory == "" {
		return nil
	}
	if err := os.MkdirAll(c.outputDirectory, 0o777); err != nil {
		return err
	}
	f, err := os.Create(filepath.Join(c.outputDirectory, name))
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(f, m), f.Close())
}
