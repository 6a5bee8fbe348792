package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/node"
)

func chainFlags() []cli.Flag {
	return []cli.Flag{
		countFlag("chains", node.DefaultChains, 1, job.MaxChains, "run `C` independent chains of a model that yields"),
		countFlag("steps", node.DefaultSteps, 1, job.MaxChainSteps, "keep `S` yields of each chain"),
		countFlag("burn-in", 0, 0, job.MaxChainSteps, "leave out each chain's first `B` yields; left out, a tenth of --steps"),
	}
}

// readPlan reads the flags of chains, and leaves the number of samples to a model that has stages
// unless the user has chosen it.
func readPlan(c *cli.Context, request *node.Request) {
	if !c.IsSet("samples") && request.HasStages() {
		request.Samples = 0
	}
	if !request.IsChain() && !c.IsSet("chains") && !c.IsSet("steps") && !c.IsSet("burn-in") {
		return
	}
	request.Chains = node.Chains{Count: count(c, "chains"), Steps: count(c, "steps"), BurnIn: count(c, "burn-in")}
	if !c.IsSet("burn-in") {
		request.Chains.BurnIn = request.Chains.Steps / 10
		if c.IsSet("precision") { // --steps is then only a ceiling
			request.Chains.BurnIn = min(request.Chains.BurnIn, node.DefaultSteps/10)
		}
	}
	if c.IsSet("precision") && !c.IsSet("steps") {
		request.Chains.Steps = 0
	}
}

func hasMixing(row node.Row) bool { return row.Effective != nil }

func mixingText(row node.Row) []string {
	cells := []string{missing, missing}
	if row.RHat != nil {
		cells[0] = fmt.Sprintf("%.3f", *row.RHat)
	}
	if row.Effective != nil {
		cells[1] = grouped(uint64(*row.Effective))
	}
	return cells
}
