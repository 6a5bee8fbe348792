// Package scalar runs a program one sample at a time, for samples that have no neighbours to
// share a vector with.
//
// On x86-64 and arm64 it generates machine code with real branches. Whatever the code cannot do
// itself, it asks of Go by saving its registers and returning, to be resumed afterwards. It also
// returns every few thousand passes of its loops, so that it can be cancelled. Elsewhere the
// program is interpreted.
package scalar

import (
	"context"
	"math"
	"unsafe"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/jit"
	"github.com/montemesh/montemesh/rngstreams"
)

// A Program is compiled for one key and instruction set. Goroutines may share it.
type Program struct {
	key         *rngstreams.Key
	interpreter *ir.Interpreter // if there is no code

	code     *jit.Executable
	requests []request
	initial  []uint64    // a machine's state, with the constants in place
	outputs  []int       // words of the state
	tables   []*ir.Table // whose addresses are in the state
}

// A request is a reason for the code to return.
type request struct {
	kind    requestKind
	site    ir.Site
	routine *ir.Routine
	resume  int // offset in the code
}

type requestKind uint8

const (
	finished requestKind = iota
	failed
	paused
	needsDraws  // from the number in the first argument on
	needsMemory // of as many words as the first argument says
	needsCall   // of the routine, whose result replaces the first argument
)

// The fixed words of a machine's state. Constants and spilled values follow.
const (
	sampleWord = iota
	argumentWord
	secondArgumentWord
	memoryWord // its address
	memoryMaskWord
	firstDrawWord // the number of the first buffered draw
	drawCountWord
	savedWords
	drawWords     = savedWords + 2*maxRegisters
	firstFreeWord = drawWords + maxBufferedDraws

	minBufferedDraws, maxBufferedDraws = 16, 512
	maxRegisters                       = 32 // of a kind
	minSequenceDraws                   = 4
)

// Compile prepares the optimised program p to draw from key. isa is as [rngstreams.ISA] names it.
func Compile(p *ir.Program, key *rngstreams.Key, isa string) (*Program, error) {
	if isa == rngstreams.Portable {
		return &Program{key: key, interpreter: ir.NewInterpreter(p)}, nil
	}
	p = expandDraws(p, key)
	if isa == rngstreams.NEON {
		return generateARM64(p, key)
	}
	return generate(p, key, newX86)
}

// A Machine runs samples. It belongs to one goroutine.
type Machine struct {
	// Sequence, if set, gives the draws in place of the key. The program must take them in order.
	Sequence ir.Sequence

	program *Program
	state   []uint64
	memory  ir.Memory
	outputs []float64
}

// NewMachine returns a machine for p.
func (p *Program) NewMachine() *Machine {
	m := &Machine{program: p, state: append([]uint64(nil), p.initial...), outputs: make([]float64, len(p.outputs))}
	if p.code != nil {
		_ = m.reserve(1) // only a large memory is refused
	}
	return m
}

// Run returns a sample's outputs, which the next call may overwrite, an *ir.Failure, ctx's error,
// or that of a machine with too little memory.
func (m *Machine) Run(ctx context.Context, sample uint64) ([]float64, error) {
	p, state := m.program, m.state
	if p.code == nil {
		return p.interpreter.With(m.Sequence).RunIn(ctx, &m.memory, p.key, sample, nil)
	}
	state[sampleWord], state[drawCountWord] = sample, 0
	if m.Sequence == nil { // nearly every sample would ask at once
		m.buffer(sample, 0)
	}
	for at := 0; ; {
		r := &p.requests[p.code.Call(at, unsafe.Pointer(&state[0]), nil, 0)]
		switch argument := state[argumentWord]; r.kind {
		case finished:
			for i, word := range p.outputs {
				m.outputs[i] = math.Float64frombits(state[word])
			}
			return m.outputs, nil
		case failed:
			return nil, &ir.Failure{Site: r.site}
		case paused:
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		case needsDraws:
			m.buffer(sample, argument)
		case needsMemory:
			if err := m.reserve(int64(argument)); err != nil {
				return nil, err
			}
		case needsCall:
			state[argumentWord] = r.routine.Call(argument, state[secondArgumentWord])
		}
		at = r.resume
	}
}

// buffer draws ahead from number k, by about twice as much as the sample has drawn so far.
func (m *Machine) buffer(sample, k uint64) {
	if m.Sequence != nil {
		count := m.Sequence(m.state[drawWords:][:min(max(k, minSequenceDraws), maxBufferedDraws)], sample, k)
		m.state[firstDrawWord], m.state[drawCountWord] = k, uint64(count)
		return
	}
	// Optimised code may take neighbouring draws out of order, so a few earlier ones stay.
	first := (k - min(k, 4)) &^ 1
	count := min((2*k+minBufferedDraws)&^(minBufferedDraws-1), maxBufferedDraws)
	m.program.key.FillBits(m.state[drawWords:][:count], sample, first/2)
	m.state[firstDrawWord], m.state[drawCountWord] = first, count
}

func (m *Machine) reserve(words int64) (err error) {
	if m.memory, err = m.memory.Reserve(words); err != nil {
		return err
	}
	m.state[memoryWord] = uint64(uintptr(unsafe.Pointer(&m.memory[0])))
	m.state[memoryMaskWord] = uint64(len(m.memory) - 1)
	return nil
}

// Reserved returns the most words of memory that the machine's samples have needed, rounded up.
func (m *Machine) Reserved() int { return len(m.memory) }

// Memory returns the memory as the last sample left it. That of a new machine is all zeros.
func (m *Machine) Memory() ir.Memory { return m.memory }
