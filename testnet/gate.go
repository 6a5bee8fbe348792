package testnet

import "sync"

// A gate holds up those who pass it while it is shut. The zero gate is open.
type gate struct {
	mu     sync.Mutex
	opened chan struct{} // nil while the gate is open
}

func (g *gate) setShut(shut bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if shut && g.opened == nil {
		g.opened = make(chan struct{})
	} else if !shut && g.opened != nil {
		close(g.opened)
		g.opened = nil
	}
}

// pass waits until the gate is open, or reports false if giveUp is closed first.
func (g *gate) pass(giveUp <-chan struct{}) bool {
	g.mu.Lock()
	opened := g.opened
	g.mu.Unlock()
	if opened == nil {
		return true
	}
	select {
	case <-opened:
		return true
	case <-giveUp:
		return false
	}
}
