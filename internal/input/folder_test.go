package input

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ipfs/go-cid"
	"github.com/montemesh/montemesh/internal/dataset"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
)

// runFolder submits m.py from a folder of files, deletes the folder, and returns the first sample
// of the job as a peer would load it. data are settings of --data.
func runFolder(t *testing.T, files map[string]string, data ...string) ([]float64, error) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "model")
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		write := func() error { return os.WriteFile(path, []byte(text), 0o600) }
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			write = func() error { return os.Symlink(target, path) }
		}
		if err := write(); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	series := []job.Series{{Generator: job.DefaultGenerator, MaxSteps: job.DefaultMaxSteps, Numerics: job.Numerics}}
	var err error
	if series[0].Model, err = Model("m.py"); err != nil {
		return nil, err
	}
	if series[0].Data, err = Data(data); err != nil {
		return nil, err
	}
	if err := Gather("m.py", series); err != nil {
		return nil, err
	}
	t.Chdir(t.TempDir())
	model, err := sim.Compile(throughBlocks(t, series).Series[0])
	if err != nil {
		return nil, err
	}
	trace, err := model.Replay(t.Context(), 0)
	return trace.Outputs, err
}

func throughBlocks(t *testing.T, series []job.Series) *job.Named {
	t.Helper()
	named, err := job.Job{Series: series, Samples: 1}.Name()
	if err != nil {
		t.Fatal(err)
	}
	blocks := map[cid.Cid][]byte{}
	for _, block := range slices.Concat(named.Blocks, named.Chunks()) {
		blocks[block.CID] = block.Data
	}
	loaded, err := job.Load(func(id cid.Cid) ([]byte, error) { return blocks[id], nil }, named.ID)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// check compares a run with the text of its outputs, or with part of its error.
func check(t *testing.T, name, want string, outputs []float64, err error) {
	t.Helper()
	if got := fmt.Sprintf("%.6g", outputs); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s gives %s and error %v, want %s", name, got, err, want)
	}
}

const trialCSV = `id,group,weight,dose,note,ok
1,a,1.5,2,3,true
2,b,2.5,,4,FALSE
3,a,4,NA,5kg,true
4,b,8,6,7,true
`

func npy(descr, order, shape string, items ...any) string {
	data := []byte(fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n", fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", descr, order, shape)))
	for _, item := range items {
		data, _ = binary.Append(data, binary.BigEndian, item)
	}
	return string(data)
}

