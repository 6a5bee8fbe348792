package sprng

import (
	"fmt"
	"math/big"
)

// Spawn is SPRNG's spawn_rng: it returns n new streams that no other stream made with the same total
// will spawn. They do not depend on what s has drawn. After an error, s is as it was.
func (s *Stream) Spawn(n int) ([]*Stream, error) {
	if n < 1 {
		return nil, fmt.Errorf("cannot spawn %d streams", n)
	}
	allot := allotByStride
	if s.id.family.spawnsInTree() {
		allot = allotInTree
	}
	parent, places := allot(place{s.id.number, s.next}, n)

	children := make([]*Stream, n)
	id := s.id
	id.deep = true
	for i := n - 1; i >= 0; i-- {
		id.number = places[i].number
		id.deep = id.deep && places[i].next.BitLen() > id.family.digitBits()
		child, err := open(id, places[i].next)
		if err != nil {
			return nil, err
		}
		children[i] = child
	}
	s.next = parent.next
	return children, nil
}

func (f Family) spawnsInTree() bool { return f == LFG || f == MLFG || f == PMLCG }

func (f Family) digitBits() int {
	if f == LFG {
		return lfgDigitBits
	}
	return mlfgDigitBits
}

// A place is a stream's number and its Stream.next. The numbers are never changed, so may be shared.
type place struct{ number, next *big.Int }

// allotByStride shares out the numbers that the parent owns, an arithmetic progression, in turn.
func allotByStride(parent place, n int) (place, []place) {
	stride := new(big.Int).Mul(parent.next, big.NewInt(int64(n)+1))
	children := make([]place, n)
	number := parent.number
	for i := range children {
		number = new(big.Int).Add(number, parent.next)
		children[i] = place{number, stride}
	}
	return place{parent.number, stride}, children
}

// allotInTree gives the parent one child. Then in each round every child so far begets another.
func allotInTree(parent place, n int) (place, []place) {
	children := []place{parent.beget()}
	for order := []int{0}; len(children) < n; {
		var nextOrder []int
		for _, i := range order {
			if len(children) < n {
				nextOrder = append(nextOrder, i, len(children))
				child := children[i].beget()
				children = append(children, child)
			}
		}
		order = nextOrder
	}
	return parent, children
}

// beget takes the next free node, and shares the two subtrees below it with the child.
func (p *place) beget() place {
	number := p.next
	p.next = new(big.Int).Lsh(number, 1)
	return place{number, new(big.Int).SetBit(p.next, 0, 1)}
}
