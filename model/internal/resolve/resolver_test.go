package resolve

import (
	"testing"
	"testing/fstest"

	"github.com/raster/raster/model/internal/budget"
)

func TestFind(t *testing.T) {
	resolver := Resolver{Scratch: budget.New(t.Context(), 0, nil).NewAllocator(), FS: fstest.MapFS{
		"car/a.png": {}, "car/maps/a.png": {}, "car/maps/B.png": {}, "car/cafe\u0301.png": {}, "shared/c.png": {},
	}}
	for name, expected := range map[string]string{
		`a.png`:                  "car/a.png",
		`"a.png"`:                "car/a.png",
		`.\maps\a.png`:           "car/maps/a.png",
		`MAPS\\b.PNG`:            "car/maps/B.png",
		"caf\u00e9.png":          "car/cafe\u0301.png",
		`../shared/c.png`:        "shared/c.png",
		`C:\Users\Me\a.png`:      "car/a.png",
		`\\server\x\maps\a.png`:  "car/maps/a.png",
		`/home/me/project/a.png`: "car/a.png",
		`../../../a.png`:         "car/a.png",
		`/shared/c.png`:          "",
		`maps`:                   "",
		`..`:                     "",
		``:                       "",
	} {
		actual, err := resolver.Find(name, "car")
		if actual != expected || (err == nil) != (expected != "") {
			t.Errorf("%q: actual %q and error %v, expected %q", name, actual, err, expected)
		}
	}
}
