//go:build !amd64

package tally

func chooseKernels() *kernels { return &portableKernels }
