package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// These kernels draw one triangle directly into an image, from spans that the Go code has computed.
// They share their operations with the tile kernels, and produce the same bytes.

func listDirectKernels() []Kernel {
	return []Kernel{{
		Name: "FillSpans",
		Doc: `blends color into the first n spans, none of which may be EmptySpan. rows holds
premultiplied pixels, in rows that are stride bytes apart, width pixels long and aligned to 4
bytes. width must be at least layout.Lanes, and no span may extend past the pixel right.`,
		Body: func() {
			rows, spans := DeclareSliceParam[byte]("rows", ReadWrite), DeclareSliceParam[layout.Span]("spans", ReadOnly)
			to := spanRows{rows, spans, DeclareIntParam("n"), DeclareIntParam("stride"), DeclareIntParam("width"), DeclareIntParam("right")}
			word := DeclareIntegerParam[uint32]("color")
			src := word.Broadcast()
			IfElse(word.Byte(3).Equal(Num(255)),
				func() { to.fillSpans(func(Ints) Ints { return src }) },
				func() {
					specializeOverBlend(word, func(f blendFunc) {
						to.fillSpans(func(dst Ints) Ints { return f(color{dst})[0] })
					})
				})
		},
	}, {
		Name: "DrawDirect",
		Doc: `draws the triangle in the given blocks of a tile. rows starts at the tile's
corner, and has the same format as for LoadBlocks.`,
		Body: func() { declareDirectParams(singleSample).drawTriangle() },
	}, {
		Name: "DrawDirectDepth",
		Doc:  "is DrawDirect with a depth test.",
		Body: func() { declareDirectParams(singleSample).declareDepthParam().drawTriangle() },
	}, {
		Name: "DrawDirect4",
		Doc:  "is DrawDirectDepth with four samples, which it stores as SaveEdgePixels does.",
		Body: func() {
			declareDirectParams(layout.DirectSamples).declareDepthParam().declareEdgePixelParams().drawTriangle()
		},
	}}
}

// computeScalarMin returns the minimum of a and b, without a branch.
func computeScalarMin(a, b Scalar) Scalar {
	d := a.Sub(b)
	return b.Add(d.And(d.ShiftRight(Num(31))))
}

// spanRows holds the parameters of FillSpans that describe the destination.
type spanRows struct {
	rows, spans             Address
	n, stride, width, right Scalar
}

// forEachSpan runs body for each span, with the offset of its row.
func (r spanRows) forEachSpan(body func(row, left, right Scalar)) {
	row := Num(0).Var()
	ForRange(Num(0), r.n, 1, func(y Scalar) {
		span := r.spans.Word(y).Scalar()
		body(row, span.And(Num(0xffff)), span.ShiftRight(Num(16)).And(Num(0xffff)))
		row.Set(row.Add(r.stride))
	})
}

func (r spanRows) fillSpans(blend func(dst Ints) Ints) {
	blendVector := func(at Scalar) Ints { return blend(r.rows.Byte(at).Ints().FromLittleEndian()).FromLittleEndian() }
	if LaneCount() == 1 {
		r.forEachSpan(func(row, left, right Scalar) {
			ForRange(row.Add(left.MulConst(4)), row.Add(right.MulConst(4)), 4, func(at Scalar) { blendVector(at).Store(r.rows.Byte(at)) })
		})
		return
	}
	// fillFullVectors fills the full vectors of each span, and calls fillTail for the remaining n
	// pixels, which start at x.
	fillFullVectors := func(fillTail func(at, x, n Scalar)) {
		r.forEachSpan(func(row, left, right Scalar) {
			at, n := row.Add(left.MulConst(4)).Var(), right.Sub(left).Var()
			While(func() Cond { return n.Less(Num(LaneCount() + 1)).Not() }, func() {
				blendVector(at).Store(r.rows.Byte(at))
				at.Set(at.AddConst(4 * LaneCount()))
				n.Set(n.AddConst(-LaneCount()))
			})
			fillTail(at, right.Sub(n), n)
		})
	}
	maskLowBits := func(n Scalar) Scalar { return Num(1).ShiftLeft(n).AddConst(-1) }
	fillMasked := func(at, bits Scalar) { blendVector(at).StoreMasked(r.rows.Byte(at), bits.ToLaneMask(Num(0))) }
	// The last vector must stay within the row, since another goroutine may be writing the memory
	// after it. Near the end of the row, it is therefore shifted left.
	lastStart := r.width.AddConst(-LaneCount())
	IfElse(lastStart.AtLeast(r.right), func() {
		fillFullVectors(func(at, _, n Scalar) { fillMasked(at, maskLowBits(n)) })
	}, func() {
		fillFullVectors(func(at, x, n Scalar) {
			shift := x.Sub(computeScalarMin(x, lastStart))
			fillMasked(at.Sub(shift.MulConst(4)), maskLowBits(n).ShiftLeft(shift))
		})
	})
}

