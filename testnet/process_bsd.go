//go:build unix && !linux

package testnet

import "syscall"

func dieWithParent(*syscall.SysProcAttr) {}
