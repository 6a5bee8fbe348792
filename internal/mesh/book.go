package mesh

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	ma "github.com/multiformats/go-multiaddr"
)

const (
	maxEntries = 2048
	sampleSize = 16
	maxSaved   = 64
)

// entry is a place where a member may be. Its peer ID is only the last one seen
// there, as each process has a new one.
type entry struct {
	peer.AddrInfo
	seed      string // the address as the user or the invite gave it, if they did
	firsthand bool   // we have met it, and it has not failed us since
	wanted    bool   // to be dialled even if we have enough neighbours
	seen      time.Time
	resting   time.Time // until when

	tried    time.Time
	failures int
	err      error
	renamed  bool                    // the last dial found another process, worth dialling at once
	abort    context.CancelCauseFunc // of the dial under way
}

// book holds the addresses that a node knows, and decides which to dial.
type book struct {
	mu       sync.Mutex
	entries  map[string]*entry // by addresses
	unsaved  bool
	progress time.Time // when a peer last connected
}

func newBook() *book { return &book{entries: map[string]*entry{}} }

// keyOf makes a process that restarts on the same port replace its old entry.
func keyOf(addrs []ma.Multiaddr) string {
	var key []byte
	for _, addr := range addrs {
		if !isCircuit(addr) {
			key = append(key, addr.Bytes()...)
		}
	}
	return string(key)
}

// unknownID is for dialling an address to see who answers.
func unknownID() peer.ID { return peer.ID("\x00\x1a" + rand.Text()[:26]) }

// addSeed adds an address that is dialled for as long as the node runs.
func (b *book) addSeed(name string, addrs []ma.Multiaddr) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if key := "seed " + keyOf(addrs); b.entries[key] == nil {
		b.entries[key] = &entry{AddrInfo: peer.AddrInfo{ID: unknownID(), Addrs: addrs}, seed: name}
	}
}

// add returns nil if the book is full of better entries.
func (b *book) add(info peer.AddrInfo) *entry {
	key := cmp.Or(keyOf(info.Addrs), string(info.ID))
	if len(b.entries) >= maxEntries && b.entries[key] == nil {
		maps.DeleteFunc(b.entries, func(_ string, e *entry) bool { return e.seed == "" && e.failures > 0 })
		if len(b.entries) >= maxEntries {
			return nil
		}
	}
	b.entries[key] = &entry{AddrInfo: info}
	b.unsaved = true
	return b.entries[key]
}

// met records a member that has just proved itself.
func (b *book) met(info peer.AddrInfo) {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.entries, func(_ string, e *entry) bool { return e.seed == "" && e.ID == info.ID })
	if e := b.add(info); e != nil {
		e.firsthand, e.seen = true, time.Now()
	}
}

// heardOf records a member that someone else has met.
func (b *book) heardOf(info peer.AddrInfo) {
	b.mu.Lock()
	defer b.mu.Unlock()
	old := b.entries[keyOf(info.Addrs)]
	if info.ID == "" || len(info.Addrs) == 0 || old != nil && (old.firsthand || old.ID == info.ID && slices.EqualFunc(old.Addrs, info.Addrs, ma.Multiaddr.Equal)) {
		return
	}
	if e := b.add(info); e != nil {
		e.seen = time.Now()
	}
}

func (b *book) progressed() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.progress = time.Now()
}

// parted records a lost connection. One that neither end dismissed is tried
// again, which is what heals a partition.
func (b *book) parted(id peer.ID, dismissed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.entries {
		if e.ID != id {
			continue
		}
		e.seen, e.tried, e.failures = time.Now(), time.Now(), 0
		e.firsthand, e.wanted = e.firsthand && dismissed, !dismissed
		if dismissed {
			e.resting = time.Now().Add(rest)
		}
	}
}

// answered records that a dial for one process found another, or with an empty
// ID a closed port, at addr. A seed's other transport is then not worth waiting for.
func (b *book) answered(dialled peer.ID, addr ma.Multiaddr, found peer.ID, cause error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.entries {
		if e.ID != dialled || e.abort == nil {
			continue
		}
		if e.seed != "" || len(e.Addrs) == 1 {
			e.abort(cause)
			e.ID = cmp.Or(found, e.ID)
		} else if found != "" && b.entries[keyOf([]ma.Multiaddr{addr})] == nil {
			if sighting := b.add(peer.AddrInfo{ID: found, Addrs: []ma.Multiaddr{addr}}); sighting != nil {
				sighting.wanted = true
			}
		}
	}
}

// finished records the end of a dial.
func (b *book) finished(e *entry, dialled peer.ID, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	e.abort, e.tried, e.err = nil, time.Now(), err
	e.renamed = e.ID != dialled && !e.renamed
	if err == nil {
		e.failures, e.wanted = 0, false
	} else if !e.renamed {
		e.failures, e.firsthand = e.failures+1, false
	}
}

// forgive makes everything due, after a change that may have mended it.
func (b *book) forgive() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.entries {
		e.failures, e.tried = 0, time.Time{}
	}
}

// sample returns some members that we have met, for a peer to try.
func (b *book) sample(except peer.ID) []contact {
	b.mu.Lock()
	defer b.mu.Unlock()
	var met []*entry
	for _, e := range b.entries {
		if e.firsthand && e.ID != except {
			met = append(met, e)
		}
	}
	var contacts []contact
	for _, i := range mathrand.Perm(len(met))[:min(len(met), sampleSize)] {
		contacts = append(contacts, contactOf(met[i].AddrInfo))
	}
	return contacts
}

// toSave returns the most promising entries, best first, if any are new.
func (b *book) toSave() []contact {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.unsaved {
		return nil
	}
	b.unsaved = false
	entries := slices.DeleteFunc(slices.Collect(maps.Values(b.entries)), func(e *entry) bool { return e.seed != "" })
	doubt := func(e *entry) int {
		if e.firsthand {
			return -1
		}
		return e.failures
	}
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Or(doubt(a)-doubt(b), b.seen.Compare(a.seen)) })
	var contacts []contact
	for _, e := range entries[:min(len(entries), maxSaved)] {
		contacts = append(contacts, contactOf(e.AddrInfo))
	}
	return contacts
}

// restore adds what toSave returned, keeping its order.
func (b *book) restore(contacts []contact) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i, c := range contacts[:min(len(contacts), maxSaved)] {
		if info := c.addrInfo(); info.ID != "" {
			if e := b.add(info); e != nil {
				e.seen = time.Now().Add(-time.Duration(i+1) * time.Minute)
			}
		}
	}
	b.unsaved = false
}
