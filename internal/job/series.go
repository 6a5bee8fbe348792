// Package job holds what a user asks for, as immutable values with one encoding each.
package job

// Numerics is the version of everything that fixes a sample's bits: the generator, the
// samplers, the maths functions and the meaning of the language.
const Numerics = 1

// DefaultGenerator is the generator that a series draws from unless the job says otherwise.
const DefaultGenerator = "ars7"

// DefaultMaxSteps is how many loop iterations one sample may take unless the job says otherwise.
const DefaultMaxSteps = 1_000_000_000

// A Model is the user's code.
type Model struct {
	File     string // base name, for messages
	Source   string
	Function string
	// Modules holds the texts of the user's own modules that it imports, by their paths in its folder.
	Modules map[string]string
	// Program is nil if the model is Python to compile.
	Program *Program
}

// A Series is all that fixes the samples. It has no count.
type Series struct {
	Model Model
	// Params holds the parameters that differ from their defaults, as int64, float64, bool or string,
	// or as an array of them, a []any.
	Params map[string]any
	// Data holds the tables and arrays that the model reads.
	Data      map[string]*Data
	Generator string
	Seed      uint64
	Stream    uint64
	MaxSteps  uint64
	Numerics  int
	Stage     Stage
	Tallied   Tallied
}
