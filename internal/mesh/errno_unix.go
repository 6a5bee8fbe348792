//go:build !windows

package mesh

import "syscall"

const (
	errConnectionRefused  = syscall.ECONNREFUSED
	errAddressInUse       = syscall.EADDRINUSE
	errHostUnreachable    = syscall.EHOSTUNREACH
	errNetworkUnreachable = syscall.ENETUNREACH
)
