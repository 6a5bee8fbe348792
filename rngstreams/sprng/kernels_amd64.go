package sprng

import "golang.org/x/sys/cpu"

// x86 has no unsigned conversion, so the portable one branches on a random bit.
func fractions(to *[batchSize]float64, words *batch) {
	if cpu.X86.HasAVX2 {
		fractionsAVX2(to, words)
	} else {
		fractionsPortable(to, words)
	}
}

func addLagged(draws *batch, next, far, near *steps) {
	if cpu.X86.HasAVX2 {
		addLaggedAVX2(draws, next, far, near)
	} else {
		addLaggedPortable(draws, next, far, near)
	}
}

//go:noescape
func addLaggedAVX2(draws *batch, next, far, near *steps)

//go:noescape
func fractionsAVX2(to *[batchSize]float64, words *batch)
