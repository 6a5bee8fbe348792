package rngstreams

import (
	"errors"
	"testing"
)

func readAll(t *testing.T, samples *Samples, sample uint64, n int) []float64 {
	t.Helper()
	draws := make([]float64, n)
	for k := 0; k < n; {
		read, err := samples.Read(draws[k:min(k+37, n)], sample, uint64(k))
		if err != nil {
			t.Fatal(err)
		}
		k += read
	}
	return draws
}

func TestSamplesShareNoDrawAndIgnoreTheOrderOfReading(t *testing.T) {
	for _, generator := range Generators()[1:] {
		inOrder, _ := generator.Samples(5, 0)
		fresh, _ := generator.Samples(5, 0)
		seen := map[[2]float64]bool{}
		numbers := []uint64{0, 1, 2, 63, 64, 65535, 65536, 1 << 30}
		var read [][]float64
		for i, sample := range numbers {
			read = append(read, readAll(t, inOrder, sample, 1+90*i))
			for k := range len(read[i]) - 1 {
				if pair := [2]float64(read[i][k:]); seen[pair] {
					t.Fatalf("%s: sample %d repeats a draw at %d", generator.Name, sample, k)
				} else {
					seen[pair] = true
				}
			}
		}
		for i := len(numbers) - 1; i >= 0; i-- {
			last, one := len(read[i])-1, make([]float64, 1)
			if _, err := fresh.Read(one, numbers[i], uint64(last)); err != nil || one[0] != read[i][last] {
				t.Errorf("%s: draw %d of sample %d depends on what was read before; error %v", generator.Name, last, numbers[i], err)
			}
		}
		if read[0][0] != openStream(t, generator, 5).Float64() {
			t.Errorf("%s: sample 0 does not start stream 0", generator.Name)
		}
		if _, err := fresh.Read(read[0], 0, 1<<62); !errors.Is(err, ErrUsedUp) {
			t.Errorf("%s: a draw far past the end gave %v", generator.Name, err)
		}
	}
}

func openStream(t *testing.T, generator Generator, seed uint64) Source {
	t.Helper()
	source, err := generator.Open(seed, 0)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestALabelGivesOtherDrawsOrIsRefused(t *testing.T) {
	for _, generator := range Generators()[1:] {
		labelled, err := generator.Samples(5, 1)
		if (err == nil) != (generator.labelled != nil) {
			t.Errorf("%s: %v", generator.Name, err)
		} else if err == nil && readAll(t, labelled, 0, 1)[0] == openStream(t, generator, 5).Float64() {
			t.Errorf("%s ignores the label", generator.Name)
		}
	}
}
