package wasm

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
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
	loadsAndBranches := code{opBlock, typeNone}.i32(0).op(0x28, 2, 0, opBranchIf, 0, opEnd)
	for want, module := range map[string][]byte{
		"so many loads and stores":  tiny(slices.Repeat(loadsAndBranches, 5000), 0, nil),
		"has 5000 types":            tiny(nil, typeSection, code{}.index(5000).op(slices.Repeat(code{0x60, 0, 0}, 5000)...)),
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
		"cannot be started":         tiny(nil, dataSection, code{1, 0}.i32(pageBytes).op(opEnd, 1, 0)),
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

// wazero would take these, and a heap type after one could hide a loop from the meter.
func TestTheTypesOfLaterVersionsAreRefused(t *testing.T) {
	const nullable, refNull = 0x63, 0xd0
	for place, module := range map[string][]byte{
		"a block":       tiny(code{opBlock, nullable, typeFunc, refNull, typeFunc, opEnd, opDrop}, 0, nil),
		"a long block":  tiny(code{opBlock, nullable | 0x80, 0x7f, typeFunc, refNull, typeFunc, opEnd, opDrop}, 0, nil),
		"a select":      tiny(code{refNull, typeFunc, refNull, typeFunc}.i32(0).op(0x1c, 1, nullable, typeFunc, opDrop), 0, nil),
		"a type's list": tiny(nil, typeSection, code{1, 0x60, 1, nullable, 0}),
	} {
		if _, _, err := rewrite(module); !errors.Is(err, errLaterType) {
			t.Errorf("in %s: %v", place, err)
		}
	}
}

func TestLengthsThatAModuleClaimsTakeNoMemory(t *testing.T) {
	huge := code{}.index(1 << 27)
	names := func(id byte, text code) code { return code{}.sized([]byte("name")).op(id).sized(text) }
	for claim, module := range map[string][]byte{
		"data segments":    tiny(nil, dataSection, code{}.index(1<<22)),
		"bytes of data":    tiny(nil, dataSection, code{1, passive}.op(huge...)),
		"element segments": tiny(nil, elementSection, code{}.index(1<<22)),
		"elements":         tiny(nil, elementSection, code{1, passive, 0}.index(1<<22)),
		"an export's name": tiny(nil, exportSection, code{1}.op(huge...)),
		"module's name":    tiny(nil, customSection, names(0, huge)),
		"functions' names": tiny(nil, customSection, names(1, code{}.index(1<<22))),
		"locals' names":    tiny(nil, customSection, names(2, code{}.index(1<<22))),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := run(t, seriesOf(job.NewData(module), nil), 0, 1)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 32<<20 {
			t.Errorf("%s took %d MiB, and gave %v", claim, (after.TotalAlloc-before.TotalAlloc)>>20, err)
		}
	}
}

// A machine that is too small must not fail the model, which another can run.
func TestAModuleMustFitTheMachine(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(400 << 20))
	for need, module := range map[string][]byte{
		"a copy of its memory": tiny(nil, memorySection, code{1, 0}.index(256<<20/pageBytes)),
		"room to compile":      tiny(code{}.i32(0).op(slices.Repeat(code{0x28, 2, 0}, 100_000)...).op(opDrop), 0, nil),
	} {
		_, err := run(t, seriesOf(job.NewData(module), nil), 0, 1)
		if _, blamed := errors.AsType[*sim.SourceError](err); blamed || !strings.Contains(fmt.Sprint(err), "cannot spare") {
			t.Errorf("without %s: %v", need, err)
		}
	}
}

func TestLocalsAreCountedOverTheWholeModule(t *testing.T) {
	var e effort
	var err error
	for range maxLocals/maxValues + 1 {
		err = e.add(code{0, opEnd}, maxValues)
	}
	if !strings.Contains(fmt.Sprint(err), "too many large functions") {
		t.Errorf("got %v", err)
	}
}

// Go compiles a function to a table of branches, none of which follows from another.
func TestLoadsCountOnlyForTheBranchesThatFollowThem(t *testing.T) {
	const cases = 5000
	body := slices.Repeat(code{opBlock, typeNone}, cases).i32(0).with(opBranchTable, cases-1)
	for depth := range cases {
		body = body.index(depth)
	}
	body = body.op(slices.Repeat(code{opEnd}.i32(0).op(0x28, 2, 0, opDrop), cases)...)
	var checks checkCount
	for r := (reader{rest: body}); len(r.rest) > 0; {
		checks.add(r.instruction())
	}
	if checks.notes > 0 || checks.known != 1 {
		t.Errorf("got %+v", checks)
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
