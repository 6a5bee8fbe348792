package mesh

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	ma "github.com/multiformats/go-multiaddr"

	"github.com/montemesh/montemesh/internal/member"
)

// Severity says how much a Finding matters.
type Severity string

// The severities.
const (
	Fine    Severity = "ok"
	Notable Severity = "note"
	Faulty  Severity = "problem"
)

// Finding is one thing that Diagnose saw.
type Finding struct {
	Severity Severity `json:"status"`
	Text     string   `json:"text"`
	Remedy   string   `json:"remedy,omitempty"`
}

// Diagnose tries what a node would, and says what stands in its way.
func Diagnose(ctx context.Context, cfg Config) ([]Finding, error) {
	if _, err := cfg.Self.Standing(); errors.Is(err, member.ErrNoSwarm) {
		return []Finding{{Faulty, "this home is in no swarm, so its runs stay on this machine", "run `montemesh swarm init`, or `montemesh swarm join INVITE`"}}, nil
	} else if err != nil {
		return []Finding{{Faulty, err.Error(), member.Remedy(err)}}, nil
	}
	cfg.Transient, cfg.Warn = true, nil
	m, err := Start(cfg)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	m.Open()
	_ = m.Explore(ctx) // the findings say more
	links := slices.DeleteFunc(m.snapshot(), func(l link) bool { return l.peer.Transient })
	m.awaitCircuit(ctx, links)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	findings := []Finding{m.membershipFinding(), m.nodeFinding(links)}
	_, _, seeds := m.book.survey(m.linked())
	for _, seed := range seeds {
		findings = append(findings, seedFinding(seed, len(links) > 0))
	}
	return append(findings, m.reachFindings(links)...), nil
}

func (m *Mesh) awaitCircuit(ctx context.Context, links []link) {
	if !slices.ContainsFunc(links, func(l link) bool { return l.dialled }) {
		return
	}
	for start := time.Now(); time.Since(start) < time.Second && ctx.Err() == nil && !slices.ContainsFunc(m.AddrInfo().Addrs, isCircuit); {
		time.Sleep(10 * time.Millisecond)
	}
}

func (m *Mesh) membershipFinding() Finding {
	self := m.cfg.Self.Member()
	deadline, err := m.cfg.Self.Standing()
	switch {
	case err != nil:
		return Finding{Faulty, err.Error(), member.Remedy(err)}
	case !deadline.IsZero():
		return Finding{Notable, "no member has confirmed this home yet", "let it reach a member before the invite expires at " + deadline.Format(time.DateTime)}
	}
	return Finding{Severity: Fine, Text: fmt.Sprintf("this home is %s (%s), with the role %s", self.Name, self.ID.Short(), self.Role)}
}

func (m *Mesh) nodeFinding(links []link) Finding {
	for _, l := range links {
		if l.peer.Member.ID == m.cfg.Self.ID() {
			return Finding{Severity: Fine, Text: "this home's node listens on " + strings.Join(endpointTexts(endpointsOf(l.peer.Addrs)), ", ")}
		}
	}
	if m.seat.err != nil {
		return Finding{Severity: Faulty, Text: m.seat.err.Error()}
	}
	if m.cfg.Self.Swarm().Founder == m.cfg.Self.ID() {
		return Finding{Notable, "no node is running from this home, so nobody answers at the address in its invites", "run `montemesh node`"}
	}
	return Finding{Notable, "no node is running from this home, so it computes for nobody else", "run `montemesh node` to volunteer"}
}

func seedFinding(seed Attempt, connected bool) Finding {
	f := Finding{Severity: Faulty, Text: seed.String()}
	if connected {
		f.Severity = Notable
	}
	refused, isRefusal := errors.AsType[RefusedError](seed.Err)
	_, isVersion := errors.AsType[VersionError](seed.Err)
	address, _ := parseEndpoint(seed.Address)
	switch {
	case seed.Err == nil:
		f.Severity = Fine
	case isVersion:
		f.Remedy = "install the same release of montemesh on both machines"
	case isRefusal && errors.Is(refused, member.ErrOutsider):
		f.Remedy = "the node there is in another swarm: ask for a new invite"
	case isRefusal:
		f.Remedy = member.Remedy(refused)
	case errors.Is(seed.Err, errClosedPort) && address.isLoopback():
		f.Remedy = "that address means this machine: start the node or the tunnel here, or have the admin give --listen or --announce an address that others can reach"
	case errors.Is(seed.Err, errClosedPort):
		f.Remedy = "the machine is up: run `montemesh node` on it"
	case errors.Is(seed.Err, errNoAddress):
		f.Remedy = "check the name and this machine's DNS, or give a member's address with --via"
	case errors.Is(seed.Err, errSilent), errors.Is(seed.Err, errNoRoute):
		f.Remedy = fmt.Sprintf("the machine is off, or a firewall or NAT is in the way: open port %d there, or reach any member with --via, through `ssh -L` if need be", address.port)
	default:
		f.Remedy = "another program may have that port, or a proxy may be in the way"
	}
	return f
}

func (m *Mesh) reachFindings(links []link) []Finding {
	if len(links) == 0 {
		f := Finding{Faulty, ErrAlone.Error(), "at least one member must be running `montemesh node`"}
		if !m.usesLAN() {
			f.Text += ", and the local network is not searched"
		}
		return []Finding{f}
	}
	byCircuit := 0
	for _, l := range links {
		if l.peer.Circuit {
			byCircuit++
		}
	}
	findings := []Finding{{Severity: Fine, Text: fmt.Sprintf("nodes reached: %d directly and %d by circuit", len(links)-byCircuit, byCircuit)}}
	own := m.AddrInfo().Addrs
	for _, l := range links {
		seen, ok := endpointOf(l.seenAs)
		if !ok || seen.isLoopback() || slices.ContainsFunc(own, func(addr ma.Multiaddr) bool { return hostOf(addr) == seen.host }) {
			continue
		}
		if slices.ContainsFunc(own, isCircuit) {
			return append(findings, Finding{Severity: Fine, Text: "others see this machine as " + seen.host + ", behind NAT, and can reach it by circuit"})
		}
		return append(findings, Finding{Notable, "others see this machine as " + seen.host + ", behind NAT, and no member has agreed to carry circuits to it",
			"it can volunteer; to lead jobs, forward a port and give it to --announce"})
	}
	return findings
}
