package obj

import (
	"strings"
	"testing"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshbuild"
	"github.com/raster/raster/model/internal/scan"
)

func TestFastPathsConsumeSimilarLines(t *testing.T) {
	const remainder = "f -1 -2 -3\n"
	for _, face := range []string{"f 1 2 3", "f 1/1 2/1 3/1 1/1", "f 1//1 2//1 3//1", "f 1/1/1 2/1/1 3/1/1"} {
		r := &reader{Geometry: meshbuild.Geometry{Allocator: budget.New(t.Context(), 0, nil).NewAllocator()}, vertexValueCount: 3, uvValueCount: 2}
		r.Scanner = scan.NewScanner(r.Allocator, strings.NewReader("\n"+"v 0 0 0\nvt 0 0\nvn 0 0 1\nv 1 0 0\nv 0 1 0\n"+face+"\n "+face+" \n"+face+"\n"+remainder))
		r.initFastPaths()
		r.NextLine()
		r.attributeRuns.ReadRun(r.Scanner)
		r.NextLine()
		r.readStatement(r.ReadWord())
		if r.Err != nil || string(r.Lookahead) != remainder || r.LineNumber != 9 {
			t.Errorf("%q: %q remains after line %d with error %v, expected %q after line 9", face, r.Lookahead, r.LineNumber, r.Err, remainder)
		}
	}
}
