package member

import (
	"encoding/binary"
	"hash/crc32"
	"strings"
	"testing"
)

func sampleInvite(t testing.TB) string {
	return must(newLab(t, false).founder.Invite(Terms{Addrs: []string{"lab.example.org:4001"}})).String()
}

func TestInviteSurvivesMailAndChat(t *testing.T) {
	text := sampleInvite(t)
	for _, pasted := range []string{
		strings.ToUpper(text),
		"\ufeff “" + text + "”.\r\n",
		"> " + text[:70] + "\n> " + text[70:140] + "-\u200b" + text[140:],
		"montemesh node --join " + text,
	} {
		if got, err := ParseInvite(pasted); err != nil || got.String() != text {
			t.Errorf("%q: %v", pasted, err)
		}
	}
}

func TestEveryTypingMistakeIsCaught(t *testing.T) {
	text := sampleInvite(t)
	for i := len(InvitePrefix); i < len(text); i++ {
		typos := []string{text[:i], text[:i] + text[i+1:], text[:i] + text[i:i+1] + text[i:], text[:i-1] + text[i:i+1] + text[i-1:i] + text[i+1:]}
		for _, c := range "abq27019" {
			typos = append(typos, text[:i]+string(c)+text[i+1:])
		}
		for _, typo := range typos {
			if _, err := ParseInvite(typo); err == nil && typo != text {
				t.Fatalf("accepted %s\nfor      %s", typo, text)
			}
		}
	}
}

// FuzzInvite puts a right checksum on each input, to reach the decoder behind it.
func FuzzInvite(f *testing.F) {
	l := newLab(f, false)
	admin := l.recruit(l.founder, Admin)
	for _, issuer := range []*Self{l.founder, admin} {
		f.Add(encode(must(issuer.Invite(Terms{Role: Guest, Addrs: []string{"host:1"}})).body))
	}
	guest := l.recruit(admin, Guest)
	f.Fuzz(func(t *testing.T, body []byte) {
		_, _ = ParseInvite(string(body))
		inv, err := ParseInvite(InvitePrefix + lettersAndDigits.EncodeToString(binary.BigEndian.AppendUint32(body[:len(body):len(body)], crc32.ChecksumIEEE(body))))
		if err == nil && guest.Join(inv, Profile{}) == nil && guest.Member().Role != Guest {
			t.Fatalf("a guest's invite gave the role %v", guest.Member().Role)
		}
	})
}

// FuzzSigned feeds every reader of what peers send.
func FuzzSigned(f *testing.F) {
	l := newLab(f, false)
	known := l.recruit(l.founder, Full)
	newcomer := l.join(must(l.founder.Invite(Terms{})), "newcomer")
	f.Add(known.Sign("test", []byte("genuine")))
	f.Add(known.Confirm("test", newcomer.Sign("test", nil)))
	f.Add(known.Sign(revocationPurpose, encode(revocation{Home: newcomer.ID()})))
	f.Fuzz(func(t *testing.T, data []byte) {
		if who, payload, err := l.founder.Verify("test", data); err == nil && (who.Name != "member" || string(payload) != "genuine") {
			t.Fatalf("verified %q from %+v", payload, who)
		}
		if l.founder.Learn([][]byte{data}) == nil {
			t.Fatal("took a revocation that no admin signed")
		}
		l.founder.Confirm("test", data)
		_ = l.founder.Enrol("test", data, "")
		_ = newcomer.Adopt(data)
	})
}
