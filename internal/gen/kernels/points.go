package kernels

import (
	"math"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// listPointKernels prepare the points of Unclipped for package splat.
func listPointKernels() []Kernel {
	return []Kernel{{
		Name: "RejectPoints",
		Doc: `sets the Code of each point of Unclipped to layout.Rejected if it is outside a clip plane by
more than any rounding error. It reports whether any other point needs clipping.`,
		Body: func() {
			DeclarePointerParam("geometry", geometry, ReadWrite)
			ReturnBool(rejectPoints(DeclareSliceParam[float32]("vertices", ReadOnly)))
		},
	}, {
		Name: "LocatePoints",
		Doc:  "sets Splats for the points of Unclipped whose Code is zero. vertexTails is as in FetchColors.",
		Body: func() {
			DeclarePointerParam("geometry", geometry, ReadWrite)
			locatePoints(DeclareSliceParam[float32]("vertexTails", ReadOnly), DeclareStructParam[layout.Splatting]("splatting"))
		},
	}, {
		Name: "PrefetchKeys",
		Doc:  "prefetches the pairs of words of keys at the first n indices.",
		Body: func() {
			keys, indices, n := DeclareSliceParam[uint32]("keys", ReadOnly), DeclareSliceParam[uint32]("indices", ReadOnly), DeclareIntParam("n")
			ifVectorized(func() {
				ForRange(Num(0), n, 1, func(i Scalar) { keys.Word(indices.Word(i).Scalar().MulConst(2)).Prefetch() })
			})
		},
	}}
}

func rejectPoints(vertices Address) Cond {
	s, f, anyRemaining := &geometry.Unclipped, &geometry.Frustum, Num(0).Var()
	n := AddrOf(&s.Len).Scalar()
	ForEachVector(n, func(i Scalar) {
		code := AddrOf(&s.Code[0]).Word(i)
		needsClipping := Int(0).Less(code.Ints()).And(maskLanesBelow(i, n))
		If(needsClipping.Any(), func() {
			p := asVec3(vertices.Fetch(AddrOf(&s.Corner[0]).Word(i), 4))
			w, excess := transformPosition(3, p), Float(0)
			// A plane's distance has an error below 8×2⁻²⁴ of its magnitude. An excess is NaN or
			// negative if anything overflows.
			testAxis := func(axis int, lo, hi Floats) {
				v := transformPosition(axis, p)
				margin := v.magnitude.Add(lo.Abs().Max(hi.Abs()).Mul(w.magnitude)).Mul(Float(0x1p-20))
				excess = lo.Mul(w.value).Sub(v.value).Sub(margin).Max(excess)
				excess = v.value.Sub(hi.Mul(w.value)).Sub(margin).Max(excess)
			}
			testAxis(2, AddrOf(&f.Near).Float(), AddrOf(&f.Far).Float())
			for axis := range f.Center {
				center := AddrOf(&f.Center[axis]).Float()
				testAxis(axis, center.Sub(Float(layout.GuardBand)), center.Add(Float(layout.GuardBand)))
			}
			isRejected := Float(0).Less(excess).And(needsClipping)
			broadcastConstant(layout.Rejected).StoreMasked(code, isRejected)
			anyRemaining.Set(anyRemaining.Or(needsClipping.AndNot(isRejected).ToBits()))
		})
	})
	return anyRemaining.NotZero()
}

// prefetchNextChunk prefetches the vertices that are one chunk after those of the vector at i, which
// are the next to be read in a mesh without indices. Within a loop that computes, the prefetches
// do not wait for each other.
func prefetchNextChunk(vertices Address, i Scalar) {
	const vertexWords, lineWords = 9, 16
	ifVectorized(func() {
		start := AddrOf(&geometry.Unclipped.Corner[0]).Word(i).Scalar()
		for word := 0; word < LaneCount()*vertexWords; word += lineWords {
			vertices.Word(start).Word(Num(layout.ChunkSize*vertexWords + word)).Prefetch()
		}
	})
}

func locatePoints(vertexTails Address, p *layout.Splatting) {
	s, out := &geometry.Unclipped, &geometry.Splats
	n, radius := AddrOf(&s.Len).Scalar(), AddrOf(&p.Radius).Int()
	count, drawnCount, alphas := Num(0).Var(), Num(0).Var(), Int(-1).Var()
	// These hold the bounds of the covered pixels, with the last two negated.
	bounds := [4]Ints{Int(math.MaxInt16).Var(), Int(math.MaxInt16).Var(), Int(0).Var(), Int(0).Var()}
	ForEachVector(n, func(i Scalar) {
		prefetchNextChunk(vertexTails, i)
		isDrawn := AddrOf(&s.Code[0]).Word(i).Ints().Equal(Int(0)).And(maskLanesBelow(i, n))
		// locate returns the range of pixels whose centers are in the square, on one axis.
		locate := func(center Ints, from, to *int32) (lo, hi Ints) {
			toPixels := func(before, after int) (lo, hi Ints) {
				return center.Sub(radius).Add(Int(before)).ShiftAllRightSigned(layout.SubpixelBits).Max(AddrOf(from).Int()),
					center.Add(radius).Add(Int(after)).ShiftAllRightSigned(layout.SubpixelBits).Min(AddrOf(to).Int())
			}
			first, end := toPixels(0, layout.Subpixels-1)
			isDrawn = isDrawn.And(first.Less(end))
			return toPixels(layout.Subpixels/2-1, layout.Subpixels/2-1)
		}
		left, right := locate(AddrOf(&s.X[0]).Word(i).Ints(), &p.Clip.Left, &p.Clip.Right)
		top, bottom := locate(AddrOf(&s.Y[0]).Word(i).Ints(), &p.Clip.Top, &p.Clip.Bottom)
		covers := isDrawn.And(left.Less(right)).And(top.Less(bottom))
		drawnCount.Set(drawnCount.Add(isDrawn.Count()))
		for k, v := range []Ints{left, top, Int(0).Sub(right), Int(0).Sub(bottom)} {
			bounds[k].Set(bounds[k].Min(v.Merge(bounds[k], covers)))
		}
		originX, originY := AddrOf(&p.Bounds.Left).Int(), AddrOf(&p.Bounds.Top).Int()
		top.Sub(originY).Mul(AddrOf(&p.Bounds.Right).Int().Sub(originX)).Add(left.Sub(originX)).Compress(AddrOf(&out.Index).Word(count), covers)
		joinHalves(right.Sub(left), bottom.Sub(top)).Compress(AddrOf(&out.Size).Word(count), covers)

		// Adding zero turns -0 into 0, which has the same key as its equal.
		z := addDepthBias(AddrOf(&s.Z[0]).Word(i).Floats(), AddrOf(&p.DepthBias).Float()).Add(Float(0)).AsInts()
		z.Xor(Int(math.MaxInt32).AndNot(z.ShiftAllRightSigned(31))).Compress(AddrOf(&out.Depth).Word(count), covers)

		color := AddrOf(&p.Color).Int().Var()
		If(isSet(&p.UsesVertexColors), func() {
			color.Set(vertexTails.Fetch(AddrOf(&s.Corner[0]).Word(i), 4)[3].FromLittleEndian())
			alphas.Set(alphas.And(color.Merge(alphas, covers)))
		})
		ref := EnumerateLanes(i).ShiftAllLeft(1).Add(AddrOf(&p.FirstRef).Int())
		color.And(Int(1<<24-1)).Or(AddrOf(&p.Batch).Int().ShiftAllLeft(24)).Merge(ref, Int(0).Less(AddrOf(&p.StoresColors).Int())).
			Compress(AddrOf(&out.Payload).Word(count), covers)
		count.Set(count.Add(covers.Count()))
	})
	count.Store(AddrOf(&out.Len))
	drawnCount.Store(AddrOf(&out.DrawnCount))
	alphas.ShiftAllRight(24).Less(Int(255)).Count().Sign().Store(AddrOf(&out.AnyTranslucent))
	for k, field := range []*int32{&out.Pixels.Left, &out.Pixels.Top, &out.Pixels.Right, &out.Pixels.Bottom} {
		bounds[k].ConvertToFloats().ReduceMin().ConvertToInts().Abs().First().Store(AddrOf(field))
	}
}
