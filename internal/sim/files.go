package sim

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"runtime"
	"strings"
	"sync"
	"weak"

	"github.com/montemesh/montemesh/internal/dataset"
	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/python"
	"github.com/montemesh/montemesh/internal/scalar"
	"github.com/montemesh/montemesh/rngstreams"
)

// A Folder gives the files beside a model's, by paths that have slashes. Only a submitter has one.
type Folder interface {
	// Module returns the text of a .py file, or an error that is fs.ErrNotExist.
	Module(path string) (string, error)
	Data(path string) (*job.Data, error)
}

// Gather returns a series with the modules and data that its model reads from a folder.
func Gather(series job.Series, folder Folder) (job.Series, error) {
	data := map[string]*job.Data{}
	maps.Copy(data, series.Data)
	series.Data, series.Model.Modules = data, map[string]string{}
	source := sourceOf(series)
	source.Files = files{series, folder}
	return series, python.RunModule(source, series.Params)
}

func sourceOf(series job.Series) python.Source {
	return python.Source{
		File: series.Model.File, Text: series.Model.Source, Function: series.Model.Function, MaxSteps: series.MaxSteps,
		Files: files{series: series}, Call: series.Stage.Call, Chain: chainOf(series.Stage), Classic: isClassic(series),
		Run: runOnce,
	}
}

// runOnce is a [python.Engine].
func runOnce(p *ir.Program) ([]uint64, ir.Memory, error) {
	isa, err := ISA()
	if err != nil {
		return nil, nil, err
	}
	program, err := scalar.Compile(ir.Optimize(p), new(rngstreams.Key), isa)
	if err != nil {
		return nil, nil, err
	}
	machine := program.NewMachine()
	outputs, err := machine.Run(context.Background(), 0)
	words := make([]uint64, len(outputs))
	for i, output := range outputs {
		words[i] = math.Float64bits(output)
	}
	return words, machine.Memory(), err
}

// paramsOf returns a series' parameters, with those that are data.
func paramsOf(series job.Series) (map[string]any, error) {
	params := map[string]any{}
	maps.Copy(params, series.Params)
	for name, data := range series.Data {
		if strings.HasPrefix(name, job.FilePrefix) {
			continue
		}
		if _, taken := params[name]; taken {
			return nil, fmt.Errorf("%s is given both a value and data", name)
		}
		set, err := Decode(data)
		if err != nil {
			return nil, err
		}
		params[name] = set
	}
	return params, nil
}

// files serves a model from its series. If there is a folder, it first copies each file from there.
type files struct {
	series job.Series
	folder Folder
}

func (f files) Module(path string) (string, error) {
	if f.folder != nil {
		text, err := f.folder.Module(path)
		if err != nil {
			return "", err
		}
		f.series.Model.Modules[path] = text
	}
	text, ok := f.series.Model.Modules[path]
	if !ok {
		return "", fs.ErrNotExist
	}
	return text, nil
}

func (f files) Data(path string) (*dataset.Set, error) {
	if f.folder != nil {
		data, err := f.folder.Data(path)
		if err != nil {
			return nil, err
		}
		f.series.Data[job.FilePrefix+path] = data
	}
	data := f.series.Data[job.FilePrefix+path]
	if data == nil {
		return nil, fmt.Errorf("%s was not submitted with the job", path)
	}
	return Decode(data)
}

// decoded lets all series that share a *job.Data share its tables, for as long as it lives.
var decoded sync.Map

// Decode returns the table or array that is a parameter's data.
func Decode(data *job.Data) (*dataset.Set, error) {
	key, bytes := weak.Make(data), data.Bytes()
	once, known := decoded.LoadOrStore(key, sync.OnceValues(func() (*dataset.Set, error) { return dataset.Decode(bytes) }))
	if !known {
		runtime.AddCleanup(data, decoded.Delete, any(key))
	}
	return once.(func() (*dataset.Set, error))()
}
