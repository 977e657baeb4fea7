// Encodes seeded random shapes with Draco 1.5.9, and prints the streams as JSON, with the
// SHA-256 digest of what Draco's decoder returns for each.
//
// Run it with Node.js 26, in a temporary directory, with PACKAGE set to the Go package's directory:
//
//	npm install draco3dgltf@1.5.9 draco3d@1.5.9
//	node $PACKAGE/testdata/generate.mjs small > $PACKAGE/testdata/streams.json
//	node $PACKAGE/testdata/generate.mjs large > large.json
//	go test -C $PACKAGE -run Reference -streams $PWD/large.json
//
// "extract FILE..." prints the Draco streams of glTF files in the same format. "benchmark" prints
// meshes of several sizes, and "time FILE" measures draco3dgltf on them, for comparison with Go:
//
//	node $PACKAGE/testdata/generate.mjs benchmark > benchmark.json
//	node $PACKAGE/testdata/generate.mjs time benchmark.json
//	go test -C $PACKAGE -run '^$' -bench Decode -cpu 1 -streams $PWD/benchmark.json
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';

const require = createRequire(resolve('index.js'));
const encoderModule = await require('draco3dgltf').createEncoderModule();
const gltfDecoderModule = await require('draco3dgltf').createDecoderModule();
// Only the full build decodes point clouds and the deprecated prediction methods.
const fullDecoderModule = await require('draco3d').createDecoderModule();

let rngState = 1;
const randomFloat = () => (rngState = (Math.imul(rngState, 1664525) + 1013904223) >>> 0) / 2 ** 32;
const randomInt = (min, max) => min + Math.floor(randomFloat() * (max - min + 1));
const randomChoice = (values) => values[randomInt(0, values.length - 1)];
const randomBool = (probability) => randomFloat() < probability;

// Appends a grid that is a sheet, a tube or a torus. Its texture coordinates have seams where it closes.
function appendGrid(shape, { rowCount, columnCount, closedAxisCount, noiseAmplitude, holeProbability, creaseProbability, isRegular }) {
	const offset = shape.vertices.length / 10;
	const addNoise = (value) => value + (randomFloat() - 0.5) * noiseAmplitude;
	const grid = [];
	for (let row = 0; row <= rowCount; row++) {
		grid.push([]);
		for (let column = 0; column <= columnCount; column++) {
			const u = ((closedAxisCount > 1 ? 2 : 1) * Math.PI * row) / rowCount;
			const v = ((closedAxisCount > 0 ? 2 : 1) * Math.PI * column) / columnCount;
			const normal = [Math.cos(u) * Math.cos(v), Math.sin(u) * Math.cos(v), Math.sin(v)].map(addNoise);
			let vertex = { position: [3 * Math.cos(u) + normal[0], 3 * Math.sin(u) + normal[1], normal[2] + offset], normal };
			if (closedAxisCount > 0 && column === columnCount) vertex = shape.vertices[grid[row][0]];
			if (closedAxisCount > 1 && row === rowCount) vertex = shape.vertices[grid[0][column]];
			grid[row].push(shape.vertices.push({ ...vertex, uv: [row / rowCount, column / columnCount] }) - 1);
		}
	}
	for (let row = 0; row < rowCount; row++) {
		for (let column = 0; column < columnCount; column++) {
			const [a, b, c, d] = [grid[row][column], grid[row + 1][column], grid[row + 1][column + 1], grid[row][column + 1]];
			for (let face of isRegular || randomBool(0.5) ? [[a, b, c], [a, c, d]] : [[a, b, d], [b, c, d]]) {
				if (shape.faces.length > 0 && randomBool(holeProbability)) continue;
				if (randomBool(creaseProbability)) {
					const normal = randomChoice([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1], [-1, 1, 0], [-1, 0, -1], [0, 0, 0]]);
					face = face.map((index) => shape.vertices.push({ ...shape.vertices[index], normal }) - 1);
				}
				shape.faces.push(face);
			}
		}
	}
}

