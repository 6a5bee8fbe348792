package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
)

// Attachments are the files that a program finds where it starts. Their paths lead from Folder.
type Attachments struct {
	Folder        string
	Inputs, Decks []string
}

// AddTo gives the files to a job's series.
func (a Attachments) AddTo(series []job.Series) error {
	p, data := series[0].Model.Program, map[string]*job.Data{}
	maps.Copy(data, series[0].Data)
	for i, path := range slices.Concat(a.Decks, a.Inputs) {
		files, err := Files(a.Folder, path)
		if err != nil {
			return err
		}
		for _, file := range files {
			key := job.FilePrefix + file.Name
			if i < len(a.Decks) {
				p.Templates, file.Data = append(p.Templates, file.Name), plainText(file.Data)
			} else if slices.Contains(p.Templates, file.Name) {
				continue
			}
			if other := data[key]; other != nil && other.ID() != file.Data.ID() {
				return fmt.Errorf("two of the program's files would be named %s", file.Name)
			}
			data[key] = file.Data
		}
		if err := job.CheckData(p.Code, data); err != nil {
			return err
		}
	}
	if p.Stdin != "" && data[job.FilePrefix+p.Stdin] == nil {
		return fmt.Errorf("the command reads %s, so send it with --deck to have it filled in, or with --input", p.Stdin)
	}
	for i := range series {
		series[i].Data = data
	}
	return nil
}

// plainText undoes what editors do to a deck that Fortran programs trip on.
func plainText(deck *job.Data) *job.Data {
	text := unixLines(strings.TrimPrefix(string(deck.Bytes()), "\uFEFF"))
	return job.NewData([]byte(strings.TrimSuffix(text, "\n") + "\n"))
}
