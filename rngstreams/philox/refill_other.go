//go:build !amd64

package philox

func (s *Stream) refill() { s.refillPortable() }
