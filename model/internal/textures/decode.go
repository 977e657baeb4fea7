package textures

import (
	"fmt"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/imageio"
	"github.com/raster/raster/model/internal/imageio/texels"
)

// DecodeAll decodes the requested textures. It is called once, after all requests. A
// texture that is invalid or exceeds the budget becomes a warning.
//
// The calling goroutine reads each file and reserves its memory, in order, and other
// goroutines decode. Before a limit rejects anything, the jobs in progress are completed, so
// the textures and the warnings are those of decoding one image at a time.
func (s *Set) DecodeAll() {
	s.running = newJobGroup()
	s.scratch.Reclaim = s.running.waitForAll
	defer func() {
		s.scratch.Reclaim = nil
		s.running.waitForAll()
	}()
	errs, fallbackErrs := make([]error, len(s.entries)), make([]error, len(s.entries))
	for i, e := range s.entries {
		s.startImage(e, e.image, &errs[i])
		if e.fallback == nil {
			continue
		}
		if s.running.waitForAll(); errs[i] != nil {
			s.startImage(e, e.fallback, &fallbackErrs[i])
		}
	}
	s.running.waitForAll()
	s.scratch.CheckContext()
	for i, e := range s.entries {
		if fallbackErrs[i] != nil {
			s.warnings.AddTextureError(e.fallback.Name, fallbackErrs[i])
		}
		if e.texture == nil {
			s.warnings.AddTextureError(e.image.Name, errs[i])
		}
	}
	for _, binding := range s.bindings {
		binding.createTexture()
	}
}

// startImage starts to decode img. When that is complete, either e.result or *outcome is set.
// Exceeding the budget is such an error, but cancellation aborts the load.
func (s *Set) startImage(e *entry, img *asset.Image, outcome *error) {
	s.running.waitForCapacity()
	if s.work.failedPixels+s.work.runningPixels >= maxFailedPixels {
		s.running.waitForAll()
	}
	scratch := s.scratch.NewAllocator()
	var j *job
	*outcome = scratch.Run(func() (err error) {
		j, err = s.prepareJob(scratch, e, img)
		return err
	})
	if *outcome != nil {
		scratch.ReleaseAll()
		s.scratch.CheckContext()
		return
	}
	s.work.decodedPixels += j.decoder.Work
	s.work.runningPixels += j.decoder.Work
	run := func() { e.result, *outcome = j.run(scratch.Context()) }
	complete := func() {
		s.work.runningPixels -= j.decoder.Work
		if *outcome != nil {
			s.work.failedPixels += j.decoder.Work
			e.result = result{}
		} else {
			scratch.Transfer(j.retainedBytes, s.retained)
		}
		scratch.ReleaseAll()
	}
	s.running.start(task{run: run, complete: complete, cost: j.cost, bytes: scratch.Bytes()})
}

// prepareJob reads img, and reserves from scratch all the memory of decoding it.
func (s *Set) prepareJob(scratch *budget.Allocator, e *entry, img *asset.Image) (*job, error) {
	file, err := s.readImage(scratch, img)
	if err != nil {
		return nil, err
	}
	j, err := s.planJob(scratch, e, file)
	if err != nil {
		return nil, err
	}
	scratch.Reserve(j.estimatePeakBytes())
	return j, nil
}

// readImage reads the file of an image into memory that it reserves from scratch.
func (s *Set) readImage(scratch *budget.Allocator, img *asset.Image) (*imageio.File, error) {
	if err := s.work.checkLimit(0); err != nil {
		return nil, err
	}
	source, err := img.Open()
	if err != nil {
		return nil, err
	}
	defer func() {
		_ = source.Close() // It was only read.
		s.work.decodedPixels += scratch.Bytes() / fileBytesPerPixel
	}()
	wasRead, newReader := s.isRead[img], scratch.NewImageReader
	s.isRead[img] = true
	if img.Embedded || wasRead { // The same bytes raise the budget only once.
		newReader = scratch.NewEmbeddedReader
	}
	file, err := imageio.ReadFile(scratch, newReader(source), img.Name, budget.InputSize(source))
	if err != nil {
		return nil, err
	}
	if img.Embedded && !wasRead {
		scratch.CreditImage(file.Len())
	}
	return file, nil
}

// planJob selects the size of an entry's texture and the way to decode it, within the
// limits on memory and work.
func (s *Set) planJob(scratch *budget.Allocator, e *entry, file *imageio.File) (*job, error) {
	checkLimits := func(j *job) error {
		if err := scratch.Check(j.estimatePeakBytes()); err != nil {
			return err
		}
		return s.work.checkLimit(j.decoder.Work)
	}
	fitJob := func(maxSide int) (*job, error) {
		if j := newJob(e, file, maxSide, false); checkLimits(j) == nil {
			return j, nil
		}
		j := newJob(e, file, maxSide, true)
		return j, checkLimits(j)
	}
	j, err := fitJob(s.maxSide)
	if err != nil {
		return nil, fmt.Errorf("the image of %d×%d pixels is %w", file.Size().X, file.Size().Y, err)
	}
	if j.size != file.Size() && e.samplers.readsExactTexels {
		if full, err := fitJob(0); err == nil && s.requiresFullSize(scratch, e, file) {
			j = full
		}
	}

	// Padding only affects texels that are averaged.
	if !j.isSmall && (e.samplers.hasMipmaps || j.size != file.Size()) {
		j.used = s.masks.findUsedTexels(scratch, e.mappings, j.decodedSize)
	}
	if j.used != nil && j.decoder.Level > 0 { // The decoder blends boundary texels with the background.
		scratch.Reserve(4 * texels.MaskBytes(j.decodedSize))
		j.used = j.used.Erode(scratch.Context())
	}
	if checkLimits(j) != nil { // An atlas with seams is better than no texture.
		j.used = nil
	}
	return j, nil
}

// requiresFullSize reports whether a texture whose sampler reads exact texels is exempt
// from Set.maxSide. It is if the meshes use so few texels that each may be visible, as in
// a palette. A photograph whose sampler merely lacks mipmaps is still downsampled.
func (s *Set) requiresFullSize(scratch *budget.Allocator, e *entry, file *imageio.File) bool {
	const minNearestSide = 4096
	side := int64(s.maxSide)
	if e.samplers.hasNearest {
		side = max(side, minNearestSide)
	}
	if texels.CountTexels(file.Size()) <= side*side {
		return true
	}
	maskScratch := scratch.NewAllocator()
	defer maskScratch.ReleaseAll()
	used := s.masks.findUsedTexels(maskScratch, e.mappings, file.Size())
	return used != nil && used.Len() <= side*side
}
