package gaps

import "github.com/vitest-mcp/vitest-mcp/istanbul"

// armMiss places an arm that was never taken. If the tokens are not what its type promises, as after a poor source
// map, it is worded from its first line.
func (r *reader) armMiss(branch istanbul.Branch, index int) *miss {
	arm := branch.Arms[index]
	m := &miss{kind: Branch, gain: Gain{Branches: 1}, span: r.span(arm.Range), rank: rankArm}
	if !arm.Located() {
		start := r.span(branch.Loc).from
		m.span, m.rank = span{start, start}, rankLast
	}
	m.cause = m.from
	first := r.find(m.from)
	switch {
	case r.isMarkup(first):
		r.readMarkupArm(m, branch, index)
	case branch.Type == istanbul.If:
		r.readIf(m, branch, index)
	case branch.Type == istanbul.Ternary:
		r.readTernaryArm(m, branch, index)
	case branch.Type == istanbul.Logical && index == 0:
		m.rank = rankLast
	case branch.Type == istanbul.Logical && r.isLogical(r.outside(first)):
		r.readOperand(m, r.outside(first))
		m.to = max(m.to, min(r.at(r.rightOf(m.operator)).to, r.span(branch.Loc).to)) // istanbul flattens a && (b || c)
	case branch.Type == istanbul.Switch && r.isCase(first):
		r.readCase(m, first)
	case branch.Type == istanbul.DefaultArg && r.is(r.outside(first), "="):
		binding := r.bindingBefore(r.outside(first))
		m.words = func() string { return "the default for `" + r.parameterName(binding, none) + "` was never used" }
		m.shown = r.between(binding, r.closer(first))
	case branch.Type == istanbul.Block:
		r.readBlock(m, first)
	}
	return m
}

func (r *reader) readMarkupArm(m *miss, branch istanbul.Branch, index int) {
	if start := r.span(branch.Loc).from; branch.Loc.Located() && start < len(r.source.text) && r.isMarkup(r.find(start)) {
		m.cause = start
	}
	m.words = func() string { return r.wordMarkupArm(branch, index, m.cause) }
}

func (r *reader) readIf(m *miss, branch istanbul.Branch, index int) {
	whole := r.span(branch.Loc)
	keyword := r.find(whole.from)
	for !r.is(keyword, "if") && whole.holds(r.at(keyword+1).from) && keyword < r.find(whole.from)+maxWalk {
		keyword++ // an "else if" can be mapped to the end of the arm before it
	}
	if !r.is(keyword, "if") {
		return
	}
	r.readCondition(m, keyword, index == 0)
	if index > 0 {
		m.resumes = whole.to
	}
	switch body := r.endOfHeader(keyword) + 1; {
	case index == 0: // istanbul gives this arm the range of the whole statement
		m.span = span{r.at(body).from, max(r.at(body).from, whole.to)}
		if r.is(body, "{") {
			m.to = r.at(r.closer(body)).to
		} else if len(branch.Arms) > 1 && branch.Arms[1].Located() {
			m.to = max(m.from, r.at(r.findLast(r.span(branch.Arms[1].Range).from)-1).to)
		}
	case branch.Arms[index].Located() && branch.Arms[index].Range != branch.Loc:
		if after := r.onUntil(r.find(m.from), func(i int) bool { return r.is(i, "else", "if", "{") }) + 1; r.is(after, "else") && m.holds(r.at(after).from) {
			m.shown = r.inner(span{r.at(after + 1).from, m.to})
		}
	default:
		m.span, m.rank = span{whole.from, whole.from}, rankLast
	}
}

// readCondition blames a miss on an if that never went one way.
func (r *reader) readCondition(m *miss, keyword int, arm bool) {
	m.cause = r.at(keyword).from
	m.condition = &condition{first: keyword + 2, last: r.endOfHeader(keyword) - 1, wanted: arm}
	m.words = func() string { return r.quoteHeader(keyword) + " was never " + truth(arm) }
}

