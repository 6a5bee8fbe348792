package event

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
)

// Params holds the values of a model's parameters.
type Params map[string]any

// MarshalJSON writes the floats that JSON lacks as the strings "inf", "-inf" and "nan".
func (p Params) MarshalJSON() ([]byte, error) {
	spelt := make(map[string]any, len(p))
	for name, value := range p {
		spelt[name] = spellOut(value)
	}
	return json.Marshal(spelt)
}

func spellOut(value any) any {
	switch value := value.(type) {
	case float64:
		if math.IsInf(value, 0) || math.IsNaN(value) {
			return strings.ToLower(strings.TrimPrefix(fmt.Sprint(value), "+"))
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = spellOut(item)
		}
		return items
	}
	return value
}
