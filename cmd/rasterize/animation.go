package main

import (
	"bytes"
	"cmp"
	"image/gif"
	"io"
	"runtime"

	"github.com/raster/raster/internal/parallel"
)

// encodeAnimation writes the same bytes as gif.EncodeAll, for an animation from package preview.
// It encodes pairs of frames in parallel as separate files, and joins their image blocks.
func encodeAnimation(w io.Writer, animation *gif.GIF) error {
	const framesPerFile = 2 // A file of one frame would lack the extension that makes it loop.
	frameCount := len(animation.Image)
	fileCount := (frameCount + framesPerFile - 1) / framesPerFile
	// Files are encoded in rounds, which bounds the memory of those that wait to be written.
	files := make([]bytes.Buffer, min(fileCount, 4*runtime.GOMAXPROCS(0)))
	errs := make([]error, len(files))
	for firstFile := 0; firstFile < fileCount; firstFile += len(files) {
		round := files[:min(len(files), fileCount-firstFile)]
		parallel.ForEachTask(len(round), 1, func(i int) {
			start, subsequence := (firstFile+i)*framesPerFile, *animation
			end := min(start+framesPerFile, frameCount)
			if subsequence.Image, subsequence.Delay = subsequence.Image[start:end], subsequence.Delay[start:end]; start > 0 {
				subsequence.LoopCount = -1
			}
			round[i].Reset()
			errs[i] = gif.EncodeAll(&round[i], &subsequence)
		})
		if err := cmp.Or(errs...); err != nil {
			return err
		}
		for i := range round {
			blocks := round[i].Bytes()
			if firstFile+i > 0 {
				blocks = blocks[computeGIFHeaderSize(blocks):]
			}
			if firstFile+i < fileCount-1 {
				blocks = blocks[:len(blocks)-1] // without the trailer
			}
			if _, err := w.Write(blocks); err != nil {
				return err
			}
		}
	}
	return nil
}

// computeGIFHeaderSize returns the size of the signature, the screen descriptor and the global
// color table, which file must have.
func computeGIFHeaderSize(file []byte) int {
	const fixedSize, flagsOffset = 13, 10
	return fixedSize + 3*(2<<(file[flagsOffset]&7))
}
