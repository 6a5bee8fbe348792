package ir

import (
	"context"
	"fmt"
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
}

// NewInterpreter prepares to run p.
func NewInterpreter(p *Program) *Interpreter {
	in := &Interpreter{p, Place(p), make([]uint64, len(p.Values))}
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
	words := slices.Clone(in.initial)
	if err := in.run(ctx, words, key, sample, onDraw); err != nil {
		return nil, err
	}
	outputs := make([]float64, len(in.program.Outputs))
	for i, output := range in.program.Outputs {
		outputs[i] = float(words[output.ID])
	}
	return outputs, nil
}

// NewRoutine makes a routine of a function. define builds its body, which neither draws nor
// fails, from parameters of the two types, and returns its result.
func NewRoutine(a, b Type, define func(body *Builder, a, b *Value) *Value) *Routine {
	body := NewBuilder(StepCeiling)
	x, y := body.Unknown(a, FullRange(a)), body.Unknown(b, FullRange(b))
	result := define(body, x, y)
	in := NewInterpreter(body.Finish([]*Value{result}))
	return &Routine{Range: result.Range, Call: func(a, b uint64) uint64 {
		words := slices.Clone(in.initial)
		words[x.ID], words[y.ID] = a, b
		if in.run(context.Background(), words, nil, 0, nil) != nil {
			return 0 // only for arguments whose result nobody uses
		}
		return words[result.ID]
	}}
}

const blocksBetweenPolls = 1 << 10

func (in *Interpreter) run(ctx context.Context, words []uint64, key *rngstreams.Key, sample uint64,
	onDraw func(Op, uint64, int),
) error {
	var passed []uint64
	block := in.program.Blocks[0]
	for count := 1; ; count++ {
		if count%blocksBetweenPolls == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		for _, v := range in.placement.Values[block.Index] {
			var args [4]uint64
			for i, arg := range v.Args {
				args[i] = words[arg.ID]
			}
			words[v.ID] = Compute(v, args, key, sample)
		}
		for _, effect := range block.Effects {
			switch result := words[effect.Value.ID]; {
			case effect.Kind == Check && result != 0:
				return &Failure{effect.Site}
			case effect.Kind == Note && onDraw != nil:
				onDraw(effect.Value.Op, result, effect.Site.Line)
			}
		}
		if block == in.program.Last {
			return nil
		}
		exit := block.Exits[0]
		if block.Cond != nil && words[block.Cond.ID] == 0 {
			exit = block.Exits[1]
		}
		passed = passed[:0]
		for _, arg := range exit.Args {
			passed = append(passed, words[arg.ID])
		}
		block = exit.To
		for i, param := range block.Params {
			words[param.ID] = passed[i]
		}
	}
}

// Compute returns the result of the operation v, given its arguments' bits.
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
