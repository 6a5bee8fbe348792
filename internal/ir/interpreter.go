package ir

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/montemesh/montemesh/rngstreams"
)

// A Failure is a sample that did not end well.
type Failure struct{ Site }

func (f *Failure) Error() string { return fmt.Sprintf("line %d: %s", f.Line, f.Message) }

// An Interpreter runs a program one sample at a time, in the plainest way. Goroutines may share it.
type Interpreter struct {
	program   *Program
	placement *Placement
	initial   []uint64 // the constants, by ID
	sequence  Sequence
}

// A Sequence stands in for the key in DrawBits. It puts at least one of a sample's draws into dst,
// from number k on, and returns how many.
type Sequence func(dst []uint64, sample, k uint64) int

// With returns an interpreter that draws from a sequence, if that is not nil, and belongs to its goroutine.
func (in *Interpreter) With(sequence Sequence) *Interpreter {
	return &Interpreter{in.program, in.placement, in.initial, sequence}
}

// NewInterpreter prepares to run p.
func NewInterpreter(p *Program) *Interpreter {
	in := &Interpreter{program: p, placement: Place(p), initial: make([]uint64, len(p.Values))}
	for _, v := range p.Values {
		if v.IsConst() {
			in.initial[v.ID] = v.Bits
		}
	}
	return in
}

// Run returns a sample's outputs, a *Failure or ctx's error. If onDraw is not nil, it gets each
// draw's kind, bits and line in turn.
func (in *Interpreter) Run(ctx context.Context, key *rngstreams.Key, sample uint64,
	onDraw func(kind Op, bits uint64, line int),
) ([]float64, error) {
	return in.RunIn(ctx, new(Memory), key, sample, onDraw)
}

// RunIn is Run in a memory that the caller keeps from sample to sample.
func (in *Interpreter) RunIn(ctx context.Context, memory *Memory, key *rngstreams.Key, sample uint64,
	onDraw func(kind Op, bits uint64, line int),
) ([]float64, error) {
	s := &sampleState{words: slices.Clone(in.initial), memory: *memory, key: key, sequence: in.sequence, sample: sample, onDraw: onDraw}
	err := in.run(ctx, s)
	if *memory = s.memory; err != nil {
		return nil, err
	}
	outputs := make([]float64, len(in.program.Outputs))
	for i, output := range in.program.Outputs {
		outputs[i] = float(s.words[output.ID])
	}
	return outputs, nil
}

// RunOnce runs a program that does not draw, and returns the bits of its outputs and its memory.
func (in *Interpreter) RunOnce(ctx context.Context) ([]uint64, Memory, error) {
	s := &sampleState{words: slices.Clone(in.initial)}
	err := in.run(ctx, s)
	outputs := make([]uint64, len(in.program.Outputs))
	for i, output := range in.program.Outputs {
		outputs[i] = s.words[output.ID]
	}
	return outputs, s.memory, err
}

// NewRoutine makes a routine of a function. define builds its body, which neither draws nor
// fails, from parameters of the two types, and returns its result.
func NewRoutine(a, b Type, define func(body *Builder, a, b *Value) *Value) *Routine {
	body := NewBuilder(StepCeiling)
	x, y := body.Unknown(a, FullRange(a)), body.Unknown(b, FullRange(b))
	result := define(body, x, y)
	in := NewInterpreter(body.Finish([]*Value{result}))
	return &Routine{Range: result.Range, Call: func(a, b uint64) uint64 {
		s := &sampleState{words: slices.Clone(in.initial)}
		s.words[x.ID], s.words[y.ID] = a, b
		if in.run(context.Background(), s) != nil {
			return 0 // only for arguments whose result nobody uses
		}
		return s.words[result.ID]
	}}
}

// Memory is a sample's memory. Its length is 0 or a power of two, and addresses wrap around it.
type Memory []uint64

// Reserve returns m, or a longer copy if it has fewer than that many words. If the machine has no
// room, it returns m with an error, which is no failure of the sample.
func (m Memory) Reserve(words int64) (Memory, error) {
	words = min(max(words, 1), MaxMemory)
	if words <= int64(len(m)) {
		return m, nil
	}
	grown, err := newMemory(1 << bits.Len64(uint64(words-1)))
	if err != nil {
		return m, err
	}
	copy(grown, m)
	return grown, nil
}

type sampleState struct {
	words    []uint64 // by value ID
	memory   Memory
	key      *rngstreams.Key
	sequence Sequence
	sample   uint64
	onDraw   func(Op, uint64, int)
	failure  error
}

func (s *sampleState) compute(v *Value) {
	var args [4]uint64
	for i, arg := range v.Args {
		args[i] = s.words[arg.ID]
	}
	switch address := args[0] & uint64(len(s.memory)-1); {
	case v.Op == DrawBits && s.sequence != nil:
		s.sequence(s.words[v.ID:][:1], s.sample, args[0])
	case !v.Op.IsAccess():
		s.words[v.ID] = Compute(v, args, s.key, s.sample)
	case v.Op == Reserve:
		if s.failure == nil {
			s.memory, s.failure = s.memory.Reserve(int64(args[0]))
		}
	case s.memory == nil:
	case v.Op == Load:
		s.words[v.ID] = s.memory[address]
	default:
		s.memory[address] = args[1]
	}
}

func (s *sampleState) affect(effect Effect) bool {
	switch result := s.words[effect.Value.ID]; {
	case s.failure != nil:
	case effect.Kind <= Limit && result != 0:
		s.failure = &Failure{effect.Site}
	case effect.Kind == Note && s.onDraw != nil:
		s.onDraw(effect.Value.Op, result, effect.Site.Line)
	}
	return s.failure == nil
}

const blocksBetweenPolls = 1 << 10

func (in *Interpreter) run(ctx context.Context, s *sampleState) error {
	var passed []uint64
	block := in.program.Blocks[0]
	for count := 1; count%blocksBetweenPolls != 0 || ctx.Err() == nil; count++ {
		if !in.placement.Walk(block, s.compute, s.affect) || s.failure != nil {
			return s.failure
		}
		if block == in.program.Last {
			return nil
		}
		exit := block.Exits[0]
		if block.Cond != nil && s.words[block.Cond.ID] == 0 {
			exit = block.Exits[1]
		}
		passed = passed[:0]
		for _, arg := range exit.Args {
			passed = append(passed, s.words[arg.ID])
		}
		block = exit.To
		for i, param := range block.Params {
			s.words[param.ID] = passed[i]
		}
	}
	return ctx.Err()
}

// Compute returns the result of the pure operation v, given its arguments' bits.
func Compute(v *Value, args [4]uint64, key *rngstreams.Key, sample uint64) uint64 {
	switch v.Op {
	case Lookup:
		return v.Table.Words[args[0]&v.Table.Mask+v.Bits]
	case Patch:
		if args[0] != 0 {
			return v.Routine.Call(args[2], args[3])
		}
		return args[1]
	case DrawBits:
		return key.Bits(sample, args[0])
	case DrawUniform:
		return word(rngstreams.Uniform(key.Bits(sample, args[0])))
	case DrawNormal:
		return word(key.Normal(sample, args[0]))
	case DrawExponential:
		return word(key.Exponential(sample, args[0]))
	case BlockWord:
		return key.Bits(args[0], args[1]<<1|v.Bits)
	default:
		return Eval(v.Op, args[0], args[1], args[2])
	}
}
