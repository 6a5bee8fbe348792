// Package lanes runs a program on hundreds of samples at a time.
//
// The program's blocks are grouped into regions of straight-line code, in which small branches
// have become selects. Each region has a frame: a column for each variable, and a lane for each
// sample that waits there. A [Machine] runs the fullest frame through its region's kernels, which
// work in place and flag the exit that each lane takes. The largest party keeps the frame, and the
// other lanes move to the frames of their regions. So no lane idles in a loop that it has left,
// and lanes that are in different passes of a loop run side by side.
//
// Kernels have no branches but the loop over lanes. A back end only translates some thirty
// primitive operations; all else is expanded into those, once, for every back end. The rare
// cases of an operation are patched by scalar code between kernels.
package lanes

import (
	"errors"
	"fmt"
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/rngstreams"
)

// A Program is compiled for one key and instruction set. Goroutines may share it.
type Program struct {
	steps     []step
	skippable []bool // by output
	slots     int
	seated    bool // its samples have a memory
	scratch   int  // columns
	bitmaps   int
	control   int // words
}

// A step is a compiled region. Its last stage flags, for each exit but the last, the lanes that
// take it, and then the lanes that fail.
type step struct {
	stages   []stage
	exits    []int // the steps that they lead to
	slots    []int // that lanes bring
	written  []int // slots
	lockstep *lockstep
	// numbered says that the sample's number is among them, as it is wherever a lane may yet fail.
	numbered bool
	looped   bool
	canFail  bool
	ends     bool // lanes leave their outputs here
}

// Beyond these limits, lanes would be spread too thinly or take too much memory.
const maxRegions, maxFrameBytes = 600, 128 << 20

// ErrUnsuited says that a program had better be run one sample at a time.
var ErrUnsuited = errors.New("the program has too many branches, variables or words of memory for lanes")

// Compile prepares the optimised program p to draw from key. isa is as [rngstreams.ISA] names it.
func Compile(p *ir.Program, key *rngstreams.Key, isa string) (*Program, error) {
	switch isa {
	case rngstreams.AVX2:
		return compile(p, key, generated{avx2{wideAES: rngstreams.HasVAES()}}.kernels)
	case rngstreams.NEON:
		return compile(p, key, generated{neon{}}.kernels)
	case rngstreams.Portable:
		return compile(p, key, portableKernels)
	default:
		return nil, fmt.Errorf("there is no back end for %s", isa)
	}
}

func compile(p *ir.Program, key *rngstreams.Key, back backEnd) (*Program, error) {
	f := divide(p)
	if len(f.regions) > maxRegions {
		return nil, ErrUnsuited
	}
	f.findLiveVariables()
	slots, slotCount := f.assignSlots()
	if len(f.regions)*slotCount*stride*8 > maxFrameBytes {
		return nil, ErrUnsuited
	}
	program := &Program{slots: slotCount, seated: f.seat != nil}
	for _, output := range p.Outputs {
		program.skippable = append(program.skippable, output.Range.NaN)
	}
	var varying variableSet
	if program.seated {
		varying = f.findVarying()
	}
	for _, r := range f.regions {
		c := &regionCompiler{f, r, slots, r.slotWrites(slots, slotCount)}
		s := program.compileRegion(c, key)
		if program.seated {
			s.lockstep = program.compileLockstep(c, varying, key)
		}
		program.steps = append(program.steps, s)
	}
	if !slices.ContainsFunc(program.steps, func(s step) bool { return s.lockstep != nil && s.lockstep.gathers }) {
		for i := range program.steps {
			program.steps[i].lockstep = nil
		}
	}
	var specs []*kernelSpec
	program.eachStage(func(st *stage) {
		specs, program.bitmaps = append(specs, &st.spec), max(program.bitmaps, len(st.spec.flags))
	})

	kernels, control, err := back(specs, key, firstBitmapWord+program.bitmaps*bitmapWords)
	if err != nil {
		return nil, err
	}
	program.control = control
	program.eachStage(func(st *stage) { st.kernel, st.spec, kernels = kernels[0], kernelSpec{}, kernels[1:] })
	return program, nil
}

// eachStage visits the stages of all steps, always in the same order.
func (p *Program) eachStage(visit func(*stage)) {
	for _, s := range p.steps {
		lists := [][]stage{s.stages}
		if s.lockstep != nil {
			lists = append(lists, s.lockstep.prologue, s.lockstep.stages)
		}
		for _, stages := range lists {
			for i := range stages {
				visit(&stages[i])
			}
		}
	}
}

// A regionCompiler holds what a region's general and lockstep code have in common.
type regionCompiler struct {
	*flow
	region *region
	slots  map[*ir.Value]int
	writes []*ir.Value // by slot
}

func (p *Program) compileRegion(c *regionCompiler, key *rngstreams.Key) step {
	r := c.region
	s := step{looped: c.placement.Loop[r.head.Index] != nil, numbered: r.liveIn[c.sample], canFail: !r.failed.IsFalse(), ends: r.outputs != nil}
	for _, v := range r.liveIn.sorted() {
		s.slots = append(s.slots, c.slots[v])
	}
	for slot, v := range c.writes {
		if v != nil {
			s.written = append(s.written, slot)
		}
	}
	for _, x := range r.exits {
		s.exits = append(s.exits, x.to.index)
	}
	s.stages = p.buildRegion(c, c.newExpander(key), r.exits[:max(len(r.exits)-1, 0)])
	return s
}

// newExpander returns an expander that knows where the region's unknowns are.
func (c *regionCompiler) newExpander(key *rngstreams.Key) *expander {
	r := c.region
	e := &expander{key: key, done: map[*ir.Value]*ir.Value{}, inputs: map[*ir.Value]column{}}
	for _, unknown := range r.unknowns {
		if v := r.variable[unknown]; r.liveIn[v] {
			e.done[unknown] = e.input(v.Type, column{inFrame, c.slots[v]})
		} else { // only the first region's sample number is neither computed nor brought
			e.done[unknown] = e.Op(ir.Add, e.input(ir.Int, column{inScratch, positionColumn}), e.input(ir.Int, column{uniform, firstSample}))
		}
	}
	for index, v := range r.uniforms {
		if v != nil {
			e.done[v] = e.input(ir.Int, column{uniform, index})
		}
	}
	e.sample, e.seat = e.done[r.local[c.sample]], e.done[r.local[c.seat]]
	return e
}

// buildRegion returns stages that do the region's work, and flag the lanes of some exits and then those that fail.
func (p *Program) buildRegion(c *regionCompiler, e *expander, flagged []*exit) []stage {
	r := c.region
	for _, v := range r.graph.Values {
		if !e.isAgreed(v) {
			e.expand(v) // in the program's order, which the kernels then follow
		}
	}
	var stores []store
	for slot, v := range c.writes {
		if v != nil {
			stores = append(stores, store{e.expand(v), column{inFrame, slot}})
		}
	}
	for i, v := range r.outputs {
		stores = append(stores, store{e.expand(v), column{inScratch, firstOutputColumn + i}})
	}
	var flags []*ir.Value
	for _, x := range flagged {
		flags = append(flags, e.expand(x.taken))
	}
	if !r.failed.IsFalse() {
		flags = append(flags, e.expand(r.failed))
	}
	return p.buildStages(e, stores, flags, firstOutputColumn+len(r.outputs))
}

func (p *Program) buildStages(e *expander, stores []store, flags []*ir.Value, firstFree int) []stage {
	stages, scratch := buildStages(&e.Graph, e.inputs, stores, flags, firstFree)
	p.scratch = max(p.scratch, scratch)
	return stages
}
