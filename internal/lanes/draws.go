package lanes

import "github.com/montemesh/montemesh/internal/ir"

// drawBits returns the bits of the draw whose number is the unexpanded value k. It counts from a
// common base, so that neighbouring draws share the generator's blocks.
func (e *expander) drawBits(k *ir.Value) *ir.Value {
	if k.IsConst() {
		return e.BlockWord(e.sample, e.Int(k.Int()/2), k.Bits%2)
	}
	base, offset := ir.SplitAddend(k)
	firstBlock := e.Op(ir.Shr, e.expand(base), e.Int(1))
	word := func(position int64) *ir.Value {
		return e.BlockWord(e.sample, e.Op(ir.Add, firstBlock, e.Int(position/2)), uint64(position%2))
	}
	switch base.Range.Parity {
	case ir.Even:
		return word(offset)
	case ir.Odd:
		return word(offset + 1)
	default:
		even := e.Op(ir.Eq, e.Op(ir.And, e.expand(base), e.Int(1)), e.Int(0))
		return e.Op(ir.Select, even, word(offset), word(offset+1))
	}
}
