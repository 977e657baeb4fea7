package model_test

import (
	"errors"
	"fmt"
	"image/color"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/modeltest"
	"github.com/raster/raster/model/internal/resolve"
)

// writeTree writes f to a new directory, with links from names to their targets.
func writeTree(t *testing.T, f modeltest.Files, links map[string]string) string {
	dir := t.TempDir()
	modeltest.RequireNoError(t, os.CopyFS(dir, f.FS()))
	for name, target := range links {
		if target[0] == '/' {
			target = filepath.Join(dir, target)
		}
		if err := os.Symlink(filepath.FromSlash(target), filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
	}
	return dir
}

func TestConfinement(t *testing.T) {
	img := modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red))
	dir := writeTree(t, modeltest.Files{"car/a.obj": texturedOBJ, "car/maps/in.png": img, "out.png": img, "out.obj": triangleOBJ}, map[string]string{
		"car/inside": "maps/in.png", "car/maps/up": "..", "car/loop": "loop", "car/out.obj": "../out.obj",
		"car/relative": "../out.png", "car/absolute": "/out.png", "car/parent": "..",
	})
	modelDirectory := filepath.Join(dir, "car")
	for name, expected := range map[string]error{
		"inside":                      nil,
		"maps/up/maps/in.png":         nil,
		"../out.png":                  resolve.ErrOutside,
		`maps\..\..\out.png`:          resolve.ErrOutside,
		filepath.Join(dir, "out.png"): fs.ErrNotExist,
		"relative":                    resolve.ErrOutside,
		"RELATIVE":                    resolve.ErrOutside,
		"absolute":                    resolve.ErrOutside,
		"parent/out.png":              resolve.ErrOutside,
		"maps/up/parent/out.png":      resolve.ErrOutside,
		"loop":                        resolve.ErrTooManyLinks,
	} {
		modeltest.RequireNoError(t, os.WriteFile(filepath.Join(modelDirectory, "a.mtl"), []byte("newmtl m\nmap_Kd "+name), 0o666))
		loadedByPath, err := model.Load(filepath.Join(modelDirectory, "a.obj"))
		modeltest.RequireNoError(t, err)
		loadedFromFS, err := model.LoadFS(os.DirFS(modelDirectory), "a.obj")
		modeltest.RequireNoError(t, err)
		for _, m := range []*model.Model{loadedByPath, loadedFromFS} {
			if err := errors.Join(m.Warnings...); !errors.Is(err, expected) || modeltest.IsTextured(m.Objects[0]) != (expected == nil) {
				t.Errorf("%q: actual warning %v, expected %v", name, err, expected)
			}
		}
	}

	if _, err := model.LoadFS(os.DirFS(modelDirectory), "out.obj"); !errors.Is(err, resolve.ErrOutside) {
		t.Errorf("a model linked from outside: actual error %v, expected resolve.ErrOutside", err)
	}
	modeltest.RequireNoError(t, os.WriteFile(filepath.Join(modelDirectory, "a.mtl"), []byte("newmtl m\nmap_Kd relative"), 0o666))
	loadedFromParent, err := model.LoadFS(os.DirFS(dir), "car/a.obj")
	modeltest.RequireNoError(t, err)
	modeltest.AssertEqual(t, "textured from the parent directory", modeltest.IsTextured(loadedFromParent.Objects[0]), true)
}

func TestLoadThroughLink(t *testing.T) {
	dir := writeTree(t, modeltest.Files{"car/a.obj": texturedOBJ, "car/a.mtl": "newmtl m"}, map[string]string{"link": "/car/a.obj"})
	m, err := model.Load(filepath.Join(dir, "link"))
	modeltest.RequireNoError(t, err)
	modeltest.AssertWarnings(t, m)
}

func TestLoadNoFile(t *testing.T) {
	dir := t.TempDir()
	if _, err := model.Load(filepath.Join(dir, "missing")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: actual error %v, expected fs.ErrNotExist", err)
	}
	if _, err := model.Load(dir); err == nil {
		t.Error("a directory: error = nil, expected an error")
	}
	if _, err := model.LoadFS(os.DirFS(dir), "../a"); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("an invalid name: actual error %v, expected fs.ErrInvalid", err)
	}
}

