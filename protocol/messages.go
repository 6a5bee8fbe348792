package protocol

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// Messages of every protocol.
type (
	// Alive fills a silence.
	Alive struct{}

	// Bye is the last message on a stream.
	Bye struct {
		Reason Reason
		Text   string
		// ProgramFailed says that a volunteer refuses because the job's native program has failed there.
		ProgramFailed bool
	}

	// Block is one of the blocks that the next Welcome or Saved needs. Its CID follows from it.
	Block struct {
		Raw  bool
		Data []byte
	}
)

// A Reason says why a stream ends.
type Reason string

// The reasons.
const (
	Finished  Reason = "finished"
	Failed    Reason = "failed"
	Cancelled Reason = "cancelled"
	// Leaving says that the job goes on without the sender. From a lead, it asks a holder to take over.
	Leaving Reason = "leaving"
	// Absent says that the sender has no such job, or has no room in it now.
	Absent Reason = "absent"
	// Refused says that asking again is no use.
	Refused Reason = "refused"
	// Excluded says that the sender has caught the receiver returning a wrong result. Another lead
	// or relay of the job may still take it on.
	Excluded Reason = "excluded"
)

// EndsJob reports whether the reason holds for the job, and not just for one stream.
func (r Reason) EndsJob() bool { return r == Finished || r == Failed || r == Cancelled }

// Refusal returns the Bye that gives err as the reason not to ask again.
func Refusal(err error) *Bye { return &Bye{Reason: Refused, Text: Clip(err.Error())} }

// Clip fits a text to a message.
func Clip(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), MaxTextBytes)], "")
}

// Error makes a Bye the error of the exchange that it cut short.
func (b *Bye) Error() string {
	if b.Text != "" {
		return b.Text
	}
	return string(b.Reason)
}

func (b *Bye) check() error {
	return atMost("bytes of text", len(b.Reason)+len(b.Text), 2*MaxTextBytes)
}

// Messages of the Work protocol.
type (
	// Hello opens the stream.
	Hello struct {
		Submission dagcbor.Link
		Capacity   Capacity
		// Insist says that the volunteer could not reach the relay that it was referred to.
		Insist bool
		// Declines, if set, says why the volunteer will not work for the job.
		Declines string
		// Clock is in nanoseconds on the sender's own clock, here and in the messages below. Waited is
		// how long ago it heard of the job.
		Clock  int64
		Waited time.Duration
	}

	// Capacity says how much a volunteer can take, whenever that changes.
	Capacity struct {
		Threads  int // its own and its pool's
		Pool     int // the nodes below it
		CanRelay bool
	}

	// Welcome accepts a volunteer. The job's blocks come before it.
	Welcome struct {
		// Stream sets this stream's Seals apart from any other's.
		Stream uint64
	}

	// Prepared says that the volunteer has compiled the job, and how long that took.
	Prepared struct {
		Clock int64
		Took  time.Duration
	}

	// Pool carries the latest of a relay's event log.
	Pool struct {
		Clock int64
		Log   []byte
	}

	// Refer sends a volunteer on to another, which will relay for it.
	Refer struct{ To Address }

	// Assign gives the volunteer a packet: the samples from First up to End, in parts that start at
	// Step samples and grow to Grain.
	Assign struct {
		_                       struct{} `cbor:",toarray"`
		Packet                  uint64
		First, End, Grain, Step uint64
	}

	// Trim says that a packet now ends at End. An End of 0 cancels it.
	Trim struct {
		_           struct{} `cbor:",toarray"`
		Packet, End uint64
	}

	// Report carries the next parts of a packet.
	Report struct {
		_      struct{} `cbor:",toarray"`
		Packet uint64
		Parts  []Part
		Busy   time.Duration
		// Witness is a digest of random numbers that the parts drew.
		Witness uint64
		Last    bool
		Failure *Failure
		// Wasted is the time of a part that was cancelled under way.
		Wasted time.Duration
		Thread int
		Clock  int64
	}

	// Seal follows each run of Reports, with the signature of the sender's home on their Transcript.
	Seal struct {
		_         struct{} `cbor:",toarray"`
		Signature [64]byte
	}

	// Trace tells a relay that its result for the samples from First up to End is wrong.
	Trace struct{ First, End uint64 }

	// Account is what a relay has found out about results that it has already reported.
	Account struct {
		// Retracted holds the first and the end of each range in which a caught liar had a hand.
		Retracted [][2]uint64
		// Caught holds the peer IDs of those liars.
		Caught []string
		// Traced answers Trace, and Found says that a member of the pool was to blame.
		Traced, Found bool
	}

	// A Part is the encoded tally of the samples from First up to End.
	Part struct {
		_          struct{} `cbor:",toarray"`
		First, End uint64
		Tally      []byte
	}

	// A Failure is a sample that the model cannot compute.
	Failure struct {
		Sample  uint64
		File    string
		Line    int
		Message string
	}
)

