package node

import (
	"path/filepath"
	"testing"
)

// With nothing but the public API, a member that the volunteer trusts runs a command there.
func TestATrustedMembersCommandRuns(t *testing.T) {
	loopback := Membership{Listen: []string{"127.0.0.1:0"}}
	lab, laptop := must(OpenHome(t.TempDir()))(t), must(OpenHome(t.TempDir()))(t)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(lab.Found(Founding{Membership: loopback}))
	check(laptop.Join(must(lab.Invite(Invitation{}))(t), loopback))
	check(lab.Trust(laptop.ID(), true))
	volunteer := must(Open(t.Context(), Config{Home: lab.Dir(), Volunteer: true, Threads: 1}))(t)
	defer volunteer.Close()
	lead := must(Open(t.Context(), Config{Home: laptop.Dir()}))(t)
	defer lead.Close()

	model := must(Command{Kind: Exec, Line: "expr {sample} + {offset}"}.Model())(t)
	series := must(Cross(Series{Model: model}, Over("offset", 10, 20)))(t)
	rows := must(lead.Run(t.Context(), Request{Series: series, Samples: 3}))(t).Results
	if len(rows) != 2 || *rows[0].Mean != 11 || *rows[1].Mean != 21 {
		t.Errorf("got %+v", rows)
	}
	check(laptop.Leave())
	if laptop.InSwarm() || !lab.InSwarm() {
		t.Error("the wrong home has left")
	}
}

func TestLoadingForCPythonFindsThePackages(t *testing.T) {
	series := must(LoadInCPython(filepath.Join("..", "examples", "asian.py"), Series{}, Over("strike", 90, 100)))(t)
	if p := series[1].Model.Program; len(p.Packages) != 1 || p.Packages[0] != "math" || series[1].Params["strike"] != int64(100) {
		t.Errorf("got %+v with %v", p, series[1].Params)
	}
}
