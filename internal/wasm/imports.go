package wasm

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/api"
)

// hostModule carries the version of the interface.
const hostModule = "montemesh_v1"

const (
	maxOutputs    = 1 << 16
	maxParameters = 1 << 10
	maxNameBytes  = 200
	maxRun        = 1 << 16
	// drawsPerStep prices draws, and drawsAtOnce bounds the time between looks at the context.
	drawsPerStep = 8
	drawsAtOnce  = 1 << 16
)

type hostFunction struct {
	signature string
	// call takes the arguments, and puts the result in place of the first.
	call func(s *sampler, stack []uint64)
}

// signatureOf spells a function's type with i, I, f and F for i32, i64, f32 and f64, and a colon before its results.
func signatureOf(f api.FunctionDefinition) string {
	letters := map[api.ValueType]string{typeI32: "i", typeI64: "I", typeF32: "f", typeF64: "F", 0: ":"}
	var b strings.Builder
	for _, t := range slices.Concat(f.ParamTypes(), []api.ValueType{0}, f.ResultTypes()) {
		if letters[t] == "" {
			return "unknown"
		}
		b.WriteString(letters[t])
	}
	return b.String()
}

var hostFunctions = map[string]hostFunction{
	"output":  {"iiii:", (*sampler).output},
	"share":   {"i:", (*sampler).share},
	"number":  {"iiF:F", (*sampler).number},
	"integer": {"iiI:I", (*sampler).integer},
	"text":    {"iiii:i", (*sampler).text},
	"array":   {"iiii:i", (*sampler).array},
	"fail": {"ii:", func(s *sampler, stack []uint64) {
		panic(faultf("%.1000s", strings.ToValidUTF8(string(s.memory.at(stack[0], stack[1], 1)), "?")))
	}},
	"uniforms":     {"ii:", draws(func(s *sampler, b []byte) { s.stream.FillFloat64(floatsIn(b)) })},
	"normals":      {"ii:", draws(func(s *sampler, b []byte) { s.stream.FillNormal(floatsIn(b)) })},
	"exponentials": {"ii:", draws(func(s *sampler, b []byte) { s.stream.FillExponential(floatsIn(b)) })},
	"bits":         {"ii:", draws(func(s *sampler, b []byte) { s.stream.FillUint64(wordsIn(b)) })},
}

func draws(fill func(*sampler, []byte)) func(*sampler, []uint64) {
	return func(s *sampler, stack []uint64) {
		for part := range slices.Chunk(s.memory.at(stack[0], stack[1], 8), 8*drawsAtOnce) {
			s.charge(len(part) / 8 / drawsPerStep)
			fill(s, part)
		}
	}
}

// name returns the first two arguments of a function that only a setup may call.
func (s *sampler) name(stack []uint64) string {
	name := s.memory.at(stack[0], stack[1], 1)
	if s.ready != nil {
		panic(fault("outputs and parameters are for the setup, and not for a sample"))
	}
	if len(name) == 0 || len(name) > maxNameBytes {
		panic(faultf("a name has 1 to %d bytes", maxNameBytes))
	}
	s.charge(100)
	return strings.ToValidUTF8(string(name), "?")
}

func (s *sampler) output(stack []uint64) {
	if uint32(stack[0]|stack[1]|stack[2]|stack[3]) == 0 {
		s.settle()
		return
	}
	name, count := s.name(stack), int(uint32(stack[3]))
	if len(s.names)+count > maxOutputs || count == 0 {
		panic(faultf("a model has 1 to %d outputs", maxOutputs))
	}
	s.outputs = append(s.outputs, span{uint64(uint32(stack[2])), uint64(len(s.memory.at(stack[2], stack[3], 8)))})
	if count == 1 {
		s.names = append(s.names, name)
		return
	}
	for i := range count {
		s.names = append(s.names, fmt.Sprintf("%s[%d]", name, i))
	}
}

func (s *sampler) share(stack []uint64) {
	samples := uint64(uint32(stack[0]))
	if s.ready != nil || samples < 1 || samples > maxRun {
		panic(faultf("only the setup can share state, among 1 to %d samples", maxRun))
	}
	s.run = samples
}

// parameter notes that the module has one of that name, and returns the job's value for it, or nil.
func (s *sampler) parameter(name string, preset any) any {
	if s.asked[name] = true; len(s.asked) > maxParameters {
		panic(faultf("a model has at most %d parameters", maxParameters))
	}
	if preset != nil {
		s.defaults[name] = preset
	}
	return s.series.Params[name]
}

func asFloat(value any) (float64, bool) {
	switch value := value.(type) {
	case float64:
		return value, true
	case int64:
		return float64(value), true
	case bool:
		if value {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

func (s *sampler) number(stack []uint64) {
	name := s.name(stack)
	given := s.parameter(name, math.Float64frombits(stack[2]))
	if stack[0] = stack[2]; given != nil || s.series.Data[name] != nil {
		x, ok := asFloat(given)
		if !ok {
			panic(faultf("%s takes a number", name))
		}
		stack[0] = math.Float64bits(x)
	}
}

func (s *sampler) integer(stack []uint64) {
	name := s.name(stack)
	given := s.parameter(name, int64(stack[2]))
	x, isNumber := asFloat(given)
	switch n, isInteger := given.(int64); {
	case given == nil && s.series.Data[name] == nil:
		stack[0] = stack[2]
	case isInteger:
		stack[0] = uint64(n)
	case isNumber && x == math.Trunc(x) && math.Abs(x) < 1<<63:
		stack[0] = uint64(int64(x))
	default:
		panic(faultf("%s takes a whole number", name))
	}
}

// absent is the length of a text or an array that the job does not give.
const absent = math.MaxUint32

func (s *sampler) text(stack []uint64) {
	name := s.name(stack)
	given := s.parameter(name, nil)
	switch text, isText := given.(string); {
	case isText:
		s.charge(len(text) >> stepShift)
		copy(s.memory.at(stack[2], stack[3], 1), text)
		stack[0] = uint64(len(text))
	case given == nil && s.series.Data[name] == nil:
		stack[0] = absent
	default:
		panic(faultf("%s takes a string", name))
	}
}
