package main

import "testing"

func TestTable(t *testing.T) {
	var got table
	got.set("a", "ours", 1234.5)
	got.set("a", ratioMark+"theirs", 2)
	got.set("b", "ours", 0.04567)
	got.set("c", ratioMark+"theirs", 8)
	got.addMeans()
	const want = `| | ours | × theirs |
| --- | ---: | ---: |
| a | 1234 | 2.00 |
| b | 0.0457 | |
| c | | 8.00 |
| geometric mean | | 4.00 |
`
	if got.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &got, want)
	}
}
