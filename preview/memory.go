package preview

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"
	"unsafe"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/normals"
	"github.com/raster/raster/internal/pipeline"
	"github.com/raster/raster/internal/posebound"
	"github.com/raster/raster/internal/sealed"
	"github.com/raster/raster/internal/shadercost"
	"github.com/raster/raster/model"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview/internal/depthpass"
	"github.com/raster/raster/preview/internal/pointcloud"
	"github.com/raster/raster/preview/internal/shadow"
	"github.com/raster/raster/preview/internal/ssao"
)

// Upper bounds of the memory that this package allocates, in bytes.
const (
	// fixedBytes covers the lights' programs, the PBR tables, the shadow and the probes of package framing.
	fixedBytes = 2<<20 + (maxFusedPrograms+maxSolidPrograms)*shadercost.ProgramBytes
	// objectBytes covers ten copies of an Object: three in a preparedModel, two for the depth
	// passes, four for a Stage and one for probes. The remainder is for its measurements.
	objectBytes = 10*int64(unsafe.Sizeof(raster.Object{})) + 128
	// meshBytes and materialBytes cover the map entries and small structs for each of those.
	meshBytes, materialBytes = 1024, 1024
	// lightBytes covers the steps of one light in a PBR program.
	lightBytes  = shadercost.ProgramBytes
	vertexBytes = int64(unsafe.Sizeof(raster.Vertex{}))
)

// maxInspectedMaterials limits the PBR programs that Bytes compiles to test their opacity.
const maxInspectedMaterials = 64

// Bytes returns an upper bound of the memory that Image holds at any time for m, for
// [model.Share.Take]. It excludes the model itself, and any shader in it that is neither Phong
// nor PBR. The bound grows with GOMAXPROCS, and assumes the worst overlap of translucent
// triangles. A nil m gives the part that does not depend on the model.
//
// With Animation it covers every pose, in [Animate] and [Stage.SetTime]. It excludes the frames
// of a GIF, which take one byte a pixel each.
func (o Options) Bytes(m *model.Model) int64 {
	m = cmp.Or(m, &model.Model{})
	o = o.withDefaults(m)
	size := o.clampSize()
	e := memoryEstimate{
		options: &o, resolver: newMaterialResolver(&o), bytes: fixedBytes + 4*int64(size.X)*int64(size.Y),
		meshes: map[*raster.Mesh]bool{}, isTranslucent: map[raster.Shader]bool{}, copies: vertexCopies{},
	}
	// An excluded object or an outlier may cross the near or far plane.
	e.draw = pipeline.Workload{TargetSize: size, SampleCount: min(o.Samples, 16), ClipsTranslucent: true}
	objects, lightCount, imageBytes := m.Objects, len(m.Lights), e.bytes
	bound, hasBound := o.computePoseBound(m)
	if hasBound {
		objects, lightCount, e.bytes = bound.Objects, bound.LightCount, e.bytes+bound.Bytes
	}
	if o.hasFileLights() {
		e.lightCount = int64(min(lightCount, MaxLights))
	}
	e.animatesMaterials = bound.AnimatesMaterials
	for _, object := range objects {
		if object.Mesh = depthpass.FindMesh(&object); object.Mesh != nil {
			e.addObject(&object)
		}
	}
	if o.Animation != nil {
		e.bytes += e.bytes - imageBytes // A Stage holds its pose until the next is complete.
		if o.Variant != "" {
			e.bytes += bound.Bytes
		}
	}
	// The draws run one after another, and reuse the same memory, except for the two of
	// Stage.runDepthPasses.
	drawBytes := e.draw.MaxBytes()
	if o.Mode == Lit {
		depthPass := e.draw
		depthPass.TargetSize, depthPass.TranslucentCount = image.Pt(shadow.MaxTextureSize, shadow.MaxTextureSize), 0
		shadowPass := depthPass
		drawBytes = max(drawBytes, shadowPass.MaxBytes())
		if e.hasRefraction {
			e.bytes += estimateTransmissionBytes(size, e.draw.ObjectCount)
		}
		if !o.NoOcclusion {
			depthPass.TargetSize = ssao.ComputePassSize(size)
			occlusionPass := depthPass
			shadowPass.WorkerLimit, occlusionPass.WorkerLimit = splitWorkers()
			drawBytes = max(drawBytes, depthPass.MaxBytes(), shadowPass.MaxBytes()+occlusionPass.MaxBytes())
			e.bytes += ssao.EstimateBytes(size)
		}
		if !o.NoOcclusion && e.hasCloud {
			depthPass.TargetSize = pointcloud.ComputePassSize(size)
			drawBytes = max(drawBytes, depthPass.MaxBytes())
			e.bytes += pointcloud.EstimateBytes(size)
		}
	}
	return e.bytes + drawBytes
}

