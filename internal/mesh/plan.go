package mesh

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
)

const (
	// eagerRetry is how often a node that is alone tries its seeds, at first.
	eagerRetry = 300 * time.Millisecond
	eagerFor   = 10 * time.Minute
	seedRetry  = 3 * time.Second
	maxRetry   = time.Minute
	// A member that has failed so many dials has probably gone for good. A node with enough
	// neighbours then tries it seldom, or over the months it would do little else.
	lostAfter = 60
	lostRetry = time.Hour
	// rest is how long a crowded peer is left alone.
	rest = 10 * time.Minute
)

// need is what a node wants of its book.
type need struct {
	linked map[peer.ID]bool // never dialled
	more   int              // neighbours
	alone  time.Duration    // for how long it has had none
	hurry  bool
}

// pace says how many dials may be under way, and for how long a silent one counts.
// A node that is in the swarm already takes its time: when hundreds start at once,
// more dials only slow each other, and callers will make up some of its shortfall.
func (n need) pace() (dials int, patience time.Duration) {
	if n.hurry || n.alone > 0 {
		return n.more, time.Second
	}
	return min(n.more, 1), dialTimeout
}

func (e *entry) due(n need) time.Time {
	wait := min(time.Second<<min(e.failures, 8), maxRetry)
	switch {
	case e.renamed:
		wait = 0
	case e.seed != "" && n.alone > 0 && n.alone < eagerFor:
		wait = eagerRetry
	case e.seed != "":
		wait = seedRetry
	case e.failures >= lostAfter && n.more == 0:
		wait = lostRetry
	}
	due := e.tried.Add(wait)
	if n.more <= 1 && e.resting.After(due) { // one short is no reason to go back
		return e.resting
	}
	return due
}

// attempt is one dial that the book asks for.
type attempt struct {
	entry *entry
	info  peer.AddrInfo
	ctx   context.Context
	done  context.CancelCauseFunc
}

// plan returns the dials to start now, and when to ask again.
func (b *book) plan(ctx context.Context, n need, latest time.Time) (attempts []attempt, next time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	room, patience := n.pace()
	var ready []*entry
	next = latest
	for _, e := range b.entries {
		at := e.due(n)
		switch {
		case n.linked[e.ID]:
			continue
		case e.abort != nil:
			if at = e.tried.Add(patience); !at.After(now) {
				continue
			}
			if e.seed == "" && !e.wanted {
				room--
			}
		case n.more == 0 && e.seed == "" && !e.wanted && !e.renamed:
			continue
		case !at.After(now):
			ready = append(ready, e)
			continue
		}
		if at.Before(next) {
			next = at
		}
	}
	rand.Shuffle(len(ready), func(i, j int) { ready[i], ready[j] = ready[j], ready[i] })
	slices.SortStableFunc(ready, func(a, b *entry) int {
		return cmp.Or(a.failures-b.failures, b.seen.Truncate(time.Minute).Compare(a.seen.Truncate(time.Minute)))
	})
	for _, e := range ready {
		if room <= 0 && e.seed == "" && !e.wanted && !e.renamed {
			continue
		}
		a := attempt{entry: e, info: e.AddrInfo}
		a.ctx, a.done = context.WithCancelCause(ctx)
		e.abort, e.tried = a.done, now
		attempts = append(attempts, a)
		room--
		if at := now.Add(patience); at.Before(next) {
			next = at
		}
	}
	return attempts, next
}

// Attempt is the outcome of dialling one address that an invite, the settings
// or a flag named.
type Attempt struct {
	Address string
	Err     error // nil if a member answered
}

// survey reports on the first round of dials: whether any is under way or due,
// when a peer last connected, and how the seeds fared.
func (b *book) survey(linked map[peer.ID]bool) (busy bool, progress time.Time, seeds []Attempt) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, e := range b.entries {
		waiting := !linked[e.ID] && e.failures == 0 && (e.abort != nil || e.renamed || e.tried.IsZero() && (e.seed != "" || e.wanted))
		busy = busy || waiting
		switch {
		case e.seed == "":
		case linked[e.ID]:
			seeds = append(seeds, Attempt{Address: e.seed})
		case waiting:
			seeds = append(seeds, Attempt{Address: e.seed, Err: errSilent})
		default:
			seeds = append(seeds, Attempt{Address: e.seed, Err: e.err})
		}
	}
	slices.SortFunc(seeds, func(a, b Attempt) int { return cmp.Compare(a.Address, b.Address) })
	return busy, b.progress, seeds
}
