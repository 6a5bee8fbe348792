package wasm

// An opcode has the prefix of a longer instruction in its high byte.
type opcode uint16

// The instructions that are written, or looked for, by name.
const (
	opUnreachable  = 0x00
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBranch       = 0x0c
	opBranchIf     = 0x0d
	opBranchTable  = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opI32Const     = 0x41
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32LtS       = 0x48
	opI32GtS       = 0x4a
	opF32Ne        = 0x5c
	opF64Ne        = 0x62
	opI32Add       = 0x6a
	opI32Sub       = 0x6b
	opI32ShrU      = 0x76
	prefixMisc     = 0xfc
	prefixVector   = 0xfd
	opMemoryInit   = prefixMisc<<8 | 8
	opMemoryCopy   = prefixMisc<<8 | 10
	opMemoryFill   = prefixMisc<<8 | 11
)

type instruction struct {
	op opcode
	// index is that of a local, a global, a function or an indirect call's type, or a branch's depth.
	index int
	text  []byte
}

func (op opcode) in(low, high opcode) bool { return low <= op && op <= high }

func (op opcode) isBulk() bool { return op == opMemoryCopy || op == opMemoryFill || op == opMemoryInit }

func (op opcode) isAccess() bool {
	return op.in(0x28, 0x3e) || op.in(0xfd00, 0xfd0b) || op.in(0xfd54, 0xfd5d)
}

// instruction reads one of WebAssembly 2.0. It refuses the few that change tables and segments,
// since they would carry state from one sample to the next.
func (r *reader) instruction() instruction {
	start := r.rest
	in := instruction{op: opcode(r.byte())}
	if in.op == prefixMisc || in.op == prefixVector {
		// wazero reads only the shortest spelling as the standard does.
		last := r.byte()
		if in.op = in.op<<8 | opcode(last); last >= 0x80 && r.byte() != 1 {
			r.failf("the module uses relaxed SIMD or a later feature, whose results differ between machines")
		}
	}
	switch op := in.op; {
	case op.in(opLocalGet, opGlobalSet), op == opCall, op == opBranch, op == opBranchIf:
		in.index = r.index()
	case op.in(opBlock, opIf):
		r.blockType()
	case op == 0xd0: // ref.null
		r.valueType()
	case op.in(opI32Const, 0x42): // integers
		r.skipSigned()
	case op == 0x25, op == 0x3f, op == 0x40, op == 0xd2, op == opMemoryFill, op == 0xfc10:
		r.index() // table.get, memory.size, memory.grow, ref.func, table.size
	case op == opCallIndirect:
		in.index = r.index()
		r.index()
	case op.in(0x28, 0x3e), op == opMemoryInit, op == opMemoryCopy, op.in(0xfd00, 0xfd0b), op.in(0xfd5c, 0xfd5d):
		r.index() // loads and stores
		r.index()
	case op.in(0xfd54, 0xfd5b): // loads and stores of a lane
		r.index()
		r.index()
		r.byte()
	case op == opBranchTable:
		for range r.count() + 1 {
			r.index()
		}
	case op == 0x1c: // select with types
		r.valueTypes()
	case op == opF32Const:
		r.bytes(4)
	case op == opF64Const:
		r.bytes(8)
	case op.in(0xfd0c, 0xfd0d): // v128.const, shuffle
		r.bytes(16)
	case op.in(0xfd15, 0xfd22): // lanes
		r.byte()
	case op <= 0x01, op == opElse, op == opEnd, op == opReturn, op == opDrop, op == 0x1b, op.in(0x45, 0xc4), op == 0xd1,
		op.in(0xfc00, 0xfc07), op>>8 == prefixVector:
	case op == 0x26, op.in(0xfc09, 0xfc11):
		r.failf("the module changes a table or drops a segment, which a sample may not do")
	default:
		r.failf("the module has the instruction %#x; build it for WebAssembly 2.0, without threads, exceptions or tail calls", op)
	}
	if r.err == nil {
		in.text = start[:len(start)-len(r.rest)]
	}
	return in
}

// operands returns how many values an instruction takes, if it gives exactly one and does not branch.
func (op opcode) operands() (n int, known bool) {
	switch {
	case op == opLocalGet, op == opGlobalGet, op.in(opI32Const, opF64Const):
		return 0, true
	case op.in(0x46, 0x4f), op.in(0x51, 0x66), op.in(0x6a, 0x78), op.in(0x7c, 0x8a), op.in(0x92, 0x98), op.in(0xa0, 0xa6):
		return 2, true
	}
	return 1, op == opLocalTee || op.in(0x28, 0x35) || op.in(0x45, 0xc4)
}
