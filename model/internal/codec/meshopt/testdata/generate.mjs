// Encodes seeded random shapes with meshoptimizer 1.3.0, and prints the streams as JSON,
// with the SHA-256 digest of what meshoptimizer's decoder returns for each.
//
// Run it with Node.js 26, in a temporary directory, with PACKAGE set to the Go package's directory:
//
//	npm install meshoptimizer@1.3.0
//	node $PACKAGE/testdata/generate.mjs small > $PACKAGE/testdata/streams.json
//	node $PACKAGE/testdata/generate.mjs large > large.json
//	go test -C $PACKAGE -run Reference -streams $PWD/large.json
import { hash } from 'node:crypto';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';

const presets = { small: { streamCount: 72, maxVertexCount: 130 }, large: { streamCount: 1200, maxVertexCount: 8000 } };
const preset = presets[process.argv[2]];
if (!preset) throw new Error(`invalid preset ${process.argv[2]}: must be small or large`);

const { MeshoptEncoder: encoder, MeshoptDecoder: decoder } = createRequire(resolve('index.js'))('meshoptimizer');
await Promise.all([encoder.ready, decoder.ready]);

let rngState = 1;
const randomFloat = () => (rngState = (Math.imul(rngState, 1664525) + 1013904223) >>> 0) / 2 ** 32;
const randomInt = (min, max) => min + Math.floor(randomFloat() * (max - min + 1));
const randomChoice = (values) => values[randomInt(0, values.length - 1)];
const toBytes = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

function normalizeVector(vector) {
	const length = Math.hypot(...vector);
	return vector.map((component) => component / length);
}

// Returns a torus with randomly displaced vertices. minVertexCount overrides maxVertexCount.
function createTorus(maxVertexCount, minVertexCount = 0) {
	const columnCount = randomInt(3, Math.floor(Math.sqrt(maxVertexCount)));
	const rowCount = Math.max(randomInt(3, Math.floor(maxVertexCount / columnCount)), Math.ceil(minVertexCount / columnCount));
	const noiseAmplitude = randomChoice([0, 0.001, 0.05, 1]);
	const addNoise = (value) => value + (randomFloat() - 0.5) * noiseAmplitude;
	const getIndex = (row, column) => (row % rowCount) * columnCount + (column % columnCount);
	const vertices = [];
	const triangles = [];
	for (let row = 0; row < rowCount; row++) {
		for (let column = 0; column < columnCount; column++) {
			const u = (2 * Math.PI * row) / rowCount;
			const v = (2 * Math.PI * column) / columnCount;
			const normal = normalizeVector([Math.cos(u) * Math.cos(v), Math.sin(u) * Math.cos(v), Math.sin(v)].map(addNoise));
			const position = [3 * Math.cos(u) + normal[0], 3 * Math.sin(u) + normal[1], normal[2]];
			vertices.push({ position, normal, uv: [row / rowCount, column / columnCount] });
			const [a, b, c, d] = [getIndex(row, column), getIndex(row + 1, column), getIndex(row + 1, column + 1), getIndex(row, column + 1)];
			triangles.push([a, b, c], [a, c, d]);
		}
	}
	return { vertices, triangles };
}

// Each function returns one 32-bit channel of a vertex. Together they exercise every
// channel mode and control mode.
const channelGenerators = [
	(vertex) => Float32Array.of(vertex.position[0]),
	(vertex) => Float32Array.of(100 + vertex.position[2]),
	(vertex) => Int16Array.of(vertex.position[0] * 2000, vertex.position[1] * 2000),
	(vertex) => Uint16Array.from(vertex.uv, (value) => value * 4095),
	(vertex) => Int8Array.of(...vertex.normal.map((value) => value * 127), 0),
	(vertex) => Uint8Array.of(vertex.uv[0] * 9, vertex.uv[1] * 9, 0, 255),
	() => Uint32Array.of(0x12345678),
	() => Uint32Array.of(randomInt(0, 255) << 13),
	() => Uint32Array.of(randomInt(0, 2 ** 32 - 1)),
];

function createInterleavedAttributes(maxVertexCount) {
	const channelCount = randomChoice([1, 2, 3, 4, 5, 9, randomInt(10, 63), 64]);
	const generators = Array.from({ length: channelCount }, () => randomChoice(channelGenerators));
	// Streams with few channels always exceed one block of 256 elements.
	const { vertices } = createTorus(Math.max(48, Math.floor((4 * maxVertexCount) / channelCount)), channelCount <= 5 ? 257 : 0);
	const bytes = Buffer.concat(vertices.flatMap((vertex) => generators.map((generate) => toBytes(generate(vertex)))));
	return { mode: 'ATTRIBUTES', filter: 'NONE', byteStride: 4 * channelCount, bytes };
}

