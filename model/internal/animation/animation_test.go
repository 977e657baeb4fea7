package animation

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
)

func newAllocator(t testing.TB) *budget.Allocator {
	return budget.New(t.Context(), 0, nil).NewAllocator()
}

func assertNear(t *testing.T, label string, actual, expected []float64, tolerance float64) {
	t.Helper()
	if !slices.EqualFunc(actual, expected, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		t.Fatalf("%s: actual %v, expected %v", label, actual, expected)
	}
}

// newRandomVector returns multiples of 1/1024 from -1 to 1, which are equal on every architecture.
func newRandomVector(rng *rand.Rand) (v mgl32.Vec3) {
	for i := range v {
		v[i] = float32(rng.IntN(2049)-1024) / 1024
	}
	return v
}

// newRandomSkin returns a skinned submesh with setCount sets of influences, and its joint matrices.
func newRandomSkin(rng *rand.Rand, vertexCount, setCount int) (*asset.Submesh, []mgl64.Mat4) {
	joints := make([]mgl64.Mat4, 20)
	for i := range joints {
		trs := asset.TRS{
			Translation: exact.WidenVec(newRandomVector(rng)), Rotation: exact.WidenVec(newRandomVector(rng)).Vec4(2),
			Scale: exact.WidenVec(newRandomVector(rng)).Add(mgl64.Vec3{2, 2, 2}),
		}
		if i%5 == 0 {
			trs.Scale[0] = -trs.Scale[0]
		}
		joints[i] = trs.Matrix()
	}
	s := &asset.Submesh{Mesh: &raster.Mesh{}, Attributes: asset.HasNormal, Deformation: &asset.Deformation{InfluenceSets: make([][]asset.Influences, setCount)}}
	for range vertexCount {
		s.Mesh.Vertices = append(s.Mesh.Vertices, raster.Vertex{Position: newRandomVector(rng), Normal: newRandomVector(rng)})
		s.Tangents = append(s.Tangents, newRandomVector(rng).Vec4(1))
		for set := range setCount {
			var influences asset.Influences
			for k := range 1 + rng.IntN(4) {
				influences.Joints[k], influences.Weights[k] = uint16(rng.IntN(len(joints))), float32(1+rng.IntN(100))/64
			}
			s.Deformation.InfluenceSets[set] = append(s.Deformation.InfluenceSets[set], influences)
		}
	}
	return s, joints
}

func TestSkinningMatchesOracle(t *testing.T) {
	for setCount := 1; setCount <= 2; setCount++ {
		s, joints := newRandomSkin(rand.New(rand.NewPCG(1, 2)), 600, setCount)
		original := fmt.Sprint(s.Mesh, s.Tangents)
		deformed := Deform(newAllocator(t), s, nil, joints)
		for i, vertex := range s.Mesh.Vertices {
			var sum mgl64.Mat4
			for _, set := range s.Deformation.InfluenceSets {
				for k, weight := range set[i].Weights {
					sum = sum.Add(joints[set[i].Joints[k]].Mul(float64(weight)))
				}
			}
			matrix := sum.Mul(1 / sum[15])
			for attribute, expected := range map[asset.VertexAttribute]mgl64.Vec3{
				asset.Position: mgl64.TransformCoordinate(exact.WidenVec(vertex.Position), matrix),
				asset.Normal:   matrix.Mat3().Inv().Transpose().Mul3x1(exact.WidenVec(vertex.Normal)).Normalize(),
				asset.Tangent:  matrix.Mat3().Mul3x1(exact.WidenVec(s.Tangents[i].Vec3())).Normalize(),
			} {
				actual := exact.WidenVec(mgl32.Vec3(deformed.AttributeAt(attribute, i)))
				assertNear(t, fmt.Sprintf("vertex %d, attribute %d", i, attribute), actual[:], expected[:], 1e-6)
			}
			assertNear(t, "handedness", []float64{float64(deformed.Tangents[i][3])}, []float64{math.Copysign(1, matrix.Det())}, 0)
		}
		if deformed.Extent.Bounds != deformed.Mesh.Bounds() {
			t.Errorf("actual bounds %v, expected %v", deformed.Extent.Bounds, deformed.Mesh.Bounds())
		}
		if fmt.Sprint(s.Mesh, s.Tangents) != original {
			t.Errorf("after Deform, its argument is %v, expected %v", fmt.Sprint(s.Mesh, s.Tangents), original)
		}
	}
}

