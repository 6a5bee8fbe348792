package sched_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/audit"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sched"
)

// BenchmarkOneSamplePackets times all that a lead does for one packet: assigning it, and checking,
// merging and auditing its result.
func BenchmarkOneSamplePackets(b *testing.B) {
	m := model{stride: 1}
	var parts [64][]ledger.Part
	for i := range parts {
		parts[i] = []ledger.Part{{Tally: m.tally(ledger.Range{First: uint64(i), End: uint64(i) + 1})}}
	}
	for _, workers := range []int{2, 50, 500} {
		b.Run(fmt.Sprint(workers, " workers"), func(b *testing.B) {
			config := sched.Config{Samples: uint64(b.N), Packets: uint64(b.N), Audit: audit.DefaultShare}
			s := sched.New(config, ledger.New(), 0)
			s.Want(ledger.Range{End: config.Samples})
			s.Join(0, sched.Worker{ID: "lead", Local: true})
			for i := range workers {
				s.Join(0, sched.Worker{ID: fmt.Sprint(i), Threads: 1})
			}
			var inFlight []sched.Assign
			for now := time.Duration(0); ; now += time.Microsecond {
				s.Tick(now)
				for _, action := range s.Actions(now) {
					if assign, ok := action.(sched.Assign); ok {
						inFlight = append(inFlight, assign)
					}
				}
				if s.Done() {
					break
				}
				next := inFlight[0]
				inFlight = inFlight[1:]
				report := sched.Report{Packet: next.Packet.ID, Parts: parts[next.Packet.First%64], Busy: time.Millisecond, Last: true}
				report.Parts[0].Range = next.Packet.Range
				if err := s.Report(now, next.Worker, report); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "packets/s")
		})
	}
}
