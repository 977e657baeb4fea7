package gltf

import (
	"fmt"
	"regexp"

	"github.com/raster/raster/internal/unsupported"
)

const ktx2Extension = "KHR_texture_basisu"

// An extensionSupport is the treatment of an extension that a file declares.
type extensionSupport uint8

const (
	// unknownExtension is refused if it is required, and otherwise causes a warning.
	unknownExtension extensionSupport = iota
	// acceptedExtension is applied, or has no effect on the image, or causes a warning
	// only where it has an effect.
	acceptedExtension
	// ignoredExtension affects only shading. It causes a warning, even if it is required.
	ignoredExtension
	// imageFormatExtension provides an alternative encoding of images. If it is not required,
	// the file also has them in a core encoding. If it is required, it causes a warning.
	imageFormatExtension
)

var extensionSupports = map[string]extensionSupport{
	"EXT_mesh_gpu_instancing":             acceptedExtension,
	"EXT_meshopt_compression":             acceptedExtension,
	"EXT_texture_webp":                    acceptedExtension,
	"KHR_animation_pointer":               acceptedExtension,
	dracoExtension:                        acceptedExtension,
	"KHR_materials_anisotropy":            acceptedExtension,
	"KHR_materials_clearcoat":             acceptedExtension,
	"KHR_materials_diffuse_transmission":  acceptedExtension,
	"KHR_materials_emissive_strength":     acceptedExtension,
	"KHR_materials_ior":                   acceptedExtension,
	"KHR_materials_iridescence":           acceptedExtension,
	"KHR_materials_pbrSpecularGlossiness": acceptedExtension,
	"KHR_materials_sheen":                 acceptedExtension,
	"KHR_materials_specular":              acceptedExtension,
	"KHR_materials_transmission":          acceptedExtension,
	"KHR_materials_unlit":                 acceptedExtension,
	"KHR_materials_variants":              acceptedExtension,
	"KHR_materials_volume":                acceptedExtension,
	"KHR_mesh_quantization":               acceptedExtension,
	"KHR_meshopt_compression":             acceptedExtension,
	"KHR_node_visibility":                 acceptedExtension,
	ktx2Extension:                         acceptedExtension,
	"KHR_texture_transform":               acceptedExtension,

	// readScene and warnOfMaterialExtensions warn of these.
	"KHR_lights_punctual":      acceptedExtension,
	"KHR_materials_dispersion": acceptedExtension,

	// These are metadata, or describe behavior that an image does not show.
	"EXT_instance_features":    acceptedExtension,
	"EXT_mesh_features":        acceptedExtension,
	"EXT_mesh_manifold":        acceptedExtension,
	"EXT_structural_metadata":  acceptedExtension,
	"KHR_audio":                acceptedExtension,
	"KHR_audio_emitter":        acceptedExtension,
	"KHR_implicit_shapes":      acceptedExtension,
	"KHR_node_hoverability":    acceptedExtension,
	"KHR_node_selectability":   acceptedExtension,
	"KHR_physics_rigid_bodies": acceptedExtension,
	"KHR_xmp":                  acceptedExtension,
	"KHR_xmp_json_ld":          acceptedExtension,
	"MSFT_audio_emitter":       acceptedExtension,
	"MSFT_lod":                 acceptedExtension, // The core nodes are the highest level of detail.

	"EXT_texture_astc": imageFormatExtension,
	"EXT_texture_avif": imageFormatExtension,
	"MSFT_texture_dds": imageFormatExtension,
}

// shadingExtensionName matches the names of extensions for lighting, materials, textures
// and metadata. By convention, a name is a vendor prefix, a scope and a feature.
var shadingExtensionName = regexp.MustCompile(`(?i)_(materials?|lights?|lighting|lightmaps?|environment|textures?|techniques?|shaders?|` +
	`blend|packing|nuances?|tonemapping|displaymapping|metadata|xmp)(_|$)`)

func classifyExtension(name string) extensionSupport {
	const maxNameLength = 200
	support := extensionSupports[name]
	if support == unknownExtension && len(name) <= maxNameLength && shadingExtensionName.MatchString(name) {
		return ignoredExtension
	}
	return support
}

// checkExtensions fails if the geometry cannot be read without an unsupported extension,
// and warns of the extensions that are not applied.
func (s *source) checkExtensions() error {
	for _, name := range s.document.ExtensionsRequired {
		s.Budget.CheckContext()
		switch classifyExtension(name) {
		case unknownExtension:
			return unsupported.Errorf("the file requires the extension %.100q, which is not supported", name)
		case ignoredExtension, imageFormatExtension:
			s.warnOfExtension(name)
		case acceptedExtension:
		}
	}
	for _, name := range s.document.ExtensionsUsed.Value {
		s.Budget.CheckContext()
		if support := classifyExtension(string(name)); name != "" && (support == unknownExtension || support == ignoredExtension) {
			s.warnOfExtension(string(name))
		}
	}
	return nil
}

func (s *source) warnOfExtension(name string) {
	s.warnOnce(fmt.Errorf("the extension %.100q is not applied", name))
}
