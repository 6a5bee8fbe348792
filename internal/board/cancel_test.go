package board

import (
	"testing"

	"github.com/montemesh/montemesh/internal/job"
)

func TestOneMembersCancelsCrowdOutOnlyItsOwn(t *testing.T) {
	named, err := job.Job{Series: []job.Series{{}}, Samples: 1}.Name()
	check(t, err)
	keeper := newBoard(t, nil)
	cancel := func(by *Board) *Submission {
		s, err := by.Submit(named, job.Terms{})
		check(t, err)
		check(t, keeper.acceptCancel(by.self.Sign(cancelPurpose, s.block)))
		return s
	}
	early, loud := cancel(keeper), newBoard(t, keeper.link)
	var latest *Submission
	for range 1100 {
		latest = cancel(loud)
	}
	keeper.cancels.Purge()
	if names, _ := keeper.home.List(cancelsFolder); len(names) > 1024 || !keeper.Ended(early) || !keeper.Ended(latest) {
		t.Errorf("%d cancels are kept; the other member's: %v; the latest: %v", len(names), keeper.Ended(early), keeper.Ended(latest))
	}
}
