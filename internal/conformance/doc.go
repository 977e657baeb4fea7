// Package conformance holds the black-box tests that span the whole pipeline: a
// sample-by-sample oracle, reference images, digests, guard pages, fuzzing, draw order,
// cancellation and memory. They use package raster through its public API, on each
// instruction set that the processor supports.
package conformance