// computePoseBound returns the bound of the poses that o selects of m, and false if it selects
// only m itself.
func (o *Options) computePoseBound(m *model.Model) (posebound.Bound, bool) {
	selection := *sealed.ValueOf(m)
	if selection.Source == nil || o.Animation == nil && o.Variant == "" {
		return posebound.Bound{}, false
	}
	if o.Variant != "" {
		selection.Variant = slices.Index(m.Variants, o.Variant)
	}
	return selection.Source.ComputeBound(selection.Variant), true
}

// A memoryEstimate accumulates the result of Options.Bytes.
type memoryEstimate struct {
	options *Options
	bytes   int64             // outside of draws
	draw    pipeline.Workload // of the color image

	meshes        map[*raster.Mesh]bool
	copies        vertexCopies
	resolver      *materialResolver
	isTranslucent map[raster.Shader]bool // for each PBR shader so far
	shaderCosts   shadercost.Counter
	hasRefraction bool
	hasCloud      bool
	// lightCount is the number of the model's lights that the PBR programs include.
	lightCount int64
	// animatesMaterials says that any factor of a PBR material may change.
	animatesMaterials bool
}

func (e *memoryEstimate) addObject(object *raster.Object) {
	mesh, mode := object.Mesh, e.options.Mode
	if !e.meshes[mesh] {
		e.meshes[mesh] = true
		e.addMesh(mesh)
	}
	isTranslucent := mode.readsAlpha() && e.addMaterial(object)
	count, passCount := int64(mesh.Len()), int64(1)
	physical, isPBR := pbr.MaterialOf(object.Shader)
	hasRefraction := isPBR && e.mayRefract(&physical)
	if hasRefraction { // A backdrop blends it twice, even if it has a Cutout.
		e.hasRefraction, passCount = true, 2
	}
	e.bytes += objectBytes
	e.draw.ObjectCount += passCount
	e.draw.PrimitiveCount += passCount * count
	if object.Prepared != nil {
		e.draw.PreparedCount += passCount * count
	}
	if mesh.Primitive != raster.Triangles || object.Wireframe {
		e.draw.StrokeCount += passCount * count
	}
	if mode == Wireframe && mesh.Primitive == raster.Triangles {
		e.bytes += objectBytes
		e.draw.ObjectCount++
		e.draw.PrimitiveCount, e.draw.StrokeCount = e.draw.PrimitiveCount+count, e.draw.StrokeCount+count
	}
	if pointcloud.IsCloud(mesh) {
		e.bytes, e.hasCloud = e.bytes+objectBytes, true
	}
	if e.options.hasEdges() && mesh.Primitive == raster.Triangles {
		_, instanceBytes := estimateEdgeBytes(mesh)
		e.bytes += instanceBytes
		e.draw.ObjectCount += 2
		e.draw.PrimitiveCount, e.draw.StrokeCount = e.draw.PrimitiveCount+3*count, e.draw.StrokeCount+3*count
	}
	hasTranslucentSurface := mode == LineDrawing && !raster.IsOpaque(raster.Solid(e.options.Background))
	if isTranslucent && object.Cutout == 0 || hasTranslucentSurface || hasRefraction || object.Blend >= raster.BlendAdd {
		e.draw.TranslucentCount += passCount * count
	}
}

// mayRefract reports whether m reads the backdrop in some pose.
func (e *memoryEstimate) mayRefract(m *pbr.Material) bool {
	return e.options.Mode == Lit && (e.animatesMaterials || isRefractive(m))
}

