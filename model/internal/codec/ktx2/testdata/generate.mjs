// Encodes seeded random images with ktx2-encoder 0.6.0, and prints the files as JSON, with the
// SHA-256 digest of the RGBA32 output of three 0.188's Basis transcoder for each mip level.
//
// Run it with Node.js 26, in a temporary directory, with PACKAGE set to the Go package's directory:
//
//	npm install ktx2-encoder@0.6.0 three@0.188.0
//	node $PACKAGE/testdata/generate.mjs small > $PACKAGE/testdata/files.json
//	node $PACKAGE/testdata/generate.mjs large > large.json
//	go test -C $PACKAGE -run Reference -files $PWD/large.json
//
// With the paths of KTX2 files in place of the preset, it prints those files and their digests.
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

const presets = { small: { fileCount: 28, maxSide: 44, blockRepeatCount: 2 }, large: { fileCount: 300, maxSide: 72, blockRepeatCount: 100 } };
const moduleOptions = { print() {} };

const { default: createEncoderModule } = await import(pathToFileURL('node_modules/ktx2-encoder/dist/basis/basis_encoder.js'));
const encoderModule = await createEncoderModule({ ...moduleOptions });
encoderModule.initializeBasis();

// The transcoder is a classic script in a package of ES modules, so it cannot be imported.
const transcoderPath = 'node_modules/three/examples/jsm/libs/basis/basis_transcoder';
const loadScript = new Function('require', '__dirname', `${readFileSync(`${transcoderPath}.js`)}; return BASIS;`);
const transcoderModule = await loadScript(createRequire(resolve('index.js')), '.')({ ...moduleOptions, wasmBinary: readFileSync(`${transcoderPath}.wasm`) });
transcoderModule.initializeBasis();

let rngState = 1;
const randomFloat = () => (rngState = (Math.imul(rngState, 1664525) + 1013904223) >>> 0) / 2 ** 32;
const randomInt = (min, max) => min + Math.floor(randomFloat() * (max - min + 1));
const randomChoice = (values) => values[randomInt(0, values.length - 1)];
const randomBoolean = () => randomFloat() < 0.5;
const randomColor = () => Array.from({ length: 4 }, () => randomInt(0, 255));

// Returns RGBA pixels: overlapping discs, each with a gradient and noise of its own.
function createImage(width, height, { hasAlpha, isGray, discCount }) {
	const createDisc = (radius) => ({
		center: [randomInt(0, width), randomInt(0, height)],
		radius,
		color: randomColor(),
		gradient: randomColor().map((value) => (value - 128) * randomChoice([0, 0.02, 0.2])),
		noiseAmplitude: randomChoice([0, 0, 8, 200]),
	});
	const background = { ...createDisc(Infinity), gradient: [0, 0, 0, 0], noiseAmplitude: 0 };
	const discs = [...Array.from({ length: discCount }, () => createDisc(randomInt(2, 24))), background];
	const pixels = new Uint8ClampedArray(4 * width * height);
	for (let i = 0; i < width * height; i++) {
		const [x, y] = [i % width, Math.floor(i / width)];
		const disc = discs.find(({ center, radius }) => Math.hypot(x - center[0], y - center[1]) < radius);
		const color = disc.color.map((value, c) => value + disc.gradient[c] * (c % 2 ? x - disc.center[0] : y - disc.center[1]) + (randomFloat() - 0.5) * disc.noiseAmplitude);
		if (isGray) color.fill(color[0], 0, 3);
		if (!hasAlpha) color[3] = 255;
		pixels.set(color, 4 * i);
	}
	return new Uint8Array(pixels.buffer);
}

// settings maps the name of an encoder's setter, without "set", to its argument.
function encodeImage(pixels, width, height, settings) {
	const encoder = new encoderModule.BasisEncoder();
	for (const [name, value] of Object.entries({ CreateKTX2File: true, StatusOutput: false, ...settings })) encoder[`set${name}`](value);
	const rawImageType = 0;
	encoder.setSliceSourceImage(0, pixels, width, height, rawImageType);
	const output = new Uint8Array(8 * pixels.length + 65536);
	const length = encoder.encode(output);
	encoder.delete();
	if (length === 0) throw new Error(`cannot encode ${width}x${height} pixels with ${JSON.stringify(settings)}`);
	return Buffer.from(output.subarray(0, length));
}

