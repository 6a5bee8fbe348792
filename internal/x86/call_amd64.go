package x86

import "unsafe"

//go:noescape
func call(code uintptr, di, si unsafe.Pointer, cx int) uint64
