package rngstreams

import "math"

// Normals and exponentials come from ziggurats (Marsaglia and Tsang, 2000): the density is covered
// by layers of equal area, the low bits of a draw choose one, and the top 52 a point across it.
// Layer i reaches to edge i, and lies wholly under the density as far as edge i+1.
//
// Every product below that feeds a sum is converted to float64, which stops Go from fusing the two
// on some CPUs and not on others.

//go:generate sh -c "python3 gen/ziggurat.py > ziggurat_tables.go"

const (
	// Layers is the number of layers in each ziggurat.
	Layers = 1024
	// MaxNormal bounds the magnitude of normal draws. The mass cut off is 1e-38.
	MaxNormal = 13
	// MaxExponential bounds exponential draws. The mass cut off is 6e-53.
	MaxExponential = 128
)

// NormalLayers returns the edges X of the normal ziggurat, which decrease to 0. For code that runs
// the common case itself: with i = bits%Layers and u = Uniform(bits), the draw is x = (2u-1)*X[i]
// whenever |x| < X[i+1]. The table must not be changed.
func NormalLayers() *[Layers + 1]float64 { return &normalEdges }

// ExponentialLayers is like [NormalLayers]: the draw is x = u*X[i] whenever x < X[i+1].
func ExponentialLayers() *[Layers + 1]float64 { return &exponentialEdges }

// Normal returns draw k of a sample's stream as a standard normal.
func (key *Key) Normal(sample, k uint64) float64 {
	retries := key.retries(sample, k)
	return retries.normal(key.Bits(sample, k))
}

// Exponential returns draw k of a sample's stream as an exponential of mean 1. It can be 0.
func (key *Key) Exponential(sample, k uint64) float64 {
	retries := key.retries(sample, k)
	return retries.exponential(key.Bits(sample, k))
}

// normalPoint returns the point that bits choose, and whether it is surely under the density.
func normalPoint(bits uint64) (float64, bool) {
	layer := bits % Layers
	x := float64((2*oneToTwo(bits) - 3) * normalEdges[layer])
	return x, math.Abs(x) < normalEdges[layer+1]
}

func exponentialPoint(bits uint64) (float64, bool) {
	layer := bits % Layers
	x := float64(Uniform(bits) * exponentialEdges[layer])
	return x, x < exponentialEdges[layer+1]
}

// A retryStream supplies the further bits that one draw may need, so that the draw still takes one
// place in its stream. Block j for draw k has the high counter word 2^63 + j*2^50 + k.
type retryStream struct {
	key          *Key
	sample, high uint64
}

func (key *Key) retries(sample, k uint64) retryStream {
	return retryStream{key, sample, 1<<63 | k}
}

func (r *retryStream) next() (uint64, uint64) {
	high := r.high
	r.high += StreamLength
	return r.key.block(r.sample, high)
}

// normal completes the draw that starts with bits.
func (r *retryStream) normal(bits uint64) float64 {
	x, inside := normalPoint(bits)
	for !inside {
		layer := bits % Layers
		if layer == 0 {
			return math.Copysign(r.normalTail(), x)
		}
		var height uint64
		height, bits = r.next()
		outer, inner := normalEdges[layer], normalEdges[layer+1]
		kept := underWedge(Uniform(height), (outer-x)*(outer+x)/2, (outer-inner)*(outer+inner)/2)
		next, nextInside := normalPoint(bits)
		x, inside = keepOrReplace(kept, x, next, nextInside)
	}
	return x
}

// normalTail draws from beyond the base layer's edge, by Marsaglia's method (1964).
func (r *retryStream) normalTail() float64 {
	start := normalEdges[1]
	for {
		first, second := r.next()
		x := r.exponential(first) / start
		if y := r.exponential(second); 2*y > x*x && start+x < MaxNormal {
			return start + x
		}
	}
}

// exponential completes the draw that starts with bits. The tail is the whole distribution again,
// shifted.
func (r *retryStream) exponential(bits uint64) float64 {
	shift := 0.0
	x, inside := exponentialPoint(bits)
	for !inside {
		layer := bits % Layers
		var height uint64
		height, bits = r.next()
		outer, inner := exponentialEdges[layer], exponentialEdges[layer+1]
		kept := false
		if layer > 0 {
			kept = underWedge(Uniform(height), outer-x, outer-inner)
		} else if shift += inner; shift+inner > MaxExponential {
			shift = 0
		}
		next, nextInside := exponentialPoint(bits)
		x, inside = keepOrReplace(kept, x, next, nextInside)
	}
	return shift + x
}

// keepOrReplace returns a point and whether it ends the draw. It has no branch, since half the
// points in a wedge are kept and a CPU cannot guess which.
func keepOrReplace(kept bool, x, next float64, nextInside bool) (float64, bool) {
	var keep, done int
	if kept {
		keep = 1
	}
	if nextInside {
		done = 1
	}
	return [2]float64{next, x}[keep], keep|done != 0
}

// underWedge reports whether a point at share u of its layer's height is under the density. The
// log of the density rises by rise from the layer's outer edge to the point, and by fullRise to the
// inner edge, so the test is u*expm1(fullRise) < expm1(rise).
func underWedge(u, rise, fullRise float64) bool {
	// expm1 is so nearly straight that its chord decides almost every case.
	if gap := float64(u*fullRise) - rise; math.Abs(gap) > rise*fullRise {
		return gap < 0
	}
	top, bottom := halfExpm1(rise)
	fullTop, fullBottom := halfExpm1(fullRise)
	return u*fullTop*bottom < top*fullBottom
}

// halfExpm1 returns expm1(x)/2 as a fraction, from the (7, 7) Padé approximant of exp. It is exact
// to rounding for x up to 0.75, the largest rise in any layer.
func halfExpm1(x float64) (top, bottom float64) {
	s := x * x
	even := 17297280 + float64(s*(1995840+float64(s*(25200+float64(s*56)))))
	odd := float64(x * (8648640 + float64(s*(277200+float64(s*(1512+float64(s)))))))
	return odd, even - odd
}
