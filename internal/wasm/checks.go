package wasm

import "math"

// A checkCount follows wazero, which notes at the end of each basic block every address that has been
// checked on all the ways there. Those notes can grow as the square of a function's length.
type checkCount struct {
	// known is at least how many it knows here, and notes their sum over the basic blocks so far.
	known, notes int
	blocks       []checkedBlock
}

// unreached is what is known where no way leads.
const unreached = math.MaxInt

type checkedBlock struct {
	op opcode
	// atElse is what is known where an if's condition is false, and atEnd on the branches to the block's end.
	atElse, atEnd int
}

func (c *checkCount) add(in instruction) {
	switch top := len(c.blocks) - 1; {
	case in.op.isAccess() && c.known != unreached:
		c.known++
	case in.op == opBlock:
		c.blocks = append(c.blocks, checkedBlock{in.op, unreached, unreached})
	case in.op == opLoop:
		c.blocks = append(c.blocks, checkedBlock{in.op, unreached, unreached})
		c.note(c.known)
	case in.op == opIf:
		c.blocks = append(c.blocks, checkedBlock{in.op, c.known, unreached})
		c.note(c.known)
	case in.op == opElse && top >= 0:
		c.branch(0)
		c.note(c.blocks[top].atElse)
		c.blocks[top].atElse = unreached
	case in.op == opEnd && top >= 0:
		c.note(min(c.known, c.blocks[top].atElse, c.blocks[top].atEnd))
		c.blocks = c.blocks[:top]
	case in.op == opBranchIf:
		c.branch(in.index)
		c.note(c.known)
	case in.op == opBranch:
		c.branch(in.index)
		c.known = unreached
	case in.op == opBranchTable:
		depths := reader{rest: in.text[1:]}
		for range depths.count() + 1 {
			c.branch(depths.index())
		}
		c.known = unreached
	case in.op == opReturn, in.op == opUnreachable:
		c.known = unreached
	}
}

func (c *checkCount) branch(depth int) {
	if i := len(c.blocks) - 1 - depth; i >= 0 && c.blocks[i].op != opLoop {
		c.blocks[i].atEnd = min(c.blocks[i].atEnd, c.known)
	}
}

// note starts a basic block.
func (c *checkCount) note(known int) {
	if c.known = known; known != unreached {
		c.notes += known
	}
}
