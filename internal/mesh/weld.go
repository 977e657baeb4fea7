package mesh

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"
)

// verticesPerCheck is the number of vertices between checks of the context.
const verticesPerCheck = 1 << 14

// WeldPositions assigns IDs to the distinct positions in order of appearance, and returns
// each vertex's ID. scratch has a zero for each ID, in the memory of the hash table.
//
// An entry of the table is a vertex index plus 1, with part of the hash in the upper bits,
// so that a vertex with another position is seldom fetched. The seed is random so that no
// file can force collisions; the result does not depend on it.
func WeldPositions(ctx context.Context, vertices []Vertex) (positionIDs, scratch []uint32, err error) {
	table, count := make([]uint32, len(vertices)+len(vertices)/2+1), 0
	seed := [3]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64()}
	indexMask := uint32(1<<bits.Len(uint(len(vertices))) - 1)
	positionIDs = make([]uint32, len(vertices))
	var probes [128]struct{ slot, tag, entry uint32 }
	for first := 0; first < len(vertices); first += len(probes) {
		if first%verticesPerCheck == 0 && ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		batch := probes[:min(len(probes), len(vertices)-first)]
		for j := range batch {
			h := newPositionKey(&vertices[first+j].Position).hash(&seed)
			batch[j].slot, batch[j].tag = uint32(h>>32*uint64(len(table))>>32), uint32(h)&^indexMask
		}
		// With no branch between them, these cache misses overlap.
		for j := range batch {
			batch[j].entry = table[batch[j].slot]
		}
		for j := range batch {
			i, slot, tag, entry := first+j, int(batch[j].slot), batch[j].tag, batch[j].entry
			if entry == 0 { // An earlier vertex of the batch may have filled the slot.
				entry = table[slot]
			}
			for entry != 0 && (entry&^indexMask != tag ||
				newPositionKey(&vertices[entry&indexMask-1].Position) != newPositionKey(&vertices[i].Position)) {
				if slot++; slot == len(table) {
					slot = 0
				}
				entry = table[slot]
			}
			if entry == 0 {
				table[slot], positionIDs[i] = tag|uint32(i+1), uint32(count)
				count++
			} else {
				positionIDs[i] = positionIDs[entry&indexMask-1]
			}
		}
	}
	clear(table[:count])
	return positionIDs, table[:count], nil
}

// A positionKey is the bits of a position.
type positionKey struct{ x, y, z uint32 }

func newPositionKey(p *mgl32.Vec3) positionKey { // Adding 0 converts -0 to 0.
	return positionKey{math.Float32bits(p[0] + 0), math.Float32bits(p[1] + 0), math.Float32bits(p[2] + 0)}
}

// hash mixes k with seed by two wide multiplications, as wyhash does.
func (k positionKey) hash(seed *[3]uint64) uint64 {
	hi, lo := bits.Mul64((uint64(k.x)<<32|uint64(k.y))^seed[0], uint64(k.z)^seed[1])
	hi, lo = bits.Mul64(hi^seed[2], lo^seed[1])
	return hi ^ lo
}
