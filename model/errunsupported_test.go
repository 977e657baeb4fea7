package model_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/raster/raster/model"
)

func TestUnsupportedFormatsMatchErrUnsupported(t *testing.T) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	part, _ := w.Create("3D/3dmodel.model")
	if _, err := fmt.Fprint(part, `<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" xmlns:x="urn:unknown" requiredextensions="x"/>`); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	for file, expected := range map[string]bool{
		"Kaydara FBX Binary  \x00\x1a\x00":                                 true,
		`{"asset":{"version":"1.0"}}`:                                      true,
		"glTF\x01\x00\x00\x00" + strings.Repeat("\x00", 20):                true,
		`{"asset":{"version":"2.0"},"extensionsRequired":["EXT_unknown"]}`: true,
		archive.String():              true,
		"ply\nformat ascii 1.0\nelem": false, // truncated
	} {
		if _, err := model.Decode(strings.NewReader(file)); err == nil || errors.Is(err, errors.ErrUnsupported) != expected {
			t.Errorf("%.40q: error %v; expected a match with ErrUnsupported to be %v", file, err, expected)
		}
	}
}

func TestUnsupportedTexturesMatchErrUnsupported(t *testing.T) {
	for name, data := range map[string]string{
		"unknown.dds":  "DDS " + strings.Repeat("\x00", 124),
		"lossless.jpg": "\xff\xd8\xff\xc3\x00\x0b\x08\x00\x01\x00\x01\x01\x01\x11\x00",
		"huffman.tga":  "\x00\x00\x20" + strings.Repeat("\x01", 30),
	} {
		m, err := model.LoadFS(fstest.MapFS{
			"a.obj": {Data: []byte("mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")},
			"a.mtl": {Data: []byte("newmtl a\nmap_Kd " + name + "\n")},
			name:    {Data: []byte(data)},
		}, "a.obj")
		if err != nil {
			t.Fatal(err)
		}
		if !errors.Is(errors.Join(m.Warnings...), errors.ErrUnsupported) {
			t.Errorf("%s: warnings %v, expected a match with ErrUnsupported", name, m.Warnings)
		}
	}
}
