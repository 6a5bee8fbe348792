package dataset

import (
	"testing"

	"github.com/montemesh/montemesh/internal/ir"
)

func pair() Set {
	column := &Column{Type: ir.Bool}
	column.Append(0)
	column.Append(7)
	return Set{Rows: 2, Columns: []*Column{column}}
}

func TestDecodeRefusesWhatIsInconsistent(t *testing.T) {
	for name, spoil := range map[string]func(*Set){
		"rows":      func(s *Set) { s.Rows = 3 },
		"no column": func(s *Set) { s.Columns[0] = nil },
		"type":      func(s *Set) { s.Columns[0].Type = 9 },
		"shape":     func(s *Set) { s.Shape = []int{1 << 62, 4, 2} },
		"lines":     func(s *Set) { s.Lines = []int{1, 2, 3} },
	} {
		s := pair()
		spoil(&s)
		data, _ := Encode(s)
		if _, err := Decode(data); err == nil {
			t.Errorf("a set with bad %s is accepted", name)
		}
	}
}

// Whatever decodes has tables that programs can rely on.
func FuzzDecode(f *testing.F) {
	data, _ := Encode(pair())
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Decode(data)
		if err != nil {
			return
		}
		for _, c := range s.Columns {
			if table := c.Table(); !c.Unusable && len(table.Words) <= s.Rows || c.Type == ir.Bool && !table.Range.Inside(-1, 0) {
				t.Errorf("%+v has a bad table", c)
			}
		}
	})
}
