package preview

import "github.com/raster/raster/internal/enum"

// String returns the name of the constant, such as "Front".
func (s Side) String() string {
	return enum.Format(s, []string{Corner: "Corner", Front: "Front", Back: "Back", Left: "Left", Right: "Right", Top: "Top", Bottom: "Bottom"})
}

// String returns the name of the constant, such as "Unlit".
func (m Mode) String() string {
	return enum.Format(m, []string{Lit: "Lit", Unlit: "Unlit", FaceColors: "FaceColors", Wireframe: "Wireframe", NormalColors: "NormalColors", LineDrawing: "LineDrawing"})
}

// String returns the name of the constant, such as "FileLights".
func (l Lights) String() string {
	return enum.Format(l, []string{StudioLights: "StudioLights", FileLights: "FileLights"})
}

// String returns the name of the constant, such as "SmoothNormals".
func (n Normals) String() string {
	return enum.Format(n, []string{FileNormals: "FileNormals", SmoothNormals: "SmoothNormals", FlatNormals: "FlatNormals"})
}
