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

// An lfg mixes two sequences of sums modulo 2^32. It makes a window of each at a time.
type lfg struct {
	lags
	x, y []uint64
	used int
}

func newLFG(id identity) core {
	l := lagTable[(id.param+len(lagTable)-1)%len(lagTable)]
	even := new(big.Int).Lsh(id.number, 1)
	g := &lfg{l, l.start(LFG, id.seed, even), l.start(LFG, id.seed, new(big.Int).SetBit(even, 0, 1)), l.long}
	discards := 8
	if id.deep {
		discards = 128
	}
	for range discards {
		g.refill()
	}
	g.used = l.long
	return g
}

func (g *lfg) refill() {
	g.addLagged(0, g.short, g.long-g.short)
	g.addLagged(g.short, g.long-g.short, 0)
	g.used = 0
}

// addLagged adds n values of each sequence to n others, in order.
func (g *lfg) addLagged(to, n, from int) {
	x, y, oldX, oldY := g.x[to:][:n], g.y[to:][:n], g.x[from:][:n], g.y[from:][:n]
	for i := range x {
		x[i] += oldX[i]
		y[i] += oldY[i]
	}
}

// fill takes two steps for each draw, and puts the first in the high half.
func (g *lfg) fill(draws *batch) {
	var steps [2 * len(draws)]uint32
	for rest := steps[:]; len(rest) > 0; {
		if g.used == g.long {
			g.refill()
		}
		n := min(len(rest), g.long-g.used)
		x, y := g.x[g.used:][:n], g.y[g.used:][:n]
		for i := range rest[:n] {
			rest[i] = uint32(y[i])&^1 ^ uint32(x[i])>>1
		}
		rest, g.used = rest[n:], g.used+n
	}
	for i := range draws {
		draws[i] = uint64(steps[2*i])<<32 | uint64(steps[2*i+1])
	}
}

func (g *lfg) jump(n uint64) {
	steps := new(big.Int).SetUint64(2 * n)
	g.linear().Jump(g.x, steps)
	g.linear().Jump(g.y, steps)
}

// An mlfg is a sequence of odd products modulo 2^64. It makes a window at a time.
type mlfg struct {
	lags
	x    []uint64
	used int
}

func newMLFG(id identity) core {
	l := lagTable[id.param]
	g := &mlfg{lags: l, x: l.start(MLFG, id.seed, id.number)}
	for i, exponent := range g.x {
		g.x[i] = productOfPowers([]uint64{3}, []uint64{exponent})
	}
	for _, age := range [...]int{3, 4, 5, 9, 11, 12, 14} {
		g.x[l.long-1-age] = -g.x[l.long-1-age]
	}
	discards := 4
	if id.deep {
		discards = 124
	}
	for range discards {
		g.refill()
	}
	g.used = l.long
	return g
}

func (g *mlfg) refill() {
	multiplyInto(g.x[:g.short], g.x[g.long-g.short:])
	multiplyInto(g.x[g.short:], g.x)
	g.used = 0
}

func multiplyInto(products, values []uint64) {
	values = values[:len(products)]
	for i := range products {
		products[i] *= values[i]
	}
}

func (g *mlfg) fill(draws *batch) {
	for rest := draws[:]; len(rest) > 0; {
		if g.used == g.long {
			g.refill()
		}
		n := min(len(rest), g.long-g.used)
		for i, x := range g.x[g.used:][:n] {
			rest[i] = x >> 12 << 12
		}
		rest, g.used = rest[n:], g.used+n
	}
}

func (g *mlfg) jump(n uint64) {
	following := mlfg{lags: g.lags, x: slices.Clone(g.x)}
	following.refill()
	values := slices.Concat(g.x, following.x)
	exponents := g.linear().Weights(new(big.Int).SetUint64(n))
	for i := range g.x {
		g.x[i] = productOfPowers(values[i:], exponents)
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
