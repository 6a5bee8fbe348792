package estimate

import (
	"slices"
	"testing"
)

func TestAnArraysWarningsOfOneKindAreCounted(t *testing.T) {
	got := abridge([]string{
		"w[1]: no hits in 5", "w[2]: no hits in 6", "w[3]: hangs on 2", "w[4]: no hits in 5", "w[5]: no hits in 5", "v[0]: no hits in 5", "x: no hits in 5",
	})
	want := []string{
		"w[1]: no hits in 5", "w[2]: no hits in 6 (likewise 2 later items of w)", "w[3]: hangs on 2", "v[0]: no hits in 5", "x: no hits in 5",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
