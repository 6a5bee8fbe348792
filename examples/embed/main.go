// Embed runs a model from Go, on a swarm of four nodes of which one dies in mid-run.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/montemesh/montemesh/node"
	"github.com/montemesh/montemesh/testnet"
)

const source = `
def sample(rng, dice=3):
    total = 0
    for _ in range(dice):
        total += rng.integers(1, 7)
    return total
`

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	net, err := testnet.Start(ctx, testnet.Config{Peers: 4})
	if err != nil {
		return err
	}
	defer net.Close()

	series := node.Series{
		Model:  node.Model{File: "dice.py", Source: source},
		Params: map[string]any{"dice": 10},
		Seed:   7,
	}
	result, err := net.Run(ctx, node.Request{Series: []node.Series{series}, Samples: 1e7}, testnet.Faults{Kill: 1})
	if err != nil {
		return err
	}
	row := result.Results[0]
	fmt.Printf("%.3f ± %.3f, digest %s\n", *row.Mean, *row.Stderr, result.Digest)
	return nil
}
