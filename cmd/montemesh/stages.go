package main

import (
	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/node"
)

// ownCount leaves the number of samples to a study, unless the user has chosen it.
func ownCount(c *cli.Context, request *node.Request) {
	if !c.IsSet("samples") && request.Samples == defaultSamples && request.IsStudy() {
		request.Samples = 0
	}
}
