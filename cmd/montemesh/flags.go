package main

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

// maxExact is the largest whole number that every JSON reader keeps exactly.
const maxExact = 1<<53 - 1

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
