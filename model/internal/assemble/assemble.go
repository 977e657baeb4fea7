// Package assemble converts an asset.Asset to raster.Objects. It creates a shader for each
// material, decodes the textures in use, and flattens the node graph.
package assemble

import (
	"errors"
	"fmt"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshops"
	"github.com/raster/raster/model/internal/textures"
	"github.com/raster/raster/model/internal/warning"
	"github.com/raster/raster/pbr"
)

// ErrEmpty reports that an asset has nothing to draw.
var ErrEmpty = errors.New("no faces, lines or points")

// Options are the state of the load that assembles an asset.
type Options struct {
	// Retained is for memory that the result refers to, and Scratch for temporary memory.
	Retained, Scratch *budget.Allocator
	Warnings          *warning.List
	// MaxTextureSide is as in model.Loader.
	MaxTextureSide int
	// OmitsLightingMaps omits the maps that affect only lighting, and OmitsAllMaps every map.
	OmitsLightingMaps, OmitsAllMaps bool
}

// An objectFactory returns the object for a submesh, without its Mesh and Model. It is
// called after the textures are decoded.
type objectFactory func(*asset.Submesh) raster.Object

// A builder holds the state of one call of BuildFrame.
type builder struct {
	Options
	textures   *textures.Set
	pbrShaders pbrShaderCache
	// factories and mapBindings are by the asset's submesh, before deformation.
	factories   map[*asset.Submesh]objectFactory
	mapBindings map[*asset.Submesh]*mapBindings
}

// BuildFrame returns the rest pose of an asset. If the asset has clips or material variants, it
// also returns the Scene that evaluates them.
func BuildFrame(a *asset.Asset, options Options) (*Frame, *Scene, error) {
	b := &builder{
		Options: options, textures: textures.NewSet(options.Retained, options.Scratch, options.Warnings, options.MaxTextureSide),
		factories: map[*asset.Submesh]objectFactory{}, mapBindings: map[*asset.Submesh]*mapBindings{},
	}
	maxObjectCount, err := validateGraph(b.Scratch, a)
	if err != nil {
		return nil, nil, err
	}
	frame := &Frame{Objects: b.Retained.Make[raster.Object](maxObjectCount)[:0]}
	graph := &flattener{deformer: deformer{nodes: a.Nodes, retained: b.Retained, scratch: b.Scratch}, roots: a.Roots, variant: NoIndex}
	box, err := b.bindVisibleSubmeshes(graph)
	switch {
	case err != nil:
		return nil, nil, err
	case maxObjectCount == 0:
		return nil, nil, ErrEmpty
	case len(b.factories) == 0 && len(a.Clips) == 0:
		return nil, nil, errors.New("nothing is visible: every node is hidden or has a scale of zero")
	case len(b.factories) > 0 && box == meshops.EmptyBox:
		return nil, nil, errNoFinitePosition
	}
	alternatives := b.bindAlternativeSubmeshes(a)
	b.textures.DecodeAll()

	var origin mgl64.Vec3
	if box != meshops.EmptyBox {
		origin = meshops.ChooseOrigin(box.Min, box.Max)
	}
	frame.Origin, frame.Bounds = a.Origin.Add(origin), narrowBox(box, origin)
	if err := graph.fillFrame(frame, origin, func(source, deformed *asset.Submesh) raster.Object { return b.factories[source](deformed) }, nil); err != nil {
		return nil, nil, err
	}
	if frame.hasNonFiniteTransform {
		b.Warnings.Add(errors.New("nodes that have a NaN or infinite transform are not drawn"))
	}
	if len(frame.Objects) == 0 && box != meshops.EmptyBox {
		return nil, nil, errNoFinitePosition
	}
	if len(frame.Objects) == 0 { // model.Model promises an object.
		b.Warnings.Add(errors.New("nothing is visible in the rest pose: sample an animation"))
		frame.Objects = append(frame.Objects, raster.Object{Mesh: &raster.Mesh{}, Model: mgl32.Ident4(), Shader: pbr.Material{}.Shader(nil)})
	}
	if len(a.Clips) == 0 && len(a.VariantNames) == 0 {
		return frame, nil, nil
	}
	for _, s := range alternatives {
		b.factories[s](s) // This stores the shader in the cache.
	}
	return frame, b.newScene(a, graph, origin, maxObjectCount), nil
}

