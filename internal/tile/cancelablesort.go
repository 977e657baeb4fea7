package tile

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/parallel"
)

// maxUninterruptedSort is the longest slice that is sorted without polling for
// cancellation, which takes a few milliseconds.
const maxUninterruptedSort = 1 << 15

// sortRefs is sortCancelable for refs in ascending order.
func sortRefs(cancellation *parallel.Cancellation, refs []layout.Ref) bool {
	return quicksortInChunks(cancellation, refs, cmp.Compare, slices.Sort)
}

// sortCancelable is slices.SortFunc with polling. If it is canceled, it leaves s partly
// sorted and reports false. Elements that compare as equal must be interchangeable.
func sortCancelable[T any](cancellation *parallel.Cancellation, s []T, compare func(a, b T) int) bool {
	return quicksortInChunks(cancellation, s, compare, func(chunk []T) { slices.SortFunc(chunk, compare) })
}

// quicksortInChunks partitions s until each chunk is short enough for sortChunk. Random
// pivots prevent any scene from causing quadratic time.
func quicksortInChunks[T any](cancellation *parallel.Cancellation, s []T, compare func(a, b T) int, sortChunk func([]T)) bool {
	for len(s) > maxUninterruptedSort {
		n := partitionCancelable(cancellation, s, s[rand.IntN(len(s))], compare)
		if cancellation.IsCanceled() || !quicksortInChunks(cancellation, s[:n], compare, sortChunk) || cancellation.IsCanceled() {
			return false
		}
		s = s[n:]
	}
	sortChunk(s)
	return true
}

// partitionCancelable applies Hoare partitioning, and returns n such that s[:n] <= pivot <=
// s[n:]. After cancellation the result is arbitrary.
func partitionCancelable[T any](cancellation *parallel.Cancellation, s []T, pivot T, compare func(a, b T) int) int {
	for i, j := 0, len(s)-1; ; i, j = i+1, j-1 {
		for i <= j && compare(s[i], pivot) < 0 && !cancellation.IsCanceledAt(i) {
			i++
		}
		for i <= j && compare(s[j], pivot) > 0 && !cancellation.IsCanceledAt(j) {
			j--
		}
		if i >= j || cancellation.IsCanceledAt(i) || cancellation.IsCanceledAt(j) {
			return i
		}
		s[i], s[j] = s[j], s[i]
	}
}
