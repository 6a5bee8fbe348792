package mrg32k3a

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// NormalOfR makes a standard normal of two draws, as R's rnorm does by inversion. Unlike the other
// draws, its last bits may differ between CPUs, as R's own do.
func (s *Stream) NormalOfR() float64 {
	return mathext.NormalQuantile((math.Floor(s.Float64()*0x1p27) + s.Float64()) * 0x1p-27)
}
