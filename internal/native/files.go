package native

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sandbox"
	"github.com/montemesh/montemesh/internal/sim"
)

// copiedBytes is the size up to which a program gets its own copy of an input, and not a link to one
// that it cannot change.
const copiedBytes = 1 << 20

// inputsOf returns a series' input files, by their paths.
func inputsOf(series job.Series) map[string][]byte {
	inputs := map[string][]byte{}
	for key, data := range series.Data {
		if name, isFile := strings.CutPrefix(key, job.FilePrefix); isFile {
			inputs[name] = data.Bytes()
		}
	}
	return inputs
}

const inputsFolder = "inputs/"

// shelve writes the large inputs, once for a box.
func shelve(box *sandbox.Box, inputs map[string][]byte) error {
	for name, data := range inputs {
		if len(data) > copiedBytes {
			if err := sandbox.Put(box.Shelf, inputsFolder+name, data, 0o500); err != nil {
				return err
			}
		}
	}
	return nil
}

// layOut puts the inputs in the folder in which a program starts.
func layOut(box *sandbox.Box, inputs map[string][]byte) error {
	work, err := os.OpenRoot(box.Work)
	if err != nil {
		return err
	}
	defer work.Close()
	for name, data := range inputs {
		if len(data) <= copiedBytes {
			err = sandbox.Put(box.Work, name, data, 0o700)
		} else if err = work.MkdirAll(filepath.Dir(name), 0o700); err == nil {
			err = work.Symlink(filepath.Join(box.Shelf, inputsFolder, name), name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readEnd returns a file in a box's Work, or its last bytes if it has more than so many.
func readEnd(box *sandbox.Box, name string, most int64) ([]byte, error) {
	file, size, err := box.OpenFile(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, max(size-most, 0), most))
}

// walkFiles visits the plain files in a box's Work that a test picks.
func walkFiles(box *sandbox.Box, picks func(name string) bool, visit func(string, fs.DirEntry) error) error {
	return fs.WalkDir(os.DirFS(box.Work), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || name == printed || !picks(name) {
			return err
		}
		return visit(name, entry)
	})
}

// filesIn returns those files, to be read.
func filesIn(box *sandbox.Box, picks func(name string) bool) sim.Files {
	return func(take func(string, io.Reader) error) error {
		return walkFiles(box, picks, func(name string, _ fs.DirEntry) error {
			file, _, err := box.OpenFile(name)
			if err != nil {
				return err
			}
			defer file.Close()
			return take(name, file)
		})
	}
}
