package crew

import (
	"errors"

	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
	"github.com/montemesh/montemesh/protocol"
)

func assignMessage(p sched.Packet) *protocol.Assign {
	return &protocol.Assign{Packet: p.ID, First: p.First, End: p.End, Grain: p.Grain, Step: p.Step}
}

// ParsePacket returns the packet that a message assigns.
func ParsePacket(m *protocol.Assign) sched.Packet {
	return sched.Packet{ID: m.Packet, Range: ledger.Range{First: m.First, End: m.End}, Grain: m.Grain, Step: m.Step}
}

// ReportMessage returns a report as it goes on the wire.
func ReportMessage(r sched.Report) *protocol.Report {
	m := &protocol.Report{Packet: r.Packet, Busy: r.Busy, Witness: r.Witness, Last: r.Last, Parts: make([]protocol.Part, len(r.Parts))}
	m.Thread, m.Wasted = r.Thread, r.Wasted
	for i, part := range r.Parts {
		m.Parts[i] = protocol.Part{First: part.First, End: part.End}
		m.Parts[i].Tally, _ = part.Tally.MarshalBinary() // it never fails
	}
	if failed := (*sim.SampleError)(nil); r.Failure != nil && errors.As(r.Failure.Err, &failed) {
		m.Failure = &protocol.Failure{Sample: r.Failure.Sample, File: protocol.Clip(failed.File), Line: failed.Line, Message: protocol.Clip(failed.Message)}
	}
	return m
}

func parseReport(m *protocol.Report) (sched.Report, error) {
	r := sched.Report{Packet: m.Packet, Busy: m.Busy, Witness: m.Witness, Last: m.Last, Parts: make([]ledger.Part, len(m.Parts))}
	r.Thread, r.Wasted = m.Thread, m.Wasted
	for i, part := range m.Parts {
		decoded, err := tally.Decode(part.Tally)
		if err != nil {
			return r, err
		}
		r.Parts[i] = ledger.Part{Range: ledger.Range{First: part.First, End: part.End}, Tally: decoded}
	}
	if f := m.Failure; f != nil {
		r.Failure = &sched.Failure{Sample: f.Sample, Err: &sim.SampleError{Sample: f.Sample, File: f.File, Line: f.Line, Message: f.Message}}
	}
	return r, nil
}

func accountMessage(a sched.Account) *protocol.Account {
	m := &protocol.Account{Caught: a.Caught, Traced: a.Traced, Found: a.Found}
	for _, r := range a.Retracted {
		m.Retracted = append(m.Retracted, [2]uint64{r.First, r.End})
	}
	return m
}

func parseAccount(m *protocol.Account) sched.Account {
	a := sched.Account{Caught: m.Caught, Traced: m.Traced, Found: m.Found}
	for _, r := range m.Retracted {
		a.Retracted = append(a.Retracted, ledger.Range{First: r[0], End: r[1]})
	}
	return a
}
