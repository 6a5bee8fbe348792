package node_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/montemesh/montemesh/node"
)

func Example() {
	home, err := os.MkdirTemp("", "montemesh")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)

	n, err := node.Open(context.Background(), node.Config{Home: home, Threads: 2})
	if err != nil {
		log.Print(err)
		return
	}
	defer n.Close()

	model := node.Model{File: "pi.py", Function: "sample", Source: `
def sample(rng):
    return 4 * (rng.random() ** 2 + rng.random() ** 2 < 1)
`}
	result, err := n.Run(context.Background(), node.Request{Series: []node.Series{{Model: model, Seed: 7}}, Samples: 10_000_000})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Printf("%.2f ± %.4f\n", *result.Results[0].Mean, *result.Results[0].Stderr)
	// Output: 3.14 ± 0.0005
}
