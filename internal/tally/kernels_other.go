//go:build !amd64 && !arm64

package tally

func chooseKernels() *kernels { return &portableKernels }
