package testnet

import "syscall"

// childAttributes keeps Ctrl-C from a child, so that it reaches the parent alone.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func (p *process) setFrozen(frozen bool) { p.obey(order{Freeze: frozen, Thaw: !frozen}) }
