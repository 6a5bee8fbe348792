package sim

import (
	"strings"
	"testing"
)

func TestTheTopOfAFileSortsAMillionRows(t *testing.T) {
	model := mustCompile(t, sourceSeries(`
import numpy as np
ROWS, ANY_LOST = (lambda x: (np.sort(x), (x < 0).any()))(np.arange(10**6) * 7919 % 10**6)
def sample(rng):
    i = rng.integers(10**6)
    return ROWS[i] == i and not ANY_LOST
`))
	if got := mustRun(t, model.NewRunner(), 0, 1000).Summary(0); got.Mean != 1 {
		t.Errorf("only %g of the rows are in place", got.Mean)
	}
}

// Each of the statements is within the limit, and they share it.
func TestWorkAtTheTopOfAFileIsLimited(t *testing.T) {
	statement := "x = sum(np.sort(np.arange(10**5) * k % 1001)[-1] for k in range(10))\n"
	source := func(statements int) string {
		return "import numpy as np\nx = 0\n" + strings.Repeat(statement, statements) + "def sample(rng): return x"
	}
	mustCompile(t, sourceSeries(source(1)))
	if _, err := Compile(sourceSeries(source(100))); err == nil || !strings.Contains(err.Error(), "more than 3000 million operations") {
		t.Errorf("got %v", err)
	}
}
