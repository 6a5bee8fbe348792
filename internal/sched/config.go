package sched

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/tally"
)

// Config holds a job's choices. The zero value is the default, without audits.
type Config struct {
	// Factor is F: a packet is at most 1/(F×P) of the work that is left, on P threads.
	Factor int
	// Width is how many samples cost no more than one: 16 in the lane engine, 1 when paced.
	Width uint64
	// Batch is how many samples a runner needs at once to reach its full speed.
	Batch uint64
	// Outputs, unless 0, is how many outputs every tally must have.
	Outputs int
	// Samples is the job's size, at each point.
	Samples uint64
	// Packets, unless 0, cuts Samples into that many equal packets, whatever the workers' speed.
	Packets uint64
	// MaxPackets, if above Packets, is M of N-out-of-M: there are M packets of Samples/Packets,
	// and the first N to finish count. Such a job calls no Want.
	MaxPackets uint64
	// AutoPackets offers only as many of the MaxPackets as the completion rate calls for.
	AutoPackets bool
	// Rung, if set, returns the first place above a sample that no packet may cross.
	Rung func(sample uint64) uint64
	// Dropped, if set, is told of samples that have been taken out of the ledger. It returns any more
	// that it has taken out because of them.
	Dropped func(ledger.Set) ledger.Set
	// FanIn is how many remote workers are served directly; see Place.
	FanIn int
	// Audit is the share of remote workers' samples that is replayed. Unless it is 0, a Local
	// worker must join, and it replays on one thread even if it offers none.
	Audit float64
	// Agree, if set, says whether a replay bears out a claim without having the same bits.
	Agree func(claim, replay *tally.Tally) bool
	// Secret seeds the choice of what to replay. Draw it afresh from crypto/rand.
	Secret [32]byte
	// Witness, if set, returns a digest of some of the random numbers that a span draws. It must be
	// far quicker than computing the span.
	Witness func(span ledger.Range) uint64
}

// Validate says what is wrong with the choices, in the user's words.
func (c Config) Validate() error {
	switch {
	case c.Factor < 0:
		return errors.New("--factor must be at least 1")
	case !(c.Audit >= 0 && c.Audit <= 1):
		return errors.New("--audit must be between 0 and 1")
	case c.Packets > c.Samples:
		return fmt.Errorf("%d samples cannot fill %d packets: lower --packets", c.Samples, c.Packets)
	case c.MaxPackets == 0:
		return nil
	case c.Packets == 0:
		return errors.New("--max-packets needs --packets")
	case c.MaxPackets < c.Packets:
		return fmt.Errorf("--max-packets must be at least --packets, which is %d", c.Packets)
	case c.MaxPackets > c.Packets && c.Samples%c.Packets != 0:
		return fmt.Errorf("--max-packets needs equal packets: make --samples a multiple of %d", c.Packets)
	case c.MaxPackets > ledger.Limit/(c.Samples/c.Packets):
		return errors.New("--max-packets asks for more samples than a series has")
	}
	return nil
}

// FixedPacket returns the range of packet i, for a job with Packets.
func (c Config) FixedPacket(i uint64) ledger.Range {
	return ledger.Range{First: scale(i, c.Samples, c.Packets, 0), End: scale(i+1, c.Samples, c.Packets, 0)}
}

// packetOf returns the fixed packet that holds a sample.
func (c Config) packetOf(sample uint64) ledger.Range {
	return c.FixedPacket(scale(sample, c.Packets, c.Samples, c.Packets-1))
}

// scale returns (x×times + plus) / over, whose result must fit.
func scale(x, times, over, plus uint64) uint64 {
	high, low := bits.Mul64(x, times)
	low, carry := bits.Add64(low, plus, 0)
	quotient, _ := bits.Div64(high+carry, low, over)
	return quotient
}
