package model

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"reflect"
	"slices"
	"sort"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/assemble"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// A Part is a named range of a model's objects: a glTF node, a 3MF object, or an object or
// group of an OBJ file. Several parts may have the same name.
type Part struct {
	Name string
	// Parent is the index in Model.Parts of the part that contains this one, or -1.
	Parent int
	// Model.Objects[Start:End] are the part's objects, including those of the parts that it contains.
	Start, End int
}

// PartName returns the name of the innermost part that contains an object, or "" if none does.
// objectIndex is an index into m.Objects, such as [raster.Picks.At] returns.
func (m *Model) PartName(objectIndex int) string {
	index := sort.Search(len(m.Parts), func(i int) bool { return m.Parts[i].Start > objectIndex }) - 1
	for index >= 0 && m.Parts[index].End <= objectIndex {
		index = min(m.Parts[index].Parent, index-1)
	}
	if index < 0 {
		return ""
	}
	return m.Parts[index].Name
}

// WithoutPart returns a copy of the model in which all parts that have a name are hidden. Their
// objects are removed, and Parts and Bounds are updated. If there is no such part, the error
// lists the names. m is not modified.
func (m *Model) WithoutPart(name string) (*Model, error) {
	return m.editPart(name, func(m *Model) {
		isHidden := m.selectObjects(name)
		var objects []raster.Object
		newIndices := make([]int, len(m.Objects)+1)
		for i, object := range m.Objects {
			if !isHidden[i] {
				objects = append(objects, object)
			}
			newIndices[i+1] = len(objects)
		}
		var parts []Part
		newParents := map[int]int{-1: -1}
		for i, part := range m.Parts {
			if start, end := newIndices[part.Start], newIndices[part.End]; start < end {
				newParents[i], parts = len(parts), append(parts, Part{part.Name, newParents[part.Parent], start, end})
			}
		}
		m.Objects, m.Parts, m.Bounds = objects, parts, assemble.ComputeBounds(objects)
	})
}

// WithPartColor returns a copy of the model in which all parts that have a name have the base
// color c. It replaces their color textures and vertex colors, multiplies their opacity, and
// leaves the rest of their materials unchanged. If there is no such part, the error lists the
// names. m is not modified.
func (m *Model) WithPartColor(name string, c color.Color) (*Model, error) {
	if c == nil {
		return nil, errors.New("invalid color: c is nil")
	}
	return m.editPart(name, func(m *Model) {
		m.Objects = slices.Clone(m.Objects)
		// Thousands of instances may share a shader, and then share its replacement.
		replacements := map[raster.Shader]raster.Shader{}
		for i, isSelected := range m.selectObjects(name) {
			if !isSelected {
				continue
			}
			object := &m.Objects[i]
			if !isOpaqueColor(c) {
				object.Cutout = 0
			}
			if !reflect.ValueOf(object.Shader).Comparable() {
				object.Shader = recolorShader(object.Shader, c)
				continue
			}
			if replacements[object.Shader] == nil {
				replacements[object.Shader] = recolorShader(object.Shader, c)
			}
			object.Shader = replacements[object.Shader]
		}
	})
}

// editPart returns a copy of m to which an edit has been applied. Later poses repeat the edit.
func (m *Model) editPart(name string, edit func(*Model)) (*Model, error) {
	if _, err := findName("part", name, m.Parts, func(part Part) string { return part.Name }); err != nil {
		return nil, err
	}
	for _, part := range m.Parts {
		if part.Start < 0 || part.Start > part.End || part.End > len(m.Objects) {
			return nil, fmt.Errorf("invalid range [%d:%d] of part %.200q: the model has %d objects", part.Start, part.End, part.Name, len(m.Objects))
		}
	}
	result := *m
	result.partEdits = append(slices.Clip(m.partEdits), edit)
	edit(&result)
	return &result, nil
}

// selectObjects reports, for each object, whether it is in a part that has a name.
func (m *Model) selectObjects(name string) []bool {
	isSelected, end := make([]bool, len(m.Objects)), 0
	for _, part := range m.Parts {
		if part.Name == name {
			for i := max(part.Start, end); i < part.End; i++ {
				isSelected[i] = true
			}
			end = max(end, part.End)
		}
	}
	return isSelected
}

func isOpaqueColor(c color.Color) bool {
	_, _, _, alpha := c.RGBA()
	return alpha == 0xffff
}

// recolorShader returns a copy of a shader that has the base color c.
func recolorShader(shader raster.Shader, c color.Color) raster.Shader {
	if material, ok := pbr.MaterialOf(shader); ok {
		return recolorMaterial(material, c).Shader(nil)
	}
	var phong raster.Phong
	if original, _ := shader.(*raster.Phong); original != nil {
		phong = *original
	}
	if phong.Base == nil || raster.IsOpaque(phong.Base) {
		phong.Base = raster.Solid(c)
	} else {
		phong.Base = shade.Shader(shade.Color(c).Scale(shade.Of(phong.Base).A()))
	}
	return &phong
}

func recolorMaterial(material pbr.Material, c color.Color) pbr.Material {
	one := shade.F(1)
	colorAlpha, mapAlpha, cutoff := cmp.Or(material.Color, one.Vec4()).A(), one, cmp.Or(material.Cutoff, shade.F(0.5))
	if colorMap := material.ColorMap; colorMap.Texture != nil {
		mapAlpha = shade.Sample(colorMap.Texture, cmp.Or(colorMap.UV, shade.UV)).A()
	}
	// A material that becomes blended has its alpha test applied to the opacity.
	opacity := colorAlpha.Mul(mapAlpha)
	switch {
	case material.Alpha == pbr.AlphaOpaque:
		opacity = one
	case material.Alpha == pbr.AlphaCoverage:
		opacity = shade.Step(cutoff, colorAlpha).Mul(mapAlpha)
	case material.Alpha == pbr.AlphaMask && !isOpaqueColor(c):
		opacity = shade.Step(cutoff, opacity)
	}
	if !isOpaqueColor(c) || material.Alpha == pbr.AlphaCoverage {
		material.Alpha = pbr.AlphaBlend
	}
	linear := pbr.Linear(shade.Color(c))
	material.Color, material.ColorMap = linear.RGB().Vec4(linear.A().Mul(opacity)), pbr.Map{}
	return material
}
