package meshbuild

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshops"
)

func TestPositionsAreNarrowedOnlyWithoutOrigin(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	randomMagnitude := func() float64 { return math.Ldexp(2*rng.Float64()-1, rng.IntN(40)-16) }
	narrowedCount, movedCount := 0, 0
	for range 300 {
		g := Geometry{Allocator: budget.New(t.Context(), 0, nil).NewAllocator()}
		center, size := mgl64.Vec3{randomMagnitude(), randomMagnitude(), randomMagnitude()}, randomMagnitude()
		positions, box := make([]mgl64.Vec3, 1+rng.IntN(1<<rng.IntN(14))), meshops.EmptyBox
		for i := range positions {
			positions[i] = center.Add(mgl64.Vec3{rng.Float64(), rng.Float64(), rng.Float64()}.Mul(size))
			box.Include(positions[i])
			if err := g.Positions.Append(g.Allocator, positions[i][0], positions[i][1], positions[i][2]); err != nil {
				t.Fatal(err)
			}
		}
		g.AddSequential(raster.Points)
		origin := g.chooseOrigin()
		if expected := meshops.ChooseOrigin(box.Min, box.Max); origin != expected {
			t.Fatalf("actual origin %v, expected %v", origin, expected)
		}
		for i, expected := range positions {
			x, y, z := g.Positions.At(uint32(i))
			switch actual := (mgl64.Vec3{x, y, z}); {
			case origin != mgl64.Vec3{} && actual == expected:
				movedCount++
			case origin == mgl64.Vec3{} && actual == exact.WidenVec(exact.NarrowVec(expected)):
				narrowedCount++
			case actual != expected:
				t.Fatalf("position %d with origin %v: actual %v, expected %v", i, origin, actual, expected)
			}
		}
	}
	if narrowedCount == 0 || movedCount == 0 {
		t.Errorf("%d positions were narrowed and %d moved, expected some of each", narrowedCount, movedCount)
	}
}
