package main

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/node"
)

func TestAnEstimateIsRoundedToItsErrorBar(t *testing.T) {
	for _, c := range []struct {
		mean, stderr float64
		want         string
	}{
		{10.450583, 0.004654, "10.4506 ± 0.0047"},
		{10.450583, 0.00996, "10.451 ± 0.010"},
		{-0.000004, 0.0011, "0.0000 ± 0.0011"},
		{1234.5, 23.4, "1235 ± 23"},
		{123456, 2345, "(1.235 ± 0.023)e5"},
		{1e12 + 0.00123, 0.001, "1000000000000.0012 ± 0.0010"},
		{3.14159e-9, 2.5e-12, "(3.1416 ± 0.0025)e-9"},
		{-1.2343e200, 1.5e198, "(-1.234 ± 0.015)e200"},
		{5e-324, 5e-324, "(4.9 ± 4.9)e-324"},
		{0.2345, 0, "0.2345 (all equal)"},
	} {
		if got := estimateText(node.Row{Mean: &c.mean, Stderr: &c.stderr}); got != c.want {
			t.Errorf("%g ± %g: got %s, want %s", c.mean, c.stderr, got, c.want)
		}
	}
}

func TestCountsAreExactOrRefused(t *testing.T) {
	for text, want := range map[string]uint64{
		"1e9": 1e9, "2.5e6": 2.5e6, "1_000_000": 1e6, "1E+3": 1e3, "010": 10, "9007199254740993": 1<<53 + 1,
		"0": 0, "-5": 0, "1.5": 0, "1e30": 0, "1.0000000000000000001": 0, "1,000": 0, "0x10": 0, "4/2": 0, "1e999999999": 0, "": 0,
	} {
		value := countValue{low: 1, high: 1 << 62}
		if err := value.Set(text); value.n != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %d, %v; want %d", text, value.n, err, want)
		}
	}
}

func TestOthersTextCannotSteerTheTerminal(t *testing.T) {
	const hostile = "é\x1b[2J\r\u202e\u009b\nx"
	const shown = `é\x1b[2J\r\u202e\u009b\nx`
	var stdout, stderr bytes.Buffer
	con := newConsole(&stdout, &stderr)
	con.print("jobs", nil, jobsText([]node.JobInfo{{Name: hostile}}))
	con.logEvent(node.Volunteered{Name: hostile})
	for _, got := range []string{stdout.String(), stderr.String()} {
		if !strings.Contains(got, shown) {
			t.Errorf("got %q, want it to hold %q", got, shown)
		}
	}
	if got, _ := typedJSON("job", map[string]string{"name": "é\x1b\u009b"}); string(got) != `{"type":"job","name":"é\u001b\u009b"}`+"\n" {
		t.Errorf("got %q", got)
	}
}

func TestCSVKeepsNumbersExactAndTextInert(t *testing.T) {
	mean := -0.30000000000000004
	got, err := rowsCSV([]node.Row{{Params: map[string]any{"n": int64(-3), "kind": "=1+1", "=2": []any{"\x1b"}}, Output: "@a,b", N: 1, Mean: &mean}})
	want := "'=2,kind,param_n,output,n,skipped,mean,stderr,sd,min,max,ci95_low,ci95_high\n" +
		`[\x1b],'=1+1,-3,"'@a,b",1,0,-0.30000000000000004,,,,,,` + "\n"
	if string(got) != want || err != nil {
		t.Errorf("got %s%v, want %s", got, err, want)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAResultThatCannotBeWrittenIsAnError(t *testing.T) {
	var stderr bytes.Buffer
	status := execute(t.Context(), []string{"models"}, newConsole(fullDisk{}, &stderr))
	if status != 1 || !strings.Contains(stderr.String(), "no space left") {
		t.Errorf("status %d, with %q", status, &stderr)
	}
}

func TestProgressShowsTheEstimateAndTheTimeLeft(t *testing.T) {
	mean, stderr := 5.76312, 0.00251
	got := progressText(node.Progress{
		Done: 25e7, Samples: 1e9, Rate: 1e7, Peers: 3, Rows: []node.Row{{Output: "value", Mean: &mean, Stderr: &stderr}},
	})
	if want := "███░░░░░░░░░ 25%  value 5.7631 ± 0.0025  1m15s left  10M/s  3 peers"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryCommandsHelpOpensWithExamples(t *testing.T) {
	for all := commands(); len(all) > 0; all = append(all[1:], all[0].Subcommands...) {
		if cmd := all[0]; !cmd.Hidden && !strings.Contains(cmd.Description, "montemesh ") {
			t.Errorf("%s has no example", cmd.Name)
		}
	}
}
