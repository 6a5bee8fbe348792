package input

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/montemesh/montemesh/internal/native"
)

// A JobFile says in TOML what a command line would. Its paths lead from the file's own folder.
type JobFile struct {
	Model    string
	Flags    map[string]string   // by name, each value as it would be typed
	Lists    map[string][]string // the same for flags that may be repeated, from arrays
	Settings []Setting           // the table [set], by name
	Data     map[string]string   // the table [data]: a file for each name
}

// IsJobFile reports whether a command's argument names a job file.
func IsJobFile(path string) bool { return strings.EqualFold(filepath.Ext(path), ".toml") }

// ReadJobFile reads a job file. Which flags exist is for the caller to check.
func ReadJobFile(path string) (*JobFile, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	var table map[string]any
	if err := toml.Unmarshal([]byte(text), &table); err != nil {
		if syntaxErr, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := syntaxErr.Position()
			// Quoting the line shows up what an editor hides, such as a no-break space.
			return nil, fmt.Errorf("%s:%d:%d: %s, in %.80q", path, line, column,
				strings.TrimPrefix(err.Error(), "toml: "), strings.Split(text, "\n")[line-1])
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	file := &JobFile{Flags: map[string]string{}, Lists: map[string][]string{}}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if err := file.take(key, table[key]); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", path, key, err)
		}
	}
	file.Model = file.Flags["model"]
	delete(file.Flags, "model")
	if file.Model+file.Flags["exec"]+file.Flags["worker"] == "" {
		return nil, fmt.Errorf(`%s names no model; add a line like model = "asian.py" above any [table]`, path)
	}
	if modelFile.MatchString(file.Model) || native.IsSource(file.Model) {
		file.Model = beside(path, file.Model)
	}
	for _, flag := range []string{"into", "keep", "out", "points"} {
		if name := file.Flags[flag]; name != "" {
			file.Flags[flag] = beside(path, name)
		}
	}
	for name, data := range file.Data {
		file.Data[name] = beside(path, data)
	}
	return file, nil
}

func (f *JobFile) take(key string, value any) (err error) {
	name := strings.ReplaceAll(strings.ToLower(key), "_", "-")
	if name == "set" {
		return f.takeSettings(value)
	}
	if name == "data" {
		return f.takeData(value)
	}
	if _, taken := f.Flags[name]; taken || f.Lists[name] != nil {
		return errors.New("is given twice")
	}
	list, isList := value.([]any)
	if !isList {
		f.Flags[name], err = flagText(value)
		return err
	}
	f.Lists[name] = make([]string, len(list))
	for i := 0; i < len(list) && err == nil; i++ {
		f.Lists[name][i], err = flagText(list[i])
	}
	return err
}

func flagText(value any) (string, error) {
	switch value := value.(type) {
	case string, bool, int64:
		return fmt.Sprint(value), nil
	case float64:
		return strconv.FormatFloat(value, 'g', -1, 64), nil
	}
	return "", errors.New("must be a number, a string, an array, true or false; parameters go under [set]")
}

func (f *JobFile) takeSettings(value any) error {
	table, ok := value.(map[string]any)
	if !ok {
		return errors.New("must be a table: write [set], then a line like strike = 100.0")
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		setting := Setting{Name: name}
		var err error
		switch value := table[name].(type) {
		case bool, int64, float64:
			setting.Values = []any{value}
		case string:
			setting.Values, err = parseValues(strings.TrimSpace(value))
		case []any:
			setting.Values, err = []any{value}, checkArray(value, 1)
		default:
			err = errors.New("must be a number, a string, an array, true or false")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		f.Settings = append(f.Settings, setting)
	}
	return nil
}

func (f *JobFile) takeData(value any) error {
	table, ok := value.(map[string]any)
	f.Data = map[string]string{}
	for name, file := range table {
		if f.Data[name], ok = file.(string); !ok {
			break
		}
	}
	if !ok {
		return errors.New(`must be a table: write [data], then a line like claims = "claims.csv"`)
	}
	return nil
}

func beside(file, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}
