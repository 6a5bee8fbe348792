package estimate

import (
	"fmt"
	"regexp"
)

// mostOfAKind is how many of an array's items get the same kind of warning spelt out.
const mostOfAKind = 2

// itemWarning finds the array that a warning is about, and the opening words that tell its kind.
var itemWarning = regexp.MustCompile(`^([^:]*?)\[\d+\](?:\[\d+\])*: \d*(\D*)`)

// abridge keeps an array of hundreds of doubtful items from hiding the other warnings.
func abridge(warnings []string) (kept []string) {
	type kind struct{ array, opening string }
	counts, last := map[kind]int{}, map[kind]int{}
	for _, text := range warnings {
		if match := itemWarning.FindStringSubmatch(text); match != nil {
			k := kind{match[1], match[2]}
			if counts[k]++; counts[k] > mostOfAKind {
				continue
			}
			last[k] = len(kept)
		}
		kept = append(kept, text)
	}
	for k, count := range counts {
		if count > mostOfAKind {
			kept[last[k]] += fmt.Sprintf(" (likewise %d later items of %s)", count-mostOfAKind, k.array)
		}
	}
	return kept
}
