package ktx2

import (
	"fmt"
)

// basisGlobalData is the BasisLZ data that all levels share, still compressed.
type basisGlobalData struct {
	endpointCount, selectorCount          int
	endpointData, selectorData, tableData []byte
	images                                []imageEntry // one for each level
}

// An imageEntry locates the slices of a level within the level's data.
type imageEntry struct {
	Flags  uint32
	Slices [2]struct{ Offset, Length uint32 }
}

func parseBasisGlobalData(data []byte, h *header, levelCount int) (*basisGlobalData, error) {
	const name = "BasisLZ global data"
	data, err := sliceRange(data, h.GlobalDataOffset, h.GlobalDataLength, name)
	if err != nil {
		return nil, err
	}
	var sizes struct {
		EndpointCount, SelectorCount uint16
		SectionLengths               [4]uint32 // ETC1S does not use the last section.
	}
	if data, err = parseStruct(data, &sizes, name); err != nil {
		return nil, err
	}
	g := &basisGlobalData{endpointCount: int(sizes.EndpointCount), selectorCount: int(sizes.SelectorCount), images: make([]imageEntry, levelCount)}
	if data, err = parseStruct(data, g.images, name); err != nil {
		return nil, err
	}
	for i, section := range []*[]byte{&g.endpointData, &g.selectorData, &g.tableData} {
		if *section, err = sliceRange(data, 0, uint64(sizes.SectionLengths[i]), name); err != nil {
			return nil, err
		}
		data = data[len(*section):]
	}
	// An endpoint has at least two symbols, and a selector has four.
	if g.endpointCount == 0 || (g.endpointCount+3)/4 > len(g.endpointData) {
		return nil, fmt.Errorf("invalid KTX2 endpointCount %d for endpointsByteLength %d", g.endpointCount, len(g.endpointData))
	}
	if g.selectorCount == 0 || (g.selectorCount+1)/2 > len(g.selectorData) {
		return nil, fmt.Errorf("invalid KTX2 selectorCount %d for selectorsByteLength %d", g.selectorCount, len(g.selectorData))
	}
	return g, nil
}

// codebooks is the decoded form of basisGlobalData.
type codebooks struct {
	// palettes has the four opaque texels of each endpoint.
	palettes [][4]uint32
	// selectors has 2-bit palette indices in row-major order, from the least significant bit.
	selectors []uint32

	predictorTable, endpointDeltaTable, selectorTable, selectorRunTable *huffmanTable

	historySize int
}

const historySizeBits = 13

// codebookBytes returns an upper bound of the memory that decodeCodebooks allocates.
func (g *basisGlobalData) codebookBytes() int64 {
	const tableCount, roundingBytes = 9, 16 << 10
	return int64(16*g.endpointCount+4*g.selectorCount) + tableCount*maxHuffmanTableBytes + roundingBytes
}

func (g *basisGlobalData) decodeCodebooks() (*codebooks, error) {
	c := new(codebooks)
	var err error
	if c.palettes, err = readPalettes(&bitReader{data: g.endpointData}, g.endpointCount); err != nil {
		return nil, fmt.Errorf("corrupt ETC1S endpoint codebook: %w", err)
	}
	if c.selectors, err = readSelectors(&bitReader{data: g.selectorData}, g.selectorCount); err != nil {
		return nil, fmt.Errorf("corrupt ETC1S selector codebook: %w", err)
	}
	r := &bitReader{data: g.tableData}
	if err = readHuffmanTables(r, &c.predictorTable, &c.endpointDeltaTable, &c.selectorTable, &c.selectorRunTable); err == nil {
		c.historySize = r.readBits(historySizeBits)
		err = r.checkError()
	}
	if err != nil {
		return nil, fmt.Errorf("corrupt ETC1S slice tables: %w", err)
	}
	return c, nil
}

// intensityModifiers has the small and the large modifier of each ETC1 intensity table.
var intensityModifiers = [8][2]int{{2, 8}, {5, 17}, {9, 29}, {13, 42}, {18, 60}, {24, 80}, {33, 106}, {47, 183}}

// readPalettes reads the endpoint codebook. An endpoint is an intensity table index and a
// color of 5 bits per channel, which are coded as differences from the previous endpoint.
func readPalettes(r *bitReader, count int) ([][4]uint32, error) {
	var lowTable, middleTable, highTable, intensityTable *huffmanTable
	if err := readHuffmanTables(r, &lowTable, &middleTable, &highTable, &intensityTable); err != nil {
		return nil, err
	}
	readChannel := func(previous int) int {
		table := middleTable
		if previous < 10 {
			table = lowTable
		} else if previous > 21 {
			table = highTable
		}
		return (previous + table.readSymbol(r)) % 32
	}
	isGray := r.readBits(1) == 1
	palettes := make([][4]uint32, count)
	intensity, color := 0, [3]int{16, 16, 16}
	for i := range palettes {
		intensity = (intensity + intensityTable.readSymbol(r)) % len(intensityModifiers)
		for channel, previous := range color {
			if isGray && channel > 0 {
				color[channel] = color[0]
			} else {
				color[channel] = readChannel(previous)
			}
		}
		palettes[i] = newPalette(color, intensity)
	}
	return palettes, r.checkError()
}

func newPalette(color [3]int, intensity int) (palette [4]uint32) {
	small, large := intensityModifiers[intensity][0], intensityModifiers[intensity][1]
	for i, modifier := range [4]int{-large, -small, small, large} {
		palette[i] = opaqueAlpha
		for channel, value := range color {
			palette[i] |= uint32(min(max(int(replicateBits(uint32(value), 5, 8))+modifier, 0), 255)) << (8 * channel)
		}
	}
	return palette
}

// readSelectors reads the selector codebook. Unless it is uncompressed, each byte is coded
// as its XOR with the same byte of the previous selector.
func readSelectors(r *bitReader, count int) ([]uint32, error) {
	if flags := r.readBits(2); flags != 0 {
		return nil, fmt.Errorf("invalid reserved flags %#b: must be 0", flags)
	}
	var deltaTable *huffmanTable
	if isUncompressed := r.readBits(1) == 1; !isUncompressed {
		if err := readHuffmanTables(r, &deltaTable); err != nil {
			return nil, err
		}
	}
	selectors := make([]uint32, count)
	for i := range selectors {
		if i == 0 || deltaTable == nil {
			selectors[i] = uint32(r.readBits(16)) | uint32(r.readBits(16))<<16
			continue
		}
		selectors[i] = selectors[i-1]
		for y := range blockSide {
			selectors[i] ^= uint32(uint8(deltaTable.readSymbol(r))) << (8 * y)
		}
	}
	return selectors, r.checkError()
}
