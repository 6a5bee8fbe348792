package lead

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/internal/timeline"
)

// A log is saved again when the job has grown a tenth older, or after longestLogGap.
const longestLogGap = time.Minute

// A Journal is a job's event log, and its user's hold on the job. It outlasts the stages of a study,
// and a node's turns at leading and following. Goroutines may share it.
type Journal struct {
	recorder  *timeline.Recorder
	paused    atomic.Bool
	cancelled atomic.Bool

	mu sync.Mutex
	// block is the log as it was last saved or received, at the time encoded.
	block   dagcbor.Block
	encoded time.Time
	// led says that the recorder has the latest of the log, and leading that it is being written.
	led, leading bool
	look         func() *Outcome
}

// NewJournal returns the journal of a job that starts now.
func NewJournal() *Journal { return &Journal{recorder: timeline.NewRecorder(time.Now())} }

// Log returns the log as it stands.
func (j *Journal) Log() *timeline.Log {
	j.mu.Lock()
	defer j.mu.Unlock()
	if log := j.inherited(); log != nil {
		return log
	}
	return j.recorder.Log(time.Now())
}

// inherited returns another lead's log, if that is the latest.
func (j *Journal) inherited() *timeline.Log {
	if j.led {
		return nil
	}
	log, _ := timeline.Decode(j.block.Data) // a job goes on without a log that cannot be read
	return log
}

// Look returns where the job, or its current stage, stands. That is nil until it has a checkpoint.
func (j *Journal) Look() *Outcome {
	j.mu.Lock()
	look := j.look
	j.mu.Unlock()
	if look == nil {
		return nil
	}
	return look()
}

// Leading reports whether this node hands out the job's packets, and so can pause it.
func (j *Journal) Leading() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.leading
}

// SetPaused stops or goes on handing out packets, while this node leads.
func (j *Journal) SetPaused(paused bool) { j.paused.Store(paused) }

// Cancelled reports whether the submitter has ended the run.
func (j *Journal) Cancelled() bool { return j.cancelled.Load() }

// Paused reports what SetPaused was last told.
func (j *Journal) Paused() bool { return j.paused.Load() }

// follow makes a checkpoint's log the latest, as of the given time. Unless it comes from the job's
// lead, what this node has recorded itself is later.
func (j *Journal) follow(snapshot *store.Snapshot, at time.Time, fromLead bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.leading = j.leading && !fromLead
	if log := snapshot.Log; log.CID.Defined() && log.CID != j.block.CID && (fromLead || !j.led) {
		j.block, j.encoded, j.led = log, at, false
	}
}

// lead starts to write the log, after what was inherited.
func (j *Journal) lead(name string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if log := j.inherited(); log != nil {
		if j.recorder.Continue(j.encoded, log); log.Now > 0 && log.Job().Ending() != timeline.Finished {
			j.recorder.Note(time.Now(), name+" went on with the job from a checkpoint")
		}
	}
	j.led, j.leading = true, true
}

func (j *Journal) show(look func() *Outcome) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.look = look
}

// attach returns the snapshot with the log, which may be a little old unless the latest is asked for.
func (j *Journal) attach(snapshot *store.Snapshot, latest bool) *store.Snapshot {
	j.mu.Lock()
	defer j.mu.Unlock()
	now := time.Now()
	stale := now.Sub(j.encoded) > min(max(j.recorder.Age(now)/10, firstCheckpoint), longestLogGap)
	if !j.block.CID.Defined() || j.led && (latest || stale) {
		j.block, j.encoded = dagcbor.Encoded(j.recorder.Log(now).Encode()), now
	}
	logged := *snapshot
	logged.Log = j.block
	return &logged
}

// Note adds a remark to the log.
func (j *Journal) Note(text string) { j.recorder.Note(time.Now(), text) }

// noting returns a sink that also puts warnings in the log.
func (j *Journal) noting(events event.Sink) event.Sink {
	return func(e event.Event) {
		if warning, ok := e.(event.Warning); ok {
			j.Note(warning.Text)
		}
		events(e)
	}
}

// Publish lets Journal find a job's journal, until retract is called.
func (s *Service) Publish(id cid.Cid, j *Journal) (retract func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.journals[id] = j
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.journals[id] == j {
			delete(s.journals, id)
		}
	}
}

// Journal returns that of a job which this node leads or follows, or nil.
func (s *Service) Journal(id cid.Cid) *Journal {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.journals[id]
}

// Attending counts the jobs that this node leads, and those that it follows.
func (s *Service) Attending() (leading, following int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, journal := range s.journals {
		if journal.Leading() {
			leading++
		}
	}
	return leading, len(s.journals) - leading
}
