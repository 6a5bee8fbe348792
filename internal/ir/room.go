package ir

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// largeBytes is the size from which a sample's memory is asked for before it is taken.
	largeBytes = 32 << 20
	// spareBytes is what the rest of the process must still be able to get.
	spareBytes = 128 << 20
)

// taking keeps two threads from counting on the same room.
var taking sync.Mutex

// newMemory returns so many words, unless that passes the process's memory limit or the system's.
// Go ends a process that the system refuses, and a stranger's model must not be able to do that.
func newMemory(words int) (Memory, error) {
	if size := 8 * words; size >= largeBytes {
		taking.Lock()
		defer taking.Unlock()
		if !withinLimit(size) || !systemGrants(size+spareBytes) {
			return nil, fmt.Errorf("a sample needs %d MiB of memory, which this machine cannot spare", size>>20)
		}
	}
	return Words(words), nil
}

// Words returns n zeros, for a table or a memory.
func Words(n int) []uint64 {
	words := make([]uint64, n)
	preferHugePages(words)
	return words
}

// withinLimit reports whether so many bytes fit beside what the other threads and jobs hold.
func withinLimit(size int) bool {
	fits := func() bool {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(heap)
		return int64(heap[0].Value.Uint64())+int64(size) <= debug.SetMemoryLimit(-1)
	}
	if !fits() {
		runtime.GC()
	}
	return fits()
}
