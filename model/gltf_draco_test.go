package model_test

import (
	"context"
	"encoding/binary"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/format/gltf/gltftest"
	"github.com/raster/raster/model/internal/modeltest"
)

const dracoRequired = `,"extensionsRequired":["KHR_draco_mesh_compression"]`

// encodeDracoMesh returns a sequential Draco stream whose attributes are uncompressed. Each
// attribute is a slice with pointCount elements, and its unique ID is 10 plus its index.
func encodeDracoMesh(pointCount int, indices []byte, attributes ...any) []byte {
	dataTypes := map[string]byte{"[]uint8": 2, "[]uint16": 4, "[]int32": 5, "[]float32": 9, "[]float64": 10}
	componentSizes := map[byte]int{2: 1, 4: 2, 5: 4, 9: 4, 10: 8}
	normalizedFlags := map[byte]byte{dataTypes["[]uint8"]: 1}
	data := slices.Concat([]byte("DRACO\x02\x02\x01\x00\x00\x00"), []byte{byte(len(indices) / 3), byte(pointCount), 1}, indices, []byte{1, byte(len(attributes))})
	for i, values := range attributes {
		dataType := dataTypes[fmt.Sprintf("%T", values)]
		data = append(data, 4, dataType, byte(binary.Size(values)/componentSizes[dataType]/pointCount), normalizedFlags[dataType], byte(10+i))
	}
	data = append(data, make([]byte, len(attributes))...)
	for _, values := range attributes {
		data, _ = binary.Append(data, binary.LittleEndian, values) // Every type above has a fixed size.
	}
	return data
}

// newDracoFile returns a file with each stream in a buffer view, and these accessors without
// data: 0 for positions, 1 for indices, and 2 for joints or colors.
func newDracoFile(streams ...[]byte) *gltftest.File {
	f := &gltftest.File{}
	for _, stream := range streams {
		f.AddAccessor("SCALAR", "", stream...)
	}
	f.Accessors = []string{
		`{"type":"VEC3","componentType":5126,"count":3}`, `{"type":"SCALAR","componentType":5123,"count":3}`, `{"type":"VEC4","componentType":5121,"count":3}`,
	}
	return f
}

// formatDracoPrimitive returns a primitive with additional attributes, their unique IDs, and additional members.
func formatDracoPrimitive(view int, attributes, uniqueIDs, members string) string {
	return fmt.Sprintf(`{"attributes":{"POSITION":0%s},"indices":1%s,"extensions":{"KHR_draco_mesh_compression":{"bufferView":%d,"attributes":{"POSITION":10%s}}}}`,
		attributes, members, view, uniqueIDs)
}

func formatMesh(primitives ...string) string {
	return `"meshes":[{"name":"hull","primitives":[` + strings.Join(primitives, ",") + `]}]`
}

var dracoTriangle = []float32{0, 0, 0, 1, 0, 0, 0, 1, 0}

// loadEdgebreakerTorus returns a stream from the reference encoder, whose positions have the unique ID 0.
func loadEdgebreakerTorus(t *testing.T) []byte {
	t.Helper()
	text, err := os.ReadFile("internal/codec/draco/testdata/streams.json")
	modeltest.RequireNoError(t, err)
	type stream struct {
		Name string
		Data []byte
	}
	var streams []stream
	modeltest.RequireNoError(t, json.Unmarshal(text, &streams))
	return streams[slices.IndexFunc(streams, func(s stream) bool { return s.Name == "valence-speed3" })].Data
}

func formatTorusMesh(primitiveCount int) string {
	primitive := strings.Replace(formatDracoPrimitive(0, `,"NORMAL":0`, `,"NORMAL":1`, ""), `"POSITION":10`, `"POSITION":0`, 1)
	return formatMesh(repeatJSON(primitiveCount, primitive)) + dracoRequired
}

