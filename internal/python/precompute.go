package python

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/python/syntax"
)

// Folding an item of an array takes some microseconds, which is too slow for a large table. So
// when an assignment at the top of a module turns out to be long work on arrays, and has changed
// nothing that was there before it, its value is compiled as if it were a sample and run once.

const (
	// longStatement is the work from which a statement counts as long.
	longStatement = 20_000
	// maxPrecomputed limits the operations that such statements run, in all. They are counted by the
	// programs themselves, so all machines agree.
	maxPrecomputed = 3_000_000_000
	// What a word of new memory and a call of a rare path count as.
	wordCost, routineCost = 8, 10_000
)

var tooMuchPrecomputed = fmt.Sprintf("the top of the file takes more than %d million operations; "+
	"prepare the data beforehand, or move the work into the model's function", maxPrecomputed/1_000_000)

// setupState follows the statement that is being run at the top of a module.
type setupState struct {
	statement   int // counts them
	patience    int // the work at which to give up folding it, or 0 for never
	usesArrays  bool
	precomputed int64 // operations
	objects     int64 // counts the instances of users' classes that setup has made
	study       int   // the number that a study's function runs under, after the module's statements, or 0
}

// tooLong, as a panic, gives up folding a statement.
type tooLong struct{}

// noteChange records a write to something that an earlier statement may have made.
func (l *lowerer) noteChange(madeBy int) {
	l.keepModule(madeBy)
	if madeBy != l.statement {
		l.patience = 0
	}
}

// evalAtTop returns the value of an expression that a module assigns.
func (l *lowerer) evalAtTop(x syntax.Expr) value {
	if v, quick := l.evalIfQuick(x); quick {
		return v
	}
	var v value
	folding := l.pass
	e := l.try(func() { v = l.precompute(x) })
	if l.pass = folding; e == nil && v != nil {
		return v
	}
	if e != nil && (e.cause == mistaken && !strings.HasPrefix(e.Message, "OverflowError") || e.Message == tooMuchPrecomputed) {
		panic(e)
	}
	return l.eval(x) // folding can do more, such as ints of any size
}

func (l *lowerer) evalIfQuick(x syntax.Expr) (v value, quick bool) {
	saved, mark := l.context, l.b.Mark()
	l.patience, l.usesArrays = l.work+longStatement, false
	defer func() {
		l.context, l.patience = saved, 0
		if r := recover(); r == (tooLong{}) {
			l.b.Rollback(mark)
		} else if r != nil {
			panic(r)
		}
	}()
	return l.eval(x), true
}

// precompute returns nil for a value that cannot outlive the program that computes it.
func (l *lowerer) precompute(x syntax.Expr) value {
	saved := l.context
	defer func() { l.context = saved }()
	var result value
	l.untilSettled(ir.StepCeiling, func() {
		l.context = context{frame: saved.frame, pos: saved.pos, inner: saved.inner, calls: saved.calls}
		l.precomputing = true
		if l.guard(func() { result = l.eval(x) }); !l.b.Reachable() {
			l.moveTo(x)
			panic(cmp.Or(l.failure, l.errorHere(mistaken, "this never ends")))
		}
	})
	l.context = saved

	s := &settler{lowerer: l, known: map[*ir.Value]value{}, buffers: map[any]value{}}
	if !s.gather(result) {
		return nil
	}
	outputs := []*ir.Value{l.asWord(l.allocator.values[operationsDone])}
	for _, v := range s.unknown {
		outputs = append(outputs, l.asWord(v))
	}
	words, memory, err := l.source.Run(l.b.Finish(outputs))
	if failure, ok := errors.AsType[*ir.Failure](err); ok {
		panic(&Error{File: l.source.File, Line: failure.Line, Column: 1, Message: failure.Message})
	} else if err != nil {
		panic(halt{err: err})
	}
	l.precomputed += int64(words[0])
	for i, v := range s.unknown {
		s.known[v] = fromBits(v.Type, words[1+i])
	}
	s.memory = memory
	clear(s.buffers)
	return s.settle(result)
}

// asWord returns a float with the bits of v, since engines have only floats as outputs.
func (l *lowerer) asWord(v value) *ir.Value {
	if kindOf(v) != floatKind {
		v = l.op(ir.FromBits, l.toInt(v))
	}
	return l.operand(v)
}

