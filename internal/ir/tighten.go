package ir

import "slices"

// Rounds of tighten: a bound that still moves after the first few is given up, and after the last all are.
const patientRounds, lastRound = 3, 8

// tighten narrows the ranges of p's values in place. It supposes that each loop variable stays in
// the range that it starts in, and widens that until a pass through the loop keeps it there.
func tighten(p *Program) {
	if !slices.ContainsFunc(p.Blocks, (*Block).IsLoop) {
		return
	}
	used := usedValues(p)
	settle(p, used, nil)
	if sources := sourcesOfLoads(p, used); len(sources) > 0 { // which need the ranges of addresses
		settle(p, used, sources)
	}
}

func settle(p *Program, used []bool, sources map[*Value][]*Value) {
	proven := map[*Value]Range{}
	for round, settled := 0, false; !settled; round++ {
		settled = round > 0
		for _, v := range p.Values {
			switch {
			case !used[v.ID] || v.IsConst():
			case sources[v] != nil:
				before := v.Range
				v.Range = stored(v, sources[v], round)
				settled = settled && v.Range == before
			case v.Op != Param:
				v.Range = rangeOf(v)
			case !v.Block.IsLoop():
				v.Range = incoming(v, v.Block.Entries)
			case round == 0:
				proven[v] = v.Range
				v.Range = incoming(v, v.Block.Entries[:1]).intersect(proven[v])
			default:
				before := v.Range
				v.Range = widen(before, before.union(incoming(v, v.Block.Entries)), proven[v], round)
				settled = settled && v.Range == before
			}
		}
	}
}

func incoming(param *Value, entries []*Exit) Range {
	span := entries[0].Args[param.Bits].Range
	for _, entry := range entries[1:] {
		span = span.union(entry.Args[param.Bits].Range)
	}
	return span
}

func widen(before, now, proven Range, round int) Range {
	if round >= lastRound {
		return proven
	}
	if round >= patientRounds {
		now.Min, now.Max = unlessMoved(before.Min, now.Min, proven.Min), unlessMoved(before.Max, now.Max, proven.Max)
		now.Low, now.High = unlessMoved(before.Low, now.Low, proven.Low), unlessMoved(before.High, now.High, proven.High)
	}
	return now.intersect(proven)
}

func unlessMoved[T comparable](before, now, otherwise T) T {
	if now == before {
		return now
	}
	return otherwise
}
