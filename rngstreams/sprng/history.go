package sprng

// A history holds the latest values of a lagged sequence, with room for more after them.
type history[T any] struct {
	lags
	values []T
}

// maxSteps is the most that a history grows by at a time.
const maxSteps = len(steps{})

func newHistory[T any](l lags, start []T) history[T] {
	return history[T]{l, append(make([]T, 0, 2*l.long+maxSteps), start...)}
}

// window returns the values on which the rest of the sequence depends.
func (h *history[T]) window() []T { return h.values[len(h.values)-h.long:] }

// grow adds n places. The caller must fill each in turn from the same place of far and near, which overlap it.
func (h *history[T]) grow(n int) (next, far, near []T) {
	if len(h.values)+n > cap(h.values) {
		h.values = append(h.values[:0], h.window()...)
	}
	end := len(h.values)
	h.values = h.values[:end+n]
	return h.values[end:], h.values[end-h.long:][:n], h.values[end-h.short:][:n]
}

// discard skips so many windows' worth of values.
func (h *history[T]) discard(windows int, combine func(far, near T) T) {
	for left := windows * h.long; left > 0; left -= maxSteps {
		next, far, near := h.grow(min(left, maxSteps))
		for i := range next {
			next[i] = combine(far[i], near[i])
		}
	}
}