// A directDraw is one call of a kernel that draws blocks.
type directDraw struct {
	sampling
	pattern *layout.Pattern
	blocks  *layout.Rect
	rows    Address
	stride  Scalar

	// isUniformOpaque selects the specialization for the common case: one opaque color at a
	// constant depth, in a premultiplied image.
	isUniformOpaque bool

	hasDepth                      bool
	depth                         Address
	edgePixels, samples, resolved Address
	plane                         depthPlane
	originX, originY              Floats // the first corner
	channels                      [4]plane
	bases                         [4]Floats
}

func declareDirectParams(s sampling) *directDraw {
	d := &directDraw{sampling: s, pattern: &tile.Pattern}
	DeclarePointerParam("direct", direct, ReadWrite)
	DeclarePointerParam("pattern", d.pattern, ReadOnly)
	d.blocks, d.rows, d.stride = DeclareStructParam[layout.Rect]("blocks"), DeclareSliceParam[byte]("rows", ReadWrite), DeclareIntParam("stride")
	return d
}

func (d *directDraw) declareDepthParam() *directDraw {
	d.hasDepth, d.depth = true, DeclareSliceParam[float32]("depth", ReadWrite)
	return d
}

func (d *directDraw) declareEdgePixelParams() *directDraw {
	d.edgePixels = DeclareSliceParam[layout.BlockMask]("edgePixels", ReadWrite)
	d.samples, d.resolved = DeclareSliceParam[uint32]("samples", ReadWrite), DeclareSliceParam[uint32]("resolved", ReadWrite)
	return d
}

// forEachBand runs body for each row of blocks, with the range of blocks that the spans overlap.
func (d *directDraw) forEachBand(body func(y, left, right Scalar)) {
	ForRange(AddrOf(&d.blocks.Top).Scalar(), AddrOf(&d.blocks.Bottom).Scalar(), 1, func(y Scalar) {
		band, column := AddrOf(&direct.Bands).Word(y).Scalar(), AddrOf(&direct.Column).Scalar()
		left, right := band.And(Num(0xffff)).Sub(column), band.ShiftRight(Num(16)).Sub(column)
		first := AddrOf(&d.blocks.Left).Scalar()
		body(y, left.Add(first).Sub(computeScalarMin(left, first)), computeScalarMin(right, AddrOf(&d.blocks.Right).Scalar()))
	})
}

// prefetchBlocks prefetches all the memory that the call accesses, so that the cache misses overlap.
func (d *directDraw) prefetchBlocks() {
	d.forEachBand(func(y, left, right Scalar) {
		for row := range 4 {
			start := y.MulConst(4).AddConst(row).Mul(d.stride)
			d.rows.Byte(start.Add(left.MulConst(16))).Prefetch()
			d.rows.Byte(start.Add(right.MulConst(16)).AddConst(-1)).Prefetch()
		}
		if !d.hasDepth {
			return
		}
		row := y.MulConst(layout.BlocksPerRow)
		ForRange(row.Add(left), row.Add(right), 1, func(block Scalar) {
			prefetchSamples := func(plane Address) {
				d.forEachSampleIndex(func(sample Scalar) {
					planeIndex{d.computeBlockOffset(block), sample.MulConst(layout.Lanes)}.getAddressIn(plane).Prefetch()
				})
			}
			prefetchSamples(d.depth)
			if d.sampling != singleSample {
				If(d.edgePixels.Word(block).Scalar().NotZero(), func() {
					prefetchSamples(d.samples)
					d.resolved.Word(block.MulConst(layout.Lanes)).Prefetch()
				})
			}
		})
	})
}

// setUpPlanes computes the depth and color planes, with the same triangle in every lane.
func (d *directDraw) setUpPlanes() {
	var p [3]point
	for k := range p {
		p[k] = point{AddrOf(&direct.X[k]).Int(), AddrOf(&direct.Y[k]).Int()}
	}
	if d.hasDepth {
		sorted, z := sortCorners(p, newVec3(func(k int) Floats { return AddrOf(&direct.Z[k]).Float() }))
		d.plane = computeDepthPlane(sorted, z, computeDoubleArea(sorted))
	}
	sx, sy := computeBarycentricGradients(p, computeDoubleArea(p))
	w := barycentrics{{Float(0), sx[0], sy[0]}, {Float(0), sx[1], sy[1]}}
	channels, bases := w.computeColorPlanes(func(corner int) Ints { return AddrOf(&direct.Color[corner]).Int() })
	for k := range d.bases {
		d.bases[k] = unpackColorBase(bases, k)
	}
	d.channels, d.originX, d.originY = channels, p[0].x.ConvertToFloats(), p[0].y.ConvertToFloats()
}

