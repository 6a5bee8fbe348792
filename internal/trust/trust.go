// Package trust keeps the owner's word on whose native programs may run on this machine.
//
// A submission's signature covers its job's CID, and so the program, its arguments and its inputs.
// A List reads the home each time it is asked, so changes reach a running node. Goroutines may share one.
package trust

import (
	"cmp"
	"fmt"

	"github.com/ipfs/go-cid"
	"github.com/pbnjay/memory"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/sim"
)

const (
	membersFolder = "trust/members"
	jobsFolder    = "trust/jobs"
)

// A List is one home's trust.
type List struct {
	home *home.Home
	self *member.Self
}

// Open returns the home's list.
func Open(h *home.Home, self *member.Self) *List { return &List{h, self} }

// Add lets a member's programs run.
func (l *List) Add(m member.Member) error {
	return l.home.WriteDurably(membersFolder+"/"+m.ID.String(), m.Name)
}

// AddJob lets one job's program run when the owner asks for that job, whoever made it.
func (l *List) AddJob(id cid.Cid) error { return l.home.Write(jobsFolder+"/"+id.String(), true) }

// Check says why a member's programs may not run here.
func (l *List) Check(m member.Member) error {
	if m.ID == l.self.ID() || l.home.Read(membersFolder+"/"+m.ID.String(), new(string)) == nil {
		return nil
	}
	return fmt.Errorf("the job runs a native program, and the machine's owner has not trusted its submitter, %s: "+
		"there, `montemesh trust add %s` does that", m.Name, m.ID)
}

// Site returns what the machine allows a job. The signer is nil if there is no submission.
func (l *List) Site(j *job.Named, signer *member.Member) sim.Site {
	site := l.site()
	switch {
	case !j.Series[0].Model.IsNative():
	case signer != nil && l.Check(*signer) == nil:
		site.Trusted, site.Own = true, signer.ID == l.self.ID()
	case l.home.Read(jobsFolder+"/"+j.ID.String(), new(bool)) == nil:
		site.Trusted, site.Own = true, true
	case signer != nil:
		site.Distrust = l.Check(*signer)
	default:
		site.Distrust = fmt.Errorf("the job runs a native program that no trusted member has signed: "+
			"if you trust whoever made it, `montemesh trust add %s` lets it run here", j.ID)
	}
	return site
}

// OwnSite returns what the machine allows a model that its owner has just brought.
func (l *List) OwnSite() sim.Site {
	site := l.site()
	site.Trusted, site.Own = true, true
	return site
}

func (l *List) site() sim.Site {
	settings := l.home.Settings()
	p := settings.Programs
	return sim.Site{
		Home: l.home.Dir(), Scratch: p.Scratch, Read: p.Read, Unconfined: p.Unconfined, Disk: int64(p.Disk),
		Memory: int64(cmp.Or(settings.Volunteer.Memory, home.Size(memory.TotalMemory()/2))),
		Tools:  map[string]string{"python": p.Python, "r": p.R, "cc": p.CC, "fortran": p.Fortran},
	}
}
