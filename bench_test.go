package raster_test

import (
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/shade"
)

import . "github.com/raster/raster/internal/rastertest"

var fullHD = image.Rect(0, 0, 1920, 1080)

// newRandomTriangles returns n triangles with random positions and rotations within r. Each
// is length pixels from its base to its apex, and its base is width pixels.
func newRandomTriangles(n int, r image.Rectangle, length, width float32) (list []raster.Triangle) {
	rng := NewRNG(1)
	for range n {
		rotation, c, z := mgl32.Rotate2D(rng.FloatIn(0, 2*math.Pi)), rng.Color(255), rng.FloatIn(0, 1)
		center := mgl32.Vec2{rng.FloatIn(0, float32(r.Dx())), rng.FloatIn(0, float32(r.Dy()))}
		var t raster.Triangle
		for k, p := range []mgl32.Vec2{{length / 2, 0}, {-length / 2, width / 2}, {-length / 2, -width / 2}} {
			t[k] = raster.Vertex{Position: center.Add(rotation.Mul2x1(p)).Vec3(z), Color: c}
		}
		list = append(list, t)
	}
	return list
}

// forEachShape runs a sub-benchmark for each shape, size and rasterizer. To put
// the rasterizers side by side:
//
//	go test -run '^$' -bench Frame -count 6 | benchstat -col /rasterizer -
func forEachShape(b *testing.B, sizes []float32, f func(b *testing.B, r raster.Rasterizer, length, width float32)) {
	for _, shape := range []string{"fat", "sliver"} {
		for _, size := range sizes {
			width := map[string]float32{"fat": size, "sliver": 1}[shape]
			for _, r := range Rasterizers {
				b.Run(fmt.Sprintf("shape=%s/size=%v/rasterizer=%s", shape, size, r.Name), func(b *testing.B) { f(b, r.Rasterizer, size, width) })
			}
		}
	}
}

func reportTimePerTriangle(b *testing.B, n int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(n), "ns/triangle")
}

// BenchmarkFrame is complete 1080p frames, with depth, on all cores.
func BenchmarkFrame(b *testing.B) {
	forEachShape(b, []float32{2, 4, 8, 16, 32, 64, 256, 1024}, func(b *testing.B, r raster.Rasterizer, length, width float32) {
		n := min(int(2e7/length/(width+8)), 200000)
		benchmarkFrames(b, r, image.NewRGBA(fullHD), 1, NewScene(raster.Object{Mesh: NewMesh(newRandomTriangles(n, fullHD, length, width)...)}))
		reportTimePerTriangle(b, n)
	})
}

func benchmarkFrames(b *testing.B, r raster.Rasterizer, dst draw.Image, samples int, s *raster.Scene) {
	fb := Must(raster.NewFramebuffer(dst, samples))
	MustDrawWith(b, r, fb, s)
	b.ReportAllocs()
	for b.Loop() {
		fb.Clear(color.Black)
		MustDrawWith(b, r, fb, s)
	}
}

// fillBaseline is the baseline for one triangle: a simple scanline loop with no fill rule.
func fillBaseline(m *image.RGBA, t *raster.Triangle) {
	a, b, c, fillColor := t[0].Position, t[1].Position, t[2].Position, t[0].Color
	if a[1] > b[1] {
		a, b = b, a
	}
	if b[1] > c[1] {
		b, c = c, b
	}
	if a[1] > b[1] {
		a, b = b, a
	}
	for y := max(int(a[1]+0.5), 0); y < min(int(c[1]+0.5), m.Rect.Max.Y); y++ {
		center, from, to := float32(y)+0.5, a, b
		if center >= b[1] {
			from, to = b, c
		}
		left := a[0] + (c[0]-a[0])*(center-a[1])/(c[1]-a[1])
		right := from[0] + (to[0]-from[0])*(center-from[1])/(to[1]-from[1])
		if left > right {
			left, right = right, left
		}
		for x := max(int(left+0.5), 0); x < min(int(right+0.5), m.Rect.Max.X); x++ {
			p := m.Pix[y*m.Stride+4*x:][:4]
			if inverseAlpha := 255 - uint32(fillColor.A); inverseAlpha == 0 {
				p[0], p[1], p[2], p[3] = fillColor.R, fillColor.G, fillColor.B, fillColor.A
			} else {
				p[0], p[1] = fillColor.R+uint8(uint32(p[0])*inverseAlpha/255), fillColor.G+uint8(uint32(p[1])*inverseAlpha/255)
				p[2], p[3] = fillColor.B+uint8(uint32(p[2])*inverseAlpha/255), fillColor.A+uint8(uint32(p[3])*inverseAlpha/255)
			}
		}
	}
}

