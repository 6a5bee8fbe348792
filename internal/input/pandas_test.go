package input

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const pricesCSV = `day,a,b,n,firm,flat
2024-01-03,10.5,7,3,y,0.1
2024-01-01,11,6.5,1,x,0.1
2024-01-02,9.25,8,3,z,0.1
2024-01-05,12,8.5,2,x,0.1
2024-01-04,12.5,6,1,y,0.1
2024-01-08,11.5,9,3,x,0.1
`

const readPrices = `import numpy as np, pandas as pd
df = pd.read_csv("p.csv", index_col="day", parse_dates=True)
plain, ab = pd.read_csv("p.csv"), df[["a", "b"]]
`

func runOnPrices(t *testing.T, expression string) ([]float64, error) {
	t.Helper()
	model := readPrices + "x = " + expression + "\ndef sample(rng): return x"
	return runFolder(t, map[string]string{"m.py": model, "p.csv": pricesCSV, "t.csv": trialCSV})
}

func TestTablesAgreeWithPandas(t *testing.T) {
	expressions := []string{
		`df.shape, pd.read_csv("p.csv", index_col=0, usecols=["flat", "n"], nrows=2).values, df[df.n > 1].a[1:].values`,
		`df.a.diff().dropna().values, df.n.diff(-2).fillna(9).values, df.a.shift(9).count(), df.a.pct_change(2).values[2:]`,
		`np.log(df.a / df.a.shift()).dropna().std(), (df.a.diff() > 0).sum(), df.b.diff().abs().cumsum().fillna(0).values`,
		`df.n.cumsum().values, (df.n > 1).cumsum().values, df.firm.count(), df.reset_index(drop=True).a[2]`,
		`df.sort_values("a").b.values, plain.sort_values("day", ascending=False).a.diff().values[1:]`,
		`df.sort_values("n", ascending=False, kind="stable").a.values, df.sort_values(["firm", "n"], ascending=[True, False]).a.values`,
		`ab.mean().values, ab.std()["b"], (ab.mean() / ab.std(ddof=0)).iloc[0], df.mean(numeric_only=True).values`,
		`(252 * ab.pct_change().dropna().cov()).values, ab.corr()["a"]["b"], df[["a"]].cov().values, df[["a", "flat"]].corr().a.count()`,
		`(ab @ np.array([1, 2])).std(), (np.ones(2) @ ab.cov())["b"], (ab.cov() @ ab.mean()).values, (df.n @ ab).values`,
		`np.log(ab[df.n > 1]).diff().dropna().mean().values, (1 - ab.shift(-1) / 2).iloc[0, 1], np.linalg.cholesky(ab.cov())`,
	}
	// Debian installs modules for its own Python, which need not be the first on the path.
	pythons := []string{"python3", "/usr/bin/python3"}
	found := slices.IndexFunc(pythons, func(name string) bool {
		return exec.CommandContext(t.Context(), name, "-I", "-c", "import pandas").Run() == nil
	})
	if found < 0 {
		t.Skip("this test needs python3 with pandas")
	}
	script := readPrices + "print([np.concatenate([np.ravel(part) for part in x]).tolist() for x in [(" + strings.Join(expressions, "), (") + ")]])"
	command := exec.CommandContext(t.Context(), pythons[found], "-I", "-c", script)
	command.Dir, command.Stderr = t.TempDir(), os.Stderr
	if err := os.WriteFile(filepath.Join(command.Dir, "p.csv"), []byte(pricesCSV), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := command.Output()
	var want [][]float64
	if err == nil {
		err = json.Unmarshal(output, &want)
	}
	if err != nil {
		t.Fatal(err)
	}
	for i, expression := range expressions {
		got, err := runOnPrices(t, expression)
		if err != nil || !slices.EqualFunc(got, want[i], func(x, y float64) bool { return math.Abs(x-y) < 1e-12 }) {
			t.Errorf("%s gives %v and error %v, want %v", expression, got, err, want[i])
		}
	}
}

func TestWhatWouldDifferFromPandasIsRefused(t *testing.T) {
	for expression, want := range map[string]string{
		`df.a[0]`:                "pandas indexes by label",
		`(df.a + plain.a).sum()`: "pandas would align these",
		`(df.a + pd.read_csv("p.csv", index_col="n").a).sum()`: "pandas would align these",
		`(ab.mean() + df[["b", "a"]].mean()).sum()`:            "pandas would align these",
		`pd.read_csv("p.csv", index_col="a").shape`:            "an index of floats",
		`pd.read_csv("t.csv").dose.diff().dropna().sum()`:      `row 3, column "dose"`,

		`df.a.diff().mean()`:            "use dropna() or fillna()",
		`np.log(df.a - 11).max()`:       "use dropna() or fillna()",
		`df.a.diff().pct_change().size`: "use dropna() or fillna()",
		`ab.diff().cov().values`:        "use dropna() or fillna()",
		`df.sort_values("n").shape`:     `pass kind="stable"`,
		`np.std(ab)`:                    "by columns",
		`df.mean().values`:              `column "firm"`,
		`(ab - ab.mean()).values`:       "only with a number",
		`(ab.mean() - ab).size`:         "cannot be combined with a table",
		`ab.iloc[[0, 1, 0]].diff()`:     "the table repeats rows",
	} {
		outputs, err := runOnPrices(t, expression)
		check(t, expression, want, outputs, err)
	}
}
