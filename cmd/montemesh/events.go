package main

import (
	"fmt"

	"github.com/montemesh/montemesh/node"
)

// logEvent shows one of a run's or a node's events.
func (con *console) logEvent(event node.Event) {
	if con.logger != nil && con.logFields(event) {
		return
	}
	switch e := event.(type) {
	case node.Started:
		con.print("job", struct {
			Job  string `json:"job"`
			Seed uint64 `json:"seed"`
		}{e.Job, e.Seed}, "")
		if !con.json {
			con.notef("job %s, seed %d", e.Job, e.Seed)
		}
	case node.Checkpoint:
		con.print("checkpoint", map[string]any{"checkpoint": e.Checkpoint, "samples": e.Samples}, "")
	case node.Progress:
		if con.display {
			con.print("progress", map[string]any{"samples": e.Done, "requested": e.Samples, "text": progressText(e)}, "")
		} else {
			con.showProgress(progressText(e))
		}
	case node.Warning:
		con.showNote("warning: " + safe(e.Text))
	case node.Notice:
		con.showNote(safe(e.Text))
	case node.Volunteered:
		con.notef("working on %s", jobTitle(e.Job, e.Name))
	case node.Released:
		con.notef("left %s after %s: %s", jobTitle(e.Job, e.Name), quantity(e.Samples, "sample"), safe(e.Reason))
	}
}

func (con *console) showNote(text string) {
	if con.display {
		con.print("note", map[string]string{"text": text}, "")
	} else {
		con.notef("%s", text)
	}
}

func jobTitle(job, name string) string {
	if name == "" {
		return job
	}
	return fmt.Sprintf("%s (%s)", job, safe(name))
}
