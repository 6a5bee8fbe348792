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
	NEON     = "neon" // with the AES instructions
	Portable = "portable"
)

// ISA returns the instruction set that vector code should use: the one that the environment
// variable MONTEMESH_ISA names, or else the fastest that this CPU has.
func ISA() (string, error) {
	best := Portable
	switch {
	case runtime.GOARCH == "amd64" && hasAES && cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3):
		best = AVX2
	case runtime.GOARCH == "arm64" && hasAES: // Go itself needs NEON there, and FMA is part of it
		best = NEON
	}
	return chooseISA(os.Getenv("MONTEMESH_ISA"), best)
}

// HasVAES reports whether this CPU runs AES rounds on 256-bit vectors.
func HasVAES() bool { return cpuid.CPU.Supports(cpuid.AVX2, cpuid.VAES) }

func chooseISA(asked, best string) (string, error) {
	switch asked {
	case "", best:
		return best, nil
	case Portable:
		return Portable, nil
	case AVX2:
		return "", fmt.Errorf("MONTEMESH_ISA is avx2, but this CPU lacks AVX2, FMA or AES-NI; unset it to use %s", best)
	case NEON:
		return "", fmt.Errorf("MONTEMESH_ISA is neon, but this CPU is not an arm64 one with AES instructions; unset it to use %s", best)
	case "avx512":
		return "", fmt.Errorf("MONTEMESH_ISA is %s, but this build has no such back end; unset it to use %s", asked, best)
	}
	return "", fmt.Errorf("MONTEMESH_ISA is %q, which is not one of avx512, avx2, neon and portable; unset it to use %s", asked, best)
}
