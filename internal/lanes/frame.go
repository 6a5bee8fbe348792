package lanes

import "math/bits"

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

type laneList [Width]uint16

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
	for i, word := range b {
		for ; word != 0; word &= word - 1 {
			space[n%Width] = uint16(i*64 + bits.TrailingZeros64(word))
			n++
		}
	}
	return space[:n]
}
