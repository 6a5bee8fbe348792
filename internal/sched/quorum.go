package sched

import (
	"math"

	"github.com/montemesh/montemesh/internal/ledger"
)

// quorumConfidence is how sure an automatic M is to yield N packets without issuing any again.
const quorumConfidence = 0.99

// A quorum is the state of an N-out-of-M job.
type quorum struct {
	// chosen is the packets that count. A packet stays chosen even if its result is later dropped.
	chosen  ledger.Set
	missing uint64 // packets still to choose
	offered uint64 // M, so far
	// finished and lost count the packets that came back and that did not.
	finished, lost uint64
}

// startQuorum carries on from the packets that the ledger has any part of.
func (s *Scheduler) startQuorum() {
	s.quorum = &quorum{missing: s.config.Packets}
	s.chooseFrom(s.work.book)
	s.work.redo(s.work.book.Remove(ledger.All, func(leaf ledger.Leaf) bool {
		return !s.quorum.chosen.Contains(leaf.Range)
	}))
	s.offerPackets()
}

func (s *Scheduler) chooseFrom(book *ledger.Ledger) {
	end := s.config.FixedPacket(s.config.MaxPackets - 1).End
	for _, done := range book.Ranges() {
		for sample := done.First; sample < min(done.End, end) && s.quorum.missing > 0; {
			r := s.config.packetOf(sample)
			s.Want(r)
			s.choose(r)
			sample = r.End
		}
	}
}

// offerPackets raises M as far as it should now go.
func (s *Scheduler) offerPackets() {
	q := s.quorum
	if q.missing == 0 || s.work.failure != nil {
		return
	}
	m := s.config.MaxPackets
	if s.config.AutoPackets {
		// Laplace's rule, with a prior of nine packets in ten coming back.
		rate := float64(q.finished+9) / float64(q.finished+q.lost+10)
		m = min(m, packetsNeeded(s.config.Packets, rate))
	}
	if m > q.offered {
		s.Want(ledger.Range{First: s.config.FixedPacket(q.offered).First, End: s.config.FixedPacket(m - 1).End})
		q.offered = m
	}
}

// packetsNeeded is the least M for which n of M packets finish with quorumConfidence, if each does
// so with the given probability. It adds up the chances that the nth success follows k failures.
func packetsNeeded(n uint64, rate float64) uint64 {
	logChance, sum := float64(n)*math.Log(rate), 0.0
	for k := uint64(0); ; k++ {
		if sum += math.Exp(logChance); sum >= quorumConfidence {
			return n + k
		}
		logChance += math.Log((1 - rate) * float64(n+k) / float64(k+1))
	}
}

// countPacket merges a finished packet, unless N others came first.
func (s *Scheduler) countPacket(p *packet) {
	p.owed = false
	s.quorum.finished++
	if s.work.wanted.Contains(p.Range) {
		s.record(p.worker, p.parts, p.busy)
		s.choose(p.Range)
	} else {
		s.work.release(p.Range)
	}
}

// choose makes a packet one of the N, and cancels the rest if it is the last.
func (s *Scheduler) choose(r ledger.Range) {
	q := s.quorum
	if q.chosen.Contains(r) {
		return
	}
	q.chosen.Add(r)
	if q.missing--; q.missing > 0 {
		return
	}
	spare := ledger.Set{ledger.All}
	for _, counted := range q.chosen {
		spare.Remove(counted)
	}
	s.withdraw(spare)
}
