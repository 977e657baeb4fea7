//go:build ignore

// This program writes walker.gltf, a robot made of boxes with a walk cycle. Run it in this
// directory with "go run generate_walker.go".
package main

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json/v2"
	"log"
	"math"
	"os"
)

type (
	object = map[string]any
	vec3   = [3]float64
)

const keyframeCount = 17 // over one second; the last repeats the first

// The indices of the materials, and of the mesh that has each.
const (
	orange = iota
	gray
	black
)

// A document holds the arrays of the glTF file.
type document struct {
	buffer                               []byte
	accessors, nodes, samplers, channels []object
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// addAccessor appends values, in elements of componentCount, and returns the accessor's index.
func (d *document) addAccessor(componentCount int, values []float32) int {
	elementType := map[int]string{1: "SCALAR", 3: "VEC3", 4: "VEC4"}[componentCount]
	d.accessors = append(d.accessors, object{
		"bufferView": 0, "byteOffset": len(d.buffer), "componentType": 5126, "type": elementType, "count": len(values) / componentCount,
	})
	var err error
	d.buffer, err = binary.Append(d.buffer, binary.LittleEndian, values)
	exitOnError(err)
	return len(d.accessors) - 1
}

func (d *document) addNode(node object) int {
	d.nodes = append(d.nodes, node)
	return len(d.nodes) - 1
}

func (d *document) addBox(material int, center, size vec3) int {
	return d.addNode(object{"mesh": material, "translation": center, "scale": size})
}

// addJoint adds a node that rotates about x by computeAngle of the cycle's phase, in radians.
func (d *document) addJoint(name string, position vec3, computeAngle func(phase float64) float64, children ...int) int {
	var rotations []float32
	for i := range keyframeCount {
		sin, cos := math.Sincos(computeAngle(2*math.Pi*float64(i)/(keyframeCount-1)) / 2)
		rotations = append(rotations, float32(sin), 0, 0, float32(cos))
	}
	node := d.addNode(object{"name": name, "translation": position, "children": children})
	d.channels = append(d.channels, object{"sampler": len(d.samplers), "target": object{"node": node, "path": "rotation"}})
	d.samplers = append(d.samplers, object{"input": 1, "output": d.addAccessor(4, rotations)})
	return node
}

// addLimbs adds the arm and the leg of one side, whose sign is that of x.
func (d *document) addLimbs(name string, sign float64) []int {
	shin := d.addJoint(name+" knee", vec3{0, -0.4, 0}, func(phase float64) float64 { return 0.1 + max(0, -sign*math.Cos(phase)) },
		d.addBox(gray, vec3{0, -0.17, 0}, vec3{0.13, 0.4, 0.13}), d.addBox(black, vec3{0, -0.38, 0.05}, vec3{0.18, 0.08, 0.3}))
	forearm := d.addJoint(name+" elbow", vec3{0, -0.3, 0}, func(phase float64) float64 { return -0.6 - 0.3*sign*math.Sin(phase) },
		d.addBox(gray, vec3{0, -0.12, 0}, vec3{0.1, 0.3, 0.1}), d.addBox(black, vec3{0, -0.3, 0}, vec3{0.13, 0.12, 0.13}))
	return []int{
		d.addJoint(name+" hip", vec3{0.14 * sign, 0.82, 0}, func(phase float64) float64 { return 0.45*sign*math.Sin(phase) - 0.15 },
			d.addBox(orange, vec3{0, -0.18, 0}, vec3{0.17, 0.44, 0.17}), shin),
		d.addJoint(name+" shoulder", vec3{0.33 * sign, 1.32, 0}, func(phase float64) float64 { return -0.6 * sign * math.Sin(phase) },
			d.addBox(orange, vec3{0, -0.12, 0}, vec3{0.14, 0.38, 0.14}), forearm),
	}
}

// listCubePositions returns the triangles of a unit cube around the origin.
func listCubePositions() (positions []float32) {
	for axis := range 3 {
		for _, sign := range []float32{-1, 1} {
			for _, corner := range [][2]float32{{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}} {
				var p [3]float32
				p[axis], p[(axis+1)%3], p[(axis+2)%3] = sign/2, sign*corner[0]/2, corner[1]/2
				positions = append(positions, p[:]...)
			}
		}
	}
	return positions
}

func main() {
	d, times := &document{}, make([]float32, keyframeCount)
	for i := range times {
		times[i] = float32(i) / (keyframeCount - 1)
	}
	d.addAccessor(3, listCubePositions())
	d.addAccessor(1, times)
	d.accessors[0]["min"], d.accessors[0]["max"] = vec3{-0.5, -0.5, -0.5}, vec3{0.5, 0.5, 0.5}
	d.accessors[1]["min"], d.accessors[1]["max"] = []int{0}, []int{1}

	roots := append(d.addLimbs("left", 1), d.addLimbs("right", -1)...)
	roots = append(roots, d.addBox(orange, vec3{0, 1.12, 0}, vec3{0.5, 0.58, 0.32}), d.addBox(gray, vec3{0, 1.61, 0.02}, vec3{0.38, 0.34, 0.34}),
		d.addBox(black, vec3{0, 1.42, 0}, vec3{0.18, 0.1, 0.18}), d.addBox(black, vec3{0, 1.64, 0.18}, vec3{0.3, 0.1, 0.06}))
	var materials, meshes []object
	for i, color := range [][4]float64{orange: {0.9, 0.25, 0.03, 1}, gray: {0.55, 0.6, 0.65, 1}, black: {0.03, 0.04, 0.06, 1}} {
		materials = append(materials, object{"pbrMetallicRoughness": object{"baseColorFactor": color, "metallicFactor": 0, "roughnessFactor": 0.5}})
		meshes = append(meshes, object{"primitives": []object{{"attributes": object{"POSITION": 0}, "material": i}}})
	}
	text, err := json.Marshal(object{
		"asset":       object{"version": "2.0"},
		"buffers":     []object{{"byteLength": len(d.buffer), "uri": "data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString(d.buffer)}},
		"bufferViews": []object{{"buffer": 0, "byteLength": len(d.buffer)}},
		"accessors":   d.accessors, "materials": materials, "meshes": meshes, "nodes": d.nodes, "scene": 0, "scenes": []object{{"nodes": roots}},
		"animations": []object{{"name": "Walk", "samplers": d.samplers, "channels": d.channels}},
	}, json.Deterministic(true))
	exitOnError(err)
	exitOnError(os.WriteFile("walker.gltf", append(text, '\n'), 0o644))
}
