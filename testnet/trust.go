package testnet

import (
	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/trust"
)

// introduce has the nodes trust those that lead or relay, and those trust all, whose builds they pass
// on. Homes that join by the invite are trusted by none.
func (n *Net) introduce(doomedLead *Peer) error {
	homes := []string{n.spec("lead").Home}
	if doomedLead != nil {
		homes = append(homes, doomedLead.home)
	}
	for _, relay := range n.relays {
		homes = append(homes, relay.home)
	}
	hubs := len(homes)
	for _, peer := range n.peers {
		homes = append(homes, peer.home)
	}
	var ids []member.ID
	var lists []*trust.List
	for _, dir := range homes {
		h, err := home.OpenScratch(dir)
		if err != nil {
			return err
		}
		self, err := member.Load(h)
		if err != nil {
			return err
		}
		ids, lists = append(ids, self.ID()), append(lists, trust.Open(h, self))
	}
	for i, list := range lists {
		trusted := ids[:hubs]
		if i < hubs {
			trusted = ids
		}
		for _, id := range trusted {
			if err := list.SetMember(id, true); err != nil {
				return err
			}
		}
	}
	return nil
}