// BenchmarkOneTriangle is one call for each triangle. They are equilateral, and
// anywhere in a 1080p image.
func BenchmarkOneTriangle(b *testing.B) {
	m, straight := NewImageIn(fullHD, Black), image.NewNRGBA(fullHD)
	fill := func(dst draw.Image) func(*raster.Triangle) {
		return func(t *raster.Triangle) { Must(0, raster.Fill(dst, *t)) }
	}
	baseline, pixels := func(t *raster.Triangle) { fillBaseline(m, t) }, 0
	opaque, translucent, varied := [3]color.RGBA{Red, Red, Red}, [3]color.RGBA{HalfRed, HalfRed, HalfRed}, [3]color.RGBA{Red, Green, Blue}
	for _, size := range []float32{8, 16, 64, 256} {
		list := newRandomTriangles(4096, fullHD, size*0.866, size)
		for _, c := range []struct {
			name   string
			colors [3]color.RGBA
			draw   func(*raster.Triangle)
		}{
			{"baseline", opaque, baseline},
			{"opaque", opaque, fill(m)},
			{"baseline-translucent", translucent, baseline},
			{"translucent", translucent, fill(m)},
			{"vertex-colors", varied, fill(m)},
			{"nrgba", opaque, fill(straight)},
			{"nrgba-translucent", translucent, fill(straight)},
			{"framebuffer", opaque, fill(Must(raster.NewFramebuffer(m, 1)))},
			{"framebuffer4x", opaque, fill(Must(raster.NewFramebuffer(m, 4)))},
			{"spans", opaque, func(t *raster.Triangle) {
				for s := range t.Spans(fullHD) {
					pixels += s.X1 - s.X0
				}
			}},
		} {
			b.Run(fmt.Sprintf("size=%v/%s", size, c.name), func(b *testing.B) {
				for i := range list {
					for k, fillColor := range c.colors {
						list[i][k].Position[2], list[i][k].Color = 0, fillColor
					}
				}
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					c.draw(&list[i%4096])
				}
			})
		}
	}
}

// newKnotScene is a lit knot that fills the view.
func newKnotScene(triangles int, size image.Point) *raster.Scene {
	sides := int(math.Sqrt(float64(triangles) / 20))
	knot := shapes.NewKnot(triangles/2/sides, sides)
	s := NewScene(raster.Object{Mesh: knot, Shader: &raster.Phong{Specular: 0.5}, Cull: raster.CullBack})
	s.View, s.Projection = raster.Camera{}.Fit(knot.Bounds(), size)
	return s
}

// BenchmarkImage is a knot of 50,000 triangles at 1080p, into each type of image.
func BenchmarkImage(b *testing.B) {
	for _, samples := range []int{1, 4} {
		run := func(name string, m draw.Image) {
			b.Run(fmt.Sprintf("samples=%d/type=%s", samples, name), func(b *testing.B) { benchmarkFrames(b, raster.Auto, m, samples, newKnotScene(50000, fullHD.Size())) })
		}
		for _, kind := range ImageKinds {
			run(kind.Name, kind.New(fullHD))
		}
		run("unknown", CustomImage{Image: image.NewRGBA(fullHD)})
		run("unknown64", CustomImage64{RGBA64Image: image.NewRGBA(fullHD)})
	}
}

