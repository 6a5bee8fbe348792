package tally

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// eachKernelSet runs a test on the portable kernels and on the fastest that this CPU has.
func eachKernelSet(t *testing.T, test func(*testing.T, *Accumulator)) {
	for name, set := range map[string]*kernels{"portable": &portableKernels, "fastest": chooseKernels()} {
		t.Run(name, func(t *testing.T) {
			acc := NewAccumulator(1)
			acc.kernels = set
			test(t, acc)
		})
	}
}

// checkAdd adds the blocks, and fails unless that is the same as adding their values one by one.
func checkAdd(t *testing.T, acc *Accumulator, blocks ...[]float64) {
	t.Helper()
	reference := NewAccumulator(1)
	for _, block := range blocks {
		before := slices.Clone(block)
		acc.Add(0, block)
		if !slices.Equal(block, before) {
			t.Fatal("Add changed its values")
		}
		for i := range block {
			reference.Add(0, block[i:i+1])
		}
	}
	if got, want := acc.Take(), reference.Take(); !got.Equal(want) {
		t.Fatalf("got  %x\nwant %x", got.bytes(), want.bytes())
	}
}

// One accumulator meets every kind of block after every other, at any length and alignment.
func TestKernelsFollowChangingValues(t *testing.T) {
	eachKernelSet(t, func(t *testing.T, acc *Accumulator) {
		rng := rand.New(rand.NewPCG(5, 6))
		populations := slices.Concat(everyday, extreme)
		for _, edge := range []int{-maxTop, maxTop} {
			populations = append(populations, population{draw: binades(edge-40, 40)}, population{draw: binades(edge-2, 2)})
		}
		block := func(p population) []float64 { return p.sample(rng, 4+rng.IntN(1500))[rng.IntN(4):] }
		for _, first := range populations {
			for _, second := range populations {
				checkAdd(t, acc, block(first), block(second), block(first))
			}
		}
	})
}

// A single value that is just on or just off the grid, at either end, must be noticed in any position.
func TestKernelsNoticeOneOddValue(t *testing.T) {
	eachKernelSet(t, func(t *testing.T, acc *Accumulator) {
		rng := rand.New(rand.NewPCG(7, 8))
		for _, draw := range []func(*rand.Rand) float64{oneOf(0, 1), binades(0, 1), binades(-30, 31)} {
			usual := population{draw: draw}.sample(rng, 2*chunkSize+stride)
			for exp := -110; exp <= 40; exp++ {
				for _, odd := range []float64{1, -1, math.Nextafter(1, 0), -math.Nextafter(1, 2), binades(0, 1)(rng)} {
					block := slices.Clone(usual)
					block[rng.IntN(len(block))] = math.Ldexp(odd, exp)
					checkAdd(t, acc, usual, block, usual)
				}
			}
			block := slices.Clone(usual)
			block[9] = -math.SmallestNonzeroFloat64
			checkAdd(t, acc, usual, block)
		}
	})
}

// Values whose pieces are all as large as they can be fill the sums and the totals quickest.
func TestKernelsDoNotOverflow(t *testing.T) {
	eachKernelSet(t, func(t *testing.T, acc *Accumulator) {
		half := func(pieces int) float64 { return power2(-reach(pieces) - 1) }
		for _, x := range []float64{
			1 - 2*half(1), 1 - half(1), 1 - half(1) - half(2), 1 - half(1) + half(2), math.Nextafter(1, 0),
			half(1) - half(2), half(2) - half(3), half(2) + half(3), half(1) - half(2) + half(3),
		} {
			for _, sign := range []float64{1, -1} {
				block := slices.Repeat([]float64{sign * x}, blockSize)
				block[0] = 0.5 // fixes the top at 0
				if math.Abs(x) < half(1) {
					block[1] = power2(-reach(allPieces) + 1) // rules out the shortcuts
				}
				checkAdd(t, acc, slices.Repeat([][]float64{block}, 3*maxBlocks)...)
			}
		}
	})
}
