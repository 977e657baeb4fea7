package texels

import (
	"errors"
	"image"
	"iter"
)

// errStopped reports that the loop over the strips has ended early.
var errStopped = errors.New("the iteration was stopped")

// IterateStrips yields each strip that decode passes to emit, and then any error of decode. If emit
// returns an error, decode must return it.
func IterateStrips(decode func(emit func(strip image.Image) error) error) iter.Seq2[image.Image, error] {
	return func(yield func(image.Image, error) bool) {
		err := decode(func(strip image.Image) error {
			if !yield(strip, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}
