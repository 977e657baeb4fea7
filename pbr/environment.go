package pbr

import (
	"context"
	"errors"
	"image"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/hdr"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

// An Environment is an image-based light, prefiltered for each roughness. It is immutable,
// so any number of draws may share one.
type Environment struct {
	// Each level is an octahedral map for one roughness, evenly spaced from 0 to 1. Its
	// border texels lie on the edges of the octahedron, so filtering leaves no seam.
	table expr.Table
}

const (
	roughnessLevels = 8
	// environmentCells is the width in cells of level 0, and minCellCount the minimum
	// width of any level.
	environmentCells, minCellCount = 256, 32
	// maxRadiance keeps sums and products of radiance finite.
	maxRadiance = 1e12
)

// NewEnvironment creates an environment from an equirectangular panorama, in the layout of
// shade.Panorama. An [*hdr.Image] gives its radiance, and any other image is sRGB.
func NewEnvironment(panorama image.Image) (*Environment, error) {
	if radiance, ok := panorama.(*hdr.Image); ok {
		return newHDREnvironment(radiance)
	}
	texture, err := raster.NewTextureAs(panorama, raster.SRGB)
	if err != nil {
		return nil, err
	}
	texture.WrapV, texture.Anisotropy = raster.Clamp, 16
	return EnvironmentOf(func(direction shade.Vec3) shade.Vec3 { return shade.Sample(texture, shade.Panorama(direction)).RGB() })
}

// EnvironmentOf creates an environment from a function that returns the radiance along a
// unit direction. The radiance may exceed 1, as that of a sun does. The resolution is
// about one degree.
func EnvironmentOf(light func(direction shade.Vec3) shade.Vec3) (*Environment, error) {
	if light == nil {
		return nil, errors.New("pbr: EnvironmentOf: the function light is nil")
	}
	return newEnvironment(light, environmentCells)
}

func newEnvironment(light func(direction shade.Vec3) shade.Vec3, cells int) (*Environment, error) {
	e := &Environment{newEnvironmentTable(cells)}
	direction := decodeOctahedron(shade.Pixel.Sub(shade.F(0.5).Vec2()).Scale(shade.F(1 / float32(cells))))
	if err := renderLevel(selectLevel(&e.table, 0), shade.Clamp(light(direction), shade.F(0), shade.F(maxRadiance))); err != nil {
		return nil, err
	}
	prefilterEnvironment(&e.table)
	return e, nil
}

func newEnvironmentTable(cells int) expr.Table {
	var sizes []int
	for k := range roughnessLevels {
		sizes = append(sizes, max(min(cells, environmentCells>>k), minCellCount)+1)
	}
	return newTable(sizes...)
}

// Light returns the radiance along direction, which need not have unit length, prefiltered
// for roughness. At a roughness of 1, it is the diffuse lighting of a surface with that
// normal.
func (e *Environment) Light(direction shade.Vec3, roughness shade.Float) shade.Vec3 {
	if e == nil || e.table.Texels == nil {
		invalid := expr.NewInvalid(errors.New("the pbr.Environment is not from NewEnvironment or EnvironmentOf"))
		return shade.Vec3(expr.NewVector([4]*expr.Node{invalid, invalid, invalid}))
	}
	return sampleTable(&e.table, toOctahedron(direction), roughness.Mul(shade.F(roughnessLevels-1)))
}

// toOctahedron maps a direction to the unit square. +y maps to its center, the horizon to
// the diamond between the midpoints of its edges, and -y to its corners.
func toOctahedron(d shade.Vec3) shade.Vec2 {
	size := shade.Abs(d)
	scale := shade.F(0.5).Div(size.X().Add(size.Y()).Add(size.Z()))
	below := d.Y().Min(shade.F(0))
	unfold := func(x shade.Float) shade.Float {
		return x.Add(shade.Select(x.Less(shade.F(0)), below, below.Neg())).Mul(scale).Add(shade.F(0.5))
	}
	return shade.XY(unfold(d.X()), unfold(d.Z()))
}

// decodeOctahedron is the inverse of toOctahedron.
func decodeOctahedron(uv shade.Vec2) shade.Vec3 {
	p := uv.Scale(shade.F(2)).Sub(one.Vec2())
	y := one.Sub(shade.Abs(p.X())).Sub(shade.Abs(p.Y()))
	folded := p.Add(shade.Sign(p).Scale(y.Min(shade.F(0))))
	return shade.XYZ(folded.X(), y, folded.Y()).Normalize()
}

// renderLevel sets each texel of dst to the value of color at that pixel.
func renderLevel(dst level, color shade.Vec3) error {
	bounds, extent := image.Rect(0, 0, dst.size, dst.size), float32(2*dst.size)
	cover := &raster.Mesh{Vertices: []raster.Vertex{{}, {Position: mgl32.Vec3{0, extent}}, {Position: mgl32.Vec3{extent, 0}}}}
	r, g, b := raster.NewPlane(bounds), raster.NewPlane(bounds), raster.NewPlane(bounds)
	scene := &raster.Scene{Objects: []raster.Object{{Mesh: cover}}}
	if _, err := raster.Measure(context.Background(), scene, raster.Output{Shader: shade.Raw(color), Planes: []*raster.Plane{r, g, b}}); err != nil {
		return err
	}
	for i := range r.Pix {
		*dst.at(i%dst.size, i/dst.size) = mgl32.Vec3{r.Pix[i], g.Pix[i], b.Pix[i]}
	}
	return nil
}
