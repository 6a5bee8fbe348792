package tally

import "github.com/montemesh/montemesh/rngstreams"

func chooseKernels() *kernels {
	// An instruction set that cannot be had is reported when a model is compiled.
	if isa, _ := rngstreams.ISA(); isa == rngstreams.NEON {
		return &neonKernels
	}
	return &portableKernels
}

var neonKernels = kernels{
	survey:    surveyNEON,
	fold:      fold4NEON,
	sift:      siftPortable, // two lanes would gain nothing
	shortcuts: []shortcut{{1, fold1NEON}, {3, fold3NEON}},
}

//go:noescape
func surveyNEON(values []float64) (e extent)

//go:noescape
func fold1NEON(into *grid, values []float64) (done int, low, high float64)

//go:noescape
func fold3NEON(into *grid, values []float64) (done int, low, high float64)

//go:noescape
func fold4NEON(into *grid, values []float64)
