package wasm

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

const header = "\x00asm\x01\x00\x00\x00"

// The sections of a module that are read here.
const (
	customSection   = 0
	typeSection     = 1
	importSection   = 2
	functionSection = 3
	tableSection    = 4
	memorySection   = 5
	globalSection   = 6
	exportSection   = 7
	startSection    = 8
	elementSection  = 9
	codeSection     = 10
	dataSection     = 11
)

// What can be imported and exported.
const (
	functionKind = 0
	memoryKind   = 2
	globalKind   = 3
)

// Value types.
const (
	typeI32  = 0x7f
	typeI64  = 0x7e
	typeF32  = 0x7d
	typeF64  = 0x7c
	typeV128 = 0x7b
	typeFunc = 0x70
	typeHost = 0x6f
	typeNone = 0x40
)

var (
	errDamaged = errors.New("the module is cut short or damaged")
	// wazero takes the longer types of later versions too, and would then read other instructions than were metered.
	errLaterType = errors.New("the module has types that WebAssembly 2.0 does not allow")
)

// A reader decodes the binary format. After an error it gives zeros, so callers check once.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) fail(err error) {
	if r.rest = nil; r.err == nil {
		r.err = err
	}
}

func (r *reader) failf(format string, args ...any) { r.fail(fmt.Errorf(format, args...)) }

func (r *reader) bytes(n int) []byte {
	if n > len(r.rest) {
		r.fail(errDamaged)
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) byte() byte {
	if b := r.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) index() int {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 || n > math.MaxUint32 {
		r.fail(errDamaged)
		return 0
	}
	r.bytes(size)
	return int(n)
}

// skipSigned passes over a signed integer.
func (r *reader) skipSigned() {
	for r.byte() >= 0x80 {
		continue
	}
}

// count reads the length of a vector, whose items take at least a byte each.
func (r *reader) count() int {
	n := r.index()
	if n > len(r.rest) {
		r.fail(errDamaged)
		return 0
	}
	return n
}

func (r *reader) sized() []byte { return r.bytes(r.count()) }

func (r *reader) valueType() byte {
	t := r.byte()
	if t != typeFunc && t != typeHost && (t < typeV128 || t > typeI32) {
		r.fail(errLaterType)
	}
	return t
}

// valueTypes reads a vector of them, and returns its length.
func (r *reader) valueTypes() int {
	n := r.count()
	for range n {
		r.valueType()
	}
	return n
}

// blockType reads no type, a value's, or the index of a function's, which is signed.
func (r *reader) blockType() {
	switch t := r.rest; {
	case len(t) > 0 && t[0] > typeNone && t[0] < 0x80:
		r.valueType()
	case len(t) > 0 && t[0] == typeNone:
		r.byte()
	default:
		if r.index(); r.err == nil && t[len(t)-len(r.rest)-1] >= 0x40 {
			r.fail(errLaterType)
		}
	}
}

// skipConstant passes over an expression that has no blocks.
func (r *reader) skipConstant() {
	for r.err == nil && r.instruction().op != opEnd {
		continue
	}
}

// minimum reads the limits of a table or a memory.
func (r *reader) minimum() int {
	flags, least := r.byte(), r.index()
	switch flags {
	case 0:
	case 1:
		r.index()
	default:
		r.failf("the module has shared or 64-bit memory; build it for wasm32, without threads")
	}
	return least
}

// code is a piece of a module being written.
type code []byte

func (c code) op(bytes ...byte) code { return append(c, bytes...) }

func (c code) index(n int) code { return binary.AppendUvarint(c, uint64(n)) }

func (c code) sized(bytes []byte) code { return c.index(len(bytes)).op(bytes...) }

// with adds an instruction that takes an index.
func (c code) with(op byte, n int) code { return c.op(op).index(n) }

// i32 adds a constant that is not negative.
func (c code) i32(n int) code {
	for c = c.op(opI32Const); n >= 0x40; n >>= 7 {
		c = c.op(byte(n) | 0x80)
	}
	return c.op(byte(n))
}
