package audit

import (
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// newcomerChecks is how many extra replays earn a worker a record. They are spread over its
	// probation, so that being honest at first gains nothing.
	newcomerChecks = 20
	// newcomerShare, times the audit share, is the part of a newcomer's samples that they may take
	// even beyond the Allowance.
	newcomerShare = 0.25
	// lastChance is the stage by which a worker is checked once, whatever that costs.
	lastChance = 0.9
	// candidates is how many parts are kept to choose from, for when several checks fall due at once.
	candidates = 4
)

// An Outlook says how far the job has come. A newcomer's probation ends with the job, or when its
// time is up.
type Outlook struct {
	// Done is the share of the job that is merged.
	Done float64
	// Endless says that there is no telling when the job ends, and that Finish will never come. A
	// worker's first part is then checked at once.
	Endless bool
	// Age is the time on any monotonic clock, and Probation the longest that probation lasts.
	Age, Probation time.Duration
	// Allowance is how many samples the author's extra checks may take in all.
	Allowance float64
}

// An author is a worker's record in this job.
type author struct {
	began   *Outlook // when its first part came
	samples float64
	checked bool
	caught  bool
	vouched []Claim // what its replays have confirmed

	// passed is how many extra checks have fallen due, and spent is their samples.
	passed           int
	spent, allowance float64
	// Each of drawn is one of the parts since the last check, with a chance in proportion to its
	// length. weight is the length of them all.
	drawn  [candidates]Claim
	weight float64
}

func (a *Auditor) author(name string) *author {
	by := a.authors[name]
	if by == nil {
		by = new(author)
		a.authors[name], a.order = by, append(a.order, by)
	}
	return by
}

// stage is how much of its probation the author has served.
func (by *author) stage(now Outlook) float64 {
	if by.began == nil {
		by.began = new(now)
	}
	stage := float64(now.Age-by.began.Age) / float64(now.Probation)
	if by.began.Done < 1 {
		stage = max(stage, (now.Done-by.began.Done)/(1-by.began.Done))
	}
	return min(stage, 1)
}

// consider enters a part in the draw for the author's next extra check.
func (by *author) consider(claim Claim, rng *rand.Rand) {
	if by.passed >= newcomerChecks {
		return
	}
	by.weight += float64(claim.Len())
	for i := range by.drawn {
		if rng.Float64()*by.weight < float64(claim.Len()) {
			by.drawn[i] = claim
		}
	}
}

func (by *author) forget(void func(Claim) bool) {
	if slices.ContainsFunc(by.drawn[:], void) {
		by.weight = 0
	}
}

// checkNewcomer makes the extra checks that are due by a stage, as far as they can be afforded.
func (a *Auditor) checkNewcomer(by *author, stage float64) {
	due := int(stage*newcomerChecks) - by.passed
	if due <= 0 || by.weight == 0 {
		return
	}
	budget := max(stage*by.allowance, newcomerShare*a.share*by.samples)
	for i, claim := range by.drawn[:min(due, candidates)] {
		affordable := by.spent+float64(claim.Len()) <= budget || !by.checked && stage >= lastChance
		if affordable && !slices.Contains(by.drawn[:i], claim) {
			a.check(claim)
			by.spent += float64(claim.Len())
			by.weight = 0
		}
	}
	if by.weight == 0 {
		by.passed += due
	}
}
