package main

import (
	"context"
	"errors"
	"image"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// pbrSource implements the shading of package pbr, with two simplifications: its environment
// map has 8 bits per channel, and its directional albedo is Karis's fit, not a lookup table.
const pbrSource = `
layout(binding = 1) uniform sampler2D colorMap;
layout(binding = 2) uniform sampler2D packedMap;
layout(binding = 3) uniform sampler2D normalMap;
layout(binding = 4) uniform sampler2D occlusionMap;
layout(binding = 5) uniform sampler3D prefilteredMap;
layout(binding = 6) uniform sampler2D irradianceMap;
const float PI = 3.14159265, size = %d, levels = %d, maxRadiance = %d;
const vec3 lamp = %s, lampColor = %s, sunColor = %s;

vec2 encodeOctahedral(vec3 d) {
	d /= abs(d.x) + abs(d.y) + abs(d.z);
	return (d.xz - sign(d.xz) * min(d.y, 0)) * (0.5 - 0.5 / size) + 0.5;
}
float masking(float c, float a2) { return c + sqrt(a2 + (1 - a2) * c * c); }
vec3 brdf(vec3 n, vec3 v, vec3 l, vec3 f0, vec3 diffuseColor, float a2) {
	vec3 h = normalize(v + l);
	float nl = max(dot(n, l), 0), nh = max(dot(n, h), 0), d = nh * nh * (a2 - 1) + 1, g = 1 - dot(v, h);
	g *= g * g * g * g;
	float specular = a2 / (PI * d * d * masking(nl, a2) * masking(abs(dot(n, v)), a2));
	return (mix(f0, vec3(1), g) * specular + diffuseColor * (0.96 / PI * (1 - g))) * nl;
}
vec3 toneMapNeutral(vec3 c) {
	float x = min(min(c.r, c.g), min(c.b, 0.08));
	c -= x - 6.25 * x * x;
	float peak = max(max(c.r, c.g), max(c.b, 0.76)), newPeak = 1 - 0.0576 / (peak - 0.52);
	return mix(vec3(newPeak), c * (newPeak / peak), 1 / (0.15 * (peak - newPeak) + 1));
}
void main() {
	vec3 n = normalize(normal), v = normalize(EYE - position);
	vec2 dx = dFdx(uv), dy = dFdy(uv);
	float area = dx.x * dy.y - dy.x * dx.y;
	vec3 t = (dFdx(position) * dy.y - dFdy(position) * dx.y) / area;
	t = normalize(t - n * dot(n, t));
	n = normalize(mat3(t, cross(n, t) * sign(area), n) * (texture(normalMap, uv).xyz * 2 - 1));

	vec3 base = texture(colorMap, uv).rgb, metallicRoughness = texture(packedMap, uv).rgb;
	float r = metallicRoughness.g, metallic = metallicRoughness.b, nv = dot(n, v);
	vec3 diffuseColor = base * (1 - metallic);

	vec4 fit = r * vec4(-1, -0.0275, -0.572, 0.022) + vec4(1, 0.0425, 1.04, -0.04);
	vec2 ab = vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * abs(nv))) * fit.x + fit.y) + fit.zw;
	float compensation = 1 / (ab.x + ab.y) - 1, dielectricAlbedo = (0.04 * ab.x + ab.y) * (1 + 0.04 * compensation);
	vec3 albedo = mix(vec3(dielectricAlbedo), (base * ab.x + ab.y) * (1 + base * compensation), metallic);
	vec3 glossy = texture(prefilteredMap, vec3(encodeOctahedral(mix(2 * nv * n - v, n, r * r)), (r * (levels - 1) + 0.5) / levels)).rgb;
	vec3 diffuse = texture(irradianceMap, encodeOctahedral(n)).rgb;
	vec3 c = (albedo * glossy * glossy + diffuseColor * (1 - dielectricAlbedo) * diffuse * diffuse) * (maxRadiance * texture(occlusionMap, uv).r);

	vec3 f0 = mix(vec3(0.04), base, metallic), toLamp = lamp - position;
	r = max(r, 0.04);
	c += brdf(n, v, LIGHT, f0, diffuseColor, r * r * r * r) * sunColor;
	c += brdf(n, v, normalize(toLamp), f0, diffuseColor, r * r * r * r) * lampColor / dot(toLamp, toLamp);

	c = clamp(toneMapNeutral(c), 0, 1);
	result = vec4(mix(1.055 * pow(c, vec3(1 / 2.4)) - 0.055, 12.92 * c, lessThan(c, vec3(0.0031308))), 1);
}`

// These describe the OpenGL copy of pbr.Studio: one octahedral map per roughness level,
// which stores sqrt(radiance / studioMaxRadiance).
const studioSize, studioLevels, studioMaxRadiance = 129, 8, 48

// buildPBR returns the bunny with four texture maps, lit by a directional light, a point
// light and pbr.Studio.
func buildPBR(loader modelLoader) (*scene, error) {
	o, err := loader.loadObject("bunny.obj")
	if err != nil {
		return nil, err
	}
	for i := range o.Mesh.Vertices {
		v := &o.Mesh.Vertices[i]
		v.UV = mgl32.Vec2{v.Position[0] + 0.3*v.Position[2], 0.3*v.Position[2] - v.Position[1]}.Mul(0.75)
	}
	s := newScene(fullHD, 1)
	var textureErrs error
	newMap := func(m *image.RGBA, e raster.Encoding) pbr.Map {
		t, err := raster.NewTextureAs(m, e)
		textureErrs = errors.Join(textureErrs, err)
		s.glTextures = append(s.glTextures, glTexture{pixels: m, srgb: e&raster.SRGB != 0})
		return pbr.Map{Texture: t}
	}
	pbrMaterial := pbr.Material{
		ColorMap: newMap(newCheckerboard(1024, defaultColor), raster.SRGB|raster.Straight),
		MetallicRoughnessMap: newMap(newPeriodicTexture(func(u, v float64) [3]float64 {
			return [3]float64{0, 0.5 + 0.25*math.Sin(3*u), 0.5 + 2*math.Sin(2*v)}
		}), raster.Straight),
		NormalMap: newMap(newPeriodicTexture(func(u, v float64) [3]float64 {
			return [3]float64{0.5 + 0.12*math.Sin(16*u), 0.5 + 0.12*math.Sin(16*v), 0.97}
		}), raster.Straight),
		OcclusionMap: newMap(newPeriodicTexture(func(u, v float64) [3]float64 {
			return [3]float64{0.8 + 0.1*(math.Cos(16*u)-math.Cos(16*v))}
		}), raster.Straight),
	}
	studio, err := renderStudioLevels()
	if err := errors.Join(textureErrs, err); err != nil {
		return nil, err
	}
	irradiance := studio.SubImage(image.Rect(0, studioSize*(studioLevels-1), studioSize, studioSize*studioLevels)).(*image.RGBA)
	s.glTextures = append(s.glTextures, glTexture{pixels: studio, layerCount: studioLevels}, glTexture{pixels: irradiance, layerCount: 1})

	lamp, lampColor, sunColor := mgl32.Vec3{-2, 0.5, 2}, mgl32.Vec3{3, 5, 9}, mgl32.Vec3{1.5, 1.3, 1}
	lights := []pbr.Light{pbr.Sun(shade.V3(lightDirection), shade.V3(sunColor)), pbr.Point(shade.V3(lamp), shade.V3(lampColor))}
	return s, s.addObject(o, &material{
		shader: pbrMaterial.Shader(&pbr.Lighting{Lights: lights}),
		glsl:   formatSurfaceGLSL(pbrSource, studioSize, studioLevels, studioMaxRadiance, formatGLSLVectors(lamp), formatGLSLVectors(lampColor), formatGLSLVectors(sunColor)),
	})
}

// newPeriodicTexture samples colorAt on 1024×1024 texels, with u and v in [0, 2π).
func newPeriodicTexture(colorAt func(u, v float64) [3]float64) *image.RGBA {
	const size = 1024
	m := image.NewRGBA(image.Rect(0, 0, size, size))
	for y := range size {
		for x := range size {
			c := colorAt(2*math.Pi*float64(x)/size, 2*math.Pi*float64(y)/size)
			channel := func(k int) uint8 { return uint8(255*min(max(c[k], 0), 1) + 0.5) }
			m.SetRGBA(x, y, color.RGBA{channel(0), channel(1), channel(2), 255})
		}
	}
	return m
}

// renderStudioLevels returns the roughness levels of pbr.Studio, stacked vertically.
func renderStudioLevels() (*image.RGBA, error) {
	texel := shade.Floor(shade.Pixel)
	p := shade.Mod(texel, shade.F(studioSize)).Scale(shade.F(2.0 / (studioSize - 1))).Sub(shade.F(1).Vec2())
	y := shade.F(1).Sub(shade.Abs(p.X())).Sub(shade.Abs(p.Y()))
	p = p.Add(shade.Sign(p).Scale(y.Min(shade.F(0))))
	roughness := shade.Floor(texel.Y().Div(shade.F(studioSize))).Div(shade.F(studioLevels - 1))
	radiance := pbr.Studio().Light(shade.XYZ(p.X(), y, p.Y()), roughness)

	m := image.NewRGBA(image.Rect(0, 0, studioSize, studioSize*studioLevels))
	fullScreenTriangle := &raster.Mesh{Vertices: []raster.Vertex{{}, {Position: mgl32.Vec3{0, 4096}}, {Position: mgl32.Vec3{4096, 0}}}}
	shader := shade.Opaque(shade.Sqrt(radiance.Scale(shade.F(1.0 / studioMaxRadiance))))
	_, err := raster.Draw(context.Background(), m, &raster.Scene{Objects: []raster.Object{{Mesh: fullScreenTriangle, Shader: shader}}})
	return m, err
}