func TestSkinReversesMirroredAndExcludesCollapsedTriangles(t *testing.T) {
	s := &asset.Submesh{Mesh: &raster.Mesh{}, Deformation: &asset.Deformation{InfluenceSets: make([][]asset.Influences, 1)}}
	for i := range 9 {
		s.Mesh.Vertices = append(s.Mesh.Vertices, raster.Vertex{Position: [3]mgl32.Vec3{{}, {1, 0, 0}, {0, 1, 0}}[i%3]})
		s.Deformation.InfluenceSets[0] = append(s.Deformation.InfluenceSets[0], asset.Influences{Joints: [4]uint16{uint16(i / 3)}, Weights: [4]float32{1}})
	}
	deformed := Deform(newAllocator(t), s, nil, []mgl64.Mat4{mgl64.Ident4(), mgl64.Scale3D(-1, 1, 1), {12: 99, 15: 1}})
	if actual, expected := fmt.Sprint(deformed.Mesh.Indices, deformed.Extent.Bounds), "[0 1 2 3 5 4 6 7 8] {[-1 0 0] [1 1 0]}"; actual != expected {
		t.Errorf("indices and bounds: actual %s, expected %s", actual, expected)
	}
	if Deform(newAllocator(t), s, []float32{1}, nil) != s {
		t.Error("the result is a copy, expected the same submesh without joint matrices or morph targets")
	}
}

func TestMorphedColorsAreClamped(t *testing.T) {
	s := &asset.Submesh{Mesh: &raster.Mesh{Primitive: raster.Points, Vertices: make([]raster.Vertex, 1)}, LinearColors: []mgl32.Vec4{{0.5, 0.5, 0.5, 1}}}
	s.Deformation = &asset.Deformation{SourceIndices: []uint32{0}, Displacements: []asset.Displacement{
		{Target: 1, Attribute: asset.LinearColor, Offsets: []float32{2, 0.5, -2}, ComponentCount: 3},
	}}
	if Deform(newAllocator(t), s, []float32{1}, nil) != s {
		t.Error("the result is a copy, expected the same submesh for a target without a weight")
	}
	deformed := Deform(newAllocator(t), s, []float32{0, 0.5}, nil)
	if actual, expected := fmt.Sprint(s.LinearColors, deformed.LinearColors), "[[0.5 0.5 0.5 1]] [[1 0.75 0 1]]"; actual != expected {
		t.Errorf("original and morphed colors: actual %s, expected %s", actual, expected)
	}
}

func TestInterpolation(t *testing.T) {
	times := []float32{0.1, 1, 1, 3}
	// The spline's last segment is the polynomial time³, with its derivatives as tangents.
	spline := []float32{0, 7, 0, 0, 7, 0, 0, 1, 3, 27, 27, 0}
	for _, c := range []struct {
		interpolation  asset.Interpolation
		time, expected float64
	}{
		{asset.Step, -1, 2}, {asset.Step, 0.99, 2}, {asset.Step, 1, 10}, {asset.Step, 9, 20}, {asset.Step, math.NaN(), 2},
		{asset.Linear, 0.1, 2}, {asset.Linear, 0.55, 3}, {asset.Linear, 1, 10}, {asset.Linear, 2.5, 17.5}, {asset.Linear, math.Inf(1), 20},
		{asset.CubicSpline, 0, 7}, {asset.CubicSpline, 1.5, 3.375}, {asset.CubicSpline, 2.5, 15.625}, {asset.CubicSpline, 4, 27},
	} {
		channel := asset.Channel{Property: asset.NodeMorphWeights, Interpolation: c.interpolation, Times: times, Values: []float32{2, 4, 10, 20}, ComponentCount: 1}
		if c.interpolation == asset.CubicSpline {
			channel.Values = spline
		}
		a := &asset.Asset{Nodes: []asset.Node{{MorphWeights: []float32{0}}}, Clips: []asset.Clip{{Channels: []asset.Channel{channel}}}}
		actual := SamplePose(newAllocator(t), a, 0, c.time).Nodes[0].MorphWeights[0]
		assertNear(t, fmt.Sprintf("%+v", c), []float64{float64(actual)}, []float64{c.expected}, 1e-6)
	}
}

