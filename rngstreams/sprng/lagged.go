package sprng

import (
	"math/big"
	"math/bits"
	"slices"

	"github.com/montemesh/montemesh/rngstreams/internal/recurrence"
)

// lags define a sequence in which v[n] combines v[n-long] and v[n-short].
type lags struct {
	long, short int
	odd         int // the one starting value that is made odd, which gives the full period
}

var lagTable = [...]lags{
	{17, 5, 10}, {31, 6, 2}, {55, 24, 11}, {63, 31, 14}, {127, 97, 21}, {521, 353, 100},
	{521, 168, 83}, {607, 334, 166}, {607, 273, 105}, {1279, 418, 208}, {1279, 861, 233},
}

const (
	lfgDigitBits  = 31
	mlfgDigitBits = 61
	seedMask      = 0x372F05AC
)

// linear is the recurrence of the sums, or of the products' exponents.
func (l lags) linear() recurrence.Linear {
	taps := make([]uint64, l.long)
	taps[0], taps[l.long-l.short] = 1, 1
	return recurrence.Linear{Taps: taps}
}

// start returns the starting values, oldest first, of the sequence with that number. Each carries one
// of the number's digits, which puts different numbers on different cycles.
func (l lags) start(family Family, seed uint64, number *big.Int) []uint64 {
	digitBits := family.digitBits()
	mask := uint64(1)<<digitBits - 1
	digit := func(i int) uint64 {
		rest := new(big.Int).Rsh(number, uint(i*digitBits))
		return rest.And(rest, new(big.Int).SetUint64(mask)).Uint64()
	}

	low := uint64(uint32(digit(0) ^ seed ^ seedMask))
	high := low
	if family == MLFG {
		high = digit(0) >> 32
	}
	if low == 0 {
		low = seedMask
	}
	noise := scramble(scramble(high<<32 | low))

	values := make([]uint64, l.long)
	values[0] = 2 * digit(0)
	for i := 1; i < l.long-1; i++ {
		noise = scramble(noise)
		// SPRNG extends the sign of the low half over the high one.
		word := noise | uint64(int64(int32(noise)))
		if i*digitBits < number.BitLen() {
			word ^= digit(i)
		}
		values[i] = 2 * (word & mask)
	}
	values[l.odd]++
	slices.Reverse(values)
	return values
}

// scramble is SPRNG's version of 64 steps of a shift register.
func scramble(word uint64) uint64 {
	next := (word ^ word>>1 ^ word>>3 ^ word>>4) & (1<<60 - 1)
	for i, mask := range [...]uint64{0x1BB0000000, 0x2D60000000, 0x5AC0000000, 0xAF80000000} {
		next |= uint64(bits.OnesCount64(word&mask)&1) << (60 + i)
	}
	return next
}

// An lfg mixes two sequences of sums modulo 2^32.
type lfg struct{ history[pair] }

type pair struct{ x, y uint32 }

// An LFG takes two steps for each draw.
type steps [2 * batchSize]pair

func (p pair) plus(q pair) pair { return pair{p.x + q.x, p.y + q.y} }
func (p pair) mixed() uint64    { return uint64(p.y&^1 ^ p.x>>1) }

func pairs(x, y []uint64) []pair {
	both := make([]pair, len(x))
	for i := range both {
		both[i] = pair{uint32(x[i]), uint32(y[i])}
	}
	return both
}

func newLFG(id identity) core {
	l := lagTable[(id.param+len(lagTable)-1)%len(lagTable)]
	even := new(big.Int).Lsh(id.number, 1)
	g := &lfg{newHistory(l, pairs(l.start(LFG, id.seed, even), l.start(LFG, id.seed, new(big.Int).SetBit(even, 0, 1))))}
	discards := 8
	if id.deep {
		discards = 128
	}
	g.discard(discards, pair.plus)
	return g
}

func (g *lfg) fill(draws *batch) {
	next, far, near := g.grow(len(steps{}))
	addLagged(draws, (*steps)(next), (*steps)(far), (*steps)(near))
}

func (g *lfg) jump(n uint64) {
	x, y := make([]uint64, g.long), make([]uint64, g.long)
	for i, p := range g.window() {
		x[i], y[i] = uint64(p.x), uint64(p.y)
	}
	distance := new(big.Int).SetUint64(2 * n)
	g.linear().Jump(x, distance)
	g.linear().Jump(y, distance)
	copy(g.window(), pairs(x, y))
}

// An mlfg is a sequence of odd products modulo 2^64.
type mlfg struct{ history[uint64] }

func times(a, b uint64) uint64 { return a * b }

func newMLFG(id identity) core {
	l := lagTable[id.param]
	x := l.start(MLFG, id.seed, id.number)
	for i, exponent := range x {
		x[i] = productOfPowers([]uint64{3}, []uint64{exponent})
	}
	for _, age := range [...]int{3, 4, 5, 9, 11, 12, 14} {
		x[l.long-1-age] = -x[l.long-1-age]
	}
	g, discards := &mlfg{newHistory(l, x)}, 4
	if id.deep {
		discards = 124
	}
	g.discard(discards, times)
	return g
}

func (g *mlfg) fill(draws *batch) {
	a, b, c := g.grow(batchSize)
	next, far, near := (*batch)(a), (*batch)(b), (*batch)(c)
	for i := range draws {
		x := far[i] * near[i]
		next[i], draws[i] = x, x>>12<<12
	}
}

func (g *mlfg) jump(n uint64) {
	values := slices.Clone(g.window())
	g.discard(1, times)
	values = append(values, g.window()...)
	exponents := g.linear().Weights(new(big.Int).SetUint64(n))
	for i := range g.long {
		g.window()[i] = productOfPowers(values[i:], exponents)
	}
}

func productOfPowers(bases, exponents []uint64) uint64 {
	product := uint64(1)
	for bit := 63; bit >= 0; bit-- {
		product *= product
		for i, exponent := range exponents {
			product *= 1 + (bases[i]-1)*(exponent>>bit&1)
		}
	}
	return product
}
