package lanes

import (
	"maps"
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
)

const (
	// maxStageOps keeps a kernel's loop inside the CPU's cache of decoded instructions.
	maxStageOps = 192
	// maxStagePatches keeps the columns that wait for the next stage inside its data cache.
	maxStagePatches = 4
)

// A kernelSpec is straight-line work on every lane, for a back end to turn into a kernel.
// It reads all its inputs before it stores anything, as far as any lane can tell.
type kernelSpec struct {
	inputs map[*ir.Value]column
	ops    []*ir.Value
	stores []store
	flags  []*ir.Value // flag i goes to bitmap i
}

type store struct {
	value *ir.Value
	to    column
}

// A patch puts a routine's results into the flagged lanes of a column.
type patch struct {
	routine *ir.Routine
	args    [2]operand
	result  column
}

// An operand is a column or a constant.
type operand struct {
	column
	isConst bool
	bits    uint64
}

// A stage is a kernel, followed by patches. Patch i has bitmap i.
type stage struct {
	spec    kernelSpec
	kernel  kernel
	patches []patch
}

// cut divides ordered operations into groups, so that a patch's result is used only by later
// groups. The last group has no patches.
func cut(ops []*ir.Value) [][]*ir.Value {
	var groups [][]*ir.Value
	all := slices.Clone(ops)
	ops = all
	available, position := map[*ir.Value]bool{}, map[*ir.Value]int{}
	for i, v := range ops {
		position[v] = i
	}
	for {
		var group, patches, deferred []*ir.Value
		accessDeferred := false
		for len(ops) > 0 && len(patches) < maxStagePatches && max(len(group), len(deferred)) < maxStageOps {
			v := ops[0]
			ops = ops[1:]
			if accessDeferred && v.Op.IsAccess() ||
				slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return isComputed(origin(arg)) && !available[origin(arg)] }) {
				deferred, accessDeferred = append(deferred, v), accessDeferred || v.Op.IsAccess()
				continue
			}
			group = append(group, v)
			if available[v] = v.Op != ir.Patch; !available[v] {
				patches = append(patches, v)
			}
		}
		if len(ops) == 0 && len(patches) == 0 {
			return append(groups, group)
		}
		if len(patches) > 0 {
			var idle []*ir.Value
			group, idle = splitIdle(group)
			deferred = append(idle, deferred...)
			slices.SortFunc(deferred, func(a, b *ir.Value) int { return position[a] - position[b] })
		}
		for _, v := range slices.Concat(patches, deferred) {
			available[v] = !slices.Contains(deferred, v)
		}
		groups, ops = append(groups, group), all[len(all)-len(ops)-len(deferred):]
		copy(ops, deferred)
	}
}

// splitIdle takes from a group what its patches do not need and what can wait without holding a
// column. Doing that early would only cost a store and a load.
func splitIdle(group []*ir.Value) (busy, idle []*ir.Value) {
	needed, blocks := map[*ir.Value]bool{}, map[[2]*ir.Value]bool{}
	for _, v := range slices.Backward(group) {
		if v.Op == ir.Patch || v.Op.IsAccess() || needed[v] {
			needed[v] = true
			for _, arg := range v.Args {
				needed[origin(arg)] = true
			}
			if v.Op == ir.BlockWord {
				blocks[[2]*ir.Value(v.Args)] = true
			}
		}
	}
	pressing := map[*ir.Value]bool{} // it uses up what earlier groups left
	for _, v := range group {
		pressing[v] = slices.ContainsFunc(v.Args, func(arg *ir.Value) bool {
			press, inGroup := pressing[origin(arg)]
			return press || !inGroup && isComputed(origin(arg))
		})
	}
	for _, v := range slices.Backward(group) {
		if needed[v] || pressing[v] || v.Op == ir.BlockWord && blocks[[2]*ir.Value(v.Args)] {
			busy = append(busy, v)
			for _, arg := range v.Args {
				needed[origin(arg)] = true
			}
		} else {
			idle = append(idle, v)
		}
	}
	slices.Reverse(busy)
	return busy, idle
}

// A stager carries values from stage to stage in scratch columns.
type stager struct {
	columns map[*ir.Value]column // of the values that are in memory
	lastUse map[*ir.Value]int    // by stage
	// Scratch columns count from firstFree. Each is free, or will be after the stage that ends lists it under.
	width int
	free  []int
	ends  map[int][]int
	// firstFree is the first scratch column without a fixed purpose.
	firstFree int
}

// buildStages returns stages that read inputs and end with the stores and flags, and the number
// of scratch columns that they need.
func buildStages(g *ir.Graph, inputs map[*ir.Value]column, stores []store, flags []*ir.Value, firstFree int) ([]stage, int) {
	roots := slices.Clone(flags)
	for _, st := range stores {
		roots = append(roots, st.value)
	}
	groups := cut(order(g, roots))
	s := &stager{columns: maps.Clone(inputs), lastUse: map[*ir.Value]int{}, ends: map[int][]int{}, firstFree: firstFree}
	for i, group := range groups {
		for _, v := range group {
			for _, arg := range v.Args {
				s.lastUse[origin(arg)] = i
			}
		}
	}
	for _, root := range roots {
		s.lastUse[origin(root)] = len(groups) - 1
	}

	stages := make([]stage, len(groups))
	for i, group := range groups {
		stages[i] = s.build(i, group)
		s.free = append(s.free, s.ends[i]...)
	}
	last := &stages[len(stages)-1].spec
	for _, st := range stores {
		last.stores = append(last.stores, store{s.read(last, st.value), st.to})
	}
	for _, flag := range flags {
		last.flags = append(last.flags, s.read(last, flag))
	}
	return stages, firstFree + s.width
}

func (s *stager) build(index int, group []*ir.Value) stage {
	st := stage{spec: kernelSpec{inputs: map[*ir.Value]column{}}}
	spec := &st.spec
	for _, v := range group {
		for _, arg := range v.Args {
			s.read(spec, arg)
		}
	}
	for _, v := range group {
		if v.Op != ir.Patch {
			spec.ops = append(spec.ops, v)
			if s.lastUse[v] > index {
				s.keep(spec, index, v, v)
			}
			continue
		}
		p := patch{routine: v.Routine, result: s.keep(spec, index, v, origin(v.Args[1]))}
		for i, arg := range v.Args[2:] {
			if arg = origin(arg); arg.IsConst() {
				p.args[i] = operand{isConst: true, bits: arg.Bits}
			} else {
				p.args[i] = operand{column: s.keep(spec, index, arg, arg)}
			}
		}
		spec.flags, st.patches = append(spec.flags, origin(v.Args[0])), append(st.patches, p)
	}
	return st
}

// read makes v an input of spec, if an earlier stage or region left it in memory.
func (s *stager) read(spec *kernelSpec, v *ir.Value) *ir.Value {
	v = origin(v)
	if from, ok := s.columns[v]; ok {
		spec.inputs[v] = from
	}
	return v
}

// keep returns v's column. If it has none, it gets a free one, in which the stage stores content.
func (s *stager) keep(spec *kernelSpec, stage int, v, content *ir.Value) column {
	if to, ok := s.columns[v]; ok {
		return to
	}
	if len(s.free) == 0 {
		s.free, s.width = append(s.free, s.width), s.width+1
	}
	free, end := s.free[len(s.free)-1], max(s.lastUse[v], stage)
	s.free, s.ends[end] = s.free[:len(s.free)-1], append(s.ends[end], free)
	s.columns[v] = column{inScratch, s.firstFree + free}
	spec.stores = append(spec.stores, store{content, s.columns[v]})
	return s.columns[v]
}
