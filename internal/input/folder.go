package input

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/montemesh/montemesh/internal/dataset"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
)

// Data reads settings of the form name=file, as --data gives them.
func Data(settings []string) (map[string]*job.Data, error) {
	all := map[string]*job.Data{}
	for _, setting := range settings {
		name, path, _ := strings.Cut(setting, "=")
		if name, path = strings.TrimSpace(name), strings.TrimSpace(path); name == "" || path == "" || strings.ContainsAny(name, "./") {
			return nil, fmt.Errorf("--data %s: write a parameter's name and a file, as in --data claims=claims.csv", setting)
		}
		data, err := ReadData(path)
		if err == nil {
			all[name] = data
			err = job.CheckData(all)
		}
		if err != nil {
			return nil, fmt.Errorf("--data %s: %w", name, err)
		}
	}
	return all, nil
}

// ReadData reads a table from a CSV or TSV file, or an array from a .npy file.
func ReadData(path string) (*job.Data, error) {
	var set dataset.Set
	var err error
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		set, err = readArray(path)
	case ".xlsx", ".xls", ".ods", ".npz", ".parquet", ".gz", ".zip":
		err = fmt.Errorf("cannot read %s; save it as .csv or .npy", path)
	default:
		set, err = readTable(path, filepath.Base(path))
	}
	if err != nil {
		return nil, err
	}
	encoded, err := dataset.Encode(set)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return job.NewData(encoded), nil
}

// Gather adds to each series the modules and data that the top of its model reads from the folder
// of the file that spec names. Nothing outside that folder is read.
func Gather(spec string, series []job.Series) error {
	match := modelFile.FindStringSubmatch(spec)
	if match == nil {
		return nil
	}
	f := &folder{dir: filepath.Dir(match[1]), read: map[string]*job.Data{}}
	if p := series[0].Model.Program; p != nil && (p.Kind == job.Python || p.Kind == job.R) {
		return gatherScript(f, series)
	} else if p != nil {
		return nil
	}
	gathered := map[string]job.Series{}
	for i := range series {
		// Only a string among the parameters is likely to choose another file.
		texts := maps.Clone(series[i].Params)
		maps.DeleteFunc(texts, func(_ string, value any) bool { _, isText := value.(string); return !isText })
		choice := fmt.Sprintf("%q", texts)
		if _, done := gathered[choice]; !done {
			complete, err := sim.Gather(series[i], f)
			if err != nil {
				return err
			}
			gathered[choice] = complete
		}
		series[i].Model, series[i].Data = gathered[choice].Model, gathered[choice].Data
	}
	return nil
}

// A folder is the one that holds a model's file.
type folder struct {
	dir  string
	read map[string]*job.Data
}

// inside returns the path of a file, unless its name or a link leads out of the folder.
func (f *folder) inside(name string) (string, error) {
	file, err := os.OpenInRoot(f.dir, filepath.FromSlash(name))
	switch {
	case err == nil:
		return filepath.Join(f.dir, filepath.FromSlash(name)), file.Close()
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s is not in the model's folder: %w", name, fs.ErrNotExist)
	}
	return "", fmt.Errorf("a model can read only what is inside its folder; pass other files with --data: %w", err)
}

func (f *folder) Module(name string) (string, error) {
	path, err := f.inside(name)
	if err != nil {
		return "", err
	}
	return readText(path)
}

func (f *folder) Data(name string) (*job.Data, error) {
	if f.read[name] == nil {
		path, err := f.inside(name)
		if err != nil {
			return nil, err
		}
		data, err := ReadData(path)
		if err != nil {
			return nil, err
		}
		f.read[name] = data
	}
	return f.read[name], job.CheckData(f.read)
}
