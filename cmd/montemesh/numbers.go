package main

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/montemesh/montemesh/node"
)

const missing = "-"

// estimateText is a mean, rounded where its standard error has two digits.
func estimateText(row node.Row) string {
	switch {
	case row.Mean == nil:
		return missing
	case row.Stderr == nil:
		return shortest(*row.Mean)
	case *row.Stderr == 0:
		// "± 0" would claim a certainty that a run without a single rare event does not have.
		return shortest(*row.Mean) + " (all equal)"
	}
	r := roundingFor(*row.Mean, *row.Stderr, 2)
	if r.exponent != 0 {
		return fmt.Sprintf("(%s ± %s)%s", r.digits(*row.Mean), r.digits(*row.Stderr), r.suffix())
	}
	return r.digits(*row.Mean) + " ± " + r.digits(*row.Stderr)
}

func intervalText(row node.Row) string {
	if row.CI95 == nil || row.CI95[0] == row.CI95[1] || row.Mean == nil || row.Stderr == nil {
		return missing
	}
	low, high, spread := row.CI95[0], row.CI95[1], *row.Stderr
	if spread == 0 {
		spread = high - low
	}
	r := roundingFor(*row.Mean, spread, 2)
	return r.digits(low) + r.suffix() + " to " + r.digits(high) + r.suffix()
}

// figure is x, rounded where the spread has four digits.
func figure(x, spread *float64) string {
	switch {
	case x == nil:
		return missing
	case spread == nil || *spread == 0 || x != spread && *x == math.Trunc(*x) && math.Abs(*x) < 1e15:
		return shortest(*x)
	case math.Abs(*x) < *spread/10:
		return strconv.FormatFloat(*x, 'g', 3, 64)
	}
	r := roundingFor(*x, *spread, 4)
	return r.digits(*x) + r.suffix()
}

// A rounding writes numbers to one decimal place, in units of a power of ten.
type rounding struct{ exponent, decimals int }

func roundingFor(x, spread float64, significant int) rounding {
	last := decade(spread, significant) - significant + 1
	first := decade(max(math.Abs(x), spread), 17)
	last = max(last, first-16) // a float has no more digits
	if last <= 0 && first >= -4 {
		return rounding{decimals: -last}
	}
	return rounding{exponent: first, decimals: max(first-last, 0)}
}

// decade is the power of ten of the first digit of x, once x is rounded to so many digits.
func decade(x float64, significant int) int {
	_, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', significant-1, 64), "e")
	n, _ := strconv.Atoi(exponent)
	return n
}

func (r rounding) digits(x float64) string {
	unit, _ := new(big.Rat).SetString(fmt.Sprint("1e", r.exponent))
	text := new(big.Rat).Quo(new(big.Rat).SetFloat64(x), unit).FloatString(r.decimals)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

func (r rounding) suffix() string {
	if r.exponent == 0 {
		return ""
	}
	return fmt.Sprint("e", r.exponent)
}

// shortest is the shortest text that reads back as x.
func shortest(x float64) string {
	if size := math.Abs(x); size >= 1e-4 && size < 1e16 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

func paramText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case float64:
		return shortest(value)
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = paramText(item)
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	return fmt.Sprint(value)
}

// grouped writes 1234567 as 1,234,567.
func grouped(n uint64) string {
	if n < 1000 {
		return strconv.FormatUint(n, 10)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}

func quantity(n uint64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

func rateText(perSecond float64) string {
	prefixes := []string{"", "k", "M", "G", "T"}
	for len(prefixes) > 1 && perSecond >= 999.5 {
		perSecond, prefixes = perSecond/1000, prefixes[1:]
	}
	return fmt.Sprintf("%.3g%s/s", perSecond, prefixes[0])
}

func elapsedText(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", max(d.Milliseconds(), 1))
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}

func timeLeft(seconds float64) string {
	const day = 24 * 60 * 60
	if seconds > 2*day {
		return fmt.Sprintf("%.0f days", seconds/day)
	}
	return (time.Duration(math.Ceil(seconds)) * time.Second).String()
}
