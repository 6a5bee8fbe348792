package plan

import (
	"math"
	"os"
	"regexp"
	"testing"

	"github.com/montemesh/montemesh/internal/job"
)

func TestTheManualsExamplesGiveTheirTrueValues(t *testing.T) {
	text, err := os.ReadFile("../../../docs/studies.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?s)```python\n(.*?)```").FindAllStringSubmatch(string(text), -1)
	total, err := fastest(t).study(modelOf(examples[0][1]), nil, 100_000)
	if got, want := total.Summary(0), math.Erfc(4/math.Sqrt2)/2; err != nil || !(math.Abs(got.Mean-want) < 4*got.StdErr && got.StdErr < want/100) {
		t.Errorf("the study gave %v ± %v, want %v: %v", got.Mean, got.StdErr, want, err)
	}
	if got := fastest(t).estimate(modelOf(examples[1][1]), nil, 4, job.Plan{Steps: 10_000}); !(math.Abs(got.Mean) < 4*got.StdErr && math.Abs(got.SD-1) < 0.03) {
		t.Errorf("the chain gave %+v", got)
	}
}
