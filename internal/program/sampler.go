package program

import (
	"errors"
	"fmt"

	"github.com/raster/raster/internal/sealed"
	"github.com/raster/raster/internal/texture"
)

const maxAnisotropy = 16

// ErrNoMipmap is the error for a nil or zero raster.Texture.
var ErrNoMipmap = errors.New("the Texture is not from NewTexture or NewTextureAs")

// NewSampler validates the fields of the raster.Texture t, and returns its sampler.
func NewSampler[F, W ~uint8](t sealed.Holder[*texture.Mipmap], filter F, wrapU, wrapV W, anisotropy int) (texture.Sampler, error) {
	s := texture.Sampler{
		Mipmap: *sealed.ValueOf(t), Filter: texture.Filter(filter), Anisotropy: uint8(anisotropy),
		Wrap: [2]texture.Wrap{texture.Wrap(wrapU), texture.Wrap(wrapV)},
	}
	switch wrap := max(s.Wrap[0], s.Wrap[1]); {
	case s.Mipmap == nil:
		return s, ErrNoMipmap
	case s.Filter > texture.NearestUpClose:
		return s, fmt.Errorf("unknown Texture.Filter %d", filter)
	case wrap > texture.Mirror:
		return s, fmt.Errorf("unknown Wrap %d in Texture.WrapU or Texture.WrapV", wrap)
	case anisotropy < 0 || anisotropy > maxAnisotropy:
		return s, fmt.Errorf("invalid Texture.Anisotropy %d: must be from 0 to %d", anisotropy, maxAnisotropy)
	}
	return s, nil
}
