package lead

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/match"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/protocol"
)

const (
	// holders is how many members a lead asks to keep its checkpoints.
	holders = 3
	// maxFollowers bounds those that come by themselves.
	maxFollowers = 64
	// askAgain is how long a member that would not or could not hold is left alone.
	askAgain = 20 * time.Second
	// askSoon is that time for one that did hold, until its stream broke.
	askSoon = 2 * time.Second
	// recruitInterval is how often a lead with too few holders looks for more.
	recruitInterval = 50 * time.Millisecond
)

// followers are the nodes that get a lead's checkpoints. A nil *followers has none.
type followers struct {
	run   *run // for what never changes in it
	adopt func(crew.Foreign)
	stop  context.CancelFunc
	// firstHeld is closed once a follower has stored the checkpoint that the lead began with.
	firstHeld <-chan struct{}

	mu       sync.Mutex
	snapshot *store.Snapshot
	saved    protocol.Saved
	held     chan struct{}         // closed once a follower has stored the snapshot
	all      []*follower           // holders take over in this order
	shunned  map[peer.ID]time.Time // until when each member is not asked to hold
	dialling int
	refusal  error
	lost     bool // a holder has vanished since the lead last caught up
	bye      *protocol.Bye
}

type follower struct {
	*feed
	peer   mesh.Peer
	holder bool
}

// newFollowers starts to look for holders of the run's latest checkpoint.
func (r *run) newFollowers(adopt func(crew.Foreign)) *followers {
	ctx, stop := context.WithCancel(context.Background())
	context.AfterFunc(ctx, r.Depot.Share(r.Submission, r.job))
	f := &followers{
		run: r, adopt: adopt, stop: stop, snapshot: r.latest, held: make(chan struct{}), shunned: map[peer.ID]time.Time{},
		saved: protocol.Saved{Submission: r.Submission.Signed, Term: r.term},
	}
	f.firstHeld = f.held
	r.followers.Store(f)
	f.recruit()
	r.Link.Go(func(context.Context) {
		for gap := recruitInterval; sleep(ctx, gap); gap = min(gap+recruitInterval/5, time.Second) {
			f.recruit()
		}
	})
	return f
}

// recruit asks members to hold, until there are enough. It reports whether any holds or may yet.
func (f *followers) recruit() (hopeful bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	missing := holders - f.dialling
	for _, one := range f.all {
		f.shunned[one.peer.ID] = time.Now().Add(askSoon)
		if one.holder {
			missing--
		}
	}
	if missing <= 0 || f.bye != nil {
		return f.bye == nil
	}
	candidates := f.candidates()
	for _, candidate := range candidates[:min(missing, len(candidates))] {
		f.shunned[candidate.ID] = time.Now().Add(askAgain)
		f.dialling++
		f.run.Link.Go(func(ctx context.Context) {
			_, conn, err := f.run.Link.Dial(ctx, candidate.AddrInfo(), protocol.Hold, protocol.Pulse)
			var one *follower
			if err == nil {
				defer conn.Close()
				one = &follower{f.run.newFeed(conn), candidate, true}
			}
			if f.add(one, true) {
				f.catchUp()
				f.listen(one)
			}
		})
	}
	return f.dialling+len(f.all) > 0
}

// candidates returns the members that could hold, the best first. A copy in this home is the least use.
func (f *followers) candidates() []mesh.Peer {
	peers := slices.DeleteFunc(f.run.Link.Mesh.Peers(), func(p mesh.Peer) bool {
		advert := match.AdvertOf(p)
		return !advert.Volunteer || advert.Pool != "" || !p.Member.Role.CanSubmit() ||
			time.Now().Before(f.shunned[p.ID]) || f.run.Submission.Suits(p) != nil
	})
	rand.Shuffle(len(peers), func(i, j int) { peers[i], peers[j] = peers[j], peers[i] })
	scores := map[peer.ID]float64{}
	for _, p := range peers {
		if scores[p.ID] = math.Inf(-1); p.Member.ID != f.run.Self.ID() {
			scores[p.ID] = f.run.Submission.Rank(p)
		}
	}
	slices.SortStableFunc(peers, func(a, b mesh.Peer) int { return cmp.Compare(scores[b.ID], scores[a.ID]) })
	return peers
}

