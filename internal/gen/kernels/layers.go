package kernels

import (
	"math/bits"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listLayerKernels() []Kernel {
	newCompositeKernel := func(name, doc string, wordCount int) Kernel {
		return Kernel{Name: name, Doc: doc, Body: func() {
			DeclarePointerParam("tile", tile, ReadWrite)
			depth, layers := DeclareSliceParam[float32]("depth", ReadOnly), DeclareSliceParam[int32]("layers", ReadWrite)
			ForRange(DeclareIntParam("from"), DeclareIntParam("to"), LaneCount(), func(word Scalar) { flushLayers(depth, layers, word, wordCount, nil) })
		}}
	}
	return []Kernel{
		newCompositeKernel("CompositeLayers", `sorts the layers of the range [from, to) of a layout.Plane, blends them into the
tile and removes them. It needs space after LayerEnd for a copy of the deepest layer stack.`, 1),
		newCompositeKernel("CompositeLayers16Bit", "is CompositeLayers for 16-bit channels.", 2),
		{Name: "LayerLanes", Doc: "returns the lane count of each vector of a layer.", Body: func() { Return(Num(LaneCount())) }},
	}
}

// A layer is one entry of the layer buffer: see layout.LayerLink.
type layer struct {
	layers Address
	start  Scalar
}

func computeLayerSize(wordCount int) int { return (layout.LayerColor + wordCount) * LaneCount() }

func (l layer) getFieldAddress(f int) Address {
	return l.layers.Word(l.start).Word(Num(f * LaneCount()))
}

func getTopLayerAddress(word Scalar) Address {
	return AddrOf(&tile.TopLayer).Word(word.ShiftRight(Num(bits.TrailingZeros(uint(LaneCount())))))
}

// pushLayer stores the lanes of m for CompositeLayers. It uses the newest layer if those lanes are
// empty there, as for adjacent triangles, and otherwise allocates a new layer.
func pushLayer(layers Address, index planeIndex, z Floats, id Ints, c color, m Mask) {
	If(m.Any(), func() {
		top := getTopLayerAddress(index[0].Add(index[1]))
		l := layer{layers, top.Scalar().Var()}
		occupied := Num(1).Var()
		If(l.start.NotZero(), func() { occupied.Set(l.getFieldAddress(layout.LayerDepth).Floats().Less(FloatInf()).And(m).ToBits()) })
		store := func(f int, v, empty Ints) { v.Merge(empty, m).Store(l.getFieldAddress(f)) }
		IfElse(occupied.NotZero(), func() {
			end := AddrOf(&tile.LayerEnd).Scalar()
			l.start.Store(layer{layers, end}.getFieldAddress(layout.LayerLink))
			l.start.Set(end)
			end.Store(top)
			end.AddConst(computeLayerSize(len(c))).Store(AddrOf(&tile.LayerEnd))
			store(layout.LayerDepth, z.AsInts(), FloatInf().AsInts())
			for f, v := range append(color{id}, c...) {
				store(layout.LayerID+f, v, Int(0))
			}
		}, func() {
			for f, v := range append(color{z.AsInts(), id}, c...) {
				store(layout.LayerDepth+f, v, l.getFieldAddress(layout.LayerDepth+f).Ints())
			}
		})
	})
}

// isNearer orders fragments by depth, and breaks ties in favor of the one drawn later.
func isNearer(z Floats, id Ints, otherZ Floats, otherID Ints) Mask {
	return z.Less(otherZ).Or(z.Equal(otherZ).And(otherID.Less(id)))
}

// flushLayers blends the layers of the vector at word into the tile, and removes them. If selected
// is not nil, it affects only those lanes.
func flushLayers(depth, layers Address, word Scalar, wordCount int, selected *Mask) {
	from := layer{layers, getTopLayerAddress(word).Scalar().Var()}
	If(from.start.NotZero(), func() {
		layerWords := computeLayerSize(wordCount)
		opaqueID := AddrOf(&tile.ID).Word(word).Ints()
		unwritten := opaqueID.And(Int(layout.NoDepthWritten)).Equal(Int(layout.NoDepthWritten)).AndNot(opaqueID.Less(AddrOf(&tile.FirstID).Int()))
		opaqueZ := AddrOf(&tile.VisibleDepth).Word(word).Floats().Merge(depth.Word(word).Floats(), unwritten)

		// Copy the visible fragments to scratch space, newest first.
		first, n, anyRemaining := AddrOf(&tile.LayerEnd).Scalar(), Num(0).Var(), Num(0).Var()
		to := layer{layers, first.Var()}
		While(from.start.NotZero, func() {
			z, id := from.getFieldAddress(layout.LayerDepth).Floats(), from.getFieldAddress(layout.LayerID).Ints()
			isVisible := isNearer(z, id, opaqueZ, opaqueID)
			if selected != nil {
				isVisible = isVisible.And(*selected)
				remainingZ := FloatInf().Merge(z, *selected)
				remainingZ.Store(from.getFieldAddress(layout.LayerDepth))
				Int(0).StoreMasked(from.getFieldAddress(layout.LayerID), *selected)
				anyRemaining.Set(anyRemaining.Or(remainingZ.Less(FloatInf()).ToBits()))
			}
			z.Store(to.getFieldAddress(layout.LayerDepth))
			id.Merge(id.AndNot(broadcastConstant(layout.BlendAdd|layout.BlendReplace)), isVisible).Store(to.getFieldAddress(layout.LayerID))
			for k := range wordCount {
				from.getFieldAddress(layout.LayerColor + k).Ints().Masked(isVisible).Store(to.getFieldAddress(layout.LayerColor + k))
			}
			n.Set(n.Add(isVisible.ToBits().Sign()))
			to.start.Set(first.Add(n.MulConst(layerWords)))
			from.start.Set(from.getFieldAddress(layout.LayerLink).Scalar())
		})
		getTopLayerAddress(word).Scalar().Mul(anyRemaining.Sign()).Store(getTopLayerAddress(word))
		sortLayers(layers, first, n, wordCount)

		blendLayers := func(newBlend func(src color, mode Ints) blendFunc) func() {
			return func() {
				c := buildColor(wordCount, func(k int) Ints { return AddrOf(&tile.Color[k]).Word(word).Ints().Var() })
				While(func() Cond { return first.Less(to.start) }, func() {
					to.start.Set(to.start.AddConst(-layerWords))
					src := buildColor(wordCount, func(k int) Ints { return to.getFieldAddress(layout.LayerColor + k).Ints() })
					for k, blended := range newBlend(src, to.getFieldAddress(layout.LayerID).Ints())(c) {
						c[k].Set(blended)
					}
				})
				for k := range c {
					c[k].Store(AddrOf(&tile.Color[k]).Word(word))
				}
			}
		}
		IfElse(hasProductBlend(&tile.BlendModes), blendLayers(newAnyModeBlend), blendLayers(newModeBlend))
	})
}

// sortLayers sorts the layers of every lane front to back, unless they are already sorted. It is
// Batcher's merge exchange (Knuth, The Art of Computer Programming, 5.2.2, algorithm M), whose
// comparisons are data-independent and therefore the same for all lanes.
func sortLayers(layers Address, first, n Scalar, wordCount int) {
	compareLayers := func(i, distance Scalar) (a, b layer, swap Mask) {
		a = layer{layers, first.Add(i.MulConst(computeLayerSize(wordCount)))}
		b = layer{layers, a.start.Add(distance.MulConst(computeLayerSize(wordCount)))}
		return a, b, isNearer(b.getFieldAddress(layout.LayerDepth).Floats(), b.getFieldAddress(layout.LayerID).Ints(),
			a.getFieldAddress(layout.LayerDepth).Floats(), a.getFieldAddress(layout.LayerID).Ints())
	}
	unsorted := Num(0).Var()
	ForRange(Num(0), n.AddConst(-1), 1, func(i Scalar) {
		_, _, swap := compareLayers(i, Num(1))
		unsorted.Set(unsorted.Or(swap.ToBits()))
	})
	If(unsorted.NotZero(), func() {
		top := Num(1).Var()
		While(func() Cond { return top.Add(top).Less(n) }, func() { top.Set(top.Add(top)) })
		p := top.Var()
		While(p.NotZero, func() {
			q, r, distance := top.Var(), Num(0).Var(), p.Var()
			While(distance.NotZero, func() {
				i := r.Var() // iterates over the indices with i&p == r
				While(func() Cond { return i.Add(distance).Less(n) }, func() {
					a, b, swap := compareLayers(i, distance)
					for f := layout.LayerDepth; f < layout.LayerColor+wordCount; f++ {
						x, y := a.getFieldAddress(f).Ints(), b.getFieldAddress(f).Ints()
						y.Merge(x, swap).Store(a.getFieldAddress(f))
						x.Merge(y, swap).Store(b.getFieldAddress(f))
					}
					i.Set(i.Or(p).AddConst(1).Or(p).Xor(p).Or(r))
				})
				distance.Set(q.Sub(p))
				q.Set(q.ShiftRight(Num(1)))
				r.Set(p)
			})
			p.Set(p.ShiftRight(Num(1)))
		})
	})
}
