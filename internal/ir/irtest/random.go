// Package irtest makes random programs, on which engines are compared with the interpreter.
package irtest

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/rngstreams"
)

// An Outcome is how a sample ended.
type Outcome struct {
	Outputs []float64
	Line    int // of its failure, or 0
}

// Interpret returns the outcomes of the first n samples of p.
func Interpret(p *ir.Program, key *rngstreams.Key, n int) []Outcome {
	interpreter, outcomes := ir.NewInterpreter(p), make([]Outcome, n)
	for i := range outcomes {
		outcomes[i] = OutcomeOf(interpreter.Run(context.Background(), key, uint64(i), nil))
	}
	return outcomes
}

// OutcomeOf turns what an engine returns for a sample into an outcome.
func OutcomeOf(outputs []float64, err error) Outcome {
	if failure, ok := errors.AsType[*ir.Failure](err); ok {
		return Outcome{Line: failure.Line}
	}
	return Outcome{Outputs: slices.Clone(outputs)}
}

var (
	edgeInts = []int64{
		0, 1, -1, 2, 3, -3, 7, 12, 63, 64, 1000, 1<<31 - 1, 1 << 31, 1 << 32, -1 << 32, 1<<50 + 1, 1 << 51, -1 << 51,
		1<<53 + 1, 3037000500, math.MaxInt64, math.MinInt64,
	}
	edgeFloats = []float64{
		0, math.Copysign(0, -1), 1, -1, 0.5, 2, 2.5, -3.5, 0.1, 0x1p51, -0x1p52, 0x1p63, -0x1p63, 1e18, 1e-310, 1e300,
		math.Inf(1), math.Inf(-1), math.NaN(),
	}
	// signatures gives the type of the arguments of the operations that take one type.
	signatures = []struct {
		t     ir.Type
		arity int
		ops   []ir.Op
	}{
		{ir.Float, 1, []ir.Op{ir.FSqrt, ir.FNeg, ir.FAbs, ir.FFloor, ir.FCeil, ir.FTrunc, ir.FRound, ir.FloatToInt}},
		{ir.Float, 2, []ir.Op{ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FMin, ir.FMax, ir.FLess, ir.FLessEq, ir.FEq}},
		{ir.Float, 3, []ir.Op{ir.FMA}},
		{ir.Int, 1, []ir.Op{ir.Not, ir.IntToFloat, ir.IntToFloat, ir.FromBits}},
		{ir.Int, 2, []ir.Op{ir.Add, ir.Sub, ir.Mul, ir.FloorDiv, ir.FloorMod, ir.Less, ir.Eq}},
		{ir.Int, 2, []ir.Op{ir.Mul32, ir.AddOverflows, ir.SubOverflows, ir.MulOverflows, ir.Shl, ir.Shr, ir.Sar, ir.And, ir.Or, ir.Xor}},
		{ir.Bool, 1, []ir.Op{ir.Not, ir.BoolBits}},
		{ir.Bool, 2, []ir.Op{ir.And, ir.Or, ir.Xor, ir.Eq}},
	}
)

const (
	variablesOfAType = 6
	memoryWords      = 16
)

type generator struct {
	*ir.Builder
	*rand.Rand
	variables []*ir.Value // their types take turns
	tables    [3]*ir.Table
	line      int
	memory    bool
	mayFail   bool
}

// A loop collects the ways out of it.
type loop struct {
	header *ir.Block
	breaks paths
}

type paths struct {
	edges  []*ir.Edge
	values [][]*ir.Value
}

// Program returns the random program of a seed. Its first output is the sample's first draw,
// which tells samples apart, and the second a hash of all its variables.
func Program(seed uint64) *ir.Program {
	g := &generator{Builder: ir.NewBuilder(10_000), Rand: rand.New(rand.NewPCG(seed, 0)), memory: seed%3 == 0, mayFail: seed%4 == 0}
	name := g.Draw(ir.DrawUniform, 0)
	var ints, floats []uint64
	for range 32 {
		ints, floats = append(ints, g.constant(ir.Int).Bits), append(floats, g.constant(ir.Float).Bits)
	}
	g.tables = [3]*ir.Table{ir.NewTable(ir.Bool, []uint64{0, math.MaxUint64}), ir.NewTable(ir.Int, ints), ir.NewTable(ir.Float, floats)}
	for i := range 3 * variablesOfAType {
		g.variables = append(g.variables, g.fresh(ir.Type(i%3)))
	}
	if g.memory {
		g.Reserve(g.Builder.Int(memoryWords), ir.Site{})
		for address := range int64(memoryWords) {
			g.Store(g.Builder.Int(address), g.pick(ir.Int))
		}
	}
	g.block(3, nil)
	if !g.Reachable() {
		return g.Finish(nil)
	}
	hash := g.Builder.Int(0)
	for _, v := range g.variables {
		hash = g.mix(hash, v)
	}
	return g.finish(name, hash)
}

