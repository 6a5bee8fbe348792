package match

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

var lab = Node{Name: "lab-3", Org: "physics", Cores: 8, Memory: 15.6, OS: "linux", Speed: 400, Tags: map[string]string{"gpu": "", "disk": "500"}}

func TestConditionNamesThePartThatFails(t *testing.T) {
	for text, want := range map[string]string{
		``: "<nil>",
		`cores >= 8 && os == "linux" && "gpu" in tags`:     "<nil>",
		`float(tags.disk) > 100 and name startsWith 'lab'`: "<nil>",
		`(cores - 2) * 2 == 12 && not (org in ["a", "b"])`: "<nil>",
		`4 < cores <= 8`: "<nil>",
		`cores >= 4 && memory >= 64 && os == "plan9"`: "memory >= 64 fails: memory is 15.6",
		`os == "darwin" or memory / cores > 4`:        `os == "darwin" or memory / cores > 4 fails: cores is 8 and memory is 15.6 and os is "linux"`,
		`float(tags.ram) > 1`:                         "float(tags.ram) > 1 fails: tags is [disk=500, gpu]",
		`false`:                                       "false fails",
	} {
		condition, err := ParseCondition[Node](text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := fmt.Sprint(condition.Check(lab)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

// A stranger's expression is run by every node that holds or relays its job.
func TestWhatCouldRunLongIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`cores in 1..1000000000`:          "not allowed",
		`let a = name + name; len(a) > 0`: "not allowed",
		`all([1, 2], {# > 0})`:            "not allowed",
		`len(repeat(name, 1000000)) > 0`:  "not allowed",
		strings.Repeat("(", MaxBytes+1):   "the limit is",
		`os == linux`:                     "put it in quotes",
		`cores = 8`:                       "column 7",
		`cores`:                           "expected bool",
		`cores > "8"`:                     "mismatched types",
	} {
		if _, err := ParseCondition[Node](text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.40s: got %v, want one line with %q", text, err, want)
		}
	}
}

func TestWhatIsHugeWhenWrittenOutIsRefused(t *testing.T) {
	nested := func(depth int) string {
		return strings.Repeat("0 < (", depth) + "true" + strings.Repeat(" ? 1 : 0) < 2", depth)
	}
	for text, want := range map[string]string{
		nested(100): "too large",
		`name matches "(` + strings.Repeat("ab", 100) + `){1000}"`: "too large",
		`name matches "a{9" + "99}"`:                               "not allowed",
	} {
		if _, err := ParseCondition[Node](text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
	for _, text := range []string{nested(3), `name matches "^lab-[0-9]{1,3}$"`, `name not matches "x"`} {
		if condition, err := ParseCondition[Node](text); err != nil || condition.Check(lab) != nil {
			t.Errorf("%s is not met: %v", text, err)
		}
	}
}

func TestRankScoresNumbersAndConditions(t *testing.T) {
	for text, want := range map[string]float64{
		"": 0, "cores": 8, "speed * cores": 3200, `"gpu" in tags`: 1, `org == "maths"`: 0, "float(tags.ram)": math.Inf(-1),
		"cores > 4 ? true : 0": 1,
	} {
		rank, err := ParseRank(text)
		if got := rank.Of(lab); err != nil || got != want {
			t.Errorf("%s: got %v and %v, want %v", text, got, err, want)
		}
	}
	if _, err := ParseRank("name"); err == nil {
		t.Error("a text is accepted as a rank")
	}
}

// A condition is checked clause by clause, and must mean what it does as a whole.
func FuzzCondition(f *testing.F) {
	f.Add(`cores >= 8 && (os == "linux" || "gpu" in tags) and not (memory / cores < 1.5)`)
	f.Add(`float(tags.disk) > max(1, -2 ** 2) ? name matches "^l" : 1 < cores - (2 - 1) <= 8`)
	f.Fuzz(func(t *testing.T, text string) {
		rank, rankErr := ParseRank(text)
		score := rank.Of(lab)
		condition, err := ParseCondition[Node](text)
		if err != nil || rankErr != nil || len(condition.clauses) == 0 {
			return
		}
		if condition.Check(lab) == nil && score != 1 {
			t.Errorf("%s is met, but scores %v", text, score)
		}
	})
}
