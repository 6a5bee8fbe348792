package sim

import (
	"context"
	"fmt"
	"sync"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/python"
	"github.com/montemesh/montemesh/rngstreams"
)

// ISA returns the instruction set in use, as MONTEMESH_ISA names it, once that back end has given
// the known answer on this machine.
func ISA() (string, error) { return checkedISA() }

var checkedISA = sync.OnceValues(func() (string, error) {
	isa, err := rngstreams.ISA()
	if err != nil {
		return "", err
	}
	if err := selfCheck(isa, knownAnswer); err != nil {
		return "", fmt.Errorf("the %s back end cannot be used: %w; MONTEMESH_ISA=portable chooses plain Go", isa, err)
	}
	return isa, nil
})

// knownAnswer is the digest of the first checkedSamples of checkProgram, which the interpreter gives too.
const (
	knownAnswer    = "a0a2cf0ff440f1e74dd093844a9eff47d6fc8cd2296decca03848e83dde9bcfa"
	checkedSamples = 256
)

func selfCheck(isa, want string) error {
	model := newModel("", checkProgram(), rngstreams.NewKey(0, 0), isa)
	r := model.newRunner()
	const inLanes = checkedSamples - 2*narrow
	if err := r.runWide(context.Background(), 0, inLanes); err != nil {
		return err
	}
	if err := r.runNarrow(context.Background(), inLanes, checkedSamples); err != nil {
		return err
	}
	if got := r.totals.Take().Digest().String(); got != want {
		return fmt.Errorf("its self-check gave %s and not the known answer", got)
	}
	return nil
}

// checkProgram applies every operation to every kind of draw, and returns a hash of the results.
func checkProgram() *python.Model {
	b := ir.NewBuilder(1)
	bits := b.Draw(ir.DrawBits, 0)
	operands := map[ir.Type][]*ir.Value{
		ir.Float: {b.Draw(ir.DrawExponential, 0), b.Draw(ir.DrawNormal, 0), b.Draw(ir.DrawUniform, 0)},
		ir.Int:   {bits, b.Op(ir.Shr, bits, b.Int(58))},
		ir.Bool:  {b.Op(ir.Less, bits, b.Int(0))},
	}
	hash := b.Int(0)
	for op := ir.FAdd; op <= ir.FloatToInt; op++ {
		var args []*ir.Value
		for i, t := range ir.Signature(op) {
			args = append(args, operands[t][i])
		}
		result := b.Op(op, args...)
		if cast, ok := map[ir.Type]ir.Op{ir.Float: ir.FloatBits, ir.Bool: ir.BoolBits}[result.Type]; ok {
			result = b.Op(cast, result)
		}
		hash = b.Op(ir.Add, b.Op(ir.Xor, hash, b.Op(ir.Shr, hash, b.Int(7))), result)
	}
	folded := b.Op(ir.And, b.Op(ir.Xor, hash, b.Op(ir.Shr, hash, b.Int(32))), b.Int(1<<50-1))
	return &python.Model{Program: b.Finish([]*ir.Value{b.Op(ir.IntToFloat, folded)}), Outputs: []string{"hash"}}
}
