// Package optest tests each operation of the kernel language on each instruction set. Its functions
// are generated from internal/gen/probes, by the back ends that generate package kernel, and only
// its tests call them.
package optest

import "github.com/raster/raster/internal/kernel"

// activeISA is the instruction set that the generated functions dispatch to.
var activeISA kernel.ISA
