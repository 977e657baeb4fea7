package main

import (
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/image/font/basicfont"

	"github.com/raster/raster"
)

// A drawList is the output of an immediate-mode GUI: quads that
// share an atlas and a clip rectangle.
type drawList struct {
	clip  image.Rectangle
	quads []quad
}

// A quad is a glyph or a flat panel.
type quad struct {
	bounds image.Rectangle
	source image.Rectangle // in the atlas: a glyph, or whiteTexel
	color  *image.Uniform
}

// The atlas has the font's printable ASCII glyphs in rows, and one white texel.
const atlasSize, atlasColumns, firstGlyph, lastGlyph = 128, 16, ' ', '~'

var (
	fontFace   = basicfont.Face7x13
	whiteTexel = image.Rect(atlasSize-1, atlasSize-1, atlasSize, atlasSize)
)

// getGlyphRect returns the rectangle of c in the atlas.
func getGlyphRect(c rune) image.Rectangle {
	i := int(c - firstGlyph)
	return image.Rect(0, 0, fontFace.Width, fontFace.Height).Add(image.Pt(i%atlasColumns*(fontFace.Width+1), i/atlasColumns*(fontFace.Height+1)))
}

func newAtlas() *image.Alpha {
	m := image.NewAlpha(image.Rect(0, 0, atlasSize, atlasSize))
	for c := firstGlyph; c <= lastGlyph; c++ {
		draw.Draw(m, getGlyphRect(c), fontFace.Mask, image.Pt(0, int(c-firstGlyph)*fontFace.Height), draw.Src)
	}
	draw.Draw(m, whiteTexel, image.Opaque, image.Point{}, draw.Src)
	return m
}

func (l *drawList) addPanel(r image.Rectangle, c color.RGBA) {
	l.quads = append(l.quads, quad{r, whiteTexel, image.NewUniform(c)})
}

// addText adds a line of wordCount random words, with its top left corner at origin.
func (l *drawList) addText(r *rand.Rand, origin image.Point, wordCount int, c color.RGBA) {
	words := strings.Fields("Name Size Layer Opacity 0.75 1024 Visible mesh_07.obj Rotation (none) Export Scale: 100% Material")
	textColor := image.NewUniform(c)
	for range wordCount {
		for _, letter := range words[r.IntN(len(words))] {
			source := getGlyphRect(letter)
			l.quads = append(l.quads, quad{source.Sub(source.Min).Add(origin), source, textColor})
			origin.X += fontFace.Advance
		}
		origin.X += fontFace.Advance
	}
}

// A window has a title bar above 3×5 panes.
const paneColumns, paneRows, paneWidth, paneHeight, titleHeight = 3, 5, 140, 64, 20

// newWindow returns 16 draw lists: a frame with a shadow, and panes of striped rows. The
// rows are scrolled and often overflow, so that glyphs are clipped on all sides.
func newWindow(r *rand.Rand) []drawList {
	const rowHeight = 15
	size := image.Pt(paneColumns*paneWidth, titleHeight+paneRows*paneHeight)
	corner := image.Pt(r.IntN(fullHD.X-size.X), r.IntN(fullHD.Y-size.Y))
	bounds := image.Rectangle{corner, corner.Add(size)}
	shadow := bounds.Add(image.Pt(6, 6))
	frame := drawList{clip: bounds.Union(shadow)}
	frame.addPanel(shadow, color.RGBA{A: 96})
	frame.addPanel(bounds, color.RGBA{56, 58, 66, 255})
	frame.addPanel(image.Rect(0, 0, size.X, titleHeight).Add(corner), generatePastelColor(r))
	frame.addText(r, corner.Add(image.Pt(6, 3)), 3, color.RGBA{A: 255})
	lists := []drawList{frame}
	for i := range paneColumns * paneRows {
		offset := image.Pt(i%paneColumns*paneWidth, titleHeight+i/paneColumns*paneHeight)
		pane := drawList{clip: image.Rect(0, 0, paneWidth, paneHeight).Add(corner.Add(offset)).Inset(3)}
		pane.addPanel(pane.clip, color.RGBA{36, 38, 44, 255})
		origin := pane.clip.Min.Sub(image.Pt(r.IntN(4), r.IntN(rowHeight)))
		for row := 0; origin.Y < pane.clip.Max.Y; row++ {
			if row%2 == 1 {
				pane.addPanel(image.Rect(0, 0, paneWidth, rowHeight).Add(origin), color.RGBA{20, 24, 32, 32})
			}
			pane.addText(r, origin.Add(image.Pt(2, 1)), 1+r.IntN(4), generatePastelColor(r))
			origin.Y += rowHeight
		}
		lists = append(lists, pane)
	}
	return lists
}

func (l *drawList) buildMesh() *raster.Mesh {
	// interpolate maps c from the unit square to r.
	interpolate := func(r image.Rectangle, c mgl32.Vec2) mgl32.Vec2 {
		return mgl32.Vec2{float32(r.Min.X) + c[0]*float32(r.Dx()), float32(r.Min.Y) + c[1]*float32(r.Dy())}
	}
	m := new(raster.Mesh)
	for _, q := range l.quads {
		var vertices [4]raster.Vertex
		for k, c := range quadCorners {
			texel := interpolate(q.source, c)
			if q.source == whiteTexel {
				texel = interpolate(q.source, mgl32.Vec2{0.5, 0.5})
			}
			vertices[k] = raster.Vertex{Position: interpolate(q.bounds, c).Vec3(0), UV: texel.Mul(1.0 / atlasSize), Color: q.color.C.(color.RGBA)}
		}
		addQuad(m, vertices)
	}
	return m
}

// drawWithImageDraw draws l with the fast paths of image/draw, for fills and for glyphs.
func (l *drawList) drawWithImageDraw(dst *image.RGBA, atlas *image.Alpha) {
	for _, q := range l.quads {
		r := q.bounds.Intersect(l.clip)
		switch {
		case r.Empty():
		case q.source != whiteTexel:
			draw.DrawMask(dst, r, q.color, image.Point{}, atlas, q.source.Min.Add(r.Min.Sub(q.bounds.Min)), draw.Over)
		case q.color.Opaque():
			draw.Draw(dst, r, q.color, image.Point{}, draw.Src)
		default:
			draw.Draw(dst, r, q.color, image.Point{}, draw.Over)
		}
	}
}

// buildGUI returns 25 overlapping windows, in 400 draw lists. Each list is one object in
// pixel coordinates, shaded by the atlas multiplied by the vertex color.
func buildGUI(modelLoader) (*scene, error) {
	r, atlas := newRNG(), newAtlas()
	var lists []drawList
	for range 25 {
		lists = append(lists, newWindow(r)...)
	}
	texture := image.NewRGBA(atlas.Rect)
	draw.Draw(texture, texture.Rect, atlas, image.Point{}, draw.Src)
	atlasMaterial := &material{texture: texture, nearest: true, tinted: true, flat: true, translucent: true}
	s := &scene{Samples: 1, size: fullHD, constantDepth: true}
	for i, l := range lists {
		if err := s.addObject(raster.Object{Mesh: l.buildMesh()}, atlasMaterial); err != nil {
			return nil, err
		}
		s.Objects[i].Clip, s.glObjects[i].clip = new(l.clip), l.clip
	}
	clearColor := image.NewUniform(background)
	s.drawWithImageDraw = func(dst *image.RGBA) {
		draw.Draw(dst, dst.Rect, clearColor, image.Point{}, draw.Src)
		for _, l := range lists {
			l.drawWithImageDraw(dst, atlas)
		}
	}
	return s, nil
}
