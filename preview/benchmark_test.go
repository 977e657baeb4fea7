package preview_test

import (
	"fmt"
	"image"
	"iter"
	"os"
	"path/filepath"
	"testing"

	"github.com/raster/raster/model"
	"github.com/raster/raster/preview"
)

// loadBenchmarkModels returns the names and the models of the files in $PREVIEW_BENCHMARK_FILES,
// which is a list in the format of $PATH. The default is testdata/engraved.stl.
func loadBenchmarkModels(b *testing.B) iter.Seq2[string, *model.Model] {
	paths := filepath.SplitList(os.Getenv("PREVIEW_BENCHMARK_FILES"))
	if len(paths) == 0 {
		paths = []string{"testdata/engraved.stl"}
	}
	return func(yield func(string, *model.Model) bool) {
		for _, path := range paths {
			m, err := model.Load(path)
			if err != nil {
				b.Fatal(err)
			}
			if !yield(filepath.Base(path), m) {
				return
			}
		}
	}
}

// BenchmarkImageOfFiles measures Image on the files of loadBenchmarkModels.
func BenchmarkImageOfFiles(b *testing.B) {
	variants := []struct {
		name    string
		options preview.Options
	}{
		{"default", preview.Options{}},
		{"noShadow", preview.Options{NoShadow: true}},
		{"noEffects", preview.Options{NoShadow: true, NoOcclusion: true}},
	}
	for name, m := range loadBenchmarkModels(b) {
		for _, size := range []int{512, 2048} {
			for _, variant := range variants {
				variant.options.Size = image.Pt(size, size)
				b.Run(fmt.Sprintf("%s/%d/%s", name, size, variant.name), func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						if _, err := preview.Image(b.Context(), m, variant.options); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}

// BenchmarkTurntableOfFiles measures a Turntable of 36 frames on the same files.
func BenchmarkTurntableOfFiles(b *testing.B) {
	for name, m := range loadBenchmarkModels(b) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := preview.Turntable(b.Context(), m, preview.Options{}, 36); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
