package optest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/kernel/optest/reference"
)

func forEachISA(t *testing.T, f func(t *testing.T)) {
	for _, activeISA = range kernel.SupportedISAs() {
		if !slices.Contains(compiledISAs, activeISA) {
			t.Fatalf("the active instruction set is %v, expected one of %v", activeISA, compiledISAs)
		}
		t.Run(activeISA.String(), f)
	}
}

// listEdgeCases returns the words for which operations are most likely to be wrong.
func listEdgeCases() []uint32 {
	words := []uint32{
		0, 1, 2, 7, 31, 32, 33, 127, 255, 256, 0x7fff, 0x8000, 0xffff, 0x00ff00ff, 0x7fff7fff, 0x80808080, 0xff00ff00,
		1<<24 + 1, 1<<24 + 3, math.MaxInt32, 1 << 31, 1<<31 + 1, math.MaxUint32,
		0x007fffff, 0x00800000, // the maximum subnormal and the minimum normal
		0x7fc00000, 0xffc00000, 0x7f800001, // quiet NaNs, and a signaling one
	}
	for _, f := range []float32{
		0.25, 0.49999997, 0.5, 1, 1.5, 2.5, 1<<23 - 0.5, 1<<23 + 1, 1<<31 - 128, 1 << 31, 1 << 51, 1 << 52, 1 << 53, 1e30,
		math.MaxFloat32, float32(math.Inf(1)),
	} {
		words = append(words, math.Float32bits(f), math.Float32bits(-f))
	}
	return words
}

// generateInputs returns operands with every pair of edge cases, followed by random ones. Some have
// one value in an entire vector, since a scalar operand is a vector's first lane.
func generateInputs() (all []*reference.Input) {
	rng, edges := rand.New(rand.NewPCG(1, 2)), listEdgeCases()
	add := func(pair func(i int) (x, y uint32)) {
		in := &reference.Input{Stride: reference.RowStride}
		setFraction := []float64{0.5, 0, 1, 0.02, 0.9}[len(all)%5] // the fraction of a mask's lanes that are set
		for i := range reference.Lanes {
			in.X[i], in.Y[i] = pair(i)
			in.Z[i] = rng.Uint32() >> 1
			if rng.Float64() < setFraction {
				in.Z[i] |= 1 << 31
			}
			in.Index[i] = rng.Uint32N(reference.Lanes - 8 + 1)
			in.Table[i%4][i/4%reference.Block] = rng.Uint32()
		}
		for i := range in.Pixels {
			in.Pixels[i] = byte(rng.Uint32())
		}
		all = append(all, in)
	}
	edge := func(k int) uint32 { return edges[k%len(edges)] }
	for start := 0; start < len(edges)*len(edges); start += reference.Lanes {
		add(func(i int) (x, y uint32) { return edge(start + i), edge((start + i) / len(edges)) })
	}
	for start := 0; start < len(edges); start += reference.Lanes / reference.Block {
		add(func(i int) (x, y uint32) {
			return edge(start + i/reference.Block), edge(start + i/reference.Block + i/64)
		})
	}
	for range 10 {
		add(func(int) (x, y uint32) { return rng.Uint32(), rng.Uint32() })
		add(func(int) (x, y uint32) {
			return math.Float32bits(float32(rng.NormFloat64() * 100)), math.Float32bits(float32(rng.NormFloat64()))
		})
	}
	return all
}

func TestOperations(t *testing.T) {
	all := generateInputs()
	forEachISA(t, func(t *testing.T) {
		t.Run("default", func(t *testing.T) { compareWithReference(t, all, RunCases, false) })
		t.Run("interleaved", func(t *testing.T) { compareWithReference(t, all, RunInterleaved, true) })
		t.Run("spilled", func(t *testing.T) { compareWithReference(t, all, RunSpilled, false) })
	})
}

// compareWithReference runs a kernel on each input, and reports the first wrong word of each case
// that the kernel implements.
func compareWithReference(t *testing.T, all []*reference.Input, run func(*reference.Scratch, *reference.Input, *reference.Output) int, interleaved bool) {
	scratch, out := new(reference.Scratch), new(reference.Output) // large enough to be page-aligned, as Stream requires
	var untouched reference.Row
	var blank [len(untouched)]reference.Word
	for i := range untouched {
		untouched[i], blank[i].Bits = reference.Untouched, reference.Untouched
	}
	failed := map[string]bool{}
	for _, in := range all {
		for n := range reference.Cases {
			out.Rows[n] = untouched
		}
		width := run(scratch, in, out)
		for n, c := range reference.Cases {
			if interleaved && c.OneVector || failed[c.Name] {
				continue
			}
			expected := blank
			for i := range reference.Lanes {
				c.SetExpected(reference.Lane{Input: in, I: i, Width: width, Expected: &expected})
			}
			for i, actual := range out.Rows[n][:] {
				if lane := i % reference.Lanes; !expected[i].Matches(actual) {
					t.Errorf("%s: word %d is %#x, expected %#x; x = %#x, y = %#x, z = %#x", c.Name, i, actual, expected[i].Bits, in.X[lane], in.Y[lane], in.Z[lane])
					failed[c.Name] = true
					break
				}
			}
		}
	}
}

func TestLoadObservesEarlierStore(t *testing.T) {
	forEachISA(t, func(t *testing.T) {
		if actual := ReadBack(new(reference.Output), 42); actual != 42 {
			t.Errorf("actual value %d, expected 42", actual)
		}
	})
}

func TestArgumentsArePassed(t *testing.T) {
	forEachISA(t, func(t *testing.T) {
		for flag, first := range map[bool]int32{false: 0, true: 1} {
			box := reference.Box{Left: -3, Size: [2]int32{4, 5}}
			box.Tint.Gray = 6.5
			refs := make([]reference.Ref, 201)
			refs[200] = 11
			actual := make([]int32, 13)
			result := EchoArguments(flag, 60000, 200, box, 1.5, 0xfffffff0, -32, -9, []byte{1, 2, 3, 4}, refs, &[2][3]int32{1: {2: 12}}, actual, !flag)
			expected := []int32{first, 60000, 200, -3, 5, 8, -1, -2, -9, 0x04030201, 11, 12, 1 - first}
			if !slices.Equal(actual, expected) || result == flag {
				t.Errorf("flag %v: actual words %v and result %v, expected %v and the negated flag", flag, actual, result, expected)
			}
		}
	})
}
