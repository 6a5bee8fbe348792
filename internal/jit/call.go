//go:build amd64 || arm64

package jit

import "unsafe"

//go:noescape
func call(code uintptr, first, second unsafe.Pointer, count int) uint64
