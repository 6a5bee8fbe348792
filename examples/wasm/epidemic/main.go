//go:build wasip1

// Epidemic follows an outbreak from one case, event by event.
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o epidemic.wasm ./examples/wasm/epidemic
//	montemesh run epidemic.wasm --samples 1e4 --set r0=1.5,2
package main

import "github.com/montemesh/montemesh/bindings/wasm"

func init() { wasm.Model(setup) }

func main() {}

func setup() func(uint64) {
	r0, people := wasm.Number("r0", 2), float64(wasm.Integer("people", 2000))
	major, infected := wasm.Output("major"), wasm.Output("infected")
	wasm.Share(64)
	return func(uint64) {
		susceptible, ill := people-1, 1
		for ill > 0 {
			if spread := r0 * susceptible / people; wasm.Uniform()*(1+spread) < spread {
				susceptible--
				ill++
			} else {
				ill--
			}
		}
		if share := 1 - susceptible/people; share > 0.1 {
			*major, *infected = 1, share
		} else {
			*infected = wasm.Skip()
		}
	}
}
