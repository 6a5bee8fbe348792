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
	stages []stage
	exits  []int // the steps that they lead to
	slots  []int // that lanes bring
	// numbered says that the sample's number is among them, as it is wherever a lane may yet fail.
	numbered bool
	loop     int // the index of its header, if it is in a loop that has none inside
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
	var specs []*kernelSpec
	for _, r := range f.regions {
		s := program.compileRegion(f, r, slots, key)
		for i := range s.stages {
			specs = append(specs, &s.stages[i].spec)
			program.bitmaps = max(program.bitmaps, len(s.stages[i].spec.flags))
		}
		program.steps = append(program.steps, s)
	}

	kernels, control, err := back(specs, key, firstBitmapWord+program.bitmaps*bitmapWords)
	if err != nil {
		return nil, err
	}
	program.control = control
	for _, s := range program.steps {
		for i := range s.stages {
			s.stages[i].kernel, s.stages[i].spec, kernels = kernels[0], kernelSpec{}, kernels[1:]
		}
	}
	return program, nil
}

func (p *Program) compileRegion(f *flow, r *region, slots map[*ir.Value]int, key *rngstreams.Key) step {
	s := step{loop: f.innermostLoop(r), numbered: r.liveIn[f.sample], canFail: !r.failed.IsFalse(), ends: r.outputs != nil}
	for _, v := range r.liveIn.sorted() {
		s.slots = append(s.slots, slots[v])
	}
	writes := r.slotWrites(slots, p.slots)

	e := &expander{key: key, done: map[*ir.Value]*ir.Value{}}
	inputs := map[*ir.Value]column{}
	input := func(t ir.Type, from column) *ir.Value {
		v := e.Unknown(t, ir.FullRange(t))
		inputs[v] = from
		return v
	}
	for _, unknown := range r.unknowns {
		if v := r.variable[unknown]; r.liveIn[v] {
			e.done[unknown] = input(v.Type, column{inFrame, slots[v]})
		} else { // only the first region's sample number is neither computed nor brought
			e.done[unknown] = e.Op(ir.Add, input(ir.Int, column{inScratch, positionColumn}), input(ir.Int, column{uniform, firstSample}))
		}
	}
	for index, v := range r.uniforms {
		if v != nil {
			e.done[v] = input(ir.Int, column{uniform, index})
		}
	}
	e.sample = e.done[r.local[f.sample]]
	for _, v := range r.graph.Values {
		e.expand(v) // in the program's order, which the kernels then follow
	}

	var stores []store
	for slot, v := range writes {
		if v != nil {
			stores = append(stores, store{e.expand(v), column{inFrame, slot}})
		}
	}
	for i, v := range r.outputs {
		stores = append(stores, store{e.expand(v), column{inScratch, firstOutputColumn + i}})
	}
	var flags []*ir.Value
	for i, x := range r.exits {
		if s.exits = append(s.exits, x.to.index); i < len(r.exits)-1 {
			flags = append(flags, e.expand(x.taken))
		}
	}
	if s.canFail {
		flags = append(flags, e.expand(r.failed))
	}
	stages, scratch := buildStages(&e.Graph, inputs, stores, flags, firstOutputColumn+len(r.outputs))
	s.stages, p.scratch = stages, max(p.scratch, scratch)
	return s
}
