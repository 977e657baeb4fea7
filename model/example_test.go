package model_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/raster/raster/model"
)

func ExampleDecode() {
	m, err := model.Decode(strings.NewReader(`
		v 0 0 0
		v 2 0 0
		v 2 1 0
		v 0 1 0
		usemtl brass
		f 1 2 3 4
	`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Format, "with", m.Objects[0].Mesh.Len(), "triangles, up to", m.Bounds.Max)
	for _, w := range m.Warnings {
		fmt.Println("warning:", w)
	}
	// Output:
	// OBJ with 2 triangles, up to [2 1 0]
	// warning: material "brass" is not defined
}

func ExampleLoader() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	upload := strings.NewReader(strings.Repeat("v 1 2 3\n", 100_000))
	_, err := model.Loader{Budget: 1 << 20}.Decode(ctx, upload)
	fmt.Println("too large:", errors.Is(err, model.ErrBudget))
	// Output:
	// too large: true
}
