//go:build !amd64

package x86

import "unsafe"

func call(uintptr, unsafe.Pointer, unsafe.Pointer, int) uint64 {
	panic("x86: this CPU cannot run generated code")
}
