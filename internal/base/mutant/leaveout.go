package mutant

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// logger matches the functions that write a log.
	logger = regexp.MustCompile(`(?i)^(console\.\w+|debug|\$inspect(\.trace)?|process\.emitWarning|` +
		`(.*\.)?[_#]?(log|\w*logger|consola)\.(trace|debug|verbose|log|info|success|warn|warning|error|fatal))$`)
	// loader matches the functions whose arguments name modules, which a bundler must be able to read.
	loader = regexp.MustCompile(
		`^(import|require(\.resolve)?|import\.meta\.(glob|resolve|hot\.\w+)|(vi|vitest|jest)\.\w+)$`)
	errorClass = regexp.MustCompile(`(Error|Exception)$`)
	// codeNodes are the nodes of TypeScript that hold code which runs. The others are types, and enums.
	codeNodes = []string{"TSModuleDeclaration", "TSModuleBlock", "TSParameterProperty", "TSExportAssignment",
		"TSInstantiationExpression"}
)

// leavesOut reports whether a node, with all in it, is something that nobody would test, or is no code that runs.
func (s *source) leavesOut(n *node) bool {
	switch {
	case n.has(declared), n.is("ImportDeclaration", "ExportAllDeclaration", "Decorator", "TypeAnnotation"):
		return true
	case strings.HasPrefix(n.kind, "TS"):
		return !n.isWrapper() && !slices.Contains(codeNodes, n.kind)
	case n.parent.is("ExportNamedDeclaration"):
		return n.field != "declaration"
	case n.field == "key":
		return !n.parent.has(computed)
	case n.is("IfStatement") && s.isForTools(n.get("test")):
		return true
	case n.isStatement():
		return !n.parent.isFunction() && s.onlyLogs(n)
	case n.isCall() && s.onlyLogs(n), s.namesModule(n):
		return true
	}
	return n.isText() && (n.parent.is("JSXAttribute", "ExpressionStatement") || s.isMessage(n))
}

// isForTools reports whether a condition guards tests in the source, or hot reloading.
func (s *source) isForTools(condition *node) bool {
	name := s.dotted(condition)
	return name == "import.meta.vitest" || name == "import.meta.hot"
}

// onlyLogs reports whether all that a statement or an expression does is to write a log.
func (s *source) onlyLogs(n *node) bool {
	switch n = n.bare(); {
	case n.isCall():
		callee := n.get("callee")
		return logger.MatchString(s.dotted(callee)) || s.dotted(callee.get("object").get("callee")) == "$inspect"
	case n.is("ExpressionStatement"):
		return s.onlyLogs(n.get("expression"))
	case n.is("BlockStatement"):
		return len(n.children) > 0 && !slices.ContainsFunc(n.children, func(c *node) bool { return !s.onlyLogs(c) })
	case n.is("IfStatement"):
		other := n.get("alternate")
		return s.onlyLogs(n.get("consequent")) && (other == nil || s.onlyLogs(other))
	}
	return false
}

// namesModule reports whether a node is an argument that tells which module or asset to load.
func (s *source) namesModule(n *node) bool {
	if n.parent.is("ImportExpression") {
		return true
	}
	if n.field != "arguments" {
		return false
	}
	callee := s.dotted(n.parent.get("callee"))
	last := n.parent.children[len(n.parent.children)-1]
	return loader.MatchString(callee) || callee == "URL" && s.dotted(last) == "import.meta.url"
}

// isMessage reports whether a text is, or is part of, the wording of an error or the description of a symbol.
func (s *source) isMessage(text *node) bool {
	n := text.closest(func(at *node) bool {
		up := at.parent
		isPart := up.isWrapper() || up.is("TemplateLiteral") || up.is("BinaryExpression") && up.word == "+" ||
			up.is("LogicalExpression") || up.is("ConditionalExpression") && !at.isCondition()
		return !isPart
	})
	if n.isIn("value", "ObjectProperty") && s.text(n.parent.get("key")) == "message" {
		n = n.parent.parent
	}
	if n.field != "arguments" {
		return n.parent.is("ThrowStatement")
	}
	callee := s.dotted(n.parent.get("callee"))
	switch callee {
	case "Symbol":
		return true
	case "assert", "invariant":
		return n != n.parent.get("arguments")
	case "super":
		class := n.closest(func(at *node) bool { return at.is("ClassDeclaration", "ClassExpression") })
		callee = s.dotted(class.get("superClass"))
	}
	return errorClass.MatchString(callee) && (n.parent.is("NewExpression") || n.parent.parent.is("ThrowStatement") ||
		n.parent.get("callee").is("Super"))
}
