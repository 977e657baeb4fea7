package main

import (
	"fmt"
	"image"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/shade"
)

const shadowMapSize = 2048

// shadowsSource applies the tent filter of a ShadowMap's default softness. Four of
// OpenGL's bilinear comparisons cover its 4×4 texels.
const shadowsSource = `
layout(binding = 1) uniform sampler2DShadow depths;
const mat4 toMap = mat4(%s);
const float size = %d, texelSize = %g;
float computeVisibility(vec3 n, float cosine) {
	float normalOffset = texelSize * (2 * sqrt(2 * max(1 - cosine * cosine, 0)) + 1);
	vec3 p = (toMap * vec4(position + n * normalOffset, 1)).xyz;
	p.z = min(p.z, 1); // Depths are cleared to 1.
	vec2 center = p.xy * size - 0.5, f = fract(center), corner = center - f + 0.5;
	vec2 first = 3 - 2 * f, second = 1 + 2 * f;
	vec2 a = (corner - 1 + (2 - f) / first) / size, b = (corner + 1 + f / second) / size;
	return (first.y * (first.x * texture(depths, vec3(a, p.z)) + second.x * texture(depths, vec3(b.x, a.y, p.z))) +
		second.y * (first.x * texture(depths, vec3(a.x, b.y, p.z)) + second.x * texture(depths, vec3(b, p.z)))) / 16;
}
void main() {
	vec3 n = normalize(normal);
	float cosine = dot(n, LIGHT);
	result = vec4(texture(image, uv).rgb * (0.35 + 0.75 * max(cosine, 0) * computeVisibility(n, cosine)), 1);
}`

// buildShadows returns the "textured" scene with a directional light that casts shadows.
// Each frame first draws the shadow map.
func buildShadows(loader modelLoader) (*scene, error) {
	s, err := addFloor(newSpotBuilder(fullHD, 1))(loader)
	if err != nil {
		return nil, err
	}
	pass := newScene(image.Pt(shadowMapSize, shadowMapSize), 1)
	casterBounds := raster.Box{Min: mgl32.Vec3{-2, -1, -2}, Max: mgl32.Vec3{2, 1, 2}}
	pass.View, pass.Projection = raster.Camera{From: lightDirection, Orthographic: true}.Fit(casterBounds, pass.size)
	pass.depthOnly = true
	for _, o := range s.Objects {
		if err := pass.addObject(o, &material{color: defaultColor}); err != nil {
			return nil, err
		}
	}
	s.shadowPass, s.shadowMap = pass, &shade.ShadowMap{Size: shadowMapSize}

	var toMap []string
	for _, v := range mgl32.Translate3D(0.5, 0.5, 0.5).Mul4(mgl32.Scale3D(0.5, -0.5, 0.5)).Mul4(pass.Projection).Mul4(pass.View) {
		toMap = append(toMap, fmt.Sprint(v))
	}
	glsl := formatSurfaceGLSL(shadowsSource, strings.Join(toMap, ", "), shadowMapSize, 2/(pass.Projection[0]*shadowMapSize))
	sunlight := shade.Normal.Dot(shade.V3(lightDirection)).Max(shade.F(0)).Mul(s.shadowMap.Lit(0))
	for i, p := range s.glObjects {
		texture, err := raster.NewTexture(p.material.texture)
		if err != nil {
			return nil, err
		}
		p.material.lit, p.material.glsl = false, glsl
		s.Objects[i].Shader = shade.Opaque(shade.Sample(texture, shade.UV).RGB().Scale(sunlight.Mul(shade.F(0.75)).Add(shade.F(0.35))))
	}
	return s, nil
}
