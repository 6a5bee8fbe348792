package node_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/montemesh/montemesh/node"
)

// must stands for a real program's handling of errors.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

var pi = node.Model{File: "pi.py", Source: `
def sample(rng):
    return 4 * (rng.random() ** 2 + rng.random() ** 2 < 1)
`}

func Example() {
	ctx, home := context.Background(), must(os.MkdirTemp("", "montemesh"))
	defer os.RemoveAll(home)
	n := must(node.Open(ctx, node.Config{Home: home, Threads: 2}))
	defer n.Close()

	result := must(n.Run(ctx, node.Request{Series: []node.Series{{Model: pi, Seed: 7}}, Samples: 1e7}))
	fmt.Printf("%.2f ± %.4f\n", *result.Results[0].Mean, *result.Results[0].Stderr)

	longer := must(n.Resume(ctx, result.Receipt, node.Request{Samples: 4e7}))
	fmt.Printf("%.2f ± %.4f, with %d samples reused\n", *longer.Results[0].Mean, *longer.Results[0].Stderr, longer.Resumed)
	// Output:
	// 3.14 ± 0.0005
	// 3.14 ± 0.0003, with 10000000 samples reused
}

func ExampleLoad() {
	ctx, home := context.Background(), must(os.MkdirTemp("", "montemesh"))
	defer os.RemoveAll(home)
	n := must(node.Open(ctx, node.Config{Home: home, Threads: 2}))
	defer n.Close()

	request := node.Request{Series: must(node.Load("european", node.Series{Seed: 7}, node.Over("strike", 90, 100)))}
	request.Precision = []string{"0.01"}
	for _, row := range must(n.Run(ctx, request)).Results {
		fmt.Printf("strike %v: %.3g\n", row.Params["strike"], *row.Mean)
	}
	// Output:
	// strike 90: 16.7
	// strike 100: 10.4
}

func ExampleSampleError() {
	ctx, home := context.Background(), must(os.MkdirTemp("", "montemesh"))
	defer os.RemoveAll(home)
	n := must(node.Open(ctx, node.Config{Home: home, Threads: 2}))
	defer n.Close()

	model := node.Model{File: "odds.py", Source: "def sample(rng, sides=6):\n    return 1 / rng.integers(sides)"}
	series := node.Series{Model: model, Params: map[string]any{"sides": 20}}
	_, err := n.Run(ctx, node.Request{Series: []node.Series{series}, Samples: 1000})
	if failed, ok := errors.AsType[*node.SampleError](err); ok {
		fmt.Printf("sample %d, line %d: %s\n", failed.Sample, failed.Line, failed.Message)
	}
	// Output: sample 27, line 2: ZeroDivisionError: division by zero
}

// Two homes stand for two machines. The first founds a swarm and volunteers; the second joins and
// leads a job, without computing any of it.
func ExampleHome() {
	ctx, folder := context.Background(), must(os.MkdirTemp("", "montemesh"))
	defer os.RemoveAll(folder)
	loopback := node.Membership{Listen: []string{"127.0.0.1:0"}}

	lab := must(node.OpenHome(filepath.Join(folder, "lab")))
	check(lab.Found(node.Founding{Membership: loopback}))
	invite := must(lab.Invite(node.Invitation{}))
	volunteer := must(node.Open(ctx, node.Config{Home: lab.Dir(), Volunteer: true, Threads: 2}))
	defer volunteer.Close()

	laptop := must(node.OpenHome(filepath.Join(folder, "laptop")))
	check(laptop.Join(invite, loopback))
	lead := must(node.Open(ctx, node.Config{Home: laptop.Dir()}))
	defer lead.Close()

	result := must(lead.Run(ctx, node.Request{Series: []node.Series{{Model: pi, Seed: 7}}, Samples: 1e7}))
	fmt.Printf("%.2f, by the volunteer: %t\n", *result.Results[0].Mean, result.Peers[0].ID == volunteer.ID())

	check(volunteer.Revoke(ctx, laptop.ID()))
	fmt.Println("expelled:", <-lead.Expelled() != nil)
	// Output:
	// 3.14, by the volunteer: true
	// expelled: true
}
