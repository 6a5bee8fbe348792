// Package rngstreams provides reproducible random streams for parallel simulation.
//
// Draw k of stream i is a pure function of (seed, label, i, k), so any part of any stream can be
// computed anywhere, and it has the same bits on every CPU. The generator is ARS-7, from Salmon,
// Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011). It is not fit for
// cryptography.
//
// A [Key] gives random access to all streams of a seed, and goroutines may share it. A [Stream]
// reads one of them in order, and belongs to one goroutine.
package rngstreams

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
)

// StreamLength is the number of draws in a stream. Counters beyond it are kept for the retries of
// normal and exponential draws.
const StreamLength = 1 << 50

// A Key selects a family of 2^64 streams, one for each sample.
type Key struct {
	rounds [8][2]uint64
}

// NewKey returns the key of a seed. Different labels give unrelated families for one seed.
//
// The ARS key is the first 16 bytes of the SHA-256 of "montemesh/ars7/1", the seed and the label,
// with all words little-endian.
func NewKey(seed, label uint64) Key {
	message := binary.LittleEndian.AppendUint64([]byte("montemesh/ars7/1"), seed)
	sum := sha256.Sum256(binary.LittleEndian.AppendUint64(message, label))
	return expandKey(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:]))
}

// expandKey is ARS's key schedule: a Weyl sequence in each half.
func expandKey(low, high uint64) Key {
	var key Key
	for i := range key.rounds {
		key.rounds[i] = [2]uint64{low, high}
		low += 0x9E3779B97F4A7C15
		high += 0xBB67AE8584CAA73B
	}
	return key
}

// RoundKeys returns the key schedule as (low, high) words, for code that runs the cipher itself:
// XOR the counter with key 0, apply AESENC with keys 1 to 6, then AESENCLAST with key 7.
func (key *Key) RoundKeys() [8][2]uint64 { return key.rounds }

// Bits returns draw k of a sample's stream as 64 random bits. It enciphers the counter whose low
// word is sample and whose high word is k/2; an even k takes the low word and an odd k the high.
func (key *Key) Bits(sample, k uint64) uint64 {
	low, high := key.block(sample, k>>1)
	return low ^ (low^high)&-(k&1)
}

// FillBits fills dst with a sample's draws from block number first on, two for each block.
// Its length must be even, and no more than a few thousand, since Go cannot interrupt this.
func (key *Key) FillBits(dst []uint64, sample, first uint64) {
	key.blocks(dst[:len(dst)&^1], sample, first)
}

// Uniform turns random bits into a multiple of 2^-52 in [0, 1). It can return 0 and never 1.
func Uniform(bits uint64) float64 { return oneToTwo(bits) - 1 }

// oneToTwo uses the top 52 bits as the fraction of a number in [1, 2).
func oneToTwo(bits uint64) float64 {
	const one = 0x3FF << 52
	return math.Float64frombits(bits>>12 | one)
}
