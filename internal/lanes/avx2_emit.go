package lanes

import (
	"math"
	"runtime"
	"slices"
	"unsafe"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/x86"
	"github.com/montemesh/montemesh/rngstreams"
)

// avx2 is the back end that generates x86-64 code with AVX2, FMA and AES-NI.
type avx2 struct {
	wideAES bool // the CPU has VAES
}

const vectorBytes = 32

// The general registers of a kernel. It is given the frame, the workspace in scratchReg, and the count.
const (
	frameReg, scratchReg, controlReg, countReg = x86.DI, x86.SI, x86.DX, x86.CX
	bitmapReg, poolReg, tableReg               = x86.R8, x86.R9, x86.R10
	bufferReg, nextBufferReg                   = x86.R11, x86.R12
	arenaReg                                   = x86.R13
)

func (b avx2) kernels(specs []*kernelSpec, key *rngstreams.Key, firstTemporary int) ([]kernel, int, error) {
	type selected struct {
		ahead, rest []*instruction
		buffered    int
	}
	code := make([]selected, len(specs))
	data := &kernelData{offsets: map[[4]uint64]int{}}
	for i, spec := range specs {
		ahead, rest := splitAhead(spec)
		code[i] = selected{b.selectInstructions(ahead, key), b.selectInstructions(rest, key), len(ahead.stores)}
		data.collect(code[i].ahead)
		data.collect(code[i].rest)
	}
	data.layOut()

	var asm x86.Assembler
	starts, size := make([]int, len(specs)), firstTemporary
	for i := range specs {
		starts[i] = len(asm.Code)
		e := &emitter{registers: registers{asm: &asm, spillEnd: firstTemporary * 8}, data: data}
		e.emitKernel(code[i].ahead, code[i].rest, code[i].buffered)
		size = max(size, e.spillEnd/8)
	}
	executable, err := x86.Load(asm.Code)
	if err != nil {
		return nil, 0, err
	}
	kernels := make([]kernel, len(specs))
	for i, start := range starts {
		kernels[i] = func(frame columns, w *workspace, n int) {
			// All stages must cover the same lanes, or one would take stale words for indices.
			executable.Call(start, unsafe.Pointer(&frame[0]), unsafe.Pointer(w), (n+maxPassLanes-1)&-maxPassLanes)
			runtime.KeepAlive(data)
		}
	}
	return kernels, size, nil
}

// kernelData is the memory whose address is in the code. Go's collector does not move it.
type kernelData struct {
	offsets map[[4]uint64]int
	pool    []uint64
	tables  []*ir.Table
}

func (d *kernelData) collect(code []*instruction) {
	for _, in := range code {
		if _, known := d.offsets[in.words]; in.form == formConstant && !known {
			d.offsets[in.words] = len(d.offsets) * vectorBytes
		}
		if in.table != nil && !slices.Contains(d.tables, in.table) {
			d.tables = append(d.tables, in.table)
		}
	}
}

func (d *kernelData) layOut() {
	d.pool = alignedWords(len(d.offsets) * vectorBytes / 8)
	for words, offset := range d.offsets {
		copy(d.pool[offset/8:], words[:])
	}
}

func address(words []uint64) uint64 { return uint64(uintptr(unsafe.Pointer(&words[0]))) }

// An emitter writes one kernel.
type emitter struct {
	registers
	copies int
	data   *kernelData
	inputs map[x86.Operand]*vector // by the place where they arrive
	table  *ir.Table               // in tableReg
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
}

func (e *emitter) emitKernel(ahead, rest []*instruction, buffered int) {
	e.copies = copiesFor(ahead, rest)
	asm, passBytes := e.asm, int32(e.copies*vectorBytes)
	bufferSize := buffered * int(passBytes)
	var w workspace
	asm.General(x86.MOV, controlReg, x86.Mem(scratchReg, int(unsafe.Offsetof(w.control))))
	asm.General(x86.MOV, arenaReg, x86.Mem(scratchReg, int(unsafe.Offsetof(w.arena))))
	asm.General(x86.MOV, scratchReg, x86.Mem(scratchReg, int(unsafe.Offsetof(w.scratch))))
	asm.Set(poolReg, address(e.data.pool))
	asm.General(x86.MOV, bitmapReg, x86.R(controlReg))
	asm.General(x86.LEA, bufferReg, x86.Mem(controlReg, e.spillEnd))
	asm.General(x86.LEA, nextBufferReg, x86.Mem(bufferReg, bufferSize))
	e.spillEnd += 2 * bufferSize
	e.emitPass(ahead)
	top := len(asm.Code)
	e.emitPass(weave(ahead, rest))
	asm.General(x86.XCHG, bufferReg, x86.R(nextBufferReg))
	asm.Immediate(x86.ADD, x86.R(frameReg), passBytes)
	asm.Immediate(x86.ADD, x86.R(scratchReg), passBytes)
	asm.Immediate(x86.ADD, x86.R(bitmapReg), passBytes/64)
	asm.Immediate(x86.SUB, x86.R(countReg), passBytes/8)
	asm.Aim(asm.Jump(x86.Greater), top)
	asm.Return()
}