func TestGLTFDracoTopology(t *testing.T) {
	f := newDracoFile(
		encodeDracoMesh(3, []byte{2, 0, 1}, dracoTriangle),
		encodeDracoMesh(4, []byte{0, 1, 2, 0, 2, 3}, []int32{0, 0, -1, 1, 0, -1, 1, 1, -1, 0, 1, -1}),
		encodeDracoMesh(3, nil, dracoTriangle))
	const triangle, square = "[0 1 0] [0 0 0] [1 0 0]", "[0 0 -1] [1 0 -1] [1 1 -1] [0 0 -1] [1 1 -1] [0 1 -1]"
	for name, test := range map[string]struct{ primitives, expected string }{
		"triangles":                    {formatDracoPrimitive(0, "", "", ""), triangle},
		"strip mode, incorrect counts": {formatDracoPrimitive(1, "", "", `,"mode":5`), square},
		"no index accessor":            {strings.Replace(formatDracoPrimitive(1, "", "", ""), `,"indices":1`, "", 1), square},
		"streams that share accessors": {formatDracoPrimitive(0, "", "", "") + "," + formatDracoPrimitive(1, "", "", ""), triangle + " " + square},
		"point cloud":                  {formatDracoPrimitive(2, "", "", `,"mode":0`), "[0 0 0] [1 0 0] [0 1 0]"},
		"unread attribute":             {formatDracoPrimitive(0, `,"_ID":2`, `,"_ID":99,"NORMAL":98`, ""), triangle},
	} {
		for _, required := range []string{"", dracoRequired} {
			m := modeltest.Decode(t, f.EncodeGLB(formatMesh(test.primitives)+required))
			modeltest.AssertEqual(t, name, fmt.Sprint(listWorldPositions(m)), "["+test.expected+"]")
			modeltest.AssertWarnings(t, m)
		}
	}
}

func TestGLTFDracoDrawsAsUncompressed(t *testing.T) {
	positions, colors := []float32{0, 0, 0, 1, 0, 0, 0, 1, 0}, []uint8{255, 0, 51, 255, 0, 255, 0, 255, 102, 0, 255, 255}
	uncompressed := &gltftest.File{}
	uncompressed.AddAccessor("VEC3", "", positions...)
	uncompressed.AddAccessor("VEC4", gltftest.Normalized, colors...)
	expected := modeltest.DrawUnitSquare(t, modeltest.Decode(t, uncompressed.EncodeGLB(gltftest.FormatFanMesh(`,"COLOR_0":1`, ""))), 16, modeltest.Front)

	wideColors, floatColors := make([]int32, len(colors)), make([]float32, len(colors))
	for i, value := range colors {
		wideColors[i], floatColors[i] = int32(value), float32(value)/255
	}
	for _, test := range []struct {
		values any
		format string
	}{
		{colors, `5121,"normalized":true`}, {wideColors, `5121,"normalized":true`}, {floatColors, `5121,"normalized":true`}, {colors, "5126"},
	} {
		f := newDracoFile(encodeDracoMesh(3, []byte{1, 2, 0}, positions, test.values))
		f.Accessors[2] = strings.Replace(f.Accessors[2], "5121", test.format, 1)
		m := modeltest.Decode(t, f.EncodeGLB(formatMesh(formatDracoPrimitive(0, `,"COLOR_0":2`, `,"COLOR_0":11`, ""))))
		if actual := modeltest.DrawUnitSquare(t, m, 16, modeltest.Front); !slices.Equal(actual.Pix, expected.Pix) {
			t.Errorf("%T with componentType %s: the pixels are %v, expected those of the uncompressed file, %v", test.values, test.format, actual.Pix, expected.Pix)
		}
	}
}

func TestGLTFDracoDeformation(t *testing.T) {
	joints, weights := []uint16{0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}, slices.Repeat([]float32{1, 0, 0, 0}, 3)
	f := newDracoFile(encodeDracoMesh(3, []byte{0, 1, 2}, dracoTriangle, joints, weights))
	f.AddAccessor[float32]("VEC3", "", 0, 0, 2, 0, 0, 4, 0, 0, 6) // accessor 3, in buffer view 1
	f.AddAccessor[uint8]("SCALAR", "", 2)
	f.Accessors[0] = `{"type":"VEC3","componentType":5126,"count":3,"sparse":{"count":1,"indices":{"bufferView":2,"componentType":5121},"values":{"bufferView":1}}}`
	primitive := formatDracoPrimitive(0, `,"JOINTS_0":2,"WEIGHTS_0":2`, `,"JOINTS_0":11,"WEIGHTS_0":12`, `,"targets":[{"POSITION":3}]`)
	m := modeltest.Decode(t, f.EncodeGLB(formatMesh(primitive)+dracoRequired+
		`,"skins":[{"joints":[1,2]}],"nodes":[{"mesh":0,"skin":0,"weights":[0.5]},{},{"translation":[10,0,0]}]`))
	modeltest.AssertEqual(t, "positions", listWorldPositions(m), []mgl32.Vec3{{0, 0, 1}, {11, 0, 2}, {10, 0, 5}})
	modeltest.AssertWarnings(t, m)
}

