package scalar

import (
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/jit"
	"github.com/montemesh/montemesh/rngstreams"
)

// Registers with a fixed use.
const (
	stateReg, memoryReg   = jit.First, jit.Second
	intTemp, otherIntTemp = jit.Result, jit.Count

	memoryMaskReg, fuelReg, floatTemp, otherFloatTemp jit.Reg = 5, 15, 15, 14
)

// A target writes the arithmetic of one instruction set. It may use the temporaries.
type target interface {
	// allocatable returns the registers that may hold values.
	allocatable() (general, float []jit.Reg)
	// emitFloat computes v, and returns the register with the result: target, or else a temporary.
	// target may be an argument's, so it is written only after they are read.
	emitFloat(v *ir.Value, target jit.Reg) jit.Reg
	// emitInt is emitFloat for Ints, and for the Bools that set no flags.
	emitInt(v *ir.Value, target jit.Reg) jit.Reg
	// compare sets the flags for a comparison of floats or a test of overflow, and returns when it is true.
	compare(v *ir.Value) jit.Condition
	// maskOf makes a Bool of the flags.
	maskOf(when jit.Condition, target jit.Reg)
}

type newTarget func(*generator) (jit.Assembler, target)

// fuel is about how many operations run between two pauses.
const fuel = 1 << 18

// A generator writes a program's code.
type generator struct {
	jit.Assembler
	*schedule
	target    target
	out       *Program
	homes     map[*ir.Value]*home
	constants map[uint64]int
	bitsAt    map[jit.Operand]uint64 // the inverse of constants
	starts    []int                  // in the code, by block index
	// later writes the code that is rarely run, after the rest.
	later []func()
}

func generate(p *ir.Program, key *rngstreams.Key, attach newTarget) (*Program, error) {
	g := &generator{
		schedule: newSchedule(p), out: &Program{key: key, initial: make([]uint64, firstFreeWord)},
		constants: map[uint64]int{}, bitsAt: map[jit.Operand]uint64{}, starts: make([]int, len(p.Blocks)),
	}
	g.Assembler, g.target = attach(g)
	general, float := g.target.allocatable()
	g.homes = allocate(g.schedule, general, float)
	g.Set(fuelReg, fuel)
	g.findMemory()
	for _, block := range p.Blocks {
		if !g.isEmpty(block) {
			g.emitBlock(block)
		}
	}
	for ; len(g.later) > 0; g.later = g.later[1:] { // each may add more
		g.later[0]()
	}
	g.newWord(0) // for 128-bit reads of the last word
	var err error
	g.out.code, err = g.Load()
	return g.out, err
}

func (g *generator) findMemory() {
	g.move(ir.Int, jit.R(memoryReg), state(memoryWord))
	g.move(ir.Int, jit.R(memoryMaskReg), state(memoryMaskWord))
}

func state(word int) jit.Operand { return jit.Mem(stateReg, 8*word) }

func (g *generator) newWord(initial uint64) int {
	g.out.initial = append(g.out.initial, initial)
	return len(g.out.initial) - 1
}

// constant returns a word of the state with those bits.
func (g *generator) constant(bits uint64) jit.Operand {
	if g.constants[bits] == 0 {
		g.constants[bits] = g.newWord(bits)
		g.bitsAt[state(g.constants[bits])] = bits
	}
	return state(g.constants[bits])
}

// place returns where v is kept.
func (g *generator) place(v *ir.Value) jit.Operand {
	v = origin(v)
	h := g.homes[v]
	switch {
	case v.IsConst():
		return g.constant(v.Bits)
	case v.Op == ir.Param && v.Block == nil:
		return state(sampleWord)
	case h.inRegister:
		return jit.R(h.register)
	case h.word == 0:
		h.word = g.newWord(0)
	}
	return state(h.word)
}

// move copies a value of type t. It may spoil otherIntTemp if both places are in memory.
func (g *generator) move(t ir.Type, to, from jit.Operand) {
	switch bits, isConst := g.bitsAt[from]; {
	case t == ir.Float:
		g.Move(jit.Float, to, from)
	case isConst && !to.InMemory: // fewer loads leave room for more that miss the cache
		g.Set(to.Reg, bits)
	default:
		g.Move(jit.Int, to, from)
	}
}

// land aims jumps at the next instruction.
func (g *generator) land(jumps ...jit.Jump) {
	for _, jump := range jumps {
		g.Aim(jump, g.Here())
	}
}

// inRegister returns v's register, or temp with v in it.
func (g *generator) inRegister(v *ir.Value, temp jit.Reg) jit.Reg {
	if register, ok := g.place(v).Register(); ok {
		return register
	}
	g.move(v.Type, jit.R(temp), g.place(v))
	return temp
}

func (g *generator) emitBlock(block *ir.Block) {
	g.starts[block.Index] = g.Here()
	for _, it := range g.items[block.Index] {
		if it.check != nil {
			g.emitCheck(it.value, *it.check)
		} else {
			g.emitValue(it.value)
		}
	}
	switch {
	case block == g.program.Last:
		for _, output := range g.program.Outputs {
			word := g.newWord(0)
			g.out.outputs = append(g.out.outputs, word)
			g.move(ir.Float, state(word), g.place(output))
		}
		g.stop(request{kind: finished})
	case block.Cond != nil:
		g.emitBranch(block)
	case len(block.Exits) > 0:
		g.emitExit(block.Exits[0], true)
	}
}

