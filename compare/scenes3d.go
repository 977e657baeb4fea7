package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"os"
	"path/filepath"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/model"
)

// A modelLoader is the directory of the model files.
type modelLoader string

var errNoModels = errors.New("requires -models DIR")

// loadObject returns a model with smooth normals that fits [-1, 1]³.
func (loader modelLoader) loadObject(name string) (raster.Object, error) {
	if loader == "" {
		return raster.Object{}, errNoModels
	}
	m, err := model.Load(filepath.Join(string(loader), name))
	if err != nil {
		return raster.Object{}, err
	}
	if len(m.Objects) != 1 {
		return raster.Object{}, fmt.Errorf("%s has %d objects, expected 1", name, len(m.Objects))
	}
	mesh := m.Objects[0].Mesh.SmoothNormals(math.Pi)
	shapes.NormalizeMesh(mesh)
	return raster.Object{Mesh: mesh, Cull: raster.CullBack}, nil
}

func (loader modelLoader) loadTexture(name string) (*image.RGBA, error) {
	data, err := os.ReadFile(filepath.Join(string(loader), name))
	if err != nil {
		return nil, err
	}
	m, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	rgba := image.NewRGBA(m.Bounds())
	draw.Draw(rgba, rgba.Rect, m, image.Point{}, draw.Src)
	return rgba, nil
}

// newCheckerboard returns a square texture of 4×4 light and dark cells, with noise.
func newCheckerboard(size int, tint color.RGBA) *image.RGBA {
	r, m := newRNG(), image.NewRGBA(image.Rect(0, 0, size, size))
	for y := range size {
		for x := range size {
			brightness := 160 + 64*((4*x/size+4*y/size)%2) + r.IntN(32)
			channel := func(v uint8) uint8 { return uint8(int(v) * brightness / 255) }
			m.SetRGBA(x, y, color.RGBA{channel(tint.R), channel(tint.G), channel(tint.B), 255})
		}
	}
	return m
}

func buildMillionTriangles(modelLoader) (*scene, error) {
	s := newScene(fullHD, 1)
	return s, s.addObject(raster.Object{Mesh: shapes.NewKnot(5000, 100), Cull: raster.CullBack}, &material{})
}

func newBunnyBuilder(size image.Point, samples int, useGoShader bool) sceneBuilder {
	return func(loader modelLoader) (*scene, error) {
		o, err := loader.loadObject("bunny.obj")
		if err != nil {
			return nil, err
		}
		s := newScene(size, samples)
		return s, s.addObject(o, &material{color: defaultColor, lit: true, useGoShader: useGoShader})
	}
}

func newSpotBuilder(size image.Point, samples int) sceneBuilder {
	return func(loader modelLoader) (*scene, error) {
		o, err := loader.loadObject("spot.obj")
		if err != nil {
			return nil, err
		}
		texture, err := loader.loadTexture("spot.png")
		if err != nil {
			return nil, err
		}
		s := newScene(size, samples)
		return s, s.addObject(o, &material{texture: texture, lit: true})
	}
}

// addFloor adds an unlit floor of 100×100 at y = -1, on which a texture repeats
// 24 times along each axis.
func addFloor(build sceneBuilder) sceneBuilder {
	return func(loader modelLoader) (*scene, error) {
		s, err := build(loader)
		if err != nil {
			return nil, err
		}
		floor := &raster.Mesh{Indices: []uint32{0, 1, 2, 2, 1, 3}}
		for _, p := range []mgl32.Vec2{{0, 0}, {0, 1}, {1, 0}, {1, 1}} {
			position := mgl32.Vec3{100*p[0] - 50, -1, 100*p[1] - 50}
			floor.Vertices = append(floor.Vertices, raster.Vertex{Position: position, Normal: mgl32.Vec3{0, 1, 0}, UV: p.Mul(24)})
		}
		return s, s.addObject(raster.Object{Mesh: floor, Cull: raster.CullBack}, &material{texture: newCheckerboard(1024, defaultColor)})
	}
}

// newKnotsBuilder distributes count lit knots of 192 triangles and radius 0.08 over the
// view. They have one color or, if textured is set, cycle through eight textures.
func newKnotsBuilder(count int, textured bool) sceneBuilder {
	return func(modelLoader) (*scene, error) {
		r, s, mesh := newRNG(), newScene(fullHD, 1), shapes.NewKnot(16, 6)
		materials := []*material{{color: defaultColor, lit: true}}
		if textured {
			materials = nil
			for range 8 {
				materials = append(materials, &material{texture: newCheckerboard(128, generateColor(r, 255)), lit: true})
			}
		}
		for i := range count {
			axis := mgl32.SphericalToCartesian(1, generateInRange(r, 0, math.Pi), generateInRange(r, 0, 2*math.Pi))
			transform := mgl32.Translate3D(generateInRange(r, -2, 2), generateInRange(r, -1.1, 1.1), generateInRange(r, -0.5, 0.5)).
				Mul4(mgl32.HomogRotate3D(generateInRange(r, 0, 2*math.Pi), axis)).
				Mul4(mgl32.Scale3D(0.08, 0.08, 0.08))
			if err := s.addObject(raster.Object{Mesh: mesh, Model: transform, Cull: raster.CullBack}, materials[i%len(materials)]); err != nil {
				return nil, err
			}
		}
		return s, nil
	}
}

// buildTubeInterior puts the camera inside a knot's tube. Back faces fill the image, the
// nearest are clipped, and they occlude the remainder of the knot.
func buildTubeInterior(modelLoader) (*scene, error) {
	s, mesh, _ := newTubeScene()
	return s, s.addObject(raster.Object{Mesh: mesh}, &material{lit: true})
}

// newTubeScene returns an empty scene with buildTubeInterior's camera, the knot, and a function
// that returns the center of a ring of its vertices.
func newTubeScene() (s *scene, mesh *raster.Mesh, ringCenter func(ring int) mgl32.Vec3) {
	const ringSegmentCount = 24
	s, mesh = newScene(fullHD, 1), shapes.NewKnot(400, ringSegmentCount)
	ringCenter = func(ring int) mgl32.Vec3 {
		v := mesh.Vertices[ring*(ringSegmentCount+1):]
		return v[0].Position.Add(v[ringSegmentCount/2].Position).Mul(0.5)
	}
	s.setCamera(ringCenter(40), ringCenter(55), 0.02, 100)
	return s, mesh, ringCenter
}
