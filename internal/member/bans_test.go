package member

import (
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/home"
)

func TestBansLastUntilForgiven(t *testing.T) {
	h, err := home.OpenScratch(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	twins := []Ban{{Member{ID: ID{1}, Name: "twin"}, "peer-1", "it lied"}, {Member{ID: ID{2}, Name: "twin"}, "peer-2", "so did it"}}
	for _, ban := range twins {
		if err := NewBans(h, ID{}).Add(ban); err != nil {
			t.Fatal(err)
		}
	}
	bans := NewBans(h, ID{})
	if _, err := bans.Forgive("twin"); err == nil || !strings.Contains(err.Error(), ID{2}.Short()) {
		t.Errorf("a name that two members have gave %v", err)
	}
	if forgiven, err := bans.Forgive("peer-1"); err != nil || forgiven != twins[0].Member {
		t.Errorf("forgave %v: %v", forgiven, err)
	}
	if bans.Reason(ID{1}) != "" || bans.Reason(ID{2}) != "so did it" {
		t.Errorf("the reasons are now %q and %q", bans.Reason(ID{1}), bans.Reason(ID{2}))
	}
}