// BenchmarkFeature is the same knot, with one option changed.
func BenchmarkFeature(b *testing.B) {
	type scene = raster.Scene
	leaves := NewRNG(1).Texture(64, 64, false)
	normals := raster.ShaderFunc(raster.InputNormal, func(f raster.Fragment) mgl32.Vec4 { return f.Normal.Vec4(1) })
	for _, c := range []struct {
		name    string
		samples int
		change  func(*scene, *raster.Object)
	}{
		{"default", 1, nil}, {"4x", 4, nil}, {"8x", 8, nil}, {"16x", 16, nil},
		{"supersample4x", 4, func(s *scene, _ *raster.Object) { s.Supersample = true }},
		{"wireframe", 1, func(_ *scene, o *raster.Object) { o.Wireframe, o.Shader = true, nil }},
		{"lines", 1, func(_ *scene, o *raster.Object) { o.Mesh.Primitive, o.Shader = raster.Lines, nil }},
		{"points", 1, func(_ *scene, o *raster.Object) { o.Mesh.Primitive, o.Shader = raster.Points, nil }},
		{"cutout", 1, func(_ *scene, o *raster.Object) { o.Shader, o.Cutout = &raster.Phong{Base: leaves}, 0.5 }},
		{"translucent", 1, func(_ *scene, o *raster.Object) { o.Shader, o.Cull = &raster.Phong{Base: leaves}, raster.CullNone }},
		{"translucent4x", 4, func(_ *scene, o *raster.Object) { o.Shader, o.Cull = &raster.Phong{Base: leaves}, raster.CullNone }},
		{"func", 1, func(_ *scene, o *raster.Object) { o.Shader = normals }},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := newKnotScene(50000, fullHD.Size())
			if c.change != nil {
				c.change(s, &s.Objects[0])
			}
			s.Objects[0].Mesh.Indices = s.Objects[0].Mesh.Indices[:len(s.Objects[0].Mesh.Indices)/6*6]
			benchmarkFrames(b, raster.Auto, image.NewRGBA(fullHD), c.samples, s)
		})
	}
	s := newKnotScene(50000, fullHD.Size())
	s.Viewport = fullHD
	rng := Must(raster.NewDepthBuffer(fullHD))
	Must(rng.Draw(b.Context(), s))
	photo := NewImageIn(image.Rect(0, 0, 1024, 1024), Red)
	for _, c := range []struct {
		name string
		run  func()
	}{
		{"depth-only", func() { rng.Clear(); Must(rng.Draw(b.Context(), s)) }},
		{"depth-image", func() { rng.Gray16(rng.Range()) }},
		{"pick-all", func() { Must(raster.Pick(b.Context(), fullHD, s)) }},
		{"pick-one", func() { Must(raster.Pick(b.Context(), image.Rect(900, 300, 901, 301), s)) }},
		{"new-texture-1024", func() { Must(raster.NewTexture(photo)) }},
		{"new-texture-999", func() { Must(raster.NewTexture(photo.SubImage(image.Rect(0, 0, 999, 999)))) }},
		{"smooth-normals", func() { s.Objects[0].Mesh.SmoothNormals(1) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				c.run()
			}
		})
	}
}

// BenchmarkIntersectingTranslucent is translucent triangles that all cross, so that every
// sample has to be sorted.
func BenchmarkIntersectingTranslucent(b *testing.B) {
	for _, n := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			rng, r := NewRNG(1), image.Rect(0, 0, 512, 512)
			list := newRandomTriangles(n, r, 200, 200)
			for i := range list {
				for k := range list[i] {
					list[i][k].Position[2], list[i][k].Color = rng.FloatIn(0, 1), HalfRed
				}
			}
			benchmarkFrames(b, raster.Auto, image.NewRGBA(r), 1, NewScene(raster.Object{Mesh: NewMesh(list...)}))
		})
	}
}