func (d *directDraw) drawTriangle() {
	ifVectorized(d.prefetchBlocks)
	IfElse(isSet(&direct.IsUniformOpaque), func() {
		d.isUniformOpaque = true
		d.drawBands()
	}, func() {
		d.isUniformOpaque = false
		d.setUpPlanes()
		d.drawBands()
	})
}

func (d *directDraw) drawBands() {
	d.forEachBand(func(y, left, right Scalar) {
		d.forEachSampleIndex(func(sample Scalar) {
			ForEachSubvector(func(lane Scalar) {
				spans := RowAddr(direct.Spans[:], sample).Word(y.MulConst(4)).Word(Num(lane.ConstValue() / 4)).
					Permute(GenerateLanes(lane, func(i int) int { return i/4 - lane.ConstValue()/4 }))
				extractHalf(spans, 0).Store(RowAddr(direct.Left[:], sample).Word(lane))
				extractHalf(spans, 1).Store(RowAddr(direct.Right[:], sample).Word(lane))
			})
		})
		ForRange(left, right, 1, func(x Scalar) { d.drawBlock(x, y) })
	})
}

// A directSubvector is one vector of a block.
type directSubvector struct {
	lane, block      Scalar
	cornerX, cornerY Floats // the block's corner, relative to the target's origin
	covered          []Mask // by sample
}

func (d *directDraw) drawBlock(x, y Scalar) {
	block, edgeMask := y.MulConst(layout.BlocksPerRow).Add(x), Num(0).Var()
	rows := d.rows.Byte(y.Mul(d.stride).MulConst(4).Add(x.MulConst(16)))
	left, top := x.Add(AddrOf(&direct.Column).Scalar()).MulConst(4).Broadcast(), y.Add(AddrOf(&direct.Row).Scalar()).MulConst(4).Broadcast()
	convertToSubpixels := func(pixels Ints) Floats { return pixels.ShiftAllLeft(layout.SubpixelBits).ConvertToFloats() }
	ForEachSubvector(func(lane Scalar) {
		p := directSubvector{lane: lane, block: block, cornerX: convertToSubpixels(left), cornerY: convertToSubpixels(top)}
		column := left.Add(GenerateLanes(lane, func(i int) int { return i % 4 }))
		d.forEachSampleIndex(func(sample Scalar) {
			from, to := RowAddr(direct.Left[:], sample).Word(lane).Ints(), RowAddr(direct.Right[:], sample).Word(lane).Ints()
			p.covered = append(p.covered, column.Less(to).AndNot(column.Less(from)))
		})
		if d.sampling == singleSample {
			SkipIfInactive(p.covered[0], func() {
				d.updatePixels(rows, lane, func(old Ints) Ints { return d.mergeFragments(&p, d.shadeFragments(&p), Num(0), old) })
			})
			return
		}
		var differs Mask
		stored := d.updatePixels(rows, lane, func(old Ints) (mean Ints) {
			mean, differs = d.mergeSamples(&p, old)
			return mean
		})
		edgeMask.Set(edgeMask.Or(differs.ToBits().ShiftLeft(lane)))
		If(differs.Any(), func() { d.premultiplyPixels(stored).Store(d.getResolvedAddress(&p)) })
	})
	if d.sampling != singleSample {
		edgeMask.Store(d.edgePixels.Word(block))
	}
}

// convertIfStraight returns word, or the result of convert if the image is not premultiplied.
func (d *directDraw) convertIfStraight(word Ints, convert func() Ints) Ints {
	if d.isUniformOpaque {
		return word
	}
	result := word.Var()
	If(isSet(&direct.StraightAlpha), func() { result.Set(convert()) })
	return result
}

// premultiplyPixels returns the premultiplied colors of pixels that were read from the image.
func (d *directDraw) premultiplyPixels(pixels Ints) Ints {
	return d.convertIfStraight(pixels, func() Ints { return premultiplyColor(pixels) })
}

// updatePixels applies f to the colors of one vector of the image, and returns the stored words.
func (d *directDraw) updatePixels(rows Address, lane Scalar, f func(old Ints) Ints) Ints {
	pixels := rows.LoadRows(d.stride, lane)
	word := f(d.premultiplyPixels(pixels))
	stored := d.convertIfStraight(word, func() Ints { return unpremultiplyIfChanged(word, pixels) })
	stored.StoreRows(rows, d.stride, lane)
	return stored
}

