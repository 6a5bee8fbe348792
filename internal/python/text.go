package python

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/montemesh/montemesh/internal/python/syntax"
)

// Strings exist only while compiling, so only constants can be turned into text.

func (l *lowerer) constantString(v value, what string) string {
	s, ok := v.(string)
	if !ok {
		panic(l.errorHere(notConstant, "%s must be a string that does not depend on draws", what))
	}
	return s
}

// text returns str(v) or, if quoted, repr(v).
func (l *lowerer) text(v value, quoted bool) string {
	switch v := v.(type) {
	case none:
		return "None"
	case bool:
		return map[bool]string{false: "False", true: "True"}[v]
	case int64, *big.Int:
		return fmt.Sprint(v)
	case float64:
		return floatText(v)
	case string:
		if !quoted {
			return v
		}
		escaped := strings.ReplaceAll(strconv.Quote(v), `\"`, `"`)
		if escaped = escaped[1 : len(escaped)-1]; strings.Contains(v, "'") && !strings.Contains(v, `"`) {
			return `"` + escaped + `"`
		}
		return "'" + strings.ReplaceAll(escaped, "'", `\'`) + "'"
	}
	if as[tupleForm](v) != nil {
		return l.constantString(l.helper("tuple_text", v), "a tuple's text")
	}
	if l.inMessage {
		return "?"
	}
	if !isConstant(v) {
		panic(l.errorHere(notConstant, "a value that depends on draws cannot be turned into text"))
	}
	panic(l.errorHere(unsupported, "a %s cannot be turned into text", typeName(v)))
}

func floatText(x float64) string {
	switch magnitude := math.Abs(x); {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return strings.TrimPrefix(strings.ToLower(fmt.Sprint(x)), "+")
	case x != 0 && (magnitude < 1e-4 || magnitude >= 1e16):
		return strconv.FormatFloat(x, 'e', -1, 64)
	case x == math.Trunc(x):
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// interpolate returns the value of an f-string.
func (l *lowerer) interpolate(parts []syntax.Expr) value {
	var whole value = ""
	for _, part := range parts {
		var piece value
		if field, ok := part.(*syntax.Field); ok {
			v := l.eval(field.X)
			spec := l.constantString(l.interpolate(field.Spec), "a format")
			l.moveTo(field)
			format := func(v value) value {
				if field.Conversion != "" {
					v = l.text(v, field.Conversion != "s")
				}
				return l.format(v, spec)
			}
			if l.inMessage {
				piece = format(v)
			} else {
				piece = l.cases(v, format)
			}
		} else {
			piece = l.eval(part)
		}
		whole = l.binary("+", whole, piece)
	}
	return whole
}

// The formats of numbers that mean the same to Go.
var numberFormat = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\+?\d{0,3})(?:(d?)|(\.\d{1,3})?([efg%]))$`)
})

// format returns format(v, spec).
func (l *lowerer) format(v value, spec string) string {
	plain := l.text(v, false)
	if spec == "" {
		return plain
	}
	x, isFloat := v.(float64)
	switch parts := numberFormat().FindStringSubmatch(spec); {
	case parts == nil || !isNumber(v) || !isConstant(v) || math.IsNaN(x-x):
	case parts[4] == "" && !isFloat:
		return fmt.Sprintf("%"+parts[1]+"d", asBig(v))
	case parts[4] != "" && (parts[4] != "%" || parts[1] == ""):
		if x = l.toFloat(v).(float64); parts[3] == "" {
			parts[3] = ".6"
		}
		if parts[4] == "%" {
			x, parts[4] = x*100, "f%%"
		}
		return fmt.Sprintf("%"+parts[1]+parts[3]+parts[4], x)
	}
	if l.inMessage {
		return plain
	}
	panic(l.errorHere(unsupported, "the format %q is not supported for a %s", spec, typeName(v)))
}

// parseFloat returns float(s) or, for hexadecimal, float.fromhex(s).
func (l *lowerer) parseFloat(s string, hexadecimal bool) value {
	digits := strings.ToLower(strings.TrimSpace(s))
	if hexadecimal && !strings.Contains(digits, "p") {
		digits += "p0"
	}
	if strings.HasSuffix(digits, "nan") {
		digits = strings.TrimLeft(digits, "+-")
	}
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil && !math.IsInf(x, 0) || strings.Contains(digits, "x") != hexadecimal {
		panic(l.raise("ValueError: could not convert string to float: " + l.text(s, true)))
	}
	if math.IsNaN(x) {
		return math.Float64frombits(0x7ff8 << 48) // CPython's bits
	}
	return x
}

func (l *lowerer) parseInt(s string) value {
	l.checkBits(len(s) > maxIntBits/4)
	n, ok := new(big.Int).SetString(strings.ReplaceAll(strings.TrimSpace(s), "_", ""), 10)
	l.check(!ok, "ValueError: invalid literal for int() with base 10: "+l.text(s, true))
	return fromBig(n)
}
