package main

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"image/gif"
	"strings"
	"testing"
)

// formatAnimatedGLTF returns a file with a triangle, a camera, a light and a variant. Its clip
// "1", at index 0, scales the triangle to zero in 0.2 seconds, and "grow" does the reverse.
func formatAnimatedGLTF() string {
	buffer, _ := binary.Append(nil, binary.LittleEndian, []float32{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0.2, 1, 1, 1, 0, 0, 0, 1, 1, 1})
	formatAccessor := func(offset, count int, elementType string) string {
		return fmt.Sprintf(`{"bufferView":0,"byteOffset":%d,"componentType":5126,"count":%d,"type":%q}`, offset, count, elementType)
	}
	const channels = `"channels":[{"sampler":0,"target":{"node":0,"path":"scale"}}]`
	return `{"asset":{"version":"2.0"},"buffers":[{"byteLength":80,"uri":"data:;base64,` + base64.StdEncoding.EncodeToString(buffer) + `"}],
		"bufferViews":[{"buffer":0,"byteLength":80}],"accessors":[` + formatAccessor(0, 3, "VEC3") + "," + formatAccessor(36, 2, "SCALAR") + "," +
		formatAccessor(44, 2, "VEC3") + "," + formatAccessor(56, 2, "VEC3") + `],
		"extensions":{"KHR_materials_variants":{"variants":[{"name":"red"}]},"KHR_lights_punctual":{"lights":[{"type":"directional","color":[0,1,0]}]}},
		"materials":[{"pbrMetallicRoughness":{"metallicFactor":0}},{"pbrMetallicRoughness":{"baseColorFactor":[1,0,0,1]}}],
		"meshes":[{"primitives":[{"attributes":{"POSITION":0},"material":0,"extensions":{"KHR_materials_variants":{"mappings":[{"material":1,"variants":[0]}]}}}]}],
		"cameras":[{"name":"near","type":"perspective","perspective":{"yfov":1,"znear":0.1}},{"name":"away","type":"perspective","perspective":{"yfov":1,"znear":0.1}}],
		"nodes":[{"mesh":0},{"camera":0,"translation":[0,0,2],"extensions":{"KHR_lights_punctual":{"light":0}}},{"camera":1,"translation":[0,0,-2]}],
		"animations":[{"name":"1","samplers":[{"input":1,"output":2}],` + channels + `},{"name":"grow","samplers":[{"input":1,"output":3}],` + channels + `}]}`
}

// runOnAnimatedFile runs the command with flags on formatAnimatedGLTF.
func runOnAnimatedFile(t *testing.T, status int, flags string) (stdout, stderr string) {
	t.Helper()
	return runRasterize(t, status, formatAnimatedGLTF(), strings.Fields(flags+" -size 32x32 -o - -")...)
}

func TestAnimatedOutputs(t *testing.T) {
	for flags, expected := range map[string]int{
		"-animation grow": 5, "-animation 0 -camera near -lights file -variant red": 5,
		"-animation grow -time 0.1 -turntable 3": 3, "-camera 0 -lights file -turntable 3": 3,
	} {
		stdout, _ := runOnAnimatedFile(t, exitOK, flags)
		animation, err := gif.DecodeAll(strings.NewReader(stdout))
		requireNoError(t, err)
		if len(animation.Image) != expected {
			t.Errorf("%s: %d frames, expected %d", flags, len(animation.Image), expected)
		}
	}
}

func TestSelectionChangesImage(t *testing.T) {
	defaultImage, _ := runOnAnimatedFile(t, exitOK, "")
	for flags, expectedChange := range map[string]bool{
		"-animation grow -time 0.1": false, // A pose is framed alone, so its scale has no effect.
		"-animation grow -time 9":   false, "-lights studio": false, "-plate all": false, "-plate 1": false,
		"-animation grow -time 0": true, "-camera near": true, "-lights file": true, "-variant red": true,
	} {
		if actual, _ := runOnAnimatedFile(t, exitOK, flags); (actual != defaultImage) != expectedChange {
			t.Errorf("%s: the image changed: %v, expected %v", flags, actual != defaultImage, expectedChange)
		}
	}
}

