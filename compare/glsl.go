package main

/*
#include <GLES3/gl3.h>
#include <stdlib.h>
*/
import "C"

import (
	"cmp"
	"fmt"
	"image/color"
	"strings"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"
)

// shaderSource is the default GLSL for both stages. Macros select the features and define
// the constants, so that llvmpipe compiles only what the material needs.
const shaderSource = `
#if VERTEX
#define VARYING out
#else
#define VARYING in
#endif
#define COLORED (TINTED || !TEXTURED && !SOLID)
#if TEXTURED
VARYING vec2 uv;
#endif
#if COLORED && FLAT
flat VARYING vec4 color;
#elif COLORED
VARYING vec4 color;
#endif
#if LIT
VARYING vec3 normal, toEye;
#endif

#if VERTEX
layout(location = 0) in vec4 inPosition;
layout(location = 1) in vec3 inNormal;
layout(location = 2) in vec2 inUV;
layout(location = 3) in vec4 inColor;
layout(location = 0) uniform mat4 toClip;
layout(location = 1) uniform mat4 toWorld;
void main() {
	gl_Position = toClip * inPosition;
#if TEXTURED
	uv = inUV;
#endif
#if COLORED
	color = inColor;
#endif
#if LIT
	normal = mat3(toWorld) * inNormal;
	toEye = EYE - (toWorld * inPosition).xyz;
#endif
}

#else
uniform sampler2D image;
out vec4 result;
void main() {
#if TINTED
	result = texture(image, uv) * color;
#elif TEXTURED
	result = texture(image, uv);
#elif SOLID
	result = vec4(COLOR, 1);
#else
	result = color;
#endif
#if LIT
	vec3 n = normalize(normal);
#if TWO_SIDED
	n = gl_FrontFacing ? n : -n;
#endif
	float nl = dot(n, LIGHT);
	float highlight = max(dot(n, normalize(LIGHT + normalize(toEye))), 0);
	highlight *= highlight; highlight *= highlight; highlight *= highlight; highlight *= highlight; highlight *= highlight;
	result.rgb = result.rgb * (AMBIENT + DIFFUSE * max(nl, 0)) + (nl > 0 ? SPECULAR * highlight : 0);
#endif
}
#endif
`

// generateGLSL returns the material's macro definitions followed by its GLSL.
func (mat *material) generateGLSL(eye mgl32.Vec3, twoSided bool) string {
	macroValue := map[bool]string{false: "0", true: "1"}
	return "#define " + strings.Join([]string{
		"TEXTURED " + macroValue[mat.texture != nil],
		"TINTED " + macroValue[mat.tinted],
		"SOLID " + macroValue[mat.color != color.RGBA{}],
		"FLAT " + macroValue[mat.flat],
		"LIT " + macroValue[mat.lit],
		"TWO_SIDED " + macroValue[twoSided],
		"COLOR " + formatGLSLVectors(normalizeColor(mat.color).Vec3()),
		"EYE " + formatGLSLVectors(eye),
		"LIGHT " + formatGLSLVectors(lightDirection),
		fmt.Sprint("AMBIENT ", ambient),
		fmt.Sprint("DIFFUSE ", diffuse),
		fmt.Sprint("SPECULAR ", specular),
	}, "\n#define ") + "\n" + cmp.Or(mat.glsl, shaderSource)
}

// linkProgram compiles both stages of glsl into program. The macro VERTEX selects the stage.
func linkProgram(program C.GLuint, glsl string) error {
	var log [4096]C.GLchar
	var ok C.GLint
	for vertex, stage := range []C.GLenum{C.GL_FRAGMENT_SHADER, C.GL_VERTEX_SHADER} {
		source := C.CString(fmt.Sprintf("#version 430 core\n#define VERTEX %d\n%s", vertex, glsl))
		shader := C.glCreateShader(stage)
		C.glShaderSource(shader, 1, &source, nil)
		C.free(unsafe.Pointer(source))
		C.glCompileShader(shader)
		C.glAttachShader(program, shader)
		C.glDeleteShader(shader) // deferred until the program is deleted
		if C.glGetShaderiv(shader, C.GL_COMPILE_STATUS, &ok); ok == 0 {
			C.glGetShaderInfoLog(shader, C.GLsizei(len(log)), nil, &log[0])
			return fmt.Errorf("compiling a shader: %s", C.GoString(&log[0]))
		}
	}
	C.glLinkProgram(program)
	if C.glGetProgramiv(program, C.GL_LINK_STATUS, &ok); ok == 0 {
		C.glGetProgramInfoLog(program, C.GLsizei(len(log)), nil, &log[0])
		return fmt.Errorf("linking a shader: %s", C.GoString(&log[0]))
	}
	return nil
}
