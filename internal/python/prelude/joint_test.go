package prelude_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

// checkJointFit draws vectors of three items, and tests how many fall in each cell against its chance.
// Cells in which few are expected count as one.
func checkJointFit(t *testing.T, call string, cellOf func(x [3]float64) [3]int, chances map[[3]int]float64) {
	t.Helper()
	drawn, counts, n := sample(t, "return rng."+call, *draws), map[[3]int]float64{}, float64(*draws)
	for i := range *draws {
		counts[cellOf([3]float64{drawn[0][i], drawn[1][i], drawn[2][i]})]++
	}
	statistic, cells, restExpected, restCount := 0.0, 0.0, n, n
	for cell, chance := range chances {
		if expected := chance * n; expected >= 10 {
			statistic += (counts[cell] - expected) * (counts[cell] - expected) / expected
			cells, restExpected, restCount = cells+1, restExpected-expected, restCount-counts[cell]
		}
	}
	statistic += (restCount - restExpected) * (restCount - restExpected) / max(restExpected, 5)
	if p := (distuv.ChiSquared{K: cells}).Survival(statistic); cells < 4 || !(p > 1e-4) {
		t.Errorf("%s: chi-square %.0f on %v cells", call, statistic, cells)
	}
}

// checkUniform is for a function that makes independent uniforms of a vector (Rosenblatt, 1952).
func checkUniform(t *testing.T, call string, uniforms int, transform func(x [3]float64) [3]float64) {
	t.Helper()
	const side = 8
	chances := map[[3]int]float64{}
	for _, cell := range combin.Cartesian([]int{side, side, side}[:uniforms]) {
		chances[[3]int(append(cell, 0))] = math.Pow(side, -float64(uniforms))
	}
	checkJointFit(t, call, func(x [3]float64) (cell [3]int) {
		for i, u := range transform(x) {
			cell[i] = min(int(side*u), side-1)
		}
		return cell
	}, chances)
}

// checkCounts is for vectors of counts that add up to n.
func checkCounts(t *testing.T, call string, n int, logChance func(counts [3]int) float64) {
	t.Helper()
	chances := map[[3]int]float64{}
	for i := range n + 1 {
		for j := range n + 1 - i {
			chances[[3]int{i, j, n - i - j}] = math.Exp(logChance([3]int{i, j, n - i - j}))
		}
	}
	checkJointFit(t, call, func(x [3]float64) [3]int { return [3]int{int(x[0]), int(x[1]), int(x[2])} }, chances)
}

func logChoose(n, k int) float64 {
	if k > n {
		return math.Inf(-1)
	}
	return combin.LogGeneralizedBinomial(float64(n), float64(k))
}

// The arguments lie on both sides of each change of method, and far out.
func TestVectorsFitTheirJointDistributions(t *testing.T) {
	for _, a := range [][3]float64{{2, 3, 5}, {1, 1, 1}, {0.999, 4, 0.3}, {0.2, 0.1, 0.3}, {1e4, 3, 2e4}} {
		checkUniform(t, fmt.Sprintf("dirichlet([%v, %v, %v])", a[0], a[1], a[2]), 2, func(x [3]float64) [3]float64 {
			return [3]float64{
				distuv.Beta{Alpha: a[0], Beta: a[1] + a[2]}.CDF(x[0]), distuv.Beta{Alpha: a[1], Beta: a[2]}.CDF(x[1] / (x[1] + x[2])),
			}
		})
	}
	for _, c := range [][6]float64{{4, -1.5, 0.3, 1, 0.2, 9}, {1, 0.999999, 0, 1, 0, 1}, {1e-12, 0.5, 0, 1e12, 1e5, 1}} {
		var factor mat.Cholesky
		var lower mat.TriDense
		factor.Factorize(mat.NewSymDense(3, []float64{c[0], c[1], c[2], c[1], c[3], c[4], c[2], c[4], c[5]}))
		factor.LTo(&lower)
		call := fmt.Sprintf("multivariate_normal([0, 1, 2], [[%[1]v, %[2]v, %[3]v], [%[2]v, %[4]v, %[5]v], [%[3]v, %[5]v, %[6]v]])", c[0], c[1], c[2], c[3], c[4], c[5])
		checkUniform(t, call, 3, func(x [3]float64) (u [3]float64) {
			for i := range x {
				x[i] -= float64(i)
				for j := range i {
					x[i] -= lower.At(i, j) * x[j]
				}
				x[i] /= lower.At(i, i)
				u[i] = distuv.UnitNormal.CDF(x[i])
			}
			return u
		})
	}
	for n, p := range map[int][3]float64{3: {0.2, 0.3, 0.5}, 30: {0.3, 0.6, 0.1}, 60: {0.2, 0.1, 0.7}, 400: {0.001, 0.9, 0.099}} {
		checkCounts(t, fmt.Sprintf("multinomial(%d, [%v, %v, %v])", n, p[0], p[1], p[2]), n, func(k [3]int) float64 {
			return logChoose(n, k[0]) + logChoose(n-k[0], k[1]) +
				float64(k[0])*math.Log(p[0]) + float64(k[1])*math.Log(p[1]) + float64(k[2])*math.Log(p[2])
		})
	}
	for n, m := range map[int][3]int{4: {5, 2, 7}, 50: {16, 17, 100}, 120: {30, 100, 40}, 200: {20, 100_000, 5000}} {
		checkCounts(t, fmt.Sprintf("multivariate_hypergeometric([%d, %d, %d], %d)", m[0], m[1], m[2], n), n, func(k [3]int) float64 {
			return logChoose(m[0], k[0]) + logChoose(m[1], k[1]) + logChoose(m[2], k[2]) - logChoose(m[0]+m[1]+m[2], n)
		})
	}
}

// A few positions are drawn without an array, and more with one.
func TestChoicesWithoutReplacementAreEquallyLikely(t *testing.T) {
	for call, n := range map[string]int{"choice(7, 3, replace=False)": 7, "choice(14, 13, replace=False)[10:]": 14, "permutation(4)[1:]": 4} {
		chances := map[[3]int]float64{}
		for _, chosen := range combin.Permutations(n, 3) {
			chances[[3]int(chosen)] = 1 / float64(n*(n-1)*(n-2))
		}
		checkJointFit(t, call, func(x [3]float64) [3]int { return [3]int{int(x[0]), int(x[1]), int(x[2])} }, chances)
	}
}