function createFilteredAttributes(maxVertexCount, filter, byteStride) {
	const { vertices } = createTorus(maxVertexCount);
	const encodeVertices = (method, getValues, bitCount, ...options) =>
		encoder[method](Float32Array.from(vertices.flatMap(getValues)), vertices.length, byteStride, bitCount, ...options);
	const filterEncoders = {
		OCTAHEDRAL: () => encodeVertices('encodeFilterOct', (vertex) => [...vertex.normal, randomChoice([-1, 1])], randomInt(2, 2 * byteStride)),
		QUATERNION: () => encodeVertices('encodeFilterQuat', (vertex) => normalizeVector([...vertex.normal, 2 * vertex.uv[0] - 1]), randomInt(4, 16)),
		COLOR: () => encodeVertices('encodeFilterColor', (vertex) => [...vertex.normal.map(Math.abs), vertex.uv[1]], randomInt(2, 2 * byteStride)),
		EXPONENTIAL() {
			const scale = 2 ** randomInt(-60, 60);
			const getValues = (vertex) => vertex.position.slice(0, byteStride / 4).map((value) => value * scale);
			return encodeVertices('encodeFilterExp', getValues, randomInt(1, 24), randomChoice(['Separate', 'SharedVector', 'SharedComponent', 'Clamped']));
		},
	};
	return { mode: 'ATTRIBUTES', filter, byteStride, bytes: filterEncoders[filter]() };
}

function createIndices(maxVertexCount, mode, byteStride, repetition) {
	let { triangles } = createTorus(maxVertexCount);
	const order = ['optimized', 'shuffled', 'concatenated', 'sparse', 'grid', 'strip'][repetition % 6];
	if (order === 'shuffled' || order === 'optimized') {
		// Removing triangles makes the connectivity irregular.
		const sortedEntries = triangles.map((triangle) => [randomFloat(), triangle]).sort((a, b) => a[0] - b[0]);
		triangles = sortedEntries.filter(([key]) => key < 0.8).map(([, triangle]) => triangle);
	}
	let indices = Uint32Array.from(triangles.flat());
	if (['optimized', 'concatenated', 'strip'].includes(order)) encoder.reorderMesh(indices, true, order === 'strip');
	if (order === 'concatenated') indices = Uint32Array.from([...indices, ...indices]);
	if (order === 'sparse') indices = indices.map((index) => Math.imul(index, 0x9e3779b1) >>> 2);
	return { mode, filter: 'NONE', byteStride, bytes: toBytes(byteStride === 2 ? Uint16Array.from(indices) : indices) };
}

const { streamCount, maxVertexCount } = preset;
const inputGenerators = [
	() => createInterleavedAttributes(maxVertexCount),
	() => createInterleavedAttributes(maxVertexCount),
	() => createFilteredAttributes(maxVertexCount, 'OCTAHEDRAL', 4),
	() => createFilteredAttributes(maxVertexCount, 'OCTAHEDRAL', 8),
	() => createFilteredAttributes(maxVertexCount, 'QUATERNION', 8),
	() => createFilteredAttributes(maxVertexCount, 'EXPONENTIAL', randomChoice([4, 8, 12])),
	() => createFilteredAttributes(maxVertexCount, 'COLOR', 4),
	() => createFilteredAttributes(maxVertexCount, 'COLOR', 8),
	(repetition) => createIndices(maxVertexCount, 'TRIANGLES', 2, repetition),
	(repetition) => createIndices(maxVertexCount, 'TRIANGLES', 4, repetition),
	(repetition) => createIndices(maxVertexCount, 'INDICES', 2, repetition),
	(repetition) => createIndices(maxVertexCount, 'INDICES', 4, repetition),
];
const versionsAndLevels = [[1, 3], [0, 2], [1, 2], [1, 1], [1, 0], [1, 3], [0, 0], [0, 1], [0, 3]];

const lines = Array.from({ length: streamCount }, (_, streamIndex) => {
	const repetition = Math.floor(streamIndex / inputGenerators.length);
	const { mode, filter, byteStride, bytes } = inputGenerators[streamIndex % inputGenerators.length](repetition);
	const count = bytes.length / byteStride;
	const [version, level] = versionsAndLevels[repetition % versionsAndLevels.length];
	const data =
		mode === 'ATTRIBUTES' ? encoder.encodeVertexBufferLevel(bytes, count, byteStride, level, version) : encoder.encodeGltfBuffer(bytes, count, byteStride, mode);
	const decoded = new Uint8Array(bytes.length);
	decoder.decodeGltfBuffer(decoded, count, byteStride, data, mode, filter);
	return JSON.stringify({ Mode: mode, Filter: filter, Count: count, ByteStride: byteStride, SHA256: hash('sha256', decoded), Data: data.toBase64() });
});
console.log(`[\n${lines.join(',\n')}\n]`);