function createRandomShape(maxGridSize) {
	const shape = { vertices: [], faces: [] };
	for (let componentCount = randomChoice([1, 1, 2, 3]); componentCount > 0; componentCount--) {
		appendGrid(shape, {
			rowCount: randomInt(3, maxGridSize),
			columnCount: randomInt(3, maxGridSize),
			closedAxisCount: randomInt(0, 2),
			noiseAmplitude: randomChoice([0, 0.01, 0.3, 3]),
			holeProbability: randomChoice([0, 0, 0.03, 0.3]),
			creaseProbability: randomChoice([0, 0, 0.05, 1]),
			isRegular: randomBool(0.5),
		});
	}
	// Add non-manifold edges and vertices, degenerate faces, and back faces.
	for (let defectCount = randomChoice([0, 0, 3, 12]); defectCount > 0; defectCount--) {
		const [a, b, c] = randomChoice(shape.faces);
		const [d, e] = randomChoice(shape.faces);
		shape.faces.push(randomChoice([[a, b, d], [b, a, d], [a, d, e], [a, a, b], [a, a, a], [c, b, a], [a, b, c]]));
	}
	return shape;
}

const integerTypes = { Int8: [-128, 127], UInt8: [0, 255], Int16: [-32768, 32767], UInt16: [0, 65535], Int32: [-1e5, 1e5], UInt32: [0, 3e5] };

// Returns attribute descriptions. A float attribute without a bitCount is not quantized.
function createRandomAttributes() {
	const randomBitCount = (min, max) => (randomBool(0.1) ? 0 : randomInt(min, max));
	const integerType = randomChoice(Object.keys(integerTypes));
	const integerComponentCount = randomInt(1, 5);
	const position = randomBool(0.1)
		? { semantic: 'POSITION', type: 'Int16', getValue: (v) => v.position.map((x) => Math.round(50 * x)) }
		: { semantic: 'POSITION', bitCount: randomBitCount(4, 18), getValue: (v) => v.position };
	const optionalAttributes = [
		[0.7, { semantic: 'NORMAL', bitCount: randomBitCount(2, 14), getValue: (v) => v.normal }],
		[0.7, { semantic: 'TEX_COORD', bitCount: randomBitCount(3, 14), getValue: (v) => v.uv }],
		[0.1, { semantic: 'TEX_COORD', type: 'UInt16', getValue: (v) => v.uv.map((x) => Math.round(4000 * x * x)) }],
		[0.2, { semantic: 'COLOR', type: 'UInt8', getValue: (v) => [...v.normal, 1].map((x) => Math.abs(x * 255) & 255) }],
		[0.1, { semantic: 'COLOR', bitCount: randomBitCount(1, 10), getValue: (v) => v.position.map(Math.abs) }],
		[0.2, { semantic: 'GENERIC', type: 'UInt16', getValue: (v) => [Math.abs(v.position[0]) | 0, 1, 2, 0] }], // joints
		[0.2, { semantic: 'GENERIC', bitCount: randomBitCount(8, 20), getValue: (v) => [v.uv[0], 1 - v.uv[0], 0, 0] }], // weights
		[0.2, { semantic: 'GENERIC', type: integerType, getValue: () => Array.from({ length: integerComponentCount }, () => randomInt(...integerTypes[integerType])) }],
	];
	const attributes = optionalAttributes.filter(([probability]) => randomBool(probability)).map(([, attribute]) => attribute);
	attributes.splice(randomBool(0.3) ? attributes.length : 0, 0, position);
	return attributes;
}

// Returns the stream, or null if the encoder rejects the shape.
function encodeShape(shape, attributes, { speed, method, hasMetadata, isDeduplicated }) {
	const m = encoderModule;
	const isPointCloud = method === 'points';
	const [builder, geometry] = isPointCloud ? [new m.PointCloudBuilder(), new m.PointCloud()] : [new m.MeshBuilder(), new m.Mesh()];
	if (!isPointCloud) builder.AddFacesToMesh(geometry, shape.faces.length, new Uint32Array(shape.faces.flat()));
	const ids = attributes.map(({ semantic, type = 'Float', getValue }) => {
		const values = shape.vertices.map(getValue);
		const ArrayType = globalThis[`${type.replace('UI', 'Ui').replace('Float', 'Float32')}Array`];
		return builder[`Add${type}Attribute`](geometry, m[semantic], values.length, values[0].length, ArrayType.from(values.flat()));
	});
	if (hasMetadata) {
		const [metadataBuilder, metadata] = [new m.MetadataBuilder(), new m.Metadata()];
		metadataBuilder.AddStringEntry(metadata, 'name', 'x'.repeat(randomInt(1, 200)));
		metadataBuilder.AddDoubleEntry(metadata, 'scale', 0.5);
		builder.AddMetadata(geometry, metadata);
		builder.SetMetadataForAttribute(geometry, ids[0], metadata);
	}
	const encoder = new m.ExpertEncoder(geometry);
	attributes.forEach(({ bitCount }, i) => bitCount && encoder.SetAttributeQuantization(ids[i], bitCount));
	encoder.SetSpeedOptions(speed, speed);
	encoder.SetEncodingMethod(method === 'edgebreaker' ? m.MESH_EDGEBREAKER_ENCODING : m.MESH_SEQUENTIAL_ENCODING);
	const output = new m.DracoInt8Array();
	const length = encoder.EncodeToDracoBuffer(isDeduplicated, output);
	const data = Buffer.from(Int8Array.from({ length }, (_, i) => output.GetValue(i)).buffer);
	for (const object of [output, encoder, geometry, builder]) m.destroy(object);
	return length > 0 ? data : null;
}

