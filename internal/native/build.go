package native

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sandbox"
	"github.com/montemesh/montemesh/internal/sim"
)

// SourcePrefix opens the name of a source file in a program's Code.
const SourcePrefix = "source/"

//go:embed bindings
var embedded embed.FS

// Bindings holds the C and Fortran files that make a program a worker, and the header for wasm modules.
var Bindings, _ = fs.Sub(embedded, "bindings") // the name is valid

// A language is one that sources may be in.
type language struct {
	setting  string   // under [programs]
	usual    []string // compilers
	suffixes []string
}

var (
	c       = language{"cc", []string{"cc", "gcc", "clang"}, []string{".c"}}
	fortran = language{"fortran", []string{"gfortran"}, []string{".f", ".for", ".ftn", ".f90", ".f95", ".f03", ".f08"}}
)

func (l language) has(file string) bool {
	return slices.Contains(l.suffixes, strings.ToLower(path.Ext(file)))
}

// IsSource reports whether a file is one that a build compiles, and not just includes.
func IsSource(file string) bool { return c.has(file) || fortran.has(file) }

func (l language) compiler(site sim.Site) (string, error) {
	names := l.usual
	if named := site.Tools[l.setting]; named != "" {
		names = []string{named}
	}
	for _, name := range names {
		if path, err := installed(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("the job needs a compiler, and this machine has no %s; `%s` under [programs] in its settings.toml can name one", names[0], l.setting)
}

// A recipe is the commands that turn a program's sources into an executable.
type recipe struct {
	files   map[string][]byte
	compile [][]string
	link    []string
	// missing says which compiler this machine lacks.
	missing error
}

const built = "montemesh.out"

func recipeOf(site sim.Site, p *job.Program) recipe {
	r, order := recipe{files: map[string][]byte{}}, p.Sources
	linker := c
	if slices.ContainsFunc(order, fortran.has) {
		linker = fortran
	}
	if p.Kind == job.Worker {
		for _, name := range []string{"montemesh.h", "montemesh.c", "montemesh.f90"} {
			if !slices.Contains(p.Sources, name) && (linker.has(name) || !fortran.has(name)) {
				r.files[name], _ = fs.ReadFile(Bindings, name) // it is embedded
				order = append([]string{name}, order...)
			}
		}
	}
	for name, data := range p.Code {
		if name, isSource := strings.CutPrefix(name, SourcePrefix); isSource {
			r.files[name] = data.Bytes()
		}
	}
	command := func(l language, args ...string) []string {
		compiler, err := l.compiler(site)
		r.missing = cmp.Or(r.missing, err)
		return append([]string{compiler}, args...)
	}
	r.link = command(linker, "-o", built)
	for i, name := range order {
		for _, l := range []language{c, fortran} {
			if !l.has(name) {
				continue
			}
			// Without fused operations, machines agree as far as their maths libraries do.
			object := fmt.Sprintf("montemesh.%d.o", i)
			args := command(l, "-c", "-O2", "-ffp-contract=off", "-w", "-Wfatal-errors", "-I.", "-o", object, "./"+name)
			if slices.Contains(p.Sources, name) {
				args = append(args, p.BuildFlags...)
			}
			r.compile, r.link = append(r.compile, args), append(r.link, object)
		}
	}
	r.link = slices.Concat(r.link, p.BuildFlags, []string{"-lm"})
	return r
}

// hash names what the recipe makes on any machine of this platform.
func (r recipe) hash(p *job.Program) []byte {
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q %q %q %q", Platform, p.Sources, p.BuildFlags, r.files) // a hash takes anything
	return hash.Sum(nil)
}

// build returns the executable of a model that came as source.
func build(ctx context.Context, site sim.Site, model job.Model) ([]byte, error) {
	r := recipeOf(site, model.Program)
	return site.Builds.Get(ctx, r.hash(model.Program), r.missing, func() ([]byte, error) {
		var read []string
		for _, args := range r.compile {
			read = append(read, sandbox.Installation(args[0])...)
		}
		box, err := sandbox.Open(site, read...)
		if err != nil {
			return nil, err
		}
		defer box.Close()
		box.Attend(ctx, nil)
		err = r.follow(box)
		if failure, ok := errors.AsType[*compileError](err); ok {
			return nil, &sim.ProgramError{Err: fmt.Errorf("%s does not compile for %s: %w", model.File, Platform, failure)}
		} else if err != nil {
			return nil, err
		}
		if info, err := os.Lstat(filepath.Join(box.Work, built)); err == nil && info.Size() > job.MaxDataBytes {
			return nil, &sim.ProgramError{Err: fmt.Errorf("%s builds to over the limit of %d MiB", model.File, job.MaxDataBytes>>20)}
		}
		return readEnd(box, built, job.MaxDataBytes)
	})
}

type compileError struct{ error }

func (r recipe) follow(box *sandbox.Box) error {
	for name, data := range r.files {
		if err := sandbox.Put(box.Work, name, data, 0o600); err != nil {
			return err
		}
	}
	run := func(args []string) error {
		exit, err := box.Run(sandbox.Command{Args: args})
		if err == nil && exit.Failure != "" {
			err = &compileError{errors.New(describe(exit))}
		}
		return err
	}
	for _, args := range r.compile {
		if err := run(args); err != nil {
			return err
		}
	}
	// A static executable suits other machines, which may lack the compiler's libraries.
	err := run(append(slices.Clone(r.link), "-static"))
	if _, failed := errors.AsType[*compileError](err); failed {
		return run(r.link)
	}
	return err
}
