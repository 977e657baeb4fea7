package tile

import (
	"bytes"
	"image"
	"image/color"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/shading"
	"github.com/raster/raster/internal/surface"
)

// The tests of this package assert which code path draws a tile. The conformance tests
// compare rendered images with a reference rasterizer.

var (
	red      = color.RGBA{255, 0, 0, 255}
	green    = color.RGBA{0, 255, 0, 255}
	halfBlue = color.RGBA{0, 0, 128, 128}

	// flatState allows methodFlat, and shadedState always runs the shader.
	flatState   = DrawState{Attributes: layout.VertexColor, Opacity: shading.OpaqueIfVertexColors, IsPassThrough: true}
	shadedState = DrawState{Attributes: layout.VertexColor, Opacity: shading.OpaqueIfVertexColors}
)

// A countingShader returns the vertex colors, and counts its invocations.
type countingShader struct {
	batchCount, fragmentCount int
	onShade                   func() // optional
}

func (s *countingShader) Shade(_ *DrawState, batch *shading.Batch) *layout.ColorRows {
	s.batchCount++
	s.fragmentCount += batch.Len
	if s.onShade != nil {
		s.onShade()
	}
	return batch.Color
}

// A testObject is a mesh in pixel coordinates.
type testObject struct {
	vertices  []mesh.Vertex
	state     DrawState
	clustered bool // implies an opaque material
}

// A fixture is a Renderer and a single-sample scene, with all primitives in one bin.
type fixture struct {
	*Renderer
	shader countingShader
	image  *image.RGBA
	refs   []layout.Ref
	nodes  []geometry.ClusterNode
}

// newFixture returns a fixture whose image is one tile.
func newFixture(objects ...testObject) *fixture {
	f := new(fixture)
	f.Renderer = NewRenderer(geometry.NewStage(), &f.shader)
	f.setScene(image.Pt(layout.TileSize, layout.TileSize), objects...)
	return f
}

// setScene replaces the scene and the image, and reuses the Renderer.
func (f *fixture) setScene(size image.Point, objects ...testObject) {
	f.image, f.refs, f.nodes, f.shader = image.NewRGBA(image.Rectangle{Max: size}), nil, nil, countingShader{}
	bounds := f.image.Rect
	s := &Scene{Clip: bounds, ScanlineThreshold: AutoScanlineThreshold, Pattern: &layout.Pattern{Count: 1}}
	const center = layout.Subpixels / 2
	s.Pattern.Position[0] = layout.MakeXY(center, center)
	for lane := range layout.Lanes {
		s.Pattern.X[0][lane], s.Pattern.Y[0][lane] = float32(lane%4*layout.Subpixels+center), float32(lane/4*layout.Subpixels+center)
	}
	s.Target = surface.Target{Bounds: bounds, Samples: 1}
	s.Target.Image.SetDirect(f.image)
	view, stage := &s.Geometry.View, f.table.geometry
	view.SetPixels(bounds)
	view.CenterGuardBand(bounds, bounds.Min)
	stage.Begin(view)

	for index, object := range objects {
		m := &mesh.Mesh{Vertices: object.vertices}
		o := s.Geometry.AddObject(len(m.Vertices) / 3)
		s.Geometry.SetMesh(o, m)
		o.Clip = layout.MakeRect(bounds)
		o.UpdateTransform(view)
		if object.clustered {
			o.Clusters, object.state.Opacity = geometry.NewClusters(m), shading.Opaque
		}
		s.SetDrawState(object.state)
		f.binObject(o, index)
	}
	f.Begin(s)
}

// binObject appends the group nodes or the primitives of o, which has the given index.
func (f *fixture) binObject(o *geometry.Object, index int) {
	if o.UsesClusters() {
		f.table.geometry.Bind(o)
		_, groupCount := o.Clusters.GroupRange(0, o.End-o.First)
		for group := range groupCount {
			if node, ok := f.table.geometry.CullGroup(index, group); ok {
				f.nodes = append(f.nodes, node)
			}
		}
		return
	}
	for primitive := o.First; primitive < o.End; primitive++ {
		f.refs = append(f.refs, layout.MakeRef(primitive))
	}
}

// drawTile draws the top left tile, and returns the number of triangles that it set up.
func (f *fixture) drawTile() (setupCount int) {
	f.Draw(image.Point{}, f.refs, f.nodes)
	return int(f.table.nextSerial - f.mem.FirstID.Serial())
}

// renderObjects draws objects with a new Renderer.
func renderObjects(objects ...testObject) *image.RGBA {
	f := newFixture(objects...)
	f.drawTile()
	return f.image
}

// newTriangle returns a right triangle of constant depth z, with the right angle at (x, y).
func newTriangle(x, y, z, size float32, c color.RGBA) []mesh.Vertex {
	return []mesh.Vertex{
		{Position: mgl32.Vec3{x, y, z}, Color: c},
		{Position: mgl32.Vec3{x + size, y, z}, Color: c},
		{Position: mgl32.Vec3{x, y + size, z}, Color: c},
	}
}

// newQuad returns the two triangles of the rectangle from the origin to (width, height).
func newQuad(width, height, z float32, c color.RGBA) (vertices []mesh.Vertex) {
	for _, p := range []mgl32.Vec2{{0, 0}, {width, 0}, {0, height}, {width, 0}, {width, height}, {0, height}} {
		vertices = append(vertices, mesh.Vertex{Position: p.Vec3(z), Color: c})
	}
	return vertices
}

// generateTriangles concatenates count triangles.
func generateTriangles(count int, triangle func(i int) []mesh.Vertex) []mesh.Vertex {
	vertices := make([]mesh.Vertex, 0, 3*count)
	for i := range count {
		vertices = append(vertices, triangle(i)...)
	}
	return vertices
}

func assertSameImage(t *testing.T, actual, expected *image.RGBA) {
	t.Helper()
	if bytes.Equal(expected.Pix, make([]byte, len(expected.Pix))) {
		t.Fatal("the expected image is empty")
	}
	for y := range expected.Rect.Dy() {
		for x := range expected.Rect.Dx() {
			assertPixel(t, actual, x, y, expected.RGBAAt(x, y))
		}
	}
}

func assertPixel(t *testing.T, m *image.RGBA, x, y int, expected color.RGBA) {
	if actual := m.RGBAAt(x, y); actual != expected {
		t.Helper()
		t.Fatalf("pixel (%d, %d) = %v, expected %v", x, y, actual, expected)
	}
}