const dataTypes = [null, ['INT8', 1], ['UINT8', 1], ['INT16', 2], ['UINT16', 2], ['INT32', 4], ['UINT32', 4], null, null, ['FLOAT32', 4]];

// Calls consume with the indices and then with each attribute, as bytes. Returns whether data is valid.
function decodeStream(m, data, consume) {
	const isMesh = data[7] === 1;
	const [decoder, geometry] = [new m.Decoder(), isMesh ? new m.Mesh() : new m.PointCloud()];
	const isValid = decoder[isMesh ? 'DecodeArrayToMesh' : 'DecodeArrayToPointCloud'](data, data.length, geometry).ok();
	const readArray = (size, fillArray) => {
		const pointer = m._malloc(size);
		fillArray(size, pointer);
		consume(m.HEAPU8.subarray(pointer, pointer + size));
		m._free(pointer);
	};
	if (isValid && isMesh) readArray(12 * geometry.num_faces(), (...args) => decoder.GetTrianglesUInt32Array(geometry, ...args));
	for (let i = 0; isValid && i < geometry.num_attributes(); i++) {
		const attribute = decoder.GetAttribute(geometry, i);
		const [typeName, typeSize] = dataTypes[attribute.data_type()];
		consume(Uint8Array.of(attribute.unique_id(), attribute.data_type(), attribute.num_components()));
		readArray(geometry.num_points() * attribute.num_components() * typeSize, (...args) =>
			decoder.GetAttributeDataArrayForAllPoints(geometry, attribute, m[`DT_${typeName}`], ...args));
	}
	m.destroy(geometry);
	m.destroy(decoder);
	return isValid;
}

// Returns the JSON record of a stream, or null if the reference decoder rejects it.
function createRecord(name, data, decoderModule = gltfDecoderModule) {
	const digest = createHash('sha256');
	if (!data || !decodeStream(decoderModule, data, (bytes) => digest.update(bytes))) return null;
	return { Name: name, SHA256: digest.digest('hex'), Data: data.toString('base64') };
}

function createRandomRecord(index, maxGridSize, overrides) {
	const method = randomChoice(['sequential', 'points', ...Array(10).fill('edgebreaker')]);
	const settings = { speed: index % 11, method, hasMetadata: randomBool(0.1), isDeduplicated: randomBool(0.85), ...overrides };
	const data = encodeShape(createRandomShape(maxGridSize), createRandomAttributes(), settings);
	return createRecord(`${index}-${settings.method}-speed${settings.speed}`, data, settings.method === 'points' ? fullDecoderModule : gltfDecoderModule);
}

function createTorusStream(gridSize, settings, holeProbability = 0) {
	const shape = { vertices: [], faces: [] };
	appendGrid(shape, { rowCount: gridSize, columnCount: gridSize, closedAxisCount: 2, noiseAmplitude: 0.3 / gridSize, holeProbability, creaseProbability: 0 });
	const attributes = [
		{ semantic: 'POSITION', bitCount: 14, getValue: (v) => v.position },
		{ semantic: 'NORMAL', bitCount: 10, getValue: (v) => v.normal },
		{ semantic: 'TEX_COORD', bitCount: 12, getValue: (v) => v.uv },
	];
	return encodeShape(shape, attributes, { method: 'edgebreaker', isDeduplicated: true, ...settings });
}

