package job

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

const (
	// MaxDataBytes limits the data of one job, which every node that works for it holds in memory.
	MaxDataBytes = 256 << 20
	// ChunkBytes is the size of every chunk of data but the last.
	ChunkBytes = 1 << 20

	kindData = "data"
)

// Data is a table or an array that a model reads. It is stored as raw chunks and a manifest that
// lists them. Nobody changes one, and the series of a sweep share it.
type Data struct {
	bytes    []byte
	chunks   []dagcbor.Block
	manifest dagcbor.Block
}

type dataBlock struct {
	header
	Size   int            `cbor:"size"`
	Chunks []dagcbor.Link `cbor:"chunks"`
}

// NewData takes over bytes, whose meaning is the language's business.
func NewData(bytes []byte) *Data {
	d, block := &Data{bytes: bytes}, dataBlock{header: newHeader(kindData), Size: len(bytes)}
	for piece := range slices.Chunk(bytes, ChunkBytes) {
		chunk := dagcbor.Raw(piece)
		d.chunks, block.Chunks = append(d.chunks, chunk), append(block.Chunks, dagcbor.Link{Cid: chunk.CID})
	}
	d.manifest, _ = dagcbor.Encode(block) // numbers and links always encode
	return d
}

// Bytes returns what NewData was given.
func (d *Data) Bytes() []byte { return d.bytes }

// GobEncode lets a request with data go to another process.
func (d *Data) GobEncode() ([]byte, error) { return d.bytes, nil }

// GobDecode undoes GobEncode.
func (d *Data) GobDecode(bytes []byte) error {
	*d = *NewData(slices.Clone(bytes))
	return nil
}

// ID returns the CID of the manifest.
func (d *Data) ID() cid.Cid { return d.manifest.CID }

// Data returns each of the job's data once.
func (j Job) Data() (all []*Data) {
	seen := map[cid.Cid]bool{}
	add := func(data map[string]*Data) {
		for _, d := range data {
			if !seen[d.ID()] {
				all, seen[d.ID()] = append(all, d), true
			}
		}
	}
	for _, series := range j.Series {
		if add(series.Data); series.Model.Program != nil {
			add(series.Model.Program.Code)
		}
	}
	slices.SortFunc(all, func(a, b *Data) int { return strings.Compare(a.ID().KeyString(), b.ID().KeyString()) })
	return all
}

// DataBytes is the size of the job's data.
func (j Job) DataBytes() (total int) {
	for _, d := range j.Data() {
		total += len(d.bytes)
	}
	return total
}

// Chunks returns the blocks of the job's data, which Load needs besides Named.Blocks.
func (j Job) Chunks() (chunks []dagcbor.Block) {
	for _, d := range j.Data() {
		chunks = append(chunks, d.chunks...)
	}
	return chunks
}

// CheckData says whether some files together are more than a job may have.
func CheckData(sets ...map[string]*Data) error {
	var j Job
	for _, data := range sets {
		j.Series = append(j.Series, Series{Data: data})
	}
	return checkDataBytes(j.DataBytes())
}

func checkDataBytes(size int) error {
	if size > MaxDataBytes {
		return fmt.Errorf("the job's data take %d MiB, and the limit is %d MiB", (size-1)>>20+1, MaxDataBytes>>20)
	}
	return nil
}

func linksTo(data map[string]*Data) map[string]dagcbor.Link {
	links := map[string]dagcbor.Link{}
	for name, d := range data {
		links[name] = dagcbor.Link{Cid: d.ID()}
	}
	return links
}

func (r *reader) manifest(id cid.Cid) (dataBlock, error) {
	block, seen := r.manifests[id]
	if seen {
		return block, nil
	}
	if err := load(r.get, id, kindData, &block); err != nil {
		return block, err
	}
	if block.Size < 0 || block.Size > MaxDataBytes || len(block.Chunks) != (block.Size+ChunkBytes-1)/ChunkBytes {
		return block, fmt.Errorf("data %s cannot have %d bytes in %d chunks", id, block.Size, len(block.Chunks))
	}
	r.manifests[id], r.dataBytes = block, r.dataBytes+block.Size
	return block, checkDataBytes(r.dataBytes)
}

func (r *reader) data(links map[string]dagcbor.Link) (map[string]*Data, error) {
	if len(links) == 0 {
		return nil, nil
	}
	data := map[string]*Data{}
	for name, link := range links {
		if r.loaded[link.Cid] == nil {
			bytes, err := r.join(link.Cid)
			if err != nil {
				return nil, fmt.Errorf("the data %q: %w", name, err)
			}
			r.loaded[link.Cid] = NewData(bytes)
		}
		data[name] = r.loaded[link.Cid]
	}
	return data, nil
}

func (r *reader) join(id cid.Cid) ([]byte, error) {
	manifest, err := r.manifest(id)
	if err != nil {
		return nil, err
	}
	bytes := make([]byte, 0, manifest.Size)
	for _, link := range manifest.Chunks {
		chunk, err := r.get(link.Cid)
		if err != nil {
			return nil, err
		}
		if len(chunk) != min(ChunkBytes, manifest.Size-len(bytes)) {
			return nil, fmt.Errorf("chunk %s has the wrong size", link.Cid)
		}
		bytes = append(bytes, chunk...)
	}
	return bytes, nil
}

// A Manifest lists the chunks of one data.
type Manifest struct {
	ID     cid.Cid
	Chunks []cid.Cid
}

// Manifests says which chunks Load will ask for, given only a job's Named.Blocks.
func Manifests(get Getter, id cid.Cid) (all []Manifest, err error) {
	root, err := loadRoot(get, id)
	if err != nil {
		return nil, err
	}
	r := newReader(get)
	for _, link := range root.Series {
		var series seriesBlock
		if err := load(get, link.Cid, KindSeries, &series); err != nil {
			return nil, err
		}
		var program programBlock
		if series.Program.Defined() && r.programs[series.Program] == nil {
			if err := load(get, series.Program.Cid, kindProgram, &program); err != nil {
				return nil, err
			}
			r.programs[series.Program] = &program.Program
		}
		for _, data := range slices.AppendSeq(slices.Collect(maps.Values(series.Data)), maps.Values(program.Code)) {
			if _, err := r.manifest(data.Cid); err != nil {
				return nil, err
			}
		}
	}
	for id, block := range r.manifests {
		m := Manifest{ID: id}
		for _, link := range block.Chunks {
			m.Chunks = append(m.Chunks, link.Cid)
		}
		all = append(all, m)
	}
	return all, nil
}
