package philox

// seedKey is the first 128 bits of state that NumPy's SeedSequence generates.
func seedKey(seed uint64, spawnKey []uint32) [2]uint64 {
	in := hasher{0x43B0D7E5, 0x931E8875}
	pool := [4]uint32{in.hash(uint32(seed)), in.hash(uint32(seed >> 32)), in.hash(0), in.hash(0)}
	stir := func(i int, word uint32) { pool[i] = fold(0xCA01F9DD*pool[i] - 0x4973F715*in.hash(word)) }
	for from := range pool {
		for to := range pool {
			if to != from {
				stir(to, pool[from])
			}
		}
	}
	for _, word := range spawnKey {
		for to := range pool {
			stir(to, word)
		}
	}

	out := hasher{0x8B51F9DD, 0x58F38DED}
	var key [2]uint64
	for i, word := range pool {
		key[i/2] |= uint64(out.hash(word)) << (i % 2 * 32)
	}
	return key
}

// A hasher hashes each word with the next of a sequence of constants.
type hasher struct{ constant, multiplier uint32 }

func (h *hasher) hash(word uint32) uint32 {
	word ^= h.constant
	h.constant *= h.multiplier
	return fold(word * h.constant)
}

func fold(word uint32) uint32 { return word ^ word>>16 }
