package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/job"
)

// A job's trail has a mark for each checkpoint that was pruned, so that its CID still leads to the job.
type mark [6]byte

const (
	marksPerRecord = 1024
	// maxCopiedTrails bounds the records of all copies' trails, but for the first of each.
	maxCopiedTrails = 8192
)

func markOf(id cid.Cid) (m mark) {
	name := id.Bytes()
	copy(m[:], name[max(len(name)-len(m), 0):])
	return m
}

func trailName(r Record, pruned int) string {
	return fmt.Sprintf("%s/%s.%s.%d", trailsFolder, r.Job, r.For, pruned/marksPerRecord)
}

// prune moves the record's oldest checkpoint to its trail.
func (s *Store) prune(r *Record) error {
	var marks []mark
	name := trailName(*r, r.Pruned)
	starts := s.home.Read(name, &marks) != nil // a missing or damaged part of the trail starts again
	marks = append(marks, markOf(r.Recent[kept].id()))
	r.Recent = r.Recent[:kept]
	if r.Pruned++; starts && r.For != "" && r.Pruned > marksPerRecord && s.copiedTrails() >= maxCopiedTrails {
		return nil
	}
	return s.home.Write(name, marks)
}

func (s *Store) copiedTrails() int {
	names, _ := s.home.List(trailsFolder) // what cannot be read is as good as missing
	return len(slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, "..") }))
}

func (s *Store) forgetTrail(r Record) (err error) {
	for pruned := 0; pruned < r.Pruned; pruned += marksPerRecord {
		err = errors.Join(err, s.home.Remove(trailName(r, pruned)))
	}
	return err
}

// JobOf returns the CID of the job that a job's or a checkpoint's CID stands for, even if the block
// itself is damaged or pruned. A job with stages stands for the latest of them.
// The error wraps home.ErrNotFound if the home has never seen it.
func (s *Store) JobOf(id cid.Cid) (cid.Cid, error) {
	if data, err := s.Get(id); err == nil {
		if job.IsRoot(data) {
			return s.latestStage(id)
		}
		if job.KindOf(data) == job.KindJob {
			return id, nil
		}
		checkpoint, err := job.LoadCheckpoint(s.Get, id)
		return checkpoint.Job.Cid, err
	}
	for _, r := range append(s.Own(), s.Copies()...) {
		if r.Job.Cid == id || r.Receipt.Cid == id || slices.ContainsFunc(r.Recent, func(c stored) bool { return c.id() == id }) {
			return r.Job.Cid, nil
		}
	}
	names, _ := s.home.List(trailsFolder) // what cannot be read is as good as missing
	for _, name := range names {
		var marks []mark
		if s.home.Read(trailsFolder+"/"+name, &marks) == nil && slices.Contains(marks, markOf(id)) {
			jobName, _, _ := strings.Cut(name, ".")
			return cid.Decode(jobName)
		}
	}
	return cid.Undef, fmt.Errorf("job or checkpoint %s: %w", id, home.ErrNotFound)
}

func (s *Store) latestStage(root cid.Cid) (cid.Cid, error) {
	for _, r := range append(s.Own(), s.Copies()...) {
		if r.Root.Cid == root {
			return r.Job.Cid, nil
		}
	}
	return cid.Undef, fmt.Errorf("a stage of job %s: %w", root, home.ErrNotFound)
}
