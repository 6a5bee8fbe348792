package interpreted

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
)

const (
	probeTimeout = time.Minute
	// An owner may install or remove a package at any time, so an answer is not kept for long.
	probeLife = time.Minute
)

// An interpreter is what a probe found.
type interpreter struct {
	program         string
	libraries, read []string
	// versions has the packages that were asked for and are there, and the language itself.
	versions map[string]string
}

// probes holds the recent answers, so that a job's threads share one.
var probes sync.Map

// find returns the owner's interpreter, if it has the packages.
func (l *Language) find(site sim.Site, packages []string) (*interpreter, error) {
	variable := "MONTEMESH_" + strings.ToUpper(l.setting)
	remedy := fmt.Sprintf("its owner can name another with `%s` under [programs] in settings.toml", l.setting)
	path, err := exec.LookPath(cmp.Or(os.Getenv(variable), site.Tools[l.setting], l.command))
	if err != nil {
		return nil, fmt.Errorf("this machine has no %s (%w); %s", l.name, err, remedy)
	}
	var wanted []job.Package
	command := append([]string{path}, l.probing...)
	for _, text := range slices.Concat(l.needs, packages) {
		p, err := job.ParsePackage(text)
		if err != nil {
			return nil, err
		}
		if wanted, command = append(wanted, p), append(command, p.Name); p.Version != "" {
			command[len(command)-1] += "="
		}
	}
	key := strings.Join(command, " ")
	answer, known := probes.LoadOrStore(key, sync.OnceValues(func() (*interpreter, error) { return l.ask(command) }))
	found, err := answer.(func() (*interpreter, error))()
	if err == nil {
		err = found.has(wanted)
	}
	if err != nil {
		probes.Delete(key)
		return nil, fmt.Errorf("this machine's %s, %s, %w; %s", l.name, path, err, remedy)
	}
	if !known {
		time.AfterFunc(probeLife, func() { probes.Delete(key) })
	}
	return found, nil
}

// ask runs the probe. That is outside any sandbox, and so is given nothing of the job's but the checked names of packages.
func (l *Language) ask(command []string) (*interpreter, error) {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = strings.NewReader(l.probe), &stderr, time.Second
	out, err := cmd.Output()
	found := &interpreter{versions: map[string]string{}}
	for line := range strings.Lines(string(out)) {
		switch word, rest, _ := strings.Cut(strings.TrimSpace(line), " "); word {
		case "program":
			found.program = rest
		case "library":
			found.libraries = append(found.libraries, rest)
		case "read":
			found.read = append(found.read, rest)
		case "version":
			if name, version, _ := strings.Cut(rest, " "); found.versions[name] == "" || version != "-" {
				found.versions[name] = version
			}
		}
	}
	if err != nil || found.program == "" {
		return nil, fmt.Errorf("does not work: %v %.500s", cmp.Or[any](err, "it gave no answer"), stderr.String())
	}
	return found, nil
}

func (i *interpreter) has(wanted []job.Package) error {
	for _, p := range wanted {
		version, installed := i.versions[p.Name]
		if !installed {
			return fmt.Errorf("lacks the package %s", p.Name)
		}
		have, want := numbersOf(version), numbersOf(p.Version)
		have = append(have, make([]int, len(want))...)[:len(want)]
		if order := slices.Compare(have, want); order < 0 || order > 0 && p.Exact {
			return fmt.Errorf("has %s %s, and the job needs %s", p.Name, version, p)
		}
	}
	return nil
}

func numbersOf(version string) (numbers []int) {
	for _, digits := range regexp.MustCompile(`\d+`).FindAllString(version, -1) {
		n, _ := strconv.Atoi(digits) // too many digits give the largest int
		numbers = append(numbers, n)
	}
	return numbers
}
