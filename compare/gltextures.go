package main

// #include <GLES3/gl3.h>
import "C"

import "unsafe"

// bindTextures uploads textures[i] and binds it to texture unit i+1.
func (g *glScene) bindTextures(textures []glTexture) {
	defer C.glActiveTexture(C.GL_TEXTURE0)
	for i, m := range textures {
		C.glActiveTexture(C.GL_TEXTURE1 + C.GLenum(i))
		width, height, pix := C.GLsizei(m.pixels.Rect.Dx()), C.GLsizei(m.pixels.Rect.Dy()), unsafe.Pointer(&m.pixels.Pix[0])
		switch layers := C.GLsizei(m.layerCount); {
		case layers > 1:
			g.createLookupTexture(C.GL_TEXTURE_3D)
			C.glTexImage3D(C.GL_TEXTURE_3D, 0, C.GL_RGBA8, width, height/layers, layers, 0, C.GL_RGBA, C.GL_UNSIGNED_BYTE, pix)
		case layers == 1:
			g.createLookupTexture(C.GL_TEXTURE_2D)
			C.glTexImage2D(C.GL_TEXTURE_2D, 0, C.GL_RGBA8, width, height, 0, C.GL_RGBA, C.GL_UNSIGNED_BYTE, pix)
		case m.srgb:
			g.uploadTexture(m.pixels, C.GL_SRGB8_ALPHA8, false)
		default:
			g.uploadTexture(m.pixels, C.GL_RGBA8, false)
		}
	}
}

// createLookupTexture creates and binds an empty texture with linear filtering, no
// mipmaps and clamp-to-edge wrapping.
func (g *glScene) createLookupTexture(target C.GLenum) (id C.GLuint) {
	C.glGenTextures(1, &id)
	g.cleanups = append(g.cleanups, func() { C.glDeleteTextures(1, &id) })
	C.glBindTexture(target, id)
	C.glTexParameteri(target, C.GL_TEXTURE_MIN_FILTER, C.GL_LINEAR)
	for _, axis := range []C.GLenum{C.GL_TEXTURE_WRAP_S, C.GL_TEXTURE_WRAP_T, C.GL_TEXTURE_WRAP_R} {
		C.glTexParameteri(target, axis, C.GL_CLAMP_TO_EDGE)
	}
	return id
}

// uploadShadowPass uploads s as the shadow pass. It renders into a depth comparison
// texture on unit 1. Points outside that texture are unshadowed.
func (g *glScene) uploadShadowPass(s *scene) error {
	const clampToBorder, borderColor = 0x812D, 0x1004 // OpenGL constants that the GLES3 headers lack
	pass := &glScene{width: C.GLsizei(s.size.X), height: C.GLsizei(s.size.Y), clearMask: C.GL_DEPTH_BUFFER_BIT}
	g.shadowPass, g.cleanups = pass, append(g.cleanups, pass.release)

	C.glActiveTexture(C.GL_TEXTURE1)
	depths, borderDepth := pass.createLookupTexture(C.GL_TEXTURE_2D), [4]C.GLfloat{1}
	C.glTexStorage2D(C.GL_TEXTURE_2D, 1, C.GL_DEPTH_COMPONENT32F, pass.width, pass.height)
	C.glTexParameteri(C.GL_TEXTURE_2D, C.GL_TEXTURE_COMPARE_MODE, C.GL_COMPARE_REF_TO_TEXTURE)
	C.glTexParameteri(C.GL_TEXTURE_2D, C.GL_TEXTURE_WRAP_S, clampToBorder)
	C.glTexParameteri(C.GL_TEXTURE_2D, C.GL_TEXTURE_WRAP_T, clampToBorder)
	C.glTexParameterfv(C.GL_TEXTURE_2D, borderColor, &borderDepth[0])
	C.glActiveTexture(C.GL_TEXTURE0)

	pass.target = pass.createFramebuffer()
	pass.resolved = pass.target
	C.glFramebufferTexture2D(C.GL_FRAMEBUFFER, C.GL_DEPTH_ATTACHMENT, C.GL_TEXTURE_2D, depths, 0)
	return pass.createDrawCalls(s)
}