// BenchmarkServer makes a new image and Framebuffer for each 512×512 thumbnail,
// from one goroutine and from many.
func BenchmarkServer(b *testing.B) {
	s := newKnotScene(20000, image.Pt(512, 512))
	request := func() {
		Must(raster.Draw(b.Context(), Must(raster.NewFramebuffer(image.NewNRGBA(image.Rect(0, 0, 512, 512)), 4)), s))
	}
	b.Run("serial", func(b *testing.B) {
		for b.Loop() {
			request()
		}
	})
	b.Run("parallel", func(b *testing.B) {
		b.SetParallelism(8)
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				request()
			}
		})
	})
}

// BenchmarkScale varies the triangle count and the image size independently.
func BenchmarkScale(b *testing.B) {
	for _, c := range [][2]int{{1e4, 1024}, {1e5, 1024}, {1e6, 1024}, {1e7, 1024}, {1e4, 4096}, {1e4, 16384}} {
		b.Run(fmt.Sprintf("triangles=%d/size=%d", c[0], c[1]), func(b *testing.B) {
			r := image.Rect(0, 0, c[1], c[1])
			benchmarkFrames(b, raster.Auto, image.NewRGBA(r), 1, newKnotScene(c[0], r.Size()))
		})
	}
}

// newTerrainScene returns a height field of cells×cells quads that covers size×size pixels.
func newTerrainScene(size, cells uint32) *raster.Scene {
	terrain := new(raster.Mesh)
	for i := range (cells + 1) * (cells + 1) {
		x, y := i%(cells+1), i/(cells+1)
		terrain.Vertices = append(terrain.Vertices, NewVertex(float32(x*size/cells), float32(y*size/cells), float32(x*y%97), White))
		if x < cells && y < cells {
			terrain.Indices = append(terrain.Indices, i, i+1, i+cells+2, i, i+cells+2, i+cells+1)
		}
	}
	return NewScene(raster.Object{Mesh: terrain})
}

// BenchmarkMeasure draws a terrain of 2048² pixels, and reads its heights with each method.
func BenchmarkMeasure(b *testing.B) {
	r := image.Rect(0, 0, 2048, 2048)
	scene, depth, out := newTerrainScene(2048, 256), Must(raster.NewDepthBuffer(r)), newPlanes(r, 4)
	height := raster.Output{Shader: shade.Raw(shade.Position.Z()), Planes: out[:1]}
	normal := raster.Output{Shader: shade.Raw(shade.Normal), Planes: out[1:]}
	for _, method := range []struct {
		name string
		do   func()
	}{
		{"Draw", func() { depth.Clear(); Must(depth.Draw(b.Context(), scene)) }},
		{"Read", func() { Must(0, depth.Read(out[0])) }},
		{"copy", func() { copy(out[1].Pix, out[0].Pix) }},
		{"Pick", func() { Must(raster.Pick(b.Context(), r, scene)) }},
		{"Measure1", func() { Must(raster.Measure(b.Context(), scene, height)) }},
		{"Measure4", func() { Must(raster.Measure(b.Context(), scene, height, normal)) }},
	} {
		b.Run("method="+method.name, func(b *testing.B) {
			for b.Loop() {
				method.do()
			}
		})
	}
}

// The next benchmarks look for discontinuities in cost, where a little more work takes far
// more time.

var lowAlphaColor = color.RGBA{20, 10, 5, 30}

// BenchmarkSprites is overlapping translucent squares of 32 pixels in one tile, in no order.
func BenchmarkSprites(b *testing.B) {
	for _, n := range []int{1000, 1100, 10000, 100000} {
		b.Run(fmt.Sprint("sprites=", n), func(b *testing.B) {
			rng := NewRNG(1)
			var list []raster.Triangle
			for range n {
				x, y := rng.FloatIn(0, 32), rng.FloatIn(0, 32)
				list = append(list, NewRectangle(x, y, x+32, y+32, rng.FloatIn(0, 1), lowAlphaColor)...)
			}
			benchmarkFrames(b, raster.Auto, NewImage(64, 64, Black), 1, NewScene(raster.Object{Mesh: NewMesh(list...)}))
		})
	}
}

