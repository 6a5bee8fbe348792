package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/montemesh/montemesh/node"
)

// resultText is a result as people see it: the estimates, then what was run.
func resultText(r outcome) string {
	var b strings.Builder
	if r.Status == node.Imprecise {
		fmt.Fprintf(&b, "Precision not reached after %s.\n\n", quantity(r.Samples, "sample"))
	} else if r.Partial && r.Requested == 0 {
		fmt.Fprintf(&b, "No result yet: %s before the study's last stage.\n\n", r.Status)
	} else if r.Partial {
		fmt.Fprintf(&b, "Partial result: %s after %s of %s.\n\n", r.Status, grouped(r.Samples), quantity(r.Requested, "sample"))
	}
	if r.Samples > 0 {
		b.WriteString(rowsText(r.Results) + "\n" + distributionText(r.Results))
	}
	fmt.Fprintf(&b, "%s in %s", quantity(r.Samples, "sample"), elapsedText(time.Duration(r.Seconds*float64(time.Second))))
	if len(r.Peers) > 1 && r.Metrics.Occupancy > 0 && r.Resumed < r.Samples {
		fmt.Fprintf(&b, " on %s at %.1f%% occupancy", quantity(uint64(len(r.Peers)), "peer"), 100*r.Metrics.Occupancy)
	}
	if r.Resumed > 0 {
		fmt.Fprintf(&b, ", %s of them reused from stored work", grouped(r.Resumed))
	}
	if r.Replayed > 0 && !r.Partial {
		agreement := map[bool]string{false: "with the same bits", true: "to within the tolerance"}[r.Native]
		fmt.Fprintf(&b, "\nVerified: %s computed again, %s", quantity(r.Replayed, "sample"), agreement)
		if r.Replayed < r.Samples {
			fmt.Fprintf(&b, ". That is %g%% of them; --audit 1 replays all", math.Floor(1e4*float64(r.Replayed)/float64(r.Samples))/100)
		}
	}
	if r.Native {
		b.WriteString("\nThe model ran as a native program, so getting the same bits on other machines rests on it")
	}
	facts := [][]string{{"seed", fmt.Sprint(r.Seed)}, {"digest", r.Digest}}
	if r.Receipt != "" && !r.Partial {
		facts = append(facts, []string{"receipt", r.Receipt})
	}
	if r.Folder != "" {
		facts = append(facts, []string{"files", r.Folder})
	}
	signed := map[string]uint64{}
	for _, peer := range r.Peers {
		if peer.Signed > 0 {
			signed[peer.Member] += peer.Signed
		}
	}
	for _, member := range slices.Sorted(maps.Keys(signed)) {
		facts = append(facts, []string{"signed", fmt.Sprintf("%s by member %s", quantity(signed[member], "sample"), member)})
	}
	for _, id := range r.Excluded {
		facts = append(facts, []string{"excluded", id})
	}
	return b.String() + "\n" + table(facts)
}

func rowsText(rows []node.Row) string {
	swept := sweptParams(rows)
	anySkipped := slices.ContainsFunc(rows, func(row node.Row) bool { return row.Skipped > 0 })
	header := slices.Concat(swept, []string{"output", "mean ± standard error", "95% interval", "sd", "min", "max"})
	if anySkipped {
		header = append(header, "n", "skipped")
	}
	chains := slices.ContainsFunc(rows, hasMixing)
	if chains {
		header = append(header, "R-hat", "effective n")
	}
	lines := [][]string{header}
	for _, row := range rows {
		var cells []string
		for _, name := range swept {
			cells = append(cells, paramText(row.Params[name]))
		}
		cells = append(cells, row.Output, estimateText(row), intervalText(row))
		cells = append(cells, figure(row.SD, row.SD), figure(row.Min, row.SD), figure(row.Max, row.SD))
		if anySkipped {
			cells = append(cells, grouped(row.N), grouped(row.Skipped))
		}
		if chains {
			cells = append(cells, mixingText(row)...)
		}
		lines = append(lines, cells)
	}
	return table(lines)
}

// paramNames lists every parameter of the rows, in order.
func paramNames(rows []node.Row) []string {
	all := map[string]any{}
	for _, row := range rows {
		maps.Copy(all, row.Params)
	}
	return slices.Sorted(maps.Keys(all))
}

// sweptParams lists the parameters that differ between rows.
func sweptParams(rows []node.Row) []string {
	return slices.DeleteFunc(paramNames(rows), func(name string) bool {
		first := paramText(rows[0].Params[name])
		return !slices.ContainsFunc(rows, func(row node.Row) bool { return paramText(row.Params[name]) != first })
	})
}

func progressText(p node.Progress) string {
	const barWidth = 12
	share := float64(p.Done) / float64(max(p.Samples, p.Done, 1))
	filled := int(share * barWidth)
	parts := []string{fmt.Sprintf("%s%s %2d%%", strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), int(100*share))}
	if p.Stage > 0 {
		parts = append(parts, fmt.Sprint("stage ", p.Stage))
	}
	if len(p.Rows) > 0 && p.Rows[0].Mean != nil {
		parts = append(parts, safe(p.Rows[0].Output)+" "+estimateText(p.Rows[0]))
	}
	if p.Rate > 0 && p.Done < p.Samples {
		parts = append(parts, timeLeft(float64(p.Samples-p.Done)/p.Rate)+" left", rateText(p.Rate))
	}
	if p.Peers != 1 {
		parts = append(parts, quantity(uint64(p.Peers), "peer"))
	}
	return strings.Join(parts, "  ")
}
