package assemble

import (
	"context"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/animation"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshops"
)

// A Scene evaluates the clips and the material variants of a glTF asset after its load has
// ended. It is immutable, and so safe for concurrent use.
type Scene struct {
	asset          *asset.Asset
	origin         mgl64.Vec3 // in addition to that of the asset
	maxObjectCount int
	memoryLimit    int64 // for one Frame
	restPose       deformer
	mapBindings    map[*asset.Submesh]*mapBindings
	shaders        map[pbrShaderKey]raster.Shader // created by the load
}

// A State selects one Frame of a Scene.
type State struct {
	// Clip and Variant are indices, or NoIndex.
	Clip, Variant int
	// Time is in seconds.
	Time float64
}

func (b *builder) newScene(a *asset.Asset, graph *flattener, origin mgl64.Vec3, maxObjectCount int) *Scene {
	// The scene retains the tables below, and must not retain the file through an image.
	b.Scratch.Transfer(min(b.Scratch.Bytes(), budget.SizeOf[raster.Object](4*len(b.factories))), b.Retained)
	for s := range b.mapBindings {
		for _, textureMap := range s.Material.(*asset.PBRMaterial).Maps {
			if textureMap != nil {
				textureMap.ReleaseImages()
			}
		}
	}
	return &Scene{
		asset: a, origin: origin, maxObjectCount: maxObjectCount, memoryLimit: b.Scratch.Limit(), mapBindings: b.mapBindings,
		restPose: deformer{jointMatrices: graph.jointMatrices, results: graph.results}, shaders: b.pbrShaders.shaders,
	}
}

// Evaluate returns the frame for a state whose indices are in range. It shares the meshes and
// shaders that equal those of the rest pose. Its own memory is limited by the load's budget.
func (s *Scene) Evaluate(ctx context.Context, state State) (*Frame, error) {
	frame, allocator := &Frame{Origin: s.asset.Origin.Add(s.origin)}, budget.New(ctx, s.memoryLimit, nil).NewAllocator()
	err := allocator.Run(func() error {
		pose := &animation.Pose{Nodes: s.asset.Nodes}
		if state.Clip != NoIndex {
			pose = animation.SamplePose(allocator, s.asset, state.Clip, state.Time)
		}
		graph := &flattener{
			deformer: deformer{nodes: pose.Nodes, retained: allocator, scratch: allocator, restPose: &s.restPose},
			roots:    s.asset.Roots, variant: state.Variant,
		}
		shaders := pbrShaderCache{shaders: map[pbrShaderKey]raster.Shader{}}
		createObject := func(source, deformed *asset.Submesh) raster.Object {
			key := newPBRShaderKey(deformed, s.mapBindings[source])
			if animated := pose.Materials[key.material]; animated != nil {
				key.material = animated
			}
			if shader := s.shaders[key]; shader != nil {
				shaders.shaders[key] = shader
			}
			return shaders.newObject(allocator, deformed, key)
		}
		box := meshops.EmptyBox
		frame.Objects = allocator.Make[raster.Object](s.maxObjectCount)[:0]
		err := graph.fillFrame(frame, s.origin, createObject, &box)
		frame.Bounds = narrowBox(box, mgl64.Vec3{})
		return err
	})
	if err != nil {
		return nil, err
	}
	return frame, nil
}

// ClipCount returns the number of clips. s may be nil.
func (s *Scene) ClipCount() int {
	if s == nil {
		return 0
	}
	return len(s.asset.Clips)
}

// VariantNames returns the names of the material variants. s may be nil.
func (s *Scene) VariantNames() []string {
	if s == nil {
		return nil
	}
	return s.asset.VariantNames
}
