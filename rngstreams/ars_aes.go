//go:build amd64 || arm64

package rngstreams

import "github.com/klauspost/cpuid/v2"

var hasAES = cpuid.CPU.Has(cpuid.AESNI) || cpuid.CPU.Has(cpuid.AESARM)

//go:noescape
func blockAES(key *Key, low, high uint64) (outLow, outHigh uint64)

//go:noescape
func blocksAES(key *Key, dst []uint64, low, high uint64)
