// Package interpreted runs models in the node's own CPython or R. A small driver in that language loads the
// model's file and speaks the worker protocol; package native does the rest.
package interpreted

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/native"
	"github.com/montemesh/montemesh/internal/sandbox"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/rngstreams/mrg32k3a"
)

// driverFolder holds the drivers, here and beside the model.
const driverFolder = "montemesh_worker"

var (
	//go:embed montemesh_worker/*.py montemesh_worker/*.R
	drivers embed.FS
	//go:embed probe.py
	pythonProbe string
	//go:embed probe.R
	rProbe string
)

// A Language is the [sim.Kind] of its models.
type Language struct {
	name string
	// setting names the interpreter under [programs], and command is looked for if the owner has not.
	setting, command string
	// probe is a script that says what the interpreter has.
	probe string
	// These are the interpreter's arguments for running that from its input, and for running the driver.
	probing, working []string
	needs            []string
	// libraries is the variable that lists where packages are.
	libraries string
	env       []string
	preface   func(series *job.Series, first uint64) string
}

// The languages.
var (
	Python = &Language{
		name: "Python", setting: "python", command: "python3", libraries: "PYTHONPATH",
		probe: pythonProbe, probing: []string{"-"}, working: []string{"-B", "-m", driverFolder},
		needs: []string{"python>=3.10", "numpy>=1.24"}, env: []string{"PYTHONHASHSEED=0", "PYTHONUTF8=1", "MPLBACKEND=Agg"},
	}
	R = &Language{
		name: "R", setting: "r", command: "Rscript", libraries: "R_LIBS",
		probe: rProbe, probing: []string{"--no-init-file", "--default-packages=NULL", "-"},
		working: []string{"--vanilla", driverFolder + "/worker.R"},
		needs:   []string{"R>=4.0"}, env: []string{"LANG=C.UTF-8"}, preface: streamOfR,
	}
)

// Check implements [sim.Kind].
func (l *Language) Check(site sim.Site, series job.Series) error {
	if err := sandbox.Check(site); err != nil {
		return err
	}
	_, err := l.find(site, series.Model.Program.Packages)
	return err
}

// Open implements [sim.Kind].
func (l *Language) Open(ctx context.Context, site sim.Site, series job.Series) (sim.Sampler, error) {
	model := series.Model
	found, err := l.find(site, model.Program.Packages)
	if err != nil {
		return nil, err
	}
	files, err := dataFiles(series, l == R)
	if err != nil {
		return nil, err
	}
	for path, text := range model.Modules {
		files[path] = []byte(text)
	}
	files[model.File] = []byte(model.Source)
	paths, _ := fs.Glob(drivers, driverFolder+"/*") // they are embedded
	for _, path := range paths {
		files[path], _ = drivers.ReadFile(path)
	}
	return native.StartWorker(ctx, site, series, native.Launch{
		Args:  slices.Concat([]string{found.program}, l.working, []string{"./" + model.File, model.Function}),
		Env:   append([]string{l.libraries + "=" + strings.Join(found.libraries, string(os.PathListSeparator))}, l.env...),
		Read:  slices.Concat(sandbox.Installation(found.program), found.libraries, found.read),
		Files: files, Preface: l.preface,
	})
}

// streamOfR gives the driver a sample's .Random.seed, which R could reach only one stream at a time.
func streamOfR(series *job.Series, first uint64) string {
	line := "stream"
	for _, word := range mrg32k3a.SeedOfR(int32(series.Seed)).Advanced(first, series.Stream%mrg32k3a.Substreams) {
		line += fmt.Sprint(" ", int32(word))
	}
	return line + "\n"
}
