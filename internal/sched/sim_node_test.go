package sched_test

import (
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sched"
)

// A node is a machine: a lead, a volunteer, or a volunteer that has been asked to relay.
type node struct {
	*mesh
	id       string
	threads  int
	slowness float64
	// Its clock starts anywhere and runs at its own rate.
	epoch time.Duration
	rate  float64
	// lie says how far the node moves a value of the span, and accuses that it pretends to fail.
	lie     func(span ledger.Range) float64
	accuses bool
	stream  uint64 // 0 unless it draws the wrong numbers

	dead, frozen bool
	backlog      []func() // what has happened while it was frozen
	messages     int

	tasks   []*task // running ones first
	running int

	up        *link
	via       *node // the only node that it can reach, if not the lead
	announced sched.Worker
	down      map[string]*link
	shunned   map[string]bool
	boss      *sched.Scheduler
	relay     *sched.Relay
	stepping  bool
	wake      time.Duration
}

// A task is a packet in a node's threads.
type task struct {
	id       uint64
	local    bool // whether it came from the node's own scheduler
	progress sched.Progress
	started  bool
	over     bool
	deliver  func(sched.Report)
}

func (n *node) clock() time.Duration { return n.epoch + time.Duration(float64(n.now)*n.rate) }

// do runs an event on the node, when the node is able to.
func (n *node) do(event func()) {
	switch {
	case n.dead:
	case n.frozen:
		n.backlog = append(n.backlog, event)
	default:
		event()
	}
}

func (n *node) later(delay time.Duration, event func()) { n.after(delay, func() { n.do(event) }) }

func (n *node) freeze(d time.Duration) {
	if n.frozen {
		return
	}
	n.frozen = true
	n.after(d, func() {
		backlog := n.backlog
		n.frozen, n.backlog = false, nil
		for _, event := range backlog {
			n.do(event)
		}
	})
}

// crash ends the node. Its neighbours find out in their own time.
func (n *node) crash() {
	n.dead = true
	for _, l := range n.links {
		if l.parent == n || l.child == n {
			l.cut()
		}
	}
}

func (n *node) take(p sched.Packet, local bool, deliver func(sched.Report)) {
	n.tasks = append(n.tasks, &task{id: p.ID, local: local, progress: sched.Start(p), deliver: deliver})
	if len(n.tasks) > 1024*max(n.threads, 1) {
		n.fail("%s holds %d packets", n.id, len(n.tasks))
	}
	n.startTasks()
}

func (n *node) startTasks() {
	for n.running < min(max(n.threads, 1), len(n.tasks)) {
		t := n.tasks[n.running]
		n.running++
		t.started = true
		n.compute(t)
	}
}

func (n *node) compute(t *task) {
	span := t.progress.Next()
	if span.Empty() {
		n.end(t)
		return
	}
	shift := 0.0
	if n.lie != nil {
		shift = n.lie(span)
	}
	result, elapsed := n.model.run(span, shift)
	elapsed = time.Duration(float64(elapsed)*n.slowness) + 2*time.Microsecond
	n.later(elapsed, func() {
		if t.over {
			return
		}
		n.computed += span.Len()
		if sample, fails := n.model.firstFailure(span); fails {
			t.progress.Fail(sample, errSample)
		} else if n.accuses {
			t.progress.Fail(span.First, errSample)
		} else if t.progress.Add(result, witness(span)+n.stream, time.Duration(float64(elapsed)*n.rate)) {
			t.deliver(t.progress.Report())
		}
		n.compute(t)
	})
}

func (n *node) end(t *task) {
	t.over = true
	n.tasks = slices.DeleteFunc(n.tasks, func(other *task) bool { return other == t })
	if t.started {
		n.running--
	}
	t.deliver(t.progress.Close())
	n.startTasks()
}

func (n *node) trim(id, end uint64, local bool) {
	for _, t := range n.tasks {
		if t.id == id && t.local == local {
			if t.progress.Trim(end) {
				n.end(t)
			}
			return
		}
	}
}

// lead makes the node drive a scheduler, with its own threads as the first worker.
func (n *node) lead(s *sched.Scheduler) {
	n.boss, n.down, n.wake = s, map[string]*link{}, -1
	s.Join(n.clock(), sched.Worker{ID: n.id, Threads: n.threads, Local: true})
	n.poke()
}

// poke has the node act on the events that it has told its scheduler of, as one batch.
func (n *node) poke() {
	if !n.stepping {
		n.stepping = true
		n.later(0, func() {
			n.stepping = false
			n.act()
		})
	}
}

func (n *node) act() {
	s := n.boss
	if s == nil {
		return
	}
	s.Tick(n.clock())
	if n.relay != nil {
		n.reportUp()
	}
	for _, action := range slices.Clone(s.Actions(n.clock())) {
		n.carryOut(s, action)
	}
	if n.checkInvariants {
		if err := s.CheckInvariants(); err != nil {
			n.fail("%s: %v", n.id, err)
		}
	}
	if n.relay == nil && s.Done() {
		n.winner = n
	}
	if wake := s.Wake(); wake != n.wake {
		n.wake = wake
		n.later(time.Duration(float64(wake-n.clock())/n.rate)+time.Microsecond, func() {
			if n.wake == wake {
				n.poke()
			}
		})
	}
}

