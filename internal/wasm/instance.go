package wasm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/montemesh/montemesh/internal/ir"
)

const (
	maxMemory = 8 * ir.MaxMemory
	// quantum is how many steps pass between looks at the context.
	quantum = 1 << 17
)

// A fault is a failure that the module has on every machine. Imports end a call by panicking with
// one, or with a mishap, which is the machine's or the context's.
type (
	fault  string
	mishap struct{ error }
)

func (f fault) Error() string { return string(f) }

func faultf(format string, args ...any) fault { return fault(fmt.Sprintf(format, args...)) }

// An instance is a module with its state.
type instance struct {
	module      api.Module
	sample      api.Function
	stack       [1]uint64
	memory      memory
	globals     []api.MutableGlobal
	fuel, depth api.MutableGlobal
	clock       uint64
	printed     []byte // the start of what this call has written to stderr
	broken      bool   // a call was cut short
}

type snapshot struct {
	memory  []byte
	globals []uint64
	clock   uint64
}

func (s *sampler) instantiate() (err error) {
	s.Close()
	s.instance = instance{memory: memory{s.memory.bytes[:0]}}
	defer func() {
		if r := recover(); r != nil {
			cause, _ := r.(mishap)
			err = cmp.Or(cause.error, s.sourceError(fmt.Sprint("the module cannot be started: ", r)))
		}
	}()
	ctx := experimental.WithMemoryAllocator(s.Context, &s.memory)
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions()
	if s.module, err = s.compiled.runtime.InstantiateModule(ctx, s.compiled.module, config); err != nil {
		s.module = nil
		return s.sourceError("the module cannot be started: " + err.Error())
	}
	global := func(name string) api.MutableGlobal { return s.module.ExportedGlobal(name).(api.MutableGlobal) }
	s.sample, s.fuel, s.depth = s.module.ExportedFunction(sampleExport), global(fuelExport), global(depthExport)
	for i := range s.compiled.globals {
		s.globals = append(s.globals, global(globalExport(i)))
	}
	return nil
}

func (s *sampler) Close() {
	if s.module != nil {
		_ = s.module.Close(s.Context) // it holds nothing but memory
	}
}

func (s *sampler) snapshot() (*snapshot, error) {
	saved, err := resized(s.memory.bytes, len(s.memory.bytes))
	if err != nil {
		return nil, err
	}
	taken := &snapshot{memory: saved, clock: s.clock}
	for _, global := range s.globals {
		taken.globals = append(taken.globals, global.Get())
	}
	return taken, nil
}

func (s *sampler) restore(taken *snapshot) error {
	if len(s.memory.bytes) != len(taken.memory) { // a memory cannot shrink
		if err := s.instantiate(); err != nil {
			return err
		}
		s.module.Memory().Grow(uint32((len(taken.memory) - len(s.memory.bytes)) / pageBytes))
	}
	copy(s.memory.bytes, taken.memory)
	for i, global := range s.globals {
		global.Set(taken.globals[i])
	}
	s.clock = taken.clock
	s.meter.sinceLook += len(taken.memory) >> 6
	return nil
}

// call runs one of the module's functions. It returns why the module failed, or else any other error.
func (s *sampler) call(f api.Function, stack []uint64) (why string, err error) {
	s.meter.left, s.printed = int64(min(s.series.MaxSteps, 1<<62)), s.printed[:0]
	s.depth.Set(0)
	s.refuel()
	if err = f.CallWithStack(s, stack); err == nil {
		return "", s.meter.look(s.meter.granted - int(int32(s.fuel.Get())))
	}
	if cause, ok := errors.AsType[mishap](err); ok {
		return "", cause.error
	}
	return explain(err, s.printed), nil
}

// explain words a fault or a trap, with what the module printed and the functions that it was in.
func explain(err error, printed []byte) string {
	why, trace, _ := strings.Cut(err.Error(), "\nwasm stack trace:")
	if strayGenerator.MatchString(trace) {
		return strayMessage
	}
	why = strings.TrimSuffix(strings.TrimPrefix(why, "wasm error: "), " (recovered by wazero)")
	if said, _, _ := bytes.Cut(bytes.TrimSpace(printed), []byte("\n\n")); len(said) > 0 {
		return fmt.Sprintf("%s, after it printed %q", why, said)
	}
	var names []string
	for _, frame := range regexp.MustCompile(`(?m)^\t[^.\n]*\.([^$\n].{0,99})\(.*\)`).FindAllStringSubmatch(trace, 4) {
		if !strings.HasPrefix(frame[0], "\t"+hostModule) && !strings.HasPrefix(frame[0], "\t"+wasiModule) {
			names = append(names, frame[1])
		}
	}
	if len(names) == 0 {
		return why
	}
	return fmt.Sprintf("%s (in %s)", why, strings.Join(slices.Compact(names), ", from "))
}

// An account has the steps of one call.
type account struct {
	ctx       context.Context
	left      int64
	granted   int // as fuel
	sinceLook int
}

func (a *account) look(steps int) error {
	if a.sinceLook += steps + 16; a.sinceLook < quantum {
		return nil
	}
	a.sinceLook = 0
	return a.ctx.Err()
}

func (s *sampler) refuel() {
	s.meter.granted = int(min(s.meter.left, quantum))
	s.fuel.Set(uint64(s.meter.granted))
}

// settle is called by the meter's code, when the fuel or the stack has run out.
func (s *sampler) settle() {
	if int32(s.depth.Get()) > maxStackBytes {
		panic(fault("its calls nest too deeply"))
	}
	s.charge(s.meter.granted - int(int32(s.fuel.Get())))
	s.refuel()
}

func (s *sampler) charge(steps int) {
	if s.meter.left -= int64(steps); s.meter.left < 0 {
		panic(faultf("it takes more than %d steps; if it does end, raise --max-steps", s.series.MaxSteps))
	}
	if err := s.meter.look(steps); err != nil {
		panic(mishap{err})
	}
}

// A memory is a module's. It outlives an instance, to serve the next.
type memory struct{ bytes []byte }

func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

func (m *memory) Free() {}

func (m *memory) Reallocate(size uint64) []byte {
	if size > maxMemory {
		panic(faultf("it needs more than %d MiB of memory", maxMemory>>20))
	}
	if size <= uint64(cap(m.bytes)) && m.bytes != nil {
		clear(m.bytes[len(m.bytes):size])
		m.bytes = m.bytes[:size]
		return m.bytes
	}
	grown, err := resized(m.bytes, int(size))
	if err != nil {
		panic(mishap{err})
	}
	m.bytes = grown
	return m.bytes
}

// resized returns an aligned copy of that size, if the machine has room for it.
func resized(old []byte, size int) ([]byte, error) {
	words, err := ir.Memory(nil).Reserve(int64(size / 8))
	if err != nil {
		return nil, err
	}
	fresh := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
	copy(fresh, old)
	return fresh[:size], nil
}

// at returns so many items of that size at an address. Both numbers are the module's, of 32 bits.
func (m *memory) at(address, count, size uint64) []byte {
	address, count = uint64(uint32(address)), uint64(uint32(count))
	if address+count*size > uint64(len(m.bytes)) || address%size != 0 {
		panic(fault("it gave the host an address that is out of bounds or not aligned"))
	}
	return m.bytes[address:][:count*size]
}

// wordsIn and floatsIn view aligned bytes. Every CPU that we build for is little-endian, as WebAssembly is.
func wordsIn(b []byte) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/8)
}

func floatsIn(b []byte) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/8)
}
