package lanes

import (
	"math/bits"
	"unsafe"
)

// A frame holds the variables of the n lanes that wait at a step.
type frame struct {
	columns columns
	n       int
}

// append copies those slots of all the lanes of other.
func (f *frame) append(other *frame, slots []int) {
	if other.n == 0 {
		return
	}
	for _, slot := range slots {
		copy(f.columns.at(slot)[f.n:], other.columns.at(slot)[:other.n])
	}
	f.n += other.n
}

// A mover has the space for moving lanes.
type mover struct {
	leaving, filling laneList
	spare            columns
}

// send appends those slots of the chosen lanes to another frame.
func (m *mover) send(from *frame, chosen *bitmap, to *frame, slots []int) {
	list := chosen.list(&m.leaving)
	for _, slot := range slots {
		gather(to.columns.at(slot)[to.n:], from.columns.at(slot), list)
	}
	to.n += len(list)
}

// remove takes lanes out of f, and fills their places in those slots with its last lanes.
func (m *mover) remove(f *frame, gone *bitmap, slots []int) {
	staying := fullBitmap(f.n)
	f.n -= gone.count()
	kept := fullBitmap(f.n)
	var holes, fillers bitmap
	for i := range gone {
		holes[i], fillers[i] = gone[i]&kept[i], staying[i]&^gone[i]&^kept[i]
	}
	to, from := holes.list(&m.leaving), fillers.list(&m.filling)
	for _, slot := range slots {
		shuffle(f.columns.at(slot), to, from)
	}
}

// Taking lanes modulo Width spares the two hot loops their bounds checks.

func gather(to []uint64, from *lanes, list []uint16) {
	to = to[:len(list)]
	for i, lane := range list {
		to[i] = from[lane%Width]
	}
}

func shuffle(column *lanes, to, from []uint16) {
	from = from[:len(to)]
	for i, lane := range to {
		column[lane%Width] = column[from[i]%Width]
	}
}

// A bitmap is a set of lanes.
type bitmap [bitmapWords]uint64

type laneList [Width + 8]uint16

func fullBitmap(n int) bitmap {
	var b bitmap
	for i := range b {
		b[i] = 1<<uint(max(n-i*64, 0)) - 1
	}
	return b
}

func (b *bitmap) add(lane int) { b[lane/64] |= 1 << (lane % 64) }

func (b *bitmap) clearFrom(n int) {
	if n < Width {
		b[n/64] &= 1<<(n%64) - 1
		clear(b[n/64+1:])
	}
}

func (b *bitmap) count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

// occupied returns a bit for each word that is not empty.
func (b *bitmap) occupied() (words uint) {
	for i, word := range b {
		words |= uint((word|-word)>>63) << i
	}
	return words
}

func (b *bitmap) include(other *bitmap) {
	for i := range b {
		b[i] |= other[i]
	}
}

// takeFrom keeps the lanes that are in rest, and removes them there.
func (b *bitmap) takeFrom(rest *bitmap) {
	for i := range b {
		b[i] &= rest[i]
		rest[i] &^= b[i]
	}
}

// list returns the lanes in order.
func (b *bitmap) list(space *laneList) []uint16 {
	n := 0
	for words := b.occupied(); words != 0; words &= words - 1 {
		i := bits.TrailingZeros(words)
		word, base := b[i%bitmapWords], uint64(i)*64*eachLane
		if word&(word-1) == 0 {
			space[n%Width] = uint16(base) + uint16(bits.TrailingZeros64(word))
			n++
			continue
		}
		// Eight lanes at a time, without the branches that the CPU would guess wrong.
		for range 8 {
			to := (*[2]uint64)(unsafe.Pointer(&space[n%Width]))
			positions := &positionsInByte[byte(word)]
			to[0], to[1] = positions[0]+base, positions[1]+base
			n += bits.OnesCount8(byte(word))
			word, base = word>>8, base+8*eachLane
		}
	}
	return space[:n]
}

// eachLane has a one in each of its four 16-bit parts.
const eachLane = 0x0001_0001_0001_0001

// positionsInByte lists each byte's set bits, as eight uint16s.
var positionsInByte = func() (table [256][2]uint64) {
	for set := range table {
		positions := (*[8]uint16)(unsafe.Pointer(&table[set]))
		for i, rest := 0, uint(set); rest != 0; i, rest = i+1, rest&(rest-1) {
			positions[i] = uint16(bits.TrailingZeros(rest))
		}
	}
	return table
}()
