package sched

import (
	"time"

	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/tally"
)

const (
	// firstReport is how much work precedes a packet's first report, if the packet is not nearly
	// done by then. It tells the scheduler early that it has misjudged the speed.
	firstReport = 10 * time.Millisecond
	// longPart is the time above which parts stop growing.
	longPart = 50 * time.Millisecond
)

// Progress is a worker's place in one packet. It says what to compute next and builds the reports:
//
//	for span := p.Next(); !span.Empty(); span = p.Next() {
//		// Run the span; on an error call Fail, or just break to hand the rest back.
//		if p.Add(tally, witness, elapsed) {
//			send(p.Report())
//		}
//	}
//	send(p.Close())
//
// A driver that calls Trim from another goroutine holds a lock round each call.
type Progress struct {
	rest        ledger.Range
	current     ledger.Range
	grain, step uint64
	reported    bool
	report      Report
}

// Start begins a packet. Any packet will do, even a stranger's.
func Start(p Packet) Progress {
	grain := max(p.Grain, 1)
	return Progress{
		rest:   p.Intersect(ledger.All),
		grain:  grain,
		step:   min(max(p.Step, 1), grain),
		report: Report{Packet: p.ID},
	}
}

// Next returns the span to compute now, which is empty when the packet is over.
func (p *Progress) Next() ledger.Range {
	p.current = ledger.Range{}
	if !p.rest.Empty() {
		p.current = p.rest.LeadingSpan(p.step)
	}
	return p.current
}

// Add records the result of the span that Next returned, and says whether a Report is due.
func (p *Progress) Add(t *tally.Tally, witness uint64, elapsed time.Duration) (due bool) {
	p.report.Parts = append(p.report.Parts, ledger.Part{Range: p.current, Tally: t})
	p.report.Busy += elapsed
	p.report.Witness ^= witness
	p.rest.First = p.current.End
	if elapsed < longPart {
		p.step = min(max(p.step, 2*p.current.Len()), p.grain)
	}
	if p.rest.Empty() {
		return false
	}
	ahead := float64(elapsed) * float64(p.rest.Len()) / float64(p.current.Len())
	early := !p.reported && p.report.Busy >= firstReport && ahead > float64(2*packetTime)
	return early || p.report.Busy >= packetTime || p.report.full()
}

// Fail ends the packet at a sample that failed.
func (p *Progress) Fail(sample uint64, err error) {
	p.report.Failure = &Failure{Sample: sample, Err: err}
	p.rest.End = 0
}

// Trim carries out the action of that name. It says whether the driver should interrupt the span
// that is being computed. Only a cancel does that: a span that is under way will probably be
// finished here before anywhere else.
func (p *Progress) Trim(end uint64) (interrupt bool) {
	p.rest.End = min(p.rest.End, end)
	return end == 0
}

// Report returns the parts added since the last report.
func (p *Progress) Report() Report {
	report := p.report
	p.report, p.reported = Report{Packet: report.Packet}, true
	return report
}

// Close returns the packet's last report. Whatever was not computed goes back to the scheduler.
func (p *Progress) Close() Report {
	p.report.Last = true
	return p.Report()
}
