package main

/*
#include <GLES3/gl3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
	GLuint program, vertices, texture;
	GLsizei count;
	bool indexed, cull, lit, blend, clipped;
	GLint clip[4]; // x, y, width and height
	GLfloat to_clip[16], to_world[16];
} draw_call;

// draw_all is in C to avoid the overhead of a cgo call per object. It sets only
// the state that changes.
static void draw_all(const draw_call *calls, int n) {
	for (const draw_call *c = calls, *last = NULL; c < calls + n; last = c++) {
		if (!last || c->program != last->program) glUseProgram(c->program);
		if (!last || c->vertices != last->vertices) glBindVertexArray(c->vertices);
		if (!last || c->texture != last->texture) glBindTexture(GL_TEXTURE_2D, c->texture);
		if (!last || c->cull != last->cull) (c->cull ? glEnable : glDisable)(GL_CULL_FACE);
		if (!last || c->blend != last->blend) {
			(c->blend ? glEnable : glDisable)(GL_BLEND);
			glDepthMask(!c->blend);
		}
		if (!last || memcmp(c->clip, last->clip, sizeof c->clip)) {
			glScissor(c->clip[0], c->clip[1], c->clip[2], c->clip[3]);
			(c->clipped ? glEnable : glDisable)(GL_SCISSOR_TEST);
		}
		glUniformMatrix4fv(0, 1, GL_FALSE, c->to_clip);
		if (c->lit) glUniformMatrix4fv(1, 1, GL_FALSE, c->to_world);
		if (c->indexed) glDrawElements(GL_TRIANGLES, c->count, GL_UNSIGNED_INT, NULL);
		else glDrawArrays(GL_TRIANGLES, 0, c->count);
	}
	// The depth mask and the scissor test also affect clearing and resolving.
	glDepthMask(GL_TRUE);
	glDisable(GL_SCISSOR_TEST);
}

static void set_attribute(GLuint location, GLint size, GLenum type, GLsizei stride, uintptr_t offset) {
	glEnableVertexAttribArray(location);
	glVertexAttribPointer(location, size, type, type != GL_FLOAT, stride, (const void *)offset);
}
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
)

// A glScene is a scene uploaded to OpenGL. One may be in use at a time.
type glScene struct {
	width, height    C.GLsizei
	target, resolved C.GLuint // the same framebuffer without multisampling
	clearMask        C.GLbitfield
	calls            []C.draw_call
	cleanups         []func()
	shadowPass       *glScene // drawn first, if not nil
}

// uploadScene uploads s and sets the OpenGL state common to all its objects.
func (*llvmpipe) uploadScene(s *scene) (*glScene, error) {
	g := &glScene{width: C.GLsizei(s.size.X), height: C.GLsizei(s.size.Y)}
	var shadowErr error
	if s.shadowPass != nil {
		shadowErr = g.uploadShadowPass(s.shadowPass)
	}
	g.bindTextures(s.glTextures)
	if err := errors.Join(shadowErr, g.createTargets(s), g.createDrawCalls(s), getGLError()); err != nil {
		g.release()
		return nil, err
	}
	c := normalizeColor(background)
	C.glClearColor(C.GLfloat(c[0]), C.GLfloat(c[1]), C.GLfloat(c[2]), C.GLfloat(c[3]))
	C.glFrontFace(C.GL_CW)
	C.glDepthFunc(C.GL_LEQUAL)
	C.glBlendFunc(C.GL_ONE, C.GL_ONE_MINUS_SRC_ALPHA)
	for feature, enabled := range map[C.GLenum]bool{C.GL_DEPTH_TEST: !s.constantDepth, C.GL_DITHER: false} {
		if C.glDisable(feature); enabled {
			C.glEnable(feature)
		}
	}
	return g, nil
}

func (g *glScene) createTargets(s *scene) error {
	samples := 0 // OpenGL's value for no multisampling
	if s.Samples > 1 {
		samples = s.Samples
		g.resolved = g.createFramebuffer()
		g.attachRenderbuffer(C.GL_COLOR_ATTACHMENT0, C.GL_RGBA8, 0)
	}
	g.target = g.createFramebuffer()
	g.resolved = cmp.Or(g.resolved, g.target)
	if !s.depthOnly {
		g.attachRenderbuffer(C.GL_COLOR_ATTACHMENT0, C.GL_RGBA8, samples)
		g.clearMask |= C.GL_COLOR_BUFFER_BIT
	}
	if !s.constantDepth {
		g.attachRenderbuffer(C.GL_DEPTH_ATTACHMENT, C.GL_DEPTH_COMPONENT32F, samples)
		g.clearMask |= C.GL_DEPTH_BUFFER_BIT
	}
	if status := C.glCheckFramebufferStatus(C.GL_FRAMEBUFFER); status != C.GL_FRAMEBUFFER_COMPLETE {
		return fmt.Errorf("OpenGL framebuffer of size %v with %d samples is incomplete: status %#x", s.size, s.Samples, status)
	}
	return nil
}

// createFramebuffer creates and binds a framebuffer without attachments.
func (g *glScene) createFramebuffer() (id C.GLuint) {
	C.glGenFramebuffers(1, &id)
	g.cleanups = append(g.cleanups, func() { C.glDeleteFramebuffers(1, &id) })
	C.glBindFramebuffer(C.GL_FRAMEBUFFER, id)
	return id
}

func (g *glScene) attachRenderbuffer(attachment, format C.GLenum, samples int) {
	var id C.GLuint
	C.glGenRenderbuffers(1, &id)
	g.cleanups = append(g.cleanups, func() { C.glDeleteRenderbuffers(1, &id) })
	C.glBindRenderbuffer(C.GL_RENDERBUFFER, id)
	C.glRenderbufferStorageMultisample(C.GL_RENDERBUFFER, C.GLsizei(samples), format, g.width, g.height)
	C.glFramebufferRenderbuffer(C.GL_FRAMEBUFFER, attachment, C.GL_RENDERBUFFER, id)
}

// createDrawCalls creates a draw call for each object, deduplicating programs, meshes and textures.
func (g *glScene) createDrawCalls(s *scene) error {
	// With y flipped, and clockwise front faces, OpenGL's row 0 is the image's
	// top row, and its fill rule and sample positions match raster's.
	toClip := mgl32.Scale3D(1, -1, 1).Mul4(s.Projection).Mul4(s.View)
	if s.Projection == (mgl32.Mat4{}) {
		toClip = mgl32.Ortho(0, float32(s.size.X), 0, float32(s.size.Y), 0, -1)
	}
	programs, meshes, textures := map[string]C.GLuint{}, map[*raster.Mesh]C.GLuint{}, map[*image.RGBA]C.GLuint{}
	for i, o := range s.Objects {
		mesh, mat, clip := s.glObjects[i].mesh, s.glObjects[i].material, s.glObjects[i].clip
		source := mat.generateGLSL(s.eye, o.Cull == raster.CullNone)
		if programs[source] == 0 {
			id := C.glCreateProgram()
			g.cleanups = append(g.cleanups, func() { C.glDeleteProgram(id) })
			if err := linkProgram(id, source); err != nil {
				return err
			}
			programs[source] = id
		}
		if meshes[mesh] == 0 {
			meshes[mesh] = g.uploadMesh(mesh)
		}
		if mat.texture != nil && textures[mat.texture] == 0 {
			textures[mat.texture] = g.uploadTexture(mat.texture, C.GL_RGBA8, mat.nearest)
		}
		call := C.draw_call{
			program: programs[source], vertices: meshes[mesh], texture: textures[mat.texture],
			count: C.GLsizei(3 * mesh.Len()), indexed: mesh.Indices != nil, cull: o.Cull == raster.CullBack, lit: C.bool(mat.lit),
			blend: C.bool(mat.translucent), clipped: clip != image.Rectangle{Max: s.size},
			clip: [4]C.GLint{C.GLint(clip.Min.X), C.GLint(clip.Min.Y), C.GLint(clip.Dx()), C.GLint(clip.Dy())},
		}
		toWorld := cmp.Or(o.Model, mgl32.Ident4())
		for k, v := range toClip.Mul4(toWorld) {
			call.to_clip[k], call.to_world[k] = C.GLfloat(v), C.GLfloat(toWorld[k])
		}
		g.calls = append(g.calls, call)
	}
	return nil
}

func (g *glScene) uploadMesh(m *raster.Mesh) (id C.GLuint) {
	C.glGenVertexArrays(1, &id)
	g.cleanups = append(g.cleanups, func() { C.glDeleteVertexArrays(1, &id) })
	C.glBindVertexArray(id)
	v := &m.Vertices[0]
	const stride = C.GLsizei(unsafe.Sizeof(*v))
	g.uploadBuffer(C.GL_ARRAY_BUFFER, unsafe.Pointer(v), int(stride)*len(m.Vertices))
	C.set_attribute(0, 3, C.GL_FLOAT, stride, C.uintptr_t(unsafe.Offsetof(v.Position)))
	C.set_attribute(1, 3, C.GL_FLOAT, stride, C.uintptr_t(unsafe.Offsetof(v.Normal)))
	C.set_attribute(2, 2, C.GL_FLOAT, stride, C.uintptr_t(unsafe.Offsetof(v.UV)))
	C.set_attribute(3, 4, C.GL_UNSIGNED_BYTE, stride, C.uintptr_t(unsafe.Offsetof(v.Color)))
	if m.Indices != nil {
		g.uploadBuffer(C.GL_ELEMENT_ARRAY_BUFFER, unsafe.Pointer(&m.Indices[0]), 4*len(m.Indices))
	}
	return id
}

func (g *glScene) uploadBuffer(target C.GLenum, data unsafe.Pointer, size int) {
	var id C.GLuint
	C.glGenBuffers(1, &id)
	g.cleanups = append(g.cleanups, func() { C.glDeleteBuffers(1, &id) })
	C.glBindBuffer(target, id)
	C.glBufferData(target, C.GLsizeiptr(size), data, C.GL_STATIC_DRAW)
}

// uploadTexture uploads m with repeat wrapping, and trilinear filtering unless nearest
// is set. The top row is uploaded first, so it is at v = 0.
func (g *glScene) uploadTexture(m *image.RGBA, format C.GLint, nearest bool) (id C.GLuint) {
	C.glGenTextures(1, &id)
	g.cleanups = append(g.cleanups, func() { C.glDeleteTextures(1, &id) })
	C.glBindTexture(C.GL_TEXTURE_2D, id)
	C.glTexImage2D(C.GL_TEXTURE_2D, 0, format, C.GLsizei(m.Rect.Dx()), C.GLsizei(m.Rect.Dy()), 0,
		C.GL_RGBA, C.GL_UNSIGNED_BYTE, unsafe.Pointer(&m.Pix[0]))
	if nearest {
		C.glTexParameteri(C.GL_TEXTURE_2D, C.GL_TEXTURE_MIN_FILTER, C.GL_NEAREST)
		C.glTexParameteri(C.GL_TEXTURE_2D, C.GL_TEXTURE_MAG_FILTER, C.GL_NEAREST)
		return id
	}
	C.glGenerateMipmap(C.GL_TEXTURE_2D)
	C.glTexParameteri(C.GL_TEXTURE_2D, C.GL_TEXTURE_MIN_FILTER, C.GL_LINEAR_MIPMAP_LINEAR)
	return id
}

// drawFrame clears, draws, resolves and waits.
func (g *glScene) drawFrame() error {
	if g.shadowPass != nil {
		g.shadowPass.drawPass()
	}
	g.drawPass()
	C.glFinish()
	return getGLError()
}

func (g *glScene) drawPass() {
	C.glBindFramebuffer(C.GL_FRAMEBUFFER, g.target)
	C.glViewport(0, 0, g.width, g.height)
	C.glClear(g.clearMask)
	C.draw_all(&g.calls[0], C.int(len(g.calls)))
	if g.resolved != g.target {
		C.glBindFramebuffer(C.GL_DRAW_FRAMEBUFFER, g.resolved)
		C.glBlitFramebuffer(0, 0, g.width, g.height, 0, 0, g.width, g.height, C.GL_COLOR_BUFFER_BIT, C.GL_NEAREST)
	}
}

// readImage reads the last frame back.
func (g *glScene) readImage() *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, int(g.width), int(g.height)))
	C.glBindFramebuffer(C.GL_READ_FRAMEBUFFER, g.resolved)
	C.glReadPixels(0, 0, g.width, g.height, C.GL_RGBA, C.GL_UNSIGNED_BYTE, unsafe.Pointer(&m.Pix[0]))
	return m
}

// readDepths reads the last frame's depths back.
func (g *glScene) readDepths() (*raster.DepthBuffer, error) {
	width, height := int(g.width), int(g.height)
	d, err := raster.NewDepthBuffer(image.Rect(0, 0, width, height))
	if err != nil {
		return nil, err
	}
	values := make([]float32, width*height)
	C.glBindFramebuffer(C.GL_READ_FRAMEBUFFER, g.target)
	C.glReadPixels(0, 0, g.width, g.height, C.GL_DEPTH_COMPONENT, C.GL_FLOAT, unsafe.Pointer(&values[0]))
	for i, z := range values {
		if z < 1 { // OpenGL clears to 1, and raster to +Inf
			d.TestAndSet(i%width, i/width, z)
		}
	}
	return d, getGLError()
}

// release deletes the OpenGL objects that uploadScene created.
func (g *glScene) release() {
	for _, cleanup := range g.cleanups {
		cleanup()
	}
}
