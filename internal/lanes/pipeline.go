package lanes

import (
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
