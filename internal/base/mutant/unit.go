package mutant

// relate notes what [Group] needs to know of the code around a mutant's node, since it has no tree.
func (s *source) relate(m *Mutant, n *node) {
	unit := unitOf(n)
	m.Unit, m.IsWholeUnit = s.place(unit.Span), n.wrapped() == unit
	if condition := n.parent.get("test"); n.isStatement() && condition != nil && condition.isCondition() {
		m.Guard = condition.Span
	}
	if forced := m.forces(); n.word == "&&" && forced == "false" || n.word == "||" && forced == "true" {
		operand := n.get("right").bare()
		for operand.is("LogicalExpression") {
			operand = operand.get("left").bare()
		}
		m.Shortcut = s.place(span(n.get("left").To, operand.From)).Range
	}
	if decision := unit.parent; unit.isIn("test", "IfStatement", "ConditionalExpression") {
		m.Decision = &Decision{
			IsIf: decision.is("IfStatement"), Start: s.position(decision.From),
			Then: s.place(decision.get("consequent").Span).Range,
		}
		if other := decision.get("alternate"); other != nil {
			m.Decision.Else = s.place(other.Span).Range
		}
	}
}

// unitOf returns the condition, statement or member that a node belongs to. A callback that is one expression belongs
// to the statement that passes it.
func unitOf(n *node) *node {
	return n.closest(func(at *node) bool {
		return at.isCondition() || at.isStatement() || at.isField() || at.is("SwitchCase", "JSXExpressionContainer") ||
			at.parent == nil || at.parent.isFunction() && at.parent.field != "arguments"
	})
}
