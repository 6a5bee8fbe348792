package sprng

import (
	"math/big"

	"github.com/montemesh/montemesh/rngstreams/internal/recurrence"
)

var (
	multipliers48 = [...]uint64{
		0x2875A2E7B175, 0x5DEECE66D, 0x3EAC44605265, 0x275B38EB4BBD, 0x1EE1429CC9F5, 0x739A9CB08605, 0x3228D7CC25F5,
	}
	multipliers64 = [...]uint64{0x27BB2EE687B0B0FD, 0x2C6FE96EE78B6955, 0x369DEA0F31A53F85}

	// Each stream adds its own prime.
	addends48 = primeLadder{top: 11863279}
	addends64 = primeLadder{top: 3037000493}
)

// An lcg steps x to multiplier*x + addend, modulo 2^64. The 48-bit family uses the top 48 bits.
type lcg struct{ x, multiplier, addend uint64 }

func newLCG48(id identity) core {
	number := id.number.Uint64()
	g := &lcg{(0x2BC68CFE166D ^ id.seed<<16) << 16, multipliers48[id.param], addends48.prime(number) << 16}
	g.jump(29 * number)
	return g
}

func newLCG64(id identity) *lcg {
	number := id.number.Uint64()
	g := &lcg{0x2BC6FFFF8CFE166D ^ id.seed<<33 ^ number, multipliers64[id.param], addends64.prime(number)}
	g.jump(127 * number)
	return g
}

func (g *lcg) fill(draws *batch) {
	// Four steps at a time shorten the chain of multiplications that each wait for the last.
	x, m1, a1 := g.x, g.multiplier, g.addend
	m2, a2 := m1*m1, m1*a1+a1
	m4, a4 := m2*m2, m2*a2+a2
	for i := 0; i < len(draws)-3; i += 4 {
		first := m1*x + a1
		draws[i], draws[i+1], draws[i+2] = first, m2*x+a2, m2*first+a2
		x = m4*x + a4
		draws[i+3] = x
	}
	g.x = x
}

func (g *lcg) jump(n uint64) {
	for multiplier, addend := g.multiplier, g.addend; n > 0; n >>= 1 {
		if n&1 == 1 {
			g.x = multiplier*g.x + addend
		}
		multiplier, addend = multiplier*multiplier, multiplier*addend+addend
	}
}

// A cmrg adds y[n] = cmrgNear*y[n-1] + cmrgFar*y[n-5] mod 2^31-1 to the top half of an lcg.
type cmrg struct {
	lcg lcg
	y   [5]uint64 // oldest first
}

const cmrgNear, cmrgFar, cmrgModulus = 107374182, 104480, 1<<31 - 1

func newCMRG(id identity) core {
	g := &cmrg{*newLCG64(id), [5]uint64{1, 1, 1, 1, 1}}
	g.jumpY(127 * id.number.Uint64())
	return g
}

func (g *cmrg) fill(draws *batch) {
	g.lcg.fill(draws)
	a, b, c, d, e := g.y[0], g.y[1], g.y[2], g.y[3], g.y[4]
	for i := range draws {
		// Like SPRNG's, this reduction leaves the modulus in place of 0.
		y := cmrgNear*e + cmrgFar*a
		y = y&cmrgModulus + y>>31
		a, b, c, d, e = b, c, d, e, y&cmrgModulus+y>>31
		draws[i] += e << 32
	}
	g.y = [5]uint64{a, b, c, d, e}
}

func (g *cmrg) jump(n uint64) {
	g.lcg.jump(n)
	g.jumpY(n)
}

func (g *cmrg) jumpY(n uint64) {
	r := recurrence.Linear{Taps: []uint64{cmrgFar, 0, 0, 0, cmrgNear}, Modulus: cmrgModulus}
	r.Jump(g.y[:], new(big.Int).SetUint64(n))
}