// The figures are those of pandas and NumPy.
func TestReadingData(t *testing.T) {
	files := map[string]string{
		"t.csv": trialCSV, "sub/plain.txt": "# two columns\n1 2\n3 4\n5 6\n", "labelled.csv": "a,1\nb,2\n", "twice.csv": "x,x,y\n1,2,3\n",
		"typed.csv": "arm;genes;site;x\ntreated;AaBb;north;1\u00a0234,5\nTreated.;AABB;NA;2,5\n",
		"f.npy":     npy(">i2", "True", "2, 3", []int16{1, -4, 2, 5, 3, 6}), "g.npy": npy(">f4", "False", "2,", []float32{0.5, 3}),
		"broken.csv": "x,y\n1,1\n#N/A,2\n# a note\n#DIV/0!,3\n#another\n4,4\n", "ids.csv": "#,x\n#1001,2\n#1002,3\n", "struck.csv": "x,y\n1,2\n#3,4\n5,6\n",
		"commas.csv": "1,5\n2,5\n", "mixed.csv": "id;x\n1;1.200\n2;800\n", "points.csv": "id;x\n1;1.200\n2;12.500\n",
		"short.npy": npy(">f8", "False", "2,", 1.0), "../secret.csv": "1\n", "link.csv": "-> ../secret.csv",
	}
	const read = `df = pd.read_csv("t.csv"); x = `
	for top, want := range map[string]string{
		`x = 0, t["weight"][1], t["id"].sum() // 3, t["ok"].sum(), t["group"][2] == "a", "id" in t`: "[0 2.5 3 3 1 1]",
		`x = t["weight"][t["group"] != "a"], [g == "b" for g in t["group"][:2]], a.sum()`:           "[2.5 8 0 1 3.5]",
		`x = t["dose"]`:           `t.csv, row 3, column "dose": the value is missing`,
		`x = t["note"]`:           `t.csv, row 4, column "note": "5kg" is not a number`,
		`x = t["group"] * 2`:      `unsupported operand`,
		`x = np.mean(t["group"])`: `t.csv, row 2, column "group": "a" is not a number`,
		`x = t["Weight"][0]`:      "[1.5]",
		`x = t["mass"]`:           `there is no column 'mass'; the table has 'id', 'group'`,

		`x = np.loadtxt(os.path.join(os.path.dirname(__file__), "sub", "plain.txt"))[:, 1]`: "[2 4 6]",
		`x = np.loadtxt("sub/plain.txt", skiprows=2, unpack=True, dtype=int)[0] // 2`:       "[1 2]",
		`x = np.loadtxt("t.csv", delimiter=",", skiprows=1, usecols=2, max_rows=2)`:         "[1.5 2.5]",
		`x = np.loadtxt("labelled.csv", delimiter=",", usecols=[1])`:                        "[1 2]",
		`x = np.genfromtxt("t.csv", delimiter=",", names=True)["weight"][-1]`:               "[8]",
		`x = np.loadtxt("t.csv", delimiter=",", skiprows=1, usecols=(2, 3))`:                `row 3, column "dose"`,
		`x = np.load("f.npy")`:     "[1 2 3 -4 5 6]",
		`x = np.load("short.npy")`: "the file is cut short",
		`x = np.load("t.csv")`:     "numpy.load reads .npy files",

		read + `df.weight.std(), np.std(df["weight"]), np.log(df.weight).var(), df.shape`:               "[2.85774 2.47487 0.50662 4 6]",
		read + `df.loc[(df.group == "b") & (df.id > 2), "weight"].values[0], df.iloc[1:3, 2].sum()`:     "[8 6.5]",
		read + `df[["id", "weight"]].to_numpy()[1], df.dose.dropna().mean(), df.dose.fillna(1).sum()`:   "[2 2.5 4 10]",
		read + `df.dropna(subset=["dose"]).dose.tolist(), df[df.id == 4].dose.iloc[0]`:                  "[2 6 6]",
		read + `[df[df.group == g].weight.mean() for g in df.group.unique()], df.id.isin([1, 9]).sum()`: "[2.75 5.25 1]",
		read + `df.dose.mean()`:                `t.csv, row 3, column "dose": the value is missing`,
		read + `df[df.id > 1].weight[0]`:       "pandas indexes by label",
		read + `(df[:2].id + df[2:].id).sum()`: "pandas would align these",
		read + `df.groupby("group")`:           "DataFrame.groupby is neither a column nor supported",
		`x = pd.read_csv(Path(__file__).parent / "sub" / "plain.txt", names=["p", "q"], nrows=2).q.sum()`: "[6]",
		`x = pd.read_csv("sub/plain.txt").shape`:                                                          "pass header=None",
		`x = pd.read_csv("twice.csv").x.sum()`:                                                            `twice.csv has two columns named "x"`,

		`x = (pd.read_csv("typed.csv").arm == "treated").sum()`:                                           `row 3, column "arm": "Treated." looks like "treated" above`,
		`x = (pd.read_csv("typed.csv").genes == "AABB").sum(), pd.read_csv("typed.csv").dropna().x.sum()`: "[1 1234.5]",

		`f = open("t.csv"); x = [float(r["dose"]) for r in csv.DictReader(f) if r["dose"] not in ("", "NA")]`: "[2 6]",
		`r = csv.reader(Path("t.csv").open()); x = len(next(r)), [int(row[0]) for row in r if row[1] == "b"]`: "[6 2 4]",
		`x = [float(r["dose"]) for r in csv.DictReader(open("t.csv"))]`:                                       `row 3, column "dose": the value is missing`,
		`r = csv.DictReader(open("t.csv")); x = len(list(r)), len(list(r))`:                                   "can be read only once",

		`x = pd.read_csv("broken.csv").y.sum(), pd.read_csv("ids.csv").x.sum()`:                           "[10 5]",
		`x = pd.read_csv("broken.csv").x.sum()`:                                                           `row 5, column "x": "#DIV/0!" is not a number`,
		`x = pd.read_csv("struck.csv").y.sum()`:                                                           "line 3 starts with #",
		`x = pd.read_csv("commas.csv", header=None)[1].sum(), pd.read_csv("points.csv", sep=";").x.sum()`: "[10 13.7]",
		`x = pd.read_csv("commas.csv", sep=";", decimal=",", header=None)[0].sum()`:                       "or one with decimal commas",
		`x = pd.read_csv("points.csv", sep=";", thousands=".").x.sum()`:                                   "12.500 may be a fraction or thousands",
		`x = pd.read_csv("mixed.csv").x.sum()`:                                                            "1.200 may be a fraction or thousands",
		`x = pd.read_csv("t.csv", na_values=["NA", -999]).id.sum()`:                                       "-999 cannot stand for a missing value",
		`x = t["group"].mean()`:                                                                           `"a" is not a number`,

		`x = np.loadtxt("nope.csv")`:      "m.py:3:8: nope.csv is not in the model's folder",
		`x = np.loadtxt("../secret.csv")`: "only what is inside its folder",
		`x = np.loadtxt("link.csv")`:      "only what is inside its folder",
	} {
		model := "import csv, os, numpy as np, pandas as pd\nfrom pathlib import Path\n" + top + "\ndef sample(rng, t, a): return x"
		if strings.Contains(top, `t["`) {
			model = "import numpy as np\ndef sample(rng, t, a): " + top + "; return x"
		}
		files["m.py"] = model
		outputs, err := runFolder(t, files, "t=t.csv", "a=g.npy")
		check(t, top, want, outputs, err)
	}
}

