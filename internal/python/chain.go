package python

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
)

// A chain is compiled as a sample that runs its generator for one stretch, and leaves its state at
// the start of its memory.
//
// It can pause at the top of one loop: the last outermost loop that yields. All that differs from
// one pass of that loop to the next is then in the loop's variables, the draw counter and the
// memory, and these are the state. To go on, the program runs up to the loop as it did the first
// time, with the same draws, and enters it with the state in place of what it computed.

// A Chain says which stretch of a chain to compile.
type Chain struct {
	// Steps yields are kept, after BurnIn that are not.
	Steps, BurnIn uint64
	// Stretch is how many passes of loops it takes before it looks for a pause.
	Stretch uint64
	// State is what the stretch before left, if there was one. MaxState bounds its length.
	State    []uint64
	MaxState uint64
	// Draws is the most values of each output to keep.
	Draws uint64
}

// Thinning returns how many values of each output the state has room for, and the steps from one to the next.
func (c *Chain) Thinning(outputs int) (draws, stride uint64) {
	if draws = min(c.Draws, c.MaxState/2/uint64(max(outputs, 1))); draws == 0 {
		return 0, 1
	}
	stride = (c.Steps-1)/draws + 1
	return (c.Steps-1)/stride + 1, stride
}

// keptWords is the length of a state without the chain's variables.
func (c *chaining) keptWords() int64 {
	draws, _ := c.Thinning(len(c.names))
	return int64(HeadWords + (SumsWords+int(draws))*len(c.names))
}

// A state starts with these floats. Then each output has SumsWords floats: its latest and its first
// value, its least and greatest, and for each batch of steps a count, and the sum and the sum of
// squares of the distances from the first value. Last come each output's draws.
// A chain that has ended leaves nothing more.
const (
	LengthWord = iota // of the state
	YieldsWord        // burn-in included
	HeadWords

	// Batches is how many equal runs of steps are summed apart, if there are as many steps.
	Batches   = 64
	SumsWords = 4 + 3*Batches
)

// chaining is the state of lowering a chain.
type chaining struct {
	*Chain
	// These are facts, which last from pass to pass.
	names   []string
	pausing *plan

	outermost, yielding *plan // the latest such loops
	structure           map[string]string
	sums                value
	yields              cell
	end                 *label
}

// finishChain is finish for a chain. The program's outputs are the latest values that it kept.
func (l *lowerer) finishChain(function *record, args []value) *Model {
	c, f := l.chaining, function.form.(closure)
	c.structure, c.yielding = map[string]string{}, nil
	size := c.keptWords()
	l.frame = &frame{module: l.main}
	c.sums = l.newBlock(size, l.layoutAt(0, floatKind))
	l.fillBuffer(c.sums, size, 0.0)
	for i := range c.names {
		l.chainHelper("begin", i)
	}
	// The count is not a constant, so that a fault in what is yielded shows even during the burn-in.
	c.yields = cell{store: &store{values: []value{l.op(ir.FloatToInt, l.load(c.sums, int64(YieldsWord)))}, born: -1}}

	l.reach(func(end *label) value {
		c.end = end
		frame := l.newFrame(f, args)
		frame.yield = l.yieldInChain
		if l.run(frame); l.b.Reachable() {
			l.pos = f.Pos
			l.b.Check(l.b.Bool(true), ir.Site{Line: int(f.Line), Message: fmt.Sprintf(
				"%s ended before it had yielded %d times; lower --steps or --burn-in, or loop with 'while True'", f.Name, c.BurnIn+c.Steps)})
		}
		return nil
	})
	if c.yielding != c.pausing {
		c.pausing, l.stale = c.yielding, true
	}
	if c.names == nil {
		panic(cmp.Or(l.failure, l.errorHere(mistaken, "%s never yields a number after its burn-in", f.Name)))
	}
	var latest []*ir.Value
	for i := 0; i < len(c.names) && l.b.Reachable(); i++ {
		latest = append(latest, l.operand(l.load(c.sums, int64(HeadWords+SumsWords*i))))
	}
	return &Model{Program: l.b.Finish(latest), Outputs: c.names}
}

func (l *lowerer) chainHelper(name string, output int, args ...value) {
	at := int64(HeadWords + SumsWords*output)
	l.call(l.global(l.prelude("chains"), name), positional(append([]value{l.chaining.sums, at}, args...)...))
}

