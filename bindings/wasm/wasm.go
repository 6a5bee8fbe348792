//go:build wasip1

// Package wasm makes a Go program a montemesh model. docs/wasm.md has the details.
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o model.wasm
//
// Draw only from this package. The top-level functions of math/rand would give every sample the same numbers,
// so they fail it.
package wasm

import (
	"math"
	"math/rand/v2"
	"unsafe"
)

var (
	setup  func() func(sample uint64)
	sample func(uint64)
	// outputs keeps them from the garbage collector.
	outputs [][]float64
)

// Model is to be called from init. The function that it takes runs once for each parameter point: it
// reads parameters, declares outputs, and returns the function that computes a sample.
func Model(f func() func(sample uint64)) { setup = f }

// Only the host calls these.
var _, _ = enterSetup, enterSample

//go:wasmexport montemesh_setup
func enterSetup() { sample = setup() }

//go:wasmexport montemesh_sample
func enterSample(number uint64) {
	uniforms.clear()
	normals.clear()
	exponentials.clear()
	bits.clear()
	sample(number)
}

// Output declares a number that each sample sets. It starts at 0.
func Output(name string) *float64 { return &Outputs(name, 1)[0] }

// Outputs declares n of them.
func Outputs(name string, n int) []float64 {
	values := make([]float64, n)
	outputs = append(outputs, values)
	hostOutput(name, unsafe.SliceData(values), int32(n))
	return values
}

// Skip returns the value that marks an output as skipped. Any other NaN fails the sample.
func Skip() float64 { return math.Float64frombits(0x7ff8_0000_736b_6970) }

// Number returns a parameter.
//
//go:wasmimport montemesh_v1 number
func Number(name string, preset float64) float64

// Integer returns a parameter.
//
//go:wasmimport montemesh_v1 integer
func Integer(name string, preset int64) int64

// Text returns a parameter.
func Text(name, preset string) string {
	n := hostText(name, nil, 0)
	if n < 0 {
		return preset
	}
	text := make([]byte, n)
	hostText(name, unsafe.SliceData(text), n)
	return string(text)
}

// Array returns an array from --set or --data, or the column that "table.column" names. It is nil if the job has none.
func Array(name string) []float64 {
	n := hostArray(name, nil, 0)
	if n < 0 {
		return nil
	}
	values := make([]float64, n)
	hostArray(name, unsafe.SliceData(values), n)
	return values
}

// Share puts memory back only before every so many samples, which makes short samples faster.
//
//go:wasmimport montemesh_v1 share
func Share(samples uint32)

// Fail fails the setup or the sample. So does a panic.
//
//go:wasmimport montemesh_v1 fail
func Fail(why string)

// Uniform draws from [0, 1).
func Uniform() float64 { return uniforms.draw() }

// Normal draws a standard normal.
func Normal() float64 { return normals.draw() }

// Exponential draws an exponential of mean 1.
func Exponential() float64 { return exponentials.draw() }

// Rand draws from the sample's stream.
var Rand = rand.New(source{})

type source struct{}

func (source) Uint64() uint64 { return bits.draw() }

// A reserve holds draws of one kind, and is filled in larger and larger batches.
type reserve[T any] struct {
	fill         func(*T, int32)
	next, filled int32
	values       [256]T
}

var (
	uniforms     = reserve[float64]{fill: hostUniforms}
	normals      = reserve[float64]{fill: hostNormals}
	exponentials = reserve[float64]{fill: hostExponentials}
	bits         = reserve[uint64]{fill: hostBits}
)

func (r *reserve[T]) clear() { r.next, r.filled = 0, 0 }

func (r *reserve[T]) draw() T {
	if r.next == r.filled {
		r.next, r.filled = 0, min(max(2*r.filled, 16), int32(len(r.values)))
		r.fill(&r.values[0], r.filled)
	}
	r.next++
	return r.values[r.next-1]
}

//go:wasmimport montemesh_v1 output
func hostOutput(name string, values *float64, n int32)

//go:wasmimport montemesh_v1 text
func hostText(name string, into *byte, n int32) int32

//go:wasmimport montemesh_v1 array
func hostArray(name string, into *float64, n int32) int32

//go:wasmimport montemesh_v1 uniforms
func hostUniforms(into *float64, n int32)

//go:wasmimport montemesh_v1 normals
func hostNormals(into *float64, n int32)

//go:wasmimport montemesh_v1 exponentials
func hostExponentials(into *float64, n int32)

//go:wasmimport montemesh_v1 bits
func hostBits(into *uint64, n int32)
