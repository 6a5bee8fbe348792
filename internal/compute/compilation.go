package compute

import (
	"runtime"
	"sync"
	"weak"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
)

// A compilation is a series that is compiled when first asked for.
type compilation struct {
	model func() (*sim.Model, error)
}

// compilations holds, by series, those that some program in this process still uses. A CID fixes the
// model, so sharing one changes no result; it spares a node that rejoins a job, and the hundreds of
// nodes of a testnet, the same work.
var compilations sync.Map // cid.Cid to weak.Pointer[compilation]

func compilationOf(id cid.Cid, series job.Series) *compilation {
	if stored, ok := compilations.Load(id); ok {
		if shared := stored.(weak.Pointer[compilation]).Value(); shared != nil {
			return shared
		}
	}
	fresh := &compilation{sync.OnceValues(func() (*sim.Model, error) { return sim.Compile(series) })}
	pointer := weak.Make(fresh)
	compilations.Store(id, pointer)
	runtime.AddCleanup(fresh, func(id cid.Cid) { compilations.CompareAndDelete(id, pointer) }, id)
	return fresh
}