func (g *generator) mix(hash, v *ir.Value) *ir.Value {
	return g.Op(ir.Mul, g.Op(ir.Xor, g.Op(ir.Xor, hash, g.Op(ir.Shr, hash, g.Builder.Int(29))), g.bits(v)), g.Builder.Int(0x2545F4914F6CDD1D))
}

func (g *generator) finish(name, hash *ir.Value) *ir.Program {
	return g.Finish([]*ir.Value{name, g.Op(ir.IntToFloat, g.Op(ir.Shr, hash, g.Builder.Int(11)))})
}

// bits makes all NaNs alike, since their bits may differ between back ends.
func (g *generator) bits(v *ir.Value) *ir.Value {
	switch v.Type {
	case ir.Float:
		return g.Op(ir.FloatBits, g.Op(ir.Select, g.Op(ir.FEq, v, v), v, g.Float(42)))
	case ir.Bool:
		return g.Op(ir.BoolBits, v)
	default:
		return v
	}
}

func oneOf[T any](g *generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g *generator) constant(t ir.Type) *ir.Value {
	return [...]*ir.Value{g.Bool(g.IntN(2) == 0), g.Builder.Int(oneOf(g, edgeInts)), g.Float(oneOf(g, edgeFloats))}[t]
}

func (g *generator) fresh(t ir.Type) *ir.Value {
	switch choice := g.IntN(5); {
	case choice == 0:
		return g.constant(t)
	case choice == 1:
		return g.Lookup(g.tables[t], g.Draw(ir.DrawBits, 0))
	case t == ir.Bool:
		return g.chance(g.Float64())
	case t == ir.Int:
		return g.Op(oneOf(g, []ir.Op{ir.Shr, ir.Sar}), g.Draw(ir.DrawBits, 0), g.Builder.Int(oneOf(g, []int64{0, 12, 14, 33, 54, 61})))
	default:
		return g.Draw(oneOf(g, []ir.Op{ir.DrawUniform, ir.DrawNormal, ir.DrawExponential}), 0)
	}
}

func (g *generator) chance(p float64) *ir.Value {
	return g.Op(ir.FLess, g.Draw(ir.DrawUniform, 0), g.Float(p))
}

func (g *generator) variable(t ir.Type) **ir.Value {
	return &g.variables[3*g.IntN(variablesOfAType)+int(t)]
}

func (g *generator) pick(t ir.Type) *ir.Value {
	if g.IntN(5) == 0 {
		return g.constant(t)
	}
	return *g.variable(t)
}

func (g *generator) assign(v *ir.Value) { *g.variable(v.Type) = v }

func (g *generator) block(depth int, inside *loop) {
	for n := g.IntN(6 + 6*depth); n > 0 && g.Reachable(); n-- {
		g.line++
		t := ir.Type(g.IntN(3))
		switch choice := g.IntN(24); {
		case choice < 2 && depth > 0:
			g.branch(depth-1, inside)
		case choice < 3 && depth > 0:
			g.repeat(depth - 1)
		case choice < 4 && inside != nil:
			g.leaveIf(g.pick(ir.Bool), &inside.breaks)
		case choice < 5 && g.mayFail:
			g.Check(g.Op(ir.And, g.pick(ir.Bool), g.chance(0.001)), ir.Site{Line: g.line})
		case choice < 7:
			g.assign(g.fresh(t))
		case choice < 8:
			g.assign(g.Op(ir.Select, g.pick(ir.Bool), g.pick(t), g.pick(t)))
		case choice < 10:
			counter := g.variable(ir.Int)
			*counter = g.Op(oneOf(g, []ir.Op{ir.Add, ir.Sub}), *counter, g.Builder.Int(g.Int64N(5)))
		case choice < 12 && g.memory && depth > 0:
			g.sweep(depth - 1)
		case choice < 14 && g.memory:
			g.access()
		default:
			signature := oneOf(g, signatures)
			args := []*ir.Value{g.pick(signature.t), g.pick(signature.t), g.pick(signature.t)}
			g.assign(g.Op(oneOf(g, signature.ops), args[:signature.arity]...))
		}
	}
}

