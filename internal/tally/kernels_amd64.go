package tally

import "github.com/montemesh/montemesh/rngstreams"

func chooseKernels() *kernels {
	// An instruction set that cannot be had is reported when a model is compiled.
	if isa, _ := rngstreams.ISA(); isa == rngstreams.AVX2 {
		return &avx2Kernels
	}
	return &portableKernels
}

var avx2Kernels = kernels{
	survey:    surveyAVX2,
	fold:      fold4AVX2,
	sift:      siftAVX2,
	shortcuts: []shortcut{{1, fold1AVX2}, {3, fold3AVX2}},
}

// packing gives, for each 4-bit mask, the indices of the 32-bit words that bring its lanes to the front.
//
//nolint:unused // the assembly uses it
var packing = func() (table [1 << lanes][2 * lanes]byte) {
	for mask := range table {
		words := table[mask][:0]
		for lane := range byte(lanes) {
			if mask>>lane&1 == 1 {
				words = append(words, 2*lane, 2*lane+1)
			}
		}
	}
	return table
}()

//go:noescape
func surveyAVX2(values []float64) (e extent)

//go:noescape
func fold1AVX2(into *grid, values []float64) (done int, low, high float64)

//go:noescape
func fold3AVX2(into *grid, values []float64) (done int, low, high float64)

//go:noescape
func fold4AVX2(into *grid, values []float64)

//go:noescape
func siftAVX2(values []float64, low, high float64, picked, rest *[blockSize]float64) int
