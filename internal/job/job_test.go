package job

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

func example() Job {
	series := Series{
		Model:     Model{File: "m.py", Source: "def sample(rng): return rng.random()\n", Function: "sample"},
		Generator: "ars7", Seed: 7, MaxSteps: DefaultMaxSteps, Numerics: 1,
		Params: map[string]any{"n": int64(-3), "x": 2.0, "on": true, "law": "t", "cap": math.Inf(1), "w": []any{1.5, math.Inf(-1)}},
	}
	other := series
	other.Stream = 1
	return Job{Series: []Series{series, other}, Samples: 1000}
}

func getterOf(blocks ...dagcbor.Block) Getter {
	return func(id cid.Cid) ([]byte, error) {
		for _, block := range blocks {
			if block.CID == id {
				return block.Data, nil
			}
		}
		return nil, errors.New("no such block")
	}
}

func mustName(t *testing.T, j Job) *Named {
	t.Helper()
	named, err := j.Name()
	if err != nil {
		t.Fatal(err)
	}
	return named
}

func TestJobSurvivesItsBlocks(t *testing.T) {
	named := mustName(t, example())
	loaded, err := Load(getterOf(named.Blocks...), named.ID)
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(loaded, named) {
		t.Errorf("loaded %+v, want %+v", loaded.Job, named.Job)
	}
	if len(named.Blocks) != 4 {
		t.Errorf("got %d blocks, want one source, two series and the job", len(named.Blocks))
	}
}

// Stored work is found by the CID of its series, so that must ignore the count and nothing else.
func TestSeriesIDFollowsWhatFixesTheSamples(t *testing.T) {
	base := mustName(t, example())
	longer := example()
	longer.Samples *= 2
	if named := mustName(t, longer); named.ID == base.ID || named.SeriesIDs[0] != base.SeriesIDs[0] {
		t.Error("a longer job should be a new job of the same series")
	}
	seen := map[cid.Cid]bool{base.SeriesIDs[0]: true}
	for _, x := range []any{int64(2), 0.0, math.Copysign(0, -1), math.NaN(), "NaN"} {
		changed := example()
		changed.Series[0].Params["x"] = x
		id := mustName(t, changed).SeriesIDs[0]
		if seen[id] {
			t.Errorf("x=%#v has the CID of another series", x)
		}
		seen[id] = true
	}
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	named := mustName(t, example())
	links := []dagcbor.Link{{Cid: named.SeriesIDs[0]}}
	for want, value := range map[string]any{
		"not a job":          "text",
		"version 9":          jobBlock{header: header{KindJob, 9}},
		"1 to 2^62 samples":  jobBlock{header: newHeader(KindJob), Series: links},
		"equal packets":      jobBlock{header: newHeader(KindJob), Series: links, Samples: 10, Quorum: Quorum{Needed: 3, Offered: 4}},
		"maximum of 5":       jobBlock{header: newHeader(KindJob), Series: links, Samples: 10, Quorum: Quorum{Needed: 5, Offered: 4}},
		"pass the limit":     jobBlock{header: newHeader(KindJob), Series: links, Samples: 1 << 62, Quorum: Quorum{Needed: 1, Offered: 4}},
		"release's encoding": map[string]any{"kind": KindJob, "version": 1, "series": links, "samples": 1, "extra": 1},
	} {
		block, err := dagcbor.Encode(value)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Load(getterOf(append(named.Blocks, block)...), block.CID); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestSeriesNeverTouchOnTheLine(t *testing.T) {
	for _, samples := range []uint64{1, 2, 1000, 1024, MaxSamples / 2} {
		j := example()
		j.Samples = samples
		if j.Origin(0) != 0 || j.Origin(1) <= samples || j.Origin(1)+samples > 1<<63 {
			t.Errorf("%d samples: the second series starts at %d", samples, j.Origin(1))
		}
		if series, sample := j.Locate(j.Origin(1) + samples - 1); series != 1 || sample != samples-1 {
			t.Errorf("%d samples: the last is sample %d of series %d", samples, sample, series)
		}
	}
}

// A peer sends a job's blocks. Whatever loads must be the job that its CID names.
func FuzzLoad(f *testing.F) {
	single := example()
	single.Series = single.Series[:1]
	named, err := single.Name()
	if err != nil {
		f.Fatal(err)
	}
	source, series := named.Blocks[0], named.Blocks[1]
	submission, err := Submission{Job: dagcbor.Link{Cid: named.ID}, Terms: Terms{Name: "n", Orgs: []string{"o"}}}.Encode()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(named.Blocks[len(named.Blocks)-1].Data, series.Data)
	f.Add(submission.Data, Checkpoint{Job: dagcbor.Link{Cid: named.ID}}.Encode().Data)
	f.Fuzz(func(t *testing.T, root, other []byte) {
		_, _, _ = DecodeSubmission(root)
		rootBlock, otherBlock := dagcbor.Encoded(root), dagcbor.Encoded(other)
		// The job links to the other block, however the two have changed.
		linked := dagcbor.Encoded(bytes.ReplaceAll(root, series.CID.Bytes(), otherBlock.CID.Bytes()))
		get := getterOf(source, series, rootBlock, otherBlock, linked)
		_, _ = LoadCheckpoint(get, otherBlock.CID)
		for _, id := range []cid.Cid{rootBlock.CID, linked.CID} {
			if loaded, err := Load(get, id); err == nil && (loaded.ID != id || loaded.Origin(len(loaded.Series)-1)+loaded.End() > 1<<63) {
				t.Errorf("%s loads as %+v", id, loaded)
			}
		}
	})
}

// A few MiB of blocks must not stand for more than any machine has.
func TestASeriesCountsAsOftenAsItIsListed(t *testing.T) {
	j := example()
	j.Series[0].Stage.State = make([]byte, 8<<20)
	named := mustName(t, j)
	root := jobBlock{header: newHeader(KindJob), Samples: 1}
	root.Series = slices.Repeat([]dagcbor.Link{{Cid: named.SeriesIDs[0]}}, 33)
	block, _ := dagcbor.Encode(root)
	get := getterOf(append(named.Blocks, block)...)
	_, loading := Load(get, block.CID)
	_, listing := Manifests(get, block.CID)
	if !errors.Is(loading, errSeriesTooLarge) || !errors.Is(listing, errSeriesTooLarge) {
		t.Errorf("got %v and %v", loading, listing)
	}
}
