// Command vet is go vet for platforms that this machine has no compiled packages for. It type-checks
// dependencies from source where go vet would compile them, which takes several times as long.
package main

import (
	"golang.org/x/tools/go/analysis/multichecker"
	"golang.org/x/tools/go/analysis/suite/vet"
)

func main() { multichecker.Main(vet.Suite...) }
