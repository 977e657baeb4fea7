// Package posebound lets package model describe the largest pose of a model to package
// preview, whose memory bound must cover poses that it has not sampled.
package posebound

import "github.com/raster/raster"

// A Bound is an upper bound of every pose and material variant of a model.
type Bound struct {
	// Objects holds each object that some pose may have, undeformed and untransformed. Objects
	// that may be deformed differently have different Mesh pointers.
	Objects []raster.Object
	// Bytes is the memory that the evaluation of one pose allocates.
	Bytes int64
	// LightCount is the number of lights, visible or not.
	LightCount int
	// AnimatesMaterials says that the shaders of a pose may differ from those of Objects in
	// any factor, such as alpha or transmission.
	AnimatesMaterials bool
}

// A Source computes a Bound.
type Source interface {
	// ComputeBound returns the Bound for the material variant at an index, or -1 for none.
	ComputeBound(variant int) Bound
}

// A Selection is a Source and the variant that a model has. A *model.Model holds one as a
// sealed.Field. Its Source is nil if the model has no animations and no variants.
type Selection struct {
	Source  Source
	Variant int
}
