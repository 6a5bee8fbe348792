package audit

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/tally"
)

func claim(author string, sample uint64, value float64) Claim {
	a := tally.NewAccumulator(1)
	a.Add(0, []float64{value})
	return Claim{ledger.Part{Range: ledger.Range{First: sample, End: sample + 1}, Tally: a.Take()}, author}
}

func secret(seed int) [32]byte { return [32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)} }

// veteran is an outlook under which no extra check ever falls due.
var veteran = Outlook{Probation: time.Hour}

// within checks a count against a binomial law, to four standard deviations.
func within(t *testing.T, what string, got, trials int, p float64) {
	t.Helper()
	want := float64(trials) * p
	t.Logf("%s: %d of %d, expected %.0f", what, got, trials, want)
	if math.Abs(float64(got)-want) > 4*math.Sqrt(want*(1-p)) {
		t.Error("that is too far off")
	}
}

// The documented rate: k lies too slight to be outliers escape with a chance of (1 − share)^k.
func TestCatchRateOfRareLies(t *testing.T) {
	const trials = 4000
	lie := claim("liar", 0, 1)
	for _, lies := range []int{1, 10, 100} {
		caught := 0
		for seed := range trials {
			a := New(DefaultShare, secret(seed))
			for range lies {
				a.Observe(lie, veteran)
			}
			if !a.Settled() {
				caught++
			}
		}
		within(t, "caught", caught, trials, 1-math.Pow(1-DefaultShare, float64(lies)))
	}
}

// A newcomer's extra checks are spread over its work, and stop once it has a record.
func TestNewcomerChecks(t *testing.T) {
	const parts = 2000
	a := New(1e-9, secret(1))
	var byQuarter [8]int
	for i := range uint64(2 * parts) {
		a.Observe(claim("new", i, 1), Outlook{Age: time.Duration(i), Probation: parts, Allowance: 100})
	}
	for _, r := range a.Take() {
		byQuarter[r.First*4/parts]++
	}
	if byQuarter != [8]int{5, 5, 5, 5} {
		t.Errorf("checks in each quarter of the probation, and after it: %v", byQuarter)
	}
}

func TestNoContributorGoesUnchecked(t *testing.T) {
	a := New(1e-9, secret(1))
	a.Observe(claim("brief", 7, 1), veteran)
	a.Finish()
	if replays := a.Take(); len(replays) != 1 || replays[0].First != 7 {
		t.Errorf("got %v", replays)
	}
}

// suspects feeds values to an auditor, confirms every replay, and returns the samples replayed.
func suspects(n uint64, value func(i uint64) float64, confirm bool) (samples []uint64) {
	a := New(1e-9, secret(1))
	for i := range n {
		a.Observe(claim("a", i, value(i)), veteran)
		for replays := a.Take(); len(replays) > 0; replays = a.Take() {
			for _, r := range replays {
				samples = append(samples, r.First)
				if confirm {
					a.Judge(r, r.Tally, nil)
				} else {
					a.Judge(r, claim("", r.First, 0).Tally, nil)
				}
			}
		}
	}
	return samples
}

// Three results in ten are wrong, from the very first, and by amounts that would inflate a
// standard deviation until it hid them all.
func TestOutliersCannotMaskEachOther(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	wrong := 0
	for _, i := range suspects(1000, func(i uint64) float64 {
		if i%10 < 3 {
			return 104 + math.Pow(1000, float64(1+i%10))
		}
		return 104 + rng.NormFloat64()
	}, false) {
		if i%10 < 3 {
			wrong++
		}
	}
	if wrong != 300 {
		t.Errorf("%d of 300 wrong results were suspected", wrong)
	}
}

func TestHonestOutliersWidenTheTest(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for name, law := range map[string]func(uint64) float64{
		"normal":     func(uint64) float64 { return rng.NormFloat64() },
		"constant":   func(uint64) float64 { return 0.2345 },
		"rare event": func(uint64) float64 { return math.Floor(rng.Float64() + 0.1) },
		"Cauchy":     func(uint64) float64 { return math.Tan(math.Pi * rng.Float64()) },
	} {
		if n := len(suspects(10_000, law, true)); n > 15 {
			t.Errorf("%s: %d of 10,000 honest results were replayed", name, n)
		}
	}
}

// An accusation convicts nobody: the lead replays both sides.
func TestOnlyTheLeadsReplayConvicts(t *testing.T) {
	truth, lie := claim("honest", 0, 1), claim("accuser", 0, 2)
	a := New(1e-9, secret(1))
	a.Observe(truth, veteran)
	a.Finish()
	if a.Judge(a.Take()[0], lie.Tally, []Claim{lie}) {
		t.Fatal("an accusation was believed")
	}
	replays := a.Take()
	if len(replays) != 2 {
		t.Fatalf("got %d replays, want one for each side", len(replays))
	}
	for _, r := range replays {
		if guilty := a.Judge(r, truth.Tally, nil); !r.Own || guilty != (r.Author == "accuser") {
			t.Errorf("%s: own %v, guilty %v", r.Author, r.Own, guilty)
		}
	}
}

func TestAWorkerThatOnlyReplaysIsCheckedToo(t *testing.T) {
	lie, confirmation := claim("first", 0, 2), claim("second", 0, 2)
	a := New(1e-9, secret(1))
	a.Observe(lie, veteran)
	a.Finish()
	a.Judge(a.Take()[0], lie.Tally, []Claim{confirmation})
	if replays := a.Take(); len(replays) != 1 || replays[0].Claim != confirmation || !replays[0].Own {
		t.Errorf("got %v", replays)
	}
}

func TestACaughtLiarsConfirmationsAreRedone(t *testing.T) {
	lie := claim("first", 0, 2)
	a := New(1e-9, secret(1))
	a.Observe(lie, veteran)
	a.Finish()
	replay := a.Take()[0]
	a.Observe(claim("second", 1, 2), veteran)
	a.Judge(replay, lie.Tally, []Claim{claim("second", 0, 2)})
	if !a.Settled() {
		t.Fatal("a confirmed result is still open")
	}
	a.Convict("second")
	if replays := a.Take(); len(replays) != 1 || replays[0].Claim != lie || !replays[0].Own {
		t.Errorf("got %v", replays)
	}
}
