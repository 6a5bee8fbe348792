// Package collect keeps the files that samples send back, in a folder of the submitter's.
//
// Each sample has a folder, sample-N, inside one for its point if the job has several. It appears in
// one step, when all its files have come. Nothing is written outside the top folder, and nothing that
// another series put there is replaced. The disk is never filled. Goroutines may share a Folder.
package collect

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/gofrs/flock"
	"github.com/shirou/gopsutil/v4/disk"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/protocol"
)

const (
	// marker holds the CID of the series whose samples are beside it.
	marker = ".montemesh-series"
	// arriving holds the files of samples that are not yet whole.
	arriving     = ".montemesh-arriving"
	samplePrefix = "sample-"
	// lockFile keeps a second run from deleting what is arriving for the first.
	lockFile = ".montemesh-lock"
	// maxReserve is left free on the disk, for the job's checkpoint and its owner's other work.
	maxReserve = 1 << 30
)

// A Folder takes one job's files.
type Folder struct {
	root    *os.Root
	job     *job.Named
	points  []string // the folder of each series
	lock    *flock.Flock
	reserve uint64

	mu      sync.Mutex
	parcels map[uint64]parcel
}

// A parcel counts what has come of one sending of a sample's files.
type parcel struct {
	latest string // file
	files  int
	bytes  int64
}

// freeSpace is a variable for tests.
var freeSpace = func(dir string) uint64 {
	if usage, err := disk.Usage(dir); err == nil && usage.Total > 0 {
		return usage.Free
	}
	return math.MaxUint64 // some network disks do not say
}

// DefaultPath returns the folder of a job whose submitter names none.
func DefaultPath(j *job.Named) string {
	id := j.SeriesIDs[0].String()
	return "output-" + id[len(id)-8:]
}

// Open creates the folder, or goes back to one that has the same series. It must be closed.
func Open(dir string, j *job.Named) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{root: root, job: j, points: pointNames(j.Series), parcels: map[uint64]parcel{}}
	f.lock = flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	if locked, err := f.lock.TryLock(); !locked && err == nil { // some network disks have no locks
		return nil, errors.Join(fmt.Errorf("another run is collecting files in %s: name another folder with --into", dir), root.Close())
	}
	err = root.RemoveAll(arriving) // of a run that was killed
	for series := 0; series < len(j.Series) && err == nil; series++ {
		err = f.claim(series)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	f.reserve = min(freeSpace(dir)/2, maxReserve)
	return f, nil
}

func (f *Folder) claim(series int) error {
	point, id := f.points[series], f.job.SeriesIDs[series].String()
	if owner, _ := f.root.ReadFile(path.Join(point, marker)); string(owner) == id {
		return nil
	}
	if len(f.samples(series)) > 0 {
		return fmt.Errorf("%s has the samples of another run: name another folder with --into", path.Join(f.root.Name(), point))
	}
	return errors.Join(f.root.MkdirAll(point, 0o777), f.root.WriteFile(path.Join(point, marker), []byte(id), 0o666))
}

// pointNames names each series by the parameters that set it apart, or else by its place.
func pointNames(series []job.Series) []string {
	if len(series) == 1 {
		return []string{"."}
	}
	swept := slices.DeleteFunc(slices.Sorted(maps.Keys(series[0].Params)), func(name string) bool {
		return !slices.ContainsFunc(series, func(s job.Series) bool { return !reflect.DeepEqual(s.Params[name], series[0].Params[name]) })
	})
	names, taken := make([]string, len(series)), map[string]bool{"": true}
	for i, s := range series {
		var settings []string
		for _, name := range swept {
			settings = append(settings, url.QueryEscape(name)+"="+url.QueryEscape(fmt.Sprint(s.Params[name])))
		}
		const longest = 200
		if names[i] = strings.Join(settings, ","); len(names[i]) > longest || taken[strings.ToLower(names[i])] {
			names[i] = fmt.Sprint("point-", i)
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}

func (f *Folder) samples(series int) (samples []uint64) {
	entries, _ := fs.ReadDir(f.root.FS(), f.points[series]) // what cannot be read is computed again
	for _, entry := range entries {
		number, isSample := strings.CutPrefix(entry.Name(), samplePrefix)
		if sample, err := strconv.ParseUint(number, 10, 64); isSample && err == nil {
			samples = append(samples, sample)
		}
	}
	slices.Sort(samples)
	return samples
}

// Present returns the positions whose files are in the folder.
func (f *Folder) Present() (present ledger.Set) {
	for series := range f.job.Series {
		for _, sample := range f.samples(series) {
			if position := f.job.Origin(series) + sample; sample < f.job.End() {
				present.Add(ledger.Range{First: position, End: position + 1})
			}
		}
	}
	return present
}

// Put adds a piece to its parcel. The last puts the parcel in its sample's place.
func (f *Folder) Put(piece *protocol.Piece) error {
	folder := path.Join(arriving, strconv.FormatUint(piece.Parcel, 16))
	if piece.Last {
		return f.place(piece, folder)
	}
	if !f.job.Series[0].Model.Program.Collects(piece.Name) {
		return &NameError{piece.Name, unwanted}
	}
	if err := f.count(piece); err != nil {
		return errors.Join(&NameError{piece.Name, err.Error()}, f.root.RemoveAll(folder))
	}
	if free := freeSpace(f.root.Name()); free < f.reserve+uint64(len(piece.Data)) {
		return fmt.Errorf("the job's files have left only %s free on the disk of %s: make room or move that folder, and resume the job",
			humanize.IBytes(free), f.root.Name())
	}
	name := path.Join(folder, piece.Name)
	err := f.root.MkdirAll(path.Dir(name), 0o777)
	var file *os.File
	if err == nil {
		file, err = f.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	}
	for _, senders := range []error{fs.ErrExist, syscall.ENOTDIR, syscall.EISDIR, syscall.ENAMETOOLONG, syscall.EINVAL} {
		if errors.Is(err, senders) {
			return &NameError{piece.Name, unwanted}
		}
	}
	if err != nil {
		return err
	}
	_, err = file.Write(piece.Data)
	return errors.Join(err, file.Close())
}

func (f *Folder) count(piece *protocol.Piece) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	p := f.parcels[piece.Parcel]
	if piece.Name != p.latest {
		p.files++
	}
	p.latest, p.bytes = piece.Name, p.bytes+int64(len(piece.Data))
	f.parcels[piece.Parcel] = p
	return job.CheckCollected(p.files, p.bytes)
}

// place removes an earlier copy of the sample only when the new one is sure to follow.
func (f *Folder) place(last *protocol.Piece, folder string) error {
	series, sample := f.job.Locate(last.Position)
	place := path.Join(f.points[series], fmt.Sprint(samplePrefix, sample))
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.parcels, last.Parcel)
	if err := f.root.MkdirAll(folder, 0o777); err != nil { // a sample may have no files
		return err
	}
	if err := f.root.RemoveAll(place); err != nil {
		return err
	}
	return f.root.Rename(folder, place)
}

// A NameError names a file that its sender should not have sent. Any other error is this machine's.
type NameError struct{ Name, Why string }

const unwanted = "the job did not ask for it or cannot store it"

func (e *NameError) Error() string {
	return fmt.Sprintf("it sent a file named %.200q, and %s", e.Name, e.Why)
}

// Close deletes the parcels that never ended.
func (f *Folder) Close() error {
	f.mu.Lock() // or a parcel that has just been deleted could take a sample's place
	defer f.mu.Unlock()
	return errors.Join(f.root.RemoveAll(arriving), f.lock.Close(), f.root.Close())
}
