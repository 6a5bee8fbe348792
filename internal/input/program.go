package input

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/native"
)

// A Command is a native program as a user gives it.
type Command struct {
	// Kind is job.Exec or job.Worker.
	Kind job.Kind
	// Line is the program and its arguments, quoted as for a shell. It may have < FILE and > FILE.
	Line string
	// Folder is where the paths here lead from.
	Folder string
	// Executables are the program for other platforms, and Sources what it is built from.
	Executables, Sources []string
	BuildFlags           string
	// Main, in place of a Line, is the last of the sources, by a path that does not lead from Folder.
	Main string
}

// Model reads the program's files.
func (c Command) Model() (job.Model, error) {
	p := &job.Program{Kind: c.Kind, Code: map[string]*job.Data{}}
	if c.Main != "" {
		main, err := filepath.Abs(c.Main)
		if err != nil {
			return job.Model{}, err
		}
		c.Line, c.Sources = "worker", append(slices.Clone(c.Sources), main)
	}
	words, err := splitWords(c.Line)
	if err == nil {
		err = takeCommand(p, words)
	}
	if err != nil {
		return job.Model{}, fmt.Errorf("--%s: %w", c.Kind, err)
	}
	flags, err := splitWords(c.BuildFlags)
	if err != nil {
		return job.Model{}, fmt.Errorf("--build-flags: %w", err)
	}
	for _, flag := range flags {
		p.BuildFlags = append(p.BuildFlags, flag.text)
	}
	model := job.Model{File: filepath.Base(p.Command[0]), Program: p}
	for _, path := range c.Sources {
		files, err := Files(c.Folder, path)
		if err != nil {
			return model, err
		}
		for _, file := range files {
			if p.Code[native.SourcePrefix+file.Name] == nil {
				p.Sources, p.Code[native.SourcePrefix+file.Name] = append(p.Sources, file.Name), file.Data
			}
		}
		if err := job.CheckData(p.Code); err != nil {
			return model, err
		}
	}
	if len(p.Sources) > 0 && !slices.ContainsFunc(p.Sources, native.IsSource) {
		return model, errors.New("--source: none of the files is C or Fortran")
	}
	if c.Main != "" {
		model.File = filepath.Base(c.Main)
	}
	executables := c.Executables
	if strings.ContainsAny(p.Command[0], `/\`) && len(p.Sources) == 0 {
		executables = append([]string{p.Command[0]}, executables...)
	}
	for _, path := range executables {
		if err := addExecutable(p, within(c.Folder, path)); err != nil {
			return model, err
		}
	}
	p.Command[0] = filepath.Base(p.Command[0])
	return model, nil
}

func addExecutable(p *job.Program, path string) error {
	data, err := readBinary(path, job.MaxDataBytes)
	if err != nil {
		return err
	}
	platform, err := platformOf(data.Bytes())
	if err != nil {
		return fmt.Errorf("%s %w", path, err)
	}
	if other := p.Code[platform]; other != nil && other.ID() != data.ID() {
		return fmt.Errorf("%s is a second executable for %s", path, platform)
	}
	p.Code[platform] = data
	return job.CheckData(p.Code)
}

func platformOf(executable []byte) (string, error) {
	var platform string
	if bytes.HasPrefix(executable, []byte("#!")) {
		if line, _, _ := bytes.Cut(executable, []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
			return "", errors.New("has Windows line endings, with which a script cannot start; save it with Unix ones")
		}
		platform = native.AnyPlatform
	} else if file, err := elf.NewFile(bytes.NewReader(executable)); err == nil {
		platform = map[elf.Machine]string{elf.EM_X86_64: "linux/amd64", elf.EM_AARCH64: "linux/arm64"}[file.Machine]
	} else if file, err := macho.NewFile(bytes.NewReader(executable)); err == nil {
		platform = map[macho.Cpu]string{macho.CpuAmd64: "darwin/amd64", macho.CpuArm64: "darwin/arm64"}[file.Cpu]
	}
	if platform == "" {
		return "", errors.New("is neither a script that starts with #!, nor an executable for Linux or macOS on one of amd64 and arm64")
	}
	return platform, nil
}
