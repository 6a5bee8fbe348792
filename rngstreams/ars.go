package rngstreams

import (
	"math/bits"
	"sync"
)

// block enciphers one counter.
func (key *Key) block(low, high uint64) (uint64, uint64) {
	if hasAES {
		return blockAES(key, low, high)
	}
	return blockPortable(key, low, high)
}

// blocks fills dst, of even length, from the counters (low, high), (low, high+1) and so on.
func (key *Key) blocks(dst []uint64, low, high uint64) {
	if hasAES {
		blocksAES(key, dst, low, high)
		return
	}
	for i := 0; i < len(dst); i += 2 {
		dst[i], dst[i+1] = blockPortable(key, low, high+uint64(i/2))
	}
}

// blockPortable is ARS-7 in plain Go. The state is AES's four columns, row 0 in the low byte.
func blockPortable(key *Key, low, high uint64) (uint64, uint64) {
	tables := aesTables()
	low, high = low^key.rounds[0][0], high^key.rounds[0][1]
	for round := 1; round < len(key.rounds); round++ {
		table := &tables.full
		if round == len(key.rounds)-1 {
			table = &tables.last
		}
		low, high = table.round(low, high, key.rounds[round])
	}
	return low, high
}

// FirstRoundDelta returns what turns the state after ARS's first round for block 0 of any sample
// into that for another block, by XOR. A round mixes bytes only after it has substituted each
// alone, so code that runs the cipher itself can share that round between a sample's blocks.
func (key *Key) FirstRoundDelta(block uint64) (low, high uint64) {
	table, whitening := &aesTables().full, key.rounds[0][1]
	low, high = table.round(0, whitening, [2]uint64{})
	return table.round(0, whitening^block, [2]uint64{low, high})
}

func (t *roundTable) round(low, high uint64, key [2]uint64) (uint64, uint64) {
	a, b, c, d := uint32(low), uint32(low>>32), uint32(high), uint32(high>>32)
	return (t.column(a, b, c, d) | t.column(b, c, d, a)<<32) ^ key[0], (t.column(c, d, a, b) | t.column(d, a, b, c)<<32) ^ key[1]
}

// A roundTable gives, for each row and byte, what that byte adds to its column in one AES round.
type roundTable [4][256]uint32

// column computes one column of a round. ShiftRows is the choice of arguments.
func (t *roundTable) column(a, b, c, d uint32) uint64 {
	return uint64(t[0][byte(a)] ^ t[1][byte(b>>8)] ^ t[2][byte(c>>16)] ^ t[3][d>>24])
}

// roundTables holds the rounds with and without MixColumns.
type roundTables struct{ full, last roundTable }

var aesTables = sync.OnceValue(func() *roundTables {
	double := func(b byte) byte { return b<<1 ^ b>>7*0x1B }

	// The powers of 3 run through all of GF(2^8) but 0, which gives the inverses.
	var powers [255]byte
	for i, power := 0, byte(1); i < len(powers); i, power = i+1, power^double(power) {
		powers[i] = power
	}
	var inverses [256]byte
	for i, power := range powers {
		inverses[power] = powers[(255-i)%255]
	}

	var tables roundTables
	for b, s := range inverses {
		s ^= bits.RotateLeft8(s, 1) ^ bits.RotateLeft8(s, 2) ^ bits.RotateLeft8(s, 3) ^ bits.RotateLeft8(s, 4) ^ 0x63
		mixed := uint32(double(s)) | uint32(s)<<8 | uint32(s)<<16 | uint32(double(s)^s)<<24
		for row := range 4 {
			tables.full[row][b] = bits.RotateLeft32(mixed, 8*row)
			tables.last[row][b] = uint32(s) << (8 * row)
		}
	}
	return &tables
})
