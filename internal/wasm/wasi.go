package wasm

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/api"
)

// wasiModule is there for the runtimes of languages. It has no files, arguments or environment, and
// nothing in it depends on the machine. wazero's own keeps state that could not be put back.
const wasiModule = "wasi_snapshot_preview1"

const (
	errnoBadFile    = 8
	stdout, stderr  = 1, 2
	maxPrintedBytes = 500
	// tick is how far the clock moves, in nanoseconds, whenever it is read.
	tick = 1e6
)

var wasiFunctions = map[string]hostFunction{
	"args_sizes_get":    {"ii:i", succeeds(noStrings)},
	"environ_sizes_get": {"ii:i", succeeds(noStrings)},
	"args_get":          {"ii:i", succeeds(nil)},
	"environ_get":       {"ii:i", succeeds(nil)},
	"sched_yield":       {":i", succeeds(nil)},
	"fd_write":          {"iiii:i", (*sampler).write},
	"clock_time_get": {"iIi:i", succeeds(func(s *sampler, stack []uint64) {
		s.clock += tick
		binary.LittleEndian.PutUint64(s.memory.at(stack[2], 8, 1), s.clock)
	})},
	// A sleep ends at once, with no events.
	"poll_oneoff": {"iiii:i", succeeds(func(s *sampler, stack []uint64) { clear(s.memory.at(stack[3], 4, 1)) })},
	"random_get": {"ii:i", succeeds(func(s *sampler, stack []uint64) {
		var word [8]byte
		for part := range slices.Chunk(s.memory.at(stack[0], stack[1], 1), 8) {
			s.charge(1)
			copy(part, binary.LittleEndian.AppendUint64(word[:0], s.stream.Uint64()))
		}
	})},
	"proc_exit": {"i:", func(_ *sampler, stack []uint64) { panic(faultf("it exited with status %d", int32(stack[0]))) }},
}

func wasiFunction(name string, wanted api.FunctionDefinition) hostFunction {
	if f, ok := wasiFunctions[name]; ok {
		return f
	}
	params, _, _ := strings.Cut(signatureOf(wanted), ":")
	return hostFunction{params + ":i", func(_ *sampler, stack []uint64) { stack[0] = errnoBadFile }}
}

func succeeds(do func(*sampler, []uint64)) func(*sampler, []uint64) {
	return func(s *sampler, stack []uint64) {
		if do != nil {
			do(s, stack)
		}
		stack[0] = 0
	}
}

func noStrings(s *sampler, stack []uint64) {
	clear(s.memory.at(stack[0], 4, 1))
	clear(s.memory.at(stack[1], 4, 1))
}

// write drops stdout, and keeps the start of stderr in case the call fails.
func (s *sampler) write(stack []uint64) {
	file := uint32(stack[0])
	if file != stdout && file != stderr {
		stack[0] = errnoBadFile
		return
	}
	written := 0
	for vector := range slices.Chunk(s.memory.at(stack[1], 2*stack[2], 4), 8) {
		s.charge(1)
		text := s.memory.at(uint64(binary.LittleEndian.Uint32(vector)), uint64(binary.LittleEndian.Uint32(vector[4:])), 1)
		if written += len(text); file == stderr {
			s.printed = append(s.printed, text[:min(len(text), maxPrintedBytes-len(s.printed))]...)
		}
	}
	binary.LittleEndian.PutUint32(s.memory.at(stack[3], 4, 1), uint32(written))
	stack[0] = 0
}
