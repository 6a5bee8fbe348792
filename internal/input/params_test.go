package input

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestSettingsAreReadAsPythonWouldReadThem(t *testing.T) {
	for text, want := range map[string][]any{
		"x=3":                 {int64(3)},
		" x = -1_000 ":        {int64(-1000)},
		"x=9007199254740993":  {int64(9007199254740993)},
		"x=3.":                {3.0},
		"x=.5e1":              {5.0},
		"x=-inf":              {math.Inf(-1)},
		"x=True,false":        {true, false},
		"x=max-call":          {"max-call"},
		"x=a=b":               {"a=b"},
		`x='1', "a,b",''`:     {"1", "a,b", ""},
		"x=1, 2.5":            {int64(1), 2.5},
		"x=[1, 2.5, 'a]',]":   {[]any{int64(1), 2.5, "a]"}},
		"x=[[True], []],[-1]": {[]any{[]any{true}, []any{}}, []any{int64(-1)}},
		"x=1:10:3":            {int64(1), int64(4), int64(7), int64(10)},
		"x=3:0:-2":            {int64(3), int64(1)},
		"x=0.1:0.4:0.1":       {0.1, 0.2, 0.3, 0.4},
		"x=1:2:0.5":           {1.0, 1.5, 2.0},
	} {
		got, err := ParseSetting(text)
		if err != nil || got.Name != "x" || !reflect.DeepEqual(got.Values, want) {
			t.Errorf("%s: got %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestDoubtfulSettingsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"x":                      "name=value",
		"=1":                     "name=value",
		"x=":                     "missing",
		"x=1,,2":                 "missing",
		"x=1,000,000":            "commas separate",
		"x=0,05":                 "commas separate",
		"x=[1 2]":                "write an array like",
		"x=[1,2":                 "write an array like",
		"x=[1,2]]":               "write an array like",
		"x=[1,,2]":               "write an array like",
		"x=[1,000]":              "write an array like",
		"x=[[[[[[[[[1]]]]]]]]]":  "nest at most",
		"x=1:5":                  "start:stop:step",
		"x=1:5:0":                "never lead",
		"x=5:1:1":                "never lead",
		"x=0:1:1e-300":           "at most 65536 points",
		"x=1e999":                "too large",
		"x=1e999:2e999:1e999":    "64 bits",
		"x=99999999999999999999": "64 bits",
	} {
		if _, err := ParseSetting(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestSweepsCrossAndTheLaterSettingHolds(t *testing.T) {
	got, err := Points(nil, []Setting{{"a", []any{0, 9}}, {"a", []any{1, 2}}, {"b", []any{"x", "y"}}})
	want := []map[string]any{{"a": 1, "b": "x"}, {"a": 1, "b": "y"}, {"a": 2, "b": "x"}, {"a": 2, "b": "y"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	wide := make([]any, 300)
	if _, err := Points(nil, []Setting{{"a", wide}, {"b", wide}}); err == nil {
		t.Error("a sweep of 90,000 points was accepted")
	}
}