func (e *emitter) emitPass(code []*instruction) {
	e.table = nil
	actions := schedule(e.unroll(code))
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
func (e *emitter) place(in *instruction, copy int) x86.Operand {
	offset, passBytes, buffer := copy*vectorBytes, e.copies*vectorBytes, bufferReg
	if in.ahead {
		buffer = nextBufferReg
	}
	switch in.column.area {
	case uniform:
		return x86.Mem(controlReg, in.column.index*uniformWords*8)
	case inBuffer:
		return x86.Mem(buffer, in.column.index*passBytes+offset)
	}
	if in.ahead {
		offset += passBytes
	}
	return x86.Mem([]x86.Reg{inFrame: frameReg, inScratch: scratchReg}[in.column.area], in.column.index*stride*8+offset)
}

// unroll repeats each instruction for each copy.
func (e *emitter) unroll(code []*instruction) []*action {
	e.inputs = map[x86.Operand]*vector{}
	results := make(map[*instruction][4]*vector, len(code))
	actions := make([]*action, 0, e.copies*len(code))
	var lastAccess [4]*vector
	for _, in := range code {
		var vectors [4]*vector
		for c := range e.copies {
			switch {
			case c > 0 && (in.form == formConstant || in.form == formInput && in.column.area == uniform):
				vectors[c] = vectors[0]
				continue
			case in.form == formConstant:
				vectors[c] = &vector{home: x86.Mem(poolReg, e.data.offsets[in.words]), inMemory: true}
				continue
			case in.form == formInput:
				vectors[c] = &vector{home: e.place(in, c), inMemory: true}
				e.inputs[vectors[c].home] = vectors[c]
				continue
			case in.form != formFlag || c%2 == 0: // two copies' flags make one byte
				vectors[c] = &vector{readyAt: math.MaxInt}
				unit, latency := in.timing()
				actions = append(actions, &action{instruction: in, copy: c, result: vectors[c], unit: unit, latency: latency})
			}
			if in.form == formGather || in.form == formScatter {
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

func (in *instruction) immediates() []byte {
	if in.immediate < 0 {
		return nil
	}
	return []byte{byte(in.immediate)}
}

func (e *emitter) emit(a *action) {
	asm, first := e.asm, a.args[0]
	switch a.form {
	case formUnary:
		source := e.anywhere(first)
		asm.Vector(a.opcode, a.length, e.define(a.result), 0, source, a.immediates()...)
	case formBinary:
		second := a.args[1]
		if a.commutes && !first.inRegister {
			first, second = second, first
		}
		left, right := e.load(first), e.anywhere(second)
		asm.Vector(a.opcode, a.length, e.define(a.result), left, right, a.immediates()...)
	case formShift:
		source := e.load(first)
		asm.Vector(x86.VPSHIFTQ, x86.YMM, a.direction, e.define(a.result), x86.R(source), byte(a.immediate))
	case formBlend:
		no, mask, yes := e.load(first), e.load(a.args[2]), e.anywhere(a.args[1])
		asm.Vector(x86.VBLENDVPD, x86.YMM, e.define(a.result), no, yes, byte(mask)<<4)
	case formFMA:
		e.emitFMA(a)
	case formHighHalf:
		source := e.load(first)
		asm.Vector(x86.VEXTRACTF128, x86.YMM, source, 0, x86.R(e.define(a.result)), 1)
	case formIndex:
		e.storeAs(a.result, e.load(first))
	case formPairs:
		e.emitPairs(a)
	case formGather:
		e.emitGather(a)
	case formScatter:
		e.emitScatter(a)
	case formStore:
		to := e.place(a.instruction, a.copy)
		if old := e.inputs[to]; old != nil && old.home == to {
			e.rescue(old)
		}
		asm.Vector(x86.VMOVUPDStore, x86.YMM, e.load(first), 0, to)
	case formFlag:
		e.emitFlag(a)
	}
}

// emitFMA chooses the operand to overwrite: if it can, one that is not needed again.
func (e *emitter) emitFMA(a *action) {
	x, y, addend := a.args[0], a.args[1], a.args[2]
	if e.expendable(y) || !e.expendable(x) && !y.inRegister {
		x, y = y, x
	}
	order, operands := x86.FMA213, [3]*vector{x, y, addend}
	switch {
	case !e.expendable(x) && (e.expendable(addend) || !addend.inRegister):
		order, operands = x86.FMA231, [3]*vector{addend, y, x}
	case !y.inRegister:
		order, operands = x86.FMA132, [3]*vector{x, addend, y}
	}
	second, third := e.load(operands[1]), e.anywhere(operands[2])
	e.asm.Vector(x86.VFMADDPD(order, byte(a.immediate)), x86.YMM, e.overwrite(operands[0], a.result), second, third)
}

func (e *emitter) emitPairs(a *action) {
	if e.table != a.table {
		e.table = a.table
		e.asm.Set(tableReg, address(a.table.Words))
	}
	for i, index := range []x86.Reg{x86.AX, x86.BX} {
		e.asm.General(x86.MOV, index, a.args[0].home.Plus(8*a.immediate+16*i))
		e.asm.Immediate(x86.AND, x86.R(index), int32(a.table.Mask))
	}
	pairs := e.define(a.result)
	e.asm.Vector(x86.VMOVUPD, x86.XMM, pairs, 0, x86.Word(tableReg, x86.AX, 0))
	e.asm.Vector(x86.VINSERTF128, x86.YMM, pairs, pairs, x86.Word(tableReg, x86.BX, 0), 1)
}

// arenaWords returns the places in the arena that the four indices name.
func (e *emitter) arenaWords(indices *vector) (words [4]x86.Operand) {
	for i, index := range []x86.Reg{x86.AX, x86.BX, x86.R14, x86.R15} {
		e.asm.General(x86.MOV, index, indices.home.Plus(8*i))
		words[i] = x86.Word(arenaReg, index, 0)
	}
	return words
}

// emitGather blends four broadcasts, which is faster than the gather instruction on many CPUs.
func (e *emitter) emitGather(a *action) {
	words, result := e.arenaWords(a.args[0]), e.define(a.result)
	e.operands = append(slices.Clip(e.operands), a.result)
	temporary := e.free()
	e.asm.Vector(x86.VBROADCASTSD, x86.YMM, result, 0, words[0])
	for lane := 1; lane < 4; lane++ {
		e.asm.Vector(x86.VBROADCASTSD, x86.YMM, temporary, 0, words[lane])
		e.asm.Vector(x86.VPBLENDD, x86.YMM, result, result, x86.R(temporary), 3<<(2*lane))
	}
}

// emitScatter goes through general registers, which can store twice as often as vector ones.
func (e *emitter) emitScatter(a *action) {
	values := a.args[1]
	if !values.inMemory {
		e.storeAs(values, values.register)
	}
	for lane, word := range e.arenaWords(a.args[0]) {
		e.asm.General(x86.MOV, tableReg, values.home.Plus(8*lane))
		e.asm.General(x86.STORE, tableReg, word)
	}
	e.table = nil
}

// emitFlag stores the masks of two copies, which make a byte of the bitmap.
func (e *emitter) emitFlag(a *action) {
	e.asm.Vector(x86.VMOVMSKPD, x86.YMM, x86.AX, 0, x86.R(e.load(a.args[0])))
	e.asm.Vector(x86.VMOVMSKPD, x86.YMM, x86.BX, 0, x86.R(e.load(a.args[1])))
	e.asm.Shift(x86.SHL, x86.BX, 4)
	e.asm.General(x86.OR, x86.AX, x86.R(x86.BX))
	if a.negated {
		e.asm.Immediate(x86.XOR, x86.R(x86.AX), -1)
	}
	e.asm.StoreByte(x86.Mem(bitmapReg, 8*(firstBitmapWord+a.immediate*bitmapWords)+a.copy/2), x86.AX)
}
