package ir

import "slices"

// contents lists the latest words of memory whose values are at hand, so that they need not be loaded.
// It is never changed in place, since the blocks after a branch share it.
type contents []content

type content struct{ address, value *Value }

// maxContents is few enough not to crowd the registers.
const maxContents = 6

func (c contents) find(address *Value, t Type) *Value {
	for _, known := range c {
		if known.address == address && known.value.Type == t {
			return known.value
		}
	}
	return nil
}

// after returns the contents once an access has been made.
func (c contents) after(access *Value) contents {
	latest, rest := content{access.Args[0], access}, slices.Clone(c[max(len(c)+1-maxContents, 0):])
	switch access.Op {
	case Reserve:
		return c
	case Store:
		latest.value = access.Args[1]
		rest = slices.DeleteFunc(rest, func(known content) bool { return mayBeEqual(known.address, latest.address) })
	}
	return append(rest, latest)
}

func mayBeEqual(a, b *Value) bool {
	aBase, aOffset := SplitAddend(a)
	if bBase, bOffset := SplitAddend(b); aBase == bBase {
		return aOffset == bOffset
	}
	return a.Range.Min <= b.Range.Max && b.Range.Min <= a.Range.Max
}

// contentsAt returns what all the blocks that lead to block leave at hand.
func contentsAt(block *Block, atEnd []contents) contents {
	if block.Index == 0 || block.IsLoop() {
		return nil
	}
	common := slices.Clone(atEnd[block.Entries[0].From.Index])
	for _, entry := range block.Entries[1:] {
		common = slices.DeleteFunc(common, func(known content) bool { return !slices.Contains(atEnd[entry.From.Index], known) })
	}
	return common
}
