package ledger

import (
	"errors"
	"fmt"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/tally"
)

const (
	// pageVersion covers the layout of a page and the rule for where pages are cut.
	pageVersion = 1
	// pageWeight is the weight at which a subtree gets a page of its own.
	pageWeight = 64 * leastWeight
	// maxLoadWeight bounds the memory that a stranger's ledger can take.
	maxLoadWeight = 256 * budget
	maxDepth      = 64
)

// MaxAuthorBytes is the longest name of an author, which every page that has its work repeats.
const MaxAuthorBytes = 64

// A page is the top of a subtree, as a block.
type page struct {
	Version int      `cbor:"ledger"`
	Authors []string `cbor:"authors"`
	Entries []entry  `cbor:"spans"`
}

// An entry is a leaf, or a subtree's tally and the hash of its children.
type entry struct {
	_        struct{} `cbor:",toarray"`
	First    uint64
	End      uint64
	Tally    *tally.Tally
	Shares   [][2]uint64 // an index into Authors, and a number of samples
	Children dagcbor.Link
}

// Save returns the CID of the ledger's top page, and the pages that have changed since it was last
// saved or loaded, each after those that it links to. The top page is always among them.
func (l *Ledger) Save() (root cid.Cid, fresh []dagcbor.Block) {
	l.root.cut(&fresh)
	root = writePage(&fresh, l.root)
	l.pages = append(l.root.appendPages(nil), root)
	return root, fresh
}

// Blocks returns the CIDs of the ledger's pages when it was last saved or loaded.
func (l *Ledger) Blocks() []cid.Cid { return l.pages }

// cut writes the pages of the changed subtrees that are heavy enough to have one.
func (n *node) cut(fresh *[]dagcbor.Block) {
	switch {
	case n == nil || n.inline != 0:
	case n.isLeaf():
		n.inline = n.weight
	default:
		n.low.cut(fresh)
		n.high.cut(fresh)
		n.inline, n.page = n.low.inline+n.high.inline, cid.Undef
		if n.inline >= pageWeight {
			n.page = writePage(fresh, n.low, n.high)
			n.inline = weigh(Leaf{Part: Part{Tally: n.sum()}})
		}
	}
}

func writePage(fresh *[]dagcbor.Block, trees ...*node) cid.Cid {
	p := page{Version: pageVersion}
	index := map[string]uint64{}
	write := func(n *node) bool {
		e := entry{First: n.First, End: n.End, Tally: n.sum(), Children: dagcbor.Link{Cid: n.page}}
		for _, share := range n.Shares {
			if _, ok := index[share.Author]; !ok {
				index[share.Author] = uint64(len(p.Authors))
				p.Authors = append(p.Authors, share.Author)
			}
			e.Shares = append(e.Shares, [2]uint64{index[share.Author], share.Samples})
		}
		p.Entries = append(p.Entries, e)
		return true
	}
	for _, tree := range trees {
		tree.walk(All, func(n *node) bool { return n.isLeaf() || n.page.Defined() }, write)
	}
	block, err := dagcbor.Encode(p)
	if err != nil {
		panic(err) // a page holds nothing that CBOR lacks
	}
	*fresh = append(*fresh, block)
	return block.CID
}

// appendPages appends the CIDs of the pages below a saved node.
func (n *node) appendPages(pages []cid.Cid) []cid.Cid {
	if n == nil || n.isLeaf() {
		return pages
	}
	pages = n.high.appendPages(n.low.appendPages(pages))
	if n.page.Defined() {
		pages = append(pages, n.page)
	}
	return pages
}

// Load reads a ledger, which may come from anyone. It checks every sum, though not that the leaves
// are true. The caller's get checks each block against its CID.
func Load(root cid.Cid, get func(cid.Cid) ([]byte, error)) (*Ledger, error) {
	l := NewUnbounded()
	if err := l.read(root, get, 0); err != nil {
		return nil, fmt.Errorf("reading the ledger %s: %w", root, err)
	}
	// The pages follow from the leaves, so one comparison checks all that is derived.
	if saved, _ := l.Save(); !saved.Equals(root) {
		return nil, fmt.Errorf("reading the ledger %s: its totals are not the sums of its parts", root)
	}
	l.coarsenAt = budget
	return l, nil
}

func (l *Ledger) read(id cid.Cid, get func(cid.Cid) ([]byte, error), depth int) error {
	data, err := get(id)
	if err != nil {
		return err
	}
	var p page
	switch err := dagcbor.Unmarshal(data, &p); {
	case err != nil:
		return err
	case p.Version != pageVersion:
		return fmt.Errorf("it has version %d, and this program reads version %d", p.Version, pageVersion)
	case depth > maxDepth || depth > 0 && len(p.Entries) < 2:
		return errors.New("its pages are not a tree of spans")
	}
	for _, e := range p.Entries {
		if e.Children.Defined() {
			err = l.read(e.Children.Cid, get, depth+1)
		} else {
			err = l.readLeaf(e, p.Authors)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) readLeaf(e entry, authors []string) error {
	leaf := Leaf{Part: Part{Range{e.First, e.End}, e.Tally}}
	unclaimed := leaf.Len()
	for i, share := range e.Shares {
		author, samples := share[0], share[1]
		if author >= uint64(len(authors)) || len(authors[author]) > MaxAuthorBytes || samples == 0 || samples > unclaimed ||
			i > 0 && authors[author] <= leaf.Shares[i-1].Author {
			return fmt.Errorf("samples %v have impossible authors", leaf.Range)
		}
		leaf.Shares = append(leaf.Shares, Share{authors[author], samples})
		unclaimed -= samples
	}
	switch added, err := l.Add(leaf); {
	case err != nil:
		return err
	case unclaimed != 0:
		return fmt.Errorf("samples %v lack an author", leaf.Range)
	case added != leaf.Len():
		return fmt.Errorf("samples %v are counted twice", leaf.Range)
	case l.root.weight > maxLoadWeight:
		return fmt.Errorf("it is larger than %d MiB", maxLoadWeight>>20)
	}
	return nil
}
