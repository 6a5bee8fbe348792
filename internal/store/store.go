// Package store keeps jobs and their checkpoints in a home: the owner's own for good, and other
// submitters' within their quotas. A Store may be shared by goroutines and its home by processes.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/job"
)

// The folders of records.
const (
	ownFolder    = "jobs"   // JOB
	copiesFolder = "copies" // JOB.SUBMITTER
	seriesFolder = "series" // SERIES/JOB, for each own job
	trailsFolder = "trails" // JOB.SUBMITTER.NUMBER
)

// kept is how many of a job's checkpoints are kept, in case the newest is damaged.
const kept = 3

// maxSpares bounds the copies of small jobs, which would take long to fill a quota.
const maxSpares = 500

const leadLock = "job-" // JOB

// A State says where a job stands.
type State string

// The states. A job whose lead died is still recorded as running.
const (
	Running   State = "running"
	Stopped   State = "stopped"
	Finished  State = "finished"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Status is what is recorded of a job besides its checkpoints.
type Status struct {
	State State
	Terms job.Terms
	// Submission is the signed submission under which other members may have the job. A job that
	// ran on this machine alone has none.
	Submission []byte
	Term       uint64
	// For names the submitter of a copy, and is empty for the owner's own job.
	For string
	// Spare marks a copy that may be evicted.
	Spare bool
	// From names the home whose checkpoint this is or builds on, until this one has audited it.
	From string
}

// A Record is all that the home knows of a job without reading a block.
type Record struct {
	Status
	Job         dagcbor.Link
	Root        dagcbor.Link // of which the job is a stage
	Model       string
	Done, Total uint64
	Saved       int64 // in Unix nanoseconds, only to order this home's own records
	// Recent has the last few checkpoints, the newest first.
	Recent []stored
	// Signature is the newest one's.
	Signature []byte
	// Receipt is the latest final checkpoint, which outlasts an unfinished second run.
	Receipt dagcbor.Link
	Log     dagcbor.Link
	Pruned  int
}

// stored is a checkpoint's own blocks, the checkpoint itself last.
type stored []dagcbor.Link

func (s *Snapshot) stored() (links stored) {
	for _, block := range s.own {
		links = append(links, dagcbor.Link{Cid: block.CID})
	}
	return links
}

func (s stored) id() cid.Cid { return s[len(s)-1].Cid }

func (r Record) name() string {
	if r.For == "" {
		return ownFolder + "/" + r.Job.String()
	}
	return copiesFolder + "/" + r.Job.String() + "." + r.For
}

func (r Record) holding() string { return holdingOf(r.name()) }

func holdingOf(record string) string { return strings.ReplaceAll(record, "/", "-") }

// A Store is the jobs of one home.
type Store struct{ home *home.Home }

// New returns the store of a home.
func New(h *home.Home) *Store { return &Store{h} }

// Get returns a block.
func (s *Store) Get(id cid.Cid) ([]byte, error) { return s.home.Get(id) }

// Save records a checkpoint. If it fails, what was stored before stays as it was.
func (s *Store) Save(snapshot *Snapshot, status Status) error {
	r := Record{Status: status, Job: dagcbor.Link{Cid: snapshot.Job.ID}}
	known := s.home.Read(r.name(), &r) == nil // a damaged record starts again
	// A sweep or a table has many blocks, which a run need not check again each time it gets further.
	fresh := append(snapshot.Job.Chunks(), snapshot.Blocks()...)
	if known && r.State == Running && !r.Spare && r.Done < snapshot.Samples && !snapshot.Final {
		fresh = snapshot.own
	}
	if log := snapshot.Log; log.CID.Defined() {
		r.Log, fresh = dagcbor.Link{Cid: log.CID}, append(slices.Clip(fresh), log)
	}
	r.Status, r.Model = status, fmt.Sprintf("%.255s", snapshot.Job.Series[0].Model.File)
	r.Signature, r.Root = snapshot.Signature, snapshot.Job.RootID()
	r.Done, r.Total, r.Saved = snapshot.Samples, snapshot.Job.Total(), time.Now().UnixNano()

	newest := snapshot.stored()
	r.Recent = slices.DeleteFunc(r.Recent, func(old stored) bool { return old.id() == snapshot.ID })
	r.Recent = slices.Insert(r.Recent, 0, newest)
	holding := r.keep(r.holding(), snapshot.Job, r.Recent[:min(len(r.Recent), kept)]...)
	if r.Log.Defined() {
		holding.Blocks = append(holding.Blocks, r.Log.Cid)
	}
	hold := s.home.Hold
	if r.From != "" {
		hold = s.home.HoldReceived
	}
	if err := hold(holding, fresh...); err != nil {
		return err
	}
	if len(r.Recent) > kept {
		if err := s.prune(&r); err != nil {
			return err
		}
	}
	if snapshot.Final {
		if status.From == "" || status.For != "" {
			r.Receipt = dagcbor.Link{Cid: snapshot.ID}
		}
		if r.For == "" {
			if err := s.home.Hold(r.keep("receipt-"+snapshot.ID.String(), snapshot.Job, newest)); err != nil {
				return err
			}
		}
	}
	if !known && r.For == "" {
		if err := s.index(snapshot.Job); err != nil {
			return err
		}
	}
	if !known && r.For != "" {
		_ = s.forgetEvicted() // Tidy tries again
	}
	return s.home.Write(r.name(), r)
}

// keep returns a holding of the job and the given checkpoints.
func (r Record) keep(name string, j *job.Named, checkpoints ...stored) home.Holding {
	holding := home.Holding{Name: name, For: r.For, Expendable: r.Spare && r.For != ""}
	for _, block := range slices.Concat(j.Blocks, j.Chunks()) {
		holding.Blocks = append(holding.Blocks, block.CID)
	}
	for _, link := range slices.Concat(checkpoints...) {
		holding.Blocks = append(holding.Blocks, link.Cid)
	}
	return holding
}

// Records returns the home's records of a job, its own first.
func (s *Store) Records(id cid.Cid) []Record {
	return append(s.read(ownFolder, id.String()), s.list(copiesFolder, id.String()+".")...)
}

// Own returns the records of the owner's jobs, the latest first.
func (s *Store) Own() []Record { return s.list(ownFolder, "") }

// Copies returns the records of the jobs that are held for others, the latest first.
func (s *Store) Copies() []Record { return s.list(copiesFolder, "") }

func (s *Store) list(folder, prefix string) []Record {
	names, _ := s.home.List(folder) // what cannot be read is as good as missing
	return s.read(folder, slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) })...)
}

