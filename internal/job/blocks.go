package job

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// BlockVersion is the version of the blocks that this package reads and writes.
const BlockVersion = 1

// The kinds of block.
const (
	KindSeries     = "series"
	KindJob        = "job"
	KindSubmission = "submission"
	KindCheckpoint = "checkpoint"
)

// A Getter returns the block with the given CID, having checked it against the CID.
type Getter func(cid.Cid) ([]byte, error)

// header opens every block, so that a CID alone is enough to say what it is.
type header struct {
	Kind    string `cbor:"kind"`
	Version int    `cbor:"version"`
}

func newHeader(kind string) header { return header{kind, BlockVersion} }

// KindOf returns the kind of a block, or "" if it is none of this package's.
func KindOf(data []byte) string {
	var h header
	if dagcbor.Unmarshal(data, &h) != nil {
		return ""
	}
	return h.Kind
}

func decode(data []byte, kind string, block any) error {
	var h header
	if err := dagcbor.Unmarshal(data, &h); err != nil || h.Kind != kind {
		return fmt.Errorf("the block is not a %s", kind)
	}
	if h.Version != BlockVersion {
		return fmt.Errorf("the %s has format version %d, and this release reads version %d", kind, h.Version, BlockVersion)
	}
	if err := dagcbor.Unmarshal(data, block); err != nil {
		return fmt.Errorf("reading a %s: %w", kind, err)
	}
	return nil
}

func load(get Getter, id cid.Cid, kind string, block any) error {
	data, err := get(id)
	if err != nil {
		return err
	}
	if err := decode(data, kind, block); err != nil {
		return fmt.Errorf("%s: %w", id, err)
	}
	return nil
}

type jobBlock struct {
	header
	Series     []dagcbor.Link `cbor:"series"`
	Samples    uint64         `cbor:"samples"`
	Quorum     Quorum         `cbor:"quorum,omitzero"`
	Plan       Plan           `cbor:"plan,omitzero"`
	Asked      Statistics     `cbor:"asked,omitempty"`
	Root       dagcbor.Link   `cbor:"root,omitzero"`
	Stop       Stop           `cbor:"stop,omitzero"`
	SkipErrors bool           `cbor:"skipErrors,omitempty"`
	Report     Report         `cbor:"report,omitzero"`
}

type seriesBlock struct {
	header
	File      string                  `cbor:"file"`
	Source    dagcbor.Link            `cbor:"source"`
	Function  string                  `cbor:"function"`
	Modules   map[string]dagcbor.Link `cbor:"modules,omitempty"`
	Program   dagcbor.Link            `cbor:"program,omitzero"`
	Params    map[string]any          `cbor:"params"`
	Data      map[string]dagcbor.Link `cbor:"data,omitempty"`
	Generator string                  `cbor:"generator"`
	Seed      uint64                  `cbor:"seed"`
	Stream    int64                   `cbor:"stream"` // the same bits, since IPLD's tools read no larger integers
	MaxSteps  uint64                  `cbor:"maxSteps"`
	Numerics  int                     `cbor:"numerics"`
	Stage     Stage                   `cbor:"stage,omitzero"`
	Tallied   Tallied                 `cbor:"tallied,omitzero"`
}

// Named is a job with the CIDs that name it and its series.
type Named struct {
	Job
	ID        cid.Cid
	SeriesIDs []cid.Cid
	// Blocks is all that Load needs but the Chunks, each block after those that it links to.
	Blocks []dagcbor.Block
}

// Name validates the job and encodes it.
func (j Job) Name() (*Named, error) {
	if err := j.Validate(); err != nil {
		return nil, err
	}
	named := &Named{Job: j}
	root := jobBlock{header: newHeader(KindJob), Samples: j.Samples, Quorum: j.Quorum, Stop: j.Stop, SkipErrors: j.SkipErrors, Report: j.Report}
	if root.Plan, root.Asked, root.Root = j.Plan, j.Asked, j.RootID(); j.Root != nil {
		named.Blocks = slices.Clone(j.Root.Blocks)
	}
	for _, d := range j.Data() {
		named.Blocks = append(named.Blocks, d.manifest)
	}
	var program dagcbor.Link
	if p := j.Series[0].Model.Program; p != nil {
		block, err := p.encode()
		if err != nil {
			return nil, fmt.Errorf("encoding a program: %w", err)
		}
		program.Cid, named.Blocks = block.CID, append(named.Blocks, block)
	}
	sources := map[string]dagcbor.Link{}
	linkTo := func(text string) dagcbor.Link {
		if _, seen := sources[text]; !seen {
			source := dagcbor.Raw([]byte(text))
			sources[text], named.Blocks = dagcbor.Link{Cid: source.CID}, append(named.Blocks, source)
		}
		return sources[text]
	}
	size := 0
	for _, s := range j.Series {
		modules := map[string]dagcbor.Link{}
		for _, path := range slices.Sorted(maps.Keys(s.Model.Modules)) {
			modules[path] = linkTo(s.Model.Modules[path])
		}
		block, err := dagcbor.Encode(seriesBlock{
			header: newHeader(KindSeries),
			File:   s.Model.File, Source: linkTo(s.Model.Source), Function: s.Model.Function, Modules: modules, Program: program,
			Params: mapParams(s.Params, spellFloat), Data: linksTo(s.Data), Generator: s.Generator, Seed: s.Seed, Stream: int64(s.Stream),
			MaxSteps: s.MaxSteps, Numerics: s.Numerics, Stage: s.Stage, Tallied: s.Tallied,
		})
		if err != nil {
			return nil, fmt.Errorf("encoding a series: %w", err)
		}
		if size += len(block.Data); size > maxSeriesBytes {
			return nil, errSeriesTooLarge
		}
		named.Blocks = append(named.Blocks, block)
		named.SeriesIDs = append(named.SeriesIDs, block.CID)
		root.Series = append(root.Series, dagcbor.Link{Cid: block.CID})
	}
	block, err := dagcbor.Encode(root)
	if err != nil {
		return nil, fmt.Errorf("encoding the job: %w", err)
	}
	named.ID, named.Blocks = block.CID, append(named.Blocks, block)
	return named, nil
}

