package lanes

import (
	"math"
	"slices"

	"github.com/montemesh/montemesh/internal/jit"
)

// A vector is a few lanes of a value, in a register, in memory or both.
type vector struct {
	readyAt, readers int // while it is being scheduled

	uses        []int // the actions that have yet to read it, in order
	inRegister  bool
	register    jit.Reg
	inMemory    bool
	home        jit.Operand
	spillOffset int // of its home in the control area, or 0
}

// registers allocates the vector registers for straight-line code. It knows the future, so it
// evicts the vector whose next use is furthest away (Belady, 1966).
type registers struct {
	asm         jit.Assembler
	vectorBytes int
	holds       []*vector
	now         int
	operands    []*vector // of the current action; they stay where they are
	spillEnd    int
	freeSpills  []int
}

func (r *registers) begin(now int, operands []*vector) {
	r.now, r.operands = now, operands
	for _, v := range operands {
		v.uses = v.uses[1:]
	}
}

// finish frees what the action's operands held, if that was their last use.
func (r *registers) finish(operands []*vector) {
	for _, v := range operands {
		if len(v.uses) > 0 {
			continue
		}
		r.vacate(v)
		if v.spillOffset != 0 {
			r.freeSpills, v.spillOffset = append(r.freeSpills, v.spillOffset), 0
		}
	}
}

func (v *vector) nextUse() int {
	if v == nil || len(v.uses) == 0 {
		return math.MaxInt
	}
	return v.uses[0]
}

func (r *registers) expendable(v *vector) bool { return v.inRegister && len(v.uses) == 0 }

func (r *registers) vacate(v *vector) {
	if v.inRegister {
		r.holds[v.register], v.inRegister = nil, false
	}
}

func (r *registers) occupy(register jit.Reg, v *vector) jit.Reg {
	r.holds[register], v.register, v.inRegister = v, register, true
	return register
}

// victim returns the register that is cheapest to give up. A vector that is also in memory needs
// no store, so it counts as twice as far away.
func (r *registers) victim() jit.Reg {
	best, bestDistance := 0, -1
	for i, v := range r.holds {
		if v == nil {
			return jit.Reg(i)
		}
		if slices.Contains(r.operands, v) {
			continue
		}
		distance := v.nextUse() - r.now
		if v.inMemory {
			distance *= 2
		}
		if distance > bestDistance {
			best, bestDistance = i, distance
		}
	}
	return jit.Reg(best)
}

func (r *registers) free() jit.Reg {
	register := r.victim()
	if v := r.holds[register]; v != nil {
		if !v.inMemory {
			r.storeAs(v, register)
		}
		r.vacate(v)
	}
	return register
}

// storeAs gives v a home in the control area, with the content of a register.
func (r *registers) storeAs(v *vector, register jit.Reg) {
	if n := len(r.freeSpills); n > 0 {
		v.spillOffset, r.freeSpills = r.freeSpills[n-1], r.freeSpills[:n-1]
	} else {
		v.spillOffset = r.spillEnd
		r.spillEnd += r.vectorBytes
	}
	v.home, v.inMemory = jit.Mem(controlReg, v.spillOffset), true
	r.asm.Move(jit.Vector, v.home, jit.R(register))
}

// load returns a register that holds the operand v.
func (r *registers) load(v *vector) jit.Reg {
	if !v.inRegister {
		r.asm.Move(jit.Vector, jit.R(r.occupy(r.free(), v)), v.home)
	}
	return v.register
}

// define returns the register for the result of an instruction that reads its operands first.
func (r *registers) define(result *vector) jit.Reg {
	for _, v := range r.operands {
		if r.expendable(v) {
			r.vacate(v)
			return r.occupy(v.register, result)
		}
	}
	return r.occupy(r.free(), result)
}

// overwrite returns a register for result that starts out with the content of the operand v.
func (r *registers) overwrite(v, result *vector) jit.Reg {
	if r.expendable(v) {
		r.vacate(v)
		return r.occupy(v.register, result)
	}
	source := v.home
	if v.inRegister {
		source = jit.R(v.register)
	}
	register := r.occupy(r.free(), result)
	r.asm.Move(jit.Vector, jit.R(register), source)
	return register
}

// rescue takes v out of its home, which is about to be overwritten.
func (r *registers) rescue(v *vector) {
	if len(v.uses) > 0 {
		r.load(v)
		v.inMemory, v.home = false, jit.Operand{}
	}
}
