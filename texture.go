package raster

import (
	"fmt"
	"image"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/enum"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/internal/sealed"
	"github.com/raster/raster/internal/surface"
	"github.com/raster/raster/internal/texture"
)

// A Texture is a shader that samples an image at each fragment's UV. It stores 8 bits of
// each channel, and filters as Direct3D 11 does.
//
// Any number of draws may use one at once. A copy of a Texture shares its texels, so one
// image can be sampled with several settings.
type Texture struct {
	// Filter is the texture filter. The default is Trilinear.
	Filter Filter
	// WrapU and WrapV are the wrap modes outside [0, 1]. The default is Repeat.
	WrapU, WrapV Wrap
	// Anisotropy, from 2 to 16, is the maximum number of samples for a pixel. It reduces
	// blur at oblique angles, and requires a Filter with mipmaps.
	Anisotropy int

	mipmapField
}

type mipmapField = sealed.Field[*texture.Mipmap]

func (t *Texture) mipmap() *texture.Mipmap { return *sealed.FieldValue(&t.mipmapField) }

// A Filter is a method of interpolating the texels near a point.
type Filter uint8

// The filters.
const (
	Trilinear      Filter = iota // bilinear in the two nearest mipmap levels, and linear between them
	Bilinear                     // the four nearest texels of the full image
	Nearest                      // the one texel under the point, for pixel art
	NearestUpClose               // Nearest for magnification, and Trilinear for minification
)

// String returns the name of the constant, such as "Bilinear".
func (f Filter) String() string {
	return enum.Format(f, []string{Trilinear: "Trilinear", Bilinear: "Bilinear", Nearest: "Nearest", NearestUpClose: "NearestUpClose"})
}

// A Wrap defines the texels outside a texture's edges.
type Wrap uint8

// The wrap modes.
const (
	Repeat Wrap = iota // the image is tiled
	Clamp              // the texels at the edge are extended
	Mirror             // the image is tiled, and alternate tiles are mirrored
)

// String returns the name of the constant, such as "Clamp".
func (w Wrap) String() string {
	return enum.Format(w, []string{Repeat: "Repeat", Clamp: "Clamp", Mirror: "Mirror"})
}

const maxTexels = 1 << 28

// An Encoding defines how the values in a texture's image are interpreted, and therefore
// how they are filtered. Zero is for colors, which are premultiplied and filtered without
// conversion.
//
// A Texture as a Shader returns premultiplied colors in any Encoding. [Texture.Lookup] and
// package shade return the filtered values.
type Encoding uint8

// The encodings, which may be combined.
const (
	// SRGB converts colors to linear light before filtering and mipmap generation. It is
	// correct for colors that will be lit, and takes twice the memory.
	SRGB Encoding = 1 << iota
	// Straight does not multiply by alpha, so the four channels are independent. It is
	// for data, such as a normal map.
	Straight
)

// String returns the names of the flags, such as "SRGB|Straight".
func (e Encoding) String() string {
	return enum.FormatFlags(e, "SRGB", "Straight")
}

// NewTexture creates a Texture from a copy of src, which may have up to 32,768 pixels in
// each dimension and 2²⁸ in total. It takes about 7 bytes for each pixel. An *image.Uniform
// becomes one texel.
func NewTexture(src image.Image) (*Texture, error) { return NewTextureAs(src, 0) }

// NewTextureAs is like [NewTexture], with an Encoding.
func NewTextureAs(src image.Image, e Encoding) (*Texture, error) {
	if e > SRGB|Straight {
		return nil, fmt.Errorf("raster: unknown Encoding %d", e)
	}
	if err := checkTextureSource(src); err != nil {
		return nil, err
	}
	r := src.Bounds()
	if _, ok := src.(*image.Uniform); ok {
		r = image.Rect(0, 0, 1, 1)
	}
	if r.Empty() {
		return nil, fmt.Errorf("raster: invalid texture bounds %v: must contain at least one pixel", r)
	}
	if w, h := uint(r.Dx()), uint(r.Dy()); w > maxDimension || h > maxDimension || w*h > maxTexels {
		return nil, fmt.Errorf("raster: invalid texture size %d×%d: must be at most %d in each dimension and %d pixels in total", w, h, maxDimension, maxTexels)
	}
	t := new(Texture)
	*sealed.FieldValue(&t.mipmapField) = texture.NewMipmap(src, r, texture.Encoding(e))
	return t, nil
}