var errNoFinitePosition = errors.New("every position is NaN or infinite")

// bindVisibleSubmeshes binds the materials of the rest pose, and returns its bounding box.
func (b *builder) bindVisibleSubmeshes(graph *flattener) (meshops.Box, error) {
	box, nonFiniteCount := meshops.EmptyBox, 0
	err := graph.visitInstances(mgl64.Ident4(), nil, func(source, deformed *asset.Submesh, world *mgl64.Mat4) {
		if b.bindOnce(source, deformed) {
			nonFiniteCount += deformed.Extent.NonFiniteCount
		}
		if isFinite(world) {
			includeMesh(b.Scratch.Budget, &box, deformed.Mesh, deformed.Extent.Bounds, world)
		}
	})
	if nonFiniteCount > 0 {
		b.Warnings.Add(fmt.Errorf("primitives that use a NaN or infinite position are not drawn (vertices: %d)", nonFiniteCount))
	}
	return box, err
}

// bindAlternativeSubmeshes binds and returns the submeshes that only a clip or a material
// variant makes visible. Their textures are thus decoded last.
func (b *builder) bindAlternativeSubmeshes(a *asset.Asset) (alternatives []*asset.Submesh) {
	if len(a.Clips) == 0 && len(a.VariantNames) == 0 {
		return nil
	}
	bind := func(s *asset.Submesh) {
		if b.bindOnce(s, s) {
			alternatives = append(alternatives, s)
		}
	}
	isVisited := b.Scratch.Make[bool](len(a.Nodes))
	var visitNodes func(indices []int)
	visitNodes = func(indices []int) {
		for _, index := range indices {
			if node := &a.Nodes[index]; !isVisited[index] && (!node.Hidden || len(a.Clips) > 0) {
				isVisited[index] = true
				for _, s := range node.Submeshes {
					b.Scratch.ChargeWork(int64(1 + len(s.Variants)))
					bind(s)
					for _, variant := range s.Variants {
						bind(variant.Submesh)
					}
				}
				visitNodes(node.Children)
			}
		}
	}
	visitNodes(a.Roots)
	return alternatives
}

// bindOnce binds the material of source, unless it is bound already, and reports whether it did.
func (b *builder) bindOnce(source, deformed *asset.Submesh) bool {
	if b.factories[source] != nil {
		return false
	}
	b.Scratch.Reserve(budget.SizeOf[raster.Object](4)) // for the factory, and the map entries of the submesh
	b.factories[source] = b.bindMaterial(source, applyMaterial(source, deformed))
	return true
}

// bindMaterial requests the textures of a submesh's material, and returns the factory of its object.
// s is source after deformation.
func (b *builder) bindMaterial(source, s *asset.Submesh) objectFactory {
	switch material := s.Material.(type) {
	case *asset.DiffuseMaterial:
		return b.bindDiffuse(s, material)
	case *asset.LayeredMaterial:
		return b.bindLayered(s, material)
	case *asset.PBRMaterial:
		b.mapBindings[source] = new(mapBindings)
		return b.bindPBR(s, material, b.mapBindings[source])
	}
	panic(fmt.Sprintf("assemble: unknown material type %T", s.Material))
}

// defaultLineColor is the sRGB color of lines and points that have none. It is visible on
// white, on black and on light gray faces.
var defaultLineColor = [3]float32{0.2, 0.5, 0.85}

// chooseWidth returns the width of a mesh's lines or points, in pixels.
func chooseWidth(m *raster.Mesh) float32 {
	if m.Primitive == raster.Lines {
		return 2
	}
	return mesh.ChoosePointSize(m.Len())
}

// multiplyShaders returns the product of two shaders. The first may be nil.
func multiplyShaders(a, b raster.Shader) raster.Shader {
	if a == nil {
		return b
	}
	return raster.Multiply(a, b)
}
