package job

import (
	"errors"
	"fmt"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// Limits of a job of chains.
const (
	MaxChains     = 1024 // at all of its points together
	MaxChainSteps = 1_000_000_000_000_000
)

// A Plan makes a job the root of others, its stages, which are run in turn in its place.
// The zero Plan is that of an ordinary job.
type Plan struct {
	// Study says that the model is a driver. Samples may then be 0, for the driver's own count.
	Study bool `cbor:"study,omitempty"`
	// Steps, unless it is 0, says that the model is a chain, and Samples counts the chains. Each keeps
	// so many yields after its BurnIn.
	Steps  uint64 `cbor:"steps,omitempty"`
	BurnIn uint64 `cbor:"burnIn,omitempty"`
}

// A Stage turns the series of a plan's model into one that can be computed.
type Stage struct {
	// Call is the function that a study runs and its arguments, as the compiler encodes them.
	Call []byte `cbor:"call,omitempty"`
	// Keep has the tally record each sample's outputs.
	Keep bool `cbor:"keep,omitempty"`

	// The rest is for a chain. Its one sample goes on from State for a Stretch of so many passes of
	// loops, and the tally records the new state, of at most MaxState bytes.
	Steps    uint64 `cbor:"steps,omitempty"`
	BurnIn   uint64 `cbor:"burnIn,omitempty"`
	Stretch  uint64 `cbor:"stretch,omitempty"`
	State    []byte `cbor:"state,omitempty"`
	MaxState uint64 `cbor:"maxState,omitempty"`
	// Draws is the most values of each output that the state keeps, from evenly spaced steps.
	Draws uint64 `cbor:"draws,omitempty"`
}

// HasStages reports whether the job is a root.
func (j Job) HasStages() bool { return j.Plan != Plan{} }

// IsRoot reports whether a block is that of a job with stages.
func IsRoot(data []byte) bool {
	var block jobBlock
	return decode(data, KindJob, &block) == nil && block.Plan != Plan{}
}

// RootID is the CID of the job that this one is a stage of, or the zero Link.
func (j Job) RootID() dagcbor.Link {
	if j.Root == nil {
		return dagcbor.Link{}
	}
	return dagcbor.Link{Cid: j.Root.ID}
}

// loadParent reads the job that a stage links to, if it does.
func loadParent(get Getter, link dagcbor.Link) (*Named, error) {
	if !link.Defined() {
		return nil, nil
	}
	var block jobBlock
	if err := load(get, link.Cid, KindJob, &block); err != nil {
		return nil, err
	}
	if block.Plan == (Plan{}) || block.Root.Defined() {
		return nil, fmt.Errorf("job %s cannot have stages", link)
	}
	return Load(get, link.Cid)
}

func (j Job) validatePlan() error {
	switch p := j.Plan; {
	case !j.HasStages() && j.Root == nil:
	case j.HasQuorum():
		return errors.New("N-out-of-M is not for studies or chains")
	case j.Root != nil && j.Root.Plan.Steps > 0 && (j.Samples != 1 || j.Total() != j.Root.Total()):
		return errors.New("the stage does not have the chains of its job")
	case j.Root != nil || p.Study:
	case p.Steps == 0 || max(p.Steps, p.BurnIn) > MaxChainSteps:
		return fmt.Errorf("a chain takes 1 to %.0g steps, and as many for its burn-in at most", float64(MaxChainSteps))
	case j.Total() > MaxChains:
		return fmt.Errorf("a job has at most %d chains, not %d at each of %d points", MaxChains, j.Samples, len(j.Series))
	}
	return nil
}
