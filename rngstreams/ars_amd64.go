package rngstreams

import "golang.org/x/sys/cpu"

var hasAES, hasVAES = cpu.X86.HasAES, HasVAES()

func blocksAES(key *Key, dst []uint64, low, high uint64) {
	const widePass = 16
	if n := len(dst) &^ (widePass - 1); hasVAES && n > 0 {
		blocksVAES(key, dst[:n], low, high)
		dst, high = dst[n:], high+uint64(n/2)
	}
	if len(dst) > 0 {
		blocksAESNI(key, dst, low, high)
	}
}

//go:noescape
func blockAES(key *Key, low, high uint64) (outLow, outHigh uint64)

//go:noescape
func blocksAESNI(key *Key, dst []uint64, low, high uint64)

//go:noescape
func blocksVAES(key *Key, dst []uint64, low, high uint64)
