// Package gltftest builds glTF files for tests.
package gltftest

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strings"
)

// Normalized is the member of an accessor whose integers are normalized.
const Normalized = `,"normalized":true`

// PointMesh is the meshes of a file that draws accessor 0 as points.
const PointMesh = `"meshes":[{"primitives":[{"mode":0,"attributes":{"POSITION":0}}]}]`

// A File is the binary data of a glTF file, and the JSON objects that describe it.
type File struct {
	Buffer           []byte
	Views, Accessors []string
}

// A Component is a type of an accessor's components.
type Component interface {
	int8 | uint8 | int16 | uint16 | uint32 | float32
}

var (
	componentTypes  = map[string]int{"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
	componentCounts = map[string]int{"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
)

// AddAccessor adds a buffer view, and an accessor that has additional members. It returns
// the accessor's index.
func (f *File) AddAccessor[T Component](elementType, members string, values ...T) int {
	offset := len(f.Buffer)
	f.Buffer, _ = binary.Append(f.Buffer, binary.LittleEndian, values) // Every Component has a fixed size.
	f.Accessors = append(f.Accessors, fmt.Sprintf(`{"bufferView":%d,"type":%q,"componentType":%d,"count":%d%s}`,
		len(f.Views), elementType, componentTypes[fmt.Sprintf("%T", values[0])], len(values)/componentCounts[elementType], members))
	f.Views = append(f.Views, fmt.Sprintf(`{"buffer":0,"byteOffset":%d,"byteLength":%d}`, offset, len(f.Buffer)-offset))
	return len(f.Accessors) - 1
}

// EncodeExternal returns the JSON, with additional members, of a file whose buffer is at uri.
func (f *File) EncodeExternal(uri, members string) string {
	return fmt.Sprintf(`{"asset":{"version":"2.0"},"buffers":[{"uri":%q}],"bufferViews":[%s],"accessors":[%s],%s}`,
		uri, strings.Join(f.Views, ","), strings.Join(f.Accessors, ","), members)
}

// EncodeText is like EncodeExternal with the buffer in a data URI.
func (f *File) EncodeText(members string) string {
	return f.EncodeExternal(EncodeDataURI(string(f.Buffer)), members)
}

// EncodeGLB is like EncodeExternal for a GLB file.
func (f *File) EncodeGLB(members string) string {
	return WrapGLB(f.EncodeExternal("", members), string(f.Buffer))
}

// EncodeDataURI returns data as a base64 URI.
func EncodeDataURI(data string) string {
	return "data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString([]byte(data))
}

// WrapGLB returns a GLB file that has two chunks.
func WrapGLB(text, buffer string) string {
	const headerSize = 12
	encodeLength := func(length int) string { return string(binary.LittleEndian.AppendUint32(nil, uint32(length))) }
	chunks := encodeLength(len(text)) + "JSON" + text + encodeLength(len(buffer)) + "BIN\x00" + buffer
	return "glTF\x02\x00\x00\x00" + encodeLength(headerSize+len(chunks)) + chunks
}

// NewSquare returns a file with the corners of the unit square in accessor 0, and their
// UVs in accessor 1.
func NewSquare() *File {
	f := &File{}
	f.AddAccessor[float32]("VEC3", "", 0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0)
	f.AddAccessor[float32]("VEC2", "", 0, 1, 1, 1, 1, 0, 0, 0)
	return f
}

// FormatFanMesh returns the meshes of a file that draws accessor 0 as a triangle fan, with
// additional attributes and additional members of the primitive.
func FormatFanMesh(attributes, members string) string {
	return `"meshes":[{"primitives":[{"mode":6,"attributes":{"POSITION":0` + attributes + `}` + members + `}]}]`
}
