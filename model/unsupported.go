package model

import (
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/scan"
)

func matchesUnsupported(h *format.Header) bool { return describeUnsupported(h) != "" }

func rejectUnsupported(in *format.Input) (*asset.Asset, error) {
	return nil, format.NewUnsupportedError(describeUnsupported(&in.Header))
}

// describeUnsupported names the format of a 3D file that has no reader, or returns "". Such
// a file would otherwise be reported as malformed STL or OBJ.
func describeUnsupported(h *format.Header) string {
	hasXMLElement := func(tag string) bool { return h.HasTextPrefix("<") && scan.ContainsAny(h.Text, tag) }
	switch {
	case h.HasSignature(0, "Kaydara FBX Binary"), h.HasTextPrefix("; FBX "):
		return "FBX"
	case h.HasTextPrefix("ISO-10303-21"):
		return "STEP"
	case h.HasSignature(72, "S      1\n", "S      1\r", "S0000001\n", "S0000001\r"):
		return "IGES"
	case hasXMLElement("<COLLADA"):
		return "COLLADA"
	case hasXMLElement("<amf"):
		return "AMF"
	case hasXMLElement("<X3D"):
		return "X3D"
	case h.HasTextPrefix("#VRML "):
		return "VRML"
	case h.HasSignature(0, "PXR-USDC", "#usda "):
		return "USD"
	case h.HasFirstWord("off", "coff", "noff", "cnoff"):
		return "OFF"
	case h.HasSignature(0, "AutoCAD Binary DXF"), h.HasFirstWord("0", "999") && scan.ContainsAny(h.Text, "SECTION"):
		return "DXF"
	case h.HasSignature(0, "AC101", "AC102", "AC103"):
		return "DWG"
	case h.HasSignature(0, "MM") && h.HasSignature(6, "\x02\x00\x0a\x00"):
		return "3DS"
	case h.HasSignature(0, "BLENDER-v", "BLENDER_v", "BLENDER_V", "BLENDER17-"):
		return "a Blender scene"
	case h.HasSignature(0, "3D Geometry File Format"):
		return "a Rhino model (3DM)"
	case h.HasSignature(0, "\xff\xfe\xff\x0eS\x00k\x00"):
		return "a SketchUp model"
	case h.HasSignature(0, "DRACO\x01", "DRACO\x02"):
		return "a Draco mesh"
	case h.HasSignature(0, "LASF"):
		return "a LAS point cloud"
	case h.HasSignature(0, "\xd0\xcf\x11\xe0"):
		return "an OLE document, such as a CAD part"
	case h.HasTextPrefix("version https://git-lfs"): // It stands in for a model that was not downloaded.
		return "a Git LFS pointer"
	}
	return ""
}
