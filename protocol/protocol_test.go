package protocol

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"net"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// The bytes of the messages that carry the work are part of the protocol's version.
func TestWorkMessagesKeepTheirBytes(t *testing.T) {
	for want, m := range map[string]Message{
		"0e0a85071904001908001004":                 &Assign{Packet: 7, First: 1024, End: 2048, Grain: 16, Step: 4},
		"0f03820700":                               &Trim{Packet: 7},
		"10128907818300014278791903e800f5f6000000": &Report{Packet: 7, Parts: []Part{{End: 1, Tally: []byte("xy")}}, Busy: 1000, Last: true},
	} {
		data := Append(nil, m)
		if got := hex.EncodeToString(data); got != want {
			t.Errorf("a %T is %s, want %s", m, got, want)
		}
		if back, n, err := Decode(data); err != nil || n != len(data) || !reflect.DeepEqual(back, m) {
			t.Errorf("a %T comes back as %+v, %d, %v", m, back, n, err)
		}
		for cut := range data {
			if m, n, err := Decode(data[:cut]); m != nil || n != 0 || err != nil {
				t.Errorf("the first %d bytes of %s decode as %v, %d, %v", cut, want, m, n, err)
			}
		}
	}
}

func TestMessagesPastALimitAreRefused(t *testing.T) {
	for want, data := range map[string][]byte{
		"no message is of kind": {200, 0},
		"over the limit":        binary.AppendUvarint([]byte{3}, MaxMessageBytes+1),
		"a bad Trim":            {15, 1, 0xff},
		"-1 threads":            Append(nil, &Hello{Capacity: Capacity{Threads: -1}}),
		"addresses":             Append(nil, &Refer{To: Address{Addrs: make([][]byte, MaxAddrs+1)}}),
		"offers":                Append(nil, &News{Offers: make([]Offer, MaxOffers+1)}),
		"bytes of text":         Append(nil, &Bye{Text: strings.Repeat("x", 3*MaxTextBytes)}),
	} {
		if _, _, err := Decode(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// Whatever decodes can be sent on, as a follower sends on a lead's figures.
func FuzzDecode(f *testing.F) {
	for _, kind := range kinds {
		if kind != nil {
			f.Add(Append(nil, reflect.New(kind.Elem()).Interface()))
		}
	}
	f.Add(Append(nil, &Report{Parts: []Part{{End: 1, Tally: []byte{1}}}, Failure: &Failure{Message: "m"}}))
	f.Add(Append(nil, &News{Offers: []Offer{{Rate: 1.5, From: Address{Addrs: [][]byte{{1}}}}}, Cancels: [][]byte{{2}}}))
	f.Add(Append(nil, &Held{Checkpoint: dagcbor.Link{Cid: dagcbor.Raw(nil).CID}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, _, err := Decode(data)
		if err != nil || m == nil {
			return
		}
		once := Append(nil, m)
		if again, _, err := Decode(once); err != nil || !bytes.Equal(Append(nil, again), once) {
			t.Errorf("%+v comes back as %+v, %v", m, again, err)
		}
	})
}

// pipe is one end of a stream in memory, which counts its writes.
type pipe struct {
	net.Conn
	writes atomic.Int32
}

func (p *pipe) Write(data []byte) (int, error) {
	p.writes.Add(1)
	return p.Conn.Write(data)
}

func (p *pipe) CloseWrite() error { return p.Close() }
func (p *pipe) Reset() error      { return p.Close() }

// inBubble gives a test two joined Conns under a fake clock. The far one never speaks by itself.
func inBubble(t *testing.T, test func(t *testing.T, near, far *Conn, wire *pipe)) {
	synctest.Test(t, func(t *testing.T) {
		a, b := net.Pipe()
		wire := &pipe{Conn: a}
		near, far := NewConn(wire, Pulse), NewConn(&pipe{Conn: b}, time.Hour)
		defer near.Close()
		defer far.Close()
		test(t, near, far, wire)
	})
}

func TestLazyMessagesTravelTogether(t *testing.T) {
	inBubble(t, func(t *testing.T, near, far *Conn, wire *pipe) {
		start := time.Now()
		for i := range 100 {
			near.SendLazily(&Trim{Packet: uint64(i)}, 1000)
		}
		for i := range 100 {
			if trim, err := As[*Trim](far.Next()); err != nil || trim.Packet != uint64(i) || far.More() != (i < 99) {
				t.Fatalf("message %d is %v, %v", i, trim, err)
			}
		}
		if wire.writes.Load() != 1 || time.Since(start) != patience {
			t.Errorf("they took %d writes and %v", wire.writes.Load(), time.Since(start))
		}
		near.SendLazily(&Want{}, 1)
		if _, err := far.Next(); err != nil || time.Since(start) != patience {
			t.Errorf("a full batch came after %v, with %v", time.Since(start)-patience, err)
		}
	})
}

func TestPulseKeepsAQuietStreamOpen(t *testing.T) {
	inBubble(t, func(t *testing.T, near, far *Conn, _ *pipe) {
		time.AfterFunc(10*Silence, func() { near.End(&Bye{Reason: Finished}) })
		_, err := far.Next()
		if bye, ok := errors.AsType[*Bye](err); !ok || bye.Reason != Finished {
			t.Errorf("got %v", err)
		}
	})
}

func TestFrozenPeerStallsNoSender(t *testing.T) {
	inBubble(t, func(t *testing.T, near, _ *Conn, _ *pipe) {
		start := time.Now()
		for range 1000 {
			near.Send(&Block{Data: make([]byte, 1000)})
		}
		if time.Since(start) != 0 {
			t.Error("sending waited for the peer")
		}
		if _, err := near.Next(); !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(start) != Silence {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}

func TestFloodIsReadAtTheRateLimit(t *testing.T) {
	inBubble(t, func(t *testing.T, near, far *Conn, _ *pipe) {
		start := time.Now()
		for range MaxMessageRate / 10 {
			near.Send(&Want{})
		}
		near.End()
		for _, err := far.Next(); err == nil; _, err = far.Next() {
		}
		if took := time.Since(start); took < 80*time.Millisecond || took > 100*time.Millisecond {
			t.Errorf("a tenth of a second's messages took %v", took)
		}
	})
}

func TestStreamsOfOneMemberShareItsAllowance(t *testing.T) {
	inBubble(t, func(t *testing.T, near, far *Conn, _ *pipe) {
		var allowance Allowance
		const others = MaxPendingBytes - 50_000
		allowance.pending.Store(others)
		far.Share(&allowance)
		near.Send(&Block{Data: make([]byte, 30_000)}, &Block{Data: make([]byte, 30_001)}, &Welcome{})
		if _, err := far.ReceiveBundle(Bundle{}); err == nil || !strings.Contains(err.Error(), "under way") {
			t.Errorf("got %v", err)
		}
		if far.Close(); allowance.pending.Load() != others {
			t.Errorf("a closed stream still has %d bytes pending", allowance.pending.Load()-others)
		}
	})
}

func TestBundleNamesBlocksByTheirOwnBytes(t *testing.T) {
	inBubble(t, func(t *testing.T, near, far *Conn, _ *pipe) {
		large, claimed := dagcbor.Raw(bytes.Repeat([]byte("source"), 100_000)), dagcbor.Encoded([]byte{1})
		near.Send(append(Blocks([]dagcbor.Block{large, {CID: claimed.CID, Data: []byte{2}}}), &Welcome{})...)
		bundle := Bundle{}
		if _, err := As[*Welcome](far.ReceiveBundle(bundle)); err != nil {
			t.Fatal(err)
		}
		if data, err := bundle.Get(large.CID); err != nil || !bytes.Equal(data, large.Data) {
			t.Errorf("the large block comes back with %d bytes and %v", len(data), err)
		}
		if _, err := bundle.Get(claimed.CID); err == nil {
			t.Error("other bytes pass for a block")
		}
	})
}

func TestBlocksThatNothingNeedsAreRefused(t *testing.T) {
	inBubble(t, func(t *testing.T, near, far *Conn, _ *pipe) {
		near.Send(&Held{}, &Block{}, &Held{})
		if _, err := far.ReceiveBundle(Bundle{}); err != nil {
			t.Errorf("a message alone gives %v", err)
		}
		if _, err := far.ReceiveBundle(Bundle{}); err == nil {
			t.Error("a follower can pile up blocks between its acknowledgements")
		}
	})
}

func TestALargeMessageLeavesNoLargeBuffer(t *testing.T) {
	inBubble(t, func(t *testing.T, near, far *Conn, _ *pipe) {
		near.Send(&Block{Data: make([]byte, 1<<20)}, &Want{})
		if _, err := far.Next(); err != nil || cap(far.unread) > writeSize {
			t.Errorf("got %v, and %d bytes are kept that no allowance counts", err, cap(far.unread))
		}
		if _, err := As[*Want](far.Next()); err != nil {
			t.Error(err)
		}
	})
}

func TestReportsThatTravelTogetherShareOneSeal(t *testing.T) {
	inBubble(t, func(t *testing.T, near, far *Conn, _ *pipe) {
		var signed []Transcript
		near.SealWith(func(t Transcript) *Seal {
			signed = append(signed, t)
			return &Seal{}
		})
		for range 100 {
			near.SendLazily(&Report{Parts: []Part{{First: 4, End: 8}}}, 1000)
		}
		large := &Report{Parts: []Part{{End: 1, Tally: make([]byte, sealBytes)}}}
		near.End(large, large, &Bye{Reason: Leaving})
		var heard []Transcript
		m, err := far.Next()
		for ; err == nil; m, err = far.Next() {
			if _, ok := m.(*Seal); ok {
				heard = append(heard, far.Heard())
			}
		}
		if _, bye := errors.AsType[*Bye](err); !bye || !slices.Equal(heard, signed) || len(heard) != 2 || heard[0].Samples != 401 || heard[0].Hash == heard[1].Hash {
			t.Errorf("signed %v, heard %v, and ended with %v", signed, heard, err)
		}
	})
}

func TestReportsWithoutASealAreRefused(t *testing.T) {
	large := &Report{Parts: []Part{{End: 1, Tally: make([]byte, sealBytes)}}}
	for _, next := range []Message{&Alive{}, large} {
		inBubble(t, func(t *testing.T, near, far *Conn, _ *pipe) {
			near.Send(large, next)
			if _, err := far.Receive(); err != nil || !far.Unsealed() {
				t.Fatalf("got %v", err)
			}
			if _, err := far.Receive(); err == nil || !strings.Contains(err.Error(), "does not sign") {
				t.Errorf("a %T in place of a Seal gives %v", next, err)
			}
		})
	}
}
