package ledger

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

var monthParts = flag.Int("parts", 1<<15, "how many results a simulated month has")

type store map[cid.Cid][]byte

func (s store) get(id cid.Cid) ([]byte, error) {
	if data, ok := s[id]; ok {
		return data, nil
	}
	return nil, errors.New("no such block")
}

// save keeps only the ledger's live pages, and returns how many bytes it wrote and now holds.
func (s store) save(l *Ledger) (root cid.Cid, written, held int) {
	root, fresh := l.Save()
	for _, block := range fresh {
		s[block.CID] = block.Data
		written += len(block.Data)
	}
	maps.DeleteFunc(s, func(id cid.Cid, _ []byte) bool { return !slices.Contains(l.Blocks(), id) })
	for _, data := range s {
		held += len(data)
	}
	return root, written, held
}

// A ledger saved again and again, through coarsening and removals, always loads as it was.
func TestSaveAndLoad(t *testing.T) {
	l, blocks := New(), store{}
	for round := range uint64(12) {
		root, _, _ := blocks.save(l)
		loaded, err := Load(root, blocks.get)
		if err != nil {
			t.Fatalf("round %d: %v", round, err)
		}
		if !loaded.Total().Equal(l.Total()) || !slices.Equal(loaded.Ranges(), l.Ranges()) ||
			!maps.Equal(loaded.Authors(), l.Authors()) || !slices.Equal(loaded.Blocks(), l.Blocks()) {
			t.Fatalf("round %d: loaded %v, want %v", round, loaded.Ranges(), l.Ranges())
		}
		fill(t, l, Range{round * 1500, round*1500 + 1400}, 1, 3, "a", "b", fmt.Sprint(round))
		if round%5 == 4 {
			l.RemoveAuthor(fmt.Sprint(round - 1))
		}
	}
}

func TestSaveWritesOnlyWhatChanged(t *testing.T) {
	l, blocks := New(), store{}
	fill(t, l, Range{0, 4000}, 1, 1, "a")
	blocks.save(l)
	add(t, l, Range{4000, 4001}, 1, "a")
	if _, written, held := blocks.save(l); written > held/20 {
		t.Errorf("one more leaf rewrote %d of %d bytes", written, held)
	}
}

// A month on 500 peers at 2 ns a sample is 2^59 samples. The budget, not the number of results,
// sets the size, so the test makes do with fewer and longer results unless told otherwise.
func TestAMonthOn500PeersStaysSmall(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	var peers []string
	for i := range 500 {
		peers = append(peers, fmt.Sprintf("12D3KooW%044d", i))
	}
	l, blocks, largest := New(), store{}, 0
	size := All.LeadingSpan(1 << 59 / uint64(*monthParts)).Len()
	// Results come back out of order, from a window of packets in flight.
	var inFlight []Range
	for i := range uint64(*monthParts) {
		if inFlight = append(inFlight, Range{i * size, (i + 1) * size}); len(inFlight) == 1000 {
			k := rng.IntN(len(inFlight))
			add(t, l, inFlight[k], size, peers[rng.IntN(len(peers))])
			inFlight = slices.Delete(inFlight, k, k+1)
		}
		if i%uint64(*monthParts/32) == 0 {
			_, _, held := blocks.save(l)
			largest = max(largest, held)
		}
	}
	t.Logf("the largest checkpoint had %d bytes", largest)
	if largest > 10e6 || len(l.Authors()) != len(peers) {
		t.Errorf("want under 10 MB and %d authors, got %d", len(peers), len(l.Authors()))
	}
}

func TestLoadRefusesForgedPages(t *testing.T) {
	blocks := store{}
	put := func(p page) dagcbor.Link {
		block, err := dagcbor.Encode(p)
		if err != nil {
			t.Fatal(err)
		}
		blocks[block.CID] = block.Data
		return dagcbor.Link{Cid: block.CID}
	}
	of := func(entries ...entry) page { return page{pageVersion, []string{"a", "b"}, entries} }
	leaf := func(first, end uint64, shares ...[2]uint64) entry {
		return entry{First: first, End: end, Tally: tallyOf(Range{first, end}, 1), Shares: shares}
	}

	l := New()
	fill(t, l, Range{0, 256}, 1, 1, "a")
	root, _, _ := blocks.save(l)
	var wrongSum page
	if err := dagcbor.Unmarshal(blocks[root], &wrongSum); err != nil {
		t.Fatal(err)
	}
	wrongSum.Entries[0].Tally = tallyOf(Range{1, 1 + wrongSum.Entries[0].End}, 1)

	// Each page names the one below twice, which would be 2^40 pages if they were all read.
	bomb := of(leaf(0, 1, [2]uint64{0, 1}), leaf(1, 2, [2]uint64{0, 1}))
	for range 40 {
		below := entry{Children: put(bomb)}
		bomb = of(below, below)
	}

	for _, c := range []struct {
		page page
		want string
	}{
		{wrongSum, "not the sums"},
		{bomb, "counted twice"},
		{page{Version: 2}, "version 2"},
		{of(leaf(0, 4, [2]uint64{0, 4}), leaf(2, 4, [2]uint64{1, 2})), "counted twice"},
		{of(leaf(0, 4)), "lack an author"},
		{of(leaf(0, 4, [2]uint64{2, 4})), "impossible authors"},
		{of(leaf(0, 4, [2]uint64{0, 5})), "impossible authors"},
		{of(leaf(0, 4, [2]uint64{0, 2}, [2]uint64{0, 2})), "impossible authors"},
		{page{pageVersion, []string{strings.Repeat("a", 1000)}, []entry{leaf(0, 4, [2]uint64{0, 4})}}, "impossible authors"},
		{of(leaf(1, 4, [2]uint64{0, 3})), "not an aligned"},
		{of(entry{Children: put(of())}), "not a tree"},
		{of(entry{Children: dagcbor.Link{Cid: dagcbor.Raw(nil).CID}}), "no such block"},
	} {
		if _, err := Load(put(c.page).Cid, blocks.get); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want an error with %q, got %v", c.want, err)
		}
	}
}

// FuzzLoad checks that no bytes make Load panic.
func FuzzLoad(f *testing.F) {
	l := New()
	fill(f, l, Range{3, 20}, 4, 1, "a", "b")
	_, fresh := l.Save()
	f.Add(fresh[0].Data)
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Load(dagcbor.Raw(data).CID, func(cid.Cid) ([]byte, error) { return data, nil }); err == nil {
			t.Error("loaded a ledger whose CID is not its top page's")
		}
	})
}
