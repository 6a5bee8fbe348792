// Package volunteer works for the jobs on a board: it takes their packets, computes them or passes
// them on to a pool, and reports back. It needs one outbound connection, and may stop at any time.
package volunteer

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/ipfs/go-cid"
	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/depot"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/member"
)

const (
	// maxJobsEach is how many of one submitter's jobs a node works on at once. The rest wait.
	maxJobsEach = 32
	maxRefused  = 1024
)

// Config says for whom a node works.
type Config struct {
	Host  *crew.Host
	Link  *board.Link
	Board *board.Board
	Depot *depot.Depot
	// All makes the node work for every job, and not just those that it is asked to Help.
	All bool
	// Pool restricts it to the offers of that pool's relays.
	Pool string
	// Relay makes it offer each job to that pool.
	Relay string
	// Accepts says why the machine's owner declines a job, if so.
	Accepts func(*board.Submission) error
	Events  event.Sink
}

// A Volunteer keeps one session going for each job that it should work for.
type Volunteer struct {
	Config
	stop    context.CancelFunc
	running sync.WaitGroup
	poke    chan struct{}
	// refused has true for a submission that is refused for good, and false while the owner declines it.
	refused  *lru.Cache[cid.Cid, bool]
	excluded *lru.Cache[exclusion, bool]

	mu       sync.Mutex
	sessions map[cid.Cid]*session
	begun    uint64 // sessions so far
	helped   map[cid.Cid]int
}

// An exclusion is one node's refusal to have this one work for a submission.
type exclusion struct {
	submission cid.Cid
	by         peer.ID
}

func exclusionFrom(o board.Offer) exclusion { return exclusion{o.Submission.ID, o.From.ID} }

// Start begins to volunteer.
func Start(config Config) *Volunteer {
	ctx, stop := context.WithCancel(context.Background())
	v := &Volunteer{
		Config: config, stop: stop, poke: make(chan struct{}, 1),
		sessions: map[cid.Cid]*session{}, helped: map[cid.Cid]int{},
	}
	v.refused, _ = lru.New[cid.Cid, bool](maxRefused) // only a size below 1 is an error
	v.excluded, _ = lru.New[exclusion, bool](maxRefused)
	v.running.Go(func() {
		for ctx.Err() == nil {
			changed := v.Board.Changed()
			v.reconcile(ctx)
			select {
			case <-changed:
			case <-v.poke:
			case <-v.trustMayChange():
			case <-ctx.Done():
			}
		}
	})
	return v
}

// trustMayChange returns a channel that soon brings the time if a native job is on offer, since the
// owner's list changes without notice.
func (v *Volunteer) trustMayChange() <-chan time.Time {
	if slices.ContainsFunc(v.Board.Offers(), func(o board.Offer) bool { return o.Submission.Native }) {
		return time.After(time.Second)
	}
	return nil
}

// Close reports the parts that are finished, hands back the rest and waits for the threads.
func (v *Volunteer) Close() {
	v.stop()
	v.running.Wait()
}

// Activity counts the jobs that the node works for now, and the sessions that it has begun.
func (v *Volunteer) Activity() (working int, begun uint64) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return len(v.sessions), v.begun
}

// Reconsider makes the volunteer look again at what it should work for, as when its threads change.
func (v *Volunteer) Reconsider() {
	select {
	case v.poke <- struct{}{}:
	default:
	}
}

// Help makes the node work for a job that its user waits for, until stop is called.
func (v *Volunteer) Help(s *board.Submission) (stop func()) {
	add := func(n int) {
		v.mu.Lock()
		defer v.mu.Unlock()
		if v.helped[s.ID] += n; v.helped[s.ID] == 0 {
			delete(v.helped, s.ID)
		}
		v.Reconsider()
	}
	add(1)
	return func() { add(-1) }
}

// reconcile starts the sessions that are missing, and ends those that have lost their point.
func (v *Volunteer) reconcile(ctx context.Context) {
	offers := v.Board.Offers()
	slices.SortStableFunc(offers, func(a, b board.Offer) int {
		return cmp.Compare(b.Submission.Terms.Priority, a.Submission.Terms.Priority)
	})
	led := map[cid.Cid]bool{}
	for _, o := range offers {
		if o.From.ID == v.Link.Mesh.ID() && o.Pool == "" {
			led[o.Submission.ID] = true
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	wanted := func(s *board.Submission) bool {
		current := v.sessions[s.ID]
		able := v.Host.Machine.Threads() > 0 || v.Relay != "" || current != nil && current.joined.Load() && current.queue.Lingers()
		forGood, refused := v.refused.Peek(s.ID)
		return able && (v.All || v.helped[s.ID] > 0) && !led[s.ID] && !forGood && (!refused || v.Accepts(s) == nil)
	}
	load := map[member.ID]int{}
	for _, s := range v.sessions {
		distrusted := s.offer.Submission.Native && s.joined.Load() && v.Accepts(s.offer.Submission) != nil
		if load[s.offer.Submission.By.ID]++; distrusted || !wanted(s.offer.Submission) || v.Board.Ended(s.offer.Submission) {
			s.stop()
		}
	}
	for _, o := range offers {
		if o.Pool != v.Pool || o.From.ID == v.Link.Mesh.ID() || !wanted(o.Submission) || v.excluded.Contains(exclusionFrom(o)) {
			continue
		}
		if s := v.sessions[o.Submission.ID]; s != nil {
			if o.Term > s.offer.Term {
				s.stop()
			}
		} else if load[o.Submission.By.ID]++; load[o.Submission.By.ID] <= maxJobsEach {
			v.begun++
			v.begin(ctx, o)
		}
	}
}

func (v *Volunteer) begin(ctx context.Context, o board.Offer) {
	ctx, stop := context.WithCancel(ctx)
	s := &session{Volunteer: v, offer: o, heard: time.Now(), stop: stop, ended: make(chan error, 1)}
	v.sessions[o.Submission.ID] = s
	v.running.Go(func() {
		defer stop()
		s.run(ctx)
		v.mu.Lock()
		defer v.mu.Unlock()
		delete(v.sessions, o.Submission.ID)
		v.Reconsider()
	})
}
