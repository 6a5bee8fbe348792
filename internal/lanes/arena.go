package lanes

import (
	"math/bits"

	"github.com/montemesh/montemesh/internal/ir"
)

// Samples that have a memory keep it in an arena. Each has a seat, a number that it carries as a
// variable, and its word at an address is in that address's row at the seat's place. Lanes that
// are at the same point of a loop over an array thus share cache lines.

const (
	// MaxMemory is the most words of memory that a sample may have in lanes.
	MaxMemory = 1 << 13
	minSeats  = 256
	// arenaWords is the size that an arena should keep to, for the cache's sake.
	arenaWords = 1 << 19
	// spareSeats follow the others in a row. The first takes the stores of lanes that must not make any.
	spareSeats = 8
)

// SetMemory gives each sample that many words, up to MaxMemory. One that reserves more fails.
// It must be called before Start if the program uses memory.
func (m *Machine) SetMemory(words int) {
	rows := 1 << bits.Len(uint(max(words, 1)-1))
	m.seats = min(max(arenaWords/rows, minSeats), Width)
	m.arena = alignedWords(rows * (m.seats + spareSeats))
	m.setUniform(lastAddress, uint64(rows-1))
	m.setUniform(rowLength, uint64(m.seats+spareSeats))
	m.setUniform(spareSeat, uint64(m.seats))
}

func (m *Machine) freeAllSeats() {
	m.freeSeats = m.freeSeats[:0]
	for seat := range m.seats {
		m.freeSeats = append(m.freeSeats, uint64(seat))
	}
}

// seatNewLanes hands out seats to the lanes of the first frame.
func (m *Machine) seatNewLanes(f *frame) {
	left := len(m.freeSeats) - f.n
	copy(f.columns.at(seatSlot)[:], m.freeSeats[left:])
	m.freeSeats = m.freeSeats[:left]
}

// seatPadding keeps the lanes that kernels run beyond the frame's end out of others' memory.
func (m *Machine) seatPadding(f *frame) {
	fill(f.columns[seatSlot*stride+f.n:][:maxPassLanes], uint64(m.seats))
}

// access adds a load or a store to the region, which then takes an index into the arena.
// A reservation becomes a check.
func (f *flow) access(r *region, v, active *ir.Value) *ir.Value {
	g, args := &r.graph, r.values(v.Args)
	if v.Op == ir.Reserve {
		tooMany := g.Op(ir.Less, r.uniform(lastAddress), g.Op(ir.Sub, args[0], g.Int(1)))
		r.failed = g.Op(ir.Or, r.failed, g.Op(ir.And, active, tooMany))
		return nil
	}
	seat := r.value(f.seat)
	if v.Op == ir.Store {
		seat = g.Op(ir.Select, active, seat, r.uniform(spareSeat))
	}
	// The mask keeps a sample in its own memory, whatever the address.
	row := g.Op(ir.Mul32, g.Op(ir.And, args[0], r.uniform(lastAddress)), r.uniform(rowLength))
	args[0] = g.Op(ir.Add, row, seat)
	return g.Unique(v.Op, v.Type, args...)
}
