// Package protocol defines what nodes say to each other, and the limits on it.
//
// A message is a kind, a length and a body in CBOR. Jobs and tallies travel as CIDs and bounded
// bytes, so this package knows nothing of what they mean. Anything that a peer sends is either
// decoded or an error.
package protocol

import (
	"encoding/binary"
	"fmt"
	"reflect"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// The libp2p protocols. Each carries messages over a Conn.
const (
	// Work is opened by a volunteer, to take packets from a lead or a relay.
	Work = "/montemesh/work/1"
	// Hold is opened by a lead, to ask a member to keep its checkpoints.
	Hold = "/montemesh/hold/1"
	// Watch is opened by a member, to ask a lead for its checkpoints.
	Watch = "/montemesh/watch/1"
	// Recall is opened by a member, to ask another what it has of a job.
	Recall = "/montemesh/recall/1"
	// Board is opened by either of two members, to exchange News.
	Board = "/montemesh/board/1"
	// Build is opened by a volunteer, to ask its lead for an executable.
	Build = "/montemesh/build/1"
	// Trust is opened by either of two members, to pass on the admins' list.
	Trust = "/montemesh/trust/1"
)

// JobsTopic is the gossip topic on which leads publish News.
const JobsTopic = "jobs/1"

// PoolTopic is the gossip topic on which the relays of a pool publish News.
func PoolTopic(pool string) string { return "pool/1/" + pool }

// Limits on what a peer may send.
const (
	MaxMessageBytes = 16 << 20
	// MaxPayloadBytes is the most of a file that fits in a message.
	MaxPayloadBytes = 15 << 20
	// MaxBundleBytes bounds the Blocks that lead up to one Welcome or Saved.
	MaxBundleBytes = 64 << 20
	// MaxHeldPackets bounds the packets that wait at one volunteer.
	MaxHeldPackets = 1 << 20
	MaxTextBytes   = 4 << 10
	MaxOffers      = 256
	MaxAddrs       = 32
	// MaxRetracted bounds the ranges and names in one Account.
	MaxRetracted   = 1 << 16
	maxPeerIDBytes = 128
)

// A Message is a pointer to one of the types in kinds.
type Message any

// kinds gives each message its first byte. A number is never used again for another message.
var kinds = [...]reflect.Type{
	1: reflect.TypeFor[*Alive](),
	2: reflect.TypeFor[*Bye](),
	3: reflect.TypeFor[*Block](),

	10: reflect.TypeFor[*Hello](),
	11: reflect.TypeFor[*Welcome](),
	12: reflect.TypeFor[*Refer](),
	13: reflect.TypeFor[*Capacity](),
	14: reflect.TypeFor[*Assign](),
	15: reflect.TypeFor[*Trim](),
	16: reflect.TypeFor[*Report](),
	17: reflect.TypeFor[*Trace](),
	18: reflect.TypeFor[*Account](),
	19: reflect.TypeFor[*Seal](),

	50: reflect.TypeFor[*AskBuild](),
	51: reflect.TypeFor[*Built](),
	52: reflect.TypeFor[*Rolls](),
	53: reflect.TypeFor[*Parked](),
	54: reflect.TypeFor[*Piece](),

	20: reflect.TypeFor[*Follow](),
	21: reflect.TypeFor[*Saved](),
	22: reflect.TypeFor[*Held](),
	23: reflect.TypeFor[*Ask](),
	24: reflect.TypeFor[*Have](),
	25: reflect.TypeFor[*Want](),

	30: reflect.TypeFor[*News](),

	40: reflect.TypeFor[*Prepared](),
	41: reflect.TypeFor[*Pool](),
}

var kindOf = func() map[reflect.Type]byte {
	index := map[reflect.Type]byte{}
	for kind, t := range kinds {
		if t != nil {
			index[t] = byte(kind)
		}
	}
	return index
}()

// checked is a message with limits beyond its size.
type checked interface{ check() error }

// Append appends a message to buffer, as it goes on the wire.
func Append(buffer []byte, m Message) []byte {
	kind, known := kindOf[reflect.TypeOf(m)]
	body, err := dagcbor.Marshal(m)
	if !known || err != nil {
		panic(fmt.Sprintf("protocol: cannot send a %T: %v", m, err))
	}
	return append(binary.AppendUvarint(append(buffer, kind), uint64(len(body))), body...)
}

// Decode reads the first message in data and returns its length. If data ends before the message
// does, the length is 0.
func Decode(data []byte) (Message, int, error) {
	start, end, err := frame(data)
	if end == 0 {
		return nil, 0, err
	}
	t := kinds[data[0]].Elem()
	m := reflect.New(t).Interface()
	err = dagcbor.Unmarshal(data[start:end], m)
	if limited, ok := m.(checked); ok && err == nil {
		err = limited.check()
	}
	if err != nil {
		return nil, 0, fmt.Errorf("a bad %s message: %w", t.Name(), err)
	}
	return m, end, nil
}

// frame returns where the body of the first message lies, or zeros if it is not all there.
func frame(data []byte) (start, end int, err error) {
	if len(data) == 0 {
		return 0, 0, nil
	}
	if int(data[0]) >= len(kinds) || kinds[data[0]] == nil {
		return 0, 0, fmt.Errorf("no message is of kind %d", data[0])
	}
	size, width := binary.Uvarint(data[1:])
	if width < 0 || size > MaxMessageBytes {
		return 0, 0, fmt.Errorf("a message is over the limit of %d bytes", MaxMessageBytes)
	}
	if start = 1 + width; width == 0 || len(data) < start+int(size) {
		return 0, 0, nil
	}
	return start, start + int(size), nil
}

func atMost(what string, n, limit int) error {
	if n < 0 || n > limit {
		return fmt.Errorf("%d %s, and the limit is %d", n, what, limit)
	}
	return nil
}