// shadedFragments is a vector of shaded fragments.
type shadedFragments struct{ word, class Ints }

func (d *directDraw) shadeFragments(p *directSubvector) shadedFragments {
	if d.isUniformOpaque {
		return shadedFragments{}
	}
	// A uniform color needs no classification: the caller skips a fully transparent triangle.
	first := AddrOf(&direct.Color[0]).Int()
	f := shadedFragments{first.Var(), broadcastConstant(layout.Opaque).Sub(AddrOf(&direct.Translucent).Int()).Var()}
	If(isSet(&direct.HasVaryingColor), func() {
		position := Int(layout.Subpixels / 2 * layout.UnitXY)
		if d.sampling != singleSample {
			fullyCovered := p.covered[0].And(p.covered[1]).And(p.covered[2].And(p.covered[3]))
			position = d.selectShadingPosition(position, func(sample Scalar) Ints { return AddrOf(&d.pattern.Position).Word(sample).Int() },
				func(sample Scalar) Mask { return p.covered[sample.ConstValue()] }, fullyCovered)
		}
		position = position.Add(computePixelOffsets(p.lane))
		x := p.cornerX.Sub(d.originX).Add(extractHalf(position, 0).ConvertToFloats())
		y := p.cornerY.Sub(d.originY).Add(extractHalf(position, 1).ConvertToFloats())
		var c [4]Floats
		for k := range c {
			c[k] = d.bases[k].Add(d.channels[k].evaluateDelta(x, y)).Clamp(Float(0), Float(1))
		}
		f.word.Set(quantizeColor(c))
		If(isSet(&direct.Translucent), func() { f.class.Set(classifyByAlpha(c[3], &direct.Packing)) })
	})
	return f
}

// mergeFragments returns the result of merging the fragments f into the color old of a sample.
func (d *directDraw) mergeFragments(p *directSubvector, f shadedFragments, sample Scalar, old Ints) Ints {
	m := p.covered[sample.ConstValue()]
	if !d.isUniformOpaque {
		m = m.AndNot(f.class.Equal(broadcastConstant(layout.Dropped)))
	}
	if d.hasDepth {
		depth := planeIndex{d.computeBlockOffset(p.block), sample.MulConst(layout.Lanes).Add(p.lane)}.getAddressIn(d.depth)
		z := AddrOf(&direct.Z[0]).Float()
		if !d.isUniformOpaque {
			block := d.plane.bindToBlock(p.cornerX, p.cornerY)
			z = block.computeSampleDepth(sample, p.lane)
		}
		m = m.And(z.LessEqual(depth.Floats()))
		written := m
		if !d.isUniformOpaque {
			written = m.And(f.class.Equal(broadcastConstant(layout.Opaque)))
		}
		storeMerged(depth, z, written)
	}
	if d.isUniformOpaque {
		return AddrOf(&direct.Color[0]).Int().Merge(old, m)
	}
	word := f.word.Var()
	If(isSet(&direct.Translucent), func() { word.Set(newOverBlend(color{f.word})(color{old})[0]) })
	return word.Merge(old, m)
}

func (d *directDraw) getResolvedAddress(p *directSubvector) Address {
	return d.resolved.Word(p.block.MulConst(layout.Lanes)).Word(p.lane)
}

// mergeSamples merges fragments into the samples of a vector of pixels. It returns the resolved
// colors and the mask of edge pixels. If the vector has no edge pixel, its samples are neither read
// nor written.
func (d *directDraw) mergeSamples(p *directSubvector, pixels Ints) (mean Ints, differs Mask) {
	f := d.shadeFragments(p)
	sampleAddress := func(sample Scalar) Address {
		return planeIndex{d.computeBlockOffset(p.block), sample.MulConst(layout.Lanes).Add(p.lane)}.getAddressIn(d.samples)
	}
	var words [layout.DirectSamples]Ints
	for k := range words {
		words[k] = pixels.Var()
	}
	isEdge := d.edgePixels.Word(p.block).LoadLaneMask(p.lane)
	If(isEdge.Any(), func() {
		isUnmodified := isEdge.And(d.getResolvedAddress(p).Ints().Equal(pixels))
		for k, word := range words {
			word.Set(sampleAddress(Num(k)).Ints().Merge(word, isUnmodified))
		}
	})
	for k, word := range words {
		words[k] = d.mergeFragments(p, f, Num(k), word)
	}
	mean, differs = newColorAverager(Num(2), Num(0)).computeMean(words[0], func(add func(Ints)) {
		for _, word := range words {
			add(word)
		}
	})
	If(differs.Any(), func() {
		for k, word := range words {
			word.Store(sampleAddress(Num(k)))
		}
	})
	return mean, differs
}
