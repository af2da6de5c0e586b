package mutant

import (
	"path"
	"regexp"
	"slices"
)

var vueMacro = regexp.MustCompile(`^(define(Props|Emits|Options|Slots|Model)|withDefaults)$`)

// isMacro reports whether a node is a call whose arguments Vue's compiler reads, and moves out of the component.
func (s *source) isMacro(n *node) bool {
	return n.isCall() && path.Ext(s.path) == ".vue" && vueMacro.MatchString(s.dotted(n.get("callee")))
}

// noteMacros collects the names that the macros in a node use.
func (s *source) noteMacros(n *node) {
	if s.isMacro(n) {
		for i := s.Find(n.From); i < s.Find(n.To); i++ {
			s.namesInMacros = append(s.namesInMacros, s.Text(i))
		}
		return
	}
	for _, child := range n.children {
		s.noteMacros(child)
	}
}

// isReadByCompiler reports whether a component's compiler draws conclusions from the very text of a node, so that a
// switch in it would not act as the edit does.
func (s *source) isReadByCompiler(n *node) bool {
	switch path.Ext(s.path) {
	case ".vue":
		reader := n.parent.closest(func(at *node) bool { return at.isFunction() || s.isMacro(at) || at.depth == 1 })
		// A macro may use a variable of the script only as long as that is plainly a constant.
		return s.isMacro(reader) || reader.is("VariableDeclaration") &&
			slices.ContainsFunc(reader.children, func(declarator *node) bool {
				return declarator.get("id").is("Identifier") && slices.Contains(s.namesInMacros, s.leadingName(declarator))
			})
	case ".svelte": // A reactive statement runs again when a variable that it names changes.
		top := n.closest(func(at *node) bool { return at.depth == 1 })
		return top.is("LabeledStatement") && s.text(top.get("label")) == "$"
	}
	return false
}
