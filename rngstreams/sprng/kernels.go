package sprng

// fractionsPortable rounds each word/2^64 to the nearest float.
func fractionsPortable(to *[batchSize]float64, words *batch) {
	for i, word := range words {
		to[i] = float64(word) * 0x1p-64
	}
}

// addLaggedPortable makes an LFG's steps and draws. A draw's first step is its high half.
func addLaggedPortable(draws *batch, next, far, near *steps) {
	for i := range draws {
		first, second := far[2*i].plus(near[2*i]), far[2*i+1].plus(near[2*i+1])
		next[2*i], next[2*i+1] = first, second
		draws[i] = first.mixed()<<32 | second.mixed()
	}
}
