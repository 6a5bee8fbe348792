package x86

import "unsafe"

//go:noescape
func call(code uintptr, di, si, dx unsafe.Pointer, cx int) uint64
