package syntax

import "slices"

// Parse parses the bytes of a source file. An error is an [*Error].
func Parse(source string) (file *File, err error) {
	defer func() {
		if e := asError(recover()); e != nil {
			file, err = nil, e
		}
	}()
	p := &parser{tokens: scan(decode(source)), block: &block{}, reassigned: map[string]bool{}}
	p.tok = p.tokens[0]
	file = &File{Reassigned: p.reassigned}
	for p.tok.kind != endOfFile {
		file.Body = p.statement(file.Body)
	}
	file.Scope = p.block.Scope
	p.noteAssignments(p.block)
	return file, nil
}

// asError returns the error that fail raised, if any, and lets other panics go on.
func asError(recovered any) *Error {
	e, ok := recovered.(*Error)
	if !ok && recovered != nil {
		panic(recovered)
	}
	return e
}

type parser struct {
	tokens []token
	index  int
	tok    token // tokens[index]
	depth  int
	block  *block

	reassigned map[string]bool
}

// A block is the module, class or function being parsed.
type block struct {
	Scope
	isFunction  bool
	initialiser *Function // the block's own, if it is a method that runs while an object is made
	loops       int
}

func (b *block) isLocal(name string) bool {
	_, ok := b.Locals[name]
	return ok
}

func (b *block) bind(name string) {
	if _, outer := b.Outer[name]; outer || b.isLocal(name) {
		return
	}
	if b.Locals == nil {
		b.Locals = map[string]int{}
	}
	b.Locals[name] = len(b.Locals)
}

// within runs parse in a new block and returns the names that it bound.
func (p *parser) within(b *block, parse func()) Scope {
	outer := p.block
	p.block = b
	parse()
	p.block = outer
	p.noteAssignments(b)
	return b.Scope
}

func (p *parser) noteAssignments(b *block) {
	for _, x := range b.Sets {
		if b.initialiser == nil || !b.initialiser.OwnAttribute(x) {
			p.reassigned[x.Name] = true
		}
	}
}

// attempt runs parse, and reports false, having consumed nothing, if it fails.
func (p *parser) attempt(parse func()) (ok bool) {
	saved := *p
	defer func() {
		if asError(recover()) != nil {
			*p = saved
		}
	}()
	parse()
	return true
}

// descend counts one more level of nesting. The caller restores p.depth.
func (p *parser) descend() {
	if p.depth++; p.depth > MaxDepth {
		failDepth(p.tok.Pos)
	}
}

func (p *parser) next() token {
	t := p.tok
	if t.kind != endOfFile {
		p.index++
		p.tok = p.tokens[p.index]
	}
	return t
}

// peek returns the token after the current one.
func (p *parser) peek() token { return p.tokens[min(p.index+1, len(p.tokens)-1)] }

func (t token) is(text string) bool { return t.kind == symbol && t.text == text }

func (p *parser) at(text string) bool { return p.tok.is(text) }

func (p *parser) atAny(texts ...string) bool {
	return p.tok.kind == symbol && slices.Contains(texts, p.tok.text)
}

// atWord reports whether the current token is a given name, such as a soft keyword.
func (p *parser) atWord(word string) bool { return p.tok.kind == name && p.tok.text == word }

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.failExpected("'" + text + "'")
	}
}

func (p *parser) expectKind(kind tokenKind, what string) token {
	if p.tok.kind != kind {
		p.failExpected(what)
	}
	return p.next()
}

func (p *parser) name() string { return p.expectKind(name, "a name").text }

// commaList calls item for each element of a list that may end in a comma, and consumes closer.
func (p *parser) commaList(closer string, item func()) {
	for !p.at(closer) {
		item()
		if !p.accept(",") && !p.at(closer) {
			p.failExpected("',' or '" + closer + "'")
		}
	}
	p.next()
}

func (p *parser) failExpected(what string) {
	found := "'" + p.tok.text + "'"
	switch p.tok.kind {
	case endOfFile:
		found = "the end of the file"
	case newline:
		found = "the end of the line"
	case dedent:
		found = "the end of the block"
	case indent:
		fail(p.tok.Pos, "unexpected indentation")
	case text, byteText, beginText, endText:
		found = "a string"
	case name, symbol, number:
	}
	fail(p.tok.Pos, "expected %s, found %s", what, found)
}

// bindTarget checks that x can be assigned to, and records the names that this binds.
func (b *block) bindTarget(x Expr) {
	switch x := x.(type) {
	case *Name:
		b.bind(x.ID)
	case *Attribute:
		b.Sets = append(b.Sets, x)
	case *Index:
	case *Tuple:
		b.bindTargets(x.Items)
	case *List:
		b.bindTargets(x.Items)
	default:
		fail(x.Position(), "cannot assign to this expression")
	}
}

func (b *block) bindTargets(items []Expr) {
	stars := 0
	for _, item := range items {
		if star, ok := item.(*Starred); ok {
			if item, stars = star.X, stars+1; stars > 1 {
				fail(star.Pos, "an assignment can have only one starred target")
			}
		}
		b.bindTarget(item)
	}
}
