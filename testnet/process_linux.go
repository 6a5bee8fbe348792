package testnet

import "syscall"

// dieWithParent covers containers, where the process that adopts orphans shares their session and
// no hang-up is sent.
func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
