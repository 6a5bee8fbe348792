package syntax

// statement parses a compound statement or a line of simple ones, and appends to body.
func (p *parser) statement(body []Stmt) []Stmt {
	s := p.compound()
	if s == nil {
		return p.simpleLine(body)
	}
	return append(body, s)
}

// compound returns nil if no compound statement starts here.
func (p *parser) compound() Stmt {
	pos := p.tok.Pos
	if p.atWord("match") && p.attempt(p.matchHeader) {
		p.cases()
		return &Unsupported{pos, "'match' statements"}
	}
	if p.tok.kind != symbol {
		return nil
	}
	switch p.tok.text {
	case "if":
		return p.ifStatement()
	case "while":
		s := &While{Pos: p.next().Pos, Cond: p.named()}
		s.Body, s.Else = p.loopBody()
		return s
	case "for":
		s := &For{Pos: p.next().Pos, Target: p.targets()}
		p.block.bindTarget(s.Target)
		p.expect("in")
		s.Iterable = p.expressions()
		s.Body, s.Else = p.loopBody()
		return s
	case "with":
		return p.with()
	case "try":
		p.try()
		return &Unsupported{pos, "'try' statements"}
	case "@", "def", "class":
		return p.definition()
	case "async":
		if p.next(); !p.atAny("def", "for", "with") {
			p.failExpected("'def', 'for' or 'with'")
		}
		p.compound()
		return &Unsupported{pos, "coroutines"}
	}
	return nil
}

// suite parses a colon and the block that follows it.
func (p *parser) suite() (body []Stmt) {
	p.expect(":")
	if p.tok.kind != newline {
		return p.simpleLine(nil)
	}
	p.next()
	p.expectKind(indent, "an indented block")
	p.descend()
	for p.tok.kind != dedent {
		body = p.statement(body)
	}
	p.depth--
	p.next()
	return body
}

func (p *parser) ifStatement() Stmt {
	s := &If{Pos: p.next().Pos, Cond: p.named()}
	if p.at("=") {
		fail(p.tok.Pos, "expected ':', found '='; to compare, write '=='")
	}
	s.Then = p.suite()
	if p.at("elif") {
		p.descend()
		s.Else = []Stmt{p.ifStatement()}
		p.depth--
	} else if p.accept("else") {
		s.Else = p.suite()
	}
	return s
}

func (p *parser) loopBody() (body, otherwise []Stmt) {
	p.block.loops++
	body = p.suite()
	p.block.loops--
	if p.accept("else") {
		otherwise = p.suite()
	}
	return body, otherwise
}

// with parses a with statement into one node for each item, nested.
func (p *parser) with() Stmt {
	pos := p.next().Pos
	var items []*With
	item := func() {
		s := &With{Pos: pos, Context: p.expression()}
		if p.accept("as") {
			s.Target = p.target()
			p.block.bindTarget(s.Target)
		}
		items = append(items, s)
	}
	bracketed := func() {
		p.expect("(")
		if p.commaList(")", item); !p.at(":") || items == nil {
			p.failExpected("':'")
		}
	}
	if !p.attempt(bracketed) {
		items = nil
		for item(); p.accept(","); {
			item()
		}
	}
	if p.depth+len(items) > MaxDepth {
		failDepth(pos)
	}
	body := p.suite()
	for i := len(items) - 1; i >= 0; i-- {
		items[i].Body, body = body, []Stmt{items[i]}
	}
	return body[0]
}

func (p *parser) try() {
	p.next()
	if p.suite(); !p.atAny("except", "finally") {
		p.failExpected("'except' or 'finally'")
	}
	for p.accept("except") {
		if p.accept("*") || !p.at(":") {
			if p.expression(); p.accept("as") {
				p.block.bind(p.name())
			}
		}
		p.suite()
	}
	if p.accept("else") {
		p.suite()
	}
	if p.accept("finally") {
		p.suite()
	}
}

func (p *parser) definition() Stmt {
	var decorators []Expr
	for p.accept("@") {
		decorators = append(decorators, p.named())
		p.expectKind(newline, "the end of the line")
	}
	if p.at("async") {
		return p.compound()
	}
	if !p.atAny("def", "class") {
		p.failExpected("'def' or 'class'")
	}
	keyword := p.next()
	id := p.name()
	p.block.bind(id)
	p.typeParameters()
	if keyword.text == "class" {
		s := &Class{Pos: keyword.Pos, Decorators: decorators, Name: id}
		if p.accept("(") {
			s.Bases = p.arguments()
		}
		s.Scope = p.within(&block{}, func() { s.Body = p.suite() })
		return s
	}
	f := &Function{Pos: keyword.Pos, Name: id}
	p.expect("(")
	b := p.parameters(f, ")")
	if id == "__init__" || id == "__post_init__" {
		b.initialiser = f
	}
	if p.accept("->") {
		p.expression()
	}
	f.Scope = p.within(b, func() { f.Body = p.suite() })
	return &Def{keyword.Pos, decorators, f}
}

func (p *parser) typeParameters() {
	if !p.accept("[") {
		return
	}
	p.commaList("]", func() {
		if p.atAny("*", "**") {
			p.next()
		}
		if p.name(); p.accept(":") {
			p.expression()
		}
	})
}

func (p *parser) matchHeader() {
	p.next()
	p.expressions()
	p.expect(":")
	p.expectKind(newline, "the end of the line")
}

func (p *parser) cases() {
	p.expectKind(indent, "an indented block")
	p.descend()
	for p.tok.kind != dedent {
		if !p.atWord("case") {
			p.failExpected("'case'")
		}
		p.next()
		for p.pattern(); p.accept(",") && !p.atAny(":", "if"); {
			p.pattern()
		}
		if p.accept("if") {
			p.named()
		}
		p.suite()
	}
	p.depth--
	p.next()
}

func (p *parser) pattern() {
	p.descend()
	for p.closedPattern(); p.accept("|"); {
		p.closedPattern()
	}
	if p.accept("as") {
		p.block.bind(p.name())
	}
	p.depth--
}

func (p *parser) closedPattern() {
	// labelled parses the patterns between brackets, which may come as key: pattern or name=pattern.
	labelled := func(closer, separator string) {
		p.commaList(closer, func() {
			if p.pattern(); p.accept(separator) {
				p.pattern()
			}
		})
	}
	switch {
	case p.accept("("):
		p.commaList(")", p.pattern)
	case p.accept("["):
		p.commaList("]", p.pattern)
	case p.accept("{"):
		labelled("}", ":")
	case p.accept("*"), p.accept("**"):
		p.block.bind(p.name())
	case p.tok.kind == name:
		if p.dottedName(); p.accept("(") {
			labelled(")", "=")
		}
	default:
		p.binary(sum)
	}
}
