package philox

import (
	"math"

	"golang.org/x/sys/cpu"
)

func (s *Stream) refill() {
	if !cpu.X86.HasAVX2 || s.counter[0] > math.MaxUint64-batchBlocks {
		s.refillPortable()
		return
	}
	encipherAVX2(s)
	s.counter[0] += batchBlocks
	s.left = batchWords
}

// encipherAVX2 makes the batch that follows the counter, and does not carry out of its first word.
//
//go:noescape
func encipherAVX2(s *Stream)
