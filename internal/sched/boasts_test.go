package sched_test

import (
	"strconv"
	"testing"

	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sched"
)

// A worker's size is its own word, so it must not decide how much memory the scheduler takes.
func TestABoastCostsLittle(t *testing.T) {
	const samples, boast = 1 << 40, 100_000
	s := sched.New(sched.Config{Samples: samples, Audit: 0.01}, ledger.New(), 0)
	s.Want(ledger.Range{End: samples})
	s.Join(0, sched.Worker{ID: "machine", Threads: boast})
	if packets := len(s.Actions(0)); packets > boast/10 {
		t.Errorf("one machine gets %d packets", packets)
	}

	s.Join(0, sched.Worker{ID: "relay", Threads: boast, Pool: boast})
	for i := range boast {
		s.Account(0, "relay", sched.Account{Caught: []string{strconv.Itoa(i)}})
	}
	if names := len(s.Stats(0).Excluded); names == 0 || names > boast/10 {
		t.Errorf("one relay has %d names listed", names)
	}
}
