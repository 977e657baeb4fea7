// Package model reads glTF, GLB, 3MF, OBJ, STL and PLY files into objects that
// are ready to draw.
//
// The format is detected from the content, not the name. A malformed file is an error
// that gives the location. A missing or invalid material or texture is
// only a warning, and the model is drawn without it.
//
// Names inside a model file never resolve outside the model's directory or the
// caller's file system, whether by "..", an absolute path or a link. Nothing is
// fetched from a network.
//
// A load stays within a memory budget. Use a [Loader] to set that, to cancel a
// load, or to share memory among loads that run concurrently.
//
// Importing this package registers the PNG, JPEG, GIF, BMP, TIFF, WebP, TGA and Radiance
// formats with package image, for the whole program.
package model

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/posebound"
	"github.com/raster/raster/internal/sealed"
	"github.com/raster/raster/model/internal/assemble"
)

// A Model is the content of a model file.
type Model struct {
	// Name is the name of the file without its directory and extension, or empty if there is
	// no file. It names the model's Part in an assembly.
	Name string
	// Objects hold the file's triangles, lines and points, grouped by
	// part and material. A loaded model has at least one. Objects may share a Mesh or a Shader, and
	// meshes their Vertices. Each has a Model matrix, which may be the identity.
	//
	// Each Shader is a *raster.Phong, but in glTF it is that of a pbr.Material
	// under the default lighting. [pbr.MaterialOf] returns the material.
	Objects []raster.Object
	// Bounds is the smallest box around the objects' finite positions, after
	// their Model matrices are applied.
	Bounds raster.Box
	// Origin was subtracted from every position. It is zero unless the model
	// is so far from zero, as surveys are, that float32 would lose precision.
	Origin mgl64.Vec3
	// Up is the up axis, by the format's specification or convention: +z in STL
	// and 3MF, and +y in the others.
	Up mgl32.Vec3
	// Unit is the length of one unit in meters, or zero if the format does not define it.
	Unit float64
	// Format is the format of the file.
	Format Format
	// Plates are the names of all build plates in the file, whichever [Loader.Plate] selected.
	// A name may be empty. A file that defines no plates has one, with no name.
	Plates []string
	// Warnings report what was omitted, such as a texture that was not found.
	Warnings []error
	// Files are the material libraries, buffers and textures that were opened,
	// usable or not. They are paths of the operating system, or from LoadFS, names
	// in its file system.
	Files []string

	// Parts are the named ranges of Objects, in depth-first order.
	Parts []Part
	// Animations are the clips of a glTF file. Objects are in the rest pose, unless the model
	// is a result of [Model.SampleAnimation].
	Animations []Animation
	// Variants are the names of a glTF file's material variants, for [Model.WithVariant].
	Variants []string
	// Cameras and Lights are those of a glTF scene, in the model's pose. The objects' shaders
	// do not use the lights.
	Cameras []Camera
	Lights  []Light

	scene *assemble.Scene // nil if there are no animations and no variants
	state assemble.State
	poseBoundField
	partEdits   []func(*Model) // applied to each new pose
	appendState *appendState   // nil until AddModel is called
}

type poseBoundField = sealed.Field[posebound.Selection]
