package rngstreams

import (
	"fmt"
	"os"
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

// The instruction sets that ISA can choose. All give the same bits.
const (
	AVX2     = "avx2" // with FMA and AES-NI
	Portable = "portable"
)

// ISA returns the instruction set that vector code should use: the one that the environment
// variable MONTEMESH_ISA names, or else the fastest that this CPU has.
func ISA() (string, error) {
	hasAVX2 := runtime.GOARCH == "amd64" && cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.AESNI)
	return chooseISA(os.Getenv("MONTEMESH_ISA"), hasAVX2)
}

// HasVAES reports whether this CPU runs AES rounds on 256-bit vectors.
func HasVAES() bool { return cpuid.CPU.Supports(cpuid.AVX2, cpuid.VAES) }

func chooseISA(asked string, hasAVX2 bool) (string, error) {
	best := Portable
	if hasAVX2 {
		best = AVX2
	}
	switch asked {
	case "", best:
		return best, nil
	case Portable:
		return Portable, nil
	case AVX2:
		return "", fmt.Errorf("MONTEMESH_ISA is avx2, but this CPU lacks AVX2, FMA or AES-NI; unset it to use %s", best)
	case "avx512", "neon":
		return "", fmt.Errorf("MONTEMESH_ISA is %s, but this build has no such back end; unset it to use %s", asked, best)
	}
	return "", fmt.Errorf("MONTEMESH_ISA is %q, which is not one of avx512, avx2, neon and portable; unset it to use %s", asked, best)
}
