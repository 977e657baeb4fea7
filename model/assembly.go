package model

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/assemble"
)

// AddModel adds the objects of part to m, which may be the zero Model. It shares the meshes
// and shaders of part, and does not modify it.
//
// The part is first rotated to the Up axis of m, and scaled to its Unit if both units are
// known. Then transform, which must be affine and invertible, positions it in the coordinates
// of m. Zero means the identity. Both models' Origins are accounted for, so models of one site
// line up. An m that has no objects takes any Up, Unit and Origin that it lacks from the part.
//
// The objects become a Part that is named part.Name, unless that is empty, and contains the
// part's own Parts. Bounds, Cameras, Lights, Warnings and Files are merged. The result is static:
// it has the current poses and materials of both models, and no Animations or Variants.
func (m *Model) AddModel(part *Model, transform mgl32.Mat4) error {
	if part == nil {
		return errors.New("invalid part: it is nil")
	}
	placement := cmp.Or(exact.WidenMat(&transform), mgl64.Ident4())
	if _, isInvertible := exact.InvertMat(placement); !isInvertible || !exact.IsFinite(transform[:]...) || placement.Row(3) != (mgl64.Vec4{3: 1}) {
		return fmt.Errorf("invalid transform %v: must be finite, affine and invertible", [16]float32(transform))
	}
	if err := cmp.Or(m.validateSpace("m"), part.validateSpace("part")); err != nil {
		return err
	}
	up, unit, origin := m.Up, m.Unit, m.Origin
	if len(m.Objects) == 0 {
		up, unit = cmp.Or(up, part.Up), cmp.Or(unit, part.Unit)
	}
	conversion := convertSpace(part, up, unit)
	toModel := exact.MulMat(&placement, &conversion)
	if len(m.Objects) == 0 && origin == (mgl64.Vec3{}) && part.Origin != origin {
		origin = toModel.Col(3).Vec3()
	}
	toModel.SetCol(3, toModel.Col(3).Sub(origin.Vec4(0)))

	objects := slices.Clone(part.Objects)
	for i := range objects {
		objects[i].Model = exact.NarrowMat(new(exact.MulMat(&toModel, new(cmp.Or(exact.WidenMat(&objects[i].Model), mgl64.Ident4())))))
		if !exact.IsFinite(objects[i].Model[:]...) {
			return fmt.Errorf("invalid transform %v: the matrix of part.Objects[%d] is then not finite", [16]float32(transform), i)
		}
	}
	added := *part // m and part may be the same.
	if !m.canAppendInPlace() {
		m.Objects, m.Parts, m.Cameras, m.Lights = slices.Clip(m.Objects), slices.Clip(m.Parts), slices.Clip(m.Cameras), slices.Clip(m.Lights)
		m.Bounds, m.appendState = assemble.ComputeBounds(m.Objects), &appendState{receiver: m, warnings: map[string]bool{}, files: map[string]bool{}}
		warnings, files := m.Warnings, m.Files
		m.Warnings, m.Files = nil, nil
		m.appendWarningsAndFiles(warnings, files)
	}
	m.appendParts(&added)
	m.Objects, m.Bounds = append(m.Objects, objects...), m.Bounds.Union(assemble.ComputeBounds(objects))
	m.Up, m.Unit, m.Origin = up, unit, origin
	for _, camera := range added.Cameras {
		m.Cameras = append(m.Cameras, camera.applyTransform(&toModel))
	}
	for _, light := range added.Lights {
		m.Lights = append(m.Lights, light.applyTransform(&toModel))
	}
	m.appendWarningsAndFiles(added.Warnings, added.Files)
	m.Animations, m.Variants, m.scene, m.partEdits, m.poseBoundField = nil, nil, nil, nil, poseBoundField{}
	m.appendState.lengths = m.getArrayLengths()
	return nil
}

// An appendState records the last call of AddModel that appended to a model's arrays.
// Copies of the model share it.
type appendState struct {
	receiver *Model
	lengths  arrayLengths
	// These are the sets of the texts of Model.Warnings, and of Model.Files.
	warnings, files map[string]bool
}

// arrayLengths has the length of each slice that AddModel appends to.
type arrayLengths [6]int

func (m *Model) getArrayLengths() arrayLengths {
	return arrayLengths{len(m.Objects), len(m.Parts), len(m.Cameras), len(m.Lights), len(m.Warnings), len(m.Files)}
}

// canAppendInPlace reports whether m is the result of the last call of AddModel on its arrays.
// No copy then uses their spare capacity, and Bounds is current, so n calls take O(n) time.
func (m *Model) canAppendInPlace() bool {
	return m.appendState != nil && m.appendState.receiver == m && m.appendState.lengths == m.getArrayLengths()
}

