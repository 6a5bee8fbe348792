package wasm

// Counting slows short functions most, such as exp and log. So a function that has no loop, and is short
// even with all that it calls, counts nothing: its callers pay for it.

// An outline is what decides whether a function can be prepaid.
type outline struct {
	size    int
	callees []int
}

func outlineOf(f function) outline {
	o := outline{size: len(f.body) + f.locals}
	for _, in := range f.body {
		if in.op == opLoop || in.op == opCallIndirect || in.op.isBulk() || o.size > stepInstructions {
			return outline{size: stepInstructions + 1}
		} else if in.op == opCall {
			o.callees = append(o.callees, in.index)
		}
	}
	return o
}

// prepay fills in the sizes of the functions that can be prepaid. The imports come first, and have theirs.
// Each round adds those that call only prepaid ones, so no recursion ever is.
func prepay(sizes []int, outlines []outline) {
	const rounds = 4
	own := sizes[len(sizes)-len(outlines):]
	for range rounds {
		for i, o := range outlines {
			size := o.size
			for _, callee := range o.callees {
				if size += sizes[callee]; sizes[callee] == 0 {
					size += stepInstructions
				}
			}
			if size <= stepInstructions {
				own[i] = size
			}
		}
	}
}
