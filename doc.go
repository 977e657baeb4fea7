// Package raster draws triangles into any [draw.Image], on the CPU and without
// cgo. Images follow Direct3D 11's rules, and are the same bytes on every
// machine.
//
// # Triangles in pixels
//
// [Fill] takes triangles in the image's own coordinates. y points down, and the
// center of pixel (x, y) is (x+0.5, y+0.5). Colors are premultiplied and are
// interpolated between vertices. Triangles that share an edge neither overlap nor leave
// a gap.
//
//	t := raster.NewTriangle(mgl32.Vec2{8, 0}, mgl32.Vec2{0, 9}, mgl32.Vec2{16, 9}, color.White)
//	err = raster.Fill(img, t)
//
// When a call returns, the image is complete. There is nothing to flush
// or close. Invalid input is an error before any pixel changes.
//
// # Scenes
//
// [Draw] takes a [Scene] of objects. An [Object] is a [Mesh], a model
// matrix and a [Shader]. The zero value of each of their fields is a useful default.
// A [Camera] finds the View and Projection that show a given [Box], or you can
// make them with mathgl.
//
//	scene := &raster.Scene{
//		Objects: []raster.Object{{Mesh: mesh, Shader: &raster.Phong{}}},
//		Samples: 4, // smooth edges
//	}
//	scene.View, scene.Projection = raster.Camera{}.Fit(mesh.Bounds(), img.Bounds().Size())
//	_, err = raster.Draw(ctx, img, scene)
//
// Nearer fragments occlude farther ones, and at equal depths the later one passes, so
// 2D drawing is in painter's order. Translucent fragments blend from far to
// near, in any order of submission. [Prepare] a mesh that does not change, and
// a frame costs only what is in view. Package model reads objects from files, and
// package preview renders one in a single call.
//
// # Drawing in several calls
//
// On an ordinary image, depth and samples last for one call. A [Framebuffer] wraps
// an image and retains them. For animation, create one and clear it for each frame.
//
//	fb, err := raster.NewFramebuffer(img, 4)
//	if err != nil {
//		log.Fatal(err)
//	}
//	fb.Clear(color.Black)
//	_, err = raster.Draw(ctx, fb, scene)
//
// # Shaders
//
// [VertexColors], [Solid] and [Texture] give colors, [Phong] lights another
// shader, and [Multiply] combines two. Package shade makes fast shaders from
// expressions, and package pbr has glTF's material. [ShaderFunc] makes a slower one
// of any function, and a custom [Shader] receives fragments in batches.
//
//	scene.Objects[0].Shader = raster.ShaderFunc(raster.InputUV, func(f raster.Fragment) mgl32.Vec4 {
//		return mgl32.Vec4{f.UV[0], f.UV[1], 0, 1}
//	})
//
// # Pixels as data
//
// [Triangle.Spans] lists a triangle's pixels with no image. A [DepthBuffer]
// stores only depth, for shadows and height maps, and a [Projector] converts depth
// to distances and positions. [Pick] finds the visible triangle at each pixel, and
// [Measure] also fills a [Plane] with any value of its fragment.
//
// # Speed and concurrency
//
// A large draw uses all cores, with the vector instructions of amd64, arm64 and
// WebAssembly. *image.RGBA and *image.NRGBA are the fastest targets. Goroutines may
// draw at once into different images, or different parts of one, and may share
// meshes, textures and scenes.
//
// The files under docs in the repository give the exact rules and limits.
package raster