// An Address is a peer ID and the multiaddresses at which it may be reached, all in binary.
type Address struct {
	Peer  []byte
	Addrs [][]byte
}

func (a Address) check() error { return atMost("addresses", len(a.Addrs), MaxAddrs) }
func (r *Refer) check() error  { return r.To.check() }

func (h *Hello) check() error {
	return errors.Join(h.Capacity.check(), atMost("bytes of text", len(h.Declines), MaxTextBytes))
}

func (a *Account) check() error {
	err := atMost("ranges and names", len(a.Retracted)+len(a.Caught), MaxRetracted)
	for _, name := range a.Caught {
		err = cmp.Or(err, atMost("bytes in a peer ID", len(name), maxPeerIDBytes))
	}
	return err
}

func (c *Capacity) check() error {
	const most = 1 << 24
	return errors.Join(atMost("threads", c.Threads, most), atMost("nodes in a pool", c.Pool, most))
}

func (r *Report) check() error {
	if r.Failure == nil {
		return nil
	}
	return atMost("bytes of text", len(r.Failure.File)+len(r.Failure.Message), 2*MaxTextBytes)
}

// Messages of the Hold, Watch and Recall protocols.
type (
	// Follow opens a Watch stream.
	Follow struct {
		Submission dagcbor.Link
		// Holder offers to take over if the lead vanishes.
		Holder bool
	}

	// Saved announces a checkpoint. The blocks that the stream's last checkpoint lacked come before it.
	Saved struct {
		Submission []byte // signed
		Checkpoint dagcbor.Link
		// Signature is the checkpoint's CID, signed by the home that made it.
		Signature []byte
		Term      uint64
		// Rank is the receiver's place in the line to take over.
		Rank int
		// Spare says that the submitter has the result, so that the copy may be evicted.
		Spare   bool
		Figures Figures
		// Log names the job's event log, if that came among the blocks.
		Log dagcbor.Link
	}

	// Figures are a lead's measurements, which no checkpoint holds.
	Figures struct {
		Rate              float64
		Threads, Workers  int
		Packets, Replayed uint64
		Pools             map[string]int
		Excluded          []string
	}

	// Held says that a checkpoint is on the sender's disk.
	Held struct{ Checkpoint dagcbor.Link }

	// Ask opens a Recall stream with the CID of a job or of a checkpoint.
	Ask struct {
		ID dagcbor.Link
		// Exact asks for that checkpoint, and not for its job's latest.
		Exact bool
	}

	// Have answers Ask.
	Have struct {
		Samples uint64
		Final   bool
	}

	// Want asks for what Have described, which comes as Blocks and a Saved.
	Want struct{}
)

// News is what the board holds. It is gossiped, and exchanged by members that have just met.
type News struct {
	Offers []Offer
	// Cancels are submissions, each signed again to say that it has ended.
	Cancels [][]byte
}

// An Offer says where a job's packets are to be had.
type Offer struct {
	Submission []byte // signed
	From       Address
	// Pool is set if From is a relay, and the offer is for that pool alone.
	Pool string
	// Term grows with each change of lead. Of two leads, the one with the later term stays.
	Term uint64
	// Serial grows with each repeat of the offer, and Age is how long ago this one was made.
	Serial uint64
	Age    time.Duration
	Done   uint64
	Rate   float64
	// Withdrawn ends the offer.
	Withdrawn bool
}

func (n *News) check() error {
	err := errors.Join(atMost("offers", len(n.Offers), MaxOffers), atMost("cancels", len(n.Cancels), MaxOffers))
	for _, offer := range n.Offers {
		err = errors.Join(err, offer.From.check(), atMost("bytes in a pool's name", len(offer.Pool), MaxTextBytes))
	}
	return err
}

// An Advert is how a node describes itself to each member that it meets.
type Advert struct {
	Numerics  int
	Volunteer bool
	Pool      string

	Cores         int
	Memory        float64 // GiB
	OS, Arch, ISA string
	Speed         float64 // of one thread
	Tags          map[string]string
}
