package native

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/rngstreams"
)

// MaxSeeds is how many samples get different seeds. They run from 1 up, so that none is 0 or 2^31 - 1,
// on which the classic generators stick.
const MaxSeeds = 1<<31 - 2

// seedOf shuffles sample numbers with a Feistel network, so that no two samples of a series share a seed.
func seedOf(series *job.Series, sample uint64) uint64 {
	key := rngstreams.NewKey(series.Seed, series.Stream)
	for x := sample; ; {
		for round := range uint64(6) {
			x = x&0xFFFF<<16 | (x>>16^key.Bits(x&0xFFFF, round))&0xFFFF
		}
		if x < MaxSeeds {
			return x + 1
		}
	}
}

func valuesOf(series *job.Series, sample uint64) map[string]string {
	values := map[string]string{"sample": fmt.Sprint(sample), "seed": fmt.Sprint(seedOf(series, sample))}
	for name, value := range series.Params {
		values[name] = textOf(value)
	}
	return values
}

// A blank is {name}, or {name:width} for a deck of fixed columns. The shell's ${name} is none, and
// {{name}} stands for {name}.
var blank = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{\w+\}|\{\{\w+\}\}|\{([\pL_][\pL\d_]*)(?::(\d{1,3}))?\}`)
})

func fill(text string, values map[string]string) string {
	return blank().ReplaceAllStringFunc(text, func(found string) string {
		parts := blank().FindStringSubmatch(found)
		if value, known := values[parts[1]]; known {
			width, _ := strconv.Atoi(parts[2]) // without one it is 0
			return fmt.Sprintf("%*s", width, value)
		} else if strings.HasPrefix(found, "{{") {
			return found[1 : len(found)-1]
		}
		return found
	})
}

// CheckBlanks says what is amiss between a command's blanks and a series' parameters. Without it a
// misspelt name would go unnoticed, and every sample could be the same.
func CheckBlanks(series job.Series) error {
	p, inputs := series.Model.Program, inputsOf(series)
	texts := slices.Clone(p.Command[1:])
	for _, name := range p.Templates {
		texts = append(texts, string(inputs[name]))
	}
	values, used := valuesOf(&series, 0), map[string]bool{}
	values["seed"] = fmt.Sprint(MaxSeeds)
	for _, parts := range blank().FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		name := parts[1]
		value, known := values[name]
		if width, _ := strconv.Atoi(parts[2]); width > 0 && len(value) > width {
			return fmt.Errorf("%s has no room for %s", parts[0], value)
		} else if name != "" && !known {
			return fmt.Errorf("%s has no value: give it one with --set %s=VALUE, or write {{%[2]s}} for the braces themselves", parts[0], name)
		}
		used[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(series.Params)) {
		if name == "seed" || name == "sample" {
			return fmt.Errorf("{%s} is filled in for each sample, and cannot be set; --seed chooses the seeds", name)
		} else if !used[name] {
			return fmt.Errorf("%s is set, but neither the command nor a --deck has {%[1]s}", name)
		}
	}
	if !used["seed"] && !used["sample"] {
		return fmt.Errorf("%s would do the same in every sample: put {seed} or {sample} in its arguments or a --deck", series.Model.File)
	}
	return nil
}
