// Package shadercost bounds the memory that the shaders of package pbr retain, for the
// budgets of the packages that create them from untrusted files.
package shadercost

import (
	"github.com/raster/raster"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/program"
)

// These are upper bounds, before and after the first draw. They exclude the contents of
// textures and attributes.
const (
	// MaterialBytes is for one shader, without the expressions in its Material's fields.
	MaterialBytes = 1792
	// NodeBytes is for one node of those expressions. A constant or an attribute has
	// one node per component, and a UV transform has up to 14.
	NodeBytes = 128
	// ProgramBytes is for one compiled program, which all materials with the same
	// features share. It covers every map with its own UV transform, and no Lights or extensions.
	ProgramBytes = 48 << 10
	// ExtensionBytes is for each material extension that a shader uses.
	ExtensionBytes = 512
	// ExtensionProgramBytes is for each material extension in a program.
	ExtensionProgramBytes = 16 << 10
)

// A Source is a program.Source that shares its code with others.
type Source interface {
	// Template returns the shared template, which is nil for an invalid shader, the
	// number of nodes in the shader's own expressions, and the number of material
	// extensions that it uses. It compiles nothing.
	Template() (template *expr.Template, nodeCount, extensionCount int)
}

// A Counter counts each shared program once. Its zero value is ready to use. It is not
// safe for concurrent use.
type Counter struct{ templates map[*expr.Template]bool }

// Add returns the bytes that shader retains in addition to the shaders that were added
// before it. It returns 0 for a shader that is not from package pbr.
func (c *Counter) Add(shader raster.Shader) int64 {
	source, ok := program.SourceOf(shader).(Source)
	if !ok {
		return 0
	}
	template, nodeCount, extensionCount := source.Template()
	byteCount := int64(MaterialBytes + nodeCount*NodeBytes + extensionCount*ExtensionBytes)
	if c.templates[template] {
		return byteCount
	}
	if c.templates == nil {
		c.templates = map[*expr.Template]bool{}
	}
	c.templates[template] = true
	return byteCount + ProgramBytes + int64(extensionCount)*ExtensionProgramBytes
}
