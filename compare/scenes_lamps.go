package main

import (
	"fmt"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/shade"
)

// surfaceSource is the GLSL prologue of a material that needs the world position, which
// must equal the object-space position. The fragment shader's body follows it.
const surfaceSource = `
#if VERTEX
layout(location = 0) in vec4 inPosition;
layout(location = 1) in vec3 inNormal;
layout(location = 2) in vec2 inUV;
layout(location = 0) uniform mat4 toClip;
out vec3 position, normal;
out vec2 uv;
void main() {
	gl_Position = toClip * inPosition;
	position = inPosition.xyz, normal = inNormal, uv = inUV;
}
#else
in vec3 position, normal;
in vec2 uv;
layout(binding = 0) uniform sampler2D image;
out vec4 result;
`

// formatSurfaceGLSL returns surfaceSource followed by the formatted fragment shader.
func formatSurfaceGLSL(format string, args ...any) string {
	return surfaceSource + fmt.Sprintf(format, args...) + "\n#endif\n"
}

// formatGLSLVectors returns vectors as comma-separated GLSL vec3 literals.
func formatGLSLVectors(vectors ...mgl32.Vec3) string {
	var literals []string
	for _, v := range vectors {
		literals = append(literals, fmt.Sprintf("vec3(%g, %g, %g)", v[0], v[1], v[2]))
	}
	return strings.Join(literals, ", ")
}

const lampsSource = `
const vec3 positions[4] = vec3[](%s), colors[4] = vec3[](%s);
void main() {
	vec3 n = normalize(gl_FrontFacing ? normal : -normal), light = vec3(0.1);
	for (int i = 0; i < 4; i++) {
		vec3 toLamp = positions[i] - position;
		light += colors[i] * (max(dot(n, normalize(toLamp)), 0) / dot(toLamp, toLamp));
	}
	float transmittance = exp(-1.2 * length(EYE - position));
	result = vec4(mix(vec3(0.5, 0.55, 0.6), texture(image, uv).rgb * light, transmittance), 1);
}`

// buildLamps returns buildTubeInterior's scene with a texture, four point lights and fog.
func buildLamps(modelLoader) (*scene, error) {
	s, mesh, ringCenter := newTubeScene()
	for i := range mesh.Vertices {
		mesh.Vertices[i].UV[0] *= 12
	}
	positions := []mgl32.Vec3{ringCenter(44), ringCenter(50), ringCenter(56), ringCenter(62)}
	colors := []mgl32.Vec3{{0.008, 0.006, 0.003}, {0.002, 0.008, 0.003}, {0.002, 0.004, 0.01}, {0.01, 0.003, 0.003}}
	mat := &material{texture: newCheckerboard(512, defaultColor), glsl: formatSurfaceGLSL(lampsSource, formatGLSLVectors(positions...), formatGLSLVectors(colors...))}
	texture, err := raster.NewTexture(mat.texture)
	if err != nil {
		return nil, err
	}
	irradiance := shade.RGB(0.1, 0.1, 0.1)
	for i, position := range positions {
		toLamp := shade.V3(position).Sub(shade.Position)
		cosine := shade.Normal.Dot(toLamp.Normalize()).Max(shade.F(0))
		irradiance = irradiance.Add(shade.V3(colors[i]).Scale(cosine.Div(toLamp.Dot(toLamp))))
	}
	transmittance := shade.Exp(shade.Eye.Sub(shade.Position).Len().Mul(shade.F(-1.2)))
	mat.shader = shade.Opaque(shade.Mix(shade.RGB(0.5, 0.55, 0.6), shade.Sample(texture, shade.UV).RGB().Mul(irradiance), transmittance))
	return s, s.addObject(raster.Object{Mesh: mesh}, mat)
}
