package ir

// A Placement says in which block each value of a program is computed: as late as its uses allow,
// but outside every loop that it does not depend on. It follows Click, "Global code motion /
// global value numbering" (1995).
type Placement struct {
	// Home is the block of each value by ID, or nil if the value is unused.
	Home []*Block
	// Values lists, by block index, the operations to compute there, arguments first.
	Values [][]*Value
	// Dominator is, by block index, the nearest block that every path to it crosses.
	Dominator []*Block
	// Loop is, by block index, the header of the innermost loop around it, or nil.
	Loop []*Block
	// LoopDepth is, by block index, the number of loops around it.
	LoopDepth []int
}

// Place works out p's placement.
func Place(p *Program) *Placement {
	pl := &Placement{Home: make([]*Block, len(p.Values)), Values: make([][]*Value, len(p.Blocks))}
	pl.findDominators(p)
	pl.findLoops(p)
	used := usedValues(p)

	earliest := make([]*Block, len(p.Values))
	for _, v := range p.Values {
		earliest[v.ID] = p.Blocks[0]
		if v.Block != nil {
			earliest[v.ID] = v.Block
		}
		for _, arg := range v.Args {
			if earliest[arg.ID].Index > earliest[v.ID].Index {
				earliest[v.ID] = earliest[arg.ID]
			}
		}
	}

	use := func(v *Value, in *Block) { pl.Home[v.ID] = pl.commonDominator(pl.Home[v.ID], in) }
	for _, block := range p.Blocks {
		p.eachRoot(block, func(v *Value) { use(v, block) })
		for _, exit := range block.Exits {
			for i, arg := range exit.Args {
				if used[exit.To.Params[i].ID] {
					use(arg, block)
				}
			}
		}
	}
	for id := len(p.Values) - 1; id >= 0; id-- {
		if v := p.Values[id]; used[id] {
			pl.Home[id] = pl.choose(v, earliest[id], pl.Home[id])
			for _, arg := range v.Args {
				use(arg, pl.Home[id])
			}
		}
	}
	for _, v := range p.Values {
		if home := pl.Home[v.ID]; home != nil && v.Op != Const && v.Op != Param {
			pl.Values[home.Index] = append(pl.Values[home.Index], v)
		}
	}
	return pl
}

// Walk visits the operations and effects of block in order, for as long as effect returns true.
func (pl *Placement) Walk(block *Block, compute func(*Value), effect func(Effect) bool) bool {
	values := pl.Values[block.Index]
	for _, e := range block.Effects {
		for ; len(values) > 0 && values[0].ID < e.After; values = values[1:] {
			compute(values[0])
		}
		if e.Kind != Write && !effect(e) {
			return false
		}
	}
	for _, v := range values {
		compute(v)
	}
	return true
}

func (pl *Placement) choose(v *Value, earliest, latest *Block) *Block {
	if len(v.Args) == 0 || v.Block != nil {
		return earliest
	}
	best := latest
	for block := latest; block != earliest && pl.LoopDepth[best.Index] > 0; {
		block = pl.Dominator[block.Index]
		if pl.LoopDepth[block.Index] < pl.LoopDepth[best.Index] {
			best = block
		}
	}
	return best
}

func (pl *Placement) commonDominator(a, b *Block) *Block {
	if a == nil {
		return b
	}
	for a != b {
		if a.Index > b.Index {
			a = pl.Dominator[a.Index]
		} else {
			b = pl.Dominator[b.Index]
		}
	}
	return a
}

func (pl *Placement) findDominators(p *Program) {
	pl.Dominator = make([]*Block, len(p.Blocks))
	for i, block := range p.Blocks {
		for _, entry := range block.Entries {
			if !entry.IsBack() {
				pl.Dominator[i] = pl.commonDominator(pl.Dominator[i], entry.From)
			}
		}
	}
}

// findLoops meets outer headers first, so the innermost has the last word.
func (pl *Placement) findLoops(p *Program) {
	pl.Loop, pl.LoopDepth = make([]*Block, len(p.Blocks)), make([]int, len(p.Blocks))
	for _, header := range p.Blocks {
		var claim func(block *Block, entries []*Exit)
		claim = func(block *Block, entries []*Exit) {
			pl.Loop[block.Index] = header
			pl.LoopDepth[block.Index]++
			for _, entry := range entries {
				if pl.Loop[entry.From.Index] != header {
					claim(entry.From, entry.From.Entries)
				}
			}
		}
		if header.IsLoop() {
			claim(header, header.Entries[1:])
		}
	}
}

// eachRoot visits the values that block needs whatever comes after it.
func (p *Program) eachRoot(block *Block, visit func(*Value)) {
	for _, effect := range block.Effects {
		visit(effect.Value)
	}
	if block.Cond != nil {
		visit(block.Cond)
	}
	if block == p.Last {
		for _, output := range p.Outputs {
			visit(output)
		}
	}
}

// usedValues reports, by ID, which values can matter to an effect, a branch or an output.
func usedValues(p *Program) []bool {
	used := make([]bool, len(p.Values))
	var pending []*Value
	mark := func(v *Value) {
		if !used[v.ID] {
			used[v.ID] = true
			pending = append(pending, v)
		}
	}
	for _, block := range p.Blocks {
		p.eachRoot(block, mark)
	}
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, arg := range v.Args {
			mark(arg)
		}
		if v.Op == Param && v.Block != nil {
			for _, entry := range v.Block.Entries {
				mark(entry.Args[v.Bits])
			}
		}
	}
	return used
}
