package interpreted

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/dataset"
	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
)

// dataFiles lays out the tables and arrays that are parameters. The file "data" has a line of JSON for
// each column: [parameter, shape, title, type, labels, remark]. Its cells are in "column0" and so on, as
// float64s or int64s. R has no int64, and gets floats alone.
func dataFiles(series job.Series, floats bool) (map[string][]byte, error) {
	types := map[ir.Type]string{ir.Bool: "bool", ir.Int: "int64", ir.Float: "float"}
	files := map[string][]byte{}
	var index bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(series.Data)) {
		if strings.HasPrefix(name, job.FilePrefix) {
			continue
		}
		set, err := sim.Decode(series.Data[name])
		if err != nil {
			return nil, err
		}
		for i, c := range set.Columns {
			var title any = i
			if set.Named && c.Name != "" {
				title = c.Name
			}
			about := []any{name, append([]int{}, set.Shape...), title, types[c.Type], append([]string{}, c.Labels...), c.Remark}
			if err := json.NewEncoder(&index).Encode(about); err != nil {
				return nil, err
			}
			files[fmt.Sprint(driverFolder, "/column", len(files))] = cells(c, floats)
		}
	}
	files[driverFolder+"/data"] = index.Bytes()
	return files, nil
}

func cells(c *dataset.Column, floats bool) (words []byte) {
	if !floats || c.Type == ir.Float {
		return c.Words
	}
	for word := range slices.Chunk(c.Words[:len(c.Words)&^7], 8) {
		words = binary.LittleEndian.AppendUint64(words, math.Float64bits(float64(int64(binary.LittleEndian.Uint64(word)))))
	}
	return words
}
