package testnet

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/node"
)

// A spec is all that a node needs to start, in a form that can be sent to a child process.
type spec struct {
	Name, Home, Invite string
	Threads, FanIn     int
	Volunteer          bool
	Pool, Relay        string
	Pace, Delay        time.Duration
	Settings           []byte // the text of settings.toml
}

func (s spec) openHome() (*member.Self, error) {
	h, err := home.OpenScratch(s.Home)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(h.SettingsPath(), s.Settings, 0o600); err != nil {
		return nil, err
	}
	return member.Load(h)
}

// A machine is a node in this process, with the wrappers that make it slow, frozen, dead or a liar.
type machine struct {
	node   *node.Node
	report func(report)

	awake    gate
	links    links
	throttle throttle
	tripwire tripwire
	liar     liar

	life     context.Context
	die      context.CancelFunc
	killOnce sync.Once
	tasks    sync.WaitGroup
	closeErr error
}

func startMachine(ctx context.Context, spec spec, events func(node.Event), report func(report)) (*machine, error) {
	m := &machine{report: report}
	m.links = links{awake: &m.awake, delay: spec.Delay}
	m.throttle.pace = spec.Pace
	var err error
	m.node, err = node.Open(ctx, node.Config{
		Home: spec.Home, Scratch: true, Listen: []string{"/ip4/127.0.0.1/tcp/0"},
		Threads: spec.Threads, Volunteer: spec.Volunteer, Pool: spec.Pool, Relay: spec.Relay, FanIn: spec.FanIn,
		Events:     events,
		WrapConn:   m.links.wrap,
		WrapRunner: func(inner node.Runner) node.Runner { return &runner{inner: inner, machine: m} },
	})
	if err != nil {
		return nil, err
	}
	m.life, m.die = context.WithCancel(context.Background())
	return m, nil
}

const connectTimeout = time.Minute

// joinMachine starts a machine in a new home, and waits until it has met the swarm.
func joinMachine(ctx context.Context, spec spec, report func(report)) (*machine, error) {
	self, err := spec.openHome()
	if err != nil {
		return nil, err
	}
	invite, err := member.ParseInvite(spec.Invite)
	if err != nil {
		return nil, err
	}
	if err := self.Join(invite, member.Profile{Name: spec.Name}); err != nil {
		return nil, err
	}
	m, err := startMachine(ctx, spec, nil, report)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, connectTimeout, errors.New("it did not reach the lead"))
	defer cancel()
	for m.node.Connected() == 0 {
		if sleep(ctx, time.Millisecond+spec.Delay/4) != nil {
			m.kill()
			return nil, errors.Join(context.Cause(ctx), m.wait())
		}
	}
	return m, nil
}

func (m *machine) obey(o order) {
	switch {
	case o.SlowBy > 0:
		m.throttle.setSlowBy(o.SlowBy)
	case o.Plot != nil:
		m.liar.begin(*o.Plot)
	case o.Tripwire > 0:
		m.tripwire.arm(o.Tripwire)
	case o.Release:
		m.tripwire.release()
	case o.Freeze || o.Thaw:
		m.setFrozen(o.Freeze)
	case o.Lead != nil:
		request := *o.Lead
		request.Events = func(e node.Event) { m.report(report{Event: e}) }
		m.tasks.Go(func() {
			_, _ = m.node.Run(m.life, request) // whoever resumes the job meets the same error
			m.report(report{Ended: true})
		})
	}
}

func (m *machine) setFrozen(frozen bool) { m.awake.setShut(frozen) }

// kill cuts the connections first, so that nothing of the node's orderly end reaches the others.
func (m *machine) kill() {
	m.killOnce.Do(func() {
		m.links.cut()
		m.die()
		m.tasks.Go(func() { m.closeErr = m.node.Close() })
	})
}

func (m *machine) wait() error {
	m.tasks.Wait()
	return m.closeErr
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
