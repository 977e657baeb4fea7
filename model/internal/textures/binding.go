package textures

import (
	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
)

// A Binding is a requested texture and its sampler. Its methods are valid after
// [Set.DecodeAll], and accept a nil receiver. They do not modify it, so poses may call
// them concurrently.
type Binding struct {
	bindingKey
	texture *raster.Texture // nil if it could not be decoded
}

type bindingKey struct {
	entry   *entry
	sampler asset.Sampler
}

// Texture returns the texture, or nil if it could not be decoded. It is clamped along
// each axis that the mesh does not tile, where wrapping would only blend opposite edges.
func (b *Binding) Texture() *raster.Texture {
	if b == nil {
		return nil
	}
	return b.texture
}

// createTexture applies the sampler to the entry's texture, if that has been decoded.
func (b *Binding) createTexture() {
	if b.entry.texture != nil {
		b.texture = new(*b.entry.texture) // The copy shares the texels.
		b.texture.Filter, b.texture.WrapU, b.texture.WrapV = b.selectFilter(), b.sampler.Wrap[0], b.sampler.Wrap[1]
	}
}

func (b *Binding) selectFilter() raster.Filter {
	isNearest := b.sampler.Magnification == asset.FilterNearest
	switch {
	case b.sampler.Magnification == asset.FilterBySize && b.entry.isSmall, isNearest && b.sampler.NoMipmaps:
		return raster.Nearest
	case isNearest:
		return raster.NearestUpClose
	case b.sampler.NoMipmaps:
		return raster.Bilinear
	}
	return raster.Trilinear
}

// An AlphaKind classifies a set of alpha values.
type AlphaKind uint8

// The kinds of alpha.
const (
	Opaque      AlphaKind = iota // only 1
	Binary                       // only 0 and 1
	Translucent                  // any value
)

// AlphaKind classifies the sampled values of alpha. It is Opaque if there is no texture.
func (b *Binding) AlphaKind() AlphaKind {
	switch t := b.Texture(); {
	case t == nil || b.entry.alpha.IsOpaque():
		return Opaque
	case b.entry.alpha.HasFraction || t.Filter != raster.Nearest:
		return Translucent
	}
	return Binary
}

// IsClear reports whether there is a texture and all its texels are fully transparent.
func (b *Binding) IsClear() bool { return b.Texture() != nil && b.entry.alpha.Max == 0 }

// IsCoverage reports whether Request.AlphaCutoff was applied to the texels, so that
// filtered alpha is the fraction of the area that passes the alpha test.
func (b *Binding) IsCoverage() bool { return b != nil && b.entry.isCoverage }
