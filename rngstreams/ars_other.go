//go:build !amd64 && !arm64

package rngstreams

const hasAES = false

func blockAES(*Key, uint64, uint64) (uint64, uint64) { panic("unreachable") }

func blocksAES(*Key, []uint64, uint64, uint64) { panic("unreachable") }
