package main

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
)

// countFlag is a flag that takes a whole number from low to high, written 1000000, 1_000_000 or 1e6.
func countFlag(name string, initial, low, high uint64, usage string) *cli.GenericFlag {
	return &cli.GenericFlag{Name: name, Usage: usage, Value: &countValue{n: initial, low: low, high: high}}
}

// count returns the value of a countFlag, or 0 if the command has no such flag.
func count(c *cli.Context, name string) uint64 {
	if value, ok := c.Generic(name).(*countValue); ok {
		return value.n
	}
	return 0
}

type countValue struct{ n, low, high uint64 }

func (v *countValue) String() string { return strconv.FormatUint(v.n, 10) }

// The exponent is short so that a number is never huge to compute with.
var countSyntax = regexp.MustCompile(`^[+-]?\d+(_\d+)*(\.\d*)?([eE][+-]?\d{1,3})?$`)

func (v *countValue) Set(text string) error {
	// A float would round 9007199254740993 and 1.0000000000000001 to whole numbers that were not typed.
	var n big.Rat
	if !countSyntax.MatchString(text) {
		return errors.New("write a whole number, like 1000000, 1_000_000 or 1e6")
	}
	n.SetString(strings.ReplaceAll(text, "_", ""))
	switch {
	case !n.IsInt():
		return errors.New("must be a whole number")
	case n.Num().Cmp(new(big.Int).SetUint64(v.low)) < 0:
		return fmt.Errorf("must be at least %d", v.low)
	case n.Num().Cmp(new(big.Int).SetUint64(v.high)) > 0:
		return fmt.Errorf("must be at most %d", v.high)
	}
	v.n = n.Num().Uint64()
	return nil
}

// A period is a positive duration, which may be given in days.
type period time.Duration

func (p *period) String() string { return time.Duration(*p).String() }

func (p *period) Set(text string) error {
	const day, longest = 24 * time.Hour, 36500
	d, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, bad := strconv.ParseFloat(number, 64); bad == nil && days > 0 && days <= longest {
			d, err = time.Duration(days*float64(day)), nil
		}
	}
	if err != nil || d <= 0 {
		return errors.New("write a time above zero, like 90s, 15m, 2h or 30d")
	}
	*p = period(d)
	return nil
}

// duration returns the value of a flag that holds a period, or 0 if it was not given.
func duration(c *cli.Context, name string) time.Duration {
	if p, ok := c.Generic(name).(*period); ok {
		return time.Duration(*p)
	}
	return 0
}
