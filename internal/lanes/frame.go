package lanes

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

// These functions take lanes modulo Width, which spares their hot loops the bounds checks.

// appendChosen copies those slots of some lanes of other.
func (f *frame) appendChosen(other *frame, chosen []uint16, slots []int) {
	to := func(slot int) []uint64 { return f.columns.at(slot)[f.n:] }
	for ; len(slots) >= 2; slots = slots[2:] {
		gatherTwo(to(slots[0]), to(slots[1]), other.columns.at(slots[0]), other.columns.at(slots[1]), chosen)
	}
	for _, slot := range slots {
		gather(to(slot), other.columns.at(slot), chosen)
	}
	f.n += len(chosen)
}

//go:noinline
func gather(to []uint64, from *lanes, chosen []uint16) {
	to = to[:len(chosen)]
	for i, lane := range chosen {
		to[i] = from[lane%Width]
	}
}

//go:noinline
func gatherTwo(toA, toB []uint64, a, b *lanes, chosen []uint16) {
	toA, toB, _, _ = toA[:len(chosen)], toB[:len(chosen)], a[0], b[0]
	for i, lane := range chosen {
		toA[i], toB[i] = a[lane%Width], b[lane%Width]
	}
}

// remove takes out the lanes, which are in order, and fills their places in those slots with the last lanes.
func (f *frame) remove(gone []uint16, slots []int) {
	f.n -= len(gone)
	for i := 0; i < len(slots); i += 2 {
		fillHoles(f.columns.at(slots[i]), f.columns.at(slots[min(i+1, len(slots)-1)]), gone, uint(f.n))
	}
}

// fillHoles works down from the top, so the last lane is always one that stays, or the hole itself.
//
//go:noinline
func fillHoles(a, b *lanes, holes []uint16, n uint) {
	_, _ = a[0], b[0]
	fill := func(hole uint16, i int) {
		last := (n + uint(i)) % Width
		a[hole%Width], b[hole%Width] = a[last], b[last]
	}
	i := len(holes)
	// Some CPUs start no load until the addresses of earlier stores are known, so read four at once.
	for ; i >= 4; i -= 4 {
		four := holes[i-4 : i]
		h0, h1, h2, h3 := four[0], four[1], four[2], four[3]
		fill(h3, i-1)
		fill(h2, i-2)
		fill(h1, i-3)
		fill(h0, i-4)
	}
	for i--; i >= 0; i-- {
		fill(holes[i], i)
	}
}
