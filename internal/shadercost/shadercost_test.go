package shadercost_test

import (
	"image"
	"runtime"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shadercost"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

func measureLiveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestCounterBoundsRetainedMemory(t *testing.T) {
	texture, err := raster.NewTextureAs(image.NewGray(image.Rect(0, 0, 2, 2)), 0)
	if err != nil {
		t.Fatal(err)
	}
	var textures [21]raster.Texture
	for i := range textures {
		textures[i] = *texture
	}
	uvs, colors, tangents := make([]mgl32.Vec2, 3), make([]mgl32.Vec4, 3), make([]mgl32.Vec4, 3)
	newConstantMaterial := func() pbr.Material {
		return pbr.Material{Color: shade.RGB(0.1, 0.2, 0.3).Vec4(shade.F(1)), Metallic: shade.F(0.5), Roughness: shade.F(0.4)}
	}
	newLargestMaterial := func() pbr.Material {
		m := newConstantMaterial()
		m.Color, m.Tangent = shade.V4(mgl32.Vec4{0.1, 0.2, 0.3, 0.4}).Mul(shade.Saturate(shade.Attribute4(colors))), shade.Attribute4(tangents)
		m.Emissive, m.Transmission, m.Alpha = shade.RGB(1, 2, 3), shade.F(0.5), pbr.AlphaCoverage
		m.NormalScale, m.OcclusionStrength, m.Cutoff = shade.F(2), shade.F(0.5), shade.F(0.3)
		for i, slot := range []*pbr.Map{&m.ColorMap, &m.MetallicRoughnessMap, &m.NormalMap, &m.OcclusionMap, &m.EmissiveMap, &m.TransmissionMap} {
			transform := mgl32.Mat3{2, 3, 0, 4, 5, 0, 6, 7, 1}.Mul(1 + float32(i)/97)
			*slot = pbr.Map{Texture: &textures[i], UV: shade.M3(transform).Point(shade.Attribute2(uvs))}
		}
		return m
	}
	newExtendedMaterial := func() pbr.Material {
		m, count := newLargestMaterial(), 6
		newMap := func() pbr.Map {
			count++
			return pbr.Map{Texture: &textures[count], UV: shade.M3(mgl32.Mat3{2, 3, 0, 4, 5, 0, 6, 7, 1}.Mul(float32(count))).Point(shade.UV)}
		}
		m.IOR, m.Anisotropy, m.Volume = shade.F(2), &pbr.Anisotropy{Map: newMap()}, &pbr.Volume{ThicknessMap: newMap()}
		m.Specular, m.Sheen = &pbr.Specular{StrengthMap: newMap(), ColorMap: newMap()}, &pbr.Sheen{ColorMap: newMap(), RoughnessMap: newMap()}
		m.Iridescence = &pbr.Iridescence{StrengthMap: newMap(), ThicknessMap: newMap()}
		m.DiffuseTransmission = &pbr.DiffuseTransmission{StrengthMap: newMap(), ColorMap: newMap()}
		m.Clearcoat = &pbr.Clearcoat{StrengthMap: newMap(), RoughnessMap: newMap(), NormalMap: newMap()}
		return m
	}
	newIridescentMaterial := func() pbr.Material { // Iridescence is the largest extension.
		m := newLargestMaterial()
		m.Transmission, m.TransmissionMap, m.Iridescence = shade.Float{}, pbr.Map{}, newExtendedMaterial().Iridescence
		return m
	}
	backdrop := new(pbr.Backdrop)
	newLighting := func() *pbr.Lighting {
		return &pbr.Lighting{Backdrop: backdrop, Turn: shade.UniformMat3(new(mgl32.Mat3)), Ambient: shade.Of(texture).X(), Exposure: shade.F(1.2)}
	}
	sharedLighting := newLighting()
	warmup := pbr.Material{Sheen: &pbr.Sheen{}}.Shader(nil) // Its compilation allocates the global tables.
	warmup.Inputs()

	for _, c := range []struct {
		name         string
		count        int
		newShader    func() raster.Shader
		maxBytesEach int64
	}{
		{"constant materials", 2000, func() raster.Shader { return newConstantMaterial().Shader(sharedLighting) }, 2048},
		{"largest materials", 200, func() raster.Shader { return newLargestMaterial().Shader(sharedLighting) }, 16 << 10},
		{"constant programs", 30, func() raster.Shader { return newConstantMaterial().Shader(newLighting()) }, 32 << 10},
		{"largest programs", 30, func() raster.Shader { return newLargestMaterial().Shader(newLighting()) }, 96 << 10},
		{"extended materials", 50, func() raster.Shader { return newExtendedMaterial().Shader(sharedLighting) }, 48 << 10},
		{"extended programs", 10, func() raster.Shader { return newExtendedMaterial().Shader(newLighting()) }, 256 << 10},
		{"iridescent programs", 10, func() raster.Shader { return newIridescentMaterial().Shader(newLighting()) }, 96 << 10},
	} {
		var counter shadercost.Counter
		shaders, bound, before := make([]raster.Shader, c.count), int64(0), measureLiveHeap()
		for i := range shaders {
			shaders[i] = c.newShader()
			bound += counter.Add(shaders[i])
		}
		uncompiled := measureLiveHeap() - before
		for _, s := range shaders {
			if s.Inputs() == 0 {
				t.Fatalf("%s: Inputs = 0, expected those of a compiled shader", c.name)
			}
		}
		compiled, count := measureLiveHeap()-before, int64(c.count)
		t.Logf("%s: %d bytes each before compilation, %d after; the bound is %d", c.name, uncompiled/count, compiled/count, bound/count)
		if actual := max(uncompiled, compiled); actual > bound || actual > c.maxBytesEach*count {
			t.Errorf("%s: each retains %d bytes, expected at most %d and %d", c.name, actual/count, bound/count, c.maxBytesEach)
		}
		runtime.KeepAlive(shaders)
	}
}

func TestCounterIgnoresOtherShaders(t *testing.T) {
	var counter shadercost.Counter
	for _, s := range []raster.Shader{nil, &raster.Phong{}, shade.Opaque(shade.Normal)} {
		if actual := counter.Add(s); actual != 0 {
			t.Errorf("Add(%T) = %d, expected 0", s, actual)
		}
	}
}