func checkTextureSource(src image.Image) error {
	u, ok := src.(*image.Uniform)
	if !ok {
		return findLayout(new(surface.Layout), src)
	}
	if u == nil || u.C == nil {
		return errNilImage
	}
	return nil
}

// Bounds returns the texels of the full image. The first is (0, 0).
func (t *Texture) Bounds() image.Rectangle {
	if t == nil || t.mipmap() == nil {
		return image.Rectangle{}
	}
	return image.Rectangle{Max: t.mipmap().Size}
}

// Encoding returns the encoding that the texture was created with.
func (t *Texture) Encoding() Encoding {
	if t == nil || t.mipmap() == nil {
		return 0
	}
	return Encoding(t.mipmap().Encoding)
}

// Update replaces the texels r with the pixels of src from sp on, as draw.Draw does
// with draw.Src, and updates the mipmaps. Its cost is proportional to r. It modifies
// all copies of t, and must not be called while any is in use.
func (t *Texture) Update(r image.Rectangle, src image.Image, sp image.Point) error {
	if _, err := t.sampler(); err != nil {
		return fmt.Errorf("raster: %w", err)
	}
	if err := checkTextureSource(src); err != nil {
		return err
	}
	toSource := sp.Sub(r.Min)
	srcRect := r.Intersect(t.Bounds()).Add(toSource).Intersect(src.Bounds())
	if !srcRect.Empty() {
		t.mipmap().Update(srcRect.Sub(toSource), src, srcRect.Min)
	}
	return nil
}

// Lookup returns red, green, blue and alpha at uv, from 0 to 1, in the texture's Encoding.
// size is the width of the filter footprint, in the units of uv: zero samples the
// full-resolution image. It panics if the texture is invalid.
func (t *Texture) Lookup(uv mgl32.Vec2, size float32) mgl32.Vec4 {
	return t.mustSampler().Lookup(uv, size)
}

// sampler validates t, and returns its current sampling state.
func (t *Texture) sampler() (texture.Sampler, error) {
	if t == nil {
		return texture.Sampler{}, program.ErrNoMipmap
	}
	return program.NewSampler(t, t.Filter, t.WrapU, t.WrapV, t.Anisotropy)
}

func (t *Texture) mustSampler() texture.Sampler {
	s, err := t.sampler()
	if err != nil {
		panic("raster: " + err.Error())
	}
	return s
}

// Inputs implements [Shader].
func (*Texture) Inputs() Inputs { return InputUV }

// Shade implements [Shader]. It sets f.Color to the texture at f.UV.
func (t *Texture) Shade(f *Fragments) { f.shadeInPlace(t) }

func (t *Texture) bindShader(*binder) (program.Binding, error) {
	s, err := t.sampler()
	if err != nil {
		return program.Binding{}, err
	}
	b := program.BindLeaf(program.InputUV, s.Mipmap.Opaque())
	b.Material.Attributes = s.RequiredAttributes()
	return b, nil
}

func (t *Texture) shadeRows(f *Fragments, dst, _ *layout.ColorRows) *layout.ColorRows {
	f.requireInputs(InputUV)
	s, batch := t.mustSampler(), f.batch() // Draw cannot validate a texture inside a custom shader.
	batch.Sample(dst, s, batch.Coordinates)
	s.Mipmap.Encoding.ToDisplay(dst, batch.Len)
	return dst
}