func TestSelectionMessages(t *testing.T) {
	for _, c := range []struct {
		flags    string
		status   int
		expected string
	}{
		{"", exitOK, "are not applied; -lights file applies them"},
		{"-animation 1 -time 1", exitOK, "no object is visible in this pose"}, // The name takes precedence over the index.
		{"-animation grow -view back", exitOK, "back-facing"},                 // The first frame has no object.
		{"-camera away", exitOK, "outside the view"},
		{"-animation run", exitFailed, `unknown animation "run": the model has "1", "grow" (indices 0 to 1)`},
		{"-camera 2", exitFailed, `unknown camera "2": the model has "near", "away"`},
		{"-variant blue", exitFailed, `unknown variant "blue": the model has "red"`},
		{"-plate 2", exitFailed, "plate 2 does not exist: the file has only one plate"},
		{"-variant=", exitUsage, "expected the name of a variant"},
		{"-plate 0", exitUsage, "from 1, or all"},
		{"-time 1", exitUsage, "-time needs -animation"},
		{"-animation 0 -time nan", exitUsage, "finite"},
		{"-animation 0 -turntable 9", exitUsage, "needs -time"},
		{"-animation 0 -mode depth", exitUsage, "needs -time"},
		{"-animation 0 -format png", exitUsage, "needs gif"},
		{"-camera 0 -view top", exitUsage, "cannot be combined"},
		{"-lights file -mode unlit", exitUsage, "needs -mode lit"},
	} {
		if _, actual := runOnAnimatedFile(t, c.status, c.flags); !strings.Contains(actual, c.expected) {
			t.Errorf("%s: the messages are %q, expected them to contain %q", c.flags, actual, c.expected)
		}
	}
	if _, actual := runOnAnimatedFile(t, exitOK, "-lights file"); actual != "" {
		t.Errorf("-lights file printed %q, expected no warning", actual)
	}
}

func TestBlankClipWarningMentionsMotion(t *testing.T) {
	// The clip translates a triangle of size 0.001 by 1.
	file := strings.NewReplacer(`"path":"scale"`, `"path":"translation"`, `{"mesh":0}`, `{"mesh":0,"scale":[0.001,0.001,0.001]}`).Replace(formatAnimatedGLTF())
	for flags, expected := range map[string]bool{"-animation grow": true, "-animation grow -time 0.1": false} {
		_, messages := runRasterize(t, exitOK, file, strings.Fields(flags+" -size 32x32 -o - -")...)
		if strings.Contains(messages, causeLargeMotion) != expected {
			t.Errorf("%s: the messages are %q, expected a mention of the motion: %v", flags, messages, expected)
		}
	}
}

func TestFileLightsNeedVisibleLight(t *testing.T) {
	file := strings.Replace(formatAnimatedGLTF(), `{"light":0}`, `{"light":0},"KHR_node_visibility":{"visible":false}`, 1)
	for _, flags := range []string{"", "-turntable 2", "-animation grow -time 1"} {
		const expected = "-lights file: the model has no lights, or none is visible"
		if _, actual := runRasterize(t, exitFailed, file, strings.Fields(flags+" -lights file -o - -")...); !strings.Contains(actual, expected) {
			t.Errorf("%q: the messages are %q, expected them to contain %q", flags, actual, expected)
		}
	}
}

func TestPlateNeedsFile(t *testing.T) {
	const expected = "-plate 2 needs a file"
	if _, actual := runRasterize(t, exitUsage, "", "-plate", "2", "-o", "-"); !strings.Contains(actual, expected) {
		t.Errorf("the messages are %q, expected them to contain %q", actual, expected)
	}
}

func TestUnknownNameAmongUnnamedCameras(t *testing.T) {
	file := strings.NewReplacer(`"name":"near",`, "", `,{"camera":1,"translation":[0,0,-2]}`, "").Replace(formatAnimatedGLTF())
	const expected = `unknown camera "x": the model has only unnamed cameras (index 0)`
	if _, actual := runRasterize(t, exitFailed, file, "-camera", "x", "-o", "-", "-"); !strings.Contains(actual, expected) {
		t.Errorf("the messages are %q, expected them to contain %q", actual, expected)
	}
}