func (g *generator) emitCheck(cond *ir.Value, site ir.Site) {
	jumps := g.jumpIf(cond, true)
	g.later = append(g.later, func() {
		g.land(jumps...)
		g.stop(request{kind: failed, site: site})
	})
}

func (g *generator) emitBranch(block *ir.Block) {
	truth, far, near := true, block.Exits[0], block.Exits[1]
	if g.beyondEmpty(far.To).Index < g.beyondEmpty(near.To).Index {
		truth, far, near = false, near, far
	}
	jumps := g.jumpIf(block.Cond, truth)
	g.later = append(g.later, func() {
		if len(g.movesOf(far)) == 0 {
			g.aimAt(far.To, jumps...)
			return
		}
		g.land(jumps...)
		g.emitExit(far, false)
	})
	g.emitExit(near, true)
}

// emitExit takes an exit. If inLine, the code of the next block that is not empty follows.
func (g *generator) emitExit(exit *ir.Exit, inLine bool) {
	g.emitMoves(g.movesOf(exit))
	if exit.IsBack() {
		g.CountDown(fuelReg, int32(g.end[exit.From.Index]-g.start[exit.To.Index]))
		g.aimAt(exit.To, g.Jump(jit.Greater))
		g.rarely(jit.Always, func() {
			g.Set(fuelReg, fuel)
			g.ask(request{kind: paused})
		})
	} else if between := g.program.Blocks[exit.From.Index+1 : g.beyondEmpty(exit.To).Index]; inLine &&
		!slices.ContainsFunc(between, func(b *ir.Block) bool { return !g.isEmpty(b) }) {
		return
	}
	jump := g.Jump(jit.Always)
	g.later = append(g.later, func() { g.aimAt(exit.To, jump) })
}

// isEmpty reports whether a block only leads on to a later one, and so needs no code.
func (g *generator) isEmpty(block *ir.Block) bool {
	return block.Index > 0 && !block.IsLoop() && len(g.items[block.Index]) == 0 &&
		len(block.Exits) == 1 && !block.Exits[0].IsBack() && len(g.movesOf(block.Exits[0])) == 0
}

func (g *generator) beyondEmpty(block *ir.Block) *ir.Block {
	for g.isEmpty(block) {
		block = block.Exits[0].To
	}
	return block
}

func (g *generator) aimAt(block *ir.Block, jumps ...jit.Jump) {
	for _, jump := range jumps {
		g.Aim(jump, g.starts[g.beyondEmpty(block).Index])
	}
}

type pendingMove struct {
	typ      ir.Type
	to, from jit.Operand
}

func (g *generator) movesOf(exit *ir.Exit) []pendingMove {
	var moves []pendingMove
	for _, b := range g.passed(exit) {
		if to, from := g.place(b.param), g.place(b.arg); to != from {
			moves = append(moves, pendingMove{b.param.Type, to, from})
		}
	}
	return moves
}

// emitMoves makes the moves as if at once: each waits for those that read its target.
func (g *generator) emitMoves(moves []pendingMove) {
	type location struct {
		jit.Operand
		float bool
	}
	readers := map[location][]int{}
	for i, m := range moves {
		from := location{m.from, m.typ == ir.Float}
		readers[from] = append(readers[from], i)
	}
	begun, done := make([]bool, len(moves)), make([]bool, len(moves))
	var emit func(i int)
	emit = func(i int) {
		begun[i] = true
		for _, j := range readers[location{moves[i].to, moves[i].typ == ir.Float}] {
			if !begun[j] {
				emit(j)
			} else if !done[j] { // a cycle, which a copy breaks
				g.move(moves[j].typ, state(argumentWord), moves[j].from)
				moves[j].from = state(argumentWord)
			}
		}
		g.move(moves[i].typ, moves[i].to, moves[i].from)
		done[i] = true
	}
	for i := range moves {
		if !begun[i] {
			emit(i)
		}
	}
}

// stop returns a request that ends the sample.
func (g *generator) stop(r request) {
	g.Set(jit.Result, uint64(len(g.out.requests)))
	g.out.requests = append(g.out.requests, r)
	g.Return()
}

// ask returns a request, and goes on afterwards with all registers but the temporaries as they were.
func (g *generator) ask(r request) {
	g.eachSaved(func(t ir.Type, register, saved jit.Operand) { g.move(t, saved, register) })
	g.stop(r)
	g.out.requests[len(g.out.requests)-1].resume = g.Here()
	g.eachSaved(g.move)
	g.findMemory()
}

func (g *generator) eachSaved(visit func(t ir.Type, register, saved jit.Operand)) {
	general, float := g.target.allocatable()
	for _, register := range append([]jit.Reg{fuelReg}, general...) {
		visit(ir.Int, jit.R(register), state(savedWords+int(register)))
	}
	for _, register := range float {
		visit(ir.Float, jit.R(register), state(savedWords+maxRegisters+int(register)))
	}
}

// rarely runs the code that body writes when the condition holds, out of the usual path.
func (g *generator) rarely(when jit.Condition, body func()) {
	jump := g.Jump(when)
	back := g.Here()
	g.later = append(g.later, func() {
		g.land(jump)
		body()
		g.Aim(g.Jump(jit.Always), back)
	})
}