// BenchmarkLayers is translucent triangles that all cross in one block.
func BenchmarkLayers(b *testing.B) {
	for _, n := range []int{50000, 500000} {
		b.Run(fmt.Sprint("layers=", n), func(b *testing.B) {
			rng, list := NewRNG(1), make([]raster.Triangle, n)
			for i := range list {
				list[i] = raster.Triangle{NewVertex(0, 0, rng.FloatIn(0, 1), lowAlphaColor), NewVertex(9, 0, rng.FloatIn(0, 1), lowAlphaColor), NewVertex(0, 9, rng.FloatIn(0, 1), lowAlphaColor)}
			}
			benchmarkFrames(b, raster.Auto, NewImage(4, 4, Black), 1, NewScene(raster.Object{Mesh: NewMesh(list...)}))
		})
	}
}

// BenchmarkBusy is a frame beside goroutines that keep every core busy.
func BenchmarkBusy(b *testing.B) {
	var done atomic.Bool
	defer done.Store(true)
	for range 2 * runtime.GOMAXPROCS(0) {
		go func() {
			for !done.Load() {
				continue
			}
		}()
	}
	for _, workers := range []int{1, 0} {
		b.Run(fmt.Sprint("workers=", workers), func(b *testing.B) {
			s := newKnotScene(20000, fullHD.Size())
			s.Workers = workers
			benchmarkFrames(b, raster.Auto, image.NewRGBA(fullHD), 1, s)
		})
	}
}

// BenchmarkPrimitives is 100,000 of each kind, about 4 pixels long, that do not overlap.
func BenchmarkPrimitives(b *testing.B) {
	const n = 100000
	for _, kind := range []struct {
		name      string
		primitive raster.Primitive
		corners   int
	}{{"triangles", raster.Triangles, 3}, {"lines", raster.Lines, 2}, {"points", raster.Points, 1}} {
		b.Run("kind="+kind.name, func(b *testing.B) {
			m := &raster.Mesh{Primitive: kind.primitive}
			for _, t := range newRandomTriangles(n, fullHD, 4, 4) {
				m.Vertices = append(m.Vertices, t[:kind.corners]...)
			}
			benchmarkFrames(b, raster.Auto, image.NewRGBA(fullHD), 1, NewScene(raster.Object{Mesh: m}))
		})
	}
}

