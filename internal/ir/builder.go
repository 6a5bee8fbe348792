package ir

import (
	"cmp"
	"fmt"
	"slices"
)

// A Builder writes a program from its start to its end. It is either in a block or, after a
// branch or a certain failure, nowhere until the next Join. It counts draws and steps itself.
type Builder struct {
	Graph
	blocks   []*Block
	current  *Block
	counters counters
	maxSteps int64
	charges  int64
}

// counters travel along every edge as two hidden arguments.
type counters struct{ draws, steps *Value }

// StepCeiling is the highest limit on a sample's steps. It keeps draw numbers in their range.
const StepCeiling = 1_000_000_000_000

// NewBuilder starts a program whose samples may take up to maxSteps steps.
func NewBuilder(maxSteps uint64) *Builder {
	b := &Builder{maxSteps: int64(min(maxSteps, StepCeiling))}
	b.counters = counters{b.Int(0), b.Int(0)}
	b.startBlock()
	return b
}

// Reachable reports whether the builder is in a block. Only then may effects and exits be added.
func (b *Builder) Reachable() bool { return b.current != nil }

// DrawsOddly reports whether the draws since the top of a loop are of a fixed, odd number.
func (b *Builder) DrawsOddly(header *Block) bool {
	base, count := SplitAddend(b.counters.draws)
	return base == header.Params[0] && count%2 == 1
}

// Counters returns how many draws and steps the sample has taken.
func (b *Builder) Counters() (draws, steps *Value) { return b.counters.draws, b.counters.steps }

// Restart counts steps from 0 again, and draws from the given number unless that is nil.
// It must not be inside a loop.
func (b *Builder) Restart(draws *Value) {
	b.counters = counters{cmp.Or(draws, b.counters.draws), b.Int(0)}
}

// Draw returns the sample's next draw, of the kind that op names.
func (b *Builder) Draw(op Op, line int) *Value {
	draw := b.Op(op, b.counters.draws)
	b.counters.draws = b.Op(Add, b.counters.draws, b.Int(1))
	b.addEffect(Note, draw, Site{Line: line})
	return draw
}

// Check fails the sample if failed is true. If it is the constant true, what follows is unreachable.
func (b *Builder) Check(failed *Value, site Site) { b.check(Check, failed, site) }

func (b *Builder) check(kind EffectKind, failed *Value, site Site) {
	if failed.IsFalse() {
		return
	}
	b.addEffect(kind, failed, site)
	if failed.IsTrue() {
		b.current = nil
	}
}

// StepsPerPass is the most passes of a model's loop that one pass of a program's may stand for.
const StepsPerPass = 4

// Charge counts n steps, an Int that is not negative, against the sample's limit.
// Every pass of a loop must be charged, in advance or before it repeats: the optimiser relies on it.
// A charge in advance must be for passes that will be made, at most StepsPerPass for each and as many besides.
func (b *Builder) Charge(n *Value, line int) {
	limit := b.Int(b.maxSteps)
	steps := b.Op(Add, b.counters.steps, n)
	b.counters.steps = steps
	b.charges++
	b.check(Limit, b.Op(Or, b.Op(Less, limit, n), b.Op(Less, limit, steps)), Site{line, fmt.Sprintf(
		"this loop takes the sample past %d steps; if it does end, raise --max-steps", b.maxSteps)})
}

// MaxMemory is the most words that a sample may reserve.
const MaxMemory = 1 << 27

// Reserve makes the sample's memory hold at least that many words, or fails it past MaxMemory.
func (b *Builder) Reserve(words *Value, site Site) {
	if b.Check(b.Op(Less, b.Int(MaxMemory), words), site); b.Reachable() {
		b.access(Reserve, Bool, words)
	}
}

// Load returns the word at an address of the sample's memory. One that was never stored is arbitrary.
func (b *Builder) Load(t Type, address *Value) *Value { return b.access(Load, t, address) }

// Store puts v at an address of the sample's memory.
func (b *Builder) Store(address, v *Value) { b.access(Store, Bool, address, v) }

func (b *Builder) access(op Op, t Type, args ...*Value) *Value {
	v := b.Unique(op, t, args...)
	if v.Block = b.current; op != Load {
		b.addEffect(Write, v, Site{})
	}
	return v
}

func (b *Builder) addEffect(kind EffectKind, v *Value, site Site) {
	b.current.Effects = append(b.current.Effects, Effect{kind, v, site, len(b.Values)})
}

// An Edge is a way out of a block that leads nowhere yet. Each must be passed to Join once.
type Edge struct {
	exit     *Exit
	counters counters
}

// Leave ends the current block.
func (b *Builder) Leave() *Edge {
	edge := b.addExit()
	b.current = nil
	return edge
}

