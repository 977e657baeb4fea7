package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// listOutputKernels fill the float planes of a draw whose target is a pick buffer.
func listOutputKernels() []Kernel {
	return append(specializeForSamplings(genericSamplings, func(s sampling) Kernel {
		return Kernel{
			Name: "CollectPickedFragments",
			Doc: `is EarlyDepthTest for the pixels whose pick is their triangle's primitive. The first
plane of Color must hold one pick per pixel. It lists one fragment per pixel, and does not set Mask.`,
			Body: func() {
				DeclarePointerParam("tile", tile, ReadWrite)
				Return(collectPickedFragments(s, DeclareIntParam("from")))
			},
		}
	}), Kernel{
		Name: "FillNaN",
		Doc:  "sets every sample of plane within blocks to the canonical NaN. shift is log2 of the sample count.",
		Body: func() { fillPlane(DeclareSliceParam[uint32]("plane", ReadWrite), Int(layout.NaNBits)) },
	}, Kernel{
		Name: "ScatterValues",
		Doc: `copies values, which has an element for each fragment of Shaded and one vector of padding,
to the fragments' pixels in plane, which has one sample per pixel.`,
		Body: func() {
			DeclarePointerParam("tile", tile, ReadWrite)
			plane, values := DeclareSliceParam[uint32]("plane", ReadWrite), DeclareSliceParam[float32]("values", ReadOnly)
			forEachShadedVector(singleSample, func(_, start, lane Scalar, pixels Mask, read func(Address) Ints) {
				if pixels == allLanes {
					read(values).Store(plane.Word(start).Word(lane))
				} else {
					storeMerged(plane.Word(start).Word(lane), read(values).AsFloats(), pixels)
				}
			})
		},
	})
}

func collectPickedFragments(s sampling, from Scalar) Scalar {
	l, entry, list := newFragmentLister(s), from.Var(), &tile.Covered
	While(func() Cond { return l.canContinue(entry, AddrOf(&list.Len).Scalar()) }, func() {
		slot, block := AddrOf(&list.Slot).Word(entry).Scalar(), AddrOf(&list.Block).Word(entry).Scalar()
		pick, pixels := AddrOf(&tile.Table.Ref).Word(slot).Int().Add(Int(1)), Num(0).Var()
		id, corner := computeSlotID(slot.Broadcast()), computeBlockPosition(block)
		ForEachActiveSubvector(AddrOf(&list.Any).Word(entry), func(lane Scalar, covered Mask) {
			position := Int(layout.AtCenter)
			if s != singleSample {
				isCovered := func(sample Scalar) Mask { return RowAddr(list.Mask[:], sample).Word(entry).LoadLaneMask(lane) }
				position = s.selectShadingPosition(position, Scalar.Broadcast, isCovered, AddrOf(&list.All).Word(entry).LoadLaneMask(lane))
			}
			m := covered.And(AddrOf(&tile.Color[0]).Word(block.MulConst(layout.Lanes)).Word(lane).Ints().Equal(pick))
			l.appendFragments(corner, lane, id.Or(position), m)
			pixels.Set(pixels.Or(m.ToBits().ShiftLeft(lane)))
		})
		l.endEntry(slot, block, pixels)
		entry.Set(entry.AddConst(1))
	})
	l.storeLengths()
	return entry
}
