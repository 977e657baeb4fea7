// Package textures converts the images of one load to raster.Textures.
//
// All textures are requested first, and decoded afterwards. The meshes that use an image
// are then known, which allows the padding of atlases, and textures get only the memory
// that the geometry leaves.
package textures

import (
	"sort"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/warning"
)

// A Usage selects the channels that a material reads from an image.
type Usage uint8

// The usages.
const (
	Color         Usage = iota // color, and alpha if it appears to be opacity
	ColorAndAlpha              // color and alpha
	OpaqueColor                // color only
	Channels                   // four independent channels, not premultiplied
	Mask                       // white, with the image's alpha or else its brightness as alpha
)

// A Request describes one use of a texture on one mesh.
type Request struct {
	Texture  *asset.Texture
	Usage    Usage
	Encoding raster.Encoding
	// IsNormalMap requests the Z of a unit vector in blue, if the image has only red and green.
	IsNormalMap bool
	// AlphaCutoff, if positive, is the threshold of the material's alpha test.
	// [Binding.IsCoverage] reports whether it was applied to the texels.
	AlphaCutoff float32
	// Mesh is the mesh that the texture is mapped to.
	Mesh *raster.Mesh
	// UV returns the texture coordinates of a vertex of Mesh. Nil selects Vertex.UV.
	UV func(vertex uint32) mgl32.Vec2
}

// A Set is the textures of one load.
type Set struct {
	retained, scratch *budget.Allocator
	warnings          *warning.List
	maxSide           int

	entries      []*entry // in the order of their first requests
	entriesByKey map[entryKey]*entry
	bindings     map[bindingKey]*Binding
	isRead       map[*asset.Image]bool
	masks        maskCache
	work         workCounter
	running      *jobGroup // during DecodeAll
}

// An entryKey has everything that determines the texels of a texture.
type entryKey struct {
	image         *asset.Image
	fallback      *asset.Image
	usage         Usage
	encoding      raster.Encoding
	isLinearLight bool // Colors are averaged in linear light, as in the mipmaps of raster.SRGB.
	isNormalMap   bool
	minAlpha      int // the smallest 8-bit alpha that passes the alpha test, from 0 to 256
}

// An entry is the texels that one or more bindings share.
type entry struct {
	entryKey
	mappings []mapping
	samplers samplerSummary
	result   // zero before DecodeAll, and if decoding fails
}

// A samplerSummary describes the samplers of all the bindings of an entry.
type samplerSummary struct {
	hasMipmaps, hasLinear, hasNearest bool
	// readsExactTexels reports that a sampler has no mipmaps or a nearest filter.
	readsExactTexels bool
}

func (s *samplerSummary) addSampler(sampler asset.Sampler) {
	isNearest := sampler.Magnification == asset.FilterNearest
	s.hasMipmaps = s.hasMipmaps || !sampler.NoMipmaps
	s.hasLinear = s.hasLinear || !isNearest
	s.hasNearest = s.hasNearest || isNearest
	s.readsExactTexels = s.readsExactTexels || isNearest || sampler.NoMipmaps
}

// NewSet returns an empty set. Its textures are reserved from retained, and its own
// tables from scratch. An image is halved until neither side exceeds maxSide, unless
// maxSide is zero or the image is a palette or pixel art whose sampler reads exact texels.
func NewSet(retained, scratch *budget.Allocator, warnings *warning.List, maxSide int) *Set {
	return &Set{
		retained: retained, scratch: scratch, warnings: warnings, maxSide: maxSide,
		entriesByKey: map[entryKey]*entry{}, bindings: map[bindingKey]*Binding{},
		isRead: map[*asset.Image]bool{}, work: workCounter{budget: scratch.Budget},
	}
}

// Request records a use of a texture. It returns nil if r.Texture or its Image is nil.
// Requests that result in the same texels and sampler return the same Binding.
func (s *Set) Request(r Request) *Binding {
	if r.Texture == nil || r.Texture.Image == nil {
		return nil
	}
	const recordBytes = 512 // an entry or a Binding, and its slots in the tables
	key := entryKey{image: r.Texture.Image, fallback: r.Texture.Fallback, usage: r.Usage, encoding: r.Encoding, isLinearLight: r.Encoding&raster.SRGB != 0}
	key.isNormalMap = r.IsNormalMap
	if r.Usage != Channels {
		key.minAlpha = sort.Search(256, func(alpha int) bool { return !(float32(alpha)/255 < r.AlphaCutoff) })
	}
	e := s.entriesByKey[key]
	if e == nil {
		s.scratch.Reserve(recordBytes)
		e = &entry{entryKey: key}
		s.entriesByKey[key], s.entries = e, append(s.entries, e)
	}
	m := mapping{r.Mesh, r.UV}
	e.samplers.addSampler(r.Texture.Sampler)
	e.mappings = s.scratch.Append(e.mappings, m)

	binding := bindingKey{e, r.Texture.Sampler}
	for axis, isTiled := range m.findTiledAxes(s.scratch.Budget) {
		if !isTiled {
			binding.sampler.Wrap[axis] = raster.Clamp
		}
	}
	if s.bindings[binding] == nil {
		s.scratch.Reserve(recordBytes)
		s.bindings[binding] = &Binding{bindingKey: binding}
	}
	return s.bindings[binding]
}
