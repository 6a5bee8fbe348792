package mesh

import "golang.org/x/sys/windows"

const (
	errConnectionRefused  = windows.WSAECONNREFUSED
	errAddressInUse       = windows.WSAEADDRINUSE
	errHostUnreachable    = windows.WSAEHOSTUNREACH
	errNetworkUnreachable = windows.WSAENETUNREACH
)
