package trust

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/protocol"
)

// Each admin keeps a signed roll of members, and the admins' list is all those rolls together. They
// and the owner's acceptance of them go when the home leaves its swarm.
const (
	rollsFolder  = member.SwarmFolder + "/trust/rolls"
	acceptRecord = member.SwarmFolder + "/trust/accept"
	rollPurpose  = "trust"
	rollsLock    = "trust"
)

type roll struct {
	// Serial grows with each change.
	Serial  int64
	Members []member.ID
}

// AcceptAdmins sets whether the members on the admins' list are trusted here.
func (l *List) AcceptAdmins(accept bool) error {
	if !l.self.InSwarm() {
		return member.ErrNoSwarm
	}
	return l.home.WriteDurably(acceptRecord, accept)
}

// AcceptsAdmins reports what AcceptAdmins last set.
func (l *List) AcceptsAdmins() (accept bool) {
	return l.home.Read(acceptRecord, &accept) == nil && accept
}

// Listed returns the admins' list as this home knows it.
func (l *List) Listed() (ids []member.ID) {
	for _, signed := range l.rolls() {
		if _, r, err := l.unseal(signed); err == nil {
			ids = append(ids, r.Members...)
		}
	}
	return ids
}

func (l *List) rolls() (all [][]byte) {
	admins, _ := l.home.List(rollsFolder) // what cannot be read trusts nobody
	for _, admin := range admins {
		var signed []byte
		if l.home.Read(rollsFolder+"/"+admin, &signed) == nil {
			all = append(all, signed)
		}
	}
	return all
}

// unseal reads a roll, if its signer is still an admin.
func (l *List) unseal(signed []byte) (admin member.ID, r roll, err error) {
	by, payload, err := l.self.Verify(rollPurpose, signed)
	if err == nil && by.Role != member.Admin {
		err = errors.New("only an admin can change the admins' list")
	}
	if err == nil {
		err = dagcbor.Unmarshal(payload, &r)
	}
	return by.ID, r, err
}

func (l *List) rollOf(admin member.ID) roll {
	var signed []byte
	_ = l.home.Read(rollsFolder+"/"+admin.String(), &signed) // without one, its roll is empty
	_, r, _ := l.unseal(signed)
	return r
}

// learn keeps a roll, and reports whether it is later than its admin's last.
func (l *List) learn(signed []byte) (news bool, err error) {
	admin, r, err := l.unseal(signed)
	if err != nil {
		return false, err
	}
	err = l.home.Locked(rollsLock, func() error {
		if news = r.Serial > l.rollOf(admin).Serial; !news {
			return nil
		}
		return l.home.WriteDurably(rollsFolder+"/"+admin.String(), signed)
	})
	return news && err == nil, err
}

// Enlist puts a member on this admin's part of the list, or takes it off.
func (l *List) Enlist(id member.ID, listed bool) error {
	if !l.self.InSwarm() {
		return member.ErrNoSwarm
	}
	r := l.rollOf(l.self.ID())
	if !listed && !slices.Contains(r.Members, id) {
		return errors.New("this admin has not listed that member")
	}
	r.Serial = max(r.Serial+1, time.Now().UnixMilli())
	if r.Members = slices.DeleteFunc(r.Members, func(other member.ID) bool { return other == id }); listed {
		r.Members = append(r.Members, id)
	}
	payload, err := dagcbor.Marshal(r)
	if err == nil {
		_, err = l.learn(l.self.Sign(rollPurpose, payload))
	}
	return err
}

// Serve has the node tell the list to each member that it meets, and pass on any news of it.
func (l *List) Serve(link *board.Link) {
	link.Handle(protocol.Trust, protocol.Pulse, func(ctx context.Context, _ mesh.Peer, conn *protocol.Conn) {
		rolls, err := protocol.As[*protocol.Rolls](conn.Next())
		if err != nil {
			return
		}
		changed := false
		for _, signed := range rolls.Signed {
			news, _ := l.learn(signed) // its admin may have been revoked
			changed = changed || news
		}
		if conn.End(&protocol.Bye{Reason: protocol.Finished}); changed {
			l.Tell(ctx, link, link.Mesh.Peers()...)
		}
	})
	link.Mesh.Watch(func(e mesh.Event) {
		if e.Kind == mesh.Connected {
			link.Go(func(ctx context.Context) { l.Tell(ctx, link, e.Peer) })
		}
	})
}

// Tell sends the admins' list, if there is one, and returns how many of the peers took it.
func (l *List) Tell(ctx context.Context, link *board.Link, peers ...mesh.Peer) int {
	rolls := &protocol.Rolls{Signed: l.rolls()}
	if len(rolls.Signed) == 0 {
		return 0
	}
	var told atomic.Int64
	var telling sync.WaitGroup
	for _, peer := range peers {
		telling.Go(func() {
			_, conn, err := link.Dial(ctx, peer.AddrInfo(), protocol.Trust, protocol.Pulse)
			if err != nil {
				return
			}
			defer link.Hangup(conn)
			defer context.AfterFunc(ctx, conn.Abort)()
			conn.Send(rolls)
			if _, err := conn.Next(); errors.As(err, new(*protocol.Bye)) {
				told.Add(1)
			}
		})
	}
	telling.Wait()
	return int(told.Load())
}