func (l *lowerer) yieldInChain(v value) {
	c := l.chaining
	if len(l.loops) > 0 {
		c.yielding = c.outermost
	}
	step := l.op(ir.Sub, c.yields.get(), int64(c.BurnIn))
	l.set(c.yields, l.op(ir.Add, c.yields.get(), int64(1)))
	l.choose(l.op(ir.Less, step, int64(0)), func() value { return nil }, func() value { l.measure(v, step); return nil })
	l.choose(l.op(ir.Less, step, int64(c.Steps-1)), func() value { return nil }, func() value {
		l.leaveChain(c.keptWords())
		return nil
	})
}

// measure adds what a step yields to the sums.
func (l *lowerer) measure(v, step value) {
	c := l.chaining
	out := &outputs{cells: map[string]cell{}, structure: c.structure, containers: map[string]container{}}
	l.output(out, "", v, 0)
	batches := int64(min(Batches, c.Steps))
	batch := l.op(ir.Within, l.op(ir.FloorDiv, l.op(ir.Mul, step, batches), int64(c.Steps)), int64(0), batches-1)
	for _, name := range out.names {
		if !slices.Contains(c.names, name) {
			c.names, l.stale = append(c.names, name), true
		}
	}
	draws, stride := c.Thinning(len(c.names))
	for output, name := range c.names {
		var x value = math.NaN()
		if cell, ok := out.cells[name]; ok {
			x, cell.dead = cell.get(), true
			l.chainHelper("measure", output, batch, x)
		}
		if draws > 0 {
			first := int64(HeadWords + SumsWords*len(c.names) + int(draws)*output)
			l.store(c.sums, l.op(ir.Add, first, l.op(ir.FloorDiv, step, int64(stride))), x)
		}
	}
}

// leaveChain ends the stretch, with a state of that length.
func (l *lowerer) leaveChain(length value) {
	c := l.chaining
	l.check(l.op(ir.Less, int64(c.MaxState), length), fmt.Sprintf(
		"MemoryError: the state of each of these chains cannot take more than %d bytes; run fewer chains or points at once", 8*c.MaxState))
	l.store(c.sums, int64(LengthWord), l.op(ir.IntToFloat, length))
	l.store(c.sums, int64(YieldsWord), l.op(ir.IntToFloat, c.yields.get()))
	l.jump(c.end, nil)
}

// resumeChain returns the values with which a loop is entered: the given ones, or those of a state.
func (l *lowerer) resumeChain(p *plan, initial []*ir.Value) []*ir.Value {
	c, b := l.chaining, l.b
	if c == nil || len(l.loops) > 1 {
		return initial
	}
	if c.outermost = p; p != c.pausing {
		return initial
	}
	// A state is too short only for an attempt that will be taken back, or if it is forged.
	variables := len(c.State) - len(initial)
	if variables <= 0 {
		b.Restart(nil)
		return initial
	}
	state, size, line := ir.NewTable(ir.Int, c.State), b.Int(int64(len(c.State))), int(l.pos.Line)
	b.Reserve(size, ir.Site{Line: line})
	header, at := b.Loop([]*ir.Value{b.Int(0)})
	b.Store(at[0], b.Lookup(state, at[0]))
	b.Charge(b.Int(1), line)
	next := b.Op(ir.Add, at[0], b.Int(1))
	more, done := b.Branch(b.Op(ir.Less, next, size))
	b.Enter(more)
	b.Repeat(header, []*ir.Value{next})
	b.Enter(done)

	b.Restart(b.Int(int64(c.State[variables-1] & math.MaxInt64)))
	for i, word := range c.State[variables:] {
		initial[i] = l.operand(fromBits(initial[i].Type, word))
	}
	return initial
}

// pauseChain ends the stretch at the top of a pass if it is long enough. The draw counter and the
// loop's variables go after the memory in use.
func (l *lowerer) pauseChain(p *plan, variables []*ir.Value) {
	c := l.chaining
	if c == nil || len(l.loops) > 1 || p != c.pausing {
		return
	}
	draws, steps := l.b.Counters()
	l.choose(l.op(ir.Less, steps, int64(c.Stretch)), func() value { return nil }, func() value {
		words := append([]*ir.Value{draws}, variables...)
		saved := l.newBlock(int64(len(words)), l.layoutAt(0, intKind)).(*record)
		for i, word := range words {
			if word.Type == ir.Float { // processors differ in the NaNs that they make
				word = l.operand(l.op(ir.Select, l.op(ir.FEq, word, word), word, math.NaN()))
			}
			l.b.Store(l.address(saved, int64(i), 0, 1), word)
		}
		l.leaveChain(l.allocator.values[topOfMemory])
		return nil
	})
}
