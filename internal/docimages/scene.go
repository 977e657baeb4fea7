package main

import (
	"context"
	"image"
	"image/color"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"golang.org/x/image/colornames"
)

// newTransform returns a uniform scale, then a rotation by yaw about y, then a translation.
func newTransform(x, y, z, scale, yaw float32) mgl32.Mat4 {
	return mgl32.Translate3D(x, y, z).Mul4(mgl32.HomogRotate3DY(yaw)).Mul4(mgl32.Scale3D(scale, scale, scale))
}

// drawScene draws the README's image.
func drawScene() (image.Image, error) {
	sun, sky := mgl32.Vec3{-1.2, 3, 1.6}, color.RGBA{236, 240, 246, 255}
	newPhong := func(c color.Color) raster.Shader {
		lights := []raster.Light{{Toward: sun}, {Color: color.Gray{Y: 70}}}
		p := &raster.Phong{Base: raster.VertexColors, Lights: lights, Ambient: 0.3, Diffuse: 0.65, Specular: 0.5, Shininess: 64}
		if c != nil {
			p.Base = raster.Solid(c)
		}
		return p
	}
	sphere, faceted := shapes.NewSphere(96, 48), shapes.NewSphere(12, 7).SmoothNormals(0)
	solids := []raster.Object{
		{Mesh: shapes.NewKnot(600, 48), Model: newTransform(0, 1.25, 0, 1.25, 0.3), Shader: newPhong(nil)},
		{Mesh: faceted, Model: newTransform(-2.7, 0.8, 0.2, 0.8, 0.2), Shader: newPhong(colornames.Whitesmoke)},
		{Mesh: shapes.NewCube(), Model: newTransform(2.6, 0.5, -0.3, 0.5, 0.7), Shader: newPhong(colornames.Orange)},
	}
	floor, err := newShadowedFloor(solids, sun, sky)
	if err != nil {
		return nil, err
	}
	img := image.NewRGBA(image.Rect(0, 0, 1000, 400))
	fb, err := raster.NewFramebuffer(img, 16)
	if err != nil {
		return nil, err
	}
	fb.Clear(sky)
	_, err = raster.Draw(context.Background(), fb, &raster.Scene{
		View:        mgl32.LookAtV(mgl32.Vec3{0, 3, 8}, mgl32.Vec3{0, 1, 0}, mgl32.Vec3{0, 1, 0}),
		Projection:  mgl32.Perspective(mgl32.DegToRad(22), 2.5, 1, 100),
		Supersample: true,
		Objects: append(solids, floor,
			raster.Object{Mesh: faceted, Model: solids[1].Model, Shader: raster.Solid(colornames.Darkslategray), Wireframe: true, Width: 1.5},
			raster.Object{Mesh: sphere, Model: newTransform(2.2, 0.7, 0.5, 0.7, 0), Shader: newPhong(color.NRGBA{40, 130, 255, 90})},
			raster.Object{Mesh: sphere, Model: newTransform(3, 0.55, 0.7, 0.55, 0), Shader: newPhong(color.NRGBA{255, 50, 90, 90})},
		),
	})
	return img, err
}

// newShadowedFloor returns a checkered floor that blends into the sky color, with the
// shadows of casters on it.
func newShadowedFloor(casters []raster.Object, sun mgl32.Vec3, sky color.RGBA) (raster.Object, error) {
	depth, err := raster.NewDepthBuffer(image.Rect(0, 0, 4096, 4096))
	if err != nil {
		return raster.Object{}, err
	}
	fromSun := &raster.Scene{Objects: casters}
	casterBounds := raster.Box{Min: mgl32.Vec3{-4, 0, -2}, Max: mgl32.Vec3{4, 3, 2}}
	fromSun.View, fromSun.Projection = raster.Camera{From: sun, Orthographic: true}.Fit(casterBounds, depth.Bounds().Size())
	if _, err := depth.Draw(context.Background(), fromSun); err != nil {
		return raster.Object{}, err
	}
	toSun, err := fromSun.Projector(depth.Bounds())
	if err != nil {
		return raster.Object{}, err
	}
	skyColor := mgl32.Vec3{float32(sky.R), float32(sky.G), float32(sky.B)}.Mul(1.0 / 255)
	shader := raster.ShaderFunc(raster.InputPosition, func(f raster.Fragment) mgl32.Vec4 {
		darkness := 0.07 + 0.07*float32((int(f.Position[0]+100)+int(f.Position[2]+100))%2)
		if p := toSun.Project(f.Position); depth.At(int(p[0]), int(p[1])) < p[2] {
			darkness += 0.22
		}
		return skyColor.Mul(1 - darkness*mgl32.Clamp(1.15+f.Position[2]/9, 0, 1)).Vec4(1)
	})
	return raster.Object{Mesh: shapes.NewCube(), Model: newTransform(0, -20, 0, 20, 0), Shader: shader, Cull: raster.CullBack}, nil
}
