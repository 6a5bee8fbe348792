package input

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func pointsIn(t *testing.T, text string) ([]map[string]any, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "points.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadPoints(path, []string{"n", "vol", "law"})
}

func TestPointsAsPeopleSaveThemGiveTheCleanFile(t *testing.T) {
	want := []map[string]any{{"n": int64(20), "law": "student t", "vol": 0.25}, {"n": int64(1000), "law": "normal", "vol": 1234.5}}
	const clean = "n,law,vol\n20,student t,0.25\n1000,normal,1234.5\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(strings.ReplaceAll(clean, ",", "\t"), ""), "\x00") + "\x00"
	for name, text := range map[string]string{
		"clean":            clean,
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"old Mac":          strings.ReplaceAll(clean, "\n", "\r"),
		"Unicode text":     utf16,
		"typed":            "# my grid\n N , Law, VOL\n\n20, \"student t\", .25\n1000, normal, 1234.5",
		"decimal commas":   "n;law;vol\n20;student t;0,25\n1000;normal;1234,5\n",
		"German grouping":  "n;law;vol\n20;student t;0,25\n1.000;normal;1.234,5\n",
		"English grouping": "n,law,vol\n20,student t,0.25\n\"1,000\",normal,\"1,234.5\"\n",
		"hint":             "sep=|\n" + strings.ReplaceAll(clean, ",", "|"),
		"title":            "Grid for the paper, second try\n\n" + clean,
		"padded":           "Grid,,,,\n,,,,\nn,law,vol,,\n20,student t,0.25,,\n,,,,\n1000,normal,1234.5,,\n,,,,\n",
		"pandas":           ",n,law,vol\n0,20,student t,0.25\n1,1000,normal,1234.5\n",
	} {
		if got, err := pointsIn(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestNarrowTablesAreNotMisread(t *testing.T) {
	for text, want := range map[string]string{
		"vol\n1,5\n2\n0,25\n":            "[map[vol:1.5] map[vol:2] map[vol:0.25]]",
		"n,vol\n1,5\n2,25\n":             "[map[n:1 vol:5] map[n:2 vol:25]]",
		"My grid\nvol\n1.5\n \n2.125\n":  "[map[vol:1.5] map[vol:2.125]]",
		"law\nstudent t\nnormal\n":       "[map[law:student t] map[law:normal]]",
		"n   vol\n 1   0.5 \n20  0.25\n": "[map[n:1 vol:0.5] map[n:20 vol:0.25]]",
		"n;vol\n1;1,125\n":               "[map[n:1 vol:1.125]]",
	} {
		if got, err := pointsIn(t, text); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestDoubtfulPointsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "no rows",
		"n,vol\n":                    "no point",
		"1,2\n3,4\n":                 "must name the parameters",
		"n,N\n1,2\n":                 "column 2 needs a name",
		"n,vol\n1,0.5\n\n2,\n":       "line 4, column vol: a value is missing",
		"vol\n1\n\"\"\n2\n":          "line 3, column vol: a value is missing",
		"n,vol\n1,0.5\n2\n3,0.5\n":   "line 3 has 1 cells",
		"n,vol\n1,0.5\n2,0,5\n3,1\n": "line 3 has 3 cells",
		"n,vol\n1,0,5\n2,0,25\n":     "line 1 has 2 names, and the rows have 3 cells",
		"n\tvol\n1\t1,234\n2\t2,500": "line 2, column vol: 1,234 may be a fraction or thousands",
	} {
		if got, err := pointsIn(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v and %v, want an error with %q", text, got, err, want)
		}
	}
}

func FuzzSheet(f *testing.F) {
	f.Add("Title\nn;vol\n1;0,5\n")
	f.Add("sep=|\na|b\n1|\"x\"\n")
	f.Add("a b\n1 2\n")
	f.Fuzz(func(t *testing.T, text string) {
		sheet, err := parseSheet(text, len(text))
		if err != nil {
			return
		}
		for _, row := range sheet.Rows {
			if len(row) != len(sheet.Rows[0]) || sheet.Header != nil && len(row) != len(sheet.Header) {
				t.Fatalf("%q is not square: %q, %q", text, sheet.Header, sheet.Rows)
			}
		}
		_, _ = pointsOf(sheet, nil)
	})
}

func TestCellsPastTheLimitAreRefused(t *testing.T) {
	const text = "a,b,\n\n1,\"x, y\",\n2, z,\n,,\n"
	if _, err := parseSheet(text, 9); err != nil {
		t.Error(err)
	}
	for _, text := range []string{text, "a,b\n1,2\n,,,,,,,,,,\n"} {
		if _, err := parseSheet(text, 8); err == nil || !strings.Contains(err.Error(), "8 cells") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
