package match

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/protocol"
)

// Node is what a job's expressions see of a node. The swarm vouches for its name, organisation and
// role; the rest is the node's own word.
type Node struct {
	Name   string            `expr:"name" json:"name"`
	Org    string            `expr:"org" json:"organisation"`
	Role   string            `expr:"role" json:"role"`
	Cores  int               `expr:"cores" json:"cores"`
	Memory float64           `expr:"memory" json:"memory"` // GiB
	OS     string            `expr:"os" json:"os"`
	Arch   string            `expr:"arch" json:"arch"`
	ISA    string            `expr:"isa" json:"isa"`
	Speed  float64           `expr:"speed" json:"speed"`
	Pool   string            `expr:"pool" json:"pool"`
	Tags   map[string]string `expr:"tags" json:"tags"`
}

// Job is what a node's expression sees of a job. The swarm vouches for its submitter and organisation.
type Job struct {
	Name      string `expr:"name"`
	Model     string `expr:"model"`
	Samples   int    `expr:"samples"`
	Priority  int    `expr:"priority"`
	Submitter string `expr:"submitter"`
	Org       string `expr:"org"`
}

// AdvertOf returns what a peer says of itself, which is nothing if that cannot be read.
func AdvertOf(peer mesh.Peer) protocol.Advert {
	var advert protocol.Advert
	if dagcbor.Unmarshal(peer.About, &advert) != nil {
		return protocol.Advert{}
	}
	return advert
}

// NodeOf returns the facts about a peer.
func NodeOf(peer mesh.Peer) Node {
	a := AdvertOf(peer)
	return Node{
		Name: peer.Member.Name, Org: peer.Member.Organisation, Role: peer.Member.Role.String(),
		Cores: a.Cores, Memory: a.Memory, OS: a.OS, Arch: a.Arch, ISA: a.ISA, Speed: a.Speed, Pool: a.Pool, Tags: a.Tags,
	}
}

// ParseTags reads tags written as NAME or NAME=VALUE. Of two with one name, the later stands.
func ParseTags(texts []string) (map[string]string, error) {
	tags := map[string]string{}
	for _, text := range texts {
		name, value, _ := strings.Cut(text, "=")
		if name = strings.TrimSpace(name); name == "" {
			return nil, fmt.Errorf("the tag %q has no name: write NAME or NAME=VALUE", text)
		}
		tags[name] = strings.TrimSpace(value)
	}
	return tags, nil
}

// FormatTags undoes ParseTags.
func FormatTags(tags map[string]string) (texts []string) {
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		texts = append(texts, strings.TrimSuffix(name+"="+tags[name], "="))
	}
	return texts
}
