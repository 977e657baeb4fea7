package shade_test

import (
	"image/color"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/shade"
)

// A countingShader outputs opaque white, and counts the calls of its methods.
type countingShader struct{ inputsCount, fragmentCount int }

func (s *countingShader) Inputs() raster.Inputs {
	s.inputsCount++
	return 0
}

func (*countingShader) Opaque() bool { return true }

func (s *countingShader) Shade(f *raster.Fragments) {
	s.fragmentCount += f.Len
	for _, channel := range f.Color {
		for i := range channel {
			channel[i] = 1
		}
	}
}

const levelCount = 23

// nestingLevels has functions that add a level around s, which reaches s by two paths.
var nestingLevels = map[string]func(s raster.Shader) raster.Shader{
	"Of": func(s raster.Shader) raster.Shader { return shade.Translucent(shade.Of(s).RGB(), shade.Of(s).A()) },
	"Multiply": func(s raster.Shader) raster.Shader {
		return shade.Shader(shade.Of(raster.Multiply(s, s)))
	},
	"Phong.Base": func(s raster.Shader) raster.Shader {
		return shade.Translucent(shade.Of(&raster.Phong{Base: s, Ambient: 1}).RGB(), shade.Of(raster.Multiply(s, raster.Solid(color.White))).A())
	},
}

func nestShader(leaf raster.Shader, count int, addLevel func(raster.Shader) raster.Shader) raster.Shader {
	s := shade.Shader(shade.Of(leaf))
	for range count {
		s = addLevel(s)
	}
	return s
}

func TestSharedCalleeRunsOnce(t *testing.T) {
	scene := newQuadScene()
	scene.Workers = 1
	for name, addLevel := range nestingLevels {
		leaf := new(countingShader)
		assertImage(t, name, drawImage(t, scene, nestShader(leaf, levelCount, addLevel)), drawImage(t, scene, raster.Solid(color.White)), 0)
		if expected := imageSize * imageSize; leaf.fragmentCount != expected {
			t.Errorf("%s: the innermost shader shaded %d fragments, expected %d", name, leaf.fragmentCount, expected)
		}
	}
}

func TestSharedCalleeIsAnalyzedInLinearTime(t *testing.T) {
	for name, addLevel := range nestingLevels {
		leaf := new(countingShader)
		s := nestShader(leaf, levelCount, addLevel)
		s.Inputs()
		if !raster.IsOpaque(s) {
			t.Errorf("%s: IsOpaque is false, expected true", name)
		}
		if leaf.inputsCount > levelCount {
			t.Errorf("%s: the innermost shader's Inputs was called %d times, expected at most %d", name, leaf.inputsCount, levelCount)
		}
	}
}

// A uvSwapper calls its shader twice, and swaps u and v between the calls. Its slice makes
// its type incomparable.
type uvSwapper struct {
	raster.Shader
	_ []int
}

func (s uvSwapper) Shade(f *raster.Fragments) {
	s.Shader.Shade(f)
	for i := range f.Len {
		f.UV[0][i], f.UV[1][i] = f.UV[1][i], f.UV[0][i]
	}
	s.Shader.Shade(f)
}

func TestCalleeRunsAgainAfterCustomShaderChangesInputs(t *testing.T) {
	inner := nestShader(shade.Opaque(shade.UV.X().Vec3()), 1, nestingLevels["Of"])
	actual := shade.Shader(shade.Of(uvSwapper{Shader: inner}))
	assertImage(t, "swapped UV", drawImage(t, newQuadScene(), actual), drawImage(t, newQuadScene(), shade.Opaque(shade.UV.Y().Vec3())), 0)
}