func (s *Store) read(folder string, names ...string) (records []Record) {
	for _, name := range names {
		var r Record
		if s.home.Read(folder+"/"+name, &r) == nil {
			records = append(records, r)
		}
	}
	slices.SortStableFunc(records, func(a, b Record) int { return cmp.Compare(b.Saved, a.Saved) })
	return records
}

// Latest loads the record's best checkpoint that is whole. The error says why any better one was
// passed over, so it may come with a result.
func (s *Store) Latest(r Record, known *job.Named) (*Book, *Snapshot, error) {
	var candidates []cid.Cid
	if r.Receipt.Defined() {
		candidates = append(candidates, r.Receipt.Cid)
	}
	for _, checkpoint := range r.Recent {
		candidates = append(candidates, checkpoint.id())
	}
	var damage error
	for _, id := range candidates {
		book, snapshot, err := Load(s.Get, id, known)
		if err == nil {
			if len(r.Recent) > 0 && id == r.Recent[0].id() {
				snapshot.Signature = r.Signature
			}
			snapshot.Log = s.log(r.Log)
			return book, snapshot, damage
		}
		damage = cmp.Or(damage, fmt.Errorf("checkpoint %s cannot be read: %w", id, err))
	}
	return nil, nil, damage
}

// OwnLatest is Latest for the owner's record of a job, if there is one. From is the record's.
func (s *Store) OwnLatest(j *job.Named) (_ *Book, _ *Snapshot, from string, damage error) {
	for _, r := range s.read(ownFolder, j.ID.String()) {
		book, snapshot, damage := s.Latest(r, j)
		return book, snapshot, r.From, damage
	}
	return nil, nil, "", nil
}

// Lead marks a job as run by this process, unless another that shares the home has marked it.
func (s *Store) Lead(id cid.Cid) (release func(), elsewhere bool) {
	release, locked, err := s.home.Claim(leadLock + id.String())
	if !locked {
		return func() {}, err == nil
	}
	return release, false
}

// Led reports whether a live process has marked the job with Lead.
func (s *Store) Led(id cid.Cid) bool {
	release, elsewhere := s.Lead(id)
	release()
	return elsewhere
}

// Spare lets a copy be evicted. One that is damaged or over the limits already goes at once.
func (s *Store) Spare(r Record) error {
	r.Spare = true
	if _, snapshot, _ := s.Latest(r, nil); snapshot != nil {
		if err := s.Save(snapshot, r.Status); !errors.Is(err, home.ErrFull) {
			return err
		}
	}
	return errors.Join(s.home.Release(r.holding()), s.forgetEvicted())
}

// Tidy frees the room that nothing holds, and forgets the spare copies that are old or were evicted.
func (s *Store) Tidy() error {
	var old []string
	for i, r := range s.Copies() {
		if r.Spare && i >= maxSpares {
			old = append(old, r.holding())
		}
	}
	return errors.Join(cmp.Or(s.home.Release(old...), s.home.Tidy()), s.forgetEvicted(), s.home.TidyClaims(leadLock))
}

// forgetEvicted removes the records of the copies that have lost their holdings.
func (s *Store) forgetEvicted() error {
	names, err := s.home.List(copiesFolder) // first, since a new copy's holding comes before its record
	holdings, listErr := s.home.Holdings()
	if err = errors.Join(err, listErr); err != nil {
		return err
	}
	for _, name := range names {
		name = copiesFolder + "/" + name
		if _, held := slices.BinarySearch(holdings, holdingOf(name)); !held {
			var r Record
			_ = s.home.Read(name, &r) // a damaged record has no trail to go by
			err = errors.Join(err, s.forgetTrail(r), s.home.Remove(name))
		}
	}
	return err
}
