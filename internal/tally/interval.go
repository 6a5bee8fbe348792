package tally

import "math/big"

// z95 is the 97.5% quantile of the standard normal distribution.
const z95 = 1.959963984540054

// studentInterval returns mean ± t × stdErr for n values.
func studentInterval(mean, stdErr *big.Rat, n uint64) [2]float64 {
	halfWidth := new(big.Rat).SetFloat64(Student95(n - 1))
	return around(mean, halfWidth.Mul(halfWidth, stdErr))
}

// proportionInterval returns Wilson's score interval for a share p of hits in n trials. With no
// hits or no misses, the doubt is all on one side, and it returns the bound of the rule of three.
func proportionInterval(p *big.Rat, n uint64) [2]float64 {
	q := new(big.Rat).Sub(big.NewRat(1, 1), p)
	switch {
	case p.Sign() == 0:
		return [2]float64{0, unseen(n)}
	case q.Sign() == 0:
		return [2]float64{1 - unseen(n), 1}
	}

	// With c = z²/n, the interval is (p + c/2 ± √(c (p q + c/4))) / (1 + c).
	c := over(new(big.Rat).SetFloat64(z95*z95), n)
	scale := new(big.Rat).Add(big.NewRat(1, 1), c)
	centre := new(big.Rat).Add(p, over(c, 2))
	spread := new(big.Rat).Mul(p, q)
	spread = sqrt(spread.Mul(c, spread.Add(spread, over(c, 4))))
	return around(centre.Quo(centre, scale), spread.Quo(spread, scale))
}

// unseen returns a 95% upper bound on the chance of an event that n trials never showed.
func unseen(n uint64) float64 { return min(3/float64(n), 1) }

func around(centre, halfWidth *big.Rat) [2]float64 {
	low, _ := new(big.Rat).Sub(centre, halfWidth).Float64()
	high, _ := new(big.Rat).Add(centre, halfWidth).Float64()
	return [2]float64{low, high}
}

// Student95 returns the 97.5% quantile of Student's t with so many degrees of freedom, to within 1e-8.
func Student95(degrees uint64) float64 {
	if degrees <= uint64(len(studentTable)) {
		return studentTable[degrees-1]
	}
	// Fisher's expansion in 1/degrees. It has no products, so no compiler can fuse a step.
	tail := 0.0
	for _, term := range [...]float64{0.7328982119816051, 1.5895340533938225, 2.555849679507722, 2.8224986157396112, 2.372271230298562} {
		tail = (tail + term) / float64(degrees)
	}
	return z95 + tail
}

var studentTable = [...]float64{
	12.706204736174705, 4.302652729749464, 3.1824463052837095, 2.7764451051977943, 2.5705818356363155,
	2.44691185114497, 2.3646242515927853, 2.3060041352041667, 2.2621571627982053, 2.228138851986275,
	2.2009851600916397, 2.178812829667229, 2.1603686564627926, 2.144786687917804, 2.1314495455597755,
	2.1199052992212546, 2.109815577833317, 2.1009220402410387, 2.0930240544083096, 2.085963447265865,
}
