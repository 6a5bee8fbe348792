package ir

const (
	// A function of one Int that has up to maxTabulated values becomes a table, if it costs more than tabulatedCost.
	maxTabulated  = 512
	tabulatedCost = 20
	// maxTabulations bounds the time that this takes.
	maxTabulations = 1 << 18
)

// Cost returns about how many simple vector instructions an operation takes.
func (op Op) Cost() int {
	switch {
	case op.IsAlias():
		return 0
	case op == DrawNormal || op == DrawExponential:
		return 24
	case op.IsDraw(), op == FDiv, op == FSqrt, op == FloorDiv, op == FloorMod:
		return 12
	case op.IsAccess(), op == Lookup, op == Mul, op == MulOverflows, op == FloatToInt:
		return 6
	default:
		return 1
	}
}

// A tabulation gives a value for each that its variable, an Int of a narrow range, can have.
type tabulation struct {
	variable, index *Value // in the old program, and the copy less its least value
	words           []uint64
	cost            int // of the longest way from the variable
}

// tabulator returns a replacement, for [Rewrite], that looks up costly functions of a narrow Int.
// The tables come from the same operations, so no bit changes.
func tabulator() func(g *Graph, v *Value, args []*Value) *Value {
	known, budget := map[*Value]*tabulation{}, maxTabulations
	return func(g *Graph, v *Value, args []*Value) *Value {
		if budget < 0 || !v.Op.IsPlain() && v.Op != Lookup && v.Op != Patch {
			return nil
		}
		var t tabulation
		for i, arg := range v.Args {
			if arg.IsConst() {
				continue
			}
			if known[arg] == nil {
				known[arg] = tabulateItself(g, arg, args[i])
			}
			from := known[arg]
			if from == nil || t.variable != nil && t.variable != from.variable {
				return nil
			}
			t = tabulation{from.variable, from.index, from.words, max(t.cost, from.cost)}
		}
		if t.variable == nil {
			return nil
		}
		t.words, t.cost = tabulate(v, known, len(t.words)), t.cost+v.Op.Cost()
		if known[v], budget = &t, budget-len(t.words); t.cost <= tabulatedCost || v.Op == Within {
			return nil
		}
		return g.Lookup(NewTable(v.Type, t.words), t.index)
	}
}

func tabulateItself(g *Graph, v, copied *Value) *tabulation {
	if v.Type != Int || uint64(v.Range.Max-v.Range.Min) >= maxTabulated {
		return nil
	}
	t := &tabulation{variable: v, index: g.Op(Sub, copied, g.Int(v.Range.Min))}
	for i := range v.Range.Max - v.Range.Min + 1 {
		t.words = append(t.words, uint64(v.Range.Min+i))
	}
	return t
}

func tabulate(v *Value, known map[*Value]*tabulation, n int) []uint64 {
	words := make([]uint64, n)
	for entry := range words {
		var args [4]uint64
		for i, arg := range v.Args {
			if args[i] = arg.Bits; !arg.IsConst() {
				args[i] = known[arg].words[entry]
			}
		}
		words[entry] = Compute(v, args, nil, 0)
	}
	return words
}