// add sends a newcomer, if there is one, the latest checkpoint, and reports whether it now follows.
func (f *followers) add(one *follower, dialled bool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if dialled {
		f.dialling--
	}
	if one == nil {
		return false
	}
	if f.bye != nil || len(f.all) >= maxFollowers {
		one.conn.End(&protocol.Bye{Reason: protocol.Absent})
		return false
	}
	f.all = append(f.all, one)
	f.sendTo(len(f.all) - 1)
	return true
}

func (f *followers) sendTo(rank int) {
	saved := f.saved
	saved.Rank = rank
	f.all[rank].send(f.snapshot, saved)
}

// listen takes in a follower's acknowledgements, and any work that it did as a lead.
func (f *followers) listen(one *follower) {
	var err error
	for err == nil {
		var m protocol.Message
		switch m, err = one.next(); m := m.(type) {
		case *protocol.Held:
			f.noteHeld(m)
		case *protocol.Saved:
			var theirs crew.Foreign
			if _, theirs, err = one.open(m, f.run.job.ID, f.run.job); err == nil && one.peer.Member.Role.CanSubmit() {
				f.adopt(theirs)
			}
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.all = slices.DeleteFunc(f.all, func(other *follower) bool { return other == one })
	if bye, said := errors.AsType[*protocol.Bye](err); !said {
		f.lost = f.lost || one.holder
	} else if bye.Reason == protocol.Refused {
		f.refusal, f.shunned[one.peer.ID] = bye, time.Now().Add(askAgain)
	}
}

// catchUp asks whether the job went on, or even finished, without this lead. A lead that has lost a
// holder may itself have been the one that was away.
func (f *followers) catchUp() {
	f.mu.Lock()
	lost, own := f.lost, f.saved.Term
	f.lost = false
	f.mu.Unlock()
	if !lost {
		return
	}
	f.run.Link.Go(func(ctx context.Context) {
		found, err := f.run.recall(ctx, f.run.job.ID, false)
		if err == nil && found.submission.ID == f.run.Submission.ID && (found.term > own || found.Snapshot.Final) {
			f.adopt(found.Foreign)
		}
	})
}

func (f *followers) noteHeld(m *protocol.Held) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if m.Checkpoint.Cid == f.snapshot.ID && !isClosed(f.held) {
		close(f.held)
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// send gives every follower a checkpoint. The result waits a moment for one of them to store it.
func (f *followers) send(snapshot *store.Snapshot, figures protocol.Figures, spare bool) (copied func() bool) {
	if f == nil {
		return func() bool { return false }
	}
	f.recruit()
	f.mu.Lock()
	defer f.mu.Unlock()
	held := make(chan struct{})
	f.snapshot, f.saved.Figures, f.saved.Spare, f.held = snapshot, figures, spare, held
	for rank := range f.all {
		f.sendTo(rank)
	}
	expected := len(f.all)+f.dialling > 0
	return func() bool {
		if expected {
			select {
			case <-held:
			case <-time.After(copyTime):
			}
		}
		return isClosed(held)
	}
}

// whyNone says why no member holds the job.
func (f *followers) whyNone() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return cmp.Or(f.refusal, errors.New("it takes a full member that runs `montemesh node`, outside any pool, and that the job allows"))
}

// include reports whether a process of the given home follows.
func (f *followers) include(home member.ID) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.ContainsFunc(f.all, func(one *follower) bool { return one.peer.Member.ID == home })
}

func (f *followers) dismiss(reason protocol.Reason) {
	if f == nil {
		return
	}
	f.stop()
	f.run.followers.Store(nil)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.bye = &protocol.Bye{Reason: reason}
	for _, one := range f.all {
		one.conn.End(f.bye)
	}
}

// serveWatch lets a member follow a job that this node leads.
func (s *Service) serveWatch(_ context.Context, from mesh.Peer, conn *protocol.Conn) {
	follow, err := protocol.As[*protocol.Follow](conn.Next())
	if err != nil {
		return
	}
	var f *followers
	s.mu.Lock()
	if r := s.runs[follow.Submission.Cid]; r != nil {
		f = r.followers.Load()
	}
	s.mu.Unlock()
	if f == nil {
		conn.End(&protocol.Bye{Reason: protocol.Absent})
	} else if err := f.run.Submission.Allows(from); err != nil {
		conn.End(protocol.Refusal(err))
	} else if one := (&follower{s.newFeed(conn), from, follow.Holder && from.Member.Role.CanSubmit()}); f.add(one, false) {
		f.listen(one)
	}
}