// Branch ends the current block. If cond is constant, the edge that is never taken is nil.
func (b *Builder) Branch(cond *Value) (yes, no *Edge) {
	switch {
	case cond.IsTrue():
		return b.Leave(), nil
	case cond.IsFalse():
		return nil, b.Leave()
	}
	b.current.Cond = cond
	return b.addExit(), b.Leave()
}

// Enter is Join for one edge.
func (b *Builder) Enter(edge *Edge) { b.Join([]*Edge{edge}, [][]*Value{nil}) }

// Join goes on from where edges meet; there must be at least one. values has a row for each edge
// and a column for each variable, of one type. It returns the variables' values after the join.
func (b *Builder) Join(edges []*Edge, values [][]*Value) []*Value {
	if from := edges[0].exit.From; len(edges) == 1 && from.Cond == nil {
		from.Exits = nil
		b.current, b.counters = from, edges[0].counters
		return values[0]
	}
	block := b.startBlock()
	rows := make([][]*Value, len(edges))
	for i, edge := range edges {
		connect(edge.exit, block)
		rows[i] = edge.counters.before(values[i])
	}
	joined := slices.Clone(rows[0])
	for column, first := range joined {
		span, same := first.Range, true
		for _, row := range rows[1:] {
			span, same = span.union(row[column].Range), same && row[column] == first
		}
		if same {
			continue
		}
		joined[column] = b.addParam(block, first.Type, span)
		for i, edge := range edges {
			edge.exit.Args = append(edge.exit.Args, rows[i][column])
		}
	}
	return b.takeCounters(joined)
}

// Loop starts a loop whose variables have the initial values, and returns its header and their
// values at the top of a pass. Variables that never change or are never used cost nothing in the end.
func (b *Builder) Loop(initial []*Value) (*Block, []*Value) {
	spans := make([]Range, 0, 2+len(initial))
	for _, v := range b.counters.before(initial) {
		spans = append(spans, FullRange(v.Type))
	}
	spans[1] = ints(0, b.maxSteps)
	header := b.startLoop(b.counters.before(initial), spans)
	return header, b.takeCounters(slices.Clone(header.Params))
}

// Repeat ends the current block by going back to the top of a loop, with its variables' new values.
func (b *Builder) Repeat(header *Block, values []*Value) {
	b.repeat(header, b.counters.before(values))
}

func (b *Builder) repeat(header *Block, args []*Value) {
	exit := b.Leave().exit
	exit.Args = args
	connect(exit, header)
}

// A Mark is a point to come back to.
type Mark struct {
	blocks, effects int
	current         *Block
	counters        counters
	charges         int64
}

// Mark returns the current point, which must be reachable.
func (b *Builder) Mark() Mark {
	return Mark{len(b.blocks), len(b.current.Effects), b.current, b.counters, b.charges}
}

// Rollback forgets all that was built since m. Edges and loops from before m must not have been
// joined or repeated since.
func (b *Builder) Rollback(m Mark) {
	b.blocks, b.current, b.counters, b.charges = b.blocks[:m.blocks], m.current, m.counters, m.charges
	b.current.Effects, b.current.Cond, b.current.Exits = b.current.Effects[:m.effects], nil, nil
}

// Finish returns the program, whose samples end in the current block with the outputs.
// If that is unreachable they all fail, and outputs is ignored.
func (b *Builder) Finish(outputs []*Value) *Program {
	if !b.Reachable() {
		outputs = nil
	}
	return &Program{Blocks: b.blocks, Last: b.current, Outputs: outputs, Values: b.Values, MaxSteps: b.maxSteps, charges: b.charges}
}

func (c counters) before(values []*Value) []*Value {
	return append([]*Value{c.draws, c.steps}, values...)
}

func (b *Builder) takeCounters(values []*Value) []*Value {
	b.counters = counters{values[0], values[1]}
	return values[2:]
}

func (b *Builder) startBlock() *Block {
	b.current = &Block{Index: len(b.blocks)}
	b.blocks = append(b.blocks, b.current)
	return b.current
}

func (b *Builder) startLoop(initial []*Value, spans []Range) *Block {
	entry := b.Leave().exit
	entry.Args = initial
	header := b.startBlock()
	connect(entry, header)
	for i, v := range initial {
		b.addParam(header, v.Type, spans[i])
	}
	return header
}

func (b *Builder) addExit() *Edge {
	exit := &Exit{From: b.current}
	b.current.Exits = append(b.current.Exits, exit)
	return &Edge{exit, b.counters}
}

func (b *Builder) addParam(block *Block, t Type, span Range) *Value {
	param := b.Unknown(t, span)
	param.Block, param.Bits = block, uint64(len(block.Params))
	block.Params = append(block.Params, param)
	return param
}

func connect(exit *Exit, to *Block) {
	exit.To = to
	to.Entries = append(to.Entries, exit)
}
