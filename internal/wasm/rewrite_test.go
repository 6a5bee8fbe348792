package wasm

import (
	"slices"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/job"
)

// tiny returns a module with one output, whose sample has that body, with one section replaced.
func tiny(body code, id byte, section code) []byte {
	name := func(text string) code { return code{}.sized([]byte(text)) }
	setup := code{0}.i32(0).i32(1).i32(8).i32(1).with(opCall, 0).op(opEnd)
	sections := map[byte]code{
		typeSection:     {3, 0x60, 4, typeI32, typeI32, typeI32, typeI32, 0, 0x60, 0, 0, 0x60, 1, typeI64, 0},
		importSection:   slices.Concat(code{1}, name(hostModule), name("output"), code{functionKind, 0}),
		functionSection: {2, 1, 2},
		memorySection:   {1, 0, 1},
		exportSection:   slices.Concat(code{2}, name(setupExport), code{functionKind, 1}, name(sampleExport), code{functionKind, 2}),
		codeSection:     code{2}.sized(setup).sized(code{0}.op(body...).op(opEnd)),
	}
	if section != nil {
		sections[id] = section
	}
	module := code(header)
	for _, id := range order {
		if sections[id] != nil {
			module = module.op(id).sized(sections[id])
		}
	}
	return module
}

func TestModulesThatAreRefused(t *testing.T) {
	clearsForEver := code{opLoop, typeNone}.i32(0).i32(0).i32(pageBytes).op(prefixMisc, 11, 0, 0x0c, 0, opEnd)
	for want, module := range map[string][]byte{
		"":                          tiny(nil, 0, nil),
		"not a WebAssembly module":  []byte("(module)"),
		"cut short":                 tiny(nil, 0, nil)[:45],
		"or damaged":                tiny(code{}.i32(1000).with(opGlobalSet, 0), 0, nil), // which would be the fuel
		"is not valid":              tiny(code{opDrop}, 0, nil),
		"changes a table":           tiny(code{prefixMisc, 15, 0}, 0, nil),
		"relaxed SIMD":              tiny(code{prefixVector, 0x85, 2}, 0, nil),
		"without threads":           tiny(nil, memorySection, code{1, 3, 1, 1}),
		"starts with more than":     tiny(nil, memorySection, code{1, 0}.index(20000)),
		"tables have":               tiny(nil, tableSection, code{1, 0x70, 0}.index(1<<30)),
		`imports "sin" from "env"`:  tiny(nil, importSection, code{1}.sized([]byte("env")).sized([]byte("sin")).op(0, 0)),
		"declares no output":        tiny(nil, importSection, code{0}),
		"must export":               tiny(nil, exportSection, code{0}),
		"is too large to compile":   tiny(slices.Concat(slices.Repeat(code{}.i32(0), 2000), slices.Repeat(code{opBlock, typeNone, opEnd}, 2000)), 0, nil),
		"cannot be started":         tiny(nil, 11, code{1, 0}.i32(pageBytes).op(opEnd, 1, 0)),
		"more than 1000000 steps":   tiny(clearsForEver, 0, nil),
		"and not for a sample":      tiny(code{}.with(opCall, 1), 0, nil),
		"out of bounds or not alig": tiny(code{}.i32(pageBytes).i32(1).i32(0).i32(0).with(opCall, 0), 0, nil),
	} {
		_, err := run(t, seriesOf(job.NewData(module), nil), 0, 1)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Whatever a peer sends gives values or an error, and the same ones twice.
func FuzzModule(f *testing.F) {
	f.Add(tiny(code{}.i32(8).with(opLocalGet, 0).op(0xb9, 0x9f, 0x39, 3, 0), globalSection, code{1, typeI32, 1}.i32(0).op(opEnd)))
	f.Add(tiny(code{opLoop, typeNone, 0x0c, 0, opEnd}, startSection, code{1}))
	f.Fuzz(func(t *testing.T, module []byte) {
		series := seriesOf(job.NewData(module), nil)
		series.MaxSteps = 1000
		both, err := run(t, series, 0, 2)
		if err != nil {
			return
		}
		if second := mustRun(t, series, 1, 1); slices.Compare(both[len(second):], second) != 0 {
			t.Errorf("%v, then %v", both, second)
		}
	})
}
