//go:build !amd64

package sprng

func fractions(to *[batchSize]float64, words *batch) { fractionsPortable(to, words) }

func addLagged(draws *batch, next, far, near *steps) { addLaggedPortable(draws, next, far, near) }
