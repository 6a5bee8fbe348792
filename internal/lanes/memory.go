package lanes

import (
	"unsafe"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/rngstreams"
)

const (
	// Width is the most samples that a machine has in flight.
	Width = 1024
	// stride is the distance between columns in words. Its odd size spreads them over the cache's sets.
	stride = Width + 72
	// bitmapWords is the length of a bitmap, which has a bit for each lane.
	bitmapWords = Width / 64
)

// An area is a part of the memory that kernels see.
type area uint8

const (
	inFrame   area = iota // the lanes' variables
	inScratch             // what lives no longer than a region's run
	inBuffer              // a back end's own
	uniform               // not a column but one value for all lanes
)

// A column holds one value for each lane.
type column struct {
	area  area
	index int
}

// The scratch area starts with each lane's position, and then the outputs.
const positionColumn, firstOutputColumn = 0, 1

// The uniforms.
const (
	firstSample = iota // the one in lane 0 of the first step
	lastAddress
	rowLength
	firstRow
	uniforms
	// maxUniforms counts those of a lockstep's prologue too.
	maxUniforms = 256
)

// The control area holds each uniform four times over, the bitmaps, and then kernels' temporaries.
const uniformWords, firstBitmapWord = 4, 4 * maxUniforms

// maxPassLanes is the most lanes that a kernel takes at once.
const maxPassLanes = 16

type lanes = [Width]uint64

// columns is a frame or the scratch area.
type columns []uint64

func (c columns) at(index int) *lanes { return (*lanes)(c[index*stride:]) }

// alignedWords returns n words that start on a cache line.
func alignedWords(n int) []uint64 {
	const line = 8
	words := ir.Words(n + line)
	skip := int(-uintptr(unsafe.Pointer(&words[0])) / 8 % line)
	return words[skip : skip+max(n, 1)]
}

// A kernel does a kernelSpec's work on the first n lanes. It may spoil up to maxPassLanes beyond.
type kernel func(frame columns, w *workspace, n int)

// A workspace is what a machine's kernels share.
type workspace struct {
	scratch columns // and after its columns, the arena
	control []uint64
}

func (w *workspace) setUniform(index int, value uint64) {
	fill(w.control[index*uniformWords:][:uniformWords], value)
}

// A backEnd makes kernels. Their temporaries start at word firstTemporary of the control area;
// it returns the size that they need that area to have.
type backEnd func(specs []*kernelSpec, key *rngstreams.Key, firstTemporary int) ([]kernel, int, error)
