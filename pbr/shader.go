package pbr

import (
	"cmp"
	"errors"
	"runtime"
	"sync"
	"weak"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/program"
)

// Shader returns a shader of the material under the lighting l. Nil is the zero Lighting.
// Both are copied, so later changes to them have no effect on it. It is compiled on its
// first draw, which returns an error if either is invalid.
//
// Materials that differ only in their constants, uniforms, textures and attributes share
// one compiled program, if their Lighting values are equal.
func (m Material) Shader(l *Lighting) raster.Shader {
	s := &materialSource{material: m.clone()}
	if l != nil {
		s.lighting = new(l.clone())
		if !m.readsBackdrop() { // The material shares its program across backdrops.
			s.lighting.Backdrop = nil
		}
		s.backdrop = s.lighting.Backdrop
	}
	return &program.Shader[raster.Inputs, *raster.Fragments]{Source: s}
}

// MaterialOf returns the material that s was created from, and false if s is not from
// [Material.Shader]. To relight a loaded model, create each of its shaders again from that.
func MaterialOf(s raster.Shader) (m Material, ok bool) {
	if source, ok := program.SourceOf(s).(*materialSource); ok {
		return source.material.clone(), true
	}
	return Material{}, false
}

// A materialSource is the program.Source of a material's shader.
type materialSource struct {
	material Material
	isFilter bool      // It is from getFilter.
	lighting *Lighting // nil for the default, and once template is set
	backdrop *Backdrop // the one that the shader reads, or nil

	filterOnce sync.Once
	filter     raster.Shader

	templateOnce, programOnce sync.Once
	template                  *expr.Template // nil if material or lighting is invalid
	nodeCount                 int            // in the expressions of material
	program                   expr.Program
	err                       error
}

// getFilter returns the shader of the material's transmittance, for raster.BlendMultiply.
func (s *materialSource) getFilter() raster.Shader {
	s.filterOnce.Do(func() {
		source := &materialSource{material: s.material, isFilter: true}
		s.filter = &program.Shader[raster.Inputs, *raster.Fragments]{Source: source}
	})
	return s.filter
}

// Template implements shadercost.Source.
func (s *materialSource) Template() (template *expr.Template, nodeCount, extensionCount int) {
	s.templateOnce.Do(func() {
		lighting := cmp.Or(s.lighting, &Lighting{})
		s.lighting = nil
		if s.err = errors.Join(s.material.validate(), lighting.validate()); s.err != nil {
			return
		}
		signature, buildInputs := expr.Parameterize(func(p *expr.Parameterizer) materialInputs {
			lighting.addToKey(p)
			inputs := s.material.parameterize(p)
			inputs.isFilter = addFlag(p, s.isFilter)
			return inputs
		})
		s.program.Arguments, s.nodeCount = signature.Arguments, signature.NodeCount
		s.template = templates.findOrCreate(templateKey{signature.Key, weak.Make(lighting.Environment), weak.Make(lighting.Backdrop)}, func() *expr.Template {
			inputs := buildInputs() // The template must not reference s.material.
			return expr.NewTemplate(func() expr.Result { return inputs.buildResult(lighting) })
		})
	})
	return s.template, s.nodeCount, s.material.countExtensions()
}

// Program implements program.Source.
func (s *materialSource) Program() (*expr.Program, error) {
	s.programOnce.Do(func() {
		if template, _, _ := s.Template(); template != nil {
			s.program, s.err = template.Instantiate(s.program.Arguments)
		}
	})
	if s.err != nil {
		return nil, s.err
	}
	return &s.program, nil
}

// A templateKey identifies the structure of a material and its lighting. It keeps
// neither reachable.
type templateKey struct {
	structure   string
	environment weak.Pointer[Environment]
	backdrop    weak.Pointer[Backdrop]
}

// A templateCache is a weak map: an entry lasts as long as some shader uses its template.
type templateCache struct {
	mutex   sync.Mutex
	entries map[templateKey]weak.Pointer[expr.Template]
}

var templates = templateCache{entries: map[templateKey]weak.Pointer[expr.Template]{}}

func (c *templateCache) findOrCreate(key templateKey, create func() *expr.Template) *expr.Template {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	template := c.entries[key].Value()
	if template == nil {
		template = create()
		c.entries[key] = weak.Make(template)
		runtime.AddCleanup(template, c.deleteIfCollected, key)
	}
	return template
}

// deleteIfCollected deletes the entry for key, unless it holds a newer template.
func (c *templateCache) deleteIfCollected(key templateKey) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.entries[key].Value() == nil {
		delete(c.entries, key)
	}
}
