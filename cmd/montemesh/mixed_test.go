//go:build qemu

package main

import (
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/node"
)

// These tests set this machine's program beside the arm64 one that `make test-arm64` builds.
const arm64Binary = "../../bin/montemesh-arm64"

func startOnARM(t *testing.T, home string, args ...string) *program {
	t.Helper()
	return startCommand(t, []string{"MONTEMESH_HOME=" + home}, slices.Concat([]string{"qemu-aarch64", arm64Binary}, args))
}

// smallerRuns keeps the dear models quick under emulation.
var smallerRuns = map[string]string{
	"american-iz":     "--samples 2000 --set dates=3 --set points=50",
	"american-lsm":    "--samples 2000 --set dates=3 --set paths=2000",
	"american-picazo": "--samples 2000 --set dates=3 --set points=200",
	"ising":           "--chains 2 --steps 200 --burn-in 10",
	"thomson":         "--samples 20",
}

func TestMixedBuiltinsGiveOneDigestAndTheSameFigures(t *testing.T) {
	for _, model := range sim.Builtins() {
		flags, ok := smallerRuns[model.Name]
		if !ok {
			flags = "--samples 5000 --quantiles 0.1,0.5,0.99 --histogram"
		}
		args := append([]string{"run", model.Name, "--seed", "7"}, strings.Fields(flags)...)
		onARM := startOnARM(t, t.TempDir(), args...)
		want, got := finish[node.Result](start(t, t.TempDir(), args...), "result"), finish[node.Result](onARM, "result")
		if got.ISA != "neon" || got.Job != want.Job || got.Digest != want.Digest || !reflect.DeepEqual(got.Results, want.Results) {
			t.Errorf("%s gives\n%+v\non arm64, and here\n%+v", model.Name, got, want)
		}
	}
}

func TestMixedSwarmPassesAFullAudit(t *testing.T) {
	founder := t.TempDir()
	swarm := finish[ready](start(t, founder, "swarm", "init", "--listen", "127.0.0.1:0"), "invite")
	// Each lead audits a volunteer of the other kind.
	for _, pair := range []struct {
		volunteer, lead func(*testing.T, string, ...string) *program
	}{{startOnARM, start}, {start, startOnARM}} {
		volunteer := pair.volunteer(t, founder, "node", "--threads", "1", "--pause-when-busy=false")
		id := next[ready](volunteer, "ready").Peer
		job := []string{"heston", "--seed", "7", "--samples", "20000"}
		args := slices.Concat([]string{"run", "--threads", "0", "--fresh", "--audit", "1"}, job)
		got := finish[node.Result](pair.lead(t, joinedHome(t, swarm), args...), "result")
		if got.Digest != digestAlone(t, job) || len(got.Excluded) > 0 || got.Metrics.Replayed < got.Samples ||
			len(got.Peers) != 1 || got.Peers[0].ID != id {
			t.Errorf("with a lead on %s: %+v", got.ISA, got)
		}
		volunteer.kill()
	}
}

// Go fuses a product into a sum on arm64 unless the product is converted, and then the bits differ.
func TestMixedResultsHaveNoFloatsFusedByAccident(t *testing.T) {
	packages := strings.Fields("./rngstreams/... ./internal/ir ./internal/python/... ./internal/dataset ./internal/job " +
		"./internal/tally ./internal/sim/... ./internal/estimate ./internal/input ./node ./cmd/montemesh")
	build := exec.Command("go", append([]string{"list", "-export", "-f", "{{.Export}}"}, packages...)...)
	build.Dir, build.Env = "../..", append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	archives, err := build.Output()
	if err != nil {
		t.Fatal(err)
	}
	// These call math.FMA, or multiply exactly.
	meant := map[string]bool{"apply.go": false, "joint.go": false, "kernels_portable.go": false}
	fused := regexp.MustCompile(`(\S+):(\d+)\s.*\sFN?M(ADD|SUB)[DS] `)
	for archive := range strings.FieldsSeq(string(archives)) {
		listing, _ := exec.Command("go", "tool", "objdump", archive).Output() // it fails where there is no code
		for _, match := range fused.FindAllStringSubmatch(string(listing), -1) {
			if _, ok := meant[match[1]]; ok {
				meant[match[1]] = true
			} else {
				t.Errorf("%s:%s is fused; write float64(x*y) + z", match[1], match[2])
			}
		}
	}
	if !meant["apply.go"] {
		t.Error("not even math.FMA was found")
	}
}