func TestNamesThatAreNotUTF8(t *testing.T) {
	for name, onDisk := range map[string]string{
		"caf\xe9.png": "caf\xe9.png", "CAF\xe8.png": "caf\xe8.png", "C:\\x\\\x95\\.png": "\x95\\.png",
	} {
		dir := writeTree(t, modeltest.Files{"a.obj": squareOBJ, "a.mtl": "newmtl m\nmap_Kd " + name}, nil)
		for file, c := range map[string]color.RGBA{onDisk: modeltest.Red, "caf\xff.png": modeltest.Blue} {
			if err := os.WriteFile(filepath.Join(dir, file), []byte(modeltest.EncodePNG(t, modeltest.NewRowImage(c))), 0o666); err != nil || runtime.GOOS == "windows" {
				t.Skip("the file system requires Unicode names:", err)
			}
		}
		m, err := model.Load(filepath.Join(dir, "a.obj"))
		modeltest.RequireNoError(t, err)
		modeltest.AssertUniformColor(t, name, m, modeltest.Front, modeltest.Red)
		root, err := os.OpenRoot(dir)
		modeltest.RequireNoError(t, err)
		m, err = model.Loader{}.LoadRoot(t.Context(), root, "a.obj")
		modeltest.RequireNoError(t, errors.Join(err, root.Close()))
		modeltest.AssertUniformColor(t, name, m, modeltest.Front, modeltest.Red)
		modeltest.AssertEqual(t, "files", m.Files, []string{filepath.Join(dir, "a.mtl"), filepath.Join(dir, onDisk)})
	}
}

func TestIrregularFilesOpen(t *testing.T) {
	fsys := modeltest.Files{"a.obj": squareOBJ, "a.mtl": "newmtl m\nmap_Kd maps/a.png", "maps/a.png": modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red)), "maps": ""}.FS()
	for _, f := range fsys {
		f.Mode = fs.ModeIrregular
	}
	fsys["maps"].Mode |= fs.ModeDir
	m, err := model.LoadFS(fsys, "a.obj")
	modeltest.RequireNoError(t, err)
	modeltest.AssertUniformColor(t, "OneDrive's", m, modeltest.Front, modeltest.Red)
	fsys["a.obj"].Mode = fs.ModeNamedPipe
	if _, err := model.LoadFS(fsys, "a.obj"); !errors.Is(err, resolve.ErrNotRegular) {
		t.Errorf("a pipe: actual error %v, expected resolve.ErrNotRegular", err)
	}
}

// A listCountingFS counts the times that its top directory is opened, to be listed.
type listCountingFS struct {
	fs.StatFS
	listCount *int
}

func (f listCountingFS) Open(name string) (fs.File, error) {
	if name == "." {
		*f.listCount++
	}
	return f.StatFS.Open(name)
}

// listNamedPaths returns the paths that a load reports, with a ! before those outside.
func listNamedPaths(t *testing.T, f modeltest.Files, name string) (paths []string) {
	_, _ = model.Loader{Named: func(path string, inside bool) {
		if !inside {
			path = "!" + path
		}
		paths = append(paths, filepath.ToSlash(path))
	}}.LoadFS(t.Context(), f.FS(), name)
	slices.Sort(paths)
	return slices.Compact(paths)
}

func TestNamed(t *testing.T) {
	f := modeltest.Files{
		"a.obj": texturedOBJ, "broken.obj": "v x\nmtllib a.mtl\n", "maps/b.png": "", "c.png": "",
		"a.mtl": "newmtl unused\nbump -bm 2 MAPS\\B.png\nmap_Ks ../c.png\nnorm /d.png\n",
		"a.ply": "ply\ncomment TextureFile <this>.png\nend_header\n",
	}
	images := []string{"!../c.png", "!/d.png", "c.png", "d.png", "maps/b.png"}
	withLibrary := slices.Insert(slices.Clone(images), 2, "a.mtl")
	modeltest.AssertEqual(t, "OBJ", listNamedPaths(t, f, "a.obj"), withLibrary)
	modeltest.AssertEqual(t, "broken OBJ", listNamedPaths(t, f, "broken.obj"), withLibrary)
	modeltest.AssertEqual(t, "MTL", listNamedPaths(t, f, "a.mtl"), images)
	modeltest.AssertEqual(t, "broken PLY", listNamedPaths(t, f, "a.ply"), []string{"a.png"})
}

func TestListingsAreCached(t *testing.T) {
	tree := modeltest.Files{}
	for i := range 40 {
		tree[fmt.Sprint(i, ".obj")] = squareOBJ
	}
	directory, listCount := writeTree(t, tree, nil), 0
	fsys := listCountingFS{os.DirFS(directory).(fs.StatFS), &listCount}
	batch := model.Loader{Listings: &model.Listings{}}
	for name := range tree {
		m, err := batch.LoadFS(t.Context(), fsys, name)
		modeltest.RequireNoError(t, errors.Join(err, os.WriteFile(filepath.Join(directory, name+".png"), nil, 0o666)))
		modeltest.AssertWarnings(t, m, "a.mtl")
	}
	modeltest.AssertEqual(t, "listings in a batch that writes", listCount, 1)

	modeltest.RequireNoError(t, os.WriteFile(filepath.Join(directory, "A.mTl"), []byte("newmtl m"), 0o666))
	m, err := model.LoadFS(fsys, "0.obj")
	modeltest.RequireNoError(t, err)
	modeltest.AssertWarnings(t, m)
}
