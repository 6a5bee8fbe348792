package lanes

import (
	"math/bits"
	"unsafe"
)

// A bitmap is a set of lanes. Its length covers the lanes in use.
type bitmap []uint64

// A laneList has room for every lane, and for what list writes past the end.
type laneList [Width + 8]uint16

// trim cuts b down to n lanes, of which there is at least one.
func (b bitmap) trim(n int) bitmap {
	b = b[:(n+63)/64]
	b[len(b)-1] &= ^uint64(0) >> (-n & 63)
	return b
}

func (b bitmap) count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

// list returns the lanes in order, given their count. Which lanes are set is random, so it goes
// to some length to avoid branching on that.
func (b bitmap) list(space *laneList, count int) []uint16 {
	switch {
	case count == 0:
	case count <= 2*len(b):
		b.listFew(space)
	default:
		b.listMany(space)
	}
	return space[:count]
}

// listFew branches only for a word with several lanes.
func (b bitmap) listFew(space *laneList) {
	n := uint64(0)
	for i, word := range b {
		base := uint16(i * 64)
		space[n%Width] = base + lowestBit(word)
		n += (word | -word) >> 63
		for word &= word - 1; word != 0; word &= word - 1 {
			space[n%Width] = base + lowestBit(word)
			n++
		}
	}
}

// lowestBit avoids bits.TrailingZeros64, whose instruction is slow on AMD.
func lowestBit(word uint64) uint16 { return uint16(bits.OnesCount64(^word & (word - 1))) }

func (b bitmap) listMany(space *laneList) {
	const eachPosition = 0x0001_0001_0001_0001
	n, base := uint(0), uint64(0)
	for _, set := range unsafe.Slice((*byte)(unsafe.Pointer(&b[0])), 8*len(b)) {
		to, from := (*[2]uint64)(unsafe.Pointer(&space[n])), &positionsInByte[set]
		to[0], to[1] = from[0]+base, from[1]+base
		n += uint(bitsInByte[set])
		base += 8 * eachPosition
	}
}

// positionsInByte lists each byte's set bits, as eight uint16s. Like the kernels, it takes words
// to be little-endian.
var positionsInByte, bitsInByte = func() (table [256][2]uint64, counts [256]uint8) {
	for set := range table {
		for rest := uint64(set); rest != 0; rest &= rest - 1 {
			table[set][counts[set]/4] |= uint64(lowestBit(rest)) << (counts[set] % 4 * 16)
			counts[set]++
		}
	}
	return table, counts
}()
