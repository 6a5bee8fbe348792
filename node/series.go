package node

import (
	"fmt"
	"maps"
	"math"
	"reflect"

	"github.com/montemesh/montemesh/internal/input"
	"github.com/montemesh/montemesh/internal/job"
)

// For native programs.
type (
	// A Command is a program and its arguments. Its Model method reads it, for a Series.
	Command = input.Command
	// Attachments are a program's input files. Their AddTo method gives them to a job's series.
	Attachments = input.Attachments
)

// The kinds of Command.
const (
	Exec   = job.Exec   // it is run once for each sample
	Worker = job.Worker // it speaks the worker protocol
)

// A Sweep gives a parameter several values.
type Sweep struct {
	Name   string
	Values []any
}

// Over returns the sweep of a parameter over some values.
func Over[T any](name string, values ...T) Sweep {
	sweep := Sweep{Name: name}
	for _, value := range values {
		sweep.Values = append(sweep.Values, value)
	}
	return sweep
}

// Cross returns a copy of a series for each point of the sweeps, with the last varying fastest.
func Cross(base Series, sweeps ...Sweep) ([]Series, error) {
	var settings []input.Setting
	for _, sweep := range sweeps {
		if len(sweep.Values) == 0 {
			return nil, fmt.Errorf("the sweep of %s has no values", sweep.Name)
		}
		settings = append(settings, input.Setting(sweep))
	}
	points, err := input.Points(nil, settings)
	if err != nil {
		return nil, err
	}
	all := make([]Series, len(points))
	for i, point := range points {
		params := map[string]any{}
		maps.Copy(params, base.Params)
		maps.Copy(params, point)
		all[i] = base
		if all[i].Params, err = plainParams(params); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Load is [Cross] for a model that is named as on the command line: a .py, .R or .wasm file,
// or a built-in. It also reads the modules and data that the model takes from its folder.
func Load(model string, base Series, sweeps ...Sweep) (_ []Series, err error) {
	if base.Model, err = input.Model(model); err != nil {
		return nil, err
	}
	return gather(model, base, sweeps)
}

// LoadInCPython is [Load] for a Python file that each node's own interpreter is to run.
func LoadInCPython(model string, base Series, sweeps ...Sweep) (_ []Series, err error) {
	if base.Model, err = input.Model(model); err == nil {
		base.Model, err = input.InCPython(base.Model)
	}
	if err != nil {
		return nil, err
	}
	return gather(model, base, sweeps)
}

func gather(model string, base Series, sweeps []Sweep) (all []Series, err error) {
	if all, err = Cross(base, sweeps...); err != nil {
		return nil, err
	}
	return all, input.Gather(model, all)
}

// plainParams gives Go's numbers, strings and slices the few types that a job has.
func plainParams(params map[string]any) (_ map[string]any, err error) {
	params = maps.Clone(params)
	for name, value := range params {
		if params[name], err = plain(reflect.ValueOf(value)); err != nil {
			return nil, fmt.Errorf("the parameter %s %w", name, err)
		}
	}
	return params, nil
}

func plain(v reflect.Value) (_ any, err error) {
	switch kind := v.Kind(); {
	case kind == reflect.Interface:
		return plain(v.Elem())
	case kind == reflect.Bool:
		return v.Bool(), nil
	case kind == reflect.String:
		return v.String(), nil
	case v.CanFloat():
		return v.Float(), nil
	case v.CanInt():
		return v.Int(), nil
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return int64(v.Uint()), nil
	case kind == reflect.Slice || kind == reflect.Array:
		items := make([]any, v.Len())
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = plain(v.Index(i))
		}
		return items, err
	}
	return nil, fmt.Errorf("cannot be %.40v: it takes a bool, an int64, a float, a string or a slice of them", fmt.Sprint(v))
}