// benchmarkRatio calls baseline and subject alternately, and reports the minimum time of each
// and their ratio.
func benchmarkRatio(b *testing.B, baseline, subject func()) {
	minTimes := [2]time.Duration{math.MaxInt64, math.MaxInt64}
	for b.Loop() {
		for i, f := range []func(){baseline, subject} {
			start := time.Now()
			f()
			minTimes[i] = min(minTimes[i], time.Since(start))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(minTimes[0].Seconds()*1e3, "baseline-ms")
	b.ReportMetric(minTimes[1].Seconds()*1e3, "subject-ms")
	b.ReportMetric(float64(minTimes[1])/float64(minTimes[0]), "ratio")
}

// newFrameFunc returns a function that clears a Framebuffer of the size r and draws s into it.
func newFrameFunc(b *testing.B, r image.Rectangle, samples int, s *raster.Scene) func() {
	fb := Must(raster.NewFramebuffer(image.NewRGBA(r), samples))
	return func() {
		fb.Clear(color.Black)
		MustDraw(b, fb, s)
	}
}

// BenchmarkLines compares lines of width 1 with as many triangles, of which they are one edge.
// In random order, both mostly wait for memory. Sorted by tile, as in a typical mesh, they do not.
func BenchmarkLines(b *testing.B) {
	for _, c := range []struct {
		name                          string
		count, size, samples, workers int
		length                        float32
		shader                        raster.Shader
	}{
		{"primitives", 100000, 1080, 1, 0, 4, nil}, {"default", 100000, 1080, 1, 1, 4, nil},
		{"few", 5000, 180, 1, 1, 4, nil}, {"many", 1000000, 1080, 1, 1, 2, nil}, {"long", 100000, 1080, 1, 1, 12, nil},
		{"4x", 100000, 1080, 4, 1, 4, nil}, {"lit", 100000, 1080, 1, 1, 4, &raster.Phong{}},
	} {
		for _, order := range []string{"random", "sorted"} {
			b.Run(fmt.Sprintf("scene=%s/order=%s", c.name, order), func(b *testing.B) {
				r := image.Rect(0, 0, c.size*16/9, c.size)
				triangles, lines := newRandomTriangles(c.count, r, c.length, c.length), &raster.Mesh{Primitive: raster.Lines}
				if order == "sorted" {
					tileIndex := func(t *raster.Triangle) int { return int(t[0].Position[1])/64*64 + int(t[0].Position[0])/64 }
					slices.SortStableFunc(triangles, func(a, b raster.Triangle) int { return tileIndex(&a) - tileIndex(&b) })
				}
				for i := range triangles {
					triangles[i][1].Position[2] += 0.01
					lines.Vertices = append(lines.Vertices, triangles[i][:2]...)
				}
				newFrame := func(m *raster.Mesh) func() {
					return newFrameFunc(b, r, c.samples, &raster.Scene{Workers: c.workers, Objects: []raster.Object{{Mesh: m, Shader: c.shader}}})
				}
				benchmarkRatio(b, newFrame(NewMesh(triangles...)), newFrame(lines))
			})
		}
	}
}

// drawPointsBaseline is the baseline for points: it clears m and depths, and then projects,
// depth-tests and stores each vertex, with no fill rule.
func drawPointsBaseline(m *image.RGBA, depths []float32, toClip *mgl32.Mat4, vertices []raster.Vertex) {
	clear(m.Pix)
	for i := range depths {
		depths[i] = 1
	}
	width, height := float32(m.Rect.Dx()), float32(m.Rect.Dy())
	for i := range vertices {
		v := &vertices[i]
		x, y, z := v.Position[0], v.Position[1], v.Position[2]
		q := 1 / (toClip[3]*x + toClip[7]*y + toClip[11]*z + toClip[15])
		column := ((toClip[0]*x+toClip[4]*y+toClip[8]*z+toClip[12])*q + 1) * width / 2
		row := (1 - (toClip[1]*x+toClip[5]*y+toClip[9]*z+toClip[13])*q) * height / 2
		depth := (toClip[2]*x + toClip[6]*y + toClip[10]*z + toClip[14]) * q
		if !(q > 0 && column >= 0 && column < width && row >= 0 && row < height && depth >= -1) {
			continue
		}
		if pixel := int(row)*m.Rect.Dx() + int(column); depth <= depths[pixel] {
			depths[pixel] = depth
			*(*[4]byte)(m.Pix[4*pixel:]) = [4]byte{v.Color.R, v.Color.G, v.Color.B, v.Color.A}
		}
	}
}

// BenchmarkPoints compares a cloud of colored points, on one worker, with drawPointsBaseline.
// The points are in no order, and fill a cube or lie on a sphere. The baseline always stores one
// pixel per point.
func BenchmarkPoints(b *testing.B) {
	for _, c := range []struct {
		shape                string
		count, size, samples int
		width                float32
	}{
		{"cube", 4000000, 1080, 1, 1}, {"sphere", 4000000, 1080, 1, 1}, {"cube", 4000000, 360, 1, 1}, {"cube", 4000000, 2160, 1, 1},
		{"cube", 20000, 360, 1, 1}, {"cube", 300000, 1080, 1, 1}, {"sphere", 16000000, 1080, 1, 1},
		{"cube", 4000000, 1080, 1, 2}, {"cube", 4000000, 1080, 4, 1},
	} {
		b.Run(fmt.Sprintf("shape=%s/count=%d/size=%d/samples=%d/width=%v", c.shape, c.count, c.size, c.samples, c.width), func(b *testing.B) {
			rng, r := NewRNG(1), image.Rect(0, 0, c.size*16/9, c.size)
			cloud := &raster.Mesh{Primitive: raster.Points, Vertices: make([]raster.Vertex, c.count)}
			for i := range cloud.Vertices {
				v := NewVertex(rng.FloatIn(-1, 1), rng.FloatIn(-1, 1), rng.FloatIn(-1, 1), rng.Color(255))
				if c.shape == "sphere" {
					v.Position = v.Position.Normalize()
				}
				cloud.Vertices[i] = v
			}
			s := &raster.Scene{
				View:       mgl32.LookAtV(mgl32.Vec3{1.5, 1, 3}, mgl32.Vec3{}, mgl32.Vec3{0, 1, 0}),
				Projection: mgl32.Perspective(0.9, 16.0/9, 0.1, 10),
				Workers:    1, Objects: []raster.Object{{Mesh: cloud, Width: c.width}},
			}
			m, depths, toClip := image.NewRGBA(r), make([]float32, r.Dx()*r.Dy()), s.Projection.Mul4(s.View)
			benchmarkRatio(b, func() { drawPointsBaseline(m, depths, &toClip, cloud.Vertices) }, newFrameFunc(b, r, c.samples, s))
		})
	}
}

// BenchmarkMeasureAgainstPick compares Measure of one plane with Pick, on square images.
func BenchmarkMeasureAgainstPick(b *testing.B) {
	knot := func(triangles, size int) *raster.Scene { return newKnotScene(triangles, image.Pt(size, size)) }
	for _, c := range []struct {
		name  string
		size  int
		scene *raster.Scene
	}{
		{"terrain", 2048, newTerrainScene(2048, 256)}, {"terrain", 256, newTerrainScene(256, 32)}, {"terrain", 4096, newTerrainScene(4096, 512)},
		{"quad", 2048, newTerrainScene(2048, 1)}, {"dense-terrain", 2048, newTerrainScene(2048, 1024)},
		{"knot", 2048, knot(50000, 2048)}, {"knot", 512, knot(50000, 512)},
	} {
		for _, workers := range []int{0, 1} {
			b.Run(fmt.Sprintf("scene=%s/size=%d/workers=%d", c.name, c.size, workers), func(b *testing.B) {
				r := image.Rect(0, 0, c.size, c.size)
				height := raster.Output{Shader: shade.Raw(shade.Position.Z()), Planes: newPlanes(r, 1)}
				c.scene.Workers = workers
				benchmarkRatio(b, func() { Must(raster.Pick(b.Context(), r, c.scene)) }, func() { Must(raster.Measure(b.Context(), c.scene, height)) })
			})
		}
	}
}

// BenchmarkReadDistance compares the conversions of a DepthBuffer with Read. A wall behind the
// knot covers every pixel.
func BenchmarkReadDistance(b *testing.B) {
	for _, size := range []image.Point{{160, 120}, {640, 480}, {1000, 750}, {1920, 1080}, {4096, 4096}} {
		r, s := image.Rectangle{Max: size}, newKnotScene(5000, size)
		s.Projection = mgl32.Perspective(0.8, 1, 0.1, 1000)
		wall := NewQuad(1000, -100, White)
		wall.Model = s.View.Inv().Mul4(mgl32.Translate3D(-500, -500, 0))
		s.Objects = append(s.Objects, wall)
		depth, plane := Must(raster.NewDepthBuffer(r)), raster.NewPlane(r)
		Must(depth.Draw(b.Context(), s))
		for _, kind := range []struct {
			name string
			read func(*raster.Plane, *raster.Scene) error
		}{{"metric", depth.ReadMetricDepth}, {"distance", depth.ReadDistance}} {
			b.Run(fmt.Sprintf("size=%dx%d/kind=%s", size.X, size.Y, kind.name), func(b *testing.B) {
				benchmarkRatio(b, func() { Must(0, depth.Read(plane)) }, func() { Must(0, kind.read(plane, s)) })
			})
		}
	}
}

// newPhotoScene fills r with a filtered texture: sine waves in each channel, plus noise of
// up to noise levels.
func newPhotoScene(r image.Rectangle, noise int) *raster.Scene {
	rng, photo := NewRNG(1), image.NewRGBA(image.Rect(0, 0, 1024, 1024))
	for y := range 1024 {
		for x := range 1024 {
			wave := func(periodX, periodY float64) uint8 {
				height := (1 + math.Sin(float64(x)/periodX+float64(y)/periodY)) / 2
				return uint8(int(height*float64(255-noise)) + rng.IntN(noise+1))
			}
			photo.SetRGBA(x, y, color.RGBA{wave(31, 170), wave(-130, 23), wave(47, -59), 255})
		}
	}
	w, h := float32(r.Dx()), float32(r.Dy())
	cover := raster.Triangle{{}, {Position: mgl32.Vec3{2 * w, 0, 0}, UV: mgl32.Vec2{2, 0}}, {Position: mgl32.Vec3{0, 2 * h, 0}, UV: mgl32.Vec2{0, 2}}}
	return NewScene(raster.Object{Mesh: NewMesh(cover), Shader: Must(raster.NewTexture(photo))})
}

// BenchmarkPaletted is 1080p frames into large palettes, compared with RGBA. The knot is
// BenchmarkImage's.
func BenchmarkPaletted(b *testing.B) {
	for _, c := range []struct {
		name  string
		scene *raster.Scene
	}{{"knot", newKnotScene(50000, fullHD.Size())}, {"photo", newPhotoScene(fullHD, 16)}, {"noise", newPhotoScene(fullHD, 255)}} {
		run := func(name string, m draw.Image) {
			b.Run(fmt.Sprintf("scene=%s/palette=%s", c.name, name), func(b *testing.B) { benchmarkFrames(b, raster.Auto, m, 1, c.scene) })
		}
		run("none", image.NewRGBA(fullHD))
		for _, p := range CommonPalettes() {
			run(p.Name, image.NewPaletted(fullHD, p.Colors))
		}
		b.Run(fmt.Sprintf("scene=%s/palette=changing", c.name), func(b *testing.B) {
			m := image.NewPaletted(fullHD, slices.Clone(palette.Plan9))
			fb := Must(raster.NewFramebuffer(m, 1))
			for i := 0; b.Loop(); i++ {
				m.Palette[1] = color.RGBA{B: uint8(i), A: 255}
				fb.Clear(color.Black)
				MustDrawWith(b, raster.Auto, fb, c.scene)
			}
		})
	}
}

// BenchmarkPalettedTriangle is one call for each small triangle, in arbitrary colors or in
// those of the palette. With two palettes, the calls alternate between two images.
func BenchmarkPalettedTriangle(b *testing.B) {
	for _, size := range []float32{2, 16} {
		for _, c := range []struct {
			name              string
			usesPaletteColors bool
			palettes          []color.Palette
		}{
			{"16", false, []color.Palette{palette.Plan9[240:]}},
			{"256", false, []color.Palette{palette.Plan9}},
			{"256own", true, []color.Palette{palette.Plan9}},
			{"two", false, []color.Palette{palette.Plan9, palette.WebSafe}},
		} {
			b.Run(fmt.Sprintf("size=%v/palette=%s", size, c.name), func(b *testing.B) {
				var targets []*image.Paletted
				for _, p := range c.palettes {
					targets = append(targets, image.NewPaletted(fullHD, p))
				}
				list := newRandomTriangles(4099, fullHD, size, size)
				for i := 0; b.Loop(); i++ {
					t, m := list[i%len(list)], targets[i%len(targets)]
					fillColor := color.RGBA{uint8(7 * i), uint8(13 * i), uint8(29 * i), 255}
					if c.usesPaletteColors {
						fillColor = m.Palette[i%8].(color.RGBA)
					}
					t[0].Color, t[1].Color, t[2].Color = fillColor, fillColor, fillColor
					Must(0, raster.Fill(m, t))
				}
			})
		}
	}
}