func TestGLTFDracoFallback(t *testing.T) {
	f := newDracoFile(encodeDracoMesh(3, []byte{0, 1, 2}, dracoTriangle))
	f.AddAccessor[float32]("VEC3", "", 0, 0, 0, 2, 0, 0, 0, 2, 0)
	f.AddAccessor[uint8]("SCALAR", "", 0, 1, 2)
	f.Accessors = f.Accessors[3:]
	mesh := formatMesh(formatDracoPrimitive(0, "", "", ""))
	for name, test := range map[string]struct {
		data         string
		expectedArea float64
	}{
		"optional":                 {f.EncodeText(mesh), 2},
		"optional, invalid stream": {f.EncodeText(formatMesh(formatDracoPrimitive(1, "", "", ""))), 2},
		"optional, missing data":   {strings.Replace(f.EncodeText(mesh), `"byteLength":36`, `"byteLength":3600`, 1), 0.5},
		"required":                 {f.EncodeText(mesh + dracoRequired), 0.5},
	} {
		modeltest.AssertEqual(t, name, modeltest.ComputeArea(modeltest.Decode(t, test.data)), test.expectedArea)
	}
}

func TestGLTFDracoErrors(t *testing.T) {
	valid := encodeDracoMesh(3, []byte{0, 1, 2}, dracoTriangle, make([]float64, 9))
	const header = "DRACO\x02\x02\x01\x00\x00\x00"
	// The last stream has 2^27 faces, which a block with a single symbol encodes in constant space.
	f := newDracoFile(valid, valid[:len(valid)-1], []byte(header+"\x80\x80\x80\x40\x03\x01"), []byte(header+"\x80\x80\x80\x40\x03\x00\x01\x01\x01\x01\x40\x01\x00"))
	const viewPrefix = "KHR_draco_mesh_compression: buffer view "
	for primitive, expected := range map[string]string{
		formatDracoPrimitive(1, "", "", ""):                         viewPrefix + "1: decoding Draco stream: attribute 11: truncated",
		formatDracoPrimitive(2, "", "", ""):                         viewPrefix + "2: decoding Draco stream: invalid index count 402653184",
		formatDracoPrimitive(3, "", "", ""):                         viewPrefix + "3: decoding Draco stream: over the memory budget",
		formatDracoPrimitive(4, "", "", ""):                         viewPrefix + "4 is out of range",
		formatDracoPrimitive(0, `,"NORMAL":0`, `,"NORMAL":12`, ""):  `attribute "NORMAL": the Draco stream has no attribute with unique ID 12`,
		formatDracoPrimitive(0, `,"NORMAL":0`, `,"NORMAL":11`, ""):  `attribute "NORMAL": accessor 0: unsupported Draco data type 10`,
		formatDracoPrimitive(0, `,"NORMAL":3`, `,"NORMAL":10`, ""):  `attribute "NORMAL": accessor 3 is out of range`,
		formatDracoPrimitive(0, `,"NORMAL":0`, `,"NORMAL":"a"`, ""): "line 1: invalid glTF value",
	} {
		assertGLTFRefused(t, f.EncodeGLB(formatMesh(formatDracoPrimitive(0, "", "", ""), primitive)+dracoRequired), `mesh 0 ("hull"), primitive 1: `+expected)
	}
}

func TestGLTFDracoSharedStreamIsDecodedOnce(t *testing.T) {
	f := newDracoFile(loadEdgebreakerTorus(t))
	// Decoding the stream for each primitive would retain more than 10 MB.
	m, err := model.Loader{Budget: 2 << 20}.Decode(t.Context(), strings.NewReader(f.EncodeGLB(formatTorusMesh(300))))
	modeltest.RequireNoError(t, err)
	modeltest.AssertEqual(t, "object count", len(m.Objects), 300)
	modeltest.AssertEqual(t, "the first and last objects share a mesh", m.Objects[0].Mesh == m.Objects[299].Mesh, true)
}

func TestGLTFDracoBudgetAndCancellation(t *testing.T) {
	data := newDracoFile(loadEdgebreakerTorus(t)).EncodeGLB(formatTorusMesh(1))
	decoderErrorCount := 0
	for limit := int64(16 << 10); limit < 2<<20; limit += 16 << 10 {
		_, err := model.Loader{Budget: limit}.Decode(t.Context(), strings.NewReader(data))
		if err == nil {
			break
		}
		modeltest.AssertErrorContains(t, err, "over the memory budget")
		if strings.Contains(err.Error(), "decoding Draco stream") {
			decoderErrorCount++
		}
	}
	// The decoder allocates more than 128 KiB in several arrays.
	if decoderErrorCount < 8 {
		t.Errorf("expected at least 8 limits to stop the decoder, actual %d", decoderErrorCount)
	}

	for checkCount := int64(0); ; checkCount += 7 {
		ctx := countdownContext{context.Background(), new(atomic.Int64)}
		ctx.remainingCount.Store(checkCount)
		_, err := model.Loader{}.Decode(ctx, strings.NewReader(data))
		if ctx.remainingCount.Load() >= 0 {
			modeltest.RequireNoError(t, err)
			break
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("expected cancellation at check %d, actual %v", checkCount, err)
		}
	}
}
