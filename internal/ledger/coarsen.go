package ledger

// A weight is a rough count of stored bytes.
const (
	outputWeight = 64
	shareWeight  = 12
	// leastWeight caps the number of leaves, however small they are.
	leastWeight = 512
	budget      = 4096 * leastWeight
)

// soleBonus is how many levels sooner one author's span is merged than a span of several, which
// would cost the others their work if one of them were caught lying.
const soleBonus = 4

func weigh(leaf Leaf) int {
	size := outputWeight * leaf.Tally.Outputs()
	if leaf.Tally.Sketched() > 0 {
		size = max(size, leaf.Tally.Size())
	}
	return max(leastWeight, size+shareWeight*len(leaf.Shares))
}

// coarsen turns the shortest complete spans into leaves until a quarter of the budget is free.
// Freeing so much at once keeps the cost of each Add constant on average.
func (l *Ledger) coarsen() {
	free := func(n *node) bool { return l.KeepApart == nil || !l.KeepApart(n.Range) }
	for l.root.weight > budget*3/4 {
		var mergers [64 + soleBonus]int
		possible := 0
		l.root.rank(func(n *node, rank int) {
			if free(n) {
				mergers[rank]++
				possible++
			}
		})
		if possible == 0 {
			break
		}
		highest := 0
		for merged := mergers[0]; merged <= possible/4; merged += mergers[highest] {
			highest++
		}
		l.root.rank(func(n *node, rank int) {
			if rank <= highest && free(n) {
				*n = *newLeaf(Leaf{Part{n.Range, n.sum()}, mergeShares(n.low.Shares, n.high.Shares)})
			}
		})
	}
	// Gaps can keep the tree above its budget; do not try again at every Add.
	l.coarsenAt = max(budget, l.root.weight*4/3)
}

// rank visits the complete branches, children first, with the order in which to merge them, and
// accounts for any that visit turns into leaves. It returns n's author, if it has only one.
func (n *node) rank(visit func(n *node, rank int)) (author string, sole bool) {
	if n.isLeaf() {
		return n.Shares[0].Author, len(n.Shares) == 1
	}
	author, lowSole := n.low.rank(visit)
	other, highSole := n.high.rank(visit)
	sole = lowSole && highSole && author == other
	if n.low.inline == 0 || n.high.inline == 0 {
		n.weight, n.inline = n.low.weight+n.high.weight, 0
	}
	switch {
	case n.isFull() && sole:
		visit(n, n.level())
	case n.isFull():
		visit(n, n.level()+soleBonus)
	}
	return author, sole
}

// mergeShares adds two sorted lists of shares.
func mergeShares(a, b []Share) []Share {
	sum := make([]Share, 0, max(len(a), len(b)))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].Author < b[0].Author:
			sum, a = append(sum, a[0]), a[1:]
		case b[0].Author < a[0].Author:
			sum, b = append(sum, b[0]), b[1:]
		default:
			sum, a, b = append(sum, Share{a[0].Author, a[0].Samples + b[0].Samples}), a[1:], b[1:]
		}
	}
	return append(append(sum, a...), b...)
}
