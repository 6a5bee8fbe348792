package wasm

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/montemesh/montemesh/internal/ir"
)

// wazero cannot be interrupted while it compiles, and its time and memory grow faster than a function
// does. So a module that would take too much of either is refused first.
const (
	maxParams  = 256
	maxResults = 16
	// These are for one function, whose memory serves the next. Its values are its locals and its stack.
	maxFunctionBytes    = 512 << 10
	maxValues           = 1 << 13
	maxBranches         = 1 << 14
	maxBranchesByValues = 1 << 20
	maxNotes            = 1 << 24 // of a checkCount
	// These are for the module. Its effort is in branches times instructions.
	maxEffort = 1 << 32
	maxLocals = 1 << 24
)

// About the most bytes of memory that compiling takes. The first three serve one function after another.
const (
	perFunctionByte  = 1600
	perNote          = 32
	perBranchByValue = 350
	perCodeByte      = 32
	perLocal         = 8
	perElement       = 160
)

// An effort adds up what it will take to compile a module's functions.
type effort struct {
	// ofType and ofFunction say by how much a call makes the stack grow.
	ofType, ofFunction []int
	total, locals      int
	// These are bytes of memory: for the largest function, and for all that stays until the end.
	largest, lasting int
}

// errNoRoom is the machine's failure, and not the module's.
var errNoRoom = errors.New("which this machine cannot spare")

// findRoom says whether this machine has that memory. Go ends a process that the system refuses.
func (e *effort) findRoom() error {
	const pieceBytes = 32 << 20 // the least that is asked for before it is taken
	need := e.largest + e.lasting
	if need < pieceBytes {
		return nil
	}
	defer runtime.GC()
	pieces := make([]ir.Memory, need/pieceBytes)
	for i := range pieces {
		var err error
		if pieces[i], err = pieces[i].Reserve(pieceBytes / 8); err != nil {
			return fmt.Errorf("compiling the module may take %d MiB of memory, %w", need>>20, errNoRoom)
		}
	}
	return nil
}

// add takes a function as it will be compiled.
func (e *effort) add(text code, locals int) error {
	r := reader{rest: text}
	for range r.count() {
		r.index()
		r.byte()
	}
	// Heights are never too low. A block's is that of the stack after it.
	branches, instructions, height, highest, blocks := 0, 0, 0, 0, []int{0}
	var checks checkCount
	for ; len(r.rest) > 0 && len(blocks) > 0; instructions++ {
		in := r.instruction()
		checks.add(in)
		height = max(height+e.growth(in), 0)
		switch {
		case in.op.in(opBlock, opIf):
			branches, blocks = branches+1, append(blocks, height+resultsOf(in))
		case in.op == opElse:
			height = blocks[len(blocks)-1]
		case in.op == opEnd:
			height, blocks = blocks[len(blocks)-1], blocks[:len(blocks)-1]
		case in.op == opBranchIf, in.op == opBranchTable:
			branches += len(in.text) / 2
		}
		highest = max(highest, height)
	}
	values := locals + highest
	e.total, e.locals = e.total+branches*instructions, e.locals+locals
	switch {
	case values > maxValues || branches > maxBranches || branches*values > maxBranchesByValues:
		return fmt.Errorf("a function with %d branches and %d values is too large to compile; split it, or inline less", branches, values)
	case checks.notes > maxNotes:
		return fmt.Errorf("a function with %d branches after so many loads and stores is too large to compile; split it, or inline less", branches)
	case e.total > maxEffort || e.locals > maxLocals:
		return errors.New("the module has too many large functions to compile; split them, or inline less")
	}
	e.largest = max(e.largest, perFunctionByte*len(text)+perNote*checks.notes+perBranchByValue*branches*values)
	e.lasting += perCodeByte*len(text) + perLocal*locals
	return nil
}

// resultsOf returns at least as many values as a block gives.
func resultsOf(block instruction) int {
	switch t := block.text[len(block.text)-1]; {
	case len(block.text) == 2 && t == typeNone:
		return 0
	case len(block.text) == 2 && t > typeNone:
		return 1
	}
	return maxResults
}

// growth returns at least what an instruction adds to the stack's height.
func (e *effort) growth(in instruction) int {
	takes, givesOne := in.op.operands()
	switch op := in.op; {
	case givesOne:
		return 1 - takes
	case op == opCall:
		return e.ofFunction[in.index]
	case op == opCallIndirect && in.index < len(e.ofType):
		return e.ofType[in.index] - 1
	case op == 0x3f, op == 0xd0, op == 0xd2, op == 0xfc10, op == 0xfd0c: // sizes, references, v128.const
		return 1
	case op == opIf, op == opBranchIf, op == opBranchTable, op == opDrop, op == opLocalSet, op == opGlobalSet,
		op.in(0xfd23, 0xfd4c), op.in(0xfd4e, 0xfd51), op.in(0xfde4, 0xfdeb), op.in(0xfdf0, 0xfdf7): // vectors' common operators
		return -1
	case op.in(0x1b, 0x1c), op.in(0x36, 0x3e), op == 0xfd0b, op == 0xfd52: // selects and stores
		return -2
	case op.isBulk():
		return -3
	}
	return 0
}
