package scalar

import (
	"cmp"
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/jit"
)

// A span is the positions from first up to end.
type span struct{ first, end int }

// A home is the register, or else the word, of values that are never alive at once.
type home struct {
	lifetimes  []*lifetime
	spans      []span // in order
	density    float64
	register   jit.Reg
	inRegister bool
	word       int // of the state; 0 until it is needed
}

// allocate returns each value's home. Those that are used most densely get registers, for all their lives.
func allocate(s *schedule, generalRegisters, floatRegisters []jit.Reg) map[*ir.Value]*home {
	l := findLifetimes(s)
	homes := l.shareHomes()
	slices.SortStableFunc(homes, func(a, b *home) int { return cmp.Compare(b.density, a.density) })
	homeOf := make(map[*ir.Value]*home, len(l.all))
	var generalBusy, floatBusy [maxRegisters][]span
	for _, h := range homes {
		choices, busy := generalRegisters, &generalBusy
		if h.lifetimes[0].value.Type == ir.Float {
			choices, busy = floatRegisters, &floatBusy
		}
		var liked []jit.Reg
		for _, life := range h.lifetimes {
			homeOf[life.value] = h
			for _, v := range life.related {
				if other := l.of[v].home; other.inRegister && !slices.Contains(liked, other.register) {
					liked = append(liked, other.register)
				}
			}
		}
		for _, register := range append(liked, choices...) {
			if claim(&busy[register], h.spans) {
				h.register, h.inRegister = register, true
				break
			}
		}
	}
	return homeOf
}

// shareHomes puts a block's parameter in one home with its arguments where it can, the most frequent
// first. Then a variable that a branch leaves alone costs nothing there, even if it has no register.
func (l *liveness) shareHomes() []*home {
	for _, life := range l.all {
		life.home = &home{lifetimes: []*lifetime{life}}
		claim(&life.home.spans, life.spans)
	}
	blocks := slices.Clone(l.program.Blocks)
	slices.SortStableFunc(blocks, func(a, b *ir.Block) int { return cmp.Compare(l.frequency[b.Index], l.frequency[a.Index]) })
	for _, block := range blocks {
		for _, exit := range block.Exits {
			for _, b := range l.passed(exit) {
				if l.alike(b.param, b.arg) {
					join(l.of[b.param].home, l.of[b.arg].home)
				}
			}
		}
	}
	var homes []*home
	for _, first := range l.all {
		if h := first.home; h.lifetimes[0] == first {
			length := 0
			for _, s := range h.spans {
				length += s.end - s.first
			}
			for _, life := range h.lifetimes {
				h.density += life.weight / float64(length)
			}
			homes = append(homes, h)
		}
	}
	return homes
}

func join(a, b *home) {
	if len(a.lifetimes) < len(b.lifetimes) {
		a, b = b, a
	}
	if a != b && claim(&a.spans, b.spans) {
		for _, life := range b.lifetimes {
			life.home = a
		}
		a.lifetimes = append(a.lifetimes, b.lifetimes...)
	}
}

// claim adds spans, which may overlap each other, to a sorted list if they overlap none of it.
func claim(busy *[]span, spans []span) bool {
	after := func(position int) int {
		i, _ := slices.BinarySearchFunc(*busy, position+1, func(s span, end int) int { return cmp.Compare(s.end, end) })
		return i
	}
	for _, s := range spans {
		if i := after(s.first); i < len(*busy) && (*busy)[i].first < s.end {
			return false
		}
	}
	for _, s := range spans {
		i := after(s.first)
		j := i
		for ; j < len(*busy) && (*busy)[j].first < s.end; j++ {
			s = span{min(s.first, (*busy)[j].first), max(s.end, (*busy)[j].end)}
		}
		*busy = slices.Replace(*busy, i, j, s)
	}
	return true
}