// The JavaScript encoder cannot select multi-parallelogram prediction or the non-canonical
// octahedral transform, so this edits the fields that select them. The result has other values, but is valid.
function createDeprecatedRecords(gridSize) {
	const data = createTorusStream(gridSize, { speed: 5 }, 0.05);
	const multiParallelogram = Buffer.from(data);
	multiParallelogram[data.indexOf(Buffer.of(2, 2, 1, 1, 1)) + 2] = 2;
	const radiusOffset = data.indexOf(Buffer.of(255, 3, 0, 0, 255, 1, 0, 0)) + 4;
	const octahedral = Buffer.concat([data.subarray(0, radiusOffset), data.subarray(radiusOffset + 4)]);
	octahedral[data.indexOf(Buffer.of(0, 3, 1), data.indexOf(Buffer.of(2, 2, 1, 1, 1))) + 1] = 2;
	return Object.entries({ multiParallelogram, octahedral }).map(([name, edited]) => {
		const record = !edited.equals(data) && createRecord(`${name}-${gridSize}`, edited, fullDecoderModule);
		if (!record) throw new Error(`the edit for ${name} is invalid at grid size ${gridSize}`);
		return record;
	});
}

function extractRecords(path) {
	const file = readFileSync(path);
	const jsonEnd = file.toString('latin1', 0, 4) === 'glTF' ? 20 + file.readUInt32LE(12) : 0;
	const gltf = JSON.parse(jsonEnd ? file.subarray(20, jsonEnd) : file);
	const buffers = gltf.buffers.map(({ uri }) => (uri ? readFileSync(resolve(dirname(path), decodeURIComponent(uri))) : file.subarray(jsonEnd + 8)));
	const viewIndices = gltf.meshes.flatMap((mesh) => mesh.primitives).flatMap((p) => p.extensions?.KHR_draco_mesh_compression?.bufferView ?? []);
	return [...new Set(viewIndices)].map((index) => {
		const { buffer, byteOffset = 0, byteLength } = gltf.bufferViews[index];
		return createRecord(`${path}#${index}`, buffers[buffer].subarray(byteOffset, byteOffset + byteLength));
	});
}

// Prints the CPU time of decoding each stream and copying out its arrays, after a warm-up.
function printDecodeTimes(path) {
	for (const { Name, Data } of JSON.parse(readFileSync(path))) {
		const data = Buffer.from(Data, 'base64');
		const measureMicroseconds = () => {
			const start = process.threadCpuUsage();
			for (let count = 1; ; count++) {
				for (let i = 0; i < 1 + 1e4 / data.length; i++) decodeStream(gltfDecoderModule, data, () => {});
				const { user, system } = process.threadCpuUsage(start);
				if (user + system > 5e5) return (user + system) / (count * Math.ceil(1 + 1e4 / data.length));
			}
		};
		measureMicroseconds();
		console.log(`${Name}\t${Math.round(1000 * measureMicroseconds())} ns/op`);
	}
}

const createArray = (length, createElement) => Array.from({ length }, (_, i) => createElement(i));
const commands = {
	// The encoder uses valence coding only for at least 1,000 faces, at a speed below 5.
	small: () => [
		...createArray(55, (i) => createRandomRecord(i, 5)),
		...[0, 3].map((speed) => createRecord(`valence-speed${speed}`, createTorusStream(24, { speed }, 0.03))),
		createRecord('sequential-16-bit', createTorusStream(16, { speed: 7, method: 'sequential' })),
		...createDeprecatedRecords(6),
	],
	large: () => [
		...createArray(1100, (i) => createRandomRecord(i, randomChoice([4, 12, 40, 70]))),
		createRecord('sequential-varint', createTorusStream(260, { speed: 7, method: 'sequential' })),
		...[10, 30].flatMap(createDeprecatedRecords),
	],
	benchmark: () =>
		[10, 100, 316].flatMap((gridSize) =>
			[0, 3, 7, 10].map((speed) =>
				createRecord(`${2 * gridSize ** 2}-faces-speed${speed}`, createTorusStream(gridSize, { speed, method: speed < 10 ? 'edgebreaker' : 'sequential' })))),
	extract: (...paths) => paths.flatMap(extractRecords),
	time: printDecodeTimes,
};
const [command, ...args] = process.argv.slice(2);
if (!commands[command]) throw new Error(`invalid command ${command}: must be one of ${Object.keys(commands).join(', ')}`);
const records = commands[command](...args);
if (records) {
	const validRecords = records.filter(Boolean);
	console.error(`${validRecords.length} streams; Draco rejected ${records.length - validRecords.length} more`);
	console.log(`[\n${validRecords.map((record) => JSON.stringify(record)).join(',\n')}\n]`);
}
