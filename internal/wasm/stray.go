package wasm

import "regexp"

// Every sample starts from one memory, so the top-level functions of Go's math/rand would give them
// all the same numbers. Their source, known by its name, is made to trap.
var strayGenerator = regexp.MustCompile(`math_rand(_v2)?\._*runtimeSource_*\.`)

const strayMessage = "it called a top-level function of math/rand, which would give every sample the same numbers; " +
	"draw from montemesh's package wasm"

// trap is the text of a function with no locals that does nothing else.
var trap = []byte{0, 0, opEnd}
