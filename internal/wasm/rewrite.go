package wasm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
)

const (
	pageBytes = 1 << 16
	// importInstructions is what a call of the host counts as, besides what the host charges.
	importInstructions = 64
)

// What the rewritten module exports, besides its own functions.
const (
	memoryExport = "montemesh memory"
	startExport  = "montemesh start"
	fuelExport   = "montemesh fuel"
	depthExport  = "montemesh depth"
)

func globalExport(i int) string { return fmt.Sprint("montemesh global ", i) }

// order has the sections in the order that the format demands.
var order = []byte{1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 10, 11, customSection}

// A rewriter makes a module fit to be a model: metered, and with all its state within the host's reach.
type rewriter struct {
	reader
	sections map[byte][]byte
	exports  [][]byte
	meter    meter
	effort   effort
	params   []int // by type
	// mutable counts the module's own globals that can change.
	mutable int
}

// rewrite returns the new module, and how many globals it exports by globalExport, if this machine can compile it.
func rewrite(module []byte) (rewritten []byte, globals int, err error) {
	rest, ok := bytes.CutPrefix(module, []byte(header))
	if !ok {
		return nil, 0, errors.New("this is not a WebAssembly module in the binary format")
	}
	w := &rewriter{reader: reader{rest: rest}, sections: map[byte][]byte{}}
	for _, step := range []func(){w.split, w.types, w.imports, w.storage, w.globals, w.elements, w.data, w.export, w.functions} {
		if step(); w.err != nil {
			return nil, 0, w.err
		}
	}
	out := code(header)
	for _, id := range order {
		if section, ok := w.sections[id]; ok {
			out = out.op(id).sized(section)
		}
	}
	return out, w.mutable, w.effort.findRoom()
}

// split keeps the section of names, and drops all other debugging data, whose offsets would be wrong.
func (w *rewriter) split() {
	for len(w.rest) > 0 {
		id, section := w.byte(), w.sized()
		_, twice := w.sections[id]
		switch {
		case id == customSection && !bytes.HasPrefix(section, []byte("\x04name")):
		case len(section) == 0:
			w.fail(errDamaged)
		case twice || !slices.Contains(order, id):
			w.failf("the module has a section %d that WebAssembly 2.0 does not allow", id)
		default:
			w.sections[id] = section
		}
	}
}

// open starts to read a section, and returns how many items it has.
func (w *rewriter) open(id byte) int {
	if w.rest = w.sections[id]; len(w.rest) == 0 || w.err != nil {
		return 0
	}
	n := w.count()
	if limit := sectionLimits[id]; n > limit.most {
		w.failf("the module has %d %s, and the limit is %d", n, limit.items, limit.most)
		return 0
	}
	return n
}

func (w *rewriter) types() {
	for range w.open(typeSection) {
		if w.byte() != 0x60 {
			w.fail(errLaterType)
		}
		takes, gives := w.valueTypes(), w.valueTypes()
		if takes > maxParams || gives > maxResults {
			w.failf("a function may have %d parameters and %d results", maxParams, maxResults)
		}
		w.params, w.effort.ofType = append(w.params, takes), append(w.effort.ofType, gives-takes)
	}
}

// declare reads the type of the next function, and returns how many parameters it has.
func (w *rewriter) declare() int {
	t := w.index()
	if t >= len(w.params) {
		w.fail(errDamaged)
		return 0
	}
	w.effort.ofFunction = append(w.effort.ofFunction, w.effort.ofType[t])
	return w.params[t]
}

func (w *rewriter) imports() {
	w.meter.host = -1
	for i := range w.open(importSection) {
		from, name := string(w.sized()), string(w.sized())
		if kind := w.byte(); kind != functionKind || from != hostModule && from != wasiModule {
			w.failf("the module imports %.60q from %.60q, and may import only functions of %s and %s", name, from, hostModule, wasiModule)
		}
		if w.declare(); from == hostModule && name == "output" {
			w.meter.host = i
		}
		w.meter.prepaid = append(w.meter.prepaid, importInstructions)
	}
	if w.meter.host < 0 {
		w.failf("the module declares no output; docs/wasm.md says how to write a model")
	}
}

func (w *rewriter) storage() {
	items := 0
	for range w.open(tableSection) {
		w.valueType()
		items += w.minimum()
	}
	if items > maxTableItems {
		w.failf("the module's tables have %d items, and the limit is %d", items, maxTableItems)
	}
	if w.open(memorySection) != 1 {
		w.failf("the module must have one memory")
	}
	if w.minimum() > maxMemory/pageBytes {
		w.failf("the module starts with more than the %d MiB of memory that a sample may have", maxMemory>>20)
	}
	w.add(memoryExport, memoryKind, 0)
}

func (w *rewriter) globals() {
	n := w.open(globalSection)
	counter := code{typeI32, 1}.i32(0).op(opEnd)
	w.sections[globalSection] = code{}.index(n + 2).op(w.rest...).op(counter...).op(counter...)
	for i := range n {
		if t, mutable := w.valueType(), w.byte() != 0; mutable && t < typeF64 {
			w.failf("the module has a variable global that is not a number")
		} else if mutable {
			w.add(globalExport(w.mutable), globalKind, i)
			w.mutable++
		}
		w.skipConstant()
	}
	if len(w.rest) > 0 {
		w.fail(errDamaged)
	}
	w.meter.fuel, w.meter.depth = n, n+1
	w.add(fuelExport, globalKind, n)
	w.add(depthExport, globalKind, n+1)
}

func (w *rewriter) functions() {
	var params []int
	for range w.open(functionSection) {
		params = append(params, w.declare())
	}
	if w.open(codeSection) != len(params) {
		w.fail(errDamaged)
	}
	// Decoded functions are large, so each is read twice and none is kept.
	imports, texts := len(w.meter.prepaid), make([][]byte, len(params))
	w.meter.prepaid = append(w.meter.prepaid, make([]int, len(params))...)
	outlines := make([]outline, len(params))
	stray := w.names(len(w.meter.prepaid))
	var f function
	for i := range texts {
		if texts[i] = w.sized(); stray[imports+i] {
			texts[i] = trap
		}
		err := w.meter.read(&f, texts[i], params[i])
		if w.err = cmp.Or(w.err, err); w.err != nil {
			return
		}
		outlines[i] = outlineOf(f)
	}
	prepay(w.meter.prepaid, outlines)
	out := make(code, 0, len(w.sections[codeSection])*5/4).index(len(params))
	for i, text := range texts {
		_ = w.meter.read(&f, text, params[i]) // it has been read once
		metered := w.meter.rewrite(f, imports+i)
		if w.err = w.effort.add(metered, f.locals); w.err != nil {
			return
		}
		out = out.sized(metered)
	}
	w.sections[codeSection] = out
}

// export turns the start function into an export, so that making an instance runs no code.
func (w *rewriter) export() {
	if start, ok := w.sections[startSection]; ok {
		w.rest = start
		w.add(startExport, functionKind, w.index())
		delete(w.sections, startSection)
	}
	n := w.open(exportSection)
	w.sections[exportSection] = code{}.index(n + len(w.exports)).op(slices.Concat(w.exports...)...).op(w.rest...)
	for range n {
		w.sized()
		w.byte()
		w.index()
	}
}

func (w *rewriter) add(name string, kind byte, index int) {
	w.exports = append(w.exports, code{}.sized([]byte(name)).op(kind).index(index))
}
