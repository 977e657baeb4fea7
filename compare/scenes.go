package main

import (
	"image"
	"image/color"
)

// A namedScene is a row of a scene table.
type namedScene struct {
	name  string
	build sceneBuilder
}

// A sceneBuilder builds a scene, loading model files if it needs them.
type sceneBuilder func(modelLoader) (*scene, error)

var (
	fullHD       = image.Pt(1920, 1080)
	defaultColor = color.RGBA{210, 180, 140, 255}
)

// mainScenes are the ten scenes of the geometric mean in docs/performance.md.
var mainScenes = []namedScene{
	{"large", randomTriangles{count: 200, shape: newEquilateral(100_000), samples: 1, flat: true}.buildScene},
	{"medium", randomTriangles{count: 30_000, shape: newEquilateral(200), samples: 1}.buildScene},
	{"slivers", randomTriangles{count: 5_000, shape: newIsosceles(600, 2), samples: 1, flat: true}.buildScene},
	{"blend", randomTriangles{count: 2_000, shape: newEquilateral(5_000), samples: 1, flat: true, translucent: true}.buildScene},
	{"million", buildMillionTriangles},
	{"bunny", newBunnyBuilder(fullHD, 1, false)},
	{"bunny4x", newBunnyBuilder(fullHD, 4, false)},
	{"textured", addFloor(newSpotBuilder(fullHD, 1))},
	{"objects", newKnotsBuilder(2_000, false)},
	{"thumbnail", newSpotBuilder(image.Pt(256, 256), 4)},
}

// variantScenes vary the size, camera, sample count and shader to find performance outliers.
var variantScenes = []namedScene{
	{"icon", newSpotBuilder(image.Pt(64, 64), 4)},
	{"odd", addFloor(newSpotBuilder(image.Pt(1237, 703), 1))},
	{"4k", newBunnyBuilder(image.Pt(3840, 2160), 1, false)},
	{"inside", buildTubeInterior},
	{"tiny", randomTriangles{count: 300_000, shape: newEquilateral(6), samples: 1}.buildScene},
	{"mesh2d4x", buildMesh2D},
	{"blend4x", randomTriangles{count: 2_000, shape: newEquilateral(5_000), samples: 4, flat: true, translucent: true}.buildScene},
	{"shaded4x", randomTriangles{count: 5_000, shape: newEquilateral(900), samples: 4, translucent: true}.buildScene},
	{"textured-many", newKnotsBuilder(2_000, true)},
	{"bunny8x", newBunnyBuilder(fullHD, 8, false)},
	{"bunny-go", newBunnyBuilder(fullHD, 1, true)},
}

// applicationScenes are complete frames typical of applications.
var applicationScenes = []namedScene{
	{"city", buildCity},
	{"interior", buildInterior},
	{"particles", buildParticles},
	{"gui", buildGUI},
	{"lamps", buildLamps},
	{"pbr", buildPBR},
	{"shadows", buildShadows},
}