func TestATableAsASpreadsheetSavesIt(t *testing.T) {
	var rows []string
	for i := range 10 {
		rows = append(rows, fmt.Sprintf("%d;%d,5", i, i+1))
	}
	files := map[string]string{"m.py": `def sample(rng, d): return d["x"].mean(), d["x"].std()`}
	files["d.csv"] = "\ufeffResults\r\n\r\nn;x\r\n" + strings.Join(rows, "\r\n") + "\r\n;\r\n"
	outputs, err := runFolder(t, files, "d=d.csv")
	check(t, "the table", "[6 2.87228]", outputs, err)

	files["d.csv"] = strings.Replace(files["d.csv"], "4,5", "", 1)
	outputs, err = runFolder(t, files, "d=d.csv")
	check(t, "a blank cell", `d.csv, row 7, column "x": the value is missing`, outputs, err)

	files["d.csv"] += "Total;60\r\n"
	outputs, err = runFolder(t, files, "d=d.csv")
	check(t, "a total", "row 15: this looks like a total", outputs, err)
}

// Folding this many items one by one would pass the compiler's limit.
func TestTheTopOfAModelHandlesALargeTable(t *testing.T) {
	const rows = 300_000
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "%d\n", i)
	}
	outputs, err := runFolder(t, map[string]string{"d.csv": text.String(), "m.py": `
import numpy as np
x = np.loadtxt("d.csv")
parts = {"centred": x - x.mean(), "large": x[x >= 299_998], "rows": [(i, [i] * i) for i in range(3)]}
def sample(rng): return parts["centred"][rng.integers(2) - 2] > 149_998, parts["large"], parts["rows"][2]`})
	check(t, "the table", "[1 299998 299999 2 2 2]", outputs, err)
}

func TestOwnModules(t *testing.T) {
	files := map[string]string{
		"rates.py":          "import numpy as np\nRATE = np.loadtxt('r.csv')[0]\ndef over(x):\n    return RATE / x",
		"r.csv":             "3\n4\n",
		"tools/__init__.py": "from .shapes import double",
		"tools/shapes.py":   "from . import units\ndef double(x): return units.TWO * x",
		"tools/units.py":    "TWO = 2",
		"plots.py":          "import matplotlib\nmatplotlib.use('agg')",
		"broken.py":         "\nx = (",
	}
	for model, want := range map[string]string{
		"import rates, plots, tools.units\nfrom tools import *\ndef sample(rng): return double(rates.over(2)), tools.units.TWO": "[3 2]",
		"from rates import over\ndef sample(rng): return over(int(rng.random() > 1e-9) - 1)":                                    "m.py:2: sample 0: ZeroDivisionError: division by zero (in rates.py:4)",
		"from rates import over\ndef sample(rng): return over('a')":                                                             "rates.py:4:17: TypeError",
		"import broken": "broken.py:2:5: syntax error",
		"def sample(rng):\n import rates\n return 1": "must be imported at the top",
	} {
		files["m.py"] = model
		outputs, err := runFolder(t, files)
		check(t, model, want, outputs, err)
	}
}

func FuzzParseArray(f *testing.F) {
	f.Add([]byte(npy(">f8", "True", "1, 2", math.Pi, 1.0)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if set, err := parseArray(data); err == nil {
			encoded, _ := dataset.Encode(set)
			if _, err := dataset.Decode(encoded); err != nil {
				t.Errorf("an array that was read cannot travel: %v", err)
			}
		}
	})
}