func (g *generator) access() {
	address := g.Op(ir.And, g.pick(ir.Int), g.Builder.Int(memoryWords-1))
	switch g.IntN(7) {
	case 0:
		far := g.Op(ir.Add, g.Op(ir.Shl, address, g.Builder.Int(g.Int64N(8))), g.Builder.Int(memoryWords))
		g.Reserve(g.Op(ir.Add, far, g.Builder.Int(1)), ir.Site{})
		g.Store(far, g.pick(ir.Int))
		g.assign(g.Load(ir.Int, far))
	case 1, 2, 3:
		g.Store(address, g.bits(g.pick(ir.Type(g.IntN(3)))))
	default:
		g.assign(g.Load(oneOf(g, []ir.Type{ir.Int, ir.Float}), address))
	}
}

// sweep writes a loop over some of the memory, as arrays have. In a few, samples make unequal numbers of passes.
func (g *generator) sweep(depth int) {
	passes, shift := g.Builder.Int(1+g.Int64N(4)), g.Builder.Int(g.Int64N(memoryWords-4))
	if g.IntN(4) == 0 {
		passes = g.Op(ir.And, g.pick(ir.Int), g.Builder.Int(3))
	}
	header, variables := g.Loop(append(g.variables, g.Builder.Int(0)))
	i := variables[len(variables)-1]
	g.variables = variables[:len(variables)-1]
	g.assign(g.Load(ir.Int, g.Op(ir.Add, i, shift)))
	if g.block(depth*g.IntN(2), nil); !g.Reachable() {
		return
	}
	g.Store(i, g.Op(ir.And, g.pick(ir.Int), g.constant(ir.Int)))
	g.Charge(g.Builder.Int(1), g.line)
	next := g.Op(ir.Add, i, g.Builder.Int(1))
	again, done := g.Branch(g.Op(ir.Less, next, passes))
	if again != nil {
		g.Enter(again)
		g.Repeat(header, append(slices.Clone(g.variables), next))
	}
	g.Enter(done)
}

func (g *generator) gather(edge *ir.Edge, into *paths) {
	if edge != nil {
		into.edges, into.values = append(into.edges, edge), append(into.values, slices.Clone(g.variables))
	}
}

func (g *generator) join(p paths) {
	if len(p.edges) > 0 {
		g.variables = g.Join(p.edges, p.values)
	}
}

func (g *generator) leaveIf(cond *ir.Value, into *paths) {
	yes, no := g.Branch(cond)
	if g.gather(yes, into); no != nil {
		g.Enter(no)
	}
}

// branch writes an if statement whose test is a chain of ands and ors, with draws and work in between.
func (g *generator) branch(depth int, inside *loop) {
	var arms [2]paths
	for range g.IntN(3) {
		if g.Reachable() {
			g.leaveIf(g.pick(ir.Bool), &arms[g.IntN(2)])
			g.block(0, nil)
		}
	}
	if g.Reachable() {
		yes, no := g.Branch(g.pick(ir.Bool))
		g.gather(yes, &arms[0])
		g.gather(no, &arms[1])
	}
	var after paths
	for _, arm := range arms {
		g.join(arm)
		if g.block(depth*g.IntN(2), inside); !g.Reachable() {
			continue
		}
		if inside != nil && g.IntN(4) == 0 {
			g.gather(g.Leave(), &inside.breaks)
		} else {
			g.gather(g.Leave(), &after)
		}
	}
	g.join(after)
}

func (g *generator) repeat(depth int) {
	var l loop
	l.header, g.variables = g.Loop(g.variables)
	if g.block(depth, &l); g.Reachable() {
		g.leaveIf(g.chance(0.2+g.Float64()/2), &l.breaks)
		g.Charge(g.Builder.Int(1), g.line)
		g.Repeat(l.header, g.variables)
	}
	g.join(l.breaks)
}
