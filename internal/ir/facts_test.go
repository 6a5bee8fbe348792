package ir

import (
	"slices"
	"testing"
)

func TestAConditionIsCheckedOnlyWhereItIsUndecided(t *testing.T) {
	b := NewBuilder(1)
	rare := func() *Value { return b.Op(FLess, b.Draw(DrawUniform, 0), b.Float(0.1)) }
	early, inBranch, chosen := rare(), rare(), rare()
	b.Check(early, Site{Line: 1})
	yes, no := b.Branch(chosen)
	b.Enter(yes)
	b.Check(early, Site{Line: -1})
	b.Check(b.Op(Not, chosen), Site{Line: -2})
	b.Check(inBranch, Site{Line: 2})
	n := b.Draw(DrawBits, 0)
	b.Check(b.Op(Less, n, b.Int(5)), Site{Line: 3})
	b.Check(b.Op(Less, n, b.Int(0)), Site{Line: -4})
	b.Check(b.Op(Less, n, b.Int(6)), Site{Line: 4})
	b.Join([]*Edge{b.Leave(), no}, [][]*Value{nil, nil})
	b.Check(inBranch, Site{Line: 5})
	b.Check(b.Op(Or, early, inBranch), Site{Line: -3})

	var lines []int
	for _, block := range Optimize(b.Finish(nil)).Blocks {
		for _, effect := range block.Effects {
			lines = append(lines, effect.Site.Line)
		}
	}
	if !slices.Equal(lines, []int{1, 2, 3, 4, 5}) {
		t.Errorf("the checks of the lines %v are left", lines)
	}
}