// addMaterial adds the copies of the object's shader, and reports whether that may be translucent.
func (e *memoryEstimate) addMaterial(object *raster.Object) (isTranslucent bool) {
	physical, isPBR := pbr.MaterialOf(object.Shader)
	if !isPBR {
		count := len(e.resolver.materials)
		m := e.resolver.resolve(context.Background(), object)
		e.bytes += materialBytes * int64(len(e.resolver.materials)-count)
		return m.alphaShader != depthpass.Opaque
	}
	if isTranslucent, ok := e.isTranslucent[object.Shader]; ok {
		return isTranslucent
	}
	// The copies are the alpha shader, the relit shader, and one with the default color.
	shaderBytes := e.shaderCosts.Add(object.Shader)
	e.bytes += materialBytes + 2*shaderBytes
	if e.mayRefract(&physical) { // The backdrop has another, for the transmittance.
		e.bytes += shaderBytes
	}
	if shaderBytes >= shadercost.ProgramBytes { // It has a new program.
		e.bytes += e.lightCount * lightBytes
	}
	if needsDefaultColor(&physical) {
		e.bytes += 3 * e.shaderCosts.Add(e.resolver.applyDefaultColor(&physical))
	}
	isTranslucent = physical.Alpha != pbr.AlphaOpaque && physical.Alpha != pbr.AlphaMask || physical.Transmits()
	if e.animatesMaterials {
		isTranslucent = true
	} else if len(e.isTranslucent) < maxInspectedMaterials {
		m := e.resolver.resolve(context.Background(), object)
		isTranslucent = m.alphaShader != depthpass.Opaque && !m.isMasked
	}
	e.isTranslucent[object.Shader] = isTranslucent
	return isTranslucent
}

// addMesh adds the bounding boxes of mesh, and its copy with new normals.
func (e *memoryEstimate) addMesh(mesh *raster.Mesh) {
	// Package framing takes a flag for each vertex of a dense mesh, and less for each corner.
	e.bytes += meshBytes + int64(cmp.Or(len(mesh.Indices), len(mesh.Vertices)))/4
	if !isSparse(mesh) {
		e.bytes += int64(min(len(mesh.Vertices), len(mesh.Indices)))
	}
	if pointcloud.IsCloud(mesh) {
		e.bytes += meshBytes // for its Density
	}
	if e.options.hasEdges() && mesh.Primitive == raster.Triangles {
		extractionBytes, _ := estimateEdgeBytes(mesh)
		e.bytes += extractionBytes
	}
	if e.options.Normals != FileNormals && hasTriangles(mesh) {
		e.bytes += vertexBytes*int64(e.copies.reserve(mesh.Vertices)) + estimateSmoothingBytes(mesh)
	}
}

// estimateSmoothingBytes returns an upper bound of what smoothMesh allocates.
func estimateSmoothingBytes(mesh *raster.Mesh) int64 {
	vertexCount, cornerCount := int64(len(mesh.Vertices)), int64(3*mesh.Len())
	bytes := meshBytes - normals.EstimateBytes(0, 0, 0) // fixedBytes covers that once, for all meshes.
	if isSparse(mesh) {                                 // The input is gathered first.
		vertexCount, bytes = cornerCount, bytes+vertexBytes*cornerCount
	}
	return bytes + normals.EstimateBytes(vertexCount, cornerCount, countHighValenceCorners(mesh))
}

// countHighValenceCorners returns an upper bound of the number of corners of mesh at positions
// that very many corners share.
func countHighValenceCorners(mesh *raster.Mesh) (total int64) {
	const bucketCount = 1024
	cornerCount := int64(3 * mesh.Len())
	if cornerCount < bucketCount {
		return cornerCount
	}
	// A position that very many corners have makes its bucket much larger than the mean.
	var buckets [bucketCount]int64
	for i := range int(cornerCount) {
		index := uint(i)
		if mesh.Indices != nil {
			index = uint(mesh.Indices[i])
		}
		if index < uint(len(mesh.Vertices)) {
			var hash uint32
			for _, coordinate := range mesh.Vertices[index].Position {
				hash = (hash ^ hash>>15 ^ math.Float32bits(coordinate+0)) * 0x9e3779b1 // Adding 0 converts -0 to 0.
			}
			buckets[hash>>16%bucketCount]++
		}
	}
	for _, count := range buckets {
		if count > 2*cornerCount/bucketCount {
			total += count
		}
	}
	return total
}
