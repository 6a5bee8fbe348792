package rngstreams

import "golang.org/x/sys/cpu"

var hasAES = cpu.ARM64.HasAES

//go:noescape
func blockAES(key *Key, low, high uint64) (outLow, outHigh uint64)

//go:noescape
func blocksAES(key *Key, dst []uint64, low, high uint64)