func (r *reader) readTernaryArm(m *miss, branch istanbul.Branch, index int) {
	question := r.outside(r.find(r.span(branch.Arms[0].Range).from))
	if !r.is(question, "?") {
		question = r.questionOf(r.outside(r.find(r.span(branch.Arms[len(branch.Arms)-1].Range).from)))
	}
	if r.is(question, "?") {
		r.readTernary(m, question, index == 0)
	}
}

func (r *reader) readTernary(m *miss, question int, arm bool) {
	m.condition = &condition{first: r.leftOf(question), last: question - 1, wanted: arm}
	m.cause = r.at(m.condition.first).from
	m.words = func() string { return r.wordTernary(question, arm) }
}

func (r *reader) readOperand(m *miss, operator int) {
	m.operator = operator
	m.cause = r.at(operator + 1).from
	m.words = func() string { return r.wordLogical(operator) }
}

func (r *reader) readCase(m *miss, keyword int) {
	m.labels = []int{keyword}
	m.words = func() string { return r.wordCases(m.labels) }
}

// readBlock works out what a range of V8 is. Its start falls on the last token that has a mapping: that is the
// brace before an else or a catch, and the operand before an operator.
func (r *reader) readBlock(m *miss, first int) {
	m.rank = rankLast // V8 can repeat a function as a range
	operator := first
	if !r.isLogical(first) && !r.is(first, "?", ":") {
		for operator++; r.is(operator, ")", "]", "!") || r.is(operator, "(") && r.is(operator+1, ")"); {
			operator++
		}
	}
	inRange := m.holds(r.at(operator).from)
	switch {
	case r.isCase(first):
		r.readCase(m, first)
	case inRange && r.isLogical(operator):
		r.readOperand(m, operator)
		m.shown = r.between(operator+1, r.rightOf(operator))
	case inRange && r.is(operator, "?"):
		r.readTernary(m, operator, true)
		m.shown = r.between(operator+1, r.onUntil(operator+1, func(i int) bool { return r.is(i, ":") }))
	case inRange && r.is(operator, ":") && r.questionOf(operator) != none:
		r.readTernary(m, r.questionOf(operator), false)
		m.shown = span{r.at(operator + 1).from, m.to}
	case inRange && r.is(operator, "?.") && r.onUntil(operator, func(i int) bool { return r.isLogical(i) || r.endsExpression(i) }) >= r.findLast(m.to)-1:
		m.words = func() string { return r.quote(r.chainBefore(operator), operator-1) + " was always null or undefined" }
	case r.header(first-1) != none:
		r.readBody(m, r.header(first-1))
	default:
		r.readSequel(m, first)
	}
}

func (r *reader) readBody(m *miss, keyword int) {
	if r.is(keyword, "if") {
		r.readCondition(m, keyword, true)
		return
	}
	m.cause = r.at(keyword).from
	m.words = func() string { return r.wordBody(keyword) }
}

// readSequel reads a range of V8 that begins at the end of the statement before it.
func (r *reader) readSequel(m *miss, last int) {
	if r.is(last, "else", "catch") || r.is(last, "{") && r.is(last-1, "else") {
		last = r.backUntil(last, func(i int) bool { return !r.is(i, "else", "catch") }) - 1
	}
	for r.is(last+1, ")", "]", ";") {
		last++
	}
	next := last + 1
	if r.is(next, "catch") {
		r.readBody(m, next)
		next = r.endOfHeader(next) + 1
	} else if keyword := r.ifEndingAt(last); keyword != none && (r.startsLine(next) || r.is(last, "}", ";") || r.is(next, "else")) {
		r.readCondition(m, keyword, false)
		if r.is(next, "else") {
			next++
		}
	} else if !r.startsLine(next) || r.startsLine(last) && !r.is(last, "}") {
		return
	}
	if m.holds(r.at(next).from) {
		m.shown = r.inner(span{r.at(next).from, m.to})
		if m.words == nil {
			m.cause = m.shown.from
		}
	}
}

// ifEndingAt returns the keyword of the if whose first arm ends at a token, or none.
func (t *tokens) ifEndingAt(last int) int {
	body := t.opener(last)
	if !t.is(last, "}") || t.header(body-1) == none {
		body = t.statementStart(body)
	}
	if keyword := t.header(body - 1); t.is(keyword, "if") {
		return keyword
	}
	return none
}
