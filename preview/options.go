package preview

import (
	"cmp"
	"fmt"
	"image"
	"image/color"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model"
	"github.com/raster/raster/pbr"
)

// Options control how a model is rendered. The zero value suits any model.
type Options struct {
	// Size is in pixels, up to MaxSide on each axis and MaxPixels in total. Zero means 512×512.
	Size image.Point
	// Background may be translucent or transparent. Nil means white.
	Background color.Color
	// Color is the color of surfaces that have none: a nil Shader without vertex colors, a
	// Phong without a Base, or a pbr.Material without a Color and a ColorMap.
	// Nil means a bluish gray.
	Color color.Color

	// Side is the side of the upright model that faces the eye.
	Side Side
	// From, unless it is zero, replaces Side. It is the direction to the eye, in the
	// model's coordinates.
	From mgl32.Vec3
	// Up is the model's axis that points up. Zero means that of the Model.
	Up mgl32.Vec3
	// Orthographic selects an orthographic projection.
	Orthographic bool

	// At most one of Frame, Projection and Camera may be set. The last two replace Side,
	// From and Orthographic.

	// Frame, unless it is zero, is the box that fills the image instead of the model.
	Frame raster.Box
	// View and Projection, unless both are zero, are the matrices of the image, as in a
	// [raster.Scene]. A zero View is the identity.
	View, Projection mgl32.Mat4
	// Camera, if not nil, is an index into the model's Cameras.
	Camera *int

	// Animation, if not nil, is an index into the model's Animations. The framing and the
	// ground are then those of the whole clip, and the pose is that at time 0 until
	// [Stage.SetTime]. To frame one pose, draw the result of [model.Model.SampleAnimation].
	Animation *int
	// Variant, unless it is empty, is one of the model's Variants.
	Variant string
	// Lights selects the lights of mode Lit.
	Lights Lights

	// Mode selects what the image shows.
	Mode Mode
	// Edges draws lines along the creases, boundaries and silhouettes of the model. Mode
	// LineDrawing always has them.
	Edges bool
	// Environment lights the model in mode Lit, with its +y along the up axis and its -z
	// behind the model. Nil means a studio that moves with the eye.
	// [model.Loader.LoadEnvironment] reads one from a file.
	Environment *pbr.Environment
	// Exposure multiplies the light in mode Lit, so 2 is one stop brighter. Zero means 1.
	Exposure float32
	// Normals selects the source of the normals.
	Normals Normals
	// NoOcclusion disables ambient occlusion and the eye-dome lighting of point clouds, and
	// NoShadow disables the ground shadow. Only mode Lit has those effects.
	NoOcclusion, NoShadow bool

	// Samples is the number of samples per pixel: 1, 2, 4, 8 or 16. Zero means 4.
	Samples int
	// Rasterizer changes only the speed. Nil means raster.Auto.
	Rasterizer raster.Rasterizer
}

// The limits on an image's size.
const (
	MaxSide   = 1 << 15
	MaxPixels = 1 << 28
)

// A Side is a side of an upright model. The front is +z, or -y if z is up, or +y if -z is.
type Side uint8

// The sides.
const (
	// Corner is from the front, right and above. A flat model is seen more face-on.
	Corner Side = iota
	Front
	Back
	Left
	Right
	Top
	Bottom
)

// A Mode selects what an image shows of a model.
type Mode uint8

// The modes.
const (
	Lit          Mode = iota // its materials, under lights that move with the eye
	Unlit                    // its colors alone, for a scan whose texture has baked lighting
	FaceColors               // each triangle in a random color, the same every time
	Wireframe                // the visible edges of the triangles, dark on a pale surface
	NormalColors             // red is right, green is up and blue is toward the eye
	LineDrawing              // the visible lines of Options.Edges, with no surfaces
)

// Lights says where the light in an image comes from.
type Lights uint8

// The sources of light.
const (
	// StudioLights are those of this package.
	StudioLights Lights = iota
	// FileLights are the model's Lights, of which it must have from 1 to MaxLights, over a
	// dim environment. They light only PBR materials. The exposure is measured in the first view.
	FileLights
)

// Normals says where the normals of a model's faces come from.
type Normals uint8

// The sources of normals.
const (
	FileNormals   Normals = iota // the normals of the model's vertices
	SmoothNormals                // generated, smooth except across edges sharper than 44°
	FlatNormals                  // generated, one for each face
)