// Load reads the job with the given CID. It refuses one that is outside the limits, or that is not
// written as Name would write it.
func Load(get Getter, id cid.Cid) (*Named, error) {
	root, err := loadRoot(get, id)
	if err != nil {
		return nil, err
	}
	j := Job{Samples: root.Samples, Quorum: root.Quorum, Stop: root.Stop, SkipErrors: root.SkipErrors, Report: root.Report}
	j.Plan, j.Asked = root.Plan, root.Asked
	if j.Root, err = loadParent(get, root.Root); err != nil {
		return nil, err
	}
	reader, loaded := newReader(get), map[dagcbor.Link]Series{}
	for _, link := range root.Series {
		if _, seen := loaded[link]; !seen {
			if loaded[link], err = reader.series(link.Cid); err != nil {
				return nil, err
			}
		}
		j.Series = append(j.Series, loaded[link])
	}
	named, err := j.Name()
	if err == nil && named.ID != id {
		return nil, fmt.Errorf("job %s is not in this release's encoding", id)
	}
	return named, err
}

// loadRoot reads a job's own block, and weighs its series before any is decoded.
func loadRoot(get Getter, id cid.Cid) (root jobBlock, err error) {
	if err := load(get, id, KindJob, &root); err != nil {
		return root, err
	} else if len(root.Series) > MaxSeries {
		return root, fmt.Errorf("job %s has more than %d series", id, MaxSeries)
	}
	size := 0
	for _, link := range root.Series {
		data, err := get(link.Cid)
		if err != nil {
			return root, err
		} else if size += len(data); size > maxSeriesBytes {
			return root, errSeriesTooLarge
		}
	}
	return root, nil
}

// LoadSeries reads the series with the given CID.
func LoadSeries(get Getter, id cid.Cid) (Series, error) { return newReader(get).series(id) }

// A reader reads the parts of one job, each once, and no more than a job may have.
type reader struct {
	get       Getter
	sources   map[dagcbor.Link]string
	manifests map[cid.Cid]dataBlock
	loaded    map[cid.Cid]*Data
	programs  map[dagcbor.Link]*Program
	dataBytes int
}

func newReader(get Getter) *reader {
	return &reader{
		get: get, sources: map[dagcbor.Link]string{}, manifests: map[cid.Cid]dataBlock{},
		loaded: map[cid.Cid]*Data{}, programs: map[dagcbor.Link]*Program{},
	}
}

func (r *reader) series(id cid.Cid) (Series, error) {
	var s seriesBlock
	if err := load(r.get, id, KindSeries, &s); err != nil {
		return Series{}, err
	}
	if len(s.Modules) > MaxModules {
		return Series{}, errTooManyModules
	}
	for _, link := range append(slices.Collect(maps.Values(s.Modules)), s.Source) {
		if _, seen := r.sources[link]; !seen {
			source, err := r.get(link.Cid)
			if err != nil {
				return Series{}, err
			}
			r.sources[link] = string(source)
		}
	}
	model := Model{File: s.File, Source: r.sources[s.Source], Function: s.Function}
	for path, link := range s.Modules {
		if model.Modules == nil {
			model.Modules = map[string]string{}
		}
		model.Modules[path] = r.sources[link]
	}
	data, err := r.data(s.Data)
	if err != nil {
		return Series{}, err
	}
	if model.Program, err = r.program(s.Program); err != nil {
		return Series{}, err
	}
	return Series{
		Model:  model,
		Params: mapParams(s.Params, readFloat), Data: data, Generator: s.Generator, Seed: s.Seed, Stream: uint64(s.Stream),
		MaxSteps: s.MaxSteps, Numerics: s.Numerics, Stage: s.Stage, Tallied: s.Tallied,
	}, nil
}

// PointStream returns a stream label that follows from the series' parameters alone, so that a point
// keeps its draws whatever other points a sweep has.
func (s Series) PointStream() uint64 {
	encoded, _ := dagcbor.Marshal(mapParams(s.Params, spellFloat)) // Name refuses what cannot be encoded
	digest := sha256.Sum256(encoded)
	return binary.BigEndian.Uint64(digest[:])
}

// mapParams copies params, passing each value, and each element of a list, through convert.
func mapParams(params map[string]any, convert func(any) any) map[string]any {
	var walk func(any) any
	walk = func(value any) any {
		list, ok := value.([]any)
		if !ok {
			return convert(value)
		}
		converted := make([]any, len(list))
		for i, element := range list {
			converted[i] = walk(element)
		}
		return converted
	}
	converted := maps.Clone(params)
	for name, value := range converted {
		converted[name] = walk(value)
	}
	return converted
}

// spellFloat writes the floats that DAG-CBOR lacks as bytes, which no parameter can otherwise be.
func spellFloat(value any) any {
	if x, ok := value.(float64); ok && (math.IsNaN(x) || math.IsInf(x, 0) || x == 0 && math.Signbit(x)) {
		return strconv.AppendFloat(nil, x, 'g', -1, 64)
	}
	return value
}

func readFloat(value any) any {
	if text, ok := value.([]byte); ok {
		if x, err := strconv.ParseFloat(string(text), 64); err == nil {
			return x
		}
	}
	return value
}
