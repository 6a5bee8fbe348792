package ledger

import (
	"slices"
	"sort"
)

// A Set is some samples, as ascending ranges that do not touch. The zero Set is empty.
type Set []Range

// Add puts the samples of r in the set.
func (s *Set) Add(r Range) {
	if r.Empty() {
		return
	}
	i, j := s.meeting(r)
	if i < j {
		r = Range{min(r.First, (*s)[i].First), max(r.End, (*s)[j-1].End)}
	}
	*s = slices.Replace(*s, i, j, r)
}

// Remove takes the samples of r out of the set.
func (s *Set) Remove(r Range) {
	i, j := s.meeting(r)
	if r.Empty() || i == j {
		return
	}
	rest := []Range{{(*s)[i].First, r.First}, {r.End, (*s)[j-1].End}}
	*s = slices.Replace(*s, i, j, slices.DeleteFunc(rest, Range.Empty)...)
}

// Inside returns the samples of the set that lie in r.
func (s Set) Inside(r Range) Set {
	var inside Set
	i, j := s.meeting(r)
	for _, member := range s[i:j] {
		inside.Add(member.Intersect(r))
	}
	return inside
}

// Contains reports whether all of r is in the set.
func (s Set) Contains(r Range) bool {
	i, j := s.meeting(r)
	return i < j && s[i].Contains(r)
}

// Len is the number of samples in the set.
func (s Set) Len() (n uint64) {
	for _, r := range s {
		n += r.Len()
	}
	return n
}

// meeting returns the bounds of the members that overlap or touch r.
func (s Set) meeting(r Range) (i, j int) {
	i = sort.Search(len(s), func(k int) bool { return s[k].End >= r.First })
	j = sort.Search(len(s), func(k int) bool { return s[k].First > r.End })
	return i, max(i, j)
}
