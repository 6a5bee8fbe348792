package job

import (
	"errors"
	"fmt"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// A Plan makes a job the root of others, its stages, which are run in turn in its place.
// The zero Plan is that of an ordinary job.
type Plan struct {
	// Study says that the model is a driver. Samples may then be 0, for the driver's own count.
	Study bool `cbor:"study,omitempty"`
}

// A Stage turns the series of a plan's model into one that can be computed.
type Stage struct {
	// Call is the function that a study runs and its arguments, as the compiler encodes them.
	Call []byte `cbor:"call,omitempty"`
	// Keep has the tally record each sample's outputs.
	Keep bool `cbor:"keep,omitempty"`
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
	if j.HasQuorum() {
		return errors.New("N-out-of-M is not for studies or chains")
	}
	return nil
}
