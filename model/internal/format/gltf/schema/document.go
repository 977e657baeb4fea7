// Package schema decodes the JSON of glTF 2.0, and its binary container, GLB, into structs
// that are named as in the specification.
//
// A few bytes of JSON can request a large struct, so every array is a [List] and every
// large optional member is an [Optional]. Those reserve memory before they allocate it.
package schema

// A Document is the JSON of a glTF file.
type Document struct {
	Asset              Asset               `json:"asset"`
	ExtensionsRequired List[string]        `json:"extensionsRequired"`
	ExtensionsUsed     Lenient[List[Name]] `json:"extensionsUsed"`
	Extensions         DocumentExtensions  `json:"extensions"`

	Scene       Index                             `json:"scene"`
	Scenes      List[Scene]                       `json:"scenes"`
	Nodes       List[Node]                        `json:"nodes"`
	Meshes      List[Mesh]                        `json:"meshes"`
	Skins       List[Skin]                        `json:"skins"`
	Accessors   List[Accessor]                    `json:"accessors"`
	BufferViews List[BufferView]                  `json:"bufferViews"`
	Buffers     List[Buffer]                      `json:"buffers"`
	Materials   List[Material]                    `json:"materials"`
	Textures    List[Texture]                     `json:"textures"`
	Images      List[Image]                       `json:"images"`
	Samplers    List[Sampler]                     `json:"samplers"`
	Animations  Lenient[List[Lenient[Animation]]] `json:"animations"`
	Cameras     Lenient[List[Lenient[Camera]]]    `json:"cameras"`
}

// An Asset identifies the version of the specification.
type Asset struct {
	Version    string `json:"version"`
	MinVersion string `json:"minVersion"`
}

// DocumentExtensions are the lists that extensions add to a Document.
type DocumentExtensions = Lenient[struct {
	Lights   Lenient[LightList]   `json:"KHR_lights_punctual"`
	Variants Lenient[VariantList] `json:"KHR_materials_variants"`
}]

// A Scene is the root nodes that are drawn together.
type Scene struct {
	Nodes List[Index] `json:"nodes"`
}

// A Node transforms a mesh, a camera, a light and other nodes.
type Node struct {
	Name        Name                     `json:"name"`
	Children    List[Index]              `json:"children"`
	Mesh        Index                    `json:"mesh"`
	Skin        Index                    `json:"skin"`
	Camera      Lenient[Index]           `json:"camera"`
	Weights     List[float32]            `json:"weights"`
	Matrix      Optional[[16]float64]    `json:"matrix"`
	Translation Optional[[3]float64]     `json:"translation"`
	Rotation    Optional[[4]float64]     `json:"rotation"`
	Scale       Optional[[3]float64]     `json:"scale"`
	Extensions  Optional[NodeExtensions] `json:"extensions"`
}

// NodeExtensions are the extensions of a Node.
type NodeExtensions struct {
	Instancing struct {
		Attributes Attributes `json:"attributes"`
	} `json:"EXT_mesh_gpu_instancing"`
	Visibility Lenient[struct {
		Visible *bool `json:"visible"`
	}] `json:"KHR_node_visibility"`
	Light Lenient[struct {
		Light Index `json:"light"`
	}] `json:"KHR_lights_punctual"`
}

// A Mesh is a list of primitives, and the default weights of their morph targets.
type Mesh struct {
	Name       Name            `json:"name"`
	Primitives List[Primitive] `json:"primitives"`
	Weights    List[float32]   `json:"weights"`
}

// A Primitive is triangles, lines or points that have one material.
type Primitive struct {
	Attributes Attributes                             `json:"attributes"`
	Indices    Index                                  `json:"indices"`
	Material   Index                                  `json:"material"`
	Mode       *Int                                   `json:"mode"`
	Targets    List[Attributes]                       `json:"targets"`
	Extensions Optional[Lenient[PrimitiveExtensions]] `json:"extensions"`
}

// PrimitiveExtensions are the extensions of a Primitive.
type PrimitiveExtensions struct {
	Draco    Optional[DracoCompression] `json:"KHR_draco_mesh_compression"`
	Variants struct {
		Mappings List[VariantMapping] `json:"mappings"`
	} `json:"KHR_materials_variants"`
}

// A DracoCompression is the compressed data of a Primitive.
type DracoCompression struct {
	BufferView Index `json:"bufferView"`
	// Attributes maps names to the unique IDs of Draco attributes.
	Attributes Attributes `json:"attributes"`
}

// The values of Primitive.Mode.
const (
	Points Int = iota
	Lines
	LineLoop
	LineStrip
	Triangles
	TriangleStrip
	TriangleFan
)

// A Skin is the joints that deform a mesh.
type Skin struct {
	Joints              List[Index] `json:"joints"`
	InverseBindMatrices Index       `json:"inverseBindMatrices"`
}

// An Accessor is an array of scalars, vectors or matrices in a buffer view.
type Accessor struct {
	BufferView    Index            `json:"bufferView"`
	ByteOffset    Int              `json:"byteOffset"`
	Count         Int              `json:"count"`
	ComponentType Int              `json:"componentType"`
	Normalized    bool             `json:"normalized"`
	Type          Enum             `json:"type"`
	Sparse        Optional[Sparse] `json:"sparse"`
}

// A Sparse replaces some elements of an Accessor.
type Sparse struct {
	Count   Int         `json:"count"`
	Indices SparseArray `json:"indices"`
	Values  SparseArray `json:"values"`
}

