package lanes

import (
	"cmp"
	"maps"
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
)

// The generator's blocks take so long that whatever waits for them clogs the CPU's queues. So a
// kernel enciphers the blocks of its next pass, between the other work of this one, and hands them
// over through two small buffers that swap roles.

// splitAhead divides spec into the part that can run a pass ahead and the rest.
func splitAhead(spec *kernelSpec) (ahead, rest *kernelSpec) {
	ahead = &kernelSpec{inputs: spec.inputs}
	rest = &kernelSpec{inputs: maps.Clone(spec.inputs), stores: spec.stores, flags: spec.flags}
	drawn := map[*ir.Value]bool{}
	for _, v := range spec.ops {
		waits := v.Op.IsAccess() || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return drawn[origin(arg)] })
		drawn[v] = waits || v.Op == ir.BlockWord
		if !waits {
			ahead.ops = append(ahead.ops, v) // selection drops those that no block needs
		}
		if waits || v.Op != ir.BlockWord {
			rest.ops = append(rest.ops, v)
			continue
		}
		rest.inputs[v] = column{inBuffer, len(ahead.stores)}
		ahead.stores = append(ahead.stores, store{v, rest.inputs[v]})
	}
	return ahead, rest
}

// weave spreads the blocks of ahead evenly through rest.
func weave(ahead, rest []*instruction) []*instruction {
	var woven []*instruction
	taken := 0
	for i, in := range ahead {
		in.ahead = true
		woven = append(woven, in)
		// A block ends with the store of its second word.
		if in.form == formStore && (i+2 >= len(ahead) || ahead[i+2].form != formStore) {
			share := len(rest) * (i + 1) / len(ahead)
			woven, taken = append(woven, rest[taken:share]...), share
		}
	}
	return append(woven, rest[taken:]...)
}

// arrange orders a pass's actions. Given many blocks, the scheduler would hurry through them and leave
// the rest's long chains to run alone. Then each part is scheduled apart, and stretched over the whole pass.
func arrange(p processor, actions []*action) []*action {
	var ahead, rest []*action
	for _, a := range actions {
		if a.ahead {
			ahead = append(ahead, a)
		} else {
			rest = append(rest, a)
		}
	}
	if len(ahead) <= 2*p.lookAhead || len(rest) == 0 {
		return schedule(p, actions)
	}
	p.liveBudget /= 2
	ahead, rest = schedule(p, ahead), schedule(p, rest)
	aheadEnd, restEnd := ahead[len(ahead)-1].result.readyAt+handoverCycles, rest[len(rest)-1].result.readyAt
	stretched := func(a *action) int {
		if a.ahead {
			return a.cycle * restEnd
		}
		return a.cycle * aheadEnd
	}
	return slices.SortedStableFunc(slices.Values(append(ahead, rest...)), func(a, b *action) int { return cmp.Compare(stretched(a), stretched(b)) })
}

// handoverCycles is how long before its end a pass should have made the blocks for the next.
const handoverCycles = 20
