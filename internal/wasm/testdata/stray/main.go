// Command stray draws from math/rand in samples 1 and 2.
package main

import (
	old "math/rand"
	"math/rand/v2"

	"github.com/montemesh/montemesh/bindings/wasm"
)

func init() {
	wasm.Model(func() func(uint64) {
		value := wasm.Output("value")
		return func(sample uint64) {
			switch sample {
			case 1:
				*value = rand.Float64()
			case 2:
				*value = old.NormFloat64()
			}
		}
	})
}

func main() {}
