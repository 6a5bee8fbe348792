package syntax

func (p *parser) atom() Expr {
	pos := p.tok.Pos
	switch {
	case p.tok.kind == name:
		return &Name{pos, p.name()}
	case p.tok.kind == number:
		return parseNumber(p.next())
	case p.tok.kind == text, p.tok.kind == byteText, p.tok.kind == beginText:
		return p.strings()
	case p.accept("("):
		return p.parenthesised(pos)
	case p.accept("["):
		return p.list(pos)
	case p.accept("{"):
		return p.dictOrSet(pos)
	case p.accept("None"):
		return &Literal{pos, nil}
	case p.atAny("True", "False"):
		return &Literal{pos, p.next().text == "True"}
	case p.accept("..."):
		return &Name{pos, "Ellipsis"}
	}
	p.failExpected("an expression")
	return nil
}

func (p *parser) parenthesised(pos Pos) Expr {
	var x Expr
	switch {
	case p.at(")"):
		x = &Tuple{pos, nil}
	case p.at("yield"):
		x = p.yieldOrExpressions()
	default:
		if x = p.starred(); p.atComprehension() {
			x = p.comprehension(pos, "", x)
		} else if !p.at(")") {
			return &Tuple{pos, p.moreItems(x, ")", p.starred)}
		}
	}
	p.expect(")")
	return x
}

func (p *parser) list(pos Pos) Expr {
	if p.accept("]") {
		return &List{pos, nil}
	}
	x := p.starred()
	if !p.atComprehension() {
		return &List{pos, p.moreItems(x, "]", p.starred)}
	}
	x = p.comprehension(pos, "list", x)
	p.expect("]")
	return x
}

func (p *parser) dictOrSet(pos Pos) Expr {
	dict := &Dict{Pos: pos}
	if !p.atAny("}", "**") {
		key := p.starred()
		if !p.accept(":") {
			if !p.atComprehension() {
				return &Set{pos, p.moreItems(key, "}", p.starred)}
			}
			x := p.comprehension(pos, "set", key)
			p.expect("}")
			return x
		}
		value := p.expression()
		if p.atComprehension() {
			x := p.comprehension(pos, "dict", &Tuple{pos, []Expr{key, value}})
			p.expect("}")
			return x
		}
		dict.Keys, dict.Values = []Expr{key}, []Expr{value}
		if !p.accept(",") && !p.at("}") {
			p.failExpected("',' or '}'")
		}
	}
	p.commaList("}", func() {
		var key Expr
		if !p.accept("**") {
			key = p.expression()
			p.expect(":")
		}
		dict.Keys, dict.Values = append(dict.Keys, key), append(dict.Values, p.expression())
	})
	return dict
}

func (p *parser) atComprehension() bool { return p.atAny("for", "async") }

// iterableParam is the parameter of a comprehension's hidden function. No program can spell it.
const iterableParam = ".0"

// comprehension parses the clauses that follow item, and turns them into nested statements.
func (p *parser) comprehension(pos Pos, into string, item Expr) Expr {
	depth := p.depth
	c := &Comprehension{Pos: pos, Into: into}
	c.Generator = &Function{Pos: pos, Name: "<comprehension>", Params: []Param{{Pos: pos, Name: iterableParam}}}
	// Only the loop variables are local; := binds in the enclosing block.
	own := block{Scope: Scope{Yields: true}}
	own.bind(iterableParam)
	body, async := &c.Generator.Body, false
	for p.atComprehension() || p.at("if") {
		p.descend()
		if p.at("if") {
			clause := &If{Pos: p.next().Pos, Cond: p.binary(or)}
			*body, body = []Stmt{clause}, &clause.Then
			continue
		}
		async = p.accept("async") || async
		clause := &For{Pos: p.tok.Pos}
		p.expect("for")
		clause.Target = p.targets()
		own.bindTarget(clause.Target)
		p.expect("in")
		if clause.Iterable = p.binary(or); c.Iterable == nil {
			c.Iterable, clause.Iterable = clause.Iterable, &Name{clause.Pos, iterableParam}
		}
		*body, body = []Stmt{clause}, &clause.Body
	}
	*body = []Stmt{&Yield{item.Position(), item}}
	c.Generator.Scope = own.Scope
	p.depth = depth
	if async {
		return &Unsupported{pos, "coroutines"}
	}
	return c
}

func (p *parser) lambda() Expr {
	f := &Function{Pos: p.next().Pos, Name: "<lambda>"}
	b := p.parameters(f, ":")
	f.Scope = p.within(b, func() { f.Body = []Stmt{&Return{f.Pos, p.expression()}} })
	return f
}

// parameters parses f's parameters and closer, and returns the block for its body.
func (p *parser) parameters(f *Function, closer string) *block {
	b := &block{isFunction: true}
	kind, defaults := Ordinary, false
	p.commaList(closer, func() {
		param := Param{Pos: p.tok.Pos, Kind: kind}
		switch {
		case kind == ExtraKeywords:
			fail(param.Pos, "no parameter can follow **%s", f.Params[len(f.Params)-1].Name)
		case kind == Ordinary && p.accept("/"):
			for i := range f.Params {
				f.Params[i].Kind = PositionalOnly
			}
			return
		case kind == Ordinary && p.accept("*"):
			if param.Kind, kind = ExtraPositional, KeywordOnly; p.at(",") {
				return
			}
		case p.accept("**"):
			param.Kind, kind = ExtraKeywords, ExtraKeywords
		}
		if param.Name = p.name(); b.isLocal(param.Name) {
			fail(param.Pos, "the parameter %s is repeated", param.Name)
		}
		b.bind(param.Name)
		if closer == ")" && p.accept(":") {
			p.starred()
		}
		if param.Kind <= KeywordOnly && p.accept("=") {
			param.Default, defaults = p.expression(), true
		} else if param.Kind == Ordinary && defaults {
			fail(param.Pos, "a parameter without a default cannot follow one with a default")
		}
		f.Params = append(f.Params, param)
	})
	return b
}
