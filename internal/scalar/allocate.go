package scalar

import (
	"cmp"
	"math"
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/jit"
)

// A span is the positions from first up to end.
type span struct{ first, end int }

// A lifetime says where a value must be kept, and how much a register would save.
type lifetime struct {
	value   *ir.Value
	born    int
	spans   []span
	weight  float64
	liveIn  map[*ir.Block]bool
	related []*ir.Value // that save a move by sharing its register
}

// allocate gives registers to the values that are used most densely, for all their lives, and returns them by value.
func allocate(s *schedule, generalRegisters, floatRegisters []jit.Reg) map[*ir.Value]jit.Reg {
	lifetimes := findLifetimes(s)
	for _, l := range lifetimes { // or long lives would leave no register for short ones
		l.weight /= math.Sqrt(float64(l.length()))
	}
	slices.SortStableFunc(lifetimes, func(a, b *lifetime) int { return cmp.Compare(b.weight, a.weight) })
	registers := map[*ir.Value]jit.Reg{}
	var generalBusy, floatBusy [maxRegisters][]span
	for _, l := range lifetimes {
		choices, busy := generalRegisters, &generalBusy
		if l.value.Type == ir.Float {
			choices, busy = floatRegisters, &floatBusy
		}
		var liked []jit.Reg
		for _, other := range l.related {
			if register, ok := registers[other]; ok {
				liked = append(liked, register)
			}
		}
		for _, register := range append(liked, choices...) {
			if claim(&busy[register], l.spans) {
				registers[l.value] = register
				break
			}
		}
	}
	return registers
}

// length returns how many positions the spans cover.
func (l *lifetime) length() (n int) {
	var merged []span
	claim(&merged, l.spans)
	for _, s := range merged {
		n += s.end - s.first
	}
	return n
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

type liveness struct {
	*schedule
	of  map[*ir.Value]*lifetime
	all []*lifetime
}

// A value in memory costs a store and a wait where it is made, but little where it is read.
const definitionWeight = 3

func findLifetimes(s *schedule) []*lifetime {
	l := &liveness{schedule: s, of: map[*ir.Value]*lifetime{}}
	for i, block := range s.program.Blocks {
		for _, param := range block.Params {
			if s.placement.Home[param.ID] != nil {
				l.define(param, block, s.start[i])
			}
		}
		for _, it := range s.items[i] {
			if it.check != nil {
				l.read(it.value, block, it.position)
				continue
			}
			for _, arg := range it.value.Args {
				l.read(arg, block, it.position)
			}
			if it.value.Op != ir.Store && it.value.Op != ir.Reserve {
				l.define(it.value, block, it.position)
				l.relate(it.value, origin(it.value.Args[0]))
				if it.value.Op == ir.Patch {
					l.relate(it.value, origin(it.value.Args[1]))
				}
			}
		}
		if block.Cond != nil {
			l.read(block.Cond, block, s.end[i])
		}
		for _, v := range s.handedOn(block) {
			l.read(v, block, s.end[i])
		}
	}
	for _, block := range s.program.Blocks {
		for _, exit := range block.Exits {
			for _, b := range s.passed(exit) {
				l.relate(b.param, b.arg)
			}
		}
	}
	return l.all
}

func (l *liveness) frequency(block *ir.Block) float64 {
	return math.Pow(8, float64(l.placement.LoopDepth[block.Index]))
}

func (l *liveness) define(v *ir.Value, block *ir.Block, position int) {
	l.of[v] = &lifetime{value: v, born: position, spans: []span{{position, position + 1}}, weight: definitionWeight * l.frequency(block)}
	l.all = append(l.all, l.of[v])
}

// relate makes two values prefer each other's register, above earlier preferences.
func (l *liveness) relate(a, b *ir.Value) {
	if l.of[a] != nil && l.of[b] != nil && (a.Type == ir.Float) == (b.Type == ir.Float) {
		l.of[a].related, l.of[b].related = slices.Insert(l.of[a].related, 0, b), slices.Insert(l.of[b].related, 0, a)
	}
}

func (l *liveness) read(v *ir.Value, block *ir.Block, position int) {
	v = origin(v)
	if l.fused[v.ID] {
		for _, arg := range v.Args {
			l.read(arg, block, position)
		}
	} else if life := l.of[v]; life != nil {
		life.weight += l.frequency(block)
		l.extend(life, block, position)
	}
}

// extend keeps a value alive on every path from its birth to a position.
func (l *liveness) extend(life *lifetime, block *ir.Block, position int) {
	if block == l.placement.Home[life.value.ID] {
		life.spans = append(life.spans, span{life.born, position})
		return
	}
	life.spans = append(life.spans, span{l.start[block.Index], position})
	if life.liveIn[block] {
		return
	}
	if life.liveIn == nil {
		life.liveIn = map[*ir.Block]bool{}
	}
	life.liveIn[block] = true
	for _, entry := range block.Entries {
		l.extend(life, entry.From, l.end[entry.From.Index])
	}
}
