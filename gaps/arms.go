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
	first := r.Find(m.from)
	switch {
	case r.isMarkup(first):
		r.readMarkupArm(m, branch, index)
	case branch.Type == istanbul.If:
		r.readIf(m, branch, index)
	case branch.Type == istanbul.Ternary:
		r.readTernaryArm(m, branch, index)
	case branch.Type == istanbul.Logical && index == 0:
		m.rank = rankLast
	case branch.Type == istanbul.Logical:
		r.readLogicalArm(m, branch, index)
	case branch.Type == istanbul.Switch && r.isCase(first):
		r.readCase(m, first)
	case branch.Type == istanbul.DefaultArg && r.Is(r.outside(first), "="):
		binding := r.leftOf(r.outside(first))
		m.words = func() string { return "the default for `" + r.parameterName(binding, none) + "` was never used" }
		m.shown = r.between(binding, r.Closer(first))
	case branch.Type == istanbul.Block:
		r.readBlock(m, first)
	}
	return m
}

func (r *reader) readMarkupArm(m *miss, branch istanbul.Branch, index int) {
	start := r.span(branch.Loc).from
	if branch.Loc.Located() && start < len(r.source.text) && r.isMarkup(r.Find(start)) {
		m.cause = start
	}
	m.words = func() string { return r.wordMarkupArm(branch, index, m.cause) }
}

func (r *reader) readIf(m *miss, branch istanbul.Branch, index int) {
	whole := r.span(branch.Loc)
	keyword := r.Find(whole.from)
	for !r.Is(keyword, "if") && whole.holds(r.at(keyword+1).from) && keyword < r.Find(whole.from)+maxWalk {
		keyword++ // an "else if" can be mapped to the end of the arm before it
	}
	if !r.Is(keyword, "if") {
		return
	}
	r.readCondition(m, keyword, index == 0)
	if index > 0 {
		m.resumes = whole.to
	}
	switch body := r.endOfHeader(keyword) + 1; {
	case index == 0: // istanbul gives this arm the range of the whole statement
		m.span = span{r.at(body).from, max(r.at(body).from, whole.to)}
		if r.End(body) != none || r.Is(body, "{") {
			m.to = r.at(max(r.End(body), r.Closer(body))).to
		}
	case branch.Arms[index].Located() && branch.Arms[index].Range != branch.Loc:
		if after := r.End(body) + 1; r.Is(after, "else") && m.holds(r.at(after).from) {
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
	question := r.outside(r.Find(r.span(branch.Arms[0].Range).from))
	if !r.Is(question, "?") {
		question = r.questionOf(r.outside(r.Find(r.span(branch.Arms[len(branch.Arms)-1].Range).from)))
	}
	if r.Is(question, "?") {
		r.readTernary(m, question, index == 0)
	}
}

func (r *reader) readTernary(m *miss, question int, arm bool) {
	m.condition = &condition{first: r.leftOf(question), last: question - 1, wanted: arm}
	m.cause = r.at(m.condition.first).from
	m.words = func() string { return r.wordTernary(question, arm) }
}

func (r *reader) readLogicalArm(m *miss, branch istanbul.Branch, index int) {
	whole, operator := r.span(branch.Loc), r.outside(r.Find(m.from))
	if !r.isLogical(operator) { // the arm has no mapping of its own, so it is found by its number
		operators := r.operatorsIn(whole)
		if len(operators) != len(branch.Arms)-1 {
			return
		}
		operator = operators[index-1]
		m.span = r.between(operator+1, r.rightOf(operator))
	}
	r.readOperand(m, operator)
	m.to = max(m.to, min(r.at(r.rightOf(operator)).to, whole.to)) // istanbul flattens a && (b || c)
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
	if !r.isLogical(first) && !r.Is(first, "?", ":") {
		for operator++; r.Is(operator, ")", "]", "!") || r.Is(operator, "(") && r.Is(operator+1, ")"); {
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
	case inRange && r.Is(operator, "?"):
		r.readTernary(m, operator, true)
		m.shown = r.between(operator+1, max(r.End(operator+1), operator+1))
	case inRange && r.Is(operator, ":") && r.questionOf(operator) != none:
		r.readTernary(m, r.questionOf(operator), false)
		m.shown = span{r.at(operator + 1).from, m.to}
	case inRange && r.Is(operator, "?.") && r.onUntil(operator, r.endsOperand) >= r.findLast(m.to)-1:
		m.words = func() string { return r.quote(r.leftOf(operator), operator-1) + " was always null or undefined" }
	case r.header(first-1) != none:
		r.readBody(m, r.header(first-1))
	default:
		r.readSequel(m, first)
	}
}

func (r *reader) readBody(m *miss, keyword int) {
	if r.Is(keyword, "if") {
		r.readCondition(m, keyword, true)
		return
	}
	m.cause = r.at(keyword).from
	m.words = func() string { return r.wordBody(keyword) }
}

// readSequel reads a range of V8 that begins at the end of the statement before it.
func (r *reader) readSequel(m *miss, last int) {
	if r.Is(last, "else", "catch") {
		last--
	}
	for r.Is(last+1, ")", "]", ";") {
		last++
	}
	next := last + 1
	endsStatement := r.startsLine(next) || r.Is(last, "}", ";") || r.Is(next, "else")
	if r.Is(next, "catch") {
		r.readBody(m, next)
		next = r.endOfHeader(next) + 1
	} else if keyword := r.ifEndingAt(last); keyword != none && endsStatement {
		r.readCondition(m, keyword, false)
		if r.Is(next, "else") {
			next++
		}
	} else if !r.startsLine(next) || r.startsLine(last) && !r.Is(last, "}") {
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
	body := t.Opener(last)
	if !t.Is(last, "}") || t.header(body-1) == none {
		body = t.statementStart(body)
	}
	if keyword := t.header(body - 1); t.Is(keyword, "if") {
		return keyword
	}
	return none
}