// meter counts operations against the limit.
func (l *lowerer) meter(operations value) {
	done := cell{l.allocator, operationsDone}
	l.set(done, l.op(ir.Add, done.get(), operations))
	l.effect()
	l.b.Check(l.operand(l.op(ir.Less, maxPrecomputed-l.precomputed, done.get())), ir.Site{Line: int(l.pos.Line), Message: tooMuchPrecomputed})
}

// A settler turns the result of a program into constants and shared buffers.
type settler struct {
	*lowerer
	unknown []*ir.Value
	known   map[*ir.Value]value
	buffers map[any]value // by *buffer or blockPlace, so that aliases stay aliases
	memory  ir.Memory
}

type blockPlace struct {
	address, size int64
	elem          kind
	layout        *layout
}

// gather lists the run-time values in v, and reports whether v can be settled.
func (s *settler) gather(v value) bool {
	all := func(values ...value) bool {
		s.spend(len(values))
		s.descend()
		defer s.ascend()
		return !slices.ContainsFunc(values, func(v value) bool { return !s.gather(v) })
	}
	switch v := v.(type) {
	case *ir.Value:
		s.unknown = append(s.unknown, v)
	case mixed:
		return all(v.float, v.isInt)
	case *union:
		return all(v.arms...) && all(v.chosen...)
	case *record:
		c, isClosure := v.form.(closure)
		return (!isClosure || c.outer.born == 0) && all(v.items...)
	case *buffer:
		if v.born != 0 && s.buffers[v] == nil {
			s.buffers[v] = true
			return all(v.values...)
		}
	case *generator, *Error:
		return false
	}
	return true
}

func (s *settler) settle(v value) value {
	s.spend(1)
	s.descend()
	defer s.ascend()
	switch v := v.(type) {
	case *ir.Value:
		return s.known[v]
	case mixed:
		x := s.settle(v.float).(float64)
		if s.settle(v.isInt) == false {
			return x
		}
		s.checkExact(true, x)
		return int64(math.Trunc(x))
	case *union:
		for i, arm := range v.arms {
			if s.settle(v.chosen[i]) == true {
				return s.settle(arm)
			}
		}
		return absent{}
	case *record:
		items := make([]value, len(v.items))
		for i, item := range v.items {
			items[i] = s.settle(item)
		}
		if t, isBlock := v.form.(*layout); isBlock {
			return s.settleBlock(t.root(), items[0].(int64), items[1].(int64))
		}
		return &record{form: v.form, items: items}
	case *buffer:
		if v.born != 0 {
			return s.share(v, int64(len(v.values)), v.elem, func(i int64) value { return v.values[i] })
		}
	}
	return v
}

func (s *settler) settleBlock(t *layout, address, size int64) value {
	slot := s.slot(t)
	width := int64(len(slot))
	if address < 0 || size < 0 || size > ir.MaxMemory || width > 0 && size*width > int64(len(s.memory))-address {
		return absent{} // read from a spare slot of a list
	}
	place := blockPlace{address: address, size: size, elem: t.elem}
	if t.elem == notNumber {
		place.layout = t
	}
	if s.buffers[place] == nil && t.elem != notNumber && size > maxCopied {
		s.spend(int(size / 16))
		s.buffers[place] = &packed{elem: t.elem, words: slices.Clone(s.memory[address:][:size]), statement: s.statement}
	}
	item := func(i int64) value {
		words := make(leaves, width)
		for j := range words {
			words[j] = fromBits(ir.Type(kindOf(slot[j])), s.memory[address+i*width+int64(j)])
		}
		return s.fill(t.shape, &words)
	}
	if size*width == 0 {
		return s.share(new(label), size, t.elem, item) // such blocks have no address of their own
	}
	return s.share(place, size, t.elem, item)
}

// share returns the module's buffer for one of the program's.
func (s *settler) share(identity any, size int64, elem kind, item func(int64) value) value {
	if s.buffers[identity] == nil {
		shared := s.allocate(size, elem, 0)
		s.buffers[identity] = shared
		for i := range size {
			if v := s.settle(item(i)); v != (absent{}) {
				s.store(shared, i, v)
			}
		}
	}
	return s.buffers[identity]
}
