package sprng

import (
	"math"
	"slices"
	"sync"
)

// A primeLadder numbers the odd primes downward from top. It sieves a span at a time, and remembers
// how many primes each span held and the primes of the last, so nearby streams open quickly.
type primeLadder struct {
	top uint64

	mu       sync.Mutex
	divisors []uint64 // the odd primes up to the root of top
	ends     []uint64 // for each span, the count of primes in it and above it
	lastSpan int
	last     []uint64
}

// spanOdds is how many odd numbers a span holds.
const spanOdds = 1 << 17

func (l *primeLadder) prime(number uint64) uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	for found := uint64(0); len(l.ends) == 0 || l.ends[len(l.ends)-1] <= number; {
		if len(l.ends) > 0 {
			found = l.ends[len(l.ends)-1]
		}
		l.ends = append(l.ends, found+uint64(len(l.span(len(l.ends)))))
	}
	span, _ := slices.BinarySearch(l.ends, number+1)
	primes := l.span(span)
	return primes[uint64(len(primes))-(l.ends[span]-number)]
}

// span returns the primes of a span, in falling order.
func (l *primeLadder) span(span int) []uint64 {
	if l.last == nil {
		// Sieving by every odd number will do for these few.
		root := uint64(math.Sqrt(float64(l.top))) | 1
		var odds []uint64
		for d := uint64(3); d*d <= root; d += 2 {
			odds = append(odds, d)
		}
		l.divisors = sieve(root, odds)
	}
	if l.last == nil || span != l.lastSpan {
		l.lastSpan, l.last = span, sieve(l.top-2*spanOdds*uint64(span), l.divisors)
	}
	return l.last
}

// sieve returns, falling from the odd number high, the odd primes of one span.
func sieve(high uint64, divisors []uint64) []uint64 {
	composite := make([]bool, min(spanOdds, high/2))
	for _, d := range divisors {
		if d*d > high {
			continue
		}
		// Entry i stands for high - 2i. Strike the odd multiples of d, down to its square.
		end := min(uint64(len(composite)), (high-d*d)/2+1)
		for i := (high - d) / 2 % d; i < end; i += d {
			composite[i] = true
		}
	}
	var primes []uint64
	for i, struck := range composite {
		if !struck {
			primes = append(primes, high-2*uint64(i))
		}
	}
	return primes
}
