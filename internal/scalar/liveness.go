package scalar

import (
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
)

// A lifetime says where a value must be kept, and how much a register would save.
type lifetime struct {
	value   *ir.Value
	born    int
	spans   []span
	weight  float64
	liveIn  map[*ir.Block]bool
	related []*ir.Value // that save a move by sharing its register
	home    *home
}

type liveness struct {
	*schedule
	of        map[*ir.Value]*lifetime
	all       []*lifetime
	frequency []float64 // by block index
}

// A value in memory costs a store and a wait where it is made, but little where it is read.
const definitionWeight = 3

func findLifetimes(s *schedule) *liveness {
	l := &liveness{schedule: s, of: map[*ir.Value]*lifetime{}, frequency: guessFrequencies(s)}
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
	return l
}

// alike reports whether two values have lifetimes, and can be in the same registers.
func (l *liveness) alike(a, b *ir.Value) bool {
	return l.of[a] != nil && l.of[b] != nil && (a.Type == ir.Float) == (b.Type == ir.Float)
}

func (l *liveness) define(v *ir.Value, block *ir.Block, position int) {
	l.of[v] = &lifetime{value: v, born: position, spans: []span{{position, position + 1}}, weight: definitionWeight * l.frequency[block.Index]}
	l.all = append(l.all, l.of[v])
}

// relate makes two values prefer each other's register, above earlier preferences.
func (l *liveness) relate(a, b *ir.Value) {
	if l.alike(a, b) {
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
		life.weight += l.frequency[block.Index]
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

// A loop is taken to make so many passes, and a branch that takes memory to grow a list now and then.
const passesPerLoop, branchesPerGrowth = 8, 32

// guessFrequencies returns how often each block may run, by index.
func guessFrequencies(s *schedule) []float64 {
	frequency, depth := make([]float64, len(s.program.Blocks)), s.placement.LoopDepth
	frequency[0] = 1
	for i, block := range s.program.Blocks {
		if block.IsLoop() {
			frequency[i] *= passesPerLoop
		}
		odds, total := [2]float64{}, 0.0
		for j, exit := range block.Exits {
			switch {
			case depth[exit.To.Index] < depth[i]:
				odds[j] = 1.0 / (passesPerLoop - 1)
			case slices.ContainsFunc(exit.To.Effects, func(e ir.Effect) bool { return e.Value.Op == ir.Reserve }):
				odds[j] = 1.0 / branchesPerGrowth
			default:
				odds[j] = 1
			}
			total += odds[j]
		}
		for j, exit := range block.Exits {
			if !exit.IsBack() {
				frequency[exit.To.Index] += frequency[i] * odds[j] / total
			}
		}
	}
	return frequency
}
