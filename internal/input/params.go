package input

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
)

// A Setting gives a parameter one value, or several to sweep.
type Setting struct {
	Name   string
	Values []any // int64, float64, bool, string, or an array of them as []any
}

// ParseSetting reads name=value, name=[1,2,3], name=1,2,3 or name=start:stop:step.
func ParseSetting(text string) (Setting, error) {
	name, values, ok := strings.Cut(text, "=")
	setting := Setting{Name: strings.TrimSpace(name)}
	if !ok || setting.Name == "" {
		return Setting{}, errors.New("write name=value")
	}
	var err error
	setting.Values, err = parseValues(strings.TrimSpace(values))
	return setting, err
}

var (
	number = regexp.MustCompile(`^[+-]?(\d+(_\d+)*\.?|(\d+(_\d+)*)?\.\d+(_\d+)*)([eE][+-]?\d{1,3})?$`)
	// A thousands separator would otherwise make a sweep of 1, 0 and 0 out of 1,000,000.
	leadingZero = regexp.MustCompile(`^0\d`)
	listItem    = regexp.MustCompile(`^\s*("[^"]*"|'[^']*'|[^,]*?)\s*(,|$)`)

	errTooManyPoints = fmt.Errorf("a sweep has at most %d points", job.MaxSeries)
)

func parseValues(text string) ([]any, error) {
	if strings.HasPrefix(text, "[") {
		return parseArrays(text)
	}
	if parts := strings.Split(text, ":"); len(parts) > 1 && number.MatchString(parts[0]) {
		return parseRange(parts)
	}
	var values []any
	for {
		match := listItem.FindStringSubmatch(text)
		if len(values) > 0 && leadingZero.MatchString(match[1]) {
			return nil, errors.New("commas separate the values of a sweep; write a number like 1000 or 0.05")
		}
		value, err := parseValue(match[1])
		if err != nil {
			return nil, err
		}
		values, text = append(values, value), text[len(match[0]):]
		if match[2] == "" {
			return values, nil
		}
	}
}

// parseValue reads a number or a bool as Python does. Anything else is a string, with or without quotes.
func parseValue(text string) (any, error) {
	digits, lower := strings.ReplaceAll(text, "_", ""), strings.ToLower(text)
	switch {
	case text == "":
		return nil, errors.New("a value is missing")
	case len(text) > 1 && strings.ContainsAny(text[:1], `"'`) && text[0] == text[len(text)-1]:
		return text[1 : len(text)-1], nil
	case lower == "true" || lower == "false":
		return lower == "true", nil
	case isInteger(text):
		n, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("%s does not fit in 64 bits", text)
		}
		return n, nil
	case number.MatchString(text) || slices.Contains([]string{"inf", "+inf", "-inf"}, lower):
		x, err := strconv.ParseFloat(digits, 64)
		if err != nil {
			return nil, fmt.Errorf("%s is too large for a float", text)
		}
		return x, nil
	}
	return text, nil
}

func isInteger(text string) bool {
	return number.MatchString(text) && !strings.ContainsAny(text, ".eE")
}

// parseRange lists start:stop:step, with stop if a step lands on it. It counts in exact decimals,
// so that the point 0.3 of a range is the 0.3 that one types.
func parseRange(parts []string) ([]any, error) {
	if len(parts) != 3 || slices.ContainsFunc(parts, func(p string) bool { return !number.MatchString(p) }) {
		return nil, errors.New("write a range as start:stop:step")
	}
	exact := func(text string) *big.Rat {
		x, _ := new(big.Rat).SetString(strings.ReplaceAll(text, "_", ""))
		return x
	}
	at, stop, step := exact(parts[0]), exact(parts[1]), exact(parts[2])
	if step.Sign() == 0 || at.Cmp(stop) == step.Sign() {
		return nil, fmt.Errorf("steps of %s never lead from %s to %s", parts[2], parts[0], parts[1])
	}
	integers := isInteger(parts[0]) && isInteger(parts[2])
	var values []any
	for ; at.Cmp(stop) != step.Sign(); at.Add(at, step) {
		switch x, _ := at.Float64(); {
		case len(values) == job.MaxSeries:
			return nil, errTooManyPoints
		case math.IsInf(x, 0) || integers && !at.Num().IsInt64():
			return nil, errors.New("the range does not fit in 64 bits")
		case integers:
			values = append(values, at.Num().Int64())
		default:
			values = append(values, x)
		}
	}
	return values, nil
}

// Points crosses the listed points, if there are any, with the settings, the last varying fastest.
// Of two settings of one name, the later holds.
func Points(listed []map[string]any, settings []Setting) ([]map[string]any, error) {
	points := []map[string]any{{}}
	if len(listed) > 0 {
		points = listed
	}
	for i, setting := range settings {
		if _, twice := points[0][setting.Name]; twice {
			return nil, fmt.Errorf("%s is also a column of the points", setting.Name)
		}
		if slices.ContainsFunc(settings[i+1:], func(s Setting) bool { return s.Name == setting.Name }) {
			continue
		}
		if len(points)*len(setting.Values) > job.MaxSeries {
			return nil, errTooManyPoints
		}
		var crossed []map[string]any
		for _, point := range points {
			for _, value := range setting.Values {
				point = maps.Clone(point)
				point[setting.Name] = value
				crossed = append(crossed, point)
			}
		}
		points = crossed
	}
	return points, nil
}
