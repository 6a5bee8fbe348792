//go:build unix

package testnet

import "syscall"

// childAttributes gives a child its own process group, so that Ctrl-C reaches the parent alone, and
// so that the system hangs up on a stopped child whose parent has died.
func childAttributes() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(attributes)
	return attributes
}

func (p *process) setFrozen(frozen bool) {
	signal := syscall.SIGCONT
	if frozen {
		signal = syscall.SIGSTOP
	}
	_ = p.cmd.Process.Signal(signal) // fails only if the child is dead
}
