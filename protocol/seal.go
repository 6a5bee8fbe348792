package protocol

import (
	"crypto/sha256"
	"errors"
	"hash"
)

// sealBytes is the most bytes of Reports after which one more may come before their Seal.
const sealBytes = 256 << 10

// A Transcript sums up all the Reports on a stream so far.
type Transcript struct {
	Samples uint64
	// Hash is the SHA-256 of their bytes on the wire.
	Hash [sha256.Size]byte
}

// A recorder keeps the Transcript of one direction of a stream.
type recorder struct {
	hash     hash.Hash
	samples  uint64
	unsealed int // bytes
}

func (r *recorder) add(report *Report, wire []byte) {
	if r.hash == nil {
		r.hash = sha256.New()
	}
	r.hash.Write(wire)
	r.unsealed += len(wire)
	for _, part := range report.Parts {
		r.samples += part.End - part.First
	}
}

func (r *recorder) transcript() Transcript {
	t := Transcript{Samples: r.samples}
	if r.hash != nil {
		r.hash.Sum(t.Hash[:0])
	}
	return t
}

// SealWith makes the Conn end each run of Reports with a Seal. Reports that are written together
// share one, so signing costs little however small they are. Call it before sending any.
func (c *Conn) SealWith(sign func(Transcript) *Seal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sign = sign
}

func (c *Conn) seal() {
	if c.said.unsealed > 0 && c.sign != nil && !c.ended {
		c.unsent, c.said.unsealed = Append(c.unsent, c.sign(c.said.transcript())), 0
	}
}

// hear records a message that has been received, and holds its sender to the rule of SealWith.
func (c *Conn) hear(m Message, wire []byte) error {
	report, isReport := m.(*Report)
	switch _, isSeal := m.(*Seal); {
	case isSeal:
		c.heard.unsealed = 0
	case isReport && c.heard.unsealed <= sealBytes:
		c.heard.add(report, wire)
	case c.Unsealed():
		return errors.New("the peer does not sign its results")
	}
	return nil
}

// Unsealed reports whether Reports have been received whose Seal has yet to be.
func (c *Conn) Unsealed() bool { return c.heard.unsealed > 0 }

// Heard returns what a Seal that has just been received must have signed.
func (c *Conn) Heard() Transcript { return c.heard.transcript() }