function describeFile(name, data) {
	const file = new transcoderModule.KTX2File(new Uint8Array(data));
	if (!file.isValid() || !file.startTranscoding()) throw new Error(`the transcoder rejects ${name}`);
	const rgba32Format = 13;
	const digests = Array.from({ length: file.getLevels() }, (_, level) => {
		const pixels = new Uint8Array(file.getImageTranscodedSizeInBytes(level, 0, 0, rgba32Format));
		if (!file.transcodeImage(pixels, level, 0, 0, rgba32Format, 0, -1, -1)) throw new Error(`the transcoder rejects level ${level} of ${name}`);
		return hash('sha256', pixels);
	});
	file.close();
	file.delete();
	return { name, data: data.toString('base64'), digests };
}

function createRandomFile(index, maxSide) {
	const isUASTC = index % 2 === 1;
	const content = { hasAlpha: index % 4 >= 2, isGray: randomFloat() < 0.25, discCount: randomChoice([1, 5, 20, 60]) };
	// A large ETC1S image that is mostly background has long runs.
	const sideScale = !isUASTC && content.discCount <= 5 ? 4 : 1;
	const [width, height] = [randomInt(1, maxSide * sideScale), randomInt(1, maxSide * sideScale)];
	const settings = {
		UASTC: isUASTC,
		MipGen: randomFloat() < 0.8,
		Perceptual: randomBoolean(),
		KTX2AndBasisSRGBTransferFunc: randomBoolean(),
		YFlip: randomBoolean(),
		...(isUASTC
			? { PackUASTCFlags: randomInt(0, 3), KTX2UASTCSupercompression: randomBoolean(), RDOUASTC: randomFloat() < 0.3, RDOUASTCQualityScalar: randomChoice([0.5, 1, 5]) }
			: { QualityLevel: randomInt(1, 255), ETC1SCompressionLevel: randomInt(0, 5), NoEndpointRDO: randomBoolean(), NoSelectorRDO: randomBoolean() }),
	};
	const name = `${index}-${isUASTC ? 'uastc' : 'etc1s'}-${content.hasAlpha ? 'rgba' : 'rgb'}-${width}x${height}`;
	return describeFile(name, encodeImage(createImage(width, height, content), width, height, settings));
}

// The encoder selects some UASTC modes rarely, so this file has blocks of random bits in every
// mode and partition pattern.
function createUASTCModesFile(repeatCount) {
	// Each mode has its code and the code's length, then any pattern count and the pattern's bit offset.
	const modes = [
		[0x01, 4], [0x35, 6], [0x1d, 5, 30, 20], [0x03, 5, 11, 20], [0x13, 5, 30, 20], [0x0b, 5], [0x1b, 5], [0x07, 5, 19, 20], [0x17, 5], [0x0f, 5, 30, 28],
		[0x02, 3], [0x00, 2], [0x06, 3], [0x1f, 5], [0x0d, 5], [0x05, 7], [0x15, 6, 30, 29], [0x25, 6], [0x09, 4],
	];
	const blocks = [];
	for (const [code, codeLength, patternCount = 0, patternOffset] of modes) {
		for (let i = 0; i < repeatCount * (patternCount || 8); i++) {
			const block = Buffer.from(Array.from({ length: 16 }, () => randomInt(0, 255)));
			const writeBits = (value, offset, length) => {
				const mask = BigInt(2 ** length - 1) << BigInt(offset);
				block.writeBigUInt64LE((block.readBigUInt64LE() & ~mask) | (BigInt(value) << BigInt(offset)));
			};
			writeBits(code, 0, codeLength);
			if (patternCount) writeBits(i % patternCount, patternOffset, Math.ceil(Math.log2(patternCount)));
			blocks.push(block);
		}
	}
	const [width, height] = [(4 * blocks.length) / repeatCount, 4 * repeatCount];
	const data = encodeImage(new Uint8Array(4 * width * height), width, height, { UASTC: true, MipGen: false, KTX2UASTCSupercompression: false });
	const levelIndexOffset = 80;
	data.set(Buffer.concat(blocks), data.readUInt32LE(levelIndexOffset));
	return describeFile('uastc-modes', data);
}

const preset = presets[process.argv[2]];
const files = preset
	? [...Array.from({ length: preset.fileCount }, (_, index) => createRandomFile(index, preset.maxSide)), createUASTCModesFile(preset.blockRepeatCount)]
	: process.argv.slice(2).map((path) => describeFile(basename(path), readFileSync(path)));
console.log(`[\n${files.map((file) => JSON.stringify(file)).join(',\n')}\n]`);
