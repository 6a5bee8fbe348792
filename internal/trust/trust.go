// Package trust keeps the owner's word on whose native programs may run on this machine.
//
// A submission's signature covers its job's CID, and so the program, its arguments and its inputs.
// A List reads the home each time it is asked, so changes reach a running node. Goroutines may share one.
package trust

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"

	"github.com/ipfs/go-cid"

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

// SetMember says whether a member's programs may run.
func (l *List) SetMember(id member.ID, trusted bool) error {
	return l.set(membersFolder+"/"+id.String(), trusted)
}

// SetJob says whether one job's program may run when the owner asks for that job, whoever made it.
func (l *List) SetJob(id cid.Cid, trusted bool) error {
	return l.set(jobsFolder+"/"+id.String(), trusted)
}

func (l *List) set(record string, trusted bool) error {
	switch has := l.has(record); {
	case trusted && has:
		return nil
	case trusted:
		return l.home.Write(record, true)
	case !has:
		return errors.New("that is not on this machine's list; `montemesh trust list` shows who is")
	}
	return l.home.Remove(record)
}

func (l *List) has(record string) bool { return l.home.Read(record, new(bool)) == nil }

// Members returns those that SetMember has added.
func (l *List) Members() (ids []member.ID, err error) {
	names, err := l.home.List(membersFolder)
	for _, name := range names {
		if id, err := member.ParseID(name); err == nil {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Check says why a member's programs may not run here.
func (l *List) Check(m member.Member) error {
	if m.ID == l.self.ID() || l.has(membersFolder+"/"+m.ID.String()) || l.AcceptsAdmins() && slices.Contains(l.Listed(), m.ID) {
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
	case l.has(jobsFolder + "/" + j.ID.String()):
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
	limit := debug.SetMemoryLimit(-1) // the process's own, which a volunteer lowers
	if limit == math.MaxInt64 {
		limit = int64(settings.Volunteer.MemoryCap())
	}
	return sim.Site{
		Home: l.home.Dir(), Scratch: p.Scratch, Read: p.Read, Unconfined: p.Unconfined, Disk: int64(p.Disk),
		Memory: limit,
		Tools:  map[string]string{"python": p.Python, "r": p.R, "cc": p.CC, "fortran": p.Fortran},
	}
}