// MaxTextureSide returns the largest texture size that the image needs, for the field
// of that name in a [model.Loader]. A large texture then takes far less time and memory.
func (o Options) MaxTextureSide() int {
	// Below this the savings are small, and the charts of an atlas would bleed into each other.
	const minSize = 1024
	size := cmp.Or(o.Size, defaultSize)
	return max(minSize, 2*min(max(size.X, size.Y), MaxSide))
}

// Loader returns a model.Loader that decodes only the textures that an image with these options
// needs, at the size that it needs.
func (o Options) Loader() model.Loader {
	loader := model.Loader{MaxTextureSide: o.MaxTextureSide(), NoVariants: o.Variant == ""}
	if !o.Mode.readsAlpha() {
		loader.Maps = model.NoMaps
	} else if o.Mode != Lit {
		loader.Maps = model.ColorMaps
	}
	return loader
}

var defaultSize = image.Pt(512, 512)

func (o Options) withDefaults(m *model.Model) Options {
	o.Size = cmp.Or(o.Size, defaultSize)
	o.Up = cmp.Or(o.Up, m.Up, mgl32.Vec3{0, 1, 0})
	o.Samples = cmp.Or(o.Samples, 4)
	o.Exposure = cmp.Or(o.Exposure, 1)
	for _, index := range []**int{&o.Camera, &o.Animation} {
		if *index != nil {
			*index = new(**index) // The caller may reuse its variable.
		}
	}
	if o.Background == nil {
		o.Background = color.White
	}
	if o.Color == nil {
		o.Color = color.RGBA{0x94, 0xa1, 0xb4, 0xff}
	}
	if o.Rasterizer == nil {
		o.Rasterizer = raster.Auto
	}
	return o
}

// clampSize returns o.Size, with each dimension clamped to its valid range.
func (o Options) clampSize() image.Point {
	return image.Pt(min(max(o.Size.X, 1), MaxSide), min(max(o.Size.Y, 1), MaxSide))
}

func (o *Options) validate(m *model.Model) error {
	switch w, h := o.Size.X, o.Size.Y; {
	case min(w, h) < 1 || max(w, h) > MaxSide || w*h > MaxPixels:
		return fmt.Errorf("preview: invalid Size %d×%d: must be from 1 to %d on each axis, and at most %d pixels", w, h, MaxSide, MaxPixels)
	case !exact.IsFinite(o.From[:]...):
		return fmt.Errorf("preview: invalid From %v: must be finite", o.From)
	case !exact.IsFinite(o.Up[:]...):
		return fmt.Errorf("preview: invalid Up %v: must be finite", o.Up)
	case !exact.IsFinite(o.Exposure) || o.Exposure < 0:
		return fmt.Errorf("preview: invalid Exposure %v: must be finite and >= 0", o.Exposure)
	case o.Side > Bottom:
		return fmt.Errorf("preview: unknown Side %d", o.Side)
	case o.Mode > LineDrawing:
		return fmt.Errorf("preview: unknown Mode %d", o.Mode)
	case o.Normals > FlatNormals:
		return fmt.Errorf("preview: unknown Normals %d", o.Normals)
	case o.Lights > FileLights:
		return fmt.Errorf("preview: unknown Lights %d", o.Lights)
	case o.Animation != nil && (*o.Animation < 0 || *o.Animation >= len(m.Animations)):
		return fmt.Errorf("preview: invalid Animation %d: the model has %d animations", *o.Animation, len(m.Animations))
	}
	return o.validateFraming()
}

func (o *Options) validateFraming() error {
	hasFrame, hasMatrices := o.Frame != raster.Box{}, o.View != mgl32.Mat4{} || o.Projection != mgl32.Mat4{}
	switch {
	case hasFrame && (o.Frame.Empty() || o.Frame.Min == o.Frame.Max):
		return fmt.Errorf("preview: invalid Frame %v: must be finite, not empty and not a point", o.Frame)
	case hasFrame && (hasMatrices || o.Camera != nil):
		return fmt.Errorf("preview: invalid Frame %v: must be zero with View, Projection or Camera", o.Frame)
	case hasMatrices && o.Camera != nil:
		return fmt.Errorf("preview: invalid Camera %d: must be nil with View or Projection", *o.Camera)
	case hasMatrices:
		return validateCamera(&o.View, &o.Projection)
	}
	return nil
}