// appendWarningsAndFiles appends the warnings and the files that m does not have yet.
func (m *Model) appendWarningsAndFiles(warnings []error, files []string) {
	m.Warnings = appendDistinct(m.Warnings, warnings, m.appendState.warnings, error.Error)
	m.Files = appendDistinct(m.Files, files, m.appendState.files, func(path string) string { return path })
}

// appendDistinct appends each value whose key is not in keys, and adds that key.
func appendDistinct[T any](destination, values []T, keys map[string]bool, getKey func(T) string) []T {
	for _, value := range values {
		if key := getKey(value); !keys[key] {
			keys[key], destination = true, append(destination, value)
		}
	}
	return destination
}

// validateSpace checks the fields that define a model's coordinates. name identifies the model in the error.
func (m *Model) validateSpace(name string) error {
	switch {
	case !exact.IsFinite(m.Up[:]...):
		return fmt.Errorf("invalid %s.Up %v: must be finite", name, m.Up)
	case !exact.IsFinite(m.Origin[:]...):
		return fmt.Errorf("invalid %s.Origin %v: must be finite", name, m.Origin)
	case !exact.IsFinite(m.Unit) || m.Unit < 0:
		return fmt.Errorf("invalid %s.Unit %v: must be finite and >= 0", name, m.Unit)
	}
	return nil
}

// convertSpace returns the transform from the space of part's objects to one with its file's
// origin, and the given up axis and unit. A part with no Up is not rotated.
func convertSpace(part *Model, up mgl32.Vec3, unit float64) mgl64.Mat4 {
	conversion := mgl64.Translate3D(part.Origin.Elem())
	if up = cmp.Or(up, yUp); part.Up != (mgl32.Vec3{}) && part.Up != up {
		from, to := computeUprightRotation(part.Up), computeUprightRotation(up).Transpose()
		conversion = exact.MulMat(new(exact.MulMat(&to, &from)), &conversion)
	}
	if unit > 0 && part.Unit > 0 {
		scale := part.Unit / unit
		conversion = exact.MulMat(new(mgl64.Scale3D(scale, scale, scale)), &conversion)
	}
	return conversion
}

// computeUprightRotation returns the rotation that takes a model's right, up and front, as
// raster.Camera defines them for an up axis, to those of its view from above.
func computeUprightRotation(up mgl32.Vec3) mgl64.Mat4 {
	view, _ := raster.Camera{From: up, Up: up}.Fit(raster.Box{}, image.Point{})
	rotation := mgl64.Ident4()
	for row := range 3 {
		rotation.SetRow(row, exact.Normalize(exact.WidenVec(view.Row(row).Vec3())).Vec4(0))
	}
	return rotation
}

// appendParts appends the parts of a model whose objects are about to be appended.
func (m *Model) appendParts(added *Model) {
	firstObject, root := len(m.Objects), -1
	if added.Name != "" && len(added.Objects) > 0 {
		root = len(m.Parts)
		m.Parts = append(m.Parts, Part{added.Name, -1, firstObject, firstObject + len(added.Objects)})
	}
	firstPart := len(m.Parts)
	for _, part := range added.Parts {
		part.Start, part.End = firstObject+part.Start, firstObject+part.End
		if part.Parent < 0 {
			part.Parent = root
		} else {
			part.Parent += firstPart
		}
		m.Parts = append(m.Parts, part)
	}
}

func (c Camera) applyTransform(transform *mgl64.Mat4) Camera {
	direction, scale := transformDirection(transform, c.Direction)
	up, _ := transformDirection(transform, c.Up)
	c.Position, c.Direction = transformPosition(transform, c.Position), exact.NarrowVec(direction)
	c.Up = exact.NarrowVec(exact.Normalize(exact.Cross(exact.Cross(direction, up), direction)))
	c.HalfWidth, c.HalfHeight, c.Near, c.Far = c.HalfWidth*scale, c.HalfHeight*scale, c.Near*scale, c.Far*scale
	return c
}

func (l Light) applyTransform(transform *mgl64.Mat4) Light {
	direction, scale := transformDirection(transform, l.Direction)
	l.Position, l.Direction, l.Range = transformPosition(transform, l.Position), exact.NarrowVec(direction), l.Range*float32(scale)
	if l.Type != DirectionalLight { // This preserves the illuminance at the scaled distances.
		l.Intensity *= float32(scale * scale)
	}
	return l
}

func transformPosition(transform *mgl64.Mat4, position mgl32.Vec3) mgl32.Vec3 {
	return exact.NarrowVec(exact.MulVec(transform, exact.WidenVec(position).Vec4(1)).Vec3())
}

// transformDirection returns a transformed unit vector at length 1, and the factor by which it was scaled.
func transformDirection(transform *mgl64.Mat4, direction mgl32.Vec3) (mgl64.Vec3, float64) {
	transformed := exact.MulVec(transform, exact.WidenVec(direction).Vec4(0)).Vec3()
	return exact.Normalize(transformed), math.Sqrt(exact.Dot(transformed, transformed))
}
