package timeline

import (
	"encoding/json"
	"time"
)

// A traceEvent is one of the Trace Event Format, with times in microseconds.
type traceEvent struct {
	Name     string         `json:"name"`
	Type     string         `json:"ph"`
	Process  int            `json:"pid"`
	Thread   int            `json:"tid"`
	Start    float64        `json:"ts"`
	Duration float64        `json:"dur,omitempty"`
	Args     map[string]any `json:"args,omitempty"`
}

// Trace returns the history of a place and all below it in the JSON that Perfetto opens. Each unit
// is a process there, with a row for its own states and one for each of its threads.
func (x *Index) Trace(top Place) ([]byte, error) {
	micro := func(d time.Duration) float64 { return float64(d.Microseconds()) }
	var events []traceEvent
	for p := range x.Places(top) {
		// Perfetto wants the numbers of threads to differ between processes.
		row := traceEvent{Process: p.Unit.Number + 1, Thread: p.Unit.Number + 1 + (p.Thread+1)<<20}
		add := func(name, kind string, start, end time.Duration, args map[string]any) {
			row.Name, row.Type, row.Start, row.Duration, row.Args = name, kind, micro(start), micro(end)-micro(start), args
			events = append(events, row)
		}
		add("thread_name", "M", 0, 0, map[string]any{"name": "JOB" + x.Path(p)})
		if !p.IsThread() {
			add("process_name", "M", 0, 0, map[string]any{"name": p.Layer() + " " + p.Unit.Name})
		}
		for _, stay := range x.History(p) {
			switch {
			case stay.Ending != 0:
				add(stay.Ending.String(), "i", stay.Start, stay.Start, nil)
			case micro(stay.End) == micro(stay.Start):
			case stay.Busy() > 0:
				add(stay.String(), "X", stay.Start, stay.End, map[string]any{
					"samples": stay.Samples, "useful_seconds": stay.Useful, "duplicate_seconds": stay.Duplicate, "audit_seconds": stay.Audit,
				})
			default:
				add(stay.String(), "X", stay.Start, stay.End, nil)
			}
		}
		for i := 0; p.Unit.Number == 0 && i < len(x.Notes); i++ {
			add(x.Notes[i].Text, "i", x.Notes[i].At, x.Notes[i].At, nil)
		}
	}
	return json.Marshal(map[string]any{"traceEvents": events, "displayTimeUnit": "ms"})
}
