// Gen generates internal/kernel. Each kernel is written once, in package kernels, in a language
// that is independent of the lane count, and each back end compiles it for one instruction set.
// docs/kernels.md is the guide.
//
// It is a separate module so that the library's users never download avo. Run it with go generate
// ./... at the root of the repository.
package main

import (
	"log"

	"github.com/raster/raster/internal/gen/emit"
	"github.com/raster/raster/internal/gen/kernels"
	"github.com/raster/raster/internal/gen/listing"
	"github.com/raster/raster/internal/gen/neon"
	"github.com/raster/raster/internal/gen/portable"
	"github.com/raster/raster/internal/gen/probes"
	"github.com/raster/raster/internal/gen/wasm"
	"github.com/raster/raster/internal/gen/x86"
)

// platforms lists the back ends of each build configuration, slowest first. A build belongs to the
// first platform whose constraint it satisfies.
var platforms = []emit.Platform{
	{Name: "checked", Constraint: "rastercheck", Backends: []emit.Backend{listing.Backend}},
	{Name: "amd64", Constraint: "amd64 && gc && !purego", Backends: []emit.Backend{x86.AVX2, x86.AVX512}},
	{Name: "arm64", Constraint: "arm64 && gc && !purego", Backends: []emit.Backend{neon.Backend}},
	{Name: "wasm", Constraint: "wasm && gc && !purego", Backends: []emit.Backend{wasm.Backend}},
}

// listPackages returns the packages to generate, by output directory.
func listPackages() map[string]emit.Package {
	return map[string]emit.Package{
		"../kernel": {Name: "kernel", Kernels: kernels.ListKernels(), Portable: portable.Backend, Platforms: platforms},
		"../kernel/optest": {
			Name: "optest", Kernels: probes.ListKernels(), Portable: portable.Backend, Platforms: platforms,
			ISAPackage: "github.com/raster/raster/internal/kernel",
		},
	}
}

func main() {
	log.SetFlags(0)
	for dir, p := range listPackages() {
		if err := p.WriteFiles(dir); err != nil {
			log.Fatal(err)
		}
	}
}
