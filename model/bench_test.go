package model_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/modeltest"
)

// newTerrain returns a height field of gridSize×gridSize vertices.
func newTerrain(gridSize int) (positions []mgl32.Vec3, triangles [][3]int32) {
	for i := range int32(gridSize * gridSize) {
		n := int32(gridSize)
		x, y := float64(i%n)/float64(n), float64(i/n)/float64(n)
		positions = append(positions, mgl32.Vec3{float32(x - 0.5), float32(y - 0.5), float32(math.Sin(20*x) * math.Cos(17*y) / 10)})
		if i%n > 0 && i > n {
			triangles = append(triangles, [3]int32{i - n - 1, i - n, i}, [3]int32{i - n - 1, i, i - 1})
		}
	}
	return positions, triangles
}

// terrainEncoders write a terrain in each format.
var terrainEncoders = []struct {
	name  string
	write func(positions []mgl32.Vec3, triangles [][3]int32) []byte
}{
	{"OBJ", func(positions []mgl32.Vec3, triangles [][3]int32) (b []byte) {
		for _, p := range positions {
			b = fmt.Appendf(b, "v %f %f %f\nvt %f %f\nvn %.4f %.4f 1.0000\n", p[0], p[1], p[2], p[0]+0.5, p[1]+0.5, p[2], -p[2])
		}
		for _, t := range triangles {
			b = fmt.Appendf(b, "f %[1]d/%[1]d/%[1]d %[2]d/%[2]d/%[2]d %[3]d/%[3]d/%[3]d\n", t[0]+1, t[1]+1, t[2]+1)
		}
		return b
	}},
	{"OBJ-renumbered", func(positions []mgl32.Vec3, triangles [][3]int32) (b []byte) {
		n := int32(len(positions))
		for i, p := range positions {
			q := positions[len(positions)-1-i]
			b = fmt.Appendf(b, "v %f %f %f\nvt %f %f\nvn %.4f %.4f 1.0000\n", p[0], p[1], p[2], q[0]+0.5, q[1]+0.5, q[2], -q[2])
		}
		for _, t := range triangles {
			b = fmt.Appendf(b, "f %d/%[2]d/%[2]d %d/%[4]d/%[4]d %d/%[6]d/%[6]d\n", t[0]+1, n-t[0], t[1]+1, n-t[1], t[2]+1, n-t[2])
		}
		return b
	}},
	{"OBJ-bare", func(positions []mgl32.Vec3, triangles [][3]int32) (b []byte) {
		for _, p := range positions {
			b = fmt.Appendf(b, "v %f %f %f\n", p[0], p[1], p[2])
		}
		for _, t := range triangles {
			b = fmt.Appendf(b, "f %d %d %d\n", t[0]+1, t[1]+1, t[2]+1)
		}
		return b
	}},
	{"STL-binary", func(positions []mgl32.Vec3, triangles [][3]int32) []byte {
		var corners []mgl32.Vec3
		for _, t := range triangles {
			corners = append(corners, positions[t[0]], positions[t[1]], positions[t[2]])
		}
		return []byte(encodeBinarySTL("", len(triangles), corners...))
	}},
	{"STL-text", func(positions []mgl32.Vec3, triangles [][3]int32) []byte {
		b := []byte("solid\n")
		for _, t := range triangles {
			b = append(b, "facet normal 0 0 1\n outer loop\n"...)
			for _, i := range t {
				b = fmt.Appendf(b, "  vertex %e %e %e\n", positions[i][0], positions[i][1], positions[i][2])
			}
			b = append(b, " endloop\nendfacet\n"...)
		}
		return append(b, "endsolid\n"...)
	}},
	{"PLY-binary", func(positions []mgl32.Vec3, triangles [][3]int32) []byte {
		b := encodeTerrainHeader("binary_little_endian", len(positions), len(triangles))
		for _, p := range positions {
			for _, v := range p {
				b = binary.LittleEndian.AppendUint32(b, math.Float32bits(v))
			}
		}
		for _, t := range triangles {
			b = append(b, 3)
			for _, i := range t {
				b = binary.LittleEndian.AppendUint32(b, uint32(i))
			}
		}
		return b
	}},
	{"PLY-text", func(positions []mgl32.Vec3, triangles [][3]int32) []byte {
		b := encodeTerrainHeader("ascii", len(positions), len(triangles))
		for _, p := range positions {
			b = fmt.Appendf(b, "%f %f %f\n", p[0], p[1], p[2])
		}
		for _, t := range triangles {
			b = fmt.Appendf(b, "3 %d %d %d\n", t[0], t[1], t[2])
		}
		return b
	}},
	{"3MF", func(positions []mgl32.Vec3, triangles [][3]int32) []byte {
		b := []byte(`<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"><resources><object id="1"><mesh><vertices>`)
		for _, p := range positions {
			b = fmt.Appendf(b, "     <vertex x=\"%.9g\" y=\"%.9g\" z=\"%.9g\"/>\n", p[0], p[1], p[2])
		}
		b = append(b, "</vertices><triangles>"...)
		for _, t := range triangles {
			b = fmt.Appendf(b, "     <triangle v1=\"%d\" v2=\"%d\" v3=\"%d\"/>\n", t[0], t[1], t[2])
		}
		return []byte(encodeZip("3D/3dmodel.model", append(b, `</triangles></mesh></object></resources><build><item objectid="1"/></build></model>`...)))
	}},
	{"GLB", func(positions []mgl32.Vec3, triangles [][3]int32) []byte {
		data, _ := binary.Append(nil, binary.LittleEndian, positions)
		data, _ = binary.Append(data, binary.LittleEndian, slices.Repeat([]float32{0, 0, 1}, len(positions)))
		data, _ = binary.Append(data, binary.LittleEndian, triangles)
		text := fmt.Sprintf(`{"asset":{"version":"2.0"},"meshes":[{"primitives":[{"attributes":{"POSITION":0,"NORMAL":1},"indices":2}]}],
"buffers":[{"byteLength":%[1]d}],"bufferViews":[{"buffer":0,"byteLength":%[1]d}],"accessors":[
{"bufferView":0,"componentType":5126,"type":"VEC3","count":%[2]d},
{"bufferView":0,"componentType":5126,"type":"VEC3","count":%[2]d,"byteOffset":%[3]d},
{"bufferView":0,"componentType":5125,"type":"SCALAR","count":%[4]d,"byteOffset":%[5]d}]}`,
			len(data), len(positions), 12*len(positions), 3*len(triangles), 24*len(positions))
		text += "   "[:-len(text)&3]
		file, _ := binary.Append([]byte("glTF"), binary.LittleEndian, []uint32{2, uint32(28 + len(text) + len(data)), uint32(len(text))})
		file = binary.LittleEndian.AppendUint32(append(file, "JSON"+text...), uint32(len(data)))
		return slices.Concat(file, []byte("BIN\x00"), data)
	}},
}

