package lanes

import (
	"math"
	"unsafe"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/jit"
)

// The general registers of a kernel. It is given the frame, the workspace in scratchReg, and the count.
const (
	frameReg, scratchReg, countReg = jit.First, jit.Second, jit.Count

	controlReg, bitmapReg, poolReg, tableReg jit.Reg = 2, 8, 9, 10
	bufferReg, nextBufferReg, arenaReg       jit.Reg = 11, 12, 13
)

const (
	maxCopies = maxPassLanes / 2
	// flagBytes is the size of the masks that make one byte of a bitmap.
	flagBytes = 64
)

// An emitter writes one kernel.
type emitter struct {
	registers
	target  target
	copies  int // of each instruction in a pass
	data    *kernelData
	inputs  map[jit.Operand]*vector // by the place where they arrive
	table   *ir.Table               // in tableReg
	lastRow jit.Operand             // the uniform that is in jit.Result
}

// An action is an instruction on one of the copies.
type action struct {
	*instruction
	copy    int
	result  *vector
	args    []*vector
	after   *vector // the result of the access to memory that must come first
	unit    unit
	latency int
	cycle   int // in which it is scheduled
}

func (e *emitter) emitKernel(ahead, rest []*instruction, buffered int) {
	asm, lanes := e.asm, int32(passLanes(e.target, ahead, rest))
	e.copies = 8 * int(lanes) / e.vectorBytes
	bufferSize := buffered * 8 * int(lanes)
	var w workspace
	asm.Move(jit.Int, jit.R(controlReg), jit.Mem(scratchReg, int(unsafe.Offsetof(w.control))))
	asm.Move(jit.Int, jit.R(arenaReg), jit.Mem(scratchReg, int(unsafe.Offsetof(w.scratch))))
	asm.Move(jit.Int, jit.R(scratchReg), jit.R(arenaReg))
	asm.Set(poolReg, address(e.data.pool))
	asm.Move(jit.Int, jit.R(bitmapReg), jit.R(controlReg))
	asm.AddConstant(bufferReg, controlReg, int32(e.spillEnd))
	asm.AddConstant(nextBufferReg, bufferReg, int32(bufferSize))
	e.spillEnd += 2 * bufferSize
	e.emitPass(ahead)
	top := asm.Here()
	e.emitPass(weave(ahead, rest))
	if buffered > 0 {
		asm.Move(jit.Int, jit.R(tableReg), jit.R(bufferReg))
		asm.Move(jit.Int, jit.R(bufferReg), jit.R(nextBufferReg))
		asm.Move(jit.Int, jit.R(nextBufferReg), jit.R(tableReg))
	}
	asm.AddConstant(frameReg, frameReg, 8*lanes)
	asm.AddConstant(scratchReg, scratchReg, 8*lanes)
	asm.AddConstant(bitmapReg, bitmapReg, lanes/8)
	asm.CountDown(countReg, lanes)
	asm.Aim(asm.Jump(jit.Greater), top)
	asm.Return()
}

func (e *emitter) emitPass(code []*instruction) {
	e.table, e.lastRow = nil, jit.Operand{}
	actions := arrange(e.target.traits().processor, e.unroll(code))
	for now, a := range actions {
		for _, v := range a.args {
			v.uses = append(v.uses, now)
		}
	}
	for now, a := range actions {
		e.begin(now, a.args)
		e.emit(a)
		e.finish(a.args)
	}
}

// place returns where one copy of the instruction's column is.
func (e *emitter) place(in *instruction, copy int) jit.Operand {
	offset, passBytes, buffer := copy*e.vectorBytes, e.copies*e.vectorBytes, bufferReg
	if in.ahead {
		buffer = nextBufferReg
	}
	switch in.column.area {
	case uniform:
		return jit.Mem(controlReg, in.column.index*uniformWords*8)
	case inBuffer:
		return jit.Mem(buffer, in.column.index*passBytes+offset)
	}
	if in.ahead {
		offset += passBytes
	}
	return jit.Mem([]jit.Reg{inFrame: frameReg, inScratch: scratchReg}[in.column.area], in.column.index*stride*8+offset)
}

// unroll repeats each instruction for each copy.
func (e *emitter) unroll(code []*instruction) []*action {
	e.inputs = map[jit.Operand]*vector{}
	results := make(map[*instruction][maxCopies]*vector, len(code))
	actions := make([]*action, 0, e.copies*len(code))
	var lastAccess [maxCopies]*vector
	for _, in := range code {
		var vectors [maxCopies]*vector
		for c := range e.copies {
			switch {
			case c > 0 && (in.form == formConstant || in.form == formInput && in.column.area == uniform):
				vectors[c] = vectors[0]
				continue
			case in.form == formConstant:
				vectors[c] = &vector{home: jit.Mem(poolReg, e.data.offsets[in.words]), inMemory: true}
				continue
			case in.form == formInput:
				vectors[c] = &vector{home: e.place(in, c), inMemory: true}
				e.inputs[vectors[c].home] = vectors[c]
				continue
			case in.form != formFlag || c*e.vectorBytes%flagBytes == 0: // one action takes several copies' flags
				vectors[c] = &vector{readyAt: math.MaxInt}
				unit, latency := timing(e.target, in)
				actions = append(actions, &action{instruction: in, copy: c, result: vectors[c], unit: unit, latency: latency})
			}
			if in.isAccess() {
				actions[len(actions)-1].after, lastAccess[c] = lastAccess[c], vectors[c]
			}
			for _, arg := range in.args {
				if a := actions[len(actions)-1]; arg != nil {
					a.args = append(a.args, results[arg][c])
					results[arg][c].readers++
				}
			}
		}
		results[in] = vectors
	}
	return actions
}

func (e *emitter) emit(a *action) {
	switch a.form {
	case formIndex:
		e.storeAs(a.result, e.load(a.args[0]))
	case formStore:
		to := e.place(a.instruction, a.copy)
		if old := e.inputs[to]; old != nil && old.home == to {
			e.rescue(old)
		}
		e.asm.Move(jit.Vector, to, jit.R(e.load(a.args[0])))
	case formLoadRow:
		to := e.define(a.result)
		e.asm.Move(jit.Vector, jit.R(to), e.row(a))
	case formStoreRow:
		content := e.load(a.args[0])
		e.asm.Move(jit.Vector, e.row(a), jit.R(content))
	default:
		if a.form >= formPairs { // for which targets need general registers
			e.lastRow = jit.Operand{}
		}
		e.target.emit(e, a)
	}
}

// row returns the place of an action's lanes in its row.
func (e *emitter) row(a *action) jit.Operand {
	if start := e.place(a.instruction, 0); start != e.lastRow {
		e.lastRow = start
		e.asm.Move(jit.Int, jit.R(jit.Result), start)
	}
	return jit.Word(scratchReg, jit.Result, a.copy*e.vectorBytes)
}

// useTable puts the table's address in tableReg.
func (e *emitter) useTable(table *ir.Table) {
	if e.table != table {
		e.table = table
		e.asm.Set(tableReg, address(table.Words))
	}
}

// flagPlace returns the byte of a bitmap that a flag's action writes.
func (e *emitter) flagPlace(a *action) jit.Operand {
	return jit.Mem(bitmapReg, 8*(firstBitmapWord+a.immediate*bitmapWords)+a.copy*e.vectorBytes/flagBytes)
}
