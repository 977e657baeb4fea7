package main

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
)

// formatArray returns a JSON array of count elements, in which each # is the element's index.
func formatArray(count int, element string) string {
	elements := make([]string, count)
	for i := range elements {
		elements[i] = strings.ReplaceAll(element, "#", fmt.Sprint(i))
	}
	return "[" + strings.Join(elements, ",") + "]"
}

// encodeGLTF returns a file with additional members. Accessor 0 has vertexCount positions, which
// start with a triangle. Accessors 1 and 2 have their UVs and colors, and 3 the triangle's indices.
func encodeGLTF(t *testing.T, vertexCount int, members string) string {
	positions := make([]mgl32.Vec3, vertexCount)
	positions[1], positions[2] = mgl32.Vec3{1, 0, 0}, mgl32.Vec3{0, 1, 0}
	data, err := binary.Append([]byte{0, 1, 2, 0}, binary.LittleEndian, positions)
	requireNoError(t, err)
	return fmt.Sprintf(`{"asset":{"version":"2.0"},"buffers":[{"byteLength":%[1]d,"uri":"data:;base64,%[2]s"}],
		"bufferViews":[{"buffer":0,"byteLength":%[1]d}],"accessors":[
		{"bufferView":0,"byteOffset":4,"count":%[3]d,"type":"VEC3","componentType":5126},
		{"bufferView":0,"byteOffset":4,"count":%[3]d,"type":"VEC2","componentType":5126},
		{"bufferView":0,"byteOffset":4,"count":%[3]d,"type":"VEC3","componentType":5126},
		{"bufferView":0,"count":3,"type":"SCALAR","componentType":5121}],%[4]s}`,
		len(data), base64.StdEncoding.EncodeToString(data), vertexCount, members)
}

func encodeManyMaterials(t *testing.T, count int, material, members string) string {
	return encodeGLTF(t, 3, `"meshes":`+formatArray(count, `{"primitives":[{"attributes":{"POSITION":0,"TEXCOORD_0":1},"material":#}]}`)+
		`,"nodes":`+formatArray(count, `{"mesh":#,"translation":[#e-2,0,0]}`)+`,"materials":`+formatArray(count, material)+members)
}

// encodeColoredCone returns an OBJ file of triangles with vertex colors that meet at one apex.
func encodeColoredCone(triangleCount int) string {
	var text strings.Builder
	text.WriteString("v 0 1 0 1 0.5 0\n")
	for i := range triangleCount {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(triangleCount))
		fmt.Fprintf(&text, "v %f 0 %f 1 0.5 0\nf 1 %d %d\n", cos, sin, 2+(i+1)%triangleCount, 2+i)
	}
	return text.String()
}

// TestSmallFilesHaveBoundedCost runs the command on small files that request much memory or time.
func TestSmallFilesHaveBoundedCost(t *testing.T) {
	if testing.Short() {
		t.Skip("the limits do not hold under emulation or instrumentation")
	}
	const maxMemory, maxProcessorTime = 2 << 30, 10 * time.Second
	var texel strings.Builder
	requireNoError(t, png.Encode(&texel, image.NewGray(image.Rect(0, 0, 2, 2))))
	imageJSON := `{"uri":"data:image/png;base64,` + base64.StdEncoding.EncodeToString([]byte(texel.String())) + `"}`
	for _, test := range []struct {
		name, content, flags string // A file with no content is in testdata.
		exitCode             int
		message              string
	}{
		{name: "jpeg_height_zero.gltf", message: "invalid image size"},
		{name: "instances_27M_triangles.gltf", exitCode: exitFailed, message: "over the memory budget"},
		{name: "instances_268M_triangles.gltf", exitCode: exitFailed, message: "over the memory budget"},
		{name: "instances_1M_objects.gltf", exitCode: exitFailed, message: "require a Loader.Budget of "},
		{name: "large_pngs.gltf"},
		{name: "materials.gltf", content: encodeManyMaterials(t, 15_000, `{"pbrMetallicRoughness":{"baseColorFactor":[#e-5,0.5,0.5,1]}}`, "")},
		{name: "textured_materials.gltf", content: encodeManyMaterials(t, 5000,
			`{"pbrMetallicRoughness":{"baseColorTexture":{"index":#},"metallicRoughnessTexture":{"index":#}},"normalTexture":{"index":#},
			"occlusionTexture":{"index":#},"emissiveTexture":{"index":#},"emissiveFactor":[0.1,0.1,0.1],"alphaMode":"MASK"}`,
			`,"textures":`+formatArray(5000, `{"source":#}`)+`,"images":`+formatArray(5000, imageJSON))},
		{name: "shared_vertices.gltf", flags: "-normals smooth", content: encodeGLTF(t, 30_000,
			`"meshes":[{"primitives":`+formatArray(1000, `{"attributes":{"POSITION":0,"COLOR_0":2},"indices":3}`)+`}]`)},
		{name: "colored_cone.obj", content: encodeColoredCone(20_000)},
	} {
		t.Run(test.name, func(t *testing.T) {
			path := filepath.Join("testdata", test.name)
			if test.content != "" {
				path = filepath.Join(t.TempDir(), test.name)
				requireNoError(t, os.WriteFile(path, []byte(test.content), 0o666))
			}
			cmd, stderr := newProcess(t, roleCommand, "-size 256x256 -format png -o /dev/null "+test.flags+" "+path)
			err := cmd.Run()
			if cmd.ProcessState.ExitCode() != test.exitCode || !strings.Contains(stderr.String(), test.message) {
				t.Fatalf("actual result %v with output %q, expected exit code %d with %q", err, stderr, test.exitCode, test.message)
			}
			memory := int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) << 10
			processorTime := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			t.Logf("%d MiB, %v", memory>>20, processorTime)
			if memory > maxMemory || processorTime > maxProcessorTime {
				t.Errorf("expected at most %d MiB and %v", maxMemory>>20, maxProcessorTime)
			}
		})
	}
}
