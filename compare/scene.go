package main

import (
	"image"
	"image/color"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/shade"
)

// These parameters are common to all scenes. The specular exponent is 32.
var (
	background     = color.RGBA{24, 26, 32, 255}
	lightDirection = mgl32.Vec3{0.4, 0.7, 0.6}.Normalize()
)

const ambient, diffuse, specular = 0.2, 0.8, 0.5

// A scene is a raster.Scene and the data that OpenGL needs to draw the same image.
type scene struct {
	raster.Scene
	size      image.Point
	eye       mgl32.Vec3
	glObjects []glObject // one for each object

	depthOnly     bool // there is no color buffer
	constantDepth bool // all vertices have the same depth, so OpenGL's depth test is disabled

	// drawWithImageDraw, if not nil, draws the same image with image/draw.
	drawWithImageDraw func(*image.RGBA)

	// shadowPass, if not nil, is drawn into shadowMap at the start of each frame.
	shadowPass *scene
	shadowMap  *shade.ShadowMap
	// glTextures are the additional GLSL textures, at bindings 1 and up.
	glTextures []glTexture
}

// A glTexture is a mipmapped texture or, if layerCount > 0, a lookup texture without mipmaps.
type glTexture struct {
	pixels     *image.RGBA
	srgb       bool
	layerCount int // the layers are stacked vertically in pixels
}

// A glObject describes an object to OpenGL.
type glObject struct {
	mesh     *raster.Mesh // with its triangles in blending order
	material *material
	clip     image.Rectangle
}

// A material describes a shader to both rasterizers. Its base color is the vertex
// color, unless color or texture is set.
type material struct {
	color       color.RGBA
	texture     *image.RGBA
	nearest     bool // the texture is not filtered
	tinted      bool // the texture is multiplied by the vertex color
	flat        bool // a triangle's vertices have one color
	lit         bool
	useGoShader bool // raster lights the color with goPhong
	translucent bool // OpenGL must enable blending; raster detects translucency itself

	// These are optional custom shaders. By default both are derived from the fields above.
	shader raster.Shader
	glsl   string // replaces shaderSource, with the same macro definitions
}

// newScene returns an empty scene with the default camera.
func newScene(size image.Point, samples int) *scene {
	s := &scene{Samples: samples, size: size}
	s.setCamera(mgl32.Vec3{0, 0.4, 3}, mgl32.Vec3{}, 0.1, 100)
	return s
}

// setCamera sets the view and projection matrices.
func (s *scene) setCamera(eye, target mgl32.Vec3, near, far float32) {
	s.eye = eye
	s.View = mgl32.LookAtV(eye, target, mgl32.Vec3{0, 1, 0})
	s.Projection = mgl32.Perspective(mgl32.DegToRad(45), float32(s.size.X)/float32(s.size.Y), near, far)
}

// addObject appends o, with the shader of mat. o.Model must not scale non-uniformly or mirror.
func (s *scene) addObject(o raster.Object, mat *material) (err error) {
	if mat.shader == nil {
		if mat.shader, err = mat.newShader(s.eye); err != nil {
			return err
		}
	}
	o.Shader = mat.shader
	s.Objects = append(s.Objects, o)
	s.glObjects = append(s.glObjects, glObject{mesh: o.Mesh, material: mat, clip: image.Rectangle{Max: s.size}})
	return nil
}

// prepareMeshes replaces each object's Mesh with a PreparedMesh, which objects with the
// same Mesh share. It is not timed.
func (s *scene) prepareMeshes() (err error) {
	prepared := map[*raster.Mesh]*raster.PreparedMesh{}
	for i := range s.Objects {
		o := &s.Objects[i]
		if prepared[o.Mesh] == nil {
			if prepared[o.Mesh], err = raster.Prepare(o.Mesh); err != nil {
				return err
			}
		}
		o.Mesh, o.Prepared = nil, prepared[o.Mesh]
	}
	return nil
}

func (mat *material) newShader(eye mgl32.Vec3) (base raster.Shader, err error) {
	switch {
	case mat.useGoShader:
		return &goPhong{base: normalizeColor(mat.color).Vec3(), eye: eye}, nil
	case mat.texture != nil:
		base, err = mat.newTexture()
	case mat.color != color.RGBA{}:
		base = raster.Solid(mat.color)
	default:
		base = raster.VertexColors
	}
	if !mat.lit {
		return base, err
	}
	return &raster.Phong{
		Base: base, Lights: []raster.Light{{Toward: lightDirection}},
		Ambient: ambient, Diffuse: diffuse, Specular: specular, Shininess: 32,
	}, err
}

func (mat *material) newTexture() (raster.Shader, error) {
	t, err := raster.NewTexture(mat.texture)
	if err != nil {
		return nil, err
	}
	if mat.nearest {
		t.Filter = raster.Nearest
	}
	if mat.tinted {
		return raster.Multiply(t, raster.VertexColors), nil
	}
	return t, nil
}

// channelTolerance returns the maximum channel difference between two correct images.
func (s *scene) channelTolerance() int {
	switch {
	case len(s.glTextures) > 0, slices.ContainsFunc(s.glObjects, func(p glObject) bool { return p.material.texture != nil && !p.material.nearest }):
		return 24 // llvmpipe approximates the mipmap level, once for each 2×2 pixels
	case s.Samples > 1:
		return 12 // llvmpipe shades a partially covered pixel at its center, and raster at a sample
	}
	return 4
}

// maxMismatch returns the fraction of drawn pixels that may exceed channelTolerance. These
// are edge pixels, where OpenGL rounds and extrapolates differently, and their fraction
// grows as the image shrinks.
func (s *scene) maxMismatch() float64 { return 3 / float64(s.size.Y) }

// normalizeColor returns c's channels scaled to [0, 1].
func normalizeColor(c color.RGBA) mgl32.Vec4 {
	return mgl32.Vec4{float32(c.R), float32(c.G), float32(c.B), float32(c.A)}.Mul(1.0 / 255)
}