func (n *node) reportUp() {
	up := n.up
	if account, ok := n.relay.Accounts(); ok {
		up.toParent(func(s *sched.Scheduler, now time.Duration) { s.Account(now, n.id, account) })
	}
	for _, report := range n.relay.Reports(n.clock()) {
		if n.tamper != nil {
			n.tamper(report)
		}
		up.report(report)
	}
}

func (n *node) carryOut(s *sched.Scheduler, action sched.Action) {
	switch a := action.(type) {
	case sched.Assign:
		if a.Worker == n.id {
			n.take(a.Packet, true, func(report sched.Report) { n.merge(s, n.id, report) })
		} else if l := n.down[a.Worker]; l != nil {
			l.toChild(func() { l.child.assigned(l, a.Packet) })
		}
	case sched.Trim:
		if a.Worker == n.id {
			n.trim(a.Packet, a.End, true)
		} else if l := n.down[a.Worker]; l != nil {
			l.toChild(func() { l.child.trimmed(a) })
		}
	case sched.Convict:
		if a.Excluded {
			n.shun(a.Worker)
		} else if l := n.down[a.Worker]; l != nil {
			l.toChild(func() {
				l.child.relay.Trace(a.Range)
				l.child.poke()
			})
		}
	case sched.Reject:
		n.rejected = true
	}
}

func (n *node) shun(id string) {
	if n.excluded[id] = true; n.shunned == nil {
		n.shunned = map[string]bool{}
	}
	n.shunned[id] = true
	if l := n.down[id]; l != nil {
		l.closeAtParent()
		l.cut()
	}
}

func (n *node) merge(s *sched.Scheduler, from string, report sched.Report) {
	if err := s.Report(n.clock(), from, report); err != nil {
		n.fail("%s refused a report of %s: %v", n.id, from, err)
	}
	n.poke()
}

func (n *node) assigned(from *link, p sched.Packet) {
	switch {
	case n.chance(n.refusal):
		progress := sched.Start(p)
		from.report(progress.Close())
	case n.relay != nil:
		n.relay.Take(p)
		n.poke()
	default:
		n.take(p, false, from.report)
	}
}

func (n *node) trimmed(a sched.Trim) {
	n.trim(a.Packet, a.End, false)
	if n.relay != nil {
		n.relay.Trim(a.Packet, a.End)
		n.poke()
	}
}

func (n *node) describe() sched.Worker {
	w := sched.Worker{ID: n.id, Threads: n.threads, CanRelay: n.lie == nil}
	if n.relay != nil {
		w.Threads, w.Pool = n.relay.Capacity()
	}
	return w
}

// pulse tells the node above, again and again, that this one is alive and what it has to offer.
func (n *node) pulse(up *link) {
	if n.up != up {
		return
	}
	n.announce()
	up.toParent(func(s *sched.Scheduler, now time.Duration) { s.Alive(now, n.id) })
	n.later(sched.Pulse*9/10, func() { n.pulse(up) })
}

func (n *node) announce() {
	if w := n.describe(); w != n.announced {
		n.announced = w
		n.up.toParent(func(s *sched.Scheduler, now time.Duration) { s.Join(now, w) })
	}
}

// connect asks another node for work, which may send it further down.
func (n *node) connect(to *node, insist bool) {
	n.later(2*n.latency, func() {
		if to.dead || to.frozen || to != n.leader && to.up == nil {
			n.reconnect()
			return
		}
		if to.shunned[n.id] {
			if to != n.leader {
				n.connect(n.leader, true)
			}
			return
		}
		if to.boss == nil {
			to.relay = sched.NewRelay(n.config, to.clock())
			to.lead(to.relay.Scheduler)
		}
		if old := to.down[n.id]; old != nil {
			old.closeAtParent()
		}
		if !insist {
			if via := to.boss.Place(to.clock()); via != "" {
				n.connect(to.down[via].child, false)
				return
			}
		}
		n.up = &link{parent: to, child: n, boss: to.boss}
		n.links = append(n.links, n.up)
		to.down[n.id], n.announced = n.up, n.describe()
		to.boss.Join(to.clock(), n.announced)
		to.poke()
		n.pulse(n.up)
	})
}

func (n *node) reconnect() {
	n.later(100*time.Millisecond+n.upTo(500*time.Millisecond), n.join)
}

func (n *node) join() {
	if n.via != nil && !n.via.dead && !n.leader.shunned[n.via.id] {
		n.connect(n.via, true)
	} else {
		n.connect(n.leader, false)
	}
}

// orphaned drops all that the node was doing for the one above, its pool included.
func (n *node) orphaned() {
	for _, t := range n.tasks {
		t.over = true
	}
	n.tasks, n.running, n.up = nil, 0, nil
	for _, l := range n.links {
		if l.parent == n {
			l.cut()
		}
	}
	n.boss, n.relay = nil, nil
	n.reconnect()
}
