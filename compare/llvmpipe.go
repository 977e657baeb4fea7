package main

/*
#cgo LDFLAGS: -lEGL -lGLESv2
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <string.h>

// open_context makes an OpenGL 4.3 context current on Mesa's software device,
// with no window. It returns NULL, or an error message.
static const char *open_context(void) {
	PFNEGLQUERYDEVICESEXTPROC list = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
	PFNEGLQUERYDEVICESTRINGEXTPROC query = (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
	EGLDeviceEXT devices[32];
	EGLint n;
	if (!list || !query || !list(32, devices, &n)) return "cannot list EGL devices";
	for (EGLint i = 0; i < n; i++) {
		const char *extensions = query(devices[i], EGL_EXTENSIONS);
		if (!extensions || !strstr(extensions, "EGL_MESA_device_software")) continue;
		EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
		if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API)) return "cannot initialize EGL";
		const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
		EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
		if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) return "cannot create an OpenGL 4.3 context";
		return NULL;
	}
	return "EGL has no software device";
}
*/
import "C"

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"unsafe"
)

// llvmpipe is an OpenGL context on Mesa's software rasterizer.
type llvmpipe struct {
	name       string
	maxSamples int
}

// openLLVMpipe creates a context that only the calling goroutine may use. workers has the
// same meaning as raster.Scene.Workers.
func openLLVMpipe(workers int) (*llvmpipe, error) {
	runtime.LockOSThread()
	if workers == 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	if workers == 1 {
		workers = 0 // llvmpipe counts only threads other than the caller's
	}
	if err := os.Setenv("LP_NUM_THREADS", strconv.Itoa(workers)); err != nil {
		return nil, err
	}
	if message := C.open_context(); message != nil {
		return nil, fmt.Errorf("%s (EGL error %#x); is Mesa installed?", C.GoString(message), C.eglGetError())
	}
	getString := func(name C.GLenum) string { return C.GoString((*C.char)(unsafe.Pointer(C.glGetString(name)))) }
	name := getString(C.GL_RENDERER) + ", OpenGL " + getString(C.GL_VERSION)
	if !strings.HasPrefix(name, "llvmpipe") {
		return nil, fmt.Errorf("the EGL software device is %q, expected llvmpipe", name)
	}
	var samples C.GLint
	C.glGetIntegerv(C.GL_MAX_SAMPLES, &samples)
	return &llvmpipe{name, int(samples)}, nil
}

// getGLError returns the first OpenGL error since its previous call.
func getGLError() error {
	if code := C.glGetError(); code != C.GL_NO_ERROR {
		return fmt.Errorf("OpenGL error %#x", code)
	}
	return nil
}
