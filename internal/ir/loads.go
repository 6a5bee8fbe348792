package ir

import "slices"

// maxAccessPairs bounds the work of matching loads with stores.
const maxAccessPairs = 1 << 18

// sourcesOfLoads returns, for loads of Ints, the stores that may have written what they read. It
// goes by the ranges of addresses, and leaves out loads that may meet a store of another type.
func sourcesOfLoads(p *Program, used []bool) map[*Value][]*Value {
	var loads, stores []*Value
	for _, v := range p.Values {
		if used[v.ID] && v.Op == Store {
			stores = append(stores, v)
		} else if used[v.ID] && v.Op == Load && v.Type == Int {
			loads = append(loads, v)
		}
	}
	if len(loads)*len(stores) > maxAccessPairs {
		return nil
	}
	sources := map[*Value][]*Value{}
	for _, load := range loads {
		from := load.Args[0].Range
		met := slices.DeleteFunc(slices.Clone(stores), func(store *Value) bool {
			to := store.Args[0].Range
			return to.Max < from.Min || from.Max < to.Min
		})
		if len(met) > 0 && !slices.ContainsFunc(met, func(store *Value) bool { return store.Args[1].Type != Int }) {
			sources[load] = met
		}
	}
	return sources
}

// stored returns a load's range in a round of tighten. A chain's memory starts as zeros.
func stored(load *Value, sources []*Value, round int) Range {
	span := constRange(Int, 0)
	for _, store := range sources {
		if round > 0 || store.ID < load.ID { // later stores have no supposed range yet
			span = span.union(storedIn(store, load.Args[0].Range))
		}
	}
	if round == 0 {
		return span
	}
	return widen(load.Range, load.Range.union(span), anyInt, round)
}

// maxScanned bounds the entries of a table that are read for one load.
const maxScanned = 1 << 14

// storedIn bounds what a store puts at some addresses. One that copies a table to the same addresses,
// as a chain does with its state, puts only that part of it there.
func storedIn(store *Value, addresses Range) Range {
	content := store.Args[1]
	if content.Op != Lookup || content.Args[0] != store.Args[0] || content.Bits != 0 ||
		!addresses.Inside(0, int64(content.Table.Mask)) || addresses.Max-addresses.Min > maxScanned {
		return content.Range
	}
	span := constRange(Int, 0)
	for _, word := range content.Table.Words[addresses.Min : addresses.Max+1] {
		span = span.union(constRange(Int, word))
	}
	return span
}