// A SparseArray is the location of the indices or the values of a Sparse.
type SparseArray struct {
	BufferView    Index `json:"bufferView"`
	ByteOffset    Int   `json:"byteOffset"`
	ComponentType Int   `json:"componentType"` // of indices only
}

// A BufferView is a byte range of a Buffer.
type BufferView struct {
	Buffer     Index                                   `json:"buffer"`
	ByteOffset Int                                     `json:"byteOffset"`
	ByteLength Int                                     `json:"byteLength"`
	ByteStride Int                                     `json:"byteStride"`
	Extensions Optional[Lenient[BufferViewExtensions]] `json:"extensions"`
}

// BufferViewExtensions are the extensions of a BufferView.
type BufferViewExtensions struct {
	EXTMeshopt Optional[MeshoptCompression] `json:"EXT_meshopt_compression"`
	KHRMeshopt Optional[MeshoptCompression] `json:"KHR_meshopt_compression"`
}

// A MeshoptCompression is the compressed data of a BufferView.
type MeshoptCompression struct {
	Buffer     Index `json:"buffer"`
	ByteOffset Int   `json:"byteOffset"`
	ByteLength Int   `json:"byteLength"`
	ByteStride Int   `json:"byteStride"`
	Count      Int   `json:"count"`
	Mode       Enum  `json:"mode"`
	Filter     Enum  `json:"filter"`
}

// A Buffer is binary data. Without a URI, it is the binary chunk of a GLB file.
type Buffer struct {
	URI URI `json:"uri"`
}

// An Image is an encoded image, at a URI or in a buffer view.
type Image struct {
	URI        URI   `json:"uri"`
	BufferView Index `json:"bufferView"`
}

// A Texture is an image and a sampler.
type Texture struct {
	Source     Index `json:"source"`
	Sampler    Index `json:"sampler"`
	Extensions struct {
		WebP TextureSource `json:"EXT_texture_webp"`
		KTX2 TextureSource `json:"KHR_texture_basisu"`
	} `json:"extensions"`
}

// A TextureSource is an alternative image of a Texture, in a format that an extension adds.
type TextureSource struct {
	Source Index `json:"source"`
}

// A Sampler is the filters and the wrap modes of a Texture.
type Sampler struct {
	MagFilter Int          `json:"magFilter"`
	MinFilter Lenient[Int] `json:"minFilter"`
	WrapS     Int          `json:"wrapS"`
	WrapT     Int          `json:"wrapT"`
}

// The values in a Sampler.
const (
	Nearest              Int = 9728
	Linear               Int = 9729
	NearestMipmapNearest Int = 9984
	LinearMipmapNearest  Int = 9985
	NearestMipmapLinear  Int = 9986
	LinearMipmapLinear   Int = 9987
	Repeat               Int = 10497
	ClampToEdge          Int = 33071
	MirroredRepeat       Int = 33648
)

// An Animation is a clip.
type Animation struct {
	Name     Name                   `json:"name"`
	Channels List[Channel]          `json:"channels"`
	Samplers List[AnimationSampler] `json:"samplers"`
}

// A Channel connects an AnimationSampler to the property that it animates.
type Channel struct {
	Sampler Index         `json:"sampler"`
	Target  ChannelTarget `json:"target"`
}

// A ChannelTarget is a property of a node or, if Path is "pointer", any property.
type ChannelTarget struct {
	Node       Index `json:"node"`
	Path       Enum  `json:"path"`
	Extensions struct {
		AnimationPointer struct {
			Pointer string `json:"pointer"`
		} `json:"KHR_animation_pointer"`
	} `json:"extensions"`
}

// An AnimationSampler is the times and the values of keyframes.
type AnimationSampler struct {
	Input         Index `json:"input"`
	Output        Index `json:"output"`
	Interpolation Enum  `json:"interpolation"`
}

// A Camera is a projection.
type Camera struct {
	Name         Name       `json:"name"`
	Type         Enum       `json:"type"`
	Perspective  Projection `json:"perspective"`
	Orthographic Projection `json:"orthographic"`
}

// A Projection is the parameters of either type of Camera.
type Projection struct {
	YFov        float64 `json:"yfov"`
	AspectRatio float64 `json:"aspectRatio"`
	XMag        float64 `json:"xmag"`
	YMag        float64 `json:"ymag"`
	ZNear       float64 `json:"znear"`
	ZFar        float64 `json:"zfar"`
}

// A LightList is the document's member of KHR_lights_punctual.
type LightList struct {
	Lights List[Lenient[Light]] `json:"lights"`
}

// A Light is a directional, point or spot light.
type Light struct {
	Name      Name        `json:"name"`
	Type      Enum        `json:"type"`
	Color     *[3]float32 `json:"color"`
	Intensity *float32    `json:"intensity"`
	Range     float32     `json:"range"`
	Spot      struct {
		InnerConeAngle float32  `json:"innerConeAngle"`
		OuterConeAngle *float32 `json:"outerConeAngle"`
	} `json:"spot"`
}

// A VariantList is the document's member of KHR_materials_variants.
type VariantList struct {
	Variants List[Variant] `json:"variants"`
}

// A Variant is a named set of materials.
type Variant struct {
	Name Name `json:"name"`
}

// A VariantMapping is the material of a Primitive in some variants.
type VariantMapping struct {
	Material Index       `json:"material"`
	Variants List[Index] `json:"variants"`
}
