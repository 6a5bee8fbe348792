package syntax

import "strings"

// simpleLine parses a line of statements that have no blocks, and appends them to body.
func (p *parser) simpleLine(body []Stmt) []Stmt {
	for {
		switch {
		case p.at("import"):
			body = p.importModules(body)
		case p.at("from"):
			body = p.importNames(body)
		default:
			body = append(body, p.simple())
		}
		if !p.accept(";") || p.tok.kind == newline {
			p.expectKind(newline, "the end of the line")
			return body
		}
	}
}

func (p *parser) simple() Stmt {
	pos := p.tok.Pos
	switch {
	case p.accept("pass"):
		return &Pass{pos}
	case p.atAny("break", "continue"):
		if p.block.loops == 0 {
			fail(pos, "'%s' outside a loop", p.tok.text)
		}
		if p.next().text == "break" {
			return &Break{pos}
		}
		return &Continue{pos}
	case p.accept("return"):
		if !p.block.isFunction {
			fail(pos, "'return' outside a function")
		}
		if !p.atExpression() {
			return &Return{pos, nil}
		}
		return &Return{pos, p.expressions()}
	case p.accept("raise"):
		if !p.atExpression() {
			return &Unsupported{pos, "bare 'raise' statements"}
		}
		s := &Raise{pos, p.expression()}
		if p.accept("from") {
			p.expression()
		}
		return s
	case p.accept("assert"):
		s := &Assert{Pos: pos, Cond: p.expression()}
		if p.accept(",") {
			s.Message = p.expression()
		}
		return s
	case p.accept("del"):
		s := &Delete{pos, p.targets()}
		p.block.bindTarget(s.Target)
		return s
	case p.atAny("global", "nonlocal"):
		p.declareOuter(p.next().text == "global")
		return &Pass{pos}
	case p.atWord("type") && p.peek().kind == name:
		p.next()
		p.name()
		p.typeParameters()
		p.expect("=")
		p.expression()
		return &Pass{pos}
	case p.atWord("print") && (p.peek().kind == text || p.peek().kind == name):
		fail(pos, "print needs brackets in Python 3")
	}
	return p.assignment()
}

func (p *parser) declareOuter(global bool) {
	for more := true; more; more = p.accept(",") {
		pos := p.tok.Pos
		id := p.name()
		if !p.block.isFunction {
			continue
		}
		if p.block.isLocal(id) {
			fail(pos, "%s is assigned before this declaration", id)
		}
		if p.block.Outer == nil {
			p.block.Outer = map[string]bool{}
		}
		p.block.Outer[id] = global
	}
}

// assignment parses a statement that starts with an expression.
func (p *parser) assignment() Stmt {
	pos := p.tok.Pos
	x := p.yieldOrExpressions()
	switch {
	case p.at("="):
		s := &Assign{Pos: pos, Value: x}
		for p.accept("=") {
			p.block.bindTarget(s.Value)
			s.Targets, s.Value = append(s.Targets, s.Value), p.yieldOrExpressions()
		}
		return s
	case p.accept(":"):
		p.bindSingleTarget(x)
		s := &Declare{Pos: pos, Target: x, Annotation: p.expression()}
		if p.accept("=") {
			s.Value = p.yieldOrExpressions()
		}
		return s
	case p.atAny("+=", "-=", "*=", "/=", "//=", "%=", "**=", "@=", "&=", "|=", "^=", "<<=", ">>="):
		p.bindSingleTarget(x)
		op := p.next()
		return &Update{op.Pos, strings.TrimSuffix(op.text, "="), x, p.yieldOrExpressions()}
	}
	return x
}

func (p *parser) bindSingleTarget(x Expr) {
	switch x.(type) {
	case *Tuple, *List:
		fail(x.Position(), "this kind of assignment takes only one target")
	}
	p.block.bindTarget(x)
}

func (p *parser) dottedName() string {
	parts := []string{p.name()}
	for p.accept(".") {
		parts = append(parts, p.name())
	}
	return strings.Join(parts, ".")
}

func (p *parser) importModules(body []Stmt) []Stmt {
	p.next()
	for more := true; more; more = p.accept(",") {
		s := &Import{Pos: p.tok.Pos}
		if s.Module = p.dottedName(); p.accept("as") {
			s.As = p.name()
		} else {
			s.As, _, s.Top = strings.Cut(s.Module, ".")
		}
		p.block.bind(s.As)
		body = append(body, s)
	}
	return body
}

func (p *parser) importNames(body []Stmt) []Stmt {
	p.next()
	var dots strings.Builder
	for p.atAny(".", "...") {
		dots.WriteString(p.next().text)
	}
	module := dots.String()
	if module == "" || !p.at("import") {
		module += p.dottedName()
	}
	p.expect("import")
	item := func() {
		s := &Import{Pos: p.tok.Pos, Module: module}
		s.Name = p.name()
		if s.As = s.Name; p.accept("as") {
			s.As = p.name()
		}
		p.block.bind(s.As)
		body = append(body, s)
	}
	switch {
	case p.at("*"):
		if p.block.isFunction {
			fail(p.tok.Pos, "'import *' is allowed only at the top of a module")
		}
		return append(body, &Import{Pos: p.next().Pos, Module: module, Name: "*"})
	case p.accept("("):
		p.commaList(")", item)
	default:
		for item(); p.accept(","); {
			item()
		}
	}
	return body
}
