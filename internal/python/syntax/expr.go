package syntax

// atExpression reports whether an expression can start at the current token.
func (p *parser) atExpression() bool {
	switch p.tok.kind {
	case name, number, text, byteText, beginText:
		return true
	default:
		return p.atAny("(", "[", "{", "-", "+", "~", "*", "...", "not", "lambda", "await", "None", "True", "False")
	}
}

// tupleOf parses one item, or several with commas and no brackets.
func (p *parser) tupleOf(item func() Expr) Expr {
	pos := p.tok.Pos
	first := item()
	if !p.at(",") {
		return first
	}
	items := []Expr{first}
	for p.accept(",") && p.atExpression() {
		items = append(items, item())
	}
	return &Tuple{pos, items}
}

func (p *parser) expressions() Expr { return p.tupleOf(p.starred) }

// targets parses what follows "for", where "in" is no operator.
func (p *parser) targets() Expr { return p.tupleOf(p.target) }

func (p *parser) target() Expr {
	if p.at("*") {
		return p.starred()
	}
	return p.binary(bitOr)
}

func (p *parser) yieldOrExpressions() Expr {
	if !p.at("yield") {
		return p.expressions()
	}
	y := &Yield{Pos: p.next().Pos}
	if !p.block.isFunction {
		fail(y.Pos, "'yield' outside a function")
	}
	p.block.Yields = true
	if p.accept("from") {
		return &YieldFrom{y.Pos, p.expression()}
	}
	if p.atExpression() {
		y.Value = p.expressions()
	}
	return y
}

func (p *parser) starred() Expr {
	if p.at("*") {
		return &Starred{p.next().Pos, p.binary(bitOr)}
	}
	return p.named()
}

func (p *parser) named() Expr {
	if p.tok.kind != name || !p.peek().is(":=") {
		return p.expression()
	}
	target := &Name{p.tok.Pos, p.tok.text}
	p.block.bind(p.name())
	return &Walrus{p.next().Pos, target, p.expression()}
}

func (p *parser) expression() Expr {
	p.descend()
	var x Expr
	if p.at("lambda") {
		x = p.lambda()
	} else if x = p.binary(or); p.at("if") {
		c := &Conditional{Pos: p.next().Pos, Then: x}
		c.Cond = p.binary(or)
		p.expect("else")
		c.Else = p.expression()
		x = c
	}
	p.depth--
	return x
}

// Levels of precedence, from the loosest.
const (
	or = iota + 1
	and
	not
	comparison
	bitOr
	bitXor
	bitAnd
	shift
	sum
	product
	sign
	power
)

// precedence returns the level of the infix operator at the current token, or 0.
func (p *parser) precedence() int {
	if p.tok.kind != symbol {
		return 0
	}
	switch p.tok.text {
	case "or":
		return or
	case "and":
		return and
	case "<", ">", "<=", ">=", "==", "!=", "in", "is", "not":
		return comparison
	case "|":
		return bitOr
	case "^":
		return bitXor
	case "&":
		return bitAnd
	case "<<", ">>":
		return shift
	case "+", "-":
		return sum
	case "*", "/", "//", "%", "@":
		return product
	case "**":
		return power
	}
	return 0
}

// binary parses an expression whose operators all bind at least as tightly as level.
func (p *parser) binary(level int) Expr {
	depth := p.depth
	x := p.prefixed(level)
	for found := p.precedence(); found >= level; found = p.precedence() {
		p.descend()
		if found == comparison {
			x = p.compare(x)
			continue
		}
		op := p.next()
		if found == power {
			found = product // -1 may follow **, which groups from the right
		}
		x = &Binary{op.Pos, op.text, x, p.binary(found + 1)}
	}
	p.depth = depth
	return x
}

func (p *parser) prefixed(level int) Expr {
	switch {
	case p.at("not") && level <= not:
		level = not
	case p.atAny("-", "+", "~"):
		level = sign
	case p.at("await"):
		pos := p.next().Pos
		p.primary()
		return &Unsupported{pos, "coroutines"}
	default:
		return p.primary()
	}
	p.descend()
	op := p.next()
	return &Unary{op.Pos, op.text, p.binary(level)}
}

func (p *parser) compare(first Expr) Expr {
	c := &Compare{Pos: p.tok.Pos, Operands: []Expr{first}}
	for p.precedence() == comparison {
		op := p.next().text
		if op == "not" {
			p.expect("in")
			op = "not in"
		} else if op == "is" && p.accept("not") {
			op = "is not"
		}
		c.Ops = append(c.Ops, op)
		c.Operands = append(c.Operands, p.binary(bitOr))
	}
	return c
}

func (p *parser) primary() Expr {
	x := p.atom()
	for {
		switch {
		case p.accept("."):
			pos := p.tok.Pos
			x = &Attribute{pos, x, p.name()}
		case p.accept("("):
			x = &Call{x.Position(), x, p.arguments()}
		case p.at("["):
			x = &Index{p.next().Pos, x, p.subscripts()}
		default:
			return x
		}
		p.descend()
	}
}

// arguments parses a call's arguments and its closing bracket.
func (p *parser) arguments() (args []Arg) {
	var keywords block
	p.commaList(")", func() {
		var arg Arg
		switch pos := p.tok.Pos; {
		case p.accept("*"):
			arg.Value = &Starred{pos, p.expression()}
		case p.accept("**"):
			keywords.bind("**")
			arg = Arg{"**", p.expression()}
		case p.tok.kind == name && p.peek().is("="):
			if arg.Name = p.name(); keywords.isLocal(arg.Name) {
				fail(pos, "the argument %s is repeated", arg.Name)
			}
			keywords.bind(arg.Name)
			p.next()
			arg.Value = p.expression()
		case keywords.Locals != nil:
			fail(pos, "a positional argument cannot follow a keyword argument")
		default:
			if arg.Value = p.named(); p.atComprehension() {
				arg.Value = p.comprehension(pos, "", arg.Value)
			}
		}
		args = append(args, arg)
	})
	return args
}

// subscripts parses what stands between square brackets, and the closing one.
func (p *parser) subscripts() Expr {
	pos := p.tok.Pos
	first := p.subscript()
	if _, starred := first.(*Starred); !starred && !p.at(",") {
		p.expect("]")
		return first
	}
	return &Tuple{pos, p.moreItems(first, "]", p.subscript)}
}

func (p *parser) subscript() Expr {
	s := &Slice{Pos: p.tok.Pos}
	if !p.at(":") {
		if s.Start = p.starred(); !p.at(":") {
			return s.Start
		}
	}
	if p.next(); p.atExpression() {
		s.Stop = p.expression()
	}
	if p.accept(":") && p.atExpression() {
		s.Step = p.expression()
	}
	return s
}

// moreItems parses the rest of a list whose first item has been parsed, and consumes closer.
func (p *parser) moreItems(first Expr, closer string, item func() Expr) []Expr {
	if !p.accept(",") && !p.at(closer) {
		p.failExpected("',' or '" + closer + "'")
	}
	items := []Expr{first}
	p.commaList(closer, func() { items = append(items, item()) })
	return items
}
