package pbr

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

const texelWords = 4

// newTable returns a table of zeros, with one square level for each of sizes.
func newTable(sizes ...int) (t expr.Table) {
	words := 0
	for k, size := range sizes {
		t.Layout.Start[k], t.Layout.Size[k], t.Layout.MaxLevel = int32(words), int32(size), float32(k)
		words += texelWords * size * size
	}
	t.Texels = make([]float32, words)
	return t
}

// A level is one square image of a table.
type level struct {
	size   int
	texels []float32
}

func selectLevel(t *expr.Table, k int) level {
	return level{int(t.Layout.Size[k]), t.Texels[t.Layout.Start[k]:]}
}

func (l level) at(x, y int) *mgl32.Vec3 { return (*mgl32.Vec3)(l.texels[texelWords*(y*l.size+x):]) }

// sampleTable filters t trilinearly. uv is 0 and 1 at the centers of its border texels.
func sampleTable(t *expr.Table, uv shade.Vec2, level shade.Float) shade.Vec3 {
	at := listNodes(uv.Vec3(level))
	return shade.Vec4(expr.NewVector(expr.NewFetch(expr.LookUp, 0, expr.Source{Table: t}, at[:3]...))).RGB()
}