func encodeTerrainHeader(format string, vertices, faces int) []byte {
	return fmt.Appendf(nil, "ply\nformat %s 1.0\nelement vertex %d\n%s%send_header\n",
		format, vertices, xyzPLY, strings.Replace(facesPLY, "1", fmt.Sprint(faces), 1))
}

// TestFormatsAgree reads files that span many buffers and blocks, from a reader
// that does not report its size, and from one that does, whose text is parsed in parallel.
func TestFormatsAgree(t *testing.T) {
	positions, triangles := newTerrain(100)
	for _, file := range terrainEncoders {
		data := file.write(positions, triangles)
		m, err := model.Decode(bufio.NewReader(bytes.NewReader(data)))
		modeltest.RequireNoError(t, err)
		sized, err := model.Decode(bytes.NewReader(data))
		modeltest.RequireNoError(t, err)
		if a, b := m.Objects[0].Mesh, sized.Objects[0].Mesh; !slices.Equal(a.Vertices, b.Vertices) || !slices.Equal(a.Indices, b.Indices) {
			t.Errorf("%s: the mesh depends on whether the reader reports its size", file.name)
		}
		modeltest.AssertEqual(t, file.name, modeltest.CountPrimitives(m), [3]int{len(triangles)})
		for i, p := range modeltest.ListPositions(m) {
			if expected := positions[triangles[i/3][i%3]]; p.Sub(expected).Len() > 1e-6 {
				t.Fatalf("%s: corner %d is at %v, expected %v", file.name, i, p, expected)
			}
		}
	}
}

// TestLoadMemory bounds the peak by all that is allocated. The fixed buffers
// are a larger fraction here than in a large model.
func TestLoadMemory(t *testing.T) {
	positions, triangles := newTerrain(400)
	for _, file := range terrainEncoders {
		if file.name != "OBJ-bare" && file.name != "OBJ-renumbered" {
			continue
		}
		data := bytes.NewReader(file.write(positions, triangles))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		m, err := model.Decode(data)
		modeltest.RequireNoError(t, err)
		runtime.ReadMemStats(&after)
		buffers := uint64(runtime.GOMAXPROCS(0)+2) << 19
		if actual, size := after.TotalAlloc-before.TotalAlloc, computeMeshBytes(m); actual > 3*size+buffers {
			t.Errorf("%s: allocated %d bytes for a mesh of %d, expected at most %d", file.name, actual, size, 3*size+buffers)
		}
	}
}

// computeMeshBytes returns the bytes in the first mesh of m.
func computeMeshBytes(m *model.Model) uint64 {
	mesh := m.Objects[0].Mesh
	return uint64(len(mesh.Vertices))*uint64(unsafe.Sizeof(mesh.Vertices[0])) + 4*uint64(len(mesh.Indices))
}

// BenchmarkLoad loads two million triangles from a file. Its alloc/mesh is all
// the memory allocated, over that of the finished mesh, and so bounds the peak.
func BenchmarkLoad(b *testing.B) {
	for _, file := range terrainEncoders {
		b.Run(file.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "terrain")
			data := file.write(newTerrain(1001))
			modeltest.RequireNoError(b, os.WriteFile(path, data, 0o666))
			b.SetBytes(int64(len(data)))
			if z, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
				b.SetBytes(int64(z.File[0].UncompressedSize64))
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			var size uint64
			for b.Loop() {
				m, err := model.Load(path)
				modeltest.RequireNoError(b, err)
				size += computeMeshBytes(m)
			}
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(size), "alloc/mesh")
		})
	}
}

// encodeZip returns an archive with one member.
func encodeZip(name string, data []byte) string {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	member, _ := archive.Create(name) // Writes to a bytes.Buffer cannot fail.
	_, _ = member.Write(data)
	_ = archive.Close()
	return buffer.String()
}
