package mesh

import (
	"encoding/binary"
	"strings"
	"testing"

	ma "github.com/multiformats/go-multiaddr"
)

var addressForms = map[string]string{
	"lab.example.org:4001":         "/dns/lab.example.org/tcp/4001",
	"localhost:1":                  "/ip4/127.0.0.1/tcp/1",
	":4001":                        "/ip4/0.0.0.0/tcp/4001",
	"[2001:db8::1]:80":             "/ip6/2001:db8::1/tcp/80",
	"/dns4/lab/tcp/5":              "/dns/lab/tcp/5",
	"/ip4/192.0.2.7/udp/9/quic-v1": "/ip4/192.0.2.7/udp/9/quic-v1",
	"/ip4/192.0.2.7/tcp/9/p2p/QmYyQSo1c1Ym7orWxLYvCrM2EmxFTANf8wXmmE7DWjhx5N": "/ip4/192.0.2.7/tcp/9",

	"lab.example.org": "", "4001": "", "lab:65536": "", "a/b:1": "", "/ip4/192.0.2.7": "", "/ip4/192.0.2.7/tcp/9/ws": "", "/unix/tmp/socket": "",
}

func TestAddressForms(t *testing.T) {
	for text, want := range addressForms {
		e, err := parseEndpoint(text)
		if (err != nil) != (want == "") || err == nil && e.multiaddrs()[0].String() != want {
			t.Errorf("%q: %v, %v; want %q", text, e, err, want)
		}
	}
}

// Books and boards keep thousands of addresses on their neighbours' word.
func TestHugeAddressesAndIDsAreNotKept(t *testing.T) {
	huge := strings.Repeat("a", 1<<16)
	identityHash := append(binary.AppendUvarint([]byte{0}, uint64(len(huge))), huge...)
	addrs := [][]byte{ma.StringCast("/dns/" + huge).Bytes(), ma.StringCast("/dns/lab/tcp/1").Bytes()}
	if info := (contact{ID: identityHash, Addrs: addrs}).addrInfo(); info.ID != "" || len(info.Addrs) != 1 {
		t.Errorf("kept %d addresses and an ID of %d bytes", len(info.Addrs), len(info.ID))
	}
}

func FuzzAddress(f *testing.F) {
	for text := range addressForms {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := parseEndpoint(text)
		if err != nil {
			return
		}
		if again, err := parseEndpoint(e.String()); err != nil || !again.multiaddrs()[0].Equal(e.multiaddrs()[0]) {
			t.Fatalf("%q prints as %q: %v", text, e, err)
		}
	})
}
