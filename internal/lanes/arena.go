package lanes

import (
	"math/bits"
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
)

// Samples that have a memory keep it in an arena. Each has a seat, a number that it carries as a
// variable, and its word at an address is in that address's row at the seat's place. Lanes that
// are at the same point of a loop over an array thus share cache lines.

const (
	// MaxMemory is the most words of memory that a sample may have in lanes.
	MaxMemory = 1 << 15
	minSeats  = 256
	// An arena should keep to arenaWords for the cache's sake, and gives up seats to keep to maxArenaWords.
	arenaWords, maxArenaWords = 1 << 19, 1 << 21
	// spareSeats follow the others in a row. The first is for the lanes that pad a frame.
	spareSeats = 8
)

// SetMemory gives each sample that many words, up to MaxMemory. One that reserves more fails.
// It must be called before Start if the program uses memory.
func (m *Machine) SetMemory(words int) {
	rows := 1 << bits.Len(uint(max(words, 1)-1))
	m.seats = min(max(arenaWords/rows, minSeats), Width, maxArenaWords/rows)
	m.makeScratch(rows * (m.seats + spareSeats))
	m.setUniform(lastAddress, uint64(rows-1))
	m.setUniform(rowLength, uint64(m.seats+spareSeats))
	m.setUniform(firstRow, uint64(m.program.scratch*stride))
}

func (m *Machine) freeAllSeats() {
	m.freeSeats = m.freeSeats[:0]
	for seat := range m.seats {
		m.freeSeats = append(m.freeSeats, uint64(m.seats-1-seat))
	}
}

// seatNewLanes hands out seats to the lanes of the first frame.
func (m *Machine) seatNewLanes(f *frame) {
	if m.inFlight == f.n {
		m.freeAllSeats()
		m.gang.form(f.n)
	} else {
		m.gang.disband()
	}
	left := len(m.freeSeats) - f.n
	copy(f.columns.at(seatSlot)[:], m.freeSeats[left:])
	slices.Reverse(f.columns.at(seatSlot)[:f.n])
	m.freeSeats = m.freeSeats[:left]
}

// seatPadding keeps the lanes that kernels run beyond the frame's end out of others' memory.
func (m *Machine) seatPadding(f *frame) {
	fill(f.columns[seatSlot*stride+f.n:][:maxPassLanes], uint64(m.seats))
}

// access adds a load or a store to the region, which then takes the start of a row in the scratch
// area, where the arena lies. A reservation becomes a check.
func (f *flow) access(r *region, v, active *ir.Value) *ir.Value {
	g, args := &r.graph, r.values(v.Args)
	if v.Op == ir.Reserve {
		tooMany := g.Op(ir.Less, r.uniform(lastAddress), g.Op(ir.Sub, args[0], g.Int(1)))
		r.failed = g.Op(ir.Or, r.failed, g.Op(ir.And, active, tooMany))
		return nil
	}
	// The mask keeps a sample in its own memory, whatever the address.
	row := g.Op(ir.Mul32, g.Op(ir.And, args[0], r.uniform(lastAddress)), r.uniform(rowLength))
	row = g.Op(ir.Add, row, r.uniform(firstRow))
	if v.Op == ir.Load {
		loaded := r.load(row, v.Type)
		if v.Type == ir.Int {
			return g.Op(ir.Within, loaded, g.Int(v.Range.Min), g.Int(v.Range.Max))
		}
		return loaded
	}
	// Lanes that must not store put back what is there. Some CPUs would start no later load for as
	// long as the address waited for the condition.
	content := args[1]
	if !active.IsTrue() {
		content = g.Op(ir.Select, active, content, r.load(row, content.Type))
	}
	r.contents = map[*ir.Value]*ir.Value{row: content}
	return g.Unique(ir.Store, v.Type, row, content)
}

func (r *region) load(row *ir.Value, t ir.Type) *ir.Value {
	if known := r.contents[row]; known == nil || known.Type != t {
		r.contents[row] = r.graph.Unique(ir.Load, t, row)
	}
	return r.contents[row]
}

// access expands a region's load or store, whose arguments have become args.
func (e *expander) access(v *ir.Value, args []*ir.Value) *ir.Value {
	if !e.isAgreed(v.Args[0]) {
		args[0] = e.Op(ir.Add, args[0], e.seat)
		return e.Unique(v.Op, v.Type, args...)
	}
	access := e.Unique(v.Op, v.Type, args...)
	access.Bits = wholeRow
	return access
}
