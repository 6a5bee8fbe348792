package wasm

// wazero allocates for whatever length a module claims, before it reads the items, and running out of
// memory cannot be recovered from. So every section is read here first, even those that stay as they are.

const (
	maxTableItems = 1 << 20
	// maxItems is above the 100,000 data segments that Go's linker may write.
	maxItems = 1 << 17
)

var sectionLimits = map[byte]struct {
	items string
	most  int
}{
	typeSection:     {"types", 1 << 12},
	importSection:   {"imports", 1 << 10},
	functionSection: {"functions", maxItems},
	tableSection:    {"tables", 1 << 10},
	memorySection:   {"memories", 1},
	globalSection:   {"globals", 1 << 10},
	exportSection:   {"exports", maxItems},
	elementSection:  {"element segments", maxItems},
	codeSection:     {"functions", maxItems},
	dataSection:     {"data segments", maxItems},
}

// The bits that say which form a segment has.
const (
	passive     = 1
	indexed     = 2 // or, with passive, declarative
	expressions = 4
)

// placement reads the start of a segment, and returns its form.
func (w *rewriter) placement() (form int) {
	if form = w.index(); form&passive == 0 {
		if form&indexed != 0 {
			w.index()
		}
		w.skipConstant()
	}
	return form
}

func (w *rewriter) elements() {
	items := 0
	for range w.open(elementSection) {
		form := w.placement()
		switch typed := form&(passive|indexed) != 0; {
		case typed && form&expressions != 0:
			w.valueType()
		case typed:
			w.byte()
		}
		n := w.count()
		if items += n; items > maxTableItems {
			w.failf("the module's segments have more than %d elements", maxTableItems)
			return
		}
		w.effort.lasting += perElement * n
		for range n {
			if form&expressions != 0 {
				w.skipConstant()
			} else {
				w.index()
			}
		}
	}
}

func (w *rewriter) data() {
	for range w.open(dataSection) {
		w.placement()
		w.sized()
	}
}

// names keeps only the names of functions, as far as they can be read, and returns the stray ones by index.
func (w *rewriter) names(functions int) (stray map[int]bool) {
	const functionNames = 1
	var kept code
	count, stray, r := 0, map[int]bool{}, reader{rest: w.sections[customSection]}
	for r.sized(); len(r.rest) > 0; {
		id, names := r.byte(), reader{rest: r.sized()}
		for n := names.count(); id == functionNames && n > 0 && count < functions; n-- {
			index, name := names.index(), names.sized()
			if names.err != nil {
				break
			}
			kept, count, stray[index] = kept.index(index).sized(name), count+1, strayGenerator.Match(name)
		}
	}
	w.sections[customSection] = code{}.sized([]byte("name")).op(functionNames).sized(code{}.index(count).op(kept...))
	return stray
}
