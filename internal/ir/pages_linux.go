package ir

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages spares reads that are spread over megabytes their misses in the address cache.
func preferHugePages(words []uint64) {
	const hugePage = 2 << 20
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
	if skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(words))) % hugePage); len(bytes) >= skip+hugePage {
		_ = unix.Madvise(bytes[skip:][:(len(bytes)-skip)/hugePage*hugePage], unix.MADV_HUGEPAGE) // it is only advice
	}
}
