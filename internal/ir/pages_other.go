//go:build !linux

package ir

func preferHugePages([]uint64) {}