func TestSphericalInterpolationHasConstantSpeed(t *testing.T) {
	newRotation := func(angle float64) mgl64.Vec4 {
		return mgl64.Vec3{0.6, 0, 0.8}.Mul(math.Sin(angle / 2)).Vec4(math.Cos(angle / 2))
	}
	for _, angle := range []float64{0, 1e-7, 1e-3, 1, 3.1} {
		for _, sign := range []float64{1, -1} { // Both signs are the same rotation.
			actual, expected := interpolateSpherically(newRotation(0.5), newRotation(0.5+angle).Mul(sign), 0.3), newRotation(0.5+0.3*angle)
			assertNear(t, fmt.Sprint("angle ", angle, ", sign ", sign), actual[:], expected[:], 1e-13)
		}
	}
}

func TestSamplePoseDoesNotModifyAsset(t *testing.T) {
	changing, constant := &asset.PBRMaterial{}, &asset.PBRMaterial{Metallic: 1}
	newChannel := func(property asset.Property, material *asset.PBRMaterial, values ...float32) asset.Channel {
		return asset.Channel{Property: property, Material: material, Times: []float32{0, 2}, Values: values, ComponentCount: len(values) / 2}
	}
	original := asset.TRS{Scale: mgl64.Vec3{2, 2, 2}}
	a := &asset.Asset{Nodes: []asset.Node{{TRS: new(original), MorphWeights: []float32{0, 7}}, {TRS: new(original)}}, Clips: []asset.Clip{{Channels: []asset.Channel{
		newChannel(asset.NodeTranslation, nil, 0, 0, 0, 2, 4, 6), newChannel(asset.NodeRotation, nil, 0, 0, 0, 1, 0, 0, 1, 0),
		newChannel(asset.NodeMorphWeights, nil, 0, 1), newChannel(asset.NodeVisibility, nil, 0, 1),
		newChannel(asset.MaterialBaseColor, changing, 0, 0, 0, 1, 1, 0, 0, 1), newChannel(asset.MaterialMetallic, constant, 1, 1),
	}}}}
	var poses [4]*Pose
	var group sync.WaitGroup
	for i := range poses {
		group.Go(func() { poses[i] = SamplePose(newAllocator(t), a, 0, 1) })
	}
	group.Wait()
	for _, pose := range poses {
		node := pose.Nodes[0]
		assertNear(t, "transform", node.Transform[:], []float64{0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 1, 2, 3, 1}, 1e-12)
		actual := fmt.Sprint(node.MorphWeights, node.Hidden, len(pose.Materials), pose.Materials[changing].BaseColor, pose.Nodes[1].TRS == a.Nodes[1].TRS)
		if expected := "[0.5 7] true 1 [0.5 0 0 1] true"; actual != expected {
			t.Errorf("weights, Hidden, material count, color and sharing: actual %s, expected %s", actual, expected)
		}
	}
	if node := a.Nodes[0]; *node.TRS != original || node.MorphWeights[0] != 0 || node.Hidden || *changing != (asset.PBRMaterial{}) {
		t.Errorf("after SamplePose, the asset has the node %+v and the material %+v, expected no change", node, changing)
	}
}

// TestResultsAreReproducible fails on an architecture that fuses a product and a sum.
func TestResultsAreReproducible(t *testing.T) {
	rng, digest := rand.New(rand.NewPCG(3, 4)), sha256.New()
	s, joints := newRandomSkin(rng, 300, 1)
	deformed := Deform(newAllocator(t), s, nil, joints)
	_, _ = fmt.Fprint(digest, deformed.Mesh.Vertices, deformed.Tangents)
	channel := asset.Channel{Times: []float32{0, 3}, ComponentCount: 4}
	for i := range 300 {
		channel.Property, channel.Interpolation, channel.Values = asset.Property(i%2), asset.Interpolation(i%3), nil
		for range 8 {
			vector := newRandomVector(rng)
			channel.Values = append(channel.Values, vector[:]...)
		}
		var sample [4]float64
		sampleChannel(sample[:], &channel, float32(i)/128)
		_, _ = fmt.Fprint(digest, sample)
	}
	if actual, expected := fmt.Sprintf("%.8x", digest.Sum(nil)), "85e296cb4dacaf3b"; actual != expected {
		t.Errorf("actual digest %s, expected %s", actual, expected)
	}
}

func BenchmarkDeform(b *testing.B) {
	s, joints := newRandomSkin(rand.New(rand.NewPCG(1, 2)), 6000, 1)
	for b.Loop() {
		Deform(newAllocator(b), s, nil, joints)
	}
}
